use std::f32::consts::FRAC_PI_2;

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Quat};
use bevy_transform::prelude::*;
use wayworld::LiveState;
use wayworld::graph::{Obstacle, ObstacleId};
use wayworld::search::{Outcome, Request};
use wayworld::world::Save;
use wayworld_bevy::*;

use crate::game::{Game, ROOMS, at, level};

/// Whether there is a way from one room to the other, after a tick.
fn is_open(game: &mut Game) -> bool {
    let find = |mut routes: Routes| {
        routes.find(&Request::new([0, 0, 1], [6, 0, 1])).unwrap().outcome() == Outcome::Found
    };
    game.run(1);
    game.run_system_cached(find).unwrap()
}

/// Its entity is at its foot.
fn barrel() -> NavObstacle {
    NavObstacle(Obstacle::cylinder(0.4, 2.0).at([0.0, 1.0, 0.0]))
}

#[test]
fn every_shape_follows_its_entity_and_leaves_the_land_clean() {
    let fin = [[0.0, 0.0, -0.4], [0.0, 0.0, 0.4], [0.0, 2.0, 0.0]];
    let shapes = [
        Obstacle::cuboid([0.8, 4.0, 0.8]),
        barrel().0,
        Obstacle::convex(fin),
        Obstacle::mesh(fin, [[0, 1, 2]]),
    ];
    let mut game = Game::new(level(ROOMS));
    for shape in shapes {
        let entity = game.add((NavObstacle(shape), at(3, 1)));
        assert!(!is_open(&mut game));
        let id: ObstacleId = game.wayworld().id_of(entity).unwrap();
        game.entity_mut(entity).insert(at(1, 0));
        assert!(is_open(&mut game));
        game.entity_mut(entity).insert(at(3, 1));
        assert!(!is_open(&mut game));
        assert_eq!(game.wayworld().entity_of(id), Some(entity));
        game.despawn(entity);
        assert!(is_open(&mut game));
        assert_eq!(game.wayworld().live_state(), LiveState::default());
    }
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn an_obstacle_follows_its_parent_its_shape_and_the_origin() {
    let mut game = Game::new(level(ROOMS));
    let hinge = game.add(at(1, 1));
    let arm = game.add((barrel(), Transform::from_xyz(2.0, 0.0, 0.0), ChildOf(hinge)));
    assert!(!is_open(&mut game));
    game.get_mut::<Transform>(hinge).unwrap().rotation = Quat::from_rotation_y(FRAC_PI_2);
    // A child's transform follows at the end of the frame.
    game.run(1);
    assert!(is_open(&mut game));
    game.entity_mut(arm).insert(NavObstacle(Obstacle::cuboid([9.0, 4.0, 0.5])));
    assert!(!is_open(&mut game));
    game.wayworld_mut().set_origin(DVec3::X * 20.0).unwrap();
    game.run(1);
    assert!(is_open(&mut game));
}

#[test]
fn a_saved_obstacle_comes_back_with_its_entity() {
    let (mut first, mut second) = (Game::new(level(ROOMS)), Game::empty());
    first.add((barrel(), at(3, 1).with_rotation(Quat::from_rotation_y(0.3))));
    let saved = Save::from_bytes(&save(&mut first).unwrap().to_bytes().unwrap()).unwrap();
    second.insert_resource(Wayworld::restore(level(ROOMS), &saved).unwrap());
    assert!(!is_open(&mut first) && !is_open(&mut second));
    assert_eq!(first.wayworld().state_hash(), second.wayworld().state_hash());

    let [entity] = second.all::<NavObstacle>()[..] else { panic!("there is one obstacle") };
    assert_eq!(second.get::<NavObstacle>(entity), Some(&barrel()));
    second.entity_mut(entity).insert(at(1, 0));
    assert!(is_open(&mut second));
}
