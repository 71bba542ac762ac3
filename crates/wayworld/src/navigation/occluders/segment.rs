//! A segment in space, and the cells of a lattice that it passes over.
//!
//! Cells are listed as by Amanatides and Woo (1987): the segment keeps, for each side of a cell that
//! faces forwards, how far along it next crosses such a side, and takes the nearest.

use std::ops::RangeInclusive;

use crate::base::space::vector::{cross, dot, sub};
use crate::base::space::{Column, Direction, Lattice, SHORT_DIRECTIONS};
use crate::level::terrain::Triangle;

/// How many cells a segment is moved to one side, so that it meets no corner and runs along no side.
const LEAN_CELLS: f64 = 1e-6;
/// Triangles are taken to be larger by this share, so that no line slips between two.
const SEAM: f64 = 1e-9;

/// The result of tracing a segment through cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Hit {
    Nothing,
    /// It is stopped by a cell that it only just touches, and may pass if it leans the other way.
    Grazed,
    Stopped,
}

/// X and Z are in cells, and Y is in height steps. A *part* is a share of its length, from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub start: [f64; 3],
    pub along: [f64; 3],
}

/// A cell that a segment passes over, and the parts at which it enters and leaves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Crossing {
    pub column: Column,
    pub enters: f64,
    pub leaves: f64,
}

impl Segment {
    /// The ends are in world units.
    pub(crate) fn new(ends: [[f64; 3]; 2], cell: f64, height_step: f64) -> Self {
        let [start, end] = ends.map(|[x, y, z]| [x / cell, y / height_step, z / cell]);
        Self { start, along: sub(end, start) }
    }

    #[inline]
    pub(crate) fn at(&self, part: f64) -> [f64; 3] {
        [0, 1, 2].map(|axis| self.start[axis] + self.along[axis] * part)
    }

    /// Its length as seen from above.
    pub(crate) fn cells(&self) -> f64 {
        (self.along[0] * self.along[0] + self.along[2] * self.along[2]).sqrt()
    }

    /// How far a point is from its line as seen from above, times [`cells`](Self::cells).
    #[inline]
    pub(crate) fn aside(&self, [x, z]: [f64; 2]) -> f64 {
        (self.along[0] * (z - self.start[2]) - self.along[2] * (x - self.start[0])).abs()
    }

    /// Whether it is between two heights anywhere between two parts.
    #[inline]
    pub(crate) fn passes_between(&self, parts: [f64; 2], [bottom, top]: [f64; 2]) -> bool {
        let [a, b] = parts.map(|part| self.start[1] + self.along[1] * part);
        let [low, high] = if a < b { [a, b] } else { [b, a] };
        low < top - LEAN_CELLS && high > bottom + LEAN_CELLS
    }

    /// Classifies a hit in a cell: `Grazed` if the segment's line passes through a corner, and
    /// otherwise `Stopped`.
    pub(crate) fn hit_in(&self, lattice: Lattice, column: Column) -> Hit {
        let ([x, z], limit) = (lattice.center(column), 10.0 * LEAN_CELLS * self.cells());
        let is_grazed = |corner: &[f64; 2]| self.aside([x + corner[0], z + corner[1]]) < limit;
        if lattice.corners().iter().any(is_grazed) { Hit::Grazed } else { Hit::Stopped }
    }

    /// The cells under the segment, in order. `lean` is 1 or -1, and picks the side to which the
    /// segment is nudged.
    #[inline]
    pub(crate) fn crossings(&self, lattice: Lattice, lean: f64) -> impl Iterator<Item = Crossing> {
        let ([x, _, z], [dx, _, dz]) = (self.start, self.along);
        let shift = lean * LEAN_CELLS / self.cells().max(f64::MIN_POSITIVE);
        let start = [x - dz * shift, z + dx * shift];
        let mut column = lattice.column_at(start);
        let center = lattice.center(column);
        // For up to three sides: the step through it, its normal, and the part that one cell of
        // progress along that normal takes. Every side is half a cell from the centre.
        let (mut sides, mut next) = ([(Direction(0), [0.0; 2], 0.0); 3], [f64::INFINITY; 3]);
        let forward = Direction::each(lattice.all_exits() & SHORT_DIRECTIONS).filter_map(|side| {
            let normal = lattice.displacement(column, lattice.neighbor(column, side));
            let speed = normal[0] * dx + normal[1] * dz;
            (speed > 1e-9).then(|| (side, normal, 1.0 / speed))
        });
        for (index, side @ (_, [nx, nz], pace)) in forward.take(3).enumerate() {
            sides[index] = side;
            next[index] = (0.5 - nx * (start[0] - center[0]) - nz * (start[1] - center[1])) * pace;
        }
        let advances =
            sides.map(|(_, [x, z], _)| sides.map(|(_, n, pace)| (x * n[0] + z * n[1]) * pace));
        let mut enters = 0.0;
        std::iter::from_fn(move || {
            let first = usize::from(next[1] < next[0]);
            let side = if next[2] < next[first] { 2 } else { first };
            let crossing = Crossing { column, enters, leaves: next[side].min(1.0) };
            (column, enters) = (lattice.neighbor(column, sides[side].0), next[side]);
            next = [0, 1, 2].map(|other| next[other] + advances[side][other]);
            (crossing.enters < 1.0).then_some(crossing)
        })
    }

    /// The part at which it meets a triangle, if that is among `parts`, and whether it meets the
    /// triangle's front (Möller and Trumbore, 1997).
    #[inline]
    pub(crate) fn meets(
        &self,
        &[a, b, c]: &Triangle,
        parts: &RangeInclusive<f64>,
    ) -> Option<(f64, bool)> {
        let (side_b, side_c, from_a) = (sub(b, a), sub(c, a), sub(self.start, a));
        let across = cross(self.along, side_c);
        let facing = dot(side_b, across);
        let toward_b = dot(from_a, across) / facing;
        if !(-SEAM..=1.0 + SEAM).contains(&toward_b) {
            return None;
        }
        let lever = cross(from_a, side_b);
        let (toward_c, part) = (dot(self.along, lever) / facing, dot(side_c, lever) / facing);
        (toward_c >= -SEAM && toward_b + toward_c <= 1.0 + SEAM && parts.contains(&part))
            .then_some((part, facing > 0.0))
    }
}
