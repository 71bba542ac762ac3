//! Cuts a triangle along the edges of voxel columns.

use super::STEPS_PER_VOXEL;
use crate::terrain::Area;

/// X and Z are in voxels, and Y in height steps.
pub(super) type Triangle = [[f64; 3]; 3];

/// Overlaps thinner than this are the rounding of a file's 32-bit numbers, not contact.
const SLIVER: f64 = 1e-3;
const HEIGHT_SLIVER: f64 = SLIVER * STEPS_PER_VOXEL as f64;
const X: usize = 0;
const Z: usize = 2;

/// A triangle cut by four planes has seven corners at most; the rest is room for rounding.
#[derive(Clone, Copy, Default)]
struct Polygon {
    corners: [[f64; 3]; 9],
    count: usize,
}

impl Polygon {
    fn corners(&self) -> &[[f64; 3]] {
        &self.corners[..self.count]
    }

    fn push(&mut self, corner: [f64; 3]) {
        if let Some(free) = self.corners.get_mut(self.count) {
            (*free, self.count) = (corner, self.count + 1);
        }
    }

    /// Gives the part up to `edge` along an axis, and keeps the part from there on.
    fn cut_off(&mut self, axis: usize, edge: f64) -> Self {
        let (mut before, mut after) = (Self::default(), Self::default());
        let Some(&(mut from)) = self.corners().last() else { return before };
        for &to in self.corners() {
            let (a, b) = (from[axis] - edge, to[axis] - edge);
            if a * b < 0.0 {
                let along = a / (a - b);
                let crossing = [0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * along);
                before.push(crossing);
                after.push(crossing);
            }
            if b <= 0.0 {
                before.push(to);
            }
            if b >= 0.0 {
                after.push(to);
            }
            from = to;
        }
        *self = after;
        before
    }

    /// Hands out its part in each of the lines `own` that is also among `wanted`.
    fn slice(
        mut self,
        axis: usize,
        own: [i32; 2],
        wanted: [i32; 2],
        mut each: impl FnMut(i32, Self),
    ) {
        let (first, last) = (own[0].max(wanted[0]), own[1].min(wanted[1]));
        if own[0] < first && first <= last {
            self.cut_off(axis, first.into());
        }
        for line in first..=last {
            let part =
                if line == own[1] { self } else { self.cut_off(axis, f64::from(line) + 1.0) };
            if part.count > 0 {
                each(line, part);
            }
        }
    }
}

/// Calls `found` with each column of `area` that a triangle touches, and its bottom and top there.
pub(super) fn rasterize(
    triangle: &Triangle,
    area: Area,
    mut found: impl FnMut([i32; 2], [i32; 2]),
) {
    let own = area_under(triangle);
    if (0..2).any(|axis| own.max[axis] < area.min[axis] || own.min[axis] > area.max[axis]) {
        return;
    }
    let (mut polygon, facing) = (Polygon::default(), normal(triangle)[X]);
    triangle.iter().for_each(|&corner| polygon.push(corner));
    polygon.slice(Z, [own.min[1], own.max[1]], [area.min[1], area.max[1]], |z, row| {
        let columns = lines(row.corners(), X, facing).map(|x| x.clamp(own.min[0], own.max[0]));
        row.slice(X, columns, [area.min[0], area.max[0]], |x, part| {
            let [low, high] = range(part.corners(), 1);
            let top = ceil(high - HEIGHT_SLIVER);
            found([x, z], [floor(low + HEIGHT_SLIVER).min(top - 1), top]);
        });
    });
}

pub(super) fn area_under(triangle: &Triangle) -> Area {
    let normal = normal(triangle);
    let [x, z] = [X, Z].map(|axis| lines(triangle, axis, normal[axis]));
    Area { min: [x[0], z[0]], max: [x[1], z[1]] }
}

/// The first and last line of columns that some corners reach along an axis. A wall that lies
/// between two lines goes to the one behind its face.
fn lines(corners: &[[f64; 3]], axis: usize, facing: f64) -> [i32; 2] {
    let [low, high] = range(corners, axis);
    match [floor(low + SLIVER), ceil(high - SLIVER) - 1] {
        [after, before] if after > before => [if facing > 0.0 { before } else { after }; 2],
        lines => lines,
    }
}

fn range(corners: &[[f64; 3]], axis: usize) -> [f64; 2] {
    corners.iter().fold([f64::MAX, f64::MIN], |[low, high], corner| {
        let v = corner[axis];
        [if v < low { v } else { low }, if v > high { v } else { high }]
    })
}

/// `f64::floor` is a library call on baseline x86-64.
fn floor(value: f64) -> i32 {
    let whole = value as i32;
    whole - i32::from(f64::from(whole) > value)
}

fn ceil(value: f64) -> i32 {
    -floor(-value)
}

pub(super) fn normal(&[a, b, c]: &Triangle) -> [f64; 3] {
    let [u, v] =
        [b, c].map(|p| [p[0] - a[0], (p[1] - a[1]) / f64::from(STEPS_PER_VOXEL), p[2] - a[2]]);
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

/// In whole degrees, whichever way it faces.
pub(super) fn slope(triangle: &Triangle) -> u8 {
    let [x, y, z] = normal(triangle);
    (libm::atan2((x * x + z * z).sqrt(), y.abs()).to_degrees() + 0.5) as u8
}
