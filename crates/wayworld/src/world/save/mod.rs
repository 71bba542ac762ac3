//! Saves, and the hash of a world's state.

mod document;
mod hash;
mod op;
mod recording;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub(super) use document::Kind;
pub(super) use op::Op;
pub(super) use recording::Inputs;
pub use recording::{Recording, Replay, Replayed};

use super::builder::Rules;
use super::{Role, Watch, WatcherId, World, WorldBuilder};
use crate::base::space::RegionKey;
use crate::crowd::{AgentId, Crowd, CrowdState};
use crate::interface::character::{CharacterId, Characters};
use crate::navigation::navigator::Records;
use crate::scenery::props::{PropState, Props};
use crate::stream::{Interest, StreamEvent};
use crate::{Edit, Error, Result};

const SAVE: Kind = Kind { name: "save", magic: b"WAYW-SAV", limit: 2000 << 20 };
/// Past this, a count in a save is taken for damage.
const MAX_COUNT: u64 = 1 << 44;

/// All that differs between a world and its level, at the end of some tick.
///
/// ```
/// use wayworld::{World, bake::BakeSettings, crowd::Agent, terrain::TileMap, world::Save};
///
/// let builder = World::builder_for(TileMap::from_rows(&["...."])?, &BakeSettings::default());
/// let mut world = builder.clone().build()?;
/// let hero = world.spawn(Agent::at([2, 0, 0]))?;
/// let bytes = world.save()?.to_bytes()?;
///
/// let restored = builder.restore(&Save::from_bytes(&bytes)?)?;
/// assert_eq!(restored.crowd().agent(hero)?.place().x, 2);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save {
    level: u64,
    tick: u64,
    #[serde(default)]
    note: String,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    attachments: BTreeMap<String, String>,
    rules: Rules,
    records: Records,
    edits: Vec<Edit>,
    props: Option<PropState>,
    regions: Vec<RegionKey>,
    stale_outlines: Vec<RegionKey>,
    crowd: CrowdState,
    characters: Characters,
    character_agents: Vec<(CharacterId, AgentId)>,
    next_sequence: u64,
    watchers: Vec<(WatcherId, Watch)>,
    watchers_made: u64,
}

impl Save {
    /// The tick that it was made after.
    pub fn tick(&self) -> u64 {
        self.tick
    }

