//! Discs among those who stand, hold, step or are the game's own.

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::crowd::{
    Agent, AgentEventKind, Crowd, CrowdSettings, Movement, Occupant, Order, Status, StuckReason,
};
use wayworld::search::{Goal, Profile, Walker};
use wayworld::terrain::TileMap;

use super::{Stage, apart, floor, wall};
use crate::bodies::doorway;
use crate::bodies::scene::Solid;
use crate::harness::for_seeds;

#[test]
fn discs_that_are_put_on_one_spot_stand_apart() {
    let mut stage = Stage::new(0, vec![floor(4.0, 4.0)]);
    let ids = Vec::from_iter((0..30).map(|_| stage.spawn([0.0; 3])));
    assert!(stage.settle(1) < 1.0);
    assert!(
        ids.iter()
            .all(|&one| ids.iter().all(|&other| one == other || stage.closest(one, other) > 0.49))
    );
}

#[test]
fn discs_on_different_floors_ignore_each_other() {
    let mut stage =
        Stage::new(2, vec![floor(5.0, 2.0), Solid::new([-5.0, 5.0], [-2.0, 2.0], [2.0, 2.2])]);
    let ids = [(0.0, 4.0), (2.2, -4.0)].map(|(y, x)| stage.send([x, y, 0.0], [-x, y, 0.0]));
    stage.settle(8);
    assert!(stage.closest(ids[0], ids[1]) < 0.2);
}

#[test]
fn two_who_meet_in_the_open_pass_without_touching_or_stopping() {
    for_seeds(24, |seed| {
        let mut stage = Stage::new(seed, vec![floor(8.0, 8.0)]);
        // A larger offset would miss the other, and in the end the floor.
        let (angle, aside) = ((seed % 6) as f64 * 0.45, (seed / 6 % 4) as f64 * 0.3 - 0.45);
        let along = |x: f64| [x * angle.cos(), 0.0, x * angle.sin() + aside];
        let ids =
            [stage.send([-6.0, 0.0, 0.0], [6.0, 0.0, 0.0]), stage.send(along(6.0), along(-6.0))];
        assert!(stage.settle(14) < 11.0);
        assert!(stage.closest(ids[0], ids[1]) > 0.595);
        assert!(ids.iter().all(|&id| stage.speeds(id)[20..150].iter().all(|&speed| speed > 0.5)));
    });
}

#[test]
fn one_who_is_pushed_off_its_goal_goes_back() {
    for_seeds(6, |seed| {
        let mut stage = Stage::new(seed, doorway(0.9, 6.0));
        let resident = stage.send([2.0, 0.0, 0.0], [3.0, 0.0, 0.0]);
        stage.settle(3);
        let passer = stage.send([-2.0, 0.0, 0.0], [9.0, 0.0, 0.0]);
        stage.settle(40);
        stage.assert_rests_at(passer, [9.0, 0.0, 0.0], 0.05);
        stage.assert_rests_at(resident, [3.0, 0.0, 0.0], 0.05);
        assert!(stage.tracks[0].iter().any(|point| point[0] > 6.0));
        assert_eq!(stage.count(|kind| *kind == AgentEventKind::Arrived), 2);
    });
}

#[test]
fn an_idler_leaves_a_dead_end_for_one_who_wants_in() {
    for_seeds(6, |seed| {
        let mut stage =
            Stage::new(seed, [doorway(0.9, 4.0), vec![wall([4.0, 4.3], [-1.0, 1.0])]].concat());
        stage.spawn([2.0, 0.0, 0.0]);
        let id = stage.send([-2.0, 0.0, 0.0], [3.6, 0.0, 0.0]);
        stage.settle(40);
        stage.assert_rests_at(id, [3.6, 0.0, 0.0], 0.05);
    });
}

#[test]
fn the_higher_priority_goes_first() {
    for_seeds(6, |seed| {
        let mut stage = Stage::new(seed, doorway(0.9, 6.0));
        let (early, late) = (
            stage.send([0.5, 0.0, 0.0], [9.0, 0.0, 0.0]),
            stage.send([9.0, 0.0, 1.0], [-3.0, 0.0, 0.0]),
        );
        stage.order(late, Order::SetPriority(1));
        stage.settle(30);
        let arrivals = stage.events.iter().filter(|event| event.kind == AgentEventKind::Arrived);
        assert!(arrivals.map(|event| event.agent).eq([late, early]));
    });
}

#[test]
fn a_disc_goes_round_those_who_hold_or_says_that_it_cannot() {
    for_seeds(6, |seed| {
        for (holders, has_way) in [(7, true), (11, false)] {
            let mut stage = Stage::new(seed, vec![floor(6.0, 4.0)]);
            for at in 0..holders {
                let id = stage.spawn([0.0, 0.0, 0.7 * f64::from(at - holders / 2)]);
                stage.order(id, Order::Hold);
            }
            let id = stage.send([-4.0, 0.0, 0.2], [4.0, 0.0, 0.0]);
            stage.run(14.0);
            match has_way {
                true => stage.assert_rests_at(id, [4.0, 0.0, 0.0], 1e-6),
                false => {
                    assert!(matches!(stage.status(id), Status::Stuck(StuckReason::Blocked(_))))
                }
            }
            assert!(
                stage.tracks[..id.index()].iter().all(|track| apart(track[0], track[280]) == 0.0)
            );
        }
    });
}

