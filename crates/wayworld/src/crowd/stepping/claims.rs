//! Which agent holds each node, and which is still stepping off it.

use crate::base::space::Place;
use crate::base::space::hash::FastMap;

const NOBODY: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Claim {
    /// The agent that stands on the node, or is stepping onto it.
    holder: u32,
    /// The last agent to step off the node. Its step may be over.
    leaver: u32,
}

impl Claim {
    const NONE: Self = Self { holder: NOBODY, leaver: NOBODY };

    #[inline]
    pub(super) fn holder(self) -> Option<u32> {
        (self.holder != NOBODY).then_some(self.holder)
    }

    #[inline]
    pub(super) fn leaver(self) -> Option<u32> {
        (self.leaver != NOBODY).then_some(self.leaver)
    }
}

#[derive(Debug, Default)]
pub(super) struct Claims(FastMap<Place, Claim>);

impl Claims {
    #[inline]
    pub(super) fn get(&self, place: Place) -> Claim {
        self.0.get(&place).copied().unwrap_or(Claim::NONE)
    }

    #[inline]
    pub(super) fn holder(&self, place: Place) -> Option<u32> {
        self.get(place).holder()
    }

    pub(super) fn hold(&mut self, place: Place, index: u32) {
        self.0.entry(place).or_insert(Claim::NONE).holder = index;
    }

    /// Frees a node for others to claim, while `index` steps off it.
    pub(super) fn leave(&mut self, place: Place, index: u32) {
        let claim = self.0.entry(place).or_insert(Claim::NONE);
        claim.leaver = index;
        if claim.holder == index {
            claim.holder = NOBODY;
        }
    }

    /// Ends whatever claim `index` has on a node.
    pub(super) fn release(&mut self, place: Place, index: u32) {
        let Some(claim) = self.0.get_mut(&place) else { return };
        for role in [&mut claim.holder, &mut claim.leaver] {
            if *role == index {
                *role = NOBODY;
            }
        }
        if *claim == Claim::NONE {
            self.0.remove(&place);
        }
    }

    /// Makes room for a crowd, so that a tick allocates nothing. Each agent has at most two claims,
    /// and a hash table that is under half full reclaims its deleted slots in place.
    pub(super) fn reserve(&mut self, agents: usize) {
        self.0.reserve((4 * agents + 8).saturating_sub(self.0.len()));
    }
}
