//! The six faces of a chunk, and the fifteen pairs of them.

use crate::level::terrain::VoxelChunkKey;

/// A side of a chunk or a voxel, named by its outward normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Face {
    /// West.
    NegX,
    /// East.
    PosX,
    /// Down.
    NegY,
    /// Up.
    PosY,
    /// North.
    NegZ,
    /// South.
    PosZ,
}

impl Face {
    /// Every face.
    pub const ALL: [Self; 6] =
        [Self::NegX, Self::PosX, Self::NegY, Self::PosY, Self::NegZ, Self::PosZ];

    /// The pair that each bit of [`Openings::bits`](super::Openings::bits) stands for.
    pub const PAIRS: [[Self; 2]; 15] = [
        [Self::PosX, Self::NegX],
        [Self::PosX, Self::PosY],
        [Self::PosX, Self::NegY],
        [Self::PosX, Self::PosZ],
        [Self::PosX, Self::NegZ],
        [Self::PosY, Self::NegZ],
        [Self::PosY, Self::PosZ],
        [Self::NegY, Self::PosZ],
        [Self::NegY, Self::NegZ],
        [Self::PosY, Self::NegY],
        [Self::PosZ, Self::NegZ],
        [Self::NegX, Self::NegY],
        [Self::NegX, Self::PosZ],
        [Self::NegX, Self::PosY],
        [Self::NegX, Self::NegZ],
    ];

    /// The unit vector that points out of it.
    pub fn normal(self) -> [i32; 3] {
        let mut normal = [0; 3];
        normal[self.axis()] = if self.is_positive() { 1 } else { -1 };
        normal
    }

    pub(super) const fn on_axis(axis: usize, is_positive: bool) -> Self {
        Self::ALL[axis * 2 + is_positive as usize]
    }

    pub(super) const fn axis(self) -> usize {
        self as usize / 2
    }

    pub(super) const fn is_positive(self) -> bool {
        self as usize % 2 == 1
    }

    /// The chunk across this face.
    pub(super) fn neighbour(self, key: VoxelChunkKey) -> VoxelChunkKey {
        let [x, y, z] = self.normal();
        VoxelChunkKey { x: key.x + x, y: key.y + y, z: key.z + z }
    }

    /// The bit of the pair that two faces make, or 0 if they are the same face.
    pub(super) const fn pair_with(self, other: Self) -> u16 {
        PAIRS_AMONG[1 << self as usize | 1 << other as usize]
    }
}

/// For each set of faces, the bits of all pairs among them. A set has bit `1 << face` for each.
pub(super) const PAIRS_AMONG: [u16; 64] = {
    let mut table = [0; 64];
    let mut at = 0;
    while at < 64 * 15 {
        let (faces, pair) = (at / 15, at % 15);
        let [a, b] = Face::PAIRS[pair];
        table[faces] |= ((faces >> a as usize & faces >> b as usize & 1) as u16) << pair;
        at += 1;
    }
    table
};
