//! The steps that change what is in memory.

use std::hash::Hash;
use std::sync::Arc;

use super::{Entry, MAX_FAILURES, Owner, Phase, Residency};
use crate::stream::pin::Gate;
use crate::stream::{DeferReason, StreamEvent, Ticket, back_off, push_bounded};
use crate::{Error, ErrorKind, Result};

impl<K: Copy + Eq + Hash + Send + 'static, P: Send + 'static> Residency<K, P> {
    /// Installs arrivals, oldest ticket first; unloads or defers; then starts loads. It blocks
    /// only in lockstep.
    pub(crate) fn commit(&mut self, owner: &mut impl Owner<K, P>) {
        self.commits += 1;
        let awaited = self.settings.lockstep.map(|_| self.await_due());
        self.install_arrivals(owner, self.settings.installs_per_commit, awaited.as_deref());
        self.unload_requested(owner);
        let room = self.settings.loads_in_flight.saturating_sub(self.in_flight.len());
        self.start_loads(owner, room, self.commits);
    }

    /// Commits until every requested load is installed, retrying failures without a wait. This
    /// thread runs tickets too. Pending unloads are carried out if they can be, but not awaited.
    ///
    /// # Errors
    /// A load was given up, or only tickets that the host holds are left. Other loads stay
    /// requested.
    pub(crate) fn finish_loads(&mut self, owner: &mut impl Owner<K, P>) -> Result<()> {
        loop {
            // Unloads come first here, since no later commit would hand their slots to a retry.
            self.unload_requested(owner);
            let given_up = self.install_arrivals(owner, usize::MAX, None);
            self.unload_requested(owner);
            if let Some(error) = given_up {
                return Err(error);
            }
            let is_wanted = |key: &&K| self.entries[*key].unload.is_none();
            let awaited = self.in_flight.values().filter(is_wanted).count();
            if awaited == 0 && self.loads.is_empty() {
                return Ok(());
            }
            let room = self.settings.loads_in_flight.saturating_sub(self.in_flight.len());
            self.start_loads(owner, room, u64::MAX);
            if let Some(ticket) = self.loader.take() {
                ticket.run();
            } else if !self.loader.is_threadless() {
                self.ready.wait();
            } else if !self.loads.is_empty() {
                // The host's tickets fill the limit, so go past it one load at a time.
                self.start_loads(owner, 1, u64::MAX);
            } else if self.ready.is_empty() {
                let message = format!("cannot finish loading: the host holds {awaited} ticket(s)");
                return Err(Error::new(ErrorKind::NotLoaded, message));
            }
        }
    }

    /// Installs a payload made on the spot. Earlier requests for the key lapse, and the answer to
    /// a ticket in flight will be ignored.
    ///
    /// # Errors
    /// The key is in memory already, or no slot is free. Nothing has changed then.
    pub(crate) fn adopt(&mut self, key: K, owner: &mut impl Owner<K, P>, payload: P) -> Result<()> {
        if self.state(key).is_resident() {
            return Err(Error::invalid("the region is in memory already"));
        }
        let slot = self.claim_slot()?;
        self.remove(key);
        self.forget_failure(key);
        self.loader.withdraw(key);
        self.install(owner, key, slot, payload);
        Ok(())
    }

    /// In lockstep, the tickets that commit number `now` installs.
    fn due(&self, now: u64) -> impl Iterator<Item = u64> {
        let is_due = move |key: &K| match (&self.entries[key].phase, self.settings.lockstep) {
            (&Phase::InFlight { since, .. }, Some(wait)) => since + u64::from(wait) <= now,
            _ => false,
        };
        let due = self.in_flight.iter().filter(move |(_, key)| is_due(key));
        due.map(|(&serial, _)| serial).take(self.settings.installs_per_commit)
    }

    /// Whether the next commit would find every load that it must install done.
    pub(crate) fn is_ready(&self) -> bool {
        self.loader.is_threadless()
            || self.due(self.commits + 1).all(|serial| self.ready.has(serial))
    }

    /// Helps with the loads that are due, and waits for them unless the host holds their tickets.
    fn await_due(&self) -> Vec<u64> {
        let due = Vec::from_iter(self.due(self.commits));
        for &serial in &due {
            while !self.ready.has(serial) {
                match self.loader.take() {
                    Some(ticket) => ticket.run(),
                    None if self.loader.is_threadless() => break,
                    None => self.ready.wait_for(serial),
                }
            }
        }
        due
    }

    /// Takes up the answers to the tickets in `only`, or to all. Returns the error of the first
    /// wanted load that was given up.
    fn install_arrivals(
        &mut self,
        owner: &mut impl Owner<K, P>,
        limit: usize,
        only: Option<&[u64]>,
    ) -> Option<Error> {
        let (mut installed, mut given_up) = (0, None);
        while installed < limit
            && let Some((serial, (key, result))) = self.ready.pop_where(|serial| {
                only.is_none_or(|only| {
                    only.contains(&serial) || !self.in_flight.contains_key(&serial)
                })
            })
        {
            let is_current = self.in_flight.remove(&serial).is_some();
            let error = match result {
                Ok(payload) if is_current => match self.claim_slot() {
                    Ok(slot) => {
                        self.install(owner, key, slot, payload);
                        installed += 1;
                        continue;
                    }
                    Err(error) => {
                        self.loader.discard(Box::new(payload));
                        error
                    }
                },
                Err(error) if is_current => error,
                superseded => {
                    self.loader.discard(Box::new(superseded));
                    continue;
                }
            };
            given_up = given_up.or(self.fail(key, error));
        }
        given_up
    }

