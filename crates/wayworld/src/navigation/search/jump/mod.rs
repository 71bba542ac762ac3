//! Exact search over jumps, guided by landmarks.

mod scan;

use super::aim::Aim;
use super::frontier::Frontier;
use super::pages::Pages;
use super::trail::{Stride, Trail};
use super::walk::Walk;
use crate::base::space::{Column, Direction, RegionKey};
use crate::navigation::graph::STACKS;
use crate::navigation::tables::{
    Cost, EVERY_WAY, ExactTables, JumpBuilder, Lookup, Node, NodeBearing, Queue, RegionTables,
    vectorised,
};

const UNSEEN: u32 = u32::MAX;

/// So many steps in one direction.
#[derive(Clone, Copy, Debug, Default)]
struct Leg {
    direction: u8,
    steps: u8,
}

/// The way from a visit to a later one. It has no steps if it is a link.
#[derive(Clone, Copy, Debug)]
struct Way {
    from: u32,
    legs: [Leg; 2],
}

/// A node at which the search has stopped.
#[derive(Clone, Copy, Debug)]
struct Visit {
    cost: Cost,
    bound: Cost,
    way: Way,
    node: Node,
    column: Column,
    /// The exits worth taking after any of the cheapest ways here, and those yet to be taken.
    onward: u16,
    pending: u16,
}

/// A way to a node, and the exits worth taking after it.
#[derive(Clone, Copy, Debug)]
struct Offer {
    node: Node,
    column: Column,
    cost: Cost,
    onward: u16,
    way: Way,
}

/// What a search is for.
#[derive(Clone, Copy)]
pub(super) struct Quest<'a, 'b> {
    pub walk: &'b Walk<'a>,
    pub aim: &'b Aim,
    /// Sorted.
    pub targets: &'b [Node],
}

#[derive(Debug, Default)]
pub(super) struct Jumper {
    pages: Pages<STACKS>,
    /// For each slot of each page, its visit.
    numbers: Vec<u32>,
    visits: Vec<Visit>,
    offers: Vec<Offer>,
    queue: Queue,
    bearing: Option<NodeBearing>,
    /// The cost of the best route so far, and its last visit.
    below: Cost,
    found: Option<u32>,
    frontier: Frontier,
    builder: JumpBuilder,
    chain: Vec<u32>,
}

impl Jumper {
    /// The profile must have the tables of exact search, and the start must not be a target.
    pub(super) fn begin(&mut self, quest: Quest<'_, '_>, start: Node) {
        self.pages.clear();
        self.numbers.clear();
        self.visits.clear();
        self.frontier.clear();
        self.queue.reset(quest.walk.rules.least_step());
        (self.below, self.found) = (Cost::MAX, None);
        let mut bearings = (quest.targets.iter())
            .map(|node| NodeBearing::of(quest.walk.tables.region(node.region), node.spot));
        let first = bearings.next().flatten();
        self.bearing = first.and_then(|first| bearings.try_fold(first, |all, own| all.union(own?)));
        let way = Way { from: UNSEEN, legs: Default::default() };
        self.weigh(
            quest,
            Offer {
                node: start,
                column: quest.walk.column(start),
                cost: 0,
                onward: EVERY_WAY,
                way,
            },
        );
    }

    /// Expands at most `budget` nodes, and says whether the search is over.
    pub(super) fn run(&mut self, quest: Quest<'_, '_>, budget: &mut u64) -> bool {
        vectorised(
            #[inline(always)]
            || self.advance(quest, budget),
        )
    }

    #[inline(always)]
    fn advance(&mut self, quest: Quest<'_, '_>, budget: &mut u64) -> bool {
        while *budget > 0 {
            let first = self.queue.pop().filter(|_| self.queue.floor() < self.below);
            let Some((cost, node)) = first else { return true };
            *budget -= u64::from(self.expand(quest, node, cost));
            for at in 0..self.offers.len() {
                self.weigh(quest, self.offers[at]);
            }
            self.offers.clear();
        }
        false
    }

    /// False if that entry of the queue has been overtaken.
    #[inline(always)]
    fn expand(&mut self, quest: Quest<'_, '_>, node: Node, cost: Cost) -> bool {
        let page = self.pages.get(node.region, node.spot.stack.get()).unwrap_or_default();
        let number = self.numbers[page + usize::from(node.spot.slot)];
        let visit = &mut self.visits[number as usize];
        if cost != visit.cost
            || visit.pending == 0
            || cost.saturating_add(visit.bound) >= self.below
        {
            return false;
        }
        let taken = *visit;
        visit.pending = 0;
        self.scan(quest, number, taken);
        if taken.onward == EVERY_WAY {
            self.take_links(quest, number, node, cost);
        }
        true
    }

