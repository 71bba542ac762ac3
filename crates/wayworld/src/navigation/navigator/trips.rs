//! Plans trips and hands out their legs.
//!
//! A plan is a coarse route over the outlines of regions, most of which need not be loaded. A leg
//! is an ordinary route along as much of the plan as lies in loaded land. Nothing here waits: when
//! an outline or a region is missing, the trip keeps its progress and the caller tries again.

use std::ops::ControlFlow::{self, Break, Continue};

use super::commit::Loads;
use super::outline_cache::OutlineCache;
use super::outline_reader::{OutlineReader, Supply};
use crate::base::space::{Grid, Place, RegionKey};
use crate::navigation::graph::Volume;
use crate::navigation::search::{
    Effort, Goal, Outcome, Reach, Request, Route, Search, View, snap_request, squared_gap,
};
use crate::navigation::tables::{Doors, Tables};
use crate::navigation::trip::{Planner, Step, Trip};
use crate::stream::RegionState;
use crate::{Error, Result};

/// Regions that one plan may look at. It ends the search for a walled-in goal in an endless world.
const MAX_PLANNED_REGIONS: usize = 1 << 14;
/// A route through loaded land is taken unless a plan promises less than this share of its cost.
const DETOUR_COST_RATIO: f64 = 0.97;
/// After more failed legs than this, the pack's outlines along a leg that fails are no longer
/// used. A wrong outline would otherwise give the same plan for ever.
const MAX_SETBACKS_BEFORE_DISTRUST: u32 = 2;

/// One call's work on a trip. The view's tables must be up to date.
pub(super) struct TripDriver<'a> {
    pub view: &'a View,
    pub residency: &'a Loads,
    pub outlines: &'a mut OutlineCache,
    pub reader: &'a mut OutlineReader,
    pub search: &'a mut Search,
    pub route: &'a mut Route,
}

impl<'a> TripDriver<'a> {
    pub(super) fn plan(&mut self, trip: &mut Trip) -> Result<Outcome> {
        if !trip.request.from_snap.is_done() {
            snap_request(self.view, &mut trip.request)?;
        }
        if !trip.request.from_snap.is_done() {
            // A trip has been resumed from a point that has no node yet.
            trip.replan();
        }
        let mut outcome = Outcome::Found;
        // A door may be shut behind a search that waits for outlines, so a new plan is checked too.
        for _ in 0..2 {
            if trip.door_against_plan().is_some() {
                trip.replan();
            }
            if trip.plan.is_none() && outcome == Outcome::Found {
                trip.wanted.clear();
                outcome = self.plan_for_goal(trip)?;
            }
        }
        if outcome != Outcome::NotLoaded {
            trip.wanted.clear();
            trip.second_try = false;
        }
        self.report(trip, outcome)
    }

    pub(super) fn next_leg(&mut self, trip: &mut Trip) -> Result<Outcome> {
        for _ in 0..2 {
            match self.plan(trip)? {
                Outcome::Found => {}
                other => return Ok(other),
            }
            match self.follow_plan(trip)? {
                Some(outcome) => return self.report(trip, outcome),
                None => trip.replan(),
            }
        }
        // Outlines changed while that plan was being made; the next call starts afresh.
        self.report(trip, Outcome::NotLoaded)
    }

