//! Sight, sliding, walls and floors on meshes, against the solids that those are made of.

use std::f64::consts::TAU;

use wayworld::graph::{Door, DoorState, Obstacle};
use wayworld::search::{Goal, Outcome, Path, Request, Search, Walker};
use wayworld::space::Lattice;
use wayworld::{Edit, terrain::MaterialId};

use super::continuous::Ground;
use super::scene::{LATTICES, Scene, Solid, between, human};
use super::{doorway, estate};
use crate::harness::{Dice, for_seeds};
use crate::oracle::Convex;

fn convex(solid: &Solid) -> Convex {
    let slope = (solid.top[1] - solid.top[0]) / (solid.x[1] - solid.x[0]);
    let (origin, length) = ([solid.x[0], solid.top[0], solid.z[0]], slope.hypot(1.0));
    let planes = vec![
        ([-1.0, 0.0, 0.0], 0.0),
        ([1.0, 0.0, 0.0], solid.x[1] - solid.x[0]),
        ([0.0, 0.0, -1.0], 0.0),
        ([0.0, 0.0, 1.0], solid.z[1] - solid.z[0]),
        ([0.0, -1.0, 0.0], solid.top[0] - solid.bottom),
        ([-slope / length, 1.0 / length, 0.0], 0.0),
    ];
    Convex { origin, planes }
}

#[test]
fn sight_on_a_mesh_is_exact() {
    for_seeds(6, |seed| {
        let (dice, search) = (&mut Dice(seed), &mut Search::default());
        let solids = estate(dice);
        let mut scene = Scene::new(dice, solids);
        scene.is_of_parts = seed % 3 == 2;
        let world = scene.bake(LATTICES[seed as usize % 2], &human()).world;
        let (solids, mut clear) = (Vec::from_iter(scene.solids.iter().map(convex)), 0);
        for _ in 0..600 {
            let line = [0; 2].map(|_| [10.0, 3.0, 10.0].map(|most| between(dice, 0.0, most)));
            let meets = |line, grown| solids.iter().any(|solid| solid.meets(line, grown));
            if line.iter().any(|&end| meets([end; 2], 0.01))
                || meets(line, 0.002) != meets(line, -0.002)
            {
                continue;
            }
            let [a, b] = line.map(|end| scene.to_world(end));
            assert_eq!(world.is_line_clear(a, b, search), Ok(!meets(line, 0.0)), "{line:?}");
            clear += usize::from(!meets(line, 0.0));
        }
        assert!(clear > 30);
    });
}

#[test]
fn sight_crosses_a_table_and_a_hole_that_is_dug_and_stops_at_a_shut_door() {
    for_seeds(4, |seed| {
        let (dice, search, mut solids) =
            (&mut Dice(seed), &mut Search::default(), doorway(1.2, 0.2));
        solids.push(Solid::new([1.0, 2.0], [-2.2, 2.2], [0.0, 1.0]));
        let scene = Scene::new(dice, solids);
        let (mut world, at) =
            (scene.bake(LATTICES[seed as usize % 2], &human()).world, |it| scene.to_world(it));
        let mut sees = |world: &wayworld::Navigator, z| {
            world.can_see(Walker::default(), at([-2.0, 0.0, z]), at([3.0, 0.0, z]), search).unwrap()
        };
        assert!(sees(&world, 0.0) && !sees(&world, 1.6));
        let door =
            Door::at([at([0.1, 0.0, 0.0]).map(|v| v - 0.3), at([0.1, 1.8, 0.0]).map(|v| v + 0.3)]);
        let door = world.add_door(door).unwrap();
        assert!(sees(&world, 0.0));
        world.set_door(door, DoorState::Closed).unwrap();
        assert!(!sees(&world, 0.0));
        let voxel = world.terrain().info().voxel_size();
        let [min, max] =
            [-0.4, 0.4].map(|by| at([0.1, 1.6, 1.6]).map(|v| ((v + by) / voxel).floor() as i32));
        world.edit(Edit::dig(min, max)).unwrap();
        assert!(sees(&world, 1.6) && !sees(&world, -1.6));
        world.edit(Edit::fill(min, max, MaterialId::WALL)).unwrap();
        assert!(!sees(&world, 1.6));
    });
}

