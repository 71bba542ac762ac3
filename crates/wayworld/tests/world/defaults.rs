//! What a game gets when it sets nothing.

use wayworld::World;
use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{Agent, AgentEventKind, Occupant, Order, StuckReason};
use wayworld::search::{Outcome, Path, Request, Search, Walker};
use wayworld::stream::InterestSettings;
use wayworld::terrain::{
    Area, Generator, Heightmap, MaterialId, Mesh, MeshSettings, Palette, Terrain, TileMap,
};
use wayworld::world::Event;

use crate::dice::Dice;

/// A square of this side that rises along X.
fn ramp(side: f64, slope: f64) -> Mesh {
    let mut level = Mesh::new(Palette::default(), &MeshSettings::default()).unwrap();
    let top = side * slope;
    let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, side], [side, top, side], [side, top, 0.0]];
    level.add_indexed(&corners, &[0, 1, 2, 0, 2, 3], MaterialId::GROUND).unwrap();
    level
}

fn world_of(level: impl Terrain + 'static, body: Body) -> World {
    World::builder_for(level, &BakeSettings::default().with_body(body)).build().unwrap()
}

fn path_between(world: &World, from: [f64; 3], to: [f64; 3]) -> Path {
    let mut path = Path::default();
    world.find_path(&Request::new(from, to), &mut Search::default(), &mut path).unwrap();
    path
}

#[test]
fn a_small_level_is_loaded_whole_and_a_large_one_streams() {
    let settings = BakeSettings::default();
    let small = World::builder_for(ramp(20.0, 0.0), &settings);
    let outcome = |world: World| path_between(&world, [1.0, 0.0, 1.0], [9.0, 0.0, 9.0]).outcome();
    assert_eq!(outcome(small.clone().build().unwrap()), Outcome::Found);
    let streamed = small.with_interest(InterestSettings::server());
    assert_eq!(outcome(streamed.build().unwrap()), Outcome::NotLoaded);

    let mut cluttered = ramp(160.0, 0.0);
    let mat = |at: f64| [[at, 1.0, 110.0], [at, 1.0, 150.0], [at + 40.0, 1.0, 150.0]];
    let mats = [mat(0.0), mat(110.0), mat(0.0).map(|[x, y, z]| [x + 110.0, y, z - 110.0])];
    cluttered.add(mats, MaterialId::GROUND).unwrap();
    assert_eq!(outcome(World::builder_for(cluttered, &settings).build().unwrap()), Outcome::Found);

    let wide = Generator::new(1).with_area(Area::new([0, 0], [1100, 1100]).unwrap());
    for large in
        [World::builder_for(ramp(220.0, 0.0), &settings), World::builder_for(wide, &settings)]
    {
        assert_eq!(large.build().unwrap().loaded_regions().count(), 0);
    }
}

#[test]
fn a_new_body_is_a_human_on_a_mesh_but_for_what_is_set() {
    let ogre = || Body::new("ogre").with_radius(0.8).with_drop(3.0);
    let on_mesh = world_of(ramp(6.0, 0.0), ogre());
    assert_eq!(
        on_mesh.bake_settings().bodies(),
        [Body::human("ogre").with_radius(0.8).with_drop(3.0)]
    );
    let on_tiles = world_of(TileMap::from_rows(&["..."; 3]).unwrap(), ogre());
    let plain = &on_tiles.bake_settings().bodies()[0];
    assert_eq!([plain.height(), plain.climb(), plain.slope()], [2.0, 1.0, 90.0]);
}

#[test]
fn a_gentle_heightmap_is_walked_however_far_apart_its_pixels_are() {
    for (spacing, height) in [(1.0, None), (4.0, None), (30.0, None), (4.0, Some(1.8))] {
        let heights = (0..20 * 4).map(|at| f64::from(at % 20) * 0.3);
        let level = Heightmap::new(20, heights).unwrap().with_voxel_size(spacing);
        let world = world_of(level, height.into_iter().fold(Body::new("hiker"), Body::with_height));
        let [low, high] = [0.0, 19.0].map(|x| [x + 0.5, x * 0.3, 1.5].map(|v| v * spacing));
        for [from, to] in [[low, high], [high, low]] {
            assert_eq!(path_between(&world, from, to).outcome(), Outcome::Found, "{spacing}");
        }
    }
}

#[test]
fn the_floor_under_a_high_point_is_straight_below_it() {
    for slope in [0.1, 0.3, 0.7] {
        let world = world_of(ramp(20.0, slope), Body::new("walker"));
        let height =
            |above| world.floor_height(Walker::default(), [10.0, 10.0 * slope + above, 10.0]);
        let near = height(0.0).unwrap().unwrap();
        for above in [1.0, 6.0, 30.0] {
            let from_above = height(above).unwrap().unwrap();
            assert!(
                (from_above - near).abs() < 0.02,
                "{from_above} and {near} at {above} over {slope}"
            );
        }
    }
}

#[test]
fn a_target_that_was_set_in_the_same_tick_is_not_gone() {
    let mut world = world_of(ramp(10.0, 0.0), Body::new("dog"));
    let (dog, player) = (world.spawn(Agent::at([1.0, 0.0, 1.0])).unwrap(), Occupant::Entity(1));
    let loses_target = |world: &mut World| {
        (0..40).fold(false, |is_lost, _| {
            world.tick();
            let gone = AgentEventKind::Stuck(StuckReason::TargetGone);
            is_lost
                || world.events().iter().any(|it| matches!(it, Event::Agent(it) if it.kind == gone))
        })
    };
    world.set_occupant_at(player, [8.0, 0.0, 8.0]).unwrap();
    world.order(dog, Order::Follow(player, 1.0)).unwrap();
    assert!(!loses_target(&mut world));
    assert!(world.crowd().agent(dog).unwrap().pose(1.0).position[0] > 2.0);
    world.set_occupant(player, None).unwrap();
    assert!(loses_target(&mut world));
}

#[test]
fn a_small_body_goes_straight_along_a_row_of_open_tiles() {
    for seed in 0..40 {
        let dice = &mut Dice(seed);
        let mut row = || String::from_iter((0..12).map(|_| if dice.one_in(4) { '#' } else { '.' }));
        let rows = [(); 8].map(|()| row());
        let level = TileMap::from_rows(&rows.each_ref().map(String::as_str)).unwrap();
        let radius = dice.pick(&[0.1, 0.3, 0.45, 0.5]);
        let world = world_of(level, Body::new("sprite").with_radius(radius));
        for (z, row) in (0..).zip(&rows) {
            for x in (0..10).filter(|&x| &row[x..x + 3] == "...") {
                let [from, to] =
                    [0.5, 2.5].map(|along| [x as f64 + along, 0.0, f64::from(z) + 0.5]);
                assert_eq!(path_between(&world, from, to).corners(), [from, to], "seed {seed}");
            }
        }
    }
}
