//! Projects boxes onto the coverage buffer of one sector of a view.
//!
//! A perspective camera's *sectors* are the twelve halves of the faces of a cube around its eye. An
//! orthographic camera has one. Within a sector the world's axes are swapped and mirrored, so that
//! rays go along +z, never towards -x, and at most 45° from z on each axis. A ray is then the point
//! `(u, v)` of the buffer: `(x / z, y / z)`, or for parallel rays the `(x, y)` at which z is 0.
//!
//! A ray meets a box exactly if it does so as seen along each of the three axes. Seen along y that
//! is a range of `u`, along x a range of `v`, and along z the part of the buffer between two
//! lines.

use std::array::from_fn;

use super::outline::{Bound, Outline, ROWS};
use crate::visibility::frustum::{Plane, Vector};

/// A box's side that is nearer to the eye than this, in voxels, counts as passing through the eye.
const TOUCHING: f32 = 1e-4;
/// How far the edges of the view are moved outwards, so that rounding loses no ray.
const EDGE_SLACK: f64 = 1e-6;

/// A box, in voxels from the point that the view is measured from.
#[derive(Clone, Copy, Debug)]
pub(in crate::visibility) struct ViewBox {
    pub min: [f32; 3],
    pub max: [f32; 3],
}

/// The points of a buffer with `by_u * u + by_v * v + offset >= 0`.
#[derive(Clone, Copy, Debug)]
struct HalfPlane {
    by_u: f64,
    by_v: f64,
    offset: f64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Sector {
    /// The world's axis for each of x, y and z, and whether it is mirrored.
    axes: [usize; 3],
    is_mirrored: [bool; 3],
    /// The `x / z` and `y / z` of all rays, if they are parallel.
    shear: Option<[f32; 2]>,
    /// The edges of the view.
    edges: [Option<HalfPlane>; 5],
    /// The least `[u, v]` in view. `size` is the extent from there.
    corner: [f32; 2],
    pub(super) size: [f32; 2],
    /// Columns in one unit of `u`, and rows in one of `v`.
    scale: [f32; 2],
    pub(super) columns: usize,
}

impl Sector {
    /// The sectors of a perspective camera of which any part is inside these planes.
    pub(super) fn around_eye(planes: [Option<Plane>; 5]) -> impl Iterator<Item = Self> {
        // Columns stand upright on the cube's sides, since most of a landscape's edges are level.
        let faces = [[2, 1, 0], [0, 2, 1], [0, 1, 2]];
        (0..12).filter_map(move |at| {
            let is_mirrored = [at & 1 == 1, false, at & 2 == 2];
            Self::new(faces[at / 4], is_mirrored, None, planes, [[0.0, -1.0], [1.0, 1.0]])
        })
    }

    /// The sector of an orthographic camera, unless it sees nothing within `reach` on every axis.
    pub(super) fn along(direction: Vector, planes: [Option<Plane>; 5], reach: f64) -> Option<Self> {
        let mut by_share = [0, 1, 2];
        by_share.sort_by(|&a, &b| direction[a].abs().total_cmp(&direction[b].abs()));
        let axes = [by_share[1], by_share[0], by_share[2]];
        let shear = [0, 1].map(|a| (direction[axes[a]] / direction[axes[2]]).abs() as f32);
        let bounds = [[-2.0 * reach; 2], [2.0 * reach; 2]];
        Self::new(axes, axes.map(|axis| direction[axis] < 0.0), Some(shear), planes, bounds)
    }

    fn new(
        axes: [usize; 3],
        is_mirrored: [bool; 3],
        shear: Option<[f32; 2]>,
        planes: [Option<Plane>; 5],
        bounds: [[f64; 2]; 2],
    ) -> Option<Self> {
        let edge = |Plane { normal, offset }| {
            let [by_u, by_v, by_z] =
                from_fn(|a| if is_mirrored[a] { -normal[axes[a]] } else { normal[axes[a]] });
            HalfPlane {
                by_u,
                by_v,
                offset: EDGE_SLACK + if shear.is_some() { offset } else { by_z },
            }
        };
        let edges = planes.map(|plane| plane.map(edge));
        let [min, max] = bounds_within(bounds, edges.into_iter().flatten())?;
        let size = from_fn(|a| (max[a] - min[a]).max(EDGE_SLACK) as f32);
        let corner = min.map(|v| v as f32);
        Some(Self { axes, is_mirrored, shear, edges, corner, size, scale: [0.0; 2], columns: 0 })
    }

    /// Divides the buffer into pixels, with columns of about this width.
    pub(super) fn set_column_width(&mut self, width: f32) {
        self.columns = ((self.size[0] / width + 0.5) as usize).max(1);
        self.scale = [self.columns as f32 / self.size[0], ROWS as f32 / self.size[1]];
    }

    /// The least and the greatest row of a column that is in view, before rounding outwards.
    pub(super) fn rows_in_view(&self, column: usize) -> [f32; 2] {
        let [mut low, mut high] = [0.0, ROWS as f32];
        let u = |column: usize| f64::from(self.corner[0] + column as f32 / self.scale[0]);
        // The buffer's own sides stand in for edges that are nearly upright.
        for edge in self.edges.iter().flatten().filter(|edge| edge.by_v.abs() > 1e-3) {
            let loosest = u(column + usize::from(edge.by_u > 0.0));
            let v = -(edge.by_u * loosest + edge.offset) / edge.by_v;
            let row = (v as f32 - self.corner[1]) * self.scale[1];
            if edge.by_v > 0.0 { low = low.max(row) } else { high = high.min(row) }
        }
        [low, high]
    }

