//! The picture's shadows. Only the camera's shadow casters cast them, so a missing one would show.

use std::array::from_fn;
use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use wayworld::terrain::VoxelChunkKey;
use wayworld::visibility::ChunkMap;

use super::pose::{Vector, unit};
use super::sight::CameraView;

/// The step between samples along a ray to the light, in voxels.
const STRIDE: f64 = 0.5;

pub(super) struct Shadows<'a> {
    map: &'a ChunkMap,
    casters: HashSet<VoxelChunkKey>,
    to_light: Vector,
    /// The number of steps along a ray, which is enough to cross the camera's range.
    strides: i32,
    is_shaded: RefCell<HashMap<[i32; 3], bool>>,
}

impl<'a> Shadows<'a> {
    /// `None` without a light.
    pub(super) fn of(sight: &CameraView<'a>) -> Option<Self> {
        Some(Self {
            map: sight.streamer.map(),
            casters: sight.casters.iter().copied().collect(),
            to_light: unit(sight.light?).map(|v| -v),
            strides: (f64::from(sight.radius + 1) * 32.0 / STRIDE) as i32,
            is_shaded: RefCell::default(),
        })
    }

    /// Whether the middle of the voxel that holds a point is in shadow.
    pub(super) fn covers(&self, point: Vector) -> bool {
        let voxel = point.map(|v| v.floor() as i32);
        let is_blocked = |stride: i32| {
            let along = |a: usize| 0.5 + self.to_light[a] * STRIDE * f64::from(stride);
            let at = from_fn(|a| voxel[a].saturating_add(along(a).floor() as i32));
            let key = VoxelChunkKey::containing(at);
            self.casters.contains(&key) && self.map.get(key).is_some_and(|it| it.opacity().get(at))
        };
        let mut known = self.is_shaded.borrow_mut();
        *known.entry(voxel).or_insert_with(|| (1..self.strides).any(is_blocked))
    }
}
