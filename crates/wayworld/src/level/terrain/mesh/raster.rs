//! Conservative rasterisation of a triangle into voxel columns, as in Recast's `rcRasterizeTriangle`.
//!
//! The triangle is clipped to each row of columns, and that polygon to each column. The lowest and
//! highest point of what is left give the column's span. Every column that the triangle touches
//! gets a span at least one height step tall, so a wall of no thickness has no gaps.

use std::ops::Range;

use crate::level::terrain::{Area, Triangle};

pub(super) const STEPS_PER_VOXEL: u16 = 16;

/// Overlaps thinner than this are the rounding of a file's 32-bit numbers, not contact.
const SLIVER: f64 = 1e-3;
const HEIGHT_SLIVER: f64 = SLIVER * STEPS_PER_VOXEL as f64;
const NO_RANGE: [f64; 2] = [f64::MAX, f64::MIN];
const X: usize = 0;
const Z: usize = 2;

/// A straight edge along some axis, from its lesser end to its greater.
#[derive(Clone, Copy, Default)]
struct Edge {
    ends: [[f64; 3]; 2],
    /// The change of each coordinate for a unit along the axis.
    rates: [f64; 3],
}

impl Edge {
    fn new(a: [f64; 3], b: [f64; 3], axis: usize) -> Self {
        let ends @ [from, to] = if a[axis] <= b[axis] { [a, b] } else { [b, a] };
        let per_unit = 1.0 / (to[axis] - from[axis]).max(1e-100);
        Self { ends, rates: [0, 1, 2].map(|i| (to[i] - from[i]) * per_unit) }
    }

    /// The ends of its part from `low` to `high` along that axis.
    #[inline]
    fn within(&self, axis: usize, [low, high]: [f64; 2]) -> Option<[[f64; 3]; 2]> {
        let [from, to] = self.ends;
        let at = |v: f64| [0, 1, 2].map(|i| from[i] + (v - from[axis]) * self.rates[i]);
        (from[axis] <= high && low <= to[axis]).then(|| {
            [
                if from[axis] < low { at(low) } else { from },
                if to[axis] > high { at(high) } else { to },
            ]
        })
    }
}

/// Each row or column that is in both ranges, with its two sides. The first and last of `own`, the
/// triangle's range, reach outwards without end, so that no sliver of the triangle is lost.
fn strips(own: [i32; 2], wanted: [i32; 2]) -> impl Iterator<Item = (i32, [f64; 2])> {
    (own[0].max(wanted[0])..own[1].min(wanted[1]) + 1).map(move |line| {
        let low = if line == own[0] { f64::MIN } else { f64::from(line) };
        (line, [low, if line == own[1] { f64::MAX } else { f64::from(line) + 1.0 }])
    })
}

/// Calls `found` with each column of `area` that a triangle touches, and the heights that it fills there.
pub(super) fn rasterize(
    triangle: &Triangle,
    area: Area,
    mut found: impl FnMut([i32; 2], Range<i32>),
) {
    let own = area_under(triangle);
    if (0..2).any(|axis| own.max[axis] < area.min[axis] || own.min[axis] > area.max[axis]) {
        return;
    }
    let facing = normal(triangle)[X];
    let sides = [0, 1, 2].map(|i| Edge::new(triangle[i], triangle[(i + 1) % 3], Z));
    for (z, strip) in strips([own.min[1], own.max[1]], [area.min[1], area.max[1]]) {
        let (corners, count) = outline_in_row(triangle, &sides, strip);
        let corners = &corners[..count];
        let columns = lines(corners, X, facing).map(|x| x.clamp(own.min[0], own.max[0]));
        if columns[1] < area.min[0] || columns[0] > area.max[0] {
            continue;
        }
        let mut edges = [Edge::default(); 6];
        for (i, edge) in edges[..count].iter_mut().enumerate() {
            *edge = Edge::new(corners[i], corners[if i + 1 == count { 0 } else { i + 1 }], X);
        }
        for (x, strip) in strips(columns, [area.min[0], area.max[0]]) {
            let parts = edges[..count].iter().filter_map(|edge| edge.within(X, strip));
            let [low, high] = parts.fold(NO_RANGE, |all, [a, b]| widened(widened(all, a[1]), b[1]));
            if low <= high {
                let top = ceil(high - HEIGHT_SLIVER);
                found([x, z], floor(low + HEIGHT_SLIVER).min(top - 1)..top);
            }
        }
    }
}

/// The corners of a triangle's part in a row, in order, and how many there are. Some may repeat.
fn outline_in_row(
    triangle: &Triangle,
    sides: &[Edge; 3],
    strip: [f64; 2],
) -> ([[f64; 3]; 6], usize) {
    let (mut corners, mut count) = ([[0.0; 3]; 6], 0);
    for (side, start) in sides.iter().zip(triangle) {
        if let Some([a, b]) = side.within(Z, strip) {
            [corners[count], corners[count + 1]] =
                if side.ends[0] == *start { [a, b] } else { [b, a] };
            count += 2;
        }
    }
    (corners, count)
}

/// A quick test that never misses.
pub(super) fn may_touch(&[a, b, c]: &Triangle, area: Area) -> bool {
    [(X, 0), (Z, 1)].iter().all(|&(axis, side)| {
        let [low, high] = widened(widened([a[axis]; 2], b[axis]), c[axis]);
        low <= f64::from(area.max[side]) + 2.0 && high >= f64::from(area.min[side]) - 1.0
    })
}

pub(super) fn area_under(triangle: &Triangle) -> Area {
    let normal = normal(triangle);
    let [x, z] = [X, Z].map(|axis| lines(triangle, axis, normal[axis]));
    Area { min: [x[0], z[0]], max: [x[1], z[1]] }
}

/// The first and last line of columns that some corners reach along an axis. A wall that lies
/// between two lines goes to the one behind its face.
fn lines(corners: &[[f64; 3]], axis: usize, facing: f64) -> [i32; 2] {
    let [low, high] = corners.iter().fold(NO_RANGE, |all, corner| widened(all, corner[axis]));
    match [floor(low + SLIVER), ceil(high - SLIVER) - 1] {
        [after, before] if after > before => [if facing > 0.0 { before } else { after }; 2],
        lines => lines,
    }
}

#[inline]
fn widened([low, high]: [f64; 2], value: f64) -> [f64; 2] {
    [if value < low { value } else { low }, if value > high { value } else { high }]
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

/// In whole degrees. The back of a one-sided triangle is as steep as a wall.
pub(super) fn slope(triangle: &Triangle, one_sided: bool) -> u8 {
    let [x, y, z] = normal(triangle);
    if one_sided && y < 0.0 {
        return 90;
    }
    (libm::atan2((x * x + z * z).sqrt(), y.abs()).to_degrees() + 0.5) as u8
}
