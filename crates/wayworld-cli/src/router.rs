//! Finds one route, loading the regions that it needs within a budget.

use wayworld::graph::Keys;
use wayworld::search::{Outcome, Request, Route, Search, Walker};
use wayworld::space::{Place, RegionKey};
use wayworld::{Error, ErrorKind, Navigator, Result, Trip};

use crate::position::Position;

const MIB: u64 = 1 << 20;
/// What the process takes beside regions and outlines.
const RESERVE: u64 = 8 * MIB;

#[derive(Default)]
pub(crate) struct Answer {
    pub(crate) outcome: Outcome,
    /// In cells.
    pub(crate) cost: f64,
    pub(crate) places: Vec<Place>,
    pub(crate) waypoints: Vec<[f64; 3]>,
    pub(crate) regions_loaded: usize,
}

pub(crate) struct Router {
    navigator: Navigator,
    walker: Walker,
    /// In bytes, for the whole process.
    budget: Option<u64>,
    /// The loaded regions, the longest unused first.
    held: Vec<RegionKey>,
    search: Search,
    route: Route,
    answer: Answer,
}

impl Router {
    pub(crate) fn new(navigator: Navigator, memory_mib: Option<u64>) -> Self {
        let (budget, (walker, held, search, route, answer)) =
            (memory_mib.map(|mib| mib.saturating_mul(MIB)), Default::default());
        Self { navigator, walker, budget, held, search, route, answer }
    }

    pub(crate) fn with_keys(self, keys: Keys) -> Self {
        Self { walker: self.walker.with_keys(keys), ..self }
    }

    pub(crate) fn find(mut self, from: Position, to: Position, exact: bool) -> Result<Answer> {
        let walker = self.walker;
        let request = |from, to| Request::new(from, to).with_walker(walker);
        self.answer.outcome = match (self.snap(from)?, self.snap(to)?) {
            (None, _) => Outcome::StartBlocked,
            (_, None) => Outcome::GoalBlocked,
            (Some(from), Some(to)) if exact => self.search_exactly(request(from, to))?,
            (Some(from), Some(to)) => self.travel(request(from, to))?,
        };
        Ok(self.answer)
    }

    fn snap(&mut self, position: Position) -> Result<Option<Place>> {
        let column = position.rough_place(self.navigator.grid())?.column();
        let mut wanted = Vec::new();
        for key in self.navigator.regions_of_column(column).collect::<Vec<_>>() {
            wanted.push(key);
            self.hold(&wanted)?;
            match position.snap(&self.navigator) {
                Err(error) if error.kind() == ErrorKind::NotLoaded => {}
                other => return other,
            }
        }
        Ok(None)
    }

    fn travel(&mut self, request: Request) -> Result<Outcome> {
        let mut trip = Trip::new(request);
        while !trip.is_finished() {
            match self.navigator.next_leg(&mut trip, &mut self.search, &mut self.route)? {
                Outcome::Found => self.add_leg()?,
                Outcome::NotLoaded => {
                    // With no budget, the whole way is loaded at once and found as one leg.
                    let ahead =
                        trip.regions_ahead(self.navigator.grid()).filter(|_| self.budget.is_none());
                    self.hold(&ahead.chain(trip.wanted().iter().copied()).collect::<Vec<_>>())?;
                }
                other => return Ok(other),
            }
        }
        Ok(Outcome::Found)
    }

    /// An exact search needs every region that a cheaper route could pass, all at once.
    fn search_exactly(&mut self, request: Request) -> Result<Outcome> {
        let mut trip = Trip::new(request.clone());
        loop {
            match self.navigator.plan_trip(&mut trip, &mut self.search, &mut self.route)? {
                Outcome::Found => break,
                Outcome::NotLoaded => self.hold(trip.wanted())?,
                other => return Ok(other),
            }
        }
        let (request, mut wanted) =
            (request.with_exact(true), Vec::from_iter(trip.regions_ahead(self.navigator.grid())));
        loop {
            wanted.extend(&self.held);
            self.hold(&wanted).map_err(|error| error.within("--exact"))?;
            match self.navigator.find_route(&request, &mut self.search, &mut self.route)? {
                Outcome::Found => return self.add_leg().map(|()| Outcome::Found),
                Outcome::NotLoaded => wanted = self.route.missing().to_vec(),
                other => return Ok(other),
            }
        }
    }

    fn add_leg(&mut self) -> Result<()> {
        let (answer, mut waypoints) = (&mut self.answer, Vec::new());
        self.navigator.waypoints(&self.route, &mut waypoints)?;
        let joint = usize::from(!answer.places.is_empty());
        answer.places.extend(&self.route.places()[joint..]);
        answer.waypoints.extend(&waypoints[joint..]);
        answer.cost += self.route.cost();
        Ok(())
    }

    /// Has `wanted` loaded when it returns, and any outlines that were asked for.
    fn hold(&mut self, wanted: &[RegionKey]) -> Result<()> {
        let mut missing: Vec<_> =
            wanted.iter().copied().filter(|key| !self.held.contains(key)).collect();
        missing.sort_unstable();
        missing.dedup();
        self.held.sort_by_key(|key| wanted.contains(key));
        self.answer.regions_loaded += missing.len();
        let Some(budget) = self.budget else {
            self.held.extend(&missing);
            return self.navigator.load(missing).and_then(|()| self.navigator.finish_loads());
        };
        let room = budget.saturating_sub(RESERVE + self.navigator.outline_bytes());
        for key in missing {
            // Half is left for building tables, and for what the allocator keeps.
            while self.navigator.loaded_bytes() + self.navigator.region_bytes(key) > room / 2
                && self.held.first().is_some_and(|oldest| !wanted.contains(oldest))
            {
                self.navigator.request_unload(self.held.remove(0));
                self.navigator.commit()?;
            }
            self.navigator.load([key])?;
            self.held.push(key);
            if self.navigator.loaded_bytes() > room {
                let (count, mib) = (
                    self.held.len(),
                    (budget - room + self.navigator.loaded_bytes()).div_ceil(MIB),
                );
                let message = format!(
                    "--memory is too small: holding {count} regions at once takes at least {mib} MiB"
                );
                return Err(Error::new(ErrorKind::Limit, message));
            }
        }
        self.navigator.finish_loads()
    }
}
