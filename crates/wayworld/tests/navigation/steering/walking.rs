//! One disc, and the land.

use wayworld::Navigator;
use wayworld::bake::BakeSettings;
use wayworld::crowd::{
    Agent, AgentEventKind, Crowd, CrowdSettings, Movement, Order, Status, StuckReason,
};
use wayworld::graph::{Door, DoorState, Link, LinkKind, Obstacle};
use wayworld::search::{Outcome, Path, Request, Search};
use wayworld::terrain::TileMap;

use super::{Stage, apart, floor, wall};
use crate::bodies::scene::{LATTICES, Solid, between, human};
use crate::bodies::{dock, doorway, estate};
use crate::harness::{Dice, for_seeds};

#[test]
fn a_lone_walker_rounds_corners_at_a_steady_speed_and_arrives_exactly() {
    for_seeds(12, round_corners);
}

#[test]
fn a_lone_walker_that_grazes_a_corner_keeps_its_speed() {
    [27, 33, 39].into_iter().for_each(round_corners);
}

fn round_corners(seed: u64) {
    let walls = [
        wall([-3.0, -2.8], [-6.0, 1.0]),
        wall([0.0, 1.0], [-1.0, 6.0]),
        wall([4.0, 4.2], [-6.0, 2.0]),
    ];
    let mut stage = Stage::new(seed, [&[floor(8.0, 6.0)], &walls[..]].concat());
    let goal = [6.513, 0.0, -2.277];
    let id = stage.send([-6.0, 0.0, -3.0], goal);
    stage.settle(30);
    stage.assert_rests_at(id, goal, 1e-6);
    stage.assert_clear_of_walls();
    assert_eq!(stage.count(|kind| *kind == AgentEventKind::Arrived), 1);
    let (track, speeds) = (&stage.tracks[0], stage.speeds(id));
    for (point, speed) in track.iter().zip(&speeds).skip(10).filter(|it| apart(*it.0, goal) > 0.8) {
        assert!((speed / 1.4 - 1.0).abs() < 0.02, "{speed} at {point:?}");
    }
    let mut accelerations = Vec::from_iter(track.windows(3).map(|points| {
        let ends = [0, 1, 2].map(|it| points[0][it] + points[2][it]);
        400.0 * apart(ends, points[1].map(|it| 2.0 * it))
    }));
    accelerations.sort_by(f64::total_cmp);
    let p99 = accelerations[accelerations.len() * 99 / 100];
    assert!(p99 < 6.0, "{p99} m/s²");
}

#[test]
fn a_disc_gets_wherever_a_path_leads_among_stairs_ramps_and_drops() {
    for_seeds(16, walk_an_estate);
}

#[test]
fn a_runner_does_not_turn_before_the_end_of_a_wall() {
    [21, 36].into_iter().for_each(walk_an_estate);
}

fn walk_an_estate(seed: u64) {
    let dice = &mut Dice(seed);
    let body = human().with_drop(dice.pick(&[0.45, 1.5]));
    let mut stage = Stage::with(seed, estate(dice), [body], CrowdSettings::default());
    let mut any_point = |stage: &Stage| {
        let [x, z] = [0; 2].map(|_| between(dice, 0.3, 9.7));
        let tops = stage.scene.solids.iter().filter_map(|solid| solid.top_at([x, z]));
        [x, tops.filter(|&top| top < 2.0).fold(0.0, f64::max), z]
    };
    let speed = [1.4, 1.4, 4.0, 0.8][seed as usize / 2 % 4];
    let id = stage.spawn_as(any_point(&stage), |agent| agent.with_speed(speed));
    for _ in 0..12 {
        let (from, to, mut path) =
            (stage.crowd.agent(id).unwrap().place(), any_point(&stage), Path::default());
        let request = Request::new(from, stage.scene.to_world(to));
        if stage.world.find_path(&request, &mut Search::default(), &mut path) == Ok(Outcome::Found)
        {
            stage.go(id, to);
            let seconds = stage.settle(60);
            let end = stage.scene.to_scene(path.corners()[path.corners().len() - 1]);
            assert!(
                apart(stage.position(id), end) < 0.35 && stage.status(id) == Status::Idle,
                "from {from} to {to:?}"
            );
            assert!(
                seconds < 1.3 * path.length() / speed + 2.0,
                "{seconds} s for {} m to {to:?}",
                path.length()
            );
        }
    }
    stage.assert_clear_of_walls();
}