    /// Where a box is in the buffer, unless it is beside the buffer or behind the eye.
    #[inline(always)]
    pub(super) fn project(&self, bounds: &ViewBox) -> Option<Outline> {
        let ends = |a: usize| {
            let (min, max) = (bounds.min[self.axes[a] % 3], bounds.max[self.axes[a] % 3]);
            if self.is_mirrored[a] { [-max, -min] } else { [min, max] }
        };
        let (x, y, z) = (ends(0), ends(1), ends(2));
        let outline = match self.shear {
            None if is_outside_sector(x, y, z) => return None,
            None => diverging(x, y, z),
            Some(shear) => parallel(x, y, z, shear),
        };
        let outline = outline.in_pixels(self.corner, self.scale);
        let is_beside = (outline.right <= 0.0) | (outline.left >= self.columns as f32);
        let is_over_or_under = (outline.top.limit <= 0.0) | (outline.bottom.limit >= ROWS as f32);
        (!(is_beside | is_over_or_under)).then_some(outline)
    }
}

#[inline(always)]
fn is_outside_sector([x0, x1]: [f32; 2], [y0, y1]: [f32; 2], [_, z1]: [f32; 2]) -> bool {
    (x1 < TOUCHING) | (z1 < TOUCHING) | (x0 > z1) | (y0 > z1) | (y1 < -z1)
}

/// The outline of a box for rays from the origin. Nearness is `1 / z`.
#[inline(always)]
fn diverging([x0, x1]: [f32; 2], [y0, y1]: [f32; 2], [z0, z1]: [f32; 2]) -> Outline {
    let at_least = |v: f32, least: f32| if v > least { v } else { least };
    let [per_x0, per_x1, per_z0, per_z1] = [x0, x1, z0, z1].map(|v| 1.0 / at_least(v, TOUCHING));
    let through_eye = |limit: f32, slope: f32| Bound { limit, offset: 0.0, slope };
    // A side of the box that doesn't face the eye bounds nothing.
    let by_near_side = |limit: f32, height: f32| match x0 > TOUCHING {
        true => through_eye(limit, height * per_x0),
        false => Bound::level(limit),
    };
    Outline {
        left: at_least(x0, 0.0) * per_z1,
        right: x1 * per_z0,
        bottom: match y0 > 0.0 {
            true => through_eye(y0 * per_z1, y0 * per_x1),
            false => by_near_side(y0 * per_z0, y0),
        },
        top: match y1 < 0.0 {
            true => through_eye(y1 * per_z1, y1 * per_x1),
            false => by_near_side(y1 * per_z0, y1),
        },
        entry: by_near_side(per_z0, 1.0),
        exit: through_eye(per_z1, per_x1),
    }
}

/// The outline of a box for parallel rays. Nearness is `-z`.
#[inline(always)]
fn parallel(
    [x0, x1]: [f32; 2],
    [y0, y1]: [f32; 2],
    [z0, z1]: [f32; 2],
    shear: [f32; 2],
) -> Outline {
    let [by_x, by_y] = shear;
    let slope = if by_x > 0.0 { by_y / by_x } else { 0.0 };
    // Rays that run nearly along a side meet it at a depth that rounding would spoil.
    let side = |limit: f32, x: f32| match by_x > 0.25 {
        true => Bound { limit, offset: -x / by_x, slope: 1.0 / by_x },
        false => Bound::level(limit),
    };
    Outline {
        left: x0 - z1 * by_x,
        right: x1 - z0 * by_x,
        bottom: Bound { limit: y0 - z1 * by_y, offset: y0 - x1 * slope, slope },
        top: Bound { limit: y1 - z0 * by_y, offset: y1 - x0 * slope, slope },
        entry: side(-z0, x0),
        exit: side(-z1, x1),
    }
}

/// The least and greatest corner of the part of a rectangle that is inside every edge, by
/// Sutherland and Hodgman's clipping.
fn bounds_within(
    [min, max]: [[f64; 2]; 2],
    edges: impl Iterator<Item = HalfPlane>,
) -> Option<[[f64; 2]; 2]> {
    // Each of five edges adds one corner, or with rounding errors a few.
    let (mut polygon, mut count) = ([min; 32], 4);
    polygon[1..4].copy_from_slice(&[[max[0], min[1]], max, [min[0], max[1]]]);
    for edge in edges {
        let (before, corners) = (polygon, std::mem::take(&mut count));
        let inside = |[u, v]: [f64; 2]| edge.by_u * u + edge.by_v * v + edge.offset;
        for (from, to) in (0..corners).map(|at| (before[at], before[(at + 1) % corners])) {
            let (a, b) = (inside(from), inside(to));
            let crossing = || from_fn(|i| from[i] + (to[i] - from[i]) * (a / (a - b)));
            let crossing = ((a >= 0.0) != (b >= 0.0)).then(crossing);
            for corner in (a >= 0.0).then_some(from).into_iter().chain(crossing) {
                polygon[count] = corner;
                count += 1;
            }
        }
    }
    let corners = polygon[..count].iter().map(|&corner| [corner; 2]);
    corners.reduce(|a, b| [from_fn(|i| a[0][i].min(b[0][i])), from_fn(|i| a[1][i].max(b[1][i]))])
}
