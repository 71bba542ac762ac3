//! The chunks in memory.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use super::Chunk;
use super::stack::{Cell, Heights, Stacks};
use crate::base::space::MAX_COORDINATE;
use crate::base::space::hash::FastMap;
use crate::level::terrain::{MaterialId, PATCH_SIDE, TerrainInfo, VoxelChunkKey};
use crate::{Error, Result};

/// Changes that are remembered. A walk that has missed more is made again.
const JOURNAL: usize = 128;

/// Chunks to [cull](Self::cull) and to [mesh](Self::mesh). Where there is none, sight passes.
#[derive(Debug)]
pub struct ChunkMap {
    voxel_size: f64,
    chunks: FastMap<VoxelChunkKey, Chunk>,
    pub(super) stacks: Stacks,
    /// How many chunks at each height have something to draw.
    drawable: BTreeMap<i32, usize>,
    /// The latest of the changes that bear on sight, of which there have been `revision`.
    journal: VecDeque<VoxelChunkKey>,
    revision: u64,
    /// Its address tells this map from every other.
    identity: Arc<()>,
}

/// One state of one map.
#[derive(Clone, Debug)]
pub(super) struct Stamp(Arc<()>, u64);

impl Default for ChunkMap {
    fn default() -> Self {
        Self {
            voxel_size: 1.0,
            chunks: FastMap::default(),
            stacks: Stacks::default(),
            drawable: BTreeMap::new(),
            journal: VecDeque::new(),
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

    /// Adds a chunk, and gives back the one that it replaces.
    ///
    /// # Errors
    /// The key is out of range.
    pub fn insert(&mut self, key: VoxelChunkKey, chunk: Chunk) -> Result<Option<Chunk>> {
        Ok(self.put(checked(key)?, chunk))
    }

    /// Takes a chunk out.
    pub fn remove(&mut self, key: VoxelChunkKey) -> Option<Chunk> {
        let old = self.chunks.remove(&key)?;
        self.stacks.set(key.patch(), key.y, None);
        if !old.is_empty() {
            self.tally(key.y, -1);
            self.note(key);
        }
        Some(old)
    }

    pub(super) fn put(&mut self, key: VoxelChunkKey, chunk: Chunk) -> Option<Chunk> {
        let (is_drawable, opacity) = (!chunk.is_empty(), chunk.opacity());
        let old = self.chunks.get(&key).filter(|old| !old.is_empty());
        if old
            .map_or(is_drawable, |old| old.content() != chunk.content() || old.opacity() != opacity)
        {
            self.tally(key.y, isize::from(is_drawable) - isize::from(old.is_some()));
            self.note(key);
        }
        self.stacks.set(key.patch(), key.y, Some(Cell::new(key.y, &chunk)));
        self.chunks.insert(key, chunk)
    }

    pub(super) fn unordered_keys(&self) -> impl Iterator<Item = VoxelChunkKey> {
        self.chunks.keys().copied()
    }

    /// Whether a chunk is here, or is known to be air.
    pub(super) fn knows(&self, key: VoxelChunkKey) -> bool {
        self.stacks.get(key.patch()).knows(key.y)
    }

    /// The heights at which there is anything to draw.
    pub(super) fn band(&self) -> Heights {
        let ends = self.drawable.first_key_value().zip(self.drawable.last_key_value());
        ends.map_or(Heights::NONE, |((&bottom, _), (&top, _))| Heights { bottom, top })
    }

    pub(super) fn stamp(&self) -> Stamp {
        Stamp(Arc::clone(&self.identity), self.revision)
    }

    /// Whether `stamp` is of this map and no chunk that `matters` has changed. If so, renews it.
    pub(super) fn renew(&self, stamp: &mut Stamp, matters: impl Fn(VoxelChunkKey) -> bool) -> bool {
        if !Arc::ptr_eq(&stamp.0, &self.identity) || self.revision - stamp.1 > JOURNAL as u64 {
            return false;
        }
        let mut missed = self.journal.iter().rev().take((self.revision - stamp.1) as usize);
        let holds = !missed.any(|&key| matters(key));
        if holds {
            stamp.1 = self.revision;
        }
        holds
    }

    fn tally(&mut self, y: i32, change: isize) {
        let count = self.drawable.entry(y).or_default();
        *count = count.wrapping_add_signed(change);
        if *count == 0 {
            self.drawable.remove(&y);
        }
    }

    fn note(&mut self, key: VoxelChunkKey) {
        if self.journal.len() == JOURNAL {
            self.journal.pop_front();
        }
        self.journal.push_back(key);
        self.revision += 1;
    }
}

fn is_in_range(key: VoxelChunkKey) -> bool {
    [key.x, key.y, key.z].iter().all(|v| v.unsigned_abs() <= (MAX_COORDINATE / PATCH_SIDE) as u32)
}

pub(super) fn checked(key: VoxelChunkKey) -> Result<VoxelChunkKey> {
    let far = || Error::limit(format!("{key} is over {MAX_COORDINATE} voxels from the origin"));
    is_in_range(key).then_some(key).ok_or_else(far)
}
