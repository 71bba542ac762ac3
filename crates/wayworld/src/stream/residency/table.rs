//! The state of every key that is in memory or on its way, and the queues of requests.
//!
//! Each request gets a rising serial number, and the queues are ordered by it. Invariant: a key is
//! in `queued` or `in_flight` exactly when its [`Stage`] says so, and in `unloads` exactly when
//! its unload is requested. Other keys take no memory, so a world may be endless.

use std::collections::BTreeMap;

use crate::Error;
use crate::base::backoff::Retry;
use crate::base::space::RegionKey;
use crate::base::space::hash::FastMap;
use crate::stream::pin::PinGate;
use crate::stream::{DeferReason, RegionState};

/// How one request to load has fared so far.
#[derive(Clone, Default)]
pub(super) struct Attempts {
    /// The load is given up after this many failures.
    pub allowed: u32,
    pub retry: Retry,
    pub last_error: Option<Error>,
}

enum Stage {
    Queued { serial: u64 },
    InFlight { serial: u64, start_commit: u64 },
    Resident { slot: usize, gate: PinGate },
}

struct UnloadRequest {
    serial: u64,
    /// One bit for each [`DeferReason`] that has been reported.
    reported: u8,
}

struct KeyState {
    stage: Stage,
    unload: Option<UnloadRequest>,
    attempts: Attempts,
}

/// The queues are public for reading. Only the table's own methods may change them.
#[derive(Default)]
pub(super) struct RequestTable {
    keys: FastMap<RegionKey, KeyState>,
    pub queued: BTreeMap<u64, RegionKey>,
    /// Loads whose ticket is out. An answer with any other serial number is obsolete.
    pub in_flight: BTreeMap<u64, RegionKey>,
    pub unloads: BTreeMap<u64, RegionKey>,
    last_serial: u64,
}

impl RequestTable {
    pub(super) fn state(&self, key: RegionKey) -> RegionState {
        let Some(state) = self.keys.get(&key) else { return RegionState::NotLoaded };
        match &state.stage {
            Stage::Queued { .. } => RegionState::RequestedLoad,
            Stage::InFlight { .. } => RegionState::Loading,
            Stage::Resident { gate, .. } if gate.is_closed() => RegionState::Unloading,
            Stage::Resident { .. } if state.unload.is_some() => RegionState::RequestedUnload,
            Stage::Resident { .. } => RegionState::Loaded,
        }
    }

    /// Whether the key's latest request was to load it.
    pub(super) fn is_wanted(&self, key: RegionKey) -> bool {
        self.keys.get(&key).is_some_and(|state| state.unload.is_none())
    }

    pub(super) fn attempts(&self, key: RegionKey) -> Option<&Attempts> {
        self.keys.get(&key).map(|state| &state.attempts)
    }

    /// The slot and the pin gate of a key that is in memory.
    pub(super) fn resident(&self, key: RegionKey) -> Option<(usize, &PinGate)> {
        match &self.keys.get(&key)?.stage {
            Stage::Resident { slot, gate } => Some((*slot, gate)),
            _ => None,
        }
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = RegionKey> {
        self.keys.keys().copied()
    }

    /// The serial numbers of the loads in flight that began at least `commits` before `now`.
    pub(super) fn in_flight_for(&self, commits: u32, now: u64) -> impl Iterator<Item = u64> {
        self.in_flight.values().filter_map(move |key| match self.keys[key].stage {
            Stage::InFlight { serial, start_commit } => {
                (start_commit + u64::from(commits) <= now).then_some(serial)
            }
            _ => None,
        })
    }

    /// Puts a key that is not in the table at the back of the load queue.
    pub(super) fn enqueue(&mut self, key: RegionKey, attempts: Attempts) {
        self.last_serial += 1;
        self.queued.insert(self.last_serial, key);
        let stage = Stage::Queued { serial: self.last_serial };
        self.keys.insert(key, KeyState { stage, unload: None, attempts });
    }

    /// Moves the queued load with this serial number into flight.
    pub(super) fn start(&mut self, serial: u64, start_commit: u64) {
        if let Some(key) = self.queued.remove(&serial)
            && let Some(state) = self.keys.get_mut(&key)
        {
            state.stage = Stage::InFlight { serial, start_commit };
            self.in_flight.insert(serial, key);
        }
    }

    /// Notes that a key in flight, or not in the table, is in memory. An unload stays requested.
    pub(super) fn set_resident(&mut self, key: RegionKey, slot: usize) {
        let unload = self.keys.get_mut(&key).and_then(|state| state.unload.take());
        self.remove(key);
        let stage = Stage::Resident { slot, gate: PinGate::new() };
        self.keys.insert(key, KeyState { stage, unload, attempts: Attempts::default() });
    }

    /// Queues an unload, or cancels a load that has not started.
    pub(super) fn request_unload(&mut self, key: RegionKey) {
        let Some(state) = self.keys.get_mut(&key) else { return };
        if matches!(state.stage, Stage::Queued { .. }) {
            self.remove(key);
        } else if state.unload.is_none() {
            self.last_serial += 1;
            state.unload = Some(UnloadRequest { serial: self.last_serial, reported: 0 });
            self.unloads.insert(self.last_serial, key);
        }
    }

    pub(super) fn cancel_unload(&mut self, key: RegionKey) {
        if let Some(unload) = self.keys.get_mut(&key).and_then(|state| state.unload.take()) {
            self.unloads.remove(&unload.serial);
            self.resident(key).inspect(|(_, gate)| gate.open());
        }
    }

    /// Notes why an unload waits. Returns whether that reason is new for this request.
    pub(super) fn defer_unload(&mut self, key: RegionKey, reason: DeferReason) -> bool {
        let bit = 1 << reason as u8;
        let unload = self.keys.get_mut(&key).and_then(|state| state.unload.as_mut());
        unload.filter(|unload| unload.reported & bit == 0).map(|new| new.reported |= bit).is_some()
    }

    /// Makes a key `NotLoaded`, and returns its attempts so far.
    pub(super) fn remove(&mut self, key: RegionKey) -> Option<Attempts> {
        let state = self.keys.remove(&key)?;
        if let Some(unload) = state.unload {
            self.unloads.remove(&unload.serial);
        }
        match state.stage {
            Stage::Queued { serial } => self.queued.remove(&serial),
            Stage::InFlight { serial, .. } => self.in_flight.remove(&serial),
            Stage::Resident { .. } => None,
        };
        Some(state.attempts)
    }
}
