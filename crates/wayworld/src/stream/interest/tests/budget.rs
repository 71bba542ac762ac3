//! Eviction, and budgets that are too small.

use super::*;
use crate::base::space::hash::mix_at;

fn with_room_for(regions: u64) -> Game {
    let mut game = Game::new(InterestSettings::server().with_budget_bytes(regions * SIZE));
    game.world.exists = |key| key.y == 0 && key.z == 0;
    game
}

#[test]
fn a_long_walk_stays_in_budget_and_loads_each_region_once() {
    let mut game = with_room_for(3);
    let player = game.add(Player, -5000, 256);
    game.run(30);
    for x in (-5000..5000).step_by(4) {
        game.go(player, x, 256);
        game.run(1);
        assert!(game.tracked_bytes() <= 3 * SIZE && game.bytes() <= 3 * SIZE);
        assert_eq!(game.world.state(key(x.div_euclid(512), 0)), RegionState::Loaded, "at {x}");
    }
    let started = &game.world.owner.started;
    assert_eq!(started.iter().collect::<BTreeSet<_>>().len(), started.len());
    assert_eq!(game.events(), []);
}

#[test]
fn a_trip_gets_its_next_region_in_place_of_the_last() {
    let mut game = with_room_for(2);
    let agent = game.add(Agent, 0, 256);
    for x in 0..6 {
        game.go(agent, x * 512, 256);
        game.interest.want(agent, &[key(x + 1, 0)]).unwrap();
        game.run(15);
        assert_eq!(game.resident(), row([x, x + 1]));
    }
    assert_eq!((game.world.owner.started.len(), game.events()), (7, vec![]));
}

#[test]
fn the_least_needed_go_first() {
    let mut game = with_room_for(9);
    let player = game.add(Player, 500, 256);
    game.interest.want(player, &[key(20, 0)]).unwrap();
    game.interest.look_ahead(player, &[key(30, 0), key(31, 0)]).unwrap();
    game.world.request_load(key(40, 0));
    game.run(50);
    for regions in (0..8).rev() {
        game.interest.set_budget_bytes(Some(regions * SIZE));
        game.run(5);
    }
    assert_eq!(game.unloaded, [40, 31, 30, 2, -1, 1].map(|x| key(x, 0)));
    assert_eq!(game.resident(), row([0, 20]));
}

#[test]
fn too_small_a_budget_is_reported_once_and_not_thrashed_on() {
    let mut game = with_room_for(1);
    let agent = game.add(Agent, 0, 256);
    game.interest.want(agent, &[key(9, 0)]).unwrap();
    for step in 0..100 {
        game.go(agent, -(step % 2), 256);
        game.run(50);
    }
    assert_eq!((game.resident(), game.world.requests), (row([-1, 0]), 2));
    assert_eq!(game.events(), [InterestEvent::BudgetTooSmall { needed: 200, budget: 100 }]);
    assert_eq!(game.interest.status.bytes_in_use, 300);
    game.interest.set_budget_bytes(Some(300));
    game.run(50);
    assert_eq!(game.resident(), row([-1, 0, 9]));
    assert_eq!(game.events(), [InterestEvent::BudgetSufficient]);
}

#[test]
fn room_is_found_elsewhere_when_a_victim_cannot_go() {
    for is_locked in [false, true] {
        let mut game = with_room_for(3);
        let agent = game.add(Agent, 256, 256);
        game.interest.look_ahead(agent, &[key(1, 0), key(2, 0)]).unwrap();
        game.run(30);
        let _pin = game.world.residency.pin(key(2, 0)).filter(|_| !is_locked);
        game.world.owner.locked.extend(is_locked.then_some(key(2, 0)));
        game.interest.want(agent, &[key(9, 0)]).unwrap();
        game.run(20);
        assert_eq!(game.resident(), row([0, 2, if is_locked { 9 } else { 1 }]));
        game.run(30);
        assert_eq!((game.resident(), game.events()), (row([0, 2, 9]), vec![]));

        game.interest.want(agent, &[key(9, 0), key(8, 0)]).unwrap();
        game.run(50);
        let requests = game.world.requests;
        game.run(500);
        assert_eq!((game.resident(), game.world.requests), (row([0, 2, 9]), requests));
        assert_eq!(game.events(), [InterestEvent::BudgetTooSmall { needed: 400, budget: 300 }]);
    }
}

/// Sizes that differ from their estimates, pins, locks and observers that pace on thresholds.
#[test]
fn any_budget_settles_and_spares_the_ground() {
    for seed in 0..120 {
        let mut dice = Dice(seed);
        let budget = dice.below(2500) as u64;
        let settings =
            InterestSettings { patience_ticks: 3, unload_delay: 4, ..Default::default() };
        let mut game = Game::new(settings.with_budget_bytes(budget));
        game.world.size = |key| 10 + mix_at(1, key.x, key.z) % 300;
        let mut observers = vec![];
        for _ in 0..1 + dice.below(4) {
            let [x, z] = [0; 2].map(|_| (dice.below(16) as i32 - 8) * 128);
            let observer = game.add([Player, Camera, Agent, Focus][dice.below(4)], x, z);
            let keys = [0; 5].map(|_| key(dice.below(7) as i32 - 3, dice.below(7) as i32 - 3));
            game.interest.want(observer, &keys[..dice.below(3)]).unwrap();
            game.interest.look_ahead(observer, &keys[2..]).unwrap();
            observers.push((observer, x, z));
            game.run(dice.below(30));
        }
        let mut resident = Vec::from_iter(game.resident());
        let _pin = dice.take(&mut resident).and_then(|key| game.world.residency.pin(key));
        game.world.owner.locked.extend(dice.take(&mut resident));
        let pause = [1, 2, 20][dice.below(3)];
        let pace = |game: &mut Game| {
            for step in 0..480 / pause {
                let mut grounds = vec![];
                for &(observer, x, z) in &observers {
                    let (x, z) = (x - step % 2 * 3, z - step / 2 % 2 * 3);
                    game.go(observer, x, z);
                    grounds.push(key(x.div_euclid(512), z.div_euclid(512)));
                }
                game.unloaded.clear();
                game.run(pause as usize);
                assert!(grounds.iter().all(|key| !game.unloaded.contains(key)), "seed {seed}");
                let is_loaded = |key: &RegionKey| game.world.state(*key) == RegionState::Loaded;
                assert!(step * pause < 200 || grounds.iter().all(is_loaded), "seed {seed}");
            }
        };
        pace(&mut game);
        let (requests, _) = (game.world.requests, game.events());
        pace(&mut game);
        assert_eq!((game.world.requests, game.events()), (requests, vec![]), "seed {seed}");
        assert_eq!(game.tracked_bytes(), game.bytes());
        assert!(game.bytes() <= budget.max(game.interest.status.bytes_in_use), "seed {seed}");
    }
}
