//! Loops that use rayon's current pool when the `threads` feature is on.

#[cfg(feature = "threads")]
use rayon::prelude::*;

pub(crate) fn threads() -> usize {
    #[cfg(feature = "threads")]
    return rayon::current_num_threads();
    #[cfg(not(feature = "threads"))]
    1
}

pub(crate) fn for_each<T: Send>(items: &mut [T], work: impl Fn(&mut T) + Send + Sync) {
    #[cfg(feature = "threads")]
    if items.len() > 1 {
        return items.par_iter_mut().with_max_len(1).for_each(work);
    }
    items.iter_mut().for_each(work);
}

/// The results in the order of `items`.
pub(crate) fn map<T: Sync, U: Send>(items: &[T], work: impl Fn(&T) -> U + Send + Sync) -> Vec<U> {
    #[cfg(feature = "threads")]
    if items.len() > 1 {
        return items.par_iter().with_max_len(1).map(work).collect();
    }
    items.iter().map(work).collect()
}

pub(crate) fn join(one: impl FnOnce() + Send, other: impl FnOnce() + Send) {
    #[cfg(feature = "threads")]
    rayon::join(one, other);
    #[cfg(not(feature = "threads"))]
    {
        one();
        other();
    }
}
