//! Plans trips and hands out their legs.

use super::Navigator;
use crate::graph::Volume;
use crate::search::{Goal, Outcome, Request, Route, Search, squared_gap};
use crate::space::{Place, RegionKey};
use crate::stream::RegionState;
use crate::trip::{Planner, Trip};
use crate::{Error, Result};

/// Regions that one plan may look at. It ends the search for a sealed-off goal in an endless world.
const MAX_PLANNED_REGIONS: usize = 1 << 14;
/// A route through loaded land is taken unless a plan promises to cost less than this part of it.
const WORTH_LEAVING: f64 = 0.97;

impl Navigator {
    /// Plans a trip if it has no plan, which also says whether its goal can be reached.
    ///
    /// It never waits. [`Outcome::NotLoaded`] means: load [`Trip::wanted`], commit, and call
    /// again. Outlines are read without being asked for, as loads of their own.
    ///
    /// # Errors
    /// As [`find_route`](crate::search::View::find_route) and [`commit`](Self::commit), or the load
    /// of a wanted region has been given up, or the plan would span over 16,384 regions.
    pub fn plan_trip(
        &mut self,
        trip: &mut Trip,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Outcome> {
        self.catch_up()?;
        trip.wanted.clear();
        let walker = trip.request.walker;
        if trip
            .plan
            .iter()
            .flatten()
            .any(|step| step.doors.toll(walker.keys, walker.forces_doors).is_err())
        {
            trip.replan();
        }
        let outcome =
            if trip.plan.is_some() { Outcome::Found } else { self.make_plan(trip, search, route)? };
        self.report(trip, outcome, route)
    }

    /// Writes the next leg of a trip to `route`: as much of its plan as lies in loaded land. The
    /// trip then stands at the leg's end. It plans first if it must, and again if the way has closed.
    ///
    /// [`Outcome::NotLoaded`] is as for [`plan_trip`](Self::plan_trip).
    ///
    /// # Errors
    /// As [`plan_trip`](Self::plan_trip).
    pub fn next_leg(
        &mut self,
        trip: &mut Trip,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Outcome> {
        for _ in 0..2 {
            match self.plan_trip(trip, search, route)? {
                Outcome::Found => {}
                other => return Ok(other),
            }
            match self.follow_plan(trip, search, route)? {
                Some(outcome) => return self.report(trip, outcome, route),
                None => trip.replan(),
            }
        }
        // Outlines changed while that plan was being made; the next call starts afresh.
        self.report(trip, Outcome::NotLoaded, route)
    }

    /// `None` if the way has closed.
    fn follow_plan(
        &self,
        trip: &mut Trip,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Option<Outcome>> {
        let Some(plan) = &mut trip.plan else { return Ok(None) };
        let (grid, here) = (self.grid(), self.grid().region_of(trip.request.from));
        let is_at_hand = |place: Place| self.is_loaded(grid.region_of(place));
        let ready = plan.iter().rev().take_while(|step| is_at_hand(step.place)).count();
        // A leg ends just inside a region, so that the one before can go.
        let region_of = |from_start: usize| grid.region_of(plan[plan.len() - 1 - from_start].place);
        let enters = |&at: &usize| region_of(at) != at.checked_sub(1).map_or(here, region_of);
        let end = (0..ready).rev().find(enters).filter(|_| ready < plan.len());
        if !self.is_loaded(here) || ready < plan.len() && end.is_none() {
            trip.wanted.extend(
                [here].into_iter().chain((0..plan.len()).map(region_of).find(|&key| key != here)),
            );
            return Ok(Some(Outcome::NotLoaded));
        }
        let goal = end.map_or_else(
            || trip.request.goal.clone(),
            |at| Goal::at(plan[plan.len() - 1 - at].place),
        );
        let leg = Request { goal, ..trip.request.clone() };
        if self.find_route(&leg, search, route)? == Outcome::NotLoaded && leg.exact {
            self.find_route(&leg.with_exact(false), search, route)?;
        }
        let Some(&last) = route.places().last() else { return Ok(None) };
        plan.truncate(end.map_or(0, |at| plan.len() - 1 - at));
        (trip.request.from, trip.finished) = (last, end.is_none());
        Ok(Some(Outcome::Found))
    }

    fn make_plan(
        &mut self,
        trip: &mut Trip,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Outcome> {
        let profile = usize::from(trip.request.walker.profile.0);
        let mut planner = match trip.planner.take() {
            Some(planner) => planner,
            None => match self.begin_plan(trip, search, route)? {
                Ok(planner) => planner,
                Err(outcome) => return Ok(outcome),
            },
        };
        while let Err(key) =
            planner.run(&self.tables[profile], |key| self.land.outlines.get(key, profile))
        {
            if planner.regions() >= MAX_PLANNED_REGIONS {
                return Err(Error::limit(format!(
                    "the trip has looked at {MAX_PLANNED_REGIONS} regions and found no way"
                )));
            }
            if !self.provide_outline(key, profile, &mut trip.wanted) {
                trip.planner = Some(planner);
                return Ok(Outcome::NotLoaded);
            }
        }
        // With no better plan, a finite bound is the cost of the route through loaded land.
        trip.plan = planner.steps().or(planner.below.is_finite().then(Vec::new));
        trip.estimate = f64::from(planner.below)
            / if trip.plan.as_ref().is_some_and(Vec::is_empty) { WORTH_LEAVING } else { 1.0 };
        // A door may have opened behind the search while it waited for outlines.
        trip.second_try =
            trip.plan.is_none() && !trip.second_try && self.live.stamp() != planner.stamp;
        match trip.plan {
            Some(_) => Ok(Outcome::Found),
            None if trip.second_try => self.make_plan(trip, search, route),
            None => Ok(Outcome::Unreachable),
        }
    }

    /// A planner, unless loaded land settles the matter or more of it is needed first.
    fn begin_plan(
        &mut self,
        trip: &mut Trip,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Result<Box<Planner>, Outcome>> {
        let request = trip.request.clone().with_exact(false);
        let direct = self.find_route(&request, search, route)?;
        let Some((start, targets)) = self.ends_of(&request, search, &mut trip.wanted)? else {
            return Ok(Err(if trip.wanted.is_empty() { direct } else { Outcome::NotLoaded }));
        };
        let below = match direct {
            Outcome::Found if !self.may_be_beaten(&request, route) => {
                (trip.plan, trip.estimate) = (Some(Vec::new()), route.cost());
                return Ok(Err(direct));
            }
            Outcome::Found => (route.cost() * WORTH_LEAVING) as f32,
            Outcome::NotLoaded => f32::INFINITY,
            other => return Ok(Err(other)),
        };
        let profile = usize::from(request.walker.profile.0);
        let ends = trip.wanted.clone();
        if ends.iter().filter(|&&key| !self.provide_outline(key, profile, &mut Vec::new())).count()
            > 0
        {
            return Ok(Err(Outcome::NotLoaded));
        }
        trip.wanted.clear();
        let outline = |key| self.land.outlines.get(key, profile);
        let planner = Planner::new(
            self,
            &self.tables[profile],
            request.walker,
            (start, targets),
            below,
            outline,
        );
        Ok(planner.map(Box::new).ok_or(Outcome::NotLoaded))
    }

    /// Whether a way through a region that is not loaded could be much cheaper than a route.
    fn may_be_beaten(&self, request: &Request, route: &Route) -> bool {
        let (tables, grid) = (&self.tables[usize::from(request.walker.profile.0)], self.grid());
        let least_per_unit = tables.rules.cells(tables.rules.least_step()) / grid.cell();
        let flat = |key: RegionKey, place: Place| {
            squared_gap(&grid, Volume::of_region(&grid, key).grown(0, i32::MAX), place).sqrt()
        };
        tables.islands.leaking_into().any(|key| {
            let onward = request
                .goal
                .places()
                .iter()
                .map(|&goal| flat(key, goal))
                .fold(f64::INFINITY, f64::min);
            !self.shortcuts.is_empty()
                || (flat(key, request.from) + onward) * least_per_unit
                    < route.cost() * WORTH_LEAVING
        })
    }

    /// Whether a region's outline is now in memory. If not, it is being read, or else the region
    /// itself is added to `wanted`.
    fn provide_outline(
        &mut self,
        key: RegionKey,
        profile: usize,
        wanted: &mut Vec<RegionKey>,
    ) -> bool {
        let Self { land, outline_files: files, .. } = self;
        if land.outlines.touch(key, profile) {
            return true;
        }
        if files.failure(key).is_some() && files.state(key) == RegionState::NotLoaded {
            land.outlines.invalidate(key);
        }
        if land.outlines.is_packed(key, profile) {
            // The search is likely to want its neighbours next.
            let around = [0, 1, -1]
                .into_iter()
                .flat_map(|x| [0, 1, -1].map(|z| RegionKey::new(key.x + x, key.y, key.z + z)));
            for key in around {
                if land.outlines.is_packed(key, profile)
                    && !land.outlines.touch(key, profile)
                    && files.failure(key).is_none()
                {
                    files.request_load(key);
                }
            }
            return false;
        }
        let loaded = land
            .residents
            .get(&key)
            .map(|resident| land.view.tables[profile].region(resident.slot));
        match loaded {
            Some(tables) => land.outlines.draw(profile, tables),
            None => wanted.push(key),
        }
        loaded.is_some()
    }

    /// Gives `route` the outcome, or fails if the trip waits for a load that has been given up.
    fn report(&self, trip: &Trip, outcome: Outcome, route: &mut Route) -> Result<Outcome> {
        if outcome != Outcome::Found {
            route.reset(trip.request.walker, self.live.stamp());
            route.missing.extend(trip.wanted.iter().filter(|&&key| !self.is_loaded(key)));
            route.outcome = outcome;
        }
        let mut given_up =
            trip.wanted.iter().filter(|&&key| self.state(key) == RegionState::NotLoaded);
        given_up
            .find_map(|&key| self.residency.failure(key))
            .map_or(Ok(outcome), |error| Err(error.clone()))
    }

    /// The bytes that outlines take.
    pub fn outline_bytes(&self) -> u64 {
        self.land.outlines.bytes()
    }
}
