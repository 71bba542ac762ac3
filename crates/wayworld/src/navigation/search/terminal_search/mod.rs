//! Weighted A* (Pohl, 1970) over terminals: the long-range part of a fast search.
//!
//! Expanding a terminal takes each of its gates into the next district, and relaxes all terminals
//! there at once from the district's cost table, eight to a SIMD instruction. Only the best of each
//! *tile* of 64 terminals is in the open list. That is why this doesn't use `base::best_first`: a
//! heap entry for each terminal measures slower.
//!
//! A closed terminal is never reopened, and its heuristic is set to infinity to mark that. All
//! costs here are `f32` cells.

mod simd;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use self::simd::{add_landmarks, distance_heuristic, least_estimate, relax};
use super::connections::{Connection, Connections};
use super::pages::Pages;
use super::problem::Problem;
use super::walk::Walk;
use crate::navigation::tables::{
    AltHeuristic, DISTRICTS, District, DistrictIndex, LANES, TerminalId, Tier,
};

/// The heuristic is multiplied by this. Overestimating a little breaks the many ties of open
/// ground. It can lengthen a route by 3%, but seldom does.
pub(super) const HEURISTIC_WEIGHT: f32 = 1.03;
/// The heuristic of a terminal whose gates all refuse the walker. It is never worth expanding, but
/// a route out of a door may still arrive at it.
const DEAD_END: f32 = f32::MAX;
/// How many terminals share one entry of the open list.
const TILE: usize = 8 * LANES;
/// Flags in a *source*, which says how a terminal was reached. With `FROM_START` the other bits are
/// an index in `Connections::from_start`, and with `THROUGH_GATE` an index in
/// `TerminalSearch::crossings`. With neither, they are the index of the terminal from which a path
/// through the district leads.
const FROM_START: u32 = 1 << 31;
const THROUGH_GATE: u32 = 1 << 30;

/// A terminal of a route.
#[derive(Clone, Copy, Debug)]
pub(super) struct RouteTerminal {
    pub id: TerminalId,
    /// The gate of the previous district that leads to it, or `None` if it is reached through its
    /// own district.
    pub gate: Option<u32>,
}

/// A gate that the search has taken.
#[derive(Clone, Copy, Debug)]
struct TakenGate {
    /// The index of the terminal that it leaves.
    from: u32,
    gate: u32,
}

/// Where a route over terminals meets its start and its target.
#[derive(Clone, Copy, Debug)]
pub(super) struct RouteEnds {
    pub first: Connection,
    pub last: Connection,
}

/// When a search first touches a district, the district gets a page in each of these lists: an
/// entry for each terminal, padded to a multiple of eight. A terminal's *index* is its position in
/// the lists.
#[derive(Debug, Default)]
pub(super) struct TerminalSearch {
    /// The terminals expanded by all searches so far.
    pub expansions: u64,
    pages: Pages<DISTRICTS>,
    costs: Vec<[f32; LANES]>,
    sources: Vec<[u32; LANES]>,
    /// Infinite once a terminal is closed.
    heuristics: Vec<[f32; LANES]>,
    /// For each vector of eight terminals, whether their heuristics have been computed. On broken
    /// ground a search reaches few of a district's terminals.
    has_heuristics: Vec<bool>,
    /// The first terminal of each vector.
    firsts: Vec<TerminalId>,
    /// The cost from a terminal to the nearest target in its district, and the index of that
    /// target's connection. The targets' districts have the first pages, and these two lists end
    /// with them.
    to_target: Vec<[f32; LANES]>,
    target_connections: Vec<[u32; LANES]>,
    crossings: Vec<TakenGate>,
    /// An entry has an estimate's bits in the high half, and a terminal's index in the low.
    open: BinaryHeap<Reverse<u64>>,
    /// The ALT heuristic of each set of landmarks. Empty if the landmarks can't be used for these
    /// targets.
    alts: Vec<AltHeuristic>,
    /// The cost of the best route so far. Before there is one, the cost to beat.
    cost_limit: f32,
    /// The last terminal of that route.
    last: Option<usize>,
}

