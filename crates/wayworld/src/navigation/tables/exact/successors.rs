//! Neighbour pruning for jump point search: which exits are worth taking after each step.
//!
//! Paths are ranked by cost, then by their number of steps, and then step by step with long steps
//! first. Every piece of the best-ranked path between two nodes is itself best-ranked. So a pair of
//! steps is never needed if a path of up to three steps between the same ends outranks it.
//!
//! On open ground this leaves the successors of jump point search (Harabor and Grastien, "Online
//! graph pruning for pathfinding on grid maps", 2011). It needs no special rule for hexagons,
//! terrain costs or floors.

use crate::base::space::{Direction, MAX_DIRECTIONS};
use crate::navigation::graph::{Moves, Spot, StackIndex};
use crate::navigation::tables::{Cost, Hierarchy, Rules};

/// A path's rank, where less is better. From the high bits down: its cost, two bits that count its
/// steps, and four bits for each step's direction.
type Rank = u64;
const COST_SHIFT: u32 = 14;
const ONE_STEP: Rank = 1 << 12;
const UNRANKED: Rank = Rank::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct RankedStep {
    pub direction: u8,
    /// The number of its end in the neighbourhood.
    pub to: u32,
    /// Its rank as the last of three steps.
    rank: Rank,
}

impl RankedStep {
    /// This step's contribution to a path's rank, when `later` of the three steps come after it.
    #[inline]
    fn rank_before(self, later: u32) -> Rank {
        self.rank & !15 | (self.rank & 15) << (4 * later)
    }
}

/// Where a node's steps are in `Neighborhood::steps`, once they have been listed.
#[derive(Clone, Copy, Debug, Default)]
struct ListedSteps {
    first: u32,
    count: u8,
    is_listed: bool,
    /// Its steps can't be known here, because it is near a door or belongs to another region.
    is_opaque: bool,
}

/// The slots of a stack and of the eight stacks around it, numbered consecutively.
#[derive(Debug, Default)]
pub(super) struct Neighborhood {
    stacks: [StackIndex; 9],
    /// The number of each stack's first slot, and then the total.
    firsts: [u32; 10],
    exits: Vec<ListedSteps>,
    steps: Vec<RankedStep>,
    /// The best rank from the current node to each node that it has `reached`.
    ranks: Vec<Rank>,
    reached: Vec<u32>,
}

impl Neighborhood {
    /// Starts on a new middle stack, whose slots keep their own numbers.
    pub(super) fn center(&mut self, live: &Hierarchy, stack: StackIndex) {
        let [x, z] = stack.coordinates();
        for at in 0..9 {
            let around = (at as i32 + 4) % 9;
            self.stacks[at] = StackIndex::at([x + around % 3 - 1, z + around / 3 - 1]);
            let cluster = &live.clusters[self.stacks[at].get()];
            self.firsts[at + 1] =
                self.firsts[at] + cluster.as_ref().map_or(0, |c| c.slots.len() as u32);
        }
        self.steps.clear();
        self.exits.clear();
        self.exits.resize(self.firsts[9] as usize, ListedSteps::default());
        self.ranks.resize(self.exits.len(), UNRANKED);
    }

    pub(super) fn spot(&self, node: u32) -> Spot {
        let at = self.firsts[1..].iter().take_while(|&&next| next <= node).count();
        Spot { stack: self.stacks[at], slot: (node - self.firsts[at]) as u16 }
    }

    /// Calls `found` with each step from a node, and with the exits worth taking after it if those
    /// can be known. Returns false if the node's own steps can't be known.
    pub(super) fn each_step(
        &mut self,
        live: &Hierarchy,
        rules: &Rules,
        node: u32,
        mut found: impl FnMut(&Self, RankedStep, Option<u16>),
    ) -> bool {
        let own = self.list(live, rules, node);
        let mut firsts = [RankedStep::default(); MAX_DIRECTIONS];
        let firsts = &mut firsts[..own.len()];
        firsts.copy_from_slice(&self.steps[own]);
        self.reached.clear();
        self.rank(node, 0);
        firsts.iter().for_each(|first| self.rank(first.to, first.rank_before(2)));
        for first in &*firsts {
            for at in self.list(live, rules, first.to) {
                self.rank(self.steps[at].to, first.rank_before(2) + self.steps[at].rank_before(1));
            }
        }
        for at in 1..self.reached.len() {
            let (middle, rank) = (self.reached[at], self.ranks[self.reached[at] as usize]);
            // A third step matters only after the best pair, and only to a node that a pair
            // reaches.
            if rank & (3 * ONE_STEP) == 2 * ONE_STEP {
                let last = self.list(live, rules, middle);
                for step in &self.steps[last] {
                    let known = &mut self.ranks[step.to as usize];
                    *known =
                        if *known == UNRANKED { UNRANKED } else { (*known).min(rank + step.rank) };
                }
            }
        }
        for &first in &*firsts {
            let seconds = self.list(live, rules, first.to);
            let successors = self.steps[seconds].iter().fold(0, |mask, second| {
                let rank = first.rank_before(2) + second.rank_before(1);
                mask | u16::from(self.ranks[second.to as usize] == rank) << second.direction
            });
            let is_known = !self.exits[first.to as usize].is_opaque;
            found(self, first, is_known.then_some(successors));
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
    fn list(&mut self, live: &Hierarchy, rules: &Rules, node: u32) -> std::ops::Range<usize> {
        if !self.exits[node as usize].is_listed {
            let first = self.steps.len();
            let is_opaque = self.add_steps(live, rules, self.spot(node)).is_none();
            self.steps.truncate(if is_opaque { first } else { usize::MAX });
            let count = (self.steps.len() - first) as u8;
            self.exits[node as usize] =
                ListedSteps { first: first as u32, count, is_listed: true, is_opaque };
        }
        let ListedSteps { first, count, .. } = self.exits[node as usize];
        first as usize..first as usize + usize::from(count)
    }

    #[inline(never)]
    fn add_steps(&mut self, live: &Hierarchy, rules: &Rules, from: Spot) -> Option<()> {
        let (cluster, moves) = (live.cluster(from.stack), Moves::of(rules.grid.lattice));
        let (slot, word) = (cluster.slot(from.slot), cluster.stack.word(from.slot));
        (slot.is_own() && !word.is_near_door()).then_some(())?;
        let weight = cluster.weight(from.slot, slot, rules);
        for direction in Direction::each(slot.exits() & !word.blocked()) {
            let (spot, far) = live.follow(moves, from, slot, direction);
            let end = far.slot(spot.slot);
            let weights = [weight, far.weight(spot.slot, end, rules)];
            let cost: Cost = rules.step(direction, weights, end.floor - slot.floor);
            (cost < 1 << (62 - COST_SHIFT)).then_some(())?;
            let stack = self.stacks.iter().position(|&stack| stack == spot.stack)?;
            let order = direction.0 / 2 + if direction.is_long() { 0 } else { 8 };
            self.steps.push(RankedStep {
                direction: direction.0,
                to: self.firsts[stack] + u32::from(spot.slot),
                rank: cost << COST_SHIFT | ONE_STEP | Rank::from(order),
            });
        }
        Some(())
    }
}
