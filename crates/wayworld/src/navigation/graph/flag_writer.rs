//! Works out the flags of nodes from the blocks, doors, links and obstacles around them.
//!
//! Flags are always computed afresh from those records, never adjusted. So overlapping blocks
//! don't undo each other, and it doesn't matter in which order changes or loads come. Writing is
//! safe beside searches and other writers.

use super::obstacle_mask::CellSet;
use super::{Block, BlockBook, BodyGraph, Fixtures, NodeFlags, ObstacleMask, Region};
use super::{STACKS, SharedState, Spot, StackIndex, Volume};
use crate::base::space::{Column, Direction, MAX_DIRECTIONS, Place, SHORT_DIRECTIONS};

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
#[derive(Clone, Copy, Default)]
struct Restrictions {
    place: Place,
    /// A bit for each direction in which it may not be left.
    closed_exits: u16,
    /// A bit for each direction from which it may not be entered.
    closed_entries: u16,
    is_sealed: bool,
    is_in_door: bool,
}

impl FlagWriter<'_> {
    /// Updates every node and ghost that a record in `volume` can affect.
    pub(crate) fn update(self, region: &Region, volume: Volume) {
        let Some(near) = volume.grown(FLAG_MARGIN, 0).clipped(region.stored_columns()) else {
            return;
        };
        for graph in &region.bodies {
            near.columns().for_each(|column| self.update_column(graph, column));
        }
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
            let places = || self.obstacles.places_in(stack).filter(|&place| near.contains(place));
            let around = places().map(Place::column).flat_map(|column| {
                lattice.directions().map(move |way| lattice.neighbor(column, way)).chain([column])
            });
            for column in around.filter(&mut is_new) {
                region.bodies.iter().for_each(|graph| self.update_column(graph, column));
            }
            covered.extend(places().map(Volume::from).reduce(Volume::union));
        }
        covered
    }

    fn update_column(self, graph: &BodyGraph, column: Column) {
        for spot in graph.column(column) {
            let compute = || self.flags_of(graph, spot, &self.shared.blocks());
            graph.stack(spot.stack).rewrite_flags(spot.slot, compute);
        }
    }

    fn restrictions(self, place: Place, blocks: &BlockBook) -> Restrictions {
        let is_in_door = self.fixtures.doors_at(place).next().is_some();
        let mut all = Restrictions { place, is_in_door, ..Restrictions::default() };
        let obstacle = self.obstacles.closes(place).then(|| Block::node(place));
        blocks.at(place).chain(obstacle).for_each(|block| {
            all.closed_exits |= block.exits;
            all.closed_entries |= block.entries;
            all.is_sealed |= block.is_whole_node();
        });
        all
    }

    fn flags_of(self, graph: &BodyGraph, spot: Spot, blocks: &BlockBook) -> NodeFlags {
        let (lattice, exits) = (graph.grid.lattice, graph.slot(spot).exits());
        let here = self.restrictions(graph.place(spot), blocks);
        let mut ends = [Restrictions::default(); MAX_DIRECTIONS];
        for direction in Direction::each(exits) {
            let end = graph.place(graph.follow(spot, direction));
            ends[direction.index()] = self.restrictions(end, blocks);
        }
        let is_blocked = |from: &Restrictions, direction: Direction, to: &Restrictions| {
            from.closed_exits & direction.bit() != 0
                || to.closed_entries & lattice.opposite(direction).bit() != 0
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
        let is_near_door = here.is_in_door || ends.iter().any(|end| end.is_in_door);
        let has_link = self.fixtures.links_at(here.place).next().is_some();
        NodeFlags::new(closed, is_near_door, has_link, here.is_sealed)
    }
}
