//! Plays a scenario's ticks and events.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use wayworld::stream::StreamEvent;
use wayworld::world::Event;
use wayworld::{Error, Result, World};

use super::events::ScheduledEvent;
use super::file::ScenarioFile;
use crate::console::Console;

pub(super) struct Playback<'a> {
    pub file: &'a ScenarioFile,
    /// In order of tick.
    pub events: Vec<ScheduledEvent>,
    pub last_tick: u64,
    pub console: Console,
}

pub(super) struct Played {
    /// The mean time of a tick, not counting scenario events or writing the trace.
    pub mean_tick: Duration,
    pub worst_tick: Duration,
    /// Problems that the world reported and carried on from.
    pub warnings: BTreeSet<String>,
}

impl Playback<'_> {
    /// Calls `observe` before the first tick, and after each.
    pub(super) fn play<E: From<Error>>(
        self,
        world: &mut World,
        mut observe: impl FnMut(&World) -> Result<(), E>,
    ) -> Result<Played, E> {
        // A resumed run skips the events that happened before its save.
        let first_tick = world.ticks();
        let mut events =
            self.events.into_iter().skip_while(|event| event.tick <= first_tick).peekable();
        let count = self.last_tick.saturating_sub(first_tick);
        let bar = self.console.progress("Playing", count);
        let (mut total, mut worst) = (Duration::ZERO, Duration::ZERO);
        let mut warnings = BTreeSet::new();
        observe(world)?;
        for _ in 0..count {
            while let Some(event) = events.next_if(|event| event.tick == world.ticks() + 1) {
                event.action.apply(world).map_err(|error| self.file.blame(event.span, error))?;
            }
            let started = Instant::now();
            tick(world)?;
            let time = started.elapsed();
            (total, worst) = (total + time, worst.max(time));
            warnings.extend(world.events().iter().filter_map(warning));
            observe(world)?;
            bar.inc(1);
        }
        Ok(Played { mean_tick: total / count.max(1) as u32, worst_tick: worst, warnings })
    }
}

fn warning(event: &Event) -> Option<String> {
    match event {
        Event::Region(StreamEvent::PackFault { error, .. }) => {
            Some(format!("{error}; bake the world again"))
        }
        Event::Region(StreamEvent::LinkDangling { place, .. }) => Some(format!(
            "no route can use the link that ends in cell {},{}: no body can stand there",
            place.x, place.z
        )),
        _ => None,
    }
}

/// Plays one tick. Returns an error if the tick reports a failure, or gives up on loading a region.
pub(crate) fn tick(world: &mut World) -> Result<()> {
    world.tick();
    world.events().iter().try_for_each(|event| match event {
        Event::Failed(error)
        | Event::Region(StreamEvent::LoadFailed { error, retry_in: None, .. }) => {
            Err(error.clone())
        }
        _ => Ok(()),
    })
}