    /// The lowest free slot.
    fn claim_slot(&mut self) -> Result<usize> {
        if let Some(slot) = self.free_slots.pop_first() {
            return Ok(slot);
        }
        if self.slots.len() == self.max_slots {
            let limit = self.max_slots;
            return Err(Error::limit(format!("at most {limit} regions can be in memory at once")));
        }
        self.slots.push(None);
        Ok(self.slots.len() - 1)
    }

    fn install(&mut self, owner: &mut impl Owner<K, P>, key: K, slot: usize, payload: P) {
        let unload = self.entries.remove(&key).and_then(|entry| entry.unload);
        let phase = Phase::Resident { slot, gate: Gate::new() };
        self.entries.insert(key, Entry { unload, ..Entry::new(phase) });
        self.slots[slot] = Some(key);
        owner.install(key, slot, payload);
        self.emit(StreamEvent::Loaded { key });
    }

    /// Schedules a retry, or gives up. Returns the error if a wanted load was given up, or
    /// must wait for a file.
    fn fail(&mut self, key: K, error: Error) -> Option<Error> {
        let entry = &self.entries[&key];
        if error.kind() == ErrorKind::NotLoaded {
            return self.postpone(key).then_some(error);
        }
        let (attempts, is_wanted) = (entry.failed_attempts + 1, entry.unload.is_none());
        let settings = &self.settings;
        let retry_in = (is_wanted && attempts < settings.attempts)
            .then(|| back_off(settings.first_back_off, settings.most_back_off, attempts));
        self.remove(key);
        self.emit(StreamEvent::LoadFailed { key, error: error.clone(), attempts, retry_in });
        if let Some(wait) = retry_in {
            let phase = self.enqueue(key, self.commits + u64::from(wait));
            let last_error = Some(error);
            let entry = Entry { phase, unload: None, failed_attempts: attempts, last_error };
            self.entries.insert(key, entry);
        } else if is_wanted {
            push_bounded(&mut self.failures, MAX_FAILURES, (key, error.clone()));
            return Some(error);
        }
        None
    }

    /// Queues a load again, if it is still wanted, without counting an attempt.
    fn postpone(&mut self, key: K) -> bool {
        let Entry { unload, failed_attempts, last_error, .. } = &self.entries[&key];
        let (is_wanted, failed_attempts) = (unload.is_none(), *failed_attempts);
        let last_error = last_error.clone();
        self.remove(key);
        if is_wanted {
            let phase = self.enqueue(key, self.commits);
            self.entries.insert(key, Entry { phase, unload: None, failed_attempts, last_error });
        }
        is_wanted
    }

    /// Carries out or defers every unload that has been asked for.
    pub(crate) fn unload_requested(&mut self, owner: &mut impl Owner<K, P>) {
        let mut next = 0;
        while let Some((&serial, &key)) = self.unloads.range(next..).next() {
            next = serial + 1;
            match &self.entries[&key].phase {
                Phase::Resident { gate, .. } if owner.is_locked(key) => {
                    // A lock may last, and the region has to be usable meanwhile.
                    gate.open();
                    self.defer(key, DeferReason::Locked);
                }
                Phase::Resident { gate, .. } if !gate.close() => {
                    self.defer(key, DeferReason::Pinned);
                }
                &Phase::Resident { slot, .. } => {
                    self.remove(key);
                    if let Some(garbage) = owner.evict(key, slot) {
                        self.loader.discard(garbage);
                    }
                    self.emit(StreamEvent::Unloaded { key });
                }
                _ => self.defer(key, DeferReason::Loading),
            }
        }
    }

    fn defer(&mut self, key: K, reason: DeferReason) {
        let bit = 1 << reason as u8;
        if let Some(unload) = self.entries.get_mut(&key).and_then(|entry| entry.unload.as_mut())
            && unload.reported & bit == 0
        {
            unload.reported |= bit;
            self.emit(StreamEvent::UnloadDeferred { key, reason });
        }
    }

    /// Issues tickets for the first `count` requests that are due by commit number `now`.
    fn start_loads(&mut self, owner: &mut impl Owner<K, P>, count: usize, now: u64) {
        let (mut tickets, mut next) = (Vec::new(), 0);
        while tickets.len() < count
            && let Some((&serial, &key)) = self.loads.range(next..).next()
        {
            next = serial + 1;
            if let Some(entry) = self.entries.get_mut(&key)
                && matches!(entry.phase, Phase::Queued { due, .. } if due <= now)
            {
                entry.phase = Phase::InFlight { serial, since: self.commits };
                self.loads.remove(&serial);
                self.in_flight.insert(serial, key);
                tickets.push(Ticket::new(key, serial, owner.job(key), Arc::clone(&self.ready)));
            }
        }
        self.loader.submit(tickets);
    }
}
