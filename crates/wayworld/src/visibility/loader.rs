//! Answers requests from a level.

use std::collections::VecDeque;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use super::request::{PatchData, read_patch};
use super::{ChunkOrder, ChunkReply, ChunkRequest, Streamer};
use crate::base::error::panic_message;
use crate::base::parallel::{inherit, lock};
use crate::base::setters::setters;
use crate::level::terrain::{Patch, PatchKey, Terrain};
use crate::{Error, Result};

const MAX_THREADS: usize = 64;
const DEFAULT_BUDGET: usize = 32;
/// How many patches are cached. A patch's chunks tend to be requested together.
const CACHED_PATCHES: usize = 256;

/// Answers a [`Streamer`]'s requests from a [`Terrain`], on threads of its own or on the caller's.
///
/// Dropping it waits for each thread to finish its current read.
pub struct ChunkLoader {
    shared: Arc<LoaderShared>,
    threads: Vec<JoinHandle<()>>,
    budget: usize,
}

struct LoaderShared {
    queue: Mutex<LoaderQueue>,
    has_work: Condvar,
    has_answer: Condvar,
}

struct LoaderQueue {
    source: Arc<CachedTerrain>,
    waiting: VecDeque<ChunkRequest>,
    /// How many requests are being answered.
    running: usize,
    answered: Vec<ChunkReply>,
    stopping: bool,
}

/// One state of the level, with the patches that were last read from it.
struct CachedTerrain {
    terrain: Arc<dyn Terrain>,
    patches: Mutex<VecDeque<(PatchKey, Arc<Patch>)>>,
}

impl ChunkLoader {
    /// Starts `threads` threads, at most 64. With none, or without the `threads` feature, requests
    /// are answered in [`poll`](Self::poll).
    ///
    /// # Errors
    /// A thread cannot be started.
    pub fn new(terrain: Arc<dyn Terrain>, threads: usize) -> Result<Self> {
        let queue = Mutex::new(LoaderQueue {
            source: CachedTerrain::new(terrain),
            waiting: VecDeque::new(),
            running: 0,
            answered: Vec::new(),
            stopping: false,
        });
        let shared = LoaderShared { queue, has_work: Condvar::new(), has_answer: Condvar::new() };
        let mut loader =
            Self { shared: Arc::new(shared), threads: Vec::new(), budget: DEFAULT_BUDGET };
        while cfg!(feature = "threads") && loader.threads.len() < threads.min(MAX_THREADS) {
            let shared = Arc::clone(&loader.shared);
            let thread = thread::Builder::new()
                .name("wayworld-chunks".into())
                .spawn(inherit(move || shared.serve()))
                .map_err(|error| Error::from(error).within("cannot start a loader thread"))?;
            loader.threads.push(thread);
        }
        Ok(loader)
    }

    setters! {
        /// Sets the most requests that one poll answers when there are no threads: 32 by default.
        with_budget(requests: usize) => budget = requests.max(1);
    }

    /// Reads from another state of the level from now on. Call it with each [`Streamer::edit`].
    pub fn set_terrain(&mut self, terrain: Arc<dyn Terrain>) {
        lock(&self.shared.queue).source = CachedTerrain::new(terrain);
    }

    /// Queues requests, and drops those that are cancelled before their turn.
    pub fn submit(&mut self, orders: impl IntoIterator<Item = ChunkOrder>) {
        for order in orders {
            let mut queue = lock(&self.shared.queue);
            match order {
                ChunkOrder::Fetch(request) => queue.waiting.push_back(request),
                ChunkOrder::Cancel(request) => queue.waiting.retain(|&other| other != request),
            }
            self.shared.has_work.notify_one();
        }
    }

    /// The replies that are ready, oldest request first.
    pub fn poll(&mut self) -> Vec<ChunkReply> {
        if self.threads.is_empty() {
            self.shared.answer_queued(self.budget);
        }
        lock(&self.shared.queue).take_replies()
    }

    /// Helps to answer every queued request, waits for the rest, and gives the replies.
    pub fn finish(&mut self) -> Vec<ChunkReply> {
        self.shared.answer_queued(usize::MAX);
        let idle = self.shared.has_answer.wait_while(lock(&self.shared.queue), |it| it.running > 0);
        idle.unwrap_or_else(PoisonError::into_inner).take_replies()
    }

