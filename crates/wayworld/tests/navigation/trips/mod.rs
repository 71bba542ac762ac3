//! Trips across land that is not loaded.

mod files;
#[cfg(feature = "http")]
mod http;
mod interest;
mod memory;
mod random;
mod soak;
mod waiting;

use wayworld::pack::Pack;
use wayworld::search::{Outcome, Request, Route, Search};
use wayworld::space::{Place, RegionKey};
use wayworld::store::Store;
use wayworld::stream::StreamSettings;
use wayworld::{Navigator, NavigatorSettings, Result, Trip};

use crate::harness::{BILLION, Blueprint};
use crate::oracle::{Level, Stuff};

/// The columns along a region's side.
pub(crate) const SIDE: i32 = 512;

fn by_tickets() -> NavigatorSettings {
    NavigatorSettings::default().with_streaming(StreamSettings::default().with_loader_threads(0))
}

fn open(store: impl Store + 'static, settings: &NavigatorSettings) -> Navigator {
    Navigator::open(Pack::open(store).unwrap(), settings).unwrap()
}

/// Leaves exactly these regions loaded, and reads the outlines that were asked for.
fn hold_only(world: &mut Navigator, keys: &[RegionKey]) -> Result<()> {
    let others: Vec<_> = world.loaded_regions().filter(|key| !keys.contains(key)).collect();
    others.into_iter().for_each(|key| world.request_unload(key));
    keys.iter().for_each(|&key| world.request_load(key));
    world.finish_loads()
}

/// A trip and what it has done so far.
struct Traveller {
    trip: Trip,
    search: Search,
    leg: Route,
    /// The legs, joined.
    places: Vec<Place>,
    /// Every region that it has wanted.
    asked: Vec<RegionKey>,
    calls: usize,
}

impl Traveller {
    fn new(request: Request) -> Self {
        let (trip, (search, leg, asked)) = (Trip::new(request), Default::default());
        Self { places: vec![trip.place()], trip, search, leg, asked, calls: 0 }
    }

    /// One call for a leg, held to what every answer promises.
    fn ask(&mut self, world: &mut Navigator) -> Result<Outcome> {
        self.calls += 1;
        assert!(self.calls < 2000, "it never ends, and wants {:?}", self.trip.wanted());
        let from = self.trip.place();
        let outcome = world.next_leg(&mut self.trip, &mut self.search, &mut self.leg)?;
        let (wanted, places) = (self.trip.wanted(), self.leg.places());
        assert_eq!(self.leg.outcome(), outcome);
        assert!(outcome == Outcome::NotLoaded || wanted.is_empty(), "{outcome:?}: {wanted:?}");
        let missing: Vec<_> = wanted.iter().copied().filter(|&key| !world.is_loaded(key)).collect();
        assert_eq!(self.leg.missing(), missing);
        self.asked.extend(wanted);
        if outcome == Outcome::Found {
            assert_eq!((places[0], places[places.len() - 1]), (from, self.trip.place()));
            self.places.extend(&places[1..]);
        }
        Ok(outcome)
    }

    /// Holds only what the trip wants, until it has a leg or can't have one.
    fn next(&mut self, world: &mut Navigator) -> Result<Outcome> {
        loop {
            match self.ask(world)? {
                Outcome::NotLoaded => hold_only(world, self.trip.wanted())?,
                other => return Ok(other),
            }
        }
    }

    fn finish(&mut self, world: &mut Navigator) -> Result<Outcome> {
        loop {
            match self.next(world)? {
                Outcome::Found if !self.trip.is_finished() => {}
                other => return Ok(other),
            }
        }
    }
}

/// A road three columns wide, through a row of regions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Road {
    hex: bool,
    /// The corner of the first region.
    corner: [i32; 2],
    regions: i32,
}

impl Road {
    const fn plain(regions: i32) -> Self {
        Self { hex: false, corner: [0, 0], regions }
    }

    /// On both lattices: at the origin, at negative columns and a billion cells out.
    pub(crate) fn everywhere(regions: i32) -> [Self; 4] {
        [
            (false, [0, 0]),
            (true, [-2 * SIDE, -SIDE]),
            (false, [BILLION, -BILLION]),
            (true, [-BILLION, BILLION]),
        ]
        .map(|(hex, corner)| Self { hex, corner, regions })
    }

    /// The road is rows 0 to 2, the last of which is in another chunk.
    pub(crate) fn at(self, along: i32, row: i32) -> Place {
        Place::new(self.corner[0] + along, 1, self.corner[1] + 110 + row)
    }

    pub(crate) fn voxel(self, along: i32, y: i32, row: i32) -> [i32; 3] {
        let Place { x, z, .. } = self.at(along, row);
        [x, y, z]
    }

    pub(crate) fn key(self, index: i32) -> RegionKey {
        RegionKey::new(self.corner[0] / SIDE + index, 0, self.corner[1] / SIDE)
    }

    pub(crate) fn end(self) -> i32 {
        (self.regions - 1) * SIDE + 20
    }

    pub(crate) fn request(self) -> Request {
        Request::new(self.at(SIDE - 20, 1), self.at(self.end(), 1))
    }

    pub(crate) fn blueprint(self) -> Blueprint {
        let mut level = Level::new(0, true);
        level.fill(self.voxel(SIDE - 20, 0, 0), self.voxel(self.end(), 0, 2), Stuff::Ground);
        Blueprint::new(level, self.hex)
    }
}
