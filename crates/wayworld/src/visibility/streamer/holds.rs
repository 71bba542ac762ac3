//! Holds: boxes of chunks that stay in memory whether or not anyone sees them.

use std::collections::BTreeSet;

use super::requests::{Missing, Urgency};
use crate::base::arena::Arena;
use crate::base::id::{Id, kind};
use crate::base::space::Mark;
use crate::base::space::hash::FastMap;
use crate::level::terrain::{ChunkBox, VoxelChunkKey};
use crate::visibility::{ChunkMap, Subject};
use crate::{Error, Result};

/// The most chunks in one hold: those of a box of 4096×256×256 voxels.
const MAX_CHUNKS: i128 = 1 << 16;

/// A claim on the chunks of a box, such as the ground under an agent.
pub type Hold = Id<kind::Hold>;

#[derive(Debug, Default)]
pub(super) struct Holds {
    boxes: Arena<ChunkBox>,
    /// How many holds each chunk has.
    counts: FastMap<VoxelChunkKey, u32>,
    /// Held chunks that may not have been loaded yet.
    missing: BTreeSet<VoxelChunkKey>,
}

impl Holds {
    pub(super) fn new() -> Self {
        Self { boxes: Arena::new(Mark::fresh()), ..Self::default() }
    }

    pub(super) fn add(&mut self, chunks: ChunkBox) -> Result<Hold> {
        check_size(chunks)?;
        self.claim(chunks);
        Ok(Hold::new(self.boxes.insert(chunks)))
    }

    /// Returns the box in which chunks may have stopped being kept, if there is one.
    pub(super) fn move_to(&mut self, hold: Hold, chunks: ChunkBox) -> Result<Option<ChunkBox>> {
        check_size(chunks)?;
        let old = std::mem::replace(self.boxes.get_mut(hold.0, "hold")?, chunks);
        if old == chunks {
            return Ok(None);
        }
        self.claim(chunks);
        Ok(self.unclaim(old))
    }

    /// Returns the same as [`move_to`](Self::move_to).
    pub(super) fn remove(&mut self, hold: Hold) -> Result<Option<ChunkBox>> {
        let old = self.boxes.remove(hold.0, "hold")?;
        Ok(self.unclaim(old))
    }

    pub(super) fn is_held(&self, key: VoxelChunkKey) -> bool {
        self.counts.contains_key(&key)
    }

    /// Chunks beside a held one stay too, so that pacing over a border loads nothing twice.
    pub(super) fn keeps(&self, key: VoxelChunkKey) -> bool {
        let is_beside_held = || ChunkBox::around(key, 1).chunks().any(|key| self.is_held(key));
        !self.counts.is_empty() && (self.is_held(key) || is_beside_held())
    }

    pub(super) fn unordered_chunks(&self) -> impl Iterator<Item = VoxelChunkKey> {
        self.counts.keys().copied()
    }

    pub(super) fn list_missing(&mut self, map: &ChunkMap, mut add: impl FnMut(Missing)) {
        self.missing.retain(|&key| !map.is_known(key));
        for subject in self.missing.iter().copied().map(Subject::Chunk) {
            // A distance of 1 puts held chunks just behind the observers' own.
            add(Missing { urgency: Urgency::Underfoot, distance_squared: 1, subject });
        }
    }

    /// Marks the held chunks in `bounds` as missing again, since an edit may have filled known air.
    pub(super) fn recheck(&mut self, bounds: ChunkBox) {
        self.missing.extend(self.counts.keys().filter(|&&key| bounds.contains(key)));
    }

    fn claim(&mut self, chunks: ChunkBox) {
        for key in chunks.chunks() {
            let count = self.counts.entry(key).or_default();
            *count += 1;
            if *count == 1 {
                self.missing.insert(key);
            }
        }
    }

    fn unclaim(&mut self, chunks: ChunkBox) -> Option<ChunkBox> {
        let mut is_any_free = false;
        for key in chunks.chunks() {
            if let Some(count @ 2..) = self.counts.get_mut(&key) {
                *count -= 1;
            } else {
                self.counts.remove(&key);
                self.missing.remove(&key);
                is_any_free = true;
            }
        }
        is_any_free.then(|| chunks.grown(1))
    }
}

fn check_size(chunks: ChunkBox) -> Result<()> {
    if chunks.count() > MAX_CHUNKS {
        return Err(Error::limit(format!("one hold covers at most {MAX_CHUNKS} chunks")));
    }
    Ok(())
}
