//! Paths between two points, on polygons.

use std::sync::Mutex;

use wayworld::bake::{BakeSettings, Body};
use wayworld::graph::{Block, Door, Volume};
use wayworld::search::{Outcome, Path, Request, Route, Search, Used};
use wayworld::space::{Lattice, Place};
use wayworld::terrain::{MaterialId, TerrainInfo, TileMap, Voxels};
use wayworld::{Navigator, NavigatorSettings};

use crate::harness::{Dice, Mischief, Twin, any_agent, for_seeds};
use crate::oracle::{Agent, Target};

/// Checks paths from a few starts after each round of changes, and gives their costs with the least.
fn costs_under_change(mut twin: Twin, seed: u64) -> Vec<[f64; 2]> {
    let (mut mischief, mut costs) = (Mischief::new(&twin, seed), Vec::new());
    let dice = &mut Dice(seed);
    let agents = [(); 2].map(|()| Agent { rise_cost: 0.0, fall_cost: 0.0, ..any_agent(dice) });
    for round in 0..6 {
        for agent in agents {
            let (profile, start) = (twin.walker(agent).profile(), twin.any_place(dice, agent.body));
            if round % 3 == 2 {
                twin.commit_by(|world| world.prepare_paths(profile));
            }
            let goals = [(); 12].map(|()| match dice.one_in(3) {
                true => twin.place_near(dice, start, 12),
                false => twin.any_place(dice, agent.body),
            });
            let is_painted =
                twin.paints.iter().map(|it| it.0).eq(twin.records.paints.iter().map(|it| it.0));
            let judge = twin.judge(agent, start);
            let found = goals.into_iter().filter_map(|goal| judge.path(&Target::At(goal)));
            costs.extend(found.filter(|_| is_painted));
        }
        for _ in 0..4 {
            match dice.below(8) {
                0 | 1 => mischief.door(&mut twin),
                2 | 3 => mischief.blocks(&mut twin),
                4 => mischief.link(&mut twin, 4),
                5 => mischief.paint(&mut twin),
                6 => mischief.edit(&mut twin),
                _ => twin.commit(),
            }
        }
    }
    costs
}

#[test]
fn every_leg_is_legal_under_random_change() {
    let costs = Mutex::new(Vec::new());
    for_seeds(12, |seed| {
        let twin =
            if seed % 3 == 2 { Twin::random_smooth(seed, 80) } else { Twin::random(seed, 100) };
        let found = costs_under_change(twin, seed);
        costs.lock().unwrap().extend(found);
    });
    let mut excess = Vec::from_iter(
        costs.into_inner().unwrap().iter().map(|[cost, least]| cost / (least + 2.0)),
    );
    excess.sort_by(f64::total_cmp);
    let [median, high] = [50, 95].map(|percent| excess[excess.len() * percent / 100]);
    assert!(
        median < 1.0 && high < 1.15,
        "paths cost {median} of the cheapest route, and 5% over {high}"
    );
}

/// A random world without search tables. Two in five have doors, links, paint and blocks.
fn furnished(seed: u64) -> Twin {
    let mut twin = match seed % 3 {
        0 => Twin::random(seed / 3 + 100, 70),
        _ => Twin::random_smooth(seed + 100, 70),
    };
    let (blueprint, settings) =
        (&twin.blueprint, NavigatorSettings::default().with_tables_ahead(false));
    twin.world =
        Navigator::generate(blueprint.terrain(), &blueprint.settings(), &settings).unwrap();
    twin.world.load_all().unwrap();
    let mut mischief = Mischief::new(&twin, seed);
    for _ in 0..if seed % 5 < 2 { 5 } else { 0 } {
        mischief.door(&mut twin);
        mischief.link(&mut twin, 6);
        mischief.paint(&mut twin);
        mischief.blocks(&mut twin);
    }
    twin.commit();
    twin
}

/// Holds one path of a [`furnished`] world against the oracle, and says whether it was found.
#[track_caller]
fn is_found(seed: u64, body: usize, mud_cost: f64, [from, to]: [[i32; 3]; 2]) -> bool {
    let (mut twin, agent) =
        (furnished(seed), Agent { body, mud_cost: Some(mud_cost), ..Agent::PLAIN });
    let profile = twin.walker(agent).profile();
    twin.commit_by(|world| world.prepare_paths(profile));
    let judge = twin.judge(agent, from.into());
    assert!(judge.map.find(from.into()).is_some(), "world {seed} has no node at {from:?}");
    let costs = judge.path(&Target::At(to.into()));
    costs
        .inspect(|[cost, least]| assert!(*cost <= 1.2 * least + 2.0, "{cost} for {least}"))
        .is_some()
}

#[test]
fn a_node_is_reached_when_only_water_joins_the_parts_of_its_room() {
    assert!(is_found(1, 0, 4.0, [[12, 977, 30], [14, 712, 32]]));
    assert!(is_found(37, 0, 1.0, [[8, -207, 17], [8, -173, 16]]));
    assert!(is_found(43, 1, 40.0, [[48, 0, -65], [48, -6, -66]]));
}

#[test]
fn a_body_that_stands_outside_its_hexagon_is_on_its_own_node() {
    assert!(is_found(39, 1, 1.0, [[473, 24, 1008], [473, 27, 1011]]));
    assert!(is_found(75, 1, 4.0, [[104, 12, 141], [81, 17, 126]]));
    assert!(!is_found(75, 1, 1.0, [[98, 0, 145], [113, 8, 133]]));
}

