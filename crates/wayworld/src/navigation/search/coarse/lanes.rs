//! The loops over a district's terminals, written so that they compile to vector instructions.

use std::hint::select_unpredictable;

use crate::base::space::Lattice;
use crate::navigation::search::aim::Aim;
use crate::navigation::tables::{Bearing, District, LANES, Marks, Rough, Rules, vectorised};

/// Lowers `costs` to `base` plus each of `ways`, and sets `sources` wherever that is less.
pub(super) fn relax(
    costs: &mut [f32],
    sources: &mut [u32],
    ways: &[Rough],
    base: f32,
    source: u32,
) {
    #[inline(always)]
    fn lower(costs: &mut [f32], sources: &mut [u32], ways: &[Rough], base: f32, source: u32) {
        for ((cost, known), way) in costs.iter_mut().zip(sources).zip(ways) {
            let (old, new) = (*cost, base + way.get());
            *known = select_unpredictable(new < old, source, *known);
            *cost = if new < old { new } else { old };
        }
    }
    let Some(last) = ways.len().checked_sub(LANES) else {
        return lower(costs, sources, ways, base, source);
    };
    vectorised(
        #[inline(always)]
        || {
            // The last eight overlap those before, which spares a loop over the rest.
            for first in (0..ways.len()).step_by(LANES) {
                let range = first.min(last)..first.min(last) + LANES;
                let (costs, sources) = (&mut costs[range.clone()], &mut sources[range.clone()]);
                lower(costs, sources, &ways[range], base, source);
            }
        },
    );
}

/// The least sum of a cost and a bound as its bits, and from the low 32 bits its position.
pub(super) fn best(costs: &[[f32; LANES]], bounds: &[[f32; LANES]]) -> u64 {
    vectorised(
        #[inline(always)]
        || {
            let (mut least, mut blocks) = ([f32::INFINITY; LANES], [0; LANES]);
            for (block, (costs, bounds)) in (0_u32..).zip(costs.iter().zip(bounds)) {
                for lane in 0..LANES {
                    let sum = costs[lane] + bounds[lane];
                    let better = u32::from(sum < least[lane]).wrapping_neg();
                    blocks[lane] = block & better | blocks[lane] & !better;
                    least[lane] = min(sum, least[lane]);
                }
            }
            let mut best = u64::MAX;
            for lane in 0..LANES {
                let at = u64::from(blocks[lane]) * LANES as u64 + lane as u64;
                best = best.min(u64::from(least[lane].to_bits()) << 32 | at);
            }
            best
        },
    )
}

/// Sets `bounds` to the straight walks from a district's terminals to the targets, in cells.
pub(super) fn aim(bounds: &mut [[f32; LANES]], district: &District, rules: &Rules, aim: &Aim) {
    let Some(target) = aim.only() else {
        for (bound, terminal) in bounds.as_flattened_mut().iter_mut().zip(&district.terminals) {
            *bound = rules.rough(aim.bound(rules, terminal.place.column()));
        }
        return;
    };
    let (lattice, [short, long]) = (rules.grid.lattice, [false, true].map(|l| rules.least(l)));
    let [dq, dz] = lattice.between(district.origin, target).map(|apart| apart as f32);
    // As in `Lattice::step_counts`, the greatest distance along an axis gives the steps' reach,
    // and the least one gives the long ones.
    let (is_hex, [short, long]) = (lattice == Lattice::Hex, [short, long].map(|c| rules.rough(c)));
    let saving = long - if is_hex { 2.0 * short } else { short };
    vectorised(
        #[inline(always)]
        || {
            for (bounds, [qs, zs]) in bounds.iter_mut().zip(&district.offsets) {
                for lane in 0..LANES {
                    let (q, z) = (dq - f32::from(qs[lane]), dz - f32::from(zs[lane]));
                    let (s, q, z) = (if is_hex { q + z } else { q }.abs(), q.abs(), z.abs());
                    bounds[lane] = short * max(max(q, z), s) + saving * min(min(q, z), s);
                }
            }
        },
    );
}

/// Raises `bounds` to what landmarks say, and multiplies them by `eagerness`.
pub(super) fn sharpen(
    bounds: &mut [[f32; LANES]],
    marked: Option<(&Bearing, &[Marks])>,
    eagerness: f32,
) {
    vectorised(
        #[inline(always)]
        || {
            for (block, bounds) in bounds.iter_mut().enumerate() {
                let by_marks = match marked {
                    Some((bearing, marks)) if block < marks.len() => bearing.bounds(&marks[block]),
                    _ => [0.0; LANES],
                };
                for lane in 0..LANES {
                    bounds[lane] = max(bounds[lane], by_marks[lane]) * eagerness;
                }
            }
        },
    );
}

/// Unlike `f32::max` it has no rule for NaN, and so is one instruction.
#[inline(always)]
fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}
