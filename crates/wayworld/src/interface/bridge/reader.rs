//! The UI's side: whole ticks, and what changed between them.

use std::sync::Arc;

use super::frame::Frame;
use super::schema::no_such_slot;
use super::triple::Front;
use super::{Schema, Slot, SlotInfo, SlotValue, Value, delta};
use crate::{Error, Result};

/// One published tick, which stays as it is until [`update`](Self::update).
///
/// It may move to any thread. It never waits for the bridge, nor the bridge for it.
///
/// ```
/// use wayworld::{World, bake::BakeSettings, terrain::TileMap};
///
/// let level = TileMap::from_rows(&["...."])?;
/// let mut world = World::builder_for(level, &BakeSettings::default()).build()?;
/// let (mut hud, tick) = (world.reader(), world.schema().slot::<i64>("world.tick")?);
/// world.tick();
/// hud.update();
/// assert_eq!(hud.get(tick)?, 1);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Debug)]
pub struct Reader {
    schema: Arc<Schema>,
    front: Front<Frame>,
    /// The versions at the last update and at the one before it.
    current: u64,
    previous: u64,
}

/// Some of a bridge's slots, and how much their watcher has seen. See [`Reader::subscribe`].
#[derive(Clone, Debug)]
pub struct Subscription {
    /// Each bridge has its own allocation, which tells it from others.
    schema: Arc<Schema>,
    indices: Vec<usize>,
    seen: u64,
}

impl Reader {
    pub(super) fn new(schema: Arc<Schema>, front: Front<Frame>) -> Self {
        Self { schema, front, current: 0, previous: 0 }
    }

    /// The bridge's slots.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Moves on to the newest tick. False if nothing has been published since the last call.
    pub fn update(&mut self) -> bool {
        self.front.take();
        (self.previous, self.current) = (self.current, self.version());
        self.current != self.previous
    }

    /// The tick that it shows.
    pub fn tick(&self) -> u64 {
        self.front.buffer().header().tick
    }

    /// The version that it shows, which grows with every publish and is never 0.
    pub fn version(&self) -> u64 {
        self.front.buffer().header().version
    }

    /// A slot's value.
    pub fn get<T: SlotValue>(&self, slot: Slot<T>) -> Result<T> {
        Ok(T::from_words(self.front.buffer().words(self.schema.index_of(slot)?)))
    }

    /// The same by id.
    pub fn value(&self, id: u32) -> Result<Value> {
        Ok(self.entry(self.schema.index_of_id(id)?).1)
    }

    /// The slots that changed between the last two updates, in order of id, however many ticks
    /// lay between. After the first update that is every slot.
    pub fn changes(&self) -> impl Iterator<Item = (&SlotInfo, Value)> {
        self.since(self.previous)
    }

    /// Whether a slot is among the [`changes`](Self::changes).
    pub fn has_changed<T>(&self, slot: Slot<T>) -> Result<bool> {
        Ok(self.front.buffer().has_changed(self.schema.index_of(slot)?, self.previous))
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
        Ok(Subscription { schema: Arc::clone(&self.schema), indices, seen: 0 })
    }

    /// The subscription's slots that changed since it was last polled: at first, all of them.
    pub fn poll(
        &self,
        subscription: &mut Subscription,
    ) -> Result<impl Iterator<Item = (&SlotInfo, Value)>> {
        if !Arc::ptr_eq(&self.schema, &subscription.schema) {
            return Err(Error::stale("that subscription is to another bridge"));
        }
        let (frame, since) = (self.front.buffer(), subscription.seen);
        subscription.seen = since.max(self.version());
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
        delta::encode(delta::Span { tick, version, base }, self.since(base), out)
    }

    fn since(&self, version: u64) -> impl Iterator<Item = (&SlotInfo, Value)> {
        self.front.buffer().changed(version).map(|index| self.entry(index))
    }

    fn entry(&self, index: usize) -> (&SlotInfo, Value) {
        let slot = &self.schema.slots()[index];
        (slot, Value::from_words(slot.slot_type(), self.front.buffer().words(index)))
    }
}
