//! One tick's decisions: what to load, what to let go, and what to evict.

use std::cmp::Reverse;

use super::claim::{GROUND, IDLE, Rank, TRODDEN, WANTED};
use super::ledger::{Presence, Record};
use super::{InterestSettings, InterestStats, Regions};
use crate::base::space::RegionKey;
use crate::base::space::hash::FastMap;
use crate::stream::RegionState;

type Records = FastMap<RegionKey, Record>;

/// Sums of sizes, wide enough for any that a host reports.
type Bytes = u128;

pub(super) struct Plan<'a, R> {
    records: &'a mut Records,
    regions: &'a mut R,
    settings: &'a InterestSettings,
    tick: u64,
    budget: Bytes,
    /// What is in memory or on its way there.
    taken: Bytes,
    /// What will be, once the unloads that are not overdue and the admitted loads are done.
    planned: Bytes,
    /// The part of `planned` that is staying, by the rank that holds it.
    held: [Bytes; IDLE + 1],
    pending_loads: usize,
    /// Staying regions with the least needed last. Sorted when first needed.
    victims: Option<Vec<RegionKey>>,
    /// A load was admitted but not requested yet. Less urgent ones must not overtake it.
    is_waiting: bool,
}

impl<'a, R: Regions> Plan<'a, R> {
    pub(super) fn carry_out(
        records: &'a mut Records,
        regions: &'a mut R,
        settings: &'a InterestSettings,
        tick: u64,
    ) -> InterestStats {
        let mut plan = Self {
            records,
            regions,
            settings,
            tick,
            budget: settings.budget.map_or(Bytes::MAX, Bytes::from),
            taken: 0,
            planned: 0,
            held: [0; IDLE + 1],
            pending_loads: 0,
            victims: None,
            is_waiting: false,
        };
        plan.take_stock();
        plan.release_idle();
        plan.load_by_need();
        plan.status()
    }

    fn take_stock(&mut self) {
        for record in self.records.values().filter(|record| takes_memory(record)) {
            let bytes = Bytes::from(record.bytes);
            self.taken += bytes;
            if record.is_staying() {
                self.held[record.hold()] += bytes;
            }
            if record.is_staying() || record.is_overdue(self.tick) {
                self.planned += bytes;
            }
            self.pending_loads += usize::from(is_pending(record));
        }
    }

    fn release_idle(&mut self) {
        let has_expired = |key, record: &Record| {
            self.tick - record.kept_at > self.settings.unload_delay.into()
                || self.regions.state(key) == RegionState::RequestedLoad
        };
        let idle = self.sorted(|key, record| {
            (record.is_staying() && record.hold() == IDLE && has_expired(key, record)).then_some(())
        });
        idle.into_iter().for_each(|key| self.unload(key));
    }

    fn load_by_need(&mut self) {
        let candidates = self.sorted(|_, record| {
            let is_due = match record.presence {
                Presence::Absent => record.retry_at <= self.tick,
                presence => matches!(presence, Presence::Leaving { .. }),
            };
            (is_due && record.pull() < IDLE).then_some((record.pull(), record.order))
        });
        let grounds = candidates.partition_point(|key| self.records[key].pull() == GROUND);
        for &key in &candidates[..grounds] {
            if !self.records[&key].is_overdue(self.tick) {
                self.planned += Bytes::from(self.records[&key].bytes);
            }
            self.load(key);
        }
        self.evict(0, TRODDEN);

        let mut is_full = false;
        for &key in &candidates[grounds..] {
            let record = &self.records[&key];
            let (pull, bytes) = (record.pull(), record.bytes);
            if record.is_overdue(self.tick) {
                // It is in memory anyway, but is called back only if its room won't be asked for
                // again.
                let needed = self.planned.max(self.taken) + Bytes::from(record.displacer_bytes);
                if pull == WANTED || !is_full && needed <= self.budget {
                    self.load(key);
                }
            } else if self.excess(bytes) <= self.held[pull + 1..].iter().sum() {
                if self.excess(bytes) > 0 {
                    self.evict(bytes, pull);
                    self.records.entry(key).and_modify(|record| record.promised = Some(pull));
                }
                self.planned += Bytes::from(bytes);
                self.load_if_room(key);
            } else {
                is_full = true;
            }
        }
    }

