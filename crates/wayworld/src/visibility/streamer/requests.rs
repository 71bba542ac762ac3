//! Tracks the requests that are in flight, and when failed ones may be made again.
//!
//! Time is counted in updates. Each update says anew what it wants, and whatever else is in flight
//! is cancelled. There is at most one request in flight for each subject.

use std::collections::VecDeque;

use crate::base::backoff::{BackOff, Retry};
use crate::base::space::hash::FastMap;
use crate::visibility::{ChunkOrder, ChunkRequest, Subject};

#[derive(Debug, Default)]
pub(super) struct RequestTracker {
    /// The orders that the host has yet to take.
    pub(super) orders: VecDeque<ChunkOrder>,
    /// How many requests have been made, which is also the serial number of the next.
    pub(super) requested: u64,
    pub(super) cancelled: u64,
    pub(super) failed: u64,
    /// Updates so far.
    now: u64,
    in_flight: FastMap<Subject, OpenRequest>,
    failures: FastMap<Subject, FailedSubject>,
    /// The serial number of the first request that was made after the last edit.
    first_since_edit: u64,
}

#[derive(Debug)]
struct OpenRequest {
    serial: u64,
    made_at: u64,
    wanted_at: u64,
}

#[derive(Debug, Default)]
struct FailedSubject {
    retry: Retry,
    wanted_at: u64,
}

impl RequestTracker {
    /// The subjects in flight, in no order.
    pub(super) fn in_flight(&self) -> impl ExactSizeIterator<Item = Subject> {
        self.in_flight.keys().copied()
    }

    /// The subjects in flight, oldest first.
    pub(super) fn in_flight_by_age(&self) -> Vec<Subject> {
        let mut subjects = Vec::from_iter(self.in_flight());
        subjects.sort_unstable_by_key(|subject| self.in_flight[subject].serial);
        subjects
    }

    /// Begins an update. Cancels the requests that have timed out, and returns them.
    pub(super) fn begin_update(&mut self, timeout: u32) -> Vec<ChunkRequest> {
        self.now += 1;
        let now = self.now;
        self.cancel_if(|_, open| now - open.made_at > u64::from(timeout))
    }

    /// Notes that this update wants a subject. Returns whether it may be requested: it is neither
    /// in flight nor backing off.
    pub(super) fn want(&mut self, subject: Subject) -> bool {
        let mut is_due = true;
        if let Some(failure) = self.failures.get_mut(&subject) {
            failure.wanted_at = self.now;
            is_due = failure.retry.is_due(self.now);
        }
        self.in_flight.get_mut(&subject).map(|open| open.wanted_at = self.now).is_none() && is_due
    }

    /// Cancels what this update has not wanted, and forgets its failures once their wait is over.
    pub(super) fn cancel_unwanted(&mut self) {
        let now = self.now;
        self.cancel_if(|_, open| open.wanted_at < now);
        self.failures.retain(|_, failure| failure.wanted_at == now || !failure.retry.is_due(now));
    }

    /// Requests a subject unless it is in flight. Returns whether it did.
    pub(super) fn request(&mut self, subject: Subject) -> bool {
        if self.in_flight.contains_key(&subject) {
            return false;
        }
        let (serial, now) = (self.requested, self.now);
        self.requested += 1;
        self.in_flight.insert(subject, OpenRequest { serial, made_at: now, wanted_at: now });
        self.orders.push_back(ChunkOrder::Fetch(ChunkRequest { serial, subject }));
        true
    }

    /// Closes a request that has been answered. Returns whether it was still in flight.
    pub(super) fn close(&mut self, request: ChunkRequest) -> bool {
        self.in_flight.get(&request.subject).is_some_and(|open| open.serial == request.serial)
            && self.in_flight.remove(&request.subject).is_some()
    }

    pub(super) fn is_after_last_edit(&self, request: ChunkRequest) -> bool {
        (self.first_since_edit..self.requested).contains(&request.serial)
    }

    pub(super) fn note_failure(&mut self, subject: Subject, back_off: BackOff) {
        self.failed += 1;
        self.failures.entry(subject).or_default().retry.fail(back_off, self.now);
    }

    /// Cancels the requests whose answers an edit may have made wrong.
    pub(super) fn note_edit(&mut self, is_edited: impl Fn(Subject) -> bool) {
        self.first_since_edit = self.requested;
        self.cancel_if(|subject, _| is_edited(subject));
    }

    fn cancel_if(&mut self, is_over: impl Fn(Subject, &OpenRequest) -> bool) -> Vec<ChunkRequest> {
        let over = self.in_flight.extract_if(|&subject, open| is_over(subject, open));
        let mut over = Vec::from_iter(
            over.map(|(subject, open)| ChunkRequest { serial: open.serial, subject }),
        );
        over.sort_unstable();
        self.cancelled += over.len() as u64;
        self.orders.extend(over.iter().copied().map(ChunkOrder::Cancel));
        over
    }
}
