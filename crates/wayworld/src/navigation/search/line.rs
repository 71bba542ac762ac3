//! The cells that a segment between two centres passes.

use std::hint::select_unpredictable;

use super::walk::Walk;
use crate::base::space::{Column, Direction, Lattice};
use crate::navigation::graph::Spot;
use crate::navigation::tables::Node;

/// A side of a cell by which a line can leave it.
#[derive(Clone, Copy)]
struct Side {
    direction: Direction,
    /// What a step through it adds to the line's `offset`, and takes from what is `left`.
    drift: i64,
    progress: i64,
}

/// The short steps through those cells.
///
/// Where it runs exactly through a corner, it goes round on the side that it leans to. A line is
/// clear only if it is clear both ways round, so it never slips between two cells.
#[derive(Clone, Copy)]
pub(super) struct Line {
    /// Those that face forwards, from right to left: two of a square, and three of a hexagon.
    sides: [Side; 3],
    /// The line passes to the left of the corner after a side if `offset` is less than this.
    corners: [i64; 2],
    /// How far to the left the current centre is, scaled to compare with corners.
    offset: i64,
    left: i64,
    /// Leaning right would have taken another step. Kept only when leaning left.
    pub met_corner: bool,
}

impl Line {
    #[inline]
    pub(super) fn new(lattice: Lattice, from: Column, to: Column, lean_left: bool) -> Self {
        let ([dq, dz], offsets) = (lattice.between(from, to), lattice.axial_offsets());
        // For each direction, twice round, how far to the left of the line a step that way leads.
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
        let side = |short: usize, progress| Side {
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
            left: across[first + 2] - middle * across[first],
            met_corner: false,
        }
    }

    #[inline(always)]
    fn side(&self) -> Option<Side> {
        let [right, middle, left] = self.sides;
        let further = select_unpredictable(self.offset < self.corners[1], left, middle);
        (self.left > 0).then(|| select_unpredictable(self.offset < self.corners[0], further, right))
    }

    #[inline(always)]
    fn pass(&mut self, side: Side) {
        self.met_corner |=
            (self.offset + 1 == self.corners[0]) | (self.offset + 1 == self.corners[1]);
        self.offset += side.drift;
        self.left -= side.progress;
    }
}

impl Iterator for Line {
    type Item = Direction;

    #[inline]
    fn next(&mut self) -> Option<Direction> {
        self.side().inspect(|&side| self.pass(side)).map(|side| side.direction)
    }
}

/// Where a line has got to by even steps.
pub(super) struct Glide {
    pub node: Node,
    pub steps: u64,
    /// Its next step is not there at all.
    pub is_barred: bool,
}

impl Walk<'_> {
    /// Follows a line for as long as its steps are even.
    pub(super) fn glide(&self, from: Node, paused: &mut Line) -> Glide {
        let (region, mut stack) = (self.tables.region(from.region), from.spot.stack);
        let mut cluster = region.cluster(stack);
        let Some(mut cell) = u8::try_from(from.spot.slot).ok().filter(|_| self.trusts(cluster))
        else {
            return Glide { node: from, steps: 0, is_barred: false };
        };
        let (mut line, mut steps, mut is_barred) = (*paused, 0, false);
        while let Some(side) = line.side() {
            if !cluster.even.has(cell, side.direction) {
                is_barred = cluster.even.are_all(cell);
                break;
            }
            line.pass(side);
            let step = self.moves.get(cell, side.direction);
            (cell, steps) = (step.cell, steps + 1);
            if step.stack != 0 {
                stack = stack.moved(step.stack);
                cluster = region.cluster(stack);
                if !self.trusts(cluster) {
                    break;
                }
            }
        }
        *paused = line;
        Glide { node: Node { spot: Spot { stack, slot: cell.into() }, ..from }, steps, is_barred }
    }
}
