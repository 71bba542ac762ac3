//! Which exits are worth taking after each step.
//!
//! Ways are ordered by cost, then by their number of steps, then step by step with long ones
//! first. The first of all ways between two nodes has no part that another could replace, so two
//! steps that some way of up to three comes before are never needed. On open ground that leaves
//! the successors of jump point search (Harabor and Grastien, 2011), and it needs no rule of its
//! own for a lattice, for terrain or for floors.

use crate::base::space::{Direction, MAX_DIRECTIONS};
use crate::navigation::graph::{Moves, Spot, StackIndex};
use crate::navigation::tables::{Cost, RegionTables, Rules};

/// A way's place in that order: its cost, two bits that count its steps, and four for each step.
type Rank = u64;
const COST_SHIFT: u32 = 14;
const ONE_STEP: Rank = 1 << 12;
const UNRANKED: Rank = Rank::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Step {
    pub direction: u8,
    /// The number of its end in the neighbourhood.
    pub to: u32,
    /// As the last of three steps.
    rank: Rank,
}

impl Step {
    /// Its part of the rank of a way in which `later` of the three steps come after it.
    #[inline]
    fn rank_before(self, later: u32) -> Rank {
        self.rank & !15 | (self.rank & 15) << (4 * later)
    }
}

/// A node's steps, once they have been listed.
#[derive(Clone, Copy, Debug, Default)]
struct Exits {
    first: u32,
    count: u8,
    is_listed: bool,
    /// Where they lead or what they cost isn't known here: it is near a door, or of another region.
    is_opaque: bool,
}

/// The slots of a stack and of the eight around it, numbered in a row.
#[derive(Debug, Default)]
pub(super) struct Neighborhood {
    stacks: [StackIndex; 9],
    firsts: [u32; 10],
    exits: Vec<Exits>,
    steps: Vec<Step>,
    ranks: Vec<Rank>,
    reached: Vec<u32>,
}

impl Neighborhood {
    /// The middle stack's slots keep their own numbers.
    pub(super) fn center(&mut self, region: &RegionTables, stack: StackIndex) {
        let [x, z] = stack.coordinates();
        for at in 0..9 {
            let around = (at as i32 + 4) % 9;
            self.stacks[at] = StackIndex::at([x + around % 3 - 1, z + around / 3 - 1]);
            let cluster = &region.live.clusters[self.stacks[at].get()];
            self.firsts[at + 1] =
                self.firsts[at] + cluster.as_ref().map_or(0, |c| c.slots.len() as u32);
        }
        self.steps.clear();
        self.exits.clear();
        self.exits.resize(self.firsts[9] as usize, Exits::default());
        self.ranks.resize(self.exits.len(), UNRANKED);
    }

    pub(super) fn spot(&self, node: u32) -> Spot {
        let at = self.firsts[1..].iter().take_while(|&&next| next <= node).count();
        Spot { stack: self.stacks[at], slot: (node - self.firsts[at]) as u16 }
    }

    /// Calls `found` with each step from a node, and the exits that are worth taking from its end;
    /// `None` if that can't be told. False if the node's own steps can't.
    pub(super) fn each_step(
        &mut self,
        region: &RegionTables,
        rules: &Rules,
        node: u32,
        mut found: impl FnMut(&Self, Step, Option<u16>),
    ) -> bool {
        let own = self.list(region, rules, node);
        let mut firsts = [Step::default(); MAX_DIRECTIONS];
        let firsts = &mut firsts[..own.len()];
        firsts.copy_from_slice(&self.steps[own]);
        self.reached.clear();
        self.rank(node, 0);
        firsts.iter().for_each(|first| self.rank(first.to, first.rank_before(2)));
        for first in &*firsts {
            for at in self.list(region, rules, first.to) {
                self.rank(self.steps[at].to, first.rank_before(2) + self.steps[at].rank_before(1));
            }
        }
        for at in 1..self.reached.len() {
            let (middle, rank) = (self.reached[at], self.ranks[self.reached[at] as usize]);
            // A third step matters only after the best two, and only where two can lead.
            if rank & (3 * ONE_STEP) == 2 * ONE_STEP {
                let last = self.list(region, rules, middle);
                for step in &self.steps[last] {
                    let known = &mut self.ranks[step.to as usize];
                    *known =
                        if *known == UNRANKED { UNRANKED } else { (*known).min(rank + step.rank) };
                }
            }
        }
        for &first in &*firsts {
            let seconds = self.list(region, rules, first.to);
            let onward = self.steps[seconds].iter().fold(0, |mask, second| {
                let rank = first.rank_before(2) + second.rank_before(1);
                mask | u16::from(self.ranks[second.to as usize] == rank) << second.direction
            });
            found(self, first, Some(onward).filter(|_| !self.exits[first.to as usize].is_opaque));
        }
        self.reached.iter().for_each(|&at| self.ranks[at as usize] = UNRANKED);
        !self.exits[node as usize].is_opaque
    }

    #[inline]
    fn rank(&mut self, node: u32, rank: Rank) {
        let known = &mut self.ranks[node as usize];
        if *known == UNRANKED {
            self.reached.push(node);
        }
        *known = rank.min(*known);
    }

    /// Where a node's steps are in `steps`.
    #[inline]
    fn list(&mut self, region: &RegionTables, rules: &Rules, node: u32) -> std::ops::Range<usize> {
        if !self.exits[node as usize].is_listed {
            let first = self.steps.len();
            let is_opaque = self.add_steps(region, rules, self.spot(node)).is_none();
            self.steps.truncate(if is_opaque { first } else { usize::MAX });
            let count = (self.steps.len() - first) as u8;
            self.exits[node as usize] =
                Exits { first: first as u32, count, is_listed: true, is_opaque };
        }
        let Exits { first, count, .. } = self.exits[node as usize];
        first as usize..first as usize + usize::from(count)
    }

    #[inline(never)]
    fn add_steps(&mut self, region: &RegionTables, rules: &Rules, from: Spot) -> Option<()> {
        let (cluster, moves) = (region.cluster(from.stack), Moves::of(rules.grid.lattice));
        let (slot, word) = (cluster.slots[usize::from(from.slot)], cluster.stack.word(from.slot));
        (slot.is_own() && !word.is_near_door()).then_some(())?;
        let weight = cluster.weight(from.slot, slot, rules);
        for direction in Direction::each(slot.exits() & !word.blocked()) {
            let (spot, far) = region.live.follow(moves, from, slot, direction);
            let end = far.slots[usize::from(spot.slot)];
            let weights = [weight, far.weight(spot.slot, end, rules)];
            let cost: Cost = rules.step(direction, weights, end.floor - slot.floor);
            (cost < 1 << (62 - COST_SHIFT)).then_some(())?;
            let stack = self.stacks.iter().position(|&stack| stack == spot.stack)?;
            let order = direction.0 / 2 + if direction.is_long() { 0 } else { 8 };
            self.steps.push(Step {
                direction: direction.0,
                to: self.firsts[stack] + u32::from(spot.slot),
                rank: cost << COST_SHIFT | ONE_STEP | Rank::from(order),
            });
        }
        Some(())
    }
}