    /// Finds the next leg of the plan. Returns `None` if the way has closed.
    fn follow_plan(&mut self, trip: &mut Trip) -> Result<Option<Outcome>> {
        let Some(plan) = &trip.plan else { return Ok(None) };
        let (view, grid) = (self.view, self.view.grid());
        let here = grid.region_of(trip.request.from);
        if !view.catalog().contains(here) {
            return Ok(None);
        }
        // The plan is stored last step first. These indices count from its next step.
        let place_of = |step: usize| plan[plan.len() - 1 - step].place;
        let region_of = |step: usize| grid.region_of(place_of(step));
        let loaded_steps =
            (0..plan.len()).take_while(|&step| view.is_loaded(region_of(step))).count();
        let is_last_leg = loaded_steps == plan.len();
        // Any other leg ends just inside a region, so that the region before can be unloaded.
        let enters_region =
            |&step: &usize| region_of(step) != step.checked_sub(1).map_or(here, region_of);
        let end = (0..loaded_steps).rev().find(enters_region).filter(|_| !is_last_leg);
        if !view.is_loaded(here) || !is_last_leg && end.is_none() {
            trip.wanted.push(here);
            trip.wanted.extend((0..plan.len()).map(region_of).find(|&key| key != here));
            return Ok(Some(Outcome::NotLoaded));
        }
        let goal = end.map_or_else(|| trip.request.goal.clone(), |step| Goal::at(place_of(step)));
        // The plan has a way back as far as the goal's region, perhaps through land that is not loaded.
        let needs_way_back = trip.request.walker.needs_way_back && is_last_leg;
        let walker = trip.request.walker.with_way_back(needs_way_back);
        let leg = Request { goal, walker, ..trip.request.clone() };
        let steps_left = end.map_or(0, |step| plan.len() - 1 - step);
        self.find_leg(leg.clone(), &mut trip.work)?;
        if needs_way_back
            && self.route.outcome == Outcome::NotLoaded
            && let Break(outcome) = self.find_leg_with_far_way_back(trip, &leg)?
        {
            return Ok(Some(outcome));
        }
        let Some(&last) = self.route.places().last() else {
            trip.setbacks += 1;
            if trip.setbacks > MAX_SETBACKS_BEFORE_DISTRUST {
                let steps = trip.plan.iter().flatten().rev().take(loaded_steps);
                let keys = steps.map(|step| grid.region_of(step.place)).chain([here]);
                keys.for_each(|key| self.outlines.distrust_pack(key));
            }
            return Ok(None);
        };
        if let Some(plan) = &mut trip.plan {
            plan.truncate(steps_left);
        }
        trip.request.set_start(last.into());
        trip.finished = is_last_leg;
        self.route.end_point = trip.goal.point_for(&grid, last).filter(|_| is_last_leg);
        Ok(Some(Outcome::Found))
    }

    /// Finds a leg's route. It is exact only if that needs no more land.
    pub(super) fn find_leg(&mut self, leg: Request, work: &mut u64) -> Result<()> {
        if !leg.exact || self.view.find_route(&leg, self.search, self.route)? == Outcome::NotLoaded
        {
            self.find_fast_route(&leg.with_exact(false), work)?;
        }
        Ok(())
    }

    /// Finds a route through loaded land only, even if unloaded land might hold a better one.
    pub(super) fn find_fast_route(&mut self, request: &Request, work: &mut u64) -> Result<Outcome> {
        *work += self.view.find_route_to_many(request, Effort::WHOLE, self.search, self.route)?.1;
        Ok(self.route.outcome)
    }

    /// Starts or resumes the search over outlines.
    pub(super) fn make_plan(&mut self, trip: &mut Trip) -> Result<Outcome> {
        let (profile, tables) = self.profile_of(&trip.request);
        let is_loaded = |key| self.view.is_loaded(key);
        let mut planner = match trip.planner.take().filter(|it| it.regions_to_join().all(is_loaded))
        {
            Some(planner) => planner,
            None if trip.work >= trip.max_work => return Ok(Outcome::NotLoaded),
            None => match self.begin_plan(trip)? {
                Continue(planner) => planner,
                Break(outcome) => return Ok(outcome),
            },
        };
        loop {
            let progress = planner.run(tables, trip.max_work.saturating_sub(trip.work), |key| {
                self.outlines.get(key, profile)
            });
            trip.work += std::mem::take(&mut planner.work);
            let Err(missing) = progress else { break };
            if planner.regions().len() >= MAX_PLANNED_REGIONS {
                return Err(Error::limit(format!(
                    "the trip has looked at {MAX_PLANNED_REGIONS} regions and found no way"
                )));
            }
            let supply = missing.map(|key| self.reader.provide(self.outlines, tables, key, trip));
            if supply != Some(Supply::Ready) {
                let needs_region = matches!(supply, Some(Supply::NeedsRegion | Supply::Building));
                trip.wanted.extend(missing.filter(|_| needs_region));
                trip.wanted.extend(planner.regions_to_join());
                trip.planner = Some(planner);
                return Ok(Outcome::NotLoaded);
            }
        }
        trip.plan = planner.steps().inspect(|_| trip.estimate = planner.below.into());
        trip.plan = trip.plan.take().or(trip.fallback.take());
        // A door may have opened behind the search while it waited for outlines.
        trip.second_try =
            trip.plan.is_none() && !trip.second_try && self.view.live.stamp() != planner.stamp;
        match trip.plan {
            Some(_) => Ok(Outcome::Found),
            None if trip.second_try => self.make_plan(trip),
            None => {
                trip.reachable = Some(planner.regions().collect());
                Ok(Outcome::Unreachable)
            }
        }
    }

