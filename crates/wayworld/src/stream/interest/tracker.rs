//! What an interest knows of each region that is claimed or in memory.

use super::claim::{BESIDE_GROUND, ClaimCounts, GROUND, NEAR, Priority, RegionClaim};
use super::claim::{UNCLAIMED, WANTED};
use super::regions::Regions;
use super::settings::InterestSettings;
use super::zone::{ClaimZone, GridBox, MAX_LAYERS};
use crate::base::backoff::Retry;
use crate::base::space::hash::FastMap;
use crate::base::space::{Grid, Place, RegionKey};
use crate::stream::{DeferReason, RegionState, StreamEvent};

/// An observer that stays off a region for this long is no longer pacing across its border.
const PACING_TICKS: u64 = 240;

/// A [`RegionState`], reduced to what the scheduler needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Presence {
    Nonexistent,
    #[default]
    Absent,
    Coming,
    Present,
    /// Its unload is requested. From `overdue_at` on, the scheduler stops counting on its memory.
    Leaving {
        overdue_at: u64,
    },
}

#[derive(Debug, Default)]
pub(super) struct TrackedRegion {
    load_claims: ClaimCounts,
    keep_claims: ClaimCounts,
    /// A sequence number, renewed whenever the region's load becomes more urgent. Between equal
    /// priorities, the earlier claim wins.
    pub claim_order: u64,
    /// The priority at which other regions were evicted for this one. The region keeps it until its
    /// load is requested, so that an observer's step back does not hand the memory back to them.
    pub reserved: Option<Priority>,
    pub presence: Presence,
    /// The largest size seen in memory, or else the estimate. An estimate that is too low would
    /// otherwise have the region loaded and evicted for ever.
    pub bytes: u64,
    is_measured: bool,
    /// The size of the largest load that this region has been asked to make way for, since it last
    /// loaded.
    pub displacer_bytes: u64,
    /// The last tick at which the region was ground. Cleared once no observer is beside it.
    ground_at: Option<u64>,
    /// The region was evicted while an observer was still beside it.
    pub was_evicted_beside: bool,
    /// After such an eviction, the region became ground again. An observer is pacing across the
    /// border, so another eviction would thrash.
    is_paced_over: bool,
    /// The last tick at which something claimed it.
    pub kept_at: u64,
    /// An attempt at the current load has failed, so the region should not hold up other loads.
    pub is_retrying: bool,
    /// Counts the loads that were given up.
    pub retry: Retry,
}

impl TrackedRegion {
    /// How urgently it should be loaded.
    pub(super) fn load_priority(&self) -> Priority {
        self.load_claims.best_from(GROUND).min(self.reserved.unwrap_or(UNCLAIMED))
    }

    /// How urgently it should stay. That is never less urgent than its load.
    pub(super) fn keep_priority(&self) -> Priority {
        let first = if self.ground_at.is_some() { BESIDE_GROUND } else { NEAR };
        let kept = if self.is_paced_over { WANTED } else { self.keep_claims.best_from(first) };
        self.load_priority().min(kept)
    }

    pub(super) fn takes_memory(&self) -> bool {
        !matches!(self.presence, Presence::Nonexistent | Presence::Absent)
    }

    /// In memory or on its way there, and not asked to leave.
    pub(super) fn is_staying(&self) -> bool {
        matches!(self.presence, Presence::Coming | Presence::Present)
    }

    /// Whether its load counts against the limit on loads at a time.
    pub(super) fn is_pending(&self) -> bool {
        self.presence == Presence::Coming && !self.is_retrying
    }

    pub(super) fn is_overdue(&self, tick: u64) -> bool {
        matches!(self.presence, Presence::Leaving { overdue_at } if overdue_at <= tick)
    }

    /// Follows the region's state, whoever changed it.
    fn observe(&mut self, state: RegionState, tick: u64, settings: &InterestSettings) {
        use Presence::*;
        let before = self.presence;
        self.presence = match (state, before) {
            (RegionState::NeverExisted, _) => Nonexistent,
            (RegionState::NotLoaded, _) => Absent,
            (RegionState::Loaded, _) => Present,
            (RegionState::RequestedLoad, _) => Coming,
            (_, Leaving { .. }) => before,
            (RegionState::Loading, _) => Coming,
            _ => Leaving { overdue_at: tick + u64::from(settings.patience_ticks) },
        };
        match (before, self.presence) {
            (Coming, Absent) => _ = self.retry.fail(settings.back_off, tick),
            (_, Present) => self.retry = Retry::default(),
            _ => {}
        }
        if self.presence == Absent {
            self.displacer_bytes = 0;
        }
        self.is_retrying &= self.presence == Coming;
        self.reserved.take_if(|priority| self.keep_claims.best_from(NEAR) > *priority);
        self.reserved.take_if(|_| matches!(self.presence, Coming | Present));
        self.detect_pacing(tick);
        // A region that someone else loaded, or whose unload was cancelled, gets the full unload
        // delay too.
        if self.keep_priority() < UNCLAIMED || !matches!(before, Coming | Present) {
            self.kept_at = tick;
        }
    }

