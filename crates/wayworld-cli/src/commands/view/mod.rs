//! `wayworld view`.

mod demo;
mod fight;
mod sandbox;
mod source;

use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, Scope, ScopedJoinHandle};
use std::time::{Duration, Instant};

use clap::{ArgMatches, Args, Command, FromArgMatches, value_parser};
use wayworld::bake::BakeSettings;
use wayworld::scatter::Recipe;
use wayworld::search::Profile;
use wayworld::space::Lattice;
use wayworld::store::{Http, Store};
use wayworld::stream::InterestSettings;
use wayworld::terrain::{Area, Generator};
use wayworld::visibility::SightSettings;
use wayworld::world::WorldBuilder;
use wayworld::{NavigatorSettings, Result, World};
use wayworld_viewer::{BodyEdit, Viewer, ViewerSettings};

use self::demo::Demo;
use self::sandbox::Sandbox;
use self::source::{Baked, Files, Source};
use super::demo::{Play, SIDE};
use crate::console::{Console, Report, counted};
use crate::invalid;
use crate::level::{DEFAULT_SEED, Level};
use crate::world::{BakedWorld, WorldArguments, as_url};

const DEMO_AGENTS: u32 = 4000;
/// The voxel column of a bridge among the demo's travellers.
const DEMO_START: [i32; 2] = [335, 372];
const TICK: Duration = Duration::from_millis(50);
/// A file is read again once it has stayed the same for this long after a change.
const FILE_CHECK_INTERVAL: Duration = Duration::from_millis(300);

const EXAMPLES: &str = "\
Examples:
  wayworld view
  wayworld view samples/castle.vox --agents 200
  wayworld view valley --port 0 --json";

/// Run a world, and show it in the browser
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct View {
    /// The port; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = ViewerSettings::DEFAULT_PORT)]
    port: u16,
    /// The address to listen on. Beyond loopback, the page needs the token in the printed address
    #[arg(long, value_name = "IP", default_value_t = Ipv4Addr::LOCALHOST.into())]
    bind: IpAddr,
    /// A host name to answer under, besides localhost and numeric addresses
    #[arg(long, value_name = "NAME")]
    allow_host: Vec<String>,
    /// Agents [default: 4000 in the demo world, and only the hero in another]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=100_000))]
    agents: Option<u32>,
    #[command(flatten)]
    world: OptionalWorld,
}

/// `WORLD`, which other commands require and this one does not.
struct OptionalWorld(Option<NamedWorld>);

struct NamedWorld {
    name: PathBuf,
    arguments: WorldArguments,
}

impl View {
    /// Runs until it is interrupted.
    pub(crate) fn run(&self, console: Console) -> Result<Report> {
        if let Some(cause) = wayworld_viewer::page_error() {
            return Err(invalid(format!(
                "this build has no viewer page ({cause}). Install Node 20.19 or later, run \
                 `cargo clean -p wayworld-viewer` and build again"
            )));
        }
        let settings = ViewerSettings::default().with_ip(self.bind).with_port(self.port);
        let settings = self.allow_host.iter().fold(settings, ViewerSettings::with_allowed_host);
        let settings = match &self.world.0 {
            Some(world) => settings.with_title(title(&world.name)?),
            None => settings.with_title("Demo world").with_start(DEMO_START),
        };
        let mut viewer = Viewer::start(&settings)?;
        let area = Area::new([0, 0], [SIDE; 2])?;
        let generator = || Generator::new(DEFAULT_SEED).with_area(area);
        let source = match &self.world.0 {
            Some(world) => Source::Named(&world.arguments),
            None => Source::Made(Level {
                terrain: Arc::new(generator()),
                settings: BakeSettings::default().with_lattice(Lattice::Hex),
            }),
        };
        let mut files = Files::default();
        let Baked { world, tile_art, warning } = source.bake(&[], &mut files, console)?;
        let (mut world, mut game) = match source {
            Source::Named(_) => {
                let mut world = builder(world).build()?;
                let sandbox = Sandbox::new(&mut world, self.agents.unwrap_or(1) as usize)?;
                (world, Game::Sandbox(sandbox))
            }
            Source::Made(_) => {
                let builder = builder(world).with_scatter(Recipe::countryside(), DEFAULT_SEED);
                let (mut world, agents) = (builder.build()?, self.agents.unwrap_or(DEMO_AGENTS));
                let doorways = generator().doorways(area).collect();
                let play = Play::new(&mut world, doorways, DEFAULT_SEED, agents)?;
                let demo = Demo::new(&mut world, play)?;
                (world, Game::Demo(Box::new(demo)))
            }
        };
        let bench = viewer.workbench();
        (bench.can_bake, bench.tile_art, bench.warning) = (true, tile_art, warning);
        let url = viewer.url();
        console.finish(Report::default().row("Open", &url).row("Stop", "Ctrl+C").key("url", url));
        thread::scope(|scope| {
            let (mut rebaker, mut due) = (Rebaker::new(files), Instant::now());
            loop {
                game.tick(&mut world, &mut viewer)?;
                if let Some(baked) = rebaker.tend(scope, &source, &mut viewer, console) {
                    let moved =
                        baked.and_then(|it| replace_world(it, &mut world, &game, &mut viewer));
                    viewer.workbench().failure = moved.err().map(|error| error.to_string());
                }
                due = Instant::now().max(due + TICK);
                thread::sleep(due.saturating_duration_since(Instant::now()));
            }
        })
    }
}

