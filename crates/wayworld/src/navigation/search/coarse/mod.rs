//! A* over terminals.
//!
//! A district's terminals are relaxed together, eight at a time, and only the best of each 64 is
//! in the heap.

mod lanes;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::aim::Aim;
use super::joins::{Join, Joins};
use super::pages::Pages;
use super::walk::Walk;
use crate::navigation::tables::{Bearing, DISTRICTS, District, DistrictIndex, LANES};
use crate::navigation::tables::{Node, TerminalId, Tier, block_of};

/// Overstating the bound a little ends the ties of open ground, at far less than this in length.
pub(super) const EAGERNESS: f32 = 1.03;
/// The cells that its estimate grows by between a search's looks at whether it is near a target, and
/// from when it is until it is overdue.
const PATIENCE: [f32; 2] = [32.0, 256.0];
/// Terminals that share an entry of the heap.
const TILE: usize = 8 * LANES;
/// In a source, flags that the rest is the number of a join of the start, or of a crossing.
/// Otherwise it is the visit from which a way through the district leads.
const JOINED: u32 = 1 << 31;
const CROSSED: u32 = 1 << 30;

/// A terminal of a route.
#[derive(Clone, Copy, Debug)]
pub(super) struct Visit {
    pub id: TerminalId,
    /// Which gate of the district before leads to it; none for a way through its own district.
    pub gate: Option<u32>,
}

/// Why a search has stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Progress {
    Paused,
    /// It has long been in a target's district, and has found no way on.
    Overdue,
    Over,
}

/// Each list but the last two has an entry for each terminal of each district that has been
/// touched, in whole blocks of eight. A *visit* is a position in them.
#[derive(Debug, Default)]
pub(super) struct Coarse {
    pages: Pages<DISTRICTS>,
    costs: Vec<[f32; LANES]>,
    sources: Vec<[u32; LANES]>,
    /// Infinite once a terminal is closed.
    bounds: Vec<[f32; LANES]>,
    /// Each block's first terminal.
    firsts: Vec<TerminalId>,
    /// The cost to the nearest target in the district, and that target's join. The targets'
    /// districts come first, and these end with them.
    finishes: Vec<[f32; LANES]>,
    finish_joins: Vec<[u32; LANES]>,
    /// The visit before a gate that has been taken, and the gate.
    crossings: Vec<[u32; 2]>,
    /// An estimate's bits, then the visit.
    open: BinaryHeap<Reverse<u64>>,
    bearing: Option<Bearing>,
    /// The cost of the best route so far, or the bound.
    below: f32,
    last: Option<usize>,
    is_cut_short: bool,
    /// The estimate at which it next looks whether it is overdue, and whether it was near a target.
    due: f32,
    was_near: bool,
}

impl Coarse {
    /// Leaves it with no route, and nothing to do.
    pub(super) fn clear(&mut self) {
        self.open.clear();
        self.last = None;
    }

    /// Starts looking for a route that costs less than `below` cells.
    pub(super) fn begin(&mut self, walk: &Walk<'_>, aim: &Aim, joins: &Joins, below: f32) {
        self.clear();
        self.pages.clear();
        self.costs.clear();
        self.sources.clear();
        self.bounds.clear();
        self.firsts.clear();
        self.crossings.clear();
        (self.below, self.due, self.was_near) = (below, 0.0, false);
        self.join_targets(walk, aim, &joins.to_targets);
        let Some((slot, index)) = joins.from_start.first().map(Join::district_key) else { return };
        let (base, district) = self.page(walk, aim, slot, index);
        for (source, join) in (JOINED..).zip(&joins.from_start) {
            let first = base + usize::from(district.vertices[join.vertex].group.first);
            let (costs, sources) = (self.costs.as_flattened_mut(), self.sources.as_flattened_mut());
            let ways = district.costs(join.vertex, true);
            lanes::relax(&mut costs[first..], &mut sources[first..], ways, join.cost, source);
        }
        if base < self.finishes.len() * LANES {
            (base..base + district.terminals.len()).for_each(|at| self.try_finish(at));
        }
        self.enqueue(base, district, 0..district.terminals.len());
    }

    fn join_targets(&mut self, walk: &Walk<'_>, aim: &Aim, joins: &[Join]) {
        self.finishes.clear();
        self.finish_joins.clear();
        for (number, join) in (0..).zip(joins) {
            let ((slot, index), district) = (join.district_key(), walk.district(join.end));
            let base = self.pages.get(slot, index.get());
            let base = base.unwrap_or_else(|| self.add_page(slot, index, district));
            self.finishes.resize(self.costs.len(), [f32::INFINITY; LANES]);
            self.finish_joins.resize(self.costs.len(), [0; LANES]);
            let first = base + usize::from(district.vertices[join.vertex].group.first);
            let costs = &mut self.finishes.as_flattened_mut()[first..];
            let numbers = &mut self.finish_joins.as_flattened_mut()[first..];
            lanes::relax(costs, numbers, district.costs(join.vertex, false), join.cost, number);
        }
        let mut bearings = pages_of(&self.firsts).filter_map(|(id, blocks)| {
            let finishes = &self.finishes[blocks];
            let is_joined = finishes.as_flattened().iter().any(|cost| cost.is_finite());
            is_joined.then(|| Bearing::of(walk.tables.region(id.slot), id.district, finishes))
        });
        // A link between two blocks may have made their landmarks too long.
        let block = |place| block_of(walk.rules.grid.region_of(place));
        let trusted = walk.view.shortcuts.iter().all(|link| block(link.from()) == block(link.to()));
        let first = bearings.next().flatten().filter(|_| trusted);
        self.bearing = first.and_then(|first| bearings.try_fold(first, |all, own| all.union(own?)));
        for (id, blocks) in pages_of(&self.firsts) {
            set_bounds(&mut self.bounds[blocks], walk, aim, self.bearing.as_ref(), id);
        }
    }

