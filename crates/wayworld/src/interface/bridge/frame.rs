//! One published tick, with the version at which each slot last changed.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::value::{Tail, Words};

/// Slots that share a version, so that a reader can pass over them together.
const GROUP: usize = 64;

/// What is known of a publish as a whole.
#[derive(Clone, Copy, Debug)]
pub(super) struct Header {
    pub tick: u64,
    /// Counts publishes. The state before the first is 1, so 0 is a reader that has seen nothing.
    pub version: u64,
    /// The last version at which every slot counted as changed.
    pub refreshed: u64,
    /// How many changes of a slot there have ever been.
    pub logged: u64,
}

#[derive(Debug, Default)]
struct Cell {
    version: AtomicU64,
    head: AtomicU64,
}

/// Only one thread at a time uses a frame: see [`super::triple`].
#[derive(Debug)]
pub(super) struct Frame {
    header: [AtomicU64; 4],
    groups: Box<[AtomicU64]>,
    cells: Box<[Cell]>,
    tails: Box<[[AtomicU64; 3]]>,
}

impl Frame {
    pub(super) fn new(slots: usize) -> Self {
        Self {
            header: Default::default(),
            groups: (0..slots.div_ceil(GROUP)).map(|_| AtomicU64::new(0)).collect(),
            cells: (0..slots).map(|_| Cell::default()).collect(),
            tails: (0..slots).map(|_| Default::default()).collect(),
        }
    }

    #[inline]
    pub(super) fn header(&self) -> Header {
        let [tick, version, refreshed, logged] = load(&self.header);
        Header { tick, version, refreshed, logged }
    }

    #[inline]
    pub(super) fn set_header(&self, Header { tick, version, refreshed, logged }: Header) {
        store(&self.header, [tick, version, refreshed, logged]);
    }

    #[inline]
    pub(super) fn words(&self, index: usize) -> Words {
        let [second, third, fourth] = load(&self.tails[index]);
        [self.cells[index].head.load(Relaxed), second, third, fourth]
    }

    /// Stores slots, each as its index, version, first word and, if it has one, tail.
    #[inline]
    pub(super) fn write(&self, slots: impl Iterator<Item = (usize, u64, u64, Option<Tail>)>) {
        // Without these locals, every atomic store makes the compiler fetch the slices again.
        let (cells, groups, tails) = (&*self.cells, &*self.groups, &*self.tails);
        for (index, version, head, tail) in slots {
            let (cell, group) = (&cells[index], &groups[index / GROUP]);
            cell.head.store(head, Relaxed);
            cell.version.store(version, Relaxed);
            group.store(group.load(Relaxed).max(version), Relaxed);
            if let Some(tail) = tail {
                store(&tails[index], tail);
            }
        }
    }

    pub(super) fn has_changed(&self, index: usize, since: u64) -> bool {
        self.header().refreshed.max(self.cells[index].version.load(Relaxed)) > since
    }

    /// The indices of the slots that changed after version `since`, in order.
    pub(super) fn changed(&self, since: u64) -> impl Iterator<Item = usize> {
        let is_all = self.header().refreshed > since;
        let is_newer = move |version: &AtomicU64| is_all || version.load(Relaxed) > since;
        (0..self.groups.len())
            .filter(move |&group| is_newer(&self.groups[group]))
            .flat_map(|group| group * GROUP..self.cells.len().min((group + 1) * GROUP))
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
