//! Obstacles, held against clouds of points that fill their shapes.

use std::collections::BTreeSet;

use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::graph::{Block, Door, DoorState, Obstacle, Volume};
use wayworld::search::{Outcome, Profile, Request, Route, Search, Walker};
use wayworld::space::{Lattice, Place, Transform, WalkMask};
use wayworld::stream::StreamSettings;
use wayworld::terrain::{MaterialId, TileMap, Voxels};
use wayworld::{Edit, ErrorKind, LiveState, Mirror, Navigator, NavigatorSettings};

use crate::harness::{Dice, for_seeds};

type Point = [f64; 3];

const LATTICES: [Lattice; 2] = [Lattice::Square, Lattice::Hex];
const RADII: [f64; 2] = [0.0, 1.3];
const CLIMB: f64 = 0.5;
const HEIGHT: f64 = 2.0;
/// A cloud has this many steps along each axis of its shape.
const SAMPLES: i32 = 16;
/// No point of a shape is further than this from its cloud.
const SAMPLING_ERROR: f64 = 0.3;

/// Two storeys around the corner of four regions, with floors at heights 1 and 5.
fn storeys(lattice: Lattice) -> Navigator {
    let mut level = Voxels::default();
    for y in [0, 4] {
        level.fill([-13, y, -13], [12, y, 12], MaterialId::GROUND).unwrap();
    }
    let body =
        |index: usize| Body::new(index.to_string()).with_radius(RADII[index]).with_climb(CLIMB);
    let bake = BakeSettings::default().with_lattice(lattice).with_bodies([body(0), body(1)]);
    let streaming = StreamSettings::default().with_loader_threads(0);
    let settings = NavigatorSettings::default().with_streaming(streaming);
    let mut world = Navigator::generate(level, &bake, &settings).unwrap();
    world.load_all().unwrap();
    world
}

fn walker_of(world: &mut Navigator, body: u8) -> Walker {
    Walker::new(world.add_profile(&Profile::new(BodyId::from_index(body))).unwrap())
}

fn open_exits(world: &Navigator, body: u8) -> Vec<(Place, WalkMask)> {
    let nodes = |key| world.nodes(BodyId::from_index(body), key).unwrap();
    let nodes = world.loaded_regions().flat_map(nodes).map(|id| world.node(id).unwrap());
    nodes.map(|node| (node.place, node.open_exits)).collect()
}

fn route(world: &Navigator, request: &Request) -> Route {
    let mut route = Route::default();
    world.find_route(request, &mut Search::default(), &mut route).unwrap();
    route
}

/// The nodes that are refused as goals.
fn closed_nodes(world: &mut Navigator, body: u8) -> BTreeSet<Place> {
    let walker = walker_of(world, body);
    let places = Vec::from_iter(open_exits(world, body).into_iter().map(|node| node.0));
    let (mut search, mut route) = Default::default();
    let is_closed = |&place: &Place| {
        let request = Request::new(places[0], place).with_walker(walker);
        world.find_route(&request, &mut search, &mut route).unwrap() == Outcome::GoalBlocked
    };
    places.iter().copied().filter(is_closed).collect()
}

fn between(dice: &mut Dice, min: f64, max: f64) -> f64 {
    min + (max - min) * dice.below(10_000) as f64 / 1e4
}

fn any_transform(dice: &mut Dice) -> Transform {
    let position = [between(dice, -4.0, 4.0), between(dice, 0.0, 8.0), between(dice, -4.0, 4.0)];
    let tilt = dice.pick(&[0.0, 1.0]);
    let degrees = [tilt, 1.0, tilt].map(|share| share * between(dice, 0.0, 360.0));
    Transform::at(position)
        .with_degrees(degrees)
        .with_scale([(); 3].map(|()| dice.pick(&[1.0, 0.5, -1.0])))
}

