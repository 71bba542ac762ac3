//! Frustum culling of whole columns of cells at a time.
//!
//! Within a column `(i, k)` of an octant, each frustum plane is a floor or a ceiling whose height
//! is linear in `i` and `k`. The cells in view are between the highest floor and the lowest
//! ceiling.

use std::array::from_fn;
use std::ops::Range;

use super::bundle::{Lanes, lane_max};
use crate::base::space::vector::dot;
use crate::visibility::frustum::{PADDING, Plane, Vector};

/// Two floors, then two ceilings. Each height is `at + i * by_i + k * by_k`. Those of ceilings are
/// negated, so that one maximum finds the tightest of both kinds.
#[derive(Clone, Copy)]
struct FourPlanes {
    at: Lanes,
    by_i: Lanes,
    by_k: Lanes,
}

pub(super) struct ColumnClip {
    groups: [FourPlanes; 3],
    floors: usize,
    ceilings: usize,
    groups_used: usize,
    /// The octant's own floor and ceiling, laid out as in [`FourPlanes`].
    outermost: Lanes,
}

impl ColumnClip {
    /// No planes yet, for columns of `height` cells.
    pub(super) fn new(height: usize) -> Self {
        let blank = FourPlanes { at: [f32::MIN; 4], by_i: [0.0; 4], by_k: [0.0; 4] };
        let ceiling = 1.0 - height as f32;
        Self {
            groups: [blank; 3],
            floors: 0,
            ceilings: 0,
            groups_used: 0,
            outermost: [-1.0, -1.0, ceiling, ceiling],
        }
    }

    /// Adds a plane. `origin` is the corner of cell 0's chunk, relative to the eye.
    pub(super) fn add(&mut self, Plane { normal, offset }: Plane, origin: Vector, step: [i32; 3]) {
        let reach = dot(normal.map(f64::abs), [8.0; 3]) + PADDING;
        let inside = dot(normal, origin.map(|v| v + 8.0)) + offset + reach;
        let [x, y, z]: Vector = from_fn(|a| normal[a] * f64::from(16 * step[a]));
        // A vertical plane is tilted, by less than the padding, to give it a height.
        let scale = -1.0 / y.abs().max(1e-6);
        let (count, first_lane) =
            if y < 0.0 { (&mut self.ceilings, 2) } else { (&mut self.floors, 0) };
        let (group, lane) = (*count / 2, first_lane + *count % 2);
        *count += 1;
        self.groups_used = self.groups_used.max(group + 1);
        let FourPlanes { at, by_i, by_k } = &mut self.groups[group];
        [at[lane], by_i[lane], by_k[lane]] = [inside, x, z].map(|v| (v * scale) as f32);
    }

    /// The cells of a column that touch the inside of every plane.
    #[inline(always)]
    pub(super) fn cells(&self, i: usize, k: usize) -> Range<usize> {
        let (i, k) = (i as i32 as f32, k as i32 as f32);
        let mut limits = self.outermost;
        for FourPlanes { at, by_i, by_k } in &self.groups[..self.groups_used] {
            let height = |lane: usize| at[lane] + i * by_i[lane] + k * by_k[lane];
            limits = lane_max(limits, [height(0), height(1), height(2), height(3)]);
        }
        let [a, b, c, d] = limits;
        let [floor, _, ceiling, _] = lane_max(limits, [b, a, d, c]);
        (floor + 1.0) as i32 as usize..((1.0 - ceiling) as i32).max(0) as usize
    }
}
