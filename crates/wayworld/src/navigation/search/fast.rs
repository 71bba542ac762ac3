//! The fast search: hierarchical path-finding in the manner of HPA* (see `tables`).
//!
//! 1. Connect the start and the targets to the portals of their clusters (`connections`).
//! 2. If they share a district or a cluster, look for a route that stays inside it.
//! 3. Search over terminals for a cheaper one (`terminal_search`).
//! 4. Expand the result into steps (`unpack`) and straighten it (`smooth`).
//! 5. If the route is short and far above its lower bound, look for a better one node by node.
//!
//! Each door adds terminals. So where doors are many, stages 1 to 4 first run on the hierarchy that
//! has none, and their path is kept if it is cheap to mend (`mending`).
//!
//! The route is always legal, and usually within 2% of the cheapest. Each border that it crosses
//! adds a bounded detour to a gate, which matters only on a short route: hence the last stage.

use super::astar::AStar;
use super::connections::{Connection, Connections};
use super::mending::{Detours, Mender};
use super::path::{NodePath, total_cost};
use super::portal_search::PortalSearch;
use super::problem::Problem;
use super::smooth::smooth;
use super::terminal_search::{HEURISTIC_WEIGHT, RouteTerminal, TerminalSearch};
use super::unpack::Unpacker;
use super::walk::Walk;
use crate::navigation::graph::{Spot, Volume};
use crate::navigation::tables::{Cost, Node, Tier};

/// A route that costs no more than this many of the cheapest steps is also searched for node by
/// node, since a detour through portals can add much to so short a route.
const SHORT_ROUTE_STEPS: Cost = 44;
/// A first leg ends at a terminal that is at least this far away.
const FIRST_LEG_CELLS: f64 = 32.0;
/// A route of up to this many steps is searched for again if it may break the promise of 1.2 times
/// the cheapest plus 2 cells. To break it, a longer route would need a detour of 18 steps after
/// smoothing, and measured detours are under 16.
const CHECKED_ROUTE_STEPS: usize = 96;
/// The most nodes that the final search over the nodes may expand.
const CHECK_BUDGET: u64 = 4096;
/// A route over dear ground leaves that search enough cost to flood the cheap land far around, so
/// it may run out. It is then repeated within this many columns of the route's bounding box.
const NEAR_COLUMNS: i32 = 12;
const NEAR_CHECK_BUDGET: u64 = 2 * CHECK_BUDGET;
/// A route is over dear ground if its mean step costs more than this many of the cheapest.
const DEAR_STEP_RATIO: Cost = 3;
/// The base hierarchy is tried first in a region whose live one has this many times its terminals.
const CLUTTER_RATIO: usize = 3;
/// The live hierarchy must also have this many terminals beyond that ratio, since a few are quick
/// to search.
const MIN_CLUTTER: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
enum Stage {
    Base,
    #[default]
    Live,
    /// The search over the nodes, which may expand this many more.
    Check(u64),
    /// The same, kept near the route.
    CheckNear(u64),
}

#[derive(Debug, Default)]
pub(super) struct FastSearch {
    /// Whether the route may end after its first few terminals, and whether it does.
    pub wants_first_leg: bool,
    pub is_first_leg: bool,
    stage: Stage,
    start: Node,
    mender: Mender,
    pub terminals: TerminalSearch,
    connections: Connections,
    portals: PortalSearch,
    /// For the small searches that look for a route without portals.
    astar: AStar,
    chain: Vec<RouteTerminal>,
    unpacker: Unpacker,
    spare: NodePath,
}

impl FastSearch {
    /// Starts a search. Here and in `run`, `path` holds the best route so far, if any.
    pub(super) fn begin(&mut self, problem: Problem<'_>, start: Node, path: &mut NodePath) {
        let (walk, region) = (problem.walk, problem.walk.tables.region(start.region));
        let [base, live] = [Tier::Base, Tier::Live].map(|tier| region.tier(tier).terminal_count);
        let is_cluttered = walk.is_repaired && live > CLUTTER_RATIO * base + MIN_CLUTTER;
        (self.start, self.stage) = (start, if is_cluttered { Stage::Base } else { Stage::Live });
        let walk = if is_cluttered { &walk.on_base() } else { walk };
        self.connect(Problem { walk, ..problem }, path);
    }

