//! The loaded nodes of one block as the graph on which exact search's landmarks are measured. It can
//! be followed forwards, backwards or both ways. An edge costs the lesser of its two directions.

use super::landmarks::block_of;
use crate::base::space::hash::FastMap;
use crate::base::space::{Direction, Place};
use crate::navigation::graph::{Moves, Slot, Spot, StackIndex};
use crate::navigation::tables::{Cluster, Cost, Node, Tables, Tier};

/// Distances are directed if more than one step in this many is one-way. With fewer, undirected
/// distances are better, since each bounds routes both ways.
const STEPS_PER_ONE_WAY_STEP: usize = 16;

/// Which way a flood takes steps that lead only one way. It takes links both ways.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sense {
    Forwards,
    Backwards,
    Both,
}

/// How a node's edges differ from its exits. Each edge is its far node and its cost.
#[derive(Debug, Default)]
struct Extras {
    links: Vec<(Node, Cost)>,
    /// The one-way steps that end on it, turned round.
    arrivals: Vec<(Node, Cost)>,
    /// A bit for each of its exits that can't be taken back.
    one_way_exits: u16,
}

#[derive(Debug, Default)]
pub(super) struct MeasuredGraph {
    pub block: [i32; 2],
    extras: FastMap<Node, Extras>,
    steps: usize,
    one_way_steps: usize,
    /// The nodes at which a route could leave this land, or come back to it.
    pub border: Vec<Node>,
}

impl MeasuredGraph {
    pub(super) fn new(block: [i32; 2]) -> Self {
        Self { block, ..Self::default() }
    }

    /// Whether so many steps lead one way that each landmark should be measured in one sense.
    pub(super) fn is_directed(&self) -> bool {
        self.one_way_steps * STEPS_PER_ONE_WAY_STEP > self.steps
    }

    /// Records the extra edges and the border nodes of a stack, which is given as its first slot.
    /// Returns how many of its slots need distances.
    pub(super) fn list(&mut self, tables: &Tables, stack: Node) -> usize {
        let (cluster, lattice) = (base_cluster(tables, stack), tables.rules.grid.lattice);
        for (index, &slot) in (0..).zip(cluster.slots.iter()) {
            let node = stack.at_slot(index);
            let key = tables.rules.grid.region_of(cluster.place(slot));
            let is_measured =
                || block_of(key) == self.block && tables.slot_of(key).found().is_some();
            if slot.is_ghost() && !is_measured() {
                self.list_border(tables, node, cluster.place(slot));
            }
            for direction in Direction::each(if slot.is_own() { slot.exits() } else { 0 }) {
                let Some((to, cost)) = self.step(tables, node, slot, direction) else { continue };
                let (end, back) =
                    (base_cluster(tables, to).slot(to.spot.slot), lattice.opposite(direction));
                let has_exit_back = end.exits() & back.bit() != 0;
                self.steps += 1;
                if !has_exit_back || self.step(tables, to, end, back) != Some((node, cost)) {
                    self.extras.entry(to).or_default().arrivals.push((node, cost));
                    self.extras.entry(node).or_default().one_way_exits |= direction.bit();
                    self.one_way_steps += 1;
                }
            }
        }
        for gate in cluster.gates.iter().filter(|gate| gate.is_link()) {
            let node = stack.at_slot(cluster.portals[usize::from(gate.portal)].slot);
            // A gate's cost has been rounded, perhaps up.
            let cost = tables.rules.cost(f64::from(gate.cost.min(gate.cost_back)) * (1.0 - 1e-6));
            match self.locate(tables, gate.there) {
                Some(to) => self.extras.entry(node).or_default().links.push((to, cost)),
                None => self.border.push(node),
            }
        }
        if stack.spot.stack.is_inner() { cluster.slots.len() } else { 0 }
    }

    /// Adds to `border` every node one step from a ghost of unmeasured land, at any height.
    fn list_border(&mut self, tables: &Tables, ghost: Node, place: Place) {
        let (region, lattice) = (tables.region(ghost.region), tables.rules.grid.lattice);
        for column in lattice.directions().map(|d| lattice.neighbor(place.column(), d)) {
            let Some((stack, cell)) = StackIndex::locate(region.key, column) else { continue };
            let Some(cluster) = &region.tier(Tier::Base).clusters[stack.get()] else { continue };
            let own = cluster.stack.column(cell).filter(|&at| cluster.slot(at).is_own());
            self.border.extend(own.map(|slot| Node { spot: Spot { stack, slot }, ..ghost }));
        }
    }

    /// Calls `visit` with the end and cost of each edge of a node.
    #[inline(always)]
    pub(super) fn each_edge(
        &self,
        tables: &Tables,
        from: Node,
        sense: Sense,
        mut visit: impl FnMut(Node, Cost),
    ) {
        let (cluster, moves) = (base_cluster(tables, from), Moves::of(tables.rules.grid.lattice));
        let slot = cluster.slot(from.spot.slot);
        let mut exits = slot.exits();
        if let Some(extras) = self.extras.get(&from) {
            let arrivals = if sense == Sense::Forwards { &[] } else { &extras.arrivals[..] };
            arrivals.iter().chain(&extras.links).for_each(|&(to, cost)| visit(to, cost));
            exits &= !if sense == Sense::Backwards { extras.one_way_exits } else { 0 };
        }
        if let Some(weight) =
            cluster.uniform_weight.filter(|_| cluster.uniform.is_all_uniform(slot.cell))
        {
            let costs = tables.rules.flat_costs(weight.get());
            for direction in Direction::each(std::mem::take(&mut exits)) {
                let step = moves.get(slot.cell, direction);
                let spot =
                    Spot { stack: from.spot.stack.moved(step.stack), slot: step.cell.into() };
                visit(Node { spot, ..from }, costs.get(direction.is_long()));
            }
        }
        for direction in Direction::each(exits) {
            if let Some((to, cost)) = self.step(tables, from, slot, direction) {
                visit(to, cost);
            }
        }
    }

    /// The end of an exit if it is in this land, and the lesser of its costs up and down.
    #[inline(always)]
    fn step(
        &self,
        tables: &Tables,
        from: Node,
        slot: Slot,
        direction: Direction,
    ) -> Option<(Node, Cost)> {
        let (rules, hierarchy) = (&*tables.rules, tables.region(from.region).tier(Tier::Base));
        let (spot, far) =
            hierarchy.follow(Moves::of(rules.grid.lattice), from.spot, slot, direction);
        let end = far.slot(spot.slot);
        let to = match end.is_ghost() {
            true => self.locate(tables, far.place(end))?,
            false => Node { spot, ..from },
        };
        let (weights, rise) =
            ([slot, end].map(|slot| rules.weight(slot.kind)), end.floor - slot.floor);
        Some((to, rules.step(direction, weights, rise).min(rules.step(direction, weights, -rise))))
    }

    fn locate(&self, tables: &Tables, place: Place) -> Option<Node> {
        let node = tables.locate(place).found()?;
        let is_own = base_cluster(tables, node).slots[usize::from(node.spot.slot)].is_own();
        (is_own && block_of(tables.region(node.region).key) == self.block).then_some(node)
    }
}

#[inline(always)]
fn base_cluster(tables: &Tables, node: Node) -> &Cluster {
    tables.region(node.region).tier(Tier::Base).cluster(node.spot.stack)
}
