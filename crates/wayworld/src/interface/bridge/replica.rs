//! A reader on another machine, which is fed by deltas.

use super::delta::{as_damage, decode};
use super::{Schema, Slot, SlotInfo, SlotValue, Value};
use crate::base::setters::getters;
use crate::{Error, Result};

/// A copy of a bridge's slots, kept up to date by deltas from
/// [`Reader::write_delta`](super::Reader::write_delta).
///
/// It starts empty, and learns the schema from its first snapshot. Versions belong to one bridge,
/// so each connection starts with a new replica.
///
/// Deltas may be lost, late or repeated. One reader can serve any number of replicas, as the sender
/// keeps only the version that each last confirmed. Over a reliable, ordered transport, a version
/// counts as confirmed once it is sent.
///
/// ```
/// use wayworld::bridge::{Bridge, Provider, Replica, Schema, SlotType, Value};
///
/// let game = Provider::new("game", 1024).with_slot(1024, "gold", SlotType::Int);
/// let mut bridge = Bridge::new(Schema::build([game])?);
/// let (mut server, mut client, mut bytes) = (bridge.reader(), Replica::default(), Vec::new());
/// bridge.set_value(1024, Value::Int(30))?;
/// bridge.publish(1);
///
/// server.update();
/// server.write_delta(client.version(), &mut bytes);
/// client.apply(&bytes)?;
/// assert_eq!(client.value(1024)?, Value::Int(30));
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Replica {
    schema: Schema,
    values: Vec<Value>,
    tick: u64,
    version: u64,
    /// The indices of the slots in the last delta.
    changed: Vec<usize>,
    /// A delta's ids and values, until all of them have been checked.
    incoming: Vec<(u32, Value)>,
}

impl Replica {
    /// Applies a delta. False if it is no newer than what is here, as when it comes late or twice.
    ///
    /// After an error the values are as they were. A delta from a version that this replica has
    /// not reached is [`Stale`](crate::ErrorKind::Stale).
    pub fn apply(&mut self, bytes: &[u8]) -> Result<bool> {
        self.changed.clear();
        self.try_apply(bytes).map_err(|error| {
            self.changed.clear();
            error.within("delta")
        })
    }

    /// The bridge's slots.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    getters! {
        /// The tick that is shown.
        tick() -> u64;
        /// The version to confirm to the sender: 0 before the first snapshot.
        version() -> u64;
    }

    /// A slot's value.
    pub fn get<T: SlotValue>(&self, slot: Slot<T>) -> Result<T> {
        Ok(T::from_words(self.values[self.schema.index_of(slot)?].words()))
    }

    /// The value of the slot with this id.
    pub fn value(&self, id: u32) -> Result<Value> {
        Ok(self.values[self.schema.index_of_id(id)?])
    }

    /// The slots that the last [`apply`](Self::apply) wrote, in order of id.
    pub fn changes(&self) -> impl Iterator<Item = (&SlotInfo, Value)> {
        self.changed.iter().map(|&index| (&self.schema.slots()[index], self.values[index]))
    }

    fn try_apply(&mut self, bytes: &[u8]) -> Result<bool> {
        let mut slots = Vec::new();
        self.incoming.clear();
        let header = decode(bytes, |id, value, path| {
            self.incoming.push((id, value));
            let slot_type = value.slot_type();
            slots.extend(path.map(|path| SlotInfo { id, path: path.into(), slot_type }));
        })?;
        if header.version <= self.version {
            return Ok(false);
        }
        if header.is_snapshot() {
            self.schema = Schema::from_slots(slots).map_err(as_damage)?;
            self.values = self.incoming.iter().map(|&(_, value)| value).collect();
            self.changed.extend(0..self.values.len());
        } else {
            self.apply_changes(header.base)?;
        }
        (self.tick, self.version) = (header.tick, header.version);
        Ok(true)
    }

    fn apply_changes(&mut self, base: u64) -> Result<()> {
        if base > self.version {
            let message = format!("it follows version {base}, and this is {}", self.version);
            return Err(Error::stale(message));
        }
        for &(id, value) in &self.incoming {
            let index = self.schema.index_of_id(id).map_err(as_damage)?;
            self.schema.check_type(index, value.slot_type()).map_err(as_damage)?;
            self.changed.push(index);
        }
        for (&index, &(_, value)) in self.changed.iter().zip(&self.incoming) {
            self.values[index] = value;
        }
        Ok(())
    }
}
