//! `wayworld demo`.

mod gallery;
mod journey;
mod places;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use indicatif::HumanBytes;
use wayworld::Result;
use wayworld::bake::{BakeSettings, BodyId};
use wayworld::pack::Pack;
use wayworld::space::Lattice;
use wayworld::store::Folder;
use wayworld::terrain::{Area, Generator};

use self::journey::{Journey, Tally};
use self::places::Places;
use crate::console::{Console, Report, counted};
use crate::level::{DEFAULT_SEED, Level};
use crate::picture::Picture;

/// Voxel columns along each side of the world.
const SIDE: u32 = 1024;

const EXAMPLES: &str = "\
Examples:
  wayworld demo --png demo.png
  wayworld demo --seed 7 --agents 1000 --ticks 200 --json";

/// Generate a world, bake it, stream it and send travellers across it
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Demo {
    /// Ticks to play
    #[arg(long, value_name = "N", default_value_t = 600)]
    #[arg(value_parser = value_parser!(u32).range(..=1_000_000))]
    ticks: u32,
    /// Travellers
    #[arg(long, value_name = "N", default_value_t = 200)]
    #[arg(value_parser = value_parser!(u32).range(..=100_000))]
    agents: u32,
    /// Picks the world and the trips
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Draw the world and some of the routes
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
}

impl Demo {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let area = Area::new([0, 0], [SIDE; 2])?;
        let generator = Generator::new(self.seed).with_area(area);
        let places = Places::new(generator.doorways(area), self.seed);
        let settings = BakeSettings::default().with_lattice(Lattice::Hex);
        let level = Level { terrain: Arc::new(generator), settings };

        let scratch = tempfile::Builder::new().prefix("wayworld-demo-").tempdir()?;
        let (folder, started) = (Folder::new(scratch.path()), Instant::now());
        level.bake(console, |bake| bake.write(&folder))?;
        let (bake_time, pack) = (started.elapsed(), Pack::open(folder)?);

        let mut journey = Journey::new(pack.clone(), places, self.agents)?;
        let bar = console.progress("Playing", self.ticks.into());
        (0..self.ticks).try_for_each(|_| journey.tick().inspect(|()| bar.inc(1)))?;
        drop(bar);

        let mut report = self.report(&pack, bake_time, &mut journey)?;
        if let Some(path) = &self.png {
            let _spinner = console.spinner("Drawing");
            Picture::new(&pack, area).with_routes(&journey.gallery.routes()).save(path)?;
            report = report.row("Picture", path.display());
        }
        Ok(report)
    }

    fn report(&self, pack: &Pack, bake_time: Duration, journey: &mut Journey) -> Result<Report> {
        let (nodes, seconds) = (pack.node_count(BodyId::default()), bake_time.as_secs_f64());
        let (bytes, loaded_nodes) = journey.memory()?;
        let doors = counted(journey.door_count(), "door");
        let hash = format!("{:016x}", journey.hash());
        let Tally { loads, unloads, trips, found, steps, toggles, .. } = journey.tally;
        let commits = &mut journey.tally.commit_times;
        commits.sort_unstable();
        let [median, worst] = [commits.get(commits.len() / 2), commits.last()]
            .map(|time| time.copied().unwrap_or_default());
        let share = |total: f64, count: u64| total / count.max(1) as f64;
        let micros = share(journey.tally.search_time.as_secs_f64() * 1e6, trips);

        let world = format!("{SIDE}×{SIDE} voxel columns on the hex lattice, seed {}", self.seed);
        let (size, regions) = (HumanBytes(pack.stored_bytes()), pack.regions().count());
        let baked = format!("{} in {seconds:.2} s; {size} on disk", counted(nodes, "node"));
        let played = format!(
            "{} with {}; {doors} opened or shut {}",
            counted(self.ticks, "tick"),
            counted(self.agents, "traveller"),
            counted(toggles, "time"),
        );
        let streamed = format!(
            "{} and {} of {regions} regions; {:.1} bytes a loaded node",
            counted(loads, "load"),
            counted(unloads, "unload"),
            share(bytes as f64, loaded_nodes),
        );
        let routed = format!(
            "{} of {:.0} nodes on average; no way for {}",
            counted(found, "route"),
            share(steps as f64, found),
            counted(trips - found, "more trip"),
        );
        let threads = counted(rayon::current_num_threads(), "thread");
        Ok(Report::default()
            .row("World", world)
            .row("Baked", baked)
            .row("Played", played)
            .row("Streamed", streamed)
            .row("Routed", routed)
            .row("Search", format_args!("{micros:.0} µs a trip, in batches on {threads}"))
            .row("Commit", format_args!("{median:.1?} at the median, {worst:.1?} at worst"))
            .row("Hash", &hash)
            .key("ticks", self.ticks)
            .key("agents", self.agents)
            .key("arrivals", found)
            .key("hash", hash)
            .key("trips", trips)
            .key("nodes", nodes)
            .key("loads", loads)
            .key("unloads", unloads)
            .key("bake_seconds", seconds)
            .key("bytes_per_node", share(bytes as f64, loaded_nodes))
            .key("mean_us", micros)
            .key("worst_commit_us", worst.as_secs_f64() * 1e6))
    }
}
