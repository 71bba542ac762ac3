//! Work that can pause: an `async` function that counts what it does, and yields when its credit
//! runs out.
//!
//! No executor is involved, and nothing ever waits for an event. `async` only keeps a function's
//! place between two calls, so one piece of code serves both a thread that runs it to its end and a
//! tick that runs a slice of it. A unit of work takes about as long as a search takes for one node.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::task::{Context, Poll, Waker};

/// The credit of a job that is being run to its end.
pub(crate) const UNLIMITED: i64 = i64::MAX;

/// The meter for work that never pauses. Run it with [`at_once`].
pub(crate) static UNMETERED: Meter = Meter(None);

/// Holds the *credit*: the units of work that a job may still do before it pauses.
pub(crate) struct Meter(Option<Arc<AtomicI64>>);

impl Meter {
    /// Counts work that has just been done, and pauses if that ends the slice.
    pub(crate) async fn spend(&self, work: usize) {
        let left = |credit: &Arc<AtomicI64>| credit.fetch_sub(work as i64, Relaxed) - work as i64;
        let mut must_pause = self.0.as_ref().is_some_and(|credit| left(credit) <= 0);
        poll_fn(|_| if std::mem::take(&mut must_pause) { Poll::Pending } else { Poll::Ready(()) })
            .await
    }

    /// Whether the work may be paused, and so should go in small steps even if that takes longer.
    pub(crate) fn is_sliced(&self) -> bool {
        self.0.as_ref().is_some_and(|credit| credit.load(Relaxed) < UNLIMITED / 2)
    }
}

/// Runs work to its end on this thread.
pub(crate) fn at_once<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

/// Work that runs a slice at a time. Dropping the job cancels it.
pub(crate) struct Job<T> {
    credit: Arc<AtomicI64>,
    work: Pin<Box<dyn Future<Output = T> + Send>>,
}

impl<T> Job<T> {
    pub(crate) fn new<F>(work: impl FnOnce(Meter) -> F) -> Self
    where
        F: Future<Output = T> + Send + 'static,
    {
        let credit = Arc::<AtomicI64>::default();
        Self { work: Box::pin(work(Meter(Some(Arc::clone(&credit))))), credit }
    }

    /// Runs a slice and subtracts the work done from `credit`, which the last step may overdraw.
    /// Don't call this again once it has returned `Some`.
    pub(crate) fn advance(&mut self, credit: &mut i64) -> Option<T> {
        self.credit.store(*credit, Relaxed);
        let polled = self.work.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        *credit = self.credit.load(Relaxed);
        if let Poll::Ready(result) = polled { Some(result) } else { None }
    }

    pub(crate) fn finish(self) -> T {
        self.credit.store(UNLIMITED, Relaxed);
        at_once(self.work)
    }
}
