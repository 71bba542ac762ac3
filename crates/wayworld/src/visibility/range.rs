//! Sets of chunks: a range of heights, and a sphere.

use std::ops::RangeInclusive;

use crate::level::terrain::{ChunkBox, PATCH_SIDE, Patch, PatchKey, TerrainInfo, VoxelChunkKey};

/// A range of chunk heights, both ends included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct HeightRange {
    pub(super) bottom: i32,
    pub(super) top: i32,
}

impl Default for HeightRange {
    fn default() -> Self {
        Self::NONE
    }
}

impl HeightRange {
    pub(super) const NONE: Self = Self { bottom: i32::MAX, top: i32::MIN };
    pub(super) const ALL: Self = Self { bottom: i32::MIN, top: i32::MAX };

    pub(super) fn at(y: i32) -> Self {
        Self { bottom: y, top: y }
    }

    /// From the first to the last of some heights, which must be in ascending order.
    pub(super) fn spanning(mut heights: impl DoubleEndedIterator<Item = i32>) -> Self {
        let Some(bottom) = heights.next() else { return Self::NONE };
        Self { bottom, top: heights.next_back().unwrap_or(bottom) }
    }

    pub(super) fn of(chunks: ChunkBox) -> Self {
        Self { bottom: chunks.min.y, top: chunks.max.y }
    }

    /// The chunk heights that a patch's spans reach. Outside them it has only air.
    pub(super) fn of_patch(patch: &Patch, info: &TerrainInfo) -> Self {
        patch.spans().iter().fold(Self::NONE, |all, span| {
            let [bottom, top] = [span.bottom, span.top - 1].map(|step| chunk_height(step, info));
            all.union(Self { bottom, top })
        })
    }

    pub(super) fn is_empty(self) -> bool {
        self.bottom > self.top
    }

    pub(super) fn iter(self) -> RangeInclusive<i32> {
        self.bottom..=self.top
    }

    pub(super) fn contains(self, y: i32) -> bool {
        self.bottom <= y && y <= self.top
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { bottom: self.bottom.min(other.bottom), top: self.top.max(other.top) }
    }

    pub(super) fn intersection(self, other: Self) -> Self {
        Self { bottom: self.bottom.max(other.bottom), top: self.top.min(other.top) }
    }
}

/// The height of the chunk that holds a height step.
pub(super) fn chunk_height(step: i32, info: &TerrainInfo) -> i32 {
    step.div_euclid(i32::from(info.steps_per_voxel().max(1)) * PATCH_SIDE)
}

/// A camera's range: the chunks that come nearer than `radius` chunks to any point of the
/// chunk at `center`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct ChunkSphere {
    pub(super) center: VoxelChunkKey,
    pub(super) radius: i32,
}

impl ChunkSphere {
    pub(super) fn contains(self, key: VoxelChunkKey) -> bool {
        gap_squared(key.y, self.center.y) < self.vertical_squared(key.patch())
    }

    /// Whether any chunk of a patch is inside.
    pub(super) fn covers(self, patch: PatchKey) -> bool {
        self.vertical_squared(patch) > 0
    }

    /// The heights at which a patch is inside.
    pub(super) fn heights(self, patch: PatchKey) -> HeightRange {
        let vertical_squared = self.vertical_squared(patch);
        if vertical_squared <= 0 {
            return HeightRange::NONE;
        }
        let half = ((vertical_squared - 1) as f32).sqrt() as i32 + 1;
        HeightRange { bottom: self.center.y - half, top: self.center.y + half }
    }

    pub(super) fn grown(self, chunks: i32) -> Self {
        Self { radius: self.radius + chunks, ..self }
    }

    pub(super) fn patches(self) -> impl Iterator<Item = PatchKey> {
        let around = move |at: i32| at - self.radius..=at + self.radius;
        let row = move |z| around(self.center.x).map(move |x| PatchKey { x, z });
        around(self.center.z).flat_map(row).filter(move |&patch| self.covers(patch))
    }

    pub(super) fn distance_squared(self, key: VoxelChunkKey) -> i64 {
        let VoxelChunkKey { x, y, z } = self.center;
        [key.x - x, key.y - y, key.z - z].iter().map(|&v| i64::from(v).pow(2)).sum()
    }

    /// The square of how far the sphere reaches up and down at a patch. Not positive outside it.
    #[inline]
    fn vertical_squared(self, patch: PatchKey) -> i64 {
        i64::from(self.radius).pow(2)
            - gap_squared(patch.x, self.center.x)
            - gap_squared(patch.z, self.center.z)
    }
}

/// The square of how many chunks lie between two coordinates.
#[inline]
fn gap_squared(a: i32, b: i32) -> i64 {
    i64::from(a.abs_diff(b).saturating_sub(1).min(1 << 30)).pow(2)
}
