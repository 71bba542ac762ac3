//! Plans trips and hands out their legs.

use super::Navigator;
use crate::base::space::{Grid, Place, RegionKey};
use crate::navigation::graph::Volume;
use crate::navigation::search::{Goal, Outcome, Request, Route, Search, squared_gap};
use crate::navigation::tables::Doors;
use crate::navigation::trip::{Planner, Step, Trip};
use crate::stream::RegionState;
use crate::{Error, Result};

/// Regions that one plan may look at. It ends the search for a sealed-off goal in an endless world.
const MAX_PLANNED_REGIONS: usize = 1 << 14;
/// A route through loaded land is taken unless a plan promises to cost less than this part of it.
const WORTH_LEAVING: f64 = 0.97;
/// After more failed legs than this, the pack's outlines of a leg that fails are no longer
/// believed. A wrong one would otherwise give the same plan for ever.
const TRUSTED_SETBACKS: u32 = 2;

/// A route as a plan: the place at which it enters each region, the last first.
fn steps_of(route: &Route, grid: Grid) -> Vec<Step> {
    let moves = route.places().windows(2).rev();
    let entries = moves.filter(|pair| grid.region_of(pair[0]) != grid.region_of(pair[1]));
    entries.map(|pair| Step { place: pair[1], doors: Doors::default() }).collect()
}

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
        self.tables_for(trip.request.walker)?;
        if !self.mark.admits(trip.mark) {
            return Err(Error::stale("that trip was begun in another world"));
        }
        trip.mark = self.mark;
        self.catch_up()?;
        let mut outcome = Outcome::Found;
        // A door may be shut behind a search that waits for outlines, so a new plan is checked too.
        for _ in 0..2 {
            if trip.is_barred() {
                trip.replan();
            }
            if trip.plan.is_none() && outcome == Outcome::Found {
                trip.wanted.clear();
                outcome = self.make_plan(trip, search, route)?;
            }
        }
        if outcome != Outcome::NotLoaded {
            trip.wanted.clear();
            trip.second_try = false;
        }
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
        &mut self,
        trip: &mut Trip,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Option<Outcome>> {
        let Some(plan) = &mut trip.plan else { return Ok(None) };
        let (grid, here) = (self.grid(), self.grid().region_of(trip.request.from));
        if !self.catalog().contains(here) {
            return Ok(None);
        }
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
        let Some(&last) = route.places().last() else {
            trip.setbacks += 1;
            if trip.setbacks > TRUSTED_SETBACKS {
                let keys = (0..ready).map(region_of).chain([here]);
                keys.for_each(|key| self.land.outlines.distrust(key));
            }
            return Ok(None);
        };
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
        trip.plan = planner.steps().inspect(|_| trip.estimate = planner.below.into());
        trip.plan = trip.plan.take().or(trip.fallback.take());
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
        trip.fallback = (direct == Outcome::Found).then(|| steps_of(route, self.grid()));
        trip.estimate = route.cost();
        let below = match direct {
            Outcome::Found if !self.may_be_beaten(&request, route) => {
                trip.plan = trip.fallback.take();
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
            trip.wanted.iter().filter(|&&key| self.region_state(key) == RegionState::NotLoaded);
        given_up
            .find_map(|&key| self.residency.failure(key))
            .map_or(Ok(outcome), |error| Err(error.clone()))
    }

    /// The bytes that outlines take.
    pub fn outline_bytes(&self) -> u64 {
        self.land.outlines.bytes()
    }
}
