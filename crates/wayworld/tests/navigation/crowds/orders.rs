//! Orders, poses and bad calls.

use wayworld::ErrorKind;
use wayworld::crowd::{Agent, AgentEventKind, Occupant, Order, Status, StuckReason};
use wayworld::graph::{Door, DoorState};
use wayworld::search::Goal;
use wayworld::space::Place;

use super::{Scene, drawn, rows};
use crate::scenarios::{Stage, on_every_stage};

fn gap(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[2] - b[2])
}

#[test]
fn poses_run_straight_and_at_an_even_speed_across_open_ground() {
    on_every_stage(|stage| {
        for (end, speed) in [([37, 9], 4.0), ([30, 22], 3.3), ([4, 25], 7.0), ([39, 2], 1.9)] {
            let mut scene = drawn(stage, &rows(40, 26, |_, _| false));
            let (from, to) = (stage.tile(0, 0), stage.tile(end[0], end[1]));
            let id = scene.spawn(Agent::at(from).with_speed(speed));
            scene.order(id, Order::Go(to.into()));
            let (grid, mut poses) = (scene.world.grid(), Vec::new());
            let ([a, b], mut ticks) = ([from, to].map(|place| grid.position(place)), 0.0);
            while scene.arrivals() == 0 {
                scene.tick();
                ticks += 1.0;
                poses.extend(
                    [0.0, 0.25, 0.5, 0.75].map(|part| scene.crowd.agent(id).unwrap().pose(part)),
                );
            }
            let cells = grid.lattice().distance(from.column(), to.column());
            assert!((ticks - cells / speed * 20.0).abs() <= 1.5, "{ticks} ticks for {cells} cells");
            let (way, stride) =
                ((b[0] - a[0]).atan2(b[2] - a[2]), gap(a, b) / (cells / speed * 80.0));
            for pair in poses[20..poses.len() - 8].windows(2) {
                let at = pair[1].position;
                let off = ((at[0] - a[0]) * way.cos() - (at[2] - a[2]) * way.sin()).abs();
                let (moved, heading) = (gap(pair[0].position, at), f64::from(pair[1].heading));
                assert!(
                    off < 0.1 && (heading - way).abs() < 0.12,
                    "{off} off, {heading} for {way}"
                );
                assert!(
                    (moved / stride - 1.0).abs() < 0.12 && pair[1].is_moving,
                    "{moved} for {stride}"
                );
            }
            assert!(gap(scene.crowd.agent(id).unwrap().pose(1.0).position, b) < 1e-6);
        }
    });
}

#[test]
fn a_fast_agent_takes_several_steps_in_a_tick() {
    let stage = Stage::nth(false, 0);
    let mut scene = drawn(stage, &rows(61, 1, |_, _| false));
    let id = scene.spawn(Agent::at([0, 0, 0]).with_speed(60.0));
    scene.order(id, Order::Go([60, 0, 0].into()));
    for tick in 1..=20 {
        scene.crowd.tick(&mut scene.world).unwrap();
        let poses = [0.0, 1.0].map(|part| scene.crowd.agent(id).unwrap().pose(part).position[0]);
        assert!((poses[1] - 0.5 - f64::from(3 * tick)).abs() < 0.1, "{poses:?}");
        assert!((poses[1] - poses[0] - 3.0).abs() < 0.1, "{poses:?}");
    }
}

#[test]
fn a_follower_keeps_up_with_an_agent_or_an_entity() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(40, 12, |x, z| x == 20 && z > 1));
        let leader = scene.send(stage.tile(8, 10), stage.tile(38, 10));
        let [dog, cat] = [0, 1].map(|x| scene.spawn(Agent::at(stage.tile(x, 10))));
        scene.order(dog, Order::Follow(Occupant::Agent(leader), 3.0));
        scene.order(cat, Order::Follow(Occupant::Entity(9), 0.0));
        scene.run(400);
        let lattice = scene.world.grid().lattice();
        let cells =
            |scene: &Scene, id, to: Place| lattice.distance(scene.place(id).column(), to.column());
        assert!(cells(&scene, dog, stage.tile(38, 10)) <= 3.3 && scene.status(dog) == Status::Idle);
        assert_eq!(scene.status(cat), Status::Stuck(StuckReason::TargetGone));
        scene.crowd.occupancy_mut().set(Occupant::Entity(9), stage.tile(25, 8)).unwrap();
        scene.crowd.despawn(leader).unwrap();
        scene.run(300);
        assert!(cells(&scene, cat, stage.tile(25, 8)) < 1.8 && scene.status(cat) == Status::Idle);
        assert_eq!(scene.status(dog), Status::Stuck(StuckReason::TargetGone));
    });
}

