//! The queue of tickets that no one has taken yet. Loader threads run them or, without threads,
//! each commit runs a slice.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::ticket::BegunLoad;
use super::{StreamSettings, Ticket};
use crate::base::job::{Job, UNLIMITED};
use crate::base::parallel::{self, lock};
use crate::base::space::RegionKey;
use crate::{Error, Result};

/// The work that is charged for any load, even one that fails at once.
const LOAD_WORK: i64 = 1000;

/// A job that frees an unloaded payload, which may be too slow to do all at once in a commit.
pub(super) type Garbage = Job<()>;

pub(super) struct LoaderPool {
    queue: Arc<LoaderQueue>,
    threads: Vec<JoinHandle<()>>,
    thread_limit: usize,
    batch_size: usize,
    /// The work that a commit does on the queue. It is 0 if there are threads.
    budget: i64,
}

#[derive(Default)]
struct LoaderQueue {
    work: Mutex<LoaderWork>,
    changed: Condvar,
}

#[derive(Default)]
struct LoaderWork {
    tickets: VecDeque<Ticket>,
    /// The load that commits are working on.
    begun: Option<(RegionKey, BegunLoad)>,
    garbage: VecDeque<Garbage>,
    stopping: bool,
}

impl LoaderPool {
    pub(super) fn new(settings: &StreamSettings) -> Self {
        let StreamSettings { loader_threads: thread_limit, batch_size, .. } = *settings;
        let budget = if thread_limit == 0 { settings.load_budget.unwrap_or(0).into() } else { 0 };
        Self { queue: Arc::default(), threads: Vec::new(), thread_limit, batch_size, budget }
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

    /// Runs the oldest load that no one has taken to its end. Returns whether there was one.
    pub(super) fn run_one(&self) -> bool {
        let begun = lock(&self.queue.work).begun.take();
        let load = begun.map(|(_, load)| load).or_else(|| self.take()?.begin());
        load.map(|mut load| load(&mut { UNLIMITED })).is_some()
    }

    /// Does a commit's share of the queue, and returns the work done. It frees before it loads, to
    /// keep the peak low.
    pub(super) fn run_slice(&self) -> u64 {
        let (mut credit, mut queue) = (self.budget, lock(&self.queue.work));
        let LoaderWork { tickets, begun, garbage, .. } = &mut *queue;
        while credit > 0 {
            if let Some(first) = garbage.front_mut() {
                first.advance(&mut credit).map(|()| garbage.pop_front());
            } else if let Some((_, load)) = begun {
                if load(&mut credit) {
                    (*begun, credit) = (None, credit - LOAD_WORK);
                }
            } else {
                let Some(ticket) = tickets.pop_front() else { break };
                *begun = Some(ticket.key()).zip(ticket.begin());
            }
        }
        self.budget.abs_diff(credit)
    }

    /// Frees all the garbage that was left for later commits.
    pub(super) fn free_garbage(&self) {
        if self.budget > 0 {
            lock(&self.queue.work).garbage.drain(..).for_each(Job::finish);
        }
    }

    /// Drops a key's load, unless a thread or the host has taken it.
    pub(super) fn withdraw(&self, key: RegionKey) {
        let mut work = lock(&self.queue.work);
        work.tickets.retain(|ticket| ticket.key() != key);
        work.begun.take_if(|(begun, _)| *begun == key);
    }

    /// Leaves `garbage` to a loader thread or to later commits, or failing those frees it here.
    pub(super) fn discard(&self, garbage: Garbage) {
        if self.threads.is_empty() && self.budget == 0 {
            return garbage.finish();
        }
        lock(&self.queue.work).garbage.push_back(garbage);
        self.queue.changed.notify_one();
    }

    fn start_threads(&mut self) -> Result<()> {
        // Without the feature the limit is 0 anyway. `cfg!` lets the compiler drop the spawning
        // code.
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
            let is_idle = |LoaderWork { tickets, garbage, stopping, .. }: &mut LoaderWork| {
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
            let _ = catch_unwind(AssertUnwindSafe(|| garbage.into_iter().for_each(Job::finish)));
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