#[test]
fn those_who_share_a_range_each_find_room_in_it() {
    for_seeds(4, |seed| {
        let mut stage = Stage::new(seed, vec![floor(10.0, 4.0)]);
        let ids =
            Vec::from_iter((0..12).map(|at| {
                stage.spawn([-9.0 + f64::from(at / 2) * 0.8, 0.0, f64::from(at % 2) * 0.8])
            }));
        let goal = Goal::within(stage.scene.to_world([5.0, 0.0, 0.0]), 2.5);
        ids.iter().for_each(|&id| stage.order(id, Order::Go(goal.clone())));
        stage.settle(40);
        ids.iter().for_each(|&id| stage.assert_rests_at(id, [5.0, 0.0, 0.0], 2.9));
    });
}

#[test]
fn discs_keep_clear_of_a_moving_entity() {
    for_seeds(4, |seed| {
        let mut stage = Stage::new(seed, vec![floor(7.0, 4.0)]);
        let (idler, walker) =
            (stage.spawn([-3.0, 0.0, 0.1]), stage.send([6.0, 0.0, 0.0], [-6.0, 0.0, 0.0]));
        for tick in 0..220 {
            let player = [-6.0 + 0.05 * f64::from(tick), 0.0, 0.0];
            let point = stage.scene.to_world(player);
            stage.crowd.occupancy_mut().set_at(&stage.world, Occupant::Entity(1), point).unwrap();
            stage.tick();
            assert!(
                [idler, walker].iter().all(|&id| apart(stage.position(id), player) > 0.5),
                "tick {tick}"
            );
        }
        stage.assert_rests_at(walker, [-6.0, 0.0, 0.0], 1e-6);
    });
}

#[test]
fn stepping_and_steering_agents_respect_each_other() {
    for_seeds(6, |seed| {
        let mut stage = Stage::new(seed, doorway(1.6, 1.0));
        let trips = Vec::from_iter((0..8).map(|at| {
            let (x, z) = (if at % 2 == 0 { -3.0 } else { 4.0 }, f64::from(at / 2) - 1.5);
            [[x, 0.0, z], [if at % 2 == 0 { 5.0 } else { -4.0 }, 0.0, z]]
        }));
        let movement =
            |at: usize| if at.is_multiple_of(2) { Movement::Stepping } else { Movement::Steering };
        let ids = Vec::from_iter(
            trips
                .iter()
                .enumerate()
                .map(|(at, trip)| stage.spawn_as(trip[0], |it| it.with_movement(movement(at)))),
        );
        ids.iter().zip(&trips).for_each(|(&id, trip)| stage.go(id, trip[1]));
        stage.settle(60);
        ids.iter().zip(&trips).for_each(|(&id, trip)| stage.assert_rests_at(id, trip[1], 0.05));
        for (&stepper, &disc) in ids
            .iter()
            .step_by(2)
            .flat_map(|it| ids[1..].iter().step_by(2).map(move |disc| (it, disc)))
        {
            assert!(stage.closest(stepper, disc) > 0.4, "{}", stage.closest(stepper, disc));
        }
    });
}

#[test]
fn an_idler_of_either_kind_makes_way_for_the_other() {
    for_seeds(8, |seed| {
        let mut kinds = [Movement::Stepping, Movement::Steering];
        kinds.rotate_left(seed as usize / 2 % 2);
        let mut stage = Stage::new(seed, doorway(0.9, 1.0));
        let [walker, _] = [(-3.0, kinds[0]), (0.5, kinds[1])]
            .map(|(x, kind)| stage.spawn_as([x, 0.0, 0.0], |it| it.with_movement(kind)));
        stage.go(walker, [4.0, 0.0, 0.0]);
        stage.settle(30);
        stage.assert_rests_at(walker, [4.0, 0.0, 0.0], 0.05);
    });
}

#[test]
fn tanks_that_steer_get_through_soldiers_who_step_and_all_come_to_rest() {
    let row = ".".repeat(80);
    let bodies = [Body::new("man"), Body::new("tank").with_radius(2.5)];
    let level = TileMap::from_rows(&[row.as_str(); 40]).unwrap();
    let mut world = Navigator::bake(level, &BakeSettings::default().with_bodies(bodies)).unwrap();
    let tank = Walker::new(world.add_profile(&Profile::new(BodyId::from_index(1))).unwrap());
    for shares_goal in [false, true] {
        let mut crowd = Crowd::new(&world, CrowdSettings::default());
        let tanks = [12, 20, 28].map(|z| (Agent::at([70, 0, z]).with_walker(tank), [5, 0, z]));
        let soldiers = (0..200).map(|at| [3 + at / 20, 0, 10 + at % 20]);
        let soldiers = soldiers.map(|[x, y, z]| (Agent::at([x, y, z]), [x + 60, y, z]));
        for (agent, goal) in tanks.into_iter().chain(soldiers) {
            let id = crowd.spawn(&world, agent).unwrap();
            crowd.go(&world, id, if shares_goal { [20, 0, 20] } else { goal }).unwrap();
        }
        let points = |crowd: &Crowd| Vec::from_iter(crowd.agents().map(|it| it.pose(1.0).position));
        (0..1200).for_each(|_| crowd.tick(&mut world).unwrap());
        assert_eq!(crowd.stats().arrivals, 203, "{:?}", crowd.stats());
        (0..9000).for_each(|_| crowd.tick(&mut world).unwrap());
        let ends = points(&crowd);
        (0..800).for_each(|_| crowd.tick(&mut world).unwrap());
        let moved =
            points(&crowd).into_iter().zip(&ends).enumerate().filter(|(_, (new, old))| new != *old);
        assert_eq!(Vec::from_iter(moved), [], "they still move");
        assert!(ends[..3].iter().all(|&tank| ends[3..].iter().all(|&it| apart(tank, it) > 2.75)));
    }
}
