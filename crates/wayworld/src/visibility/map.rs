//! The chunks in memory.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::Chunk;
use super::range::HeightRange;
use super::stack::{ChunkStacks, ChunkSummary};
use crate::base::space::MAX_COORDINATE;
use crate::base::space::hash::FastMap;
use crate::level::terrain::{MaterialId, PATCH_SIDE, TerrainInfo, VoxelChunkKey};
use crate::{Error, Result};

/// How many changes are logged. A cached traversal that has missed more than these is run again.
const CHANGE_LOG_LENGTH: usize = 128;

/// Chunks to [cull](Self::cull) and to [mesh](Self::mesh). Where there is none, sight passes.
#[derive(Debug)]
pub struct ChunkMap {
    voxel_size: f64,
    chunks: FastMap<VoxelChunkKey, Chunk>,
    pub(super) stacks: ChunkStacks,
    /// How many chunks at each height have something to draw.
    drawable_counts: BTreeMap<i32, usize>,
    /// The chunks that last changed in a way that affects culling, oldest first.
    change_log: VecDeque<VoxelChunkKey>,
    /// How many such changes there have ever been.
    revision: u64,
    /// A unique allocation, whose address tells this map from every other.
    identity: Arc<()>,
}

/// Identifies one state of one map.
#[derive(Clone, Debug)]
pub(super) struct MapVersion {
    map: Arc<()>,
    revision: u64,
}

impl Default for ChunkMap {
    fn default() -> Self {
        Self {
            voxel_size: 1.0,
            chunks: FastMap::default(),
            stacks: ChunkStacks::default(),
            drawable_counts: BTreeMap::new(),
            change_log: VecDeque::new(),
            revision: 0,
            identity: Arc::default(),
        }
    }
}

impl ChunkMap {
    /// An empty map whose voxels have this side in world units. The default is 1.
    ///
    /// # Errors
    /// The size is not from 0.001 to 1,000.
    pub fn new(voxel_size: f64) -> Result<Self> {
        TerrainInfo::default().with_voxel_size(voxel_size).validate()?;
        Ok(Self { voxel_size, ..Self::default() })
    }

    /// A voxel's side in world units.
    pub fn voxel_size(&self) -> f64 {
        self.voxel_size
    }

    /// How many chunks it holds.
    pub fn len(&self) -> usize {
        self.chunks.len()
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// The chunk at `key`, if it is in memory.
    pub fn get(&self, key: VoxelChunkKey) -> Option<&Chunk> {
        self.chunks.get(&key)
    }

    /// The material of a voxel, if its chunk's voxels are in memory.
    pub fn voxel(&self, voxel: [i32; 3]) -> Option<MaterialId> {
        Some(self.get(VoxelChunkKey::containing(voxel))?.voxels()?.get(voxel))
    }

    /// The key of every chunk, in order.
    pub fn keys(&self) -> Vec<VoxelChunkKey> {
        let mut keys = Vec::from_iter(self.unordered_keys());
        keys.sort_unstable();
        keys
    }

    /// Adds a chunk, and returns the one that it replaces.
    ///
    /// # Errors
    /// The key is out of range.
    pub fn insert(&mut self, key: VoxelChunkKey, chunk: Chunk) -> Result<Option<Chunk>> {
        Ok(self.put(check_key(key)?, chunk))
    }

    /// Takes a chunk out.
    pub fn remove(&mut self, key: VoxelChunkKey) -> Option<Chunk> {
        let old = self.chunks.remove(&key)?;
        self.stacks.set(key.patch(), key.y, None);
        if !old.is_empty() {
            self.count_drawable(key.y, -1);
            self.log_change(key);
        }
        Some(old)
    }

    /// As [`insert`](Self::insert), for a key that has been checked.
    pub(super) fn put(&mut self, key: VoxelChunkKey, chunk: Chunk) -> Option<Chunk> {
        let is_drawable = !chunk.is_empty();
        let old = self.chunks.get(&key).filter(|old| !old.is_empty());
        let differs =
            |old: &Chunk| old.content != chunk.content || old.opacity() != chunk.opacity();
        if old.map_or(is_drawable, differs) {
            self.count_drawable(key.y, isize::from(is_drawable) - isize::from(old.is_some()));
            self.log_change(key);
        }
        self.stacks.set(key.patch(), key.y, Some(ChunkSummary::new(key.y, &chunk)));
        self.chunks.insert(key, chunk)
    }

    pub(super) fn unordered_keys(&self) -> impl Iterator<Item = VoxelChunkKey> {
        self.chunks.keys().copied()
    }

    /// Whether a chunk is in memory, or is known to be air.
    pub(super) fn is_known(&self, key: VoxelChunkKey) -> bool {
        self.stacks.get(key.patch()).is_known(key.y)
    }

    /// The heights at which there is anything to draw.
    pub(super) fn drawable_heights(&self) -> HeightRange {
        HeightRange::spanning(self.drawable_counts.keys().copied())
    }

    pub(super) fn version(&self) -> MapVersion {
        MapVersion { map: Arc::clone(&self.identity), revision: self.revision }
    }

    /// Whether `version` is of this map, and no chunk that `matters` has changed since.
    pub(super) fn is_unchanged_since(
        &self,
        version: &MapVersion,
        matters: impl Fn(VoxelChunkKey) -> bool,
    ) -> bool {
        let missed = self.revision.wrapping_sub(version.revision);
        Arc::ptr_eq(&version.map, &self.identity)
            && missed <= CHANGE_LOG_LENGTH as u64
            && !self.change_log.iter().rev().take(missed as usize).any(|&key| matters(key))
    }

    fn count_drawable(&mut self, y: i32, change: isize) {
        let count = self.drawable_counts.entry(y).or_default();
        *count = count.wrapping_add_signed(change);
        if *count == 0 {
            self.drawable_counts.remove(&y);
        }
    }

    fn log_change(&mut self, key: VoxelChunkKey) {
        if self.change_log.len() == CHANGE_LOG_LENGTH {
            self.change_log.pop_front();
        }
        self.change_log.push_back(key);
        self.revision += 1;
    }
}

pub(super) fn check_key(key: VoxelChunkKey) -> Result<VoxelChunkKey> {
    let limit = (MAX_COORDINATE / PATCH_SIDE) as u32;
    if [key.x, key.y, key.z].iter().any(|v| v.unsigned_abs() > limit) {
        return Err(Error::limit(format!("{key} is over {MAX_COORDINATE} voxels from the origin")));
    }
    Ok(key)
}
