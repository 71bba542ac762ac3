//! What one camera sees.

use std::array::from_fn;

use super::frustum::{Frustum, PADDING, Vector, chunk_at, length, voxel_at};
use super::occlusion::OcclusionBuffer;
use super::range::HeightRange;
use super::shadow::ShadowVolume;
use super::traversal::{Traversal, TraversalKind, TraversalQuery};
use super::{Camera, ChunkMap};
use crate::Result;
use crate::base::space::vector::sub;
use crate::level::terrain::{ChunkBox, PatchKey, VoxelChunkKey};

/// An eye inside an opaque voxel also sees from where it last was in the open, if that is at most
/// this far away. That keeps the picture whole when a camera clips into a wall.
const FALLBACK_EYE_VOXELS: f64 = 32.0;

/// What a camera sees. Keep one for each camera: it caches the last result, and reuses its memory.
#[derive(Debug, Default)]
pub struct DrawSet {
    traversal: Traversal,
    occlusion: OcclusionBuffer,
    pub(super) shadow: ShadowVolume,
    /// The voxel size of the map that was last culled.
    voxel_size: f64,
    /// Where the eye last was outside opaque voxels.
    last_in_the_open: Option<Vector>,
}

impl DrawSet {
    /// The chunks to draw, from front to back: none hides an earlier one.
    pub fn chunks(&self) -> &[VoxelChunkKey] {
        self.traversal.chunks()
    }

    /// Whether the camera may see any part of the box between two corners, in world units. It can
    /// be wrong only by saying yes. If it says no, the whole box is out of view, out of range or
    /// behind opaque voxels.
    ///
    /// Cull props and agents with this rather than by their chunk, since a tree can show over the
    /// hill that hides its ground. A box with a NaN in it counts as seen.
    pub fn sees(&self, corner: [f64; 3], other: [f64; 3]) -> bool {
        self.in_voxels(corner, other).is_none_or(|[min, max]| self.sees_voxels(min, max))
    }

    /// The chunks to draw into the shadow map of the camera's [light](Camera::with_light): all in
    /// range that may be between the light and anything that the camera sees. None without a light.
    pub fn shadow_casters(&self) -> &[VoxelChunkKey] {
        &self.shadow.casters
    }

    /// Whether something in a box may cast that light's shadow on anything that the camera sees.
    /// The box is as for [`sees`](Self::sees).
    pub fn sees_shadow_of(&self, corner: [f64; 3], other: [f64; 3]) -> bool {
        self.in_voxels(corner, other)
            .is_none_or(|[min, max]| self.shadow.meets(chunks_of(min, max)))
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

    /// Culls, unless the cached result still holds. Returns whether anything was recomputed.
    pub(super) fn refresh(&mut self, map: &ChunkMap, query: &TraversalQuery) -> bool {
        let has_traversed = self.traversal.refresh(map, query);
        if has_traversed {
            self.voxel_size = map.voxel_size();
            self.occlusion.begin(query);
            self.traversal.retain(|&key| self.occlusion.add(map, key));
            let mut shadow = std::mem::take(&mut self.shadow);
            match query.frustum.light {
                Some(light) => {
                    shadow.sweep(light, query.frustum.range, |at| self.seen_heights(query, at))
                }
                None => shadow.clear(),
            }
            self.shadow = shadow;
        }
        self.shadow.refresh(map) | has_traversed
    }

    /// The least and the greatest corner of a box, unless it has a NaN.
    fn in_voxels(&self, corner: Vector, other: Vector) -> Option<[Vector; 2]> {
        let ends =
            [f64::min, f64::max].map(|end| from_fn(|a| end(corner[a], other[a]) / self.voxel_size));
        (!corner.iter().chain(&other).any(|v| v.is_nan())).then_some(ends)
    }

    fn sees_voxels(&self, min: Vector, max: Vector) -> bool {
        let Some(query) = self.traversal.query() else { return false };
        // Only the part in the cube around the range counts, which also keeps the numbers small.
        let [least, greatest] =
            corners_of(ChunkBox::around(query.frustum.range.center, query.frustum.range.radius));
        let min: Vector = from_fn(|a| min[a].max(least[a]));
        let max: Vector = from_fn(|a| max[a].min(greatest[a]));
        (0..3).all(|a| min[a] <= max[a])
            && query.touches(min, max)
            && self.traversal.reaches(chunks_of(min, max))
            && self.occlusion.sees(min, max)
    }

    /// From the lowest chunk of a patch that may be seen to the highest, air included.
    fn seen_heights(&self, query: &TraversalQuery, patch: PatchKey) -> HeightRange {
        let corners =
            |bottom, top| corners_of(ChunkBox { min: patch.at(bottom), max: patch.at(top) });
        let is_seen = |&y: &i32| {
            let [min, max] = corners(y, y);
            query.touches(min, max) && self.occlusion.sees(min, max)
        };
        let reached = self.traversal.reached_heights(patch).into_iter().filter(|it| !it.is_empty());
        let reached = reached.fold(HeightRange::NONE, HeightRange::union);
        let is_in_view = !reached.is_empty() && {
            let [min, max] = corners(reached.bottom, reached.top);
            query.touches(min, max)
        };
        if is_in_view {
            HeightRange::spanning(reached.iter().filter(is_seen))
        } else {
            HeightRange::NONE
        }
    }
}

/// The least and the greatest corner of a box of chunks, in voxels.
fn corners_of(chunks: ChunkBox) -> [Vector; 2] {
    let corner =
        |key: VoxelChunkKey, by: i32| [key.x, key.y, key.z].map(|v| f64::from(v + by) * 16.0);
    [corner(chunks.min, 0), corner(chunks.max, 1)]
}

/// The chunks that a box of voxels touches.
fn chunks_of(min: Vector, max: Vector) -> ChunkBox {
    ChunkBox { min: chunk_at(min.map(|v| v - PADDING)), max: chunk_at(max.map(|v| v + PADDING)) }
}

impl ChunkMap {
    /// Fills `set` with every chunk that a ray of the camera can hit first within its radius, and
    /// possibly a few more. Returns `false` if the last result was kept, because neither the camera
    /// nor any chunk that the view or the shadow volume reaches has changed.
    ///
    /// # Errors
    /// The camera makes no sense or is out of range. The set is then unchanged.
    pub fn cull(&self, camera: &Camera, set: &mut DrawSet) -> Result<bool> {
        let query = set.query(self, Frustum::new(camera, self.voxel_size())?);
        Ok(set.refresh(self, &query))
    }
}
