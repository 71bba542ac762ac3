//! Tags that tell the handles of one world from those of another.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{BuildHasher, Hash, Hasher, RandomState};

/// A random tag that a handle shares with the world that gave it out, by which another world can
/// refuse the handle.
///
/// The tag is no part of the handle's value: all marks compare equal, and hashes, bits and stored
/// forms leave it out. So two equal runs still have equal handles. A handle that was read from bits
/// or bytes has [`Mark::NONE`], which every world accepts.
#[derive(Clone, Copy, Default)]
pub(crate) struct Mark(pub u32);

impl Mark {
    pub(crate) const NONE: Self = Self(0);

    /// A new tag. Each `RandomState` has its own keys, even on a platform with no randomness.
    pub(crate) fn fresh() -> Self {
        Self((RandomState::new().hash_one(0) as u32).max(1))
    }

    /// Whether the tags match, or either is missing.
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