#[test]
fn an_agent_that_is_put_on_a_taken_node_or_in_a_wall_appears_beside_it() {
    on_every_stage(|stage| {
        let mut scene = Scene::tiles(stage, &["..#...."]);
        let agents = [0, 0, 0].map(|x| scene.spawn(Agent::at(stage.tile(x, 0))));
        scene.tick();
        assert_eq!(scene.place(agents[1]), stage.tile(1, 0));
        assert_eq!(scene.status(agents[2]), Status::Stuck(StuckReason::NoFooting));
        scene.order(agents[2], Order::Go(stage.tile(6, 0).into()));
        scene.order(agents[2], Order::Teleport(Place { y: 5, ..stage.tile(3, 0) }));
        assert_eq!(scene.place(agents[2]), stage.tile(3, 0));
        scene.run_until(30, |scene| scene.arrivals() == 1);
    });
}

#[test]
fn bad_orders_are_refused_and_change_nothing() {
    let mut scene = Scene::tiles(Stage::nth(false, 0), &["...#."]);
    let (gone, world) = (scene.spawn(Agent::at([0, 0, 0])), &scene.world);
    scene.crowd.despawn(gone).unwrap();
    let id = scene.crowd.spawn(world, Agent::at([0, 0, 0])).unwrap();
    assert_eq!(
        (id.index(), scene.crowd.agent(gone).unwrap_err().kind()),
        (gone.index(), ErrorKind::Stale)
    );
    assert!(scene.crowd.despawn(gone).is_err() && scene.crowd.go(world, gone, [1, 0, 0]).is_err());
    scene.crowd.go(world, id, [2, 0, 0]).unwrap();
    let row = |xs: &[i32]| xs.iter().map(|&x| Place::new(x, 0, 0)).collect();
    for order in [
        Order::Go([i32::MAX, 0, 0].into()),
        Order::Go(Goal::within([0, 0, 0], f64::NAN)),
        Order::Go(Goal::nearest(Vec::<Place>::new())),
        Order::Follow(Occupant::Agent(id), 1.0),
        Order::Follow(Occupant::Entity(1), -1.0),
        Order::Teleport(Place::new(0, i32::MIN, 0)),
        Order::SetSpeed(f64::INFINITY),
        Order::SetSpeed(0.0),
        Order::Walk(row(&[1, 2])),
        Order::Walk(row(&[0, 1, 2, 3])),
        Order::Walk(row(&[])),
    ] {
        assert!(scene.crowd.order(world, id, order.clone()).is_err(), "{order:?}");
    }
    assert!(scene.crowd.spawn(world, Agent::at([0, 0, 0]).with_speed(f64::NAN)).is_err());
    scene.run(12);
    assert_eq!((scene.place(id), scene.crowd.stats().agents), (Place::new(2, 0, 0), 1));
}

#[test]
fn a_follower_goes_by_the_way_and_says_when_a_door_cuts_it_off() {
    on_every_stage(|stage| {
        let mut scene = Scene::tiles(stage, &[".........", "########.", "........."]);
        let gate = Door::at(stage.tile(8, 1)).with_state(DoorState::Closed);
        let gate = scene.world.add_door(gate).unwrap();
        let [leader, dog] = [0, 2].map(|z| scene.spawn(Agent::at(stage.tile(0, z))));
        scene.order(dog, Order::Follow(Occupant::Agent(leader), 3.0));
        scene.run(5);
        scene.world.set_door(gate, DoorState::Open).unwrap();
        scene.run_until(120, |scene| scene.arrivals() == 1);
        assert_eq!(scene.events_of(dog)[0], AgentEventKind::Stuck(StuckReason::Door(gate)));
        assert_eq!(scene.place(dog), stage.tile(3, 0));
        scene.order(dog, Order::Teleport(stage.tile(7, 0)));
        scene.run_until(60, |scene| scene.arrivals() == 2);
    });
}

#[test]
fn a_goal_of_many_nodes_is_met_beside_one_who_holds_the_nearest() {
    on_every_stage(|stage| {
        let (mut scene, goal) = (drawn(stage, &rows(12, 5, |_, _| false)), stage.tile(9, 2));
        for arrivals in 1..=3 {
            let attacker = scene.send(stage.tile(0, 2), Goal::adjacent(goal));
            scene.run_until(100, |scene| scene.arrivals() == arrivals);
            scene.order(attacker, Order::Hold);
        }
    });
}
