//! Agents that feed an interest, and walk through land as it is loaded.

use wayworld::crowd::{Agent, AgentEventKind, CrowdSettings, Status, StuckReason};
use wayworld::graph::{Door, DoorState, Volume};
use wayworld::search::Goal;
use wayworld::stream::{Interest, InterestSettings};
use wayworld::{Error, ErrorKind};

use super::Scene;
use crate::oracle::Stuff;
use crate::scenarios::Stage;
use crate::trips::{Road, SIDE};

/// Tickets are answered a few ticks late, and fail if they are for `broken`.
fn tick(
    scene: &mut Scene,
    interest: &mut Interest,
    tick: usize,
    broken: Option<wayworld::space::RegionKey>,
) {
    scene.tick();
    scene.world.drain_events().for_each(|event| interest.notice(&event));
    scene.crowd.feed(interest);
    interest.update(&mut scene.world);
    while let Some(ticket) = tick.is_multiple_of(7).then(|| scene.world.take_ticket()).flatten() {
        match Some(ticket.key()) == broken {
            true => ticket.fail(Error::new(ErrorKind::Io, "the line is down")),
            false => ticket.run(),
        }
    }
}

#[test]
fn an_agent_rounds_a_wall_longer_than_memory_with_ground_always_under_it() {
    for (road, packed) in Road::everywhere(6).into_iter().zip([true, false, true]) {
        let (mut blueprint, start) = (road.blueprint(), SIDE - 20);
        blueprint.level.fill(
            road.voxel(start, 1, 1),
            road.voxel(road.end() - 2, 4, 1),
            Stuff::Wall,
        );
        let mut whole = blueprint.navigator(packed);
        whole.load_all().unwrap();
        let largest = whole.regions().map(|key| whole.region_bytes(key)).max().unwrap();
        let mut scene = Scene::new(blueprint.navigator(packed), CrowdSettings::default());
        let mut interest =
            Interest::new(&scene.world, InterestSettings::client().with_budget_bytes(3 * largest));
        let id = scene.send(road.at(start, 0), road.at(start, 2));
        scene.order(id, wayworld::crowd::Order::SetSpeed(19.0));
        for at in 0..8000 {
            tick(&mut scene, &mut interest, at, None);
            let ground = scene.world.grid().region_of(scene.place(id));
            assert!(at < 20 || scene.arrivals() > 0 || scene.world.is_loaded(ground), "{at}");
            assert!(scene.world.loaded_bytes() <= 4 * largest);
        }
        assert_eq!(scene.events_of(id), [AgentEventKind::Arrived], "{:?}", scene.status(id));
        let along: Vec<_> = scene.trails[&id].iter().map(|place| place.x).collect();
        let turn = along.iter().position(|x| Some(x) == along.iter().max()).unwrap();
        assert!(along[..turn].is_sorted() && along[turn..].iter().rev().is_sorted());
    }
}

#[test]
fn goals_and_reasons_are_the_same_whatever_is_loaded() {
    for road in &Road::everywhere(5)[..2] {
        let (start, gate) = (road.at(SIDE - 10, 1), 2 * SIDE + 100);
        let (beyond, near) = (road.at(4 * SIDE + 5, 1), road.at(SIDE + 5, 1));
        let goals = [
            Goal::at(beyond),
            Goal::closest(beyond),
            Goal::closest(road.at(SIDE + 200, 50)),
            Goal::within(beyond, 3.0),
            Goal::nearest([beyond, road.at(3 * SIDE + 5, 1)]),
            Goal::nearest([road.at(2 * SIDE + 50, 1), beyond, near]),
            Goal::at(road.at(3 * SIDE, 50)),
        ];
        // Nothing is loaded; or both ends are, and a far place of the list; or everything is.
        for goal in goals {
            let ends = [&[][..], &[0, 2, 4], &[0, 1, 2, 3, 4]].map(|loaded| {
                let mut world = road.blueprint().navigator(true);
                let door = Door::at(Volume::new(road.at(gate, 0), road.at(gate, 2)));
                let door = world.add_door(door.with_state(DoorState::Closed)).unwrap();
                world.load(loaded.iter().map(|&index| road.key(index))).unwrap();
                let mut scene = Scene::new(world, CrowdSettings::default());
                let mut interest = Interest::new(&scene.world, InterestSettings::server());
                let id = scene.spawn(Agent::at(start).with_speed(19.0));
                scene.order(id, wayworld::crowd::Order::Go(goal.clone()));
                let status = (0..3000).find_map(|at| {
                    tick(&mut scene, &mut interest, at, None);
                    Some(scene.status(id))
                        .filter(|it| matches!(it, Status::Idle | Status::Stuck(_)))
                });
                let is_at_door = status == Some(Status::Stuck(StuckReason::Door(door)));
                (scene.place(id).x, is_at_door, status.filter(|_| !is_at_door))
            });
            assert_eq!(ends, [ends[2]; 3], "{goal:?}");
            assert!(ends[2].1 || ends[2].2.is_some(), "{goal:?}");
        }
    }
}

#[test]
fn an_idle_agent_lets_its_land_go_and_has_it_back_for_an_order() {
    let road = Road::everywhere(2)[0];
    let mut scene = Scene::new(road.blueprint().navigator(true), CrowdSettings::default());
    let mut interest =
        Interest::new(&scene.world, InterestSettings::client().with_unload_delay_ticks(5));
    let id = scene.spawn(Agent::at(road.at(SIDE - 15, 1)));
    for along in [SIDE - 5, SIDE + 5] {
        (0..50).for_each(|at| tick(&mut scene, &mut interest, at, None));
        assert_eq!((scene.status(id), scene.world.loaded_regions().count()), (Status::Idle, 0));
        scene.order(id, wayworld::crowd::Order::Go(road.at(along, 1).into()));
        (0..150).for_each(|at| tick(&mut scene, &mut interest, at, None));
        assert_eq!(scene.place(id), road.at(along, 1));
    }
}

#[test]
fn an_agent_names_the_region_that_will_not_load_and_goes_on_once_it_does() {
    for road in Road::everywhere(3) {
        let mut scene = Scene::new(road.blueprint().navigator(true), CrowdSettings::default());
        let mut interest = Interest::new(&scene.world, InterestSettings::server());
        let id = scene.send(road.at(SIDE - 20, 1), road.at(SIDE + 20, 1));
        (0..400).for_each(|at| tick(&mut scene, &mut interest, at, Some(road.key(1))));
        let reason = StuckReason::LoadFailed(road.key(1));
        assert_eq!(scene.status(id), Status::Stuck(reason));
        (0..3000).for_each(|at| tick(&mut scene, &mut interest, at, None));
        assert_eq!(
            scene.events_of(id),
            [AgentEventKind::Stuck(reason), AgentEventKind::Resumed, AgentEventKind::Arrived]
        );
    }
}

#[test]
fn an_error_in_feeding_an_interest_comes_back_from_the_next_tick() {
    let stage = Stage::nth(false, 0);
    let mut scene = Scene::tiles(stage, &["..."]);
    let [mut interest, mut other] =
        [(); 2].map(|()| Interest::new(&scene.world, InterestSettings::server()));
    let id = scene.send(stage.tile(0, 0), stage.tile(2, 0));
    scene.crowd.feed(&mut interest);
    scene.crowd.despawn(id).unwrap();
    scene.crowd.feed(&mut other);
    assert_eq!(scene.crowd.tick(&mut scene.world).unwrap_err().kind(), ErrorKind::Stale);
    scene.tick();
}
