//! The world's side of the bridge: the slots that it publishes in each tick.

use std::collections::BTreeMap;

use crate::Result;
use crate::interface::bridge::{Bridge, Provider, Reader, Schema, WorldFigures, WorldSlots};
use crate::interface::character::{CharacterId, CharacterSlots, Characters};

pub(super) struct Panel {
    pub bridge: Bridge,
    controlled_slots: CharacterSlots,
    world_slots: WorldSlots,
    /// The game's further blocks of character slots, by namespace.
    blocks: BTreeMap<String, CharacterBlock>,
    /// The world's figures are counted only once someone may be reading them.
    has_readers: bool,
    /// The total of searches when the figures were last published.
    earlier_searches: Option<u64>,
}

struct CharacterBlock {
    slots: CharacterSlots,
    shown: Option<CharacterId>,
}

impl Panel {
    pub(super) fn new(providers: &[Provider], heartbeat: u64) -> Result<Self> {
        let own = [CharacterSlots::provider(), WorldSlots::provider()];
        let schema = Schema::build(own.into_iter().chain(providers.iter().cloned()))?;
        Ok(Self {
            controlled_slots: CharacterSlots::new(&schema)?,
            world_slots: WorldSlots::new(&schema)?,
            bridge: Bridge::new(schema).with_heartbeat(heartbeat),
            blocks: BTreeMap::new(),
            has_readers: false,
            earlier_searches: None,
        })
    }

    pub(super) fn reader(&mut self) -> Reader {
        self.has_readers = true;
        self.bridge.reader()
    }

    pub(super) fn show(&mut self, namespace: &str, shown: Option<CharacterId>) -> Result<()> {
        let slots = match self.blocks.remove(namespace) {
            Some(block) => block.slots,
            None => CharacterSlots::new_in(self.bridge.schema(), namespace)?,
        };
        self.blocks.insert(namespace.into(), CharacterBlock { slots, shown });
        Ok(())
    }

    /// The character that each further block shows, by namespace.
    pub(super) fn shown(&self) -> BTreeMap<String, CharacterId> {
        let blocks = self.blocks.iter();
        blocks.filter_map(|(namespace, block)| Some((namespace.clone(), block.shown?))).collect()
    }

    /// Writes the slots and publishes them. `count` gives the world's figures, with `searches` as a
    /// running total. After an error the other slots are still published.
    pub(super) fn publish(
        &mut self,
        tick: u64,
        characters: &Characters,
        count: impl FnOnce() -> WorldFigures,
    ) -> Result<()> {
        let bridge = &mut self.bridge;
        let mut written = self.controlled_slots.write(characters, characters.controlled(), bridge);
        for CharacterBlock { slots, shown } in self.blocks.values_mut() {
            shown.take_if(|id| characters.get(*id).is_err());
            written = written.and(slots.write(characters, *shown, bridge));
        }
        if self.has_readers {
            let mut figures = count();
            let total = figures.searches;
            figures.searches -= self.earlier_searches.replace(total).unwrap_or(total);
            written = written.and(self.world_slots.write(&figures, bridge));
        }
        bridge.publish(tick);
        written
    }
}
