//! A* over terminals.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::aim::Aim;
use super::pages::Pages;
use super::walk::Walk;
use crate::tables::{Bearing, DISTRICTS, District, DistrictIndex, Mark, Node};
use crate::tables::{TerminalId, Tier, block_of};

const NONE: u32 = u32::MAX;
/// Overstating the bound a little ends the ties of open ground, at far less than this in length.
const EAGERNESS: f32 = 1.01;

/// How a terminal was reached.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub id: TerminalId,
    /// The visit before it; none for a terminal that the start joins.
    parent: u32,
    /// Which of its parent's district's gates led to it; none for a way through a district.
    gate: u32,
    /// Negative until it is needed.
    bound: f32,
    /// The cost from here to the nearest target in the district, and that target's number.
    finish: f32,
    target: u32,
    closed: bool,
}

impl Visit {
    pub(super) fn gate(&self) -> Option<usize> {
        (self.gate != NONE).then_some(self.gate as usize)
    }
}

/// A district's page, with what relaxing its terminals needs.
struct Page<'a> {
    base: usize,
    district: &'a District,
    marks: &'a [Mark],
}

/// A portal of the start's cluster or of a target's, and the cost between the two.
#[derive(Clone, Copy, Debug)]
struct Join {
    /// None for the start.
    target: u32,
    vertex: usize,
    cost: f32,
}

#[derive(Debug, Default)]
pub(super) struct Coarse {
    pages: Pages<DISTRICTS>,
    costs: Vec<f32>,
    visits: Vec<Visit>,
    /// An estimate's bits, then the visit.
    open: BinaryHeap<Reverse<u64>>,
    bearing: Option<Bearing>,
    joins: Vec<Join>,
    /// For each terminal of the district that was joined last.
    reached: Vec<f32>,
    /// The cost of the best route so far, or the bound.
    below: f32,
    last: u32,
}

impl Coarse {
    /// Starts looking for a route that costs less than `below` cells.
    pub(super) fn begin(
        &mut self,
        walk: &Walk<'_>,
        aim: &Aim,
        start: Node,
        targets: &[Node],
        below: f32,
    ) {
        self.pages.clear();
        self.costs.clear();
        self.visits.clear();
        self.open.clear();
        self.joins.clear();
        (self.below, self.last, self.bearing) = (below, NONE, None);
        // A link between two blocks may have made their landmarks too long.
        let block = |place| block_of(walk.rules.grid.region_of(place));
        let mut trusted =
            walk.view.shortcuts.iter().all(|link| block(link.from()) == block(link.to()));
        let mut bearing = None::<Bearing>;
        for (target, &node) in (0..).zip(targets) {
            let base = self.join(walk, node, target).base;
            let joined =
                self.reached.iter().copied().enumerate().filter(|(_, cost)| cost.is_finite());
            for (terminal, cost) in joined.clone() {
                let visit = &mut self.visits[base + terminal];
                if cost < visit.finish {
                    (visit.finish, visit.target) = (cost, target);
                }
            }
            if trusted && joined.clone().next().is_some() {
                let own =
                    Bearing::of(walk.tables.region(node.region), walk.rules, node.spot, joined);
                bearing = own.and_then(|own| bearing.map_or(Some(own), |others| others.union(own)));
                trusted = bearing.is_some();
            }
        }
        self.bearing = bearing;
        let page = self.join(walk, start, NONE);
        for terminal in 0..self.reached.len() {
            if self.reached[terminal].is_finite() {
                self.improve(walk, aim, &page, terminal, self.reached[terminal], [NONE, NONE]);
            }
        }
    }

