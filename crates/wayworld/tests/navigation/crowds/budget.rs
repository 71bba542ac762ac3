//! How long orders wait, and how much work they make for one tick.

use std::cell::Cell;

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body};
use wayworld::crowd::{
    Agent, AgentId, CrowdSettings, Movement, Occupant, Order, Status, StuckReason,
};
use wayworld::graph::{Block, Door, DoorState, Volume};
use wayworld::search::{Goal, Outcome, Request, Route, Search};
use wayworld::space::{Place, RegionKey};
use wayworld::terrain::TileMap;

use super::{Scene, drawn, rows};
use crate::harness::{Dice, Mischief, Twin, for_seeds, goal};
use crate::oracle::{self, Target};
use crate::scenarios::Stage;

const SIDE: i32 = 200;
const BUDGET: u32 = 2000;

/// Square houses between streets that are four tiles wide.
fn town(stage: Stage) -> Scene {
    let world = drawn(stage, &rows(SIDE, SIDE, |x, z| x % 10 >= 4 && z % 10 >= 4)).world;
    Scene::new(world, CrowdSettings::default().with_search_budget(BUDGET))
}

/// The nth of 800 tiles along the town's north side, and one as far from it as can be.
fn crossing(stage: Stage, index: i32) -> [Place; 2] {
    let (x, z) = (index % SIDE, index / SIDE);
    [stage.tile(x, z), stage.tile(SIDE - 1 - x, SIDE - 10 + z)]
}

/// Corridors one tile wide, which wind from the north side to the south.
fn maze(stage: Stage, budget: u32) -> Scene {
    let is_wall = |x: i32, z: i32| z % 2 == 1 && x != [0, SIDE - 1][(z / 2 % 2) as usize];
    let world = drawn(stage, &rows(SIDE, SIDE - 1, is_wall)).world;
    Scene::new(world, CrowdSettings::default().with_search_budget(budget))
}

fn send_across(scene: &mut Scene, stage: Stage, count: i32) -> Vec<AgentId> {
    (0..count).map(|index| crossing(stage, index)).map(|[from, to]| scene.send(from, to)).collect()
}

fn path_end(scene: &Scene, id: AgentId) -> Option<Place> {
    scene.crowd.agent(id).unwrap().path().last()
}

/// Ticks until `is_done`, and gives the most work that a tick did, in budgets.
#[track_caller]
fn most_budgets(scene: &mut Scene, is_done: impl Fn(&Scene) -> bool) -> f64 {
    let most = Cell::new(0);
    scene.tick();
    scene.run_until(3000, |scene| {
        most.set(most.get().max(scene.crowd.stats().search_work));
        is_done(scene)
    });
    most.get() as f64 / f64::from(BUDGET)
}

fn has_all_routes(scene: &Scene) -> bool {
    let stats = scene.crowd.stats();
    stats.searching == 0 && stats.searches + stats.flow_routes >= stats.agents as u64
}

#[test]
fn a_short_order_and_one_with_a_priority_go_before_a_long_queue() {
    let stage = Stage::nth(false, 0);
    let mut scene = town(stage);
    let ids = send_across(&mut scene, stage, 600);
    scene.tick();
    for &hero in &ids[590..595] {
        assert_eq!(scene.status(hero), Status::Searching);
        let Place { x, y, z } = scene.place(hero);
        scene.order(hero, Order::Go([x - 10, y, z + 1].into()));
        scene.run_until(3, |scene| scene.status(hero) != Status::Searching);
    }
    scene.order(ids[599], Order::SetPriority(2));
    scene.run_until(3, |scene| scene.status(ids[599]) == Status::Walking);
    assert_eq!(scene.status(ids[598]), Status::Searching);
    assert!(scene.crowd.stats().searching > 300);
    scene.run_until(10, |scene| path_end(scene, ids[599]) == Some(crossing(stage, 599)[1]));
}

