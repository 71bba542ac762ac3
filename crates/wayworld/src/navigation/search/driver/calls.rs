//! The calls that start, continue and short-cut a search.

use std::sync::Arc;

use super::Search;
use crate::navigation::graph::Stamp;
use crate::navigation::search::reach::Verdict;
use crate::navigation::search::{Outcome, Reach, Request, Route, View};
use crate::{Error, Result};

impl View {
    /// Looks for a route through loaded land and writes it to `route`.
    ///
    /// # Errors
    /// A place or a range is out of bounds, or the profile is of another world.
    pub fn find_route(
        &self,
        request: &Request,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<Outcome> {
        search.cancel();
        self.run(request, search, u64::MAX, route)
    }

    /// Goes on with the search that [`Search::start`] set up, until it ends or has expanded
    /// `budget` nodes and portals. On broken ground it may go over that by a flood of up to 8,192
    /// nodes. If a commit has changed the loaded land since the last call it
    /// starts over; a [pinned](crate::Navigator::pin) view never changes.
    ///
    /// # Errors
    /// As [`find_route`](Self::find_route), or no search is under way.
    pub fn advance(&self, search: &mut Search, budget: u64, route: &mut Route) -> Result<Outcome> {
        let request =
            search.request.take().ok_or_else(|| Error::invalid("no search has been started"))?;
        if !search.edition.as_ref().is_some_and(|seen| Arc::ptr_eq(seen, &self.edition)) {
            search.cancel();
        }
        let was_paused = search.edition.is_some();
        let mut outcome = self.run(&request, search, budget, route)?;
        if was_paused && outcome == Outcome::Unreachable && search.stamp != self.live.stamp() {
            // Something may have opened behind the search.
            search.cancel();
            (outcome, route.outcome) = (Outcome::OutOfBudget, Outcome::OutOfBudget);
        }
        if outcome == Outcome::OutOfBudget {
            (search.request, search.edition) = (Some(request), Some(Arc::clone(&self.edition)));
        }
        Ok(outcome)
    }

    /// Says whether a request has a route, without looking for it. Between a block or a new door
    /// or link and the next commit the tables can't tell, and it takes a search.
    ///
    /// # Errors
    /// As [`find_route`](Self::find_route).
    pub fn reach(&self, request: &Request, search: &mut Search) -> Result<Reach> {
        let (walk, mut route) = (self.walk(request.walker)?, Route::default());
        search.cancel();
        let outcome = match search.find_ends(&walk, request, &mut route.missing)? {
            Err(outcome) => outcome,
            Ok(_) if !self.is_repaired() => self.find_route(request, search, &mut route)?,
            Ok(_) => match search.judge(&walk) {
                Verdict::Joined => Outcome::Found,
                verdict => search.refuse(&walk, verdict, request, &mut route.missing),
            },
        };
        Ok(match outcome {
            Outcome::Found => Reach::Reachable,
            Outcome::NotLoaded => Reach::NotLoaded(route.missing),
            Outcome::Unreachable => {
                let door = match self.is_repaired() {
                    true => walk.door_in_the_way(search.start, &search.targets.nodes),
                    false => walk.door_by_search(search.start, &search.targets.nodes),
                };
                door.map_or(Reach::Unreachable, Reach::BehindDoor)
            }
            Outcome::StartBlocked => Reach::StartBlocked,
            Outcome::GoalBlocked => Reach::GoalBlocked,
            Outcome::OutOfBudget => Reach::Unreachable,
        })
    }

    fn run(
        &self,
        request: &Request,
        search: &mut Search,
        budget: u64,
        route: &mut Route,
    ) -> Result<Outcome> {
        let (walk, mut left) = (self.walk(request.walker)?, budget);
        route.reset(request.walker, Stamp::default());
        route.outcome = search.run(&walk, request, &mut left, route)?;
        (route.stamp, search.work) = (search.stamp, budget - left);
        if route.outcome == Outcome::Found {
            walk.write_route(&search.trail, route);
        }
        Ok(route.outcome)
    }
}
