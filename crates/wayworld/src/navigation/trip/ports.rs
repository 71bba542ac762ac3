//! Costs inside one loaded region, from its graph of terminals. They connect a trip's start and
//! goal to the ports of their regions.

use std::ops::ControlFlow;

use crate::base::best_first::{DenseSearch, Expansion, priority_of};
use crate::base::space::Place;
use crate::navigation::graph::Spot;
use crate::navigation::search::Walker;
use crate::navigation::tables::{
    Digraph, DistrictIndex, DoorEdge, Doors, Hierarchy, RegionTables, Rules, TaggedCost,
};

/// The work of [`port_costs`] for each terminal, in expansions.
const TERMINAL_WORK: u64 = 6;
/// A terminal with more edges across its district than this has them thinned for an outline.
const MANY_EDGES: usize = 64;
/// The factor by which that thinning may lengthen a path.
const THINNING_STRETCH: f32 = 1.04;

/// The paths between a region's live terminals that neither leave it nor pass a door.
pub(super) struct TerminalGraph<'a> {
    region: &'a RegionTables,
    /// Each district's first vertex.
    bases: Vec<usize>,
    pub graph: Digraph<TaggedCost>,
}

impl<'a> TerminalGraph<'a> {
    pub(super) fn new(region: &'a RegionTables) -> Self {
        let Hierarchy { districts, resolved_gates, .. } = &region.live;
        let bases = first_terminals(&region.live);
        let (mut graph, mut ends) = (Digraph::default(), Vec::new());
        for ((district, resolved), &base) in districts.iter().zip(resolved_gates).zip(&bases) {
            for (at, terminal) in district.terminals.iter().enumerate() {
                let first = terminal.group.range().start;
                let cost = |from: usize, to: usize| {
                    district.terminal_costs(&district.terminals[from], true)[to - first].get()
                };
                ends.clear();
                ends.extend(
                    terminal.group.range().filter(|&to| to != at && cost(at, to).is_finite()),
                );
                // On broken ground these edges are many, and most are sums of others.
                if district.edges.is_none() || ends.len() > MANY_EDGES {
                    keep_spanner_edges(at, &mut ends, cost, THINNING_STRETCH);
                }
                let within = ends.iter().map(|&to| (base + to, cost(at, to)));
                let across = terminal.gates.clone().filter_map(|gate| {
                    let (resolved, gate) =
                        (resolved[gate as usize], &district.gates[gate as usize]);
                    let (index, other) = resolved.end.filter(|_| !gate.at_door)?;
                    Some((bases[index.get()] + usize::from(other), resolved.cost))
                });
                let ways = within.chain(across).filter(|(_, cost)| cost.is_finite());
                ways.for_each(|(to, cost)| graph.push(to, TaggedCost { cost, tag: 0 }));
                graph.end_vertex();
            }
        }
        Self { region, bases, graph }
    }

    pub(super) fn vertex(&self, spot: Spot) -> Option<usize> {
        let (index, terminal) = self.region.live.terminal_at(spot)?;
        Some(self.bases[index.get()] + usize::from(terminal))
    }
}

/// Numbers a region's terminals, and gives each district's first number.
fn first_terminals(hierarchy: &Hierarchy) -> Vec<usize> {
    let counts = hierarchy.districts.iter().map(|district| district.terminals.len());
    counts.scan(0, |next, count| Some(std::mem::replace(next, *next + count))).collect()
}

