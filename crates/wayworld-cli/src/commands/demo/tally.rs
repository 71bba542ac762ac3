//! Times the demo's ticks, and counts what happens in them.

use std::time::{Duration, Instant};

use indicatif::HumanBytes;
use wayworld::crowd::AgentEventKind;
use wayworld::props::PropEvent;
use wayworld::stream::StreamEvent;
use wayworld::world::Event;
use wayworld::{Result, World};

use crate::console::{Report, counted};

#[derive(Default)]
pub(super) struct DemoStats {
    times: Vec<Duration>,
    /// Time spent waiting for regions. The demo ticks faster than a game, and outruns its loads.
    waited: Duration,
    loads: u64,
    unloads: u64,
    doors_entered: u64,
    chunks: u64,
    props: u64,
}

impl DemoStats {
    pub(super) fn tick(&mut self, world: &mut World) -> Result<()> {
        let before = Instant::now();
        while !world.is_ready() {
            std::thread::sleep(Duration::from_micros(500));
        }
        let started = Instant::now();
        crate::commands::run::tick(world)?;
        self.times.push(started.elapsed());
        self.waited += started - before;
        for event in world.events() {
            match event {
                Event::Region(StreamEvent::Loaded { .. }) => self.loads += 1,
                Event::Region(StreamEvent::Unloaded { .. }) => self.unloads += 1,
                Event::Agent(event) => {
                    self.doors_entered +=
                        u64::from(matches!(event.kind, AgentEventKind::EnteredDoor(_)))
                }
                Event::ChunkLoaded(_) => self.chunks += 1,
                Event::Prop(PropEvent::Appeared(_)) => self.props += 1,
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn report(mut self, report: Report, world: &World) -> Report {
        self.times.sort_unstable();
        let mean = self.times.iter().sum::<Duration>() / self.times.len().max(1) as u32;
        let [p99, worst] = [self.times.get(self.times.len() * 99 / 100), self.times.last()]
            .map(|time| time.copied().unwrap_or_default());
        let (stats, hash) = (world.crowd().stats(), format!("{:016x}", world.state_hash()));
        let threads = counted(rayon::current_num_threads(), "thread");
        let walked = format!(
            "{} by {}; {} entered; {} stuck now",
            counted(stats.arrivals, "arrival"),
            counted(stats.searches + stats.flow_routes, "route"),
            counted(self.doors_entered, "door"),
            stats.stuck,
        );
        let streamed = format!(
            "{} in and {} out, {} loaded now; {} and {}",
            counted(self.loads, "region"),
            self.unloads,
            HumanBytes(world.loaded_bytes()),
            counted(self.chunks, "voxel chunk"),
            counted(self.props, "prop"),
        );
        let millis = |time: Duration| time.as_secs_f64() * 1e3;
        report
            .row("Walked", walked)
            .row("Streamed", streamed)
            .row(
                "Tick",
                format_args!(
                    "{mean:.2?} on average, {p99:.2?} at p99, {worst:.2?} at worst, on {threads}"
                ),
            )
            .row(
                "Waited",
                format_args!(
                    "{:.2?} between ticks for loads, as it runs faster than a game",
                    self.waited
                ),
            )
            .row("Hash", &hash)
            .key("arrivals", stats.arrivals)
            .key("hash", hash)
            .key("stuck", stats.stuck)
            .key("loads", self.loads)
            .key("unloads", self.unloads)
            .key("mean_tick_ms", millis(mean))
            .key("p99_tick_ms", millis(p99))
            .key("worst_tick_ms", millis(worst))
    }
}
