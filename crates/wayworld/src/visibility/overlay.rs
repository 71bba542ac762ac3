//! Lays a world's own changes over chunks and tiles that have come from elsewhere.
//!
//! A change is the difference between two states of the world's level. Where those differ, the
//! later one wins, and everything else stays as it came. So it doesn't matter whether the sender
//! knew of the change, and a late reply can't undo one.

use std::array::from_fn;

use super::range::HeightRange;
use super::request::{PatchData, read_patch};
use super::{Chunk, ChunkReply, MapTile, Opacity, Subject};
use crate::Result;
use crate::level::terrain::{Patch, PatchKey, Terrain, TerrainInfo, VoxelChunkKey};

/// One patch, before and after a change.
pub(super) struct PatchChange<'a> {
    key: PatchKey,
    states: [Patch; 2],
    info: &'a TerrainInfo,
}

impl<'a> PatchChange<'a> {
    pub(super) fn read(
        key: PatchKey,
        before: &dyn Terrain,
        after: &'a dyn Terrain,
    ) -> Result<Self> {
        Ok(Self {
            key,
            states: [read_patch(before, key)?, read_patch(after, key)?],
            info: after.info(),
        })
    }

    /// Applies the change to everything in `data`: chunks, air heights, tile and ground.
    pub(super) fn apply(&self, data: &mut PatchData) -> Result<()> {
        for (key, chunk) in &mut data.chunks {
            self.apply_to_chunk(key.y, chunk)?;
        }
        if let Some(non_air) = &mut data.non_air {
            *non_air = non_air.union(HeightRange::of_patch(&self.states[1], self.info));
        }
        if let Some(tile) = &mut data.tile {
            let [before, after] =
                self.states.each_ref().map(|patch| MapTile::new(patch, self.info));
            take_changes(&mut tile.tops[..], &before.tops[..], &after.tops[..]);
        }
        if let Some(ground) = &mut data.ground {
            let column = |patch| PatchData::extract(Subject::Column(self.key), patch, self.info);
            let [before, after] = [column(&self.states[0])?, column(&self.states[1])?];
            take_changes(
                ground,
                &before.ground.unwrap_or_default(),
                &after.ground.unwrap_or_default(),
            );
        }
        Ok(())
    }

    fn apply_to_chunk(&self, y: i32, chunk: &mut Chunk) -> Result<()> {
        let [before, after] = self.states.each_ref().map(|patch| patch.voxel_chunk(y, self.info));
        if before == after {
            return Ok(());
        }
        let changed = |voxel| Some(after.get(voxel)).filter(|&now| now != before.get(voxel));
        let palette = self.info.palette();
        *chunk = match chunk.voxels().cloned() {
            Some(mut voxels) => {
                for voxel in (0..4096).map(|at| from_fn(|axis| at >> (4 * axis) & 15)) {
                    changed(voxel).into_iter().for_each(|material| voxels.set(voxel, material));
                }
                Chunk::new(voxels, palette)?
            }
            None => {
                let ours = Chunk::new(after.clone(), palette)?;
                let source = |voxel| if changed(voxel).is_some() { &ours } else { &*chunk };
                Opacity::from_fn(|voxel| source(voxel).opacity().get(voxel)).into()
            }
        };
        Ok(())
    }
}

fn take_changes<T: Copy + PartialEq>(values: &mut [T], before: &[T], after: &[T]) {
    for (value, (before, after)) in values.iter_mut().zip(before.iter().zip(after)) {
        if before != after {
            *value = *after;
        }
    }
}

impl Chunk {
    /// This chunk, which is at `key`, with the differences between `before` and `after` applied.
    pub(crate) fn with_changes(
        mut self,
        key: VoxelChunkKey,
        before: &dyn Terrain,
        after: &dyn Terrain,
    ) -> Result<Self> {
        PatchChange::read(key.patch(), before, after)?
            .apply_to_chunk(key.y, &mut self)
            .map(|()| self)
    }
}

impl ChunkReply {
    /// This reply, with the differences between `before` and `after` applied. It becomes a failure
    /// if either level can't be read.
    pub(crate) fn with_changes(self, before: &dyn Terrain, after: &dyn Terrain) -> Self {
        let change = |mut data: PatchData| {
            PatchChange::read(data.key, before, after)?.apply(&mut data).map(|()| data)
        };
        Self { outcome: self.outcome.and_then(change), ..self }
    }
}
