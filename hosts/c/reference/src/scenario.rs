//! The run that every language prints alike, at any number of threads and in any order of loading.

use wayworld::bake::BakeSettings;
use wayworld::bridge::{Command, Source};
use wayworld::character::{Character, action};
use wayworld::crowd::{Agent, CrowdSettings, Movement};
use wayworld::graph::{Block, Door, DoorState, Keys, Link, LinkKind, Volume};
use wayworld::scatter::Recipe;
use wayworld::search::{Fault, Goal, Request, Route, Search, Walker};
use wayworld::space::{Lattice, Place};
use wayworld::stream::StreamSettings;
use wayworld::terrain::{Area, Generator, MaterialId, Palette, TileMap};
use wayworld::visibility::{Camera, ChunkMesh};
use wayworld::world::{Event, Feed, Role, Save, Watch, WorldBuilder};
use wayworld::{Edit, NavigatorSettings, Result, World};

const KEY: Keys = Keys::from_bits(1 << 63);

pub(crate) fn run(is_backwards: bool) -> Result<()> {
    for middle in [0, 1_000_000_000] {
        for lattice in [Lattice::Square, Lattice::Hex] {
            for movement in [Movement::Stepping, Movement::Steering] {
                crowd(lattice, movement, middle, is_backwards)?;
            }
            refusal(lattice, middle)?;
        }
    }
    countryside()
}

/// Regions are loaded by the tick, as they are in WebAssembly.
fn in_step(builder: WorldBuilder) -> WorldBuilder {
    let streaming = StreamSettings::default()
        .with_loader_threads(0)
        .with_load_budget(StreamSettings::LOAD_BUDGET);
    builder.with_navigator(NavigatorSettings::default().with_streaming(streaming))
}

/// Four regions meet in column `middle` of row `-middle`. A wall along that column has gaps 10 rows
/// to either side.
fn yard(lattice: Lattice, middle: i32) -> Result<WorldBuilder> {
    let is_wall = |x: i32, z: i32| if x == 0 { z.abs() != 10 } else { x % 7 == 0 && z % 5 == 0 };
    let tile = |at: i32| {
        if is_wall(at % 48 - 24, at / 48 - 24) { MaterialId::WALL } else { MaterialId::GROUND }
    };
    let map = TileMap::new(Palette::default(), 48, (0..48 * 48).map(tile).collect())?;
    let settings = BakeSettings::default().with_lattice(lattice);
    Ok(in_step(World::builder_for(map.with_origin([middle - 24, -middle - 24])?, &settings)))
}

fn print_route(world: &World, request: &Request) -> Result<()> {
    let mut route = Route::default();
    world.view().find_route(request, &mut Search::default(), &mut route)?;
    let places = route.places().iter().map(|Place { x, y, z }| format!(" {x},{y},{z}"));
    println!("route {}{}", (route.cost() * 1000.0) as i64, String::from_iter(places));
    Ok(())
}

fn advance(world: &mut World, ticks: u32) {
    let mut events = 0;
    for _ in 0..ticks {
        world.tick();
        events += world.events().len();
    }
    let sum: f64 = world.crowd().agents().flat_map(|agent| agent.pose(0.5).position).sum();
    let (hash, sum) = (world.state_hash(), (sum * 1000.0) as i64);
    println!("tick {} hash {hash:016x} events {events} poses {sum}", world.ticks());
}

