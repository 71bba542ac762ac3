//! The UI's side: whole ticks, and what changed between them.

use std::sync::Arc;

use super::frame::TickFrame;
use super::schema::no_such_slot;
use super::triple_buffer::ReadEnd;
use super::{Schema, Slot, SlotInfo, SlotValue, Value, delta};
use crate::{Error, Result};

/// Shows one published tick, which stays as it is until [`update`](Self::update).
///
/// A reader may move to any thread. It never waits for the bridge, nor the bridge for it.
///
/// It takes 120 bytes for each slot, however rarely it updates. Drop it to stop publishing to it.
///
/// ```
/// use wayworld::bridge::{Bridge, Provider, Schema, SlotType};
///
/// let game = Provider::new("game", 1024).with_slot(1024, "gold", SlotType::Int);
/// let schema = Schema::build([game])?;
/// let (gold, mut bridge) = (schema.slot::<i64>("game.gold")?, Bridge::new(schema));
/// let mut hud = bridge.reader();
/// bridge.set(gold, 30)?;
/// bridge.publish(1);
/// hud.update();
/// assert_eq!(hud.get(gold)?, 30);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Debug)]
pub struct Reader {
    schema: Arc<Schema>,
    frames: ReadEnd<TickFrame>,
    /// The version as of the last update, and as of the one before it.
    version_now: u64,
    version_before: u64,
}

/// Some of a bridge's slots, to be polled for changes. See [`Reader::subscribe`].
#[derive(Debug)]
pub struct Subscription {
    /// Its address identifies the bridge.
    schema: Arc<Schema>,
    indices: Vec<usize>,
    polled_version: u64,
}

impl Reader {
    pub(super) fn new(schema: Arc<Schema>, frames: ReadEnd<TickFrame>) -> Self {
        Self { schema, frames, version_now: 0, version_before: 0 }
    }

    /// The bridge's slots.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Moves on to the newest tick. False if nothing has been published since the last call.
    pub fn update(&mut self) -> bool {
        self.frames.fetch();
        (self.version_before, self.version_now) = (self.version_now, self.version());
        self.version_now != self.version_before
    }

    /// The tick that is shown.
    pub fn tick(&self) -> u64 {
        self.frames.buffer().header().tick
    }

    /// The version that is shown. It grows with every publish, and is never 0.
    pub fn version(&self) -> u64 {
        self.frames.buffer().header().version
    }

    /// A slot's value.
    pub fn get<T: SlotValue>(&self, slot: Slot<T>) -> Result<T> {
        Ok(T::from_words(self.frames.buffer().words(self.schema.index_of(slot)?)))
    }

    /// The value of the slot with this id.
    pub fn value(&self, id: u32) -> Result<Value> {
        Ok(self.entry(self.schema.index_of_id(id)?).1)
    }

    /// The slots that changed between the last two updates, in order of id, however many ticks
    /// lay between. After the first update that is every slot.
    ///
    /// Writing the value that was last published is no change. A slot that changed and changed back
    /// in skipped ticks is listed, with its present value.
    pub fn changes(&self) -> impl Iterator<Item = (&SlotInfo, Value)> {
        self.changed_since(self.version_before)
    }

    /// Whether a slot is among the [`changes`](Self::changes).
    pub fn has_changed<T>(&self, slot: Slot<T>) -> Result<bool> {
        Ok(self.frames.buffer().has_changed(self.schema.index_of(slot)?, self.version_before))
    }

    /// Watches the slots with these paths or in these namespaces. Each must match some slot.
    pub fn subscribe(
        &self,
        paths: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Subscription> {
        let (slots, mut indices) = (self.schema.slots(), Vec::new());
        for path in paths {
            let (path, before) = (path.as_ref(), indices.len());
            match self.schema.find(path) {
                Some(slot) => indices.push(self.schema.index_of_id(slot.id())?),
                None => indices.extend((0..slots.len()).filter(|&at| slots[at].is_under(path))),
            }
            if indices.len() == before {
                return Err(no_such_slot(path));
            }
        }
        indices.sort_unstable();
        indices.dedup();
        Ok(Subscription { schema: Arc::clone(&self.schema), indices, polled_version: 0 })
    }

    /// The subscription's slots that changed since it was last polled: at first, all of them.
    pub fn poll(
        &self,
        subscription: &mut Subscription,
    ) -> Result<impl Iterator<Item = (&SlotInfo, Value)>> {
        if !Arc::ptr_eq(&self.schema, &subscription.schema) {
            return Err(Error::stale("that subscription is to another bridge"));
        }
        let (frame, since) = (self.frames.buffer(), subscription.polled_version);
        subscription.polled_version = since.max(self.version());
        let indices = subscription.indices.iter().copied();
        Ok(indices.filter(move |&index| frame.has_changed(index, since)).map(|at| self.entry(at)))
    }

    /// Replaces `out` with the bytes that bring a [`Replica`](super::Replica) from the version
    /// that it last `confirmed` to this one, and returns how many slots they hold.
    ///
    /// For 0, or a version that this reader has not reached, they are a snapshot with the schema.
    pub fn write_delta(&self, confirmed: u64, out: &mut Vec<u8>) -> usize {
        let (tick, version) = (self.tick(), self.version());
        let base = if confirmed > version { 0 } else { confirmed };
        delta::encode(delta::DeltaHeader { tick, version, base }, self.changed_since(base), out)
    }

    fn changed_since(&self, version: u64) -> impl Iterator<Item = (&SlotInfo, Value)> {
        self.frames.buffer().changed_since(version).map(|index| self.entry(index))
    }

    fn entry(&self, index: usize) -> (&SlotInfo, Value) {
        let slot = &self.schema.slots()[index];
        (slot, Value::from_words(slot.slot_type(), self.frames.buffer().words(index)))
    }
}
