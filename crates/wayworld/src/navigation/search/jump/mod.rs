//! Exact search with tables: A* over jump points (Harabor and Grastien, 2011), with the ALT
//! heuristic. `tables::exact` describes both tables.
//!
//! Only nodes at which a shortest route may turn enter the open list. The exits worth taking from a
//! node depend on the direction of arrival, so each keeps the union over all its cheapest paths,
//! and is expanded again if that grows. Like `astar`, it uses the bucket queue and not
//! `base::best_first`, because a binary heap measures slower.

mod scan;

use self::scan::{JumpPath, Leg, Scanner, Successor, exact_tables};
use super::pages::Pages;
use super::path::{NodePath, PathStep, push_link};
use super::problem::Problem;
use super::straight::run_along;
use super::walk::Walk;
use crate::base::space::{Column, Direction, RegionKey};
use crate::navigation::graph::STACKS;
use crate::navigation::tables::{
    ALL_DIRECTIONS, BucketQueue, Cost, Lookup, Node, NodeAltHeuristic, with_avx2,
};

const UNSEEN: u32 = u32::MAX;

/// A jump point that the search has reached.
#[derive(Clone, Copy, Debug)]
struct JumpPoint {
    cost: Cost,
    /// The heuristic.
    bound: Cost,
    via: JumpPath,
    node: Node,
    column: Column,
    /// The exits worth taking after any of the cheapest paths here.
    successors: u16,
    /// The `successors` that have yet to be taken.
    pending: u16,
}

#[derive(Debug, Default)]
pub(super) struct JumpSearch {
    pages: Pages<STACKS>,
    /// For each slot of each page, its index in `points`, or [`UNSEEN`].
    numbers: Vec<u32>,
    points: Vec<JumpPoint>,
    scanner: Scanner,
    queue: BucketQueue,
    alt: Option<NodeAltHeuristic>,
    /// The cost of the best route so far.
    cost_limit: Cost,
    /// The last jump point of the best route.
    found: Option<u32>,
    chain: Vec<u32>,
}

impl JumpSearch {
    /// The profile must have the tables of exact search, and the start must not be a target.
    pub(super) fn begin(&mut self, problem: Problem<'_>, node: Node) {
        self.pages.clear();
        self.numbers.clear();
        self.points.clear();
        self.scanner.unloaded.clear();
        self.queue.reset(problem.walk.rules.least_step());
        (self.cost_limit, self.found) = (Cost::MAX, None);
        let landmarks = |node: &Node| problem.walk.tables.region(node.region).node_landmarks();
        let alt = |node: &Node| Some(NodeAltHeuristic::of(landmarks(node)?, node.spot));
        let mut alts = problem.targets.iter().map(alt);
        let first = alts.next().flatten();
        self.alt = first.and_then(|first| alts.try_fold(first, |all, own| all.union(own?)));
        let (column, via) = (problem.walk.column(node), JumpPath::starting_at(UNSEEN));
        self.relax(problem, Successor { node, column, cost: 0, successors: ALL_DIRECTIONS, via });
    }

    /// Expands at most `budget` nodes, and says whether the search is over.
    pub(super) fn run(&mut self, problem: Problem<'_>, budget: &mut u64) -> bool {
        with_avx2(
            #[inline(always)]
            || self.advance(problem, budget),
        )
    }

    #[inline(always)]
    fn advance(&mut self, problem: Problem<'_>, budget: &mut u64) -> bool {
        while *budget > 0 {
            let first = self.queue.pop().filter(|_| self.queue.floor() < self.cost_limit);
            let Some((cost, node)) = first else { return true };
            *budget -= u64::from(self.expand(problem, node, cost));
            for at in 0..self.scanner.found.len() {
                self.relax(problem, self.scanner.found[at]);
            }
            self.scanner.found.clear();
        }
        false
    }

    /// False if this entry of the open list is stale.
    #[inline(always)]
    fn expand(&mut self, problem: Problem<'_>, node: Node, cost: Cost) -> bool {
        let number = self.numbers[self.pages.index_of(node)];
        let point = &mut self.points[number as usize];
        let estimate = cost.saturating_add(point.bound);
        if cost != point.cost || point.pending == 0 || estimate >= self.cost_limit {
            return false;
        }
        let (column, may_have_links) = (point.column, point.successors == ALL_DIRECTIONS);
        let (successors, via) = (std::mem::take(&mut point.pending), JumpPath::starting_at(number));
        self.scanner.scan(problem, Successor { node, column, cost, successors, via });
        if may_have_links {
            self.take_links(problem, number, node, cost);
        }
        true
    }

