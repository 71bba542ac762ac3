//! The fast search: hierarchical path-finding in the manner of HPA* (see `tables`).
//!
//! 1. Connect the start and the targets to the portals of their clusters (`connections`).
//! 2. If they share a district or a cluster, look for a route that stays inside it.
//! 3. Search over terminals for a cheaper one (`terminal_search`), with help from `gaps` on steep
//!    ground.
//! 4. Expand the result into steps (`unpack`) and straighten it (`smooth`).
//!
//! The route is always legal, and usually within 2% of the cheapest.

use super::astar::AStar;
use super::connections::{Connection, Connections};
use super::gaps::{GAP_BUDGET, GapFloods};
use super::heuristic::NO_HEURISTIC;
use super::path::{NodePath, PathStep, total_cost};
use super::portal_search::PortalSearch;
use super::problem::Problem;
use super::smooth::smooth;
use super::terminal_search::{HEURISTIC_WEIGHT, RouteTerminal, SearchStatus, TerminalSearch};
use super::unpack::Unpacker;
use super::walk::{Cursor, Walk};
use crate::navigation::graph::Spot;
use crate::navigation::tables::{Cost, Node};

/// A route that costs up to this many cheapest steps is also searched for node by node, since a
/// detour through portals can add much to so short a route.
const SHORT_ROUTE_STEPS: Cost = 44;
/// The nodes that such a search may expand.
const SHORT_ROUTE_BUDGET: u64 = 1024;
/// How often the search over terminals may start again from beyond a gap.
const MAX_ESCAPES: u32 = 4;
/// A first leg ends at a terminal that is at least this far away.
const FIRST_LEG_CELLS: f64 = 32.0;

#[derive(Debug, Default)]
pub(super) struct FastSearch {
    /// Whether the route may end after its first few terminals, and whether it does.
    pub wants_first_leg: bool,
    pub is_first_leg: bool,
    pub terminals: TerminalSearch,
    connections: Connections,
    portals: PortalSearch,
    /// The path from the start to the node that is connected to the hierarchy. Except on steep
    /// ground, that is the start itself.
    prefix: NodePath,
    /// The same for the only target, or empty if the target itself is connected.
    suffix: NodePath,
    /// The path from a terminal to the target, if the search over terminals was ended there.
    bridge: NodePath,
    /// How often `prefix` has been extended across a gap.
    escapes: u32,
    gaps: GapFloods,
    /// For the small searches that look for a route without portals.
    astar: AStar,
    chain: Vec<RouteTerminal>,
    unpacker: Unpacker,
    spare: NodePath,
}

impl FastSearch {
    /// Starts a search. Here and in `run` and `finish`, `path` holds the best route so far, if any.
    pub(super) fn begin(&mut self, problem: Problem<'_>, start: Node, path: &mut NodePath) {
        let Problem { walk, targets, .. } = problem;
        self.prefix.clear();
        self.prefix.push(PathStep::start(start));
        self.suffix.clear();
        self.escapes = 0;
        if let Some(served) = self.gaps.approach(walk, start, true) {
            self.gaps.astar.trace(served, &mut self.prefix);
        }
        if let &[target] = targets
            && let Some(served) = self.gaps.approach(walk, target, false)
        {
            self.gaps.astar.trace_backward_search(served, &mut self.suffix);
        }
        self.connect(problem, path);
    }

    /// Begins the search between the end of `prefix` and the start of `suffix`. It first looks for
    /// a route that passes no terminal, which the search over terminals then has to beat.
    fn connect(&mut self, problem: Problem<'_>, path: &mut NodePath) {
        let (walk, from) = (problem.walk, self.entry());
        let exit = self.suffix.first().map(|first| [first.node]);
        let ends = exit.as_ref().map_or(problem.targets, |exit| exit);
        path.clear();
        self.connections.find(walk, from, ends);
        if let Some(end) = self.portals.run(problem, &self.connections)
            && self.unpacker.by_vertices(walk, from, end, &self.portals.vertices, path).is_none()
        {
            path.clear();
        }
        let best = |path: &NodePath| (!path.is_empty()).then(|| total_cost(path));
        if ends.iter().any(|end| end.shares_stack(from)) {
            // The heuristic is for the true targets, so it can't guide a search for the exit.
            let heuristic = if exit.is_some() { &NO_HEURISTIC } else { problem.heuristic };
            let inside = Problem { walk, heuristic, targets: ends };
            self.astar.run_in_stack(inside, from, best(path).unwrap_or(Cost::MAX));
            self.astar.trace_best(path);
        }
        let cost_limit = best(path).map_or(f32::INFINITY, |cost| walk.rules.approx_cells(cost));
        let least = walk.rules.approx_cells(problem.estimate(walk.column(from)));
        match cost_limit > HEURISTIC_WEIGHT * least {
            true => self.terminals.begin(problem, &self.connections, cost_limit),
            false => self.terminals.clear(),
        }
    }

