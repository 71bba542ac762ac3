//! What a streamer keeps in memory.

use super::holds::Holds;
use super::observers::ObserverSet;
use crate::level::terrain::VoxelChunkKey;

/// Everything that wants chunks in memory.
#[derive(Debug)]
pub(super) struct ChunkDemand {
    pub(super) observers: ObserverSet,
    pub(super) holds: Holds,
}

impl ChunkDemand {
    pub(super) fn keeps(&self, key: VoxelChunkKey) -> bool {
        self.observers.keeps(key) || self.holds.keeps(key)
    }
}
