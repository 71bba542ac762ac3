//! A navigator whose regions are chosen by an `Interest`.

use wayworld::search::{Outcome, Request, Walker};
use wayworld::space::Place;
use wayworld::stream::{Interest, InterestSettings, ObserverKind, StreamEvent, Ticket};
use wayworld::{Edit, Error, ErrorKind, Navigator};

use super::{Road, SIDE, Traveller};
use crate::harness::Dice;
use crate::oracle::Stuff;

/// A game that answers tickets late and out of order.
pub(super) struct Host {
    pub world: Navigator,
    pub interest: Interest,
    pub dice: Dice,
    pub is_faulty: bool,
    tickets: Vec<Ticket>,
}

impl Host {
    pub(super) fn new(world: Navigator, settings: InterestSettings) -> Self {
        let interest = Interest::new(&world, settings);
        Self { world, interest, dice: Dice(7), is_faulty: false, tickets: Vec::new() }
    }

    pub(super) fn position(&self, place: Place) -> [f64; 3] {
        self.world.grid().position(place)
    }

    pub(super) fn tick(&mut self) -> Vec<StreamEvent> {
        self.interest.update(&mut self.world);
        self.world.commit().unwrap();
        self.tickets.extend(std::iter::from_fn(|| self.world.take_ticket()));
        if !self.tickets.is_empty() && self.dice.one_in(3) {
            let ticket = self.tickets.swap_remove(self.dice.below(self.tickets.len()));
            match self.dice.below(8) {
                0 if self.is_faulty => ticket.fail(Error::new(ErrorKind::Io, "the line is down")),
                1 if self.is_faulty => drop(ticket),
                2 if self.is_faulty => ticket.deliver(vec![0; 99]),
                _ => ticket.run(),
            }
        }
        let events: Vec<_> = self.world.drain_events().collect();
        events.iter().for_each(|event| self.interest.notice(event));
        events
    }
}

#[test]
fn an_agent_rounds_a_wall_longer_than_memory_without_turning_back() {
    for (road, packed) in Road::everywhere(6).into_iter().zip([true, false, true]) {
        let (mut blueprint, start) = (road.blueprint(), SIDE - 20);
        blueprint.level.fill(
            road.voxel(start, 1, 1),
            road.voxel(road.end() - 2, 4, 1),
            Stuff::Wall,
        );
        let mut world = blueprint.navigator(packed);
        world.load_all().unwrap();
        let largest = world.regions().map(|key| world.region_bytes(key)).max().unwrap();
        let settings = InterestSettings::client().with_budget_bytes(3 * largest);
        let mut host = Host::new(blueprint.navigator(packed), settings);
        let mut traveller = Traveller::new(Request::new(road.at(start, 0), road.at(start, 2)));
        let position = host.position(road.at(start, 0));
        let agent = host.interest.add(ObserverKind::Agent, position).unwrap();
        while !traveller.trip.is_finished() {
            let outcome = traveller.ask(&mut host.world).unwrap();
            assert!(matches!(outcome, Outcome::Found | Outcome::NotLoaded));
            let ahead: Vec<_> = traveller.trip.regions_ahead(host.world.grid()).collect();
            host.interest.move_to(agent, host.position(traveller.trip.place())).unwrap();
            host.interest.want(agent, traveller.trip.wanted()).unwrap();
            host.interest.look_ahead(agent, &ahead).unwrap();
            host.tick();
            // The regions at the ends hold little, and one is measured only once it is loaded.
            assert!(host.world.loaded_bytes() <= 4 * largest);
        }
        let along: Vec<_> = traveller.places.iter().map(|place| place.x).collect();
        let turn = along.iter().position(|x| Some(x) == along.iter().max()).unwrap();
        assert!(along[..turn].is_sorted() && along[turn..].iter().rev().is_sorted(), "{road:?}");
        assert_eq!(traveller.trip.place(), road.at(start, 2));
    }
}

#[test]
fn standing_and_pacing_over_a_border_loads_and_unloads_nothing() {
    for road in Road::everywhere(9) {
        let mut host = Host::new(road.blueprint().navigator(true), InterestSettings::client());
        let [player, far] = [(ObserverKind::Player, 2 * SIDE), (ObserverKind::Agent, road.end())]
            .map(|(kind, along)| (kind, host.position(road.at(along, 1))));
        let pacer = host.interest.add(player.0, player.1).unwrap();
        host.interest.add(far.0, far.1).unwrap();
        for tick in 0..1400 {
            let step = if (200..800).contains(&tick) { 0 } else { tick % 8 - 4 };
            let place = road.at(2 * SIDE + step, 1);
            host.interest.move_to(pacer, host.position(place)).unwrap();
            let events = host.tick();
            if tick >= 200 {
                assert!(events.is_empty() && host.world.is_resting(), "{tick}: {events:?}");
                assert!(host.world.loaded_regions().eq([1, 2, 8].map(|at| road.key(at))));
            }
        }
    }
}

#[test]
fn a_late_reply_never_overwrites_a_newer_edit() {
    for (road, packed) in Road::everywhere(3).into_iter().zip([true, false, true]) {
        let mut host = Host::new(road.blueprint().navigator(packed), InterestSettings::client());
        let places = [700, 701, 702].map(|along| road.at(along, 1));
        host.interest.add(ObserverKind::Agent, host.position(places[0])).unwrap();
        host.interest.update(&mut host.world);
        host.world.commit().unwrap();
        let ticket = host.world.take_ticket().unwrap();
        host.world.edit(Edit::dig(road.voxel(702, 0, 1), road.voxel(702, 0, 1))).unwrap();
        assert!(host.tick().is_empty());
        ticket.run();
        assert_eq!(host.tick(), [StreamEvent::Loaded { key: road.key(1) }]);
        assert_eq!(host.world.check_route(Walker::default(), &places[..2]).unwrap(), Ok(1.0));
        assert!(host.world.check_route(Walker::default(), &places).unwrap().is_err());
    }
}
