//! The handle of a link. It is in `base`, not `navigation`, because streaming events name links.

use super::arena::Handle;
use super::id::{Id, kind};
use super::space::hash::{mix, mix_at};
use super::space::{Mark, Place};

/// Reserved handle indices for baked jumps and ladders. No arena grows this large.
const BAKED_JUMP: u32 = u32::MAX;
const BAKED_LADDER: u32 = u32::MAX - 1;

/// A link that has been added.
pub type LinkId = Id<kind::Link>;

impl LinkId {
    /// The internal id of a baked jump or ladder, by which agents queue for it. The id is a hash of
    /// the link's ends, so it is the same after every load.
    pub(crate) fn of_baked(is_ladder: bool, ends: [Place; 2]) -> Self {
        let hash = ends.iter().fold(0, |hash, at| mix(mix_at(hash, at.x, at.z) ^ at.y as u64));
        let index = if is_ladder { BAKED_LADDER } else { BAKED_JUMP };
        Self::new(Handle { index, generation: hash as u32, mark: Mark::NONE })
    }

    pub(crate) fn is_baked_jump(self) -> bool {
        self.0.index == BAKED_JUMP
    }

    pub(crate) fn is_baked_ladder(self) -> bool {
        self.0.index == BAKED_LADDER
    }
}
