//! The reachable nodes that are nearest to a place.

use super::aim::Aim;
use super::fine::{Bounds, Fine};
use super::reach::IslandFlood;
use super::targets::{Targets, ball, squared_distance};
use super::walk::{Cursor, Walk};
use crate::base::space::{CHUNK_SIDE, Grid, Place, RegionKey};
use crate::navigation::graph::{Spot, StackIndex, Volume};
use crate::navigation::tables::{Lookup, Node};

/// Distances that differ by less than this part are equal.
const TIE: f64 = 1e-9;

/// Stacks to look through, each with its least squared distance.
pub(super) type Candidates = Vec<(f64, u16, StackIndex)>;

/// The scratch for a goal of getting as close as possible.
pub(super) struct Closest<'s> {
    /// If the tables are repaired, it has been seeded with the start.
    pub flood: &'s mut IslandFlood,
    pub fine: &'s mut Fine,
    pub aim: &'s mut Aim,
    pub stacks: &'s mut Candidates,
}

impl Closest<'_> {
    /// Unless the goal can be reached, makes the nearest nodes that can be the targets; or none,
    /// if unloaded land may hold nearer ones or lead to them.
    pub(super) fn settle<'a>(
        self,
        walk: &Walk<'a>,
        start: &Cursor<'a>,
        goal: Place,
        targets: &mut Targets,
    ) {
        let (Self { flood, fine, aim, stacks }, Targets { nodes, missing }) = (self, targets);
        let by_search = !walk.view.is_repaired();
        missing.clear();
        let best = if by_search {
            aim.nowhere();
            fine.begin(walk, Bounds::NONE);
            fine.seed(walk, start, aim);
            fine.run(walk, aim, nodes, &mut { u64::MAX });
            if fine.found.is_some() {
                return;
            }
            missing.extend(fine.missing());
            walk.nearest_reachable(start, goal, |at| fine.cost(at.node).is_some(), stacks, nodes)
        } else {
            flood.run_forward(walk);
            missing.extend(flood.missing(walk));
            walk.nearest_reachable(
                start,
                goal,
                |at| flood.has_reached(walk.island(at)),
                stacks,
                nodes,
            )
        };
        if missing.is_empty() {
            return;
        }
        if !walk.has_unloaded_within(goal, best) {
            if !by_search {
                flood.seed_entrances(walk);
                flood.run_forward(walk);
            }
            let may_be_reached = |at: &Cursor<'_>| match by_search {
                true => at.node == start.node || !walk.word(at).is_sealed(),
                false => flood.has_reached(walk.island(at)),
            };
            let count = nodes.len();
            if walk.nearest_reachable(start, goal, may_be_reached, stacks, nodes) == best
                && nodes.len() == count
            {
                return missing.clear();
            }
        }
        sort_by_distance(walk, missing, goal);
        nodes.clear();
    }
}

pub(super) fn sort_by_distance(walk: &Walk<'_>, keys: &mut Vec<RegionKey>, goal: Place) {
    let grid = &walk.rules.grid;
    keys.sort_unstable_by_key(|&key| {
        (squared_gap(grid, Volume::of_region(grid, key), goal).to_bits(), key)
    });
    keys.dedup();
}

impl<'a> Walk<'a> {
    /// Whether a region that is not loaded may come within a squared distance of a place.
    fn has_unloaded_within(&self, place: Place, squared: f64) -> bool {
        let grid = &self.rules.grid;
        let is_away = |key| {
            matches!(self.tables.slot_of(key), Lookup::Unloaded(_))
                && squared_gap(grid, Volume::of_region(grid, key), place) <= squared
        };
        ball(grid, place, squared.sqrt()).map_or(true, |near| near.regions(grid).any(is_away))
    }

    /// Replaces `nodes` with those nearest to `goal` of the ones that are `reachable`, as `start`
    /// is, and gives their squared distance.
    fn nearest_reachable(
        &self,
        start: &Cursor<'a>,
        goal: Place,
        reachable: impl Fn(&Cursor<'a>) -> bool,
        stacks: &mut Candidates,
        nodes: &mut Vec<Node>,
    ) -> f64 {
        let grid = &self.rules.grid;
        let mut best = squared_distance(grid, start.place(), goal);
        stacks.clear();
        for (slot, region) in self.tables.regions() {
            if squared_gap(grid, Volume::of_region(grid, region.key), goal) > best {
                continue;
            }
            for stack in StackIndex::all()
                .filter(|s| s.is_inner() && region.live.clusters[s.get()].is_some())
            {
                let corner = stack.origin(region.key).at(goal.y);
                let far = Place::new(corner.x + CHUNK_SIDE - 1, goal.y, corner.z + CHUNK_SIDE - 1);
                stacks.push((squared_gap(grid, Volume::new(corner, far), goal), slot, stack));
            }
        }
        stacks.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        nodes.clear();
        for &(gap, region, stack) in stacks.iter() {
            if gap > best {
                break;
            }
            let first = self.at(Node { region, spot: Spot { stack, slot: 0 } });
            for at in (0..first.cluster.slots.len() as u16).map(|slot| first.at_slot(slot)) {
                let distance = squared_distance(grid, at.place(), goal);
                if at.slot.is_own() && distance <= best * (1.0 + TIE) && reachable(&at) {
                    if distance < best * (1.0 - TIE) {
                        nodes.clear();
                        best = distance;
                    }
                    nodes.push(at.node);
                }
            }
        }
        nodes.sort_unstable();
        best
    }
}

/// At most the squared distance from a place to any place in a box.
pub(crate) fn squared_gap(grid: &Grid, volume: Volume, place: Place) -> f64 {
    let (min, max) = (volume.min(), volume.max());
    let gap = |at: i32, min: i32, max: i32| f64::from(at.abs_diff(at.clamp(min, max)));
    let x = (gap(place.x, min.x, max.x) - 0.5).max(0.0) * grid.cell;
    let y = gap(place.y, min.y, max.y) * grid.height_step;
    let z = gap(place.z, min.z, max.z) * grid.lattice.row_spacing() * grid.cell;
    (x * x + y * y + z * z) * (1.0 - TIE)
}
