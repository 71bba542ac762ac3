//! Answers requests from a level.

use std::collections::VecDeque;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use super::request::read_patch;
use super::{ChunkOrder, ChunkReply, ChunkRequest, Streamer};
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
    /// How many requests the threads are working on.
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
                .spawn(crate::base::parallel::inherit(move || shared.serve()))
                .map_err(|error| Error::from(error).within("cannot start a loader thread"))?;
            loader.threads.push(thread);
        }
        Ok(loader)
    }

    /// Sets the most requests that one poll answers when there are no threads. The default is 32.
    #[must_use]
    pub fn with_budget(mut self, requests: usize) -> Self {
        self.budget = requests.max(1);
        self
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
        self.collect(if self.threads.is_empty() { self.budget } else { 0 })
    }

    /// Helps to answer every queued request, waits for the rest, and gives the replies.
    pub fn finish(&mut self) -> Vec<ChunkReply> {
        let mut replies = self.collect(usize::MAX);
        let queue = lock(&self.shared.queue);
        drop(self.shared.has_answer.wait_while(queue, |queue| queue.running > 0));
        replies.append(&mut self.collect(0));
        replies.sort_by_key(ChunkReply::request);
        replies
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

    /// Answers up to `most_to_answer` queued requests on this thread, and adds the threads' replies.
    fn collect(&mut self, most_to_answer: usize) -> Vec<ChunkReply> {
        let next = || lock(&self.shared.queue).waiting.pop_front();
        let requests = std::iter::from_fn(next).take(most_to_answer);
        let mut replies = Vec::from_iter(requests.map(|request| self.answer(request)));
        replies.append(&mut lock(&self.shared.queue).answered);
        replies.sort_by_key(ChunkReply::request);
        replies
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
    fn serve(&self) {
        loop {
            let is_idle = |queue: &mut LoaderQueue| queue.waiting.is_empty() && !queue.stopping;
            let woken = self.has_work.wait_while(lock(&self.queue), is_idle);
            let mut queue = woken.unwrap_or_else(PoisonError::into_inner);
            let Some(request) = queue.waiting.pop_front().filter(|_| !queue.stopping) else {
                return;
            };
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

impl CachedTerrain {
    fn new(terrain: Arc<dyn Terrain>) -> Arc<Self> {
        Arc::new(Self { terrain, patches: Mutex::default() })
    }

    fn answer(&self, request: ChunkRequest) -> ChunkReply {
        let answer = || {
            let patch = self.patch(request.subject.patch());
            ChunkReply::from_checked(request, patch.as_deref(), self.terrain.info())
        };
        // A panic in the host's terrain must not end the thread and leave the rest unanswered.
        catch_unwind(AssertUnwindSafe(answer)).unwrap_or_else(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref().copied()).unwrap_or("no message");
            ChunkReply::failed(request, Error::invalid(format!("reading it panicked: {text}")))
        })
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

/// Ignores poisoning: no step that holds one of these locks leaves its data half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
