//! Which payloads are in memory, and which are asked for.

mod commit;
#[cfg(test)]
mod model_test;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::Hash;
use std::sync::Arc;

use super::loader::Loader;
use super::pin::Gate;
use super::ticket::Ready;
use super::{Job, Pin, RegionState, StreamEvent, StreamSettings, Ticket, push_bounded};
use crate::Error;
use crate::base::space::hash::FastMap;

/// Past this many unread events, the oldest are dropped.
const MAX_EVENTS: usize = 1 << 15;
/// Past this many abandoned loads, the oldest errors are forgotten.
const MAX_FAILURES: usize = 1 << 10;

/// Whoever holds the payloads. It is called only from within calls on [`Residency`].
pub(crate) trait Owner<K, P> {
    /// The work of one attempt to load `key`.
    fn job(&mut self, key: K) -> Job<P>;
    /// Takes a payload into a free slot.
    fn install(&mut self, key: K, slot: usize, payload: P);
    /// Empties a slot that has no pins. What it returns is dropped on a loader thread.
    fn evict(&mut self, key: K, slot: usize) -> Option<Box<dyn Send>>;
    /// Whether `key` has to stay for now.
    fn is_locked(&self, key: K) -> bool;
}

/// The state of every key that is in memory or on its way. Other keys cost nothing.
pub(crate) struct Residency<K, P> {
    settings: StreamSettings,
    entries: FastMap<K, Entry>,
    /// Requests in the order made, by serial number.
    loads: BTreeMap<u64, K>,
    unloads: BTreeMap<u64, K>,
    /// The tickets whose answer counts, by serial number.
    in_flight: BTreeMap<u64, K>,
    slots: Vec<Option<K>>,
    free_slots: BTreeSet<usize>,
    max_slots: usize,
    /// Why loads were given up, oldest first.
    failures: VecDeque<(K, Error)>,
    events: VecDeque<StreamEvent<K>>,
    loader: Loader<K>,
    ready: Arc<Ready<K, P>>,
    last_serial: u64,
    commits: u64,
}

struct Entry {
    phase: Phase,
    unload: Option<Unload>,
    failed_attempts: u32,
    last_error: Option<Error>,
}

enum Phase {
    /// In `loads`, to start in commit number `due` or later.
    Queued {
        serial: u64,
        due: u64,
    },
    /// In `in_flight`, since commit number `since`.
    InFlight {
        serial: u64,
        since: u64,
    },
    Resident {
        slot: usize,
        gate: Gate,
    },
}

struct Unload {
    serial: u64,
    /// One bit for each reason for deferral that has been reported.
    reported: u8,
}

impl Entry {
    fn new(phase: Phase) -> Self {
        Self { phase, unload: None, failed_attempts: 0, last_error: None }
    }

    fn gate(&self) -> Option<&Gate> {
        match &self.phase {
            Phase::Resident { gate, .. } => Some(gate),
            _ => None,
        }
    }
}

impl<K: Copy + Eq + Hash + Send + 'static, P: Send + 'static> Residency<K, P> {
    pub(crate) fn new(settings: StreamSettings, max_slots: usize) -> Self {
        Self {
            loader: Loader::new(&settings),
            settings,
            entries: FastMap::default(),
            loads: BTreeMap::new(),
            unloads: BTreeMap::new(),
            in_flight: BTreeMap::new(),
            slots: Vec::new(),
            free_slots: BTreeSet::new(),
            max_slots,
            failures: VecDeque::new(),
            events: VecDeque::new(),
            ready: Arc::new(Ready::new()),
            last_serial: 0,
            commits: 0,
        }
    }

    /// Never `NeverExisted`: only the owner knows which keys exist. A load in flight stays
    /// `Loading` even when its unload has been requested.
    pub(crate) fn state(&self, key: K) -> RegionState {
        let Some(entry) = self.entries.get(&key) else { return RegionState::NotLoaded };
        match &entry.phase {
            Phase::Queued { .. } => RegionState::RequestedLoad,
            Phase::InFlight { .. } => RegionState::Loading,
            Phase::Resident { gate, .. } if gate.is_closed() => RegionState::Unloading,
            Phase::Resident { .. } if entry.unload.is_some() => RegionState::RequestedUnload,
            Phase::Resident { .. } => RegionState::Loaded,
        }
    }

