//! The world's side of the bridge.

use super::World;
use crate::Result;
use crate::interface::bridge::{
    Bridge, CommandSender, Provider, Reader, Schema, Slot, SlotValue, Source,
};
use crate::interface::bridge::{Value, WorldFigures, WorldSlots};
use crate::interface::character::CharacterSlots;

pub(super) struct Panel {
    bridge: Bridge,
    slots: (CharacterSlots, WorldSlots),
    /// The world's figures are counted only once someone may be reading them.
    has_readers: bool,
    /// The searches that there had been by the end of the last tick.
    searches: Option<u64>,
}

impl Panel {
    pub(super) fn new(providers: &[Provider], heartbeat: u64) -> Result<Self> {
        let own = [CharacterSlots::provider(), WorldSlots::provider()];
        let schema = Schema::build(own.into_iter().chain(providers.iter().cloned()))?;
        let slots = (CharacterSlots::new(&schema)?, WorldSlots::new(&schema)?);
        let bridge = Bridge::new(schema).with_heartbeat(heartbeat);
        Ok(Self { bridge, slots, has_readers: false, searches: None })
    }
}

impl World {
    /// A new reader of the bridge's slots, for any thread.
    pub fn reader(&mut self) -> Reader {
        self.panel.has_readers = true;
        self.panel.bridge.reader()
    }

    /// Sends commands from any thread. The next tick stamps them and carries them out.
    pub fn sender(&self, source: Source) -> CommandSender {
        self.cast.queue.sender(source)
    }

    /// The bridge's slots: those of the controlled character, of the world and of the game.
    pub fn schema(&self) -> &Schema {
        self.panel.bridge.schema()
    }

    /// Writes a slot of the game's own, to be published by the next tick. No save holds it.
    ///
    /// # Errors
    /// The slot is of another schema, or the value is not finite.
    pub fn set_slot<T: SlotValue>(&mut self, slot: Slot<T>, value: T) -> Result<()> {
        self.panel.bridge.set(slot, value)
    }

    /// The same by id, for callers that learn types as they run.
    ///
    /// # Errors
    /// There is no such slot, or the value is of another type or not finite.
    pub fn set_slot_value(&mut self, id: u32, value: Value) -> Result<()> {
        self.panel.bridge.set_value(id, value)
    }

    pub(super) fn publish(&mut self) {
        let figures = self.panel.has_readers.then(|| self.count());
        let (Panel { bridge, slots, .. }, characters) = (&mut self.panel, &self.cast.characters);
        let written = slots.0.write(characters, characters.controlled(), bridge);
        let written =
            written.and(figures.map_or(Ok(()), |figures| slots.1.write(&figures, bridge)));
        bridge.publish(self.tick);
        self.report(written);
    }

    fn count(&mut self) -> WorldFigures {
        let (navigator, stats, chunks) =
            (&self.navigator, self.crowd.stats(), self.sight.streamer.stats());
        WorldFigures {
            tick: self.tick,
            regions_loaded: navigator.loaded_regions().count() as u64,
            regions_loading: navigator.pending_loads() as u64,
            region_bytes: navigator.loaded_bytes(),
            agents: stats.agents as u64,
            agents_walking: stats.walking as u64,
            agents_waiting: stats.waiting as u64,
            agents_stuck: stats.stuck as u64,
            arrivals: stats.arrivals,
            searches: stats.searches
                - self.panel.searches.replace(stats.searches).unwrap_or(stats.searches),
            searches_pending: stats.searching as u64,
            chunks_loaded: chunks.chunks as u64,
            chunks_drawn: chunks.drawn as u64,
            chunks_requested: chunks.in_flight as u64,
            props: self.sight.props as u64,
        }
    }
}
