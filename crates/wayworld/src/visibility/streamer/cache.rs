//! The chunks and tiles that a streamer has in memory. Every change is reported as an event.

use std::collections::{BTreeMap, BTreeSet};

use super::event::{ChunkEvent, ChunkEvents};
use super::holds::Holds;
use super::observers::ObserverSet;
use crate::Result;
use crate::base::space::hash::FastMap;
use crate::level::terrain::{ChunkBox, Patch, PatchKey, TerrainInfo, VoxelChunkKey};
use crate::visibility::range::HeightRange;
use crate::visibility::request::PatchData;
use crate::visibility::{Chunk, ChunkMap, Face, MapTile, Subject};

/// For an edit of more chunks than this, scanning all the kept chunks is quicker than scanning the
/// edit's box.
const MAX_SCANNED_CHUNKS: i128 = 4096;

/// Everything that wants chunks in memory.
#[derive(Debug)]
pub(super) struct ChunkDemand {
    pub(super) observers: ObserverSet,
    pub(super) holds: Holds,
}

impl ChunkDemand {
    fn keeps(&self, key: VoxelChunkKey) -> bool {
        self.observers.keeps(key) || self.holds.keeps(key)
    }
}

#[derive(Debug, Default)]
pub(super) struct ChunkCache {
    pub(super) map: ChunkMap,
    pub(super) tiles: FastMap<PatchKey, MapTile>,
    /// The events that the host has yet to read. The streamer adds its own here too, so that all
    /// stay in order.
    pub(super) events: ChunkEvents,
    /// The chunks to report as [`ChunkEvent::BorderChanged`] at the next update.
    changed_borders: BTreeSet<VoxelChunkKey>,
    /// Chunks that may have stopped being kept although no observer has moved.
    unload_candidates: Vec<VoxelChunkKey>,
    pub(super) loaded: u64,
    pub(super) unloaded: u64,
}

impl ChunkCache {
    pub(super) fn new(voxel_size: f64) -> Result<Self> {
        Ok(Self { map: ChunkMap::new(voxel_size)?, ..Self::default() })
    }

    /// Stores the parts of a reply that are still wanted, and are not in memory already.
    pub(super) fn accept(&mut self, data: PatchData, demand: &ChunkDemand) {
        let patch = data.key;
        let is_patch_kept = demand.observers.keeps_patch(patch);
        if let Some(non_air) = data.non_air
            && (is_patch_kept || data.chunks.iter().any(|&(key, _)| demand.holds.keeps(key)))
        {
            self.map.stacks.add_non_air(patch, non_air);
        }
        for (key, chunk) in data.chunks {
            let is_wanted = match demand.holds.is_held(key) {
                true => self.map.get(key).is_none(),
                false => !self.map.is_known(key) && demand.keeps(key),
            };
            if is_wanted {
                self.store(key, chunk);
            }
        }
        if is_patch_kept && !self.tiles.contains_key(&patch) {
            self.store_tile(patch, data.tile);
        }
    }

    /// The patches of a box of which anything is kept, each with the heights of its kept chunks.
    pub(super) fn kept_within(
        &self,
        bounds: ChunkBox,
        demand: &ChunkDemand,
    ) -> BTreeMap<PatchKey, BTreeSet<i32>> {
        let mut kept = BTreeMap::<_, BTreeSet<_>>::new();
        let mut consider = |key: VoxelChunkKey| {
            let patch = key.patch();
            if bounds.contains(key) && (self.map.get(key).is_some() || demand.keeps(key)) {
                kept.entry(patch).or_default().insert(key.y);
            } else if bounds.covers(patch)
                && (!self.map.stacks.get(patch).is_unknown() || self.tiles.contains_key(&patch))
            {
                kept.entry(patch).or_default();
            }
        };
        if bounds.count() <= MAX_SCANNED_CHUNKS {
            bounds.chunks().for_each(consider);
            return kept;
        }
        self.map.unordered_keys().chain(demand.holds.unordered_chunks()).for_each(&mut consider);
        self.unordered_patches().for_each(|patch| consider(patch.at(bounds.min.y)));
        for range in demand.observers.ranges() {
            for patch in range.patches() {
                let HeightRange { bottom, top } = range.heights(patch);
                (bottom..=top).for_each(|y| consider(patch.at(y)));
            }
        }
        kept
    }

    /// An edited patch's tile, and those of its chunks at `heights` that are in memory or may not
    /// be air.
    pub(super) fn read_edited(
        &self,
        key: PatchKey,
        heights: BTreeSet<i32>,
        patch: &Patch,
        info: &TerrainInfo,
    ) -> Result<PatchData> {
        let mut data = PatchData::extract(Subject::Tile(key), patch, info)?;
        for y in heights {
            let is_resident = self.map.get(key.at(y)).is_some();
            if is_resident || data.non_air.is_some_and(|non_air| non_air.contains(y)) {
                data.add_chunk(y, patch, info)?;
            }
        }
        Ok(data)
    }

