//! Agents in each other's way.

use wayworld::crowd::{Agent, AgentEventKind, CrowdSettings, Occupant, Order, Status, StuckReason};
use wayworld::graph::{Block, Door, DoorState};
use wayworld::search::Goal;

use super::{Scene, drawn, rows};
use crate::harness::{Dice, direction, for_seeds};
use crate::scenarios::{Stage, on_every_stage};

fn blocked_by(id: wayworld::crowd::AgentId) -> Status {
    Status::Stuck(StuckReason::Blocked(Occupant::Agent(id)))
}

/// Both lattices for each seed, in a place that the seed picks.
fn for_stages(seeds: u64, test: impl Fn(Stage, &mut Dice)) {
    for_seeds(seeds, |seed| {
        [false, true]
            .into_iter()
            .for_each(|hex| test(Stage::nth(hex, seed as usize), &mut Dice(seed)));
    });
}

#[test]
fn two_swap_ends_of_a_corridor_by_its_bay() {
    for_stages(100, |stage, dice| {
        let bay = if dice.one_in(2) { 4 } else { dice.range(2..=6) };
        let mut scene = drawn(stage, &rows(9, 2, |x, z| z == 1 && x != bay));
        let ends = if dice.one_in(2) { [0, 8] } else { [8, 0] }.map(|x| stage.tile(x, 0));
        let agents =
            ends.map(|end| scene.spawn(Agent::at(end).with_speed(dice.range(2..=8).into())));
        scene.order(agents[0], Order::Go(ends[1].into()));
        scene.run(dice.below(6));
        scene.order(agents[1], Order::Go(ends[0].into()));
        scene.run_until(600, |scene| {
            scene.arrivals() == 2 && agents.map(|id| scene.place(id)) == [ends[1], ends[0]]
        });
    });
}

#[test]
fn without_a_bay_they_name_each_other_or_swap_if_allowed() {
    for_stages(100, |stage, dice| {
        let speeds = [0, 1].map(|_| f64::from(dice.range(3..=6)));
        for swapping in [false, true] {
            let settings = CrowdSettings::default().with_swapping(swapping);
            let mut scene = Scene::new(stage.tiles(&["........."]).world, settings);
            let [a, b] = [0, 1].map(|end| {
                let id =
                    scene.spawn(Agent::at(stage.tile(8 * end, 0)).with_speed(speeds[end as usize]));
                scene.order(id, Order::Go(stage.tile(8 - 8 * end, 0).into()));
                id
            });
            scene.run_until(300, |scene| match swapping {
                true => scene.arrivals() == 2,
                false => [scene.status(a), scene.status(b)] == [blocked_by(b), blocked_by(a)],
            });
            if !swapping {
                assert_eq!(scene.arrivals(), 0);
                scene.crowd.despawn(b).unwrap();
                scene.run_until(100, |scene| scene.arrivals() == 1);
            }
        }
    });
}

#[test]
fn twenty_a_side_pass_a_corridor_between_two_rooms() {
    for_stages(100, |stage, dice| {
        let mut scene = drawn(stage, &rows(25, 9, |x, z| (8..17).contains(&x) && z != 4));
        for (from, to) in [(0, 17), (17, 0)] {
            let mut spots = |left: i32| {
                let mut all: Vec<_> = (0..72).map(|at| stage.tile(left + at % 8, at / 8)).collect();
                (0..20).map(|_| all.swap_remove(dice.below(all.len()))).collect::<Vec<_>>()
            };
            let (starts, goals) = (spots(from), spots(to));
            starts.into_iter().zip(goals).for_each(|(start, goal)| _ = scene.send(start, goal));
        }
        scene.run_until(1000, |scene| scene.arrivals() == 40);
    });
}