    /// Expands at most `budget` terminals.
    pub(super) fn run(&mut self, walk: &Walk<'_>, aim: &Aim, budget: &mut u64) -> Progress {
        while *budget > 0 {
            let Some(Reverse(entry)) = self.open.pop() else { return Progress::Over };
            let (estimate, at) = (f32::from_bits((entry >> 32) as u32), entry as u32 as usize);
            if estimate >= self.below {
                return Progress::Over;
            }
            if estimate > self.due && self.is_overdue(estimate) {
                self.open.push(Reverse(entry));
                return Progress::Overdue;
            }
            if estimate == self.cost(at) + self.bounds.as_flattened()[at] {
                *budget -= 1;
                self.expand(walk, aim, at);
            }
        }
        Progress::Paused
    }

    fn is_overdue(&mut self, estimate: f32) -> bool {
        let targets = self.costs[..self.finishes.len()].as_flattened();
        let is_near = self.below.is_infinite() && targets.iter().any(|cost| cost.is_finite());
        self.due = match (is_near, self.was_near) {
            (true, true) => 2.0 * estimate,
            _ => estimate + PATIENCE[usize::from(is_near)],
        };
        std::mem::replace(&mut self.was_near, is_near) && is_near
    }

    pub(super) fn has_route(&self) -> bool {
        self.last.is_some()
    }

    /// Whether it has touched only a few districts' worth of terminals.
    pub(super) fn is_small(&self) -> bool {
        self.costs.len() * LANES <= 16 * TILE
    }

    /// The visit of the terminal at a node, if the search has a way to it. `None` for other nodes.
    pub(super) fn visit_at(&self, walk: &Walk<'_>, node: Node) -> Option<Option<usize>> {
        let (index, terminal) = walk.tables.region(node.region).live.terminal_at(node.spot)?;
        let at = self.pages.get(node.region, index.get()).map(|base| base + usize::from(terminal));
        Some(at.filter(|&at| self.cost(at).is_finite()))
    }

    /// Has the route end at a visit, from which the caller knows a way that costs `rest`.
    pub(super) fn end_at(&mut self, at: usize, rest: f32) {
        (self.below, self.last, self.is_cut_short) = (self.cost(at) + rest, Some(at), true);
    }

    /// Lists the best route's terminals from the start on, and gives its joins at both ends. It has
    /// no last one if it ends at a terminal.
    pub(super) fn chain(
        &self,
        joins: &Joins,
        chain: &mut Vec<Visit>,
    ) -> Option<(Join, Option<Join>)> {
        let mut at = self.last?;
        let end = (!self.is_cut_short)
            .then(|| joins.to_targets[self.finish_joins.as_flattened()[at] as usize]);
        chain.clear();
        loop {
            let source = self.sources.as_flattened()[at];
            let number = (source & !(JOINED | CROSSED)) as usize;
            let crossing = (source & CROSSED != 0).then(|| self.crossings[number]);
            chain.push(Visit { id: self.id(at), gate: crossing.map(|[_, gate]| gate) });
            if source & JOINED != 0 {
                chain.reverse();
                return Some((joins.from_start[number], end));
            }
            at = crossing.map_or(number, |[before, _]| before as usize);
        }
    }

    /// Takes each gate of a terminal, and goes straight on through the district beyond.
    fn expand(&mut self, walk: &Walk<'_>, aim: &Aim, at: usize) {
        let (id, cost) = (self.id(at), self.cost(at));
        let (live, terminal) = (&walk.tables.region(id.slot).live, usize::from(id.terminal));
        let (district, wires) =
            (&*live.districts[id.district.get()], &live.wires[id.district.get()]);
        self.bounds.as_flattened_mut()[at] = f32::INFINITY;
        for index in district.terminals[terminal].gates.clone() {
            let (wire, gate) = (wires[index as usize], &district.gates[index as usize]);
            let toll = match wire.has_doors {
                true => gate.doors.toll(walk.walker.keys, walk.walker.forces_doors),
                false => Ok(0.0),
            };
            let Some(toll) = toll.ok().filter(|_| wire.cost.is_finite()) else { continue };
            let near = wire.end.map(|(district, terminal)| TerminalId { district, terminal, ..id });
            if let Some(end) = near.or_else(|| walk.tables.far_end(gate, Tier::Live).found()) {
                self.enter(walk, aim, end, cost + wire.cost + toll as f32, [at as u32, index]);
            }
        }
        self.enqueue(at - terminal, district, terminal..terminal + 1);
    }

