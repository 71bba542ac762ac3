//! 16³ voxels.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{MaterialId, PATCH_SIDE, PatchKey};

const VOXELS: usize = 4096;

/// Which 16³ voxels a chunk covers. These keys are apart from those of navigation chunks.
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

/// The materials of 16³ voxels. One that was never mixed takes no heap memory.
#[derive(Clone, Debug, Default)]
pub struct VoxelChunk {
    /// Every voxel's material while `mixed` is `None`.
    uniform: MaterialId,
    /// Y varies fastest, so that a column is one slice.
    mixed: Option<Box<[MaterialId; VOXELS]>>,
}

impl VoxelChunk {
    /// A chunk of one material.
    pub fn filled(material: MaterialId) -> Self {
        Self { uniform: material, mixed: None }
    }

    /// The material at `[x, y, z]`, each taken modulo 16.
    #[inline]
    pub fn get(&self, voxel: [i32; 3]) -> MaterialId {
        self.mixed.as_ref().map_or(self.uniform, |voxels| voxels[index(voxel)])
    }

    /// Sets the material at `[x, y, z]`, each taken modulo 16.
    #[inline]
    pub fn set(&mut self, voxel: [i32; 3], material: MaterialId) {
        if self.get(voxel) != material {
            let uniform = self.uniform;
            self.mixed.get_or_insert_with(|| Box::new([uniform; VOXELS]))[index(voxel)] = material;
        }
    }

    /// The chunk's one material, if it is stored as such.
    pub(crate) fn uniform(&self) -> Option<MaterialId> {
        self.mixed.is_none().then_some(self.uniform)
    }

    /// The voxels at `x` and `z`, each taken modulo 16, from the bottom up.
    #[inline]
    pub(crate) fn column(&self, x: i32, z: i32) -> [MaterialId; 16] {
        let of = |voxels: &[MaterialId; VOXELS]| voxels.as_chunks().0[index([x, 0, z]) / 16];
        self.mixed.as_deref().map_or([self.uniform; 16], of)
    }

    /// Frees the heap memory of a chunk whose voxels are all alike.
    pub(crate) fn compact(&mut self) {
        if let Some(voxels) = &self.mixed
            && voxels.iter().all(|&material| material == voxels[0])
        {
            *self = Self::filled(voxels[0]);
        }
    }
}

impl PartialEq for VoxelChunk {
    fn eq(&self, other: &Self) -> bool {
        (0..16).all(|z| (0..16).all(|x| self.column(x, z) == other.column(x, z)))
    }
}

impl Eq for VoxelChunk {}

fn index([x, y, z]: [i32; 3]) -> usize {
    ((z & 15) << 8 | (x & 15) << 4 | y & 15) as usize
}
