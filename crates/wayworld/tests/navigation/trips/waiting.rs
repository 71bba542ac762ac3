//! What a trip asks for, and what it makes of the answer.

use std::sync::Arc;

use wayworld::search::{Goal, Outcome, Request};
use wayworld::space::Place;
use wayworld::stream::{StreamEvent, Ticket};
use wayworld::terrain::{Extent, Patch, PatchKey, Terrain, TerrainInfo};
use wayworld::{Error, ErrorKind, Navigator, Result};

use super::{Road, SIDE, Traveller, by_tickets, hold_only, open};
use crate::harness::{BILLION, Blueprint};
use crate::oracle::{Level, Stuff};

#[test]
fn a_trip_names_its_regions_and_loads_none_itself() {
    for road in Road::everywhere(6) {
        let (mut world, mut traveller) =
            (road.blueprint().navigator(true), Traveller::new(road.request()));
        assert_eq!(traveller.ask(&mut world), Ok(Outcome::NotLoaded));
        assert_eq!(traveller.trip.wanted(), [road.key(0), road.key(5)]);
        assert!(world.is_resting() && world.loaded_regions().count() == 0);
        assert_eq!(traveller.next(&mut world), Ok(Outcome::Found));
        // The plan was made without the nodes of the land between.
        assert!(!traveller.asked.iter().any(|key| (2..5).any(|at| *key == road.key(at))));
        let ahead: Vec<_> = traveller.trip.regions_ahead(world.grid()).collect();
        assert!(ahead.ends_with(&[2, 3, 4, 5].map(|at| road.key(at))), "{ahead:?}");
        let length = f64::from(road.end() - SIDE + 20);
        assert!((length..1.02 * length).contains(&traveller.trip.estimate().unwrap()));
        assert_eq!(traveller.finish(&mut world), Ok(Outcome::Found));
        assert!((traveller.places.len() as f64) < 1.01 * length);
    }
}

#[test]
fn land_that_arrives_open_gives_a_route_and_solid_gives_none() {
    for (road, packed) in Road::everywhere(3).into_iter().zip([false, false, true, true]) {
        for (last_row, outcome) in [(1, Outcome::Found), (2, Outcome::Unreachable)] {
            let mut blueprint = road.blueprint();
            blueprint.level.fill(road.voxel(700, 1, 0), road.voxel(702, 4, last_row), Stuff::Wall);
            let mut traveller = Traveller::new(road.request());
            assert_eq!(traveller.finish(&mut blueprint.navigator(packed)), Ok(outcome));
            assert!(packed || traveller.asked.contains(&road.key(1)));
        }
    }
}

#[test]
fn a_load_that_keeps_failing_backs_off_and_then_is_an_error() {
    for road in Road::everywhere(3) {
        let (mut world, mut traveller) =
            (road.blueprint().navigator(true), Traveller::new(road.request()));
        let mut waits = Vec::new();
        let error = loop {
            match traveller.ask(&mut world) {
                Ok(outcome) => assert_eq!(outcome, Outcome::NotLoaded),
                Err(error) => break error,
            }
            traveller.trip.wanted().iter().for_each(|&key| world.request_load(key));
            world.commit().unwrap();
            while let Some(ticket) = world.take_ticket() {
                match ticket.key() == road.key(1) && ticket.file().unwrap().ends_with(".wnav") {
                    true => ticket.fail(Error::new(ErrorKind::Io, "the line is down")),
                    false => ticket.run(),
                }
            }
            for event in world.drain_events() {
                if let StreamEvent::LoadFailed { retry_in, .. } = event {
                    waits.push(retry_in);
                }
            }
        };
        assert!(error.to_string().contains("the line is down"), "{error}");
        assert_eq!(waits, [Some(8), Some(16), Some(32), None]);
        world.request_load(road.key(1));
        assert_eq!(traveller.finish(&mut world), Ok(Outcome::Found));
    }
}

#[test]
fn everything_may_be_unloaded_at_any_point() {
    for road in Road::everywhere(4) {
        let store = road.blueprint().store();
        for moment in 1..12 {
            let (mut world, mut traveller) =
                (open(store.clone(), &by_tickets()), Traveller::new(road.request()));
            while !traveller.trip.is_finished() {
                let outcome = traveller.ask(&mut world).unwrap();
                assert!(matches!(outcome, Outcome::Found | Outcome::NotLoaded));
                let wanted = if traveller.calls == moment { &[] } else { traveller.trip.wanted() };
                hold_only(&mut world, wanted).unwrap();
            }
        }
    }
}

