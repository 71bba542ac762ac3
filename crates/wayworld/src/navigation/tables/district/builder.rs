//! Builds a district from its clusters.

use super::{
    District, DistrictIndex, DistrictVertex, NO_TERMINAL, PackedCost, PathTable, Terminal,
    TerminalOffsets,
};
use crate::base::disjoint_sets::DisjointSets;
use crate::base::space::{Column, Lattice, Place};
use crate::navigation::tables::bellman_ford::{SinkGroup, Sinks};
use crate::navigation::tables::cluster::{Cluster, Clusters, Gate};
use crate::navigation::tables::digraph::with_key;
use crate::navigation::tables::{BellmanFord, Digraph, LANES, TaggedCost};
use crate::{Error, Result};

/// If its tables would have more entries than this for each slot, a district makes every portal a
/// terminal instead. Such broken ground gains little from a second level, whose size grows with the
/// square of the portals.
const MAX_ENTRIES_PER_SLOT: usize = 32;
/// With more portals than this, it pays to prune a cluster's redundant edges.
const MANY_PORTALS: u16 = 10;

/// Buffers for building districts.
#[derive(Default)]
pub(crate) struct DistrictBuilder {
    /// An edge's tag has the vertex that it reaches in the low 16 bits, and the one that it leaves
    /// in the high.
    edges: Digraph<TaggedCost>,
    reversed: Digraph<TaggedCost>,
    components: DisjointSets,
    /// The vertices that are terminals.
    sinks: Sinks,
    /// The gates of the terminals, each after its vertex, in order of vertex.
    outer: Vec<(u16, Gate)>,
    /// The edges of the vertex being listed: each one's end, its cost and whether it is a link.
    ways: Vec<(usize, f32, bool)>,
    links: Vec<[u16; 2]>,
    /// For each portal of a cluster, the least cost to it by way of a third.
    by_others: Vec<f32>,
    bellman_ford: BellmanFord,
}

impl DistrictBuilder {
    pub(crate) fn build(
        &mut self,
        clusters: Clusters<'_>,
        index: DistrictIndex,
        lattice: Lattice,
    ) -> Result<District> {
        let (mut district, mut vertices, mut slots) = (District::default(), Vec::new(), 0);
        for (position, stack) in index.stacks().enumerate() {
            district.firsts[position] = vertices.len() as u16;
            let Some(cluster) = &clusters[stack.get()] else { continue };
            vertices.extend(cluster.portals.iter().enumerate().map(|(at, portal)| {
                DistrictVertex {
                    stack,
                    slot: portal.slot,
                    cell: cluster.cell_at(portal.slot),
                    plane: cluster.plane_of(at) as u16,
                    group: SinkGroup::default(),
                    row: 0,
                    terminal: NO_TERMINAL,
                }
            }));
            slots += cluster.slots.len();
        }
        if vertices.len() >= usize::from(NO_TERMINAL) {
            return Err(Error::limit(
                "64×64 columns need over 65,534 portals; lower the chunk height",
            ));
        }
        district.vertices = vertices.into();
        let is_merged =
            self.list_edges(clusters, index, &district, true) <= MAX_ENTRIES_PER_SLOT * slots;
        if !is_merged {
            self.list_edges(clusters, index, &district, false);
        }
        let mut row = 0;
        for (vertex, &group) in district.vertices.iter_mut().zip(&self.sinks.groups) {
            (vertex.group, vertex.row) = (group, row);
            row += u32::from(group.len);
        }
        self.list_terminals(clusters, &mut district);
        list_offsets(&mut district, lattice);
        self.reversed.reverse(&self.edges);
        let mut members = index.stacks().filter_map(|stack| clusters[stack.get()].as_ref());
        let symmetric = members.all(|cluster| {
            cluster.symmetric && cluster.gates.iter().all(|gate| gate.cost == gate.cost_back)
        });
        district.to = self.path_table(&district, row as usize, true);
        district.from = (!symmetric).then(|| self.path_table(&district, row as usize, false));
        district.edges = is_merged.then(|| self.edges.map(|hop| hop.cost));
        self.links.sort_unstable();
        district.links = self.links[..].into();
        Ok(district)
    }

    /// Lists the edges and the terminals' gates, and returns how many entries a table would have.
    /// With `merge`, gates between the district's own clusters become edges.
    fn list_edges(
        &mut self,
        clusters: Clusters<'_>,
        index: DistrictIndex,
        district: &District,
        merge: bool,
    ) -> usize {
        self.edges.clear();
        self.outer.clear();
        self.links.clear();
        self.components.reset(district.vertices.len());
        let inner_end = |gate: &Gate, here: Place| {
            let stack = gate.near.or(gate.free_link_to).filter(|_| merge && !gate.at_door)?;
            let cluster =
                clusters[stack.get()].as_ref().filter(|_| DistrictIndex::of(stack) == index)?;
            let portal = cluster.portal_at(cluster.find(gate.there)?)?;
            // A link is an edge only if the gate at its other end is free too.
            let mut back = with_key(&cluster.gates, portal as u16, |gate| gate.portal).iter();
            (!gate.is_link() || back.any(|back| back.there == here && back.free_link_to.is_some()))
                .then(|| district.vertex(stack, portal))
        };
        for stack in index.stacks() {
            let Some(cluster) = &clusters[stack.get()] else { continue };
            let (first, mut gates) = (district.vertex(stack, 0), cluster.gates.iter().peekable());
            for (portal, entry) in cluster.portals.iter().enumerate() {
                let (vertex, here) = (first + portal, cluster.place(cluster.slot(entry.slot)));
                self.add_trees(cluster, portal, first);
                while let Some(gate) = gates.next_if(|gate| usize::from(gate.portal) == portal) {
                    match inner_end(gate, here) {
                        Some(to) => self.ways.push((to, gate.cost, gate.is_link())),
                        None => self.outer.push((vertex as u16, gate.clone())),
                    }
                }
                self.add_vertex(vertex);
            }
        }
        self.sinks.set(self.outer.iter().map(|&(vertex, _)| vertex), &mut self.components);
        self.sinks.groups.iter().map(|group| usize::from(group.len)).sum()
    }

