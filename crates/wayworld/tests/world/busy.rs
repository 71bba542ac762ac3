//! A game that does a bit of everything, on a strip of generated land across three regions.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use wayworld::bake::BakeSettings;
use wayworld::bridge::{Command, Source};
use wayworld::character::{Character, CharacterChange, action};
use wayworld::crowd::{Agent, AgentId, CrowdSettings, Occupant, Order};
use wayworld::graph::{Block, Door, DoorState, Keys, Link, LinkKind, Obstacle, Volume};
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::scatter::Recipe;
use wayworld::search::{Goal, Profile};
use wayworld::space::{Lattice, Place, Transform};
use wayworld::store::{MemoryStore, Store};
use wayworld::stream::{InterestSettings, StreamSettings};
use wayworld::terrain::{Area, Generator, MaterialId, Patch, PatchKey};
use wayworld::visibility::Camera;
use wayworld::world::{Event, Watch, WorldBuilder};
use wayworld::{Edit, Error, ErrorKind, NavigatorSettings, Result, World};

/// The strip's first column, and its columns and rows.
pub(crate) const WEST: i32 = 440;
const SIZE: [u32; 2] = [660, 40];

pub(crate) fn draw(state: &mut u64, count: u64) -> u64 {
    *state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
    ((*state >> 32) * count) >> 32
}

pub(crate) fn store() -> MemoryStore {
    static STORE: OnceLock<MemoryStore> = OnceLock::new();
    let bake = || {
        let (level, store) = (
            Generator::new(1).with_area(Area::new([WEST, 700], SIZE).unwrap()),
            MemoryStore::new(),
        );
        Bake::new(&level, &BakeSettings::default().with_lattice(Lattice::Hex))
            .write(&store)
            .unwrap();
        store
    };
    STORE.get_or_init(bake).clone()
}

/// Answers late at random, and fails some reads of regions if it is told to.
pub(crate) struct Moody {
    pub files: MemoryStore,
    pub seed: AtomicU64,
    pub fails: bool,
}

impl Store for Moody {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        let mut state = self.seed.fetch_add(0x9e37_79b9, Ordering::Relaxed);
        std::thread::sleep(Duration::from_millis(draw(&mut state, 12)));
        if self.fails
            && name.ends_with(".wnav")
            && draw(&mut state, 3) == 0
            && std::thread::current().name() == Some("wayworld-loader")
        {
            return Err(Error::new(ErrorKind::Io, "the line is down"));
        }
        self.files.read(name, max_len)
    }

    fn describe(&self, name: &str) -> String {
        name.into()
    }
}

pub(crate) fn builder(
    store: impl Store + 'static,
    lockstep: Option<u32>,
    has_props: bool,
) -> WorldBuilder {
    let streaming = StreamSettings::default().with_lockstep_commits(lockstep).with_attempts(1);
    let interest = InterestSettings::client().with_unload_delay_ticks(5).with_back_off_ticks(3, 9);
    let builder = World::builder(Pack::open(store).unwrap())
        .with_navigator(NavigatorSettings::default().with_streaming(streaming))
        .with_interest(interest.with_radius(wayworld::stream::ObserverKind::Camera, 20))
        .with_crowd(CrowdSettings::default().with_search_budget(1500));
    if has_props { builder.with_scatter(Recipe::countryside(), 5) } else { builder }
}

/// The top of the land at a point of the strip, whether or not that is loaded.
pub(crate) fn ground(world: &World, along: i32, across: i32) -> Place {
    let (x, z, mut patch) = (WEST + along, 700 + across, Patch::default());
    world.terrain().read(PatchKey::containing(x, z), &mut patch).unwrap();
    let top = patch.column(x, z).last().map_or(0, |span| span.top());
    world.view().grid().place_at([f64::from(x) + 0.5, top.into(), f64::from(z) + 0.5]).unwrap()
}

pub(crate) fn populate(world: &mut World) {
    let state = &mut 9;
    for _ in 0..60 {
        let [from, to] = [60, 140]
            .map(|most| ground(world, draw(state, most) as i32, 5 + draw(state, 30) as i32));
        let agent = world.spawn(Agent::at(from).with_speed(3.0 + draw(state, 14) as f64)).unwrap();
        world.go(agent, Goal::within(to, 3.0)).unwrap();
    }
    let body = world.crowd().agents().next().map(|agent| agent.id());
    let troll = world.spawn_character(Character::default().with_boss(true), None).unwrap();
    let hero = world.spawn_character(Character::default().with_target(troll), body).unwrap();
    world.change_characters(CharacterChange::SetControlled(Some(hero))).unwrap();
}