#[test]
fn an_idler_steps_out_of_the_doorway_and_a_holder_is_named() {
    on_every_stage(|stage| {
        for holds in [false, true] {
            let mut scene = drawn(stage, &rows(9, 5, |x, z| x == 4 && z != 2));
            let idler = scene.spawn(Agent::at(stage.tile(4, 2)));
            scene.order(idler, if holds { Order::Hold } else { Order::Stop });
            let walker = scene.send(stage.tile(0, 2), stage.tile(8, 2));
            scene.run(120);
            if holds {
                assert_eq!(
                    (scene.trails[&idler].len(), scene.status(walker)),
                    (1, blocked_by(idler))
                );
                scene.order(idler, Order::Stop);
                scene.run(120);
                assert_eq!(
                    scene.events_of(walker)[1..],
                    [AgentEventKind::Resumed, AgentEventKind::Arrived]
                );
            }
            assert_eq!(scene.place(walker), stage.tile(8, 2));
            assert!(scene.events_of(idler).is_empty() && scene.status(idler) == Status::Idle);
        }
    });
}

#[test]
fn holders_and_the_hosts_entities_are_walked_round() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(21, 30, |x, z| x == 10 && z != 2 && z != 27));
        let guard = scene.spawn(Agent::at(stage.tile(10, 2)));
        scene.order(guard, Order::Hold);
        let crates: Vec<_> = (1..4).map(|z| stage.tile(4, z)).collect();
        for (id, &place) in (0..).zip(&crates) {
            scene.crowd.occupancy_mut().set(Occupant::Entity(id), place).unwrap();
        }
        let walker = scene.send(stage.tile(0, 2), stage.tile(20, 2));
        scene.run_until(600, |scene| scene.arrivals() == 1);
        assert!(scene.trails[&walker].iter().all(|place| !crates.contains(place)));
        assert_eq!(scene.events_of(walker), [AgentEventKind::Arrived]);
    });
}

#[test]
fn an_idler_comes_out_of_a_dead_end_that_another_wants() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(10, 5, |x, z| x > 3 && z != 2));
        let idler = scene.spawn(Agent::at(stage.tile(7, 2)));
        scene.run(500);
        let walker = scene.send(stage.tile(0, 2), stage.tile(9, 2));
        scene.run_until(400, |scene| scene.arrivals() == 1);
        assert_eq!((scene.place(walker), scene.status(idler)), (stage.tile(9, 2), Status::Idle));
    });
}

#[test]
fn nobody_is_pushed_where_it_cannot_come_back_from() {
    on_every_stage(|stage| {
        let mut scene = Scene::tiles(stage, &["....."]);
        scene
            .world
            .block(Block::exit(
                stage.tile(4, 0),
                direction(scene.world.grid().lattice().directions().count() / 2),
            ))
            .unwrap();
        let idler = scene.spawn(Agent::at(stage.tile(3, 0)));
        scene.send(stage.tile(0, 0), stage.tile(3, 0));
        scene.run(300);
        assert!(!scene.trails[&idler].contains(&stage.tile(4, 0)));
    });
}

#[test]
fn fifty_sent_to_one_node_settle_around_it_and_stop() {
    on_every_stage(|stage| {
        let (mut scene, goal) = (drawn(stage, &rows(40, 30, |_, _| false)), stage.tile(28, 15));
        let agents: Vec<_> =
            (0..50).map(|at| scene.send(stage.tile(at % 5, 10 + at / 5), goal)).collect();
        scene.run_until(600, |scene| scene.arrivals() == 50);
        scene.run(250);
        let settled: Vec<_> = agents.iter().map(|&id| scene.place(id)).collect();
        scene.run(200);
        assert!(agents.iter().map(|&id| scene.place(id)).eq(settled.iter().copied()));
        let lattice = scene.world.grid().lattice();
        let farthest = settled
            .iter()
            .map(|at| lattice.distance(at.column(), goal.column()))
            .fold(0.0, f64::max);
        assert!(settled.contains(&goal) && farthest < 8.0, "{farthest}");
        assert!(scene.arrivals() == 50 && scene.crowd.stats().flow_routes > 0);
    });
}

