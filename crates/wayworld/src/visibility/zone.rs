//! The chunks within a radius.

use super::stack::Heights;
use crate::level::terrain::{PatchKey, VoxelChunkKey};

/// The chunks that come nearer than `radius` chunks to any point of the one at `center`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Zone {
    pub(super) center: VoxelChunkKey,
    pub(super) radius: i32,
}

impl Zone {
    pub(super) fn contains(self, key: VoxelChunkKey) -> bool {
        gap_squared(key.y, self.center.y) < self.room(key.patch())
    }

    pub(super) fn covers(self, patch: PatchKey) -> bool {
        self.room(patch) > 0
    }

    /// The part of a patch that is inside.
    pub(super) fn heights(self, patch: PatchKey) -> Heights {
        let room = self.room(patch);
        if room <= 0 {
            return Heights::NONE;
        }
        let half = ((room - 1) as f32).sqrt() as i32 + 1;
        Heights { bottom: self.center.y - half, top: self.center.y + half }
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

    /// What the horizontal gap leaves of the squared radius.
    #[inline]
    fn room(self, patch: PatchKey) -> i64 {
        i64::from(self.radius).pow(2)
            - gap_squared(patch.x, self.center.x)
            - gap_squared(patch.z, self.center.z)
    }
}

#[inline]
fn gap_squared(a: i32, b: i32) -> i64 {
    i64::from(a.abs_diff(b).saturating_sub(1).min(1 << 30)).pow(2)
}

/// Every chunk of a box, both corners included.
pub(super) fn chunks_between(
    min: VoxelChunkKey,
    max: VoxelChunkKey,
) -> impl Iterator<Item = VoxelChunkKey> {
    let stack = move |x, z| (min.y..=max.y).map(move |y| VoxelChunkKey { x, y, z });
    (min.x..=max.x).flat_map(move |x| (min.z..=max.z).flat_map(move |z| stack(x, z)))
}

/// A chunk and those at most `steps` from it on every axis.
pub(super) fn chunks_around(key: VoxelChunkKey, steps: i32) -> impl Iterator<Item = VoxelChunkKey> {
    let corner = |by: i32| [key.x, key.y, key.z].map(|v| v.saturating_add(by)).into();
    chunks_between(corner(-steps), corner(steps))
}
