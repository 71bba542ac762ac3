//! A mesh's faces, classified for one body and indexed by patch for fast look-up near a column.

use std::cell::OnceCell;

use super::solids::{Solids, patch_of};
use super::{Fit, Layout};
use crate::base::space::Column;
use crate::base::space::hash::FastSet;
use crate::base::space::rounding::floor_in_range;
use crate::level::terrain::{Face, PATCH_SIDE, Triangle};

/// The padding of a column's bounds, in cells, so that a wall exactly between two columns is found
/// in both.
pub(super) const OVERLAP: f64 = 0.004;
const LINES: usize = PATCH_SIDE as usize;

/// X and Z are in cells of the base grid, and Y in height steps.
pub(super) type Point = [f64; 3];

/// A face on the base grid.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub corners: Triangle,
    pub bounds: Bounds,
    pub is_floor: bool,
    /// Whether its material can be stood on, however steep it is.
    pub is_walkable: bool,
    pub is_upright: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub min: Point,
    pub max: Point,
}

impl Bounds {
    pub(super) fn of_column(column: Column, grown_by: f64, [bottom, top]: [f64; 2]) -> Self {
        let [x, z] = [column.x, column.z].map(f64::from);
        Self {
            min: [x - grown_by, bottom, z - grown_by],
            max: [x + 1.0 + grown_by, top, z + 1.0 + grown_by],
        }
    }

    fn around(points: &[Point]) -> Self {
        let (mut min, mut max) = (points[0], points[0]);
        for &[x, y, z] in &points[1..] {
            min = [min[0].min(x), min[1].min(y), min[2].min(z)];
            max = [max[0].max(x), max[1].max(y), max[2].max(z)];
        }
        Self { min, max }
    }

    /// The range that the box covers in a patch, as
    /// `[first column, last column, first row, last row]`, clamped to the patch.
    #[inline]
    fn lines_in(&self, patch: Column) -> [usize; 4] {
        let line = |v: f64, first: i32| {
            floor_in_range(v - f64::from(first * PATCH_SIDE)).clamp(0, PATCH_SIDE - 1) as usize
        };
        let Self { min, max } = self;
        [line(min[0], patch.x), line(max[0], patch.x), line(min[2], patch.z), line(max[2], patch.z)]
    }

    #[inline]
    pub(super) fn overlaps(&self, other: &Self) -> bool {
        let meet = |i: usize| (self.min[i] <= other.max[i]) & (other.min[i] <= self.max[i]);
        meet(1) & meet(0) & meet(2)
    }

    /// A conservative overlap test for a segment: it may give false positives, but no false
    /// negatives.
    #[inline]
    pub(super) fn may_meet(&self, &[from, to]: &[Point; 2]) -> bool {
        let meet = |i: usize| {
            ((from[i] >= self.min[i]) | (to[i] >= self.min[i]))
                & ((from[i] <= self.max[i]) | (to[i] <= self.max[i]))
        };
        // Seen from above, the box must not lie wholly on one side of the segment's line.
        let (dx, dz) = (to[0] - from[0], to[2] - from[2]);
        let middle = |i: usize| (self.min[i] + self.max[i]) / 2.0 - from[i];
        let half = |i: usize| (self.max[i] - self.min[i]) / 2.0 + OVERLAP;
        let aside = (middle(0) * dz - middle(2) * dx).abs();
        meet(1) & meet(0) & meet(2) & (aside <= half(0) * dz.abs() + half(2) * dx.abs())
    }
}

/// A spatial index of the items in one patch, which tests 64 at a time with bit masks.
pub(super) struct Listed<T> {
    patch: Column,
    items: Vec<T>,
    /// Four tables of masks for each group of 64 items: the items that start at or before each
    /// column, those that end at or after it, and then the same two for rows.
    reach: Vec<[[u64; LINES]; 4]>,
}

