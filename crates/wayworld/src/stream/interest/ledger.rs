//! What is known of each region that is claimed or in memory.

use super::claim::{Claim, GROUND, IDLE, NEAR, Rank, TRODDEN, Tally, WANTED};
use super::zone::MAX_LAYERS;
use super::{InterestSettings, Regions};
use crate::base::space::RegionKey;
use crate::base::space::hash::FastMap;
use crate::stream::{RegionState, back_off};

/// An observer that stays off a region for this long is no longer taken to be pacing.
const REPRIEVE_TICKS: u64 = 240;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Presence {
    /// The world has no such region.
    Void,
    #[default]
    Absent,
    Coming,
    Present,
    /// Its unload is requested. From tick `overdue` on, its room is not counted on.
    Leaving {
        overdue: u64,
    },
}

#[derive(Debug, Default)]
pub(super) struct Record {
    pulls: Tally,
    holds: Tally,
    /// When the pull last grew more urgent. It breaks ties, first come first served.
    pub order: u64,
    /// The pull with which it had others evicted. That lasts while it is held as urgently, so that
    /// a step back does not hand the room to those again.
    pub promised: Option<Rank>,
    pub presence: Presence,
    /// The largest size seen in memory, or else the estimate. An estimate that is too low would
    /// otherwise have the region loaded and evicted for ever.
    pub bytes: u64,
    is_measured: bool,
    /// The size of the largest load that it was asked to make way for since it came.
    pub displacer_bytes: u64,
    /// When it was last ground, for as long as an observer stays beside it.
    ground_at: Option<u64>,
    /// It was evicted although it had only just been ground.
    pub has_yielded: bool,
    /// It then became ground again. Evicting it once more would thrash under a pacing observer.
    is_reprieved: bool,
    /// The last tick at which something kept the region.
    pub kept_at: u64,
    /// An attempt at the current load has failed, so it should not hold up others.
    pub is_retrying: bool,
    failures: u32,
    pub retry_at: u64,
}

impl Record {
    pub(super) fn pull(&self) -> Rank {
        self.pulls.best_from(GROUND).min(self.promised.unwrap_or(IDLE))
    }

    pub(super) fn hold(&self) -> Rank {
        let first = if self.ground_at.is_some() { TRODDEN } else { NEAR };
        self.pull().min(if self.is_reprieved { WANTED } else { self.holds.best_from(first) })
    }

    /// In memory or on its way there, and not asked to leave.
    pub(super) fn is_staying(&self) -> bool {
        matches!(self.presence, Presence::Coming | Presence::Present)
    }

    pub(super) fn is_overdue(&self, tick: u64) -> bool {
        matches!(self.presence, Presence::Leaving { overdue } if overdue <= tick)
    }

    /// Follows the region's state, whoever changed it.
    fn observe(&mut self, state: RegionState, tick: u64, settings: &InterestSettings) {
        use Presence::*;
        let before = self.presence;
        self.presence = match (state, before) {
            (RegionState::NeverExisted, _) => Void,
            (RegionState::NotLoaded, _) => Absent,
            (RegionState::Loaded, _) => Present,
            (RegionState::RequestedLoad, _) => Coming,
            (_, Leaving { .. }) => before,
            (RegionState::Loading, _) => Coming,
            _ => Leaving { overdue: tick + u64::from(settings.patience) },
        };
        match (before, self.presence) {
            (Coming, Absent) => {
                self.failures = self.failures.saturating_add(1);
                let wait = back_off(settings.first_back_off, settings.most_back_off, self.failures);
                self.retry_at = tick + u64::from(wait);
            }
            (_, Present) => (self.failures, self.retry_at) = (0, 0),
            _ => {}
        }
        if self.presence == Absent {
            self.displacer_bytes = 0;
        }
        self.is_retrying &= self.presence == Coming;
        self.promised.take_if(|rank| self.holds.best_from(NEAR) > *rank);
        self.promised.take_if(|_| matches!(self.presence, Coming | Present));
        self.follow_ground(tick);
        // What someone else loaded or called back gets the full delay too.
        if self.hold() < IDLE || !matches!(before, Coming | Present) {
            self.kept_at = tick;
        }
    }

    fn follow_ground(&mut self, tick: u64) {
        if self.pull() == GROUND {
            self.ground_at = Some(tick);
            self.is_reprieved = self.has_yielded;
        } else if !self.holds.has(TRODDEN) {
            (self.ground_at, self.has_yielded) = (None, false);
        }
        self.is_reprieved &= self.ground_at.is_some_and(|at| tick - at <= REPRIEVE_TICKS);
    }
}

#[derive(Debug, Default)]
pub(super) struct Ledger {
    pub records: FastMap<RegionKey, Record>,
    /// Claims on ground that were passed down from regions of empty air.
    passed_down: Vec<(RegionKey, Claim)>,
    last_order: u64,
}

impl Ledger {
    pub(super) fn claim(&mut self, key: RegionKey, claim: Claim) {
        let record = self.records.entry(key).or_default();
        match claim {
            Claim::Pull(rank) => {
                if rank < record.pull() {
                    self.last_order += 1;
                    record.order = self.last_order;
                }
                record.pulls.add(rank);
            }
            Claim::Hold(rank) => record.holds.add(rank),
        }
    }

    pub(super) fn release(&mut self, key: RegionKey, claim: Claim) {
        let Some(record) = self.records.get_mut(&key) else { return };
        match claim {
            Claim::Pull(rank) => record.pulls.remove(rank),
            Claim::Hold(rank) => record.holds.remove(rank),
        }
    }

    /// Reads states and sizes, and forgets the regions that no longer matter.
    pub(super) fn refresh(
        &mut self,
        regions: &impl Regions,
        tick: u64,
        settings: &InterestSettings,
    ) {
        self.pass_ground_down(regions);
        self.records.retain(|&key, record| {
            let state = regions.state(key);
            record.observe(state, tick, settings);
            let is_gone = matches!(record.presence, Presence::Void | Presence::Absent);
            if state.is_resident() {
                let seen = if record.is_measured { record.bytes } else { 0 };
                (record.bytes, record.is_measured) = (seen.max(regions.bytes(key)), true);
            } else if state == RegionState::NeverExisted {
                (record.bytes, record.is_measured) = (0, false);
            } else if !record.is_measured && (!is_gone || record.pull() < IDLE) {
                record.bytes = regions.bytes(key);
            }
            let is_claimed = record.pull() < IDLE || record.holds.best_from(GROUND) < IDLE;
            is_claimed || !is_gone || tick < record.retry_at
        });
    }

    /// The ground of an observer above the world's regions is the first one below it.
    fn pass_ground_down(&mut self, regions: &impl Regions) {
        let exists = |key: &RegionKey| regions.state(*key) != RegionState::NeverExisted;
        let mut passed_down = Vec::new();
        for (key, record) in &self.records {
            let (is_ground, is_beside) = (record.pulls.has(GROUND), record.holds.has(TRODDEN));
            let mut below = (1..=MAX_LAYERS).map(|depth| RegionKey { y: key.y - depth, ..*key });
            if is_beside
                && !exists(key)
                && let Some(ground) = below.find(exists)
            {
                passed_down.push((ground, Claim::Hold(TRODDEN)));
                passed_down.extend(is_ground.then_some((ground, Claim::Pull(GROUND))));
            }
        }
        passed_down.sort_unstable();
        passed_down.iter().for_each(|&(key, claim)| self.claim(key, claim));
        for (key, claim) in std::mem::replace(&mut self.passed_down, passed_down) {
            self.release(key, claim);
        }
    }
}
