//! Lists the steps inside a cluster as a graph, and finds out which are uniform and whether all are
//! symmetric.

use std::num::NonZeroU16;

use super::Cluster;
use super::uniform::UniformSteps;
use crate::base::disjoint_sets::DisjointSets;
use crate::base::space::{Direction, SHORT_DIRECTIONS};
use crate::navigation::graph::{CELLS, DoorId, Moves, NodeFlags, Slot, Spot, StackIndex};
use crate::navigation::tables::surface::{Surface, exits_where};
use crate::navigation::tables::{Digraph, Rules, TaggedCost};

/// What the steps from and to one slot depend on.
#[derive(Clone, Copy)]
struct SlotSteps {
    /// The exits that are not blocked.
    exits: u16,
    weight: u16,
    word: NodeFlags,
}

/// The steps that stay inside a cluster and pass no door.
#[derive(Default)]
pub(super) struct ClusterSteps {
    /// Each slot's zone, as [`Surface::zone`] numbers them with `known_zones`.
    pub zones: Vec<u32>,
    pub known_zones: Vec<Vec<DoorId>>,
    /// An edge's tag has its direction in the low 16 bits, and the slot that it leaves in the high.
    pub forth: Digraph<TaggedCost>,
    back: Digraph<TaggedCost>,
    /// The weakly connected components.
    pub components: DisjointSets,
    /// Every step, without exception, can be taken back at the same cost.
    pub are_mutual: bool,
    states: Vec<SlotSteps>,
}

impl ClusterSteps {
    /// The steps turned round.
    pub(super) fn back(&self) -> &Digraph<TaggedCost> {
        if self.are_mutual { &self.forth } else { &self.back }
    }

    /// Lists the steps, and sets the cluster's `floor`, `uniform_weight`, `symmetric` and
    /// `uniform`.
    pub(super) fn list(&mut self, surface: Surface<'_>, stack: StackIndex, cluster: &mut Cluster) {
        self.read(surface, stack, cluster);
        let (rules, lattice) = (surface.rules, surface.rules.grid.lattice);
        let moves = Moves::of(lattice);
        let has_ghosts = cluster.slots.iter().any(|slot| slot.is_ghost());
        (cluster.floor, cluster.uniform_weight) = self.level(rules, &cluster.slots);
        let is_regular = cluster.uniform_weight.is_some() && !has_ghosts;
        let costs = rules.flat_costs(cluster.uniform_weight.map_or(0, u16::from));
        let costs = costs.map(|cost| rules.edge_cells(cost));
        let opposites: [u16; 16] =
            std::array::from_fn(|d| lattice.opposite(Direction(d as u8)).bit());
        (cluster.symmetric, self.are_mutual) = (true, true);
        let mut uniform_exits = [0; CELLS];
        self.forth.clear();
        self.components.reset(cluster.slots.len());
        for index in 0..cluster.slots.len() as u16 {
            let (slot, state) = (cluster.slot(index), self.states[usize::from(index)]);
            let (spot, inside) = (Spot { stack, slot: index }, moves.inside(slot.cell));
            let mut exits = state.exits & inside;
            if state.word.is_near_door() {
                exits &= !self.exits_past_doors(surface, spot, exits);
            }
            let (mut is_mutual, mut uniform) = (!state.word.is_near_door(), 0);
            let tag = |direction: Direction| u32::from(index) << 16 | u32::from(direction.0);
            if is_regular {
                // The common case needs no look at the far node's floor or weight.
                for direction in Direction::each(exits) {
                    let to = usize::from(moves.get(slot.cell, direction).cell);
                    is_mutual &= self.states[to].exits & opposites[direction.index() & 15] != 0;
                    let cost = costs.get(direction.is_long());
                    self.forth.push(to, TaggedCost { cost, tag: tag(direction) });
                }
                // Short steps are enough here, as a long step exists only beside them.
                for direction in Direction::each(exits & SHORT_DIRECTIONS) {
                    self.components
                        .union(index.into(), moves.get(slot.cell, direction).cell.into());
                }
                uniform = std::mem::take(&mut exits);
            }
            for direction in Direction::each(exits) {
                let to = cluster.after(moves, index, slot, direction);
                let (end, far) = (cluster.slot(to), self.states[usize::from(to)]);
                if end.is_ghost() {
                    continue;
                }
                let (weights, rise) = ([state.weight, far.weight], end.floor - slot.floor);
                let cost = rules.step(direction, weights, rise);
                is_mutual &= far.exits & opposites[direction.index() & 15] != 0
                    && (cluster.slots.len() == CELLS
                        || cluster.after(moves, to, end, lattice.opposite(direction)) == index)
                    && cost == rules.step(direction, weights, -rise);
                uniform |= u16::from(is_uniform(rules, to, weights, rise)) << direction.0;
                let cost = rules.edge_cells(cost);
                self.forth.push(to.into(), TaggedCost { cost, tag: tag(direction) });
                self.components.union(index.into(), to.into());
            }
            self.forth.end_vertex();
            self.are_mutual &= is_mutual;
            // No path from an open node passes through a closed one, so a closed node breaks the
            // symmetry only if it could be a portal.
            let is_passed_by = state.word.is_sealed()
                && !(state.word.is_near_door() || state.word.has_link() || has_ghosts)
                && inside == lattice.all_exits();
            cluster.symmetric &= is_mutual || is_passed_by;
            if usize::from(index) < CELLS && !state.word.is_near_door() {
                let out = uniform_exits_out(surface, spot, state.exits & !inside, state.weight);
                uniform_exits[usize::from(index)] = uniform | out;
            }
        }
        let exits = std::array::from_fn(|cell| self.states[cell].exits);
        cluster.uniform = UniformSteps::new(lattice, &exits, &uniform_exits);
        if !self.are_mutual {
            self.back.reverse(&self.forth);
        }
    }

