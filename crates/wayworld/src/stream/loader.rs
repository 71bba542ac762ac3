//! The queue of tickets that no one has taken yet, and the loader threads that run them.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::{StreamSettings, Ticket};
use crate::base::parallel::{self, lock};
use crate::base::space::RegionKey;
use crate::{Error, Result};

/// Memory whose release is too slow for the commit step.
pub(super) type Garbage = Box<dyn Send>;

pub(super) struct LoaderPool {
    queue: Arc<LoaderQueue>,
    threads: Vec<JoinHandle<()>>,
    thread_limit: usize,
    batch_size: usize,
}

#[derive(Default)]
struct LoaderQueue {
    work: Mutex<LoaderWork>,
    changed: Condvar,
}

#[derive(Default)]
struct LoaderWork {
    tickets: VecDeque<Ticket>,
    garbage: Vec<Garbage>,
    stopping: bool,
}

impl LoaderPool {
    pub(super) fn new(settings: &StreamSettings) -> Self {
        let StreamSettings { loader_threads: thread_limit, batch_size, .. } = *settings;
        Self { queue: Arc::default(), threads: Vec::new(), thread_limit, batch_size }
    }

    /// Whether tickets are the host's to take.
    pub(super) fn is_threadless(&self) -> bool {
        self.thread_limit == 0
    }

    pub(super) fn submit(&mut self, tickets: Vec<Ticket>) {
        if tickets.is_empty() {
            return;
        }
        match self.start_threads() {
            Err(error) if self.threads.is_empty() => {
                tickets.into_iter().for_each(|ticket| ticket.fail(error.clone()));
            }
            // If some threads have started, they do the work.
            _ => {
                lock(&self.queue.work).tickets.extend(tickets);
                self.queue.changed.notify_all();
            }
        }
    }

    pub(super) fn take(&self) -> Option<Ticket> {
        lock(&self.queue.work).tickets.pop_front()
    }

    /// Drops a key's ticket if no one has taken it yet.
    pub(super) fn withdraw(&self, key: RegionKey) {
        lock(&self.queue.work).tickets.retain(|ticket| ticket.key() != key);
    }

    /// Drops `garbage` on a loader thread, or here if none is running.
    pub(super) fn discard(&self, garbage: Garbage) {
        if !self.threads.is_empty() {
            lock(&self.queue.work).garbage.push(garbage);
            self.queue.changed.notify_one();
        }
    }

    fn start_threads(&mut self) -> Result<()> {
        // Without the feature the limit is 0 anyway. The test keeps the spawning code out of it.
        while cfg!(feature = "threads") && self.threads.len() < self.thread_limit {
            let queue = Arc::clone(&self.queue);
            // A caller that blocks on the loads runs tickets too, so it counts as a worker.
            let (batch_size, workers) = (self.batch_size, self.thread_limit + 1);
            let thread = thread::Builder::new()
                .name("wayworld-loader".into())
                .spawn(parallel::inherit(move || queue.serve(batch_size, workers)))
                .map_err(|error| Error::from(error).within("cannot start a loader thread"))?;
            self.threads.push(thread);
        }
        Ok(())
    }
}

impl LoaderQueue {
    fn serve(&self, batch_size: usize, workers: usize) {
        let mut batch = VecDeque::new();
        loop {
            let is_idle = |LoaderWork { tickets, garbage, stopping }: &mut LoaderWork| {
                batch.is_empty() && tickets.is_empty() && garbage.is_empty() && !*stopping
            };
            let woken = self.changed.wait_while(lock(&self.work), is_idle);
            let mut work = woken.unwrap_or_else(PoisonError::into_inner);
            if work.stopping {
                return;
            }
            if batch.is_empty() {
                let count = work.tickets.len().div_ceil(workers).min(batch_size);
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

impl Drop for LoaderPool {
    /// Waits for the one load that each thread is running, and abandons the rest.
    fn drop(&mut self) {
        lock(&self.queue.work).stopping = true;
        self.queue.changed.notify_all();
        for thread in self.threads.drain(..) {
            // A thread catches the panics of its work, so it has none to report here.
            let _ = thread.join();
        }
    }
}
