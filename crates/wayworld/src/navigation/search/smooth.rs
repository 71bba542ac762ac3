//! Replaces stretches of a trail with cheaper straight runs.

use super::trail::{Trail, total};
use super::walk::Walk;

/// For each pass, the steps in its first stretch and in each of the others. Short stretches cut
/// corners and long ones straighten open ground; later passes work on the others' joints.
const PASSES: [[usize; 2]; 4] = [[8, 8], [32, 32], [8, 16], [20, 24]];
/// Only a trail of fewer steps gets the last pass, as one bend left in it adds much.
const SHORT: usize = 128;

impl Walk<'_> {
    /// `spare` is a buffer.
    pub(super) fn smooth(&self, trail: &mut Trail, spare: &mut Trail) {
        for &[first, width] in &PASSES[..PASSES.len() - usize::from(trail.len() >= SHORT)] {
            spare.clear();
            // The strides before `copied` are in `spare`, or have been replaced there.
            let (mut from, mut to, mut copied) = (0, first, 0);
            let mut start = self.column(trail[0].node);
            while from + 1 < trail.len() {
                to = to.min(trail.len() - 1);
                let (cost, end) = (total(&trail[from + 1..=to]), self.column(trail[to].node));
                if cost > self.rules.bound(start, end) {
                    spare.extend_from_slice(&trail[copied..=from]);
                    let is_cut = self.run_straight(spare, [trail[from].node, trail[to].node], cost);
                    copied = 1 + if is_cut { to } else { from };
                }
                (from, to, start) = (to, to + width, end);
            }
            if copied > 0 {
                spare.extend_from_slice(&trail[copied..]);
                std::mem::swap(trail, spare);
            }
        }
    }
}
