//! One observer, and the claims that it makes on regions.

use super::claim::{AHEAD, RegionClaim, WANTED};
use super::settings::ObserverKind;
use super::tracker::RegionTracker;
use super::zone::{GridBox, stable_box};
use crate::base::id::{Id, kind};
use crate::base::space::{Place, RegionKey};

/// An observer of an [`Interest`](super::Interest). It is valid until the observer is removed.
pub type ObserverId = Id<kind::Observer>;

#[derive(Debug)]
pub(super) struct ObserverState {
    pub kind: ObserverKind,
    pub place: Place,
    pub radius_cells: u32,
    /// While the observer stays in this box of places, its claims don't change.
    pub stable: GridBox,
    wanted: Vec<RegionKey>,
    ahead: Vec<RegionKey>,
}

impl ObserverState {
    /// An observer that has claimed nothing yet.
    pub(super) fn new(kind: ObserverKind, place: Place, radius_cells: u32) -> Self {
        Self { kind, place, radius_cells, stable: GridBox::EMPTY, wanted: vec![], ahead: vec![] }
    }

    /// Claims the regions around the observer. If it has moved here `from` another place, claims
    /// only those that come into each zone, and releases those that drop out.
    pub(super) fn claim_around(&mut self, from: Option<Place>, tracker: &mut RegionTracker) {
        self.stable = stable_box(tracker.zones(self.radius_cells), self.place);
        tracker.move_zones(self.radius_cells, from, Some(self.place));
    }

    pub(super) fn want(&mut self, regions: &[RegionKey], tracker: &mut RegionTracker) {
        if self.wanted != regions {
            regions.iter().for_each(|&key| tracker.claim(key, RegionClaim::Load(WANTED)));
            self.wanted.drain(..).for_each(|key| tracker.release(key, RegionClaim::Load(WANTED)));
            self.wanted.extend(regions);
        }
    }

    /// Claims the first few distinct regions of a route, in place of those claimed before.
    pub(super) fn look_ahead(&mut self, route: &[RegionKey], tracker: &mut RegionTracker) {
        let old_count = self.ahead.len();
        for &key in route {
            let index = self.ahead.len() - old_count;
            if index == tracker.settings.look_ahead {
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
