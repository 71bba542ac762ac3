//! Conservative rasterisation of a triangle into voxel columns, as in Recast's
//! `rcRasterizeTriangle`.
//!
//! The triangle is clipped to each row of columns, and that polygon to each column. The lowest and
//! highest point of what is left give the column's span. Every column that the triangle touches
//! gets a span at least one height step tall, so a wall of no thickness has no gaps.

use std::ops::Range;

use crate::base::space::rounding::{ceil_in_range as ceil, floor_in_range as floor};
use crate::base::space::vector::cross;
use crate::level::terrain::{Area, Triangle};

pub(crate) const STEPS_PER_VOXEL: u16 = 16;

/// Overlaps thinner than this are the rounding of a file's 32-bit numbers, not contact.
const SLIVER: f64 = 1e-3;
const HEIGHT_SLIVER: f64 = SLIVER * STEPS_PER_VOXEL as f64;
const NO_RANGE: [f64; 2] = [f64::MAX, f64::MIN];
const X: usize = 0;
const Z: usize = 2;
/// Columns of a row whose heights are gathered at a time.
const RUN: i32 = 16;

/// A side of a triangle, from its end with the lesser Z to the other.
#[derive(Clone, Copy)]
struct Side {
    from: [f64; 3],
    to: [f64; 3],
    x_per_z: f64,
    y_per_z: f64,
    is_reversed: bool,
}

impl Side {
    #[inline]
    fn new(a: [f64; 3], b: [f64; 3]) -> Self {
        let is_reversed = a[Z] > b[Z];
        let (from, to) = if is_reversed { (b, a) } else { (a, b) };
        let per_z = 1.0 / (to[Z] - from[Z]).max(1e-100);
        let (x_per_z, y_per_z) = ((to[X] - from[X]) * per_z, (to[1] - from[1]) * per_z);
        Self { from, to, x_per_z, y_per_z, is_reversed }
    }

    #[inline]
    fn at(&self, z: f64) -> [f64; 3] {
        let along = z - self.from[Z];
        [self.from[X] + along * self.x_per_z, self.from[1] + along * self.y_per_z, z]
    }
}

/// Calls `found` with each column of `area` that a triangle touches, and the heights that it fills
/// there. The triangle's outermost rows and columns count as unbounded, so that no sliver is lost.
#[inline]
pub(super) fn rasterize(
    triangle: &Triangle,
    area: Area,
    mut found: impl FnMut([i32; 2], Range<i32>),
) {
    let (own, &[a, b, c]) = (area_under(triangle), triangle);
    let Area { min, max } = own.overlap(area);
    let (facing, sides) =
        (normal(triangle)[X], [Side::new(a, b), Side::new(b, c), Side::new(c, a)]);
    let level = (a[1] == b[1] && b[1] == c[1]).then(|| steps_filled([a[1]; 2]));
    let mut heights = Heights::default();
    for z in (min[1]..max[1] + 1).filter(|_| min[0] <= max[0]) {
        let low = if z == own.min[1] { f64::MIN } else { f64::from(z) };
        let high = if z == own.max[1] { f64::MAX } else { f64::from(z) + 1.0 };
        let (outline, count) = outline_in_row(&sides, [low, high]);
        if count == 0 {
            continue;
        }
        let [first, last] = lines(&outline[..count], X, facing);
        let columns = [first.clamp(own.min[0], own.max[0]), last.clamp(own.min[0], own.max[0])];
        let (start, end) = (columns[0].max(min[0]), columns[1].min(max[0]) + 1);
        if start >= end {
            continue;
        }
        if let Some(steps) = &level {
            (start..end).for_each(|x| found([x, z], steps.clone()));
            continue;
        }
        // Walls and small triangles mostly have one column in a row, so no clipping along X is
        // needed.
        if columns[0] == columns[1] {
            let range = outline[..count].iter().fold(NO_RANGE, |all, it| widened(all, it[1]));
            found([start, z], steps_filled(range));
            continue;
        }
        for start in (start..end).step_by(RUN as usize) {
            let run = start..end.min(start + RUN);
            heights.gather(&outline[..count], columns, run.clone());
            for ((x, own), sides) in run.zip(&heights.corners).zip(heights.crossings.windows(2)) {
                let range = joined(*own, joined(sides[0], sides[1]));
                if range[0] <= range[1] {
                    found([x, z], steps_filled(range));
                }
            }
        }
    }
}

/// The top of the span under a surface at this height.
#[inline]
pub(crate) fn top_step(height: f64) -> i32 {
    ceil(height - HEIGHT_SLIVER)
}

#[inline]
fn steps_filled([low, high]: [f64; 2]) -> Range<i32> {
    let top = top_step(high);
    floor(low + HEIGHT_SLIVER).min(top - 1)..top
}

