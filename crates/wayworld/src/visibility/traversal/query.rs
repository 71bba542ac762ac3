//! What a traversal is asked to do.

use crate::base::space::vector::sub;
use crate::level::terrain::{ChunkBox, VoxelChunkKey};
use crate::visibility::frustum::{Frustum, NEAR_PLANE, Plane, Vector, voxel_at};
use crate::visibility::range::HeightRange;
use crate::visibility::{ChunkMap, Occlusion, Openings};

/// A traversal for loading looks from the whole cube of this side that holds the eye. That loads a
/// little ahead, and one traversal serves until the eye leaves the cube.
const EYE_CUBE_VOXELS: usize = 2;

/// Which of the chunks that rays reach a traversal lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::visibility) enum TraversalKind {
    /// Those in which a ray may hit something.
    Draw,
    /// Those that are neither in memory nor known to be air.
    Load,
}

/// Everything that decides a traversal's result, apart from the chunks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::visibility) struct TraversalQuery {
    pub kind: TraversalKind,
    pub frustum: Frustum,
    /// Whether the eye is in an opaque voxel. Its chunk then hides nothing.
    pub is_eye_in_solid: bool,
    /// A second eye, whose view is added.
    pub fallback_eye: Option<Vector>,
    /// The traversal stays within these heights.
    pub height_limits: HeightRange,
}

impl TraversalQuery {
    /// The query for what this camera would see by turning round. An orthographic camera doesn't
    /// turn, so its view is widened by `margin_chunks` instead.
    pub(in crate::visibility) fn for_loading(self, margin_chunks: i32) -> Self {
        let mut query = Self { kind: TraversalKind::Load, height_limits: HeightRange::ALL, ..self };
        (query.frustum.occlusion, query.frustum.light) = (Occlusion::Off, None);
        if self.frustum.direction.is_some() {
            let widen = |plane: &mut Plane| plane.offset += f64::from(margin_chunks) * 16.0;
            query.frustum.planes[..NEAR_PLANE].iter_mut().flatten().for_each(widen);
        } else {
            let side = EYE_CUBE_VOXELS as f64;
            let middle = |eye: Vector| eye.map(|v| ((v / side).floor() + 0.5) * side);
            (query.frustum.eye, query.frustum.planes) = (middle(self.frustum.eye), [None; 6]);
            query.fallback_eye = self.fallback_eye.map(middle);
        }
        query
    }

    /// Whether any part of a box of voxels is in the frustum, from either eye.
    pub(in crate::visibility) fn touches(&self, min: Vector, max: Vector) -> bool {
        let is_in_view = |eye: Vector| self.frustum.touches_box(sub(min, eye), sub(max, eye));
        is_in_view(self.frustum.eye) || self.fallback_eye.is_some_and(is_in_view)
    }

    /// How far from the eye rays may start, in voxels on each axis.
    pub(super) fn eye_extent(&self) -> f64 {
        let is_cube = self.kind == TraversalKind::Load && self.frustum.direction.is_none();
        if is_cube { EYE_CUBE_VOXELS as f64 / 2.0 } else { 0.0 }
    }

    /// The openings by which rays can leave the eye's chunk, unless that chunk hides nothing.
    pub(super) fn eye_openings(&self, map: &ChunkMap) -> Option<Openings> {
        let corner = voxel_at(self.frustum.eye.map(|v| v - self.eye_extent()));
        let chunk = map.get(VoxelChunkKey::containing(corner)).filter(|_| !self.is_eye_in_solid)?;
        let side = if self.kind == TraversalKind::Load { EYE_CUBE_VOXELS } else { 1 };
        Some(Openings::from_within(chunk.opacity(), corner, side))
    }

    /// The box of chunks to traverse.
    pub(super) fn bounds(&self) -> ChunkBox {
        let mut bounds = ChunkBox::around(self.frustum.range.center, self.frustum.range.radius);
        bounds.min.y = bounds.min.y.max(self.height_limits.bottom);
        bounds.max.y = bounds.max.y.min(self.height_limits.top);
        bounds
    }
}
