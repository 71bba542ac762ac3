//! The agents that wait for a search, first come first served, and how many share each goal.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::base::space::Place;
use crate::base::space::hash::FastMap;
use crate::navigation::search::Walker;

/// A goal that one flow field could serve for every agent that has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct SharedGoal {
    pub place: Place,
    pub walker: Walker,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct QueuedSearch {
    pub index: u32,
    /// The agent's goal when it was queued.
    pub goal: Option<SharedGoal>,
}

#[derive(Debug, Default)]
pub(super) struct SearchQueue {
    entries: VecDeque<QueuedSearch>,
    sharers: FastMap<SharedGoal, u32>,
}

impl SearchQueue {
    pub(super) fn push(&mut self, entry: QueuedSearch) {
        self.entries.push_back(entry);
        entry.goal.inspect(|&goal| *self.sharers.entry(goal).or_default() += 1);
    }

    pub(super) fn pop(&mut self) -> Option<u32> {
        let QueuedSearch { index, goal } = self.entries.pop_front()?;
        goal.inspect(|goal| count_down(&mut self.sharers, goal));
        Some(index)
    }

    pub(super) fn sharers(&self, goal: &SharedGoal) -> u32 {
        self.sharers.get(goal).copied().unwrap_or(0)
    }

    pub(super) fn to_vec(&self) -> Vec<QueuedSearch> {
        self.entries.iter().copied().collect()
    }
}

/// Lowers a count by one, and removes it at zero.
pub(super) fn count_down<K: Eq + std::hash::Hash>(counts: &mut FastMap<K, u32>, key: &K) {
    match counts.get_mut(key) {
        Some(count @ 2..) => *count -= 1,
        _ => drop(counts.remove(key)),
    }
}
