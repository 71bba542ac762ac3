//! A store in memory.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use super::{FileLock, Store, WritableStore, check_len, missing, on_file};
use crate::Result;
use crate::base::parallel::lock;

/// Files in memory. Clones share them.
#[derive(Clone, Default)]
pub struct MemoryStore {
    files: Arc<Mutex<BTreeMap<String, Arc<MemoryFile>>>>,
}

#[derive(Default)]
struct MemoryFile {
    bytes: Vec<u8>,
    /// Every holder of the lock has a strong reference to its mode.
    holders: Mutex<Weak<LockMode>>,
}

#[derive(Clone, Copy, PartialEq)]
enum LockMode {
    Shared,
    Exclusive,
}

impl MemoryFile {
    fn try_lock(&self, mode: LockMode) -> Option<FileLock> {
        let mut holders = lock(&self.holders);
        let held = match holders.upgrade() {
            None => Arc::new(mode),
            Some(held) if *held == LockMode::Shared && mode == LockMode::Shared => held,
            Some(_) => return None,
        };
        *holders = Arc::downgrade(&held);
        Some(Box::new(held))
    }
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    fn insert(&self, name: &str, file: Arc<MemoryFile>) -> Result<()> {
        on_file(self, name, || {
            lock(&self.files).insert(name.to_owned(), file);
            Ok(())
        })
    }

    fn lock(&self, name: &str, mode: LockMode) -> Result<Option<FileLock>> {
        on_file(self, name, || {
            Ok(lock(&self.files).entry(name.to_owned()).or_default().try_lock(mode))
        })
    }
}

impl Store for MemoryStore {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        on_file(self, name, || {
            let file = lock(&self.files).get(name).cloned().ok_or_else(missing)?;
            check_len(file.bytes.len() as u64, max_len)?;
            Ok(file.bytes.clone())
        })
    }

    fn describe(&self, name: &str) -> String {
        format!("<memory>/{name}")
    }

    fn read_locked(&self, name: &str, max_len: u64) -> Result<(Vec<u8>, FileLock)> {
        on_file(self, name, || {
            let files = lock(&self.files);
            let file = files.get(name).ok_or_else(missing)?;
            check_len(file.bytes.len() as u64, max_len)?;
            Ok((file.bytes.clone(), Box::new(file.try_lock(LockMode::Shared)) as FileLock))
        })
    }
}

impl WritableStore for MemoryStore {
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.insert(name, Arc::new(MemoryFile { bytes: bytes.to_vec(), ..MemoryFile::default() }))
    }

    fn remove(&self, name: &str) -> Result<()> {
        on_file(self, name, || {
            lock(&self.files).remove(name);
            Ok(())
        })
    }

    fn list(&self) -> Result<Vec<String>> {
        Ok(lock(&self.files).keys().cloned().collect())
    }

    fn try_lock(&self, name: &str) -> Result<Option<FileLock>> {
        self.lock(name, LockMode::Exclusive)
    }

    fn try_lock_shared(&self, name: &str) -> Result<Option<FileLock>> {
        self.lock(name, LockMode::Shared)
    }

    fn link(&self, name: &str, alias: &str) -> Result<()> {
        let file =
            on_file(self, name, || lock(&self.files).get(name).cloned().ok_or_else(missing))?;
        self.insert(alias, file)
    }

    /// Zero, because every pack that is opened from memory holds a lock.
    fn grace_period(&self) -> Duration {
        Duration::ZERO
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").field("files", &lock(&self.files).len()).finish()
    }
}
