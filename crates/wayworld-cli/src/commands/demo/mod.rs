//! `wayworld demo`.

mod gallery;
mod house;
mod play;
mod tally;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Args, value_parser};
use indicatif::HumanBytes;
use wayworld::bake::BodyId;
use wayworld::pack::Pack;
use wayworld::scatter::Recipe;
use wayworld::stream::{InterestSettings, StreamSettings};
use wayworld::terrain::{Area, Generator};
use wayworld::{NavigatorSettings, Result, World};

use self::gallery::Gallery;
use self::house::House;
pub(super) use self::play::{Play, SIDE};
use self::tally::DemoStats;
use crate::console::{Console, Report, counted};
use crate::files::overwrite::Outputs;
use crate::files::recording::RecordingFile;
use crate::level::DEFAULT_SEED;
use crate::origin::{LevelOrigin, LevelSource};
use crate::picture::Picture;

/// A region arrives this many ticks after its load begins: two seconds of game time.
const LOAD_TICKS: u32 = 40;

const EXAMPLES: &str = "\
Examples:
  wayworld demo --png demo.png --house-png house.png
  wayworld demo --seed 7 --agents 1000 --ticks 200 --json
  wayworld demo --record demo.wrec && wayworld replay demo.wrec";

/// Walk a crowd through a generated, streamed world, and people through a house
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct DemoCommand {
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
    /// Draw the house, with its people's tracks over the last ten seconds
    #[arg(long, value_name = "FILE")]
    house_png: Option<PathBuf>,
    /// Write a recording of the generated world for `replay`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Take each region as soon as it has loaded, so that the hash depends on the machine's timing
    #[arg(long)]
    no_lockstep: bool,
}

impl DemoCommand {
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        Outputs::new([
            ("--png", self.png.as_deref()),
            ("--house-png", self.house_png.as_deref()),
            ("--record", self.record.as_deref()),
        ])
        .check(Vec::new)?;
        let area = Area::new([0, 0], [SIDE; 2])?;
        let doorways = Vec::from_iter(Generator::new(self.seed).with_area(area).doorways(area));
        let source = LevelSource::World(format!("generated:{SIDE}:{}", self.seed).into());
        let origin =
            LevelOrigin { flags: vec!["--lattice=hex".into()], ..LevelOrigin::new(source) };
        let started = Instant::now();
        let pack = origin.open(origin.options()?, console)?;
        let bake_time = started.elapsed();

        let recording = self.record.as_deref().map(RecordingFile::create).transpose()?;
        let mut world = self.world(&pack, &origin, recording.as_ref())?;
        let mut play =
            Play::new(&mut world, doorways, self.seed, self.agents)?.with_flight(&mut world)?;
        let (mut tally, bar) =
            (DemoStats::default(), console.progress("Playing", self.ticks.into()));
        for _ in 0..self.ticks {
            play.prepare(&mut world)?;
            tally.tick(&mut world)?;
            bar.inc(1);
        }
        drop(bar);

        let report = self.describe(&pack, bake_time, &play, &world);
        let mut report = tally.report(report, &world);
        recording.map(RecordingFile::finish).transpose()?;
        if let Some(path) = &self.png {
            let _spinner = console.spinner("Drawing");
            let (dots, routes) = (gallery::dots(&world, area)?, Gallery::of(&world).routes());
            Picture::new(&pack, area).with_dots(&dots).with_routes(&routes).save(path)?;
            report = report.row("Picture", path.display());
        }

        let house = House::play(self.seed, self.ticks)?;
        report = house.report(report);
        if let Some(path) = &self.house_png {
            house.draw(path)?;
            report = report.row("Picture", path.display());
        }
        Ok(report)
    }

    fn world(
        &self,
        pack: &Pack,
        origin: &LevelOrigin,
        recording: Option<&RecordingFile<'_>>,
    ) -> Result<World> {
        let streaming = StreamSettings::default()
            .with_lockstep_commits((!self.no_lockstep).then_some(LOAD_TICKS));
        let interest = InterestSettings::server().with_unload_delay_ticks(40).with_keep_margin(32);
        let builder = World::builder(pack.clone())
            .with_mark(0)
            .with_navigator(NavigatorSettings::default().with_streaming(streaming))
            .with_interest(interest)
            .with_scatter(Recipe::countryside(), self.seed);
        match recording {
            Some(file) => file.attach(builder, origin.label(pack, file.path())?).build(),
            None => builder.build(),
        }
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
                format_args!("{} in {seconds:.2} s; {size} packed", counted(nodes, "node")),
            )
            .row("Played", played)
            .key("ticks", self.ticks)
            .key("agents", agents)
            .key("nodes", nodes)
            .key("bake_seconds", seconds)
    }
}
