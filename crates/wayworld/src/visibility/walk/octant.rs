//! One eighth of space, mirrored so that rays go up every axis and counted in cells from 0.

use std::array::from_fn;
use std::ops::Range;

use super::Plan;
use super::bundle::{Lanes, greatest, least, zip};
use crate::terrain::VoxelChunkKey;
use crate::visibility::Face;
use crate::visibility::frustum::{Plane, chunk_at, dot};
use crate::visibility::openings::Bounds;
use crate::visibility::stack::Heights;

/// How far boxes are grown, in voxels, so that rounding loses no ray.
const PADDING: f64 = 1.0 / 128.0;

pub(super) struct Octant {
    /// The chunk of cell 0, and the step to the next on each axis.
    first: [i32; 3],
    step: [i32; 3],
    pub(super) size: [usize; 3],
    /// The axes on which rays come in from outside.
    pub(super) inflow: [bool; 3],
    pub(super) entries: [Face; 3],
    pub(super) exits: [Face; 3],
    /// The bit for passing from each entry to each exit.
    pub(super) pairs: [[u16; 3]; 3],
    /// The mirrored position of the origin of cell 0's chunk, less and plus the padding.
    corners: [Lanes; 2],
    mirror: Lanes,
    /// The frustum, as limits on the cells of a column.
    floors: Limits,
    ceilings: Limits,
    /// The plane that parallel rays start on, turned about: cells behind it, at least in part.
    behind: Option<Limit>,
}

/// A limit on the cells of column `(i, k)`, at height `at + i * by_i + k * by_k`.
#[derive(Clone, Copy, Default)]
struct Limit {
    at: f64,
    by_i: f64,
    by_k: f64,
    is_floor: bool,
}

#[derive(Default)]
struct Limits {
    all: [Limit; 6],
    count: usize,
}

impl Octant {
    /// The part of the box `min..=max` that rays reach by these steps, unless they reach none.
    pub(super) fn new(plan: &Plan, step: [i32; 3], [min, max]: [[i32; 3]; 2]) -> Option<Self> {
        let (frustum, is_parallel) = (&plan.frustum, plan.frustum.direction.is_some());
        let eye = <[i32; 3]>::from(chunk_at(frustum.eye));
        let first: [i32; 3] = from_fn(|a| match (step[a] > 0, is_parallel) {
            (true, true) => min[a],
            (false, true) => max[a],
            (true, false) => min[a].max(eye[a]),
            (false, false) => max[a].min(eye[a]),
        });
        let count: [i32; 3] =
            from_fn(|a| 1 + if step[a] > 0 { max[a] - first[a] } else { first[a] - min[a] });
        if count.iter().any(|&count| count <= 0) {
            return None;
        }
        let origin: [f64; 3] = from_fn(|a| f64::from(first[a]) * 16.0 - frustum.eye[a]);
        let mirrored: [f64; 3] =
            from_fn(|a| if is_parallel { 0.0 } else { origin[a] * f64::from(step[a]) });
        let padding = PADDING + plan.spread + 1e-6 * dot(mirrored.map(f64::abs), [1.0; 3]);
        let lanes = |[x, y, z]: [f64; 3], spare| [x as f32, y as f32, z as f32, spare];
        let [entries, exits] = [-1, 1].map(|way| from_fn(|a| Face::on(a, step[a] == way)));
        let mut octant = Self {
            first,
            step,
            size: count.map(|count| count as usize),
            inflow: from_fn(|a| is_parallel || first[a] != eye[a]),
            entries,
            exits,
            pairs: entries.map(|entry: Face| exits.map(|exit| entry.pair_with(exit))),
            corners: [-padding, padding].map(|by| lanes(mirrored.map(|v| v + by), 1.0)),
            mirror: lanes(step.map(f64::from), 0.0),
            floors: Limits::default(),
            ceilings: Limits::default(),
            behind: frustum.planes[5].filter(|_| is_parallel).map(|Plane { normal, offset }| {
                Limit::new(Plane { normal: normal.map(|v| -v), offset: -offset }, origin, step)
            }),
        };
        for &plane in frustum.planes.iter().flatten() {
            let leaning: [f64; 3] = from_fn(|a| plane.normal[a] * f64::from(step[a]));
            if !is_parallel && plane.offset <= 0.0 && leaning.iter().all(|&v| v < -1e-6) {
                return None;
            }
            if !is_parallel && leaning.iter().all(|&v| v >= 0.0) {
                continue;
            }
            let limit = Limit::new(plane, origin, step);
            let limits = if limit.is_floor { &mut octant.floors } else { &mut octant.ceilings };
            limits.all[limits.count] = limit;
            limits.count += 1;
        }
        Some(octant)
    }

