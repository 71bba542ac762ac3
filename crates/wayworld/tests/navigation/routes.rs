//! Queries on worlds that don't change.

use std::cell::Cell;

use wayworld::search::{Outcome, Profile, Request, Route, RouteBatch, Search, Walker};
use wayworld::space::{Layers, Place};

use crate::harness::{Dice, Twin, any_agent, for_seeds};
use crate::oracle::{Agent, Target};

#[test]
fn routes_are_legal_and_found_whenever_there_is_one() {
    let (fast, least, legs, steps) = (Cell::new(0.0), Cell::new(0.0), Cell::new(0), Cell::new(0));
    for_seeds(14, |seed| {
        let (mut twin, dice) = (Twin::random(seed, 150), &mut Dice(!seed));
        for _ in 0..8 {
            let agent = any_agent(dice);
            let start = twin.any_place(dice, agent.body);
            let targets: Vec<_> =
                (0..12).map(|_| twin.any_target(dice, agent.body, start)).collect();
            twin.walker(agent);
            twin.commit_by(|world| world.settle());
            let judge = twin.judge(agent, start);
            for target in &targets {
                let (route, exact) = (judge.route(target, false), judge.route(target, true));
                judge.reach(target);
                fast.update(|sum| sum + route.cost());
                least.update(|sum| sum + exact.cost());
                legs.update(|sum| sum + judge.waypoints(&route));
                steps.update(|sum| sum + route.places().len());
            }
        }
    });
    assert!(
        fast.get() < least.get() * 1.1,
        "fast routes cost {fast:?} in all, and exact ones {least:?}"
    );
    assert!(legs.get() * 2 < steps.get(), "{legs:?} waypoints stand for {steps:?} nodes");
}

#[test]
fn exact_tables_give_the_least_cost_for_less_work() {
    let work = [Cell::new(0), Cell::new(0)];
    for_seeds(10, |seed| {
        let (mut twin, dice) = (Twin::random(seed + 400, 110), &mut Dice(!seed));
        let (agent, mut search, mut route) = (any_agent(dice), Search::default(), Route::default());
        let starts = [(); 4].map(|()| twin.any_place(dice, agent.body));
        let targets = [(); 24].map(|()| twin.any_target(dice, agent.body, starts[0]));
        for work in &work {
            for start in starts {
                let judge = twin.judge(agent, start);
                for target in &targets {
                    let request = judge.request(target, true);
                    judge.view.find_route(&request, &mut search, &mut route).unwrap();
                    judge.check_answer(target, true, &route);
                    work.update(|sum| sum + search.work());
                }
            }
            twin.prepare_exact(agent);
        }
    });
    assert!(work[1].get() * 4 < work[0].get(), "without tables and with them: {work:?}");
}

#[test]
fn floods_fields_rays_and_sight_match_the_oracle() {
    for_seeds(10, |seed| {
        let (mut twin, dice) = (Twin::random(seed + 100, 80), &mut Dice(!seed));
        for _ in 0..4 {
            let agent = any_agent(dice);
            let start = twin.any_place(dice, agent.body);
            let target = twin.any_target(dice, agent.body, start);
            let others: Vec<_> = (0..30).map(|reach| twin.place_near(dice, start, reach)).collect();
            let judge = twin.judge(agent, start);
            judge.within_cost(dice.range(0..=40).into(), seed);
            judge.flow_field(&target, dice.pick(&[12.0, 40.0, f64::INFINITY]));
            for other in others {
                judge.ray(other);
                judge.sight(other);
            }
        }
    });
}

#[test]
fn points_snap_to_the_nearest_floor() {
    for_seeds(6, |seed| {
        let (mut twin, dice) = (Twin::random(seed + 200, 50), &mut Dice(!seed));
        let (walker, map) = (twin.walker(Agent::PLAIN), twin.map(Agent::PLAIN));
        for _ in 0..60 {
            let center = map.graph.position(twin.any_place(dice, 0));
            // Each axis has its own nudge, so that no point is equally near to two nodes.
            let off = [1e-4, 2.3e-4, 4.7e-4]
                .map(|nudge| f64::from(dice.range(-3000..=3000)) / 1000.0 + nudge);
            let point = [0, 1, 2].map(|axis| center[axis] + off[axis]);
            let column =
                map.graph.geometry.cell_at([point[0], point[2]].map(|v| v / map.graph.cell));
            let distance = |&place: &Place| {
                map.graph
                    .position(place)
                    .iter()
                    .zip(point)
                    .map(|(a, b)| (a - b).powi(2))
                    .sum::<f64>()
                    .sqrt()
            };
            let nearer = |a: &Place, b: &Place| distance(a).total_cmp(&distance(b));
            let standing = |nodes: std::ops::Range<usize>| {
                nodes.filter(|&n| map.may_stand(n)).map(|n| map.place(n))
            };
            // Past the first voxel, a floor above the point counts as eight times as far.
            let height_gap = |place: Place| {
                let rise = map.graph.position(place)[1] - point[1];
                rise.abs() + 7.0 * (rise - 1.0).max(0.0)
            };
            let by_height = |a: &Place, b: &Place| height_gap(*a).total_cmp(&height_gap(*b));
            let own = standing(map.graph.column(column)).min_by(by_height);
            let snapped = twin.world.snap(walker, point).unwrap();
            if snapped != own {
                // A hexagon's floors are those under its centre, so its neighbours count too.
                let other =
                    snapped.filter(|_| map.graph.geometry.hex && !twin.blueprint.flat).unwrap();
                assert!(own.is_none_or(|own| height_gap(other) < height_gap(own)));
                let [x, _, z] = map.graph.position(other);
                assert!((x - point[0]).hypot(z - point[2]) < 1.58 * map.graph.cell);
            }
            assert_eq!(
                twin.world.top_floor(walker, column),
                Ok(standing(map.graph.column(column)).next_back())
            );
            let near = standing(0..map.graph.nodes.len()).filter(|place| distance(place) <= 2.5);
            assert_eq!(twin.world.snap_within(walker, point, 2.5), Ok(near.min_by(nearer)));
        }
    });
}

