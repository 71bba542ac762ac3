//! Reach, order, hysteresis and failures, with memory to spare.

use super::*;
use crate::ErrorKind;
use crate::base::space::MAX_COORDINATE;

/// Region borders near the origin, at negative coordinates and a billion cells out.
const BORDERS: [i32; 4] = [0, -1024, 1_000_000_000, -1_000_000_000];

#[test]
fn once_settled_nothing_loads_or_unloads() {
    for (border, lattice) in BORDERS.into_iter().zip([Lattice::Square, Lattice::Hex].repeat(2)) {
        for settings in [InterestSettings::client(), InterestSettings::server()] {
            let mut game = Game::on(lattice, settings.with_unload_delay_ticks(5));
            let [player, camera] = [Player, Camera].map(|kind| game.add(kind, border, border));
            game.add(Player, border + 900_000, border);
            game.add(Agent, border, border - 40_000);
            let pace = |game: &mut Game| {
                game.run(600);
                for step in 0..40 {
                    game.go(player, border - step % 2, border);
                    let [x, z] = [[9, 0], [0, 9], [-9, 0], [0, -9]][step as usize % 4];
                    game.go(camera, border + x, border + z);
                    game.run(20);
                }
            };
            pace(&mut game);
            let requests = game.world.requests;
            pace(&mut game);
            assert_eq!((game.world.requests, game.unloaded.len()), (requests, 0));
            assert!(game.interest.is_settled() && game.world.residency.is_resting());
            for (x, z) in [(-1, 0), (0, 0), (900_000, 0), (0, -40_000)] {
                let ground = game.world.grid.region_of(Place::new(border + x, 8, border + z));
                assert!(game.resident().contains(&ground));
            }
        }
    }
}

/// The regions whose box comes within `cells` of a place, found by measuring each.
fn within(grid: Grid, place: Place, cells: u32) -> Vec<RegionKey> {
    let gap = |at: i32, region: i32, side: i32| {
        f64::from((region * side - at).max(at - (region * side + side - 1)).max(0))
    };
    let (home, cells) = (grid.region_of(place), f64::from(cells));
    let offsets = (-4..=4).flat_map(|x| (-4..=4).map(move |z| (x, z)));
    let keys = offsets.flat_map(|(x, z)| (-1..=1).map(move |y| [home.x + x, y, home.z + z]));
    keys.map(RegionKey::from)
        .filter(|key| gap(place.x, key.x, 512).max(gap(place.y, key.y, 64)) <= cells)
        .filter(|key| gap(place.z, key.z, 512) <= (cells / grid.lattice.row_spacing()).ceil())
        .collect()
}

#[test]
fn memory_holds_all_in_reach_and_nothing_past_the_margin() {
    for seed in 0..24 {
        let (mut dice, border) = (Dice(seed), BORDERS[seed as usize % 4]);
        let settings = InterestSettings::client().with_unload_delay_ticks(3);
        let mut game = Game::on([Lattice::Square, Lattice::Hex][dice.below(2)], settings);
        game.world.exists = |key| key.y.abs() <= 1;
        let grid = game.world.grid;
        let mut observers: Vec<(ObserverId, Place, u32)> = vec![];
        for _ in 0..12 {
            if observers.len() == 3 {
                game.interest.remove(dice.take(&mut observers).unwrap().0).unwrap();
            }
            observers.push((game.add(Player, border, border), Place::new(border, 8, border), 384));
            for (observer, place, radius) in &mut observers {
                let stride = [3, 40, 700][dice.below(3)];
                for _ in 0..30 {
                    place.x += dice.below(2 * stride + 1) as i32 - stride as i32;
                    place.z += dice.below(2 * stride + 1) as i32 - stride as i32;
                    place.y = (place.y + dice.below(9) as i32 - 4).clamp(-64, 127);
                    game.interest.move_to(*observer, grid.position(*place)).unwrap();
                    game.run(dice.below(2));
                }
                if dice.below(2) == 0 {
                    *radius = [0, 20, 33, 600][dice.below(4)];
                    game.interest.set_radius(*observer, Some(*radius)).unwrap();
                }
            }
            game.run(200);
            let reach = |margin| -> BTreeSet<_> {
                observers
                    .iter()
                    .flat_map(|&(_, at, cells)| within(grid, at, cells + margin))
                    .collect()
            };
            assert!(reach(0).is_subset(&game.resident()), "seed {seed}");
            assert!(game.resident().is_subset(&reach(64)), "seed {seed}");
        }
        observers.iter().for_each(|&(observer, ..)| game.interest.remove(observer).unwrap());
        game.run(20);
        assert!(game.resident().is_empty() && game.interest.tracker.regions.is_empty());
    }
}

