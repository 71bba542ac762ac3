//! One order for many.

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body, BodyId};
use wayworld::crowd::{
    Agent, AgentEventKind, AgentId, Crowd, CrowdSettings, Formation, GroupOrder, Movement, Status,
};
use wayworld::search::{Profile, Walker};
use wayworld::terrain::{TerrainKind, TileMap};

use super::{Point, Stage, apart, floor, wall};
use crate::bodies::scene::{LATTICES, human};
use crate::harness::for_seeds;

const FORMATIONS: [Formation; 4] =
    [Formation::Cluster, Formation::Line, Formation::Box, Formation::Wedge];

/// Nine in a square, some of them slow.
fn squad(stage: &mut Stage, x: f64) -> Vec<AgentId> {
    let spot = |at: u32| [x + f64::from(at / 3), 0.0, f64::from(at % 3) - 1.0];
    (0..9)
        .map(|at| stage.spawn_as(spot(at), |it| it.with_speed(if at % 4 == 0 { 1.0 } else { 2.0 })))
        .collect()
}

fn extent(points: impl Iterator<Item = Point> + Clone, axis: usize) -> f64 {
    let along = points.map(|point| point[axis]);
    along.clone().fold(f64::MIN, f64::max) - along.fold(f64::MAX, f64::min)
}

#[test]
fn a_group_shares_one_search_and_stands_in_its_formation() {
    for_seeds(8, |seed| {
        let formation = FORMATIONS[seed as usize / 2 % 4];
        let mut stage = Stage::new(seed, vec![floor(12.0, 6.0)]);
        let (ids, [x, _, z]) = (squad(&mut stage, -10.0), stage.direction([1.0, 0.0, 0.0]));
        let order = GroupOrder::to(stage.scene.to_world([8.0, 0.0, 0.0])).with_formation(formation);
        let heading = x.atan2(z) as f32;
        stage
            .crowd
            .order_group(&stage.world, &ids, order.with_heading(heading).with_spacing(1.0))
            .unwrap();
        stage.settle(40);
        assert_eq!(
            (stage.crowd.stats().searches, stage.count(|kind| *kind == AgentEventKind::Arrived)),
            (1, 9)
        );
        let slots = Vec::from_iter((0..9).map(|at| match formation {
            Formation::Line => [8.0, 0.0, f64::from(at - 4)],
            Formation::Box => [f64::from(7 + at / 3), 0.0, f64::from(at % 3 - 1)],
            _ => {
                let (rank, aside) = [
                    (0, 0.0),
                    (1, -0.5),
                    (1, 0.5),
                    (2, -1.0),
                    (2, 0.0),
                    (2, 1.0),
                    (3, -1.0),
                    (3, 0.0),
                    (3, 1.0),
                ][at as usize];
                [8.0 - f64::from(rank), 0.0, aside]
            }
        }));
        for &id in &ids {
            let (point, facing) =
                (stage.position(id), stage.crowd.agent(id).unwrap().pose(1.0).heading);
            let is_in_place = match formation {
                Formation::Cluster => apart(point, [8.0, 0.0, 0.0]) < 1.8,
                _ => slots.iter().any(|&slot| apart(slot, point) < 0.05),
            };
            assert!(is_in_place && (facing - heading).cos() > 0.999, "{point:?} in {formation:?}");
        }
    });
}

#[test]
fn ways_to_the_slots_do_not_cross() {
    for_seeds(4, |seed| {
        let mut stage = Stage::new(seed, vec![floor(10.0, 8.0)]);
        let ids = Vec::from_iter(
            (0..10).map(|at| stage.spawn([-8.0, 0.0, f64::from(at * 7 % 10) - 4.5])),
        );
        let order =
            GroupOrder::to(stage.scene.to_world([8.0, 0.0, 1.0])).with_formation(Formation::Line);
        stage.crowd.order_group(&stage.world, &ids, order).unwrap();
        stage.settle(20);
        let mut ends = Vec::from_iter(
            stage.tracks.iter().map(|track| [track[0][2], track[track.len() - 1][2]]),
        );
        ends.sort_by(|a, b| a[0].total_cmp(&b[0]));
        assert!(ends.is_sorted_by_key(|end| end[1]), "{ends:?}");
    });
}

