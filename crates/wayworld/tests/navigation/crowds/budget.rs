//! How long orders wait, and how much work they make for one tick.

use wayworld::crowd::{Agent, CrowdSettings, Order, Status};
use wayworld::search::{Goal, Outcome, Request, Route, Search};
use wayworld::space::Place;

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

#[test]
fn a_short_order_and_one_with_a_priority_go_before_a_long_queue() {
    let stage = Stage::nth(false, 0);
    let mut scene = town(stage);
    let send = |index| scene.send(crossing(stage, index)[0], crossing(stage, index)[1]);
    let ids = Vec::from_iter((0..600).map(send));
    scene.tick();
    for &hero in &ids[590..595] {
        assert_eq!(scene.status(hero), Status::Searching);
        let Place { x, y, z } = scene.place(hero);
        scene.order(hero, Order::Go([x - 10, y, z + 1].into()));
        scene.run_until(3, |scene| scene.status(hero) != Status::Searching);
    }
    scene.order(ids[599], Order::SetPriority(2));
    let searches = scene.crowd.stats().searches;
    scene.run_until(100, |scene| scene.crowd.stats().searches > searches);
    assert_eq!(
        [ids[599], ids[598]].map(|id| scene.status(id)),
        [Status::Walking, Status::Searching]
    );
    assert!(scene.crowd.stats().searching > 500);
}

#[test]
fn no_kind_of_order_makes_a_tick_work_far_past_its_budget() {
    let stage = Stage::nth(false, 0);
    let mines = Goal::nearest((0..800).map(|index| crossing(stage, index)[1]));
    type GoalFor<'a> = &'a dyn Fn(Place) -> Goal;
    let kinds: [(&str, u64, GoalFor<'_>); 5] = [
        // These are searched 16 at a time, so that threads can share them.
        ("at", 16, &Goal::at),
        ("adjacent", 16, &Goal::adjacent),
        ("closest", 16, &|far| Goal::closest([far.x, far.y, far.z + 30])),
        ("within", 5, &|far| Goal::within(far, 120.0)),
        ("nearest", 5, &|_| mines.clone()),
    ];
    for (kind, budgets, goal) in kinds {
        let mut scene = town(stage);
        for [from, far] in (0..60).map(|index| crossing(stage, 13 * index)) {
            scene.send(from, goal(far));
        }
        let mut works = Vec::new();
        while scene.crowd.stats().searching > 0 {
            scene.tick();
            works.push(scene.crowd.stats().search_work);
        }
        assert_eq!(scene.crowd.stats().walking, 60, "{kind}");
        let most = works.iter().copied().max().unwrap();
        assert!((1..=budgets * u64::from(BUDGET)).contains(&most), "{kind}: {works:?}");
    }
}

#[test]
fn a_wide_range_and_a_long_list_are_met_where_the_oracle_meets_them() {
    for_seeds(6, |seed| {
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
            let (agent, map) =
                (Agent::at(start).with_walker(twin.walker(walker)), twin.map(walker));
            let Some(first) = map.find(start) else { continue };
            let (costs, ends) = (map.costs_from(first), map.ends(&target, Some(first)));
            let least = ends.iter().map(|&end| costs[end]).fold(f64::INFINITY, f64::min);
            let mut route = Route::default();
            let outcome = twin.world.find_route(
                &request.with_exact(true),
                &mut Search::default(),
                &mut route,
            );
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
            assert_eq!(
                matches!(agent.status(), Status::Stuck(_)),
                least.is_infinite(),
                "{target:?}"
            );
            let end = map.find(agent.path().last().unwrap_or(agent.place())).unwrap();
            let is_good = ends.contains(&end) && costs[end] <= 1.5 * least + 16.0;
            assert!(least.is_infinite() || is_good, "{} for {least}: {target:?}", costs[end]);
        }
    });
}