#[test]
fn a_region_loads_at_the_radius_and_goes_a_delay_after_the_margin() {
    let mut game = Game::new(InterestSettings::client());
    let focus = game.add(Focus, 383, 256);
    for (x, ticks, expected) in
        [(383, 50, 1), (384, 50, 2), (320, 500, 2), (319, 120, 2), (319, 1, 1)]
    {
        game.go(focus, x, 256);
        game.run(ticks);
        assert_eq!(game.resident(), row(0..expected), "at {x}");
    }
}

#[test]
fn loads_go_out_by_need_and_new_ground_overtakes() {
    let mut game = Game::new(InterestSettings { pending_loads: 1, ..Default::default() });
    game.world.exists = |key| key.y == 0 && key.z == 0;
    let player = game.add(Player, 400, 256);
    game.interest.set_radius(player, Some(700)).unwrap();
    game.interest.look_ahead(player, &[31, 31, 30, 32].map(|x| key(x, 0))).unwrap();
    game.interest.want(player, &[key(21, 0), key(20, 0)]).unwrap();
    game.run(1);
    game.add(Agent, 40 * 512, 0);
    game.run(100);
    assert_eq!(game.world.owner.started, [0, 40, 21, 20, 1, -1, 2, 31, 30].map(|x| key(x, 0)));
}

#[test]
fn a_load_that_is_no_longer_needed_never_starts() {
    let mut game = Game::new(InterestSettings::client());
    let agent = game.add(Agent, 256, 256);
    game.interest.update(&mut game.world);
    game.go(agent, 9 * 512, 256);
    game.run(20);
    assert_eq!(game.world.owner.started, [key(9, 0)]);
}

#[test]
fn the_ground_of_a_flyer_is_the_region_below() {
    let mut game = Game::new(InterestSettings::client().with_budget_bytes(0));
    game.interest.add(Camera, [-3.0, 700.0, 9.0]).unwrap();
    game.run(300);
    assert_eq!((game.resident(), game.unloaded.len()), (row([-1]), 0));
}

#[test]
fn a_deferred_unload_is_awaited_cancelled_or_retried() {
    let mut game = Game::new(InterestSettings::client().with_unload_delay_ticks(10));
    let agent = game.add(Agent, 256, 256);
    game.run(20);
    let pin = game.world.residency.pin(key(0, 0));
    let state_after = |game: &mut Game, x, ticks| {
        game.go(agent, x, 256);
        game.run(ticks);
        game.world.state(key(0, 0))
    };
    assert_eq!(state_after(&mut game, 5000, 200), RegionState::Unloading);
    assert_eq!(game.world.requests, 3);
    assert_eq!(state_after(&mut game, 256, 1), RegionState::Loaded);
    assert_eq!(state_after(&mut game, 5000, 20), RegionState::Unloading);
    game.world.request_load(key(0, 0));
    drop(pin);
    assert_eq!(state_after(&mut game, 5000, 10), RegionState::Loaded);
    assert_eq!(state_after(&mut game, 5000, 2), RegionState::NotLoaded);
}

