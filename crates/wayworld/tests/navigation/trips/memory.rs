//! Changes hold while their regions are away.

use wayworld::graph::{Block, Door, DoorState, Keys, Link, LinkKind, Volume};
use wayworld::search::{Outcome, Request, Walker};
use wayworld::{Edit, Navigator};

use super::{Road, SIDE, Traveller, hold_only};

/// In the third region.
const MIDDLE: i32 = 2 * SIDE + 200;

/// Plans from nothing loaded. Also says whether that took the nodes of the third region.
fn plan(world: &mut Navigator, road: Road, request: Request) -> (Outcome, bool) {
    let (Traveller { mut trip, mut search, mut leg, .. }, mut asked) =
        (Traveller::new(request), false);
    for _ in 0..100 {
        hold_only(world, trip.wanted()).unwrap();
        match world.plan_trip(&mut trip, &mut search, &mut leg).unwrap() {
            Outcome::NotLoaded => asked |= trip.wanted().contains(&road.key(2)),
            outcome => return (outcome, asked),
        }
    }
    panic!("planning never ends");
}

fn gate(road: Road, along: i32) -> Door {
    Door::at(Volume::new(road.at(along, 0), road.at(along, 2)))
}

#[test]
fn a_known_door_is_toggled_without_its_region() {
    for road in Road::everywhere(5) {
        let (world, key) = (&mut road.blueprint().navigator(true), Keys::from_bits(1));
        world.load([road.key(2)]).unwrap();
        let door = gate(road, MIDDLE).needs(key).with_state(DoorState::Locked);
        let door = world.add_door(door).unwrap();
        assert_eq!(plan(world, road, road.request()), (Outcome::Unreachable, false));
        let with_key = road.request().with_walker(Walker::default().with_keys(key));
        assert_eq!(plan(world, road, with_key), (Outcome::Found, false));
        world.set_door(door, DoorState::Open).unwrap();
        assert_eq!(plan(world, road, road.request()), (Outcome::Found, false));

        let mut traveller = Traveller::new(road.request());
        assert_eq!(traveller.next(world), Ok(Outcome::Found));
        world.set_door(door, DoorState::Locked).unwrap();
        assert_eq!(traveller.next(world), Ok(Outcome::Unreachable));
        assert!(!traveller.asked.contains(&road.key(2)));
        world.set_door(door, DoorState::Open).unwrap();
        assert_eq!(traveller.finish(world), Ok(Outcome::Found));
    }
}

#[test]
fn a_door_that_is_toggled_during_planning_counts() {
    let road = Road::plain(9);
    for (before, after, expected) in [
        (DoorState::Open, DoorState::Locked, Outcome::Unreachable),
        (DoorState::Locked, DoorState::Open, Outcome::Found),
    ] {
        for moment in 0..8 {
            let mut world = road.blueprint().navigator(true);
            let door = gate(road, MIDDLE).needs(Keys::from_bits(1)).with_state(before);
            let door = world.add_door(door).unwrap();
            let mut traveller = Traveller::new(road.request());
            let Traveller { trip, search, leg, .. } = &mut traveller;
            let mut waits = |_: &i32| {
                hold_only(&mut world, trip.wanted()).unwrap();
                world.plan_trip(trip, search, leg) == Ok(Outcome::NotLoaded)
            };
            if (0..moment).take_while(&mut waits).count() == moment as usize {
                world.set_door(door, after).unwrap();
                assert_eq!(traveller.next(&mut world), Ok(expected), "after {moment} calls");
            }
        }
    }
}

#[test]
fn any_other_change_takes_the_region_once() {
    for road in Road::everywhere(5) {
        let world = &mut road.blueprint().navigator(true);
        let expect = |world: &mut Navigator, outcome| {
            assert_eq!(plan(world, road, road.request()), (outcome, true));
            assert_eq!(plan(world, road, road.request()), (outcome, false));
        };
        assert_eq!(plan(world, road, road.request()), (Outcome::Found, false));
        world.edit(Edit::dig(road.voxel(MIDDLE, 0, 0), road.voxel(MIDDLE + 2, 0, 2))).unwrap();
        expect(world, Outcome::Unreachable);
        let (near, far) = (road.at(MIDDLE - 2, 1), road.at(MIDDLE + 4, 1));
        world.add_link(Link::new(LinkKind::Jump, near, far)).unwrap();
        expect(world, Outcome::Found);
        let block = world.block(Block::node(far)).unwrap();
        expect(world, Outcome::Unreachable);
        world.unblock(block).unwrap();
        expect(world, Outcome::Found);
        world.paint(far, 3.0).unwrap();
        expect(world, Outcome::Found);

        let mut traveller = Traveller::new(road.request());
        assert_eq!(traveller.finish(world), Ok(Outcome::Found));
        assert!(traveller.places.windows(2).any(|pair| pair == [near, far]));
    }
}