#[test]
fn a_dropped_trip_leaves_nothing_behind() {
    for road in Road::everywhere(4) {
        let store = road.blueprint().store();
        for calls in 1..8 {
            let (mut world, mut traveller) =
                (open(store.clone(), &by_tickets()), Traveller::new(road.request()));
            for _ in 0..calls {
                hold_only(&mut world, traveller.trip.wanted()).unwrap();
                traveller.ask(&mut world).unwrap();
            }
            drop(traveller);
            (0..4).for_each(|at| world.request_unload(road.key(at)));
            for _ in 0..2 {
                world.commit().unwrap();
                std::iter::from_fn(|| world.take_ticket()).for_each(Ticket::run);
            }
            assert_eq!((world.is_resting(), world.pin_count(), world.loaded_bytes()), (true, 0, 0));
        }
    }
}

#[test]
fn a_route_through_loaded_land_can_be_walked_after_that_has_gone() {
    let road = Road::plain(4);
    let (mut world, mut traveller) =
        (road.blueprint().navigator(false), Traveller::new(road.request()));
    world.load_all().unwrap();
    let Traveller { trip, search, leg, .. } = &mut traveller;
    assert_eq!(world.plan_trip(trip, search, leg), Ok(Outcome::Found));
    assert!(trip.regions_ahead(world.grid()).eq([1, 2, 3].map(|at| road.key(at))));
    hold_only(&mut world, &[]).unwrap();
    assert_eq!(traveller.next(&mut world), Ok(Outcome::Found));
    assert_eq!(traveller.asked, [road.key(0), road.key(1)]);
    assert_eq!(traveller.finish(&mut world), Ok(Outcome::Found));
}

#[test]
fn a_trip_resumes_from_anywhere() {
    let road = Road::plain(5);
    let mut world = road.blueprint().navigator(true);
    for (place, outcome) in [
        (road.at(SIDE - 9, 0), Outcome::Found),
        (road.at(3 * SIDE + 9, 2), Outcome::Found),
        (road.at(SIDE, 40), Outcome::StartBlocked),
        (road.at(SIDE, 9 * SIDE), Outcome::StartBlocked),
    ] {
        let mut traveller = Traveller::new(road.request());
        hold_only(&mut world, &[]).unwrap();
        assert_eq!(traveller.next(&mut world), Ok(Outcome::Found));
        traveller.trip.resume_from(place);
        assert_eq!(traveller.finish(&mut world), Ok(outcome), "{place}");
    }
}

#[test]
fn goals_in_many_regions_need_no_room_for_outlines() {
    let road = Road::plain(75);
    let mut world = open(road.blueprint().store(), &by_tickets().with_outline_budget(0));
    let goals = (3..75).map(|at| road.at(at * SIDE + 9, 1));
    let mut traveller = Traveller::new(Request::new(road.at(SIDE - 9, 1), Goal::nearest(goals)));
    assert_eq!(traveller.finish(&mut world), Ok(Outcome::Found));
    assert_eq!(traveller.trip.place(), road.at(3 * SIDE + 9, 1));
}

/// One region's columns, repeated for ever.
struct Repeated(Arc<dyn Terrain>);

impl Terrain for Repeated {
    fn info(&self) -> &TerrainInfo {
        self.0.info()
    }

    fn extent(&self) -> Extent {
        Extent::Endless(0..=8)
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        let period = PatchKey::containing(SIDE, 0).x;
        let [x, z] = [key.x, key.z].map(|at| at.rem_euclid(period) * (SIDE / period));
        self.0.read(PatchKey::containing(x, z), patch)
    }
}

#[test]
fn a_trip_crosses_an_endless_world() {
    let mut streets = Level::new(0, true);
    streets.fill([0, 0, 100], [SIDE - 1, 0, 102], Stuff::Ground);
    streets.fill([100, 0, 0], [102, 0, SIDE - 1], Stuff::Ground);
    streets.fill([300, 0, 300], [302, 0, 302], Stuff::Ground);
    for (hex, corner) in [(false, -SIDE), (true, BILLION)] {
        let blueprint = Blueprint::new(streets.clone(), hex);
        let terrain = Repeated(blueprint.terrain());
        let mut world = Navigator::generate(terrain, &blueprint.settings(), &by_tickets()).unwrap();
        let at = |x: i32, z: i32| Place::new(corner + x, 1, corner + z);
        let mut traveller =
            Traveller::new(Request::new(at(101, 101), at(3 * SIDE + 101, SIDE + 101)));
        assert_eq!(traveller.finish(&mut world), Ok(Outcome::Found));
        assert!(traveller.places.len() < 4 * SIDE as usize + 20);
        let mut to_an_island = Traveller::new(Request::new(at(101, 101), at(3 * SIDE + 301, 301)));
        assert_eq!(to_an_island.finish(&mut world), Ok(Outcome::Unreachable));
    }
}