    /// Replaces `path` with the best route, or empties it if there is none. `None` if a step of
    /// the route has been blocked since the jumps were built.
    pub(super) fn trace(&mut self, walk: &Walk<'_>, path: &mut NodePath) -> Option<()> {
        let before =
            |&number: &u32| Some(self.points[number as usize].via.from).filter(|&n| n != UNSEEN);
        self.chain.clear();
        self.chain.extend(std::iter::successors(self.found, before));
        path.clear();
        let Some(first) = self.chain.pop() else { return Some(()) };
        let mut node = self.points[first as usize].node;
        path.push(PathStep::start(node));
        while let Some(number) = self.chain.pop() {
            let JumpPoint { via, node: end, .. } = self.points[number as usize];
            let legs = [via.long, via.short];
            if legs.iter().all(|leg| leg.steps == 0) {
                push_link(walk, path, &mut walk.at(node), walk.place(end))?;
            }
            for Leg { direction, steps } in legs.into_iter().filter(|leg| leg.steps > 0) {
                node = run_along(walk, path, node, Direction(direction), steps.into())?;
            }
            node = end;
        }
        Some(())
    }

    /// The unloaded regions through which a cheaper route might run, the most promising first.
    pub(super) fn missing(&mut self) -> impl Iterator<Item = RegionKey> {
        self.scanner.unloaded.cheaper_than(self.cost_limit)
    }

    #[cold]
    fn take_links(&mut self, problem: Problem<'_>, from: u32, node: Node, cost: Cost) {
        if !problem.walk.word(&problem.walk.at(node)).has_link() {
            return;
        }
        let (successors, via) = (ALL_DIRECTIONS, JumpPath::starting_at(from));
        for (end, cost) in problem.links(node, cost) {
            match end {
                Lookup::Found(to) => {
                    let (node, column) = (to.node, to.column());
                    self.scanner.found.push(Successor { node, column, cost, successors, via });
                }
                Lookup::Unloaded(key) => self.scanner.unloaded.add(key, cost),
                Lookup::Nothing => {}
            }
        }
    }

    /// Takes a path to a jump point if it is cheaper than the best so far, or as cheap with new
    /// successors.
    #[inline(always)]
    fn relax(&mut self, problem: Problem<'_>, found: Successor) {
        let Successor { node, column, cost, successors, via } = found;
        let (walk, spot) = (problem.walk, node.spot);
        let page = self.pages.get(node.region, spot.stack.get()).unwrap_or_else(|| {
            let region = walk.tables.region(node.region);
            let builder = &mut self.scanner.builder;
            let slots =
                exact_tables(region).jumps(&region.live, walk.rules, spot.stack, builder).slots;
            let page = self.pages.add(node.region, spot.stack.get(), slots.into());
            self.numbers.resize(self.pages.len(), UNSEEN);
            page
        });
        let number = &mut self.numbers[page + usize::from(spot.slot)];
        if *number == UNSEEN {
            let alt = self.alt.as_ref().zip(walk.tables.region(node.region).node_landmarks());
            let by_landmarks = alt.map_or(0, |(alt, all)| alt.lower_bound(walk.rules, all, spot));
            let (cost, bound) = (Cost::MAX, problem.estimate(column).max(by_landmarks));
            *number = self.points.len() as u32;
            let point = JumpPoint { cost, bound, via, node, column, successors: 0, pending: 0 };
            self.points.push(point);
        }
        let point = &mut self.points[*number as usize];
        if cost < point.cost {
            (point.cost, point.via, point.successors, point.pending) = (cost, via, 0, 0);
            if cost < self.cost_limit && problem.is_target(node) {
                (self.cost_limit, self.found) = (cost, Some(*number));
            }
        }
        let (fresh, estimate) = (successors & !point.successors, cost.saturating_add(point.bound));
        if cost == point.cost && fresh != 0 && estimate < self.cost_limit {
            if point.pending == 0 {
                self.queue.push(estimate, cost, node);
            }
            (point.successors, point.pending) = (point.successors | fresh, point.pending | fresh);
        }
    }
}
