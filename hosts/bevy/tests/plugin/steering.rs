//! Agents that steer, are driven, march in groups, jump and climb.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_transform::prelude::*;
use wayworld::Edit;
use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{AgentEventKind, Formation, GroupOrder, Movement, Status};
use wayworld::graph::{Link, LinkKind, Obstacle};
use wayworld::search::Used;
use wayworld::terrain::{MaterialId, TileMap};
use wayworld_bevy::*;

use crate::game::{Game, at, level};

const YARD: &[&str] = &["...................."; 9];

fn steering() -> NavAgent {
    NavAgent::default().with_movement(Movement::Steering)
}

fn motion(game: &Game, entity: Entity) -> AgentMotion {
    *game.get(entity).unwrap()
}

#[test]
fn a_steering_agent_shows_its_velocity_and_facing() {
    let mut game = Game::new(level(YARD));
    let agent = steering().with_speed(2.0).with_acceleration(1.0).with_base_offset(0.9);
    let agent = game.add((agent, Transform::from_xyz(0.5, 0.9, 4.5), NavGoal::to([19, 0, 4])));
    game.run(20);
    assert!((0.5..1.1).contains(&motion(&game, agent).velocity.x));
    game.run(40);
    assert!(motion(&game, agent).velocity.abs_diff_eq(Vec3::X * 2.0, 0.01));
    assert!(motion(&game, agent).facing.abs_diff_eq(Vec3::X, 0.01));
    assert!(game.get::<Transform>(agent).unwrap().forward().abs_diff_eq(Vec3::X, 0.01));
    game.finish_goal(agent);
    game.run(5);
    assert!(game.point(agent).abs_diff_eq(Vec3::new(19.5, 0.9, 4.5), 0.01));
    assert_eq!(motion(&game, agent).velocity, Vec3::ZERO);
}

#[test]
fn a_player_keeps_a_velocity_and_slides_along_the_edge() {
    let mut game = Game::new(level(YARD));
    let player = game.add((steering(), at(0, 1), NavGoal::Move(Vec3::new(2.0, 0.0, -2.0))));
    let stepper = game.add((at(0, 8), NavGoal::Move(Vec3::X)));
    game.run(60);
    assert!(game.point(player).x > 4.0 && (0.0..1.0).contains(&game.point(player).z));
    assert_eq!(game.heard::<Failure>()[0].entity, Some(stepper));
}

#[test]
fn a_change_of_movement_keeps_the_spot_the_goal_and_the_followers() {
    let mut game = Game::new(level(YARD));
    let leader =
        game.add((NavAgent::default().with_priority(7), at(3, 4), NavGoal::to([19, 0, 4])));
    let dog = game.add((at(0, 0), NavGoal::Follow(leader, 2.0)));
    game.run(20);
    let before = game.point(leader);
    game.get_mut::<NavAgent>(leader).unwrap().movement = Movement::Steering;
    game.run(1);
    assert!(game.point(leader).distance(before) < 0.5);
    let agent = game.wayworld().agent(leader).unwrap();
    assert_eq!((agent.movement(), agent.priority()), (Movement::Steering, 7));
    game.finish_goal(leader);
    game.until(|game| game.point(dog).distance(game.point(leader)) <= 2.1);
    assert_eq!(game.wayworld().crowd().agents().count(), 2);
}

#[test]
fn a_driven_agent_goes_only_where_the_game_moves_it_except_over_a_link() {
    let mut game = Game::new(level(&["....#...."]));
    game.add(NavLink(Link::new(LinkKind::Jump, [3, 0, 0], [5, 0, 0]).with_finish_by_game(true)));
    let agent = NavAgent::default().with_movement(Movement::Driven);
    let agent = game.add((agent, at(0, 0), NavGoal::to([8, 0, 0])));
    game.run(20);
    assert_eq!(game.get::<Transform>(agent), Some(&at(0, 0)));
    assert!(motion(&game, agent).velocity.x > 1.0);

    let physics = |game: &mut Game| {
        let step = motion(game, agent).velocity / 20.0;
        if game.state(agent).crossing().is_none() {
            game.get_mut::<Transform>(agent).unwrap().translation += step;
        }
    };
    game.until(|game| {
        physics(game);
        game.point(agent).x > 5.4
    });
    game.run(20);
    assert!(matches!(game.state(agent).crossing(), Some(Used::Link(_))));
    game.wayworld_mut().finish_link(agent).unwrap();
    game.until(|game| {
        physics(game);
        game.state(agent).status() == Status::Idle
    });
    assert!(game.point(agent).distance(at(8, 0).translation) < 0.3);
    assert_eq!(game.heard::<Failure>(), []);
}

#[test]
fn those_with_an_equal_order_form_up_as_a_group_even_across_a_save() {
    let mut game = Game::new(level(YARD));
    let order = GroupOrder::to([15.5, 0.0, 4.5]).with_formation(Formation::Line);
    let order = order.with_spacing(2.0).with_heading(std::f32::consts::FRAC_PI_2);
    let squad = [3, 4, 5].map(|z| game.add((steering(), at(0, z), NavGoal::Group(order))));
    let refused = game.add((at(0, 8), NavGoal::Group(order.with_spacing(-1.0))));
    game.run(10);
    assert_eq!(game.heard::<Failure>()[0].entity, Some(refused));
    assert!(game.get::<NavGoal>(refused).is_none());
    let saved = save(&mut game).unwrap();
    game.insert_resource(Wayworld::restore(level(YARD), &saved).unwrap());
    squad.into_iter().for_each(|member| game.finish_goal(member));
    game.run(5);
    for (member, z) in squad.into_iter().zip([2, 4, 6]) {
        assert!(game.point(member).distance(at(15, z).translation) < 0.1, "{}", game.point(member));
    }
}

#[test]
fn jumps_and_ladders_are_messages_and_states() {
    let goat = Body::new("goat").with_jump(2.0).with_ladders(true);
    let level = TileMap::from_rows(&[".........."]).unwrap();
    let builder = wayworld::World::builder_for(level, &BakeSettings::default().with_body(goat));
    let mut game = Game::new(builder.with_all_loaded());
    game.wayworld_mut().edit(Edit::dig([2, -1, 0], [3, -1, 0])).unwrap();
    game.wayworld_mut().edit(Edit::fill([8, 0, 0], [9, 5, 0], MaterialId::GROUND)).unwrap();
    let ladder = Obstacle::cuboid([0.8, 6.0, 0.8]).at([0.0, 3.0, 0.0]).with_climbable(true);
    game.add((NavObstacle(ladder), at(7, 0)));
    game.run(1);
    let goat = game.add((at(0, 0), NavGoal::to([9, 6, 0])));
    game.until(|game| game.state(goat).crossing() == Some(Used::Jump));
    game.until(|game| game.state(goat).crossing() == Some(Used::Ladder));
    game.finish_goal(goat);
    let kinds = Vec::from_iter(game.heard::<AgentMessage>().iter().map(|it| it.kind));
    use AgentEventKind::{Arrived, Climbed, Jumped};
    assert!(matches!(kinds[..], [Jumped { .. }, Climbed { .. }, Arrived]), "{kinds:?}");
}
