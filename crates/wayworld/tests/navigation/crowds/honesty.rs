//! Agents that have lost their goals, or get no nearer to them.

use wayworld::crowd::AgentEventKind::{Arrived, Resumed, Stuck};
use wayworld::crowd::{Agent, Order, Status, StuckReason};
use wayworld::graph::{Door, DoorState};
use wayworld::search::Goal;

use super::{drawn, rows};
use crate::scenarios::on_every_stage;

#[test]
fn one_that_is_driven_out_of_a_dead_end_goes_back_to_its_goal() {
    on_every_stage(|stage| {
        for (length, bay) in [(15, 7), (15, 3), (40, 12)] {
            let mut scene = drawn(stage, &rows(length, 2, |x, z| z == 1 && x != bay));
            let trips = [[0, length - 1], [1, length - 2], [length - 1, 0]];
            let trips = trips.map(|ends| ends.map(|x| stage.tile(x, 0)));
            let ids = trips.map(|[from, to]| scene.send(from, to));
            scene.run(3000);
            assert_eq!(ids.map(|id| scene.place(id)), trips.map(|[_, to]| to));
            assert_eq!(scene.arrivals(), 3);
        }
    });
}

#[test]
fn one_whose_goal_is_taken_for_minutes_goes_back_when_it_is_free() {
    on_every_stage(|stage| {
        for next in [Order::Stop, Order::Go(stage.tile(0, 0).into())] {
            let (mut scene, home) = (drawn(stage, &rows(9, 3, |_, _| false)), stage.tile(5, 1));
            let resident = scene.send(home, home);
            scene.run(5);
            let visitor = scene.spawn(Agent::at(stage.tile(4, 1)));
            scene.order(visitor, Order::Go(Goal::nearest([stage.tile(0, 2), home])));
            scene.run_until(40, |scene| scene.place(visitor) == home);
            scene.order(visitor, Order::Hold);
            scene.run(3000);
            scene.order(visitor, next);
            scene.run_until(800, |scene| scene.place(resident) == home);
            assert_eq!(scene.events_of(resident), [Arrived]);
            scene.order(resident, Order::Teleport(stage.tile(8, 2)));
            scene.run(800);
            assert_eq!(scene.place(resident), stage.tile(8, 2));
        }
    });
}

#[test]
fn one_that_paces_between_doors_gets_through_or_says_so() {
    let reports = std::cell::Cell::new(0);
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(17, 15, |x, z| x == 8 && z % 14 != 0));
        let doors = [0, 14].map(|z| scene.world.add_door(Door::at(stage.tile(8, z))).unwrap());
        let walker = scene.send(stage.tile(6, 7), stage.tile(10, 7));
        let mut seconds = 0;
        while scene.status(walker) != Status::Stuck(StuckReason::NoHeadway) {
            scene.world.set_door(doors[seconds % 2], DoorState::Open).unwrap();
            scene.world.set_door(doors[1 - seconds % 2], DoorState::Closed).unwrap();
            scene.run(20);
            seconds += 1;
            // Steps don't fit the doors' rhythm exactly, so on some stages it drifts through.
            if scene.arrivals() == 1 {
                return;
            }
            assert!(seconds < 45, "it paces and says nothing: {:?}", scene.trails);
        }
        assert!(seconds > 20, "it gives up after {seconds} s");
        scene.run_until(200, |scene| scene.arrivals() == 1);
        let mut events = scene.events_of(walker);
        events.retain(|kind| matches!(kind, Stuck(_) | Resumed | Arrived));
        assert_eq!(events, [Stuck(StuckReason::NoHeadway), Resumed, Arrived]);
        reports.set(reports.get() + 1);
    });
    assert!(reports.get() >= 3);
}

#[test]
fn long_ways_round_are_no_reason_to_be_stuck() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(9, 200, |x, z| x == 4 && ![0, 60, 199].contains(&z)));
        let open = |z| Door::at(stage.tile(4, z)).with_state(DoorState::Open);
        let doors = [0, 60].map(|z| scene.world.add_door(open(z)).unwrap());
        let walker = scene.send(stage.tile(0, 8), stage.tile(8, 0));
        for (door, ticks) in doors.into_iter().zip([25, 200]) {
            scene.run(ticks);
            scene.world.set_door(door, DoorState::Closed).unwrap();
        }
        scene.run_until(2500, |scene| scene.arrivals() == 1);
        assert_eq!(scene.events_of(walker), [Arrived]);
    });
}
