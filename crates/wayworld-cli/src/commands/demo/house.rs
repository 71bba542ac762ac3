//! The demo's second scene: people who steer round each other in a house of two floors.

use std::collections::BTreeMap;
use std::path::Path;

use twox_hash::XxHash3_64;
use wayworld::bake::BakeSettings;
use wayworld::crowd::{Agent, AgentEventKind, AgentId};
use wayworld::world::Event;
use wayworld::{Result, World};

use crate::console::{Report, counted};
use crate::picture::{Picture, RouteLine};

/// A copy of `samples/house.glb`, since a crate can hold only its own files.
const LEVEL: &[u8] = include_bytes!("house.glb");
const PEOPLE: usize = 12;
/// The middle of the hall, the loft, the kitchen and three parts of the garden, in metres.
const ROOMS: [[f64; 3]; 6] = [
    [4.5, 0.0, -5.5],
    [3.5, 2.8, -6.7],
    [9.5, 0.0, -2.3],
    [14.0, 0.0, -2.0],
    [13.0, 0.0, 3.0],
    [2.0, 0.0, 3.0],
];
/// The picture shows each person's track over this many of the last ticks.
const DRAWN_TICKS: usize = 200;

pub(super) struct House {
    world: World,
    seed: u64,
    /// How many random goals have been picked. Hashing this with the seed gives the next.
    draws: u64,
    tracks: BTreeMap<AgentId, Vec<[f64; 3]>>,
}

impl House {
    /// Each person goes to a random room, and to another on arriving.
    pub(super) fn play(seed: u64, ticks: u32) -> Result<Self> {
        let level = wayworld_import::parse(LEVEL, "house.glb", &Default::default())?;
        let world =
            World::builder_for(level, &BakeSettings::default()).with_all_loaded().build()?;
        let mut house = Self { world, seed, draws: 0, tracks: BTreeMap::new() };
        for room in ROOMS.into_iter().cycle().take(PEOPLE) {
            let person = house.world.spawn(Agent::at(room))?;
            house.send(person)?;
        }
        for ticks_left in (0..ticks as usize).rev() {
            house.world.tick();
            for event in house.world.events().to_vec() {
                if let Event::Agent(event) = event
                    && event.kind == AgentEventKind::Arrived
                {
                    house.send(event.agent)?;
                }
            }
            for person in house.world.crowd().agents().filter(|_| ticks_left < DRAWN_TICKS) {
                house.tracks.entry(person.id()).or_default().push(person.pose(1.0).position);
            }
        }
        Ok(house)
    }

    fn send(&mut self, person: AgentId) -> Result<()> {
        self.draws += 1;
        let draw = XxHash3_64::oneshot_with_seed(self.seed, &self.draws.to_le_bytes());
        let [x, y, z] = self.world.crowd().agent(person)?.pose(1.0).position;
        let mut others = Vec::from(ROOMS);
        others.retain(|room| (room[0] - x).hypot(room[1] - y).hypot(room[2] - z) > 2.0);
        self.world.go(person, others[(draw % others.len() as u64) as usize])
    }

    pub(super) fn report(&self, report: Report) -> Report {
        let stats = self.world.crowd().stats();
        let row = format!(
            "{} people steered through the doors and stairs of a glTF house: {}; {} stuck now",
            stats.agents,
            counted(stats.arrivals, "arrival"),
            stats.stuck,
        );
        report
            .row("House", row)
            .key("house_arrivals", stats.arrivals)
            .key("house_stuck", stats.stuck)
    }

    pub(super) fn draw(&self, path: &Path) -> Result<()> {
        let line = |track: &Vec<_>| RouteLine { nodes: track.clone(), waypoints: Vec::new() };
        let (level, tracks) =
            (self.world.terrain(), Vec::from_iter(self.tracks.values().map(line)));
        let area = crate::areas::bounds(level).expect("a mesh has an edge");
        Picture::new(level, area).with_routes(&tracks).save(path)
    }
}
