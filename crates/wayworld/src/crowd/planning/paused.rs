//! The searches that have used up their slice of a round, and go on when their turn comes again.
//!
//! The agent may walk on meanwhile, so the route that it gets is joined to where it is by then.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::Result;
use crate::base::space::Place;
use crate::crowd::agents::{Agents, Plan};
use crate::navigation::search::{Effort, Outcome, Request, Route, Search, View, squared_distance};

/// Past this many paused searches, which each hold their memory, the next ones run to their ends.
const MAX_PAUSED: usize = 64;
/// An agent that has moved joins its route `JOIN_NODES` after the nearest of the route's
/// `FIRST_NODES`.
const JOIN_NODES: usize = 8;
const FIRST_NODES: usize = 512;
/// The work that the search for that join may take.
const JOIN_BUDGET: u64 = 16_384;

#[derive(Debug)]
pub(super) struct PausedSearch {
    pub search: Search,
    /// As it was when the search began.
    pub request: Request,
    /// The work that the search has done so far.
    pub work: u64,
    /// The `View::edition` in which it paused.
    pub edition: Arc<()>,
}

impl PausedSearch {
    /// The work that the search may do now. A change in the land restarts it, and it then gets as
    /// much as it has used so far, so that it finishes however often that happens.
    pub(super) fn budget(&self, world: &View, slice: u64) -> u64 {
        if Arc::ptr_eq(&self.edition, &world.edition) { slice } else { slice.max(self.work) }
    }
}

/// By the agent's index.
#[derive(Debug, Default)]
pub(super) struct PausedSearches(BTreeMap<u32, PausedSearch>);

impl PausedSearches {
    pub(super) fn has_room(&self) -> bool {
        self.0.len() < MAX_PAUSED
    }

    pub(super) fn put(&mut self, index: u32, paused: PausedSearch) {
        self.0.insert(index, paused);
    }

    /// An agent's search, unless it is for another goal or walker than the agent now asks for.
    pub(super) fn take(&mut self, index: u32, request: &Request) -> Option<PausedSearch> {
        let is_same = |it: &PausedSearch| {
            it.request.goal == request.goal && it.request.walker == request.walker
        };
        self.0.remove(&index).filter(is_same)
    }

    pub(super) fn drop_unwanted(&mut self, agents: &Agents) {
        self.0.retain(|&index, _| agents[index].plan == Plan::Queued);
    }
}

/// Splices `places` so that it starts at `request.from`, and returns the work done. It leaves
/// `places` empty if there is no short path from there onto the route.
pub(super) fn join_route(
    world: &View,
    request: &Request,
    (search, route): (&mut Search, &mut Route),
    places: &mut Vec<Place>,
) -> Result<u64> {
    let gap = |&at: &usize| squared_distance(&world.grid(), places[at], request.from).to_bits();
    let Some(nearest) = (0..places.len().min(FIRST_NODES)).min_by_key(gap) else { return Ok(0) };
    let at = (nearest + JOIN_NODES).min(places.len() - 1);
    let join = Request::new(request.from, places[at]).with_walker(request.walker);
    let effort = Effort { budget: JOIN_BUDGET, ..Effort::WHOLE };
    let (outcome, work) = world.find_route_to_many(&join, effort, search, route)?;
    let replaced = if outcome == Outcome::Found { at + 1 } else { places.len() };
    places.splice(..replaced, route.places().iter().copied());
    Ok(work)
}
