//! Chooses what to request, and tracks what is in flight and when a failed request may be retried.
//!
//! Time is counted in updates. Each update says anew what it wants, and whatever else is in flight
//! is cancelled. There is at most one request in flight for each subject.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use super::SightSettings;
use crate::base::backoff::Retry;
use crate::base::space::hash::FastMap;
use crate::visibility::{ChunkOrder, ChunkRequest, Subject};

/// The most candidates worth keeping, as no more can ever be in flight. A large radius can have
/// millions.
const MAX_CANDIDATES: usize = 1 << 16;

/// Why a subject is wanted, from the most urgent to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    /// A column that `find_ground` waits for.
    Ground,
    /// An observer's own chunk, or a held one.
    Underfoot,
    InView,
    OutOfView,
    /// It may cast a shadow into view.
    ShadowCaster,
    Tile,
}

/// Something that is wanted and not in memory. The least is requested first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Missing {
    pub(super) urgency: Urgency,
    /// From the observer, in chunks.
    pub(super) distance_squared: i64,
    pub(super) subject: Subject,
}

#[derive(Debug, Default)]
pub(super) struct RequestTracker {
    /// The orders that the host has yet to take.
    pub(super) orders: VecDeque<ChunkOrder>,
    /// How many requests have been made, which is also the serial number of the next.
    pub(super) requested: u64,
    pub(super) cancelled: u64,
    pub(super) failed: u64,
    /// How many subjects this update has wanted, counting those in flight or backing off.
    pub(super) missing: usize,
    /// Updates so far.
    now: u64,
    /// What this update may request.
    candidates: Candidates,
    in_flight: FastMap<Subject, OpenRequest>,
    failures: FastMap<Subject, FailedSubject>,
    /// The serial number of the first request that was made after the last edit.
    first_since_edit: u64,
}

/// Chunks and tiles have separate limits on requests in flight.
#[derive(Debug, Default)]
struct Candidates {
    chunks: Vec<Missing>,
    tiles: Vec<Missing>,
}

#[derive(Debug)]
struct OpenRequest {
    request: ChunkRequest,
    made_at: u64,
    wanted_at: u64,
}

#[derive(Debug, Default)]
struct FailedSubject {
    retry: Retry,
    wanted_at: u64,
}

impl RequestTracker {
    pub(super) fn in_flight_count(&self) -> usize {
        self.in_flight.len()
    }

    /// The subjects in flight, oldest first.
    pub(super) fn in_flight_by_age(&self) -> Vec<Subject> {
        let mut subjects = Vec::from_iter(self.in_flight.keys().copied());
        subjects.sort_unstable_by_key(|subject| self.in_flight[subject].request);
        subjects
    }

    /// Begins an update. Cancels the requests that have timed out, and returns them.
    pub(super) fn begin_update(&mut self, timeout: u32) -> Vec<ChunkRequest> {
        self.now += 1;
        self.missing = 0;
        self.candidates.chunks.clear();
        self.candidates.tiles.clear();
        let now = self.now;
        self.cancel_if(|open| now - open.made_at > u64::from(timeout))
    }

    /// Notes that this update wants a subject. That is a candidate for a request, unless it is in
    /// flight or backing off.
    pub(super) fn want(&mut self, missing: Missing) {
        self.missing += 1;
        let mut is_due = true;
        if let Some(failure) = self.failures.get_mut(&missing.subject) {
            failure.wanted_at = self.now;
            is_due = failure.retry.is_due(self.now);
        }
        if let Some(open) = self.in_flight.get_mut(&missing.subject) {
            open.wanted_at = self.now;
        } else if is_due {
            let Candidates { chunks, tiles } = &mut self.candidates;
            let list = if missing.urgency == Urgency::Tile { tiles } else { chunks };
            list.push(missing);
            if list.len() == 2 * MAX_CANDIDATES {
                list.select_nth_unstable(MAX_CANDIDATES);
                list.truncate(MAX_CANDIDATES);
            }
        }
    }

    /// Cancels what this update has not wanted, and forgets the failures of unwanted subjects whose
    /// back-off is over. Then requests as many candidates as the settings leave room for.
    pub(super) fn end_update(&mut self, settings: &SightSettings) {
        let now = self.now;
        self.cancel_if(|open| open.wanted_at < now);
        self.failures.retain(|_, failure| failure.wanted_at == now || !failure.retry.is_due(now));

        let tiles = self.in_flight.keys().filter(|it| matches!(it, Subject::Tile(_))).count();
        let chunks = self.in_flight.len() - tiles;
        let mut candidates = std::mem::take(&mut self.candidates);
        self.request_first(&mut candidates.chunks, settings.chunks_in_flight as usize - chunks);
        self.request_first(&mut candidates.tiles, settings.tiles_in_flight as usize - tiles);
        self.candidates = candidates;
    }

    /// Closes a request that has been answered. Returns whether it was still in flight.
    pub(super) fn close(&mut self, request: ChunkRequest) -> bool {
        self.in_flight.get(&request.subject).is_some_and(|open| open.request == request)
            && self.in_flight.remove(&request.subject).is_some()
    }

    pub(super) fn is_after_last_edit(&self, request: ChunkRequest) -> bool {
        (self.first_since_edit..self.requested).contains(&request.serial)
    }

    pub(super) fn note_failure(&mut self, subject: Subject, settings: &SightSettings) {
        self.failed += 1;
        self.failures.entry(subject).or_default().retry.fail(settings.back_off(), self.now);
    }

    /// Cancels the requests whose answers an edit may have made wrong.
    pub(super) fn note_edit(&mut self, is_edited: impl Fn(Subject) -> bool) {
        self.first_since_edit = self.requested;
        self.cancel_if(|open| is_edited(open.request.subject));
    }

    /// Requests the `room` most urgent candidates, without sorting the thousands behind them.
    fn request_first(&mut self, mut candidates: &mut [Missing], mut room: usize) {
        while room > 0 && !candidates.is_empty() {
            if room < candidates.len() {
                candidates.select_nth_unstable(room);
            }
            let (first, rest) = candidates.split_at_mut(room.min(candidates.len()));
            first.sort_unstable();
            // Several observers may miss one subject, so this may leave room for another round.
            for &mut Missing { subject, .. } in first {
                if let Entry::Vacant(entry) = self.in_flight.entry(subject) {
                    let request = ChunkRequest { serial: self.requested, subject };
                    entry.insert(OpenRequest { request, made_at: self.now, wanted_at: self.now });
                    self.orders.push_back(ChunkOrder::Fetch(request));
                    self.requested += 1;
                    room -= 1;
                }
            }
            candidates = rest;
        }
    }

    fn cancel_if(&mut self, is_over: impl Fn(&OpenRequest) -> bool) -> Vec<ChunkRequest> {
        let over = self.in_flight.extract_if(|_, open| is_over(open));
        let mut over = Vec::from_iter(over.map(|(_, open)| open.request));
        over.sort_unstable();
        self.cancelled += over.len() as u64;
        self.orders.extend(over.iter().copied().map(ChunkOrder::Cancel));
        over
    }
}