    /// Expands about `budget` terminals and nodes. Returns `None` if it has paused, and otherwise
    /// whether it found a route. It may find none if the tables are out of date.
    pub(super) fn run(
        &mut self,
        problem: Problem<'_>,
        path: &mut NodePath,
        budget: &mut u64,
    ) -> Option<bool> {
        loop {
            match self.stage {
                Stage::Base => {
                    let base = Problem { walk: &problem.walk.on_base(), ..problem };
                    self.terminals.run(base, budget).then_some(())?;
                    let is_mended = self.refine(base, path)
                        && self.mender.mend(problem.walk, path, Detours::SLIGHT);
                    *budget = budget.saturating_sub(std::mem::take(&mut self.mender.work));
                    if !is_mended {
                        self.stage = Stage::Live;
                        self.connect(problem, path);
                        continue;
                    }
                    end_at_first_target(problem, path);
                }
                Stage::Live => {
                    self.terminals.run(problem, budget).then_some(())?;
                    if !self.refine(problem, path) {
                        return Some(false);
                    }
                }
                Stage::Check(allowed) => {
                    let (granted, mut left) = (allowed.min(*budget), allowed.min(*budget));
                    let has_ended = self.astar.run(problem, &mut left);
                    *budget -= granted - left;
                    self.stage = Stage::Check(allowed - (granted - left));
                    (has_ended || granted == allowed).then_some(())?;
                    self.astar.trace_best(path);
                    if has_ended || self.astar.found.is_some() || !is_dear(problem.walk, path) {
                        return Some(true);
                    }
                    let cost = total_cost(path);
                    self.astar.begin(problem, &[self.start], cost - cost / 16);
                    self.stage = Stage::CheckNear(NEAR_CHECK_BUDGET);
                    continue;
                }
                Stage::CheckNear(allowed) => {
                    let (granted, mut left) = (allowed.min(*budget), allowed.min(*budget));
                    let near = surroundings(problem.walk, path);
                    let has_ended = self.astar.run_with_surcharge(problem, &mut left, |at| {
                        if near.contains(at.place()) { 0.0 } else { f64::INFINITY }
                    });
                    *budget -= granted - left;
                    self.stage = Stage::CheckNear(allowed - (granted - left));
                    (has_ended || granted == allowed).then_some(())?;
                    self.astar.trace_best(path);
                    return Some(true);
                }
            }
            let Some(cost_limit) = cost_to_beat(problem, path).filter(|_| !self.is_first_leg)
            else {
                return Some(true);
            };
            self.astar.begin(problem, &[self.start], cost_limit);
            self.stage = Stage::Check(CHECK_BUDGET);
        }
    }

    /// Begins the search over terminals. It first looks for a route that passes no terminal, whose
    /// cost becomes the one to beat.
    fn connect(&mut self, problem: Problem<'_>, path: &mut NodePath) {
        let (Problem { walk, targets, .. }, start) = (problem, self.start);
        path.clear();
        self.connections.find(walk, start, targets);
        if let Some(end) = self.portals.run(problem, &self.connections)
            && self.unpacker.by_vertices(walk, start, end, &self.portals.vertices, path).is_none()
        {
            path.clear();
        }
        let best = |path: &NodePath| (!path.is_empty()).then(|| total_cost(path));
        if targets.iter().any(|end| end.shares_stack(start)) {
            self.astar.run_in_stack(problem, start, best(path).unwrap_or(Cost::MAX));
            self.astar.trace_best(path);
        }
        let cost_limit = best(path).map_or(f32::INFINITY, |cost| walk.rules.approx_cells(cost));
        let least = walk.rules.approx_cells(problem.estimate(walk.column(start)));
        match cost_limit > HEURISTIC_WEIGHT * least {
            true => self.terminals.begin(problem, &self.connections, cost_limit),
            false => self.terminals.clear(),
        }
    }

