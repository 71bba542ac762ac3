//! Finds one route, loading only the regions that it needs.
//!
//! The route is planned on outlines, and then found in full. A pack stores outlines, while a
//! level's regions must be baked to get them. Regions that were loaded only for that are freed
//! before the second step, so that a level and its pack give the same route.

use wayworld::graph::Keys;
use wayworld::search::{Outcome, Request, Route, Search, Walker};
use wayworld::space::{Place, RegionKey};
use wayworld::{Error, ErrorKind, Navigator, Result, Trip};

use crate::memory::{self, MIB};
use crate::position::Position;

/// The memory that the process needs apart from regions and outlines.
const RESERVED_BYTES: u64 = 8 * MIB;
/// Regions that stay loaded while a route is planned, since some will turn out to be on its way.
const KEPT_WHILE_PLANNING: usize = 16;

#[derive(Default)]
pub(crate) struct RouteAnswer {
    pub(crate) outcome: Outcome,
    /// In cells.
    pub(crate) cost: f64,
    pub(crate) places: Vec<Place>,
    pub(crate) waypoints: Vec<[f64; 3]>,
    pub(crate) regions_loaded: usize,
}

pub(crate) struct Router<'a> {
    navigator: &'a mut Navigator,
    walker: Walker,
    /// From `--memory`: the bytes for the whole process.
    budget: Option<u64>,
    /// The loaded regions, least recently used first.
    loaded: Vec<RegionKey>,
    search: Search,
    leg: Route,
    answer: RouteAnswer,
}

impl<'a> Router<'a> {
    pub(crate) fn new(navigator: &'a mut Navigator, keys: Keys, budget_mib: Option<u64>) -> Self {
        Self {
            navigator,
            walker: Walker::default().with_keys(keys),
            budget: budget_mib.map(|mib| mib.saturating_mul(MIB)),
            loaded: Vec::new(),
            search: Search::default(),
            leg: Route::default(),
            answer: RouteAnswer::default(),
        }
    }

    pub(crate) fn find(mut self, from: Position, to: Position, exact: bool) -> Result<RouteAnswer> {
        self.answer.outcome = match (self.snap(from)?, self.snap(to)?) {
            (None, _) => Outcome::StartBlocked,
            (_, None) => Outcome::GoalBlocked,
            (Some(start), Some(goal)) => {
                let request =
                    Request::new(from.location(start), to.location(goal)).with_walker(self.walker);
                let (mut trip, ends) = (Trip::new(request.clone()), self.loaded.clone());
                match self.plan(&mut trip)? {
                    Outcome::Found if exact => self.search_exactly(request, &trip, &ends)?,
                    Outcome::Found => self.follow(trip, &ends)?,
                    other => other,
                }
            }
        };
        Ok(self.answer)
    }

    fn snap(&mut self, position: Position) -> Result<Option<Place>> {
        let mut wanted = Vec::new();
        while let Some(key) = position.missing_region(self.navigator, self.walker)?
            && !wanted.contains(&key)
        {
            wanted.push(key);
            self.load(&wanted)?;
        }
        position.snap(self.navigator, self.walker)
    }

    fn plan(&mut self, trip: &mut Trip) -> Result<Outcome> {
        loop {
            let outcome = self.navigator.plan_trip(trip, &mut self.search, &mut self.leg)?;
            if outcome != Outcome::NotLoaded {
                return Ok(outcome);
            }
            let kept = if self.fits(trip.wanted()) { KEPT_WHILE_PLANNING } else { 0 };
            let recent = &self.loaded[self.loaded.len().saturating_sub(kept)..];
            self.keep_only(&[recent, trip.wanted()].concat())?;
            self.load(trip.wanted())?;
        }
    }

    /// Finds the route of a planned trip: as one leg if all its regions can be loaded at once, and
    /// otherwise region by region. `ends` are the regions of its start and goal.
    fn follow(&mut self, mut trip: Trip, ends: &[RegionKey]) -> Result<Outcome> {
        let way = self.way(&trip, ends);
        self.keep_only(if self.budget.is_none() { &way } else { ends })?;
        if self.budget.is_none() && self.fits(&way) {
            self.load(&way)?;
        }
        while !trip.is_finished() {
            match self.navigator.next_leg(&mut trip, &mut self.search, &mut self.leg)? {
                Outcome::Found => self.add_leg()?,
                Outcome::NotLoaded => {
                    if !self.fits(trip.wanted()) {
                        self.keep_only(trip.wanted())?;
                    }
                    self.load(trip.wanted())?;
                }
                other => return Ok(other),
            }
        }
        Ok(Outcome::Found)
    }