enum Game {
    Demo(Box<Demo>),
    Sandbox(Sandbox),
}

impl Game {
    /// Ticks the world, and then issues the game's next orders unless it was paused.
    fn tick(&mut self, world: &mut World, viewer: &mut Viewer) -> Result<()> {
        let was_paused = world.characters().is_paused();
        match self {
            Self::Demo(demo) => {
                demo.tick(world, viewer);
                if was_paused { Ok(()) } else { demo.prepare(world) }
            }
            Self::Sandbox(sandbox) => {
                viewer.tick(world);
                if was_paused { Ok(()) } else { sandbox.prepare(world) }
            }
        }
    }
}

/// Bakes the level again on another thread when its files change or the page edits a body.
struct Rebaker<'scope> {
    baking: Option<ScopedJoinHandle<'scope, (Result<Baked>, Files)>>,
    /// The body edits that the last bake used.
    edits: Vec<BodyEdit>,
    files: Files,
    /// The files' times and lengths at the last check, which was at `checked_at`.
    seen: Files,
    checked_at: Instant,
}

impl<'scope> Rebaker<'scope> {
    fn new(files: Files) -> Self {
        let (seen, checked_at) = (files.clone(), Instant::now());
        Self { baking: None, edits: Vec::new(), files, seen, checked_at }
    }

    /// Starts a bake if one is due. Returns the result of a bake that has finished.
    fn tend(
        &mut self,
        scope: &'scope Scope<'scope, '_>,
        source: &'scope Source<'_>,
        viewer: &mut Viewer,
        console: Console,
    ) -> Option<Result<Baked>> {
        let bench = viewer.workbench();
        if let Some(bake) = self.baking.take_if(|bake| bake.is_finished()) {
            let (baked, files) = bake.join().unwrap_or_else(|it| std::panic::resume_unwind(it));
            (self.files, bench.is_baking) = (files, bench.edits != self.edits);
            return Some(baked);
        }
        let has_new_files = self.baking.is_none() && self.have_files_changed();
        if has_new_files || self.baking.is_none() && bench.edits != self.edits {
            self.edits.clone_from(&bench.edits);
            bench.news = Vec::from_iter(has_new_files.then(|| "Loaded the level again".into()));
            let (edits, mut files) = (self.edits.clone(), self.files.clone());
            self.baking =
                Some(scope.spawn(move || (source.bake(&edits, &mut files, console), files)));
        }
        bench.is_baking = self.baking.is_some();
        None
    }

    fn have_files_changed(&mut self) -> bool {
        if self.checked_at.elapsed() < FILE_CHECK_INTERVAL {
            return false;
        }
        let before = std::mem::replace(&mut self.seen, self.files.now());
        self.checked_at = Instant::now();
        self.seen != self.files && self.seen == before
    }
}

/// Replaces the world with a new bake. A save and a restore carry over the agents, doors, obstacles
/// and edits.
fn replace_world(baked: Baked, world: &mut World, game: &Game, viewer: &mut Viewer) -> Result<()> {
    viewer.leave(world);
    *world = builder(baked.world).restore(&world.save()?)?;
    let bench = viewer.workbench();
    (bench.tile_art, bench.warning) = (baked.tile_art, baked.warning);
    bench.news.extend(match world.adjustments() {
        [] => None,
        [only] => Some(only.to_string()),
        [first, rest @ ..] => Some(format!("{first} ({})", counted(rest.len(), "more change"))),
    });
    match game {
        Game::Sandbox(sandbox) => sandbox.populate(world),
        Game::Demo(_) => Ok(()),
    }
}

/// The last part of a world's path or URL. A URL's password and query stay off the page.
fn title(name: &Path) -> Result<String> {
    let shown = match as_url(name) {
        Some(url) => Http::new(url)?.describe("").into(),
        None => name.to_owned(),
    };
    Ok(shown.file_name().unwrap_or(shown.as_ref()).to_string_lossy().into())
}

fn builder(BakedWorld { pack, body }: BakedWorld) -> WorldBuilder {
    let sight = SightSettings::default().with_chunks_in_flight(256).with_tiles_in_flight(128);
    World::builder(pack)
        .with_navigator(NavigatorSettings::default().with_profile(Profile::new(body)))
        .with_sight(sight)
        .with_interest(InterestSettings::server().with_unload_delay_ticks(200))
}

impl Args for OptionalWorld {
    fn augment_args(command: Command) -> Command {
        let help =
            "A baked world's folder or URL, or a level to bake in memory [default: the demo world]";
        WorldArguments::augment_args(command)
            .mut_arg("world", |world| world.required(false).help(help))
            .mut_group("BakeFlags", |flags| flags.requires("world"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for OptionalWorld {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let Some(name) = matches.get_one::<PathBuf>("world") else { return Ok(Self(None)) };
        Ok(Self(Some(NamedWorld {
            name: name.clone(),
            arguments: WorldArguments::from_arg_matches(matches)?,
        })))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

#[test]
fn a_title_shows_no_secret() {
    for (name, shown) in [
        ("levels/keep.vox", "keep.vox"),
        ("https://localhost/valley/manifest.json?sig=secret", "valley"),
        ("https://me:secret@localhost", "localhost"),
    ] {
        assert_eq!(title(Path::new(name)).unwrap(), shown);
    }
}
