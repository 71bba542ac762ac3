//! Doors and links that follow their entities.

use std::f32::consts::FRAC_PI_2;

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Quat, Vec3};
use bevy_transform::prelude::*;
use wayworld::Edit;
use wayworld::graph::{Door, DoorId, DoorState, LinkId, LinkKind};
use wayworld::terrain::MaterialId;
use wayworld_bevy::*;

use crate::game::{GAP, Game, ROOMS, at, level};

fn is_open(game: &mut Game) -> bool {
    game.has_way([0.5, 0.0, 1.5], [6.5, 0.0, 1.5])
}

#[test]
fn a_door_moves_and_turns_with_its_entity_and_its_parent() {
    let mut game = Game::new(level(&["......."; 3]));
    let wall = game.add(at(3, 1));
    let gate = NavDoor::cuboid(2.9, 2.0, 0.1).with_state(DoorState::Closed);
    let gate = game.add((gate, Transform::default(), ChildOf(wall)));
    assert!(is_open(&mut game));
    game.get_mut::<Transform>(wall).unwrap().rotation = Quat::from_rotation_y(FRAC_PI_2);
    game.run(1);
    assert!(!is_open(&mut game));

    let id: Option<DoorId> = game.wayworld().id_of(gate);
    game.get_mut::<Transform>(gate).unwrap().translation.z += 0.1;
    assert!(!is_open(&mut game));
    assert_eq!(game.wayworld().id_of(gate), id);
    game.get_mut::<Transform>(gate).unwrap().translation.x += 1.0;
    assert!(is_open(&mut game));
    assert_eq!(game.wayworld().live_state().doors().count(), 1);
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn a_door_of_places_ignores_its_transform_and_one_of_a_point_keeps_its_id() {
    let mut game = Game::new(level(ROOMS));
    let fixed = game.add((NavDoor(Door::at(GAP).with_state(DoorState::Closed)), at(20, 20)));
    assert!(!is_open(&mut game));
    game.entity_mut(fixed).insert((NavDoor(Door::at([0.0; 3])), at(3, 1)));
    assert!(is_open(&mut game));
    let id: Option<DoorId> = game.wayworld().id_of(fixed);
    game.get_mut::<NavDoor>(fixed).unwrap().set_state(DoorState::Closed);
    assert!(!is_open(&mut game));
    assert_eq!(game.wayworld().id_of(fixed), id);
    game.wayworld_mut().set_origin(DVec3::NEG_X * 3.0 + DVec3::Z).unwrap();
    game.run(1);
    assert!(is_open(&mut game));
}

#[test]
fn a_link_follows_its_entity_and_the_floor_and_comes_back_from_a_save() {
    let rows = &["...#..."; 3];
    let mut game = Game::new(level(rows));
    let plank = NavLink::between(LinkKind::Jump, Vec3::NEG_X, Vec3::X);
    let entity = game.add((plank, at(1, 1)));
    assert!(!is_open(&mut game));
    game.entity_mut(entity).insert(at(3, 1));
    assert!(is_open(&mut game));

    game.wayworld_mut().edit(Edit::fill([4, 0, 1], [4, 0, 1], MaterialId::GROUND)).unwrap();
    game.run(2);
    let id: LinkId = game.wayworld().id_of(entity).unwrap();
    assert_eq!(game.wayworld().link(id).unwrap().to(), [4, 1, 1].into());

    let mut second = Game::empty();
    second.insert_resource(Wayworld::restore(level(rows), &save(&mut game).unwrap()).unwrap());
    assert!(is_open(&mut second));
    let entity = second.wayworld().entity_of(id).unwrap();
    second.entity_mut(entity).insert(at(1, 1));
    assert!(!is_open(&mut second));
}

#[test]
fn a_door_that_is_removed_by_id_leaves_its_entity() {
    let mut game = Game::new(level(ROOMS));
    let door = game.add(NavDoor(Door::at(GAP)));
    game.run(1);
    let id = game.wayworld().id_of(door).unwrap();
    game.wayworld_mut().remove_door(id).unwrap();
    game.run(2);
    assert!(!game.entity(door).contains::<NavDoor>());
    assert_eq!(game.heard::<Failure>(), []);
}
