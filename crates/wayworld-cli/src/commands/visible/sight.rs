//! What the parts of the picture are drawn from.

use wayworld::terrain::{Terrain, VoxelChunkKey};
use wayworld::visibility::Streamer;

use super::pose::{CameraPose, Vector};

/// A camera, once everything that it sees has been loaded.
pub(super) struct CameraView<'a> {
    pub(super) terrain: &'a dyn Terrain,
    pub(super) streamer: &'a Streamer,
    /// The chunks that were not culled.
    pub(super) drawn: &'a [VoxelChunkKey],
    /// The direction in which the light shines, if there is a light.
    pub(super) light: Option<Vector>,
    pub(super) casters: &'a [VoxelChunkKey],
    pub(super) pose: CameraPose,
    /// How far it sees, in chunks.
    pub(super) radius: i32,
}
