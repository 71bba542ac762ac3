//! A store in memory.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{Store, WritableStore, check_len, missing, on_file};
use crate::Result;

type Files = BTreeMap<String, Arc<[u8]>>;

/// Files in memory. Clones share them.
#[derive(Clone, Default)]
pub struct MemoryStore {
    files: Arc<Mutex<Files>>,
}

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.files.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for MemoryStore {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        on_file(self, name, || {
            let bytes = self.files().get(name).cloned().ok_or_else(missing)?;
            check_len(bytes.len() as u64, max_len)?;
            Ok(bytes.to_vec())
        })
    }

    fn describe(&self, name: &str) -> String {
        format!("<memory>/{name}")
    }
}

impl WritableStore for MemoryStore {
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        on_file(self, name, || {
            let bytes = Arc::from(bytes);
            self.files().insert(name.to_owned(), bytes);
            Ok(())
        })
    }

    fn remove(&self, name: &str) -> Result<()> {
        on_file(self, name, || {
            self.files().remove(name);
            Ok(())
        })
    }

    fn list(&self) -> Result<Vec<String>> {
        Ok(self.files().keys().cloned().collect())
    }
}

impl fmt::Debug for MemoryStore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MemoryStore").field("files", &self.files().len()).finish()
    }
}