#[test]
fn those_sent_within_a_range_each_find_a_node_in_it() {
    on_every_stage(|stage| {
        let (mut scene, goal) = (drawn(stage, &rows(30, 15, |_, _| false)), stage.tile(22, 7));
        let agents: Vec<_> = (0..12)
            .map(|at| scene.send(stage.tile(at % 3, 5 + at / 3), Goal::within(goal, 4.0)))
            .collect();
        scene.run_until(400, |scene| scene.arrivals() == 12);
        let grid = scene.world.grid();
        for event in scene.events.iter().filter(|event| agents.contains(&event.agent)) {
            let ([x, _, z], [u, _, v]) = (grid.position(event.place), grid.position(goal));
            assert!((x - u).hypot(z - v) < 4.001, "{event:?}");
        }
    });
}

#[test]
fn a_queue_forms_at_a_door_and_every_crossing_is_an_event() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(15, 7, |x, z| x == 7 && z != 3));
        let door =
            scene.world.add_door(Door::at(stage.tile(7, 3)).with_state(DoorState::Open)).unwrap();
        let agents: Vec<_> = (0..14)
            .map(|at| scene.send(stage.tile(at % 2, at / 2), stage.tile(13 + at % 2, at / 2)))
            .collect();
        scene.run_until(500, |scene| scene.arrivals() == 14);
        assert!(
            agents
                .iter()
                .all(|&id| scene.events_of(id).contains(&AgentEventKind::EnteredDoor(door)))
        );
    });
}

#[test]
fn a_busy_drop_off_keeps_taking_deliveries() {
    for (hex, range, least) in [(false, 0.0, 50), (true, 4.0, 200)] {
        let stage = Stage::nth(hex, 1);
        let mut scene = drawn(stage, &rows(61, 61, |_, _| false));
        let store = Goal::within(stage.tile(30, 30), range);
        let homes = Vec::from_iter((0..360).map(|at| {
            let (along, out) = (at / 6 % 60, at % 3 * 2);
            if at % 6 < 3 { stage.tile(along, out) } else { stage.tile(along, 60 - out) }
        }));
        homes.iter().for_each(|&home| _ = scene.send(home, store.clone()));
        let (mut is_loaded, mut late_deliveries) = (vec![true; homes.len()], 0);
        for tick in 0..1000 {
            scene.tick();
            for event in std::mem::take(&mut scene.events) {
                let at = event.agent.index();
                if event.kind == AgentEventKind::Arrived {
                    late_deliveries += usize::from(is_loaded[at] && tick >= 500);
                    is_loaded[at] ^= true;
                    let goal = if is_loaded[at] { store.clone() } else { homes[at].into() };
                    scene.order(event.agent, Order::Go(goal));
                }
            }
        }
        assert!(late_deliveries >= least, "{late_deliveries} within {range}");
    }
}

#[test]
fn an_arrival_says_whether_it_has_met_the_goal() {
    on_every_stage(|stage| {
        let (mut scene, goal) = (drawn(stage, &rows(12, 9, |_, _| false)), stage.tile(9, 4));
        (0..9).for_each(|z| _ = scene.send(stage.tile(0, z), goal));
        scene.run_until(400, |scene| scene.arrivals() == 9);
        assert!(scene.events.iter().all(|event| event.is_short_of_goal == (event.place != goal)));
        assert!(scene.events.iter().any(|event| event.is_short_of_goal));
    });
}

#[test]
fn a_round_that_is_held_up_at_its_start_is_still_walked() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(8, 3, |_, _| false));
        let round = Vec::from([0, 1, 2, 3, 4, 3, 2, 1, 0].map(|x| stage.tile(x, 1)));
        let [guard, _] = [0, 1].map(|at| scene.spawn(Agent::at(round[at])));
        scene.order(guard, Order::Walk(round.clone()));
        assert!(scene.run_until(200, |scene| scene.arrivals() == 1) > 5);
        assert!(scene.trails[&guard].contains(&round[4]), "{:?}", scene.trails[&guard]);
    });
}
