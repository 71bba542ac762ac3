//! A set of chunks within a camera's range, as one range of heights for each patch.

use super::range::{ChunkSphere, HeightRange};
use crate::level::terrain::{ChunkBox, PatchKey, VoxelChunkKey};

#[derive(Debug, Default)]
pub(super) struct HeightTable {
    /// The `[x, z]` of the first patch of the square around the range, and that square's side.
    corner: [i32; 2],
    side: usize,
    /// Row by row.
    heights: Vec<HeightRange>,
}

impl HeightTable {
    /// Empties the set, and moves it to a range.
    pub(super) fn reset(&mut self, range: ChunkSphere) {
        self.corner = [range.center.x, range.center.z].map(|v| v - range.radius);
        self.side = 2 * range.radius as usize + 1;
        self.heights.clear();
        self.heights.resize(self.side * self.side, HeightRange::NONE);
    }

    /// Widens a patch's range to include `heights`. Ignores a patch outside the table.
    #[inline(always)]
    pub(super) fn add(&mut self, patch: PatchKey, heights: HeightRange) {
        if let Some(index) = self.index(patch) {
            self.heights[index] = self.heights[index].union(heights);
        }
    }

    pub(super) fn get(&self, patch: PatchKey) -> HeightRange {
        self.index(patch).map_or(HeightRange::NONE, |index| self.heights[index])
    }

    pub(super) fn contains(&self, key: VoxelChunkKey) -> bool {
        self.get(key.patch()).contains(key.y)
    }

    /// The patches of a box that are in the table, whether or not they have any heights.
    pub(super) fn patches_in(&self, bounds: ChunkBox) -> impl Iterator<Item = PatchKey> {
        let last = self.side as i32 - 1;
        let [x, z] = self.corner;
        let xs = bounds.min.x.max(x)..=bounds.max.x.min(x + last);
        let zs = bounds.min.z.max(z)..=bounds.max.z.min(z + last);
        zs.flat_map(move |z| xs.clone().map(move |x| PatchKey { x, z }))
    }

    /// Every patch that has any heights, row by row.
    pub(super) fn iter(&self) -> impl Iterator<Item = (PatchKey, HeightRange)> {
        let ([x, z], side) = (self.corner, self.side);
        let patch =
            move |at: usize| PatchKey { x: x + (at % side) as i32, z: z + (at / side) as i32 };
        let filled = self.heights.iter().enumerate().filter(|(_, heights)| !heights.is_empty());
        filled.map(move |(at, &heights)| (patch(at), heights))
    }

    #[inline(always)]
    fn index(&self, patch: PatchKey) -> Option<usize> {
        let x = patch.x.wrapping_sub(self.corner[0]) as u32 as usize;
        let z = patch.z.wrapping_sub(self.corner[1]) as u32 as usize;
        (x < self.side && z < self.side).then(|| z * self.side + x)
    }
}
