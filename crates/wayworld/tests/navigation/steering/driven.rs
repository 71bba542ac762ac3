//! Agents that the game moves, or gives a velocity.

use wayworld::crowd::{AgentEventKind, Movement, Order, Status};

use super::{Stage, apart, floor, wall};
use crate::bodies::{dock, doorway};
use crate::harness::{Dice, for_seeds};

#[test]
fn an_asked_velocity_slides_along_a_wall_and_stops_in_a_corner() {
    for_seeds(8, |seed| {
        let mut stage = Stage::new(
            seed,
            vec![floor(8.0, 4.0), wall([-8.0, 8.0], [1.0, 1.2]), wall([6.0, 6.2], [-4.0, 4.0])],
        );
        let id = stage.spawn([-6.0, 0.0, 0.0]);
        stage.order(id, Order::Move(stage.direction([1.0, 0.0, 0.8])));
        stage.run(8.0);
        let [x, _, z] = stage.position(id);
        assert!((1.2..2.2).contains(&x) && (0.58..0.76).contains(&z), "{x}, {z}");
        assert_eq!(stage.status(id), Status::Walking);
        stage.run(8.0);
        assert!(apart(stage.position(id), [5.7, 0.0, 0.7]) < 0.15, "{:?}", stage.position(id));
        assert!(stage.speeds(id)[300..].iter().all(|&speed| speed < 0.1));
        stage.assert_clear_of_walls();
    });
}

#[test]
fn no_asked_velocity_leads_through_a_wall_or_off_a_ledge() {
    for_seeds(8, |seed| {
        let dice = &mut Dice(seed);
        let mut stage = Stage::new(seed, [dock(0.9), vec![wall([2.0, 2.02], [0.0, 3.0])]].concat());
        let id = stage.spawn_as([1.0, 0.9, 1.5], |agent| {
            agent.with_speed([1.4, 20.0][seed as usize / 2 % 2])
        });
        for _ in 0..60 {
            let [x, z] = [0; 2].map(|_| f64::from(dice.range(-20..=20)));
            stage.order(id, Order::Move([x, 0.0, z]));
            stage.run(0.5);
        }
        let is_inside = |&[x, y, z]: &[f64; 3]| {
            (0.22..1.78).contains(&x) && y > 0.8 && (0.22..2.78).contains(&z)
        };
        assert_eq!(stage.tracks[0].iter().find(|point| !is_inside(point)), None);
    });
}

#[test]
fn a_game_that_follows_the_wanted_velocity_late_and_slowly_still_arrives() {
    for_seeds(8, |seed| {
        let mut stage = Stage::new(seed, doorway(1.0, 0.2));
        let id = stage.spawn_as([-3.0, 0.0, 1.5], |agent| agent.with_movement(Movement::Driven));
        let other = stage.send([3.0, 0.0, -1.0], [-3.0, 0.0, -1.0]);
        stage.go(id, [3.0, 0.0, 1.5]);
        let (mut position, mut velocity) =
            (stage.crowd.agent(id).unwrap().pose(1.0).position, [0.0; 3]);
        for _ in 0..400 {
            stage.tick();
            let agent = stage.crowd.agent(id).unwrap();
            assert_eq!(agent.pose(1.0).position, position);
            velocity = [0, 1, 2].map(|axis| 0.5 * velocity[axis] + 0.45 * agent.velocity()[axis]);
            position = [0, 1, 2].map(|axis| position[axis] + velocity[axis] / 20.0);
            stage.order(id, Order::SetPosition(position));
        }
        stage.assert_rests_at(id, [3.0, 0.0, 1.5], 0.12);
        stage.assert_rests_at(other, [-3.0, 0.0, -1.0], 0.05);
        stage.assert_clear_of_walls();
        assert_eq!(stage.count(|kind| *kind == AgentEventKind::Arrived), 2);
        assert!(stage.closest(id, other) > 0.5);
    });
}

#[test]
fn a_driven_agent_that_is_thrown_over_a_wall_finds_its_way_from_there() {
    for_seeds(4, |seed| {
        let mut stage = Stage::new(seed, vec![floor(6.0, 6.0), wall([-6.0, 4.0], [0.0, 0.2])]);
        let id = stage.spawn_as([-4.0, 0.0, -1.0], |agent| agent.with_movement(Movement::Driven));
        stage.go(id, [0.0, 0.0, -1.0]);
        for tick in 0..400 {
            stage.crowd.tick(&mut stage.world).unwrap();
            let agent = stage.crowd.agent(id).unwrap();
            let walked = [0, 1, 2]
                .map(|axis| agent.pose(1.0).position[axis] + agent.velocity()[axis] / 20.0);
            stage.order(
                id,
                Order::SetPosition(if tick == 20 {
                    stage.scene.to_world([-2.0, 0.0, 1.0])
                } else {
                    walked
                }),
            );
            let [x, _, z] = stage.position(id);
            assert!(x > 4.0 || !(-0.2..0.4).contains(&z), "it wants to go through the wall");
        }
        stage.assert_rests_at(id, [0.0, 0.0, -1.0], 0.12);
    });
}

#[test]
fn one_that_the_game_moves_pushes_a_sleeper_aside() {
    let mut stage = Stage::new(0, vec![floor(6.0, 3.0)]);
    let player = stage.spawn_as([-3.0, 0.0, 0.05], |agent| agent.with_movement(Movement::Driven));
    let sleeper = stage.spawn([0.0; 3]);
    stage.run(2.0);
    for step in 0..100 {
        let at = stage.scene.to_world([-3.0 + 0.05 * f64::from(step), 0.0, 0.05]);
        stage.order(player, Order::SetPosition(at));
        stage.tick();
    }
    assert!(stage.closest(player, sleeper) > 0.45, "{}", stage.closest(player, sleeper));
}

#[test]
fn one_that_is_lifted_out_of_a_pen_sets_off() {
    let mut stage = Stage::new(0, vec![floor(6.0, 3.0), wall([-2.0, -1.8], [-3.0, 3.0])]);
    let id = stage.spawn_as([-4.0, 0.0, 0.0], |agent| agent.with_movement(Movement::Driven));
    stage.go(id, [4.0, 0.0, 0.0]);
    stage.run(1.0);
    assert!(matches!(stage.status(id), Status::Stuck(_)));
    stage.order(id, Order::SetPosition(stage.scene.to_world([0.0; 3])));
    (0..10).for_each(|_| stage.crowd.tick(&mut stage.world).unwrap());
    assert_eq!(stage.status(id), Status::Walking);
}