impl<T> Listed<T> {
    fn new(patch: Column, items: Vec<T>, bounds: impl Fn(&T) -> Bounds) -> Self {
        let reach_of = |group: &[T]| {
            let mut reach = [[0_u64; LINES]; 4];
            for (bit, item) in group.iter().enumerate() {
                for (table, line) in reach.iter_mut().zip(bounds(item).lines_in(patch)) {
                    table[line] |= 1 << bit;
                }
            }
            for (line, starts) in (1..LINES).flat_map(|line| [(line, 0), (line, 2)]) {
                reach[starts][line] |= reach[starts][line - 1];
                reach[starts + 1][LINES - 1 - line] |= reach[starts + 1][LINES - line];
            }
            reach
        };
        let reach = items.chunks(u64::BITS as usize).map(reach_of).collect();
        Self { patch, items, reach }
    }

    /// Calls `found` with every item that overlaps a box as seen from above, and possibly a few
    /// more.
    #[inline]
    pub(super) fn each_near<'a>(&'a self, bounds: &Bounds, mut found: impl FnMut(&'a T)) {
        let [west, east, north, south] = bounds.lines_in(self.patch);
        for (group, reach) in self.items.chunks(u64::BITS as usize).zip(&self.reach) {
            let mut near = reach[0][east] & reach[1][west] & reach[2][south] & reach[3][north];
            while near != 0 {
                found(&group[near.trailing_zeros() as usize]);
                near &= near - 1;
            }
        }
    }
}

pub(super) struct PatchShapes {
    pub shapes: Listed<Shape>,
    /// The edges that no two floor triangles of the patch share. Each runs anticlockwise.
    pub open_edges: Listed<[Point; 2]>,
}

pub(super) struct Shapes<'a> {
    solids: &'a Solids,
    pub layout: &'a Layout,
    fit: Fit,
    /// An entry for each patch of `solids`, built on first use.
    patches: Vec<OnceCell<PatchShapes>>,
}

impl<'a> Shapes<'a> {
    pub(super) fn new(solids: &'a Solids, layout: &'a Layout, fit: Fit) -> Self {
        let patches = (0..solids.patches.len()).map(|_| OnceCell::new()).collect();
        Self { solids, layout, fit, patches }
    }

    /// The shapes of the patch that holds a column.
    #[inline]
    pub(super) fn around(&self, column: Column) -> Option<&PatchShapes> {
        let cell = &self.patches[self.solids.patches.index(patch_of(column))?];
        Some(cell.get_or_init(|| self.of_patch(column)))
    }

    fn of_patch(&self, column: Column) -> PatchShapes {
        let faces = self.solids.faces(column).map_or(&[][..], |faces| &faces.list);
        let shapes =
            Vec::from_iter(faces.iter().map(|face| shape_of(face, self.layout, &self.fit)));
        let floors = shapes.iter().filter(|shape| shape.is_floor);
        let mut edges = Vec::from_iter(floors.flat_map(|floor| edges_of(&floor.corners)));
        let bits = |ends: [Point; 2]| ends.map(|end| end.map(f64::to_bits));
        let reversed = FastSet::from_iter(edges.iter().map(|&[from, to]| bits([to, from])));
        edges.retain(|&ends| !reversed.contains(&bits(ends)));
        PatchShapes {
            shapes: Listed::new(patch_of(column), shapes, |shape| shape.bounds),
            open_edges: Listed::new(patch_of(column), edges, |ends| Bounds::around(ends)),
        }
    }
}

#[inline]
pub(super) fn edges_of(&[a, b, c]: &Triangle) -> [[Point; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

fn shape_of(face: &Face, layout: &Layout, fit: &Fit) -> Shape {
    let [a, mut b, mut c] = face.triangle(layout.base_scale);
    let turn = (b[0] - a[0]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[0] - a[0]);
    if turn < 0.0 {
        (b, c) = (c, b);
    }
    let bounds @ Bounds { min, max } = Bounds::around(&[a, b, c]);
    let material = layout.terrain.palette().material(face.material);
    let is_walkable = material.is_some_and(|material| material.is_walkable());
    // Twice its area over its extent is about its thickness, seen from above.
    let is_upright = turn.abs() <= 2.0 * OVERLAP * (max[0] - min[0] + max[2] - min[2]);
    let is_floor = is_walkable && face.slope <= fit.slope && !is_upright;
    Shape { corners: [a, b, c], bounds, is_floor, is_walkable, is_upright }
}
