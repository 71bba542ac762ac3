//! A thread pool that can be dropped, unlike rayon's global pool, which lasts as long as the
//! process.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::num::NonZero;
use std::sync::{Arc, Weak};
use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Error, ErrorKind, Result};

const MAX_THREADS: usize = 256;

/// The pool that a thread's parallel loops use. It is `None` outside [`Workers::run`], for rayon's
/// current pool. If the pool has been dropped or never had threads, the loops run on the caller.
type PoolChoice = Option<Weak<ThreadPool>>;

thread_local! {
    /// `ManuallyDrop`, because a thread-local destructor would keep a host from unloading the
    /// library.
    static CHOICE: RefCell<ManuallyDrop<PoolChoice>> = const { RefCell::new(ManuallyDrop::new(None)) };
}

/// Threads for parallel work that end when they are dropped, as in a plugin that can be unloaded.
/// Calls outside [`run`](Self::run) use rayon's current pool.
///
/// ```
/// use wayworld::{World, Workers, bake::BakeSettings, terrain::TileMap};
///
/// let workers = Workers::new(4)?;
/// let builder = World::builder_for(TileMap::from_rows(&["...."])?, &BakeSettings::default());
/// let mut world = workers.run(|| builder.build())?;
/// workers.run(|| world.tick());
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Debug)]
pub struct Workers {
    pool: Option<Arc<ThreadPool>>,
    threads: Vec<JoinHandle<()>>,
}

impl Workers {
    /// Starts `threads` threads, 256 at most, or for 0 one for each core. For 1 it starts none,
    /// and the caller does the work.
    ///
    /// # Errors
    /// A thread cannot be started.
    pub fn new(threads: usize) -> Result<Self> {
        let cores = || thread::available_parallelism().map_or(1, NonZero::get);
        let count = if threads == 0 { cores() } else { threads }.min(MAX_THREADS);
        let mut workers = Self { pool: None, threads: Vec::new() };
        if count > 1 {
            let builder = ThreadPoolBuilder::new().num_threads(count).spawn_handler(|worker| {
                let thread = thread::Builder::new().name("wayworld-worker".into());
                thread.spawn(|| worker.run()).map(|thread| workers.threads.push(thread))
            });
            let unstarted =
                |cause| Error::new(ErrorKind::Io, format!("cannot start a thread: {cause}"));
            workers.pool = Some(Arc::new(builder.build().map_err(unstarted)?));
        }
        Ok(workers)
    }

    /// Runs `work` on this thread, and the parallel parts of Wayworld's calls in it on the workers.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        choose(Some(self.pool.as_ref().map(Arc::downgrade).unwrap_or_default()), work)
    }
}

impl Drop for Workers {
    fn drop(&mut self) {
        self.pool = None;
        // Rayon hands a panic in a job to the caller of the loop, so a worker has none to report.
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
    }
}

/// Runs `work` with this choice of pool, and restores the earlier one even after a panic.
fn choose<T>(choice: PoolChoice, work: impl FnOnce() -> T) -> T {
    struct Restore(PoolChoice);
    impl Drop for Restore {
        fn drop(&mut self) {
            CHOICE.with_borrow_mut(|choice| std::mem::swap(&mut **choice, &mut self.0));
        }
    }
    let _restore = Restore(CHOICE.with_borrow_mut(|old| std::mem::replace(&mut **old, choice)));
    work()
}

pub(super) fn inherit(body: impl FnOnce() + Send) -> impl FnOnce() + Send {
    let choice = CHOICE.with_borrow(|choice| PoolChoice::clone(choice));
    || choose(choice, body)
}

/// The pool of some [`Workers`], or `None` for rayon's current pool.
pub(super) struct Pool(Option<Arc<ThreadPool>>);

impl Pool {
    pub(super) fn run<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

/// `None` if this thread is to work alone.
pub(super) fn pool() -> Option<Pool> {
    CHOICE.with_borrow(|choice| match &**choice {
        Some(own) => own.upgrade().map(|pool| Pool(Some(pool))),
        None => Some(Pool(None)),
    })
}

pub(super) fn count() -> usize {
    let of = |pool: Arc<ThreadPool>| pool.current_num_threads();
    pool().map_or(1, |Pool(own)| own.map_or_else(rayon::current_num_threads, of))
}