    #[inline(always)]
    pub(super) fn key(&self, cell: [usize; 3]) -> VoxelChunkKey {
        from_fn(|a| self.first[a] + self.step[a] * cell[a] as i32).into()
    }

    /// The cells of a column that are at these heights.
    #[inline(always)]
    pub(super) fn cells(&self, heights: Heights) -> Range<usize> {
        let [bottom, top] =
            [heights.bottom, heights.top].map(|y| i64::from(y) - i64::from(self.first[1]));
        let (start, end) = if self.step[1] > 0 { (bottom, top + 1) } else { (-top, 1 - bottom) };
        let size = self.size[1] as i64;
        start.max(0).min(size) as usize..end.max(0).min(size) as usize
    }

    /// The cells of a column that the frustum touches.
    #[inline(always)]
    pub(super) fn in_view(&self, i: usize, k: usize) -> Range<usize> {
        let (mut floor, mut ceiling) = (-1.0, self.size[1] as f64 - 1.0);
        for limit in &self.floors.all[..self.floors.count] {
            floor = if limit.height(i, k) > floor { limit.height(i, k) } else { floor };
        }
        for limit in &self.ceilings.all[..self.ceilings.count] {
            ceiling = if limit.height(i, k) < ceiling { limit.height(i, k) } else { ceiling };
        }
        cells_above(floor)..cells_above(ceiling)
    }

    /// The cells of a column in which parallel rays may start.
    pub(super) fn starts(&self, i: usize, k: usize) -> Range<usize> {
        let Some(limit) = self.behind else { return 0..0 };
        let edge = cells_above(limit.height(i, k)).min(self.size[1]);
        if limit.is_floor { edge..self.size[1] } else { 0..edge }
    }

    /// Where a cell's chunk has its origin, for [`place`](Self::place).
    #[inline(always)]
    pub(super) fn corners(&self, [i, j, k]: [usize; 3]) -> [Lanes; 2] {
        let shift = [i, j, k, 0].map(|v| (v as i32 * 16) as f32);
        self.corners.map(|corner| zip(corner, shift, |a, b| a + b))
    }

    /// The mirrored and padded corners of a whole chunk.
    #[inline(always)]
    pub(super) fn whole(&self, corners: [Lanes; 2]) -> [Lanes; 2] {
        self.place(corners, &Bounds::WHOLE)
    }

    /// The mirrored and padded corners of a box in a chunk.
    #[inline(always)]
    pub(super) fn place(&self, [low, high]: [Lanes; 2], bounds: &Bounds) -> [Lanes; 2] {
        let mirrored = |at: [u8; 4]| zip(at.map(f32::from), self.mirror, |a, b| a * b);
        let (a, b) = (mirrored(bounds.min), mirrored(bounds.max));
        [zip(low, least(a, b), |a, b| a + b), zip(high, greatest(a, b), |a, b| a + b)]
    }
}

impl Limit {
    /// `origin` is that of cell 0's chunk, from the eye.
    fn new(Plane { normal, offset }: Plane, origin: [f64; 3], step: [i32; 3]) -> Self {
        let reach = dot(normal.map(f64::abs), [8.0; 3]) + PADDING;
        let inside = dot(normal, origin.map(|v| v + 8.0)) + offset + reach;
        let [x, y, z]: [f64; 3] = from_fn(|a| normal[a] * f64::from(16 * step[a]));
        // An upright plane is leant by less than the padding.
        let y = if y.abs() < 1e-6 { 1e-6 } else { y };
        let scale = -1.0 / y;
        Self { at: inside * scale, by_i: x * scale, by_k: z * scale, is_floor: y > 0.0 }
    }

    #[inline(always)]
    fn height(&self, i: usize, k: usize) -> f64 {
        self.at + f64::from(i as i32) * self.by_i + f64::from(k as i32) * self.by_k
    }
}

/// The first cell above a height.
#[inline(always)]
fn cells_above(height: f64) -> usize {
    ((height + 1.0) as i32).max(0) as usize
}
