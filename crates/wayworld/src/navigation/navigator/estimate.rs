//! What a trip will cost and take, and where it will end, from its plan.
//!
//! The plan's stretches in loaded land are routed and timed, and so are its links between regions.
//! The rest is known only by its cost, and is assumed to take as many seconds for each unit of cost
//! as the steps that were timed.

use super::front::Navigator;
use crate::Result;
use crate::base::space::Place;
use crate::navigation::search::{Effort, Goal, Outcome, Request, Route, Search, Timing, fit_point};
use crate::navigation::trip::Trip;

/// What is known of a trip before it is walked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The trip's cost, in cells.
    pub cost: f64,
    /// How long the trip takes an agent that nobody holds up.
    pub seconds: f64,
    /// Where it ends, on the floor and in world units.
    pub end: [f64; 3],
}

impl Navigator {
    /// Estimates the cost and time of a trip that has not set out, for a speed in world units a
    /// second. It [plans](Self::plan_trip) the trip, and gives the outcome instead if that is not
    /// `Found`.
    ///
    /// It needs the regions of the start and the goal, and the outlines of those between. An
    /// outline holds only costs, so unloaded land is assumed to take as long for its cost as the
    /// loaded part does.
    ///
    /// # Errors
    /// As [`plan_trip`](Self::plan_trip), or the speed is not above 0, or the search's
    /// [budget for questions](Search::set_question_budget) is spent.
    pub fn estimate(
        &mut self,
        trip: &mut Trip,
        speed: f64,
        search: &mut Search,
    ) -> Result<Result<Estimate, Outcome>> {
        search.spend(0)?;
        let (route, work_before) = (&mut Route::default(), trip.work);
        let mut timing = Timing::new(&self.walk(trip.request.walker)?, speed)?;
        let outcome = self.plan_trip(trip, search, route)?;
        let planning = trip.work - work_before;
        let Some(plan) = trip.plan.as_ref().filter(|_| outcome == Outcome::Found) else {
            return search.spend(planning).map(|()| Err(outcome));
        };
        let (walk, grid) = (self.walk(trip.request.walker)?, self.grid());
        let places =
            [trip.request.from].into_iter().chain(plan.iter().rev().map(|step| step.place));
        let (places, mut work) = (Vec::from_iter(places), planning);
        let is_loaded = |place: &Place| self.is_loaded(grid.region_of(*place));
        let mut stretches = places.chunk_by(|a, b| is_loaded(a) && is_loaded(b)).peekable();
        while let Some(stretch) = stretches.next() {
            let (last, next) = (stretch[stretch.len() - 1], stretches.peek().map(|next| next[0]));
            let goal = if next.is_some() { Goal::at(last) } else { trip.request.goal.clone() };
            let request = Request::new(stretch[0], goal).with_walker(walk.walker);
            work += self.find_route_to_many(&request, Effort::WHOLE, search, route)?.1;
            timing.add_route(&walk, route)?;
            let links = walk.links(last).filter(|end| Some(end.there) == next && end.leaves());
            if let Some(end) = links.min_by(|a, b| a.link.cost().total_cmp(&b.link.cost())) {
                timing.add_link(&walk, &end.link);
            }
        }
        search.spend(work)?;
        let Some(&end) = route.places().last() else {
            // The goal's land has been unloaded, or has changed, since the plan was begun.
            let last = grid.region_of(places[places.len() - 1]);
            trip.wanted = Vec::from([last]);
            trip.wanted.extend(route.missing().iter().filter(|&&key| key != last));
            if route.outcome() != Outcome::NotLoaded {
                trip.replan();
            }
            return Ok(Err(Outcome::NotLoaded));
        };
        let timed_cost = timing.step_cost + timing.link_cost;
        let cost =
            if places.iter().all(is_loaded) { timed_cost } else { trip.estimate.max(timed_cost) };
        let slowness = if timing.step_cost > 0.0 {
            timing.step_seconds / timing.step_cost
        } else {
            timing.pace
        };
        let point = trip.goal.point_for(&grid, end).unwrap_or(grid.position(end));
        let seconds = timing.seconds() + (cost - timed_cost) * slowness;
        Ok(Ok(Estimate { cost, seconds, end: fit_point(&walk, end, point) }))
    }
}
