//! Jumps, ladders, water, four-way bodies and walkers that need a way back.
//!
//! Here the bake is held against the oracle. Searches over what it finds are among the tests of
//! changes, trips and bounds, whose worlds come from `Blueprint::with_ways`.

mod meshes;
mod obstructions;

use std::cell::Cell;
use std::collections::BTreeSet;

use wayworld::bake::{BakeSettings, Body};
use wayworld::search::{FlowField, Outcome, Path, Request, Route, Search, Used};
use wayworld::terrain::TileMap;
use wayworld::{ErrorKind, Navigator};

use crate::harness::{Blueprint, Dice, Mischief, Twin, any_agent, assert_close, for_seeds};
use crate::oracle::{Agent, BodySpec, Graph, Map, Records, Target, dijkstra};

/// The oracle's graph with every possible leap, and the library's. One node stands on each voxel column.
fn both_graphs(seed: u64) -> [Graph; 2] {
    let (mut blueprint, dice) = (Blueprint::random_around(seed, 44, [512, 0]), &mut Dice(!seed));
    blueprint.level.tiled |= blueprint.geometry.hex;
    let body = dice.pick(&[BodySpec::PERSON, BodySpec { drop: 1, ..BodySpec::PERSON }]);
    let blueprint = Blueprint { cell: 1.0, bodies: vec![body], ..blueprint }.with_ways(dice);
    let baked = blueprint.graphs().remove(0);
    [baked.with_all_ways(&blueprint.level), baked]
}

#[test]
fn the_bake_finds_the_oracles_floors_and_only_its_jumps_and_ladders() {
    let counts = [0; 3].map(Cell::new);
    for_seeds(30, |seed| {
        let [all, baked] = both_graphs(seed);
        assert_eq!(all.nodes.len(), baked.nodes.len(), "{:?}", all.ways);
        for (index, (expected, found)) in all.nodes.iter().zip(&baked.nodes).enumerate() {
            let story = (found.place, all.ways);
            assert_eq!(
                (found.place, found.surface),
                (expected.place, expected.surface),
                "{story:?}"
            );
            assert_eq!(found.short, all.nodes[index].short, "{story:?}");
            for leap in &found.leaps {
                let is_legal =
                    expected.leaps.iter().any(|it| (it.used, it.to) == (leap.used, leap.to));
                assert!(is_legal, "{:?} to {}: {story:?}", leap.used, all.nodes[leap.to].place);
                counts[usize::from(leap.used == Used::Jump)].update(|count| count + 1);
            }
            counts[2].update(|count| count + usize::from(found.surface.is_wet()));
        }
    });
    assert!(counts.iter().all(|count| count.get() > 100), "ladders, jumps, wet nodes: {counts:?}");
}

#[test]
fn the_few_that_are_kept_lead_wherever_all_would() {
    let counts = [0; 2].map(Cell::new);
    for_seeds(15, |seed| {
        let ([all, baked], records) = (both_graphs(seed + 100), Records::default());
        let map = Map::new(&baked, &records, Agent::PLAIN);
        for (from, node) in all.nodes.iter().enumerate().filter(|(_, it)| !it.leaps.is_empty()) {
            counts[0].update(|count| count + node.leaps.len());
            counts[1].update(|count| count + baked.nodes[from].leaps.len());
            let is_near = |at: usize| baked.distance(map.place(at), node.place) < 24.0;
            let costs = dijkstra(all.nodes.len(), &[from], |at| {
                let moves = is_near(at).then(|| map.moves(at)).into_iter().flatten();
                moves.map(|(_, to, cost)| (to, cost))
            });
            for leap in &node.leaps {
                let story = (node.place, leap.used, map.place(leap.to), all.ways);
                assert!(costs[leap.to].is_finite(), "nothing nearby stands for {story:?}");
            }
        }
    });
    assert!(counts[1].get() * 5 < counts[0].get(), "possible and kept: {counts:?}");
}

