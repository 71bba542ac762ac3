//! Chooses what a trip plans for, so that it ends where a search of the whole world would, and
//! fails for the same reason.

use std::ops::ControlFlow::{self, Break, Continue};

use super::trips::TripDriver;
use crate::Result;
use crate::base::space::Place;
use crate::navigation::search::{Goal, GoalKind, Outcome, Request, squared_distance};
use crate::navigation::trip::{ClosestNodes, NearestGroups, PlannedGoal, Stage, Trip};

impl TripDriver<'_> {
    /// Starts or resumes planning for the trip's goal.
    pub(super) fn plan_for_goal(&mut self, trip: &mut Trip) -> Result<Outcome> {
        // After an error the stage is undecided, so planning starts afresh.
        let mut stage = std::mem::take(&mut trip.stage);
        let is_closest = matches!(trip.goal.kind, GoalKind::Closest(_));
        let outcome = loop {
            stage = match stage {
                Stage::Undecided => {
                    trip.request.goal = trip.goal.clone().strict();
                    NearestGroups::new(self.view, &trip.request)?
                        .map_or(Stage::Given, Stage::Nearest)
                }
                Stage::Given if is_closest => match self.make_plan(trip)? {
                    Outcome::Unreachable | Outcome::GoalBlocked => self.begin_closest(trip)?,
                    outcome => match self.begin_way_back(trip)? {
                        Some(next) => next,
                        None => break outcome,
                    },
                },
                Stage::Given | Stage::Nearest(_) => {
                    let outcome = match &mut stage {
                        Stage::Nearest(groups) => self.plan_nearest(trip, groups)?,
                        _ => self.plan_or_find_door(trip)?,
                    };
                    let Some(next) = self.begin_way_back(trip)? else { break outcome };
                    next
                }
                Stage::Closest(ref mut nodes) => break self.plan_closest(trip, nodes)?,
                Stage::WayBack(ref mut nodes) => {
                    let end = nodes.trying.unwrap_or(trip.request.from);
                    match self.plan_way_back(trip, end, nodes)? {
                        outcome @ (Outcome::Found | Outcome::NotLoaded) => break outcome,
                        _ if is_closest => self.begin_closest(trip)?,
                        _ => break Outcome::Unreachable,
                    }
                }
                Stage::WayBackFromEnd(ref mut nodes) => {
                    let end = nodes.trying.unwrap_or(trip.request.from);
                    match self.plan_way_back(trip, end, nodes)? {
                        outcome @ (Outcome::Found | Outcome::NotLoaded) => break outcome,
                        _ if is_closest => self.begin_closest(trip)?,
                        _ => {
                            // The plan may yet serve for another of the goal's nodes.
                            let Some(outward) = nodes.outward.take() else {
                                break Outcome::Unreachable;
                            };
                            (trip.plan, trip.estimate) = (Some(outward.plan), outward.estimate);
                            nodes.refuse(self.view);
                            break Outcome::Found;
                        }
                    }
                }
            };
        };
        if matches!(outcome, Outcome::Found | Outcome::NotLoaded) {
            trip.stage = stage;
        }
        Ok(outcome)
    }

    /// Plans the trip. If the goal is unreachable, plans again through shut doors to find the first
    /// door in the way.
    fn plan_or_find_door(&mut self, trip: &mut Trip) -> Result<Outcome> {
        if !trip.passes_doors {
            trip.door = None;
            match self.make_plan(trip)? {
                Outcome::Unreachable if self.view.has_door_against(trip.request.walker) => {}
                outcome => return Ok(outcome),
            }
            trip.wanted.clear();
            trip.passes_doors = true;
        }
        let outcome = self.make_plan(trip)?;
        trip.passes_doors = outcome == Outcome::NotLoaded;
        // No door blocks the plan if the door has opened in the meantime.
        let Some(door) = trip.door_against_plan() else { return Ok(outcome) };
        (trip.plan, trip.door) = (None, Some(door));
        Ok(Outcome::Unreachable)
    }

    /// The stage after a new plan, if the plan leaves the region and the walker needs a way back.
    /// The last leg checks the rest of the way.
    fn begin_way_back(&self, trip: &Trip) -> Result<Option<Stage>> {
        let last = trip.plan.as_ref().and_then(|plan| plan.first());
        let Some(last) = last.filter(|_| trip.request.walker.needs_way_back) else {
            return Ok(None);
        };
        let mut nodes = ClosestNodes::new(last.place, self.view.way_back(&trip.request)?);
        nodes.trying = Some(last.place);
        Ok(Some(Stage::WayBack(nodes)))
    }

    /// For a last leg whose way back may lie in land that is not loaded. That land can be any
    /// number of regions, so the way back is planned on outlines, for one end at a time.
    ///
    /// Breaks with the trip's outcome, or continues with the leg in `route` unless its way has
    /// closed.
    pub(super) fn find_leg_with_far_way_back(
        &mut self,
        trip: &mut Trip,
        leg: &Request,
    ) -> Result<ControlFlow<Outcome>> {
        let (view, grid) = (self.view, self.view.grid());
        let (proven, refused) = match &trip.stage {
            Stage::Closest(nodes) | Stage::WayBack(nodes) | Stage::WayBackFromEnd(nodes) => {
                (nodes.trying.filter(|_| nodes.has_way_back), &nodes.refused[..])
            }
            _ => (None, &[][..]),
        };
        let ends = view.ends_that_may_lead_back(leg, refused)?;
        let walker = leg.walker.with_way_back(false);
        if let Some(end) = proven.filter(|end| ends.contains(end)) {
            let leg = Request { goal: Goal::at(end), walker, ..leg.clone() };
            return self.find_leg(leg, &mut trip.work).map(Continue);
        }
        let distance = |&end: &Place| squared_distance(&grid, leg.from, end).to_bits();
        if let Some(end) = ends.into_iter().min_by_key(distance) {
            let mut nodes = ClosestNodes::new(end, view.way_back(leg)?);
            (nodes.trying, nodes.refused) = (Some(end), refused.to_vec());
            let (goal, estimate) = (Goal::at(end), trip.estimate);
            nodes.outward = trip.plan.take().map(|plan| PlannedGoal { goal, plan, estimate });
            trip.stage = Stage::WayBackFromEnd(nodes);
            trip.wanted.extend([leg.from, end].map(|place| grid.region_of(place)));
            trip.wanted.dedup();
            return Ok(Break(Outcome::NotLoaded));
        }
        view.ends_of(leg, self.search, &mut trip.wanted)?;
        if trip.wanted.iter().any(|&key| !view.is_loaded(key)) {
            return Ok(Break(Outcome::NotLoaded));
        }
        trip.wanted.clear();
        let one_way = Request { walker, exact: false, ..leg.clone() };
        if self.find_fast_route(&one_way, &mut trip.work)? != Outcome::Found {
            return Ok(Continue(()));
        }
        trip.replan();
        Ok(Break(Outcome::Unreachable))
    }

    fn begin_closest(&mut self, trip: &mut Trip) -> Result<Stage> {
        let mut nodes = ClosestNodes::new(
            trip.request.goal.center(&self.view.grid())?,
            self.view.way_back(&trip.request)?,
        );
        nodes.reachable = trip.reachable.take();
        // The land that is loaded is often enough to tell.
        let request = Request { goal: trip.goal.clone(), exact: false, ..trip.request.clone() };
        if self.find_fast_route(&request, &mut trip.work)? == Outcome::Found {
            nodes.trying = self.route.places().last().copied();
            nodes.has_way_back = true;
        }
        Ok(Stage::Closest(nodes))
    }

    fn plan_closest(&mut self, trip: &mut Trip, nodes: &mut ClosestNodes) -> Result<Outcome> {
        loop {
            trip.wanted.clear();
            let place = match nodes.trying {
                Some(place) => place,
                None => match nodes.next(self.view, &trip.request)? {
                    Ok(place) => *nodes.trying.insert(place),
                    Err(key) => {
                        trip.wanted.extend([self.view.grid().region_of(trip.request.from), key]);
                        trip.wanted.dedup();
                        return Ok(Outcome::NotLoaded);
                    }
                },
            };
            trip.request.goal = Goal::at(place);
            let mut outcome = Outcome::Found;
            if nodes.outward.is_none() {
                outcome = self.make_plan(trip)?;
                nodes.reachable = trip.reachable.take().or(nodes.reachable.take());
            }
            if outcome == Outcome::Found && !nodes.has_way_back && place != trip.request.from {
                outcome = self.plan_way_back(trip, place, nodes)?;
            }
            match outcome {
                Outcome::Unreachable | Outcome::GoalBlocked => nodes.refuse(self.view),
                outcome => return Ok(outcome),
            }
        }
    }

    /// Sets the plan to `end` aside, and gives it back to the trip once a way back has been found.
    fn plan_way_back(
        &mut self,
        trip: &mut Trip,
        end: Place,
        nodes: &mut ClosestNodes,
    ) -> Result<Outcome> {
        if let Some(plan) = trip.plan.take() {
            nodes.outward =
                Some(PlannedGoal { goal: Goal::at(end), plan, estimate: trip.estimate });
        }
        trip.wanted.clear();
        let walker = trip.request.walker.with_way_back(false);
        let back = Request::new(end, nodes.home.clone()).with_walker(walker);
        let outward = std::mem::replace(&mut trip.request, back);
        let outcome = self.make_plan(trip);
        (trip.request, trip.plan, trip.reachable) = (outward, None, None);
        let outcome = outcome?;
        if let Some(PlannedGoal { plan, estimate, .. }) =
            nodes.outward.take_if(|_| outcome == Outcome::Found)
        {
            (trip.plan, trip.estimate, nodes.has_way_back) = (Some(plan), estimate, true);
        }
        Ok(if outcome == Outcome::StartBlocked { Outcome::GoalBlocked } else { outcome })
    }

    fn plan_nearest(&mut self, trip: &mut Trip, groups: &mut NearestGroups) -> Result<Outcome> {
        loop {
            if !groups.is_trying {
                let Some(goal) = groups.next() else { break };
                (trip.request.goal, groups.is_trying) = (goal, true);
            }
            trip.wanted.clear();
            let outcome = match groups.best.is_some() || groups.door.is_some() {
                true => self.make_plan(trip)?,
                false => self.plan_or_find_door(trip)?,
            };
            if matches!(outcome, Outcome::NotLoaded | Outcome::StartBlocked) {
                return Ok(outcome);
            }
            let (goal, estimate) = (trip.request.goal.clone(), trip.estimate);
            if let Some(plan) = trip.plan.take()
                && groups.best.as_ref().is_none_or(|best| estimate < best.estimate)
            {
                groups.best = Some(PlannedGoal { goal, plan, estimate });
            }
            groups.has_target |= outcome != Outcome::GoalBlocked;
            (groups.door, groups.is_trying) = (groups.door.or(trip.door.take()), false);
        }
        let Some(PlannedGoal { goal, plan, estimate }) = groups.best.take() else {
            trip.door = groups.door;
            return Ok(if groups.has_target { Outcome::Unreachable } else { Outcome::GoalBlocked });
        };
        (trip.request.goal, trip.plan, trip.estimate) = (goal, Some(plan), estimate);
        Ok(Outcome::Found)
    }
}
