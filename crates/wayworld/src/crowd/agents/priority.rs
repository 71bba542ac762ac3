//! Who goes before whom in traffic.

use serde::{Deserialize, Serialize};

/// The lower priority moves first, and so may push the higher.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Priority {
    pub class: Class,
    pub rank: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Class {
    /// The agent has long made no progress. The longest wait goes first, so that nobody starves.
    Stalled,
    /// The agent is in a passage one node wide, and those outside must let it out.
    InCorridor,
    Walking,
    Idle,
}

impl Priority {
    /// The rank of a claim that dates from `tick`. Ticks are far apart, so that each agent in a
    /// chain of pushes can be ranked just ahead of the one before.
    pub(crate) fn rank_at(tick: u64) -> i64 {
        (tick as i64) << 16
    }

    /// A number of 66 bits in the same order, which is quicker to sort.
    pub(crate) fn key(self) -> u128 {
        (self.class as u128) << 64 | u128::from(self.rank.cast_unsigned() ^ 1 << 63)
    }
}

/// What an agent remembers of its conflicts with others. A new order clears it.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RightOfWay {
    /// Its rank within its class: the age of its order, or less once it has been cornered.
    pub rank: i64,
    /// The priority that it took from an agent who cornered it, until it makes progress.
    pub inherited: Option<Priority>,
    /// The agent that last pushed it into a dead end.
    pub cornered_by: Option<u32>,
    /// It pushes nobody before this tick.
    pub truce_until: u64,
    /// The first tick at which it may look for a way round a fixed obstacle.
    pub detour_due: u64,
}
