//! Discs that follow.

use wayworld::crowd::{AgentId, Occupant, Order, Status};

use super::{Stage, apart, floor, wall};
use crate::bodies::scene::Solid;
use crate::harness::for_seeds;

fn follow(stage: &mut Stage, id: AgentId, target: AgentId, range: f64) {
    stage.order(id, Order::Follow(Occupant::Agent(target), range));
}

#[test]
fn a_companion_matches_its_leaders_speed_and_comes_to_rest() {
    for_seeds(6, |seed| {
        let mut stage = Stage::new(seed, vec![floor(16.0, 5.0), wall([0.0, 0.3], [-5.0, 1.0])]);
        let leader = stage.spawn_as([-13.0, 0.0, -2.0], |agent| agent.with_speed(1.0));
        let companion = stage.spawn([-15.0, 0.0, -2.0]);
        stage.go(leader, [14.0, 0.0, -2.0]);
        follow(&mut stage, companion, leader, 2.0);
        stage.settle(36);
        let speeds = stage.speeds(companion);
        assert!(speeds.iter().all(|&speed| speed < 1.401));
        let slowest = speeds[80..520].iter().copied().fold(f64::INFINITY, f64::min);
        assert!(slowest > 0.5, "{slowest}");
        stage.assert_rests_at(companion, [14.0, 0.0, -2.0], 2.01);
        stage.assert_rests_at(leader, [14.0, 0.0, -2.0], 1e-6);
        assert!(stage.closest(leader, companion) > 0.6);
    });
}

#[test]
fn attackers_stand_all_round_their_target() {
    for_seeds(6, |seed| {
        let mut stage = Stage::new(seed, vec![floor(9.0, 6.0)]);
        let target = stage.spawn([3.0, 0.0, 0.0]);
        stage.order(target, Order::Hold);
        let ids = Vec::from_iter(
            (0..16).map(|at| stage.spawn([-8.0 + f64::from(at / 4), 0.0, f64::from(at % 4) - 1.5])),
        );
        ids.iter().for_each(|&id| follow(&mut stage, id, target, 1.2));
        stage.settle(40);
        ids.iter().for_each(|&id| stage.assert_rests_at(id, [3.0, 0.0, 0.0], 3.0));
        let quarter = |&id: &AgentId| (stage.position(id)[0] > 3.0, stage.position(id)[2] > 0.0);
        assert_eq!(std::collections::BTreeSet::from_iter(ids.iter().map(quarter)).len(), 4);
    });
}

#[test]
fn a_follower_gets_as_near_as_it_can_to_a_target_on_a_table() {
    for_seeds(4, |seed| {
        let mut stage = Stage::new(
            seed,
            vec![floor(6.0, 4.0), Solid::new([2.0, 4.0], [-1.0, 1.0], [0.0, 1.2])],
        );
        let (target, id) = (stage.spawn([2.6, 1.2, 0.0]), stage.spawn([-4.0, 0.0, 2.0]));
        follow(&mut stage, id, target, 1.0);
        stage.settle(12);
        assert!(apart(stage.position(id), [1.7, 0.0, 0.0]) < 0.5, "{:?}", stage.position(id));
        assert!(matches!(stage.status(id), Status::Stuck(_)));
    });
}

#[test]
fn followers_leave_their_leader_on_its_goal() {
    for_seeds(4, |seed| {
        let mut stage = Stage::new(seed, vec![floor(12.0, 6.0)]);
        let leader = stage.send([-6.0, 0.0, 0.0], [6.0, 0.0, 0.0]);
        for at in 0..12 {
            let id = stage.spawn([-8.0 - f64::from(at / 4), 0.0, f64::from(at % 4) - 1.5]);
            follow(&mut stage, id, leader, 0.0);
        }
        stage.settle(60);
        stage.assert_rests_at(leader, [6.0, 0.0, 0.0], 0.1);
    });
}