    fn detect_pacing(&mut self, tick: u64) {
        if self.load_priority() == GROUND {
            self.ground_at = Some(tick);
            self.is_paced_over = self.was_evicted_beside;
        } else if !self.keep_claims.has(BESIDE_GROUND) {
            (self.ground_at, self.was_evicted_beside) = (None, false);
        }
        self.is_paced_over &= self.ground_at.is_some_and(|at| tick - at <= PACING_TICKS);
    }
}

#[derive(Debug)]
pub(super) struct RegionTracker {
    pub grid: Grid,
    pub settings: InterestSettings,
    /// Counts the calls of [`refresh`](Self::refresh).
    pub tick: u64,
    pub regions: FastMap<RegionKey, TrackedRegion>,
    /// Claims on ground that were passed down from regions of empty air.
    passed_down: Vec<(RegionKey, RegionClaim)>,
    last_claim_order: u64,
}

impl RegionTracker {
    pub(super) fn new(grid: Grid, settings: InterestSettings) -> Self {
        let (regions, passed_down) = (FastMap::default(), Vec::new());
        Self { grid, settings, tick: 0, regions, passed_down, last_claim_order: 0 }
    }

    /// Every zone of an observer with this radius in cells.
    pub(super) fn zones(&self, radius: u32) -> impl Iterator<Item = ClaimZone> + use<> {
        ClaimZone::all(self.grid, &self.settings, radius)
    }

    /// Moves the claims of an observer with this radius. At `None` it claims nothing.
    pub(super) fn move_zones(&mut self, radius: u32, from: Option<Place>, to: Option<Place>) {
        for zone in self.zones(radius) {
            let [before, now] = [from, to].map(|at| at.map_or(GridBox::EMPTY, |p| zone.around(p)));
            if before != now {
                now.without(before).for_each(|key| self.claim(key, zone.claim));
                before.without(now).for_each(|key| self.release(key, zone.claim));
            }
        }
    }

    pub(super) fn claim(&mut self, key: RegionKey, claim: RegionClaim) {
        let region = self.regions.entry(key).or_default();
        match claim {
            RegionClaim::Load(priority) => {
                if priority < region.load_priority() {
                    self.last_claim_order += 1;
                    region.claim_order = self.last_claim_order;
                }
                region.load_claims.add(priority);
            }
            RegionClaim::Keep(priority) => region.keep_claims.add(priority),
        }
    }

    pub(super) fn release(&mut self, key: RegionKey, claim: RegionClaim) {
        let Some(region) = self.regions.get_mut(&key) else { return };
        match claim {
            RegionClaim::Load(priority) => region.load_claims.remove(priority),
            RegionClaim::Keep(priority) => region.keep_claims.remove(priority),
        }
    }

    /// Takes from an event what the next [`refresh`](Self::refresh) can't read from states.
    pub(super) fn notice(&mut self, event: &StreamEvent) {
        match (event, self.regions.get_mut(&event.key())) {
            (&StreamEvent::Loaded { key }, None) => _ = self.regions.entry(key).or_default(),
            // Pins and loads end by themselves, and are worth waiting for. A lock may not.
            (StreamEvent::UnloadDeferred { reason: DeferReason::Locked, .. }, Some(region)) => {
                if let Presence::Leaving { overdue_at } = &mut region.presence {
                    *overdue_at = self.tick;
                }
            }
            (StreamEvent::LoadFailed { retry_in, .. }, Some(region)) => {
                region.is_retrying = retry_in.is_some();
            }
            _ => {}
        }
    }

    /// Starts a tick: reads states and sizes, and forgets the regions that no longer matter.
    pub(super) fn refresh(&mut self, world: &impl Regions) {
        self.tick += 1;
        self.pass_ground_down(world);
        self.regions.retain(|&key, region| {
            let state = world.state(key);
            region.observe(state, self.tick, &self.settings);
            let matters = region.takes_memory() || region.load_priority() < UNCLAIMED;
            if state.is_resident() {
                let seen = if region.is_measured { region.bytes } else { 0 };
                (region.bytes, region.is_measured) = (seen.max(world.bytes(key)), true);
            } else if state == RegionState::NeverExisted {
                (region.bytes, region.is_measured) = (0, false);
            } else if !region.is_measured && matters {
                region.bytes = world.bytes(key);
            }
            matters
                || region.keep_claims.best_from(GROUND) < UNCLAIMED
                || !region.retry.is_due(self.tick)
        });
    }

    /// The ground of an observer above the world's regions is the first region below it.
    fn pass_ground_down(&mut self, world: &impl Regions) {
        let exists = |key: &RegionKey| world.state(*key) != RegionState::NeverExisted;
        let mut passed_down = Vec::new();
        for (key, region) in &self.regions {
            let mut below = (1..=MAX_LAYERS).map(|depth| RegionKey { y: key.y - depth, ..*key });
            if region.keep_claims.has(BESIDE_GROUND)
                && !exists(key)
                && let Some(ground) = below.find(exists)
            {
                passed_down.push((ground, RegionClaim::Keep(BESIDE_GROUND)));
                if region.load_claims.has(GROUND) {
                    passed_down.push((ground, RegionClaim::Load(GROUND)));
                }
            }
        }
        passed_down.sort_unstable();
        passed_down.iter().for_each(|&(key, claim)| self.claim(key, claim));
        for (key, claim) in std::mem::replace(&mut self.passed_down, passed_down) {
            self.release(key, claim);
        }
    }
}
