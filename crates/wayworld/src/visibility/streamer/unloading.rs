//! What stays in memory.

use super::observers::Watcher;
use super::{ChunkEvent, Streamer};
use crate::level::terrain::{PatchKey, VoxelChunkKey};
use crate::visibility::zone::Zone;

impl Streamer {
    pub(super) fn keeps(&self, key: VoxelChunkKey) -> bool {
        let keeps = |watcher: &Watcher| {
            self.range(watcher).is_some_and(|zone| zone.contains(key))
                || watcher.spawn_patch() == Some(key.patch())
        };
        self.watchers.values().any(keeps) || self.holds.keeps(key)
    }

    /// Whether an observer keeps a patch's tile, and what is known of its heights.
    pub(super) fn watches(&self, patch: PatchKey) -> bool {
        self.watchers.values().any(|watcher| {
            self.range(watcher).is_some_and(|zone| zone.covers(patch))
                || watcher.spawn_patch() == Some(patch)
        })
    }

    pub(super) fn unload(&mut self) {
        let has_moved = std::mem::take(&mut self.has_moved);
        let mut strays = std::mem::take(&mut self.strays);
        let mut patches = Vec::from_iter(strays.iter().map(|key| key.patch()));
        strays.retain(|&key| self.map.get(key).is_some() && !self.keeps(key));
        if has_moved {
            strays.extend(self.map.unordered_keys().filter(|&key| !self.keeps(key)));
            patches.extend(self.map.stacks.unordered_patches().chain(self.tiles.keys().copied()));
        }
        strays.sort_unstable();
        for key in strays.drain(..) {
            if self.map.remove(key).is_some() {
                self.counts.unloaded += 1;
                self.events.push_back(ChunkEvent::Unloaded(key));
            }
        }
        self.strays = strays;
        patches.retain(|&patch| !self.watches(patch));
        patches.sort_unstable();
        for patch in patches {
            self.map.stacks.forget(patch);
            if self.tiles.remove(&patch).is_some() {
                self.events.push_back(ChunkEvent::TileUnloaded(patch));
            }
        }
    }

    fn range(&self, watcher: &Watcher) -> Option<Zone> {
        watcher.zone().map(|zone| zone.grown(self.settings.unload_buffer as i32))
    }
}
