//! Finds the agents that a change in the world bears on.

use super::Crowd;
use super::member::Member;
use crate::Navigator;
use crate::base::space::Place;
use crate::navigation::graph::{Volume, WORD_MARGIN};
use crate::navigation::search::{View, Walk};
use crate::navigation::tables::Lookup;

/// More changes than this in one tick are taken as one that covers them all.
const MAX_APART: usize = 64;

impl Crowd {
    /// Keeps the land as it is if the next commit will bake edits, to find ways out of them.
    pub(crate) fn remember_land(&mut self, world: &Navigator) {
        if self.len() > 0 && self.before_edits.is_none() && world.live.has_pending_edits() {
            self.before_edits = Some(world.snapshot());
        }
    }

    pub(super) fn heed_changes(&mut self, world: &Navigator) {
        let mut changes = std::mem::take(&mut self.changes);
        // A path stays good while part of it is away, and each step is checked as it is taken.
        world.live.list_lasting_changes(&mut self.changes_seen, &mut changes);
        changes.sort_unstable();
        changes.dedup();
        if changes.len() > MAX_APART {
            let hull = changes.drain(..).reduce(Volume::union);
            changes.extend(hull);
        }
        changes
            .iter_mut()
            .for_each(|volume| *volume = volume.grown(WORD_MARGIN, world.layout.reach()));
        self.queue.owed = self.queue.owed.map(|owed| owed || !changes.is_empty());
        let mut arrived = Vec::new();
        if !world.loaded_regions().eq(self.regions.iter().copied()) {
            let new = world.loaded_regions().filter(|key| self.regions.binary_search(key).is_err());
            arrived.extend(new.map(|key| Volume::of_region(&self.grid, key)));
            self.regions = world.loaded_regions().collect();
            self.failed.retain(|&key| !world.is_loaded(key));
            self.queue.owed[0] = true;
        }
        if !(changes.is_empty() && arrived.is_empty()) {
            (0..self.members.len() as u32)
                .for_each(|index| self.heed(world, index, &changes, &arrived));
            self.find_footings(world);
        } else if self.tick.is_multiple_of(32) {
            self.find_footings(world);
        }
        (self.changes, self.before_edits) = (changes, None);
    }

    fn heed(&mut self, world: &Navigator, index: u32, changes: &[Volume], arrived: &[Volume]) {
        let member = self.member(index);
        if !member.is_placed {
            return;
        }
        if changes.iter().chain(arrived).any(|volume| volume.contains(member.place())) {
            self.check_footing(world, Some(world.terrain()), index);
            self.rouse(index);
        }
        let member = self.member(index);
        let mut near = changes.iter().filter(|&&volume| member.path.may_touch(volume));
        if near.any(|&volume| is_affected(world, member, volume)) {
            self.search_again(index);
        }
    }
}

/// Whether a step of a member's path that ends in `volume` has become illegal or dearer.
fn is_affected(world: &View, member: &Member, volume: Volume) -> bool {
    let Ok(walk) = world.walk(member.walker) else { return false };
    let mut before = member.place();
    member.path.iter().any(|node| {
        let from = std::mem::replace(&mut before, node.place);
        (volume.contains(node.place) || volume.contains(from))
            && match weight_after(&walk, from, node.place) {
                Lookup::Found(weight) => node.weight != 0 && weight > node.weight,
                Lookup::Unloaded(_) => false,
                Lookup::Nothing => true,
            }
    })
}

/// The weight of `to`, if one move leads there.
fn weight_after(walk: &Walk<'_>, from: Place, to: Place) -> Lookup<u16> {
    match walk.locate(from) {
        Lookup::Found(at) => super::traffic::Move::between(walk, &at, to)
            .and_then(|found| Some(walk.weight(&found.to))),
        other => other.and_then(|_| None),
    }
}