#[test]
fn a_line_that_keeps_together_squeezes_through_a_gap_and_forms_up_again() {
    for_seeds(6, |seed| {
        let mut stage = Stage::new(
            seed,
            vec![
                floor(36.0, 7.0),
                wall([-5.0, -4.0], [-7.0, -0.7]),
                wall([-5.0, -4.0], [0.7, 7.0]),
            ],
        );
        let ids = squad(&mut stage, -34.0);
        let order =
            GroupOrder::to(stage.scene.to_world([34.0, 0.0, 0.0])).with_formation(Formation::Line);
        stage.crowd.order_group(&stage.world, &ids, order.with_keeping_together(true)).unwrap();
        stage.settle(100);
        assert_eq!((stage.crowd.stats().arrivals, stage.crowd.stats().searches), (9, 1));
        assert!(
            ids.iter().all(|&id| stage.speeds(id)[10..1000].iter().sum::<f64>() / 990.0 < 1.01)
        );
        for x in [-15.0, 20.0] {
            let tick = stage.tracks[0].iter().position(|point| point[0] > x).unwrap();
            let [depth, width] =
                [0, 2].map(|axis| extent(stage.tracks.iter().map(|track| track[tick]), axis));
            assert!(depth < 1.5 && width > 6.0, "{depth} by {width} at {x}");
        }
    });
}

#[test]
fn slots_stay_on_the_goals_side_of_a_wall() {
    for_seeds(4, |seed| {
        let mut stage = Stage::new(seed, vec![floor(10.0, 6.0), wall([-4.0, 10.0], [1.0, 1.2])]);
        let ids = squad(&mut stage, -9.0);
        let order =
            GroupOrder::to(stage.scene.to_world([6.0, 0.0, 0.0])).with_formation(Formation::Line);
        stage.crowd.order_group(&stage.world, &ids, order).unwrap();
        stage.settle(40);
        assert!(
            ids.iter().all(|&id| stage.status(id) == Status::Idle && stage.position(id)[2] < 1.0)
        );
    });
}

#[test]
fn stepping_agents_take_slots_too_and_a_bad_order_changes_nothing() {
    for (lattice, formation) in
        LATTICES.into_iter().flat_map(|it| FORMATIONS.map(|formation| (it, formation)))
    {
        let rows = Vec::from_iter(
            (0..20)
                .map(|z| format!("{0}{1}{0}", ".".repeat(30), if z / 2 == 7 { '.' } else { '#' })),
        );
        let level = TileMap::from_rows(&Vec::from_iter(rows.iter().map(String::as_str))).unwrap();
        let mut world =
            Navigator::bake(level, &BakeSettings::default().with_lattice(lattice)).unwrap();
        let mut crowd = Crowd::new(&world, CrowdSettings::default());
        let ids = Vec::from_iter(
            (0..12).map(|at| crowd.spawn(&world, Agent::at([at / 4, 0, 3 + at % 4])).unwrap()),
        );
        let order =
            GroupOrder::to([52, 0, 9]).with_formation(formation).with_keeping_together(true);
        for bad in [
            order.with_spacing(0.0),
            order.with_spacing(f64::NAN),
            order.with_heading(f32::NAN),
            GroupOrder::to([f64::NAN; 3]),
        ] {
            assert!(crowd.order_group(&world, &ids, bad).is_err());
        }
        crowd.order_group(&world, &[], order).unwrap();
        assert!(crowd.agents().all(|agent| agent.goal().is_none()));
        crowd.order_group(&world, &ids, order).unwrap();
        let slots = Vec::from_iter(crowd.agents().map(|agent| agent.goal().unwrap().places()[0]));
        (0..800).for_each(|_| crowd.tick(&mut world).unwrap());
        assert_eq!(
            Vec::from_iter(crowd.agents().map(|agent| agent.place())),
            slots,
            "{formation:?} on {lattice}"
        );
    }
}

