//! Small searches around one agent, by short steps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::base::space::hash::FastMap;
use crate::base::space::{Direction, Place, SHORT_DIRECTIONS};
use crate::navigation::search::{Cursor, Walk};

/// The cost of a step to a free node.
pub(super) const STEP: u32 = 16;

#[derive(Debug, Default)]
pub(super) struct Nearby {
    /// Each node's cost, and the node before it.
    seen: FastMap<Place, (u32, Place)>,
    open: BinaryHeap<Reverse<(u32, u32, Place)>>,
}

impl Nearby {
    /// A* from `start` to the first node that `is_end` accepts, over at most `budget` nodes. `toll`
    /// gives what a node adds to a step onto it, or `None` to keep out. `is_end` also gets the
    /// node before.
    pub(super) fn search<'a>(
        &mut self,
        walk: &Walk<'a>,
        (start, toward): (Place, Option<Place>),
        budget: usize,
        toll: impl Fn(Place) -> Option<u32>,
        is_end: impl Fn(&Cursor<'a>, Place) -> bool,
    ) -> Option<Place> {
        let lattice = walk.lattice();
        let guess = |place: Place| {
            toward.map_or(0, |end| (lattice.distance(place.column(), end.column()) * 17.0) as u32)
        };
        self.seen.clear();
        self.open.clear();
        self.seen.insert(start, (0, start));
        self.open.push(Reverse((0, 0, start)));
        let mut left = budget;
        while let Some(Reverse((_, cost, place))) = self.open.pop() {
            let (best, before) = self.seen[&place];
            let Some(at) = walk.locate(place).found().filter(|_| cost == best) else { continue };
            if is_end(&at, before) {
                return Some(place);
            }
            left = left.checked_sub(1)?;
            for direction in Direction::each(at.slot.exits() & SHORT_DIRECTIONS) {
                let Some((to, step)) = walk.step(&at, direction).found() else { continue };
                let step = (step.saturating_mul(STEP.into()) / walk.rules.least(false)).min(1 << 16)
                    as u32;
                let next = to.place();
                let Some(cost) = toll(next).map(|toll| cost + step + toll) else { continue };
                if self.seen.get(&next).is_none_or(|known| cost < known.0) {
                    self.seen.insert(next, (cost, place));
                    self.open.push(Reverse((cost.saturating_add(guess(next)), cost, next)));
                }
            }
        }
        None
    }

    /// The way that the last search found, from `end` back to the node after the start.
    pub(super) fn way_back(&self, end: Place) -> impl Iterator<Item = Place> {
        let before = |place: &Place| self.seen.get(place).map(|known| known.1);
        std::iter::successors(Some(end), before)
            .take_while(move |place| before(place) != Some(*place))
    }
}
