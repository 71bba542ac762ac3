//! Notices what has changed in the land, and tells the agents that it affects.

use super::planning::{Planner, condense};
use super::stepping::{Aftermath, Footing};
use crate::Navigator;
use crate::base::space::RegionKey;
use crate::navigation::graph::{FLAG_MARGIN, Volume};
use crate::navigation::search::View;

/// More changes than this in one tick are merged into their bounding box.
const MAX_SEPARATE_CHANGES: usize = 64;
/// How often agents without a node look for one that has become free.
const ROOM_RETRY_SECONDS: f64 = 1.6;

/// What a crowd last saw of the land.
#[derive(Debug)]
pub(crate) struct LandChanges {
    /// How far it has read in the navigator's log of changes.
    seen: u64,
    loaded_regions: Vec<RegionKey>,
    /// The land as it was before the edits that have been baked since the last call of `apply`.
    before_edits: Option<View>,
    changed: Vec<Volume>,
}

impl LandChanges {
    pub(crate) fn new(world: &Navigator) -> Self {
        Self {
            seen: world.live.lasting_changes(),
            loaded_regions: world.loaded_regions().collect(),
            before_edits: None,
            changed: Vec::new(),
        }
    }

    /// Takes a snapshot of the land if the next commit will bake edits.
    pub(crate) fn remember_land(&mut self, world: &Navigator) {
        if self.before_edits.is_none() && world.live.has_pending_edits() {
            self.before_edits = Some(world.snapshot());
        }
    }

    /// Moves the agents whose nodes have gone, and has the planner check the paths of all.
    /// Unloading doesn't count: a path stays good meanwhile, and each step is checked when taken.
    pub(crate) fn apply(
        &mut self,
        world: &Navigator,
        mut footing: Footing<'_>,
        planner: &mut Planner,
    ) {
        self.list_changed(world);
        let (changed, before) = (&self.changed, self.before_edits.take());
        if !changed.is_empty() {
            planner.note_lasting_change(changed);
        }
        let mut newly_loaded = Vec::new();
        if !world.loaded_regions().eq(self.loaded_regions.iter().copied()) {
            let new = world
                .loaded_regions()
                .filter(|key| self.loaded_regions.binary_search(key).is_err());
            newly_loaded.extend(new.map(|key| Volume::of_region(&world.grid(), key)));
            self.loaded_regions = world.loaded_regions().collect();
            planner.note_streaming(world);
        }
        if changed.is_empty() && newly_loaded.is_empty() {
            if footing.agents.clock.every(ROOM_RETRY_SECONDS) {
                footing.retry_unplaced(world);
            }
            return;
        }
        let aftermath = Aftermath { terrain: Some(world.terrain()), before: before.as_ref() };
        for index in 0..footing.agents.end() {
            let place = footing.agents[index].place();
            if !footing.agents[index].is_placed {
                continue;
            }
            let is_near = |volume: &Volume| volume.contains(place);
            if changed.iter().any(is_near)
                && let Some(home) =
                    footing.agents.discs.get_mut(index).and_then(|it| it.home.as_mut())
            {
                home.forget_failures();
            }
            if changed.iter().chain(&newly_loaded).any(is_near) {
                footing.check(world, aftermath, index);
                footing.agents.wake(index);
            }
        }
        footing.retry_unplaced(world);
    }

    /// Lists the volumes whose nodes may have changed since the last call.
    fn list_changed(&mut self, world: &Navigator) {
        let changed = &mut self.changed;
        world.live.list_lasting_changes(&mut self.seen, changed);
        condense(changed, MAX_SEPARATE_CHANGES);
        changed
            .iter_mut()
            .for_each(|volume| *volume = volume.grown(FLAG_MARGIN, world.layout.reach()));
    }
}
