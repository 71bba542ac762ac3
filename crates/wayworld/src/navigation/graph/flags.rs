//! The one atomic `u32` that every node has: its flags, and a count of its occupants.
//!
//! Flags cache what the blocks, doors, links and obstacles around a node mean for it, so that a
//! search looks those up only where a flag says that there is one.

use std::sync::atomic::{AtomicU32, Ordering};

/// Bits 0 to 15 count the node's occupants.
const COUNT: u32 = 0xffff;
/// Bits 16 to 27 are the blocked exits, a bit for each direction.
const BLOCKED_SHIFT: u32 = 16;
const NEAR_DOOR: u32 = 1 << 28;
const HAS_LINK: u32 = 1 << 29;
const SEALED: u32 = 1 << 30;
/// A jump or a ladder ends here. It is set when the stack is made, and never changes.
const HAS_BAKED_LINK: u32 = 1 << 31;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct NodeFlags(u32);

impl NodeFlags {
    pub(super) fn new(blocked: u16, is_near_door: bool, has_link: bool, is_sealed: bool) -> Self {
        let bit = |is_set: bool, bit: u32| if is_set { bit } else { 0 };
        let bits = bit(is_near_door, NEAR_DOOR) | bit(has_link, HAS_LINK) | bit(is_sealed, SEALED);
        Self(u32::from(blocked) << BLOCKED_SHIFT | bits)
    }

    /// The exits that nobody may take.
    #[inline]
    pub(crate) fn blocked(self) -> u16 {
        (self.0 >> BLOCKED_SHIFT) as u16 & 0xfff
    }

    /// Whether the node or the end of one of its exits is in a door or its margin.
    #[inline]
    pub(crate) fn is_near_door(self) -> bool {
        self.0 & NEAR_DOOR != 0
    }

    /// Whether a link starts or ends here.
    #[inline]
    pub(crate) fn has_link(self) -> bool {
        self.0 & (HAS_LINK | HAS_BAKED_LINK) != 0
    }

    /// Only the flags that can change: those set by blocks, doors, obstacles and added links.
    #[inline]
    pub(super) fn of_records(self) -> Self {
        Self(self.0 & !HAS_BAKED_LINK)
    }

    /// Whether a block or an obstacle stops characters from entering the node from outside.
    #[inline]
    pub(crate) fn is_sealed(self) -> bool {
        self.0 & SEALED != 0
    }
}

#[derive(Debug, Default)]
pub(super) struct NodeState(AtomicU32);

impl NodeState {
    pub(super) fn with_baked_link() -> Self {
        Self(HAS_BAKED_LINK.into())
    }

    #[inline]
    pub(super) fn flags(&self) -> NodeFlags {
        NodeFlags(self.0.load(Ordering::Acquire) & !COUNT)
    }

    pub(super) fn count(&self) -> u16 {
        (self.0.load(Ordering::Acquire) & COUNT) as u16
    }

    /// Whether the node has no occupants, and no flags other than `HAS_BAKED_LINK`.
    pub(super) fn is_clear(&self) -> bool {
        self.0.load(Ordering::Acquire) & !HAS_BAKED_LINK == 0
    }

    pub(super) fn set_count(&self, count: u16) {
        self.0.update(Ordering::Release, Ordering::Relaxed, |old| old & !COUNT | u32::from(count));
    }

    pub(super) fn set_flags(&self, NodeFlags(bits): NodeFlags) {
        let kept = COUNT | HAS_BAKED_LINK;
        self.0.update(Ordering::Release, Ordering::Relaxed, |old| old & kept | bits);
    }
}
