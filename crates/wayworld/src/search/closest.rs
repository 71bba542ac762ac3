//! The reachable nodes that are nearest to a place.

use super::targets::squared_distance;
use super::walk::{Cursor, Walk};
use crate::graph::{Spot, StackIndex, Volume};
use crate::space::{CHUNK_SIDE, Grid, Place};
use crate::tables::Node;

/// Distances that differ by less than this part are equal.
const TIE: f64 = 1e-9;

/// Stacks to look through, each with its least squared distance.
pub(super) type Candidates = Vec<(f64, u16, StackIndex)>;

impl<'a> Walk<'a> {
    /// Replaces `nodes` with those nearest to `goal` of the ones that are `reachable`, as `start`
    /// is, and gives their squared distance.
    pub(super) fn nearest_reachable(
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
