//! Names for loaded nodes and terminals, and the result of looking one up.

use super::district::DistrictIndex;
use crate::base::space::RegionKey;
use crate::navigation::graph::{Spot, StackIndex};

/// A loaded node: the slot of its region in `Tables`, and its position in that region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Node {
    pub region: u16,
    pub spot: Spot,
}

impl Node {
    /// Equal to no node that is loaded.
    pub(crate) const NOWHERE: Self =
        Self { region: u16::MAX, spot: Spot { stack: StackIndex(0), slot: 0 } };

    #[inline(always)]
    pub(crate) fn shares_stack(self, other: Self) -> bool {
        (self.region, self.spot.stack) == (other.region, other.spot.stack)
    }

    /// Another slot of the same stack.
    #[inline(always)]
    pub(crate) fn at_slot(self, slot: u16) -> Self {
        Self { spot: Spot { slot, ..self.spot }, ..self }
    }
}

/// A loaded terminal: its region's slot, its district, and its index in that district.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TerminalId {
    pub region: u16,
    pub district: DistrictIndex,
    pub terminal: u16,
}

/// The result of looking something up in a world that is partly loaded.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Lookup<T> {
    Found(T),
    /// It would be in this region, which is not loaded.
    Unloaded(RegionKey),
    Nothing,
}

impl<T> Lookup<T> {
    #[inline]
    pub(crate) fn found(self) -> Option<T> {
        match self {
            Self::Found(found) => Some(found),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn and_then<U>(self, next: impl FnOnce(T) -> Option<U>) -> Lookup<U> {
        match self {
            Self::Found(found) => next(found).map_or(Lookup::Nothing, Lookup::Found),
            Self::Unloaded(key) => Lookup::Unloaded(key),
            Self::Nothing => Lookup::Nothing,
        }
    }
}
