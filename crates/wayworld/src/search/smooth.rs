//! Replaces stretches of a trail with cheaper straight runs.

use super::trail::{Stride, Trail, total};
use super::walk::{Cursor, Walk};
use crate::space::{Direction, Lattice};
use crate::tables::Cost;

/// For each pass, the steps in its first window and in each of the others.
const PASSES: [[usize; 2]; 4] = [[24, 24], [12, 24], [64, 64], [20, 40]];

/// The two neighbouring directions whose steps, in any order, are a shortest walk.
#[derive(Clone, Copy, Debug)]
pub(super) struct Heading {
    /// The short one, then the long one.
    directions: [Direction; 2],
    counts: [i64; 2],
}

impl Heading {
    pub(super) fn of(lattice: Lattice, offset: [i64; 2]) -> Option<Self> {
        let counts = lattice.step_counts(offset);
        let axial =
            |direction: Direction| lattice.axial_offsets()[direction.index()].map(i64::from);
        let longs = lattice.directions().filter(|direction| direction.is_long());
        let mut pairs = longs.flat_map(|long| lattice.flanks(long).map(|short| [short, long]));
        let directions = pairs.find(|pair| {
            let [short, long] = pair.map(axial);
            [0, 1].map(|axis| short[axis] * counts[0] + long[axis] * counts[1]) == offset
        })?;
        Some(Self { directions, counts })
    }
}

impl<'a> Walk<'a> {
    /// Adds to `trail` a walk from `at` to `end` that never turns aside and costs less than
    /// `below`, if it finds one. It keeps near the straight line and slides along what is in the way.
    pub(super) fn run_straight(
        &self,
        trail: &mut Trail,
        mut at: Cursor<'a>,
        end: &Stride,
        below: Cost,
    ) -> bool {
        let lattice = self.lattice();
        let Some(Heading { directions, counts }) =
            Heading::of(lattice, lattice.between(at.column(), end.place.column()))
        else {
            return false;
        };
        let (kept, mut left, mut error) = (trail.len(), counts, 0);
        // What the walk may spend above the least that its steps could cost.
        let mut slack = below.saturating_sub(self.rules.bound(at.column(), end.place.column()));
        while left != [0, 0] && slack > 0 {
            let mut long = left[0] == 0 || left[1] > 0 && 2 * error + counts[1] > counts[0];
            let mut cost = self.extend(trail, &mut at, directions[usize::from(long)]);
            if cost.is_none() && left[usize::from(!long)] > 0 {
                long = !long;
                cost = self.extend(trail, &mut at, directions[usize::from(long)]);
            }
            let Some(cost) = cost else { break };
            slack = slack.saturating_sub(cost - self.rules.least(long));
            left[usize::from(long)] -= 1;
            error += if long { -counts[0] } else { counts[1] };
        }
        let arrived = slack > 0 && at.node == end.node;
        if !arrived {
            trail.truncate(kept);
        }
        arrived
    }

    /// `spare` is a buffer.
    pub(super) fn smooth(&self, trail: &mut Trail, spare: &mut Trail) {
        for [first, width] in PASSES {
            spare.clear();
            spare.push(trail[0]);
            let (mut from, mut to) = (0, first);
            while from + 1 < trail.len() {
                let (start, stretch) = (&trail[from], &trail[from + 1..=to.min(trail.len() - 1)]);
                let (end, cost) = (&stretch[stretch.len() - 1], total(stretch));
                if cost <= self.rules.bound(start.place.column(), end.place.column())
                    || !self.run_straight(spare, self.at(start.node), end, cost)
                {
                    spare.extend_from_slice(stretch);
                }
                (from, to) = (to, to + width);
            }
            std::mem::swap(trail, spare);
        }
    }
}
