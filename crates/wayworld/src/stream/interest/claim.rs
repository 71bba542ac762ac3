//! Claims: an observer's reasons to have a region in memory, counted by priority.

/// How badly a region is needed. Lower is more urgent.
pub(super) type Priority = usize;

/// An observer stands in the region, or above it.
pub(super) const GROUND: Priority = 0;
/// Named in [`Interest::want`](super::Interest::want).
pub(super) const WANTED: Priority = 1;
/// An observer is so close that it may only just have stepped off the region.
pub(super) const BESIDE_GROUND: Priority = 2;
/// The first band of distance around an observer. Each further band reaches twice as far, and is
/// one less urgent.
pub(super) const NEAR: Priority = 3;
/// The next region on a route. Each later region is one less urgent.
pub(super) const AHEAD: Priority = NEAR + BANDS;
pub(super) const UNCLAIMED: Priority = AHEAD + MAX_LOOK_AHEAD;

const BANDS: usize = 9;
pub(super) const FIRST_BAND_CELLS: u32 = 32;
pub(super) const MAX_RADIUS_CELLS: u32 = FIRST_BAND_CELLS << (BANDS - 1);
pub(super) const MAX_LOOK_AHEAD: usize = 8;

/// A region displaces another only if its claim to load is more urgent than the other's claim to
/// stay. Claims to keep reach further than claims to load, so a small move never reverses a swap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RegionClaim {
    /// Load the region, and keep it.
    Load(Priority),
    /// Keep the region if it is loaded.
    Keep(Priority),
}

/// How many claims there are of each priority.
#[derive(Debug, Default)]
pub(super) struct ClaimCounts {
    counts: [u32; UNCLAIMED],
    /// A bit for each count above 0.
    nonzero: u32,
}

impl ClaimCounts {
    pub(super) fn add(&mut self, priority: Priority) {
        self.counts[priority] += 1;
        self.nonzero |= 1 << priority;
    }

    pub(super) fn remove(&mut self, priority: Priority) {
        self.counts[priority] -= 1;
        if self.counts[priority] == 0 {
            self.nonzero &= !(1 << priority);
        }
    }

    pub(super) fn has(&self, priority: Priority) -> bool {
        self.nonzero >> priority & 1 != 0
    }

    /// The most urgent priority claimed from `first` onwards, or `UNCLAIMED`.
    pub(super) fn best_from(&self, first: Priority) -> Priority {
        ((self.nonzero >> first << first).trailing_zeros() as Priority).min(UNCLAIMED)
    }
}
