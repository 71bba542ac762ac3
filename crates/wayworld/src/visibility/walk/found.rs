//! What a walk has come upon.

use crate::terrain::{PatchKey, VoxelChunkKey};
use crate::visibility::frustum::{Frustum, chunk_at, dot};
use crate::visibility::stack::Heights;
use crate::visibility::zone::Zone;

#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    pub(super) chunks: Vec<VoxelChunkKey>,
    /// A bit for each chunk of the cube around the zone, since octants overlap. Clear between walks.
    listed: Vec<u64>,
    corner: [i32; 3],
    side: usize,
    /// The parts of patches that rays have reached.
    reached: Vec<(PatchKey, Heights)>,
    unsorted: Vec<VoxelChunkKey>,
    ranks: Vec<u32>,
}

impl Found {
    pub(super) fn begin(&mut self, zone: Zone) {
        self.corner = <[i32; 3]>::from(zone.center).map(|v| v - zone.radius);
        self.side = 2 * zone.radius as usize + 1;
        self.listed.resize(self.listed.len().max(self.side.pow(3).div_ceil(64)), 0);
        self.unsorted.clear();
        self.reached.clear();
    }

    #[inline(always)]
    pub(super) fn add(&mut self, key: VoxelChunkKey) {
        let at = self.bit(key);
        let word = &mut self.listed[at / 64];
        if *word >> (at % 64) & 1 == 0 {
            *word |= 1 << (at % 64);
            self.unsorted.push(key);
        }
    }

    /// Notes that rays have reached two chunks of one patch, and maybe those between.
    #[inline(always)]
    pub(super) fn reach(&mut self, [a, b]: [VoxelChunkKey; 2]) {
        self.reached.push((a.patch(), Heights { bottom: a.y.min(b.y), top: a.y.max(b.y) }));
    }

    pub(super) fn has_reached(&self, key: VoxelChunkKey) -> bool {
        self.reached.iter().any(|&(patch, heights)| patch == key.patch() && heights.contains(key.y))
    }

    /// Lists the chunks so that none hides an earlier one.
    pub(super) fn finish(&mut self, frustum: &Frustum) {
        for index in 0..self.unsorted.len() {
            let at = self.bit(self.unsorted[index]);
            self.listed[at / 64] = 0;
        }
        self.chunks.clone_from(&self.unsorted);
        let Some(direction) = frustum.direction else {
            return self.sort_by_steps(chunk_at(frustum.eye).into());
        };
        let [x, y, z] = self.corner;
        let depth =
            |key: &VoxelChunkKey| dot(direction, [key.x - x, key.y - y, key.z - z].map(f64::from));
        self.chunks.sort_unstable_by(|a, b| depth(a).total_cmp(&depth(b)).then(a.cmp(b)));
    }

    /// A counting sort by the steps from the eye's chunk.
    fn sort_by_steps(&mut self, eye: [i32; 3]) {
        let last = self.side as i32 - 1;
        let [x, y, z] = [0, 1, 2].map(|a| eye[a].clamp(self.corner[a], self.corner[a] + last));
        let steps = |key: &VoxelChunkKey| {
            (key.x.abs_diff(x) + key.y.abs_diff(y) + key.z.abs_diff(z)) as usize
        };
        self.ranks.clear();
        self.ranks.resize(3 * self.side, 0);
        self.unsorted.iter().for_each(|key| self.ranks[steps(key) + 1] += 1);
        (1..self.ranks.len()).for_each(|at| self.ranks[at] += self.ranks[at - 1]);
        for key in &self.unsorted {
            let rank = &mut self.ranks[steps(key)];
            self.chunks[*rank as usize] = *key;
            *rank += 1;
        }
    }

    #[inline(always)]
    fn bit(&self, key: VoxelChunkKey) -> usize {
        let [x, y, z] = self.corner;
        let [x, y, z] = [key.x - x, key.y - y, key.z - z].map(|v| v as usize);
        (z * self.side + x) * self.side + y
    }
}
