//! Chooses landmarks and measures the distances from them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{LANDMARKS, Marks, RegionMarks, block_of};
use crate::navigation::tables::{DISTRICTS, DistrictIndex, Tables, TerminalId, Tier};

/// A connected part with fewer terminals is quick to search without landmarks.
const SMALLEST_PART: usize = 24;

/// Measures one block, a slice of work at a time. It is void once a plain table there changes.
///
/// Each connected part is flooded once to find it, and then from each landmark in turn: the
/// terminal farthest from those before it.
#[derive(Debug)]
pub(crate) struct Survey {
    slots: Vec<u16>,
    /// For each slot of the block and each of its districts, the number of its first terminal.
    bases: Vec<Option<[u32; DISTRICTS]>>,
    ids: Vec<TerminalId>,
    distances: Vec<[f32; LANDMARKS]>,
    parts: Vec<u16>,
    seen: Vec<bool>,
    /// The first terminal that may be in no part yet.
    next_seed: usize,
    members: Vec<u32>,
    part_count: u16,
    /// The landmark being flooded from; `None` while finding a part.
    lane: Option<usize>,
    reached: Vec<f32>,
    /// Cost, terminal, and whether it was reached through a gate.
    open: BinaryHeap<Reverse<(u32, u32, bool)>>,
}

impl Survey {
    /// A survey of the first block that lacks landmarks, if any does.
    pub(crate) fn next(tables: &Tables) -> Option<Self> {
        let block = tables
            .regions()
            .find(|(_, region)| region.marks.is_none())
            .map(|(_, r)| block_of(r.key))?;
        let (mut slots, mut ids, mut bases) =
            (Vec::new(), Vec::new(), vec![None; tables.slot_count()]);
        for (slot, region) in tables.regions().filter(|(_, region)| block_of(region.key) == block) {
            slots.push(slot);
            bases[usize::from(slot)] = Some(std::array::from_fn(|at| {
                let (first, district) = (ids.len() as u32, DistrictIndex(at as u8));
                let count = region.tier(Tier::Plain).districts[at].terminals.len() as u16;
                ids.extend((0..count).map(|terminal| TerminalId { slot, district, terminal }));
                first
            }));
        }
        let count = ids.len();
        Some(Self {
            slots,
            bases,
            ids,
            distances: vec![[0.0; LANDMARKS]; count],
            parts: vec![0; count],
            seen: vec![false; count],
            next_seed: 0,
            members: Vec::new(),
            part_count: 0,
            lane: None,
            reached: vec![f32::INFINITY; count],
            open: BinaryHeap::new(),
        })
    }

    /// Settles at most `budget` terminals. True once it is ready to be installed.
    pub(crate) fn advance(&mut self, tables: &Tables, budget: &mut u64) -> bool {
        while *budget > 0 {
            if let Some(Reverse((cost, at, by_gate))) = self.open.pop() {
                if cost == self.reached[at as usize].to_bits() {
                    *budget -= 1;
                    self.settle(tables, at, by_gate);
                }
            } else if let Some(source) = self.next_source() {
                self.reach(source, 0.0, true);
            } else {
                return true;
            }
        }
        false
    }

    fn settle(&mut self, tables: &Tables, at: u32, by_gate: bool) {
        let (id, cost) = (self.ids[at as usize], self.reached[at as usize]);
        if !std::mem::replace(&mut self.seen[at as usize], true) {
            self.members.push(at);
        }
        let plain = tables.region(id.slot).tier(Tier::Plain);
        let district = &plain.districts[id.district.get()];
        let terminal = &district.terminals[usize::from(id.terminal)];
        // In a symmetric district a second way through it can't beat a direct one.
        if by_gate || !district.is_symmetric() {
            let first = at - u32::from(id.terminal - terminal.group.first);
            let [to, from] =
                [true, false].map(|outward| district.terminal_costs(terminal, outward));
            for (other, (to, from)) in (first..).zip(to.iter().zip(from)) {
                self.reach(other, cost + to.get().min(from.get()), false);
            }
        }
        for index in terminal.gates.clone() {
            let (gate, wire) =
                (&district.gates[index as usize], plain.wires[id.district.get()][index as usize]);
            let near = wire.end.map(|(district, terminal)| TerminalId { district, terminal, ..id });
            let Some(end) = near.or_else(|| tables.far_end(gate, Tier::Plain).found()) else {
                continue;
            };
            if let Some(Some(bases)) = self.bases.get(usize::from(end.slot)) {
                let other = bases[end.district.get()] + u32::from(end.terminal);
                self.reach(other, cost + gate.cost.min(gate.cost_back), true);
            }
        }
    }

    #[inline]
    fn reach(&mut self, at: u32, cost: f32, by_gate: bool) {
        if cost < self.reached[at as usize] {
            self.reached[at as usize] = cost;
            self.open.push(Reverse((cost.to_bits(), at, by_gate)));
        }
    }

    /// Keeps the flood that has just ended, and says where the next one starts.
    fn next_source(&mut self) -> Option<u32> {
        let done = self.lane.map_or(0, |lane| lane + 1);
        let mut farthest = None;
        for &at in &self.members {
            let cost = std::mem::replace(&mut self.reached[at as usize], f32::INFINITY);
            let distances = &mut self.distances[at as usize];
            distances[self.lane.unwrap_or(0)] = cost;
            let nearest = distances[..done].iter().fold(cost, |nearest, &other| nearest.min(other));
            farthest = farthest.max(Some((nearest.to_bits(), at)));
        }
        let worthwhile = self.members.len() >= SMALLEST_PART && self.part_count < i16::MAX as u16;
        if worthwhile && done < LANDMARKS {
            self.lane = Some(done);
            return farthest.map(|(_, at)| at);
        }
        self.part_count += u16::from(worthwhile);
        for at in self.members.drain(..) {
            self.parts[at as usize] = if worthwhile { self.part_count } else { 0 };
        }
        self.lane = None;
        self.next_seed += self.seen[self.next_seed..].iter().position(|&seen| !seen)?;
        Some(self.next_seed as u32)
    }

    pub(crate) fn install(self, tables: &mut Tables) {
        let finite = self.distances.iter().flatten().filter(|distance| distance.is_finite());
        // Half of the range is left for nodes that lie beyond the farthest terminal.
        let scale =
            finite.fold(64.0_f32, |most, &distance| most.max(distance)) / f32::from(i16::MAX / 2);
        let mark = |at: usize| {
            let lane = |lane| {
                self.distances[at]
                    .get(lane)
                    .map_or(self.parts[at] as i16, |d: &f32| (d / scale) as i16)
            };
            std::array::from_fn(lane)
        };
        for &slot in &self.slots {
            let (region, bases) =
                (tables.region(slot), self.bases[usize::from(slot)].unwrap_or([0; DISTRICTS]));
            let districts = region.tier(Tier::Plain).districts.iter().zip(bases);
            let plain: Vec<_> = districts
                .map(|(district, base)| {
                    Marks::list(district.terminals.len(), |at| mark(base as usize + at))
                })
                .collect();
            let mut marks = RegionMarks { scale, live: plain.clone(), plain };
            DistrictIndex::all().for_each(|index| marks.follow(region, &tables.rules, index));
            tables.set_marks(slot, Some(marks));
        }
    }
}
