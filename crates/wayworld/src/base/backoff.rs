//! Exponential back-off: how long to wait before trying again something that failed.
//!
//! The delay doubles with each failure in a row, up to a cap. There is no random jitter, so a
//! schedule counted in ticks is the same in every run.

use std::time::Duration;

/// A length of time: a count of ticks (`u32`) or a [`Duration`].
pub(crate) trait Delay: Copy + Ord {
    /// Multiplies, and stops at the type's largest value.
    fn times(self, factor: u32) -> Self;
}

impl Delay for u32 {
    fn times(self, factor: u32) -> Self {
        self.saturating_mul(factor)
    }
}

impl Delay for Duration {
    fn times(self, factor: u32) -> Self {
        self.saturating_mul(factor)
    }
}

/// A schedule of delays: `first`, then twice as long each time, up to `longest`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct BackOff<D = u32> {
    pub first: D,
    pub longest: D,
}

impl<D: Delay> BackOff<D> {
    /// The delay after this many failures in a row, counting from 1.
    pub(crate) fn delay(self, failures: u32) -> D {
        self.first.times(2_u32.saturating_pow(failures.saturating_sub(1))).min(self.longest)
    }
}

impl BackOff {
    /// A schedule in ticks. `first` is raised to at least 1, and `longest` to at least `first`.
    pub(crate) fn ticks(first: u32, longest: u32) -> Self {
        let first = first.max(1);
        Self { first, longest: longest.max(first) }
    }
}

/// The back-off state of one operation, in ticks. The default has not failed yet.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Retry {
    /// The failures in a row so far.
    pub failures: u32,
    due_tick: u64,
}

impl Retry {
    /// Counts a failure at tick `now`, and returns the ticks until the next attempt.
    pub(crate) fn fail(&mut self, schedule: BackOff, now: u64) -> u32 {
        self.failures = self.failures.saturating_add(1);
        let delay = schedule.delay(self.failures);
        self.due_tick = now + u64::from(delay);
        delay
    }

    /// Whether the next attempt may be made at tick `now`.
    pub(crate) fn is_due(self, now: u64) -> bool {
        self.due_tick <= now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_double_up_to_the_cap_and_never_overflow() {
        let failures = [1, 2, 3, 4, 40, u32::MAX];
        assert_eq!(failures.map(|n| BackOff::ticks(8, 50).delay(n)), [8, 16, 32, 50, 50, 50]);
        assert_eq!(failures.map(|n| BackOff::ticks(0, 0).delay(n)), [1; 6]);
        let timed = BackOff { first: Duration::from_millis(200), longest: Duration::from_secs(1) };
        assert_eq!(failures.map(|n| timed.delay(n).as_millis()), [200, 400, 800, 1000, 1000, 1000]);
    }

    #[test]
    fn a_retry_is_due_when_its_delay_has_passed() {
        let (mut retry, schedule) = (Retry::default(), BackOff::ticks(3, 100));
        assert!(retry.is_due(0));
        assert_eq!([10, 20].map(|now| retry.fail(schedule, now)), [3, 6]);
        assert_eq!((retry.is_due(25), retry.is_due(26), retry.failures), (false, true, 2));
    }
}