fn requests(twin: &mut Twin, dice: &mut Dice, count: usize) -> Vec<Request> {
    let request = |_| {
        let agent = any_agent(dice);
        let start = twin.any_place(dice, agent.body);
        let goal = crate::harness::goal(&twin.any_target(dice, agent.body, start));
        Request::new(start, goal).with_walker(twin.walker(agent)).with_exact(dice.one_in(5))
    };
    (0..count).map(request).collect()
}

#[test]
fn batches_equal_single_queries_at_any_thread_count() {
    for_seeds(2, |seed| {
        let mut twin = Twin::random(seed, 120);
        let (requests, mut batch) =
            (requests(&mut twin, &mut Dice(seed), 150), RouteBatch::default());
        let summary = |route: &Route| (route.outcome(), route.cost(), route.places().to_vec());
        let single = |request| {
            let mut route = Route::default();
            twin.world.find_route(request, &mut Search::default(), &mut route).unwrap();
            summary(&route)
        };
        let expected: Vec<_> = requests.iter().map(single).collect();
        assert!(expected.iter().any(|answer| answer.0 == Outcome::Found));
        for threads in [1, 2, 8] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| twin.world.find_routes(&requests, &mut batch)).unwrap();
            assert_eq!(batch.routes().iter().map(summary).collect::<Vec<_>>(), expected);
        }

        // A batch that fails keeps no route of the one before.
        let profile = Twin::random(seed, 120)
            .world
            .add_profile(&Profile::default().with_layers(Layers::ROAD));
        let walker = Walker::new(profile.unwrap());
        let foreign = Vec::from_iter(requests.iter().map(|it| it.clone().with_walker(walker)));
        assert!(twin.world.find_routes(&foreign, &mut batch).is_err());
        assert!(batch.routes().iter().all(|route| route.outcome() != Outcome::Found));
    });
}

#[test]
fn a_warmed_query_allocates_nothing() {
    for_seeds(2, |seed| {
        let mut twin = Twin::random(seed + 2, 120);
        if seed % 2 == 1 {
            twin.prepare_exact(Agent::PLAIN);
        }
        let requests = requests(&mut twin, &mut Dice(seed), 150);
        let (mut search, mut route, mut points) = (Search::default(), Route::default(), Vec::new());
        let mut answer_all = || {
            for request in &requests {
                twin.world.find_route(request, &mut search, &mut route).unwrap();
                twin.world.waypoints(&route, &mut points).unwrap();
            }
        };
        assert!(allocation_counter::measure(&mut answer_all).count_total > 0);
        // Buffers that trade places each have to meet the longest route.
        answer_all();
        assert_eq!(allocation_counter::measure(answer_all).count_total, 0);
    });
}

#[test]
fn a_search_that_pauses_finds_the_same_route() {
    for_seeds(3, |seed| {
        let (mut twin, dice) = (Twin::random(seed + 300, 120), &mut Dice(seed));
        let (mut search, mut route, mut expected, mut pauses) =
            (Search::default(), Route::default(), Route::default(), 0);
        if seed % 2 == 1 {
            twin.prepare_exact(Agent::PLAIN);
        }
        for request in requests(&mut twin, dice, 60) {
            twin.world.find_route(&request, &mut search, &mut expected).unwrap();
            let budget = dice.pick(&[1, 7, 100]);
            search.start(request);
            while twin.world.advance(&mut search, budget, &mut route).unwrap()
                == Outcome::OutOfBudget
            {
                assert!(search.work() <= budget && route.places().is_empty());
                pauses += 1;
            }
            assert_eq!((route.outcome(), route.places()), (expected.outcome(), expected.places()));
            assert!(twin.world.advance(&mut search, budget, &mut route).is_err());
        }
        assert!(pauses > 0);
    });
}

#[test]
fn a_cancelled_search_leaves_nothing_behind() {
    let (mut twin, dice) = (Twin::random(6, 100), &mut Dice(1));
    let (mut search, mut route) = (Search::default(), Route::default());
    for request in requests(&mut twin, dice, 12) {
        search.start(request.with_exact(true));
        twin.world.advance(&mut search, 5, &mut route).unwrap();
        search.cancel();
        assert!(twin.world.advance(&mut search, 5, &mut route).is_err());
        assert_eq!(twin.world.pin_count(), 0);

        let (start, target) = (twin.any_place(dice, 0), Target::At(twin.any_place(dice, 0)));
        let judge = twin.judge(Agent::PLAIN, start);
        search.start(judge.request(&target, true));
        judge.view.advance(&mut search, u64::MAX, &mut route).unwrap();
        judge.check_answer(&target, true, &route);
    }
}
