//! Builds a district from its clusters.

use super::{
    District, DistrictIndex, DistrictVertex, NO_TERMINAL, PackedCost, PathTable, Terminal,
    TerminalOffsets,
};
use crate::base::space::{Column, Lattice};
use crate::navigation::tables::bellman_ford::{SinkGroup, Sinks};
use crate::navigation::tables::cluster::{Clusters, Gate};
use crate::navigation::tables::digraph::{DisjointSets, with_key};
use crate::navigation::tables::{BellmanFord, Digraph, LANES, TaggedCost};
use crate::{Error, Result};

/// If its tables would have more entries than this for each slot, a district makes every portal a
/// terminal instead. Such broken ground gains little from a second level, whose size grows with the
/// square of the portals.
const MAX_ENTRIES_PER_SLOT: usize = 8;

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
        if self.list_edges(clusters, index, &district, true) > MAX_ENTRIES_PER_SLOT * slots {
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
        district.edges = self.edges.map(|hop| hop.cost);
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
        self.components.reset(district.vertices.len());
        let inner_end = |gate: &Gate| {
            let stack = gate.near.filter(|_| merge && !gate.at_door)?;
            let cluster =
                clusters[stack.get()].as_ref().filter(|_| DistrictIndex::of(stack) == index)?;
            Some(district.vertex(stack, cluster.portal_at(cluster.find(gate.there)?)?))
        };
        for stack in index.stacks() {
            let Some(cluster) = &clusters[stack.get()] else { continue };
            let (first, mut gates) = (district.vertex(stack, 0), cluster.gates.iter().peekable());
            for (portal, entry) in cluster.portals.iter().enumerate() {
                let vertex = first + portal;
                let mut connect = |to: usize, cost: f32| {
                    if to != vertex && cost.is_finite() {
                        self.edges.push(to, TaggedCost { cost, tag: (vertex << 16 | to) as u32 });
                        self.components.union(vertex, to);
                    }
                };
                for (to, &cost) in entry.group.range().zip(cluster.costs_from(portal)) {
                    connect(first + to, cost);
                }
                while let Some(gate) = gates.next_if(|gate| usize::from(gate.portal) == portal) {
                    match inner_end(gate) {
                        Some(to) => connect(to, gate.cost),
                        None => self.outer.push((vertex as u16, gate.clone())),
                    }
                }
                self.edges.end_vertex();
            }
        }
        self.sinks.set(self.outer.iter().map(|&(vertex, _)| vertex), &mut self.components);
        self.sinks.groups.iter().map(|group| usize::from(group.len)).sum()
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
