//! Loops that use threads when the `threads` feature is on: those of the [`Workers`] that the call
//! runs in, or else those of rayon's current pool.

#[cfg(feature = "threads")]
mod workers;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[cfg(feature = "threads")]
use rayon::prelude::*;
#[cfg(feature = "threads")]
pub use workers::Workers;

/// Ignores poisoning, so it is for data that no panic can leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn threads() -> usize {
    #[cfg(feature = "threads")]
    return workers::count();
    #[cfg(not(feature = "threads"))]
    1
}

pub(crate) fn for_each<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
    #[cfg(feature = "threads")]
    if items.len() > 1
        && let Some(pool) = workers::pool()
    {
        return pool.run(|| items.par_iter_mut().with_max_len(1).for_each(work));
    }
    items.iter_mut().for_each(work);
}

/// As `for_each`, for an iterator. Each thread takes the next item when it is free.
pub(crate) fn for_each_of<T>(
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) + Send + Sync,
) {
    #[cfg(feature = "threads")]
    if items.size_hint().0 > 1
        && threads() > 1
        && let Some(pool) = workers::pool()
    {
        let (count, items) = (threads().min(items.size_hint().0), Mutex::new(items));
        let serve = |_| std::iter::from_fn(|| lock(&items).next()).for_each(&work);
        return pool.run(|| (0..count).into_par_iter().with_max_len(1).for_each(serve));
    }
    items.for_each(work);
}

/// Runs `work` on a thread of the pool if `is_parallel`, so that the parallel loops inside `work`
/// need not each wait to enter the pool.
pub(crate) fn on_workers(is_parallel: bool, work: impl FnOnce() + Send) {
    if is_parallel && threads() > 1 { join(work, || {}) } else { work() }
}

/// A parallel map. The results are in the order of `items`.
pub(crate) fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
    #[cfg(feature = "threads")]
    if items.len() > 1
        && let Some(pool) = workers::pool()
    {
        return pool.run(|| items.par_iter().with_max_len(1).map(work).collect());
    }
    items.iter().map(work).collect()
}

pub(crate) fn join(one: impl FnOnce() + Send, other: impl FnOnce() + Send) {
    #[cfg(feature = "threads")]
    if let Some(pool) = workers::pool() {
        return pool.run(|| _ = rayon::join(one, other));
    }
    one();
    other();
}

/// Makes the body of a new thread use the same workers as this one.
pub(crate) fn inherit(body: impl FnOnce() + Send) -> impl FnOnce() + Send {
    #[cfg(feature = "threads")]
    return workers::inherit(body);
    #[cfg(not(feature = "threads"))]
    body
}
