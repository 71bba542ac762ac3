//! What every thread may write while searches run, and the log of what has changed.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::{BlockBook, Volume};
use crate::base::space::Mark;

/// Changes remembered for telling whether a stored route is affected.
const REMEMBERED: usize = 256;
/// Changes remembered for a crowd, which looks once a tick.
const REMEMBERED_LASTING: usize = 4096;

/// What has to be made again after a change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ChangeKind {
    /// Painted costs: the live tables.
    Costs,
    /// Blocks or doors: words, and the live tables.
    Records,
    /// Links: also the tables that landmarks are measured on.
    Links,
    /// Voxels: the nodes too.
    Voxels,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Change {
    pub kind: ChangeKind,
    pub volume: Volume,
}

/// A count of changes: two equal stamps saw the same world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamp(u64);

#[derive(Debug, Default)]
struct Log {
    unrepaired: Vec<Change>,
    /// The latest changes, oldest first; the last has the current stamp.
    recent: VecDeque<Volume>,
    /// The same without those that come of loading and unloading, which depend on its timing.
    lasting: VecDeque<Volume>,
    lasting_count: u64,
    is_streaming: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Live {
    blocks: RwLock<BlockBook>,
    log: Mutex<Log>,
    stamp: AtomicU64,
    /// Counts the changes that search tables must be repaired for.
    writes: AtomicU64,
}

impl Live {
    /// Stamps start at random, so that one of another world is too far away to be remembered.
    pub(crate) fn new(mark: Mark) -> Self {
        let (blocks, stamp) =
            (BlockBook::new(mark).into(), (u64::from(Mark::fresh().0) << 31).into());
        Self { blocks, stamp, ..Self::default() }
    }

    pub(crate) fn blocks(&self) -> RwLockReadGuard<'_, BlockBook> {
        self.blocks.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn blocks_mut(&self) -> RwLockWriteGuard<'_, BlockBook> {
        self.blocks.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Notes a change that the next commit must repair the tables for.
    pub(crate) fn record(&self, change: Change) {
        self.log().unrepaired.push(change);
        self.writes.fetch_add(1, Ordering::AcqRel);
        self.touch(change.volume);
    }

    /// Notes, once it has taken effect, a change that routes through `volume` may feel.
    pub(crate) fn touch(&self, volume: Volume) {
        let mut log = self.log();
        if log.recent.len() == REMEMBERED {
            log.recent.pop_front();
        }
        log.recent.push_back(volume);
        if !log.is_streaming {
            if log.lasting.len() == REMEMBERED_LASTING {
                log.lasting.pop_front();
            }
            log.lasting.push_back(volume);
            log.lasting_count += 1;
        }
        self.stamp.fetch_add(1, Ordering::AcqRel);
    }

    pub(crate) fn take_unrepaired(&self) -> Vec<Change> {
        std::mem::take(&mut self.log().unrepaired)
    }

    #[inline]
    pub(crate) fn writes(&self) -> u64 {
        self.writes.load(Ordering::Acquire)
    }

    pub(crate) fn stamp(&self) -> Stamp {
        Stamp(self.stamp.load(Ordering::Acquire))
    }

    /// Whether anything may have changed in `volume` after `since`.
    pub(crate) fn changed(&self, since: Stamp, volume: Volume) -> bool {
        if self.stamp() == since {
            return false;
        }
        let log = self.log();
        let count = self.stamp().0.wrapping_sub(since.0);
        count > log.recent.len() as u64
            || log.recent.iter().rev().take(count as usize).any(|v| v.intersects(volume))
    }

    /// Lists what has changed after `since`, and moves that up to now.
    pub(crate) fn list_changes(&self, since: &mut Stamp, volumes: &mut Vec<Volume>) {
        let log = self.log();
        let count = self.stamp().0.wrapping_sub(std::mem::replace(since, self.stamp()).0);
        list_latest(&log.recent, count, volumes);
    }

    /// The same for changes to the world itself, which `since` counts.
    pub(crate) fn list_lasting_changes(&self, since: &mut u64, volumes: &mut Vec<Volume>) {
        let log = self.log();
        let count = log.lasting_count.wrapping_sub(std::mem::replace(since, log.lasting_count));
        list_latest(&log.lasting, count, volumes);
    }

    pub(crate) fn lasting_changes(&self) -> u64 {
        self.log().lasting_count
    }

    /// Says whether what changes from now on comes of loading and unloading.
    pub(crate) fn set_streaming(&self, is_streaming: bool) {
        self.log().is_streaming = is_streaming;
    }

    /// Whether the next commit has edits to bake.
    pub(crate) fn has_pending_edits(&self) -> bool {
        self.log().unrepaired.iter().any(|change| change.kind == ChangeKind::Voxels)
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// If more are asked for than are remembered, anything may have changed.
fn list_latest(log: &VecDeque<Volume>, count: u64, volumes: &mut Vec<Volume>) {
    volumes.clear();
    match log.len().checked_sub(usize::try_from(count).unwrap_or(usize::MAX)) {
        Some(first) => volumes.extend(log.range(first..)),
        None => volumes.push(Volume::new([i32::MIN; 3], [i32::MAX; 3])),
    }
}
