//! The inner loops over a district's terminals, written so that they compile to SIMD instructions.

use std::hint::select_unpredictable;

use crate::base::space::Lattice;
use crate::navigation::search::problem::Problem;
use crate::navigation::tables::{
    AltHeuristic, DistanceRows, District, LANES, PackedCost, with_avx2,
};

/// Lowers each of `costs` to `base` plus its entry in `paths`. Where it does, it writes `source` to
/// `sources`.
pub(super) fn relax(
    costs: &mut [f32],
    sources: &mut [u32],
    paths: &[PackedCost],
    base: f32,
    source: u32,
) {
    #[inline(always)]
    fn lower(costs: &mut [f32], sources: &mut [u32], paths: &[PackedCost], base: f32, source: u32) {
        for ((cost, known), way) in costs.iter_mut().zip(sources).zip(paths) {
            let (old, new) = (*cost, base + way.get());
            *known = select_unpredictable(new < old, source, *known);
            *cost = if new < old { new } else { old };
        }
    }
    let Some(last) = paths.len().checked_sub(LANES) else {
        return lower(costs, sources, paths, base, source);
    };
    with_avx2(
        #[inline(always)]
        || {
            // The last eight overlap those before them, which spares a scalar loop over the
            // remainder.
            for first in (0..paths.len()).step_by(LANES) {
                let range = first.min(last)..first.min(last) + LANES;
                let (costs, sources) = (&mut costs[range.clone()], &mut sources[range.clone()]);
                lower(costs, sources, &paths[range], base, source);
            }
        },
    );
}

/// The least sum of a cost and a heuristic, as an open list entry: the sum's bits in the high half,
/// and its position in the low.
pub(super) fn least_estimate(costs: &[[f32; LANES]], heuristics: &[[f32; LANES]]) -> u64 {
    with_avx2(
        #[inline(always)]
        || {
            let (mut least, mut vectors) = ([f32::INFINITY; LANES], [0; LANES]);
            for (vector, (costs, heuristics)) in (0_u32..).zip(costs.iter().zip(heuristics)) {
                for lane in 0..LANES {
                    let sum = costs[lane] + heuristics[lane];
                    let better = u32::from(sum < least[lane]).wrapping_neg();
                    vectors[lane] = vector & better | vectors[lane] & !better;
                    least[lane] = min(sum, least[lane]);
                }
            }
            let mut entry = u64::MAX;
            for lane in 0..LANES {
                let at = u64::from(vectors[lane]) * LANES as u64 + lane as u64;
                entry = entry.min(u64::from(least[lane].to_bits()) << 32 | at);
            }
            entry
        },
    )
}

/// Sets `heuristics` to the distance heuristic of a district's terminals, in cells, starting after
/// `skipped` vectors.
pub(super) fn distance_heuristic(
    heuristics: &mut [[f32; LANES]],
    district: &District,
    skipped: usize,
    problem: Problem<'_>,
) {
    let rules = problem.walk.rules;
    let Some(target) = problem.heuristic.single_target else {
        let terminals = &district.terminals[skipped * LANES..];
        for (bound, terminal) in heuristics.as_flattened_mut().iter_mut().zip(terminals) {
            *bound = rules.approx_cells(problem.estimate(terminal.place.column()));
        }
        return;
    };
    let lattice = rules.grid.lattice;
    let [dq, dz] = lattice.between(district.origin, target).map(|apart| apart as f32);
    // As in `Lattice::step_counts`: the greatest distance along an axis is the length in short
    // steps, and the least is the number of long steps that can replace some.
    let [short, long] = [false, true].map(|is_long| rules.approx_cells(rules.least(is_long)));
    let is_hex = lattice == Lattice::Hex;
    let long_extra = long - if is_hex { 2.0 * short } else { short };
    with_avx2(
        #[inline(always)]
        || {
            for (heuristics, offsets) in heuristics.iter_mut().zip(&district.offsets[skipped..]) {
                for (lane, heuristic) in heuristics.iter_mut().enumerate() {
                    let (q, z) = (dq - f32::from(offsets.q[lane]), dz - f32::from(offsets.z[lane]));
                    let (s, q, z) = (if is_hex { q + z } else { q }.abs(), q.abs(), z.abs());
                    *heuristic = short * max(max(q, z), s) + long_extra * min(min(q, z), s);
                }
            }
        },
    );
}

/// Raises `heuristics` to the ALT heuristic of one set of landmarks, where that is higher.
pub(super) fn add_landmarks(
    heuristics: &mut [[f32; LANES]],
    alt: &AltHeuristic,
    rows: &[DistanceRows],
) {
    with_avx2(
        #[inline(always)]
        || {
            for (heuristics, rows) in heuristics.iter_mut().zip(rows) {
                let by_landmarks = alt.lower_bounds(rows);
                for lane in 0..LANES {
                    heuristics[lane] = max(heuristics[lane], by_landmarks[lane]);
                }
            }
        },
    );
}

/// Unlike `f32::max` this has no rule for NaN, so it is one instruction.
#[inline(always)]
fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
