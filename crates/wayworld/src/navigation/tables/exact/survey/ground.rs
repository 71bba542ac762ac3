//! The loaded land of one block, with every step and link taken as two-way.

use crate::base::space::hash::FastMap;
use crate::base::space::{Direction, Place};
use crate::navigation::graph::{Moves, Slot, Spot, StackIndex};
use crate::navigation::tables::{Cluster, Cost, Node, Tables, Tier, block_of};

#[derive(Debug)]
pub(super) struct Ground {
    block: [i32; 2],
    /// The ways that a node has no exit for: links, and one-way steps backwards.
    extras: FastMap<Node, Vec<(Node, Cost)>>,
    /// The nodes at which a route could leave this land, or come back to it.
    pub edge: Vec<Node>,
}

impl Ground {
    pub(super) fn new(block: [i32; 2]) -> Self {
        Self { block, extras: FastMap::default(), edge: Vec::new() }
    }

    /// Takes note of a stack, and gives the slots that it needs marks for.
    pub(super) fn list(&mut self, tables: &Tables, stack: Node) -> usize {
        let (cluster, lattice) = (plain(tables, stack), tables.rules.grid.lattice);
        let mut one_way = Vec::new();
        for (index, &slot) in (0..).zip(cluster.slots.iter()) {
            let node = stack.at_slot(index);
            let key = tables.rules.grid.region_of(cluster.place(slot));
            if slot.is_ghost()
                && (block_of(key) != self.block || tables.slot_of(key).found().is_none())
            {
                self.list_edge(tables, node, cluster.place(slot));
            }
            for direction in Direction::each(if slot.is_own() { slot.exits() } else { 0 }) {
                let Some((to, cost)) = self.step(tables, node, slot, direction) else { continue };
                let (far, back) = (plain(tables, to), lattice.opposite(direction));
                let end = far.slots[usize::from(to.spot.slot)];
                if end.exits() & back.bit() == 0
                    || self.step(tables, to, end, back) != Some((node, cost))
                {
                    one_way.push((to, (node, cost)));
                }
            }
        }
        for gate in cluster.gates.iter().filter(|gate| gate.direction.is_none()) {
            let node = stack.at_slot(cluster.portals[usize::from(gate.portal)].slot);
            // A gate's cost has been rounded, perhaps up.
            let cost = tables.rules.cost(f64::from(gate.cost.min(gate.cost_back)) * (1.0 - 1e-6));
            match self.locate(tables, gate.there) {
                Some(to) => one_way.push((node, (to, cost))),
                None => self.edge.push(node),
            }
        }
        one_way.into_iter().for_each(|(from, way)| self.extras.entry(from).or_default().push(way));
        if stack.spot.stack.is_inner() { cluster.slots.len() } else { 0 }
    }

    /// Every node one step from a ghost of other land, at any height.
    fn list_edge(&mut self, tables: &Tables, ghost: Node, place: Place) {
        let (region, lattice) = (tables.region(ghost.region), tables.rules.grid.lattice);
        for column in lattice.directions().map(|way| lattice.neighbor(place.column(), way)) {
            let Some((stack, cell)) = StackIndex::locate(region.key, column) else { continue };
            let Some(cluster) = &region.tier(Tier::Plain).clusters[stack.get()] else { continue };
            let own =
                cluster.stack.column(cell).filter(|&at| cluster.slots[usize::from(at)].is_own());
            self.edge.extend(own.map(|slot| Node { spot: Spot { stack, slot }, ..ghost }));
        }
    }

    #[inline(always)]
    pub(super) fn each_way(&self, tables: &Tables, from: Node, mut visit: impl FnMut(Node, Cost)) {
        let (cluster, moves) = (plain(tables, from), Moves::of(tables.rules.grid.lattice));
        let slot = cluster.slots[usize::from(from.spot.slot)];
        let mut exits = slot.exits();
        if let Some(weight) = cluster.even_weight.filter(|_| cluster.even.are_all(slot.cell)) {
            let costs = tables.rules.flat(weight.get());
            for direction in Direction::each(std::mem::take(&mut exits)) {
                let step = moves.get(slot.cell, direction);
                let spot =
                    Spot { stack: from.spot.stack.moved(step.stack), slot: step.cell.into() };
                visit(Node { spot, ..from }, costs[usize::from(direction.is_long())]);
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
        let (rules, hierarchy) = (&*tables.rules, tables.region(from.region).tier(Tier::Plain));
        let (spot, far) =
            hierarchy.follow(Moves::of(rules.grid.lattice), from.spot, slot, direction);
        let end = far.slots[usize::from(spot.slot)];
        let to = if end.is_ghost() {
            self.locate(tables, far.place(end))?
        } else {
            Node { spot, ..from }
        };
        let (weights, rise) =
            ([slot, end].map(|slot| rules.weight(slot.kind)), end.floor - slot.floor);
        Some((to, rules.step(direction, weights, rise).min(rules.step(direction, weights, -rise))))
    }

    fn locate(&self, tables: &Tables, place: Place) -> Option<Node> {
        let node = tables.locate(place).found()?;
        let is_own = plain(tables, node).slots[usize::from(node.spot.slot)].is_own();
        (is_own && block_of(tables.region(node.region).key) == self.block).then_some(node)
    }
}

#[inline(always)]
fn plain(tables: &Tables, node: Node) -> &Cluster {
    tables.region(node.region).tier(Tier::Plain).cluster(node.spot.stack)
}
