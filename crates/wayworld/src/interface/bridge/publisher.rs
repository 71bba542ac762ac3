//! The simulation's side: writing slots and publishing them.

use std::sync::Arc;

use super::frame::{Frame, Header};
use super::table::Table;
use super::triple::{Back, triple};
use super::{Reader, Schema, Slot, SlotValue, Value};
use crate::{Error, Result};

/// Holds the slots' values, and hands each finished tick to its readers.
///
/// Writing and publishing take no lock and allocate nothing. Slots start as false, 0 or empty.
#[derive(Debug)]
pub struct Bridge {
    schema: Arc<Schema>,
    table: Table,
    header: Header,
    heartbeat_ticks: u64,
    outlets: Vec<Back<Frame>>,
}

impl Bridge {
    /// A bridge with no readers and no heartbeat.
    pub fn new(schema: Schema) -> Self {
        Self {
            table: Table::new(&schema),
            schema: Arc::new(schema),
            header: Header { tick: 0, version: 1, refreshed: 1, logged: 0 },
            heartbeat_ticks: 0,
            outlets: Vec::new(),
        }
    }

    /// Makes every slot count as changed whenever the tick reaches or passes another multiple of
    /// `ticks`. With 0, the default, that never happens.
    #[must_use]
    pub fn with_heartbeat(self, ticks: u64) -> Self {
        Self { heartbeat_ticks: ticks, ..self }
    }

    /// Its slots.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// A new reader, which starts at the last published tick.
    pub fn reader(&mut self) -> Reader {
        let (back, front) = triple(|| {
            let frame = Frame::new(self.schema.slots().len());
            self.table.catch_up(&frame);
            frame.set_header(self.header);
            frame
        });
        self.outlets.retain(Back::has_reader);
        self.outlets.push(back);
        Reader::new(Arc::clone(&self.schema), front)
    }

    /// Writes a slot for the next publish. A number that is not finite is an error.
    #[inline]
    pub fn set<T: SlotValue>(&mut self, slot: Slot<T>, value: T) -> Result<()> {
        self.write(self.schema.index_of(slot)?, value.into())
    }

    /// The same by id, for callers that learn types as they run.
    pub fn set_value(&mut self, id: u32, value: Value) -> Result<()> {
        let index = self.schema.index_of_id(id)?;
        self.schema.check_type(index, value.slot_type())?;
        self.write(index, value)
    }

    /// Makes a slot count as changed at the next publish, even if its value is the same.
    pub fn refresh<T>(&mut self, slot: Slot<T>) -> Result<()> {
        self.table.force(self.schema.index_of(slot)?);
        Ok(())
    }

    /// Shows readers all that has been written, as `tick`.
    ///
    /// A paused game may publish a tick again. An earlier tick, as after loading a save, makes
    /// every slot count as changed.
    pub fn publish(&mut self, tick: u64) {
        let beat = |tick: u64| tick.checked_div(self.heartbeat_ticks);
        self.header.version += 1;
        if tick < self.header.tick || beat(tick) != beat(self.header.tick) {
            self.header.refreshed = self.header.version;
        }
        self.header.tick = tick;
        self.header.logged = self.table.commit(self.header.version);
        self.outlets.retain_mut(|outlet| {
            self.table.catch_up(outlet.buffer());
            outlet.buffer().set_header(self.header);
            outlet.offer();
            outlet.has_reader()
        });
    }

    #[inline]
    fn write(&mut self, index: usize, value: Value) -> Result<()> {
        if !value.is_finite() {
            return Err(self.not_finite(index));
        }
        self.table.write(index, value);
        Ok(())
    }

    #[cold]
    fn not_finite(&self, index: usize) -> Error {
        Error::invalid("a number is not finite").within(self.schema.slots()[index].path())
    }
}
