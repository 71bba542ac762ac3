//! Fleeing, hiding, the best of a list, routes around danger, and estimates.

use wayworld::bake::BakeSettings;
use wayworld::crowd::{Agent as Member, Crowd, CrowdSettings, Status};
use wayworld::graph::{Link, LinkKind};
use wayworld::search::{Danger, Goal, Outcome, Profile, Request, Route, Search, Walker};
use wayworld::terrain::{Heightmap, TileMap};
use wayworld::{
    Navigator, NavigatorSettings, Trip, pack::Pack, pipeline::Bake, store::MemoryStore,
};

use super::{
    assert_same_when_streamed, between, changed_world, distance, is_mesh, point_on, sight_in,
    unload_all,
};
use crate::harness::{any_agent, assert_close, for_seeds, goal};
use crate::oracle::{Target, dijkstra};

#[test]
fn fleeing_and_hiding_end_on_the_best_node_that_has_a_way_back() {
    for_seeds(12, |seed| {
        let ((mut twin, mut mischief), (mut search, mut route)) =
            (changed_world(seed), <(Search, Route)>::default());
        for round in 0..6 {
            let (dice, cell) = (&mut mischief.dice, twin.blueprint.cell);
            let agent = any_agent(dice);
            let (walker, from, most) =
                (twin.walker(agent), twin.any_place(dice, agent.body), between(dice, 2.0, 14.0));
            let threats =
                (0..dice.range(1..=3)).map(|_| twin.place_near(dice, from, 5)).collect::<Vec<_>>();
            let threats =
                Vec::from_iter(threats.into_iter().map(|place| point_on(&twin, dice, place)));
            let fled = twin
                .world
                .flee(walker, from, &threats, most * cell, &mut search, &mut route)
                .unwrap();
            let (map, sight) = (twin.map(agent), sight_in(&twin, agent.body, &[]));
            let Some(start) = map.find(from) else {
                assert_eq!((fled, route.outcome()), (None, Outcome::StartBlocked));
                continue;
            };
            let clearance = |node: usize| {
                let point = map.graph.position(map.place(node));
                threats.iter().map(|&threat| distance(point, threat)).fold(f64::INFINITY, f64::min)
            };
            let is_safe = |node: usize| clearance(node) >= clearance(start) / 2.0;
            let costs = dijkstra(map.graph.nodes.len(), &[start], |at| {
                map.moves(at).filter(move |_| is_safe(at)).map(|(_, to, cost)| (to, cost))
            });
            let leads_back = map.leads_back(start);
            let ends = (0..costs.len()).filter(|&it| {
                costs[it] <= most && is_safe(it) && map.is_free(it) && leads_back[it]
            });
            let ends = Vec::from_iter(ends);
            let end_of = |route: &Route| {
                let end = map.find(*route.places().last()?).unwrap();
                assert!(ends.contains(&end), "{route:?}");
                assert_close(map.walk(route.places()).unwrap(), costs[end], route);
                assert_close(route.cost(), costs[end], route);
                Some(end)
            };
            let farthest = ends.iter().map(|&end| clearance(end)).reduce(f64::max);
            assert_eq!(fled, end_of(&route).map(|end| map.graph.nodes[end].stance));
            assert!(
                end_of(&route).map(|end| clearance(end) + 1e-3 * cell) >= farthest,
                "{route:?}"
            );

            twin.world.hide(walker, from, &threats, most * cell, &mut search, &mut route).unwrap();
            let views = |node: usize| {
                let [x, y, z] = sight.eyes(map.graph.nodes[node].stance);
                let lines = threats.iter().flat_map(|&threat| {
                    let (sin, cos) = (threat[2] - z).atan2(threat[0] - x).sin_cos();
                    [0.0, 1.0, -1.0]
                        .map(|side| side * map.graph.body.radius)
                        .map(|by| [[x + sin * by, y, z - cos * by], sight.eyes(threat)])
                });
                Vec::from_iter(
                    lines.map(|line| sight.is_clear(line, |_| true).filter(|_| !is_mesh(&twin))),
                )
            };
            assert!(
                end_of(&route).is_none_or(|end| !views(end).contains(&Some(true))),
                "{route:?}"
            );
            let cost = end_of(&route).map_or(f64::INFINITY, |end| costs[end]);
            let mut cheaper = ends.iter().filter(|&&end| costs[end] < cost - 1e-6);
            assert_eq!(
                cheaper.find(|&&end| views(end).iter().all(|&it| it == Some(false))),
                None,
                "{route:?}"
            );
            if round == 0 {
                assert_same_when_streamed(&mut twin.world, |view, search| {
                    let fled =
                        view.flee(walker, from, &threats, most * cell, search, &mut route)?;
                    Ok((fled, view.hide(walker, from, &threats, most * cell, search, &mut route)?))
                });
            }
        }
    });
}