#[test]
fn a_disc_climbs_a_ramp_on_its_surface() {
    for_seeds(4, |seed| {
        let ramp = Solid { x: [0.0, 6.0], z: [-2.0, 2.0], bottom: -0.1, top: [0.0, 3.0] };
        let mut stage = Stage::new(seed, vec![floor(3.0, 3.0), ramp]);
        stage.send([-2.0, 0.0, 1.0], [5.0, 2.5, -1.0]);
        stage.settle(10);
        for pair in stage.tracks[0].windows(2) {
            let [x, y, _] = pair[1];
            assert!(
                (y - 0.5 * x.max(0.0)).abs() < 0.12 && (y - pair[0][1]).abs() < 0.06,
                "{pair:?}"
            );
        }
    });
}

#[test]
fn a_disc_reports_a_door_and_waits_while_it_is_shut() {
    for_seeds(6, |seed| {
        let mut stage = Stage::new(seed, doorway(1.2, 0.2));
        let [x, y, z] = stage.scene.to_world([0.1, 0.0, 0.0]);
        let door = Door::at([[x - 0.6, y - 0.5, z - 0.6], [x + 0.6, y + 2.0, z + 0.6]]);
        let door = stage.world.add_door(door).unwrap();
        let id = stage.send([-3.8, 0.0, 1.0], [3.5, 0.0, 0.0]);
        stage.run(0.8);
        stage.world.set_door(door, DoorState::Closed).unwrap();
        stage.settle(5);
        assert_eq!(stage.status(id), Status::Stuck(StuckReason::Door(door)));
        stage.world.set_door(door, DoorState::Open).unwrap();
        stage.settle(10);
        stage.assert_rests_at(id, [3.5, 0.0, 0.0], 1e-6);
        assert_eq!(stage.count(|kind| *kind == AgentEventKind::EnteredDoor(door)), 1);
    });
}

#[test]
fn a_disc_walks_round_an_obstacle_and_out_of_one_that_is_put_on_it() {
    for_seeds(6, |seed| {
        let mut stage = Stage::new(seed, vec![floor(6.0, 4.0)]);
        let (walker, idler) =
            (stage.send([-5.0, 0.0, 0.1], [5.0, 0.0, 0.0]), stage.spawn([-3.0, 0.0, 2.5]));
        stage.run(1.0);
        for at in [[0.0; 3], [-3.1, 0.0, 2.4]] {
            stage
                .world
                .add_obstacle(Obstacle::cylinder(0.8, 2.0).at(stage.scene.to_world(at)))
                .unwrap();
        }
        stage.settle(12);
        stage.assert_rests_at(walker, [5.0, 0.0, 0.0], 1e-6);
        assert!(stage.tracks[0].iter().all(|&point| apart(point, [0.0; 3]) > 1.02));
        assert!(apart(stage.position(idler), [-3.1, 0.0, 2.4]) > 1.02);
    });
}

