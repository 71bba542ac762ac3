//! Collects the chunks that a traversal finds, and sorts them from front to back.

use std::hint::select_unpredictable;

use super::query::TraversalQuery;
use crate::base::space::vector::dot;
use crate::level::terrain::{ChunkBox, PatchKey, VoxelChunkKey};
use crate::visibility::Face;
use crate::visibility::frustum::{Frustum, chunk_at};
use crate::visibility::height_table::HeightTable;
use crate::visibility::range::{ChunkSphere, HeightRange};

#[derive(Debug, Default)]
pub(super) struct TraversalResults {
    pub(super) chunks: Vec<VoxelChunkKey>,
    /// A bit for each chunk of the cube around the camera's range, all 0 between traversals.
    /// Octants overlap, so this is needed to drop repeats.
    listed: Vec<u64>,
    /// That cube's least chunk, and its side in chunks.
    corner: [i32; 3],
    side: usize,
    /// For each patch of that cube, how far the range reaches up and down, or -1.
    half_heights: Vec<i16>,
    /// The chunks that rays may have reached. A change elsewhere leaves the result as it is.
    pub(super) reached: HeightTable,
    height_limits: HeightRange,
    /// All heights below `height_limits`, and all above. Each is empty unless a ray may get there.
    pub(super) open_below: HeightRange,
    pub(super) open_above: HeightRange,
    /// The chunks as they were found, each with room for its bucket in the sort.
    unsorted: Vec<(VoxelChunkKey, u32)>,
    bucket_starts: Vec<u32>,
}

impl TraversalResults {
    pub(super) fn begin(&mut self, query: &TraversalQuery) {
        let (frustum, range) = (&query.frustum, query.frustum.range);
        if self.side != 2 * range.radius as usize + 1 {
            let range = ChunkSphere { center: [0; 3].into(), ..range };
            let around = || -range.radius..=range.radius;
            let patches = around().flat_map(|z| around().map(move |x| PatchKey { x, z }));
            self.half_heights =
                patches.map(|patch| range.heights(patch).top.max(-1) as i16).collect();
        }
        self.corner = <[i32; 3]>::from(range.center).map(|v| v - range.radius);
        self.side = 2 * range.radius as usize + 1;
        self.listed.resize(self.listed.len().max(self.side.pow(3).div_ceil(64)), 0);
        self.unsorted.clear();
        self.reached.reset(range);

        (self.open_below, self.open_above) = (HeightRange::NONE, HeightRange::NONE);
        self.height_limits = query.height_limits;
        // Rays that come from outside the range may do so at any height.
        let is_any_height = frustum.direction.is_some() || query.height_limits.is_empty();
        for eye in [Some(frustum.eye), query.fallback_eye].into_iter().flatten().map(chunk_at) {
            let is_any_height =
                is_any_height || !ChunkBox::around(range.center, range.radius).contains(eye);
            if is_any_height || eye.y < query.height_limits.bottom {
                self.note_escape(Face::NegY);
            }
            if is_any_height || eye.y > query.height_limits.top {
                self.note_escape(Face::PosY);
            }
        }
    }

    /// The heights at which a patch is in the camera's range.
    #[inline(always)]
    pub(super) fn in_range(&self, patch: PatchKey) -> HeightRange {
        let [x, y, z] = self.corner;
        let index = (patch.z - z) as usize * self.side + (patch.x - x) as usize;
        let half = i32::from(self.half_heights[index]);
        let middle = y + self.side as i32 / 2;
        HeightRange { bottom: middle - half, top: middle + half }
    }

    /// Adds `key` if `is_found`. It always pushes and then truncates, to avoid an unpredictable
    /// branch.
    #[inline(always)]
    pub(super) fn add_if(&mut self, is_found: bool, key: VoxelChunkKey) {
        self.unsorted.push((key, 0));
        self.unsorted.truncate(self.unsorted.len() - usize::from(!is_found));
    }

    /// Notes that rays have reached two chunks of one patch, and maybe those between.
    #[inline(always)]
    pub(super) fn note_reached(&mut self, a: VoxelChunkKey, b: VoxelChunkKey) {
        self.reached.add(a.patch(), HeightRange { bottom: a.y.min(b.y), top: a.y.max(b.y) });
    }

    /// Notes that rays have left the height limits by their top or their bottom.
    #[inline(always)]
    pub(super) fn note_escape(&mut self, by: Face) {
        let HeightRange { bottom, top } = self.height_limits;
        match by.is_positive() {
            true => {
                self.open_above = HeightRange { bottom: top.saturating_add(1), ..HeightRange::ALL }
            }
            false => {
                self.open_below = HeightRange { top: bottom.saturating_sub(1), ..HeightRange::ALL }
            }
        }
    }

    /// Lists the chunks once each, so that none hides an earlier one.
    pub(super) fn finish(&mut self, frustum: &Frustum) {
        self.sort_by_distance(chunk_at(frustum.eye).into());
        if let Some(direction) = frustum.direction {
            let [x, y, z] = self.corner;
            let depth = |key: &VoxelChunkKey| {
                dot(direction, [key.x - x, key.y - y, key.z - z].map(f64::from))
            };
            self.chunks.sort_unstable_by(|a, b| depth(a).total_cmp(&depth(b)).then(a.cmp(b)));
        }
    }

    /// A counting sort by Manhattan distance from the eye's chunk. That distance never falls along
    /// a ray. Repeats go to a last bucket, which is cut off.
    fn sort_by_distance(&mut self, eye: [i32; 3]) {
        let Self { chunks, listed, corner, side, unsorted, bucket_starts, .. } = self;
        let (corner, side) = (*corner, *side);
        let eye = [0, 1, 2].map(|a| eye[a].clamp(corner[a], corner[a] + side as i32 - 1));
        let bit = |key: &VoxelChunkKey| {
            let from_corner = |at: i32, axis: usize| (at - corner[axis]) as usize;
            (from_corner(key.z, 2) * side + from_corner(key.x, 0)) * side + from_corner(key.y, 1)
        };
        let repeats_bucket = 3 * side;
        bucket_starts.clear();
        bucket_starts.resize(repeats_bucket + 1, 0);
        let mut most = 0;
        for (key, bucket) in unsorted.iter_mut() {
            let (word, mask) = (&mut listed[bit(key) / 64], 1 << (bit(key) % 64));
            let steps = key.x.abs_diff(eye[0]) + key.y.abs_diff(eye[1]) + key.z.abs_diff(eye[2]);
            *bucket = select_unpredictable(*word & mask == 0, steps, repeats_bucket as u32);
            *word |= mask;
            bucket_starts[*bucket as usize] += 1;
            most = most.max(steps as usize);
        }
        let mut count = 0;
        for bucket in &mut bucket_starts[..=most] {
            count += std::mem::replace(bucket, count);
        }
        bucket_starts[repeats_bucket] = count;
        chunks.resize(unsorted.len(), eye.into());
        for (key, bucket) in unsorted.iter() {
            listed[bit(key) / 64] = 0;
            chunks[bucket_starts[*bucket as usize] as usize] = *key;
            bucket_starts[*bucket as usize] += 1;
        }
        chunks.truncate(count as usize);
    }
}
