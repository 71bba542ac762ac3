//! Carries out requests to load and unload. A *payload* is whatever is loaded, such as a region.
//!
//! Payloads are installed and evicted only within calls on [`Residency`], in an order that depends
//! on the requests and on which loads have finished, and on nothing else.

#[cfg(test)]
mod model_test;
mod table;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use super::loader::LoaderPool;
use super::ticket::Inbox;
use super::{DeferReason, LoadJob, Pin, RegionState, StreamEvent, StreamSettings, Ticket};
use crate::base::job::Job;
use crate::base::queue::push_bounded;
use crate::base::space::RegionKey;
use crate::{Error, ErrorKind, Result};
use table::{Attempts, RequestTable};

/// Past this many unread events, the oldest are dropped.
const MAX_EVENTS: usize = 1 << 15;
/// Past this many abandoned loads, the oldest errors are forgotten.
const MAX_FAILURES: usize = 1 << 10;

/// Whoever holds the payloads `P`, each under a region's key and in a numbered slot.
pub(crate) trait Owner<P> {
    /// The work of one attempt to load `key`.
    fn job(&mut self, key: RegionKey) -> LoadJob<P>;
    /// Takes a payload into a free slot.
    fn install(&mut self, key: RegionKey, slot: usize, payload: P);
    /// Empties a slot that has no pins. The job that it returns frees the payload, and runs
    /// wherever loads run.
    fn evict(&mut self, key: RegionKey, slot: usize) -> Option<Job<()>>;
    /// Whether `key` has to stay in memory for now.
    fn is_locked(&self, key: RegionKey) -> bool;
}

pub(crate) struct Residency<P> {
    settings: StreamSettings,
    table: RequestTable,
    /// Slots below `slot_count` that are empty again.
    free_slots: BTreeSet<usize>,
    slot_count: usize,
    max_slots: usize,
    /// Why loads were given up, oldest first.
    failures: VecDeque<(RegionKey, Error)>,
    events: VecDeque<StreamEvent>,
    loader: LoaderPool,
    inbox: Arc<Inbox<P>>,
    /// Commits so far: the clock for retries and lockstep.
    commits: u64,
    /// The units of work that the last commit spent under the load budget.
    pub work: u64,
}