impl TerminalSearch {
    /// Empties the open list and forgets the best route.
    pub(super) fn clear(&mut self) {
        self.open.clear();
        self.last = None;
    }

    /// Starts looking for a route that costs less than `cost_limit` cells.
    pub(super) fn begin(
        &mut self,
        problem: Problem<'_>,
        connections: &Connections,
        cost_limit: f32,
    ) {
        self.clear();
        self.pages.clear();
        self.costs.clear();
        self.sources.clear();
        self.heuristics.clear();
        self.has_heuristics.clear();
        self.firsts.clear();
        self.crossings.clear();
        self.cost_limit = cost_limit;
        self.connect_targets(problem, &connections.to_targets);
        let Some(start) = connections.from_start.first() else { return };
        let (slot, index) = start.district_key();
        let (base, district) = self.page(problem, slot, index);
        for (source, connection) in (FROM_START..).zip(&connections.from_start) {
            let group = district.vertices[connection.vertex].group.range();
            let first = base + group.start;
            self.provide_heuristics(problem, base, group);
            let (costs, sources) = (self.costs.as_flattened_mut(), self.sources.as_flattened_mut());
            let paths = district.costs(connection.vertex, true);
            relax(&mut costs[first..], &mut sources[first..], paths, connection.cost, source);
        }
        if base < self.to_target.len() * LANES {
            (base..base + district.terminals.len()).for_each(|at| self.try_finish(at));
        }
        self.enqueue(base, district, 0..district.terminals.len());
    }

    /// Adds the pages of the targets' districts, and derives the ALT heuristic from them.
    fn connect_targets(&mut self, problem: Problem<'_>, connections: &[Connection]) {
        let walk = problem.walk;
        self.to_target.clear();
        self.target_connections.clear();
        for (number, connection) in (0..).zip(connections) {
            let ((slot, index), district) =
                (connection.district_key(), walk.district(connection.end));
            let base = self.pages.get(slot, index.get());
            let base = base.unwrap_or_else(|| self.add_page(slot, index, district));
            self.to_target.resize(self.costs.len(), [f32::INFINITY; LANES]);
            self.target_connections.resize(self.costs.len(), [0; LANES]);
            let first = base + usize::from(district.vertices[connection.vertex].group.first);
            let costs = &mut self.to_target.as_flattened_mut()[first..];
            let numbers = &mut self.target_connections.as_flattened_mut()[first..];
            let paths = district.costs(connection.vertex, false);
            relax(costs, numbers, paths, connection.cost, number);
        }
        let alt_of_set = |set: usize| {
            let mut alts = pages_of(&self.firsts).filter_map(|(id, vectors)| {
                let to_target = &self.to_target[vectors];
                let is_connected = to_target.as_flattened().iter().any(|cost| cost.is_finite());
                let marks = walk.tables.region(id.region).marks.get(set);
                is_connected.then(|| {
                    AltHeuristic::of(marks?, marks?.rows(walk.tier, id.district), to_target)
                })
            });
            let first = alts.next()?.filter(|_| walk.tables.landmark_debt == 0)?;
            alts.try_fold(first, |all, own| all.union(own?))
        };
        self.alts.clear();
        self.alts.extend((0..).map_while(alt_of_set));
    }

    /// Expands at most `budget` terminals, and says whether the search has ended.
    pub(super) fn run(&mut self, problem: Problem<'_>, budget: &mut u64) -> bool {
        while *budget > 0 {
            let Some(Reverse(entry)) = self.open.pop() else { return true };
            let (estimate, at) = (f32::from_bits((entry >> 32) as u32), entry as u32 as usize);
            if estimate >= self.cost_limit {
                return true;
            }
            if estimate == self.cost(at) + self.heuristics.as_flattened()[at] {
                (*budget, self.expansions) = (*budget - 1, self.expansions + 1);
                self.expand(problem, at);
            }
        }
        false
    }

