//! The result of a pick.

use std::num::NonZeroU64;

/// Names an entry of a library, and perhaps one of its variants.
///
/// [`Library::get`](super::Library::get) looks it up, and a [`Packer`](super::Packer) saves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pick(
    /// From the top, 16 bits each: part of the library's hash (never 0), the collection's index,
    /// the entry's index, and the variant's index plus one.
    NonZeroU64,
);

impl Pick {
    #[inline]
    pub(super) fn new(library_hash: u64, collection: u16, entry: u16) -> Self {
        let library = NonZeroU64::new(library_hash >> 48 << 48);
        let library = library.unwrap_or(const { NonZeroU64::new(1 << 48).unwrap() });
        Self(library | u64::from(collection) << 32).with_entry(entry)
    }

    /// `self` must be a pick of entry 0.
    #[inline]
    pub(super) fn with_entry(self, entry: u16) -> Self {
        Self(self.0 | u64::from(entry) << 16)
    }

    /// `self` must have no variant yet.
    pub(super) fn with_variant(self, variant: Option<u16>) -> Self {
        Self(self.0 | variant.map_or(0, |variant| u64::from(variant) + 1))
    }

    pub(super) fn is_from(self, library_hash: u64) -> bool {
        Self::new(library_hash, 0, 0).0.get() >> 48 == self.0.get() >> 48
    }

    pub(super) fn collection(self) -> u16 {
        (self.0.get() >> 32) as u16
    }

    /// The lower half of a packed pick.
    pub(super) fn entry_and_variant_bits(self) -> u32 {
        self.0.get() as u32
    }

    /// The entry's position in its collection's list, counting entries of weight 0.
    pub fn entry_index(self) -> usize {
        usize::from((self.0.get() >> 16) as u16)
    }

    /// The variant's position in its entry's list, counting variants of weight 0.
    pub fn variant_index(self) -> Option<usize> {
        usize::from(self.0.get() as u16).checked_sub(1)
    }
}
