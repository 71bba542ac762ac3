//! A frustum's planes, as limits on the heights of the cells in each column of an octant.

use std::array::from_fn;
use std::ops::Range;

use super::PADDING;
use super::bundle::{Lanes, greatest};
use crate::visibility::frustum::{Plane, Vector, dot};

/// Two floors and two ceilings, the latter negated. Each is `at + i * by_i + k * by_k`.
#[derive(Clone, Copy)]
struct Four {
    at: Lanes,
    by_i: Lanes,
    by_k: Lanes,
}

pub(super) struct Limits {
    fours: [Four; 3],
    /// How many floors there are, and how many ceilings.
    counts: [usize; 2],
    used: usize,
    /// What the octant's own floor and ceiling give.
    outermost: Lanes,
}

impl Limits {
    pub(super) fn none(height: usize) -> Self {
        let blank = Four { at: [f32::MIN; 4], by_i: [0.0; 4], by_k: [0.0; 4] };
        let ceiling = 1.0 - height as f32;
        Self {
            fours: [blank; 3],
            counts: [0; 2],
            used: 0,
            outermost: [-1.0, -1.0, ceiling, ceiling],
        }
    }

    /// Keeps the cells that touch the inside of a plane. `origin` is that of cell 0's chunk.
    pub(super) fn add(&mut self, Plane { normal, offset }: Plane, origin: Vector, step: [i32; 3]) {
        let reach = dot(normal.map(f64::abs), [8.0; 3]) + PADDING;
        let inside = dot(normal, origin.map(|v| v + 8.0)) + offset + reach;
        let [x, y, z]: Vector = from_fn(|a| normal[a] * f64::from(16 * step[a]));
        // An upright plane is leant by less than the padding.
        let (kind, scale) = (usize::from(y < 0.0), -1.0 / y.abs().max(1e-6));
        let (four, lane) = (self.counts[kind] / 2, 2 * kind + self.counts[kind] % 2);
        self.counts[kind] += 1;
        self.used = self.used.max(four + 1);
        let Four { at, by_i, by_k } = &mut self.fours[four];
        [at[lane], by_i[lane], by_k[lane]] = [inside, x, z].map(|v| (v * scale) as f32);
    }

    #[inline(always)]
    pub(super) fn cells(&self, i: usize, k: usize) -> Range<usize> {
        let (i, k) = (i as i32 as f32, k as i32 as f32);
        let mut limits = self.outermost;
        for Four { at, by_i, by_k } in &self.fours[..self.used] {
            let height = |lane: usize| at[lane] + i * by_i[lane] + k * by_k[lane];
            limits = greatest(limits, [height(0), height(1), height(2), height(3)]);
        }
        let [a, b, c, d] = limits;
        let [floor, _, ceiling, _] = greatest(limits, [b, a, d, c]);
        (floor + 1.0) as i32 as usize..((1.0 - ceiling) as i32).max(0) as usize
    }
}