fn crowd(lattice: Lattice, movement: Movement, middle: i32, is_backwards: bool) -> Result<()> {
    let at = |x, z| [middle + x, 0, z - middle];
    let builder =
        yard(lattice, middle)?.with_crowd(CrowdSettings::default().with_movement(movement));
    let mut world = builder.clone().build()?;
    let mut regions = Vec::from_iter(world.regions());
    if is_backwards {
        regions.reverse();
    }
    regions.into_iter().try_for_each(|key| world.load([key]))?;
    let door = world.add_door(Door::at(at(0, -10)).needs(KEY))?;
    world.add_link(Link::new(LinkKind::Jump, at(-3, 22), at(3, 22)).with_cost(8.0))?;
    world.paint(Volume::new(at(2, 8), at(5, 12)), 3.0)?;
    world.block(Block::node(at(-1, 9)))?;
    advance(&mut world, 1);

    let across = Request::new(at(-22, -19), at(22, 3));
    print_route(&world, &across)?;
    print_route(&world, &across.clone().with_exact(true))?;
    print_route(&world, &across.with_walker(Walker::default().with_keys(KEY)))?;
    print_route(&world, &Request::new(at(-22, -19), Goal::nearest([at(22, 3), at(9, 21)])))?;

    let mut last = None;
    for row in 0..40 {
        let keys = if row % 2 == 0 { KEY } else { Keys::NONE };
        let agent = world.spawn(Agent::at(at(-20, row - 20)).with_keys(keys).with_speed(8.0))?;
        world.go(agent, Goal::within(at(20, 20 - row), 2.0))?;
        last = Some(agent);
    }
    let troll = world.spawn_character(Character::default().with_boss(true), None)?;
    let hero = world.spawn_character(Character::default().with_target(troll), last)?;
    world.sender(Source::Ui).send(Command::new(action::MANUAL_ATTACK).with_subject(hero))?;
    advance(&mut world, 30);
    world.edit(Edit::tile([middle, 1 - middle], MaterialId::GROUND))?;
    advance(&mut world, 30);

    let mut world = builder.restore(&Save::from_bytes(&world.save()?.to_bytes()?)?)?;
    world.set_door(door, DoorState::Closed)?;
    advance(&mut world, 60);
    Ok(())
}

/// The server locks a door of which its client has yet to hear.
fn refusal(lattice: Lattice, middle: i32) -> Result<()> {
    let at = |x, z| [middle + x, 0, z - middle];
    let builder = yard(lattice, middle)?.with_all_loaded();
    let (mut server, mut client) =
        (builder.clone().build()?, builder.with_role(Role::Client).build()?);
    let door = server.add_door(Door::at(at(0, -10)))?;
    let hero = server.spawn(Agent::at(at(-5, -10)))?;
    let mut feed = Feed::new(&server, Some(hero));
    server.tick();
    client.apply_delta(&feed.next(&server, at(0, 0), 64.0)?)?;
    client.tick();

    server.set_door(door, DoorState::Locked)?;
    let proposal = client.predict(at(5, -10))?.expect("the client's door is open");
    let illegal = feed.receive(&mut server, &proposal)?.expect_err("the server's door is locked");
    assert_eq!((illegal.place, illegal.fault), (at(0, -10).into(), Fault::Door(door)));
    println!("refused step {} at {},{}", illegal.step, illegal.place.x, illegal.place.z);

    server.tick();
    client.apply_delta(&feed.next(&server, at(0, 0), 64.0)?)?;
    client.tick();
    for event in client.events() {
        if let Event::Corrected { place, refusal: Some(refusal), .. } = event {
            println!("corrected to {},{} for step {}", place.x, place.z, refusal.step);
        }
    }
    Ok(())
}

fn countryside() -> Result<()> {
    let level = Generator::new(7).with_area(Area::new([0, 0], [64, 64])?);
    let builder = in_step(World::builder_for(level, &BakeSettings::default())).with_all_loaded();
    let mut world = builder.with_scatter(Recipe::countryside(), 3).build()?;
    let snap = |position| world.view().snap_within(Walker::default(), position, 200.0);
    let [from, to] =
        [snap([4.0, 60.0, 4.0])?, snap([60.0, 60.0, 60.0])?].map(|place| place.expect("land"));
    print_route(&world, &Request::new(from, Goal::closest(to)))?;
    let agent = world.spawn(Agent::at(from))?;
    world.go(agent, Goal::closest(to))?;
    let eye = [0.0, f64::from(from.y) + 20.0, 0.0];
    let camera = Camera::perspective(eye, world.view().grid().position(to), 70.0, 1.5);
    let watcher = world.watch(Watch::Camera(camera.with_radius(4)))?;
    advance(&mut world, 40);

    let (visible, mut mesh, mut indices) = (world.visible(watcher)?, ChunkMesh::default(), 0);
    for &key in visible {
        world.chunks().map().mesh(key, &mut mesh)?;
        indices += mesh.indices().len();
    }
    let batches = world.props().expect("it has a scatter").batches(visible.iter().copied());
    let props: usize = batches.iter().map(|batch| batch.ids.len()).sum();
    assert!(indices > 0 && props > 0, "the camera sees land and props");
    println!("chunks {} indices {indices} batches {} props {props}", visible.len(), batches.len());
    Ok(())
}
