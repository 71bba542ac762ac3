//! Paths of a person on meshes.

use wayworld::graph::{Door, DoorState, Link, LinkKind, Obstacle};
use wayworld::search::{Outcome, Path, Ray, Request, Search, Used, Walker};
use wayworld::space::{Lattice, Transform};

use super::scene::{Baked, LATTICES, Scene, Solid, along, between, human};
use super::{LEG_SLACK, doorway};
use crate::harness::{Dice, for_seeds};

fn find(baked: &Baked<'_>, from: [f64; 3], to: [f64; 3]) -> Path {
    let request = Request::new(baked.scene.to_world(from), baked.scene.to_world(to));
    let mut path = Path::default();
    baked.world.find_path(&request, &mut Search::default(), &mut path).unwrap();
    path
}

fn corners(baked: &Baked<'_>, path: &Path) -> Vec<[f64; 3]> {
    path.corners().iter().map(|&corner| baked.scene.to_scene(corner)).collect()
}

fn gap(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[2] - b[2]).hypot(a[1] - b[1])
}

#[test]
fn a_path_starts_on_its_point_or_as_near_as_the_body_fits_on_that_side_of_the_wall() {
    for_seeds(8, |seed| {
        let dice = &mut Dice(seed);
        let scene = Scene::new(dice, doorway(1.0, 0.0));
        let baked = scene.bake(LATTICES[seed as usize % 2], &human());
        for _ in 0..200 {
            let from @ [x, _, z] = [between(dice, -0.8, 0.8), 0.0, between(dice, -1.5, 1.5)];
            let room = x.hypot((0.5 - z.abs()).max(0.0));
            let way = corners(&baked, &find(&baked, from, [3.0, 0.0, 0.0]));
            let most = if room > 0.42 { 0.03 } else { 0.5 - room + 0.05 };
            assert!(gap(way[0], from) < most, "{from:?} has moved to {:?}", way[0]);
            assert!(
                x.abs() < 0.02 || z.abs() < 0.6 || way[0][0] * x > 0.0,
                "{from:?} is through the wall"
            );
            for [x, _, z] in along(&[way]) {
                assert!(x.hypot((0.5 - z.abs()).max(0.0)) > 0.3 - LEG_SLACK, "from {from:?}");
            }
        }
    });
}

#[test]
fn paths_waypoints_and_rays_keep_the_radius_from_a_crate_wherever_that_has_just_been_moved() {
    for_seeds(4, pass_a_crate);
    // The corner of four tiles lies beside the crate.
    pass_a_crate(12);
}

fn pass_a_crate(seed: u64) {
    let (dice, lattice) = (&mut Dice(seed), LATTICES[seed as usize % 2]);
    let scene = Scene::new(dice, vec![Solid::new([-5.0, 5.0], [-4.0, 4.0], [-0.2, 0.0])]);
    let mut baked = scene.bake(lattice, &human());
    let barrel = baked.world.add_obstacle(Obstacle::cylinder(0.8, 2.0)).unwrap();
    for round in 0..12 {
        let center = [between(dice, -1.0, 1.0), 0.0, between(dice, -0.5, 0.5)];
        baked.world.move_obstacle(barrel, Transform::at(scene.to_world(center))).unwrap();
        if round >= 6 {
            baked.world.commit().unwrap();
        }
        for from in [[-4.0, 0.0, 0.0], [center[0] - 0.2, 0.0, center[2]]] {
            let path = find(&baked, from, [4.0, 0.0, 0.0]);
            let way = [corners(&baked, &path)];
            let room = along(&way).map(|point| gap(point, center) - 0.8);
            let room = room.fold(f64::INFINITY, f64::min);
            assert!(
                (0.27..if round < 6 { 0.6 } else { 0.8 }).contains(&room) && path.length() < 9.0,
                "{room}, {path:?}"
            );
        }
        let room = |point| gap(point, center) - 0.8;
        let [from, to] = [-4.0, 4.0].map(|x| [x, 0.0, between(dice, -1.0, 1.0)]);
        let least = along(&baked.ways(from, to).unwrap()).map(room).fold(1.0, f64::min);
        assert!(least > 0.27, "a way from {from:?} to {to:?} passes at {least}");
        let [from, to] = [from, center].map(|point| scene.to_world(point));
        let ray = baked.world.cast_ray(Walker::default(), from, to).unwrap();
        let Ray::Stopped { point, .. } = ray else { panic!("{ray:?}") };
        assert!((0.27..0.6).contains(&room(scene.to_scene(point))), "{ray:?} by {center:?}");
    }
    baked.world.remove_obstacle(barrel).unwrap();
    assert_eq!(find(&baked, [-4.0, 0.0, 0.0], [4.0, 0.0, 0.0]).corners().len(), 2);
}

