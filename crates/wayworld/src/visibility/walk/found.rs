//! What a walk has come upon.

use std::hint::select_unpredictable;

use crate::level::terrain::{PatchKey, VoxelChunkKey};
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
    /// For each patch of that cube, how far the zone reaches up and down, or -1.
    halves: Vec<i16>,
    /// The parts of patches that rays have reached.
    reached: Vec<(PatchKey, Heights)>,
    /// Each with room for its rank.
    unsorted: Vec<(VoxelChunkKey, u32)>,
    ranks: Vec<u32>,
}

impl Found {
    pub(super) fn begin(&mut self, zone: Zone) {
        if self.side != 2 * zone.radius as usize + 1 {
            let zone = Zone { center: [0; 3].into(), ..zone };
            let around = || -zone.radius..=zone.radius;
            let patches = around().flat_map(|z| around().map(move |x| PatchKey { x, z }));
            self.halves = patches.map(|patch| zone.heights(patch).top.max(-1) as i16).collect();
        }
        self.corner = <[i32; 3]>::from(zone.center).map(|v| v - zone.radius);
        self.side = 2 * zone.radius as usize + 1;
        self.listed.resize(self.listed.len().max(self.side.pow(3).div_ceil(64)), 0);
        self.unsorted.clear();
        self.reached.clear();
    }

    /// The part of a patch that is in the zone.
    #[inline(always)]
    pub(super) fn in_zone(&self, patch: PatchKey) -> Heights {
        let [x, y, z] = self.corner;
        let half =
            i32::from(self.halves[(patch.z - z) as usize * self.side + (patch.x - x) as usize]);
        let middle = y + self.side as i32 / 2;
        Heights { bottom: middle - half, top: middle + half }
    }

    #[inline(always)]
    pub(super) fn add_if(&mut self, is_found: bool, key: VoxelChunkKey) {
        self.unsorted.push((key, 0));
        self.unsorted.truncate(self.unsorted.len() - usize::from(!is_found));
    }

    /// Notes that rays have reached two chunks of one patch, and maybe those between.
    #[inline(always)]
    pub(super) fn reach(&mut self, [a, b]: [VoxelChunkKey; 2]) {
        self.reached.push((a.patch(), Heights { bottom: a.y.min(b.y), top: a.y.max(b.y) }));
    }

    pub(super) fn has_reached(&self, key: VoxelChunkKey) -> bool {
        self.reached.iter().any(|&(patch, heights)| patch == key.patch() && heights.contains(key.y))
    }

    /// Lists the chunks once each, so that none hides an earlier one.
    pub(super) fn finish(&mut self, frustum: &Frustum) {
        self.sort_by_steps(chunk_at(frustum.eye).into());
        if let Some(direction) = frustum.direction {
            let [x, y, z] = self.corner;
            let depth = |key: &VoxelChunkKey| {
                dot(direction, [key.x - x, key.y - y, key.z - z].map(f64::from))
            };
            self.chunks.sort_unstable_by(|a, b| depth(a).total_cmp(&depth(b)).then(a.cmp(b)));
        }
    }

    /// A counting sort by the steps from the eye's chunk, which drops repeats.
    fn sort_by_steps(&mut self, eye: [i32; 3]) {
        let Self { chunks, listed, corner, side, unsorted, ranks, .. } = self;
        let (corner, side) = (*corner, *side);
        let eye = [0, 1, 2].map(|a| eye[a].clamp(corner[a], corner[a] + side as i32 - 1));
        let bit = |key: &VoxelChunkKey| {
            let from_corner = |at: i32, axis: usize| (at - corner[axis]) as usize;
            (from_corner(key.z, 2) * side + from_corner(key.x, 0)) * side + from_corner(key.y, 1)
        };
        let repeat = 3 * side;
        ranks.clear();
        ranks.resize(repeat + 1, 0);
        let mut most = 0;
        for (key, rank) in unsorted.iter_mut() {
            let (word, mask) = (&mut listed[bit(key) / 64], 1 << (bit(key) % 64));
            let steps = key.x.abs_diff(eye[0]) + key.y.abs_diff(eye[1]) + key.z.abs_diff(eye[2]);
            *rank = select_unpredictable(*word & mask == 0, steps, repeat as u32);
            *word |= mask;
            ranks[*rank as usize] += 1;
            most = most.max(steps as usize);
        }
        let mut count = 0;
        for rank in &mut ranks[..=most] {
            count += std::mem::replace(rank, count);
        }
        ranks[repeat] = count;
        chunks.resize(unsorted.len(), eye.into());
        for (key, rank) in unsorted.iter() {
            listed[bit(key) / 64] = 0;
            chunks[ranks[*rank as usize] as usize] = *key;
            ranks[*rank as usize] += 1;
        }
        chunks.truncate(count as usize);
    }
}
