//! What tells the handles of one world from those of another.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};

/// A number that a handle shares with whatever gave it out.
///
/// It is no part of the handle's value: all marks are equal, and hashes, bits and stored forms
/// leave it out. So equal runs still have equal handles. The default is no mark, as on a handle
/// that has been read from bits or bytes, and it matches any.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark(pub u32);

impl Mark {
    pub(crate) const NONE: Self = Self(0);

    /// Each `RandomState` has other keys, even where the platform has no source of chance.
    pub(crate) fn fresh() -> Self {
        Self((RandomState::new().hash_one(0) as u32).max(1))
    }

    #[inline]
    pub(crate) fn admits(self, other: Self) -> bool {
        self.0 == other.0 || self.0 == 0 || other.0 == 0
    }
}

impl PartialEq for Mark {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Mark {}

impl PartialOrd for Mark {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Mark {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for Mark {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl fmt::Debug for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("_")
    }
}
