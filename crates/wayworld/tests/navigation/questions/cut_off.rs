//! Trying an obstacle out, against adding it.

use std::cell::Cell;

use wayworld::graph::{Obstacle, Volume};
use wayworld::search::{Goal, Reach, Request, Search, View, Walker};
use wayworld::space::{Place, Transform};

use super::{assert_same_when_streamed, between, change, changed_world, point_on};
use crate::harness::{Blueprint, Dice, Mischief, Twin, any_agent, for_seeds};

fn is_closed(view: &View, walker: Walker, place: Place) -> bool {
    let mut nodes = Vec::new();
    view.inspect_nodes(walker, Volume::from(place), &mut nodes).unwrap();
    nodes.iter().any(|node| node.is_blocked)
}

#[test]
fn those_are_cut_off_who_lose_their_routes_when_the_obstacles_are_added() {
    compare_with_adding(12, changed_world, false);
}

#[test]
fn so_are_those_who_lose_a_jump_a_line_of_sight_or_their_way_back() {
    let world = |seed: u64| {
        let mut twin = Twin::new(Blueprint::random(seed, 44).with_ways(&mut Dice(seed)), false);
        let mut mischief = Mischief::new(&twin, seed);
        change(&mut twin, &mut mischief);
        (twin, mischief)
    };
    compare_with_adding(8, world, true);
}

/// With `needs_way_back`, half of the walkers need one, and some goals are in sight of a place.
fn compare_with_adding(seeds: u64, world: impl Fn(u64) -> (Twin, Mischief), needs_way_back: bool) {
    let (spared, lost) = (Cell::new(0), Cell::new(0));
    for_seeds(seeds, |seed| {
        let ((mut twin, mut mischief), search) = (world(seed), &mut Search::default());
        let agents = [0; 2].map(|_| any_agent(&mut mischief.dice));
        let ([one, other], cell) = (agents.map(|agent| twin.walker(agent)), twin.blueprint.cell);
        let walkers = [one, other.with_way_back(needs_way_back)];
        for round in 0..12 {
            let (site, dice) = (mischief.place(&twin), &mut mischief.dice);
            let (center, yaw) = (point_on(&twin, dice, site), between(dice, 0.0, 90.0));
            let length = dice.pick(&[1.0, 4.0, 9.0, 90.0]) * cell;
            // A wall, or up to four around a yard.
            let obstacles = Vec::from_iter((0..dice.range(1..=4)).map(|side| {
                let yaw = yaw + 90.0 * f64::from(side);
                let (sin, cos) = yaw.to_radians().sin_cos();
                let at = [center[0] + 4.0 * cell * sin, center[1], center[2] + 4.0 * cell * cos];
                let wall = Obstacle::cuboid([length, 20.0 * cell, 0.3 * cell]);
                wall.with_transform(Transform::at(at).with_degrees([0.0, yaw, 0.0]))
            }));
            let goals = [0; 3].map(|_| match dice.below(3) {
                1 if needs_way_back => Goal::in_sight(twin.place_near(dice, site, 6), 4.0 * cell),
                0 => Goal::within(twin.place_near(dice, site, 9), 2.0 * cell),
                _ => Goal::at(twin.place_near(dice, site, 20)),
            });
            let starts =
                (0..60).map(|at| (walkers[at % 2], twin.place_near(dice, site, 12), at / 20));
            let starts = Vec::from_iter(starts.filter(|it| !is_closed(&twin.world, it.0, it.1)));
            let requests = Vec::from_iter(
                starts.iter().map(|it| Request::new(it.1, goals[it.2].clone()).with_walker(it.0)),
            );
            let found = twin.world.cut_off_by(&obstacles, &requests, search).unwrap();
            // With few requests, their routes are looked at before a long flood.
            for at in (0..requests.len()).step_by(3) {
                let alone = twin.world.cut_off_by(&obstacles, &requests[at..=at], search).unwrap();
                assert_eq!(alone.is_empty(), !found.contains(&at), "{:?}", requests[at]);
            }
            if round == 0 {
                assert_same_when_streamed(&mut twin.world, |view, search| {
                    view.cut_off_by(&obstacles, &requests, search)
                });
            }

            let mut reaches =
                |view: &View, at: usize| view.reach(&requests[at], search) == Ok(Reach::Reachable);
            let mut expected =
                Vec::from_iter((0..requests.len()).filter(|&at| reaches(&twin.world, at)));
            spared.update(|sum| sum + expected.len());
            let ids = Vec::from_iter(
                obstacles.iter().map(|it| twin.world.add_obstacle(it.clone()).unwrap()),
            );
            twin.commit();
            expected.retain(|&at| {
                is_closed(&twin.world, starts[at].0, starts[at].1) || !reaches(&twin.world, at)
            });
            assert_eq!(found, expected, "round {round}");
            lost.update(|sum| sum + expected.len());
            // Some stay, so that later ones are tried beside them.
            ids.into_iter()
                .skip(usize::from(length < 5.0 * cell))
                .for_each(|id| twin.world.remove_obstacle(id).unwrap());
            twin.commit();
        }
    });
    assert!(lost.get() > 10 && spared.get() > lost.get() + 10, "{lost:?} of {spared:?}");
}
