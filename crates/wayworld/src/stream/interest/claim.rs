//! Reference counts of why a region is needed.

/// How badly a region is needed. Lower is more urgent.
pub(super) type Rank = usize;

pub(super) const GROUND: Rank = 0;
pub(super) const WANTED: Rank = 1;
/// Ground that an observer has only just left.
pub(super) const TRODDEN: Rank = 2;
/// The first band of distance. Each further one reaches twice as far.
pub(super) const NEAR: Rank = 3;
/// The next region on a route. Each later one ranks one lower.
pub(super) const AHEAD: Rank = NEAR + BANDS;
/// No claim at all.
pub(super) const IDLE: Rank = AHEAD + MAX_LOOK_AHEAD;

const BANDS: usize = 9;
/// The reach of the first band, in cells.
pub(super) const FIRST_BAND: u32 = 32;
pub(super) const MAX_RADIUS: u32 = FIRST_BAND << (BANDS - 1);
pub(super) const MAX_LOOK_AHEAD: usize = 8;

/// A region displaces another only if it is pulled harder than the other is held. Holds reach
/// further than pulls, so a small move can never reverse a swap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Claim {
    /// Load the region, and keep it.
    Pull(Rank),
    /// Keep the region if it is loaded.
    Hold(Rank),
}

/// Claims counted by rank.
#[derive(Debug, Default)]
pub(super) struct Tally {
    counts: [u32; IDLE],
    /// A bit for each count above 0.
    ranks: u32,
}

impl Tally {
    pub(super) fn add(&mut self, rank: Rank) {
        self.counts[rank] += 1;
        self.ranks |= 1 << rank;
    }

    pub(super) fn remove(&mut self, rank: Rank) {
        self.counts[rank] -= 1;
        if self.counts[rank] == 0 {
            self.ranks &= !(1 << rank);
        }
    }

    pub(super) fn has(&self, rank: Rank) -> bool {
        self.ranks >> rank & 1 != 0
    }

    /// The most urgent rank claimed, leaving out those before `first`.
    pub(super) fn best_from(&self, first: Rank) -> Rank {
        ((self.ranks >> first << first).trailing_zeros() as Rank).min(IDLE)
    }
}
