//! An owner of fake payloads, for tests.

use std::collections::BTreeMap;

use super::{LoadJob, Owner};
use crate::base::job::Job;
use crate::base::space::RegionKey;
use crate::base::space::hash::mix;
use crate::{Error, ErrorKind};

/// Its payload is the bytes that the host delivered, or `READ`.
#[derive(Default)]
pub(super) struct Fake {
    pub slots: BTreeMap<usize, (RegionKey, Vec<u8>)>,
    pub locked: Vec<RegionKey>,
    pub broken: Vec<RegionKey>,
    /// The key of every job made, in order.
    pub started: Vec<RegionKey>,
}

pub(super) const READ: &[u8] = b"read";

impl Fake {
    /// The keys in memory, in slot order.
    pub(super) fn keys(&self) -> impl Iterator<Item = RegionKey> {
        self.slots.values().map(|&(key, _)| key)
    }

    pub(super) fn payload(&self, key: RegionKey) -> Option<&[u8]> {
        self.slots.values().find(|(held, _)| *held == key).map(|(_, payload)| &payload[..])
    }
}

/// The region at `x` in the row through the origin.
pub(super) fn at(x: i32) -> RegionKey {
    RegionKey::new(x, 0, 0)
}

pub(super) fn fault() -> Error {
    Error::new(ErrorKind::Io, "injected fault")
}

impl Owner<Vec<u8>> for Fake {
    fn job(&mut self, key: RegionKey) -> LoadJob<Vec<u8>> {
        self.started.push(key);
        let is_broken = self.broken.contains(&key);
        let run = move |bytes: Option<Vec<u8>>, _| async move {
            if is_broken { Err(fault()) } else { Ok(bytes.unwrap_or(READ.to_vec())) }
        };
        LoadJob::new(Some(format!("{}.bin", key.x)), run)
    }

    fn install(&mut self, key: RegionKey, slot: usize, payload: Vec<u8>) {
        assert!(self.payload(key).is_none(), "{key:?} installed twice");
        assert!(self.slots.insert(slot, (key, payload)).is_none(), "slot {slot} was in use");
    }

    fn evict(&mut self, key: RegionKey, slot: usize) -> Option<Job<()>> {
        let (held, payload) = self.slots.remove(&slot).unwrap();
        assert_eq!(held, key);
        assert!(!self.is_locked(key));
        Some(Job::new(|_| async { drop(payload) }))
    }

    fn is_locked(&self, key: RegionKey) -> bool {
        self.locked.contains(&key)
    }
}

/// Seeded random numbers.
pub(super) struct Dice(pub u64);

impl Dice {
    pub(super) fn below(&mut self, limit: usize) -> usize {
        self.0 = mix(self.0);
        (self.0 % limit as u64) as usize
    }

    /// Removes a random item.
    pub(super) fn take<T>(&mut self, items: &mut Vec<T>) -> Option<T> {
        (!items.is_empty()).then(|| items.swap_remove(self.below(items.len())))
    }
}
