//! The requests that are out, and the subjects that have failed.

use std::collections::VecDeque;

use super::SightSettings;
use crate::base::space::hash::FastMap;
use crate::visibility::{ChunkOrder, ChunkRequest, Subject};

#[derive(Debug, Default)]
pub(super) struct Ledger {
    pub(super) orders: VecDeque<ChunkOrder>,
    pub(super) requested: u64,
    pub(super) cancelled: u64,
    /// Updates so far.
    now: u64,
    out: FastMap<Subject, Out>,
    failures: FastMap<Subject, Failure>,
    /// Requests before this one were made before the last edit.
    first_since_edit: u64,
}

#[derive(Debug)]
struct Out {
    serial: u64,
    made_at: u64,
    wanted_at: u64,
}

#[derive(Debug, Default)]
struct Failure {
    in_a_row: u32,
    retry_at: u64,
    wanted_at: u64,
}

impl Ledger {
    pub(super) fn in_flight(&self) -> usize {
        self.out.len()
    }

    pub(super) fn tiles_in_flight(&self) -> usize {
        self.out.keys().filter(|subject| matches!(subject, Subject::Tile(_))).count()
    }

    pub(super) fn is_out(&self, subject: Subject) -> bool {
        self.out.contains_key(&subject)
    }

    /// Begins an update, and cancels and gives the requests that have timed out.
    pub(super) fn advance(&mut self, timeout: u32) -> Vec<ChunkRequest> {
        self.now += 1;
        let now = self.now;
        self.cancel_if(|_, out| now - out.made_at > u64::from(timeout))
    }

    /// Notes that a subject is wanted in this update, and says whether it may be asked for.
    pub(super) fn want(&mut self, subject: Subject) -> bool {
        let mut is_due = true;
        if let Some(failure) = self.failures.get_mut(&subject) {
            failure.wanted_at = self.now;
            is_due = failure.retry_at <= self.now;
        }
        self.out.get_mut(&subject).map(|out| out.wanted_at = self.now).is_none() && is_due
    }

    pub(super) fn drop_unwanted(&mut self) {
        let now = self.now;
        self.cancel_if(|_, out| out.wanted_at < now);
        self.failures.retain(|_, failure| failure.wanted_at == now || failure.retry_at > now);
    }

    pub(super) fn ask(&mut self, subject: Subject) {
        let serial = self.requested;
        self.requested += 1;
        self.out.insert(subject, Out { serial, made_at: self.now, wanted_at: self.now });
        self.orders.push_back(ChunkOrder::Fetch(ChunkRequest { serial, subject }));
    }

    /// Closes a request that has been answered, and says whether it was open.
    pub(super) fn close(&mut self, request: ChunkRequest) -> bool {
        self.out.get(&request.subject).is_some_and(|out| out.serial == request.serial)
            && self.out.remove(&request.subject).is_some()
    }

    /// The subjects that are asked for, oldest first.
    pub(super) fn subjects(&self) -> Vec<Subject> {
        let mut subjects = Vec::from_iter(self.out.keys().copied());
        subjects.sort_unstable_by_key(|subject| self.out[subject].serial);
        subjects
    }

    /// Whether a request was made after the last edit.
    pub(super) fn is_fresh(&self, request: ChunkRequest) -> bool {
        (self.first_since_edit..self.requested).contains(&request.serial)
    }

    pub(super) fn fail(&mut self, subject: Subject, settings: &SightSettings) {
        let failure = self.failures.entry(subject).or_default();
        let wait = settings.first_back_off.saturating_mul(2_u32.saturating_pow(failure.in_a_row));
        failure.in_a_row = failure.in_a_row.saturating_add(1);
        failure.retry_at = self.now + u64::from(wait.min(settings.most_back_off));
    }

    /// Cancels the requests whose answers an edit may have made wrong.
    pub(super) fn overtake(&mut self, is_edited: impl Fn(Subject) -> bool) {
        self.first_since_edit = self.requested;
        self.cancel_if(|subject, _| is_edited(subject));
    }

    fn cancel_if(&mut self, is_over: impl Fn(Subject, &Out) -> bool) -> Vec<ChunkRequest> {
        let over = self.out.extract_if(|&subject, out| is_over(subject, out));
        let mut over =
            Vec::from_iter(over.map(|(subject, out)| ChunkRequest { serial: out.serial, subject }));
        over.sort_unstable();
        self.cancelled += over.len() as u64;
        self.orders.extend(over.iter().copied().map(ChunkOrder::Cancel));
        over
    }
}
