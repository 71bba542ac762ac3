//! The positions of patches and of voxel chunks.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Voxel columns along each side of a patch, and voxels along each side of a chunk.
pub const PATCH_SIDE: i32 = 16;

/// Which 16×16 voxel columns a patch covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PatchKey {
    /// Patches east of the origin.
    pub x: i32,
    /// Patches south of the origin.
    pub z: i32,
}

impl PatchKey {
    /// The patch that holds the voxel column `(x, z)`.
    pub const fn containing(x: i32, z: i32) -> Self {
        Self { x: x.div_euclid(PATCH_SIDE), z: z.div_euclid(PATCH_SIDE) }
    }

    /// Its voxel column with the least `[x, z]`.
    pub(crate) fn origin(self) -> [i32; 2] {
        [self.x, self.z].map(|v| v.saturating_mul(PATCH_SIDE))
    }

    /// Its voxel columns as `[x, z]`, in the order in which a [`Patch`](super::Patch) is filled: row by row.
    pub fn columns(self) -> impl Iterator<Item = [i32; 2]> {
        let [x, z] = self.origin();
        (0..PATCH_SIDE * PATCH_SIDE)
            .map(move |i| [x.saturating_add(i % PATCH_SIDE), z.saturating_add(i / PATCH_SIDE)])
    }
}

/// Which 16³ voxels a chunk covers. Navigation chunks are another size, and have keys of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct VoxelChunkKey {
    /// Chunks east of the origin.
    pub x: i32,
    /// Chunks above the origin.
    pub y: i32,
    /// Chunks south of the origin.
    pub z: i32,
}

impl VoxelChunkKey {
    /// The chunk that holds a voxel.
    pub fn containing(voxel: [i32; 3]) -> Self {
        let [x, y, z] = voxel.map(|v| v.div_euclid(PATCH_SIDE));
        Self { x, y, z }
    }

    /// Its voxel with the least coordinates.
    pub fn origin(self) -> [i32; 3] {
        [self.x, self.y, self.z].map(|v| v.saturating_mul(PATCH_SIDE))
    }

    /// The patch whose columns pass through it.
    pub const fn patch(self) -> PatchKey {
        PatchKey { x: self.x, z: self.z }
    }
}

impl From<[i32; 3]> for VoxelChunkKey {
    fn from([x, y, z]: [i32; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<VoxelChunkKey> for [i32; 3] {
    fn from(key: VoxelChunkKey) -> Self {
        [key.x, key.y, key.z]
    }
}

impl fmt::Display for VoxelChunkKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "chunk ({}, {}, {})", self.x, self.y, self.z)
    }
}
