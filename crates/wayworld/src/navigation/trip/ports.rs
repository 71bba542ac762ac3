//! A loaded region's terminals as one graph, and the costs between a node and its ports.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Outline;
use super::outline::BY_ISLAND;
use crate::navigation::graph::Spot;
use crate::navigation::search::Walker;
use crate::navigation::tables::{Digraph, DistrictIndex, Hop, RegionTables, Rules};

/// The ways between a region's live terminals that neither leave it nor pass a door.
pub(super) struct Terminals<'a> {
    region: &'a RegionTables,
    /// Each district's first vertex.
    bases: Vec<usize>,
    pub graph: Digraph<Hop>,
}

impl<'a> Terminals<'a> {
    pub(super) fn new(region: &'a RegionTables) -> Self {
        let counts = region.live.districts.iter().map(|district| district.terminals.len());
        let bases: Vec<_> =
            counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect();
        let mut graph = Digraph::default();
        for ((district, wires), &base) in
            region.live.districts.iter().zip(&region.live.wires).zip(&bases)
        {
            for (at, terminal) in district.terminals.iter().enumerate() {
                let within = terminal.group.range().zip(district.terminal_costs(terminal, true));
                let within = within
                    .filter(|&(other, _)| other != at)
                    .map(|(other, cost)| (base + other, cost.get()));
                let gates =
                    terminal.gates.clone().filter(|&gate| !district.gates[gate as usize].guarded);
                let across = gates.map(|gate| wires[gate as usize]).filter_map(|wire| {
                    wire.end
                        .map(|(index, other)| (bases[index.get()] + usize::from(other), wire.cost))
                });
                let ways = within.chain(across).filter(|way| way.1.is_finite());
                ways.for_each(|(to, cost)| graph.push(to, Hop { cost, tag: 0 }));
                graph.end_vertex();
            }
        }
        Self { region, bases, graph }
    }

    pub(super) fn vertex(&self, spot: Spot) -> Option<usize> {
        let (index, terminal) = self.region.live.terminal_at(spot)?;
        Some(self.bases[index.get()] + usize::from(terminal))
    }

    /// The cost from the nearest of some nodes to each terminal (`outward`), or from it to them.
    fn costs(&self, rules: &Rules, nodes: &[Spot], outward: bool) -> Vec<f32> {
        let mut reversed = Digraph::default();
        if !outward {
            reversed.reverse(&self.graph);
        }
        let graph = if outward { &self.graph } else { &reversed };
        let (mut costs, mut open) = (vec![f32::INFINITY; graph.len()], BinaryHeap::new());
        for &node in nodes {
            let base = self.bases[DistrictIndex::of(node.stack).0.get()];
            self.region.live.join(rules, node, outward, |terminal, cost| {
                open.push(Reverse((cost.to_bits(), base + usize::from(terminal))));
            });
        }
        while let Some(Reverse((bits, vertex))) = open.pop() {
            if costs[vertex] == f32::INFINITY {
                costs[vertex] = f32::from_bits(bits);
                let edges = graph
                    .from(vertex)
                    .iter()
                    .filter(|edge| costs[edge.to as usize] == f32::INFINITY);
                open.extend(edges.map(|edge| {
                    Reverse(((costs[vertex] + edge.data.cost).to_bits(), edge.to as usize))
                }));
            }
        }
        costs
    }
}

/// For each port of a loaded region's outline, the cost from the nearest of some of its nodes
/// (`outward`) or to them; infinite if there is no way inside the region.
pub(super) fn join(
    region: &RegionTables,
    rules: &Rules,
    outline: &Outline,
    nodes: &[Spot],
    walker: Walker,
    outward: bool,
) -> Vec<f32> {
    let terminals = Terminals::new(region);
    let costs = terminals.costs(rules, nodes, outward);
    let open = region
        .islands
        .passes
        .iter()
        .filter(|pass| pass.2.toll(walker.keys, walker.forces_doors).is_ok());
    let passes = open.map(|&(from, to, _)| if outward { (from, to, ()) } else { (to, from, ()) });
    let islands = nodes.iter().filter_map(|&spot| region.island(spot));
    let reached = Digraph::from_edges(region.islands.count, passes).reached_from(islands);
    let cost = |place| {
        let spot = region.find(place)?;
        let by_gates =
            terminals.vertex(spot).map(|vertex| costs[vertex]).filter(|cost| cost.is_finite());
        by_gates.or(reached[region.island(spot)? as usize].then_some(BY_ISLAND))
    };
    outline.ports.iter().map(|port| cost(port.place).unwrap_or(f32::INFINITY)).collect()
}
