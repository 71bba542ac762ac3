//! The point that a camera's radius is measured from.

use super::Camera;
use super::frustum::Frustum;
use crate::Result;
use crate::level::terrain::PATCH_SIDE;

impl Camera {
    /// The middle of the chunk that its radius is measured from, in world units.
    pub(crate) fn center(&self, voxel_size: f64) -> Result<[f64; 3]> {
        let key = Frustum::new(self, voxel_size)?.zone.center;
        Ok([key.x, key.y, key.z].map(|v| (f64::from(v) + 0.5) * f64::from(PATCH_SIDE) * voxel_size))
    }
}
