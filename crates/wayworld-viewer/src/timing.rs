//! Times each phase of the tick, for the page to show.

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use wayworld::World;
use wayworld::world::Phase;

/// The weight of the latest tick in each mean.
const WEIGHT: f64 = 0.05;

/// The time that each phase takes, in the order of the tick.
#[derive(Default)]
pub(crate) struct TickTimes(Vec<PhaseTime>);

struct PhaseTime {
    name: &'static str,
    /// An exponential moving average.
    mean_millis: f64,
}

impl TickTimes {
    /// Ticks the world.
    pub(crate) fn tick(&mut self, world: &mut World) {
        let mut last = Instant::now();
        world.tick_in_phases(|phase| {
            let now = Instant::now();
            self.record(name(phase), now - last);
            last = now;
        });
    }

    pub(crate) fn record_viewer(&mut self, time: Duration) {
        self.record("Viewer", time);
    }

    pub(crate) fn to_json(&self) -> Value {
        self.0.iter().map(|phase| json!([phase.name, phase.mean_millis])).collect()
    }

    fn record(&mut self, name: &'static str, time: Duration) {
        let millis = time.as_secs_f64() * 1000.0;
        match self.0.iter_mut().find(|phase| phase.name == name) {
            Some(phase) => phase.mean_millis += (millis - phase.mean_millis) * WEIGHT,
            None => self.0.push(PhaseTime { name, mean_millis: millis }),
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