#[test]
fn a_crate_that_moves_every_frame_makes_no_path_build_polygons() {
    for lattice in LATTICES {
        let floor = Solid::new([-12.0, 12.0], [-4.0, 4.0], [-0.2, 0.0]);
        let scene = Scene::new(&mut Dice(3), vec![floor]);
        let mut baked = scene.bake(lattice, &human());
        let cart = baked.world.add_obstacle(Obstacle::cuboid([1.0; 3])).unwrap();
        let (mut search, mut path) = (Search::default(), Path::default());
        for frame in 0..30 {
            let center = [f64::from(frame) * 0.1 - 1.0, 0.5, 0.0];
            baked.world.move_obstacle(cart, scene.to_world(center)).unwrap();
            baked.world.commit().unwrap();
            let reach = if frame % 2 == 0 { 3.0 } else { 11.0 };
            let [from, to] = [-reach, reach].map(|x| scene.to_world([x, 0.0, 0.0]));
            let allocated = allocation_counter::measure(|| {
                baked.world.find_path(&Request::new(from, to), &mut search, &mut path).unwrap();
            });
            assert!((0.0..0.8).contains(&(path.length() - 2.0 * reach)), "{path:?}");
            assert!(path.corners().len() > 2, "it goes through the crate: {path:?}");
            // A tile's nodes alone take a megabyte.
            assert!(frame < 4 || allocated.bytes_total < 500_000, "{allocated:?} in frame {frame}");
        }
    }
}

#[test]
fn doors_drops_and_links_are_marked_on_their_legs() {
    for_seeds(4, mark_legs);
    // The path grazes the door's jagged edge.
    mark_legs(5);
}

fn mark_legs(seed: u64) {
    let mut solids = doorway(1.0, 0.1);
    solids.push(Solid::new([-3.8, -2.0], [-1.8, 1.8], [0.0, 0.8]));
    let scene = Scene::new(&mut Dice(seed), solids);
    let mut baked = scene.bake(LATTICES[seed as usize % 2], &human());
    let [x, y, z] = scene.to_world([0.0; 3]);
    let door = Door::at([[x - 0.55, y, z - 0.55], [x + 0.55, y + 2.0, z + 0.55]]);
    let door = baked.world.add_door(door).unwrap();
    let (stage, hall) = ([-3.0, 0.8, 0.0], [3.0, 0.0, 0.0]);
    let ladder = Link::new(
        LinkKind::Ladder,
        scene.to_world([-1.5, 0.0, 1.2]),
        scene.to_world([-2.5, 0.8, 1.2]),
    );
    let ladder = baked.world.add_link(ladder.with_two_way(false).with_cost(9.0)).unwrap();

    let heights = |path: &Path| {
        let way = corners(&baked, path);
        let legs = path.usages().iter().map(|usage| (usage.used, [usage.step - 1, usage.step]));
        Vec::from_iter(legs.map(|(used, ends)| (used, ends.map(|end| (way[end][1] * 5.0).round()))))
    };
    let (down, up) = (find(&baked, stage, hall), find(&baked, hall, stage));
    assert_eq!(heights(&down), [(Used::Drop, [4.0, 0.0]), (Used::Door(door), [0.0, 0.0])]);
    assert_eq!(heights(&up), [(Used::Door(door), [0.0, 0.0]), (Used::Link(ladder), [0.0, 4.0])]);
    let threshold = corners(&baked, &down)[down.usages()[1].step - 1];
    assert!((-1.1..-0.5).contains(&threshold[0]), "it enters the door at {threshold:?}");

    baked.world.set_door(door, DoorState::Closed).unwrap();
    assert_eq!(find(&baked, stage, hall).outcome(), Outcome::Unreachable);
}

