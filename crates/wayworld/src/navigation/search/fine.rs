//! A* over nodes.

use super::aim::Aim;
use super::frontier::Frontier;
use super::pages::Pages;
use super::trail::{Stride, Trail};
use super::walk::{Cursor, Walk};
use crate::base::space::{Direction, RegionKey};
use crate::navigation::graph::{CELLS, LinkEnd, STACKS};
use crate::navigation::tables::{Cost, Lookup, Node, Queue};

/// The move that reached a node: where it started, and its direction unless it was a link.
type Arrival = (Node, Option<Direction>);

/// How far a search may go.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    /// Only routes that cost less are looked for.
    pub below: Cost,
    /// Keep to the stack of the start.
    pub one_stack: bool,
}

impl Bounds {
    pub(super) const NONE: Self = Self { below: Cost::MAX, one_stack: false };

    pub(super) fn below(below: Cost) -> Self {
        Self { below, one_stack: false }
    }
}

#[derive(Debug, Default)]
pub(super) struct Fine {
    pages: Pages<STACKS>,
    costs: Vec<Cost>,
    /// Valid only where a cost has been set.
    arrivals: Vec<Arrival>,
    queue: Queue,
    start: Node,
    /// The cost of the best route so far, or the bound.
    below: Cost,
    one_stack: bool,
    pub found: Option<Node>,
    frontier: Frontier,
}

impl Fine {
    pub(super) fn begin(&mut self, walk: &Walk<'_>, bounds: Bounds) {
        self.pages.clear();
        self.costs.clear();
        self.frontier.clear();
        self.queue.reset(walk.rules.least_step());
        (self.below, self.one_stack, self.found) = (bounds.below, bounds.one_stack, None);
    }

    /// Adds a node to start from.
    pub(super) fn seed(&mut self, walk: &Walk<'_>, start: &Cursor<'_>, aim: &Aim) {
        self.start = start.node;
        self.offer(walk, aim, start, 0, (start.node, None));
    }

    /// Expands at most `budget` nodes, and says whether the search is over. `targets` is sorted.
    pub(super) fn run(
        &mut self,
        walk: &Walk<'_>,
        aim: &Aim,
        targets: &[Node],
        budget: &mut u64,
    ) -> bool {
        while *budget > 0 {
            let Some((at, cost)) = self.next(walk) else { return true };
            *budget -= 1;
            if targets.binary_search(&at.node).is_ok() {
                (self.below, self.found) = (cost, Some(at.node));
            } else {
                self.expand(walk, aim, &at, cost);
            }
        }
        false
    }