    /// Adds to `ways` the paths from a portal to the others of its cluster, whose first vertex is
    /// `first`. Where portals are many, it leaves out the paths that pass another at no extra cost.
    fn add_trees(&mut self, cluster: &Cluster, portal: usize, first: usize) {
        let (group, costs) = (cluster.portals[portal].group, cluster.costs_from(portal));
        self.by_others.clear();
        self.by_others.resize(costs.len(), f32::INFINITY);
        for (via, &near) in group.range().zip(costs).filter(|_| group.len > MANY_PORTALS) {
            for (least, &far) in self.by_others.iter_mut().zip(cluster.costs_from(via)) {
                // Both parts must be less than the whole, or two paths could each prune the other.
                let whole = near + far;
                let whole = if near < whole && far < whole { whole } else { f32::INFINITY };
                *least = if whole < *least { whole } else { *least };
            }
        }
        let paths = group.range().zip(costs).zip(&self.by_others);
        let direct = paths.filter(|&((_, cost), by_others)| cost < by_others);
        self.ways.extend(direct.map(|((to, &cost), _)| (first + to, cost, false)));
    }

    /// Turns `ways` into a vertex's edges.
    fn add_vertex(&mut self, vertex: usize) {
        for &(to, cost, is_link) in self.ways.iter().filter(|way| way.1.is_finite()) {
            let is_no_dearer = |&(end, other, by_link): &(usize, f32, bool)| {
                end == to && other <= cost && !by_link
            };
            if to == vertex || is_link && self.ways.iter().any(is_no_dearer) {
                continue;
            }
            self.edges.push(to, TaggedCost { cost, tag: (vertex << 16 | to) as u32 });
            self.components.union(vertex, to);
            self.links.extend(is_link.then_some([vertex as u16, to as u16]));
        }
        self.ways.clear();
        self.edges.end_vertex();
    }

    fn list_terminals(&mut self, clusters: Clusters<'_>, district: &mut District) {
        let mut terminals = Vec::with_capacity(self.sinks.vertices.len());
        let mut gates = Vec::with_capacity(self.outer.len());
        for &vertex in &self.sinks.vertices {
            let entry = &mut district.vertices[usize::from(vertex)];
            let Some(cluster) = &clusters[entry.stack.get()] else { continue };
            let place = cluster.place(cluster.slot(entry.slot));
            let (own, first) = (with_key(&self.outer, vertex, |&(at, _)| at), gates.len() as u32);
            gates.extend(own.iter().map(|(_, gate)| gate.clone()));
            entry.terminal = terminals.len() as u16;
            let (group, row, gates) = (entry.group, entry.row, first..gates.len() as u32);
            terminals.push(Terminal { place, vertex, group, row, gates });
        }
        (district.terminals, district.gates) = (terminals.into(), gates.into());
    }

    fn path_table(&mut self, district: &District, entries: usize, outward: bool) -> PathTable {
        let (mut costs, mut hops) = (vec![PackedCost::new(0.0); entries], vec![0; entries]);
        let (graph, reversed, shift) = match outward {
            true => (&self.edges, &self.reversed, 0),
            false => (&self.reversed, &self.edges, 16),
        };
        for base in (0..self.sinks.widest()).step_by(LANES) {
            self.bellman_ford.run(graph, reversed, self.sinks.batch(base));
            for (at, vertex) in district.vertices.iter().enumerate() {
                for lane in 0..usize::from(vertex.group.len).saturating_sub(base).min(LANES) {
                    let entry = vertex.row as usize + base + lane;
                    costs[entry] = PackedCost::new(self.bellman_ford.costs[at][lane]);
                    hops[entry] = (self.bellman_ford.via[at][lane] >> shift) as u16;
                }
            }
        }
        PathTable { costs: costs.into(), hops: hops.into() }
    }
}

fn list_offsets(district: &mut District, lattice: Lattice) {
    let origin = district.terminals.first().map_or_else(Column::default, |t| t.place.column());
    let offsets = |terminals: &[Terminal]| {
        let mut offsets = TerminalOffsets::default();
        for (lane, terminal) in terminals.iter().enumerate() {
            let [q, z] = lattice.between(origin, terminal.place.column());
            (offsets.q[lane], offsets.z[lane]) = (q as i8, z as i8);
        }
        offsets
    };
    (district.origin, district.offsets) =
        (origin, district.terminals.chunks(LANES).map(offsets).collect());
}