#[test]
fn a_corner_between_two_costs_is_on_its_own_floor() {
    assert!(is_found(13, 1, 40.0, [[33, -2, 25], [31, 8, 25]]));
    let ends = [[999_999_944, 6, -1_000_000_027], [999_999_945, -12, -1_000_000_019]];
    assert!(is_found(126, 0, 4.0, ends));
}

#[test]
fn a_path_keeps_the_bound_where_nodes_drop_diagonally() {
    assert!(is_found(314, 0, 40.0, [[-26, 66, 36], [-22, -2, 38]]));
}

#[test]
fn a_path_may_end_on_the_way_over_a_ledge() {
    assert!(is_found(76, 0, 40.0, [[69, 1231, 49], [30, 499, 58]]));
}

#[test]
fn a_blocked_node_is_not_taken_for_the_floor_under_it() {
    // The ground is too rough for a plane, so its floors are read from the nodes.
    let mut level = Voxels::new(TerrainInfo::default());
    for [x, z] in (0..64).map(|at| [at % 8, at / 8]) {
        level.fill([x, 0, z], [x, (x + z) % 2, z], MaterialId::GROUND).unwrap();
    }
    level.fill([3, 9, 3], [5, 9, 5], MaterialId::GROUND).unwrap();
    let world = Navigator::bake(level, &BakeSettings::default()).unwrap();
    world.block(Block::node([4, 10, 4])).unwrap();
    let outcome = |goal: [i32; 3]| {
        world.find_path(
            &Request::new([0, 1, 0], goal),
            &mut Search::default(),
            &mut Path::default(),
        )
    };
    assert_eq!(outcome([4, 10, 4]), Ok(Outcome::GoalBlocked));
    assert_eq!(outcome([4, 1, 4]), Ok(Outcome::Found));
}

#[test]
fn a_long_step_through_a_thin_door_on_hexagons_uses_it() {
    let level = TileMap::from_rows(&["......"; 3]).unwrap();
    let mut world =
        Navigator::bake(level, &BakeSettings::default().with_lattice(Lattice::Hex)).unwrap();
    let door = world.add_door(Door::at(Volume::new([0, 0, 1], [5, 0, 1]))).unwrap();
    let ends = [Place::new(3, 0, 0), Place::new(3, 0, 2)];
    let request = Request::new(ends[0], ends[1]).with_exact(true);
    let (mut search, mut route, mut path) = (Search::default(), Route::default(), Path::default());
    world.find_route(&request, &mut search, &mut route).unwrap();
    world.find_path(&request, &mut search, &mut path).unwrap();
    assert_eq!(route.places(), ends);
    for usages in [route.usages(), path.usages()] {
        assert_eq!(
            Vec::from_iter(usages.iter().map(|it| (it.step, it.used))),
            [(1, Used::Door(door))]
        );
    }
}

#[test]
fn a_path_climbs_a_tower_whose_stairs_wind_over_themselves() {
    // The stairs go round the corner of four tiles, and through several layers of regions.
    let ring = [[0, 0], [1, 0], [2, 0], [2, 1], [2, 2], [1, 2], [0, 2], [0, 1]];
    for (lattice, width) in [(Lattice::Square, 1), (Lattice::Square, 7), (Lattice::Hex, 5)] {
        let mut tower = Voxels::new(TerrainInfo::default());
        let corner = |y: i32| ring[y as usize % ring.len()].map(|v| 64 + (v - 1) * width);
        for y in 0..=40 {
            let [x, z] = corner(y);
            tower.fill([x, y, z], [x + width - 1, y, z + width - 1], MaterialId::GROUND).unwrap();
        }
        let settings = BakeSettings::default().with_lattice(lattice).with_chunk_height(6.0);
        let world =
            Navigator::bake(tower, &settings.with_body(Body::new("climber").with_drop(1.0)))
                .unwrap();
        let middle = |y: i32| corner(y).map(|v| f64::from(v) + f64::from(width) / 2.0);
        let [from, to] = [0, 40].map(|y| [middle(y)[0], f64::from(y + 1), middle(y)[1]]);
        let mut path = Path::default();
        let outcome = world.find_path(&Request::new(from, to), &mut Search::default(), &mut path);
        assert_eq!((outcome, path.corners().last()), (Ok(Outcome::Found), Some(&to)));
        assert!(path.corners().is_sorted_by_key(|corner| corner[1]));
        let turns = path.length() / f64::from(4 * width);
        assert!((4.5..6.5).contains(&turns), "it goes {turns} times round the well");
    }
}

#[test]
fn a_search_that_has_grown_allocates_nothing() {
    let world = Navigator::bake(
        TileMap::from_rows(&[".#...", ".#.#.", "...#."]).unwrap(),
        &BakeSettings::default(),
    )
    .unwrap();
    let (mut search, mut path) = (Search::default(), Path::default());
    let request = Request::new([0.5, 0.0, 0.5], [4.5, 0.0, 2.5]);
    let mut find =
        || assert_eq!(world.find_path(&request, &mut search, &mut path), Ok(Outcome::Found));
    find();
    assert_eq!(allocation_counter::measure(find).count_total, 0);
}
