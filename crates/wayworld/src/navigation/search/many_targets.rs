//! An agent's search on the tables, which can pause, and which meets a goal of many targets at
//! about the cost of one with few.
//!
//! It searches for the few targets that are nearest in a straight line. The cost of that route
//! then rules out most of the others, and a second search takes in the rest.

use super::driver::Search;
use super::goal_zones::{ZoneTest, ball};
use super::points::locate;
use super::request::{Goal, GoalKind, Request};
use super::route::{Outcome, Route};
use super::targets::{ManyTargets, squared_gap};
use super::view::View;
use super::walk::Walk;
use crate::Result;
use crate::base::space::hash::FastSet;
use crate::base::space::{Column, Grid, Place, RegionKey, Volume};
use crate::navigation::tables::{Lookup, Node};

/// How many targets the first search takes. If none can be reached, each retry takes this many
/// times more.
const FEW_TARGETS: usize = 8;
/// A goal within fewer cells than this has few enough targets as it is.
const SMALL_RANGE_CELLS: f64 = 8.0;
/// Targets are thinned by squares of `1 << THINNING_BITS` columns a side. Of the targets in one
/// square that are joined inside their cluster, only the nearest is kept. To share an island is not
/// enough: the way to another floor, or round a wall, may be of any length.
const THINNING_BITS: u32 = 3;
/// This many of a list's nearest places are never thinned out.
const UNTHINNED_PLACES: usize = 32;
/// A target is ruled out unless it could cost less than this share of the route that is known.
const WORTHWHILE_SHARE: f64 = 0.95;
/// The work of joining one target to the hierarchy, in expansions.
const TARGET_WORK: u64 = 24;
/// The work that any search takes, even one that is answered at once.
pub(crate) const SEARCH_WORK: u64 = 32;
/// The work of expanding a terminal. That of a node is 1.
const TERMINAL_WORK: u64 = 8;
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

    pub(super) fn to_region(&self, key: RegionKey) -> f64 {
        let (rules, grid) = (self.walk.rules, self.walk.view.grid());
        let columns = Volume::of_region(&grid, key).grown(0, i32::MAX);
        let cells = squared_gap(&grid, columns, self.from.at(0)).sqrt() / grid.cell;
        (cells * rules.cells(rules.least_step())).min(self.by_link)
    }
}

impl Goal {
    /// The approximate work of listing the goal's targets, in expansions. It is 0 if they are few.
    pub(crate) fn listing_work(&self, grid: &Grid) -> u64 {
        match &self.kind {
            GoalKind::Nearest(places) if self.snap.is_done() => places.len() as u64 / 2,
            GoalKind::Nearest(places) => places.len() as u64 * SNAP_WORK,
            GoalKind::Within(_, range) if range / grid.cell > SMALL_RANGE_CELLS => {
                let cells = (range / grid.cell) as u64;
                16 * cells + cells * cells / 16
            }
            _ => self.zone_work(grid),
        }
    }
}

/// How much of a route to find now.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// The search pauses after about this much work, or less.
    pub budget: u64,
    /// The search may end once it is sure of its [first leg](Search::is_first_leg).
    pub wants_first_leg: bool,
    /// A search on polygons may stop after listing about this many nodes. Listing them is most of
    /// its work.
    pub max_nodes: usize,
}

impl Effort {
    pub(crate) const WHOLE: Self =
        Self { budget: u64::MAX, wants_first_leg: false, max_nodes: usize::MAX };
}

