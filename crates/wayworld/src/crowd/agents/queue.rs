//! The agents that wait for a search, in five queues by the kind of search.
//!
//! Within a queue the higher priority goes first, and then whoever asked first. An agent has at
//! most one entry, and keeps its turn if it asks again.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::state::{SearchKind, SharedGoal};
use crate::base::space::hash::FastMap;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct QueuedSearch {
    pub index: u32,
    pub kind: SearchKind,
    pub priority: u8,
    pub goal: Option<SharedGoal>,
}

/// A search that has been taken from its queue.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DueSearch {
    pub index: u32,
    pub kind: SearchKind,
    pub(super) serial: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    priority: Reverse<u8>,
    serial: u64,
}

#[derive(Debug, Default)]
pub(crate) struct SearchQueue {
    /// By [`SearchKind`].
    queues: [BTreeMap<Turn, QueuedSearch>; 5],
    /// Where each agent's entry is, by the agent's index.
    entries: Vec<Option<(SearchKind, Turn)>>,
    next_serial: u64,
    /// How many queued searches have each goal.
    sharers: FastMap<SharedGoal, u32>,
}

impl SearchQueue {
    pub(crate) fn sharers(&self, goal: &SharedGoal) -> u32 {
        self.sharers.get(goal).copied().unwrap_or(0)
    }

    pub(crate) fn len(&self, kind: SearchKind) -> usize {
        self.queues[kind as usize].len()
    }

    /// With a `serial` that [`remove`](Self::remove) gave, the agent gets that turn back.
    pub(super) fn push(&mut self, entry: QueuedSearch, serial: Option<u64>) {
        self.entries.resize(self.entries.len().max(entry.index as usize + 1), None);
        self.next_serial += 1;
        let serial = self.remove(entry.index).or(serial).unwrap_or(self.next_serial);
        let turn = Turn { priority: Reverse(entry.priority), serial };
        self.queues[entry.kind as usize].insert(turn, entry);
        self.entries[entry.index as usize] = Some((entry.kind, turn));
        entry.goal.inspect(|&goal| *self.sharers.entry(goal).or_default() += 1);
    }

    /// Takes an agent out if it is queued, and gives its serial number.
    pub(super) fn remove(&mut self, index: u32) -> Option<u64> {
        let (kind, turn) = self.entries.get_mut(index as usize)?.take()?;
        if let Some(goal) = self.queues[kind as usize].remove(&turn)?.goal {
            count_down(&mut self.sharers, &goal);
        }
        Some(turn.serial)
    }

    /// The entry whose turn comes first in any of these queues.
    pub(super) fn first(&self, kinds: &[SearchKind]) -> Option<QueuedSearch> {
        let heads = kinds.iter().filter_map(|&kind| self.queues[kind as usize].first_key_value());
        heads.min_by_key(|&(turn, _)| turn).map(|(_, &entry)| entry)
    }

    /// Every entry, in an order in which pushing them gives the same queues.
    pub(super) fn in_order(&self) -> Vec<QueuedSearch> {
        let mut all = Vec::from_iter(self.queues.iter().flatten());
        all.sort_unstable_by_key(|(turn, _)| turn.serial);
        all.into_iter().map(|(_, &entry)| entry).collect()
    }
}

/// Lowers a count by one, and removes it at zero.
pub(super) fn count_down<K: Eq + std::hash::Hash>(counts: &mut FastMap<K, u32>, key: &K) {
    match counts.get_mut(key) {
        Some(count @ 2..) => *count -= 1,
        _ => drop(counts.remove(key)),
    }
}
