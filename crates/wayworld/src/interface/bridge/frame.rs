//! One published tick: each slot's value, and the version at which it last changed.
//!
//! A *version* counts publishes. A reader finds what changed by comparing versions, so it may skip
//! any number of ticks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::value::{Tail, Words};

/// Each group of this many slots has the newest of their versions, so that a reader can skip it.
const GROUP_SLOTS: usize = 64;

#[derive(Clone, Copy, Debug)]
pub(super) struct FrameHeader {
    pub tick: u64,
    /// It is 1 before the first publish, so that 0 can mean a reader that has seen nothing.
    pub version: u64,
    /// The last version at which every slot counted as changed.
    pub refreshed_version: u64,
    /// The number of slot changes so far, which is this frame's position in the writer's change
    /// log.
    pub change_count: u64,
}

#[derive(Debug, Default)]
struct SlotCell {
    version: AtomicU64,
    first_word: AtomicU64,
}

/// A slot's state, on its way into a frame.
pub(super) struct SlotUpdate {
    pub index: usize,
    pub version: u64,
    pub first_word: u64,
    pub tail: Option<Tail>,
}

/// Only one thread at a time uses a frame: see [`super::triple_buffer`].
#[derive(Debug)]
pub(super) struct TickFrame {
    header: [AtomicU64; 4],
    group_versions: Box<[AtomicU64]>,
    cells: Box<[SlotCell]>,
    tails: Box<[[AtomicU64; 3]]>,
}

impl TickFrame {
    pub(super) fn new(slots: usize) -> Self {
        Self {
            header: Default::default(),
            group_versions: (0..slots.div_ceil(GROUP_SLOTS)).map(|_| AtomicU64::new(0)).collect(),
            cells: (0..slots).map(|_| SlotCell::default()).collect(),
            tails: (0..slots).map(|_| Default::default()).collect(),
        }
    }

    #[inline]
    pub(super) fn header(&self) -> FrameHeader {
        let [tick, version, refreshed_version, change_count] = load(&self.header);
        FrameHeader { tick, version, refreshed_version, change_count }
    }

    #[inline]
    pub(super) fn set_header(&self, header: FrameHeader) {
        let FrameHeader { tick, version, refreshed_version, change_count } = header;
        store(&self.header, [tick, version, refreshed_version, change_count]);
    }

    #[inline]
    pub(super) fn words(&self, index: usize) -> Words {
        let [second, third, fourth] = load(&self.tails[index]);
        [self.cells[index].first_word.load(Relaxed), second, third, fourth]
    }

    #[inline]
    pub(super) fn write(&self, slots: impl Iterator<Item = SlotUpdate>) {
        // Without these locals, every atomic store makes the compiler fetch the slices again.
        let (cells, group_versions, tails) = (&*self.cells, &*self.group_versions, &*self.tails);
        for SlotUpdate { index, version, first_word, tail } in slots {
            let (cell, group) = (&cells[index], &group_versions[index / GROUP_SLOTS]);
            cell.first_word.store(first_word, Relaxed);
            cell.version.store(version, Relaxed);
            group.store(group.load(Relaxed).max(version), Relaxed);
            if let Some(tail) = tail {
                store(&tails[index], tail);
            }
        }
    }

    pub(super) fn has_changed(&self, index: usize, since: u64) -> bool {
        self.header().refreshed_version.max(self.cells[index].version.load(Relaxed)) > since
    }

    /// The indices of the slots that changed after version `since`, in order.
    pub(super) fn changed_since(&self, since: u64) -> impl Iterator<Item = usize> {
        let is_refreshed = self.header().refreshed_version > since;
        let is_newer = move |version: &AtomicU64| is_refreshed || version.load(Relaxed) > since;
        (0..self.group_versions.len())
            .filter(move |&group| is_newer(&self.group_versions[group]))
            .flat_map(|group| group * GROUP_SLOTS..self.cells.len().min((group + 1) * GROUP_SLOTS))
            .filter(move |&index| is_newer(&self.cells[index].version))
    }
}

#[inline]
fn load<const N: usize>(from: &[AtomicU64; N]) -> [u64; N] {
    std::array::from_fn(|at| from[at].load(Relaxed))
}

#[inline]
fn store<const N: usize>(to: &[AtomicU64; N], words: [u64; N]) {
    to.iter().zip(words).for_each(|(to, word)| to.store(word, Relaxed));
}