#[test]
fn discs_take_turns_on_a_ladder() {
    for_seeds(6, |seed| {
        let solids = vec![floor(8.0, 5.0), Solid::new([0.0, 8.0], [-5.0, 5.0], [0.0, 4.0])];
        let mut stage = Stage::new(seed, solids);
        let [foot, top] = [[-0.5, 0.0, 0.0], [0.6, 4.0, 0.0]].map(|end| stage.scene.to_world(end));
        stage.world.add_link(Link::new(LinkKind::Ladder, foot, top)).unwrap();
        let ends = |z: f64| [[-3.0, 0.0, z], [3.0, 4.0, z]];
        let trips = Vec::from_iter((-3..3).map(f64::from).flat_map(|z| {
            let [[low, high], [far_low, far_high]] =
                [ends(z), ends(z).map(|[x, y, z]| [2.0 * x, y, z])];
            [[low, far_high], [high, far_low]]
        }));
        let ids = Vec::from_iter(trips.iter().map(|&[from, to]| stage.send(from, to)));
        stage.settle(90);
        ids.iter().zip(&trips).for_each(|(&id, trip)| stage.assert_rests_at(id, trip[1], 0.05));
        assert_eq!(stage.count(|kind| matches!(kind, AgentEventKind::TookLink { .. })), 12);
    });
}

#[test]
fn nobody_is_pushed_off_a_ledge() {
    for_seeds(4, |seed| {
        let mut stage = Stage::new(seed, dock(0.9));
        let ids = Vec::from_iter((0..12).map(|at| {
            stage.spawn([0.5 + 0.65 * f64::from(at % 4), 0.9, 0.5 + 0.7 * f64::from(at / 4)])
        }));
        ids.iter().for_each(|&id| stage.go(id, [2.5, 0.9, 2.5]));
        stage.settle(30);
        assert!(stage.tracks.iter().flatten().all(|point| point[1] > 0.7));
    });
}

#[test]
fn a_patrol_passes_each_of_its_points() {
    for_seeds(4, |seed| {
        let mut stage = Stage::new(seed, vec![floor(6.0, 6.0)]);
        let id = stage.spawn([0.0; 3]);
        let points = [[4.0, 0.0, 0.0], [-4.0, 0.0, 0.0], [0.0, 0.0, 4.0], [0.0; 3]];
        stage.order(id, Order::WalkThrough(points.map(|point| stage.scene.to_world(point)).into()));
        stage.settle(22);
        let mut track = stage.tracks[0].iter();
        assert!(points.iter().all(|&point| track.any(|&at| apart(at, point) < 0.4)));
        stage.assert_rests_at(id, [0.0; 3], 1e-6);
    });
}

#[test]
fn a_slow_turner_goes_only_where_it_faces() {
    let mut stage = Stage::new(2, vec![floor(8.0, 8.0)]);
    let id = stage.spawn_as([0.0; 3], |agent| agent.with_turn_rate(1.0).with_acceleration(2.0));
    let mut heading = 0.0_f32;
    for goal in [[5.0, 0.0, 0.0], [-3.0, 0.0, 1.0], [-3.0, 0.0, 2.0]] {
        stage.go(id, goal);
        for _ in 0..300 {
            stage.tick();
            let agent = stage.crowd.agent(id).unwrap();
            let ([x, _, z], new) = (agent.velocity(), agent.pose(1.0).heading);
            assert!((new - std::mem::replace(&mut heading, new)).cos() > 0.0505_f32.cos());
            assert!(
                (x * f64::from(new.cos()) - z * f64::from(new.sin())).abs() < 0.6,
                "it slips sideways"
            );
        }
        stage.assert_rests_at(id, goal, 0.01);
    }
    assert!(stage.speeds(id).windows(2).all(|pair| pair[1] - pair[0] < 0.101));
}

#[test]
fn discs_behave_alike_at_any_tick_rate() {
    let seconds = [2, 10, 20, 60, 240].map(|rate| {
        let settings = CrowdSettings::default().with_ticks_per_second(rate);
        let mut stage = Stage::with(0, doorway(0.9, 0.2), [human()], settings);
        let ids =
            [-1.0, 1.0].map(|side| stage.send([3.0 * side, 0.0, 1.0], [-3.0 * side, 0.0, -1.0]));
        let ticks = (1..20 * rate).find(|_| {
            stage.tick();
            stage.crowd.stats().arrivals == 2
        });
        stage.assert_clear_of_walls();
        assert!(stage.closest(ids[0], ids[1]) > 0.55, "at {rate}");
        f64::from(ticks.unwrap()) / f64::from(rate)
    });
    assert!(seconds.iter().all(|it| (it / seconds[2] - 1.0).abs() < 0.3), "{seconds:?}");
}