    /// How far over the budget the plan would be with `more` bytes.
    fn excess(&self, more: u64) -> Bytes {
        (self.planned + Bytes::from(more)).saturating_sub(self.budget)
    }

    /// A new load waits until what it displaces has really gone, so that the budget holds.
    fn load_if_room(&mut self, key: RegionKey) {
        let record = &self.records[&key];
        if record.presence == Presence::Absent {
            self.is_waiting |= self.pending_loads >= self.settings.pending_loads
                || self.taken + Bytes::from(record.bytes) > self.budget;
            if self.is_waiting {
                return;
            }
        }
        self.load(key);
    }

    /// Makes room for `more` bytes, as far as it can, from regions held less urgently than `rank`.
    fn evict(&mut self, more: u64, rank: Rank) {
        let excess = self.excess(more);
        if excess == 0 {
            return;
        }
        let mut victims = self.victims.take().unwrap_or_else(|| {
            self.sorted(|_, record| {
                let need = (record.hold(), record.pull(), Reverse(record.kept_at), record.order);
                record.is_staying().then_some(need)
            })
        });
        let (mut chosen, mut freed) = (Vec::new(), 0);
        while freed < excess
            && let Some(key) = victims.pop_if(|key| self.records[key].hold() > rank)
        {
            freed += Bytes::from(self.records[&key].bytes);
            chosen.push(key);
        }
        // A large victim can make smaller ones before it needless. They would only be reloaded.
        for key in chosen.into_iter().rev() {
            let bytes = Bytes::from(self.records[&key].bytes);
            if bytes == 0 || freed - bytes >= excess {
                freed -= bytes;
                victims.push(key);
            } else if let Some(record) = self.records.get_mut(&key) {
                record.displacer_bytes = record.displacer_bytes.max(more);
                self.unload(key);
            }
        }
        self.victims = Some(victims);
    }

    fn load(&mut self, key: RegionKey) {
        let Some(record) = self.records.get_mut(&key) else { return };
        self.regions.request_load(key);
        if record.presence == Presence::Absent {
            self.taken += Bytes::from(record.bytes);
        }
        let is_resident = self.regions.state(key).is_resident();
        record.presence = if is_resident { Presence::Present } else { Presence::Coming };
        self.pending_loads += usize::from(is_pending(record));
    }

    fn unload(&mut self, key: RegionKey) {
        let Some(record) = self.records.get_mut(&key) else { return };
        self.regions.request_unload(key);
        let bytes = Bytes::from(record.bytes);
        self.planned -= bytes;
        self.held[record.hold()] -= bytes;
        self.pending_loads -= usize::from(is_pending(record));
        record.is_retrying = false;
        record.has_yielded |= record.hold() == TRODDEN;
        record.presence = if self.regions.state(key) == RegionState::NotLoaded {
            self.taken -= bytes;
            Presence::Absent
        } else {
            Presence::Leaving { overdue: self.tick + u64::from(self.settings.patience) }
        };
    }

    /// The keys that `order` gives a place to, in that order, whatever the map's own.
    fn sorted<O: Ord>(&self, order: impl Fn(RegionKey, &Record) -> Option<O>) -> Vec<RegionKey> {
        let placed =
            self.records.iter().filter_map(|(&key, record)| Some((order(key, record)?, key)));
        let mut placed: Vec<_> = placed.collect();
        placed.sort_unstable();
        placed.into_iter().map(|(_, key)| key).collect()
    }

    fn status(&self) -> InterestStats {
        let (mut in_use, mut is_settled) = (0u64, !self.is_waiting);
        for record in self.records.values() {
            let (hold, is_overdue) = (record.hold(), record.is_overdue(self.tick));
            if hold <= WANTED || hold == TRODDEN && record.is_staying() || is_overdue {
                in_use = in_use.saturating_add(record.bytes);
            }
            is_settled &=
                !takes_memory(record) || record.presence == Presence::Present || is_overdue;
        }
        InterestStats {
            bytes: self.taken.try_into().unwrap_or(u64::MAX),
            bytes_in_use: in_use,
            is_budget_too_small: Bytes::from(in_use) > self.budget,
            is_settled,
        }
    }
}

fn takes_memory(record: &Record) -> bool {
    !matches!(record.presence, Presence::Void | Presence::Absent)
}

fn is_pending(record: &Record) -> bool {
    record.presence == Presence::Coming && !record.is_retrying
}
