//! Which fixed steps have a tick.

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};

use crate::Wayworld;

/// The default is that of a world that is yet to be installed: nothing is due.
#[derive(Debug, Default)]
pub(crate) struct Clock {
    steps_per_tick: u32,
    steps_since_tick: u32,
    /// The last tick whose events were published.
    published: u64,
    has_ticked: bool,
}

impl Clock {
    /// Moves the fixed rate to the nearest multiple of the world's. At any other, ticks would come
    /// unevenly and agents would judder.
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

    /// How far to draw from the tick before the last (0) to the last (1).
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

pub(crate) fn is_due(wayworld: Option<Res<Wayworld>>) -> bool {
    wayworld.is_some_and(|it| (1..=it.clock.steps_since_tick).contains(&it.clock.steps_per_tick))
}

pub(crate) fn has_ticked(wayworld: Option<Res<Wayworld>>) -> bool {
    wayworld.is_some_and(|wayworld| wayworld.clock.has_ticked)
}

pub(crate) fn advance(If(mut wayworld): If<ResMut<Wayworld>>) {
    let clock = &mut wayworld.bypass_change_detection().clock;
    clock.steps_since_tick = clock.steps_since_tick.saturating_add(1);
}

pub(crate) fn tick(If(mut wayworld): If<ResMut<Wayworld>>) {
    wayworld.world.tick();
    (wayworld.clock.steps_since_tick, wayworld.clock.has_ticked) = (0, true);
}