    /// Queues a load, or cancels a pending unload. Asking again keeps the first place in line.
    pub(crate) fn request_load(&mut self, key: K) {
        let Some(entry) = self.entries.get_mut(&key) else {
            self.forget_failure(key);
            let phase = self.enqueue(key, 0);
            self.entries.insert(key, Entry::new(phase));
            return;
        };
        if let Some(unload) = entry.unload.take() {
            self.unloads.remove(&unload.serial);
            if let Some(gate) = entry.gate() {
                gate.open();
            }
        }
    }

    /// Queues an unload, or cancels a load that has not started.
    pub(crate) fn request_unload(&mut self, key: K) {
        let serial = self.next_serial();
        let Some(entry) = self.entries.get_mut(&key) else { return };
        if matches!(entry.phase, Phase::Queued { .. }) {
            self.remove(key);
        } else if entry.unload.is_none() {
            entry.unload = Some(Unload { serial, reported: 0 });
            self.unloads.insert(serial, key);
        }
    }

    /// The oldest started load that no one has taken. Always `None` with loader threads.
    pub(crate) fn take_ticket(&mut self) -> Option<Ticket<K>> {
        if self.loader.is_threadless() { self.loader.take() } else { None }
    }

    /// `None` unless the key is `Loaded` or `RequestedUnload`.
    pub(crate) fn pin(&self, key: K) -> Option<Pin> {
        self.entries.get(&key)?.gate()?.pin()
    }

    /// The pins held on all keys together.
    pub(crate) fn pins(&self) -> usize {
        self.entries.values().filter_map(Entry::gate).map(Gate::pins).sum()
    }

    /// Why the latest attempt to load `key` failed. If the key is `NotLoaded` the load has been
    /// given up, and a new request clears the error; otherwise it is being retried.
    pub(crate) fn failure(&self, key: K) -> Option<&Error> {
        match self.entries.get(&key) {
            Some(entry) => entry.last_error.as_ref(),
            None => self.failures.iter().find(|(failed, _)| *failed == key).map(|(_, error)| error),
        }
    }

    /// Forgets every request and failure. What is in memory stays.
    pub(crate) fn forget_requests(&mut self) {
        for key in Vec::from_iter(self.loads.values().chain(self.in_flight.values()).copied()) {
            self.remove(key);
            self.loader.withdraw(key);
        }
        Vec::from_iter(self.unloads.values().copied())
            .into_iter()
            .for_each(|key| self.request_load(key));
        self.failures.clear();
    }

    /// The loads that wait for their turn or are under way.
    pub(crate) fn pending_loads(&self) -> usize {
        self.loads.len() + self.in_flight.len()
    }

    pub(crate) fn is_lockstep(&self) -> bool {
        self.settings.lockstep.is_some()
    }

    pub(crate) fn given_up(&self) -> impl Iterator<Item = K> {
        self.failures.iter().map(|failure| failure.0)
    }

    /// Whether every key is `Loaded` or `NotLoaded`.
    pub(crate) fn is_resting(&self) -> bool {
        self.loads.is_empty() && self.in_flight.is_empty() && self.unloads.is_empty()
    }

    /// The keys that have a slot, in slot order.
    #[cfg(test)]
    pub(crate) fn resident(&self) -> impl Iterator<Item = K> {
        self.slots.iter().flatten().copied()
    }

    /// The events since the last call, oldest first.
    pub(crate) fn drain_events(&mut self) -> impl Iterator<Item = StreamEvent<K>> {
        self.events.drain(..)
    }

    fn next_serial(&mut self) -> u64 {
        self.last_serial += 1;
        self.last_serial
    }

    fn enqueue(&mut self, key: K, due: u64) -> Phase {
        let serial = self.next_serial();
        self.loads.insert(serial, key);
        Phase::Queued { serial, due }
    }

    /// Takes a key out of every table, which makes it `NotLoaded`.
    fn remove(&mut self, key: K) {
        let Some(entry) = self.entries.remove(&key) else { return };
        if let Some(unload) = entry.unload {
            self.unloads.remove(&unload.serial);
        }
        match entry.phase {
            Phase::Queued { serial, .. } => self.loads.remove(&serial),
            Phase::InFlight { serial, .. } => self.in_flight.remove(&serial),
            Phase::Resident { slot, .. } => {
                self.free_slots.insert(slot);
                self.slots[slot].take()
            }
        };
    }

    fn forget_failure(&mut self, key: K) {
        self.failures.retain(|(failed, _)| *failed != key);
    }

    fn emit(&mut self, event: StreamEvent<K>) {
        push_bounded(&mut self.events, MAX_EVENTS, event);
    }
}