    /// Sets `reached` to the costs from the start to its district's terminals, or from them to a target.
    fn join<'a>(&mut self, walk: &Walk<'a>, node: Node, target: u32) -> Page<'a> {
        let (page, outward) =
            (self.page(walk, node.region, DistrictIndex::of(node.spot.stack).0), target == NONE);
        self.reached.clear();
        self.reached.resize(page.district.terminals.len(), f32::INFINITY);
        walk.at(node).cluster.join(walk.rules, node.spot.slot, outward, |portal, cost| {
            let vertex = page.district.vertex(node.spot.stack, portal);
            self.joins.push(Join { target, vertex, cost });
            let reached = &mut self.reached[page.district.vertices[vertex].group.range()];
            for (reached, far) in reached.iter_mut().zip(page.district.costs(vertex, outward)) {
                let cost = cost + far.get();
                *reached = if cost < *reached { cost } else { *reached };
            }
        });
        page
    }

    /// Expands at most `budget` terminals, and says whether the search is over.
    pub(super) fn run(&mut self, walk: &Walk<'_>, aim: &Aim, budget: &mut u64) -> bool {
        while *budget > 0 {
            let next =
                self.open.pop().filter(|entry| f32::from_bits((entry.0 >> 32) as u32) < self.below);
            let Some(Reverse(entry)) = next else { return true };
            if !std::mem::replace(&mut self.visits[entry as u32 as usize].closed, true) {
                *budget -= 1;
                self.expand(walk, aim, entry as u32);
            }
        }
        false
    }

    /// Lists the best route's terminals from the start on. Gives the number of its target, and the
    /// vertices by which it leaves the start's cluster and enters the target's.
    pub(super) fn chain(
        &self,
        walk: &Walk<'_>,
        chain: &mut Vec<Visit>,
    ) -> Option<(usize, [usize; 2])> {
        chain.clear();
        let visit = |at: u32| self.visits.get(at as usize).copied();
        chain.extend(std::iter::successors(visit(self.last), |later| visit(later.parent)));
        chain.reverse();
        let best_vertex = |id: TerminalId, target: u32| {
            let district = &walk.tables.region(id.slot).live.districts[id.district.get()];
            let cost = |join: &&Join| {
                // Two portals that one node leads to need not be joined to each other.
                let lane = id.terminal.wrapping_sub(district.vertices[join.vertex].group.first);
                let far = district.costs(join.vertex, join.target == NONE).get(usize::from(lane));
                far.map_or(f32::INFINITY, |far| join.cost + far.get()).to_bits()
            };
            self.joins
                .iter()
                .filter(|join| join.target == target)
                .min_by_key(cost)
                .map(|join| join.vertex)
        };
        let (first, last) = (chain.first()?, chain.last()?);
        Some((
            last.target as usize,
            [best_vertex(first.id, NONE)?, best_vertex(last.id, last.target)?],
        ))
    }

    fn expand(&mut self, walk: &Walk<'_>, aim: &Aim, at: u32) {
        let (Visit { id, gate, .. }, cost) = (self.visits[at as usize], self.costs[at as usize]);
        let page = self.page(walk, id.slot, id.district);
        let terminal = &page.district.terminals[usize::from(id.terminal)];
        // One that was reached through its district has nothing more to gain from the district.
        if gate != NONE {
            for (other, way) in
                terminal.group.range().zip(page.district.terminal_costs(terminal, true))
            {
                if cost + way.get() < self.costs[page.base + other] {
                    self.improve(walk, aim, &page, other, cost + way.get(), [at, NONE]);
                }
            }
        }
        let wires = &walk.tables.region(id.slot).live.wires[id.district.get()];
        for index in terminal.gates.clone() {
            let (wire, gate) = (wires[index as usize], &page.district.gates[index as usize]);
            let toll = if wire.has_doors {
                gate.doors.toll(walk.walker.keys, walk.walker.forces_doors)
            } else {
                Ok(0.0)
            };
            let Some(toll) = toll.ok().filter(|_| wire.cost.is_finite()) else { continue };
            let near = wire.end.map(|(district, terminal)| TerminalId { district, terminal, ..id });
            let Some(end) = near.or_else(|| walk.tables.far_end(gate, Tier::Live).found()) else {
                continue;
            };
            let (far, cost) =
                (self.page(walk, end.slot, end.district), cost + wire.cost + toll as f32);
            if cost < self.costs[far.base + usize::from(end.terminal)] {
                self.improve(walk, aim, &far, end.terminal.into(), cost, [at, index]);
            }
        }
    }

    #[inline]
    fn improve(
        &mut self,
        walk: &Walk<'_>,
        aim: &Aim,
        page: &Page<'_>,
        terminal: usize,
        cost: f32,
        [parent, gate]: [u32; 2],
    ) {
        let at = page.base + terminal;
        let visit = &mut self.visits[at];
        if visit.closed {
            return;
        }
        if visit.bound < 0.0 {
            let straight = aim.bound(walk.rules, page.district.terminals[terminal].place.column());
            let by_marks = self
                .bearing
                .as_ref()
                .zip(page.marks.get(terminal))
                .map_or(0.0, |(b, mark)| b.bound(mark));
            visit.bound = walk.rules.rough(straight).max(by_marks) * EAGERNESS;
        }
        (self.costs[at], visit.parent, visit.gate) = (cost, parent, gate);
        if cost + visit.finish < self.below {
            (self.below, self.last) = (cost + visit.finish, at as u32);
        }
        let estimate = cost + visit.bound;
        if estimate < self.below {
            self.open.push(Reverse(u64::from(estimate.to_bits()) << 32 | at as u64));
        }
    }

    #[inline]
    fn page<'a>(&mut self, walk: &Walk<'a>, slot: u16, index: DistrictIndex) -> Page<'a> {
        let region = walk.tables.region(slot);
        let district = &*region.live.districts[index.get()];
        let base = self
            .pages
            .get(slot, index.get())
            .unwrap_or_else(|| self.add_page(slot, index, district));
        Page {
            base,
            district,
            marks: self.bearing.as_ref().map_or(&[], |b| b.marks_in(region, index)),
        }
    }

    fn add_page(&mut self, slot: u16, index: DistrictIndex, district: &District) -> usize {
        let base = self.pages.add(slot, index.get(), district.terminals.len());
        self.costs.resize(self.pages.len(), f32::INFINITY);
        self.visits.extend((0..district.terminals.len() as u16).map(|terminal| Visit {
            id: TerminalId { slot, district: index, terminal },
            parent: NONE,
            gate: NONE,
            bound: -1.0,
            finish: f32::INFINITY,
            target: NONE,
            closed: false,
        }));
        base
    }
}
