//! Path smoothing: replaces stretches of a path with cheaper straight runs.
//!
//! A path through portals bends at cluster borders for no reason. Each pass cuts the path into
//! stretches of a fixed length and tries a straight run for each, so the work is linear and the
//! cost never rises.

use super::path::{NodePath, total_cost};
use super::straight::run_straight;
use super::walk::Walk;

/// The lengths, in steps, of one pass's stretches.
struct SmoothingPass {
    first: usize,
    rest: usize,
}

/// Short stretches cut corners and long ones straighten open ground. The later passes are offset,
/// so that they straddle the joints of the earlier ones.
const PASSES: [SmoothingPass; 4] = [
    SmoothingPass { first: 8, rest: 8 },
    SmoothingPass { first: 32, rest: 32 },
    SmoothingPass { first: 8, rest: 16 },
    SmoothingPass { first: 20, rest: 24 },
];
/// A path gets one pass fewer for each of these lengths that it reaches, since a leftover bend
/// matters less on a long path.
const LONG_PATH_STEPS: [usize; 2] = [128, 384];

/// `spare` is a scratch buffer.
pub(super) fn smooth(walk: &Walk<'_>, path: &mut NodePath, spare: &mut NodePath) {
    let passes = PASSES.len() - LONG_PATH_STEPS.partition_point(|&steps| steps <= path.len());
    for &SmoothingPass { first, rest } in &PASSES[..passes] {
        spare.clear();
        // The entries before `copied` are in `spare`, or have been replaced there.
        let (mut from, mut to, mut copied) = (0, first, 0);
        let mut start = walk.column(path[0].node);
        while from + 1 < path.len() {
            to = to.min(path.len() - 1);
            let (cost, end) = (total_cost(&path[from + 1..=to]), walk.column(path[to].node));
            if cost > walk.rules.min_cost(start, end) {
                spare.extend_from_slice(&path[copied..=from]);
                let is_cut = run_straight(walk, spare, path[from].node, path[to].node, cost);
                copied = 1 + if is_cut { to } else { from };
            }
            (from, to, start) = (to, to + rest, end);
        }
        if copied > 0 {
            spare.extend_from_slice(&path[copied..]);
            std::mem::swap(path, spare);
        }
    }
}