/// Where the edge of a door or of paint grazes a wall, their outlines meet in single points.
#[test]
fn no_path_goes_through_a_wall_that_doors_and_paint_graze() {
    for_seeds(4, |seed| {
        let dice = &mut Dice(seed);
        let pillar = |n: i32| {
            let [x, z] = [n % 4, n / 4].map(|at| 1.5 * f64::from(at) - 2.5);
            Solid::new([x, x + 0.3], [z, z + 0.3], [0.0, 2.5])
        };
        let floor = Solid::new([-3.5, 3.5], [-3.5, 3.5], [-0.2, 0.0]);
        let scene = Scene::new(dice, (0..16).map(pillar).chain([floor]).collect());
        let mut baked = scene.bake(LATTICES[seed as usize % 2], &human());
        for _ in 0..60 {
            let [one, other] = [[0; 2]; 2].map(|ends| {
                let [from, to] = ends.map(|_| [between(dice, -3.0, 3.0), between(dice, -3.0, 3.0)]);
                [scene.to_world([from[0], -1.0, from[1]]), scene.to_world([to[0], 2.0, to[1]])]
            });
            let door = baked.world.add_door(Door::at(one)).unwrap();
            let paint = baked.world.paint(other, 2.0).unwrap();
            let way = corners(&baked, &find(&baked, [-3.0, 0.0, -3.0], [3.0, 0.0, 3.0]));
            assert!(way.len() > 2);
            for [x, _, z] in along(&[way]) {
                assert!(scene.solids[..16].iter().all(|solid| solid.top_at([x, z]).is_none()));
            }
            baked.world.remove_door(door).unwrap();
            baked.world.remove_paint(paint).unwrap();
        }
    });
}

#[test]
fn a_path_cuts_no_corner_of_very_dear_ground() {
    for lattice in LATTICES {
        let dice = &mut Dice(4);
        let scene = Scene::new(dice, vec![Solid::new([-6.0, 6.0], [-6.0, 6.0], [-0.2, 0.0])]);
        let mut baked = scene.bake(lattice, &human());
        // A diagonal of small squares has a jagged edge.
        let fires = Vec::from_iter((-8..=8).map(|step| {
            let [x, y, z] = scene.to_world([0.0, 0.0, 0.25 * f64::from(step)]);
            let corners = [[x - 0.2, y - 1.0, z - 0.2], [x + 0.2, y + 1.0, z + 0.2]];
            baked.world.paint(corners, 250.0).unwrap();
            corners
        }));
        for _ in 0..50 {
            let [from, to] = [-1.0, 1.0].map(|x| [x, 0.0, between(dice, -3.0, 3.0)]);
            for [x, _, z] in along(&[find(&baked, from, to).corners().to_vec()]) {
                // Samples place the edge of paint to within 4 cm.
                let burns = |[low, high]: &[[f64; 3]; 2]| {
                    low[0] + 0.04 < x
                        && x < high[0] - 0.04
                        && low[2] + 0.04 < z
                        && z < high[2] - 0.04
                };
                assert!(!fires.iter().any(burns), "from {from:?} to {to:?}");
            }
        }
    }
}

#[test]
fn paths_leave_the_tables_of_routes_unbuilt() {
    let floor = Solid::new([-20.0, 20.0], [-20.0, 20.0], [-0.2, 0.0]);
    let scene =
        Scene::new(&mut Dice(1), vec![floor, Solid::new([-1.0, 1.0], [-9.0, 9.0], [0.0, 3.0])]);
    let mut baked = scene.bake(Lattice::Square, &human());
    let ready = baked.world.heap_bytes();
    for from in [[-15.0, 0.0, 0.0], [-1.1, 0.0, 0.0], [-5.0, 1.5, 3.0]] {
        assert_eq!(find(&baked, from, [15.0, 0.0, 1.0]).outcome(), Outcome::Found);
    }
    baked.world.settle().unwrap();
    assert_eq!(baked.world.heap_bytes(), ready);
    assert!(ready < 300_000, "40,000 nodes take {ready} bytes");
}
