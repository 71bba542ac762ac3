//! Small worlds, each showing one way in which route finding goes wrong.
//!
//! Figures are for the square lattice. On both lattices every answer is held against the oracle.

mod doors;
mod floors;
mod goals;

use wayworld::space::Place;

use crate::harness::{BILLION, Blueprint, Twin};
use crate::oracle::{Level, Stuff};

/// Where a small world's first voxel is put: at the origin, across a corner of chunks, across one
/// of regions, on an odd and negative row, and a billion cells out. Some cross floor 0.
const ORIGINS: [[i32; 3]; 5] =
    [[0, 0, 0], [13, 62, 14], [509, -2, 1022], [-515, -3, -1], [BILLION - 3, 254, -BILLION - 2]];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stage {
    pub hex: bool,
    origin: [i32; 3],
}

pub(crate) fn on_every_stage(test: impl Fn(Stage)) {
    for (hex, origin) in
        [false, true].into_iter().flat_map(|hex| ORIGINS.map(|origin| (hex, origin)))
    {
        println!("hex: {hex}, origin: {origin:?}");
        test(Stage { hex, origin });
    }
}

impl Stage {
    pub(crate) fn nth(hex: bool, origin: usize) -> Self {
        Self { hex, origin: ORIGINS[origin % ORIGINS.len()] }
    }

    pub(crate) fn at(self, offset: [i32; 3]) -> Place {
        [0, 1, 2].map(|axis| self.origin[axis] + offset[axis]).into()
    }

    pub(crate) fn tile(self, x: i32, z: i32) -> Place {
        Place { y: 0, ..self.at([x, 0, z]) }
    }

    /// A tile map, in which `#` is a wall.
    pub(crate) fn tiles(self, rows: &[&str]) -> Twin {
        let mut level = Level::new(-2, true);
        for (z, row) in (0..).zip(rows) {
            for (x, symbol) in (0..).zip(row.chars()) {
                let Place { x, z, .. } = self.tile(x, z);
                level.set_tile([x, z], if symbol == '#' { Stuff::Wall } else { Stuff::Ground });
            }
        }
        Twin::new(Blueprint { flat: true, ..Blueprint::new(level, self.hex) }, false)
    }

    /// Boxes of voxels, one voxel column to a node. Later ones replace earlier ones.
    pub(crate) fn boxes(self, boxes: &[([i32; 3], [i32; 3], Stuff)]) -> Blueprint {
        let mut level = Level::new(self.origin[1] - 12, true);
        for &(min, max, stuff) in boxes {
            let [min, max] = [min, max].map(|corner| self.at(corner)).map(|at| [at.x, at.y, at.z]);
            level.fill(min, max, stuff);
        }
        Blueprint::new(level, self.hex)
    }
}