impl<P: Send + 'static> Residency<P> {
    pub(crate) fn new(settings: StreamSettings, max_slots: usize) -> Self {
        Self {
            loader: LoaderPool::new(&settings),
            settings,
            table: RequestTable::default(),
            free_slots: BTreeSet::new(),
            slot_count: 0,
            max_slots,
            failures: VecDeque::new(),
            events: VecDeque::new(),
            inbox: Arc::new(Inbox::new()),
            commits: 0,
            work: 0,
        }
    }

    /// Never `NeverExisted`: only the owner knows which keys exist. A load in flight stays
    /// `Loading` even when its unload has been requested.
    pub(crate) fn state(&self, key: RegionKey) -> RegionState {
        self.table.state(key)
    }

    /// Queues a load, or cancels a pending unload. Asking again keeps the first place in line.
    pub(crate) fn request_load(&mut self, key: RegionKey) {
        self.request_attempts(key, self.settings.attempts);
    }

    /// As [`request_load`](Self::request_load), but a new load gets only this many attempts.
    pub(crate) fn request_attempts(&mut self, key: RegionKey, allowed: u32) {
        if self.state(key) != RegionState::NotLoaded {
            return self.table.cancel_unload(key);
        }
        self.failures.retain(|(failed, _)| *failed != key);
        self.table.enqueue(key, Attempts { allowed, ..Attempts::default() });
    }

    /// Queues an unload, or cancels a load that has not started.
    pub(crate) fn request_unload(&mut self, key: RegionKey) {
        self.table.request_unload(key);
    }

    /// Forgets every request and failure. What is in memory stays.
    pub(crate) fn forget_requests(&mut self) {
        for key in Vec::from_iter(self.table.keys()) {
            if self.state(key).is_resident() {
                self.table.cancel_unload(key);
            } else {
                self.table.remove(key);
                self.loader.withdraw(key);
            }
        }
        self.failures.clear();
    }

    /// The oldest started load that no one has taken. Always `None` with loader threads.
    pub(crate) fn take_ticket(&mut self) -> Option<Ticket> {
        if self.loader.is_threadless() { self.loader.take() } else { None }
    }

    /// `None` unless the key is `Loaded` or `RequestedUnload`.
    pub(crate) fn pin(&self, key: RegionKey) -> Option<Pin> {
        let (_, gate) = self.table.resident(key)?;
        gate.pin()
    }

    /// The pins held on all keys together.
    pub(crate) fn pins(&self) -> usize {
        let residents = self.table.keys().filter_map(|key| self.table.resident(key));
        residents.map(|(_, gate)| gate.pins()).sum()
    }

    /// Why the latest attempt to load `key` failed. If the key is `NotLoaded` the load has been
    /// given up, and a new request clears the error; otherwise it is being retried.
    pub(crate) fn failure(&self, key: RegionKey) -> Option<&Error> {
        match self.table.attempts(key) {
            Some(attempts) => attempts.last_error.as_ref(),
            None => self.failures.iter().find(|(failed, _)| *failed == key).map(|(_, error)| error),
        }
    }

    /// The keys whose loads have been given up, and not asked for again.
    pub(crate) fn given_up(&self) -> impl Iterator<Item = RegionKey> {
        self.failures.iter().map(|&(key, _)| key)
    }

    /// The loads that wait for their turn or are under way.
    pub(crate) fn pending_loads(&self) -> usize {
        self.table.queued.len() + self.table.in_flight.len()
    }

    pub(crate) fn is_lockstep(&self) -> bool {
        self.settings.lockstep.is_some()
    }

    /// Whether every key is `Loaded` or `NotLoaded`.
    pub(crate) fn is_resting(&self) -> bool {
        self.pending_loads() == 0 && self.table.unloads.is_empty()
    }

    /// Whether the next commit would not have to wait for a load.
    pub(crate) fn is_ready(&self) -> bool {
        self.loader.is_threadless()
            || self.lockstep_due(self.commits + 1).all(|serial| self.inbox.has(serial))
    }

    pub(crate) fn emit(&mut self, event: StreamEvent) {
        push_bounded(&mut self.events, MAX_EVENTS, event);
    }

    /// The events since the last call, oldest first.
    pub(crate) fn drain_events(&mut self) -> impl Iterator<Item = StreamEvent> {
        self.events.drain(..)
    }

    /// Spends the load budget; installs finished loads, oldest ticket first; unloads or defers;
    /// then starts loads. It blocks only in lockstep.
    pub(crate) fn commit(&mut self, owner: &mut impl Owner<P>) {
        self.commits += 1;
        self.work = self.loader.run_slice();
        let due = self.settings.lockstep.map(|_| self.await_lockstep());
        self.install_answers(owner, self.settings.installs_per_commit, due.as_deref());
        self.unload_requested(owner);
        self.start_loads(owner, self.room_in_flight(), self.commits);
    }

    /// Commits until every requested load is installed, retrying failures without a wait. This
    /// thread runs tickets too. Pending unloads are carried out if they can be, but not awaited.
    ///
    /// # Errors
    /// A load was given up, or only tickets that the host holds are left. Other loads stay
    /// requested.
    pub(crate) fn finish_loads(&mut self, owner: &mut impl Owner<P>) -> Result<()> {
        loop {
            // Unloads come first here, since no later commit would hand their slots to a retry.
            self.unload_requested(owner);
            let given_up = self.install_answers(owner, usize::MAX, None);
            self.unload_requested(owner);
            self.loader.free_garbage();
            if let Some(error) = given_up {
                return Err(error);
            }
            let in_flight = self.table.in_flight.values();
            let awaited = in_flight.filter(|&&key| self.table.is_wanted(key)).count();
            if awaited == 0 && self.table.queued.is_empty() {
                return Ok(());
            }
            self.start_loads(owner, self.room_in_flight(), u64::MAX);
            if self.loader.run_one() {
                continue;
            }
            if !self.loader.is_threadless() {
                self.inbox.wait_for(|_| true);
            } else if !self.table.queued.is_empty() {
                // The host's tickets fill the limit, so go past it one load at a time.
                self.start_loads(owner, 1, u64::MAX);
            } else if self.inbox.is_empty() {
                let message = format!("cannot finish loading: the host holds {awaited} ticket(s)");
                return Err(Error::new(ErrorKind::NotLoaded, message));
            }
        }
    }

    /// Installs a payload that the caller has built, without a load. Earlier requests for the key
    /// lapse, and the answer to a ticket in flight will be ignored.
    ///
    /// # Errors
    /// The key is in memory already, or no slot is free. Nothing has changed then.
    pub(crate) fn adopt(&mut self, key: RegionKey, to: &mut impl Owner<P>, made: P) -> Result<()> {
        if self.state(key).is_resident() {
            return Err(Error::invalid("the region is in memory already"));
        }
        let slot = self.take_slot()?;
        self.table.remove(key);
        self.failures.retain(|(failed, _)| *failed != key);
        self.loader.withdraw(key);
        self.install(to, key, slot, made);
        Ok(())
    }

    /// Carries out or defers every unload that has been asked for.
    pub(crate) fn unload_requested(&mut self, owner: &mut impl Owner<P>) {
        let mut next = 0;
        while let Some((&serial, &key)) = self.table.unloads.range(next..).next() {
            next = serial + 1;
            let reason = match self.table.resident(key) {
                None => DeferReason::Loading,
                Some((_, gate)) if owner.is_locked(key) => {
                    // A lock may last, and the region has to be usable meanwhile.
                    gate.open();
                    DeferReason::Locked
                }
                Some((_, gate)) if !gate.close() => DeferReason::Pinned,
                Some((slot, _)) => {
                    self.table.remove(key);
                    self.free_slots.insert(slot);
                    if let Some(garbage) = owner.evict(key, slot) {
                        self.loader.discard(garbage);
                    }
                    self.emit(StreamEvent::Unloaded { key });
                    continue;
                }
            };
            if self.table.defer_unload(key, reason) {
                self.emit(StreamEvent::UnloadDeferred { key, reason });
            }
        }
    }

    fn room_in_flight(&self) -> usize {
        self.settings.loads_in_flight.saturating_sub(self.table.in_flight.len())
    }

    /// Issues tickets for the first `count` requests that are due by commit number `now`.
    fn start_loads(&mut self, owner: &mut impl Owner<P>, count: usize, now: u64) {
        let is_due = |key| self.table.attempts(key).is_some_and(|so_far| so_far.retry.is_due(now));
        let queued = self.table.queued.iter().map(|(&serial, &key)| (serial, key));
        let due = Vec::from_iter(queued.filter(|&(_, key)| is_due(key)).take(count));
        let start = |(serial, key)| {
            self.table.start(serial, self.commits);
            Ticket::new(key, serial, owner.job(key), Arc::clone(&self.inbox))
        };
        let tickets = due.into_iter().map(start).collect();
        self.loader.submit(tickets);
    }

    /// The tickets that commit number `now` must install. There are none without lockstep.
    fn lockstep_due(&self, now: u64) -> impl Iterator<Item = u64> {
        let due = self.settings.lockstep.map(|commits| self.table.in_flight_for(commits, now));
        due.into_iter().flatten().take(self.settings.installs_per_commit)
    }

    /// Helps with the loads that are due, and waits for them unless the host holds their tickets.
    fn await_lockstep(&self) -> Vec<u64> {
        let due = Vec::from_iter(self.lockstep_due(self.commits));
        for &serial in &due {
            while !self.inbox.has(serial) {
                match self.loader.run_one() {
                    true => {}
                    false if self.loader.is_threadless() => break,
                    false => self.inbox.wait_for(|answered| answered == serial),
                }
            }
        }
        due
    }

    /// Installs up to `limit` of the answers to the tickets in `only`, or to any. Returns the error
    /// of the first wanted load that was given up or waits for its file.
    fn install_answers(
        &mut self,
        owner: &mut impl Owner<P>,
        limit: usize,
        only: Option<&[u64]>,
    ) -> Option<Error> {
        let (mut installed, mut given_up) = (0, None);
        while installed < limit {
            let is_obsolete = |serial| !self.table.in_flight.contains_key(&serial);
            let may_take = |serial| only.is_none_or(|only| only.contains(&serial));
            let taken = self.inbox.pop_where(|serial| may_take(serial) || is_obsolete(serial));
            let Some((serial, result)) = taken else { break };
            let Some(&key) = self.table.in_flight.get(&serial) else {
                self.loader.discard(Job::new(|_| async { drop(result) }));
                continue;
            };
            let error = match result.map(|payload| (self.take_slot(), payload)) {
                Ok((Ok(slot), payload)) => {
                    self.install(owner, key, slot, payload);
                    installed += 1;
                    continue;
                }
                Ok((Err(no_slot), payload)) => {
                    self.loader.discard(Job::new(|_| async { drop(payload) }));
                    no_slot
                }
                Err(error) => error,
            };
            given_up = given_up.or(self.fail(key, error));
        }
        given_up
    }

    /// The lowest free slot.
    fn take_slot(&mut self) -> Result<usize> {
        if let Some(slot) = self.free_slots.pop_first() {
            return Ok(slot);
        }
        if self.slot_count == self.max_slots {
            let limit = self.max_slots;
            return Err(Error::limit(format!("at most {limit} regions can be in memory at once")));
        }
        self.slot_count += 1;
        Ok(self.slot_count - 1)
    }

    fn install(&mut self, owner: &mut impl Owner<P>, key: RegionKey, slot: usize, payload: P) {
        self.table.set_resident(key, slot);
        owner.install(key, slot, payload);
        self.emit(StreamEvent::Loaded { key });
    }

    /// Schedules a retry, or gives up. Returns the error if a wanted load was given up, or must
    /// wait for its file.
    fn fail(&mut self, key: RegionKey, error: Error) -> Option<Error> {
        let is_wanted = self.table.is_wanted(key);
        let mut so_far = self.table.remove(key)?;
        if error.kind() == ErrorKind::NotLoaded {
            // The store is still fetching the file, which does not count as an attempt.
            return is_wanted.then(|| {
                self.table.enqueue(key, so_far);
                error
            });
        }
        let delay = so_far.retry.fail(self.settings.back_off, self.commits);
        let attempts = so_far.retry.failures;
        let retry_in = (is_wanted && attempts < so_far.allowed).then_some(delay);
        self.emit(StreamEvent::LoadFailed { key, error: error.clone(), attempts, retry_in });
        if retry_in.is_some() {
            self.table.enqueue(key, Attempts { last_error: Some(error), ..so_far });
        } else if is_wanted {
            push_bounded(&mut self.failures, MAX_FAILURES, (key, error.clone()));
            return Some(error);
        }
        None
    }
}
