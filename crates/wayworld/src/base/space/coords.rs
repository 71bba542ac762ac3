//! Whole-number positions: columns, places, chunks and regions.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Columns along each side of a chunk.
pub(crate) const CHUNK_SIDE: i32 = 16;
/// Chunks along each horizontal side of a region.
pub(crate) const REGION_CHUNKS: i32 = 32;
/// Chunks from the bottom of a region to its top.
pub const REGION_LAYERS: i32 = 4;
/// Columns along each side of a region.
pub const REGION_SIDE: i32 = CHUNK_SIDE * REGION_CHUNKS;
/// The largest column, row, floor or voxel coordinate, in either sign.
pub const MAX_COORDINATE: i32 = 2_000_000_000;

/// A position on the lattice, at any height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Column {
    /// The lattice column.
    pub x: i32,
    /// The lattice row.
    pub z: i32,
}

impl Column {
    /// The column `x` of row `z`.
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// The place in this column whose floor is `y` height steps up.
    pub const fn at(self, y: i32) -> Place {
        Place { x: self.x, y, z: self.z }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        self.at(0).checked().map(Place::column)
    }
}

impl From<[i32; 2]> for Column {
    fn from([x, z]: [i32; 2]) -> Self {
        Self { x, z }
    }
}

/// One floor of a column. It identifies a node, and stays valid through unloading and saving.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Place {
    /// The lattice column.
    pub x: i32,
    /// The floor, in [height steps](super::Grid::height_step). In a voxel level it is the `y` of
    /// the empty voxel that holds the walker's feet.
    pub y: i32,
    /// The lattice row.
    pub z: i32,
}

impl Place {
    /// The floor at height `y` in column `x` of row `z`.
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// The column that holds this place.
    pub const fn column(self) -> Column {
        Column { x: self.x, z: self.z }
    }

    pub(crate) fn checked(self) -> Result<Self> {
        if [self.x, self.y, self.z].iter().all(|v| v.unsigned_abs() <= MAX_COORDINATE as u32) {
            Ok(self)
        } else {
            Err(Error::limit(format!("{self} is more than {MAX_COORDINATE} from the origin")))
        }
    }
}

impl From<Place> for [i32; 3] {
    fn from(Place { x, y, z }: Place) -> Self {
        [x, y, z]
    }
}

impl From<[i32; 3]> for Place {
    fn from([x, y, z]: [i32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({}, {}, {})", self.x, self.y, self.z)
    }
}

/// A navigation chunk: 16×16 columns, one [chunk height](super::Grid::chunk_height) tall.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NavChunkKey {
    /// Chunks east of the origin.
    pub x: i32,
    /// Chunks above the origin.
    pub y: i32,
    /// Chunks south of the origin.
    pub z: i32,
}

impl NavChunkKey {
    /// The chunk's 12-bit Morton code within its region: `x y z x y z x z x z x z` from bit 0.
    pub(crate) fn morton(self) -> u16 {
        let axes = [self.x, self.y, self.z];
        let bits = MORTON_BITS.iter().enumerate();
        bits.map(|(at, &(axis, bit))| ((axes[axis] >> bit & 1) as u16) << at).sum()
    }
}

/// The axis and bit that each bit of a Morton code holds. Y has only two bits.
#[rustfmt::skip]
const MORTON_BITS: [(usize, u32); 12] = [
    (0, 0), (1, 0), (2, 0),
    (0, 1), (1, 1), (2, 1),
    (0, 2), (2, 2),
    (0, 3), (2, 3),
    (0, 4), (2, 4),
];

/// A region: 32×4×32 chunks, the unit of streaming.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct RegionKey {
    /// Regions east of the origin.
    pub x: i32,
    /// Regions above the origin.
    pub y: i32,
    /// Regions south of the origin.
    pub z: i32,
}

impl RegionKey {
    /// The region at these coordinates, counted in regions.
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// The chunk of this region with the given [Morton code](NavChunkKey::morton).
    pub(crate) fn chunk(self, morton: u16) -> NavChunkKey {
        let mut axes = [self.x * REGION_CHUNKS, self.y * REGION_LAYERS, self.z * REGION_CHUNKS];
        for (at, &(axis, bit)) in MORTON_BITS.iter().enumerate() {
            axes[axis] |= i32::from(morton >> at & 1) << bit;
        }
        NavChunkKey { x: axes[0], y: axes[1], z: axes[2] }
    }

    /// The region's column with the least `x` and `z`.
    pub(crate) const fn origin(self) -> Column {
        Column::new(self.x * REGION_SIDE, self.z * REGION_SIDE)
    }
}

impl From<[i32; 3]> for RegionKey {
    fn from([x, y, z]: [i32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl fmt::Display for RegionKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "region ({}, {}, {})", self.x, self.y, self.z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_morton_code_names_its_own_chunk() {
        for region in [RegionKey::new(0, 0, 0), RegionKey::new(-1, -3, 2_000_000)] {
            for morton in 0..4096 {
                let chunk = region.chunk(morton);
                assert_eq!(chunk.morton(), morton);
                let [x, z] = [chunk.x, chunk.z].map(|v| v.div_euclid(REGION_CHUNKS));
                assert_eq!(RegionKey { x, y: chunk.y.div_euclid(REGION_LAYERS), z }, region);
            }
        }
        assert_eq!(NavChunkKey { x: 1, y: 2, z: 16 }.morton(), 0b1000_0001_0001);
    }

    #[test]
    fn chunks_of_negative_columns_round_down() {
        let grid = super::super::Grid::new(super::super::Lattice::Square);
        for (at, index) in [(-17, -2), (-16, -1), (-1, -1), (0, 0), (15, 0), (16, 1)] {
            let chunk = grid.chunk_of(Place::new(at, 0, at));
            assert_eq!([chunk.x, chunk.z], [index; 2]);
        }
    }
}