#[test]
fn agents_set_out_on_first_legs_that_lead_the_right_way() {
    for stage in [Stage::nth(false, 0), Stage::nth(true, 0)] {
        // The goals lie to the south, but the only way leads north, round the end of a wall.
        let is_wall = |x, z| x == 100 && z > 3 || x % 10 >= 6 && z % 10 >= 6;
        let world = drawn(stage, &rows(SIDE, SIDE, is_wall)).world;
        let settings = CrowdSettings::default().with_search_budget(BUDGET).with_lane_width_cells(0);
        let mut scene = Scene::new(world, settings);
        let ends = |index| {
            [stage.tile(index % 90, 100 + index / 90 * 10), stage.tile(110 + index % 80, 190)]
        };
        let ids = Vec::from_iter((0..360).map(|index| scene.send(ends(index)[0], ends(index)[1])));
        scene.run_until(40, |scene| scene.crowd.stats().searching == 0);
        assert!(scene.crowd.stats().searches < 60);
        let cost = |from, to| {
            let (request, mut route) = (Request::new(from, to).with_exact(true), Route::default());
            scene.world.find_route(&request, &mut Search::default(), &mut route).unwrap();
            route.cost()
        };
        for index in (100..360).step_by(13) {
            let ([from, to], end) = (ends(index), path_end(&scene, ids[index as usize]).unwrap());
            let [leg, rest, least] = [cost(from, end), cost(end, to), cost(from, to)];
            assert!(
                leg > 20.0 && rest > 100.0 && leg + rest < 1.05 * least,
                "{leg} + {rest} for {least}"
            );
        }
        scene.run_until(3000, has_all_routes);
        assert!(
            (0..360).all(|index| path_end(&scene, ids[index as usize]) == Some(ends(index)[1]))
        );
    }
}

#[test]
fn an_order_that_has_no_route_is_refused_alike_however_many_wait() {
    let stage = Stage::nth(false, 0);
    let mut scene = town(stage);
    let gate = Door::at(Volume::new(stage.tile(0, 100), stage.tile(SIDE, 100)));
    let door = scene.world.add_door(gate.with_state(DoorState::Closed)).unwrap();
    for index in 0..400 {
        scene.send(crossing(stage, index)[0], stage.tile(SIDE - 1 - index % SIDE, 90));
    }
    let refused = [(450, 190, StuckReason::Door(door)), (455, 95, StuckReason::GoalBlocked)];
    let ids =
        refused.map(|(index, z, _)| scene.send(crossing(stage, index)[0], stage.tile(155, z)));
    scene.run_until(60, |scene| ids.iter().all(|&id| scene.status(id) != Status::Searching));
    assert_eq!(ids.map(|id| scene.status(id)), refused.map(|(.., why)| Status::Stuck(why)));
    assert!(scene.crowd.stats().searches < 100);
}

