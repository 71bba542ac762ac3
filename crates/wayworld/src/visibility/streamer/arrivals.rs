//! Taking replies in.

use super::{ChunkEvent, Streamer};
use crate::level::terrain::{PatchKey, VoxelChunkKey};
use crate::visibility::request::Delivery;
use crate::visibility::{Chunk, ChunkReply, Face, MapTile, Subject};
use crate::{Error, ErrorKind};

impl Streamer {
    /// Takes a reply, however late. One that an edit has overtaken, or whose subject is in memory
    /// or out of range by now, changes nothing.
    pub fn receive(&mut self, ChunkReply { request, outcome }: ChunkReply) {
        let (was_open, patch) = (self.ledger.close(request), request.subject.patch());
        match outcome {
            Ok(delivery) if self.ledger.is_fresh(request) => self.accept(patch, delivery),
            // The edit was not to its subject, but may have been above or below it.
            Ok(delivery) if was_open => self.accept(patch, Delivery { filled: None, ..delivery }),
            // Its file is on the way, and the next update asks again.
            Err(error) if error.kind() == ErrorKind::NotLoaded => {}
            Err(error) if was_open => self.fail(request.subject, error),
            _ => {}
        }
    }

    pub(super) fn fail(&mut self, subject: Subject, error: Error) {
        self.ledger.fail(subject, &self.settings);
        self.counts.failed += 1;
        self.events.push_back(ChunkEvent::Failed(subject, error.within(subject)));
    }

    /// Puts a chunk in memory, and reports what that changes.
    pub(super) fn store(&mut self, key: VoxelChunkKey, chunk: Chunk) {
        let old = self.map.get(key);
        if old == Some(&chunk) {
            return;
        }
        for face in Face::ALL {
            let beside = face.beyond(key);
            if self.map.get(beside).is_some_and(|beside| !beside.is_empty())
                && old.map_or(!chunk.is_empty(), |old| differ_at(face, old, &chunk))
            {
                self.stale_borders.insert(beside);
            }
        }
        let is_new = self.map.put(key, chunk).is_none();
        self.counts.loaded += u64::from(is_new);
        self.events.push_back(if is_new {
            ChunkEvent::Loaded(key)
        } else {
            ChunkEvent::Changed(key)
        });
    }

    pub(super) fn store_tile(&mut self, patch: PatchKey, tile: MapTile) {
        if self.tiles.get(&patch) != Some(&tile) {
            self.tiles.insert(patch, tile);
            self.events.push_back(ChunkEvent::TileLoaded(patch));
        }
    }

    pub(super) fn report_borders(&mut self) {
        let keys = std::mem::take(&mut self.stale_borders);
        self.events.extend(keys.into_iter().map(ChunkEvent::BorderChanged));
    }

    pub(super) fn accept(
        &mut self,
        patch: PatchKey,
        Delivery { filled, chunks, tile, ground }: Delivery,
    ) {
        let key = |y| VoxelChunkKey { x: patch.x, y, z: patch.z };
        let is_watched = self.watches(patch);
        if let Some(filled) = filled
            && (is_watched || chunks.iter().any(|&(y, _)| self.holds.keeps(key(y))))
        {
            self.map.stacks.learn(patch, filled);
        }
        for (y, chunk) in chunks {
            let is_news = match self.holds.has(key(y)) {
                true => self.map.get(key(y)).is_none(),
                false => !self.map.knows(key(y)) && self.keeps(key(y)),
            };
            if is_news {
                self.store(key(y), chunk);
            }
        }
        if let Some(tile) = tile.filter(|_| is_watched && !self.tiles.contains_key(&patch)) {
            self.store_tile(patch, tile);
        }
        if let Some(ground) = ground {
            self.land(patch, &ground);
        }
    }

    /// Answers the questions for ground that wait for a patch.
    fn land(&mut self, patch: PatchKey, ground: &[Option<i32>]) {
        for (&observer, watcher) in &mut self.watchers {
            if let Some(([x, z], has_landed @ false)) = &mut watcher.spawn
                && PatchKey::containing(*x, *z) == patch
            {
                *has_landed = true;
                let middle = |at: i32| (f64::from(at) + 0.5) * self.info.voxel_size();
                let position = ground[((*z & 15) * 16 + (*x & 15)) as usize]
                    .map(|top| [middle(*x), f64::from(top) * self.info.height_step(), middle(*z)]);
                self.events.push_back(ChunkEvent::GroundFound(observer, position));
            }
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
