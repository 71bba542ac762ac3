//! One tick's decisions: what to load, what to let go, and what to evict.
//!
//! Loads are admitted from the most urgent down. A load that would pass the budget evicts regions
//! that are kept less urgently, the least needed first, and is requested only once they have gone.
//! Every list is sorted before use, so no decision depends on the order of a hash map.

use std::cmp::Reverse;

use super::claim::{BESIDE_GROUND, GROUND, Priority, UNCLAIMED, WANTED};
use super::regions::Regions;
use super::settings::InterestSettings;
use super::tracker::{Presence, RegionTracker, TrackedRegion};
use crate::base::space::RegionKey;
use crate::base::space::hash::FastMap;
use crate::stream::RegionState;

/// How things stand after a tick's requests.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct InterestStatus {
    /// The bytes that can't be evicted: ground (including ground just left), wanted regions (loaded
    /// or not) and overdue unloads.
    pub bytes_in_use: u64,
    pub is_settled: bool,
}

/// Sums of sizes, wide enough for any that a host reports.
type ByteSum = u128;

pub(super) struct Scheduler<'a, R> {
    tracked: &'a mut FastMap<RegionKey, TrackedRegion>,
    world: &'a mut R,
    settings: &'a InterestSettings,
    tick: u64,
    budget: ByteSum,
    /// The bytes that are in memory or being loaded.
    taken: ByteSum,
    /// The bytes that will be in memory once the admitted loads and the unloads are done. Overdue
    /// unloads count as never finishing.
    planned: ByteSum,
    /// The part of `planned` that is staying, by its priority to stay.
    kept: [ByteSum; UNCLAIMED + 1],
    pending_loads: usize,
    /// Staying regions with the least needed last. Sorted when first needed.
    victims: Option<Vec<RegionKey>>,
    /// A load was admitted but not requested yet. Less urgent ones must not overtake it.
    is_waiting: bool,
}

impl<'a, R: Regions> Scheduler<'a, R> {
    pub(super) fn run(tracker: &'a mut RegionTracker, world: &'a mut R) -> InterestStatus {
        let mut scheduler = Self {
            tracked: &mut tracker.regions,
            world,
            settings: &tracker.settings,
            tick: tracker.tick,
            budget: tracker.settings.budget.map_or(ByteSum::MAX, ByteSum::from),
            taken: 0,
            planned: 0,
            kept: [0; UNCLAIMED + 1],
            pending_loads: 0,
            victims: None,
            is_waiting: false,
        };
        scheduler.sum_bytes();
        scheduler.unload_unclaimed();
        scheduler.load_by_need();
        scheduler.status()
    }

    fn sum_bytes(&mut self) {
        for region in self.tracked.values().filter(|region| region.takes_memory()) {
            let bytes = ByteSum::from(region.bytes);
            self.taken += bytes;
            if region.is_staying() {
                self.kept[region.keep_priority()] += bytes;
            }
            if region.is_staying() || region.is_overdue(self.tick) {
                self.planned += bytes;
            }
            self.pending_loads += usize::from(region.is_pending());
        }
    }

    fn unload_unclaimed(&mut self) {
        let has_expired = |key, region: &TrackedRegion| {
            self.tick - region.kept_at > self.settings.unload_delay.into()
                || self.world.state(key) == RegionState::RequestedLoad
        };
        let idle = self.sorted(|key, region| {
            (region.is_staying() && region.keep_priority() == UNCLAIMED && has_expired(key, region))
                .then_some(())
        });
        idle.into_iter().for_each(|key| self.unload(key));
    }

    fn load_by_need(&mut self) {
        let candidates = self.sorted(|_, region| {
            let is_due = match region.presence {
                Presence::Absent => region.retry.is_due(self.tick),
                presence => matches!(presence, Presence::Leaving { .. }),
            };
            (is_due && region.load_priority() < UNCLAIMED)
                .then_some((region.load_priority(), region.claim_order))
        });
        let grounds = candidates.partition_point(|key| self.tracked[key].load_priority() == GROUND);
        for &key in &candidates[..grounds] {
            if !self.tracked[&key].is_overdue(self.tick) {
                self.planned += ByteSum::from(self.tracked[&key].bytes);
            }
            self.load(key);
        }
        self.evict(0, BESIDE_GROUND);

        let mut is_full = false;
        for &key in &candidates[grounds..] {
            let region = &self.tracked[&key];
            let (priority, bytes) = (region.load_priority(), region.bytes);
            if region.is_overdue(self.tick) {
                // Its unload is stuck, so it is in memory anyway. Cancel the unload only if the
                // region would not be evicted again at once.
                let needed = self.planned.max(self.taken) + ByteSum::from(region.displacer_bytes);
                if priority == WANTED || !is_full && needed <= self.budget {
                    self.load(key);
                }
            } else if self.excess(bytes) <= self.kept[priority + 1..].iter().sum() {
                if self.excess(bytes) > 0 {
                    self.evict(bytes, priority);
                    self.tracked.entry(key).and_modify(|region| region.reserved = Some(priority));
                }
                self.planned += ByteSum::from(bytes);
                self.load_if_room(key);
            } else {
                is_full = true;
            }
        }
    }

