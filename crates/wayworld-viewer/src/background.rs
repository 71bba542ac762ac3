//! Work that would hold up the game's tick, done on the server's spare threads.

use std::hash::Hash;
use std::time::{Duration, Instant};

use tokio::runtime::Handle;
use tokio::sync::oneshot::{self, error::TryRecvError};
use wayworld::{Error, ErrorKind, Result, Workers};

use crate::frame::LastSent;

/// Tells a job whether anyone still waits for its result.
pub(crate) type IsWanted<'a> = &'a (dyn Fn() -> bool + Sync);

/// Runs one background job at a time. Dropping it tells the job to stop.
pub(crate) struct Background<T> {
    running: Option<(oneshot::Receiver<Result<T>>, Instant)>,
    inputs: LastSent,
    rests_until: Instant,
}

impl<T> Default for Background<T> {
    fn default() -> Self {
        Self { running: None, inputs: LastSent::default(), rests_until: Instant::now() }
    }
}

impl<T: Send + 'static> Background<T> {
    pub(crate) fn start(
        &mut self,
        threads: &Handle,
        work: impl FnOnce(IsWanted<'_>) -> Result<T> + Send + 'static,
    ) {
        let (sender, receiver) = oneshot::channel();
        self.running = Some((receiver, Instant::now()));
        threads.spawn_blocking(move || {
            if !sender.is_closed() {
                // A pool of its own keeps a bake off the game's threads.
                let result =
                    Workers::new(1).and_then(|pool| pool.run(|| work(&|| !sender.is_closed())));
                let _ = sender.send(result);
            }
        });
    }

    pub(crate) fn is_running(&self) -> bool {
        self.running.is_some()
    }

    /// Whether the last job was started for these inputs.
    pub(crate) fn is_for(&self, inputs: impl Hash) -> bool {
        !self.inputs.clone().is_new(inputs)
    }

    /// Whether to start a job for these inputs: they have changed, no job is running, and twice the
    /// last job's duration has passed since it ended. If so, the inputs are remembered.
    pub(crate) fn is_due(&mut self, inputs: impl Hash) -> bool {
        !self.is_running() && Instant::now() >= self.rests_until && self.inputs.is_new(inputs)
    }

    /// Takes the job's result, if it has finished.
    pub(crate) fn poll(&mut self) -> Option<Result<T>> {
        let (receiver, started) = self.running.as_mut()?;
        let result = match receiver.try_recv() {
            Ok(result) => result,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Closed) => Err(Error::new(ErrorKind::Io, "a viewer thread panicked")),
        };
        self.rests_until = Instant::now() + (2 * started.elapsed()).max(Duration::from_millis(100));
        self.running = None;
        Some(result)
    }
}
