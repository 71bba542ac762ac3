//! The loaded nodes of one block as an undirected graph, on which exact search's landmarks are
//! measured. An edge costs the lesser of its two directions.

use super::landmarks::block_of;
use crate::base::space::hash::FastMap;
use crate::base::space::{Direction, Place};
use crate::navigation::graph::{Moves, Slot, Spot, StackIndex};
use crate::navigation::tables::{Cluster, Cost, Node, Tables, Tier};

#[derive(Debug, Default)]
pub(super) struct UndirectedGraph {
    pub block: [i32; 2],
    /// The edges that a node has no exit for, each as its end and cost: links, and one-way steps
    /// taken backwards.
    extras: FastMap<Node, Vec<(Node, Cost)>>,
    /// The nodes at which a route could leave this land, or come back to it.
    pub border: Vec<Node>,
}

impl UndirectedGraph {
    pub(super) fn new(block: [i32; 2]) -> Self {
        Self { block, ..Self::default() }
    }

    /// Records the extra edges and the border nodes of a stack, which is given as its first slot.
    /// Returns how many of its slots need distances.
    pub(super) fn list(&mut self, tables: &Tables, stack: Node) -> usize {
        let (cluster, lattice) = (base_cluster(tables, stack), tables.rules.grid.lattice);
        let mut one_way = Vec::new();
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
                if !has_exit_back || self.step(tables, to, end, back) != Some((node, cost)) {
                    one_way.push((to, (node, cost)));
                }
            }
        }
        for gate in cluster.gates.iter().filter(|gate| gate.is_link()) {
            let node = stack.at_slot(cluster.portals[usize::from(gate.portal)].slot);
            // A gate's cost has been rounded, perhaps up.
            let cost = tables.rules.cost(f64::from(gate.cost.min(gate.cost_back)) * (1.0 - 1e-6));
            match self.locate(tables, gate.there) {
                Some(to) => one_way.push((node, (to, cost))),
                None => self.border.push(node),
            }
        }
        one_way.into_iter().for_each(|(from, end)| self.extras.entry(from).or_default().push(end));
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
    pub(super) fn each_edge(&self, tables: &Tables, from: Node, mut visit: impl FnMut(Node, Cost)) {
        let (cluster, moves) = (base_cluster(tables, from), Moves::of(tables.rules.grid.lattice));
        let slot = cluster.slot(from.spot.slot);
        let mut exits = slot.exits();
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
        for &(to, cost) in self.extras.get(&from).into_iter().flatten() {
            visit(to, cost);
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