    /// A copy of a patch's tile, and of those of its chunks at `heights` that are in memory.
    pub(super) fn copy(&self, key: PatchKey, heights: BTreeSet<i32>) -> PatchData {
        let chunk = |y: i32| Some((key.at(y), self.map.get(key.at(y))?.clone()));
        PatchData {
            non_air: Some(self.map.stacks.get(key).non_air),
            chunks: heights.into_iter().filter_map(chunk).collect(),
            tile: self.tiles.get(&key).cloned(),
            ..PatchData::empty(key)
        }
    }

    /// Stores what [`read_edited`](Self::read_edited) gave, over what is in memory.
    pub(super) fn store_edited(&mut self, data: PatchData) {
        self.map.stacks.add_non_air(data.key, data.non_air.unwrap_or(HeightRange::ALL));
        data.chunks.into_iter().for_each(|(key, chunk)| self.store(key, chunk));
        if self.tiles.contains_key(&data.key) {
            self.store_tile(data.key, data.tile);
        }
    }

    /// Stores a chunk that the host has changed, until the next update if nothing keeps it.
    pub(super) fn replace(&mut self, key: VoxelChunkKey, chunk: Chunk) {
        if self.map.stacks.get(key.patch()).non_air != HeightRange::ALL {
            self.map.stacks.add_non_air(key.patch(), HeightRange::at(key.y));
        }
        self.store(key, chunk);
        self.unload_candidates.push(key);
    }

    /// Returns whether the tile was in memory.
    pub(super) fn remove_tile(&mut self, patch: PatchKey) -> bool {
        let was_loaded = self.tiles.remove(&patch).is_some();
        self.events.extend(was_loaded.then_some(ChunkEvent::TileUnloaded(patch)));
        was_loaded
    }

    pub(super) fn report_borders(&mut self) {
        let keys = std::mem::take(&mut self.changed_borders);
        self.events.extend(keys.into_iter().map(ChunkEvent::BorderChanged));
    }

    /// Has the next [`unload`](Self::unload) check whether these chunks are still kept.
    pub(super) fn consider_unloading(&mut self, chunks: Option<ChunkBox>) {
        self.unload_candidates.extend(chunks.into_iter().flat_map(ChunkBox::chunks));
    }

    /// Unloads what nothing keeps. Checks everything in memory if `checks_all`, and otherwise only
    /// `unload_candidates`.
    pub(super) fn unload(&mut self, checks_all: bool, demand: &ChunkDemand) {
        let keys = &mut self.unload_candidates;
        let mut patches = Vec::from_iter(keys.iter().map(|key| key.patch()));
        keys.retain(|&key| self.map.get(key).is_some() && !demand.keeps(key));
        if checks_all {
            keys.extend(self.map.unordered_keys().filter(|&key| !demand.keeps(key)));
            patches.extend(self.unordered_patches());
        }
        self.unload_candidates.sort_unstable();
        for key in self.unload_candidates.drain(..) {
            if self.map.remove(key).is_some() {
                self.unloaded += 1;
                self.events.push_back(ChunkEvent::Unloaded(key));
            }
        }
        patches.retain(|&patch| !demand.observers.keeps_patch(patch));
        patches.sort_unstable();
        for patch in patches {
            self.map.stacks.forget(patch);
            self.remove_tile(patch);
        }
    }

    /// The patches of which anything is in memory. Some come twice.
    fn unordered_patches(&self) -> impl Iterator<Item = PatchKey> {
        self.map.stacks.unordered_patches().chain(self.tiles.keys().copied())
    }

    fn store(&mut self, key: VoxelChunkKey, chunk: Chunk) {
        let old = self.map.get(key);
        if old == Some(&chunk) {
            return;
        }
        for face in Face::ALL {
            let neighbour = face.neighbour(key);
            if self.map.get(neighbour).is_some_and(|neighbour| !neighbour.is_empty())
                && old.map_or(!chunk.is_empty(), |old| differ_at(face, old, &chunk))
            {
                self.changed_borders.insert(neighbour);
            }
        }
        let event = if old.is_none() { ChunkEvent::Loaded } else { ChunkEvent::Changed };
        self.loaded += u64::from(self.map.put(key, chunk).is_none());
        self.events.push_back(event(key));
    }

    fn store_tile(&mut self, patch: PatchKey, tile: Option<MapTile>) {
        if let Some(tile) = tile.filter(|tile| self.tiles.get(&patch) != Some(tile)) {
            self.tiles.insert(patch, tile);
            self.events.push_back(ChunkEvent::TileLoaded(patch));
        }
    }
}

/// Whether two chunks differ in the layer of voxels at a face.
fn differ_at(face: Face, a: &Chunk, b: &Chunk) -> bool {
    (0..256).any(|at| {
        let mut voxel = [if face.is_positive() { 15 } else { 0 }; 3];
        (voxel[(face.axis() + 1) % 3], voxel[(face.axis() + 2) % 3]) = (at / 16, at % 16);
        let look =
            |chunk: &Chunk| (chunk.opacity().get(voxel), chunk.voxels().map(|v| v.get(voxel)));
        look(a) != look(b)
    })
}
