//! Which tiles are *busy*: their blocks, doors or obstacles change from commit to commit.
//!
//! Rebuilding such a tile for each query would take milliseconds. So queries first search its bare
//! form, without those changes, and check the result against the nodes.

use super::build::MARGIN;
use super::frame::{Frame, TileKey};
use crate::base::space::Volume;
use crate::base::space::hash::FastMap;

/// A tile is no longer busy after this many commits without a change.
const QUIET_COMMITS: u64 = 20;

/// The first and the last commit of a tile's present run of changes.
#[derive(Clone, Copy, Debug)]
struct Changes {
    first: u64,
    last: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Activity {
    commits: u64,
    tiles: FastMap<TileKey, Changes>,
    has_busy: bool,
}

impl Activity {
    pub(super) fn note_change(&mut self, volume: Volume) {
        let now = Changes { first: self.commits, last: self.commits };
        for key in Frame::tiles_over(volume.grown(MARGIN, 0)) {
            let changes = self.tiles.entry(key).or_insert(now);
            changes.last = now.last;
            self.has_busy |= changes.first < changes.last;
        }
    }

    pub(super) fn note_commit(&mut self) {
        self.commits += 1;
        self.tiles.retain(|_, changes| self.commits - changes.last <= QUIET_COMMITS);
        self.has_busy = self.tiles.values().any(|changes| changes.first < changes.last);
    }

    #[inline]
    pub(super) fn has_busy(&self) -> bool {
        self.has_busy
    }

    pub(super) fn is_busy(&self, key: TileKey) -> bool {
        self.tiles.get(&key).is_some_and(|changes| changes.first < changes.last)
    }
}
