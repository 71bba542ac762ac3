//! Chooses the landmarks of fast search, and measures every terminal's distance from them.
//!
//! One run of Dijkstra's algorithm finds a connected component, and one more runs from each of its
//! landmarks. Each landmark is the terminal farthest from those chosen before it, in its own set or
//! an earlier one.
//!
//! It has its own heap loop because `base::best_first` measures about a tenth slower here.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::{DistanceRows, LANDMARKS, RegionLandmarks, is_outward};
use crate::navigation::tables::{DISTRICTS, District, DistrictIndex, Tables, TerminalId, Tier};

/// A component with fewer terminals is quick to search without landmarks.
const MIN_COMPONENT_SIZE: usize = 24;
/// Distances are directed if more than one gate in this many costs more one way than the other.
/// With fewer, undirected distances are better, since each bounds routes both ways.
const GATES_PER_ONE_WAY_GATE: usize = 6;

/// Measures one set of landmarks over all loaded land, a slice of work at a time. It must be
/// dropped if a base table changes.
#[derive(Debug, Default)]
pub(crate) struct Survey {
    is_directed: bool,
    /// For each region slot and each district, the number of its first terminal.
    bases: Vec<Option<[usize; DISTRICTS]>>,
    /// This list and the next four have an entry for each terminal.
    ids: Vec<TerminalId>,
    distances: Vec<[f32; LANDMARKS]>,
    /// The distance from the nearest landmark so far.
    nearest: Vec<f32>,
    components: Vec<u16>,
    seen: Vec<bool>,
    /// The first terminal that may be in no component yet.
    next_seed: usize,
    /// The terminals of the component being measured.
    members: Vec<usize>,
    component_count: u16,
    /// The landmark being measured from, or `None` while finding a component.
    landmark: Option<usize>,
    /// Each terminal's cost in the current search.
    reached: Vec<f32>,
    open: BinaryHeap<Reverse<OpenTerminal>>,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct OpenTerminal {
    /// The bits of its cost, which sort as the cost does.
    cost_bits: u32,
    number: u32,
    /// It was reached through a gate, rather than across its district.
    by_gate: bool,
}

impl Survey {
    /// A survey of one more set of landmarks, if that is due.
    pub(crate) fn next(tables: &Tables) -> Option<Self> {
        tables.lacks_landmarks().then_some(())?;
        let (mut ids, mut bases) = (Vec::new(), vec![None; tables.slot_count()]);
        for (slot, region) in tables.regions() {
            bases[usize::from(slot)] = Some(std::array::from_fn(|at| {
                let (first, district) = (ids.len(), DistrictIndex(at as u8));
                let count = region.tier(Tier::Base).districts[at].terminals.len() as u16;
                let id = |terminal| TerminalId { region: slot, district, terminal };
                ids.extend((0..count).map(id));
                first
            }));
        }
        let count = ids.len();
        let districts = tables.regions().flat_map(|(_, region)| &region.tier(Tier::Base).districts);
        let gates = Vec::from_iter(districts.flat_map(|district| &district.gates));
        let one_way = gates.iter().filter(|gate| gate.cost != gate.cost_back).count();
        let nearest = Vec::from_iter(ids.iter().map(|id| {
            let sets = tables.region(id.region).marks.iter();
            sets.map(|set| set.nearest(id.district, id.terminal)).fold(f32::INFINITY, f32::min)
        }));

        Some(Self {
            is_directed: one_way * GATES_PER_ONE_WAY_GATE > gates.len(),
            bases,
            ids,
            distances: vec![[0.0; LANDMARKS]; count],
            nearest,
            components: vec![0; count],
            seen: vec![false; count],
            reached: vec![f32::INFINITY; count],
            ..Self::default()
        })
    }

    /// Expands at most `budget` terminals. True once it is ready to be installed.
    pub(crate) fn advance(&mut self, tables: &Tables, budget: &mut u64) -> bool {
        while *budget > 0 {
            if let Some(Reverse(OpenTerminal { cost_bits, number, by_gate })) = self.open.pop() {
                if cost_bits == self.reached[number as usize].to_bits() {
                    *budget -= 1;
                    self.expand(tables, number as usize, by_gate);
                }
            } else if let Some(source) = self.next_source() {
                self.relax(source, 0.0, true);
            } else {
                return true;
            }
        }
        false
    }

