//! Tick times by system.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wayworld::World;
use wayworld::world::Phase;

/// The weight of the latest tick in each mean.
const WEIGHT: f64 = 0.05;

/// Running means in milliseconds, in the order of the tick.
#[derive(Default)]
pub(crate) struct Timing(Vec<(&'static str, f64)>);

impl Timing {
    pub(crate) fn tick(&mut self, world: &mut World) {
        let mut last = Instant::now();
        world.tick_in_phases(|phase| {
            let now = Instant::now();
            self.note(name(phase), now - last);
            last = now;
        });
    }

    pub(crate) fn note_viewer(&mut self, time: Duration) {
        self.note("Viewer", time);
    }

    pub(crate) fn to_json(&self) -> Value {
        json!(self.0)
    }

    fn note(&mut self, name: &'static str, time: Duration) {
        let millis = time.as_secs_f64() * 1000.0;
        match self.0.iter_mut().find(|(other, _)| *other == name) {
            Some((_, mean)) => *mean += (millis - *mean) * WEIGHT,
            None => self.0.push((name, millis)),
        }
    }
}

fn name(phase: Phase) -> &'static str {
    match phase {
        Phase::Commands => "Commands",
        Phase::Land => "Land",
        Phase::SearchAndSight => "Search, sight",
        Phase::Movement => "Movement",
        Phase::Characters => "Characters",
        Phase::Bridge => "Bridge",
        _ => "Other",
    }
}
