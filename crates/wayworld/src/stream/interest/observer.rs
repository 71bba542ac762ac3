//! One observer, and the claims that it makes on regions.

use super::claim::{AHEAD, RegionClaim, WANTED};
use super::settings::{InterestSettings, ObserverKind};
use super::tracker::RegionTracker;
use super::zone::{ClaimZone, GridBox, stable_box};
use crate::base::arena::Handle;
use crate::base::space::{Grid, Place, RegionKey};

/// An observer of an [`Interest`](super::Interest). It is valid until the observer is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObserverId(pub(super) Handle);

/// Where an observer is, and how far it claims regions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coverage {
    pub place: Place,
    pub radius_cells: u32,
}

impl Coverage {
    pub(super) fn zones(
        self,
        grid: Grid,
        settings: &InterestSettings,
    ) -> impl Iterator<Item = ClaimZone> + use<> {
        ClaimZone::all(grid, settings, self.radius_cells)
    }
}

#[derive(Debug)]
pub(super) struct ObserverState {
    pub kind: ObserverKind,
    pub coverage: Coverage,
    /// While the observer stays in this box of places, its claims don't change.
    pub stable: GridBox,
    wanted: Vec<RegionKey>,
    ahead: Vec<RegionKey>,
}

impl ObserverState {
    /// An observer that has claimed nothing yet.
    pub(super) fn new(kind: ObserverKind, coverage: Coverage) -> Self {
        Self { kind, coverage, stable: GridBox::EMPTY, wanted: Vec::new(), ahead: Vec::new() }
    }

    /// Claims the regions around the observer. If it has moved here `from` another place, claims
    /// only those that come into each zone, and releases those that drop out.
    pub(super) fn claim_surroundings(
        &mut self,
        from: Option<Place>,
        grid: Grid,
        settings: &InterestSettings,
        tracker: &mut RegionTracker,
    ) {
        self.stable = stable_box(self.coverage.zones(grid, settings), self.coverage.place);
        for zone in self.coverage.zones(grid, settings) {
            let before = from.map_or(GridBox::EMPTY, |place| zone.around(place));
            let now = zone.around(self.coverage.place);
            if before != now {
                now.without(before).for_each(|key| tracker.claim(key, zone.claim));
                before.without(now).for_each(|key| tracker.release(key, zone.claim));
            }
        }
    }

    pub(super) fn want(&mut self, regions: &[RegionKey], tracker: &mut RegionTracker) {
        if self.wanted != regions {
            regions.iter().for_each(|&key| tracker.claim(key, RegionClaim::Load(WANTED)));
            self.wanted.drain(..).for_each(|key| tracker.release(key, RegionClaim::Load(WANTED)));
            self.wanted.extend(regions);
        }
    }

    /// Claims the first `limit` distinct regions of a route, in place of those claimed before.
    pub(super) fn look_ahead(
        &mut self,
        route: &[RegionKey],
        limit: usize,
        tracker: &mut RegionTracker,
    ) {
        let old_count = self.ahead.len();
        for &key in route {
            let index = self.ahead.len() - old_count;
            if index == limit {
                break;
            }
            if !self.ahead[old_count..].contains(&key) {
                tracker.claim(key, RegionClaim::Load(AHEAD + index));
                self.ahead.push(key);
            }
        }
        for (index, key) in self.ahead.drain(..old_count).enumerate() {
            tracker.release(key, RegionClaim::Load(AHEAD + index));
        }
    }
}