    /// An exact search needs every region that a cheaper route could pass, all at once.
    fn search_exactly(
        &mut self,
        request: Request,
        trip: &Trip,
        ends: &[RegionKey],
    ) -> Result<Outcome> {
        let (request, mut wanted) = (request.with_exact(true), self.way(trip, ends));
        self.keep_only(&wanted)?;
        loop {
            self.load(&wanted).map_err(|error| error.within("--exact"))?;
            match self.navigator.find_route(&request, &mut self.search, &mut self.leg)? {
                Outcome::Found => return self.add_leg().map(|()| Outcome::Found),
                Outcome::NotLoaded => wanted.extend(self.leg.missing()),
                other => return Ok(other),
            }
        }
    }

    /// The regions of a planned trip.
    fn way(&self, trip: &Trip, ends: &[RegionKey]) -> Vec<RegionKey> {
        ends.iter().copied().chain(trip.regions_ahead(self.navigator.grid())).collect()
    }

    fn add_leg(&mut self) -> Result<()> {
        let (answer, mut waypoints) = (&mut self.answer, Vec::new());
        self.navigator.waypoints(&self.leg, &mut waypoints)?;
        // A leg starts on the node where the one before ended.
        let repeated = usize::from(!answer.places.is_empty());
        answer.places.extend(&self.leg.places()[repeated..]);
        answer.waypoints.extend(&waypoints[repeated..]);
        answer.cost += self.leg.cost();
        Ok(())
    }

    /// Whether the system has the memory to load these regions beside those that are loaded.
    fn fits(&self, keys: &[RegionKey]) -> bool {
        memory::is_available(memory::bytes_to_load(self.navigator, keys.iter().copied()))
    }

    fn keep_only(&mut self, kept: &[RegionKey]) -> Result<()> {
        for key in self.loaded.extract_if(.., |key| !kept.contains(key)) {
            self.navigator.request_unload(key);
        }
        self.navigator.finish_loads()
    }

    /// Loads `wanted`, and waits for any outlines that the planner has asked for.
    fn load(&mut self, wanted: &[RegionKey]) -> Result<()> {
        let mut missing =
            Vec::from_iter(wanted.iter().copied().filter(|key| !self.loaded.contains(key)));
        missing.sort_unstable();
        missing.dedup();
        self.loaded.sort_by_key(|key| wanted.contains(key));
        self.answer.regions_loaded += missing.len();
        let bytes = memory::bytes_to_load(self.navigator, missing.iter().copied());
        memory::require(bytes, "loading the route's next regions")?;
        match self.budget {
            Some(budget) => {
                missing.into_iter().try_for_each(|key| self.load_within(budget, key, wanted))?;
            }
            None => {
                self.loaded.extend(&missing);
                self.navigator.load(missing)?;
            }
        }
        self.navigator.finish_loads()
    }

    /// Loads one region within `budget`, first evicting the least recently used that are not
    /// `wanted`.
    fn load_within(&mut self, budget: u64, key: RegionKey, wanted: &[RegionKey]) -> Result<()> {
        let room = budget.saturating_sub(RESERVED_BYTES + self.navigator.outline_bytes());
        // Half is left for building tables, and for what the allocator keeps.
        while self.navigator.loaded_bytes() + self.navigator.region_bytes(key) > room / 2
            && self.loaded.first().is_some_and(|oldest| !wanted.contains(oldest))
        {
            self.navigator.request_unload(self.loaded.remove(0));
            self.navigator.commit()?;
        }
        self.navigator.load([key])?;
        self.loaded.push(key);
        if self.navigator.loaded_bytes() <= room {
            return Ok(());
        }
        let count = self.loaded.len();
        let mib = (budget - room + self.navigator.loaded_bytes()).div_ceil(MIB);
        let message = format!(
            "--memory is too small: holding {count} regions at once takes at least {mib} MiB"
        );
        Err(Error::new(ErrorKind::Limit, message))
    }
}
