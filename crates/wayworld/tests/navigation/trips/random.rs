//! Trips in random worlds, against the oracle.

use wayworld::Navigator;
use wayworld::search::{Goal, Outcome, Reach, Request, Search};

use super::{Traveller, by_tickets, hold_only, open};
use crate::harness::{Blueprint, Dice, Mischief, Twin, any_agent, for_seeds, for_seeds_and, goal};
use crate::oracle::{Agent, Target};

/// Nothing is loaded.
fn world(seed: u64, blueprint: Blueprint) -> Twin {
    let mut twin = Twin::new(blueprint, false);
    let settings = by_tickets().with_outline_budget(Dice(seed).pick(&[0, 1, 32 << 20]));
    let blueprint = &twin.blueprint;
    twin.world = match seed % 3 {
        0 => Navigator::generate(blueprint.terrain(), &blueprint.settings(), &settings).unwrap(),
        _ => open(blueprint.store(), &settings),
    };
    twin
}

fn change(twin: &mut Twin, mischief: &mut Mischief) {
    match mischief.dice.below(9) {
        0..4 => mischief.door(twin),
        4 => mischief.blocks(twin),
        5 | 6 => mischief.link(twin, 4),
        7 => mischief.paint(twin),
        _ => mischief.edit(twin),
    }
    twin.commit();
}

/// A trip that starts and ends in different regions, if a few tries find one.
fn any_trip(twin: &mut Twin, dice: &mut Dice) -> (Agent, Target, Traveller) {
    let (agent, grid) = (any_agent(dice), twin.world.grid());
    let start = twin.any_place(dice, agent.body);
    let mut places = (0..20).map(|_| twin.any_place(dice, agent.body));
    let far = places.find(|&place| grid.region_of(place) != grid.region_of(start));
    let target = match far.filter(|_| !dice.one_in(3)) {
        Some(place) => Target::At(place),
        None => twin.any_target(dice, agent.body, start),
    };
    let request = Request::new(start, goal(&target)).with_walker(twin.walker(agent));
    (agent, target, Traveller::new(request.with_exact(dice.one_in(4))))
}

/// Walks the trip to its end, with changes before some of its first `changes` calls.
fn travel(twin: &mut Twin, mischief: &mut Mischief, changes: usize) {
    let (agent, target, mut traveller) = any_trip(twin, &mut mischief.dice);
    let query = (traveller.trip.place(), &target, agent);
    let outcome = loop {
        if traveller.calls < changes && mischief.dice.one_in(2) {
            change(twin, mischief);
        }
        match traveller.ask(&mut twin.world).unwrap() {
            Outcome::NotLoaded => {
                let wanted = traveller.trip.wanted();
                assert!(wanted.len() <= 2 || !matches!(target, Target::At(_)), "{wanted:?}");
                twin.commit_by(|world| hold_only(world, wanted));
            }
            Outcome::Found => {
                let least = twin.map(agent).walk(traveller.leg.places());
                let is_legal = least.is_ok_and(|least| least <= traveller.leg.cost() + 1e-3);
                assert!(is_legal, "{least:?} of {:?}: {query:?}", traveller.leg);
                if traveller.trip.is_finished() {
                    break Outcome::Found;
                }
            }
            other => break other,
        }
    };
    let map = twin.map(agent);
    let here = map.find(traveller.trip.place());
    let mut ends = map.ends(&target, here);
    if let (Target::Closest(goal), Some(start)) = (&target, map.find(query.0)) {
        // After a change on the way, it may have chosen while another node was the closest.
        let closest = map.closest(*goal, Some(start), &map.costs_from(start));
        ends = if changes == 0 { closest } else { Vec::from_iter(here) };
    }
    if outcome == Outcome::Found {
        return assert!(ends.contains(&here.unwrap()), "it ends elsewhere: {query:?}");
    }
    assert!(changes > 0 || traveller.places.len() == 1, "it set out in vain: {query:?}");
    assert_eq!(outcome == Outcome::StartBlocked, here.is_none(), "{query:?}");
    assert!(outcome != Outcome::GoalBlocked || ends.is_empty(), "{query:?}");
    let costs = here.map(|here| map.costs_from(here));
    let has_route = costs.is_some_and(|costs| ends.iter().any(|&end| costs[end].is_finite()));
    assert!(!has_route, "{outcome:?} at {}: {query:?}", traveller.trip.place());
    if changes == 0 {
        let request = Request::new(query.0, goal(&target)).with_walker(twin.walker(agent));
        twin.commit_by(Navigator::load_all);
        let reach = twin.world.reach(&request, &mut Search::default()).unwrap();
        let is_same = match reach {
            Reach::BehindDoor(_) => traveller.trip.door().is_some(),
            Reach::Unreachable => (outcome, traveller.trip.door()) == (Outcome::Unreachable, None),
            Reach::GoalBlocked => outcome == Outcome::GoalBlocked,
            _ => outcome == Outcome::StartBlocked,
        };
        assert!(is_same, "{outcome:?} and {:?}, not {reach:?}: {query:?}", traveller.trip.door());
    }
}

