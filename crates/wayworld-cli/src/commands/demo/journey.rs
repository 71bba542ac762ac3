//! The demo's game loop: stream, swing doors, walk and plan.

use std::hash::Hasher;
use std::time::{Duration, Instant};

use twox_hash::XxHash3_64;
use wayworld::bake::BodyId;
use wayworld::graph::{DoorId, DoorState};
use wayworld::pack::Pack;
use wayworld::search::{Batch, Outcome, Request, Walker};
use wayworld::space::Place;
use wayworld::stream::{Interest, InterestSettings, Observer, ObserverKind};
use wayworld::stream::{StreamEvent, StreamSettings};
use wayworld::{ErrorKind, Navigator, NavigatorSettings, Result};

use super::gallery::Gallery;
use super::places::{Places, Point};

/// Nodes that a traveller passes in a tick.
const STRIDE: usize = 8;
/// One door in this many is shut at a time.
const SHUT_SHARE: u64 = 8;
/// Ticks that a traveller waits after finding no way, as when it is shut in.
const REST: u32 = 20;

struct Traveller {
    observer: Observer,
    at: Point,
    goal: Point,
    /// What is left of its route, from where it is. Empty while it needs one.
    way: Vec<Place>,
    /// Ticks until it asks for one.
    rest: u32,
}

#[derive(Default)]
pub(super) struct Tally {
    pub(super) loads: u64,
    pub(super) unloads: u64,
    pub(super) toggles: u64,
    /// Searches that gave a yes or a no.
    pub(super) trips: u64,
    pub(super) found: u64,
    /// Nodes of all routes.
    pub(super) steps: u64,
    /// Of all batches, with the searches that had to wait for land.
    pub(super) search_time: Duration,
    pub(super) commit_times: Vec<Duration>,
}

pub(super) struct Journey {
    world: Navigator,
    interest: Interest,
    places: Places,
    doors: Vec<DoorId>,
    travellers: Vec<Traveller>,
    batch: Batch,
    hasher: XxHash3_64,
    pub(super) gallery: Gallery,
    pub(super) tally: Tally,
}

impl Journey {
    pub(super) fn new(pack: Pack, mut places: Places, travellers: u32) -> Result<Self> {
        // Loads are answered by ticket, so that a region arrives on the same tick in every run.
        let streaming = StreamSettings::default().with_loader_threads(0);
        let mut world =
            Navigator::open(pack, &NavigatorSettings::default().with_streaming(streaming))?;
        let doors = places.doors(world.grid()).map(|door| world.add_door(door?));
        let doors = doors.collect::<Result<_>>()?;
        let policy = InterestSettings::client().with_radius_cells(ObserverKind::Agent, 64);
        let mut interest = Interest::new(&world, policy);
        let traveller = |_| {
            let at = places.home();
            let observer = interest.add(ObserverKind::Agent, at)?;
            Ok(Traveller { observer, at, goal: places.goal(at), way: Vec::new(), rest: 0 })
        };
        let travellers = (0..travellers).map(traveller).collect::<Result<_>>()?;
        let (batch, hasher, gallery, tally) = Default::default();
        Ok(Self { world, interest, places, doors, travellers, batch, hasher, gallery, tally })
    }

    pub(super) fn tick(&mut self) -> Result<()> {
        self.stream()?;
        self.swing_a_door()?;
        self.walk()?;
        self.plan()
    }

    pub(super) fn door_count(&self) -> usize {
        self.doors.len()
    }

    /// Covers every trip's outcome and nodes, in order.
    pub(super) fn hash(&self) -> u64 {
        self.hasher.finish()
    }

    /// The bytes and the nodes that are loaded.
    pub(super) fn memory(&self) -> Result<(u64, u64)> {
        let nodes = |key| Ok(self.world.nodes(BodyId::default(), key)?.count() as u64);
        Ok((self.world.loaded_bytes(), self.world.loaded_regions().map(nodes).sum::<Result<_>>()?))
    }