#[test]
fn a_one_cell_agent_steps_unless_it_is_told_to_steer() {
    for lattice in LATTICES {
        let rows = [".....#.....", ".###.#.###.", ".#...#...#.", ".#.#####.#.", ".#.......#."];
        let level = TileMap::from_rows(&rows).unwrap();
        let mut world =
            Navigator::bake(level, &BakeSettings::default().with_lattice(lattice)).unwrap();
        let stepping = Crowd::new(&world, CrowdSettings::default());
        let steering =
            Crowd::new(&world, CrowdSettings::default().with_movement(Movement::Steering));
        for (mut crowd, movement) in
            [(stepping, Movement::Stepping), (steering, Movement::Steering)]
        {
            let id = crowd.spawn(&world, Agent::at([0, 0, 4])).unwrap();
            assert_eq!(crowd.agent(id).unwrap().movement(), movement);
            crowd.go(&world, id, [10, 0, 4]).unwrap();
            for _ in 0..300 {
                crowd.tick(&mut world).unwrap();
                let place =
                    world.grid().place_at(crowd.agent(id).unwrap().pose(1.0).position).unwrap();
                assert_eq!(
                    rows[place.z as usize].as_bytes()[place.x as usize],
                    b'.',
                    "{place} on {lattice}"
                );
            }
            let agent = crowd.agent(id).unwrap();
            assert_eq!((agent.place(), agent.status()), ([10, 0, 4].into(), Status::Idle));
        }
    }
}

#[test]
fn values_out_of_range_are_refused() {
    let mut stage = Stage::new(0, vec![floor(3.0, 3.0)]);
    let (disc, stepper) = (
        stage.spawn([0.0; 3]),
        stage.spawn_as([2.0, 0.0, 0.0], |it| it.with_movement(Movement::Stepping)),
    );
    let agent = Agent::at(stage.scene.to_world([0.0; 3]));
    for bad in [f64::NAN, f64::INFINITY, 0.0, -1.0] {
        assert!(stage.crowd.spawn(&stage.world, agent.with_acceleration(bad)).is_err());
        assert!(stage.crowd.spawn(&stage.world, agent.with_turn_rate(bad)).is_err());
    }
    let nowhere = [f64::NAN, 0.0, 0.0];
    let orders = [
        (disc, Order::Move(nowhere)),
        (disc, Order::SetPosition(nowhere)),
        (disc, Order::SetPosition([1e30; 3])),
    ];
    for (id, order) in orders
        .into_iter()
        .chain([(stepper, Order::Move([0.0; 3])), (stepper, Order::SetPosition([0.0; 3]))])
    {
        assert!(stage.crowd.order(&stage.world, id, order).is_err());
    }
    stage.order(disc, Order::Move([1e300, 0.0, -1e300]));
    stage.run(1.0);
    assert!(stage.speeds(disc).iter().all(|&speed| speed < 1.41) && stage.speeds(disc)[10] > 1.0);
}

#[test]
fn a_heavy_or_clumsy_disc_still_comes_to_rest_on_its_goal() {
    let handlings = [(5.0, 0.7, 9.0), (5.0, 0.3, 9.0), (3.0, 8.0, 0.35), (1.4, 4.0, 0.6)];
    for_seeds(8, |seed| {
        let (speed, acceleration, turn_rate) = handlings[seed as usize / 2 % 4];
        let mut stage = Stage::new(seed, vec![floor(12.0, 8.0), wall([0.0, 0.3], [-8.0, 1.0])]);
        let id = stage.spawn_as([-6.0, 0.0, -2.0], |agent| {
            agent.with_speed(speed).with_acceleration(acceleration).with_turn_rate(turn_rate)
        });
        for goal in [[5.0, 0.0, -1.0], [5.5, 0.0, -1.0], [4.0, 0.0, 3.0]] {
            stage.go(id, goal);
            stage.run(12.0);
            stage.settle(50);
            stage.assert_rests_at(id, goal, 0.01);
        }
    });
}

