//! What a streamer reports.

use std::collections::VecDeque;

use crate::Error;
use crate::base::space::Mark;
use crate::level::terrain::{PatchKey, VoxelChunkKey};
use crate::visibility::Subject;

pub(super) type ChunkEvents = VecDeque<ChunkEvent>;

/// Names a camera for which a [`Streamer`](super::Streamer) loads and culls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Observer {
    pub(super) serial: u64,
    pub(super) mark: Mark,
}

/// A change in a [`Streamer`](super::Streamer). A chunk is loaded before it is shown, and hidden
/// before it is unloaded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ChunkEvent {
    /// A chunk is in memory. Air above and below all of a patch's voxels need not be loaded.
    Loaded(VoxelChunkKey),
    /// An edit has changed a chunk in memory.
    Changed(VoxelChunkKey),
    /// The voxels beside a chunk have arrived or changed, so its mesh is out of date.
    BorderChanged(VoxelChunkKey),
    /// A chunk has left memory.
    Unloaded(VoxelChunkKey),
    /// A chunk has joined an observer's draw set.
    Shown(Observer, VoxelChunkKey),
    /// A chunk has left an observer's draw set.
    Hidden(Observer, VoxelChunkKey),
    /// A map tile has arrived, or an edit has changed it.
    TileLoaded(PatchKey),
    /// A map tile has left memory.
    TileUnloaded(PatchKey),
    /// The answer to [`find_ground`](super::Streamer::find_ground): the point on top of the
    /// column's highest solid, in world units, or `None` if the column has no solid.
    GroundFound(Observer, Option<[f64; 3]>),
    /// A request has failed or timed out. It is made again later, if it is still wanted.
    Failed(Subject, Error),
}

/// A streamer's statistics.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SightStats {
    /// Chunks in memory.
    pub chunks: usize,
    /// Map tiles in memory.
    pub tiles: usize,
    /// Chunks in the draw sets of all observers together.
    pub drawn: usize,
    /// Chunks, columns and tiles that were wanted and not in memory at the last update, counted
    /// once for each observer. It is 0 when loading has settled.
    pub missing: usize,
    /// Requests that are neither answered nor cancelled.
    pub in_flight: usize,
    /// Requests made so far.
    pub requested: u64,
    /// Requests cancelled so far.
    pub cancelled: u64,
    /// Requests that have failed or timed out so far.
    pub failed: u64,
    /// Chunks loaded so far.
    pub loaded: u64,
    /// Chunks unloaded so far.
    pub unloaded: u64,
}
