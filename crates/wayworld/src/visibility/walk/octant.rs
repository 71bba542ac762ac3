//! One eighth of space, mirrored so that rays go up every axis and counted in cells from 0.

use std::array::from_fn;
use std::ops::Range;

use super::bundle::{Lanes, greatest, least, zip};
use super::limits::Limits;
use super::{PADDING, Plan};
use crate::level::terrain::VoxelChunkKey;
use crate::visibility::Face;
use crate::visibility::frustum::{Plane, Vector, dot};
use crate::visibility::openings::Bounds;
use crate::visibility::stack::Heights;

/// [`Octant::pairs`] for each octant, which has a bit for each axis that it goes up.
static PAIRS: [[[u16; 3]; 8]; 8] = {
    let (mut table, mut at) = ([[[0; 3]; 8]; 8], 0);
    while at < 64 * 9 {
        let (signs, entries, entry, exit) = (at % 8, at / 8 % 8, at / 64 % 3, at / 64 / 3);
        let from = Face::on(entry, signs >> entry & 1 == 0);
        let pair = from.pair_with(Face::on(exit, signs >> exit & 1 == 1));
        table[signs][entries][exit] |= pair * (entries >> entry & 1) as u16;
        at += 1;
    }
    table
};

pub(super) struct Octant {
    /// The chunk of cell 0, and the step to the next on each axis.
    first: [i32; 3],
    step: [i32; 3],
    pub(super) size: [usize; 3],
    /// The axes on which rays come in from outside.
    pub(super) inflow: [bool; 3],
    /// Whether the eye is in the middle of the zone, so that a ray that leaves it never comes back.
    pub(super) is_centered: bool,
    pub(super) exits: [Face; 3],
    /// For each set of axes on which rays enter, the pairs that lead to each exit.
    pub(super) pairs: &'static [[u16; 3]; 8],
    /// The mirrored position of the origin of cell 0's chunk, less and plus the padding.
    corners: [Lanes; 2],
    mirror: Lanes,
    pub(super) in_view: Limits,
    /// The cells in which parallel rays may start: those not wholly past the near plane.
    pub(super) starts: Option<Limits>,
}

impl Octant {
    /// The part of the box `min..=max` that rays reach by these steps, unless they reach none.
    pub(super) fn new(
        plan: &Plan,
        eye: VoxelChunkKey,
        step: [i32; 3],
        [min, max]: [[i32; 3]; 2],
    ) -> Option<Self> {
        let (frustum, is_parallel) = (&plan.frustum, plan.frustum.direction.is_some());
        let leans = |plane: &Plane| -> Vector { from_fn(|a| plane.normal[a] * f64::from(step[a])) };
        let cuts = |plane: &Plane| is_parallel || leans(plane).iter().any(|&v| v < 0.0);
        let is_outside =
            |plane: &Plane| plane.offset <= 0.0 && leans(plane).iter().all(|&v| v < -1e-6);
        if !is_parallel && frustum.planes.iter().flatten().any(is_outside) {
            return None;
        }
        let (is_centered, eye) =
            (!is_parallel && eye == frustum.zone.center, <[i32; 3]>::from(eye));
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
        let origin: Vector = from_fn(|a| f64::from(first[a]) * 16.0 - frustum.eye[a]);
        let limits = |planes: &mut dyn Iterator<Item = Plane>| {
            let mut limits = Limits::none(count[1] as usize);
            planes.for_each(|plane| limits.add(plane, origin, step));
            limits
        };
        let turned =
            |Plane { normal, offset }| Plane { normal: normal.map(|v| -v), offset: -offset };
        let mirrored = from_fn(|a| if is_parallel { 0.0 } else { origin[a] * f64::from(step[a]) });
        let padding = PADDING + plan.spread() + 1e-6 * dot(mirrored.map(f64::abs), [1.0; 3]);
        let lanes = |[x, y, z]: Vector, spare| [x as f32, y as f32, z as f32, spare];
        let signs: usize = (0..3).map(|a| usize::from(step[a] > 0) << a).sum();
        Some(Self {
            first,
            step,
            size: count.map(|count| count as usize),
            inflow: from_fn(|a| is_parallel || first[a] != eye[a]),
            is_centered,
            exits: from_fn(|a| Face::on(a, step[a] > 0)),
            pairs: &PAIRS[signs],
            corners: [-padding, padding].map(|by| lanes(mirrored.map(|v| v + by), 1.0)),
            mirror: lanes(step.map(f64::from), 0.0),
            in_view: limits(&mut frustum.planes.into_iter().flatten().filter(cuts)),
            starts: is_parallel.then(|| limits(&mut frustum.planes[5].into_iter().map(turned))),
        })
    }

    #[inline(always)]
    pub(super) fn key(&self, [i, j, k]: [usize; 3]) -> VoxelChunkKey {
        let along = |a: usize, cell: usize| self.first[a] + self.step[a] * cell as i32;
        VoxelChunkKey { x: along(0, i), y: along(1, j), z: along(2, k) }
    }

    /// The cells of a column that are at these heights. Some may be past the column's end.
    #[inline(always)]
    pub(super) fn cells(&self, Heights { bottom, top }: Heights) -> Range<usize> {
        let (bottom, top, first) = (i64::from(bottom), i64::from(top), i64::from(self.first[1]));
        let (start, last) = if self.step[1] > 0 {
            (bottom - first, top - first)
        } else {
            (first - top, first - bottom)
        };
        start.max(0) as usize..(last + 1).max(0) as usize
    }

    /// Where a cell's chunk has its origin, for [`place`](Self::place).
    #[inline(always)]
    pub(super) fn corners(&self, [i, j, k]: [usize; 3]) -> [Lanes; 2] {
        let shift = [i as i32 as f32 * 16.0, j as i32 as f32 * 16.0, k as i32 as f32 * 16.0, 0.0];
        [zip(self.corners[0], shift, |a, b| a + b), zip(self.corners[1], shift, |a, b| a + b)]
    }

    /// The mirrored and padded corners of a box in a chunk.
    #[inline(always)]
    pub(super) fn place(&self, [low, high]: [Lanes; 2], bounds: &Bounds) -> [Lanes; 2] {
        let floats = |[x, y, z, spare]: [u8; 4]| [x.into(), y.into(), z.into(), spare.into()];
        let a = zip(floats(bounds.min), self.mirror, |a, b| a * b);
        let b = zip(floats(bounds.max), self.mirror, |a, b| a * b);
        [zip(low, least(a, b), |a, b| a + b), zip(high, greatest(a, b), |a, b| a + b)]
    }
}
