//! The queue of untaken tickets, and the threads that work it off.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::ticket::lock;
use super::{StreamSettings, Ticket};
use crate::{Error, Result};

/// Memory whose release is too slow for the commit step.
pub(super) type Garbage = Box<dyn Send>;

pub(super) struct Loader<K> {
    shared: Arc<Shared<K>>,
    threads: Vec<JoinHandle<()>>,
    thread_limit: usize,
    batch_size: usize,
}

struct Shared<K> {
    work: Mutex<Work<K>>,
    changed: Condvar,
}

struct Work<K> {
    tickets: VecDeque<Ticket<K>>,
    garbage: Vec<Garbage>,
    stopping: bool,
}

impl<K: Copy + PartialEq + Send + 'static> Loader<K> {
    pub(super) fn new(settings: &StreamSettings) -> Self {
        let work = Work { tickets: VecDeque::new(), garbage: Vec::new(), stopping: false };
        Self {
            shared: Arc::new(Shared { work: Mutex::new(work), changed: Condvar::new() }),
            threads: Vec::new(),
            thread_limit: settings.loader_threads,
            batch_size: settings.batch_size,
        }
    }

    /// Whether tickets are the host's to take.
    pub(super) fn is_threadless(&self) -> bool {
        self.thread_limit == 0
    }

    pub(super) fn submit(&mut self, tickets: Vec<Ticket<K>>) {
        if tickets.is_empty() {
            return;
        }
        match self.start_threads() {
            Err(error) if self.threads.is_empty() => {
                tickets.into_iter().for_each(|ticket| ticket.fail(error.clone()));
            }
            _ => {
                lock(&self.shared.work).tickets.extend(tickets);
                self.shared.changed.notify_all();
            }
        }
    }

    pub(super) fn take(&self) -> Option<Ticket<K>> {
        lock(&self.shared.work).tickets.pop_front()
    }

    /// Drops a key's ticket if no one has taken it yet.
    pub(super) fn withdraw(&self, key: K) {
        lock(&self.shared.work).tickets.retain(|ticket| ticket.key() != key);
    }

    /// Drops `garbage` on a loader thread, or here if none is running.
    pub(super) fn discard(&self, garbage: Garbage) {
        if !self.threads.is_empty() {
            lock(&self.shared.work).garbage.push(garbage);
            self.shared.changed.notify_one();
        }
    }

    fn start_threads(&mut self) -> Result<()> {
        // Without the feature the limit is 0; naming it keeps spawning out of such a build.
        while cfg!(feature = "threads") && self.threads.len() < self.thread_limit {
            let shared = Arc::clone(&self.shared);
            // A caller that blocks on the loads works too, so it is left a share.
            let (batch_size, shares) = (self.batch_size, self.thread_limit + 1);
            let thread = thread::Builder::new()
                .name("wayworld-loader".into())
                .spawn(crate::base::parallel::inherit(move || shared.serve(batch_size, shares)))
                .map_err(|error| Error::from(error).within("cannot start a loader thread"))?;
            self.threads.push(thread);
        }
        Ok(())
    }
}

impl<K: Copy> Shared<K> {
    fn serve(&self, batch_size: usize, shares: usize) {
        let mut batch = VecDeque::new();
        loop {
            let is_idle = |work: &mut Work<K>| {
                batch.is_empty()
                    && work.tickets.is_empty()
                    && work.garbage.is_empty()
                    && !work.stopping
            };
            let woken = self.changed.wait_while(lock(&self.work), is_idle);
            let mut work = woken.unwrap_or_else(PoisonError::into_inner);
            if work.stopping {
                return;
            }
            if batch.is_empty() {
                let count = work.tickets.len().div_ceil(shares).min(batch_size);
                batch.extend(work.tickets.drain(..count));
            }
            let garbage = std::mem::take(&mut work.garbage);
            drop(work);
            // Free before loading, to keep the peak low. A panic must not end the thread, or the
            // tickets behind it would never be answered.
            let _ = catch_unwind(AssertUnwindSafe(|| drop(garbage)));
            if let Some(ticket) = batch.pop_front() {
                ticket.run();
            }
        }
    }
}

impl<K> Drop for Loader<K> {
    /// Waits for the one load that each thread is running, and abandons the rest.
    fn drop(&mut self) {
        lock(&self.shared.work).stopping = true;
        self.shared.changed.notify_all();
        for thread in self.threads.drain(..) {
            let _ = thread.join();
        }
    }
}
