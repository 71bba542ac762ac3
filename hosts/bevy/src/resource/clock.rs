//! Which fixed steps have a tick.

use bevy_time::{Fixed, Time};

/// With the default value no tick is ever due, as suits a world that is not yet installed.
#[derive(Debug, Default)]
pub(crate) struct Clock {
    steps_per_tick: u32,
    steps_since_tick: u32,
    /// The last tick whose events were published.
    published: u64,
    has_ticked: bool,
}

impl Clock {
    /// Changes Bevy's fixed rate to the nearest multiple of the world's tick rate. At any other
    /// rate, ticks would come unevenly and agents would judder.
    pub(crate) fn new(world: &wayworld::World, time: Option<&mut Time<Fixed>>) -> Self {
        let rate = f64::from(world.ticks_per_second());
        let steps = time.map_or(1, |time| {
            let steps = (1.0 / (time.timestep().as_secs_f64() * rate)).round().clamp(1.0, 1e4);
            time.set_timestep_hz(steps * rate);
            steps as u32
        });
        let published = world.ticks();
        Self { steps_per_tick: steps, steps_since_tick: steps, published, has_ticked: false }
    }

    pub(crate) fn is_due(&self) -> bool {
        (1..=self.steps_since_tick).contains(&self.steps_per_tick)
    }

    /// Whether there has been a tick since events were last published.
    pub(crate) fn has_ticked(&self) -> bool {
        self.has_ticked
    }

    pub(crate) fn note_step(&mut self) {
        self.steps_since_tick = self.steps_since_tick.saturating_add(1);
    }

    pub(crate) fn note_tick(&mut self) {
        (self.steps_since_tick, self.has_ticked) = (0, true);
    }

    /// The interpolation factor, from 0 at the tick before the last to 1 at the last.
    pub(crate) fn fraction(&self, time: &Time<Fixed>) -> f64 {
        let steps = f64::from(self.steps_since_tick) + time.overstep_fraction_f64();
        (steps / f64::from(self.steps_per_tick.max(1))).min(1.0)
    }

    /// Whether there have been ticks whose events were never published.
    pub(crate) fn has_missed(&self, tick: u64) -> bool {
        tick > self.published + 1
    }

    pub(crate) fn note_published(&mut self, tick: u64) {
        (self.published, self.has_ticked) = (tick, false);
    }
}
