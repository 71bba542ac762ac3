//! Where a step leads from each cell of a stack, as a table.

use super::{CELLS, STACKS_PER_ROW};
use crate::base::space::{Direction, Lattice, MAX_DIRECTIONS};

/// Where a step ends.
#[derive(Clone, Copy)]
pub(crate) struct StepEnd {
    pub cell: u8,
    /// What to add to the stack's index; 0 unless the step leaves the stack.
    pub stack: i8,
}

/// Stacks start on even rows, so one table serves every stack of a hex world too.
pub(crate) struct Moves {
    /// By direction, then by cell.
    table: [[StepEnd; CELLS]; 16],
    inside: [u16; CELLS],
}

static SQUARE: Moves = Moves::build(Lattice::Square);
static HEX: Moves = Moves::build(Lattice::Hex);

impl Moves {
    pub(crate) fn of(lattice: Lattice) -> &'static Self {
        match lattice {
            Lattice::Square => &SQUARE,
            Lattice::Hex => &HEX,
        }
    }

    #[inline]
    pub(crate) fn get(&self, cell: u8, direction: Direction) -> StepEnd {
        self.table[direction.index() & 15][usize::from(cell)]
    }

    /// The directions in which a step from a cell stays in the stack.
    #[inline]
    pub(crate) fn inside(&self, cell: u8) -> u16 {
        self.inside[usize::from(cell)]
    }

    const fn build(lattice: Lattice) -> Self {
        let mut table = [[StepEnd { cell: 0, stack: 0 }; CELLS]; 16];
        let (mut entry, mut inside) = (0, [0; CELLS]);
        while entry < MAX_DIRECTIONS * CELLS {
            let (direction, cell) = (entry / CELLS, (entry % CELLS) as i32);
            let turned = Direction(direction as u8 % lattice.direction_count());
            let [dx, dz] = lattice.offset(cell >> 4, turned);
            let (x, z) = ((cell & 15) + dx, (cell >> 4) + dz);
            table[direction][cell as usize] = StepEnd {
                cell: ((z & 15) << 4 | x & 15) as u8,
                stack: ((z >> 4) * STACKS_PER_ROW as i32 + (x >> 4)) as i8,
            };
            inside[cell as usize] |= ((x >> 4 == 0 && z >> 4 == 0) as u16) << direction;
            entry += 1;
        }
        // Search tables store directions in four bits. The unused values stay in the same cell.
        while entry < table.len() * CELLS {
            table[entry / CELLS][entry % CELLS].cell = entry as u8;
            entry += 1;
        }
        Self { table, inside }
    }
}