    /// Answers one request on this thread, whether or not it is queued.
    pub fn answer(&self, request: ChunkRequest) -> ChunkReply {
        let source = Arc::clone(&lock(&self.shared.queue).source);
        source.answer(request)
    }

    /// One frame: hands the streamer the replies that are ready, updates it and takes its orders.
    pub fn serve(&mut self, streamer: &mut Streamer) {
        self.poll().into_iter().for_each(|reply| streamer.receive(reply));
        streamer.update();
        self.submit(streamer.drain_orders());
    }

    /// Serves the streamer until it asks for nothing more. Use it behind a loading screen.
    ///
    /// # Errors
    /// The first reply that fails. The streamer asks for it again later.
    pub fn settle(&mut self, streamer: &mut Streamer) -> Result<()> {
        loop {
            streamer.update();
            self.submit(streamer.drain_orders());
            let replies = self.finish();
            if replies.is_empty() {
                return Ok(());
            }
            let failure = replies.iter().find_map(|reply| reply.error().cloned());
            replies.into_iter().for_each(|reply| streamer.receive(reply));
            failure.map_or(Ok(()), Err)?;
        }
    }
}

impl Drop for ChunkLoader {
    fn drop(&mut self) {
        lock(&self.shared.queue).stopping = true;
        self.shared.has_work.notify_all();
        for thread in self.threads.drain(..) {
            // `CachedTerrain::answer` turns a thread's panics into failed replies.
            let _ = thread.join();
        }
    }
}

impl fmt::Debug for ChunkLoader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChunkLoader").field("threads", &self.threads.len()).finish_non_exhaustive()
    }
}

impl LoaderShared {
    /// The body of a loader thread.
    fn serve(&self) {
        let is_idle = |queue: &mut LoaderQueue| queue.waiting.is_empty() && !queue.stopping;
        loop {
            let woken = self.has_work.wait_while(lock(&self.queue), is_idle);
            if woken.unwrap_or_else(PoisonError::into_inner).stopping {
                return;
            }
            self.answer_queued(1);
        }
    }

    /// Answers at most this many queued requests on this thread.
    fn answer_queued(&self, most: usize) {
        for _ in 0..most {
            let mut queue = lock(&self.queue);
            let Some(request) = queue.waiting.pop_front() else { return };
            let source = Arc::clone(&queue.source);
            queue.running += 1;
            drop(queue);
            let reply = source.answer(request);
            let mut queue = lock(&self.queue);
            queue.running -= 1;
            queue.answered.push(reply);
            self.has_answer.notify_one();
        }
    }
}

impl LoaderQueue {
    fn take_replies(&mut self) -> Vec<ChunkReply> {
        self.answered.sort_by_key(ChunkReply::request);
        std::mem::take(&mut self.answered)
    }
}

impl CachedTerrain {
    fn new(terrain: Arc<dyn Terrain>) -> Arc<Self> {
        Arc::new(Self { terrain, patches: Mutex::default() })
    }

    fn answer(&self, request: ChunkRequest) -> ChunkReply {
        let subject = request.subject;
        let read =
            || PatchData::extract(subject, &*self.patch(subject.patch())?, self.terrain.info());
        // A panic in the host's terrain must not end the thread and leave the rest unanswered.
        let outcome = catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|panic| {
            Err(Error::invalid(format!("reading it panicked: {}", panic_message(&*panic))))
        });
        ChunkReply { request, outcome }
    }

    fn patch(&self, key: PatchKey) -> Result<Arc<Patch>> {
        if let Some((_, patch)) = lock(&self.patches).iter().rfind(|(held, _)| *held == key) {
            return Ok(Arc::clone(patch));
        }
        let patch = Arc::new(read_patch(&*self.terrain, key)?);
        let mut patches = lock(&self.patches);
        if patches.len() == CACHED_PATCHES {
            patches.pop_front();
        }
        patches.push_back((key, Arc::clone(&patch)));
        Ok(patch)
    }
}
