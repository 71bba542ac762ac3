//! Keeps a job that is run again and again to a small share of the game's time.

use std::time::{Duration, Instant};

const MIN_PAUSE: Duration = Duration::from_millis(200);
/// The pause after a job is this many times as long as the job took.
const PAUSE_FACTOR: u32 = 40;

#[derive(Default)]
pub(crate) struct Throttle {
    paused_until: Option<Instant>,
}

impl Throttle {
    /// Runs the job and gives its result, unless the pause after the last run still lasts.
    pub(crate) fn run<T>(&mut self, job: impl FnOnce() -> T) -> Option<T> {
        let started = Instant::now();
        if self.paused_until.is_some_and(|until| started < until) {
            return None;
        }
        let result = job();
        self.paused_until = Some(Instant::now() + MIN_PAUSE.max(started.elapsed() * PAUSE_FACTOR));
        Some(result)
    }

    /// Ends the pause, so that the effect of a click shows at once.
    pub(crate) fn reset(&mut self) {
        self.paused_until = None;
    }
}
