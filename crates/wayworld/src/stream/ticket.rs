//! One load on its way: from a job, through a ticket, to an answer in the inbox.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex};

use crate::base::error::panic_message;
use crate::base::job::{Job, Meter, UNLIMITED};
use crate::base::parallel::lock;
use crate::base::space::RegionKey;
use crate::{Error, ErrorKind, Result};

/// The work of loading one payload.
pub(crate) struct LoadJob<P> {
    /// The file that the job reads, which a host may fetch for it.
    pub file: Option<String>,
    /// Makes the job. Given the file's bytes, the job decodes them. Given `None`, it reads the file
    /// itself.
    pub begin: Box<dyn FnOnce(Fetched) -> Job<Result<P>> + Send>,
}

impl<P> LoadJob<P> {
    pub(crate) fn new<F>(
        file: Option<String>,
        run: impl FnOnce(Fetched, Meter) -> F + Send + 'static,
    ) -> Self
    where
        F: Future<Output = Result<P>> + Send + 'static,
    {
        Self { file, begin: Box::new(|fetched| Job::new(|meter| run(fetched, meter))) }
    }
}

/// A load in progress. Each call runs a slice and subtracts the work from the given credit. Returns
/// whether the load has ended and posted its answer.
pub(super) type BegunLoad = Box<dyn FnMut(&mut i64) -> bool + Send>;

/// The contents of a job's file, if the host has fetched them.
pub(crate) type Fetched = Option<Vec<u8>>;

/// A load that the host carries out, on any thread and at any time.
///
/// Answer it with [`run`](Self::run), [`deliver`](Self::deliver) or [`fail`](Self::fail); a later
/// commit takes the result up. A ticket that is dropped counts as a failed attempt.
///
/// Tickets may be answered in any order. A panic in the load counts as a failed attempt too. An
/// answer is ignored if an edit has created the region in the meantime.
#[must_use = "a ticket that is dropped counts as a failed load"]
pub struct Ticket {
    key: RegionKey,
    file: Option<String>,
    /// Begins the load. A closure, to erase the payload's type.
    reply: Option<Box<dyn FnOnce(Result<Fetched>) -> BegunLoad + Send>>,
}

impl Ticket {
    pub(super) fn new<P>(key: RegionKey, serial: u64, job: LoadJob<P>, inbox: Arc<Inbox<P>>) -> Self
    where
        P: Send + 'static,
    {
        let LoadJob { file, begin } = job;
        let reply = move |fetched: Result<Fetched>| -> BegunLoad {
            let mut job = fetched.map(begin);
            Box::new(move |credit| {
                let slice = AssertUnwindSafe(|| match &mut job {
                    Ok(job) => job.advance(credit),
                    Err(error) => Some(Err(error.clone())),
                });
                let result = catch_unwind(slice).unwrap_or_else(|it| Some(Err(panicked(&*it))));
                let Some(result) = result else { return false };
                lock(&inbox.answers).insert(serial, result);
                inbox.arrived.notify_one();
                true
            })
        };
        Self { key, file, reply: Some(Box::new(reply)) }
    }

    /// The region to load.
    pub fn key(&self) -> RegionKey {
        self.key
    }

    /// The name of the file that holds the region, or `None` if it is made without one.
    pub fn file(&self) -> Option<&str> {
        self.file.as_deref()
    }

    /// Reads and decodes, or generates, the region on this thread.
    pub fn run(mut self) {
        self.answer(Ok(None));
    }

    /// Decodes the contents of [`file`](Self::file), which the host has fetched, on this thread.
    pub fn deliver(mut self, bytes: Vec<u8>) {
        self.answer(Ok(Some(bytes)));
    }

    /// Reports that the host could not fetch the file.
    pub fn fail(mut self, error: Error) {
        self.answer(Err(error));
    }

    fn answer(&mut self, fetched: Result<Fetched>) {
        if let Some(reply) = self.reply.take() {
            reply(fetched)(&mut { UNLIMITED });
        }
    }

    /// As [`run`](Self::run), but in slices.
    pub(super) fn begin(mut self) -> Option<BegunLoad> {
        self.reply.take().map(|reply| reply(Ok(None)))
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        if self.reply.is_some() {
            let file = self.file.as_deref().unwrap_or("a load");
            let message = format!("the ticket for {file} was dropped without an answer");
            self.answer(Err(Error::new(ErrorKind::Io, message)));
        }
    }
}

impl fmt::Debug for Ticket {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut ticket = f.debug_struct("Ticket");
        ticket.field("key", &self.key).field("file", &self.file).finish_non_exhaustive()
    }
}

fn panicked(panic: &(dyn Any + Send)) -> Error {
    Error::invalid(format!("the load panicked: {}", panic_message(panic)))
}

/// The results that wait for a commit, by their ticket's serial number.
pub(super) struct Inbox<P> {
    answers: Mutex<BTreeMap<u64, Result<P>>>,
    arrived: Condvar,
}

impl<P> Inbox<P> {
    pub(super) fn new() -> Self {
        Self { answers: Mutex::default(), arrived: Condvar::new() }
    }

    pub(super) fn has(&self, serial: u64) -> bool {
        lock(&self.answers).contains_key(&serial)
    }

    pub(super) fn is_empty(&self) -> bool {
        lock(&self.answers).is_empty()
    }

    /// Takes the answer with the lowest serial number that `accept` accepts.
    pub(super) fn pop_where(&self, accept: impl Fn(u64) -> bool) -> Option<(u64, Result<P>)> {
        lock(&self.answers).extract_if(.., |&serial, _| accept(serial)).next()
    }

    /// Blocks until there is an answer whose serial number `accept` accepts.
    pub(super) fn wait_for(&self, accept: impl Fn(u64) -> bool) {
        let answers = lock(&self.answers);
        drop(self.arrived.wait_while(answers, |all| !all.keys().any(|&serial| accept(serial))));
    }
}