/// An obstacle at the origin, and points that fill it.
fn any_shape(dice: &mut Dice) -> (Obstacle, Vec<Point>) {
    let steps = || (0..=SAMPLES).map(|step| f64::from(step) / f64::from(SAMPLES));
    let cube = steps().flat_map(|a| steps().flat_map(move |b| steps().map(move |c| [a, b, c])));
    let size = [(); 3].map(|()| between(dice, 0.0, 4.0));
    let corners = [(); 4].map(|()| [(); 3].map(|()| between(dice, -1.5, 1.5)));
    let blend = |[a, b, c]: Point, [p, q, r, s]: [Point; 4]| {
        [0, 1, 2]
            .map(|i| a * p[i] + (1.0 - a) * (b * q[i] + (1.0 - b) * (c * r[i] + (1.0 - c) * s[i])))
    };
    match dice.below(4) {
        0 => (
            Obstacle::cuboid(size),
            cube.map(|at| [0, 1, 2].map(|i| (at[i] - 0.5) * size[i])).collect(),
        ),
        1 => {
            let radius = size[0] / 4.0;
            let point = |[out, up, turn]: Point| {
                let (sin, cos) = (turn * std::f64::consts::TAU).sin_cos();
                [out * radius * cos, (up - 0.5) * size[1], out * radius * sin]
            };
            (Obstacle::cylinder(radius, size[1]), cube.map(point).collect())
        }
        2 => (Obstacle::convex(corners), cube.map(|at| blend(at, corners)).collect()),
        _ => {
            let [p, q, r, s] = corners;
            let faces = cube
                .filter(|at| at[2] == 0.0)
                .flat_map(|at| [blend(at, [p, q, r, r]), blend(at, [s, q, r, r])]);
            (Obstacle::mesh(corners, [[0, 1, 2], [3, 2, 1]]), faces.collect())
        }
    }
}

#[test]
fn an_obstacle_closes_the_nodes_where_each_body_would_touch_it() {
    for_seeds(8, |seed| {
        let (mut world, mut dice) = (storeys(LATTICES[seed as usize % 2]), Dice(seed));
        let (grid, bare, mut touched) = (world.grid(), [0, 1].map(|it| open_exits(&world, it)), 0);
        for _ in 0..4 {
            let ((obstacle, cloud), transform) = (any_shape(&mut dice), any_transform(&mut dice));
            let id = world.add_obstacle(obstacle.with_transform(any_transform(&mut dice))).unwrap();
            world.move_obstacle(id, transform).and(world.commit()).unwrap();
            let cloud = Vec::from_iter(cloud.into_iter().map(|point| transform.apply(point)));
            for (body, radius) in (0..).zip(RADII) {
                // The nodes within a distance of a point of the cloud, or under it.
                let near = |distance: f64, slack: f64| {
                    let mut found = BTreeSet::new();
                    for (&[x, y, z], floor) in cloud.iter().flat_map(|it| [(it, 1), (it, 5)]) {
                        if (CLIMB - slack..HEIGHT + slack).contains(&(y - f64::from(floor))) {
                            let own = grid.place_at([x, floor.into(), z]).unwrap();
                            let around = (0..49)
                                .map(|i| Place::new(own.x + i % 7 - 3, floor, own.z + i / 7 - 3));
                            found.extend(around.filter(|&place| {
                                let [node_x, _, node_z] = grid.position(place);
                                place == own || (node_x - x).hypot(node_z - z) < distance
                            }));
                        }
                    }
                    found
                };
                let (closed, must) = (closed_nodes(&mut world, body), near(radius - 1e-3, -1e-3));
                let may = near(radius.hypot(0.5).max(0.71) + SAMPLING_ERROR, SAMPLING_ERROR);
                assert!(must.is_subset(&closed), "{:?} are open", must.difference(&closed));
                assert!(closed.is_subset(&may), "{:?} are closed", closed.difference(&may));
                touched += must.len();
            }
            world.remove_obstacle(id).unwrap();
            assert!([0, 1].map(|body| open_exits(&world, body)) == bare);
        }
        assert!(touched > 0);
    });
}

