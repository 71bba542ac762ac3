use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{Fixed, Time, TimeUpdateStrategy};
use bevy_transform::prelude::*;
use wayworld::crowd::{AgentEventKind, Occupant, Status};
use wayworld_bevy::*;

use crate::game::{Game, ROOMS, at, level};

const CORRIDOR: &[&str] = &["...................."];

#[test]
fn an_agent_walks_to_its_goal_facing_forward_and_says_so_once() {
    let mut game = Game::new(level(CORRIDOR));
    let agent = game.add((at(0, 0), NavGoal::to([5, 0, 0])));
    game.run(5);
    assert!(game.state(agent).is_moving() && game.state(agent).status() == Status::Walking);
    game.finish_goal(agent);
    game.run(3);
    assert_eq!(game.point(agent), at(5, 0).translation);
    assert!(game.get::<Transform>(agent).unwrap().forward().abs_diff_eq(Vec3::X, 1e-5));
    assert!(!game.state(agent).is_moving());
    let heard = game.heard::<AgentMessage>();
    let heard = Vec::from_iter(heard.iter().map(|it| (it.entity, it.kind, it.place)));
    assert_eq!(heard, [(agent, AgentEventKind::Arrived, [5, 0, 0].into())]);
}

#[test]
fn an_observer_can_give_the_next_goal_or_despawn_the_agent() {
    let mut game = Game::new(level(CORRIDOR));
    let agent = game.add((at(0, 0), NavGoal::Closest(Vec3::new(3.2, 0.7, 0.9))));
    game.entity_mut(agent).observe(|event: On<AgentMessage>, mut commands: Commands| {
        match event.place.x {
            3 => _ = commands.entity(event.entity).insert(NavGoal::to([1, 0, 0])),
            _ => commands.entity(event.entity).despawn(),
        }
    });
    game.until(|game| game.get_entity(agent).is_err());
    game.run(1);
    assert_eq!(Vec::from_iter(game.heard::<AgentMessage>().iter().map(|it| it.place.x)), [3, 1]);
    assert_eq!(game.wayworld().crowd().agents().count(), 0);
}

#[test]
fn motion_is_even_at_any_frame_rate_and_the_fixed_rate_barely_moves() {
    for frame_ms in [7, 31, 120] {
        let mut game = Game::new(level(CORRIDOR));
        game.insert_resource(Time::<Fixed>::default());
        game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(frame_ms)));
        let agent = game.add((at(0, 0), NavGoal::to([19, 0, 0])));
        game.until(|game| game.point(agent).x > 2.0);
        assert_eq!(game.resource::<Time<Fixed>>().timestep(), Duration::from_secs_f64(1.0 / 60.0));
        for _ in 0..25 {
            let before = game.point(agent).x;
            game.run(1);
            let speed = (game.point(agent).x - before) * 1000.0 / frame_ms as f32;
            assert!((speed - 4.0).abs() < 0.01, "{speed} at {frame_ms} ms");
        }
    }
}

#[test]
fn an_agent_at_rest_is_not_written_to() {
    let mut game = Game::new(level(ROOMS));
    let facing = Quat::from_rotation_y(1.0);
    let agent = game.add((at(1, 1).with_rotation(facing), NavAgent::default()));
    let stamps = |game: &Game| {
        let agent = game.entity(agent);
        let state = agent.get_ref::<AgentState>().unwrap().last_changed();
        (agent.get_ref::<Transform>().unwrap().last_changed(), state)
    };
    game.run(3);
    let before = stamps(&game);
    game.run(5);
    assert_eq!(stamps(&game), before);
    assert_eq!(game.get::<Transform>(agent).unwrap().rotation, facing);
}

#[test]
fn the_same_goal_again_costs_no_search_and_removing_it_stops_the_agent() {
    let mut game = Game::new(level(CORRIDOR));
    let agent = game.add((at(0, 0), NavGoal::to([19, 0, 0])));
    for _ in 0..10 {
        game.run(1);
        game.entity_mut(agent).insert(NavGoal::to([19, 0, 0]));
    }
    assert_eq!(game.wayworld().crowd().stats().searches, 1);
    game.entity_mut(agent).remove::<NavGoal>();
    game.run(100);
    assert!(game.point(agent).x < 5.0 && game.state(agent).status() == Status::Idle);
}

