//! Works out the flags of nodes from the blocks, doors, links and obstacles around them.
//!
//! Flags are always computed afresh from those records, never adjusted. So overlapping blocks
//! don't undo each other, and it doesn't matter in which order changes or loads come. Writing is
//! safe beside searches and other writers.

use super::body_shape::Clearance;
use super::obstacle_mask::CellSet;
use super::{Block, BodyGraph, Fixtures, NodeFlags, ObstacleMask, Region};
use super::{STACKS, SharedState, Spot, StackIndex, Volume};
use crate::base::space::{Column, Direction, Lattice, MAX_DIRECTIONS, Place, SHORT_DIRECTIONS};

/// How many columns away a record can affect a node's flags: one long step.
pub(crate) const FLAG_MARGIN: i32 = 2;

/// All that flags depend on.
#[derive(Clone, Copy)]
pub(crate) struct FlagWriter<'a> {
    pub fixtures: &'a Fixtures,
    pub shared: &'a SharedState,
    /// Those of the region that is written to.
    pub obstacles: &'a ObstacleMask,
}

/// What the records say about one place.
#[derive(Clone, Copy)]
struct Restrictions {
    place: Place,
    /// A bit for each direction in which it may not be left.
    closed_exits: u16,
    /// A bit for each direction from which it may not be entered.
    closed_entries: u16,
    clearance: Clearance,
    is_in_door: bool,
}

impl FlagWriter<'_> {
    /// Updates every node and ghost that a record in `volume` can affect.
    pub(crate) fn update(self, region: &Region, volume: Volume) {
        let step = if region.bodies[0].grid.lattice == Lattice::Hex { FLAG_MARGIN } else { 1 };
        let Some(near) = volume.grown(step, 0).clipped(region.stored_columns()) else { return };
        near.columns().for_each(|column| self.update_column(region, column));
    }

    /// Updates the nodes in and beside the obstacles of the stacks that hold `volume`, each once.
    /// Returns a box around the obstacles of each stack.
    pub(crate) fn update_obstacles(self, region: &Region, volume: Volume) -> Vec<Volume> {
        let mut covered = Vec::new();
        if self.obstacles.is_empty() {
            return covered;
        }
        let (lattice, mut done) = (region.bodies[0].grid.lattice, vec![CellSet::default(); STACKS]);
        let mut is_new = |column: &Column| {
            StackIndex::locate(region.key, *column)
                .is_some_and(|(stack, cell)| done[stack.get()].insert(cell))
        };
        let near = volume.whole_chunks().grown(FLAG_MARGIN, i32::MAX);
        for stack in StackIndex::touching(region.key, near) {
            let places =
                || self.obstacles.places_in(region.key, stack).filter(|&it| near.contains(it));
            let around = places().map(Place::column).flat_map(|column| {
                lattice.directions().map(move |way| lattice.neighbor(column, way)).chain([column])
            });
            around.filter(&mut is_new).for_each(|column| self.update_column(region, column));
            covered.extend(places().map(Volume::from).reduce(Volume::union));
        }
        covered
    }

    fn update_column(self, region: &Region, column: Column) {
        for (body, graph) in region.bodies.iter().enumerate() {
            for spot in graph.column(column) {
                let compute = || self.flags_of(body, graph, spot);
                graph.stack(spot.stack).rewrite_flags(spot.slot, compute);
            }
        }
    }

    /// `blocks` must hold all that bear on the node.
    fn restrictions(
        self,
        body: usize,
        graph: &BodyGraph,
        spot: Spot,
        blocks: &[Block],
    ) -> Restrictions {
        let (place, shape) = (graph.place(spot), &self.fixtures.bodies[body]);
        let mut all = Restrictions {
            place,
            closed_exits: 0,
            closed_entries: 0,
            clearance: self.obstacles.clearance(body, graph, spot),
            is_in_door: !self.fixtures.is_empty()
                && self.fixtures.barriers_at(body, place).next().is_some(),
        };
        for block in blocks {
            all.clearance = all.clearance.min(block.clearance(shape, graph.grid.lattice, place));
            if block.place() == place {
                all.closed_exits |= block.exits;
                all.closed_entries |= block.entries;
            }
        }
        all
    }

    /// `graph` is that of the body with this index.
    fn flags_of(self, body: usize, graph: &BodyGraph, spot: Spot) -> NodeFlags {
        let (lattice, exits) = (graph.grid.lattice, graph.slot(spot).exits());
        let near = Volume::from(graph.place(spot))
            .grown(FLAG_MARGIN + self.fixtures.bodies[body].reach, 0);
        let blocks = Vec::from_iter(self.shared.blocks().in_columns(near));
        let here = self.restrictions(body, graph, spot, &blocks);
        let mut ends = [here; MAX_DIRECTIONS];
        for direction in Direction::each(exits) {
            let end = graph.follow(spot, direction);
            ends[direction.index()] = self.restrictions(body, graph, end, &blocks);
        }
        let is_blocked = |from: &Restrictions, direction: Direction, to: &Restrictions| {
            from.closed_exits & direction.bit() != 0
                || to.closed_entries & lattice.opposite(direction).bit() != 0
                || !to.clearance.admits(from.clearance)
        };
        let is_closed = |from: &Restrictions, direction: Direction, to: &Restrictions| {
            let doors = || self.fixtures.doors_entered(from.place, to.place);
            is_blocked(from, direction, to)
                || to.is_in_door && doors().any(|door| door.opposes(lattice, direction))
        };
        let mut closed = 0;
        for direction in Direction::each(exits & SHORT_DIRECTIONS) {
            closed |=
                u16::from(is_closed(&here, direction, &ends[direction.index()])) << direction.0;
        }
        // A long step cuts the corner between two short ones, so both ways round must be open.
        for direction in Direction::each(exits & !SHORT_DIRECTIONS) {
            let ([left, right], end) = (lattice.flanks(direction), &ends[direction.index()]);
            let is_cut_off = closed & (left.bit() | right.bit()) != 0
                || is_closed(&ends[left.index()], right, end)
                || is_closed(&ends[right.index()], left, end)
                || is_blocked(&here, direction, end);
            closed |= u16::from(is_cut_off) << direction.0;
        }
        let is_near_door = ends.iter().chain([&here]).any(|end| end.is_in_door);
        let has_link = self.fixtures.links_at(here.place).next().is_some();
        NodeFlags::new(closed, is_near_door, has_link, here.clearance < Clearance::OPEN)
    }
}