/// The cost from the nearest of some nodes to each terminal (`outward`), or from each terminal to
/// them, by paths that neither leave the region nor pass a door. A label says whether its terminal
/// was reached through a gate: two paths across a district in a row can't beat a direct one.
fn terminal_costs(
    hierarchy: &Hierarchy,
    bases: &[usize],
    rules: &Rules,
    nodes: &[Spot],
    outward: bool,
) -> DenseSearch<usize, f32, bool> {
    let mut search = DenseSearch::default();
    for &node in nodes {
        let first = bases[DistrictIndex::of(node.stack).get()];
        hierarchy.each_terminal_cost(rules, node, outward, |terminal, cost| {
            search.relax(first + usize::from(terminal), cost, false, || priority_of(cost));
        });
    }
    search.run(|search, Expansion { vertex, cost, .. }| {
        let is_by_gate = search.label(vertex).is_some_and(|label| label.via);
        let mut relax = |to: usize, more: f32, is_by_gate: bool| {
            if more.is_finite() {
                search.relax(to, cost + more, is_by_gate, || priority_of(cost + more));
            }
        };
        let index = bases.partition_point(|&base| base <= vertex) - 1;
        let district = &hierarchy.districts[index];
        let terminal = &district.terminals[vertex - bases[index]];
        if is_by_gate {
            let paths = terminal.group.range().zip(district.terminal_costs(terminal, outward));
            paths.for_each(|(to, path)| relax(bases[index] + to, path.get(), false));
        }
        for at in terminal.gates.clone().map(|gate| gate as usize) {
            let (gate, end) = (&district.gates[at], hierarchy.resolved_gates[index][at].end);
            if let Some((far, other)) = end.filter(|_| !gate.at_door) {
                let step = if outward { gate.cost } else { gate.cost_back };
                relax(bases[far.get()] + usize::from(other), step, true);
            }
        }
        ControlFlow::<()>::Continue(())
    });
    search
}

/// Of the edges from a vertex to `ends`, keeps few, such that no cost grows by more than `stretch`.
/// As in a Θ-graph, an edge is dropped if a shorter one heads the same way.
pub(super) fn keep_spanner_edges(
    from: usize,
    ends: &mut Vec<usize>,
    cost: impl Fn(usize, usize) -> f32,
    stretch: f32,
) {
    ends.sort_unstable_by_key(|&to| (cost(from, to).to_bits(), to));
    let mut kept = 0;
    for at in 0..ends.len() {
        let (to, limit) = (ends[at], stretch * cost(from, ends[at]));
        if !ends[..kept].iter().any(|&via| cost(from, via) + stretch * cost(via, to) <= limit) {
            ends[kept] = to;
            kept += 1;
        }
    }
    ends.truncate(kept);
}

/// A region's islands, with the edges whose doors are `open`. Unless `forward`, they are reversed.
pub(super) fn island_graph(
    region: &RegionTables,
    forward: bool,
    open: impl Fn(&Doors) -> bool,
) -> Digraph<()> {
    let edges = region.islands.edges.iter().filter(|edge| open(&edge.doors));
    let edges = edges
        .map(|&DoorEdge { from, to, .. }| if forward { (from, to, ()) } else { (to, from, ()) });
    Digraph::from_edges(region.islands.count, edges)
}

/// For each of `ports`, the cost from the nearest of `nodes` (`outward`) or to it. It is infinite
/// if there is no path inside the region. It gives its work too.
pub(super) fn port_costs(
    region: &RegionTables,
    rules: &Rules,
    ports: impl Iterator<Item = Place>,
    nodes: &[Spot],
    walker: Walker,
    outward: bool,
) -> (Vec<f32>, u64) {
    let bases = first_terminals(&region.live);
    let costs = terminal_costs(&region.live, &bases, rules, nodes, outward);
    let islands = nodes.iter().filter_map(|&spot| region.island(spot));
    let reached =
        island_graph(region, outward, |doors| walker.toll(doors).is_ok()).reached_from(islands);
    let cost = |place| {
        let spot = region.find(place)?;
        let by_gates = region.live.terminal_at(spot).and_then(|(index, terminal)| {
            Some(costs.label(bases[index.get()] + usize::from(terminal))?.cost)
        });
        by_gates.or(reached[region.island(spot)? as usize].then_some(UNMEASURED_COST))
    };
    let work = region.live.terminal_count as u64 * TERMINAL_WORK;
    (ports.map(|port| cost(port).unwrap_or(f32::INFINITY)).collect(), work)
}

/// The cost in cells that is assumed for a path that the islands show to exist but that was not
/// measured.
pub(super) const UNMEASURED_COST: f32 = 3000.0;
