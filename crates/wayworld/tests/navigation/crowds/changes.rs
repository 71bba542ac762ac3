//! The world changes under agents.

use wayworld::Edit;
use wayworld::crowd::AgentEventKind::{Arrived, Displaced, Fell, Resumed, Stuck};
use wayworld::crowd::{Agent, CrowdSettings, Occupant, Order, Status, StuckReason};
use wayworld::graph::{Door, DoorState, Keys, Volume};
use wayworld::search::Walker;
use wayworld::terrain::MaterialId;

use super::{Scene, drawn, rows};
use crate::harness::Twin;
use crate::oracle::Stuff;
use crate::scenarios::{Stage, on_every_stage};

const UNREACHABLE: Status = Status::Stuck(StuckReason::Unreachable);

#[test]
fn a_crowd_that_asks_for_the_impossible_costs_no_search_and_starves_nobody() {
    for (hex, origin) in [(false, 3), (true, 3), (false, 4), (true, 4)] {
        let stage = Stage::nth(hex, origin);
        let mut scene = drawn(stage, &rows(90, 80, |x, z| x == 84 && z < 6 || z == 5 && x > 84));
        (0..5000).for_each(|at| _ = scene.send(stage.tile(at % 80, at / 80), stage.tile(87, 2)));
        let stroller = scene.send(stage.tile(0, 75), stage.tile(10, 75));
        assert!(scene.run_until(100, |scene| scene.arrivals() == 1) <= 56);
        scene.world.paint(stage.tile(50, 70), 2.0).unwrap();
        scene.run(10);
        let stats = scene.crowd.stats();
        assert_eq!((stats.searches, stats.stuck, scene.events.len()), (1, 5000, 5001));
        assert!(
            scene
                .crowd
                .agents()
                .all(|agent| agent.id() == stroller || agent.status() == UNREACHABLE)
        );
        scene.world.edit(Edit::tile(stage.tile(84, 2).column(), MaterialId::GROUND)).unwrap();
        scene.run_until(100, |scene| scene.crowd.stats().stuck == 0);
    }
}

#[test]
fn walling_a_room_in_is_one_event_each_and_opening_it_sets_them_walking() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(30, 7, |x, z| x == 20 && z != 3));
        let cut_off: Vec<_> =
            (0..7).map(|z| scene.send(stage.tile(0, z), stage.tile(28, z))).collect();
        let other = scene.send(stage.tile(1, 0), stage.tile(18, 0));
        scene.run(12);
        scene.world.edit(Edit::tile(stage.tile(20, 3).column(), MaterialId::WALL)).unwrap();
        scene.run(3);
        let searches = scene.crowd.stats().searches;
        scene.run(200);
        assert_eq!(scene.crowd.stats().searches, searches);
        scene.world.edit(Edit::tile(stage.tile(20, 3).column(), MaterialId::GROUND)).unwrap();
        scene.run_until(400, |scene| scene.arrivals() == 8);
        for id in cut_off {
            assert_eq!(scene.events_of(id), [Stuck(StuckReason::Unreachable), Resumed, Arrived]);
        }
        assert_eq!(scene.events_of(other), [Arrived]);
    });
}

#[test]
fn a_door_that_shuts_on_a_walker_turns_it_and_nobody_else() {
    on_every_stage(|stage| {
        let is_wall = |x, z| z == 1 && (1..6).contains(&x) || z < 3 && x > 6 || z == 3;
        let mut scene = drawn(stage, &rows(40, 104, is_wall));
        let door =
            scene.world.add_door(Door::at(stage.tile(3, 0)).with_state(DoorState::Open)).unwrap();
        let walker = scene.send(stage.tile(0, 0), stage.tile(6, 0));
        (4..104).for_each(|z| _ = scene.send(stage.tile(0, z), stage.tile(39, z)));
        scene.run_until(20, |scene| scene.place(walker) == stage.tile(2, 0));
        assert_eq!(scene.crowd.stats().searches, 101);
        scene.world.set_door(door, DoorState::Closed).unwrap();
        scene.run_until(100, |scene| scene.status(walker) == Status::Idle);
        assert_eq!(scene.crowd.stats().searches, 102);
        let walked =
            scene.world.check_route(Walker::default(), &scene.trails[&walker][2..]).unwrap();
        assert!(walked.is_ok_and(|cost| cost == 12.0 || stage.hex && cost < 12.0), "{walked:?}");
    });
}

#[test]
fn one_in_the_doorway_walks_out_and_one_without_the_key_is_told_the_door() {
    on_every_stage(|stage| {
        let (mut scene, key) = (Scene::tiles(stage, &["......."]), Keys::from_bits(4));
        let door = scene.world.add_door(Door::at(stage.tile(3, 0)).needs(key)).unwrap();
        let inside = scene.send(stage.tile(3, 0), stage.tile(6, 0));
        let visitor = scene.send(stage.tile(0, 0), stage.tile(5, 0));
        scene.run(40);
        assert_eq!(scene.events_of(inside), [Arrived]);
        assert_eq!(scene.status(visitor), Status::Stuck(StuckReason::Door(door)));
        scene.order(visitor, Order::SetWalker(Walker::default().with_keys(key)));
        scene.run_until(60, |scene| scene.arrivals() == 2);
    });
}