    /// Completes the path once the search over terminals has ended. False if there is none.
    fn refine(&mut self, problem: Problem<'_>, path: &mut NodePath) -> bool {
        let walk = problem.walk;
        if let Some(mut ends) = self.terminals.chain(&self.connections, &mut self.chain) {
            // A path of the base hierarchy may meet a shut door after its first leg.
            if self.wants_first_leg
                && walk.tier == Tier::Live
                && let Some(end) = cut_to_first_leg(walk, ends.first.end, &mut self.chain)
            {
                (ends.last, self.is_first_leg) = (end, true);
            }
            if self.unpacker.by_terminals(walk, ends, &self.chain, path).is_none() {
                return false;
            }
        }
        if path.is_empty() {
            return false;
        }
        end_at_first_target(problem, path);
        smooth(walk, path, &mut self.spare);
        true
    }
}

/// A path to one of several targets may pass another on its way.
fn end_at_first_target(problem: Problem<'_>, path: &mut NodePath) {
    if problem.targets.len() > 1 {
        let met = path.iter().position(|entry| problem.is_target(entry.node));
        path.truncate(met.map_or(usize::MAX, |at| at + 1));
    }
}

/// The cost limit for the final search over the nodes, or `None` if the route needs no such check.
/// Requiring a clear gain keeps that search narrow.
fn cost_to_beat(problem: Problem<'_>, path: &NodePath) -> Option<Cost> {
    let (rules, cost) = (problem.walk.rules, total_cost(path));
    let least = problem.estimate(problem.walk.column(path[0].node));
    if cost <= SHORT_ROUTE_STEPS * rules.least_step() {
        return (cost > least + least / 12).then_some(cost - cost / 16);
    }
    let too_cheap = cost.saturating_sub(rules.cost(2.0)) / 6 * 5;
    (path.len() <= CHECKED_ROUTE_STEPS && least < too_cheap).then_some(too_cheap)
}

/// Whether a path is over dear ground, where a few steps out of the way to a gate cost much.
fn is_dear(walk: &Walk<'_>, path: &NodePath) -> bool {
    total_cost(path) / path.len() as Cost > DEAR_STEP_RATIO * walk.rules.least_step()
}

/// The columns around a path, at every height.
fn surroundings(walk: &Walk<'_>, path: &NodePath) -> Volume {
    let first = walk.column(path[0].node);
    let (mut min, mut max) = (first.at(0), first.at(0));
    for column in path.iter().map(|entry| walk.column(entry.node)) {
        (min.x, min.z) = (min.x.min(column.x), min.z.min(column.z));
        (max.x, max.z) = (max.x.max(column.x), max.z.max(column.z));
    }
    Volume::new(min, max).grown(NEAR_COLUMNS, i32::MAX)
}

/// Ends a chain at its first terminal that is far enough from `start`, if much is left after that.
/// Gives that terminal as a target.
fn cut_to_first_leg(
    walk: &Walk<'_>,
    start: Node,
    chain: &mut Vec<RouteTerminal>,
) -> Option<Connection> {
    let from = walk.column(start);
    let (at, end) = chain[..chain.len().saturating_sub(2)].iter().enumerate().find_map(
        |(at, RouteTerminal { id, .. })| {
            let district = &walk.tables.region(id.region).live.districts[id.district.get()];
            let vertex = usize::from(district.terminals[usize::from(id.terminal)].vertex);
            let spot = Spot {
                stack: district.vertices[vertex].stack,
                slot: district.vertices[vertex].slot,
            };
            let end = Node { region: id.region, spot };
            let is_far = walk.lattice().distance(from, walk.column(end)) >= FIRST_LEG_CELLS;
            is_far.then_some((at, Connection { end, vertex, cost: 0.0 }))
        },
    )?;
    chain.truncate(at + 1);
    Some(end)
}
