//! A* over nodes.

use super::aim::Aim;
use super::pages::Pages;
use super::queue::Queue;
use super::trail::{Stride, Trail};
use super::walk::{Cursor, Walk};
use crate::graph::STACKS;
use crate::space::{Direction, RegionKey};
use crate::tables::{Cost, Lookup, Node};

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
    /// The unloaded regions that the search ran into, each with the least that a route through
    /// it could cost.
    pub frontier: Vec<(Cost, RegionKey)>,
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
    #[inline]
    pub(super) fn next<'a>(&mut self, walk: &Walk<'a>) -> Option<(Cursor<'a>, Cost)> {
        loop {
            let (cost, node) = self.queue.pop().filter(|_| self.queue.floor() < self.below)?;
            if cost < self.below && Some(cost) == self.cost(node) {
                return Some((walk.at(node), cost));
            }
        }
    }

    #[inline]
    pub(super) fn expand<'a>(&mut self, walk: &Walk<'a>, aim: &Aim, at: &Cursor<'a>, cost: Cost) {
        let word = walk.word(at);
        for direction in Direction::each(at.slot.exits() & !word.blocked()) {
            match walk.step_under(word, at, direction) {
                Lookup::Found((to, step)) => self.offer(
                    walk,
                    aim,
                    &to,
                    cost.saturating_add(step),
                    (at.node, Some(direction)),
                ),
                Lookup::Unloaded(key) => {
                    self.stop_at(key, cost.saturating_add(aim.bound(walk.rules, at.column())))
                }
                Lookup::Nothing => {}
            }
        }
        if !word.has_link() {
            return;
        }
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
                    self.stop_at(key, cost.saturating_add(rest));
                }
                Lookup::Nothing => {}
            }
        }
    }

    #[inline(always)]
    pub(super) fn offer(
        &mut self,
        walk: &Walk<'_>,
        aim: &Aim,
        to: &Cursor<'_>,
        cost: Cost,
        arrival: Arrival,
    ) {
        let Node { region, spot } = to.node;
        let page = match self.pages.get(region, spot.stack.get()) {
            Some(page) => page,
            None if self.one_stack && self.pages.len() > 0 => return,
            None => self.add_page(to),
        };
        let index = page + usize::from(spot.slot);
        if cost < self.costs[index] {
            let estimate = cost.saturating_add(aim.bound(walk.rules, to.column()));
            if estimate < self.below {
                (self.costs[index], self.arrivals[index]) = (cost, arrival);
                self.queue.push(estimate, cost, to.node);
            }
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
    pub(super) fn trace(&self, walk: &Walk<'_>, mut node: Node, trail: &mut Trail) {
        trail.clear();
        while node != self.start {
            let (before, direction) = self.arrival(node);
            let cost = self.cost(node).unwrap_or_default() - self.cost(before).unwrap_or_default();
            trail.push(Stride::new(&walk.at(node), direction, cost));
            node = before;
        }
        trail.push(Stride::new(&walk.at(node), None, 0));
        trail.reverse();
    }

    /// The unloaded regions through which a cheaper route might run, the most promising first.
    pub(super) fn missing(&mut self) -> impl Iterator<Item = RegionKey> {
        self.frontier.sort_unstable();
        self.frontier.iter().filter(|entry| entry.0 < self.below).map(|entry| entry.1)
    }

    #[cold]
    fn add_page(&mut self, at: &Cursor<'_>) -> usize {
        let page = self.pages.add(at.node.region, at.node.spot.stack.get(), at.cluster.slots.len());
        self.costs.resize(self.pages.len(), Cost::MAX);
        self.arrivals.resize(self.arrivals.len().max(self.pages.len()), Arrival::default());
        page
    }

    #[cold]
    pub(super) fn stop_at(&mut self, key: RegionKey, estimate: Cost) {
        match self.frontier.iter_mut().find(|entry| entry.1 == key) {
            Some(entry) => entry.0 = entry.0.min(estimate),
            None => self.frontier.push((estimate, key)),
        }
    }
}