    /// Replaces `trail` with the best route, if there is one. `None` if a block has come since.
    pub(super) fn trace(&mut self, walk: &Walk<'_>, trail: &mut Trail) -> Option<()> {
        let before =
            |&number: &u32| Some(self.visits[number as usize].way.from).filter(|&n| n != UNSEEN);
        self.chain.clear();
        self.chain.extend(std::iter::successors(self.found, before));
        trail.clear();
        let Some(first) = self.chain.pop() else { return Some(()) };
        let mut node = self.visits[first as usize].node;
        trail.push(Stride::start(node));
        while let Some(number) = self.chain.pop() {
            let Visit { way: Way { legs, .. }, node: end, .. } = self.visits[number as usize];
            if legs.iter().all(|leg| leg.steps == 0) {
                walk.extend_by_link(trail, &mut walk.at(node), walk.place(end))?;
            }
            for Leg { direction, steps } in legs.into_iter().filter(|leg| leg.steps > 0) {
                node = walk.run_along(trail, node, Direction(direction), steps.into())?;
            }
            node = end;
        }
        Some(())
    }

    /// The unloaded regions through which a cheaper route might run, the most promising first.
    pub(super) fn missing(&mut self) -> impl Iterator<Item = RegionKey> {
        self.frontier.cheaper_than(self.below)
    }

    #[cold]
    fn take_links(&mut self, quest: Quest<'_, '_>, from: u32, node: Node, cost: Cost) {
        let (walk, at) = (quest.walk, quest.walk.at(node));
        if !walk.word(&at).has_link() {
            return;
        }
        for end in walk.links(at.place()) {
            match walk.take(end) {
                Lookup::Found((to, more)) => {
                    let way = Way { from, legs: Default::default() };
                    let (node, column, cost) = (to.node, to.column(), cost.saturating_add(more));
                    self.offers.push(Offer { node, column, cost, onward: EVERY_WAY, way });
                }
                Lookup::Unloaded(key) => {
                    let rest = quest.aim.bound(walk.rules, end.there.column());
                    let more = walk.rules.cost(end.link.cost()).saturating_add(rest);
                    self.frontier.add(key, cost.saturating_add(more));
                }
                Lookup::Nothing => {}
            }
        }
    }

    #[inline(always)]
    fn weigh(&mut self, quest: Quest<'_, '_>, Offer { node, column, cost, onward, way }: Offer) {
        let (Quest { walk, aim, targets }, spot) = (quest, node.spot);
        let page = self.pages.get(node.region, spot.stack.get()).unwrap_or_else(|| {
            let region = walk.tables.region(node.region);
            let slots =
                exact_tables(region).jumps(region, walk.rules, spot.stack, &mut self.builder).slots;
            let page = self.pages.add(node.region, spot.stack.get(), slots.into());
            self.numbers.resize(self.pages.len(), UNSEEN);
            page
        });
        let number = &mut self.numbers[page + usize::from(spot.slot)];
        if *number == UNSEEN {
            let by_marks = self.bearing.as_ref().and_then(|bearing| {
                Some(bearing.bound(
                    walk.rules,
                    bearing.marks_in(walk.tables.region(node.region))?,
                    spot,
                ))
            });
            let bound = aim.bound(walk.rules, column).max(by_marks.unwrap_or(0));
            *number = self.visits.len() as u32;
            self.visits.push(Visit {
                cost: Cost::MAX,
                bound,
                way,
                node,
                column,
                onward: 0,
                pending: 0,
            });
        }
        let visit = &mut self.visits[*number as usize];
        if cost < visit.cost {
            (visit.cost, visit.way, visit.onward, visit.pending) = (cost, way, 0, 0);
            if cost < self.below && targets.binary_search(&node).is_ok() {
                (self.below, self.found) = (cost, Some(*number));
            }
        }
        let (fresh, estimate) = (onward & !visit.onward, cost.saturating_add(visit.bound));
        if cost == visit.cost && fresh != 0 && estimate < self.below {
            if visit.pending == 0 {
                self.queue.push(estimate, cost, node);
            }
            (visit.onward, visit.pending) = (visit.onward | fresh, visit.pending | fresh);
        }
    }
}

#[inline(always)]
fn exact_tables(region: &RegionTables) -> &ExactTables {
    region.exact.as_ref().expect("every region of the profile has these tables")
}
