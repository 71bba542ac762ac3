//! Makes a save of a world.

use std::collections::{BTreeMap, BTreeSet};

use super::Save;
use super::contents::{ExactPart, ExactState, RELEASE, SaveContents};
use super::level::SavedLevel;
use super::relocation::Surroundings;
use crate::base::space::RegionKey;
use crate::crowd::Status;
use crate::scenery::props::Props;
use crate::world::Role;
use crate::{Error, Result, World};

impl World {
    /// Saves the world. Every handle that the game holds is good in the restored one too.
    ///
    /// It first finishes repairs and has trips planned again, so that this world and the restored
    /// one go on alike. Commands that have been sent but not yet stamped are not saved. The first
    /// save of a level that is in no pack reads all of that level, to hash it.
    ///
    /// # Errors
    /// The world is a client, a repair fails, or the level can't be read.
    pub fn save(&mut self) -> Result<Save> {
        if self.role() == Role::Client {
            return Err(Error::invalid("a client has nothing of its own to save; save its server"));
        }
        self.capture().map(Save)
    }

    pub(crate) fn capture(&mut self) -> Result<SaveContents> {
        // A recording starts with nothing under way, as its replay will.
        self.settle(self.navigator.is_lockstep() || self.tick == 0)?;
        let Self { navigator, history, actors, .. } = &*self;
        let (crowd, edits) = (self.crowd.saved(), navigator.live_state().edits());
        let agents = Vec::from_iter(crowd.agents.iter());
        let surroundings = crate::base::parallel::map(&agents, |(handle, agent)| {
            let body = self.rules.profiles[agent.walker.profile().index()].body();
            Some((handle.index, Surroundings::of(navigator, body, agent.walker, agent.place)?))
        });
        let relied_on = regions_relied_on(self);
        let hash = history.level_hasher.hash(&relied_on)?;
        let is_made = |key: &RegionKey| !history.level_regions.contains(key);
        let exact = ExactState {
            crowd: self.crowd.state(),
            made_regions: navigator.regions().filter(is_made).collect(),
            stale_outlines: navigator.stale_outlines(),
            visited_regions: relied_on,
        };
        let state = serde_json::value::to_raw_value(&exact);
        let state = state.map_err(|error| Error::invalid(error.to_string()))?;
        Ok(SaveContents {
            level: Some(SavedLevel::new(history.level_id.clone(), hash, &navigator.layout, &edits)),
            tick: self.tick,
            note: String::new(),
            attachments: BTreeMap::new(),
            rules: self.rules.clone(),
            records: navigator.records()?,
            edits,
            props: self.props().map(Props::state),
            loaded_regions: navigator.loaded_regions().collect(),
            crowd,
            surroundings: surroundings.into_iter().flatten().collect(),
            characters: actors.characters.clone(),
            character_agents: actors.agents.iter().map(|(&one, &other)| (one, other)).collect(),
            shown_characters: self.panel.shown(),
            next_command_sequence: actors.queue.next_sequence(),
            watchers: self.watchers().collect(),
            next_watcher_serial: self.watchers.next_serial,
            exact: Some(ExactPart { release: RELEASE.into(), state }),
        })
    }
}

/// The regions in which a change to the level would make the crowd's state wrong.
fn regions_relied_on(world: &World) -> BTreeSet<RegionKey> {
    let (grid, mut regions) = (world.grid(), BTreeSet::from_iter(world.loaded_regions()));
    let mut has_stuck_agent = false;
    for agent in world.crowd.agents() {
        let mut on_way =
            Vec::from_iter(agent.path().chain([agent.place()]).map(|at| grid.region_of(at)));
        on_way.dedup();
        regions.extend(on_way);
        has_stuck_agent |= matches!(agent.status(), Status::Stuck(_));
    }
    // "No route" may depend on any region that has ever been loaded.
    regions.extend(world.history.visited_regions.iter().filter(|_| has_stuck_agent));
    regions
}