/// The corners of a triangle's part in a row, in order, and how many there are. Some may repeat.
#[inline]
fn outline_in_row(sides: &[Side; 3], [low, high]: [f64; 2]) -> ([[f64; 3]; 6], usize) {
    let (mut corners, mut count) = ([[0.0; 3]; 6], 0);
    for side in sides.iter().filter(|side| side.from[Z] <= high && low <= side.to[Z]) {
        let from = if side.from[Z] < low { side.at(low) } else { side.from };
        let to = if side.to[Z] > high { side.at(high) } else { side.to };
        [corners[count], corners[count + 1]] =
            if side.is_reversed { [to, from] } else { [from, to] };
        count += 2;
    }
    (corners, count)
}

/// The lowest and highest points of an outline in a run of columns. The extremes are at its
/// corners, and where its edges cross from one column to the next.
#[derive(Default)]
struct Heights {
    /// For each column, the height range of the outline's corners in it.
    corners: [[f64; 2]; RUN as usize],
    /// The height range at each border between columns, including the two outer ones.
    crossings: [[f64; 2]; RUN as usize + 1],
}

impl Heights {
    /// `first` and `last` are the columns of the whole outline.
    #[inline]
    fn gather(&mut self, outline: &[[f64; 3]], [first, last]: [i32; 2], run: Range<i32>) {
        let (corners, crossings) =
            (&mut self.corners[..run.len()], &mut self.crossings[..=run.len()]);
        corners.fill(NO_RANGE);
        crossings.fill(NO_RANGE);
        let Some(mut before) = outline.last() else { return };
        for corner in outline {
            // The corners of the triangle itself come twice.
            let previous = std::mem::replace(&mut before, corner);
            if previous[X] == corner[X] && previous[1] == corner[1] {
                continue;
            }
            for column in [floor(corner[X]), ceil(corner[X]) - 1] {
                let index = column.max(first).min(last).wrapping_sub(run.start) as usize;
                if let Some(range) = corners.get_mut(index) {
                    *range = widened(*range, corner[1]);
                }
            }
            let (from, to) =
                if previous[X] <= corner[X] { (previous, corner) } else { (corner, previous) };
            let crossed = (floor(from[X]).max(first) + 1).max(run.start)
                ..ceil(to[X]).min(last.min(run.end) + 1);
            if !crossed.is_empty() {
                let y_per_x = (to[1] - from[1]) / (to[X] - from[X]);
                let ranges = &mut crossings[(crossed.start - run.start) as usize..];
                for (line, range) in crossed.zip(ranges) {
                    *range = widened(*range, from[1] + (f64::from(line) - from[X]) * y_per_x);
                }
            }
        }
    }
}

#[inline]
fn joined([low, high]: [f64; 2], [other_low, other_high]: [f64; 2]) -> [f64; 2] {
    [
        if other_low < low { other_low } else { low },
        if other_high > high { other_high } else { high },
    ]
}

/// A conservative bounding-box test: `false` means that the triangle is surely outside `area`.
#[inline]
pub(crate) fn may_touch(&[a, b, c]: &Triangle, area: Area) -> bool {
    [(X, 0), (Z, 1)].iter().all(|&(axis, side)| {
        let [low, high] = widened(widened([a[axis]; 2], b[axis]), c[axis]);
        low <= f64::from(area.max[side]) + 2.0 && high >= f64::from(area.min[side]) - 1.0
    })
}

pub(super) fn area_under(triangle: &Triangle) -> Area {
    let normal = normal(triangle);
    let (x, z) = (lines(triangle, X, normal[X]), lines(triangle, Z, normal[Z]));
    Area { min: [x[0], z[0]], max: [x[1], z[1]] }
}

/// The first and last column or row that `corners` reach along `axis`. A wall exactly on a border
/// between two goes to the one behind its face.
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

pub(crate) fn normal(triangle: &Triangle) -> [f64; 3] {
    normal_in(triangle, [1.0, 1.0 / f64::from(STEPS_PER_VOXEL), 1.0])
}

/// The unnormalised normal of a triangle. `units` is the length of one coordinate unit on each
/// axis.
#[inline]
pub(crate) fn normal_in(&[a, b, c]: &Triangle, units: [f64; 3]) -> [f64; 3] {
    let side = |p: [f64; 3]| [0, 1, 2].map(|axis| (p[axis] - a[axis]) * units[axis]);
    cross(side(b), side(c))
}

/// The slope of a triangle with this normal, in whole degrees. The back of a one-sided triangle is
/// as steep as a wall.
pub(crate) fn slope([x, y, z]: [f64; 3], one_sided: bool) -> u8 {
    if one_sided && y < 0.0 {
        return 90;
    }
    (libm::atan2((x * x + z * z).sqrt(), y.abs()).to_degrees() + 0.5) as u8
}
