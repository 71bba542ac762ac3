//! Which agent holds each node, and which is still stepping off it.

use super::footprints::{Footprint, Footprints, Stand};
use crate::base::space::hash::FastMap;
use crate::base::space::{Lattice, Place};
use crate::navigation::search::Walk;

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
pub(super) struct Claims {
    nodes: FastMap<Place, Claim>,
    /// Created for the first wide agent, so that other crowds don't pay for it.
    footprints: Option<Box<Footprints>>,
}

impl Claims {
    #[inline]
    pub(super) fn get(&self, place: Place) -> Claim {
        self.nodes.get(&place).copied().unwrap_or(Claim::NONE)
    }

    #[inline]
    pub(super) fn holder(&self, place: Place) -> Option<u32> {
        self.get(place).holder()
    }

    pub(super) fn hold(&mut self, place: Place, index: u32) {
        self.nodes.entry(place).or_insert(Claim::NONE).holder = index;
        self.footprints.iter_mut().for_each(|footprints| footprints.set(index, Some(place)));
    }

    /// Frees a node for others to claim, while `index` steps off it.
    pub(super) fn leave(&mut self, place: Place, index: u32) {
        let claim = self.nodes.entry(place).or_insert(Claim::NONE);
        claim.leaver = index;
        if claim.holder == index {
            claim.holder = NOBODY;
        }
    }

    /// Ends whatever claim `index` has on a node.
    pub(super) fn release(&mut self, place: Place, index: u32) {
        let Some(claim) = self.nodes.get_mut(&place) else { return };
        if let Some(footprints) = self.footprints.as_mut().filter(|_| claim.holder == index) {
            footprints.set(index, None);
        }
        for role in [&mut claim.holder, &mut claim.leaver] {
            if *role == index {
                *role = NOBODY;
            }
        }
        if *claim == Claim::NONE {
            self.nodes.remove(&place);
        }
    }

    /// The footprints, if any agent is wide.
    #[inline]
    pub(super) fn footprints(&self) -> Option<&Footprints> {
        self.footprints.as_deref().filter(|footprints| footprints.has_wide())
    }

    /// Gives an agent the footprint of a walk's body, or with `None` that of a narrow one.
    pub(super) fn resize(&mut self, index: u32, walk: Option<&Walk<'_>>) {
        let footprint = walk.map(Footprint::of);
        if let Some(walk) = walk.filter(|_| footprint.is_some_and(Footprint::is_wide)) {
            self.footprints.get_or_insert_with(|| {
                let mut footprints = Box::new(Footprints::new(Footprint::narrow(walk)));
                let held = self.nodes.iter().filter_map(|(&at, claim)| Some((claim.holder()?, at)));
                held.for_each(|(holder, place)| footprints.set(holder, Some(place)));
                footprints
            });
        }
        self.footprints.iter_mut().for_each(|footprints| footprints.resize(index, footprint));
    }

    /// Whether an agent's footprint on a node would overlap no other's.
    pub(super) fn is_clear(&self, index: u32, place: Place, lattice: Lattice) -> bool {
        self.footprints().is_none_or(|footprints| {
            let own = footprints.stand(index, place);
            let overlaps =
                |(other, theirs): (u32, Stand)| other != index && own.overlaps(theirs, lattice);
            !footprints.near(own, 0.0).any(overlaps)
        })
    }

    /// Makes room for a crowd, so that a tick allocates nothing. Each agent has at most two claims,
    /// and a hash table that is under half full reclaims its deleted slots in place.
    pub(super) fn reserve(&mut self, agents: usize) {
        self.nodes.reserve((4 * agents + 8).saturating_sub(self.nodes.len()));
    }
}