    /// The next node to expand, and its cost. Without an aim that cost is final, unless a link is nearly free.
    #[inline(always)]
    pub(super) fn next<'a>(&mut self, walk: &Walk<'a>) -> Option<(Cursor<'a>, Cost)> {
        loop {
            let (cost, node) = self.queue.pop().filter(|_| self.queue.floor() < self.below)?;
            if cost < self.below && Some(cost) == self.cost(node) {
                return Some((walk.at(node), cost));
            }
        }
    }

    #[inline(always)]
    pub(super) fn expand<'a>(&mut self, walk: &Walk<'a>, aim: &Aim, at: &Cursor<'a>, cost: Cost) {
        let word = walk.word(at);
        let mut exits = at.slot.exits() & !word.blocked();
        if !word.is_near_door() && !at.slot.is_sheeted() {
            exits = self.expand_within_sheet(walk, aim, at, cost, exits);
        }
        for direction in Direction::each(exits) {
            match walk.step_under(word, at, direction) {
                Lookup::Found((to, step)) => self.offer(
                    walk,
                    aim,
                    &to,
                    cost.saturating_add(step),
                    (at.node, Some(direction)),
                ),
                Lookup::Unloaded(key) => {
                    self.frontier.add(key, cost.saturating_add(aim.bound(walk.rules, at.column())))
                }
                Lookup::Nothing => {}
            }
        }
        if word.has_link() {
            self.expand_links(walk, aim, walk.at(at.node), cost);
        }
    }

    #[cold]
    fn expand_links(&mut self, walk: &Walk<'_>, aim: &Aim, at: Cursor<'_>, cost: Cost) {
        for end in walk.links(at.place()) {
            match walk.take(end) {
                Lookup::Found((to, step)) => {
                    self.offer(walk, aim, &to, cost.saturating_add(step), (at.node, None))
                }
                Lookup::Unloaded(key) => {
                    let rest = walk
                        .rules
                        .cost(end.link.cost())
                        .saturating_add(aim.bound(walk.rules, end.there.column()));
                    self.frontier.add(key, cost.saturating_add(rest));
                }
                Lookup::Nothing => {}
            }
        }
    }

    /// Offers the ends of those `exits` that stay in the stack, which are most, and gives the rest.
    #[inline(always)]
    fn expand_within_sheet(
        &mut self,
        walk: &Walk<'_>,
        aim: &Aim,
        at: &Cursor<'_>,
        cost: Cost,
        exits: u16,
    ) -> u16 {
        let page = self.pages.get(at.node.region, at.node.spot.stack.get()).unwrap_or_default();
        let (weight, inside) = (walk.weight(at), walk.moves.inside(at.slot.cell));
        // Most ends can't improve, and finding those that may without a branch is much quicker.
        let (costs, mut hopeful, mut rest) = (&self.costs[page..page + CELLS], 0, exits & !inside);
        for direction in Direction::each(exits & inside) {
            let known = costs[usize::from(walk.moves.get(at.slot.cell, direction).cell)];
            hopeful |=
                u16::from(cost.saturating_add(walk.rules.least(direction.is_long())) < known)
                    << direction.0;
        }
        for direction in Direction::each(hopeful) {
            let cell = walk.moves.get(at.slot.cell, direction).cell;
            let (index, to) = (page + usize::from(cell), at.at_slot(cell.into()));
            if to.slot.is_ghost() {
                rest |= direction.bit();
                continue;
            }
            let step = walk.rules.step(
                direction,
                [weight, walk.weight(&to)],
                to.slot.floor - at.slot.floor,
            );
            if cost.saturating_add(step) < self.costs[index] {
                self.improve(
                    index,
                    cost + step,
                    aim.bound(walk.rules, to.column()),
                    to.node,
                    (at.node, Some(direction)),
                );
            }
        }
        rest
    }

    /// Offers every node that has a move to `at`. Its arrival is then the move that it takes.
    pub(super) fn expand_backwards<'a>(
        &mut self,
        walk: &Walk<'a>,
        aim: &Aim,
        at: &Cursor<'a>,
        cost: Cost,
    ) {
        for back in walk.lattice().directions() {
            let forth = walk.lattice().opposite(back);
            walk.each_beside(at, back, |from| {
                let is_settled = || self.cost(from.node).is_some_and(|known| known <= cost);
                let has_exit = from.slot.exits() & forth.bit() != 0;
                if !from.slot.is_ghost() && (!has_exit || is_settled()) {
                    return;
                }
                let from =
                    walk.real(from).and_then(|from| Some((from, walk.step(&from, forth).found()?)));
                self.offer_back(walk, aim, from, cost, (at.node, Some(forth)));
            });
        }
        if walk.word(at).has_link() {
            for end in walk.links(at.place()).filter(|end| end.arrives()) {
                let far = LinkEnd { here: end.there, there: end.here, ..*end };
                let from =
                    walk.locate(far.here).and_then(|from| Some((from, walk.take(&far).found()?)));
                self.offer_back(walk, aim, from, cost, (at.node, None));
            }
        }
    }

    #[inline]
    fn offer_back(
        &mut self,
        walk: &Walk<'_>,
        aim: &Aim,
        from: Lookup<(Cursor<'_>, (Cursor<'_>, Cost))>,
        cost: Cost,
        arrival: Arrival,
    ) {
        match from {
            Lookup::Found((from, (end, step))) if end.node == arrival.0 => {
                self.offer(walk, aim, &from, cost.saturating_add(step), arrival)
            }
            Lookup::Unloaded(key) => self.frontier.add(key, cost),
            _ => {}
        }
    }

    #[inline(always)]
    fn offer(&mut self, walk: &Walk<'_>, aim: &Aim, to: &Cursor<'_>, cost: Cost, arrival: Arrival) {
        let Node { region, spot } = to.node;
        let page = match self.pages.get(region, spot.stack.get()) {
            Some(page) => page,
            None if self.one_stack && self.pages.len() > 0 => return,
            None => self.add_page(to.node, to.cluster.slots.len()),
        };
        let index = page + usize::from(spot.slot);
        if cost < self.costs[index] {
            self.improve(index, cost, aim.bound(walk.rules, to.column()), to.node, arrival);
        }
    }

    #[inline(always)]
    fn improve(&mut self, index: usize, cost: Cost, rest: Cost, node: Node, arrival: Arrival) {
        let estimate = cost.saturating_add(rest);
        if estimate < self.below {
            (self.costs[index], self.arrivals[index]) = (cost, arrival);
            self.queue.push(estimate, cost, node);
        }
    }

    #[inline]
    pub(super) fn cost(&self, node: Node) -> Option<Cost> {
        let page = self.pages.get(node.region, node.spot.stack.get())?;
        Some(self.costs[page + usize::from(node.spot.slot)]).filter(|&cost| cost != Cost::MAX)
    }

    /// How a node that has a cost was reached.
    pub(super) fn arrival(&self, node: Node) -> Arrival {
        let page = self.pages.get(node.region, node.spot.stack.get()).unwrap_or_default();
        self.arrivals[page + usize::from(node.spot.slot)]
    }

    /// Replaces `trail` with the way to a node that has a cost.
    pub(super) fn trace(&self, mut node: Node, trail: &mut Trail) {
        trail.clear();
        while node != self.start {
            let (before, direction) = self.arrival(node);
            let cost = self.cost(node).unwrap_or_default() - self.cost(before).unwrap_or_default();
            trail.push(Stride { cost, node, direction });
            node = before;
        }
        trail.push(Stride::start(node));
        trail.reverse();
    }

    /// After a search backwards, replaces `trail` with the way from a node that has a cost.
    pub(super) fn trace_onward(&self, mut node: Node, trail: &mut Trail) {
        trail.clear();
        trail.push(Stride::start(node));
        while node != self.start {
            let (next, direction) = self.arrival(node);
            let cost = self.cost(node).unwrap_or_default() - self.cost(next).unwrap_or_default();
            trail.push(Stride { cost, node: next, direction });
            node = next;
        }
    }

    /// The unloaded regions through which a cheaper route might run, the most promising first.
    pub(super) fn missing(&mut self) -> impl Iterator<Item = RegionKey> {
        self.frontier.cheaper_than(self.below)
    }

    #[cold]
    fn add_page(&mut self, node: Node, size: usize) -> usize {
        let page = self.pages.add(node.region, node.spot.stack.get(), size);
        self.costs.resize(self.pages.len(), Cost::MAX);
        self.arrivals.resize(self.arrivals.len().max(self.pages.len()), Arrival::default());
        page
    }
}
