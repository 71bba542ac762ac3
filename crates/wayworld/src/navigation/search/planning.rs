//! The searches of agents. A wide body searches on polygons, and any other on the search tables.

use super::busy_tiles;
use super::driver::Search;
use super::many_targets::Effort;
use super::reach::Reach;
use super::request::{Request, Walker};
use super::route::{Outcome, Route};
use super::view::View;
use super::walk::Walk;
use crate::Result;

/// The work of a first leg on polygons counts this many times, since it mostly reads tiles and
/// unpacks nodes that nothing has touched lately.
const FIRST_LEG_FACTOR: u64 = 2;
/// The work of finding the polygons and nodes of a search's ends.
const ENDS_WORK: u64 = 96;

impl View {
    /// A [`walk`](Self::walk) for a new agent. If its searches will need tables, those are built
    /// now, so that its first order doesn't stall a tick.
    pub(crate) fn walk_for_agent(&self, walker: Walker) -> Result<Walk<'_>> {
        match self.plans_on_polygons(walker)? && self.is_all_loaded() {
            true => self.walk(walker),
            false => self.walk_with_tables(walker),
        }
    }

    /// As [`find_route_to_many`](Self::find_route_to_many). A search on polygons never pauses.
    pub(crate) fn plan_route(
        &self,
        request: &Request,
        effort: Effort,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<(Outcome, u64)> {
        search.cancel();
        let found = match self.plans_on_polygons(request.walker)? {
            true if busy_tiles::find_route(&mut search.polygons, self, request, route)? => {
                Some(Outcome::Found)
            }
            true => search.polygons.find_route(self, request, effort.max_nodes, route)?,
            false => None,
        };
        let factor = if effort.wants_first_leg { FIRST_LEG_FACTOR } else { 1 };
        let work = search.polygons.take_work() * factor;
        let (outcome, more) = match found {
            Some(outcome) => (outcome, ENDS_WORK),
            None => self.find_route_to_many(request, effort, search, route)?,
        };
        Ok((outcome, work + more))
    }

    /// As [`reach`](Self::reach), and gives the work that it has done too.
    pub(crate) fn plan_reach(
        &self,
        request: &Request,
        search: &mut Search,
    ) -> Result<(Reach, u64)> {
        let found = match self.plans_on_polygons(request.walker)? && self.is_all_loaded() {
            true => search.polygons.reach(self, request)?,
            false => None,
        };
        let work = search.polygons.take_work();
        Ok(match found {
            Some(reach) => (reach, work),
            None => (self.reach(request, search)?, work + search.work()),
        })
    }
}
