//! Lists the steps inside a cluster, and finds out how regular they are.

use std::num::NonZeroU16;

use super::{Cluster, EvenSteps};
use crate::base::space::{Direction, SHORT_DIRECTIONS};
use crate::navigation::graph::{CELLS, DoorId, Moves, Slot, Spot, StackIndex, Word};
use crate::navigation::tables::digraph::{Digraph, Sets};
use crate::navigation::tables::spread::Hop;
use crate::navigation::tables::surface::Surface;
use crate::navigation::tables::{Rules, Tier};

/// What the steps from and to a slot depend on.
#[derive(Clone, Copy)]
struct Stand {
    /// Those that are not blocked.
    exits: u16,
    weight: u16,
    word: Word,
}

/// The steps that stay inside one zone of a cluster.
#[derive(Default)]
pub(super) struct Steps {
    /// Each slot's, as [`Surface::zone`] numbers them with `known_zones`.
    pub zones: Vec<u32>,
    pub known_zones: Vec<Vec<DoorId>>,
    /// An edge's tag is its direction, then from bit 16 the slot that it leaves.
    pub forth: Digraph<Hop>,
    back: Digraph<Hop>,
    /// The weakly connected parts.
    pub parts: Sets,
    /// Every step, without exception, can be taken back at the same cost.
    pub are_mutual: bool,
    stands: Vec<Stand>,
}

impl Steps {
    /// The steps turned round.
    pub(super) fn back(&self) -> &Digraph<Hop> {
        if self.are_mutual { &self.forth } else { &self.back }
    }

    /// Also fills in what a cluster says of its steps.
    pub(super) fn list(&mut self, surface: Surface<'_>, stack: StackIndex, cluster: &mut Cluster) {
        self.read(surface, stack, cluster);
        let (rules, lattice) = (surface.rules, surface.rules.grid.lattice);
        let moves = Moves::of(lattice);
        let has_ghosts = cluster.slots.iter().any(|slot| slot.is_ghost());
        (cluster.floor, cluster.even_weight) = self.level(rules, &cluster.slots);
        let is_regular = cluster.even_weight.is_some() && !has_ghosts;
        let costs = rules.flat(cluster.even_weight.map_or(0, u16::from)).map(|c| rules.edge(c));
        let opposites: [u16; 16] =
            std::array::from_fn(|d| lattice.opposite(Direction(d as u8)).bit());
        (cluster.symmetric, self.are_mutual) = (true, true);
        let mut evens = [0; CELLS];
        self.forth.clear();
        self.parts.reset(cluster.slots.len());
        for index in 0..cluster.slots.len() as u16 {
            let (slot, stand) =
                (cluster.slots[usize::from(index)], self.stands[usize::from(index)]);
            let (spot, inside) = (Spot { stack, slot: index }, moves.inside(slot.cell));
            let mut exits = stand.exits & inside;
            if stand.word.is_near_door() {
                exits &= !self.exits_past_doors(surface, spot, exits);
            }
            let (mut is_mutual, mut even) = (!stand.word.is_near_door(), 0);
            let tag = |direction: Direction| u32::from(index) << 16 | u32::from(direction.0);
            if is_regular {
                for direction in Direction::each(exits) {
                    let to = usize::from(moves.get(slot.cell, direction).cell);
                    is_mutual &= self.stands[to].exits & opposites[direction.index() & 15] != 0;
                    let cost = costs[usize::from(direction.is_long())];
                    self.forth.push(to, Hop { cost, tag: tag(direction) });
                }
                // A long step has a way round it by short ones.
                for direction in Direction::each(exits & SHORT_DIRECTIONS) {
                    self.parts.join(index.into(), moves.get(slot.cell, direction).cell.into());
                }
                even = exits;
            }
            for direction in Direction::each(if is_regular { 0 } else { exits }) {
                let to = cluster.after(moves, index, slot, direction);
                let (end, far) = (cluster.slots[usize::from(to)], self.stands[usize::from(to)]);
                if end.is_ghost() {
                    continue;
                }
                let (weights, rise) = ([stand.weight, far.weight], end.floor - slot.floor);
                let cost = rules.step(direction, weights, rise);
                is_mutual &= far.exits & opposites[direction.index() & 15] != 0
                    && (cluster.slots.len() == CELLS
                        || cluster.after(moves, to, end, lattice.opposite(direction)) == index)
                    && cost == rules.step(direction, weights, -rise);
                even |= u16::from(is_even(rules, to, weights, rise)) << direction.0;
                self.forth.push(to.into(), Hop { cost: rules.edge(cost), tag: tag(direction) });
                self.parts.join(index.into(), to.into());
            }
            self.forth.end_vertex();
            self.are_mutual &= is_mutual;
            // No way leads through a blocked node, so it counts only if it may be a portal.
            let is_passed_by = stand.word.is_sealed()
                && !(stand.word.is_near_door() || stand.word.has_link() || has_ghosts)
                && stand.exits & !inside == 0;
            cluster.symmetric &= is_mutual || is_passed_by;
            if let Some(all) =
                evens.get_mut(usize::from(index)).filter(|_| !stand.word.is_near_door())
            {
                *all =
                    even | even_exits_out(surface, spot, slot, stand.exits & !inside, stand.weight);
            }
        }
        cluster.even =
            EvenSteps::new(lattice, &std::array::from_fn(|cell| self.stands[cell].exits), &evens);
        if !self.are_mutual {
            self.back.reverse(&self.forth);
        }
    }