fn run(seed: u64, blueprint: Blueprint, changes_on_the_way: usize) {
    let mut twin = world(seed, blueprint);
    let mut mischief = Mischief::new(&twin, seed);
    for _ in 0..10 {
        travel(&mut twin, &mut mischief, changes_on_the_way);
        let some: Vec<_> = twin.world.regions().filter(|_| mischief.dice.one_in(3)).collect();
        twin.commit_by(|world| hold_only(world, &some));
        (0..2).for_each(|_| change(&mut twin, &mut mischief));
    }
}

#[test]
fn a_trip_arrives_exactly_when_there_is_a_route() {
    for_seeds(7, |seed| run(seed, Blueprint::random(seed, 64), 0));
}

#[test]
fn changes_on_the_way_are_respected() {
    for_seeds(5, |seed| run(seed + 1000, Blueprint::random(seed + 1000, 64), 6));
}

#[test]
fn trips_take_jumps_ladders_and_water_across_the_borders_of_regions() {
    for_seeds(6, |seed| {
        let blueprint = Blueprint::random_around(seed, 44, [512, 0]).with_ways(&mut Dice(seed));
        run(seed, blueprint, seed as usize % 3 * 2);
    });
}

#[test]
fn a_trip_that_needs_a_way_back_arrives_only_if_it_has_one() {
    let refused = std::cell::Cell::new(0);
    // In the pinned worlds, a way back passes more regions than a leg holds.
    for_seeds_and(6, &[6, 8, 21], |seed| {
        let (mut twin, dice) =
            (world(seed, Blueprint::random_around(seed, 50, [512, 0])), &mut Dice(seed));
        let (walker, start) =
            (twin.walker(Agent::PLAIN).with_way_back(true), twin.any_place(dice, 0));
        let map = twin.map(Agent::PLAIN);
        let Some(node) = map.find(start) else { return };
        let (costs, leads_back) = (map.costs_from(node), map.leads_back(node));
        let ends = [true, false].map(|is_safe| {
            let ends =
                (0..costs.len()).filter(|&it| costs[it].is_finite() && leads_back[it] == is_safe);
            let step = ends.clone().count() / 6 + 1;
            Vec::from_iter(ends.step_by(step).map(|end| (map.place(end), is_safe)))
        });
        for (end, is_safe) in ends.concat() {
            hold_only(&mut twin.world, &[]).unwrap();
            let mut traveller = Traveller::new(Request::new(start, end).with_walker(walker));
            let outcome = traveller.finish(&mut twin.world).unwrap();
            assert_eq!(
                outcome,
                if is_safe { Outcome::Found } else { Outcome::Unreachable },
                "{start} to {end}"
            );
            refused.update(|count| count + usize::from(!is_safe));

            hold_only(&mut twin.world, &[]).unwrap();
            let around = Request::new(start, Goal::within(end, 3.0)).with_walker(walker);
            let mut traveller = Traveller::new(around);
            match traveller.finish(&mut twin.world).unwrap() {
                Outcome::Found => {
                    let last = twin.map(Agent::PLAIN).find(traveller.trip.place()).unwrap();
                    assert!(leads_back[last], "{start} to near {end}");
                }
                outcome => assert!(!is_safe, "{outcome:?}: {start} to near {end}"),
            }
        }
    });
    assert!(refused.get() > 5);
}
