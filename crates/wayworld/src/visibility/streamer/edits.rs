//! Changes to the level.

use std::collections::{BTreeMap, BTreeSet};

use super::holds::{chunk_box, chunk_count};
use super::{ChunkEvent, Streamer};
use crate::Result;
use crate::level::terrain::{Patch, PatchKey, Terrain, TerrainInfo, VoxelChunkKey};
use crate::visibility::map::checked;
use crate::visibility::request::{Delivery, deliver, read};
use crate::visibility::stack::Heights;
use crate::visibility::zone::chunks_between;
use crate::visibility::{Chunk, Subject};

/// In a box of more chunks than this, it is quicker to look through those that are kept.
const SMALL_BOX: i128 = 4096;

impl Streamer {
    /// Takes up a change to the voxels of the box between two corners, both included. `terrain` is
    /// the level with the change, and must answer every later request.
    ///
    /// Chunks and tiles in memory are read again at once, and so are the chunks in range that touch
    /// the box, so the next update's draw sets are whole. No earlier request's reply undoes it.
    ///
    /// # Errors
    /// A corner is out of range, or the level can't be read. Nothing has changed then.
    pub fn edit(&mut self, corner: [i32; 3], other: [i32; 3], terrain: &dyn Terrain) -> Result<()> {
        let [min, max] = chunk_box(corner, other, 1)?;
        let is_edited = |patch: PatchKey| {
            (min.x..=max.x).contains(&patch.x) && (min.z..=max.z).contains(&patch.z)
        };
        // Open requests are answered here: asked again, they would starve under steady digging.
        let open = self.ledger.subjects();
        let mut deliveries = Vec::new();
        let mut kept = self.kept_within([min, max]);
        for patch in open.iter().map(|subject| subject.patch()).filter(|&patch| is_edited(patch)) {
            kept.entry(patch).or_default();
        }
        for (key, heights) in kept {
            let (patch, info) = (read(terrain, key)?, terrain.info());
            let asked = open.iter().filter(|subject| subject.patch() == key);
            let answers: Result<Vec<_>> =
                asked.map(|&asked| deliver(asked, &patch, info)).collect();
            deliveries.push((key, self.reread(key, heights, &patch, info)?, answers?));
        }
        self.overtake(|subject| is_edited(subject.patch()));
        for (patch, Delivery { filled, chunks, tile, .. }, answers) in deliveries {
            self.map.stacks.learn(patch, filled.unwrap_or(Heights::ALL));
            for (y, chunk) in chunks {
                self.store([patch.x, y, patch.z].into(), chunk);
            }
            if let Some(tile) = tile.filter(|_| self.tiles.contains_key(&patch)) {
                self.store_tile(patch, tile);
            }
            answers.into_iter().for_each(|answer| self.accept(patch, answer));
        }
        Ok(())
    }

    /// Takes up a change to one chunk from the host's own storage, which must answer later requests
    /// with it. If it won't, [hold](Self::hold) the chunk. The patch's map tile is asked for again.
    ///
    /// # Errors
    /// The key is out of range.
    pub fn replace(&mut self, key: VoxelChunkKey, chunk: Chunk) -> Result<()> {
        let patch = checked(key)?.patch();
        self.overtake(|subject| match subject {
            Subject::Chunk(other) => other == key,
            _ => subject.patch() == patch,
        });
        if self.map.stacks.get(patch).filled != Heights::ALL {
            self.map.stacks.learn(patch, Heights::at(key.y));
        }
        self.store(key, chunk);
        self.strays.push(key);
        if self.tiles.remove(&patch).is_some() {
            self.events.push_back(ChunkEvent::TileUnloaded(patch));
            self.watchers.values_mut().for_each(|watcher| watcher.tiles = None);
        }
        Ok(())
    }

    /// A patch's tile, and those of its chunks at `heights` that are in memory or may not be air.
    fn reread(
        &self,
        key: PatchKey,
        heights: BTreeSet<i32>,
        patch: &Patch,
        info: &TerrainInfo,
    ) -> Result<Delivery> {
        let mut delivery = deliver(Subject::Tile(key), patch, info)?;
        for y in heights {
            let is_resident = self.map.get([key.x, y, key.z].into()).is_some();
            if is_resident || delivery.filled.is_some_and(|filled| filled.contains(y)) {
                delivery.chunks.push((y, Chunk::new(patch.voxel_chunk(y, info), info.palette())?));
            }
        }
        Ok(delivery)
    }

    fn overtake(&mut self, is_edited: impl Fn(Subject) -> bool) {
        self.ledger.overtake(is_edited);
        // What was known to be air may not be so any more.
        for watcher in self.watchers.values_mut() {
            watcher.load.invalidate();
        }
    }

    /// The patches of a box of which anything is kept, each with the heights of its kept chunks.
    fn kept_within(&self, [min, max]: [VoxelChunkKey; 2]) -> BTreeMap<PatchKey, BTreeSet<i32>> {
        let mut kept = BTreeMap::<_, BTreeSet<_>>::new();
        let mut consider = |key: VoxelChunkKey| {
            if !(min.x..=max.x).contains(&key.x) || !(min.z..=max.z).contains(&key.z) {
                return;
            }
            if (min.y..=max.y).contains(&key.y) && (self.map.get(key).is_some() || self.keeps(key))
            {
                kept.entry(key.patch()).or_default().insert(key.y);
            } else if !self.map.stacks.get(key.patch()).is_blank()
                || self.tiles.contains_key(&key.patch())
            {
                kept.entry(key.patch()).or_default();
            }
        };
        if chunk_count([min, max]) <= SMALL_BOX {
            chunks_between(min, max).for_each(consider);
            return kept;
        }
        self.map.unordered_keys().chain(self.holds.unordered_chunks()).for_each(&mut consider);
        let patches = self.map.stacks.unordered_patches().chain(self.tiles.keys().copied());
        patches.for_each(|PatchKey { x, z }| consider([x, min.y, z].into()));
        for zone in self.watchers.values().filter_map(|watcher| watcher.zone()) {
            for patch in zone.patches() {
                let Heights { bottom, top } = zone.heights(patch);
                (bottom..=top).for_each(|y| consider([patch.x, y, patch.z].into()));
            }
        }
        kept
    }
}
