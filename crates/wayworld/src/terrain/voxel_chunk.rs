//! 16³ voxels.

use super::{MaterialId, PATCH_SIDE};

const VOXELS: usize = 4096;

/// Which 16³ voxels a chunk covers. These keys are apart from those of navigation chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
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
}

fn index([x, y, z]: [i32; 3]) -> usize {
    ((z & 15) << 8 | (x & 15) << 4 | y & 15) as usize
}
