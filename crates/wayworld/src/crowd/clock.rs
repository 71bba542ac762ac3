//! A crowd's time. Timers are written in seconds, so that they last as long at any tick rate.

use std::ops::RangeInclusive;

/// Moments in a tick. Steps start and end on moments, so a speed need not divide into whole ticks.
/// Tick `t` runs from moment `(t - 1) * MOMENTS` up to `t * MOMENTS`.
pub(crate) const MOMENTS: u64 = 1024;
/// The fewest cells that an agent may walk in a second, and the most that it may in a tick.
const MIN_CELLS_PER_SECOND: f64 = 0.01;
const MAX_CELLS_PER_TICK: f64 = 8.0;
/// A saved tick or count past this is taken for damage. The limit keeps sums from overflowing.
pub(crate) const MAX_TICK: u64 = 1 << 44;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    /// The tick that is running, or else the last one. Paused ticks don't count.
    pub tick: u64,
    pub ticks_per_second: f64,
}

impl Clock {
    pub(crate) fn new(tick: u64, ticks_per_second: u32) -> Self {
        Self { tick, ticks_per_second: ticks_per_second.into() }
    }

    /// The nearest whole number of ticks, and at least one.
    #[inline]
    pub(crate) fn ticks(self, seconds: f64) -> u64 {
        ((seconds * self.ticks_per_second + 0.5) as u32).max(1).into()
    }

    /// The tick that is `seconds` from now.
    #[inline]
    pub(crate) fn after(self, seconds: f64) -> u64 {
        self.tick + self.ticks(seconds)
    }

    /// True in one tick of every `seconds`.
    pub(crate) fn every(self, seconds: f64) -> bool {
        self.tick.is_multiple_of(self.ticks(seconds))
    }

    /// The moment at which this tick ends.
    #[inline]
    pub(crate) fn end_moment(self) -> u64 {
        self.tick * MOMENTS
    }

    /// The speeds that an agent may have, in cells a second.
    pub(crate) fn speeds(self) -> RangeInclusive<f64> {
        MIN_CELLS_PER_SECOND..=MAX_CELLS_PER_TICK * self.ticks_per_second
    }

    pub(crate) fn moments_per_second(self) -> f64 {
        MOMENTS as f64 * self.ticks_per_second
    }
}