#[test]
fn nobody_flees_or_goes_as_close_as_can_be_by_a_drop_with_no_way_back() {
    // A shelf, a pit that a body can drop into, and a wall.
    let level = Heightmap::new(9, [2.0, 2.0, 2.0, 2.0, 0.0, 0.0, 0.0, 9.0, 0.0]).unwrap();
    let mut world = Navigator::bake(level, &BakeSettings::default()).unwrap();
    let (walker, from, (mut search, mut route)) =
        (Walker::default(), [1.5, 2.0, 0.5], <(Search, Route)>::default());
    for end in [[3.5, 2.0, 0.5], [6.5, 0.0, 0.5]] {
        let fled = world.flee(walker, from, &[[0.5, 2.0, 0.5]], 20.0, &mut search, &mut route);
        assert_eq!(fled, Ok(Some(end)));
        world
            .find_route(
                &Request::new(from, Goal::closest([8.5, 0.0, 0.5])),
                &mut search,
                &mut route,
            )
            .unwrap();
        assert_eq!(route.places().last().map(|&it| world.grid().position(it)), Some(end));
        world.add_link(Link::new(LinkKind::Ladder, [4.5, 0.0, 0.5], [3.5, 2.0, 0.5])).unwrap();
    }
}

#[test]
fn the_best_option_has_the_least_cost_plus_score() {
    for_seeds(12, |seed| {
        let ((mut twin, mut mischief), (mut search, mut route)) =
            (changed_world(seed), <(Search, Route)>::default());
        for round in 0..4 {
            let (dice, is_exact) = (&mut mischief.dice, round % 2 == 0);
            let agent = any_agent(dice);
            let (walker, from) = (twin.walker(agent), twin.any_place(dice, agent.body));
            let targets = [0; 8]
                .map(|_| (twin.any_target(dice, agent.body, from), between(dice, -20.0, 20.0)));
            let request =
                |target| Request::new(from, goal(target)).with_walker(walker).with_exact(is_exact);
            let cell = twin.blueprint.cell;
            let options = Vec::from_iter(
                targets.iter().map(|(target, cells)| (request(target), cells * cell)),
            );
            let best = twin.world.find_best(&options, &mut search, &mut route).unwrap();
            let judge = twin.judge(agent, from);
            let costs = targets.each_ref().map(|it| {
                Some(judge.route(&it.0, true)).filter(|it| it.outcome() == Outcome::Found)
            });
            let costs = costs.map(|route| route.map(|it| it.cost()));
            assert_eq!(best.is_some(), costs.iter().any(Option::is_some));
            let Some(best) = best else { continue };
            assert!(judge.map.walk(route.places()).is_ok());
            for (cost, (_, score)) in
                costs.iter().zip(&targets).filter_map(|(cost, it)| Some(((*cost)?, it)))
            {
                let allowed = if is_exact { cost + 1e-6 } else { 1.5 * cost + 2.0 };
                assert!(route.cost() + targets[best].1 <= allowed + score, "{route:?}");
            }
            if round == 0 {
                assert_same_when_streamed(&mut twin.world, |view, search| {
                    view.find_best(&options, search, &mut route)
                });
            }
        }
    });
}