#[test]
fn moves_edits_and_late_loads_give_what_a_fresh_world_has() {
    for_seeds(6, |seed| {
        let (lattice, mut dice) = (LATTICES[seed as usize % 2], Dice(seed));
        let (mut world, mut follower, mut mirror) =
            (storeys(lattice), storeys(lattice), Mirror::default());
        let (keys, mut ids, mut tickets) =
            (Vec::from_iter(world.regions()), Vec::new(), Vec::new());
        let mut known = LiveState::default();
        for _ in 0..60 {
            let [x, z] = [(); 2].map(|()| dice.range(-5..=4));
            match dice.below(9) {
                0 | 1 => ids.push(
                    world
                        .add_obstacle(
                            any_shape(&mut dice).0.with_transform(any_transform(&mut dice)),
                        )
                        .unwrap(),
                ),
                2 | 3 if !ids.is_empty() => {
                    world.move_obstacle(dice.pick(&ids), any_transform(&mut dice)).unwrap()
                }
                4 if ids.len() > 2 => {
                    world.remove_obstacle(ids.swap_remove(dice.below(ids.len()))).unwrap()
                }
                5 => world
                    .edit(Edit::fill(
                        [x, 1, z],
                        [x + 3, 1, z + 3],
                        dice.pick(&[MaterialId::AIR, MaterialId::GROUND]),
                    ))
                    .unwrap(),
                6 => world.request_unload(dice.pick(&keys)),
                7 => keys.iter().for_each(|&key| world.request_load(key)),
                _ => tickets.drain(..).for_each(wayworld::stream::Ticket::run),
            }
            if dice.one_in(2) {
                world.commit().unwrap();
                tickets.extend(std::iter::from_fn(|| world.take_ticket()));
                let earlier = std::mem::replace(&mut known, world.live_state());
                known
                    .changes_since(&earlier)
                    .iter()
                    .for_each(|it| mirror.apply(&mut follower, it).unwrap());
            }
        }
        tickets.into_iter().for_each(wayworld::stream::Ticket::run);
        world.commit().and(world.load_all()).unwrap();
        let changes = world.live_state().changes_since(&known);
        changes.iter().for_each(|change| mirror.apply(&mut follower, change).unwrap());
        follower.settle().unwrap();

        // This one has only ever loaded the final state.
        let (mut fresh, mut mirror) = (storeys(lattice), Mirror::default());
        keys.iter().for_each(|&key| fresh.request_unload(key));
        fresh.finish_loads().unwrap();
        let changes = world.live_state().changes_since(&LiveState::default());
        changes.iter().for_each(|change| mirror.apply(&mut fresh, change).unwrap());
        fresh.load_all().unwrap();
        for body in [0, 1] {
            let exits = open_exits(&fresh, body);
            assert!(open_exits(&world, body) == exits && open_exits(&follower, body) == exits);
            let walkers = [&mut world, &mut fresh].map(|world| walker_of(world, body));
            world.settle().and(fresh.settle()).unwrap();
            for _ in 0..40 {
                let request = Request::new(dice.pick(&exits).0, dice.pick(&exits).0);
                let [own, other] = walkers.map(|walker| request.clone().with_walker(walker));
                let fast = route(&world, &own);
                assert_eq!(fast.places(), route(&fresh, &other).places());
                assert_eq!(fast.outcome(), route(&world, &own.with_exact(true)).outcome());
                assert!(
                    fast.places().is_empty()
                        || world.check_route(walkers[0], fast.places()).unwrap().is_ok()
                );
            }
        }
    });
}

fn field(lattice: Lattice, radius: f64) -> Navigator {
    let level = TileMap::from_rows(&["........................"; 24]).unwrap();
    let body = Body::new("walker").with_radius(radius).with_climb(CLIMB);
    Navigator::bake(level, &BakeSettings::default().with_lattice(lattice).with_body(body)).unwrap()
}

fn can_cross(world: &Navigator) -> bool {
    route(world, &Request::new([3, 0, 12], [20, 0, 12])).outcome() == Outcome::Found
}

#[test]
fn a_sheet_of_no_thickness_is_tight_at_any_angle_even_between_two_cells() {
    let corners = [[0.0, 0.0, -30.0], [0.0, 3.0, -30.0], [0.0, 3.0, 30.0], [0.0, 0.0, 30.0]];
    let sheets =
        [Obstacle::cuboid([0.0, 6.0, 60.0]), Obstacle::mesh(corners, [[0, 1, 2], [0, 2, 3]])];
    for (lattice, sheet) in
        LATTICES.into_iter().flat_map(|it| sheets.clone().map(|sheet| (it, sheet)))
    {
        let mut world = field(lattice, 0.0);
        let id = world.add_obstacle(sheet).unwrap();
        for x in [12.0, 12.5, 12.000_01, 11.999_96, 12.000_04, 12.3] {
            for yaw in [0.0, 1e-5, 1e-4, 7.0, 30.0, 45.0, 60.0, 180.0] {
                let to = Transform::at([x, 0.0, 12.0]).with_degrees([0.0, yaw, 0.0]);
                world.move_obstacle(id, to).and(world.commit()).unwrap();
                assert!(!can_cross(&world), "{lattice} {x} {yaw}");
            }
        }
    }
}

#[test]
fn a_box_takes_only_its_own_tiles_and_only_at_the_height_of_the_body() {
    let mut world = field(Lattice::Square, 0.0);
    let id = world.add_obstacle(Obstacle::cuboid([2.0, 1.0, 1.0])).unwrap();
    for (y, count) in [(-0.1, 0), (0.0, 2), (2.4, 2), (2.5, 0)] {
        world.move_obstacle(id, [6.0, y, 7.5]).unwrap();
        let tiles = [5, 6].map(|x| Place::new(x, 0, 7));
        assert_eq!(Vec::from_iter(closed_nodes(&mut world, 0)), tiles[..count], "at {y}");
    }
}