#[test]
fn a_walker_that_needs_a_way_back_goes_exactly_where_it_has_one() {
    let counts = [0; 2].map(Cell::new);
    for_seeds(8, |seed| {
        let (blueprint, dice) = (Blueprint::random(seed, 50), &mut Dice(!seed));
        let mut twin =
            Twin::new(if seed % 4 == 0 { blueprint.with_ways(dice) } else { blueprint }, false);
        let (mut mischief, mut search) = (Mischief::new(&twin, seed), Search::default());
        let (mut route, mut path) = (Route::default(), Path::default());
        for round in 0..12 {
            let agent = any_agent(dice);
            let walker = twin.walker(agent).with_way_back(true);
            mischief.door(&mut twin);
            mischief.link(&mut twin, 3);
            if round % 2 == 0 {
                twin.commit();
            }
            let (start, map) = (twin.any_place(dice, agent.body), twin.map(agent));
            let Some(node) = map.find(start) else { continue };
            let (costs, leads_back) = (map.costs_from(node), map.leads_back(node));
            let reached = Vec::from_iter(
                (0..costs.len()).filter(|&it| costs[it].is_finite() && map.is_free(it)),
            );
            // The oracle has no limit, and one link may cost a million.
            let (mut flooded, limit) = (Vec::new(), f64::INFINITY);
            twin.world.within_cost(walker, start, limit, &mut search, &mut flooded).unwrap();
            let expected = (0..costs.len()).filter(|&it| costs[it].is_finite() && leads_back[it]);
            assert_eq!(
                BTreeSet::from_iter(flooded.iter().map(|entry| entry.0)),
                BTreeSet::from_iter(expected.map(|it| map.place(it)))
            );
            if round % 2 == 0 && map.is_free(node) {
                // To the start, this time: those who come must be able to go back from it.
                let mut field = FlowField::default();
                twin.world
                    .flow_field(walker, &start.into(), limit, &mut search, &mut field)
                    .unwrap();
                for (from, least) in map.costs_to(&[node]).into_iter().enumerate() {
                    let (found, story) = (field.cost(map.place(from)), (map.place(from), start));
                    if least.is_finite() && costs[from].is_finite() {
                        assert_close(found.unwrap_or(f64::NAN), least, story);
                    } else if map.is_free(from) && !map.is_in_barrier(from) {
                        assert_eq!(found, None, "{story:?}");
                    }
                }
            }
            let traps = reached.iter().filter(|&&it| !leads_back[it]).step_by(7).take(10);
            for &end in reached.iter().step_by(reached.len() / 10 + 1).chain(traps) {
                let request = Request::new(start, map.place(end)).with_walker(walker);
                let expected =
                    Ok(if leads_back[end] { Outcome::Found } else { Outcome::Unreachable });
                assert_eq!(
                    twin.world.find_route(&request, &mut search, &mut route),
                    expected,
                    "{request:?}"
                );
                assert_eq!(
                    twin.world.find_path(&request, &mut search, &mut path),
                    expected,
                    "{request:?}"
                );
                counts[usize::from(leads_back[end])].update(|count| count + 1);
            }
        }
    });
    assert!(counts.iter().all(|count| count.get() > 30), "refused and found: {counts:?}");
}

#[test]
fn floods_and_fields_take_the_same_ways() {
    for_seeds(6, |seed| {
        let dice = &mut Dice(!seed);
        let mut twin = Twin::new(Blueprint::random(seed + 50, 44).with_ways(dice), seed % 2 == 0);
        for _ in 0..3 {
            let agent = any_agent(dice);
            let [start, end] = [0; 2].map(|_| twin.any_place(dice, agent.body));
            let judge = twin.judge(agent, start);
            judge.within_cost(30.0, seed);
            judge.flow_field(&Target::At(end), f64::INFINITY);
        }
    });
}

#[test]
fn a_four_way_path_turns_only_at_right_angles() {
    let settings = BakeSettings::default().with_body(Body::new("knight").with_four_way(true));
    let world =
        Navigator::bake(TileMap::from_rows(&["......", "..#...", "......"]).unwrap(), &settings);
    let (request, mut path) = (Request::new([0.5, 0.0, 0.5], [5.5, 0.0, 2.5]), Path::default());
    world.unwrap().find_path(&request, &mut Search::default(), &mut path).unwrap();
    assert_eq!(path.length(), 7.0);
    assert!(path.corners().windows(2).all(|leg| leg[0][0] == leg[1][0] || leg[0][2] == leg[1][2]));
}

#[test]
fn ways_that_are_out_of_range_are_refused_by_name() {
    for (body, words) in [
        (Body::default().with_jump(65.0), "jump is 65"),
        (Body::default().with_jump_height(f64::NAN), "jump height is NaN"),
        (Body::default().with_wade(2.0), "wade (2) must be less than height (2)"),
    ] {
        let level = TileMap::from_rows(&["."]).unwrap();
        let error = Navigator::bake(level, &BakeSettings::default().with_body(body)).unwrap_err();
        assert!(error.to_string().contains(words) && error.kind() != ErrorKind::Damaged, "{error}");
    }
}
