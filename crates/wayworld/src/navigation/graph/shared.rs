//! What any thread may write while searches run: the blocks, and the logs of what has changed.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::{BlockBook, Volume};
use crate::base::arena::Arena;
use crate::base::parallel::lock;
use crate::base::queue::push_bounded;
use crate::base::space::Mark;

/// How many changes are logged for checking whether a stored route is affected.
const MAX_RECENT: usize = 256;
/// How many changes are logged for a crowd, which reads the log once a tick, and for polygons.
const MAX_LASTING: usize = 4096;

/// What has changed, and so what has to be built again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum DirtyKind {
    /// Painted costs: the search tables.
    Costs,
    /// Blocks, doors or obstacles: node flags, and the search tables.
    Barriers,
    /// Links: node flags, the search tables and the landmarks.
    Links,
    /// Voxels: the nodes themselves, and all that follows from them.
    Voxels,
}

impl DirtyKind {
    /// Whether the change takes effect at once through node flags, and not only at the commit.
    pub(crate) fn affects_flags(self) -> bool {
        matches!(self, Self::Barriers | Self::Links)
    }
}

/// A box in which the search tables are out of date.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Dirty {
    pub kind: DirtyKind,
    pub volume: Volume,
}

/// A count of changes: two equal stamps saw the same world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Stamp(u64);

#[derive(Debug, Default)]
struct ChangeLog {
    /// For the next commit to repair.
    dirty: Vec<Dirty>,
    /// Where the latest changes were, oldest first. The last has the current stamp.
    recent: VecDeque<Volume>,
    /// Like `recent`, but without the changes caused by loading and unloading, whose timing differs
    /// between runs.
    lasting: VecDeque<Volume>,
    lasting_count: u64,
    /// The latest entries added to `dirty`, kept for the polygon cache. Commits don't empty this
    /// log.
    written: VecDeque<Dirty>,
    is_streaming: bool,
}

#[derive(Debug, Default)]
pub(crate) struct SharedState {
    blocks: RwLock<BlockBook>,
    log: Mutex<ChangeLog>,
    stamp: AtomicU64,
    writes: AtomicU64,
}

impl SharedState {
    /// Stamps start at random, so that a stamp of another world reads as "anything has changed".
    pub(crate) fn new(mark: Mark) -> Self {
        let stamp = u64::from(Mark::fresh().0) << 31;
        let blocks = BlockBook::new(Arena::new(mark));
        Self { blocks: blocks.into(), stamp: stamp.into(), ..Self::default() }
    }

    pub(crate) fn blocks(&self) -> RwLockReadGuard<'_, BlockBook> {
        self.blocks.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn blocks_mut(&self) -> RwLockWriteGuard<'_, BlockBook> {
        self.blocks.write().unwrap_or_else(PoisonError::into_inner)
    }

    /// Logs a change that the next commit must repair the tables for.
    pub(crate) fn mark_dirty(&self, dirty: Dirty) {
        let mut log = lock(&self.log);
        log.dirty.push(dirty);
        push_bounded(&mut log.written, MAX_LASTING, dirty);
        self.writes.fetch_add(1, Ordering::AcqRel);
        drop(log);
        self.note_change(dirty.volume);
    }

    /// Logs a change that may affect routes through `volume`. Call it after the change is made.
    pub(crate) fn note_change(&self, volume: Volume) {
        let mut log = lock(&self.log);
        push_bounded(&mut log.recent, MAX_RECENT, volume);
        if !log.is_streaming {
            push_bounded(&mut log.lasting, MAX_LASTING, volume);
            log.lasting_count += 1;
        }
        self.stamp.fetch_add(1, Ordering::AcqRel);
    }

    pub(crate) fn take_dirty(&self) -> Vec<Dirty> {
        std::mem::take(&mut lock(&self.log).dirty)
    }

    /// How many changes have ever been [marked dirty](Self::mark_dirty).
    #[inline]
    pub(crate) fn writes(&self) -> u64 {
        self.writes.load(Ordering::Acquire)
    }

    /// The changes since `since`, an earlier value of [`writes`](Self::writes), which is then
    /// advanced to now. If the log doesn't go back that far, one change covers the whole world.
    pub(crate) fn writes_since(&self, since: &mut u64) -> Vec<Dirty> {
        let log = lock(&self.log);
        let count = self.writes() - std::mem::replace(since, self.writes());
        match (log.written.len() as u64).checked_sub(count) {
            Some(first) => log.written.range(first as usize..).copied().collect(),
            None => vec![Dirty {
                kind: DirtyKind::Links,
                volume: Volume::new([i32::MIN; 3], [i32::MAX; 3]),
            }],
        }
    }

    pub(crate) fn stamp(&self) -> Stamp {
        Stamp(self.stamp.load(Ordering::Acquire))
    }

    /// Whether anything may have changed in `volume` after `since`.
    pub(crate) fn changed(&self, since: Stamp, volume: Volume) -> bool {
        if self.stamp() == since {
            return false;
        }
        let log = lock(&self.log);
        let count = self.stamp().0.wrapping_sub(since.0);
        count > log.recent.len() as u64
            || log.recent.iter().rev().take(count as usize).any(|v| v.intersects(volume))
    }

    /// Lists where anything has changed after `since`, and moves `since` up to now.
    pub(crate) fn list_changes(&self, since: &mut Stamp, volumes: &mut Vec<Volume>) {
        let log = lock(&self.log);
        let count = self.stamp().0.wrapping_sub(std::mem::replace(since, self.stamp()).0);
        list_latest(&log.recent, count, volumes);
    }

    /// Like `list_changes`, but without loading and unloading. `since` is an earlier count of
    /// [`lasting_changes`](Self::lasting_changes).
    pub(crate) fn list_lasting_changes(&self, since: &mut u64, volumes: &mut Vec<Volume>) {
        let log = lock(&self.log);
        let count = log.lasting_count.wrapping_sub(std::mem::replace(since, log.lasting_count));
        list_latest(&log.lasting, count, volumes);
    }

    pub(crate) fn lasting_changes(&self) -> u64 {
        lock(&self.log).lasting_count
    }

    /// Sets whether the changes from now on are caused by loading and unloading.
    pub(crate) fn set_streaming(&self, is_streaming: bool) {
        lock(&self.log).is_streaming = is_streaming;
    }

    /// Whether the next commit has edits to bake.
    pub(crate) fn has_pending_edits(&self) -> bool {
        lock(&self.log).dirty.iter().any(|dirty| dirty.kind == DirtyKind::Voxels)
    }
}

/// Lists the last `count` entries, or the whole world if the log doesn't go back that far.
fn list_latest(log: &VecDeque<Volume>, count: u64, volumes: &mut Vec<Volume>) {
    volumes.clear();
    match log.len().checked_sub(usize::try_from(count).unwrap_or(usize::MAX)) {
        Some(first) => volumes.extend(log.range(first..)),
        None => volumes.push(Volume::new([i32::MIN; 3], [i32::MAX; 3])),
    }
}