    fn read(&mut self, surface: Surface<'_>, stack: StackIndex, cluster: &Cluster) {
        self.known_zones.clear();
        self.zones.clear();
        self.stands.clear();
        for (index, &slot) in (0..).zip(cluster.slots.iter()) {
            let word = match surface.tier {
                Tier::Live => cluster.stack.word(index),
                Tier::Plain => Word::default(),
            };
            let exits = if slot.is_own() { slot.exits() & !word.blocked() } else { 0 };
            self.stands.push(Stand {
                exits,
                weight: cluster.weight(index, slot, surface.rules),
                word,
            });
            self.zones.push(match word.is_near_door() {
                true => surface.zone(Spot { stack, slot: index }, &mut self.known_zones),
                false => 0,
            });
        }
    }

    /// The floor that all nodes share, and their weight if the steps between them are even too.
    fn level(&self, rules: &Rules, slots: &[Slot]) -> (Option<i32>, Option<NonZeroU16>) {
        let own = || slots.iter().zip(&self.stands).filter(|(slot, _)| slot.is_own());
        let Some((first, stand)) = own().next().filter(|_| slots.len() == CELLS) else {
            return (None, None);
        };
        let is_flat = own().all(|(slot, _)| slot.floor == first.floor);
        let is_even = (is_flat || !rules.has_height_costs())
            && own().all(|(_, other)| other.weight == stand.weight);
        (is_flat.then_some(first.floor), NonZeroU16::new(stand.weight).filter(|_| is_even))
    }

    /// Those of a node's `exits` that end in another zone, or pass one.
    fn exits_past_doors(&mut self, surface: Surface<'_>, spot: Spot, exits: u16) -> u16 {
        let (lattice, zone) = (surface.rules.grid.lattice, self.zones[usize::from(spot.slot)]);
        let mut leaves =
            |d| surface.zone(surface.graph.follow(spot, d), &mut self.known_zones) != zone;
        let past = Direction::each(exits).filter(|&d| {
            leaves(d) || d.is_long() && lattice.flanks(d).into_iter().any(&mut leaves)
        });
        past.fold(0, |mask, direction| mask | direction.bit())
    }
}

/// For an open step from a top floor to the region's own node in slot `to`.
#[inline]
fn is_even(rules: &Rules, to: u16, [from_weight, to_weight]: [u16; 2], rise: i32) -> bool {
    usize::from(to) < CELLS && from_weight == to_weight && (rise == 0 || !rules.has_height_costs())
}

/// The even ones among some `exits` that leave the cluster.
#[inline]
fn even_exits_out(surface: Surface<'_>, from: Spot, slot: Slot, exits: u16, weight: u16) -> u16 {
    let is_even = |&direction: &Direction| {
        let to = surface.graph.follow(from, direction);
        let end = surface.graph.slot(to);
        end.is_own()
            && is_even(surface.rules, to.slot, [weight, surface.weight(to)], end.floor - slot.floor)
    };
    Direction::each(exits).filter(is_even).fold(0, |mask, direction| mask | direction.bit())
}