    fn expand(&mut self, tables: &Tables, at: usize, by_gate: bool) {
        let (id, cost) = (self.ids[at], self.reached[at]);
        if !std::mem::replace(&mut self.seen[at], true) {
            self.members.push(at);
        }
        let base = tables.region(id.region).tier(Tier::Base);
        let district = &base.districts[id.district.get()];
        let terminal = &district.terminals[usize::from(id.terminal)];
        // While it finds a component, it takes each edge whichever way is cheaper.
        let outward = self.landmark.filter(|_| self.is_directed).map(is_outward);
        let edge = |forth: f32, back: f32| match outward {
            Some(true) => forth,
            Some(false) => back,
            None => forth.min(back),
        };
        // Two paths through a district in a row can't beat a direct one, unless one is turned round.
        if by_gate || outward.is_none() && !district.is_symmetric() {
            let first = at - usize::from(id.terminal - terminal.group.first);
            let [to, from] =
                [true, false].map(|outward| district.terminal_costs(terminal, outward));
            for (other, (to, from)) in (first..).zip(to.iter().zip(from)) {
                self.relax(other, cost + edge(to.get(), from.get()), false);
            }
        }
        for index in terminal.gates.clone() {
            let gate = &district.gates[index as usize];
            let resolved = base.resolved_gates[id.district.get()][index as usize];
            if let Some(end) = tables.far_terminal(id.region, resolved, gate, Tier::Base)
                && let Some(Some(bases)) = self.bases.get(usize::from(end.region))
            {
                let other = bases[end.district.get()] + usize::from(end.terminal);
                self.relax(other, cost + edge(gate.cost, gate.cost_back), true);
            }
        }
    }

    #[inline]
    fn relax(&mut self, at: usize, cost: f32, by_gate: bool) {
        if cost < self.reached[at] {
            self.reached[at] = cost;
            let (cost_bits, number) = (cost.to_bits(), at as u32);
            self.open.push(Reverse(OpenTerminal { cost_bits, number, by_gate }));
        }
    }

    /// Stores the results of the search that has just ended, and says where the next one starts.
    fn next_source(&mut self) -> Option<usize> {
        let done = self.landmark.map_or(0, |landmark| landmark + 1);
        let mut farthest = None;
        for &at in &self.members {
            let cost = std::mem::replace(&mut self.reached[at], f32::INFINITY);
            let nearest = self.nearest[at].min(cost);
            if let Some(landmark) = self.landmark {
                (self.distances[at][landmark], self.nearest[at]) = (cost, nearest);
            }
            // Directed searches alternate. So a terminal that this one reached has a path in the
            // direction of the next, which therefore doesn't start in a pit or on a peak.
            farthest = farthest.max(cost.is_finite().then_some((nearest.to_bits(), at)));
        }
        let worthwhile =
            self.members.len() >= MIN_COMPONENT_SIZE && self.component_count < i16::MAX as u16;
        if worthwhile && done < LANDMARKS {
            self.landmark = Some(done);
            return farthest.map(|(_, at)| at);
        }
        self.component_count += u16::from(worthwhile);
        for at in self.members.drain(..) {
            self.components[at] = if worthwhile { self.component_count } else { 0 };
        }
        self.landmark = None;
        self.next_seed += self.seen[self.next_seed..].iter().position(|&seen| !seen)?;
        Some(self.next_seed)
    }

    /// Packs the distances into 16 bits, and hands them to the regions.
    pub(crate) fn install(self, tables: &mut Tables) {
        let finite = self.distances.iter().flatten().filter(|distance| distance.is_finite());
        // Half of the range is left for nodes that lie beyond the farthest terminal.
        let scale =
            finite.fold(64.0_f32, |most, &distance| most.max(distance)) / f32::from(i16::MAX / 2);
        let packed = |at: usize| {
            std::array::from_fn(|landmark| match self.distances[at].get(landmark) {
                Some(distance) => (distance / scale) as i16,
                None => self.components[at] as i16,
            })
        };
        let rules = Arc::clone(&tables.rules);
        for (slot, bases) in (0..).zip(&self.bases).filter_map(|(slot, all)| Some((slot, (*all)?)))
        {
            let Some(region) = tables.region_mut(slot) else { continue };
            let rows = |(district, first): (&Arc<District>, usize)| {
                DistanceRows::list(district.terminals.len(), |at| packed(first + at))
            };
            let base: Vec<_> =
                region.tier(Tier::Base).districts.iter().zip(bases).map(rows).collect();
            let mut marks =
                RegionLandmarks { is_directed: self.is_directed, scale, live: base.clone(), base };
            for index in DistrictIndex::all() {
                marks.derive_live(region.tier(Tier::Base), &region.live, &rules, index);
            }
            region.marks.push(marks);
        }
    }
}