    /// Replaces `chain` with the best route's terminals, from the start on.
    pub(super) fn chain(
        &self,
        connections: &Connections,
        chain: &mut Vec<RouteTerminal>,
    ) -> Option<RouteEnds> {
        let mut at = self.last?;
        let last = connections.to_targets[self.target_connections.as_flattened()[at] as usize];
        chain.clear();
        loop {
            let source = self.sources.as_flattened()[at];
            let number = (source & !(FROM_START | THROUGH_GATE)) as usize;
            let crossing = (source & THROUGH_GATE != 0).then(|| self.crossings[number]);
            chain.push(RouteTerminal { id: self.id(at), gate: crossing.map(|taken| taken.gate) });
            if source & FROM_START != 0 {
                chain.reverse();
                return Some(RouteEnds { first: connections.from_start[number], last });
            }
            at = crossing.map_or(number, |taken| taken.from as usize);
        }
    }

    /// Closes a terminal and takes each of its gates.
    fn expand(&mut self, problem: Problem<'_>, at: usize) {
        let (id, cost) = (self.id(at), self.cost(at));
        let (Walk { tables, walker, tier, .. }, terminal) =
            (problem.walk, usize::from(id.terminal));
        let hierarchy = problem.walk.hierarchy(id.region);
        let (district, all) = (
            &*hierarchy.districts[id.district.get()],
            &hierarchy.resolved_gates[id.district.get()],
        );
        self.heuristics.as_flattened_mut()[at] = f32::INFINITY;
        for index in district.terminals[terminal].gates.clone() {
            let (resolved, gate) = (all[index as usize], &district.gates[index as usize]);
            let toll = if resolved.has_doors { walker.toll(&gate.doors) } else { Ok(0.0) };
            if let Ok(toll) = toll
                && resolved.cost.is_finite()
                && let Some(end) = tables.far_terminal(id.region, resolved, gate, *tier)
            {
                let taken = TakenGate { from: at as u32, gate: index };
                self.enter(problem, end, cost + resolved.cost + toll as f32, taken);
            }
        }
        self.enqueue(at - terminal, district, terminal..terminal + 1);
    }

    /// Arrives at a terminal through a gate, and relaxes the other terminals of its district.
    fn enter(&mut self, problem: Problem<'_>, id: TerminalId, cost: f32, crossing: TakenGate) {
        let (base, district) = self.page(problem, id.region, id.district);
        let at = base + usize::from(id.terminal);
        if cost >= self.cost(at) {
            return;
        }
        let terminal = &district.terminals[usize::from(id.terminal)];
        self.provide_heuristics(problem, base, terminal.group.range());
        let bound = self.heuristics.as_flattened()[at];
        if bound == f32::INFINITY {
            return;
        }
        self.costs.as_flattened_mut()[at] = cost;
        self.sources.as_flattened_mut()[at] = THROUGH_GATE | self.crossings.len() as u32;
        self.crossings.push(crossing);
        self.try_finish(at);
        if bound != DEAD_END && cost + bound >= self.cost_limit {
            return;
        }
        if terminal.gates.len() == 1 {
            // Its only gate leads back, so there is no point in expanding it.
            self.heuristics.as_flattened_mut()[at] = f32::INFINITY;
        }
        let (first, paths) =
            (base + terminal.group.range().start, district.terminal_costs(terminal, true));
        let (costs, sources) = (self.costs.as_flattened_mut(), self.sources.as_flattened_mut());
        relax(&mut costs[first..], &mut sources[first..], paths, cost, at as u32);
        self.enqueue(base, district, terminal.group.range());
    }

    /// Takes the route that ends through this terminal, if it is the best so far.
    #[inline]
    fn try_finish(&mut self, at: usize) {
        let whole = self.to_target.as_flattened().get(at).map(|finish| self.cost(at) + finish);
        if let Some(whole) = whole.filter(|&whole| whole < self.cost_limit) {
            (self.cost_limit, self.last) = (whole, Some(at));
        }
    }