    /// Makes a planner, unless loaded land gives the answer or more of it is needed first.
    fn begin_plan(&mut self, trip: &mut Trip) -> Result<ControlFlow<Outcome, Box<Planner>>> {
        // Finish half-built outlines first, or the searches below would be repeated for each slice
        // of that work.
        if !trip.unoutlined.is_empty() {
            trip.wanted = std::mem::take(&mut trip.unoutlined);
            let (_, tables) = self.profile_of(&trip.request);
            self.reader.provide_wanted(self.outlines, tables, trip);
            if !trip.unoutlined.is_empty() {
                return Ok(Break(Outcome::NotLoaded));
            }
            trip.wanted.clear();
        }
        snap_request(self.view, &mut trip.request)?;
        let (view, request) = (self.view, trip.request.clone().with_exact(false));
        let mut direct = self.find_fast_route(&request, &mut trip.work)?;
        trip.work += request.goal.listing_work(&view.grid());
        if trip.passes_doors && direct == Outcome::Unreachable {
            match view.reach(&request, self.search)? {
                Reach::BehindDoor(door) => trip.door = Some(door),
                _ if view.may_be_behind_door(&request)? => direct = Outcome::NotLoaded,
                _ => {}
            }
        }
        let ((profile, tables), cost) = (self.profile_of(&request), self.route.cost());
        let may_be_beaten = direct == Outcome::Found && self.may_be_beaten(&request, cost);
        let Self { outlines, reader, search, route, .. } = self;
        let Some(ends) = view.ends_of(&request, search, &mut trip.wanted)? else {
            return Ok(Break(if trip.wanted.is_empty() { direct } else { Outcome::NotLoaded }));
        };
        trip.fallback = (direct == Outcome::Found).then(|| steps_of(route, view.grid()));
        trip.estimate = cost;
        let cost_limit = match direct {
            Outcome::Found if may_be_beaten => (cost * DETOUR_COST_RATIO) as f32,
            Outcome::Found => {
                trip.plan = trip.fallback.take();
                return Ok(Break(direct));
            }
            Outcome::NotLoaded => f32::INFINITY,
            other => return Ok(Break(other)),
        };
        if !reader.provide_wanted(outlines, tables, trip) {
            return Ok(Break(Outcome::NotLoaded));
        }
        trip.wanted.clear();
        let outline = |key| outlines.get(key, profile);
        let planner = Planner::new(view, tables, request.walker, ends, cost_limit, outline);
        let Some(mut planner) = planner else { return Ok(Break(Outcome::NotLoaded)) };
        planner.passes_doors = trip.passes_doors;
        Ok(Continue(Box::new(planner)))
    }

    /// Whether a way through a region that is not loaded could be much cheaper than `cost`.
    fn may_be_beaten(&self, request: &Request, cost: f64) -> bool {
        let ((_, tables), grid) = (self.profile_of(request), self.view.grid());
        let least_cost_per_unit = tables.rules.cells(tables.rules.least_step()) / grid.cell();
        let flat_distance = |key: RegionKey, place: Place| {
            squared_gap(&grid, Volume::of_region(&grid, key).grown(0, i32::MAX), place).sqrt()
        };
        tables.islands.unloaded_neighbors().any(|key| {
            let to_goals = request.goal.places().iter().map(|&goal| flat_distance(key, goal));
            let distance =
                flat_distance(key, request.from) + to_goals.fold(f64::INFINITY, f64::min);
            // Distance bounds the cost only while no link is cheaper than walking.
            !self.view.shortcuts.is_empty()
                || distance * least_cost_per_unit < cost * DETOUR_COST_RATIO
        })
    }

    /// The index and the tables of a request's profile.
    fn profile_of(&self, request: &Request) -> (usize, &'a Tables) {
        let index = usize::from(request.walker.profile.0);
        (index, &self.view.tables[index])
    }

    /// Gives the route the outcome, or fails if the trip waits for a load that has been given up.
    fn report(&mut self, trip: &Trip, outcome: Outcome) -> Result<Outcome> {
        if outcome != Outcome::Found {
            self.route.reset(trip.request.walker, self.view.live.stamp());
            self.route.missing.extend(trip.wanted.iter().filter(|&&key| !self.view.is_loaded(key)));
            self.route.outcome = outcome;
        }
        let is_absent = |&&key: &&RegionKey| self.residency.state(key) == RegionState::NotLoaded;
        let failure = trip.wanted.iter().filter(is_absent).find_map(|&k| self.residency.failure(k));
        failure.map_or(Ok(outcome), |error| Err(error.clone()))
    }
}

/// A route as a plan: the place at which it enters each region, the last first.
fn steps_of(route: &Route, grid: Grid) -> Vec<Step> {
    let moves = route.places().windows(2).rev();
    let entries = moves.filter(|pair| grid.region_of(pair[0]) != grid.region_of(pair[1]));
    entries.map(|pair| Step { place: pair[1], doors: Doors::default() }).collect()
}