#[test]
fn a_body_that_wanders_keeps_to_where_it_fits_and_knows_its_walls_and_floor() {
    for_seeds(6, |seed| {
        let (dice, search, walker) = (&mut Dice(seed), &mut Search::default(), Walker::default());
        let solids = estate(dice);
        let scene = Scene::new(dice, solids);
        let lattice = LATTICES[seed as usize % 2];
        let world = scene.bake(lattice, &human()).world;
        let (ground, cell) = (Ground::new(&scene.solids, 10.0), world.grid().cell());
        // Where a ramp's side is about as high as the body climbs, either answer is right.
        let (fits, is_roomy) = (ground.fits(0.22, 0.55), ground.fits(0.3 + 1.5 * cell, 0.35));
        let holds = |mask: &[bool], [x, y, z]: [f64; 3], (sin, cos): (f64, f64), by: f64| {
            let point = scene.to_scene([x + cos * by, y, z + sin * by]).map(|v| v.clamp(0.0, 9.9));
            mask[ground.index(point)]
        };
        for _ in 0..25 {
            let start = ground.point(ground.index([0; 3].map(|_| between(dice, 0.5, 9.5))));
            if !is_roomy[ground.index(start)] {
                continue;
            }
            let (mut at, heading @ (sin, cos)) =
                (scene.to_world(start), between(dice, 0.0, TAU).sin_cos());
            for _ in 0..40 {
                let to = [at[0] + 0.08 * cos, at[1], at[2] + 0.08 * sin];
                let end = world.move_along_surface(walker, at, to, search).unwrap();
                let (moved, is_free) =
                    ((end[0] - at[0]).hypot(end[2] - at[2]), holds(&is_roomy, at, heading, 0.08));
                assert!(moved < 0.17 && holds(&fits, end, heading, 0.0), "from {at:?} to {end:?}");
                assert!(
                    !is_free || (end[0] - to[0]).hypot(end[2] - to[2]) < 1e-6,
                    "{at:?} is stuck"
                );
                at = end;
                // Beside a riser, the floor may be that of the next tread.
                let (here, floor) = (scene.to_scene(at), |it| ground.point(ground.index(it))[1]);
                let around = |cells: f64| {
                    [[0.0, 0.0], [1.0, 1.0], [-1.0, 1.0], [1.0, -1.0], [-1.0, -1.0]].map(
                        |[x, z]| {
                            floor(
                                [here[0] + x * cells * cell, 0.0, here[2] + z * cells * cell]
                                    .map(|v| v.clamp(0.0, 9.9)),
                            )
                        },
                    )
                };
                let (near, wide) = (around(1.5), around(3.0));
                // A hexagon has the highest floor of the square under its centre, which reaches
                // two cells from the hexagon's far corner.
                let higher = if lattice == Lattice::Hex { around(2.0) } else { near };
                assert!(
                    near.iter().any(|it| here[1] >= it - 0.03)
                        && near.iter().chain(&higher).any(|it| here[1] <= it + 0.03),
                    "{here:?}: {near:?}"
                );
                let is_level = near.iter().chain(&wide).all(|&it| it == near[0]);
                assert!(!is_level || (here[1] - near[0]).abs() < 0.02, "{here:?}");

                let wall = world.nearest_wall(walker, at, 9.0, search).unwrap().unwrap();
                assert!(
                    (0..16).all(|turn| holds(
                        &fits,
                        at,
                        (f64::from(turn) * TAU / 16.0).sin_cos(),
                        wall.distance
                    )),
                    "{wall:?} at {here:?}"
                );
                assert!(
                    !holds(&is_roomy, at, (wall.direction[2], wall.direction[0]), wall.distance),
                    "{wall:?} at {here:?}"
                );
            }
        }
    });
}

#[test]
fn a_body_slides_along_a_slanting_wall_and_stands_beside_a_building() {
    for_seeds(8, |seed| {
        let (dice, search, walker) = (&mut Dice(seed), &mut Search::default(), Walker::default());
        let solids = vec![
            Solid::new([0.0, 20.0], [0.0, 9.0], [-0.2, 0.0]),
            Solid::new([0.0, 20.0], [0.0, 1.0], [0.0, 3.0]),
        ];
        let scene = Scene::new(dice, solids);
        let (mut world, mut at) =
            (scene.bake(LATTICES[seed as usize % 2], &human()).world, [1.0, 0.0, 1.6]);
        for _ in 0..400 {
            let [from, to] = [at, [at[0] + 0.03, 0.0, at[2] - 0.03]].map(|it| scene.to_world(it));
            at = scene.to_scene(world.move_along_surface(walker, from, to, search).unwrap());
        }
        assert!((12.0..14.0).contains(&at[0]) && (1.25..1.5).contains(&at[2]), "{at:?}");

        let ([x, y, z], mut path) = (scene.to_world([5.0, 0.0, 5.0]), Path::default());
        world.add_obstacle(Obstacle::cuboid([3.0, 6.0, 2.0]).at([x, y, z])).unwrap();
        let goal = Goal::beside([[x - 1.5, y, z - 1.0], [x + 1.5, y + 3.0, z + 1.0]]);
        assert_eq!(
            world.find_path(&Request::new(scene.to_world(at), goal), search, &mut path),
            Ok(Outcome::Found)
        );
        let end = path.corners()[path.corners().len() - 1];
        let gap = ((end[0] - x).abs() - 1.5).max(0.0).hypot(((end[2] - z).abs() - 1.0).max(0.0));
        assert!((0.29..0.3 + 2.5 * world.grid().cell()).contains(&gap), "{gap}");
        let wall = Request::new(end, Goal::adjacent(scene.to_world([9.0, 0.5, 1.0])));
        assert_eq!(world.find_path(&wall, search, &mut path), Ok(Outcome::Found));
    });
}
