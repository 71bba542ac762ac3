//! `wayworld view`.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::{ArgMatches, Args, Command, FromArgMatches, value_parser};
use wayworld::bake::BakeSettings;
use wayworld::character::{Attack, Character, CharacterChange, Pool, Vital};
use wayworld::crowd::Agent;
use wayworld::graph::{DoorId, Volume};
use wayworld::pack::Pack;
use wayworld::scatter::Recipe;
use wayworld::search::{Profile, Walker};
use wayworld::space::{Lattice, Place, REGION_LAYERS, REGION_SIDE, RegionKey};
use wayworld::store::{Http, MemoryStore, Store};
use wayworld::stream::InterestSettings;
use wayworld::terrain::{Area, Generator};
use wayworld::visibility::SightSettings;
use wayworld::world::WorldBuilder;
use wayworld::{NavigatorSettings, Result, World};
use wayworld_viewer::{Viewer, ViewerSettings};

use super::demo::{Play, SIDE};
use crate::console::{Console, Report};
use crate::invalid;
use crate::level::{DEFAULT_SEED, Level};
use crate::world::{WorldArguments, as_url};

const DEMO_AGENTS: u32 = 4000;
/// The voxel column of a bridge among the demo's travellers.
const DEMO_START: [i32; 2] = [335, 372];
const TICK: Duration = Duration::from_millis(50);
/// Regions that are searched for ground to start on.
const TRIED_REGIONS: usize = 8;

const EXAMPLES: &str = "\
Examples:
  wayworld view
  wayworld view castle.vox --agents 200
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
        let (mut world, mut play) = match &self.world.0 {
            Some(world) => (self.open(&world.arguments, console)?, None),
            None => self.demo(console).map(|(world, play)| (world, Some(play)))?,
        };
        let url = viewer.url();
        console.finish(Report::default().row("Open", &url).row("Stop", "Ctrl+C").key("url", url));
        let mut due = Instant::now();
        loop {
            match &mut play {
                Some(play) => tick_demo(&mut world, play, &mut viewer)?,
                None => viewer.tick(&mut world),
            }
            due = Instant::now().max(due + TICK);
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }

    fn demo(&self, console: Console) -> Result<(World, Play)> {
        let area = Area::new([0, 0], [SIDE; 2])?;
        let generator = Generator::new(DEFAULT_SEED).with_area(area);
        let (doorways, store) = (Vec::from_iter(generator.doorways(area)), MemoryStore::new());
        let settings = BakeSettings::default().with_lattice(Lattice::Hex);
        Level { terrain: Arc::new(generator), settings }
            .bake(console, |bake| bake.write(&store))?;
        let builder = builder(Pack::open(store)?).with_scatter(Recipe::countryside(), DEFAULT_SEED);
        let (mut world, agents) = (builder.build()?, self.agents.unwrap_or(DEMO_AGENTS));
        let play = Play::new(&mut world, doorways, DEFAULT_SEED, agents)?;
        Ok((world, play))
    }

    fn open(&self, level: &WorldArguments, console: Console) -> Result<World> {
        let level = level.open(console)?;
        let navigator = NavigatorSettings::default().with_profile(Profile::new(level.body));
        let mut world = builder(level.pack).with_navigator(navigator).build()?;
        let (ground, count) = (open_ground(&mut world)?, self.agents.unwrap_or(1) as usize);
        let homes = ground.iter().step_by((ground.len() / count.max(1)).clamp(1, 9)).take(count);
        let agents = homes.map(|&home| world.spawn(Agent::at(home))).collect::<Result<Vec<_>>>()?;
        let dummy =
            Character::default().with_vital(Vital::Health, Pool::full(400).with_recovery(1, 2));
        let dummy = world.spawn_character(dummy, None)?;
        let attack = Attack::default().with_damage(40).with_cooldown_ticks(60);
        let hero = Character::default()
            .with_vital(Vital::Stamina, Pool::full(100).with_recovery(1, 6))
            .with_vital(Vital::Mana, Pool::full(60).with_recovery(1, 20))
            .with_attack(attack.with_stamina_cost(25).with_mana_cost(10))
            .with_soft_override(true);
        let hero = world.spawn_character(hero.with_target(dummy), agents.first().copied())?;
        world.change_characters(CharacterChange::SetControlled(Some(hero)))?;
        Ok(world)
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

fn builder(pack: Pack) -> WorldBuilder {
    let sight = SightSettings::default().with_chunks_in_flight(256).with_tiles_in_flight(128);
    World::builder(pack)
        .with_sight(sight)
        .with_interest(InterestSettings::server().with_unload_delay_ticks(200))
}

/// Ticks the world, and then lets the demo's game give its next orders.
fn tick_demo(world: &mut World, play: &mut Play, viewer: &mut Viewer) -> Result<()> {
    let state = |world: &World, door: DoorId| world.door(door).ok().map(|door| door.state());
    let doors = BTreeMap::from_iter(play.doors.iter().map(|&door| (door, state(world, door))));
    let was_paused = world.characters().is_paused();
    viewer.tick(world);
    // The demo stops swinging a door once the user has swung it.
    play.doors.retain(|&door| doors[&door] == state(world, door));
    if was_paused { Ok(()) } else { play.prepare(world) }
}

/// The nodes of the largest island in a region near the world's middle, from its own middle outwards.
fn open_ground(world: &mut World) -> Result<Vec<Place>> {
    let regions = world.regions().map(|key| Place::new(key.x, key.y, key.z));
    for Place { x, y, z } in from_the_middle(regions.collect()).into_iter().take(TRIED_REGIONS) {
        world.load([RegionKey::new(x, y, z)])?;
        let height = world.view().grid().chunk_height() * REGION_LAYERS;
        let (mut nodes, mut islands) = (Vec::new(), BTreeMap::<u32, Vec<Place>>::new());
        let min = [x * REGION_SIDE, y * height, z * REGION_SIDE];
        let max = [min[0] + REGION_SIDE - 1, min[1] + height - 1, min[2] + REGION_SIDE - 1];
        world.view().inspect_nodes(Walker::default(), Volume::new(min, max), &mut nodes)?;
        nodes.iter().for_each(|node| islands.entry(node.island).or_default().push(node.place));
        if let Some(largest) = islands.into_values().max_by_key(Vec::len) {
            return Ok(from_the_middle(largest));
        }
    }
    Ok(Vec::new())
}

/// Sorts places by their distance from their centroid, as seen from above.
fn from_the_middle(mut places: Vec<Place>) -> Vec<Place> {
    let flat = |place: &Place| [place.x, place.z].map(i64::from);
    let sum = |axis: usize| places.iter().map(|place| flat(place)[axis]).sum::<i64>();
    let [x, z] = [0, 1].map(|axis| sum(axis) / places.len().max(1) as i64);
    places.sort_by_key(|place| (flat(place)[0] - x).pow(2) + (flat(place)[1] - z).pow(2));
    places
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