#[test]
fn a_failing_region_is_asked_for_ever_more_rarely_and_holds_up_no_other() {
    let mut game = Game::new(InterestSettings { pending_loads: 1, ..Default::default() });
    game.world.owner.broken.push(key(0, 0));
    let agent = game.add(Agent, 256, 256);
    game.interest.want(agent, &[key(1, 0)]).unwrap();
    game.run(20);
    assert_eq!(game.resident(), row([1]));
    let mut pauses = vec![0];
    for _ in 0..1300 {
        game.run(1);
        match (game.world.state(key(0, 0)), *pauses.last().unwrap()) {
            (RegionState::NotLoaded, _) => *pauses.last_mut().unwrap() += 1,
            (_, 1..) => pauses.push(0),
            _ => {}
        }
    }
    assert_eq!(pauses[..4], [61, 121, 241, 481]);
    let attempts = game.world.owner.started.iter().filter(|&&started| started == key(0, 0));
    assert_eq!(attempts.count(), 4 + 4, "the first request's attempts, and one after each pause");
    game.world.owner.broken.clear();
    game.run(1100);
    assert_eq!(game.resident(), row([0, 1]));
}

#[test]
fn a_late_reply_never_overwrites_an_edit() {
    let mut game = Game::new(InterestSettings::client());
    game.add(Agent, 256, 256);
    game.interest.update(&mut game.world);
    let World { residency, owner, .. } = &mut game.world;
    residency.commit(owner);
    game.tickets.extend(residency.take_ticket());
    residency.adopt(key(0, 0), owner, b"edited".into()).unwrap();
    game.run(300);
    assert!(game.tickets.is_empty());
    assert_eq!(game.world.owner.payload(key(0, 0)), Some(&b"edited"[..]));
}

#[test]
fn a_crowd_costs_an_update_no_more_than_its_regions_do() {
    let mut game = Game::new(InterestSettings::server());
    let spot = |index: i32| (205 + index % 100, 210 + index / 1000);
    let crowd: Vec<_> = (0..100_000).map(spot).map(|(x, z)| game.add(Agent, x, z)).collect();
    for step in 0..10 {
        for (&agent, (x, z)) in crowd.iter().zip((0..).map(spot)) {
            game.go(agent, x + step, z - step);
        }
        game.run(1);
    }
    assert_eq!((game.resident(), game.world.requests), (row([0]), 1));
    assert_eq!(game.interest.tracker.regions.len(), 7, "one column of regions");
}

#[test]
fn stale_handles_and_bad_positions_are_errors() {
    let mut game = Game::new(InterestSettings::client());
    let old = game.add(Player, 0, 0);
    game.interest.want(old, &[key(50, 0), RegionKey::new(i32::MIN, i32::MIN, i32::MAX)]).unwrap();
    game.interest.look_ahead(old, &[key(60, 0)]).unwrap();
    game.run(1);
    game.interest.remove(old).unwrap();
    let new = game.add(Agent, MAX_COORDINATE, -MAX_COORDINATE);
    let interest = &mut game.interest;
    let stale = [
        interest.move_to(old, [0.0; 3]),
        interest.set_radius(old, None),
        interest.want(old, &[]),
        interest.look_ahead(old, &[]),
        interest.remove(old),
    ];
    assert_eq!(stale.map(|result| result.unwrap_err().kind()), [ErrorKind::Stale; 5]);
    assert_eq!(interest.move_to(new, [f64::NAN; 3]).unwrap_err().kind(), ErrorKind::Invalid);
    assert_eq!(interest.add(Focus, [3e9, 0.0, 0.0]).unwrap_err().kind(), ErrorKind::Limit);
    interest.set_radius(new, Some(u32::MAX)).unwrap();
    interest.set_radius(new, None).unwrap();
    game.run(200);
    assert_eq!(game.resident(), [key(3_906_250, -3_906_250)].into());
}