    /// Pushes the best open terminal of each tile that holds some of the `changed` ones.
    fn enqueue(&mut self, base: usize, district: &District, changed: Range<usize>) {
        for first in (changed.start / TILE * TILE..changed.end).step_by(TILE) {
            let end = district.terminals.len().min(first + TILE);
            let vectors = (base + first) / LANES..(base + end).div_ceil(LANES);
            let best = least_estimate(&self.costs[vectors.clone()], &self.heuristics[vectors]);
            if f32::from_bits((best >> 32) as u32) < self.cost_limit {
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

    /// The index of a district's first terminal, and the district. It adds the page if that is new.
    #[inline]
    fn page<'a>(
        &mut self,
        problem: Problem<'a>,
        slot: u16,
        index: DistrictIndex,
    ) -> (usize, &'a District) {
        let district = &*problem.walk.hierarchy(slot).districts[index.get()];
        let base = self.pages.get(slot, index.get());
        (base.unwrap_or_else(|| self.add_page(slot, index, district)), district)
    }

    /// Computes the weighted heuristics of a group of terminals, unless it has them. Their page
    /// starts at `base`.
    #[inline]
    fn provide_heuristics(&mut self, problem: Problem<'_>, base: usize, group: Range<usize>) {
        // Only the vectors at the group's ends can be shared with another group.
        let (mut first, mut end) =
            ((base + group.start) / LANES, (base + group.end).div_ceil(LANES));
        first += usize::from(first < end && self.has_heuristics[first]);
        end -= usize::from(first < end && self.has_heuristics[end - 1]);
        if first == end || self.has_heuristics[first] {
            return;
        }
        self.has_heuristics[first..end].fill(true);
        let (id, heuristics) = (self.firsts[first], &mut self.heuristics[first..end]);
        let (region, tier) = (problem.walk.tables.region(id.region), problem.walk.tier);
        let skipped = usize::from(id.terminal) / LANES;
        let district = &region.tier(tier).districts[id.district.get()];
        distance_heuristic(heuristics, district, skipped, problem);
        for (alt, marks) in self.alts.iter().zip(&region.marks) {
            add_landmarks(heuristics, alt, &marks.rows(tier, id.district)[skipped..]);
        }
        heuristics.as_flattened_mut().iter_mut().for_each(|bound| *bound *= HEURISTIC_WEIGHT);
        mark_dead_ends(heuristics.as_flattened_mut(), problem.walk, id);
    }

    fn add_page(&mut self, slot: u16, index: DistrictIndex, district: &District) -> usize {
        let count = district.terminals.len();
        let base = self.pages.add(slot, index.get(), count.next_multiple_of(LANES));
        let first = |at| TerminalId { region: slot, district: index, terminal: at as u16 };
        self.firsts.extend((0..count).step_by(LANES).map(first));
        self.costs.resize(self.firsts.len(), [f32::INFINITY; LANES]);
        self.sources.resize(self.firsts.len(), [0; LANES]);
        self.heuristics.resize(self.firsts.len(), [0.0; LANES]);
        self.has_heuristics.resize(self.firsts.len(), false);
        base
    }
}

/// Each page's first terminal, and the page's range in units of eight terminals.
fn pages_of(firsts: &[TerminalId]) -> impl Iterator<Item = (TerminalId, Range<usize>)> {
    firsts.chunk_by(|_, next| next.terminal != 0).scan(0, |end, page| {
        *end += page.len();
        Some((page[0], *end - page.len()..*end))
    })
}

/// Marks the terminals whose gates all refuse the walker, since each shut door would otherwise cost
/// an expansion on every side. `heuristics` starts at terminal `id`.
fn mark_dead_ends(heuristics: &mut [f32], walk: &Walk<'_>, id: TerminalId) {
    let (hierarchy, index) = (walk.hierarchy(id.region), id.district.get());
    let (district, resolved) = (&hierarchy.districts[index], &hierarchy.resolved_gates[index]);
    if Arc::ptr_eq(district, &walk.tables.region(id.region).tier(Tier::Base).districts[index]) {
        return;
    }
    let refuses = |gate: u32| {
        resolved[gate as usize].has_doors
            && walk.walker.toll(&district.gates[gate as usize].doors).is_err()
    };
    for (bound, terminal) in heuristics.iter_mut().zip(&district.terminals[id.terminal.into()..]) {
        if terminal.gates.clone().all(refuses) {
            *bound = DEAD_END;
        }
    }
}
