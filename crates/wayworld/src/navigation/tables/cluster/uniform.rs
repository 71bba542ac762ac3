//! Bitboards of a cluster's *uniform* steps, which a search can take without reading a node.
//!
//! A step is uniform if it is not blocked or near a door, joins the top floors of two columns of
//! the same region, has the same weight at both ends, and has no cost for its rise.

use std::array::from_fn;

use crate::base::space::{Direction, Lattice, MAX_DIRECTIONS};
use crate::navigation::graph::CELLS;

/// A bit for each cell of a stack.
type Board = [u64; 4];

#[derive(Debug)]
pub(crate) struct UniformSteps {
    /// For each direction, the cells whose step that way is uniform.
    by_direction: [Board; MAX_DIRECTIONS],
    /// The cells that have an exit that is not uniform.
    mixed: Board,
    /// The cells that have a uniform step in every direction.
    open: Board,
}

impl UniformSteps {
    /// Marks no step as uniform, so that each is read from its node.
    pub(super) const UNKNOWN: Self =
        Self { by_direction: [[0; 4]; MAX_DIRECTIONS], mixed: [u64::MAX; 4], open: [0; 4] };

    #[inline(always)]
    pub(crate) fn has(&self, cell: u8, direction: Direction) -> bool {
        is_set(&self.by_direction[direction.index()], cell)
    }

    /// Whether every exit of a cell's top floor is uniform.
    #[inline(always)]
    pub(crate) fn is_all_uniform(&self, cell: u8) -> bool {
        !is_set(&self.mixed, cell)
    }

    /// Whether a cell's top floor has no obstacle beside it that a route might bend round.
    #[inline(always)]
    pub(crate) fn is_open(&self, cell: u8) -> bool {
        is_set(&self.open, cell)
    }

    /// Takes two masks of directions for each cell: the `exits` that are not blocked, and those of
    /// them that are uniform.
    pub(super) fn new(lattice: Lattice, exits: &[u16; CELLS], uniform: &[u16; CELLS]) -> Self {
        let along = |direction: usize| board(|cell| uniform[cell] >> direction & 1 == 1);
        Self {
            by_direction: from_fn(along),
            mixed: board(|cell| exits[cell] != uniform[cell]),
            open: board(|cell| uniform[cell] == lattice.all_exits()),
        }
    }
}

#[inline(always)]
fn board(has: impl Fn(usize) -> bool) -> Board {
    // The multiplication gathers the low bits of eight bytes in the top one.
    let flags: [u8; CELLS] = from_fn(|cell| has(cell).into());
    let gather =
        |eight| (u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8;
    let bytes: [u8; CELLS / 8] = from_fn(|at| gather(flags.as_chunks().0[at]));
    from_fn(|word| u64::from_le_bytes(bytes.as_chunks().0[word]))
}

#[inline(always)]
fn is_set(board: &Board, cell: u8) -> bool {
    board[usize::from(cell >> 6)] >> (cell & 63) & 1 == 1
}