    fn stream(&mut self) -> Result<()> {
        self.interest.update(&mut self.world);
        let started = Instant::now();
        self.world.commit()?;
        self.tally.commit_times.push(started.elapsed());
        while let Some(ticket) = self.world.take_ticket() {
            ticket.run();
        }
        for event in self.world.drain_events() {
            self.interest.notice(&event);
            match event {
                StreamEvent::Loaded { .. } => self.tally.loads += 1,
                StreamEvent::Unloaded { .. } => self.tally.unloads += 1,
                StreamEvent::LoadFailed { error, .. } => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    fn swing_a_door(&mut self) -> Result<()> {
        let index = self.places.draw(self.doors.len() as u64);
        let Some(&door) = self.doors.get(index as usize) else { return Ok(()) };
        let state =
            if self.places.draw(SHUT_SHARE) == 0 { DoorState::Closed } else { DoorState::Open };
        self.tally.toggles += u64::from(self.world.door(door)?.state() != state);
        self.world.set_door(door, state)
    }

    /// A traveller who finds a door shut, or land gone, stops to plan again.
    fn walk(&mut self) -> Result<()> {
        for traveller in self.travellers.iter_mut().filter(|traveller| !traveller.way.is_empty()) {
            let steps = STRIDE.min(traveller.way.len() - 1);
            if self.world.check_route(Walker::default(), &traveller.way[..=steps])?.is_err() {
                traveller.way.clear();
                continue;
            }
            traveller.way.drain(..steps);
            traveller.at = self.world.grid().position(traveller.way[0]);
            self.interest.move_to(traveller.observer, traveller.at)?;
            if traveller.way.len() == 1 {
                traveller.way.clear();
                traveller.goal = self.places.goal(traveller.at);
            }
        }
        Ok(())
    }

    fn plan(&mut self) -> Result<()> {
        let (mut askers, mut requests) = (Vec::new(), Vec::new());
        for index in 0..self.travellers.len() {
            if let Some(request) = self.request(index)? {
                askers.push(index);
                requests.push(request);
            }
        }
        let started = Instant::now();
        self.world.find_routes(&requests, &mut self.batch)?;
        self.tally.search_time += started.elapsed();

        for (index, route) in askers.into_iter().zip(self.batch.routes()) {
            let traveller = &mut self.travellers[index];
            self.interest.want(traveller.observer, route.missing())?;
            if route.outcome() == Outcome::NotLoaded {
                continue;
            }
            self.tally.trips += 1;
            self.hasher.write(&(route.places().len() as u64).to_le_bytes());
            for place in route.places() {
                self.hasher.write([place.x, place.y, place.z].map(i32::to_le_bytes).as_flattened());
            }
            if route.outcome() == Outcome::Found {
                self.tally.found += 1;
                self.tally.steps += route.places().len() as u64;
                self.gallery.offer(route.places(), self.world.grid());
                traveller.way.extend(route.places());
            } else {
                (traveller.goal, traveller.rest) = (self.places.goal(traveller.at), REST);
            }
        }
        Ok(())
    }

    /// The search that a traveller needs, once both of its ends are loaded and on a floor.
    fn request(&mut self, index: usize) -> Result<Option<Request>> {
        let traveller = &mut self.travellers[index];
        traveller.rest = traveller.rest.saturating_sub(1);
        if !traveller.way.is_empty() || traveller.rest > 0 {
            return Ok(None);
        }
        let snap = |point| self.world.snap(Walker::default(), point);
        match snap(traveller.at).and_then(|from| Ok((from, snap(traveller.goal)?))) {
            Ok((Some(from), Some(to))) => return Ok(Some(Request::new(from, to))),
            Ok((Some(_), None)) => traveller.goal = self.places.goal(traveller.at),
            Ok((None, _)) => {
                traveller.at = self.places.home();
                self.interest.move_to(traveller.observer, traveller.at)?;
            }
            Err(error) if error.kind() == ErrorKind::NotLoaded => {
                let column = self.world.grid().place_at(traveller.goal)?.column();
                let regions = Vec::from_iter(self.world.regions_of_column(column));
                self.interest.want(traveller.observer, &regions)?;
            }
            Err(error) => return Err(error),
        }
        Ok(None)
    }
}
