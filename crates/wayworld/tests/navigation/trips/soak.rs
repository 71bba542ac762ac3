//! A long game with moving observers, searches on other threads and loads that fail.

use std::sync::mpsc;
use std::thread;

use wayworld::PinnedView;
use wayworld::graph::Block;
use wayworld::search::{Outcome, Request, Route, Search};
use wayworld::stream::{InterestSettings, ObserverKind, StreamEvent};

use super::interest::Host;
use super::{Road, SIDE, Traveller, by_tickets, open};

const ROAD: Road = Road { hex: true, corner: [-5 * SIDE, -SIDE], regions: 12 };
const TICKS: usize = 10_000;
/// How long a search holds its pin, and so how many run at once.
const PIN_TICKS: usize = 4;

/// The pin ends on this thread, but only once `release` is closed, so that the course of the game
/// doesn't depend on the scheduler.
fn search_pinned(view: PinnedView, request: &Request, release: &mpsc::Receiver<()>) {
    let outcome = view.find_route(request, &mut Search::default(), &mut Route::default());
    assert_eq!(outcome, Ok(Outcome::Found));
    release.recv().unwrap_err();
}

fn finish((release, searcher): (mpsc::Sender<()>, thread::ScopedJoinHandle<'_, ()>)) {
    drop(release);
    searcher.join().unwrap();
}

#[test]
fn a_long_game_ends_at_rest_with_memory_level() {
    let mut world = open(ROAD.blueprint().store(), &by_tickets());
    world.load([ROAD.key(1)]).unwrap();
    let budget = 7 * world.region_bytes(ROAD.key(1));
    world.request_unload(ROAD.key(1));
    let settings = InterestSettings::client().with_budget_bytes(budget).with_back_off_ticks(5, 20);
    let mut host = Host::new(world, settings);
    host.is_faulty = true;
    let start = host.position(ROAD.at(SIDE, 1));
    let observers = [ObserverKind::Player, ObserverKind::Camera, ObserverKind::Agent]
        .map(|kind| host.interest.add(kind, start).unwrap());
    let mut traveller = Traveller::new(ROAD.request());
    // For each half of the game, the most bytes of regions and of outlines.
    let mut peaks = [[0; 2]; 2];
    let (mut arrivals, mut failures, mut unloads, mut block) = (0, 0, 0, None);

    let mut searches = 0;
    thread::scope(|scope| {
        let mut searchers = [const { None }; PIN_TICKS];
        for tick in 0..TICKS {
            for (observer, speed) in observers.into_iter().zip([3, 7]) {
                let length = ROAD.end() - SIDE;
                let along = SIDE + ((tick as i32 * speed) % (2 * length) - length).abs();
                host.interest.move_to(observer, host.position(ROAD.at(along, 1))).unwrap();
            }
            match traveller.ask(&mut host.world) {
                Ok(outcome) => assert!(matches!(outcome, Outcome::Found | Outcome::NotLoaded)),
                Err(_) => assert!(failures > 0),
            }
            host.interest.move_to(observers[2], host.position(traveller.trip.place())).unwrap();
            host.interest.want(observers[2], traveller.trip.wanted()).unwrap();
            if traveller.trip.is_finished() {
                let goal = ROAD.at(host.dice.range(SIDE..=ROAD.end()), 1);
                traveller = Traveller::new(Request::new(traveller.trip.place(), goal));
                arrivals += 1;
            }
            let index = host.dice.range(1..=ROAD.regions - 2);
            let searcher = &mut searchers[tick % PIN_TICKS];
            searcher.take().into_iter().for_each(finish);
            if let Ok(view) = host.world.pin([ROAD.key(index)]) {
                let [from, to] = [0, SIDE - 1].map(|along| ROAD.at(index * SIDE + along, 1));
                let (release, released) = mpsc::channel();
                let search = move || search_pinned(view, &Request::new(from, to), &released);
                *searcher = Some((release, scope.spawn(search)));
                searches += 1;
            }
            if tick % 50 == 0 {
                // Beside the middle of the road, so the way stays open.
                let beside = Block::node(ROAD.at(index * SIDE + 300, 0));
                let old = block.replace(host.world.block(beside).unwrap());
                old.into_iter().for_each(|old| host.world.unblock(old).unwrap());
            }
            for event in host.tick() {
                failures += usize::from(matches!(event, StreamEvent::LoadFailed { .. }));
                unloads += usize::from(matches!(event, StreamEvent::Unloaded { .. }));
            }
            let [regions, outlines] = &mut peaks[2 * tick / TICKS];
            *regions = host.world.loaded_bytes().max(*regions);
            *outlines = host.world.outline_bytes().max(*outlines);
        }
        searchers.into_iter().flatten().for_each(finish);
    });
    let counts = [searches, arrivals, failures, unloads];
    assert!(counts.iter().all(|&count| count > 20), "too little happened: {counts:?}");
    assert!(peaks.iter().all(|peak| peak[0] <= budget + budget / 3), "{peaks:?} for {budget}");
    assert!(peaks[1][1] <= peaks[0][1] + peaks[0][1] / 4, "{peaks:?}");

    observers.into_iter().for_each(|observer| host.interest.remove(observer).unwrap());
    (0..1000).for_each(|_| drop(host.tick()));
    assert!(host.world.is_resting() && host.interest.is_settled());
    assert_eq!((host.world.pin_count(), host.world.loaded_bytes()), (0, 0));
}
