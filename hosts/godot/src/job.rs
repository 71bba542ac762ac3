//! Work on a thread that ends with its owner, so that the library can be unloaded.

use std::thread::{self, JoinHandle};

use wayworld::{Result, Workers};

use crate::convert::invalid;

pub(crate) struct Job<T>(Option<JoinHandle<Result<T>>>);

impl<T> Default for Job<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T: Send + 'static> Job<T> {
    pub(crate) fn start(work: impl FnOnce() -> Result<T> + Send + 'static) -> Self {
        // One core is left for the game's frames.
        let threads = thread::available_parallelism().map_or(1, |cores| cores.get() - 1).max(1);
        Self(Some(thread::spawn(move || Workers::new(threads)?.run(work))))
    }

    pub(crate) fn is_done(&self) -> bool {
        self.0.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// Waits for the result, which can be taken once.
    pub(crate) fn finish(&mut self) -> Result<T> {
        let thread = self.0.take().ok_or_else(|| invalid("nothing has been started"))?;
        thread.join().map_err(|_| invalid("a background thread panicked, which is a bug"))?
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        drop(self.0.take().map(JoinHandle::join));
    }
}
