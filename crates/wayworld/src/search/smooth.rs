//! Replaces stretches of a trail with cheaper straight runs.

use super::trail::{Stride, Trail, total};
use super::walk::{Cursor, Walk};
use crate::space::{Direction, Lattice};
use crate::tables::Cost;

/// For each pass, the steps in its first stretch and in each of the others. Short stretches cut
/// corners and long ones straighten open ground; the last pass works on the others' joints.
const PASSES: [[usize; 2]; 4] = [[8, 8], [16, 16], [40, 40], [8, 16]];

/// The two neighbouring directions whose steps, in any order, are a shortest walk over an offset.
#[derive(Clone, Copy, Debug)]
struct Heading {
    /// The short one, then the long one.
    directions: [Direction; 2],
    counts: [i64; 2],
}

impl Heading {
    #[inline]
    fn of(lattice: Lattice, offset @ [dq, dz]: [i64; 2]) -> Self {
        // In the lower half, the sector is the number of directions that the offset is left of.
        let (half, turned) = (lattice.direction_count() / 2, dz < 0 || dz == 0 && dq < 0);
        let [dq, dz] = if turned { [-dq, -dz] } else { offset };
        let passed = lattice.axial_offsets()[1..half.into()]
            .iter()
            .filter(|&&[q, z]| i64::from(q) * dz > i64::from(z) * dq);
        let first = passed.count() as u8 + if turned { half } else { 0 };
        let second = if first + 1 == 2 * half { 0 } else { first + 1 };
        let directions = if first & 1 == 0 { [first, second] } else { [second, first] };
        Self { directions: directions.map(Direction), counts: lattice.step_counts(offset) }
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
        let Heading { directions: [short, long], counts: [shorts, longs] } =
            Heading::of(lattice, lattice.between(at.column(), end.place.column()));
        // What the walk may spend above the least that its steps could cost.
        let mut slack = below.saturating_sub(self.rules.bound(at.column(), end.place.column()));
        let (kept, mut error) = (trail.len(), longs - shorts);
        let (mut shorts_left, mut longs_left) = (shorts, longs);
        loop {
            let wanted = if shorts_left > 0 { short.bit() } else { 0 }
                | if longs_left > 0 { long.bit() } else { 0 };
            let open = at.slot.exits() & !self.word(&at).blocked() & wanted;
            if open == 0 || slack == 0 {
                break;
            }
            let is_long = open == long.bit() || open != short.bit() && error > 0;
            let Some(cost) = self.extend(trail, &mut at, if is_long { long } else { short }) else {
                break;
            };
            slack = slack.saturating_sub(cost - self.rules.least(is_long));
            (shorts_left, longs_left) =
                (shorts_left - i64::from(!is_long), longs_left - i64::from(is_long));
            error += 2 * if is_long { -shorts } else { longs };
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
