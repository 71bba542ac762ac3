//! Routes to goals that have many targets, at about the cost of routes to few.
//!
//! It searches for the few targets that are nearest in a straight line. The cost of that route
//! then rules out most of the others, and a second search takes in the rest.

use super::driver::Search;
use super::points::locate;
use super::request::{Goal, GoalKind, Request};
use super::route::{Outcome, Route};
use super::targets::squared_gap;
use super::view::View;
use super::walk::Walk;
use crate::Result;
use crate::base::space::hash::FastSet;
use crate::base::space::{Column, Grid, Location, Place, RegionKey, Volume};

/// The targets of the first search. If none can be reached, each later one has this many times more.
const FEW_TARGETS: usize = 8;
/// A goal within fewer cells than this has few enough targets as it is.
const SMALL_RANGE_CELLS: f64 = 8.0;
/// Of an island's targets in each square of 2³ columns, only the nearest is kept. That spares this
/// many of a list's nearest places.
const THINNING_BITS: u32 = 3;
const UNTHINNED_PLACES: usize = 32;
/// A target is ruled out unless it could cost less than this share of the route that is known.
const WORTHWHILE_SHARE: f64 = 0.95;
/// The work of joining one target to the hierarchy, in expansions.
const TARGET_WORK: u64 = 16;
/// The work of snapping one point, in expansions.
const SNAP_WORK: u64 = 16;

/// Lower bounds on the cost in cells from one column to others.
pub(crate) struct LeastCosts<'a> {
    walk: Walk<'a>,
    from: Column,
    /// The least that a route costs if it takes a link that is cheaper than walking.
    by_link: f64,
}

impl<'a> LeastCosts<'a> {
    pub(crate) fn new(walk: Walk<'a>, from: Column) -> Self {
        let mut costs = Self { walk, from, by_link: f64::INFINITY };
        for link in walk.view.shortcuts.iter() {
            let to_link = costs.to(link.from().column()).min(costs.to(link.to().column()));
            costs.by_link = costs.by_link.min(to_link + link.cost());
        }
        costs
    }

    pub(crate) fn to(&self, column: Column) -> f64 {
        self.walk.rules.cells(self.walk.rules.min_cost(self.from, column)).min(self.by_link)
    }

    fn to_region(&self, key: RegionKey) -> f64 {
        let (rules, grid) = (self.walk.rules, self.walk.view.grid());
        let columns = Volume::of_region(&grid, key).grown(0, i32::MAX);
        let cells = squared_gap(&grid, columns, self.from.at(0)).sqrt() / grid.cell;
        (cells * rules.cells(rules.least_step())).min(self.by_link)
    }
}

impl Goal {
    /// About what it takes to list its targets, in expansions. It is 0 if they are few.
    pub(crate) fn listing_work(&self, grid: &Grid) -> u64 {
        match &self.kind {
            GoalKind::Nearest(places) if self.snap.is_done() => places.len() as u64 / 2,
            GoalKind::Nearest(places) => places.len() as u64 * SNAP_WORK,
            GoalKind::Within(_, range) if range / grid.cell > SMALL_RANGE_CELLS => {
                let cells = (range / grid.cell) as u64;
                16 * cells + cells * cells / 16
            }
            _ => 0,
        }
    }
}

impl View {
    /// As a fast [`find_route`](Self::find_route), and gives its work too. If land that is not
    /// loaded may hold a cheaper target, the outcome is `NotLoaded`.
    pub(crate) fn find_route_to_many(
        &self,
        request: &Request,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<(Outcome, u64)> {
        let (walk, mut work) =
            (self.walk_with_tables(request.walker)?, request.goal.listing_work(&self.grid()));
        let start = if work > 0 { locate(&walk, request.start())?.found() } else { None };
        let Some(start) = start else {
            return Ok((self.find_route(request, search, route)?, search.work()));
        };
        search.targets.gather(&walk, &request.goal, start.node)?;
        let costs = LeastCosts::new(walk, start.column());
        let least_unloaded = least_unloaded(&costs, &request.goal, &search.targets.missing)?;
        let targets = list_targets(&costs, &request.goal, search);
        let mut find = |count: usize, route: &mut Route| {
            let goal = Goal::nearest(targets[..count].iter().map(|&(_, place)| place));
            let outcome = self.find_route(&Request { goal, ..request.clone() }, search, route);
            work += search.work() + count as u64 * TARGET_WORK;
            outcome
        };
        let mut count = FEW_TARGETS.min(targets.len());
        while find(count, route)? != Outcome::Found {
            if count == targets.len() {
                // The whole goal gives the true reason.
                return Ok((self.find_route(request, search, route)?, work + search.work()));
            }
            count = (count * FEW_TARGETS).min(targets.len());
        }
        let rivals = targets.partition_point(|&(least, _)| least < route.cost() * WORTHWHILE_SHARE);
        let outcome = if rivals > count { find(rivals, route)? } else { Outcome::Found };
        let may_be_beaten = least_unloaded < route.cost() * WORTHWHILE_SHARE;
        Ok((if may_be_beaten { Outcome::NotLoaded } else { outcome }, work))
    }
}

/// The least that a target in one of the `missing` regions could cost.
fn least_unloaded(costs: &LeastCosts<'_>, goal: &Goal, missing: &[RegionKey]) -> Result<f64> {
    if missing.is_empty() || goal.kind.is_around() {
        return Ok(missing.iter().map(|&key| costs.to_region(key)).fold(f64::INFINITY, f64::min));
    }
    let grid = costs.walk.view.grid();
    goal.locations().try_fold(f64::INFINITY, |least, location: Location| {
        let cell = location.cell(&grid)?;
        let is_missing = missing.binary_search(&grid.region_of(cell)).is_ok();
        Ok(if is_missing { least.min(costs.to(cell.column())) } else { least })
    })
}

/// The targets that `search` has gathered, each after the least that it could cost, in order.
fn list_targets(costs: &LeastCosts<'_>, goal: &Goal, search: &Search) -> Vec<(f64, Place)> {
    let nodes = search.targets.nodes.iter().map(|&node| costs.walk.at(node));
    let mut targets =
        Vec::from_iter(nodes.map(|at| (costs.to(at.column()), at.place(), costs.walk.island(&at))));
    targets.sort_unstable_by_key(|&(least, place, _)| (least.to_bits(), place));
    let unthinned = if goal.kind.is_around() { 0 } else { UNTHINNED_PLACES };
    let mut squares = FastSet::default();
    let kept = targets.into_iter().enumerate().filter(|&(rank, (_, place, island))| {
        squares.insert((place.x >> THINNING_BITS, place.z >> THINNING_BITS, island))
            || rank < unthinned
    });
    kept.map(|(_, (least, place, _))| (least, place)).collect()
}
