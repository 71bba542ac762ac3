//! The memory that a bake writes to.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use wayworld::Result;
use wayworld::store::{MemoryStore, Store, WritableStore};

use crate::convert::invalid;

pub(super) type Files = Vec<(String, Vec<u8>)>;

/// A store whose next write can be made to fail, which ends a bake that nobody waits for.
#[derive(Default)]
pub(super) struct CancellableStore {
    memory: MemoryStore,
    is_cancelled: AtomicBool,
}

impl CancellableStore {
    pub(super) fn new(memory: MemoryStore) -> Self {
        Self { memory, is_cancelled: AtomicBool::new(false) }
    }

    pub(super) fn cancel(&self) {
        self.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// In order of name, so that an unchanged level gives an unchanged resource.
    pub(super) fn files(&self) -> Result<Files> {
        let mut names = self.list()?;
        names.sort_unstable();
        names.into_iter().map(|name| self.read(&name, u64::MAX).map(|it| (name, it))).collect()
    }
}

impl Store for CancellableStore {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        self.memory.read(name, max_len)
    }

    fn describe(&self, name: &str) -> String {
        self.memory.describe(name)
    }
}

impl WritableStore for CancellableStore {
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        if self.is_cancelled.load(Ordering::Relaxed) {
            return Err(invalid("the bake was cancelled"));
        }
        self.memory.write(name, bytes)
    }

    fn remove(&self, name: &str) -> Result<()> {
        self.memory.remove(name)
    }

    fn list(&self) -> Result<Vec<String>> {
        self.memory.list()
    }

    /// A running world has its own copy of the earlier pack.
    fn grace_period(&self) -> Duration {
        Duration::ZERO
    }
}