    /// How far over the budget the plan would be with `more` bytes.
    fn excess(&self, more: u64) -> ByteSum {
        (self.planned + ByteSum::from(more)).saturating_sub(self.budget)
    }

    /// A new load waits until what it displaces has really gone, so that the budget holds.
    fn load_if_room(&mut self, key: RegionKey) {
        let region = &self.tracked[&key];
        if region.presence == Presence::Absent {
            self.is_waiting |= self.pending_loads >= self.settings.pending_loads
                || self.taken + ByteSum::from(region.bytes) > self.budget;
            if self.is_waiting {
                return;
            }
        }
        self.load(key);
    }

    /// Frees as much room as it can for `more` bytes, by evicting regions that are less urgent than
    /// `priority`.
    fn evict(&mut self, more: u64, priority: Priority) {
        let excess = self.excess(more);
        if excess == 0 {
            return;
        }
        let mut victims = self.victims.take().unwrap_or_else(|| {
            self.sorted(|_, region| {
                let priorities = (region.keep_priority(), region.load_priority());
                let need = (priorities, Reverse(region.kept_at), region.claim_order);
                region.is_staying().then_some(need)
            })
        });
        let (mut chosen, mut freed) = (Vec::new(), 0);
        while freed < excess
            && let Some(key) = victims.pop_if(|key| self.tracked[key].keep_priority() > priority)
        {
            freed += ByteSum::from(self.tracked[&key].bytes);
            chosen.push(key);
        }
        // A large victim may free enough alone. Spare the smaller ones, which would only reload.
        for key in chosen.into_iter().rev() {
            let bytes = ByteSum::from(self.tracked[&key].bytes);
            if bytes == 0 || freed - bytes >= excess {
                freed -= bytes;
                victims.push(key);
            } else if let Some(region) = self.tracked.get_mut(&key) {
                region.displacer_bytes = region.displacer_bytes.max(more);
                self.unload(key);
            }
        }
        self.victims = Some(victims);
    }

    fn load(&mut self, key: RegionKey) {
        let Some(region) = self.tracked.get_mut(&key) else { return };
        if region.presence == Presence::Absent && region.retry.failures > 0 {
            self.world.retry_load(key);
        } else {
            self.world.request_load(key);
        }
        if region.presence == Presence::Absent {
            self.taken += ByteSum::from(region.bytes);
        }
        let is_resident = self.world.state(key).is_resident();
        region.presence = if is_resident { Presence::Present } else { Presence::Coming };
        self.pending_loads += usize::from(region.is_pending());
    }

    fn unload(&mut self, key: RegionKey) {
        let Some(region) = self.tracked.get_mut(&key) else { return };
        self.world.request_unload(key);
        let bytes = ByteSum::from(region.bytes);
        self.planned -= bytes;
        self.kept[region.keep_priority()] -= bytes;
        self.pending_loads -= usize::from(region.is_pending());
        region.is_retrying = false;
        region.was_evicted_beside |= region.keep_priority() == BESIDE_GROUND;
        region.presence = if self.world.state(key) == RegionState::NotLoaded {
            self.taken -= bytes;
            Presence::Absent
        } else {
            Presence::Leaving { overdue_at: self.tick + u64::from(self.settings.patience_ticks) }
        };
    }

    /// The keys for which `order` gives `Some`, sorted by that value.
    fn sorted<O: Ord>(
        &self,
        order: impl Fn(RegionKey, &TrackedRegion) -> Option<O>,
    ) -> Vec<RegionKey> {
        let place = |(&key, region)| Some((order(key, region)?, key));
        let mut placed = Vec::from_iter(self.tracked.iter().filter_map(place));
        placed.sort_unstable();
        placed.into_iter().map(|(_, key)| key).collect()
    }

    fn status(&self) -> InterestStatus {
        let (mut in_use, mut is_settled) = (0u64, !self.is_waiting);
        for region in self.tracked.values() {
            let (priority, is_overdue) = (region.keep_priority(), region.is_overdue(self.tick));
            let is_beside_ground = priority == BESIDE_GROUND && region.is_staying();
            if priority <= WANTED || is_beside_ground || is_overdue {
                in_use = in_use.saturating_add(region.bytes);
            }
            is_settled &=
                !region.takes_memory() || region.presence == Presence::Present || is_overdue;
        }
        InterestStatus { bytes_in_use: in_use, is_settled }
    }
}
