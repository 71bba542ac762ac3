//! One eighth of the space around the eye, mirrored so that rays travel towards +X, +Y and +Z.
//!
//! A *cell* `[i, j, k]` is a chunk, counted from the octant's corner nearest to the eye. A *column*
//! is the cells that share `i` and `k`.

use std::array::from_fn;
use std::ops::Range;

use super::bundle::{LaneBox, Lanes, add, lane_max, lane_min, mul};
use super::clip::ColumnClip;
use super::query::TraversalQuery;
use crate::base::space::vector::dot;
use crate::level::terrain::{ChunkBox, VoxelChunkKey};
use crate::visibility::Face;
use crate::visibility::frustum::{NEAR_PLANE, PADDING, Plane, Vector};
use crate::visibility::openings::LocalBox;
use crate::visibility::range::HeightRange;

/// [`Octant::pairs`] for each octant. Its index has a bit for each axis whose step is +1.
static PAIRS: [[[u16; 3]; 8]; 8] = {
    let (mut table, mut at) = ([[[0; 3]; 8]; 8], 0);
    while at < 64 * 9 {
        let (signs, entries, entry, exit) = (at % 8, at / 8 % 8, at / 64 % 3, at / 64 / 3);
        let from = Face::on_axis(entry, signs >> entry & 1 == 0);
        let pair = from.pair_with(Face::on_axis(exit, signs >> exit & 1 == 1));
        table[signs][entries][exit] |= pair * (entries >> entry & 1) as u16;
        at += 1;
    }
    table
};

pub(super) struct Octant {
    /// The chunk of cell 0, and the step to the next chunk on each axis: +1 or -1.
    first: [i32; 3],
    step: [i32; 3],
    pub(super) size: [usize; 3],
    /// For each axis, whether rays come in through the first side, as the eye is outside the box.
    pub(super) enters_from_outside: [bool; 3],
    /// Whether the eye is in the middle of the range, so that no ray leaves the range and returns.
    pub(super) is_centered: bool,
    /// For each axis, the face by which rays leave a chunk.
    pub(super) exits: [Face; 3],
    /// For each set of axes on which rays enter a chunk, the face pairs that lead to each exit.
    pub(super) pairs: &'static [[u16; 3]; 8],
    /// The origin of cell 0's chunk, as a point that has been grown by the padding.
    origin: LaneBox,
    /// `step`, as floats.
    mirror: Lanes,
    /// The cells that touch the frustum.
    pub(super) in_view: ColumnClip,
    /// Where an orthographic camera's rays may start: the cells not wholly past its near plane.
    pub(super) near_plane: Option<ColumnClip>,
}

impl Octant {
    /// The part of `bounds` that rays reach from the chunk `eye` by these steps, if there is any.
    pub(super) fn new(
        query: &TraversalQuery,
        eye: VoxelChunkKey,
        step: [i32; 3],
        bounds: ChunkBox,
    ) -> Option<Self> {
        let [min, max] = [bounds.min, bounds.max].map(<[i32; 3]>::from);
        let (frustum, is_parallel) = (&query.frustum, query.frustum.direction.is_some());
        let mirrored_normal =
            |plane: &Plane| -> Vector { from_fn(|a| plane.normal[a] * f64::from(step[a])) };
        let cuts = |plane: &Plane| is_parallel || mirrored_normal(plane).iter().any(|&v| v < 0.0);
        let is_outside = |plane: &Plane| {
            plane.offset <= 0.0 && mirrored_normal(plane).iter().all(|&v| v < -1e-6)
        };
        if !is_parallel && frustum.planes.iter().flatten().any(is_outside) {
            return None;
        }
        let (is_centered, eye) =
            (!is_parallel && eye == frustum.range.center, <[i32; 3]>::from(eye));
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
        let clip = |planes: &mut dyn Iterator<Item = Plane>| {
            let mut clip = ColumnClip::new(count[1] as usize);
            planes.for_each(|plane| clip.add(plane, origin, step));
            clip
        };
        let flipped =
            |Plane { normal, offset }| Plane { normal: normal.map(|v| -v), offset: -offset };
        let mirrored = from_fn(|a| if is_parallel { 0.0 } else { origin[a] * f64::from(step[a]) });
        let padding = PADDING + query.eye_extent() + 1e-6 * dot(mirrored.map(f64::abs), [1.0; 3]);
        let lanes = |[x, y, z]: Vector, spare| [x as f32, y as f32, z as f32, spare];
        let padded = |by: f64| lanes(mirrored.map(|v| v + by), 1.0);
        let signs: usize = (0..3).map(|a| usize::from(step[a] > 0) << a).sum();
        Some(Self {
            first,
            step,
            size: count.map(|count| count as usize),
            enters_from_outside: from_fn(|a| is_parallel || first[a] != eye[a]),
            is_centered,
            exits: from_fn(|a| Face::on_axis(a, step[a] > 0)),
            pairs: &PAIRS[signs],
            origin: LaneBox { min: padded(-padding), max: padded(padding) },
            mirror: lanes(step.map(f64::from), 0.0),
            in_view: clip(&mut frustum.planes.into_iter().flatten().filter(cuts)),
            near_plane: is_parallel
                .then(|| clip(&mut frustum.planes[NEAR_PLANE].into_iter().map(flipped))),
        })
    }

    #[inline(always)]
    pub(super) fn key(&self, [i, j, k]: [usize; 3]) -> VoxelChunkKey {
        let along = |a: usize, cell: usize| self.first[a] + self.step[a] * cell as i32;
        VoxelChunkKey { x: along(0, i), y: along(1, j), z: along(2, k) }
    }

    /// The cells of a column that are at these heights. Some may be past the column's end.
    #[inline(always)]
    pub(super) fn cells(&self, HeightRange { bottom, top }: HeightRange) -> Range<usize> {
        let (bottom, top, first) = (i64::from(bottom), i64::from(top), i64::from(self.first[1]));
        let (start, last) = if self.step[1] > 0 {
            (bottom - first, top - first)
        } else {
            (first - top, first - bottom)
        };
        start.max(0) as usize..(last + 1).max(0) as usize
    }

    /// The padded origin of a cell's chunk, for [`place`](Self::place).
    #[inline(always)]
    pub(super) fn origin_of(&self, [i, j, k]: [usize; 3]) -> LaneBox {
        let shift = [i as i32 as f32 * 16.0, j as i32 as f32 * 16.0, k as i32 as f32 * 16.0, 0.0];
        LaneBox { min: add(self.origin.min, shift), max: add(self.origin.max, shift) }
    }

    /// Where a box within a chunk lies, mirrored and padded.
    #[inline(always)]
    pub(super) fn place(&self, origin: LaneBox, bounds: &LocalBox) -> LaneBox {
        let floats = |[x, y, z, spare]: [u8; 4]| [x.into(), y.into(), z.into(), spare.into()];
        let a = mul(floats(bounds.min), self.mirror);
        let b = mul(floats(bounds.max), self.mirror);
        LaneBox { min: add(origin.min, lane_min(a, b)), max: add(origin.max, lane_max(a, b)) }
    }
}