/// Makes the calls of the next tick, which depend only on its number and on the world, and ticks.
pub(crate) fn play(world: &mut World) {
    let state = &mut (world.ticks() ^ 0x5bd1_e995_1234_5677);
    let [near, other] =
        [0; 2].map(|_| ground(world, draw(state, 130) as i32, 4 + draw(state, 32) as i32));
    let far = ground(world, 600 + draw(state, 50) as i32, 20);
    let agents: Vec<AgentId> = world.crowd().agents().map(|agent| agent.id()).collect();
    let [agent, leader] = [0; 2].map(|_| agents[draw(state, agents.len() as u64) as usize]);
    let (live, position) = (world.live_state(), world.view().grid().position(near));
    let voxel = position.map(|v| v.floor() as i32);
    let door = live.doors().nth(draw(state, 3) as usize).map(|door| door.0);
    let prop = world.props().and_then(|props| {
        let area = Area::new([voxel[0] - 8, voxel[2] - 8], [16, 16]).unwrap();
        props.scatter().place(world.terrain(), area).unwrap().first().map(|instance| instance.id())
    });
    let watcher = world.watchers().next().map(|watcher| watcher.0);
    let camera = |at: Place| {
        let [x, y, z] = world.view().grid().position(at);
        Watch::Camera(
            Camera::perspective([x, y + 6.0, z], [x + 9.0, y, z], 70.0, 1.0).with_radius(2),
        )
    };
    let camera = camera(if draw(state, 2) == 0 { near } else { far });
    let obstacle = live.obstacles().last().map(|obstacle| obstacle.0);
    let turned = Transform::at(position).with_degrees([10.0, world.ticks() as f64, 0.0]);
    match (world.ticks() % 16, obstacle) {
        (1, _) => _ = world.add_obstacle(Obstacle::cuboid([3.0, 4.0, 1.0]).at(position)).unwrap(),
        (2, _) => _ = world.add_obstacle(Obstacle::cylinder(1.2, 4.0).at(position)).unwrap(),
        (4 | 9 | 13, Some(id)) => world.move_obstacle(id, turned).unwrap(),
        (7, Some(id)) => world.remove_obstacle(id).unwrap(),
        _ => {}
    }
    // A call may be refused, as when it names one agent twice; it then changes nothing.
    let _ = match draw(state, 28) {
        0 => world
            .add_door(
                Door::at(Volume::new(near, [near.x, near.y + 3, near.z + 4]))
                    .needs(Keys::from_bits(1)),
            )
            .map(drop),
        1 | 2 => door.map_or(Ok(()), |door| {
            world.set_door(door, [DoorState::Open, DoorState::Locked][draw(state, 2) as usize])
        }),
        3 => door.filter(|_| draw(state, 3) == 0).map_or(Ok(()), |door| world.remove_door(door)),
        4 => world.add_link(Link::new(LinkKind::Jump, near, other).with_cost(1.0)).map(drop),
        5 => world.block(Block::node(near)).map(drop),
        6 => live.blocks().next().map_or(Ok(()), |block| world.unblock(block.0)),
        7 => world.paint(Volume::new(near, [near.x + 4, near.y + 3, near.z + 4]), 5.0).map(drop),
        8 => world.edit(Edit::dig(
            [voxel[0], voxel[1] - 2, voxel[2]],
            [voxel[0] + 2, voxel[1], voxel[2] + 2],
        )),
        9 => world.edit(Edit::fill(
            voxel,
            [voxel[0] + 2, voxel[1] + 3, voxel[2] + 1],
            MaterialId::WALL,
        )),
        10 => prop.map_or(Ok(()), |prop| world.remove_prop(prop)),
        11 => world.spawn(Agent::at(near)).map(drop),
        12 => world.despawn(agent),
        13 => world.order(agent, Order::Follow(Occupant::Agent(leader), 2.0)),
        14 => world.order(agent, Order::Hold),
        15 => world.go(agent, Goal::within(far, 4.0)),
        16 => world.set_occupant(Occupant::Static(draw(state, 4)), Some(near)),
        17 => world.sender(Source::Ui).send(Command::new(action::MANUAL_ATTACK)),
        18 => {
            world.sender(Source::Script).send(Command::new(action::MOVE_TO).with_payload(position))
        }
        19 | 20 => watcher.map_or(Ok(()), |watcher| world.set_watch(watcher, camera)),
        21 => match watcher {
            Some(watcher) => world.unwatch(watcher),
            None => world.watch(camera).map(drop),
        },
        22 if world.ticks() < 60 => {
            world.add_profile(&Profile::default().with_rise_cost(2.0)).map(drop)
        }
        _ => world.go(agent, Goal::closest(near)),
    };
    world.tick();
    let failure = world.events().iter().find(|event| matches!(event, Event::Failed(_)));
    assert_eq!(failure, None);
}
