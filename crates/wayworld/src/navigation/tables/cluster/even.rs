//! The steps that a search can take without reading a node.

use crate::base::space::{Direction, Lattice, MAX_DIRECTIONS};
use crate::navigation::graph::CELLS;

/// A bit for each cell of a stack.
type Board = [u64; 4];

/// A step is *even* if anyone may take it, it joins two top floors of the region that have the same
/// weight, and its rise costs nothing.
#[derive(Debug, Default)]
pub(crate) struct EvenSteps {
    by_direction: [Board; MAX_DIRECTIONS],
    /// The cells that have other exits too.
    mixed: Board,
    /// The cells that have an even step in every direction.
    open: Board,
}

impl EvenSteps {
    #[inline(always)]
    pub(crate) fn has(&self, cell: u8, direction: Direction) -> bool {
        is_set(&self.by_direction[direction.index()], cell)
    }

    /// Whether a cell's top floor has no exits but even ones.
    #[inline(always)]
    pub(crate) fn are_all(&self, cell: u8) -> bool {
        !is_set(&self.mixed, cell)
    }

    /// Whether nothing is beside a cell's top floor that a route might bend round.
    #[inline(always)]
    pub(crate) fn is_open(&self, cell: u8) -> bool {
        is_set(&self.open, cell)
    }

    /// For each cell, `exits` are those that are not blocked and `even` those of them that are even.
    pub(super) fn new(lattice: Lattice, exits: &[u16; CELLS], even: &[u16; CELLS]) -> Self {
        Self {
            by_direction: std::array::from_fn(|index| board(|cell| even[cell] >> index & 1 == 1)),
            mixed: board(|cell| exits[cell] != even[cell]),
            open: board(|cell| even[cell] == lattice.all_exits()),
        }
    }
}

#[inline(always)]
fn board(has: impl Fn(usize) -> bool) -> Board {
    // The multiplication gathers the low bits of eight bytes in the top one.
    let flags: [u8; CELLS] = std::array::from_fn(|cell| has(cell).into());
    let bytes: [u8; CELLS / 8] = std::array::from_fn(|at| {
        (u64::from_le_bytes(flags.as_chunks().0[at]).wrapping_mul(0x0102_0408_1020_4080) >> 56)
            as u8
    });
    std::array::from_fn(|word| u64::from_le_bytes(bytes.as_chunks().0[word]))
}

#[inline(always)]
fn is_set(board: &Board, cell: u8) -> bool {
    board[usize::from(cell >> 6)] >> (cell & 63) & 1 == 1
}
