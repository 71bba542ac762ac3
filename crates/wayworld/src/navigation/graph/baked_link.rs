//! The jumps and ladders that a bake finds for one body.
//!
//! Each is stored twice, in the stack of either end. So a region knows which links lead into it
//! without seeing its neighbours.

use super::LinkCourse;
use crate::base::space::{Column, Place};

/// A jump or a ladder, as the stack of one end stores it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BakedLink {
    /// The cell and the floor of this end.
    pub cell: u8,
    pub floor: i32,
    /// From this end to the other, as `[x, y, z]` in columns and height steps.
    pub offset: [i32; 3],
    /// For a ladder, from this end to the column that the body climbs in, as `[x, z]`.
    pub shaft: Option<[i32; 2]>,
    /// Whether the link can be taken from this end, and whether it can be taken to this end.
    pub leaves: bool,
    pub arrives: bool,
}

impl BakedLink {
    /// This end and the other, given the first column of its stack.
    pub(crate) fn ends(&self, origin: Column) -> [Place; 2] {
        let (x, z) = (origin.x + i32::from(self.cell & 15), origin.z + i32::from(self.cell >> 4));
        let [dx, dy, dz] = self.offset;
        [Place::new(x, self.floor, z), Place::new(x + dx, self.floor + dy, z + dz)]
    }

    pub(crate) fn course(&self, origin: Column) -> LinkCourse {
        let ends @ [here, _] = self.ends(origin);
        LinkCourse { ends, shaft: self.shaft.map(|[x, z]| Column::new(here.x + x, here.z + z)) }
    }

    /// The link as the numbers that pack files and packed stacks store.
    pub(crate) fn to_numbers(self) -> [i32; 8] {
        let flags = i32::from(self.leaves)
            | i32::from(self.arrives) << 1
            | i32::from(self.shaft.is_some()) << 2;
        let ([x, y, z], [shaft_x, shaft_z]) = (self.offset, self.shaft.unwrap_or_default());
        [self.cell.into(), self.floor, x, y, z, flags, shaft_x, shaft_z]
    }

    pub(crate) fn from_numbers([cell, floor, x, y, z, flags, shaft_x, shaft_z]: [i32; 8]) -> Self {
        let [leaves, arrives, is_ladder] = [1, 2, 4].map(|bit| flags & bit != 0);
        let shaft = is_ladder.then_some([shaft_x, shaft_z]);
        Self { cell: cell as u8, floor, offset: [x, y, z], shaft, leaves, arrives }
    }
}
