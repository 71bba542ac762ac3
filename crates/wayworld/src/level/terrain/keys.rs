//! The positions of patches and of voxel chunks, and boxes of chunks.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::space::Place;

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

    /// Its chunk that is `y` chunks up.
    pub(crate) fn at(self, y: i32) -> VoxelChunkKey {
        VoxelChunkKey { x: self.x, y, z: self.z }
    }

    /// Its voxel columns as `[x, z]`, row by row, as a [`Patch`](super::Patch) is filled.
    pub fn columns(self) -> impl Iterator<Item = [i32; 2]> {
        let [x, z] = self.origin();
        (0..PATCH_SIDE * PATCH_SIDE)
            .map(move |i| [x.saturating_add(i % PATCH_SIDE), z.saturating_add(i / PATCH_SIDE)])
    }
}

/// The position of a voxel column among the [columns](PatchKey::columns) of its patch.
#[inline]
pub(crate) fn column_index(x: i32, z: i32) -> usize {
    (z.rem_euclid(PATCH_SIDE) * PATCH_SIDE + x.rem_euclid(PATCH_SIDE)) as usize
}

/// Which 16³ voxels a chunk covers, counted in chunks. These are the chunks that are drawn, and not
/// those of navigation, which have another height.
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
        voxel.map(|v| v.div_euclid(PATCH_SIDE)).into()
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

/// A box of chunks, both corners included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ChunkBox {
    pub(crate) min: VoxelChunkKey,
    pub(crate) max: VoxelChunkKey,
}

impl ChunkBox {
    /// The chunks within `margin` voxels of the box between two voxels.
    pub(crate) fn of_voxels(corner: [i32; 3], other: [i32; 3], margin: i32) -> Result<Self> {
        Place::from(corner).checked().and(Place::from(other).checked())?;
        let min = [0, 1, 2].map(|axis| corner[axis].min(other[axis]) - margin);
        let max = [0, 1, 2].map(|axis| corner[axis].max(other[axis]) + margin);
        Ok(Self { min: VoxelChunkKey::containing(min), max: VoxelChunkKey::containing(max) })
    }

    /// A chunk, and those at most `chunks` from it on every axis.
    pub(crate) fn around(key: VoxelChunkKey, chunks: i32) -> Self {
        Self { min: key, max: key }.grown(chunks)
    }

    pub(crate) fn grown(self, chunks: i32) -> Self {
        let moved = |key, by: i32| <[i32; 3]>::from(key).map(|v| v.saturating_add(by)).into();
        Self { min: moved(self.min, -chunks), max: moved(self.max, chunks) }
    }

    pub(crate) fn contains(self, key: VoxelChunkKey) -> bool {
        self.covers(key.patch()) && (self.min.y..=self.max.y).contains(&key.y)
    }

    /// Whether any chunk of a patch is inside.
    pub(crate) fn covers(self, PatchKey { x, z }: PatchKey) -> bool {
        (self.min.x..=self.max.x).contains(&x) && (self.min.z..=self.max.z).contains(&z)
    }

    pub(crate) fn count(self) -> i128 {
        let Self { min, max } = self;
        [max.x - min.x, max.y - min.y, max.z - min.z].iter().map(|&v| i128::from(v + 1)).product()
    }

    pub(crate) fn chunks(self) -> impl Iterator<Item = VoxelChunkKey> {
        let Self { min, max } = self;
        let stack = move |x, z| (min.y..=max.y).map(move |y| VoxelChunkKey { x, y, z });
        (min.x..=max.x).flat_map(move |x| (min.z..=max.z).flat_map(move |z| stack(x, z)))
    }
}
