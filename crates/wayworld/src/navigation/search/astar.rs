//! A* over nodes (Hart, Nilsson and Raphael, 1968). With no heuristic it is also the flood behind
//! flow fields and `within_cost`.
//!
//! It reads the nodes' live state, so it is correct even while the tables are out of date. Its open
//! list is a bucket queue, whose order is only approximate: a node is reopened if its cost
//! improves, and the search ends only when no bucket can beat the best route. It doesn't use
//! `base::best_first`, because a binary heap measures slower.

use super::pages::Pages;
use super::path::{NodePath, PathStep};
use super::problem::{Problem, UnloadedRegions};
use super::walk::{Cursor, Walk};
use crate::base::space::{Direction, RegionKey};
use crate::navigation::graph::{CELLS, STACKS};
use crate::navigation::tables::{BucketQueue, Cost, Lookup, Node};

/// The move that reached a node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Arrival {
    /// The previous node; in a backward search, the next. For a start it is the start itself.
    pub from: Node,
    /// `None` for a link.
    direction: Option<Direction>,
}

#[derive(Debug, Default)]
pub(super) struct AStar {
    /// Where each stack's nodes are in `costs` and `arrivals`.
    pages: Pages<STACKS>,
    costs: Vec<Cost>,
    /// Valid only where a cost has been set.
    arrivals: Vec<Arrival>,
    queue: BucketQueue,
    /// The cost of the best route so far. Before there is one, the cost to beat.
    cost_limit: Cost,
    /// The search stays inside the stack of its start.
    one_stack: bool,
    /// The target at which the best route ends.
    pub found: Option<Node>,
    unloaded: UnloadedRegions,
}

impl AStar {
    /// Starts a search from some nodes, for routes that cost less than `cost_limit`.
    pub(super) fn begin(&mut self, problem: Problem<'_>, starts: &[Node], cost_limit: Cost) {
        self.pages.clear();
        self.costs.clear();
        self.unloaded.clear();
        self.queue.reset(problem.walk.rules.least_step());
        (self.cost_limit, self.one_stack, self.found) = (cost_limit, false, None);
        for &from in starts {
            self.relax(problem, &problem.walk.at(from), 0, Arrival { from, direction: None });
        }
    }

    /// Runs a whole search that stays inside the stack of its start.
    pub(super) fn run_in_stack(&mut self, problem: Problem<'_>, start: Node, cost_limit: Cost) {
        self.begin(problem, &[start], cost_limit);
        self.one_stack = true;
        self.run(problem, &mut { u64::MAX });
    }

    /// Expands at most `budget` nodes, and says whether the search is over.
    pub(super) fn run(&mut self, problem: Problem<'_>, budget: &mut u64) -> bool {
        while *budget > 0 {
            let Some((at, cost)) = self.next(problem.walk) else { return true };
            *budget -= 1;
            if problem.is_target(at.node) {
                (self.cost_limit, self.found) = (cost, Some(at.node));
            } else {
                self.expand(problem, &at, cost);
            }
        }
        false
    }

    /// As [`run`](Self::run), with an extra cost in cells on each step: its length times the mean
    /// `surcharge` of its two nodes.
    pub(super) fn run_with_surcharge(
        &mut self,
        problem: Problem<'_>,
        budget: &mut u64,
        surcharge: impl Fn(&Cursor<'_>) -> f64,
    ) -> bool {
        let walk = problem.walk;
        while *budget > 0 {
            let Some((at, cost)) = self.next(walk) else { return true };
            *budget -= 1;
            if problem.is_target(at.node) {
                (self.cost_limit, self.found) = (cost, Some(at.node));
                continue;
            }
            let (here, word) = (surcharge(&at), walk.word(&at));
            for direction in Direction::each(at.slot.exits()) {
                match walk.step_under(word, &at, direction) {
                    Lookup::Found((to, step))
                        if self.cost(to.node).is_none_or(|known| cost + step < known) =>
                    {
                        let cells =
                            here.midpoint(surcharge(&to)) * walk.lattice().step_length(direction);
                        let more = if cells > 0.0 { walk.rules.cost(cells) } else { 0 };
                        let arrival = Arrival { from: at.node, direction: Some(direction) };
                        self.relax(problem, &to, (cost + step).saturating_add(more), arrival);
                    }
                    Lookup::Unloaded(key) => {
                        self.unloaded.add(key, cost.saturating_add(problem.estimate(at.column())))
                    }
                    _ => {}
                }
            }
            if word.has_link() {
                self.expand_links(problem, at.node, cost);
            }
        }
        false
    }

    /// The next node to expand, and its cost. With no heuristic that cost is final, unless a link
    /// costs almost nothing.
    #[inline(always)]
    pub(super) fn next<'a>(&mut self, walk: &Walk<'a>) -> Option<(Cursor<'a>, Cost)> {
        loop {
            let (cost, node) = self.queue.pop().filter(|_| self.queue.floor() < self.cost_limit)?;
            if cost < self.cost_limit && Some(cost) == self.cost(node) {
                return Some((walk.at(node), cost));
            }
        }
    }