    /// Adds text of the game's own, such as its own state.
    #[must_use]
    pub fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: note.into(), ..self }
    }

    /// That text.
    pub fn note(&self) -> &str {
        &self.note
    }

    /// Adds text under a name, so that an engine's plugin can leave the note to the game.
    #[must_use]
    pub fn with_attachment(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.attachments.insert(name.into(), text.into());
        self
    }

    /// The text of that name.
    pub fn attachment(&self, name: &str) -> Option<&str> {
        self.attachments.get(name).map(String::as_str)
    }

    /// Its bytes.
    ///
    /// # Errors
    /// It is over 2,000 MiB before compression.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        SAVE.write(self)
    }

    /// Reads those bytes.
    ///
    /// # Errors
    /// They are no save, are damaged or cut short, or come from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        SAVE.read(bytes)
    }

    /// Writes it to a file, which then holds the old save or the new, whatever happens.
    ///
    /// # Errors
    /// The file can't be written.
    #[cfg(feature = "folder")]
    pub fn write(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        document::write_file(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads it from a file.
    ///
    /// # Errors
    /// As [`from_bytes`](Self::from_bytes), or the file can't be read.
    #[cfg(feature = "folder")]
    pub fn read(path: impl AsRef<std::path::Path>) -> Result<Self> {
        document::read_file(path.as_ref(), SAVE, Self::from_bytes)
    }
}

impl World {
    /// Saves the world. Every handle that the game holds is good in the restored one too.
    ///
    /// It first finishes repairs and has trips planned again, so that this world and the restored
    /// one go on alike. Commands that have been sent but not yet stamped are not saved.
    ///
    /// # Errors
    /// The world is a client, or a repair fails.
    pub fn save(&mut self) -> Result<Save> {
        if self.role() == Role::Client {
            return Err(Error::invalid("a client has nothing of its own to save; save its server"));
        }
        self.capture()
    }

    pub(super) fn capture(&mut self) -> Result<Save> {
        // A recording starts with nothing under way, as its replay will.
        self.settle(self.navigator.is_lockstep() || self.tick == 0)?;
        Ok(Save {
            level: self.land.fingerprint,
            tick: self.tick,
            note: String::new(),
            attachments: BTreeMap::new(),
            rules: self.rules.clone(),
            records: self.navigator.records(),
            edits: self.land.edits.values().copied().collect(),
            props: self.props.as_ref().map(Props::state),
            regions: self.navigator.loaded_regions().collect(),
            stale_outlines: self.navigator.stale_outlines(),
            crowd: self.crowd.state(),
            characters: self.cast.characters.clone(),
            character_agents: self
                .cast
                .agents
                .iter()
                .map(|(&character, &agent)| (character, agent))
                .collect(),
            next_sequence: self.cast.queue.next_sequence(),
            watchers: self.watchers().collect(),
            watchers_made: self.watchers.made,
        })
    }

    /// If it is `thorough`, loads that are under way start again and outlines are read again.
    /// That is of use only where they will then take as long as in the restored world.
    pub(super) fn settle(&mut self, thorough: bool) -> Result<()> {
        self.log(|| Op::Settle { thorough });
        self.block_routes()?;
        self.crowd.remember_land(&self.navigator);
        let settled = self.navigator.settle_tables();
        self.note_regions(false);
        if thorough {
            self.navigator.forget_streaming();
        }
        self.crowd.settle(&self.navigator);
        self.sight.hold_anew();
        settled.and(self.renew_interest())
    }

    fn renew_interest(&mut self) -> Result<()> {
        if let Some((interest, settings)) = &mut self.interest {
            *interest = Interest::new(&self.navigator, settings.clone());
            self.navigator
                .loaded_regions()
                .for_each(|key| interest.notice(&StreamEvent::Loaded { key }));
        }
        self.follow_watchers()
    }

    fn take_up(&mut self, save: &Save) -> Result<()> {
        if save.level != self.land.fingerprint {
            return Err(Error::invalid(
                "it is of another level, or of this one with other bake settings",
            ));
        }
        if save.tick.max(save.watchers_made) > MAX_COUNT {
            return Err(Error::damaged("its count of ticks or of watchers is out of range"));
        }
        self.tick = save.tick;
        self.navigator.restore_records(&save.records)?;
        self.note_records();
        save.edits.iter().try_for_each(|&edit| self.apply_edit(edit))?;
        if let (Some(props), Some(state)) = (&mut self.props, &save.props) {
            props.restore(state)?;
        }
        self.block_routes()?;
        // Edits may have made regions, which have to exist before they can be asked for.
        self.navigator.settle_tables()?;
        self.navigator.load(save.regions.iter().copied())?;
        self.navigator.settle_tables()?;
        self.navigator.restore_stale_outlines(&save.stale_outlines);
        self.note_regions(false);
        self.crowd = Crowd::restore(&self.navigator, self.rules.crowd.clone(), save.crowd.clone())?;
        self.cast.characters = save.characters.clone();
        self.cast.characters.mark = self.navigator.mark;
        self.crowd.set_paused(save.characters.is_paused());
        self.cast.agents.extend(save.character_agents.iter().copied());
        self.cast.queue.set_next_sequence(save.next_sequence)?;
        self.watchers.made = save.watchers_made;
        save.watchers.iter().try_for_each(|&(id, watch)| self.place_watcher(id, watch))?;
        self.renew_interest()
    }
}

impl WorldBuilder {
    /// Makes the world that was saved, with the regions loaded that were loaded then.
    ///
    /// # Errors
    /// As [`build`](Self::build), or the save is of another level or makes no sense.
    pub fn restore(self, save: &Save) -> Result<World> {
        let mut world = self.assemble(save.rules.clone())?;
        world.take_up(save)?;
        self.finish(world)
    }
}
