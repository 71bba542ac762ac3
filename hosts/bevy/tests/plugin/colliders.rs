//! Worlds that are baked from Avian's colliders.

use avian3d::prelude::*;
use bevy::prelude::*;
use wayworld_bevy::*;

use crate::surfaces::{has_floor, slab, stage};

#[test]
fn a_collider_is_baked_again_as_it_moves_scales_and_changes() {
    let mut game = stage();
    let root = game.add(NavSurface::default());
    let mut collider = Collider::cuboid(1.0, 1.0, 1.0);
    // Avian copies the entity's scale into the collider, and it must count only once.
    collider.set_scale(Vec3::splat(2.0), 8);
    let at = Transform::from_xyz(5.0, 0.0, 5.0).with_scale(Vec3::splat(2.0));
    let block = game.add((collider, at, ChildOf(root)));
    assert!(has_floor(&mut game, [5.0, 1.0, 5.0]));
    game.get_mut::<Transform>(block).unwrap().translation.x = 9.0;
    assert!(has_floor(&mut game, [9.0, 1.0, 5.0]) && !has_floor(&mut game, [5.0, 1.0, 5.0]));

    let raised = vec![(Vec3::Y, Quat::IDENTITY, Collider::cylinder(1.0, 1.0))];
    *game.get_mut::<Collider>(block).unwrap() = Collider::compound(raised);
    assert!(has_floor(&mut game, [9.0, 3.0, 5.0]));
    game.entity_mut(block).insert(Collider::heightfield(vec![vec![1.0; 3]; 3], Vec3::ONE));
    assert!(has_floor(&mut game, [9.0, 2.0, 5.0]));
    game.entity_mut(block).insert(ColliderDisabled);
    assert!(!has_floor(&mut game, [9.0, 2.0, 5.0]));
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn a_collider_stands_in_for_its_mesh_and_a_sensor_is_no_floor() {
    let mut game = stage();
    let [on_mesh, on_collider] = [[5.0, 0.0, 5.0], [5.0, 0.9, 5.0]];
    let mesh = slab(&mut game, 2.0, [5.0, 0.0, 5.0]);
    let block = game.add((NavSurface::default(), mesh, Collider::cuboid(2.0, 2.0, 2.0)));
    assert!(has_floor(&mut game, on_collider));
    game.entity_mut(block).insert(Sensor);
    assert!(!has_floor(&mut game, on_collider) && !has_floor(&mut game, on_mesh));
    game.entity_mut(block).insert(NavSurface::default().with_source(SurfaceSource::Mesh));
    assert!(has_floor(&mut game, on_mesh));
    game.entity_mut(block).remove::<(Sensor, Collider)>();
    game.entity_mut(block).insert(NavSurface::default().with_source(SurfaceSource::Collider));
    assert!(!has_floor(&mut game, on_mesh));

    game.entity_mut(block).insert(Collider::half_space(Vec3::Y));
    game.run(3);
    let [failure] = &game.heard::<Failure>()[..] else { panic!("a half-space has no end") };
    assert!(failure.error.to_string().contains("HalfSpace"));
}
