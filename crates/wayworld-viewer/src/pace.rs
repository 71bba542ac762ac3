//! Keeps work that is repeated to a small share of the game's time.

use std::time::{Duration, Instant};

const SHORTEST_REST: Duration = Duration::from_millis(200);
/// A job rests for this many times as long as it ran.
const REST: u32 = 40;

#[derive(Default)]
pub(crate) struct Pace {
    next: Option<Instant>,
}

impl Pace {
    /// Runs a job, unless it is resting.
    pub(crate) fn run(&mut self, job: impl FnOnce()) {
        let started = Instant::now();
        if self.next.is_none_or(|next| next <= started) {
            job();
            self.next = Some(Instant::now() + SHORTEST_REST.max(started.elapsed() * REST));
        }
    }

    /// Ends the rest, as when the user has asked for something else.
    pub(crate) fn wake(&mut self) {
        self.next = None;
    }
}