#[test]
fn a_body_passes_only_the_gaps_that_it_fits_between_obstacles_blocks_and_shut_doors() {
    let barriers: [fn(&mut Navigator, i32, i32); 5] = [
        |world, from, to| {
            _ = world.block(Block::nodes(Volume::new([12, 0, from], [12, 0, to]))).unwrap()
        },
        |world, from, to| {
            let length = f64::from(to - from + 1);
            let wall = Obstacle::cuboid([1.0, 4.0, length]);
            world.add_obstacle(wall.at([12.5, 0.0, f64::from(from) + length / 2.0])).unwrap();
        },
        |world, from, to| {
            (from..=to).for_each(|z| _ = world.block(Block::node([12, 0, z])).unwrap())
        },
        |world, from, to| {
            let east = Lattice::Square.directions().next().unwrap();
            (from..=to).for_each(|z| _ = world.block(Block::edge([12, 0, z], east)).unwrap());
        },
        |world, from, to| {
            let door = Door::at(Volume::new([12, 0, from], [12, 0, to]));
            world.add_door(door.with_state(DoorState::Closed)).unwrap();
        },
    ];
    for (kind, barrier) in barriers.into_iter().enumerate() {
        for (radius, gap, fits) in
            [(0.5, 1, true), (0.6, 1, false), (1.5, 2, false), (1.5, 3, true)]
        {
            let mut world = field(Lattice::Square, radius);
            barrier(&mut world, 0, 9);
            barrier(&mut world, 10 + gap, 23);
            assert_eq!(can_cross(&world), fits, "kind {kind}, radius {radius}, gap {gap}");
            world.commit().unwrap();
            assert_eq!(can_cross(&world), fits, "kind {kind}, radius {radius}, gap {gap}");
        }
    }
}

#[test]
fn whoever_is_caught_in_an_obstacle_or_on_a_block_can_walk_out() {
    for (lattice, radius) in LATTICES.into_iter().flat_map(|it| [0.0, 2.2].map(|r| (it, r))) {
        let mut world = field(lattice, radius);
        let turned = Transform::at([11.3, 0.0, 10.1]).with_degrees([0.0, 25.0, 0.0]);
        let id =
            world.add_obstacle(Obstacle::cuboid([7.0, 4.0, 5.0]).with_transform(turned)).unwrap();
        let assert_all_get_out = |world: &mut Navigator| {
            world.commit().unwrap();
            let closed = closed_nodes(world, 0);
            assert!(!closed.is_empty());
            for place in closed {
                let outcome = route(world, &Request::new(place, [3, 0, 20])).outcome();
                assert_eq!(outcome, Outcome::Found, "{lattice} {radius} {place}");
            }
        };
        assert_all_get_out(&mut world);
        world.remove_obstacle(id).and(world.block(Block::node([15, 0, 15]))).unwrap();
        assert_all_get_out(&mut world);
    }
}

#[test]
fn bad_obstacles_and_stale_handles_are_refused_and_change_nothing() {
    let (mut world, cube) = (field(Lattice::Hex, 0.0), Obstacle::cuboid([1.0; 3]));
    let vast = [[0.0; 3], [4000.0, 0.0, 0.0], [0.0, 1.0, 3000.0]];
    for (obstacle, cause) in [
        (Obstacle::cuboid([1.0, -1.0, 1.0]), "negative"),
        (Obstacle::cylinder(f64::NAN, 1.0), "its size"),
        (Obstacle::cuboid([5000.0; 3]), "4096 columns"),
        (Obstacle::convex([]), "no points"),
        (Obstacle::convex([[0.0; 3]; 257]), "256 points"),
        (Obstacle::mesh(vast, []), "no triangles"),
        (Obstacle::mesh(vast, [[0, 1, 3]]), "no vertex 3"),
        (Obstacle::mesh(vast, [[0, 1, 2]; 9]), "triangles span"),
        (cube.clone().at([1e14, 0.0, 0.0]), "the obstacle at"),
        (
            cube.clone().with_transform(Transform { rotation: [0.0; 4], ..[0.0; 3].into() }),
            "quaternion",
        ),
    ] {
        let message = world.add_obstacle(obstacle).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
    let id = world.add_obstacle(cube.clone()).unwrap();
    assert!(world.move_obstacle(id, [f64::INFINITY; 3]).is_err());
    assert!(world.live_state().obstacles().eq([(id, &cube)]));
    let mut other = field(Lattice::Hex, 0.0);
    other.add_obstacle(cube.clone()).unwrap();
    world.remove_obstacle(id).and(world.add_obstacle(cube)).unwrap();
    for result in
        [world.move_obstacle(id, [1.0; 3]), world.remove_obstacle(id), other.remove_obstacle(id)]
    {
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Stale);
    }
}
