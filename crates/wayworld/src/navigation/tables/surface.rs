//! A region's nodes as one profile sees them, for building tables.

use std::sync::Arc;

use super::rules::{Cost, Rules};
use crate::base::space::{Direction, SHORT_DIRECTIONS};
use crate::navigation::graph::{
    BodyGraph, DoorId, Fixtures, FlagSnapshot, NodeFlags, Slot, Spot, Stack, StackIndex,
};

#[derive(Clone, Copy)]
pub(super) struct Surface<'a> {
    pub graph: &'a BodyGraph,
    pub rules: &'a Rules,
    pub fixtures: &'a Fixtures,
    /// Read in place of the graph's own flags.
    pub flags: Option<&'a FlagSnapshot>,
    pub tier: Tier,
}

impl Surface<'_> {
    pub(super) fn allows(&self, slot: Slot) -> bool {
        self.rules.weight(slot.kind) > 0
    }

    /// A stack's slots without the nodes that the profile may not use, or the steps that touch
    /// them. They are shared with the stack if nothing is left out.
    pub(super) fn filter(&self, index: StackIndex, stack: &Stack) -> Arc<[Slot]> {
        if !self.rules.excludes_any || !index.is_inner() || !self.excludes_near(index) {
            return Arc::clone(&stack.slots);
        }
        let lattice = self.graph.grid.lattice;
        let filtered = (0..).zip(stack.slots.iter()).map(|(at, &slot)| {
            if !self.allows(slot) && !slot.is_ghost() {
                return slot.removed();
            }
            let end = |direction| self.graph.follow(Spot { stack: index, slot: at }, direction);
            let barred = exits_where(slot.exits(), |d| !self.allows(self.graph.slot(end(d))));
            // A long step is barred too if a short step on either side of it is.
            let short = barred & SHORT_DIRECTIONS;
            let long = short << 1 | short >> 1 | short << (lattice.direction_count() - 1);
            slot.without_exits(barred | long)
        });
        let filtered: Arc<[Slot]> = filtered.collect();
        if filtered == stack.slots { Arc::clone(&stack.slots) } else { filtered }
    }

    /// Whether a stack or one beside it has a node that the profile may not use.
    fn excludes_near(&self, index: StackIndex) -> bool {
        if self.graph.stacks.kinds().iter().all(|&kind| self.rules.weight(kind) > 0) {
            return false;
        }
        let [x, z] = index.coordinates();
        let around = (0..9).map(|i| StackIndex::at([x + i % 3 - 1, z + i / 3 - 1]));
        let mut stacks = around.filter_map(|index| self.graph.stacks.get(index));
        stacks.any(|stack| stack.slots.iter().any(|&slot| slot.is_present() && !self.allows(slot)))
    }

    /// A node's blocks and door flags, of which the base hierarchy has none.
    #[inline]
    pub(super) fn word(&self, spot: Spot) -> NodeFlags {
        match (self.tier, self.flags) {
            (Tier::Base, _) => NodeFlags::default(),
            (Tier::Live, Some(flags)) => flags.get(spot),
            (Tier::Live, None) => self.graph.stack(spot.stack).word(spot.slot),
        }
    }

    /// Whether an obstacle is in the way on one of a stack's jumps and ladders.
    pub(super) fn is_obstructed(&self, stack: StackIndex, link: usize) -> bool {
        match (self.tier, self.flags) {
            (Tier::Base, _) => false,
            (Tier::Live, Some(flags)) => flags.is_obstructed(stack, link),
            (Tier::Live, None) => self.graph.stack(stack).is_obstructed(link),
        }
    }

    /// Whether an unblocked short step leads from `from` to `to`, and whether one leads back. Doors
    /// are ignored.
    #[inline]
    pub(super) fn ways_between(&self, from: Spot, direction: Direction, to: Spot) -> OpenWays {
        let steps = |from: Spot, direction: Direction, to: Spot| {
            self.graph.slot(from).exits() & !self.word(from).blocked() & direction.bit() != 0
                && self.graph.follow(from, direction) == to
        };
        let opposite = self.graph.grid.lattice.opposite(direction);
        OpenWays { forth: steps(from, direction, to), back: steps(to, opposite, from) }
    }

    /// A spot's weight with what is painted on it.
    pub(super) fn weight(&self, spot: Spot) -> u16 {
        let weight = self.rules.weight(self.graph.slot(spot).kind);
        if self.tier == Tier::Base || self.fixtures.is_empty() {
            return weight;
        }
        (f64::from(weight) * self.fixtures.paint_at(self.graph.place(spot)) + 0.5) as u16
    }

    pub(super) fn step_cost(&self, from: Spot, direction: Direction, to: Spot) -> Cost {
        let rise = self.graph.slot(to).floor - self.graph.slot(from).floor;
        self.rules.step(direction, [self.weight(from), self.weight(to)], rise)
    }

    /// Whether a node is in a door or its margin.
    pub(super) fn is_in_door(&self, spot: Spot) -> bool {
        self.word(spot).is_near_door()
            && self.fixtures.barriers_at(self.rules.body, self.graph.place(spot)).next().is_some()
    }

    /// Numbers a node's *zone*: the doors and margins that it is in. The empty set is 0, and any
    /// other is one more than its position in `known`, to which it is added if it is new.
    pub(super) fn zone(&self, spot: Spot, known: &mut Vec<Vec<DoorId>>) -> u32 {
        if !self.word(spot).is_near_door() {
            return 0;
        }
        let barriers = self.fixtures.barriers_at(self.rules.body, self.graph.place(spot));
        let doors = Vec::from_iter(barriers.map(|door| door.id));
        if doors.is_empty() {
            return 0;
        }
        let position = known.iter().position(|other| *other == doors).unwrap_or_else(|| {
            known.push(doors);
            known.len() - 1
        });
        position as u32 + 1
    }
}

/// Those of a mask of `exits` that pass a test.
#[inline]
pub(crate) fn exits_where(exits: u16, mut test: impl FnMut(Direction) -> bool) -> u16 {
    Direction::each(exits).filter(|&exit| test(exit)).fold(0, |mask, exit| mask | exit.bit())
}

/// Which of a region's two hierarchies. They share every table that no block, door or paint
/// affects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tier {
    /// Without blocks, doors and painted costs. Landmarks are measured here, so that those
    /// changes leave them valid.
    Base,
    /// With all of those. Searches read this one.
    Live,
}

/// In which directions a step between two nodes can be taken.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct OpenWays {
    pub forth: bool,
    pub back: bool,
}

impl OpenWays {
    pub(super) const BOTH: Self = Self { forth: true, back: true };
}