    /// Expands at most `budget` terminals, and says whether the search over them has ended.
    pub(super) fn run(
        &mut self,
        problem: Problem<'_>,
        path: &mut NodePath,
        budget: &mut u64,
    ) -> bool {
        loop {
            self.gaps.charge(budget);
            match self.terminals.run(problem, budget) {
                SearchStatus::Paused => return false,
                SearchStatus::Stalled => self.bridge_to_target(problem),
                SearchStatus::Ended if self.terminals.has_route() || !path.is_empty() => {
                    return true;
                }
                SearchStatus::Ended if self.escape(problem.walk) => self.connect(problem, path),
                SearchStatus::Ended => {
                    self.bridge_to_target(problem);
                    self.gaps.charge(budget);
                    return true;
                }
            }
        }
    }

    /// Completes the path once the search over terminals has ended. False if there is none, because
    /// the tables are behind a change or the only route uses a crossing that has no gate.
    pub(super) fn finish(&mut self, problem: Problem<'_>, path: &mut NodePath) -> bool {
        let Problem { walk, targets, .. } = problem;
        if let Some(mut ends) = self.terminals.chain(&self.connections, &mut self.chain) {
            if self.wants_first_leg
                && let Some(end) = cut_to_first_leg(walk, ends.first.end, &mut self.chain)
            {
                (ends.last, self.is_first_leg) = (Some(end), true);
                self.suffix.clear();
            }
            if self.unpacker.by_terminals(walk, ends, &self.chain, path).is_none() {
                return false;
            }
            if ends.last.is_none() {
                self.suffix.clone_from(&self.bridge);
            }
        }
        if path.is_empty() {
            return false;
        }
        if self.prefix.len() > 1 {
            path.splice(..1, self.prefix.iter().copied());
        }
        path.extend(self.suffix.iter().skip(1));
        if targets.len() > 1 || self.prefix.len() > 1 || !self.suffix.is_empty() {
            // The path may pass a target before its end.
            let met = path.iter().position(|entry| problem.is_target(entry.node));
            path.truncate(met.map_or(usize::MAX, |at| at + 1));
        }
        smooth(walk, path, &mut self.spare);
        let (cost, least) = (total_cost(path), problem.estimate(walk.column(path[0].node)));
        if cost <= SHORT_ROUTE_STEPS * walk.rules.least_step() && cost > least + least / 12 {
            // Asking for a clear gain keeps the search narrow.
            self.astar.begin(problem, &[path[0].node], cost - cost / 16);
            self.astar.run(problem, &mut { SHORT_ROUTE_BUDGET });
            self.astar.trace_best(path);
        }
        true
    }

    /// If the search over terminals has died out near the start, extends `prefix` to the nearest
    /// terminal of the same island that it didn't reach.
    fn escape(&mut self, walk: &Walk<'_>) -> bool {
        self.escapes += 1;
        if self.escapes > MAX_ESCAPES || !self.terminals.is_small() {
            return false;
        }
        let island = walk.island(&walk.at(self.entry()));
        let nearest = self.gaps.flood(walk, self.entry(), true, GAP_BUDGET, |at| {
            at.region.live.terminal_at(at.node.spot).is_some()
                && self.terminals.reached_at(walk, at.node).is_none()
                && walk.island(at) == island
        });
        let Some(node) = nearest else { return false };
        self.gaps.astar.trace(node, &mut self.spare);
        self.prefix.extend(&self.spare[1..]);
        true
    }

    /// Ends the search over terminals at the nearest one that has a path to the only target.
    fn bridge_to_target(&mut self, Problem { walk, targets, .. }: Problem<'_>) {
        let is_reached = |at: &Cursor<'_>| self.terminals.reached_at(walk, at.node).is_some();
        if let &[target] = targets
            && let Some(node) = self.gaps.flood(walk, target, false, GAP_BUDGET, is_reached)
            && let Some(terminal) = self.terminals.reached_at(walk, node)
            && let Some(rest) = self.gaps.astar.cost(node)
        {
            self.gaps.astar.trace_backward_search(node, &mut self.bridge);
            self.terminals.end_at(terminal, walk.rules.approx_cells(rest));
        }
    }

    /// The last node of `prefix`.
    fn entry(&self) -> Node {
        self.prefix[self.prefix.len() - 1].node
    }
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
