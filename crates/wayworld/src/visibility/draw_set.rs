//! The chunks that one camera sees.

use super::frustum::{Frustum, Vector, length, sub, voxel_at};
use super::walk::{Goal, Plan, Walk};
use super::{Camera, ChunkMap};
use crate::Result;
use crate::level::terrain::VoxelChunkKey;

/// How far, in voxels, a buried eye may be from where it was last in the open and still use it.
const REFUGE_RANGE: f64 = 32.0;

/// The chunks that a camera sees. Keep one for each camera: it holds the last result and the
/// walk's memory.
#[derive(Clone, Debug, Default)]
pub struct DrawSet {
    walk: Walk,
    /// Where the eye last was outside opaque voxels.
    last_in_the_open: Option<Vector>,
}

impl DrawSet {
    /// The chunks to draw, from front to back: none hides an earlier one.
    pub fn chunks(&self) -> &[VoxelChunkKey] {
        self.walk.chunks()
    }

    pub(super) fn plan(&mut self, map: &ChunkMap, frustum: Frustum) -> Plan {
        let voxel = voxel_at(frustum.eye);
        let chunk = map.get(VoxelChunkKey::containing(voxel));
        let is_buried =
            frustum.direction.is_none() && chunk.is_some_and(|chunk| chunk.opacity().get(voxel));
        if !is_buried {
            self.last_in_the_open = frustum.direction.is_none().then_some(frustum.eye);
        }
        // The voxel may have been filled, or have arrived, since.
        let is_usable = |&eye: &Vector| {
            let voxel = voxel_at(eye);
            length(sub(eye, frustum.eye)) <= REFUGE_RANGE
                && map.get(VoxelChunkKey::containing(voxel)).is_none_or(|c| !c.opacity().get(voxel))
        };
        let refuge = self.last_in_the_open.filter(|eye| is_buried && is_usable(eye));
        Plan { goal: Goal::Draw, frustum, is_buried, refuge, band: map.band() }
    }

    pub(super) fn refresh(&mut self, map: &ChunkMap, plan: &Plan) -> bool {
        self.walk.refresh(map, plan)
    }
}

impl ChunkMap {
    /// Fills `set` with every chunk that a ray of the camera can hit first within its radius, and
    /// some that none does. Gives `false` if the last result was kept, since neither the camera nor
    /// a chunk that its rays reach has changed.
    ///
    /// # Errors
    /// The camera makes no sense or is out of range. The set is then as it was.
    pub fn cull(&self, camera: &Camera, set: &mut DrawSet) -> Result<bool> {
        let plan = set.plan(self, Frustum::new(camera, self.voxel_size())?);
        Ok(set.refresh(self, &plan))
    }
}
