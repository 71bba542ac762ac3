//! A bit for each voxel of a chunk.

use std::array::from_fn;

/// The 16×16 voxels at one `z`. Each word holds four values of `x`, with 16 bits of `y` for each.
pub(super) type BitLayer = [u64; 4];

/// Which of a chunk's voxels stop sight, as one bit for each.
///
/// A game that keeps its own voxels and meshes makes each [`Chunk`](super::Chunk) from this. It
/// should leave chunks of air out of the map, since any part of such a chunk may be drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Opacity {
    pub(super) layers: [BitLayer; 16],
}

impl Opacity {
    /// Calls `is_opaque` for every `[x, y, z]` from 0 to 15.
    pub fn from_fn(mut is_opaque: impl FnMut([i32; 3]) -> bool) -> Self {
        Self::from_columns(|x, z| (0..16).map(|y| u16::from(is_opaque([x, y, z])) << y).sum())
    }

    /// Calls `column` for every `x` and `z` from 0 to 15. Bit `y` of its result is an opaque voxel.
    pub(super) fn from_columns(mut column: impl FnMut(i32, i32) -> u16) -> Self {
        let mut word =
            |x, z| (0..4).map(|lane| u64::from(column(x + lane, z)) << (16 * lane)).sum::<u64>();
        Self { layers: from_fn(|z| from_fn(|at| word(4 * at as i32, z as i32))) }
    }

    /// Whether the voxel at `[x, y, z]`, each taken modulo 16, stops sight.
    pub fn get(&self, [x, y, z]: [i32; 3]) -> bool {
        self.column(x, z) >> (y & 15) & 1 == 1
    }

    /// The voxels that let sight pass.
    pub(super) fn clear(&self) -> [BitLayer; 16] {
        from_fn(|z| from_fn(|word| !self.layers[z][word]))
    }

    pub(super) fn column(&self, x: i32, z: i32) -> u16 {
        let (x, z) = (x as usize % 16, z as usize % 16);
        (self.layers[z][x / 4] >> (x % 4 * 16)) as u16
    }
}