#[test]
fn a_wide_member_keeps_nobody_out_of_a_room_and_is_waited_for() {
    let walls = [wall([4.0, 4.2], [-6.0, -0.6]), wall([4.0, 4.2], [0.6, 6.0])];
    for (goal, keeps_together) in [([4.9, 0.0, 2.0], false), ([0.0, 0.0, 0.0], true)] {
        let solids = [&[floor(30.0, 6.0), wall([5.7, 30.0], [-6.0, 6.0])], &walls[..]].concat();
        let bodies = [human(), Body::human("tank").with_radius(1.0)];
        let mut stage = Stage::with(0, solids, bodies, CrowdSettings::default());
        let walker = stage.world.add_profile(&Profile::new(BodyId::from_index(1))).unwrap();
        let tank = stage.spawn_as([-28.0, 0.0, 0.0], |it| it.with_walker(Walker::new(walker)));
        let men = [-1.0, 0.0, 1.0].map(|z| stage.spawn([-20.0, 0.0, z]));
        let order =
            GroupOrder::to(stage.scene.to_world(goal)).with_keeping_together(keeps_together);
        stage.crowd.order_group(&stage.world, &[&men[..], &[tank]].concat(), order).unwrap();
        stage.run(16.0);
        let lead = stage.position(men[1])[0] - stage.position(tank)[0];
        assert_eq!(lead < 5.0, keeps_together, "{lead}");
        stage.run(30.0);
        assert!(keeps_together || men.iter().any(|&id| stage.position(id)[0] > 4.2));
    }
}

#[test]
fn a_slow_member_with_no_way_holds_nobody_up() {
    let mut stage = Stage::new(0, vec![floor(16.0, 4.0), wall([-13.0, -12.8], [-4.0, 4.0])]);
    let tank = stage.spawn_as([-14.5, 0.0, 0.0], |agent| agent.with_speed(0.3));
    let ids = [tank, stage.spawn([-11.0, 0.0, 1.0]), stage.spawn([-11.0, 0.0, -1.0])];
    let order = GroupOrder::to(stage.scene.to_world([14.0, 0.0, 0.0])).with_keeping_together(true);
    stage.crowd.order_group(&stage.world, &ids, order).unwrap();
    stage.run(10.0);
    assert!(stage.position(ids[1])[0] > -1.0, "{:?}", stage.position(ids[1]));
}

/// The seconds in which a box of 12 that keeps together crosses a map from end to end.
fn marching_seconds(rows: &[String], movement: Movement, speed_factor: f64) -> f64 {
    let level = TileMap::from_rows(&Vec::from_iter(rows.iter().map(String::as_str))).unwrap();
    let mut world = Navigator::bake(level, &BakeSettings::default()).unwrap();
    let profile = Profile::default().with_speed(TerrainKind::default(), speed_factor);
    let walker = Walker::new(world.add_profile(&profile).unwrap());
    let mut crowd = Crowd::new(&world, CrowdSettings::default());
    let ids = Vec::from_iter((0..12).map(|at| {
        let agent = Agent::at([at / 3, 0, 3 + at % 3]).with_speed(2.0).with_movement(movement);
        crowd.spawn(&world, agent.with_walker(walker)).unwrap()
    }));
    let order = GroupOrder::to([114, 0, 4]).with_formation(Formation::Box);
    crowd.order_group(&world, &ids, order.with_keeping_together(true)).unwrap();
    let ticks = (1..4000).find(|_| {
        crowd.tick(&mut world).unwrap();
        crowd.agents().all(|agent| agent.status() == Status::Idle)
    });
    f64::from(ticks.expect("they arrive")) / 20.0
}

#[test]
fn a_group_that_keeps_together_keeps_its_speed_in_single_file() {
    let row = |middle: &str| format!("{0}{1}{0}", ".".repeat(10), middle.repeat(100));
    let rows = Vec::from_iter((0..9).map(|z| row(if z == 4 { "." } else { "#" })));
    for movement in [Movement::Stepping, Movement::Steering] {
        // One alone takes 56 seconds.
        let seconds = marching_seconds(&rows, movement, 1.0);
        assert!(seconds < 80.0, "{seconds} s when {movement:?}");
    }
}

#[test]
fn a_group_that_keeps_together_is_quicker_on_quick_ground() {
    for movement in [Movement::Stepping, Movement::Steering] {
        let [grass, road] =
            [1.0, 2.0].map(|factor| marching_seconds(&vec![".".repeat(120); 9], movement, factor));
        assert!(road < 0.6 * grass, "{road} s and {grass} s when {movement:?}");
    }
}
