//! `wayworld demo`.

mod gallery;
mod play;
mod tally;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use indicatif::HumanBytes;
use wayworld::bake::{BakeSettings, BodyId};
use wayworld::pack::Pack;
use wayworld::scatter::Recipe;
use wayworld::space::Lattice;
use wayworld::store::Folder;
use wayworld::stream::{InterestSettings, StreamSettings};
use wayworld::terrain::{Area, Generator};
use wayworld::{NavigatorSettings, Result, World};

use self::gallery::Gallery;
pub(super) use self::play::Play;
use self::tally::Tally;
use crate::console::{Console, Report, counted};
use crate::level::{DEFAULT_SEED, Level};
use crate::origin::{Origin, Source};
use crate::picture::Picture;

/// Voxel columns along each side of the world.
pub(super) const SIDE: u32 = 1024;
/// A region arrives this many ticks after its load begins: two seconds of the game's time.
const LOAD_TICKS: u32 = 40;

const EXAMPLES: &str = "\
Examples:
  wayworld demo --png demo.png
  wayworld demo --seed 7 --agents 1000 --ticks 200 --json
  wayworld demo --record demo.wrec && wayworld replay demo.wrec";

/// Generate a world, bake it, stream it and walk a crowd through it
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Demo {
    /// Ticks to play, at 20 a second
    #[arg(long, value_name = "N", default_value_t = 600)]
    #[arg(value_parser = value_parser!(u32).range(..=1_000_000))]
    ticks: u32,
    /// How many agents walk
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    #[arg(value_parser = value_parser!(u32).range(..=100_000))]
    agents: u32,
    /// Picks the world and the trips
    #[arg(long, value_name = "S", default_value_t = DEFAULT_SEED)]
    seed: u64,
    /// Draw the world, its agents and some of their routes
    #[arg(long, value_name = "FILE")]
    png: Option<PathBuf>,
    /// Write a recording for `replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Take each region as soon as it has loaded, so that the hash depends on the machine's timing
    #[arg(long)]
    no_lockstep: bool,
}

impl Demo {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        let area = Area::new([0, 0], [SIDE; 2])?;
        let generator = Generator::new(self.seed).with_area(area);
        let doorways = Vec::from_iter(generator.doorways(area));
        let settings = BakeSettings::default().with_lattice(Lattice::Hex);
        let level = Level { terrain: Arc::new(generator), settings };

        let scratch = tempfile::Builder::new().prefix("wayworld-demo-").tempdir()?;
        let (folder, started) = (Folder::new(scratch.path()), Instant::now());
        level.bake(console, |bake| bake.write(&folder))?;
        let (bake_time, pack) = (started.elapsed(), Pack::open(folder)?);

        let mut world = self.world(&pack)?;
        let mut play =
            Play::new(&mut world, doorways, self.seed, self.agents)?.with_flight(&mut world)?;
        let (mut tally, bar) = (Tally::default(), console.progress("Playing", self.ticks.into()));
        for _ in 0..self.ticks {
            play.prepare(&mut world)?;
            tally.tick(&mut world)?;
            bar.inc(1);
        }
        drop(bar);

        let report = self.describe(&pack, bake_time, &play, &world);
        let mut report = tally.report(report, &world);
        self.record
            .iter()
            .zip(world.recording())
            .try_for_each(|(path, recording)| recording.write(path))?;
        if let Some(path) = &self.png {
            let _spinner = console.spinner("Drawing");
            let (dots, routes) = (gallery::dots(&world, area)?, Gallery::of(&world).routes());
            Picture::new(&pack, area).with_dots(&dots).with_routes(&routes).save(path)?;
            report = report.row("Picture", path.display());
        }
        Ok(report)
    }

    fn world(&self, pack: &Pack) -> Result<World> {
        let streaming = StreamSettings::default()
            .with_lockstep_commits((!self.no_lockstep).then_some(LOAD_TICKS));
        let interest =
            InterestSettings::server().with_unload_delay_ticks(100).with_keep_margin_cells(32);
        let builder = World::builder(pack.clone())
            .with_mark(0)
            .with_navigator(NavigatorSettings::default().with_streaming(streaming))
            .with_interest(interest)
            .with_scatter(Recipe::countryside(), self.seed);
        let source = Source::World(format!("generated:{SIDE}:{}", self.seed).into());
        let label = Origin { source, flags: vec!["--lattice=hex".into()] }.label()?;
        if self.record.is_some() { builder.with_recording(label) } else { builder }.build()
    }

    fn describe(&self, pack: &Pack, bake_time: Duration, play: &Play, world: &World) -> Report {
        let (nodes, seconds) = (pack.node_count(BodyId::default()), bake_time.as_secs_f64());
        let (size, agents) = (HumanBytes(pack.stored_bytes()), world.crowd().stats().agents);
        let played = format!(
            "{} with {}; {} opened or shut {}",
            counted(self.ticks, "tick"),
            counted(agents, "agent"),
            counted(play.doors.len(), "door"),
            counted(play.toggles, "time"),
        );
        Report::default()
            .row(
                "World",
                format_args!("{SIDE}×{SIDE} voxel columns on the hex lattice, seed {}", self.seed),
            )
            .row(
                "Baked",
                format_args!("{} in {seconds:.2} s; {size} on disk", counted(nodes, "node")),
            )
            .row("Played", played)
            .key("ticks", self.ticks)
            .key("agents", agents)
            .key("nodes", nodes)
            .key("bake_seconds", seconds)
    }
}
