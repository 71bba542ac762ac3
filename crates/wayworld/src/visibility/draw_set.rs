//! The chunks that one camera sees.

use super::frustum::{Frustum, Vector, length, sub, voxel_at};
use super::traversal::{Traversal, TraversalKind, TraversalQuery};
use super::{Camera, ChunkMap};
use crate::Result;
use crate::level::terrain::VoxelChunkKey;

/// An eye inside an opaque voxel also sees from where it last was in the open, if that is at most
/// this far away. That keeps the picture whole when a camera clips into a wall.
const FALLBACK_EYE_VOXELS: f64 = 32.0;

/// The chunks that a camera sees. Keep one for each camera: it caches the last result, and
/// reuses its memory.
#[derive(Debug, Default)]
pub struct DrawSet {
    pub(super) traversal: Traversal,
    /// Where the eye last was outside opaque voxels.
    last_in_the_open: Option<Vector>,
}

impl DrawSet {
    /// The chunks to draw, from front to back: none hides an earlier one.
    pub fn chunks(&self) -> &[VoxelChunkKey] {
        self.traversal.chunks()
    }

    /// What to traverse for a camera. Also remembers whether the eye is in the open.
    pub(super) fn query(&mut self, map: &ChunkMap, frustum: Frustum) -> TraversalQuery {
        let is_solid = |point: Vector| {
            let voxel = voxel_at(point);
            map.get(VoxelChunkKey::containing(voxel)).is_some_and(|it| it.opacity().get(voxel))
        };
        let is_eye_in_solid = frustum.direction.is_none() && is_solid(frustum.eye);
        if !is_eye_in_solid {
            self.last_in_the_open = frustum.direction.is_none().then_some(frustum.eye);
        }
        // An edit or a newly loaded chunk may have made the old position solid too.
        let is_usable =
            |&eye: &Vector| length(sub(eye, frustum.eye)) <= FALLBACK_EYE_VOXELS && !is_solid(eye);
        let fallback_eye = self.last_in_the_open.filter(|eye| is_eye_in_solid && is_usable(eye));
        TraversalQuery {
            kind: TraversalKind::Draw,
            frustum,
            is_eye_in_solid,
            fallback_eye,
            height_limits: map.drawable_heights(),
        }
    }
}

impl ChunkMap {
    /// Fills `set` with every chunk that a ray of the camera can hit first within its radius, and
    /// possibly a few more. Returns `false` if the last result was kept, because neither the camera
    /// nor a chunk that its rays reach has changed.
    ///
    /// # Errors
    /// The camera makes no sense or is out of range. The set is then unchanged.
    pub fn cull(&self, camera: &Camera, set: &mut DrawSet) -> Result<bool> {
        let query = set.query(self, Frustum::new(camera, self.voxel_size())?);
        Ok(set.traversal.refresh(self, &query))
    }
}