    fn enter(&mut self, walk: &Walk<'_>, aim: &Aim, id: TerminalId, cost: f32, crossing: [u32; 2]) {
        let (base, district) = self.page(walk, aim, id.slot, id.district);
        let at = base + usize::from(id.terminal);
        let bound = self.bounds.as_flattened()[at];
        if cost >= self.cost(at) || bound == f32::INFINITY {
            return;
        }
        self.costs.as_flattened_mut()[at] = cost;
        self.sources.as_flattened_mut()[at] = CROSSED | self.crossings.len() as u32;
        self.crossings.push(crossing);
        self.try_finish(at);
        if cost + bound >= self.below {
            return;
        }
        let terminal = &district.terminals[usize::from(id.terminal)];
        if terminal.gates.len() == 1 {
            // Its one gate leads back.
            self.bounds.as_flattened_mut()[at] = f32::INFINITY;
        }
        let (first, ways) =
            (base + terminal.group.range().start, district.terminal_costs(terminal, true));
        let (costs, sources) = (self.costs.as_flattened_mut(), self.sources.as_flattened_mut());
        lanes::relax(&mut costs[first..], &mut sources[first..], ways, cost, at as u32);
        self.enqueue(base, district, terminal.group.range());
    }

    #[inline]
    fn try_finish(&mut self, at: usize) {
        let whole = self.finishes.as_flattened().get(at).map(|finish| self.cost(at) + finish);
        if let Some(whole) = whole.filter(|&whole| whole < self.below) {
            (self.below, self.last, self.is_cut_short) = (whole, Some(at), false);
        }
    }

    /// Puts the best open terminal of each tile in which some have changed into the heap.
    fn enqueue(&mut self, base: usize, district: &District, changed: Range<usize>) {
        for first in (changed.start / TILE * TILE..changed.end).step_by(TILE) {
            let end = district.terminals.len().min(first + TILE);
            let blocks = (base + first) / LANES..(base + end).div_ceil(LANES);
            let best = lanes::best(&self.costs[blocks.clone()], &self.bounds[blocks]);
            if f32::from_bits((best >> 32) as u32) < self.below {
                self.open.push(Reverse(best + (base + first) as u64));
            }
        }
    }

    #[inline]
    fn cost(&self, at: usize) -> f32 {
        self.costs.as_flattened()[at]
    }

    #[inline]
    fn id(&self, at: usize) -> TerminalId {
        let first = self.firsts[at / LANES];
        TerminalId { terminal: first.terminal + (at % LANES) as u16, ..first }
    }

    /// A district, and its first visit.
    #[inline]
    fn page<'a>(
        &mut self,
        walk: &Walk<'a>,
        aim: &Aim,
        slot: u16,
        index: DistrictIndex,
    ) -> (usize, &'a District) {
        let district = &*walk.tables.region(slot).live.districts[index.get()];
        let base = self.pages.get(slot, index.get()).unwrap_or_else(|| {
            let base = self.add_page(slot, index, district);
            let id = TerminalId { slot, district: index, terminal: 0 };
            set_bounds(&mut self.bounds[base / LANES..], walk, aim, self.bearing.as_ref(), id);
            base
        });
        (base, district)
    }

    fn add_page(&mut self, slot: u16, index: DistrictIndex, district: &District) -> usize {
        let count = district.terminals.len();
        let base = self.pages.add(slot, index.get(), count.next_multiple_of(LANES));
        let first = |at| TerminalId { slot, district: index, terminal: at as u16 };
        self.firsts.extend((0..count).step_by(LANES).map(first));
        self.costs.resize(self.firsts.len(), [f32::INFINITY; LANES]);
        self.sources.resize(self.firsts.len(), [0; LANES]);
        self.bounds.resize(self.firsts.len(), [0.0; LANES]);
        base
    }
}

/// Each page's first terminal, and its blocks.
fn pages_of(firsts: &[TerminalId]) -> impl Iterator<Item = (TerminalId, Range<usize>)> {
    firsts.chunk_by(|_, next| next.terminal != 0).scan(0, |end, page| {
        *end += page.len();
        Some((page[0], *end - page.len()..*end))
    })
}

/// For the district of `id`.
fn set_bounds(
    bounds: &mut [[f32; LANES]],
    walk: &Walk<'_>,
    aim: &Aim,
    bearing: Option<&Bearing>,
    id: TerminalId,
) {
    let region = walk.tables.region(id.slot);
    let marked = bearing.map(|bearing| (bearing, bearing.marks_in(region, id.district)));
    lanes::aim(bounds, &region.live.districts[id.district.get()], walk.rules, aim);
    lanes::sharpen(bounds, marked, EAGERNESS);
}
