//! Chunks that stay in memory whoever sees them.

use std::collections::BTreeSet;

use super::Streamer;
use crate::base::space::hash::FastMap;
use crate::base::space::{Mark, Place};
use crate::level::terrain::VoxelChunkKey;
use crate::visibility::zone::{chunks_around, chunks_between};
use crate::{Error, Result};

/// The chunks of a box of 4096×256×256 voxels.
const MAX_CHUNKS: i128 = 1 << 16;

/// A claim on the chunks of a box, such as the ground under an agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Hold(u64, Mark);

#[derive(Debug, Default)]
pub(super) struct Holds {
    boxes: FastMap<Hold, [VoxelChunkKey; 2]>,
    made: u64,
    /// How many holds each chunk has.
    claims: FastMap<VoxelChunkKey, u32>,
    /// Held chunks that may not be known yet.
    pub(super) missing: BTreeSet<VoxelChunkKey>,
}

impl Holds {
    pub(super) fn has(&self, key: VoxelChunkKey) -> bool {
        self.claims.contains_key(&key)
    }

    /// Chunks beside a held one stay too, so that pacing over a border loads nothing twice.
    pub(super) fn keeps(&self, key: VoxelChunkKey) -> bool {
        !self.claims.is_empty() && (self.has(key) || chunks_around(key, 1).any(|key| self.has(key)))
    }

    pub(super) fn unordered_chunks(&self) -> impl Iterator<Item = VoxelChunkKey> {
        self.claims.keys().copied()
    }

    fn claim(&mut self, [min, max]: [VoxelChunkKey; 2]) {
        for key in chunks_between(min, max) {
            let claims = self.claims.entry(key).or_default();
            *claims += 1;
            if *claims == 1 {
                self.missing.insert(key);
            }
        }
    }

    fn let_go(&mut self, [min, max]: [VoxelChunkKey; 2], strays: &mut Vec<VoxelChunkKey>) {
        let mut is_any_free = false;
        for key in chunks_between(min, max) {
            if let Some(claims @ 2..) = self.claims.get_mut(&key) {
                *claims -= 1;
            } else {
                self.claims.remove(&key);
                self.missing.remove(&key);
                is_any_free = true;
            }
        }
        if is_any_free {
            let moved = |key, by: i32| <[i32; 3]>::from(key).map(|v| v + by).into();
            strays.extend(chunks_between(moved(min, -1), moved(max, 1)));
        }
    }
}

impl Streamer {
    /// Loads the chunks of the box between two voxels, both included, and keeps them in memory.
    ///
    /// # Errors
    /// A corner is out of range, or the box touches more than 65,536 chunks.
    pub fn hold(&mut self, corner: [i32; 3], other: [i32; 3]) -> Result<Hold> {
        let (chunks, hold) = (holdable(corner, other)?, Hold(self.holds.made, self.mark));
        self.holds.made += 1;
        self.holds.boxes.insert(hold, chunks);
        self.holds.claim(chunks);
        Ok(hold)
    }

    /// Moves a hold to another box. Within the same chunks that costs one look-up.
    ///
    /// # Errors
    /// As [`hold`](Self::hold), or the hold has been released.
    pub fn move_hold(&mut self, hold: Hold, corner: [i32; 3], other: [i32; 3]) -> Result<()> {
        let (chunks, hold) = (holdable(corner, other)?, self.own_hold(hold)?);
        let old = std::mem::replace(self.holds.boxes.get_mut(&hold).ok_or_else(stale)?, chunks);
        if old != chunks {
            self.holds.claim(chunks);
            self.holds.let_go(old, &mut self.strays);
        }
        Ok(())
    }

    /// Ends a hold. What nothing else keeps is unloaded at the next update.
    ///
    /// # Errors
    /// It has been released already.
    pub fn release(&mut self, hold: Hold) -> Result<()> {
        let chunks = self.holds.boxes.remove(&self.own_hold(hold)?).ok_or_else(stale)?;
        self.holds.let_go(chunks, &mut self.strays);
        Ok(())
    }

    fn own_hold(&self, hold: Hold) -> Result<Hold> {
        self.mark.admits(hold.1).then_some(hold).ok_or_else(stale)
    }
}

/// The least and greatest chunks of the box between two voxels, once it is grown on every side.
pub(super) fn chunk_box(
    corner: [i32; 3],
    other: [i32; 3],
    grow: i32,
) -> Result<[VoxelChunkKey; 2]> {
    Place::from(corner).checked().and(Place::from(other).checked())?;
    let min = [0, 1, 2].map(|axis| corner[axis].min(other[axis]) - grow);
    let max = [0, 1, 2].map(|axis| corner[axis].max(other[axis]) + grow);
    Ok([min, max].map(VoxelChunkKey::containing))
}

pub(super) fn chunk_count([min, max]: [VoxelChunkKey; 2]) -> i128 {
    [max.x - min.x, max.y - min.y, max.z - min.z].iter().map(|&side| i128::from(side + 1)).product()
}

fn holdable(corner: [i32; 3], other: [i32; 3]) -> Result<[VoxelChunkKey; 2]> {
    let chunks = chunk_box(corner, other, 0)?;
    if chunk_count(chunks) > MAX_CHUNKS {
        return Err(Error::limit(format!("one hold covers at most {MAX_CHUNKS} chunks")));
    }
    Ok(chunks)
}

fn stale() -> Error {
    Error::stale("that hold has been released, or is of another streamer")
}
