//! The atomic word that every node has.

use std::sync::atomic::{AtomicU32, Ordering};

/// Bits 0 to 15 count the node's occupants.
const COUNT: u32 = 0xffff;
const BLOCKED_SHIFT: u32 = 16;
const NEAR_DOOR: u32 = 1 << 28;
const HAS_LINK: u32 = 1 << 29;
const SEALED: u32 = 1 << 30;
const LOCK: u32 = 1 << 31;

/// The bits of a node's word that are derived from the records of blocks, doors and links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Word(u32);

impl Word {
    pub(crate) fn new(blocked: u16, near_door: bool, has_link: bool, sealed: bool) -> Self {
        let flag = |set: bool, bit: u32| if set { bit } else { 0 };
        let flags = flag(near_door, NEAR_DOOR) | flag(has_link, HAS_LINK) | flag(sealed, SEALED);
        Self(u32::from(blocked) << BLOCKED_SHIFT | flags)
    }

    /// The exits that nobody may take.
    #[inline]
    pub(crate) fn blocked(self) -> u16 {
        (self.0 >> BLOCKED_SHIFT) as u16 & 0xfff
    }

    /// Whether the node or the end of one of its exits is in a door.
    #[inline]
    pub(crate) fn is_near_door(self) -> bool {
        self.0 & NEAR_DOOR != 0
    }

    /// Whether a link starts or ends here.
    #[inline]
    pub(crate) fn has_link(self) -> bool {
        self.0 & HAS_LINK != 0
    }

    /// Whether the whole node is blocked.
    #[inline]
    pub(crate) fn is_sealed(self) -> bool {
        self.0 & SEALED != 0
    }
}

#[derive(Debug, Default)]
pub(super) struct AtomicWord(AtomicU32);

impl AtomicWord {
    /// Readers never wait: a locked word still holds its last complete value.
    #[inline]
    pub(super) fn load(&self) -> Word {
        Word(self.0.load(Ordering::Acquire) & !(COUNT | LOCK))
    }

    pub(super) fn count(&self) -> u16 {
        (self.0.load(Ordering::Acquire) & COUNT) as u16
    }

    pub(super) fn set_count(&self, count: u16) {
        self.0.update(Ordering::Release, Ordering::Relaxed, |old| old & !COUNT | u32::from(count));
    }

    /// Runs `derive` under the lock bit. Of two writers, the one that stores last has then read
    /// the records last, so an older view of them can never overwrite a newer one.
    pub(super) fn rewrite(&self, derive: impl FnOnce() -> Word) {
        while self.0.fetch_or(LOCK, Ordering::Acquire) & LOCK != 0 {
            std::thread::yield_now();
        }
        let Word(bits) = derive();
        self.0.update(Ordering::Release, Ordering::Relaxed, |old| old & COUNT | bits);
    }
}
