//! What one tick joins together.

use wayworld::bake::BakeSettings;
use wayworld::bridge::{Command, Source};
use wayworld::character::{Character, CharacterChange, CharacterEvent, action};
use wayworld::collection::{Bounds, Collection, Entry, Library, Transform};
use wayworld::crowd::{Agent, AgentEventKind};
use wayworld::props::PropEvent;
use wayworld::scatter::Recipe;
use wayworld::search::{Outcome, Reach, Request, Route, Search};
use wayworld::space::Lattice;
use wayworld::terrain::{MaterialId, VoxelChunkKey, Voxels};
use wayworld::visibility::Camera;
use wayworld::world::{Event, Watch};
use wayworld::{Edit, World};

use crate::busy::{self, ground};
use crate::tiles;

/// Ticks until no chunk is on its way.
pub(crate) fn let_chunks_in(world: &mut World) {
    for _ in 0..100_000 {
        world.tick();
        if world.chunks().stats().in_flight == 0 {
            return;
        }
        std::thread::yield_now();
    }
    panic!("chunks keep coming");
}

#[test]
fn one_edit_reaches_routes_reachability_and_the_draw_set_in_one_tick() {
    let mut rock = Voxels::default();
    rock.fill([0, 0, 0], [79, 15, 15], MaterialId::GROUND).unwrap();
    rock.fill([2, 4, 4], [28, 8, 8], MaterialId::AIR).unwrap();
    rock.fill([30, 4, 4], [77, 8, 8], MaterialId::AIR).unwrap();
    let mut world =
        World::builder_for(rock, &BakeSettings::default()).with_all_loaded().build().unwrap();
    let eye = world
        .watch(Watch::Camera(Camera::perspective([5.0, 6.0, 6.0], [70.0, 6.0, 6.0], 60.0, 1.0)))
        .unwrap();
    let keeper = world.spawn(Agent::at([70, 4, 6])).unwrap();
    let_chunks_in(&mut world);
    let (request, beyond) =
        (Request::new([5, 4, 6], [60, 4, 6]), VoxelChunkKey::containing([40, 4, 6]));
    let state = |world: &World| {
        let (view, search) = (world.view(), &mut Search::default());
        let found = view.find_route(&request, search, &mut Route::default()).unwrap();
        (
            found,
            view.reach(&request, search).unwrap(),
            world.visible(eye).unwrap().contains(&beyond),
        )
    };
    assert_eq!(state(&world), (Outcome::Unreachable, Reach::Unreachable, false));
    let under_keeper = VoxelChunkKey::containing([70, 3, 6]);
    assert!(
        world.chunks().map().get(under_keeper).is_some() && world.crowd().agent(keeper).is_ok()
    );
    world.edit(Edit::dig([29, 4, 5], [32, 7, 7])).unwrap();
    world.tick();
    assert_eq!(state(&world), (Outcome::Found, Reach::Reachable, true));
    assert!(world.events().contains(&Event::Shown(eye, beyond)));
}

#[test]
fn a_prop_is_visible_if_its_top_shows_over_a_wall() {
    let mut rock = Voxels::default();
    rock.fill([-16, -4, -48], [79, -1, 47], MaterialId::GROUND).unwrap();
    rock.fill([6, 0, -48], [11, 3, 47], MaterialId::GROUND).unwrap();
    let plant = |name, height| {
        Entry::asset(name).with_bounds(Bounds { min: [-1.0, 0.0, -1.0], max: [1.0, height, 1.0] })
    };
    let entries = [plant("bush", 2.0), plant("pine", 30.0), Entry::asset("unmeasured")];
    let library = Library::new([Collection::new("plants").with_entries(entries)]).unwrap();
    let builder = World::builder_for(rock, &BakeSettings::default()).with_all_loaded();
    let mut world =
        builder.with_scatter(Recipe::new(library.clone(), []).unwrap(), 1).build().unwrap();
    // The second camera loads the ground behind the wall.
    let [eye, _] = [1.5, 40.0].map(|y| {
        let camera = Camera::perspective([0.0, y, 8.0], [40.0, 1.5, 8.0], 70.0, 1.0);
        world.watch(Watch::Camera(camera)).unwrap()
    });
    let ids = [0, 1, 2].map(|entry| {
        let pick = library.raw("plants", entry, None).unwrap();
        world.add_prop(pick, Transform::at([40.0, 0.0, 8.0])).unwrap()
    });
    let_chunks_in(&mut world);
    assert!(!world.visible(eye).unwrap().contains(&VoxelChunkKey::containing([40, -1, 8])));
    assert_eq!(world.props().unwrap().instances().count(), 3);
    assert!(world.visible_props(eye).unwrap().map(|prop| prop.id()).eq(ids[1..].iter().copied()));
}