#[test]
fn no_kind_of_order_makes_a_tick_work_far_past_its_budget() {
    let stage = Stage::nth(false, 0);
    let mines = Goal::nearest((0..800).map(|index| crossing(stage, index)[1]));
    type GoalFor<'a> = &'a dyn Fn(Place) -> Goal;
    // First legs have 3.75 budgets of their own. The last round of each account may overdraw it.
    let kinds: [(&str, f64, GoalFor<'_>); 10] = [
        ("at", 7.0, &Goal::at),
        ("shared", 7.0, &|_| stage.tile(100, 50).into()),
        ("adjacent", 7.0, &Goal::adjacent),
        ("closest", 7.0, &|far| Goal::closest([far.x, far.y, far.z + 30])),
        ("within", 4.0, &|far| Goal::within(far, 120.0)),
        ("nearest", 4.0, &|_| mines.clone()),
        ("beside", 7.0, &|far| Goal::beside(Volume::new(far, [far.x + 1, far.y, far.z + 9]))),
        ("column", 7.0, &Goal::column),
        ("within reach", 7.0, &|far| Goal::within_reach(far, 4.0)),
        ("in sight", 7.0, &|far| Goal::in_sight(far, 12.0)),
    ];
    for (kind, budgets, goal) in kinds {
        let mut scene = town(stage);
        for [from, far] in (0..200).map(|index| crossing(stage, 4 * index)) {
            scene.send(from, goal(far));
        }
        let most = most_budgets(&mut scene, has_all_routes);
        assert!((1.0..=budgets).contains(&most), "{kind}: {most}");
        assert_eq!(scene.crowd.stats().stuck, 0, "{kind}");
        assert_eq!(scene.crowd.stats().flow_routes > 0, kind == "shared", "{kind}");
    }
}

#[test]
fn followers_who_all_start_at_once_keep_to_the_budget() {
    let stage = Stage::nth(false, 0);
    let mut scene = town(stage);
    for [from, far] in (0..200).map(|index| crossing(stage, 4 * index)) {
        let [follower, leader] = [from, far].map(|at| scene.spawn(Agent::at(at)));
        scene.order(follower, Order::Follow(Occupant::Agent(leader), 3.0));
    }
    let most = most_budgets(&mut scene, |scene| scene.crowd.stats().searches >= 200);
    assert!((1.0..=7.0).contains(&most), "{most}");
}

#[test]
fn the_orders_of_wide_bodies_keep_to_the_budget() {
    let level = rows(SIDE, SIDE, |x, z| x % 20 >= 10 && z % 20 >= 10 && z < SIDE - 20);
    let level = TileMap::from_rows(&Vec::from_iter(level.iter().map(String::as_str))).unwrap();
    let settings = BakeSettings::default().with_body(Body::default().with_radius(0.8));
    let mines = Goal::nearest((0..30).map(|at| [10 + 6 * at, 0, 190]));
    let kinds: [(&str, &dyn Fn(Place) -> Goal); 4] = [
        ("at", &Goal::at),
        ("closest", &|far| Goal::closest([far.x, far.y, far.z + 30])),
        ("within", &|far| Goal::within(far, 5.0)),
        ("nearest", &|_| mines.clone()),
    ];
    let movements = [Movement::Steering, Movement::Stepping];
    for ((kind, goal), movement) in kinds.into_iter().flat_map(|it| movements.map(|way| (it, way)))
    {
        let world = Navigator::bake(level.clone(), &settings).unwrap();
        let crowd = CrowdSettings::default().with_search_budget(BUDGET).with_movement(movement);
        let mut scene = Scene::new(world, crowd);
        for [x, z] in (0..120).map(|at| [10 + at % 60 * 3, 2 + at / 60 * 4]) {
            scene.send([x, 0, z].into(), goal([SIDE - x, 0, 186 + z].into()));
        }
        let most = most_budgets(&mut scene, |scene| scene.crowd.stats().searches >= 120);
        // Evictions have a budget of their own, which their last search may overrun.
        let limit = if movement == Movement::Stepping { 10.0 } else { 8.0 };
        assert!((1.0..=limit).contains(&most), "{kind}, {movement:?}: {most}");
        assert_eq!(scene.crowd.stats().stuck, 0, "{kind}");
    }
}

#[test]
fn a_door_across_many_paths_is_dealt_with_over_several_ticks() {
    let stage = Stage::nth(false, 0);
    let mut scene = town(stage);
    let gate = Volume::new(stage.tile(10, 150), stage.tile(SIDE, 150));
    let door = scene.world.add_door(Door::at(gate).with_state(DoorState::Open)).unwrap();
    for [from, to] in (0..400).map(|index| crossing(stage, index)) {
        let id = scene.spawn(Agent::at(from).with_speed(0.5));
        scene.order(id, Order::Go(to.into()));
    }
    scene.run_until(3000, has_all_routes);
    let crossers = |scene: &Scene| {
        scene.crowd.agents().filter(|agent| agent.path().any(|at| gate.contains(at))).count()
    };
    assert!(crossers(&scene) > 300);
    scene.world.set_door(door, DoorState::Closed).unwrap();
    let most = most_budgets(&mut scene, |scene| crossers(scene) == 0);
    assert!(most <= 7.0, "{most}");
}

#[test]
fn searches_pause_and_end_although_their_agents_walk_and_the_land_changes() {
    let stage = Stage::nth(false, 0);
    for is_changing in [false, true] {
        let Scene { mut world, mut crowd, .. } = maze(stage, 100);
        let goals = [0, 1, 2].map(|index| stage.tile(100 - 20 * index, 160));
        for (index, goal) in (0..).zip(goals) {
            let agent = Agent::at(stage.tile(20 + 20 * index, 0)).with_speed(160.0);
            let id = crowd.spawn(&world, agent).unwrap();
            // The first has a list, and so gets no first leg.
            crowd
                .go(&world, id, Goal::nearest(vec![goal; if index == 0 { 2 } else { 1 }]))
                .unwrap();
        }
        crowd.tick(&mut world).unwrap();
        assert_eq!(crowd.agents().next().unwrap().status(), Status::Searching);
        for _ in 0..5000 {
            if is_changing && crowd.stats().searches < 3 {
                let block = world.block(Block::node(stage.tile(9, 150))).unwrap();
                world.unblock(block).unwrap();
            }
            crowd.tick(&mut world).unwrap();
        }
        assert_eq!(crowd.stats().arrivals, 3);
    }
}

#[test]
fn a_very_long_route_is_walked_in_parts() {
    let stage = Stage::nth(false, 0);
    let (Scene { mut world, mut crowd, .. }, to) = (maze(stage, BUDGET), stage.tile(100, 100));
    let id = crowd.spawn(&world, Agent::at(stage.tile(100, 0)).with_speed(160.0)).unwrap();
    crowd.go(&world, id, to).unwrap();
    for _ in 0..1400 {
        crowd.tick(&mut world).unwrap();
        assert!(crowd.agent(id).unwrap().path().len() < 8192);
    }
    assert_eq!((crowd.agent(id).unwrap().place(), crowd.stats().arrivals), (to, 1));
}

#[test]
fn trips_are_planned_under_the_budget() {
    // The land is not packed, so the trips must build its outlines too.
    let level = rows(1600, 200, |x, z| x % 10 >= 4 && z % 10 >= 4);
    let level = TileMap::from_rows(&Vec::from_iter(level.iter().map(String::as_str))).unwrap();
    let mut world = Navigator::generate(level, &Default::default(), &Default::default()).unwrap();
    world.load_all().unwrap();
    world.request_unload(RegionKey::new(2, 0, 0));
    let mut scene = Scene::new(world, CrowdSettings::default().with_search_budget(BUDGET));
    let first = scene.send([50, 0, 0].into(), Goal::within([1590, 0, 1], 50.0));
    let most = most_budgets(&mut scene, |scene| scene.status(first) == Status::Walking);
    assert!(most <= 10.0, "{most}");
    for index in 0..40 {
        scene.send([index, 0, 0].into(), Goal::within([1590, 0, 1], f64::from(index % 2 * 40)));
    }
    let most = most_budgets(&mut scene, |scene| scene.crowd.stats().walking == 41);
    assert!(most <= 10.0, "{most}");
}

#[test]
fn a_wide_range_and_a_long_list_are_met_where_the_oracle_meets_them() {
    for_seeds(6, check_wide_ranges_and_long_lists);
}

#[test]
fn a_wide_range_is_met_on_the_agents_own_floor() {
    check_wide_ranges_and_long_lists(21);
}

fn check_wide_ranges_and_long_lists(seed: u64) {
    let mut twin = Twin::random(seed, 64);
    let mut mischief = Mischief::new(&twin, seed);
    mischief.link(&mut twin, 4);
    twin.commit();
    let (dice, walker) = (&mut Dice(seed), oracle::Agent::PLAIN);
    for round in 0..12 {
        let start = twin.any_place(dice, 0);
        let target = match round % 2 {
            0 => Target::Within(twin.any_place(dice, 0), f64::from(dice.range(9..=40))),
            _ => Target::Nearest((0..40).map(|_| twin.any_place(dice, 0)).collect()),
        };
        let request = Request::new(start, goal(&target)).with_walker(twin.walker(walker));
        let (agent, map) = (Agent::at(start).with_walker(twin.walker(walker)), twin.map(walker));
        let Some(first) = map.find(start) else { continue };
        let (costs, ends) = (map.costs_from(first), map.ends(&target, Some(first)));
        let least = ends.iter().map(|&end| costs[end]).fold(f64::INFINITY, f64::min);
        let mut route = Route::default();
        let outcome =
            twin.world.find_route(&request.with_exact(true), &mut Search::default(), &mut route);
        match outcome.unwrap() {
            Outcome::Found => {
                assert!((route.cost() - least).abs() < 1e-3 * least.max(1.0), "{target:?}")
            }
            Outcome::GoalBlocked => assert!(ends.is_empty(), "{target:?}"),
            _ => assert!(least.is_infinite() && !ends.is_empty(), "{target:?}"),
        }

        let settings = CrowdSettings::default().with_lane_width_cells(0);
        let mut crowd = wayworld::crowd::Crowd::new(&twin.world, settings);
        let id = crowd.spawn(&twin.world, agent.with_speed(0.1)).unwrap();
        crowd.go(&twin.world, id, goal(&target)).unwrap();
        crowd.tick(&mut twin.world).unwrap();
        let (agent, map) = (crowd.agent(id).unwrap(), twin.map(walker));
        assert_eq!(matches!(agent.status(), Status::Stuck(_)), least.is_infinite(), "{target:?}");
        let end = map.find(agent.path().last().unwrap_or(agent.place())).unwrap();
        let is_good = ends.contains(&end) && costs[end] <= 1.5 * least + 16.0;
        assert!(least.is_infinite() || is_good, "{} for {least}: {target:?}", costs[end]);
    }
}
