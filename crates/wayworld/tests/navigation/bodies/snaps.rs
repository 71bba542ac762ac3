//! Which node a point stands for.

use wayworld::Navigator;
use wayworld::bake::BakeSettings;
use wayworld::search::{Ray, Walker};
use wayworld::terrain::{MaterialId, Mesh, MeshSettings, Palette};

use super::scene::{LATTICES, Scene, Solid, between, human};
use crate::harness::{Dice, for_seeds};

const GROUND: Solid = Solid { x: [-4.0, 4.0], z: [-4.0, 4.0], bottom: -0.2, top: [0.0; 2] };

#[test]
fn a_point_in_a_nook_stays_on_its_side_of_a_thin_wall() {
    for_seeds(16, |seed| {
        let dice = &mut Dice(seed);
        // The nook is between two cabinets, and the other side of the wall is nearer than its mouth.
        let wall = Solid::new([0.0, 0.0], [-4.0, 4.0], [0.0, 2.5]);
        let cabinets =
            [[-1.0, -0.25], [0.25, 1.0]].map(|z| Solid::new([-0.55, 0.0], z, [0.0, 2.0]));
        let scene = Scene::new(dice, [&[GROUND, wall][..], &cabinets].concat());
        let baked = scene.bake(LATTICES[seed as usize % 2], &human());
        for _ in 0..20 {
            let [x, y, _] = baked.snap([between(dice, -0.15, -0.03), 0.0, 0.0]).unwrap();
            assert!(x < -0.55 && y.abs() < 0.02, "it went to {x}, {y}");
            let side = dice.pick(&[-1.0, 1.0]);
            let [x, ..] = baked.snap([side * 0.02, between(dice, 0.0, 2.0), 2.5]).unwrap();
            assert!((0.3..0.55).contains(&(x * side)), "it went to {x}");
        }
    });
}

#[test]
fn a_ray_stops_a_radius_from_a_wall_and_is_clear_going_away() {
    for_seeds(16, |seed| {
        let dice = &mut Dice(seed);
        let scene = Scene::new(dice, vec![GROUND, Solid::new([0.0, 0.1], [-4.0, 4.0], [0.0, 2.5])]);
        let world = scene.bake(LATTICES[seed as usize % 2], &human()).world;
        let cast = |from, to| world.cast_ray(Walker::default(), from, to).unwrap();
        for _ in 0..40 {
            let from = scene.to_world([between(dice, -3.0, -1.0), 0.0, between(dice, -3.0, 3.0)]);
            let to = scene.to_world([1.0, 0.0, between(dice, -3.0, 3.0)]);
            let Ray::Stopped { point, .. } = cast(from, to) else { panic!("it passes the wall") };
            let [x, _, z] = scene.to_scene(point);
            assert!((x + 0.3).abs() < world.grid().cell() / 2.0, "it stops at {x}");
            let [a, b] = [point, to].map(|end| [end[0] - from[0], end[2] - from[2]]);
            assert!((a[0] * b[1] - a[1] * b[0]).abs() < 1e-6, "it stops off its line");
            // The ground's edge would stop it too.
            let away = scene.to_world([-2.0, 0.0, (z + between(dice, -1.0, 1.0)).clamp(-3.5, 3.5)]);
            assert!(matches!(cast(point, away), Ray::Clear { .. }), "{point:?} to {away:?}");
        }
    });
}

#[test]
fn a_point_stays_on_its_own_storey_and_back_from_a_ledge() {
    for_seeds(8, |seed| {
        let dice = &mut Dice(seed);
        let balcony = Solid::new([-4.0, 0.0], [-4.0, 4.0], [2.3, 2.5]);
        let cabinet = Solid::new([-2.5, -2.0], [-1.0, 1.0], [0.0, 2.0]);
        let scene = Scene::new(dice, vec![GROUND, balcony, cabinet]);
        let baked = scene.bake(LATTICES[seed as usize % 2], &human());
        for (point, floor) in
            [([-1.95, 0.0], 0.0), ([-1.95, 1.9], 0.0), ([-1.95, 2.45], 2.5), ([0.05, 2.5], 2.5)]
        {
            let [x, y, _] = baked.snap([point[0], point[1], 0.0]).unwrap();
            assert!((y - floor).abs() < 0.02, "{point:?} went to height {y}");
            assert!(if floor == 0.0 { x >= -1.7 } else { x <= -0.3 }, "{point:?} went to {x}");
        }
    });
}

#[test]
fn nobody_stands_inside_a_closed_box_but_a_hollow_one_is_a_room() {
    for_seeds(8, |seed| {
        let dice = &mut Dice(seed);
        let bottom = dice.pick(&[0.0, -0.1, -1.0]);
        let block = Solid::new([-2.0, 2.0], [-2.0, 2.0], [bottom, 3.0]);
        // With its ends exchanged, a box faces inward.
        let hollow = Solid::new([1.8, -1.8], [-1.8, 1.8], [0.0, 2.8]);
        let slab = Solid::new([-4.0, 4.0], [-4.0, 4.0], [-0.5, 0.0]);
        for (solids, is_room) in [
            (vec![GROUND, block], false),
            (vec![slab, hollow], true),
            (vec![Solid { bottom: -0.2, ..block }, hollow], true),
        ] {
            let scene = Scene::new(dice, solids);
            let baked = scene.bake(LATTICES[seed as usize % 2], &human());
            assert_eq!(baked.snap([0.0; 3]).is_some(), is_room, "{:?}", scene.solids);
        }
    });
}

#[test]
fn a_floor_that_faces_down_under_a_roof_encloses_nothing() {
    let mut mesh = Mesh::new(Palette::default(), &MeshSettings::default()).unwrap();
    for (y, indices) in [(0.0, [0, 2, 1, 0, 3, 2]), (3.0, [0, 1, 2, 0, 2, 3])] {
        let corners = [[0.0, y, 0.0], [0.0, y, 4.0], [4.0, y, 4.0], [4.0, y, 0.0]];
        mesh.add_indexed(&corners, &indices, MaterialId::GROUND).unwrap();
    }
    let world = Navigator::bake(mesh, &BakeSettings::default()).unwrap();
    assert_eq!(world.bake_settings().bodies()[0].radius(), 0.3);
    assert_eq!(world.snap(Walker::default(), [2.0, 0.0, 2.0]).unwrap().map(|at| at.y), Some(0));
}
