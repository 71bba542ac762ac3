//! Finds the chunks that can cast a directional light's shadow on what a camera sees.
//!
//! The *receivers* are the chunks that sight may reach. Air counts, as props and agents stand in
//! it. The *volume* is the receivers, swept towards the light as far as the camera's range goes.
//! Every chunk of the volume is a caster, even in the shadow of another. So a shadow map of the
//! casters is right for every receiver, whichever side of a triangle the renderer draws.

use super::ChunkMap;
use super::frustum::Vector;
use super::height_table::HeightTable;
use super::map::MapVersion;
use super::range::{ChunkSphere, HeightRange};
use crate::level::terrain::{ChunkBox, PatchKey, VoxelChunkKey};

/// A patch that the rays from a chunk towards the light cross, and the heights at which they do.
/// Both are offsets from that chunk.
#[derive(Clone, Copy, Debug)]
struct Step {
    patch: PatchKey,
    heights: HeightRange,
}

#[derive(Debug, Default)]
pub(super) struct ShadowVolume {
    /// The swept volume. It is not clipped to `range`.
    volume: HeightTable,
    /// `None` without a light.
    range: Option<ChunkSphere>,
    steps: Vec<Step>,
    pub(super) casters: Vec<VoxelChunkKey>,
    /// The version of the map that `casters` were listed from.
    listed: Option<MapVersion>,
}

impl ShadowVolume {
    pub(super) fn clear(&mut self) {
        (self.range, self.listed) = (None, None);
        self.casters.clear();
    }

    /// Sweeps the receivers of each patch in range. `light` is the direction in which the light
    /// travels.
    pub(super) fn sweep(
        &mut self,
        light: Vector,
        range: ChunkSphere,
        receivers: impl Fn(PatchKey) -> HeightRange,
    ) {
        (self.range, self.listed) = (Some(range), None);
        self.volume.reset(range);
        self.find_steps(light.map(|v| -v), 2 * range.radius);
        for patch in range.patches() {
            let from = receivers(patch);
            if from.is_empty() {
                continue;
            }
            for step in &self.steps {
                let heights = HeightRange {
                    bottom: from.bottom + step.heights.bottom,
                    top: from.top + step.heights.top,
                };
                self.volume.add(
                    PatchKey { x: patch.x + step.patch.x, z: patch.z + step.patch.z },
                    heights,
                );
            }
        }
    }

    /// Lists the casters, unless the last list still holds. Returns whether it listed them.
    pub(super) fn refresh(&mut self, map: &ChunkMap) -> bool {
        let holds = |version| map.is_unchanged_since(version, |key| self.volume.contains(key));
        let is_stale = self.range.is_some() && !self.listed.as_ref().is_some_and(holds);
        self.listed = Some(map.version());
        if is_stale {
            let mut casters = std::mem::take(&mut self.casters);
            casters.clear();
            for (patch, heights) in self.columns() {
                let stack = map.stacks.get(patch);
                let is_drawable = |&y: &i32| stack.get(y).is_some_and(|chunk| chunk.is_drawable);
                let heights = heights.intersection(stack.resident).iter().filter(is_drawable);
                casters.extend(heights.map(|y| patch.at(y)));
            }
            self.casters = casters;
        }
        is_stale
    }

    /// The chunks of the volume that are neither in memory nor known to be air.
    pub(super) fn missing(&self, map: &ChunkMap) -> impl Iterator<Item = VoxelChunkKey> {
        self.columns().flat_map(|(patch, heights)| {
            let stack = map.stacks.get(patch);
            let heights = heights.intersection(stack.non_air).iter();
            heights.filter(move |&y| stack.get(y).is_none()).map(move |y| patch.at(y))
        })
    }

    /// Whether any chunk of a box is in the volume.
    pub(super) fn meets(&self, bounds: ChunkBox) -> bool {
        let Some(range) = self.range else { return false };
        self.volume.patches_in(bounds).any(|patch| {
            let heights = self.volume.get(patch).intersection(HeightRange::of(bounds));
            !heights.is_empty() && !heights.intersection(range.heights(patch)).is_empty()
        })
    }

    /// The part of the volume that is in range.
    fn columns(&self) -> impl Iterator<Item = (PatchKey, HeightRange)> {
        self.range.into_iter().flat_map(|range| {
            let within =
                move |(patch, heights)| (patch, range.heights(patch).intersection(heights));
            self.volume.iter().map(within)
        })
    }

    /// Finds the steps of rays in the direction `way`, up to `most` chunks on every axis.
    ///
    /// After a time `t`, rays from a chunk fill that chunk moved by `t * way`. So they are in the
    /// chunks that are less than 1 from `t * way` on every axis.
    fn find_steps(&mut self, way: Vector, most: i32) {
        let end = f64::from(most + 1) / way.iter().fold(0.0, |most, v| v.abs().max(most));
        let times = |axis: usize, chunks: i32| {
            let [start, end] = [chunks - 1, chunks + 1].map(|v| f64::from(v) / way[axis].abs());
            (start.max(0.0), end)
        };
        // Rays that never move on an axis stay in their own chunk, not in the next one too.
        let offsets = |axis: usize| 0..=if way[axis] == 0.0 { 0 } else { most };
        self.steps.clear();
        for (x, z) in offsets(0).flat_map(|x| offsets(2).map(move |z| (x, z))) {
            let ((x_start, x_end), (z_start, z_end)) = (times(0, x), times(2, z));
            let (start, end) = (x_start.max(z_start), x_end.min(z_end).min(end));
            if start < end {
                let (first, last) = (start * way[1], end * way[1]);
                let (bottom, top) = (first.min(last).floor() as i32, first.max(last).ceil() as i32);
                let patch =
                    PatchKey { x: x * way[0].signum() as i32, z: z * way[2].signum() as i32 };
                self.steps.push(Step { patch, heights: HeightRange { bottom, top } });
            }
        }
    }
}
