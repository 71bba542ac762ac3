//! Keeps bakes into one store from running into each other.
//!
//! Shards only add files, so they share the lock. A whole bake or a join also removes files, which
//! another bake may be about to name, so it runs alone.

use crate::level::store::{FileLock, WritableStore};
use crate::{Error, ErrorKind, Result};

const LOCK_FILE: &str = "wayworld.lock";

pub(super) fn lock_for_shard(store: &dyn WritableStore) -> Result<FileLock> {
    store.try_lock_shared(LOCK_FILE)?.ok_or_else(|| busy(store))
}

/// Runs `work` while no other bake, shard or join can.
pub(super) fn run_alone<T>(
    store: &dyn WritableStore,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let _lock = store.try_lock(LOCK_FILE)?.ok_or_else(|| busy(store))?;
    let result = work();
    let removed = store.remove(LOCK_FILE);
    result.and_then(|value| removed.map(|()| value))
}

fn busy(store: &dyn WritableStore) -> Error {
    let cause = "it is locked by another bake that is running; wait for that one to end";
    Error::new(ErrorKind::Io, cause).within(store.describe(""))
}