impl View {
    /// As a fast [`find_route`](Self::find_route), and gives its work too. If land that is not
    /// loaded may hold a cheaper target, the outcome is `NotLoaded`, and the route is kept. After
    /// `OutOfBudget`, call [`resume_route`](Self::resume_route).
    pub(crate) fn find_route_to_many(
        &self,
        request: &Request,
        effort: Effort,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<(Outcome, u64)> {
        let (walk, mut work) =
            (self.walk_with_tables(request.walker)?, request.goal.listing_work(&self.grid()));
        let start = if work > 0 { locate(&walk, request.start())?.found() } else { None };
        search.many.request = start.map(|_| request.clone());
        if let Some(start) = start {
            list_targets(
                &LeastCosts::new(walk, start.column()),
                &request.goal,
                start.node,
                search,
            )?;
            search.many.has_rivals = false;
            work += start_on_targets(&walk, request, FEW_TARGETS, search);
        } else {
            search.start(request.clone());
            search.fast.wants_first_leg = effort.wants_first_leg;
        }
        let (outcome, more) = self.resume_route(effort.budget, search, route)?;
        Ok((outcome, work + more))
    }

    /// Resumes [`find_route_to_many`](Self::find_route_to_many) for at most about `budget` work.
    pub(crate) fn resume_route(
        &self,
        budget: u64,
        search: &mut Search,
        route: &mut Route,
    ) -> Result<(Outcome, u64)> {
        let mut work = 0;
        loop {
            (search.closest.work, search.fast.terminals.expansions) = (0, 0);
            let outcome =
                self.advance(search, (budget.saturating_sub(work) / TERMINAL_WORK).max(1), route)?;
            work += SEARCH_WORK + search.work() + search.closest.work;
            work += search.fast.terminals.expansions * (TERMINAL_WORK - 1);
            let ManyTargets { request, targets, count, has_rivals, has_every_island } =
                &mut search.many;
            let Some(whole) = request.clone().filter(|_| outcome != Outcome::OutOfBudget) else {
                return Ok((outcome, work));
            };
            let (walk, limit) = (self.walk(whole.walker)?, route.cost() * WORTHWHILE_SHARE);
            let next_count = if outcome == Outcome::Found {
                let rivals = targets.iter().filter(|&&(least, _)| least < limit).count();
                if std::mem::replace(has_rivals, true) || rivals <= *count {
                    let costs = LeastCosts::new(walk, route.places()[0].column());
                    let may_be_beaten = is_unloaded_below(&costs, &whole.goal, limit)?;
                    return Ok((if may_be_beaten { Outcome::NotLoaded } else { outcome }, work));
                }
                rivals
            } else if *count < targets.len() {
                *has_rivals = false;
                *count * FEW_TARGETS
            } else if *has_every_island && outcome != Outcome::GoalBlocked {
                return Ok((outcome, work));
            } else {
                // Only a search for the whole goal gives the right kind of failure.
                *request = None;
                work += whole.goal.listing_work(&self.grid());
                search.start(whole);
                continue;
            };
            work += start_on_targets(&walk, &whole, next_count, search);
        }
    }
}

/// Starts a search for the `count` most promising targets, and gives the work of joining them.
fn start_on_targets(walk: &Walk<'_>, whole: &Request, count: usize, search: &mut Search) -> u64 {
    let ManyTargets { targets, .. } = &mut search.many;
    if count < targets.len() {
        targets.select_nth_unstable_by_key(count, promise);
    }
    let mut chosen = Vec::from_iter(targets.iter().take(count).copied());
    thin(walk, &mut chosen, UNTHINNED_PLACES);
    search.many.count = count;
    let goal = Goal::nearest(chosen.iter().map(|&(_, place)| place));
    search.start(Request { goal, ..whole.clone() });
    chosen.len() as u64 * TARGET_WORK
}

fn promise(&(least, place): &(f64, Place)) -> (u64, Place) {
    (least.to_bits(), place)
}

/// Sorts targets, and drops those that have a better one near them, except for the first `spared`.
fn thin(walk: &Walk<'_>, targets: &mut Vec<(f64, Place)>, spared: usize) {
    targets.sort_unstable_by_key(promise);
    if targets.len() <= spared {
        return;
    }
    let (mut squares, mut ranks) = (FastSet::default(), 0..);
    targets.retain(|&(_, place)| {
        let is_spared = ranks.next() < Some(spared);
        walk.locate(place).found().filter(|at| !walk.word(at).is_sealed()).is_some_and(|at| {
            let component = (at.node.region, at.cluster.components.of(at.node.spot.slot));
            squares.insert((place.x >> THINNING_BITS, place.z >> THINNING_BITS, component))
        }) || is_spared
    });
}

/// Fills `search.many.targets`. The places of a list are looked up only when they are searched for.
fn list_targets(
    costs: &LeastCosts<'_>,
    goal: &Goal,
    start: Node,
    search: &mut Search,
) -> Result<()> {
    let (walk, listed) = (&costs.walk, &mut search.many.targets);
    let with_cost = |place: Place| (costs.to(place.column()), place);
    listed.clear();
    search.many.has_every_island = false;
    if !goal.kind.is_around() && goal.snap.is_done() {
        listed.extend(goal.places().iter().copied().map(with_cost));
        return Ok(());
    }
    search.targets.gather(walk, goal, start)?;
    listed.extend(search.targets.nodes.iter().map(|&node| with_cost(walk.place(node))));
    if goal.kind.is_around() && listed.len() > 1 {
        thin(walk, listed, 0);
        search.many.has_every_island = walk.is_repaired && search.targets.missing.is_empty();
    }
    Ok(())
}

/// Whether a target in a region that is not loaded could cost less than `limit`.
fn is_unloaded_below(costs: &LeastCosts<'_>, goal: &Goal, limit: f64) -> Result<bool> {
    let (tables, grid) = (costs.walk.tables, costs.walk.view.grid());
    let is_unloaded = |key| matches!(tables.slot_of(key), Lookup::Unloaded(_));
    let bounds = match goal.kind {
        GoalKind::Within(_, range) => Some(ball(&grid, goal.center(&grid)?, range)?),
        GoalKind::Zone(..) => {
            ZoneTest::new(costs.walk, &goal.kind, goal.center(&grid)?)?.map(|zone| zone.bounds)
        }
        _ => None,
    };
    if let Some(mut keys) = bounds.map(|bounds| bounds.regions(&grid)) {
        return Ok(keys.any(|key| is_unloaded(key) && costs.to_region(key) < limit));
    }
    for location in goal.locations() {
        let cell = location.cell(&grid)?;
        if costs.to(cell.column()) < limit && is_unloaded(grid.region_of(cell)) {
            return Ok(true);
        }
    }
    Ok(false)
}