    #[inline(always)]
    pub(super) fn expand<'a>(&mut self, problem: Problem<'a>, at: &Cursor<'a>, cost: Cost) {
        let (walk, word) = (problem.walk, problem.walk.word(at));
        let mut exits = at.slot.exits() & !word.blocked();
        if !word.is_near_door() && !at.slot.is_sheeted() {
            exits = self.expand_top_floor(problem, at, cost, exits);
        }
        for direction in Direction::each(exits) {
            let arrival = Arrival { from: at.node, direction: Some(direction) };
            match walk.step_under(word, at, direction) {
                Lookup::Found((to, step)) => {
                    self.relax(problem, &to, cost.saturating_add(step), arrival)
                }
                Lookup::Unloaded(key) => {
                    self.unloaded.add(key, cost.saturating_add(problem.estimate(at.column())))
                }
                Lookup::Nothing => {}
            }
        }
        if word.has_link() {
            self.expand_links(problem, at.node, cost);
        }
    }

    #[cold]
    fn expand_links(&mut self, problem: Problem<'_>, from: Node, cost: Cost) {
        for (end, cost) in problem.links(from, cost) {
            match end {
                Lookup::Found(to) => {
                    self.relax(problem, &to, cost, Arrival { from, direction: None })
                }
                Lookup::Unloaded(key) => self.unloaded.add(key, cost),
                Lookup::Nothing => {}
            }
        }
    }

    /// The fast path: relaxes those `exits` that end on the top floor of the same stack, which are
    /// most, and returns the rest.
    #[inline(always)]
    fn expand_top_floor(
        &mut self,
        problem: Problem<'_>,
        at: &Cursor<'_>,
        cost: Cost,
        exits: u16,
    ) -> u16 {
        let (walk, page) = (problem.walk, self.pages.index_of(at.node.at_slot(0)));
        let (weight, inside) = (walk.weight(at), walk.moves.inside(at.slot.cell));
        // Most neighbours can't be improved, and it is much quicker to find the others without a
        // branch.
        let (costs, mut improvable, mut rest) =
            (&self.costs[page..page + CELLS], 0, exits & !inside);
        for direction in Direction::each(exits & inside) {
            let known = costs[usize::from(walk.moves.get(at.slot.cell, direction).cell)];
            improvable |=
                u16::from(cost.saturating_add(walk.rules.least(direction.is_long())) < known)
                    << direction.0;
        }
        for direction in Direction::each(improvable) {
            let cell = walk.moves.get(at.slot.cell, direction).cell;
            let (index, to) = (page + usize::from(cell), at.at_slot(cell.into()));
            if to.slot.is_ghost() {
                rest |= direction.bit();
                continue;
            }
            let rise = to.slot.floor - at.slot.floor;
            let step = walk.rules.step(direction, [weight, walk.weight(&to)], rise);
            if cost.saturating_add(step) < self.costs[index] {
                let arrival = Arrival { from: at.node, direction: Some(direction) };
                self.improve(index, cost + step, problem.estimate(to.column()), to.node, arrival);
            }
        }
        rest
    }

    /// Relaxes every node that has a move to `at`, with no heuristic.
    pub(super) fn expand_backwards<'a>(&mut self, walk: &Walk<'a>, at: &Cursor<'a>, cost: Cost) {
        self.expand_backwards_if(walk, at, cost, |_| true);
    }

    /// As `expand_backwards`, for only the nodes that pass `allows`.
    pub(super) fn expand_backwards_if<'a>(
        &mut self,
        walk: &Walk<'a>,
        at: &Cursor<'a>,
        cost: Cost,
        mut allows: impl FnMut(&Cursor<'a>) -> bool,
    ) {
        for back in walk.lattice().directions() {
            let forth = walk.lattice().opposite(back);
            walk.each_beside(at, back, |from| {
                let is_settled = || self.cost(from.node).is_some_and(|known| known <= cost);
                let has_exit = from.slot.exits() & forth.bit() != 0;
                if !from.slot.is_ghost() && (!has_exit || is_settled()) {
                    return;
                }
                let with_step = |from| Some((from, walk.step(&from, forth).found()?));
                let from = walk.resolve_ghost(from).and_then(with_step);
                let arrival = Arrival { from: at.node, direction: Some(forth) };
                self.relax_backwards(walk, from, cost, arrival, &mut allows);
            });
        }
        if walk.word(at).has_link() {
            for end in walk.links(at.place()).filter(|end| end.arrives()) {
                let far = end.reversed();
                let with_link = |from| Some((from, walk.take_link(&far).found()?));
                let from = walk.locate(far.here).and_then(with_link);
                let arrival = Arrival { from: at.node, direction: None };
                self.relax_backwards(walk, from, cost, arrival, &mut allows);
            }
        }
    }

    /// `from` is a predecessor, with the end and cost of one of its moves. It is relaxed only if
    /// that move ends on the node being expanded.
    #[inline]
    fn relax_backwards<'a>(
        &mut self,
        walk: &Walk<'_>,
        from: Lookup<(Cursor<'a>, (Cursor<'_>, Cost))>,
        cost: Cost,
        arrival: Arrival,
        mut allows: impl FnMut(&Cursor<'a>) -> bool,
    ) {
        match from {
            Lookup::Found((from, (end, step))) if end.node == arrival.from && allows(&from) => {
                self.relax(Problem::flood(walk), &from, cost.saturating_add(step), arrival)
            }
            Lookup::Unloaded(key) => self.unloaded.add(key, cost),
            _ => {}
        }
    }

    #[inline(always)]
    fn relax(&mut self, problem: Problem<'_>, to: &Cursor<'_>, cost: Cost, arrival: Arrival) {
        let Node { region, spot } = to.node;
        let page = match self.pages.get(region, spot.stack.get()) {
            Some(page) => page,
            None if self.one_stack => return,
            None => self.add_page(to.node, to.cluster.slots.len()),
        };
        let index = page + usize::from(spot.slot);
        if cost < self.costs[index] {
            self.improve(index, cost, problem.estimate(to.column()), to.node, arrival);
        }
    }

    #[inline(always)]
    fn improve(&mut self, index: usize, cost: Cost, rest: Cost, node: Node, arrival: Arrival) {
        let estimate = cost.saturating_add(rest);
        if estimate < self.cost_limit {
            (self.costs[index], self.arrivals[index]) = (cost, arrival);
            self.queue.push(estimate, cost, node);
        }
    }

    #[inline]
    pub(super) fn cost(&self, node: Node) -> Option<Cost> {
        let page = self.pages.get(node.region, node.spot.stack.get())?;
        Some(self.costs[page + usize::from(node.spot.slot)]).filter(|&cost| cost != Cost::MAX)
    }

    /// The node must have been reached.
    pub(super) fn arrival(&self, node: Node) -> Arrival {
        self.arrivals[self.pages.index_of(node)]
    }

    /// Replaces `path` with the best route, if one has been found.
    pub(super) fn trace_best(&self, path: &mut NodePath) {
        self.found.inspect(|&end| self.trace(end, path));
    }

    /// Replaces `path` with the path to a node that has been reached.
    pub(super) fn trace(&self, mut node: Node, path: &mut NodePath) {
        path.clear();
        while let Some((before, step)) = self.last_move(node) {
            path.push(step);
            node = before;
        }
        path.push(PathStep::start(node));
        path.reverse();
    }

    /// The node from which the search reached this one, and that move. `None` for a start.
    fn last_move(&self, node: Node) -> Option<(Node, PathStep)> {
        let Arrival { from, direction } = self.arrival(node);
        let cost = self.costs[self.pages.index_of(node)] - self.costs[self.pages.index_of(from)];
        (from != node).then_some((from, PathStep { cost, node, direction }))
    }

    /// The unloaded regions through which a cheaper route might run, the most promising first.
    pub(super) fn missing(&mut self) -> impl Iterator<Item = RegionKey> {
        self.missing_under(Cost::MAX)
    }

    /// The unloaded regions through which a route might cost less than `cost` and the best so far.
    pub(super) fn missing_under(&mut self, cost: Cost) -> impl Iterator<Item = RegionKey> {
        self.unloaded.cheaper_than(self.cost_limit.min(cost))
    }

    #[cold]
    fn add_page(&mut self, node: Node, size: usize) -> usize {
        let page = self.pages.add(node.region, node.spot.stack.get(), size);
        self.costs.resize(self.pages.len(), Cost::MAX);
        self.arrivals.resize(self.arrivals.len().max(self.pages.len()), Arrival::default());
        page
    }
}