#[test]
fn digging_away_a_props_ground_takes_it_in_the_same_tick() {
    let mut world = busy::builder(busy::store(), Some(1), true).build().unwrap();
    let [x, y, z] = world.view().grid().position(ground(&world, 200, 20));
    world.watch(Watch::Camera(Camera::all_round([x, y + 9.0, z]).with_radius(3))).unwrap();
    let_chunks_in(&mut world);
    let prop = *world.props().unwrap().instances().next().unwrap();
    let [x, y, z] = prop.voxel();
    world.edit(Edit::dig([x - 2, -200, z - 2], [x + 2, y + 30, z + 2])).unwrap();
    world.tick();
    assert!(world.events().contains(&Event::Prop(PropEvent::Vanished(prop.id()))));
}

#[test]
fn the_ui_moves_a_character_pauses_it_and_reads_the_worlds_figures() {
    let mut world = tiles(&["........"], Lattice::Square).build().unwrap();
    let body = world.spawn(Agent::at([0, 0, 0])).unwrap();
    let hero = world.spawn_character(Character::default(), Some(body)).unwrap();
    world.change_characters(CharacterChange::SetControlled(Some(hero))).unwrap();
    let (mut hud, ui) = (world.reader(), world.sender(Source::Ui));
    let mut figure = |world: &World, name: &str| {
        hud.update();
        hud.get(world.schema().slot::<i64>(name).unwrap()).unwrap()
    };
    ui.send(Command::new(action::MOVE_TO).with_payload([6.5, 0.4, 0.5])).unwrap();
    ui.send(Command::new(77)).unwrap();
    world.tick();
    assert!(
        matches!(world.events().last(), Some(Event::Character(CharacterEvent::Unknown { command, .. })) if (command.tick(), command.sequence()) == (1, 1))
    );
    assert_eq!(
        ["world.tick", "world.agents_walking", "world.regions_loaded"]
            .map(|name| figure(&world, name)),
        [1; 3]
    );
    ui.send(Command::new(action::PAUSE)).unwrap();
    let pose = world.crowd().agent(body).unwrap().pose(1.0);
    (0..50).for_each(|_| world.tick());
    assert_eq!(world.crowd().agent(body).unwrap().pose(0.3), pose);
    ui.send(Command::new(action::PAUSE)).unwrap();
    (0..30).for_each(|_| world.tick());
    assert!(
        matches!(world.events(), [Event::Agent(event)] if (event.kind, event.place.x) == (AgentEventKind::Arrived, 6))
    );
    assert_eq!(figure(&world, "world.arrivals"), 1);
}

#[test]
fn a_steady_tick_of_moving_and_publishing_allocates_nothing() {
    let row = ".".repeat(400);
    let settings = BakeSettings::default().with_lattice(Lattice::Hex);
    let level = wayworld::terrain::TileMap::from_rows(&[row.as_str(); 100]).unwrap();
    let mut world = World::builder_for(level, &settings).build().unwrap();
    world.load(Vec::from_iter(world.regions())).unwrap();
    for z in 0..100 {
        let agent = world.spawn(Agent::at([0, 0, z])).unwrap();
        world.go(agent, [399, 0, z]).unwrap();
        world.spawn_character(Character::default(), Some(agent)).unwrap();
    }
    let mut hud = world.reader();
    (0..700).for_each(|_| world.tick());
    let allocations = allocation_counter::measure(|| {
        (0..500).for_each(|_| {
            world.tick();
            hud.update();
        });
    });
    assert_eq!((allocations.count_total, world.crowd().stats().walking), (0, 100));
}

#[test]
fn voxels_can_be_read_and_turned_into_places() {
    use wayworld::terrain::MaterialId;
    for lattice in [Lattice::Square, Lattice::Hex] {
        let builder = World::builder_for(crate::hamlet::level(), &crate::hamlet::settings(lattice));
        let mut world = builder.with_all_loaded().build().unwrap();
        world.edit(wayworld::Edit::dig([20, 1, 19], [20, 2, 22])).unwrap();
        let column = [0, 1, 2, 3, 5].map(|y| world.terrain().voxel([20, y, 20]).unwrap());
        let [air, ground, wall] = [MaterialId::AIR, MaterialId::GROUND, MaterialId::WALL];
        assert_eq!(column, [ground, air, air, wall, air]);

        let breach = world.view().places_of([20, 1, 19], [20, 2, 22]).unwrap();
        assert!(
            lattice == Lattice::Hex || breach == [[20, 1, 19].into(), [20, 2, 22].into()].into()
        );
        let door = wayworld::graph::Door::at(breach).needs(crate::hamlet::KEY);
        let door = world.add_door(door).unwrap();
        world.remove_door(world.door_named("gate").unwrap()).unwrap();
        world.edit(wayworld::Edit::fill([20, 1, 4], [20, 4, 6], wall)).unwrap();
        world.tick();
        let across = wayworld::search::Request::new([10, 1, 20], [30, 1, 20]);
        let reach = world.view().reach(&across, &mut Default::default());
        assert_eq!(reach, Ok(wayworld::search::Reach::BehindDoor(door)));
    }
}