    fn read(&mut self, surface: Surface<'_>, stack: StackIndex, cluster: &Cluster) {
        self.known_zones.clear();
        self.zones.clear();
        self.states.clear();
        for (index, &slot) in (0..).zip(cluster.slots.iter()) {
            let spot = Spot { stack, slot: index };
            let word = surface.word(spot);
            let exits = if slot.is_own() { slot.exits() & !word.blocked() } else { 0 };
            let weight = cluster.weight(index, slot, surface.rules);
            self.states.push(SlotSteps { exits, weight, word });
            self.zones.push(match word.is_near_door() {
                true => surface.zone(spot, &mut self.known_zones),
                false => 0,
            });
        }
    }

    /// The height that all nodes share, if any, and their weight if the steps between them are
    /// uniform.
    fn level(&self, rules: &Rules, slots: &[Slot]) -> (Option<i32>, Option<NonZeroU16>) {
        let own = || slots.iter().zip(&self.states).filter(|(slot, _)| slot.is_own());
        let Some((first, state)) = own().next().filter(|_| slots.len() == CELLS) else {
            return (None, None);
        };
        let is_flat = own().all(|(slot, _)| slot.floor == first.floor);
        let is_uniform = (is_flat || !rules.has_height_costs())
            && own().all(|(_, other)| other.weight == state.weight);
        (is_flat.then_some(first.floor), NonZeroU16::new(state.weight).filter(|_| is_uniform))
    }

    /// Those of a node's `exits` that end in another zone, or pass one.
    fn exits_past_doors(&mut self, surface: Surface<'_>, spot: Spot, exits: u16) -> u16 {
        let (lattice, zone) = (surface.rules.grid.lattice, self.zones[usize::from(spot.slot)]);
        let mut leaves =
            |d| surface.zone(surface.graph.follow(spot, d), &mut self.known_zones) != zone;
        exits_where(exits, |d| {
            leaves(d) || d.is_long() && lattice.flanks(d).into_iter().any(&mut leaves)
        })
    }
}

/// Whether an open step from a top floor to the region's own node in slot `to` is uniform.
#[inline]
fn is_uniform(rules: &Rules, to: u16, [from_weight, to_weight]: [u16; 2], rise: i32) -> bool {
    usize::from(to) < CELLS && from_weight == to_weight && (rise == 0 || !rules.has_height_costs())
}

/// The uniform steps among some `exits` that leave the cluster.
#[inline]
fn uniform_exits_out(surface: Surface<'_>, from: Spot, exits: u16, weight: u16) -> u16 {
    exits_where(exits, |direction| {
        let to = surface.graph.follow(from, direction);
        let end = surface.graph.slot(to);
        let rise = end.floor - surface.graph.slot(from).floor;
        end.is_own() && is_uniform(surface.rules, to.slot, [weight, surface.weight(to)], rise)
    })
}
