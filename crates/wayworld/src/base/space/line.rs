//! Line drawing on squares and hexagons: the short steps through every cell that a segment between
//! two cell centres touches. It uses integers only, so it is exact.

use std::hint::select_unpredictable;

use super::{Column, Direction, Lattice};

/// A side of a cell through which a line can leave it.
#[derive(Clone, Copy)]
pub(crate) struct CellSide {
    pub direction: Direction,
    /// What a step through this side adds to the line's `offset`.
    drift: i64,
    /// What a step through this side subtracts from the line's `remaining`.
    progress: i64,
}

/// An iterator over the short steps of a line.
///
/// Where the segment runs exactly through a corner, the line goes round on the side that it leans
/// to. Callers count it as clear only if it is clear both ways round, so it never slips between two
/// obstacles.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    /// The sides that face forwards, from right to left: two of a square, or three of a hexagon.
    sides: [CellSide; 3],
    /// A threshold for each corner between two of `sides`. The line passes to the left of a corner
    /// if `offset` is less than its threshold.
    corners: [i64; 2],
    /// How far the current cell's centre is to the left of the line, in the scale of `corners`.
    offset: i64,
    /// The line has ended when this reaches 0.
    remaining: i64,
    /// Whether the line has passed exactly through a corner. Valid only with `lean_left`.
    pub met_corner: bool,
}

impl Line {
    #[inline]
    pub(crate) fn new(lattice: Lattice, from: Column, to: Column, lean_left: bool) -> Self {
        let ([dq, dz], offsets) = (lattice.between(from, to), lattice.axial_offsets());
        // For each direction, how far to the left of the line a step that way leads. The list is
        // repeated so that indices need no wrapping.
        let (count, mut across) = (offsets.len(), [0; 24]);
        for (index, &[q, z]) in offsets.iter().enumerate() {
            across[index] = dq * i64::from(z) - dz * i64::from(q);
            across[index + count] = across[index];
        }
        let faces_forwards = |short: usize| across[short - 1] < across[short + 1];
        let is_first = |&short: &usize| faces_forwards(short) && !faces_forwards(short - 2);
        let first = (4..4 + count).step_by(2).find(is_first).unwrap_or(4);
        // A corner is half a long step from a square's centre, and a third from a hexagon's.
        let (scale, middle) = (count as i64 / 4, count as i64 / 4 - 1);
        let side = |short: usize, progress| CellSide {
            direction: Direction((short % count) as u8),
            drift: scale * across[short],
            progress,
        };
        let corner = |short: usize| match faces_forwards(short + 2) {
            true => i64::from(lean_left) - across[short + 1],
            false => i64::MIN,
        };
        Self {
            sides: [side(first, 1), side(first + 2, middle), side(first + 4, 1)],
            corners: [corner(first), corner(first + 2)],
            offset: 0,
            remaining: across[first + 2] - middle * across[first],
            met_corner: false,
        }
    }

    /// The side that the next step leaves by.
    #[inline(always)]
    pub(crate) fn side(&self) -> Option<CellSide> {
        let [right, middle, left] = self.sides;
        let further = select_unpredictable(self.offset < self.corners[1], left, middle);
        (self.remaining > 0)
            .then(|| select_unpredictable(self.offset < self.corners[0], further, right))
    }

    #[inline(always)]
    pub(crate) fn pass(&mut self, side: CellSide) {
        self.met_corner |=
            (self.offset + 1 == self.corners[0]) | (self.offset + 1 == self.corners[1]);
        self.offset += side.drift;
        self.remaining -= side.progress;
    }
}

impl Iterator for Line {
    type Item = Direction;

    #[inline]
    fn next(&mut self) -> Option<Direction> {
        self.side().inspect(|&side| self.pass(side)).map(|side| side.direction)
    }
}
