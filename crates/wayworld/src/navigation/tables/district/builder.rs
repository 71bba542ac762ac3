//! Builds a district from its clusters.

use std::sync::Arc;

use super::{District, DistrictIndex, NO_TERMINAL, Rough, Terminal, Vertex, Ways};
use crate::base::space::{Column, Lattice};
use crate::navigation::tables::cluster::Portal;
use crate::navigation::tables::digraph::{Digraph, Sets};
use crate::navigation::tables::spread::{self, Group, Hop, LANES, Spread};
use crate::navigation::tables::{Cluster, Gate};
use crate::{Error, Result};

/// Table entries for each slot past which a district makes every portal a terminal instead. Ground
/// so broken gains little from a second level, and its tables would grow with the square.
const MAX_ENTRIES_PER_SLOT: usize = 8;

/// Buffers for building districts.
#[derive(Default)]
pub(in crate::navigation::tables) struct DistrictBuilder {
    /// An edge's tag is the vertex that it reaches, then from bit 16 the one that it leaves.
    edges: Digraph<Hop>,
    reversed: Digraph<Hop>,
    parts: Sets,
    groups: Vec<Group>,
    sinks: Vec<u16>,
    /// The gates that are not edges, each with its vertex, in order.
    outer: Vec<(u16, Gate)>,
    spread: Spread,
}

type Clusters<'a> = &'a [Option<Arc<Cluster>>];

impl DistrictBuilder {
    pub(in crate::navigation::tables) fn build(
        &mut self,
        clusters: Clusters<'_>,
        index: DistrictIndex,
        lattice: Lattice,
    ) -> Result<District> {
        let (mut district, mut vertices, mut slots) = (District::default(), Vec::new(), 0);
        for (position, stack) in index.stacks().enumerate() {
            district.firsts[position] = vertices.len() as u16;
            let Some(cluster) = &clusters[stack.get()] else { continue };
            let vertex = |(index, portal): (usize, &Portal)| {
                let plane = cluster.plane_of(index) as u16;
                Vertex {
                    stack,
                    slot: portal.slot,
                    cell: cluster.cell_at(portal.slot),
                    plane,
                    group: Group::default(),
                    row: 0,
                    terminal: NO_TERMINAL,
                }
            };
            vertices.extend(cluster.portals.iter().enumerate().map(vertex));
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
        for (vertex, &group) in district.vertices.iter_mut().zip(&self.groups) {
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
        district.to = self.ways(&district, row as usize, true);
        district.from = (!symmetric).then(|| self.ways(&district, row as usize, false));
        district.edges = self.edges.map(|hop| hop.cost);
        Ok(district)
    }

    /// Sorts gates into edges and outer ones, and returns how many entries a table would have.
    fn list_edges(
        &mut self,
        clusters: Clusters<'_>,
        index: DistrictIndex,
        district: &District,
        merge: bool,
    ) -> usize {
        self.edges.clear();
        self.outer.clear();
        self.parts.reset(district.vertices.len());
        let inner_end = |gate: &Gate| {
            let stack = gate.near.filter(|_| merge && !gate.guarded)?;
            let cluster =
                clusters[stack.get()].as_ref().filter(|_| DistrictIndex::of(stack).0 == index)?;
            Some(district.vertex(stack, cluster.portal_at(cluster.find(gate.there)?)?))
        };
        for (stack, cluster) in
            index.stacks().filter_map(|s| Some((s, clusters[s.get()].as_ref()?)))
        {
            let (first, mut gates) = (district.vertex(stack, 0), cluster.gates.iter().peekable());
            for (portal, entry) in cluster.portals.iter().enumerate() {
                let vertex = first + portal;
                let mut connect = |to: usize, cost: f32| {
                    if to != vertex && cost.is_finite() {
                        self.edges.push(to, Hop { cost, tag: (vertex << 16 | to) as u32 });
                        self.parts.join(vertex, to);
                    }
                };
                entry
                    .group
                    .range()
                    .zip(cluster.costs_from(portal))
                    .for_each(|(to, &cost)| connect(first + to, cost));
                while let Some(gate) = gates.next_if(|gate| usize::from(gate.portal) == portal) {
                    match inner_end(gate) {
                        Some(to) => connect(to, gate.cost),
                        None => self.outer.push((vertex as u16, gate.clone())),
                    }
                }
                self.edges.end_vertex();
            }
        }
        self.sinks.clear();
        self.sinks.extend(self.outer.iter().map(|entry| entry.0));
        self.sinks.dedup();
        spread::group(&mut self.parts, district.vertices.len(), &mut self.sinks, &mut self.groups);
        self.groups.iter().map(|group| usize::from(group.len)).sum()
    }

    fn list_terminals(&mut self, clusters: Clusters<'_>, district: &mut District) {
        let (mut terminals, mut gates) =
            (Vec::with_capacity(self.sinks.len()), Vec::with_capacity(self.outer.len()));
        for &vertex in &self.sinks {
            let entry = &mut district.vertices[usize::from(vertex)];
            let Some(cluster) = &clusters[entry.stack.get()] else { continue };
            let place = cluster.place(cluster.slots[usize::from(entry.slot)]);
            let own = self.outer[self.outer.partition_point(|outer| outer.0 < vertex)..].iter();
            let first = gates.len() as u32;
            gates.extend(own.take_while(|outer| outer.0 == vertex).map(|outer| outer.1.clone()));
            entry.terminal = terminals.len() as u16;
            let (group, row) = (entry.group, entry.row);
            terminals.push(Terminal {
                place,
                vertex,
                group,
                row,
                gates: first..gates.len() as u32,
            });
        }
        (district.terminals, district.gates) = (terminals.into(), gates.into());
    }

    fn ways(&mut self, district: &District, entries: usize, outward: bool) -> Ways {
        let mut ways =
            Ways { costs: vec![Rough::new(0.0); entries].into(), hops: vec![0; entries].into() };
        let (graph, reversed, shift) = match outward {
            true => (&self.edges, &self.reversed, 0),
            false => (&self.reversed, &self.edges, 16),
        };
        let widest = self.groups.iter().map(|group| usize::from(group.len)).max().unwrap_or(0);
        for base in (0..widest).step_by(LANES) {
            self.spread.run(graph, reversed, spread::batch(&self.sinks, &self.groups, base));
            for (at, vertex) in district.vertices.iter().enumerate() {
                for lane in 0..usize::from(vertex.group.len).saturating_sub(base).min(LANES) {
                    let entry = vertex.row as usize + base + lane;
                    ways.costs[entry] = Rough::new(self.spread.costs[at][lane]);
                    ways.hops[entry] = (self.spread.via[at][lane] >> shift) as u16;
                }
            }
        }
        ways
    }
}

fn list_offsets(district: &mut District, lattice: Lattice) {
    let origin = district.terminals.first().map_or_else(Column::default, |t| t.place.column());
    let block = |terminals: &[Terminal]| {
        let mut block = [[0; LANES]; 2];
        for (lane, terminal) in terminals.iter().enumerate() {
            let [q, z] = lattice.between(origin, terminal.place.column());
            (block[0][lane], block[1][lane]) = (q as i8, z as i8);
        }
        block
    };
    (district.origin, district.offsets) =
        (origin, district.terminals.chunks(LANES).map(block).collect());
}