#[test]
fn a_change_of_speed_or_a_teleport_keeps_the_agent_and_its_goal() {
    let mut game = Game::new(level(CORRIDOR));
    let agent = game.add((at(0, 0), NavGoal::to([10, 0, 0])));
    game.run(2);
    let id = game.wayworld().agent(agent).unwrap().id();
    game.get_mut::<NavAgent>(agent).unwrap().speed = Some(10.0);
    game.wayworld_mut().teleport(agent, at(19, 0).translation).unwrap();
    game.run(2);
    assert!(game.point(agent).x > 17.0);
    assert_eq!(game.wayworld().crowd().agent(id).unwrap().speed(), 10.0);
    game.finish_goal(agent);
    assert_eq!(game.state(agent).place(), Some([10, 0, 0].into()));
}

#[test]
fn removals_are_not_forgotten_in_frames_without_a_tick() {
    let mut game = Game::new(level(ROOMS));
    let [gone, plain] = [0, 1].map(|x| game.add((at(x, 0), NavAgent::default())));
    game.run(1);
    assert_eq!(game.wayworld().crowd().agents().count(), 2);
    game.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(1)));
    game.despawn(gone);
    game.entity_mut(plain).remove::<NavAgent>();
    game.run(60);
    assert_eq!(game.wayworld().crowd().agents().count(), 0);
    assert!(game.get::<AgentState>(plain).is_none());
}

#[test]
fn an_agent_under_a_parent_walks_in_the_worlds_coordinates() {
    let mut game = Game::new(level(CORRIDOR));
    let parent = game.add(Transform::from_xyz(10.0, 0.0, 0.0).with_scale(Vec3::splat(2.0)));
    let agent = game.add((Transform::from_xyz(1.25, 0.0, 0.25), NavGoal::Hold, ChildOf(parent)));
    game.run(2);
    assert_eq!(game.state(agent).place(), Some([12, 0, 0].into()));
    game.entity_mut(agent).insert(NavGoal::to([8, 0, 0]));
    game.finish_goal(agent);
    game.run(2);
    assert_eq!(game.point(agent), at(8, 0).translation);
}

#[test]
fn an_agent_follows_an_entity_that_the_game_moves() {
    let mut game = Game::new(level(CORRIDOR));
    let player = game.add((at(8, 0), NavOccupant));
    let dog = game.add((at(0, 0), NavGoal::Follow(player, 1.0)));
    game.until(|game| game.point(dog).x == 7.5);
    game.entity_mut(player).insert(at(16, 0));
    game.until(|game| game.point(dog).x == 15.5);
    let id: Occupant = game.wayworld().id_of(player).unwrap();
    game.despawn(player);
    game.run(1);
    assert_eq!(game.wayworld().crowd().occupancy().place_of(id), None);
}

#[test]
fn bad_components_fail_once_and_work_when_mended() {
    let mut game = Game::new(level(ROOMS));
    let slow = game.add((at(0, 0), NavAgent::default().with_speed(-1.0)));
    let lost = game.add((Transform::from_xyz(f32::NAN, 0.0, 0.0), NavAgent::default()));
    let far = game.add((at(1, 1), NavGoal::Closest(Vec3::INFINITY)));
    let lonely = game.add((at(2, 2), NavGoal::Follow(slow, 2.0)));
    let blind = game.add(Watcher::Camera(0));
    let flat = game.add((Watcher::default(), Lens(Some(bevy_math::Mat4::ZERO))));
    game.run(10);
    let failures = game.heard::<Failure>();
    let about = |entity| Vec::from_iter(failures.iter().filter(|it| it.entity == Some(entity)));
    for entity in [slow, lost, far, lonely] {
        assert_eq!(about(entity).len(), 1, "{failures:?}");
    }
    assert!(about(slow)[0].error.to_string().starts_with("NavAgent: a speed of -1"));
    assert!(about(blind)[0].error.to_string().starts_with("Watcher: the radius is 0"));
    assert!(about(flat)[0].error.to_string().contains("matrix"));
    assert!(game.all::<NavGoal>().is_empty());

    game.get_mut::<NavAgent>(slow).unwrap().speed = Some(2.0);
    game.run(5);
    assert_eq!(game.state(slow).place(), Some([0, 0, 0].into()));
    assert_eq!(game.heard::<Failure>(), []);
}
