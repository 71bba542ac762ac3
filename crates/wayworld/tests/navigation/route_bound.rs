//! Fast routes cost at most 1.2 times the cheapest plus 2 cells, and need no search over all nodes.
//! So do paths, and the nodes that a wide agent plans to step on.

use wayworld::crowd::{self, Crowd, CrowdSettings};
use wayworld::graph::{Block, DoorState};
use wayworld::search::{Goal, Outcome, Request, Route, Search};
use wayworld::space::Place;
use wayworld::{Navigator, NavigatorSettings};

use crate::harness::{Blueprint, Dice, Mischief, Twin, any_agent, for_seeds};
use crate::oracle::{Agent, BlockSpec, BodySpec, Cuboid, DoorSpec, Level, LinkSpec, Stuff, Target};

/// Holds the routes from some random starts to goals near and far to the bound. Gives their number.
fn check_routes(twin: &mut Twin, dice: &mut Dice, starts: usize) -> usize {
    let (mut search, mut route, mut checked) = (Search::default(), Route::default(), 0);
    let mut misses = Vec::new();
    for _ in 0..starts {
        let agent = any_agent(dice);
        let start = twin.any_place(dice, agent.body);
        let reaches = [3, 8, 20, 50, 120].into_iter().cycle().take(150);
        let goals: Vec<_> = reaches.map(|reach| twin.place_near(dice, start, reach)).collect();
        twin.walker(agent);
        twin.commit_by(|world| world.settle());
        let judge = twin.judge(agent, start);
        for goal in goals {
            let request = judge.request(&Target::At(goal), false);
            if judge.view.find_route(&request, &mut search, &mut route) != Ok(Outcome::Found) {
                continue;
            }
            let least = judge.costs[judge.map.find(goal).unwrap()];
            if route.cost() > 1.2 * least + 2.0 + 1e-6 {
                misses.push(format!(
                    "{:.1} for {least:.1} in {} steps, {start} to {goal}, {agent:?}",
                    route.cost(),
                    route.places().len()
                ));
            }
            checked += 1;
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
    assert_eq!(search.fallbacks(), 0);
    checked
}

/// Rough mountains, most of whose slopes can be walked down but not up.
fn mountains(dice: &mut Dice, hex: bool) -> Blueprint {
    const SIDE: i32 = 100;
    let (seed, period, roughness) = (dice.next(), dice.range(7..=16), dice.range(0..=2));
    let peak = |x: i32, z: i32| Dice(seed ^ (x * 1000 + z) as u64).range(0..=30);
    let mut level = Level::new(0, false);
    for [x, z] in (0..SIDE * SIDE).map(|at| [at % SIDE, at / SIDE]) {
        let (east, south) = (x % period, z % period);
        let row = |z| peak(x / period, z) * (period - east) + peak(x / period + 1, z) * east;
        let hill =
            (row(z / period) * (period - south) + row(z / period + 1) * south) / period.pow(2);
        // The origin is a corner of four regions.
        let [x, z] = [x, z].map(|v| v - SIDE / 3);
        level.fill([x, 0, z], [x, hill + dice.range(0..=roughness), z], Stuff::Ground);
    }
    let climber = BodySpec { climb: 2, height: 3, ..BodySpec::PERSON };
    Blueprint { bodies: vec![BodySpec::PERSON, climber], ..Blueprint::new(level, hex) }
}

#[test]
fn on_steep_ground() {
    for_seeds(4, |seed| {
        let dice = &mut Dice(seed);
        let mut twin = Twin::new(mountains(dice, seed % 2 == 1), false);
        assert!(check_routes(&mut twin, dice, 8) > 50);
    });
}

#[test]
fn exact_search_with_tables_stays_exact_where_most_slopes_lead_one_way() {
    for_seeds(2, |seed| {
        let dice = &mut Dice(seed);
        let mut twin = Twin::new(mountains(dice, seed % 2 == 1), false);
        let mut mischief = Mischief::new(&twin, seed);
        (0..3).for_each(|_| mischief.link(&mut twin, 6));
        twin.prepare_exact(Agent::PLAIN);
        let mut found = 0;
        for _ in 0..12 {
            let start = twin.any_place(dice, 0);
            let goals = [10, 25, 60].repeat(14).into_iter();
            let goals = Vec::from_iter(goals.map(|reach| twin.place_near(dice, start, reach)));
            let judge = twin.judge(Agent::PLAIN, start);
            let several = goals.chunks(3).map(|some| Target::Nearest(some.into()));
            for target in goals.iter().map(|&goal| Target::At(goal)).chain(several) {
                found += usize::from(judge.route(&target, true).outcome() == Outcome::Found);
            }
        }
        assert!(found > 30);
    });
}

#[test]
fn on_stacked_floors_heightmaps_and_meshes() {
    for_seeds(8, check_routes_in_random_worlds);
}

#[test]
fn where_a_gate_lies_in_dear_mud() {
    check_routes_in_random_worlds(18);
}

fn check_routes_in_random_worlds(seed: u64) {
    let mut twins = [Twin::random(seed + 700, 130), Twin::random_smooth(seed + 700, 70)];
    let checked = twins.each_mut().map(|twin| check_routes(twin, &mut Dice(!seed), 8));
    assert!(checked[0] + checked[1] > 100);
}

#[test]
fn with_jumps_ladders_water_and_four_ways() {
    for_seeds(8, check_routes_with_ways);
}

#[test]
fn where_a_gate_lies_in_dear_mud_with_four_ways() {
    check_routes_with_ways(15);
}

fn check_routes_with_ways(seed: u64) {
    let dice = &mut Dice(seed);
    let blueprint =
        if seed % 4 < 2 { mountains(dice, seed % 2 == 1) } else { Blueprint::random(seed, 90) };
    let mut twin = Twin::new(blueprint.with_ways(dice), false);
    assert!(check_routes(&mut twin, dice, 6) > 30);
}

#[test]
fn with_doors_blocks_links_paint_and_edits() {
    for_seeds(8, |seed| {
        let (mut twin, dice) = (Twin::random(seed + 800, 100), &mut Dice(seed));
        let (mut mischief, mut checked) = (Mischief::new(&twin, seed), 0);
        for _ in 0..2 {
            for _ in 0..8 {
                mischief.door(&mut twin);
                mischief.blocks(&mut twin);
                mischief.link(&mut twin, 6);
                mischief.paint(&mut twin);
                mischief.edit(&mut twin);
            }
            twin.commit();
            checked += check_routes(&mut twin, dice, 6);
        }
        assert!(checked > 100);
    });
}

/// Rooms that don't line up with clusters, with a few doorways each and patches of road and mud.
fn rooms(dice: &mut Dice, hex: bool, patches: usize) -> Twin {
    const SIDE: i32 = 150;
    let (pitch, shift) = (dice.pick(&[5, 8, 16, 16, 21]), dice.range(1..=12));
    let mut level = Level::new(-2, true);
    for [x, z] in (0..SIDE * SIDE).map(|at| [at % SIDE, at / SIDE]) {
        let is_wall = [x, z].iter().any(|v| (v + shift) % pitch == 0) && dice.range(1..=pitch) > 2;
        level.set_tile([x, z], if is_wall { Stuff::Wall } else { Stuff::Ground });
    }
    for _ in 0..patches {
        let ([x, z], stuff) =
            ([(); 2].map(|()| dice.range(0..=SIDE - 40)), dice.pick(&[Stuff::Road, Stuff::Mud]));
        let [width, depth] = dice.pick(&[[40, 1], [1, 40], [9, 9], [25, 4]]);
        (0..width * depth).for_each(|at| level.set_tile([x + at % width, z + at / width], stuff));
    }
    let bodies = vec![BodySpec::PERSON; 2];
    Twin::new(Blueprint { flat: true, bodies, ..Blueprint::new(level, hex) }, false)
}

#[test]
fn in_rooms_with_roads_and_mud() {
    for_seeds(8, |seed| {
        let dice = &mut Dice(seed);
        assert!(
            check_routes(&mut rooms(dice, seed % 3 == 2, seed as usize % 4 * 12), dice, 6) > 100
        );
    });
}

#[test]
fn paths_on_edited_steep_and_muddy_ground() {
    for_seeds(3, |seed| {
        let dice = &mut Dice(seed);
        let (mut edited, mut checked) = (Twin::random(seed + 800, 50), 0);
        let mut mischief = Mischief::new(&edited, seed);
        for _ in 0..5 {
            mischief.door(&mut edited);
            mischief.link(&mut edited, 6);
            mischief.paint(&mut edited);
            mischief.edit(&mut edited);
        }
        edited.commit();
        let (steep, flat) =
            (mountains(dice, seed == 1), rooms(dice, seed == 2, seed as usize % 2 * 30));
        let mut twins = [edited, Twin::new(steep, false), flat];
        for at in 0..15 {
            let twin = &mut twins[at % 3];
            let start = twin.any_place(dice, 0);
            let goals = [(); 15].map(|()| twin.place_near(dice, start, 20));
            let judge = twin.judge(Agent::PLAIN, start);
            for [cost, least] in goals.into_iter().filter_map(|goal| judge.path(&Target::At(goal)))
            {
                assert!(
                    cost <= 1.2 * least + 2.0,
                    "{cost} for {least}, from {start} in world {}",
                    at % 3
                );
                checked += 1;
            }
        }
        assert!(checked > 30);
    });
}

/// Holds paths to places and to the nearest of several to the bound, for both bodies and with mud
/// at 1 to 40 times the cost. Gives their number.
fn check_paths(twin: &mut Twin, dice: &mut Dice) -> usize {
    let (mut misses, mut checked) = (Vec::new(), 0);
    for turn in 0..6 {
        let mud_cost = Some([1.0, 4.0, 40.0][turn / 2]);
        let agent = Agent { body: turn % 2, mud_cost, forces: dice.one_in(2), ..Agent::PLAIN };
        let (profile, start) = (twin.walker(agent).profile(), twin.any_place(dice, agent.body));
        twin.commit_by(|world| world.prepare_paths(profile));
        let reaches = [3, 8, 20, 50].into_iter().cycle().take(32);
        let goals = Vec::from_iter(reaches.map(|reach| twin.place_near(dice, start, reach)));
        let far = Vec::from_iter(goals.iter().copied().skip(2).step_by(4));
        let several = far.chunks(2).map(|pair| Target::Nearest(pair.into()));
        let judge = twin.judge(agent, start);
        for target in goals.iter().map(|&goal| Target::At(goal)).chain(several) {
            let Some([cost, least]) = judge.path(&target) else { continue };
            if cost > 1.2 * least + 2.0 {
                misses.push(format!("{cost:.1} for {least:.1}, {start} to {target:?}, {agent:?}"));
            }
            checked += 1;
        }
        let least = |goal: Place| Some((goal, judge.costs[judge.map.find(goal)?]));
        let near = Vec::from_iter(goals.into_iter().take(12).filter_map(least));
        for (goal, least) in near.into_iter().filter(|(_, least)| least.is_finite()) {
            let plan = plan_of_agent(twin, agent, start, goal);
            if let Some(cost) = plan.filter(|&cost| cost > 1.2 * least + 2.0) {
                misses.push(format!("a plan of {cost:.1} for {least:.1}, {start} to {goal}"));
            }
        }
    }
    assert!(misses.is_empty(), "{misses:#?}");
    checked
}

/// What the nodes cost that an agent means to step on, if it is wide.
fn plan_of_agent(twin: &mut Twin, agent: Agent, start: Place, goal: Place) -> Option<f64> {
    let (walker, blueprint) = (twin.walker(agent), &twin.blueprint);
    (blueprint.bodies[agent.body].radius > 0.75 * blueprint.cell).then_some(())?;
    // A disc has the same plan, but drops the nodes that it is level with before it is on them.
    let settings = CrowdSettings::default().with_movement(crowd::Movement::Stepping);
    let mut crowd = Crowd::new(&twin.world, settings);
    let id = crowd.spawn(&twin.world, crowd::Agent::at(start).with_walker(walker).with_speed(0.1));
    let id = id.unwrap();
    crowd.go(&twin.world, id, goal).unwrap();
    crowd.tick(&mut twin.world).unwrap();
    let own = crowd.agent(id).unwrap();
    let mut places = Vec::from_iter([start, own.place()].into_iter().chain(own.path()));
    places.dedup();
    // An agent can't rest on the way over a ledge, or start there.
    (places.last() == Some(&goal)).then(|| twin.map(agent).walk(&places).unwrap())
}

/// A world whose search tables are built only when a route needs them.
fn on_demand(mut twin: Twin) -> Twin {
    let (blueprint, settings) =
        (&twin.blueprint, NavigatorSettings::default().with_tables_ahead(false));
    twin.world =
        Navigator::generate(blueprint.terrain(), &blueprint.settings(), &settings).unwrap();
    twin.world.load_all().unwrap();
    twin
}

#[test]
fn paths_of_wide_bodies_among_ledges_links_and_mud() {
    for_seeds(12, check_paths_in_random_world);
}

#[test]
fn paths_by_a_link_in_mid_fall_inside_a_shut_door_and_past_a_corner_of_mud() {
    [157, 282, 368].into_iter().for_each(check_paths_in_random_world);
}

fn check_paths_in_random_world(seed: u64) {
    let dice = &mut Dice(seed);
    let mut twin = on_demand(match seed % 3 {
        0 => Twin::random(seed / 3 + 100, 60),
        _ => Twin::random_smooth(seed + 100, 60),
    });
    let mut mischief = Mischief::new(&twin, seed);
    for _ in 0..seed % 5 * 2 {
        mischief.link(&mut twin, 6);
        mischief.door(&mut twin);
        mischief.paint(&mut twin);
    }
    assert!(check_paths(&mut twin, dice) > 5);
}

#[test]
fn paths_on_mountains_and_in_muddy_rooms_without_tables() {
    for_seeds(2, |seed| {
        let (dice, hex) = (&mut Dice(seed), seed % 2 == 1);
        for twin in [Twin::new(mountains(dice, hex), false), rooms(dice, hex, 40)] {
            assert!(check_paths(&mut on_demand(twin), dice) > 5);
        }
    });
}

#[test]
fn among_many_doors_and_short_links() {
    for_seeds(4, |seed| {
        let dice = &mut Dice(seed);
        let mut twin = Twin::random(seed + 900, 60);
        let shut = dice.pick(&[2, 8, 50]);
        // The oracle has room for 64 doors.
        for _ in 0..if seed % 2 == 0 { 64 } else { 400 } {
            let from = twin.any_place(dice, 0);
            let to = twin.place_near(dice, from, 4);
            if seed % 2 == 0 {
                let state = if dice.one_in(shut) { DoorState::Closed } else { DoorState::Open };
                let (parts, force_cost) = (vec![Cuboid(from, from)], Some(3.0));
                twin.add_door(DoorSpec { parts, state, keys: 0, one_way: None, force_cost });
            } else if dice.one_in(30) {
                twin.block(BlockSpec::Node(twin.records.links.last().map_or(from, |it| it.1.to)));
            } else if from != to {
                let (cost, two_way) = (dice.pick(&[0.5, 1.0, 1.0]), dice.one_in(2));
                twin.add_link(LinkSpec { from, to, cost, two_way, layers: !0 });
            }
        }
        assert!(check_routes(&mut twin, dice, 4) > 20);
    });
}

#[test]
fn a_search_over_the_nodes_is_counted() {
    let mut level = Level::new(-2, true);
    for [x, z] in (0..40 * 40).map(|at| [at % 40, at / 40]) {
        level.set_tile([x, z], if x == 20 { Stuff::Wall } else { Stuff::Ground });
    }
    let mut twin = Twin::new(Blueprint { flat: true, ..Blueprint::new(level, false) }, false);
    twin.set_tile([20, 39], Stuff::Ground);
    let gap = twin.world.block(Block::node([20, 0, 39])).unwrap();
    twin.commit_by(|world| world.settle());
    let walker = twin.walker(Agent::PLAIN);
    let request = Request::new([0, 0, 0], [39, 0, 0]).with_walker(walker);
    let (mut search, mut route) = (Search::default(), Route::default());

    // Until the commit, the tables don't know that the gap is open.
    twin.world.unblock(gap).unwrap();
    assert_eq!(twin.world.find_route(&request, &mut search, &mut route), Ok(Outcome::Found));
    assert_eq!(search.fallbacks(), 1);
    twin.commit();
    assert_eq!(twin.world.find_route(&request, &mut search, &mut route), Ok(Outcome::Found));
    assert_eq!(search.fallbacks(), 1);

    // Nor do the islands know that it has shut, so the closest node takes a flood.
    twin.world.block(Block::node([20, 0, 39])).unwrap();
    let closest = Request::new([0, 0, 0], Goal::closest([39, 0, 0])).with_walker(walker);
    assert_eq!(twin.world.find_route(&closest, &mut search, &mut route), Ok(Outcome::Found));
    assert_eq!((route.places().last(), search.fallbacks()), (Some(&[19, 0, 0].into()), 2));
}