#[test]
fn a_route_around_danger_is_the_cheapest_with_it() {
    for_seeds(12, |seed| {
        let ((mut twin, mut mischief), (mut search, mut route)) =
            (changed_world(seed), <(Search, Route)>::default());
        for _ in 0..8 {
            let (dice, cell) = (&mut mischief.dice, twin.blueprint.cell);
            let agent = any_agent(dice);
            let (walker, from) = (twin.walker(agent), twin.any_place(dice, agent.body));
            let (to, near) = (twin.any_place(dice, agent.body), twin.place_near(dice, from, 9));
            let [center, corner, other] =
                [near, from, to].map(|place| point_on(&twin, dice, place));
            let (radius, side) = (between(dice, 1.0, 8.0) * cell, between(dice, 1.0, 4.0) * cell);
            let (origin, squares) = (
                [other[0] - 2.0 * side, other[2] - side],
                [0; 15].map(|_| dice.range(0..=3) as f32),
            );
            let danger = Danger::default()
                .with_sphere(center, radius, 6.0)
                .with_box([corner, center], 0.5)
                .with_map(origin, side, 5, squares);
            let request = Request::new(from, to).with_walker(walker).with_exact(true);
            let outcome =
                twin.world.find_route_avoiding(&request, &danger, &mut search, &mut route).unwrap();

            let map = twin.map(agent);
            let added = |node: usize| {
                let point = map.graph.position(map.place(node));
                let is_in_box =
                    (0..3).all(|i| (point[i] - corner[i]) * (point[i] - center[i]) <= 0.0);
                let [x, z] =
                    [point[0] - origin[0], point[2] - origin[1]].map(|v| (v / side).floor());
                let is_on_map = (0.0..5.0).contains(&x) && (0.0..3.0).contains(&z);
                6.0 * f64::from(distance(point, center) <= radius)
                    + 0.5 * f64::from(is_in_box)
                    + if is_on_map { squares[(z * 5.0 + x) as usize].into() } else { 0.0 }
            };
            let moves = |at: usize| {
                let (map, added) = (&map, &added);
                map.moves(at).map(move |(link, to, cost)| {
                    let [a, b] = [at, to].map(|node| [map.place(node).x, map.place(node).z]);
                    let [x, z] = map.graph.geometry.between(a, b);
                    (
                        to,
                        cost + if link.is_some() {
                            0.0
                        } else {
                            x.hypot(z) * added(at).midpoint(added(to))
                        },
                    )
                })
            };
            let Some(start) = map.find(from) else { continue };
            let costs = dijkstra(map.graph.nodes.len(), &[start], moves);
            let least = map
                .ends(&Target::At(to), Some(start))
                .pop()
                .map(|end| costs[end])
                .filter(|it| it.is_finite());
            assert_eq!(outcome == Outcome::Found, least.is_some());
            let Some(least) = least else { continue };
            let nodes =
                Vec::from_iter(route.places().iter().map(|&place| map.find(place).unwrap()));
            let step = |pair: &[usize]| {
                moves(pair[0])
                    .filter(|it| it.0 == pair[1])
                    .map(|it| it.1)
                    .fold(f64::INFINITY, f64::min)
            };
            assert_close(nodes.windows(2).map(step).sum(), least, &route);
            // Each step's cost is rounded, so the error grows with the route.
            let (plain, rounding) =
                (map.walk(route.places()).unwrap(), 1e-6 * (1.0 + route.cost()));
            assert!((plain - rounding..=least + rounding).contains(&route.cost()), "{route:?}");
            twin.judge(agent, from).waypoints(&route);
        }
    });
}

#[test]
fn waypoints_cut_no_corner_through_danger() {
    let row = ".".repeat(40);
    let world =
        Navigator::bake(TileMap::from_rows(&[&row[..]; 40]).unwrap(), &BakeSettings::default())
            .unwrap();
    let (center, (mut search, mut route, mut points)) =
        ([20.0, 0.0, 20.0], <(Search, Route, Vec<_>)>::default());
    let (request, danger) =
        (Request::new([2, 0, 17], [37, 0, 22]), Danger::default().with_sphere(center, 9.0, 50.0));
    world.find_route_avoiding(&request, &danger, &mut search, &mut route).unwrap();
    world.waypoints(&route, &mut points).unwrap();
    assert!(points.len() < 10, "{points:?}");
    for (leg, part) in
        points.windows(2).flat_map(|leg| (0..100).map(move |at| (leg, f64::from(at) / 100.0)))
    {
        assert!(
            distance([0, 1, 2].map(|i| leg[0][i] + (leg[1][i] - leg[0][i]) * part), center) > 8.3
        );
    }
    let wild = Danger::default().with_map([0.0; 2], 1.0, 2, [1.0; 3]);
    assert!(world.find_route_avoiding(&request, &wild, &mut search, &mut route).is_err());
}