#[test]
fn key_holders_and_visitors_with_one_goal_share_no_way() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(30, 20, |x, z| x == 15 && z != 0 && z != 19));
        let (gate, key) = (stage.tile(15, 0), Keys::from_bits(1));
        scene.world.add_door(Door::at(gate).needs(key)).unwrap();
        let agents = Vec::from_iter((0..80).map(|at| {
            let keys = [key, Keys::NONE][at as usize % 2];
            let id = scene.spawn(Agent::at(stage.tile(at % 10, at / 10)).with_keys(keys));
            scene.order(id, Order::Go(stage.tile(25, 0).into()));
            (id, keys)
        }));
        scene.run(1);
        assert!(scene.crowd.stats().flow_routes > 0);
        for (id, keys) in agents {
            let mut path = scene.crowd.agent(id).unwrap().path();
            assert_eq!(path.any(|place| place == gate), keys == key);
        }
    });
}

#[test]
fn standing_under_the_goal_is_not_arriving() {
    on_every_stage(|stage| {
        let floors = [-1, 2].map(|y| ([0, y, 0], [23, y, 0], Stuff::Ground));
        let stairs = (0..4).map(|at| [20 + at, at - 1, 1]).map(|at| (at, at, Stuff::Ground));
        let blueprint = stage.boxes(&Vec::from_iter(floors.into_iter().chain(stairs)));
        let mut scene = Scene::new(Twin::new(blueprint, false).world, CrowdSettings::default());
        let (below, above) = (stage.at([0, 0, 0]), stage.at([0, 3, 0]));
        let id = scene.send(below, above);
        scene.run_until(400, |scene| scene.arrivals() == 1);
        assert!(scene.place(id) == above && scene.trails[&id].len() > 40);
    });
}

#[test]
fn fire_on_the_way_is_walked_round() {
    on_every_stage(|stage| {
        let mut scene = drawn(stage, &rows(30, 9, |_, _| false));
        let walker = scene.send(stage.tile(0, 4), stage.tile(29, 4));
        scene.run(10);
        let fire = Volume::new(stage.tile(12, 2), stage.tile(16, 6));
        scene.world.paint(fire, 50.0).unwrap();
        scene.run_until(300, |scene| scene.arrivals() == 1);
        assert!(scene.trails[&walker].iter().all(|&place| !fire.contains(place)));
    });
}

fn voxel(stage: Stage, offset: [i32; 3]) -> [i32; 3] {
    let place = stage.at(offset);
    [place.x, place.y, place.z]
}

/// An upper floor at height 6 with a wall along column 3, over a lower one at height 1.
fn two_floors(stage: Stage) -> Scene {
    let boxes = [
        ([0, 0, 0], [12, 0, 6], Stuff::Ground),
        ([0, 5, 0], [12, 5, 6], Stuff::Ground),
        ([3, 6, 0], [3, 9, 6], Stuff::Wall),
    ];
    Scene::new(Twin::new(stage.boxes(&boxes), false).world, CrowdSettings::default())
}

#[test]
fn filling_a_node_moves_its_agent_out_on_its_own_side_of_the_wall() {
    on_every_stage(|stage| {
        let (mut scene, start) = (two_floors(stage), stage.at([4, 6, 3]));
        let agents = [start, stage.at([5, 6, 3])].map(|place| scene.spawn(Agent::at(place)));
        let (corner, other) = (voxel(stage, [4, 6, 0]), voxel(stage, [9, 9, 6]));
        scene.world.edit(Edit::fill(corner, other, MaterialId::WALL)).unwrap();
        scene.tick();
        assert_eq!(scene.events_of(agents[0]), [Displaced(start)]);
        for place in agents.map(|id| scene.place(id)) {
            assert_eq!((place.x, place.y), (stage.at([10, 6, 0]).x, start.y));
            assert_eq!(scene.world.occupant_count(place), 1);
        }
        assert_eq!(scene.crowd.occupancy().len(), 2);
    });
}

#[test]
fn one_that_is_buried_with_no_way_out_stays_until_it_is_dug_free() {
    on_every_stage(|stage| {
        let (mut scene, start) = (two_floors(stage), stage.at([2, 6, 3]));
        let agent = scene.spawn(Agent::at(start));
        let (corner, other) = (voxel(stage, [0, 6, 0]), voxel(stage, [2, 9, 6]));
        scene.world.edit(Edit::fill(corner, other, MaterialId::WALL)).unwrap();
        scene.run(80);
        assert_eq!(scene.place(agent), start);
        scene.world.edit(Edit::dig(corner, other)).unwrap();
        scene.tick();
        assert_eq!(scene.events_of(agent), [Stuck(StuckReason::NoFooting), Resumed]);
        scene.world.edit(Edit::fill(corner, other, MaterialId::WALL)).unwrap();
        scene.tick();
        scene.world.edit(Edit::dig(voxel(stage, [0, 5, 0]), other)).unwrap();
        scene.tick();
        assert_eq!(scene.events_of(agent).last(), Some(&Fell(start)));
    });
}

#[test]
fn digging_out_its_floor_drops_an_agent_beside_whoever_is_below() {
    on_every_stage(|stage| {
        let mut scene = two_floors(stage);
        let starts = [[7, 6, 3], [8, 6, 3], [8, 1, 3]].map(|offset| stage.at(offset));
        let agents = starts.map(|place| scene.spawn(Agent::at(place)));
        scene.tick();
        scene.world.edit(Edit::dig(voxel(stage, [7, 5, 3]), voxel(stage, [8, 5, 3]))).unwrap();
        scene.tick();
        assert_eq!(
            agents.map(|id| scene.events_of(id)),
            [vec![Fell(starts[0])], vec![Fell(starts[1])], vec![]]
        );
        assert_eq!(scene.place(agents[0]), stage.at([7, 1, 3]));
        for id in agents {
            let place = scene.place(id);
            assert_eq!((place.y, scene.world.occupant_count(place)), (starts[2].y, 1));
            assert!(scene.crowd.occupancy().at(place).eq([Occupant::Agent(id)]));
        }
    });
}
