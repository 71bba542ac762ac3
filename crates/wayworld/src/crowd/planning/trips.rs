//! Agents whose way leads through land that is not loaded. Each walks a [`Trip`] one leg at a time.

use std::collections::BTreeSet;

use crate::base::space::RegionKey;
use crate::crowd::StuckReason;
use crate::crowd::agents::{Agents, Plan};
use crate::navigation::search::{Outcome, Request, Route, View};
use crate::{Result, Trip};

/// A trip's next leg. Finding one may start loads, which the planner can't do, so the tick passes
/// `trip` and `route` to [`Navigator::next_leg`](crate::Navigator::next_leg) and fills in the rest.
#[derive(Debug)]
pub(crate) struct Leg {
    pub trip: Box<Trip>,
    pub route: Route,
    pub outcome: Result<Outcome>,
}

impl Leg {
    /// The leg from the start of `request`, of the agent's trip or else of a new one.
    pub(super) fn new(trip: Option<Box<Trip>>, request: &Request, max_work: u64) -> Self {
        let mut trip = trip.unwrap_or_else(|| Box::new(Trip::new(request.clone())));
        trip.max_work = max_work;
        if trip.place() != request.from {
            trip.resume_from(request.from);
        }
        let outcome = Ok(Outcome::NotLoaded);
        Self { trip, route: Route::default(), outcome }
    }

    pub(super) fn waits_for_land(&self, world: &View) -> bool {
        self.trip.wanted().iter().any(|&key| !world.is_loaded(key))
    }
}

/// Resumes the agents whose regions have loaded, and reports those whose regions have `failed`.
pub(super) fn wake_waiters(agents: &mut Agents, world: &View, failed: &BTreeSet<RegionKey>) {
    let mut next = 0;
    while let Some(&index) = agents.groups().waiting.range(next..).next() {
        next = index + 1;
        let agent = &agents[index];
        let mut absent = agent.wanted.iter().filter(|&&key| !world.is_loaded(key));
        if let Some(&key) = absent.clone().find(|key| failed.contains(key)) {
            agents.set_stuck(index, Some(StuckReason::LoadFailed(key)));
        } else if absent.next().is_none() {
            match agent.path.is_empty() || agent.trip.0.is_some() {
                true => agents.request_search(index),
                false => agents.resume(index, Plan::Partial, None),
            }
        }
    }
}
