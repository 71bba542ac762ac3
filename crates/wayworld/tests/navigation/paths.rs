//! Paths between two points, on polygons.

use std::sync::Mutex;

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, Body};
use wayworld::search::{Outcome, Path, Request, Search};
use wayworld::space::Lattice;
use wayworld::terrain::{MaterialId, TerrainInfo, TileMap, Voxels};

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