#[test]
fn one_at_the_top_of_a_ladder_makes_way_or_is_reported() {
    for (movement, order) in [(Movement::Stepping, Order::Stop), (Movement::Steering, Order::Hold)]
    {
        let solids = vec![floor(6.0, 3.0), Solid::new([0.0, 6.0], [-3.0, 3.0], [0.0, 4.0])];
        let mut stage = Stage::new(0, solids);
        let [foot, top] = [[-0.5, 0.0, 0.0], [0.6, 4.0, 0.0]].map(|end| stage.scene.to_world(end));
        stage.world.add_link(Link::new(LinkKind::Ladder, foot, top)).unwrap();
        let other = stage.spawn_as([0.6, 4.0, 0.0], |agent| agent.with_movement(movement));
        stage.order(other, order.clone());
        let id = stage.send([-3.0, 0.0, 0.0], [4.0, 4.0, 0.0]);
        stage.run(25.0);
        match order {
            Order::Stop => stage.assert_rests_at(id, [4.0, 4.0, 0.0], 1e-6),
            _ => assert!(matches!(stage.status(id), Status::Stuck(StuckReason::Blocked(_)))),
        }
    }
}

#[test]
fn a_runner_that_is_slowed_to_a_crawl_does_not_glide_on() {
    let mut stage = Stage::new(0, vec![floor(20.0, 2.0)]);
    let id = stage.spawn_as([-19.0, 0.0, 0.0], |agent| agent.with_speed(5.0));
    stage.go(id, [19.0, 0.0, 0.0]);
    stage.run(2.0);
    let before = stage.position(id);
    stage.order(id, Order::SetSpeed(0.05));
    stage.run(5.0);
    assert!(apart(before, stage.position(id)) < 2.5, "{before:?} to {:?}", stage.position(id));
}

#[test]
fn one_that_an_obstacle_has_long_kept_off_its_goal_goes_back() {
    let mut stage = Stage::new(0, vec![floor(5.0, 5.0)]);
    let id = stage.send([-1.0, 0.0, 0.0], [0.0; 3]);
    stage.settle(10);
    let cart = Obstacle::cylinder(0.8, 2.0).at(stage.scene.to_world([0.1, 1.0, 0.0]));
    let cart = stage.world.add_obstacle(cart).unwrap();
    stage.run(20.0);
    assert!(apart(stage.position(id), [0.0; 3]) > 0.8);
    stage.world.remove_obstacle(cart).unwrap();
    stage.run(5.0);
    stage.assert_rests_at(id, [0.0; 3], 0.05);
}

#[test]
fn a_climber_waits_for_one_who_takes_the_top_meanwhile() {
    let solids = vec![floor(6.0, 3.0), Solid::new([0.0, 6.0], [-3.0, 3.0], [0.0, 4.0])];
    let mut stage = Stage::new(0, solids);
    let [foot, top] = [[-0.5, 0.0, 0.0], [0.6, 4.0, 0.0]].map(|end| stage.scene.to_world(end));
    stage.world.add_link(Link::new(LinkKind::Ladder, foot, top)).unwrap();
    let climber = stage.send([-1.0, 0.0, 0.0], [4.0, 4.0, 0.0]);
    stage.run(2.0);
    let guard = stage.spawn([0.6, 4.0, 0.0]);
    stage.order(guard, Order::Hold);
    stage.run(7.0);
    assert!(stage.crowd.agent(climber).unwrap().crossing().is_some());
    stage.go(guard, [3.0, 4.0, 2.0]);
    stage.settle(30);
    stage.assert_rests_at(climber, [4.0, 4.0, 0.0], 0.05);
}