#[test]
fn an_estimate_is_near_the_cheapest_route_and_ends_on_a_target() {
    for_seeds(8, |seed| {
        let ((mut twin, mut mischief), search) = (changed_world(seed), &mut Search::default());
        for _ in 0..4 {
            let dice = &mut mischief.dice;
            let agent = any_agent(dice);
            let [from, to] = [0; 2].map(|_| twin.any_place(dice, agent.body));
            let mut trip =
                Trip::new(Request::new(from, Goal::column(to)).with_walker(twin.walker(agent)));
            unload_all(&mut twin.world);
            let estimate = loop {
                match twin.world.estimate(&mut trip, 2.0, search).unwrap() {
                    Err(Outcome::NotLoaded) => twin
                        .world
                        .load(trip.wanted().to_vec())
                        .and(twin.world.finish_loads())
                        .unwrap(),
                    other => break other.ok(),
                }
            };
            let map = twin.map(agent);
            let Some(costs) = map.find(from).map(|start| map.costs_from(start)) else { continue };
            let ends = map
                .graph
                .column([to.x, to.z])
                .filter(|&it| costs[it].is_finite() && (map.is_free(it) || map.place(it) == from));
            let least = ends.clone().map(|end| costs[end]).reduce(f64::min);
            assert_eq!(estimate.is_some(), least.is_some(), "from {from} to {to}");
            let Some((estimate, least)) = estimate.zip(least) else { continue };
            assert!(
                (least - 0.01..1.3 * least + 16.0).contains(&estimate.cost),
                "{estimate:?} for {least}"
            );
            assert!(
                ends.map(|end| map.graph.nodes[end].stance)
                    .any(|it| distance(it, estimate.end) < 0.4 * map.graph.cell)
            );
        }
    });
}

#[test]
fn a_far_estimate_loads_only_its_ends_and_takes_as_long_as_an_agent_does() {
    let (store, row) =
        (MemoryStore::default(), format!("{}#{}", ".".repeat(1024), ".".repeat(1176)));
    Bake::new(&TileMap::from_rows(&[&row]).unwrap(), &BakeSettings::default())
        .write(&store)
        .unwrap();
    let mut world =
        Navigator::open(Pack::open(store).unwrap(), &NavigatorSettings::default()).unwrap();
    let profile = Profile::new(Default::default());
    let walker =
        Walker::new(world.add_profile(&profile.with_speed(Default::default(), 2.0)).unwrap());
    world
        .add_link(Link::new(LinkKind::Lift, [1023, 0, 0], [1025, 0, 0]).with_seconds(9.0))
        .unwrap();
    let (request, search) =
        (Request::new([0, 0, 0], [2200, 0, 0]).with_walker(walker), &mut Search::default());
    // The first estimate has regions outlined for this profile and its link, and the second is the test.
    let [_, (estimate, loaded)] = [0; 2].map(|_| {
        let mut trip = Trip::new(request.clone());
        unload_all(&mut world);
        loop {
            match world.estimate(&mut trip, 40.0, search).unwrap() {
                Ok(estimate) => break (estimate, world.loaded_regions().count()),
                Err(outcome) => assert_eq!(outcome, Outcome::NotLoaded),
            }
            world.load(trip.wanted().to_vec()).and(world.finish_loads()).unwrap();
        }
    });
    assert_eq!((loaded, estimate.end), (2, [2200.5, 0.0, 0.5]));
    assert_close(estimate.cost, 2200.0, "the cost");
    assert_close(estimate.seconds, 2198.0 / 80.0 + 9.0, "the time");

    world.load_all().unwrap();
    let (mut route, mut crowd) = (Route::default(), Crowd::new(&world, CrowdSettings::default()));
    world.find_route(&request, search, &mut route).unwrap();
    assert_close(world.travel_time(&route, 40.0).unwrap(), estimate.seconds, "the route's time");
    let id =
        crowd.spawn(&world, Member::at([0, 0, 0]).with_walker(walker).with_speed(40.0)).unwrap();
    crowd.go(&world, id, [2200, 0, 0]).unwrap();
    let ticks = (1..2000).find(|_| {
        crowd.tick(&mut world).is_ok() && crowd.agent(id).unwrap().status() == Status::Idle
    });
    assert!((f64::from(ticks.unwrap()) / 20.0 - estimate.seconds).abs() < 0.5, "{ticks:?} ticks");
}
