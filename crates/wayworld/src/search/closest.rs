//! The reachable nodes that are nearest to a place.

use super::aim::Aim;
use super::fine::{Bounds, Fine};
use super::reach::IslandFlood;
use super::targets::{ball, squared_distance};
use super::walk::{Cursor, Walk};
use crate::graph::{Spot, StackIndex, Volume};
use crate::space::{CHUNK_SIDE, Grid, Place, RegionKey};
use crate::tables::{DistrictIndex, Lookup, Node, TerminalId};

/// Which nodes a start leads to, read from the tables.
#[derive(Debug, Default)]
pub(super) struct Domain {
    start: Node,
    /// The portals of the start's district that it leads to without leaving the district.
    vertices: Vec<bool>,
    open: Vec<usize>,
    /// Stacks to look through, each with its least squared distance.
    stacks: Vec<(f64, u16, StackIndex)>,
}

/// The scratch that a [`Domain`] is read with.
pub(super) struct Extent<'a> {
    pub domain: &'a mut Domain,
    pub flood: &'a mut IslandFlood,
    pub fine: &'a mut Fine,
    pub aim: &'a mut Aim,
    /// The tables are behind, so `fine` holds every reachable node instead.
    pub by_search: bool,
    /// Every node that may be entered counts as reached.
    pub takes_all: bool,
}

impl Extent<'_> {
    pub(super) fn measure(&mut self, walk: &Walk<'_>, start: &Cursor<'_>) {
        self.aim.nowhere();
        self.fine.begin(walk, Bounds { one_stack: !self.by_search, ..Bounds::NONE });
        self.fine.seed(walk, start, self.aim);
        self.fine.run(walk, self.aim, &[], &mut { u64::MAX });
        let Node { region: slot, spot } = start.node;
        let index = DistrictIndex::of(spot.stack).0;
        let district = &start.region.live.districts[index.get()];
        let Domain { vertices, open, .. } = &mut *self.domain;
        vertices.clear();
        vertices.resize(district.vertices.len(), false);
        start.cluster.join(walk.rules, spot.slot, true, |portal, _| {
            open.push(district.vertex(spot.stack, portal))
        });
        self.flood.clear(walk);
        while let Some(vertex) = open.pop() {
            if !std::mem::replace(&mut vertices[vertex], true) {
                open.extend(district.edges.from(vertex).iter().map(|edge| edge.to as usize));
                let terminal = district.terminal_of(vertex).map(|terminal| TerminalId {
                    slot,
                    district: index,
                    terminal,
                });
                self.flood.seed(walk, terminal.into_iter(), true);
            }
        }
        self.flood.run_forward(walk);
        self.domain.start = start.node;
    }

    pub(super) fn contains(&self, walk: &Walk<'_>, at: &Cursor<'_>) -> bool {
        let mut reached =
            self.fine.cost(at.node).is_some() || self.takes_all && !walk.word(at).is_sealed();
        if !reached && !self.by_search {
            at.cluster.join(walk.rules, at.node.spot.slot, false, |portal, _| {
                reached = reached || self.has_portal(walk, at.node, portal);
            });
        }
        reached
    }

    /// The unloaded regions that the start leads into; some more than once.
    pub(super) fn missing(&self, walk: &Walk<'_>) -> impl Iterator<Item = RegionKey> {
        let searched = self.fine.frontier.iter().map(|entry| entry.1);
        searched.chain(self.flood.missing(walk).filter(|_| !self.by_search))
    }

    /// Replaces `nodes` with the reachable ones that are nearest to `goal`, and gives their
    /// squared distance.
    pub(super) fn nearest(&mut self, walk: &Walk<'_>, goal: Place, nodes: &mut Vec<Node>) -> f64 {
        let (grid, start) = (&walk.rules.grid, walk.at(self.domain.start));
        let mut best = squared_distance(grid, start.place(), goal);
        let mut stacks = std::mem::take(&mut self.domain.stacks);
        stacks.clear();
        for (slot, region) in walk.tables.regions() {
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
        for &(gap, region, stack) in &stacks {
            if gap > best {
                break;
            }
            let first = walk.at(Node { region, spot: Spot { stack, slot: 0 } });
            let is_start = (region, stack) == (start.node.region, start.node.spot.stack);
            if !(is_start
                || self.by_search
                || (0..first.cluster.portals.len()).any(|p| self.has_portal(walk, first.node, p)))
            {
                continue;
            }
            for at in (0..first.cluster.slots.len() as u16).map(|slot| first.at_slot(slot)) {
                let distance = squared_distance(grid, at.place(), goal);
                if at.slot.is_own() && distance <= best * (1.0 + 1e-9) && self.contains(walk, &at) {
                    if distance < best * (1.0 - 1e-9) {
                        nodes.clear();
                        best = distance;
                    }
                    nodes.push(at.node);
                }
            }
        }
        nodes.sort_unstable();
        self.domain.stacks = stacks;
        best
    }

    /// Whether a way through unloaded land could end as near to `goal` as `nodes` do, at the
    /// squared distance `best`, on some other node. If so, `nodes` and the extent are spoiled.
    pub(super) fn may_get_nearer(
        &mut self,
        walk: &Walk<'_>,
        goal: Place,
        best: f64,
        nodes: &mut Vec<Node>,
    ) -> bool {
        let grid = &walk.rules.grid;
        let Ok(near) = ball(grid, goal, best.sqrt()) else { return true };
        let is_away = |key| {
            matches!(walk.tables.slot_of(key), Lookup::Unloaded(_))
                && squared_gap(grid, Volume::of_region(grid, key), goal) <= best
        };
        if near.regions(grid).any(is_away) {
            return true;
        }
        self.flood.seed_entrances(walk);
        self.flood.run_forward(walk);
        self.takes_all = self.by_search;
        let count = nodes.len();
        self.nearest(walk, goal, nodes) != best || nodes.len() != count
    }

    /// Whether the start leads to a portal of the cluster that `node` is in.
    fn has_portal(&self, walk: &Walk<'_>, node: Node, portal: usize) -> bool {
        let district_of = |node: Node| (node.region, DistrictIndex::of(node.spot.stack).0);
        let (slot, index) = district_of(node);
        let district = &walk.tables.region(slot).live.districts[index.get()];
        let vertex = district.vertex(node.spot.stack, portal);
        let mut terminals =
            district.vertices[vertex].group.range().zip(district.costs(vertex, false));
        (slot, index) == district_of(self.domain.start) && self.domain.vertices[vertex]
            || terminals.any(|(terminal, cost)| {
                let id = TerminalId { slot, district: index, terminal: terminal as u16 };
                cost.is_finite() && self.flood.has_reached(walk.island(id))
            })
    }
}

/// At most the squared distance from a place to any place in a box.
pub(crate) fn squared_gap(grid: &Grid, volume: Volume, place: Place) -> f64 {
    let (min, max) = (volume.min(), volume.max());
    let gap = |at: i32, min: i32, max: i32| f64::from(at.abs_diff(at.clamp(min, max)));
    let x = (gap(place.x, min.x, max.x) - 0.5).max(0.0) * grid.cell;
    let y = gap(place.y, min.y, max.y) * grid.height_step;
    let z = gap(place.z, min.z, max.z) * grid.lattice.row_spacing() * grid.cell;
    (x * x + y * y + z * z) * (1.0 - 1e-9)
}
