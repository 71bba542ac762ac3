//! The tables of 4×4 clusters: the cost and the first hop between every portal and each terminal.

use std::ops::Range;
use std::sync::Arc;

use super::cluster::Portal;
use super::digraph::{Digraph, Sets};
use super::spread::{self, Group, Hop, LANES, Spread};
use super::{Cluster, Gate};
use crate::graph::StackIndex;
use crate::space::{Place, REGION_CHUNKS};
use crate::{Error, Result};

const SIDE: i32 = 4;
pub(super) const CLUSTERS: usize = (SIDE * SIDE) as usize;
const PER_ROW: i32 = REGION_CHUNKS / SIDE;
pub(crate) const DISTRICTS: usize = (PER_ROW * PER_ROW) as usize;
const NO_TERMINAL: u16 = u16::MAX;
/// Table entries for each slot past which a district makes every portal a terminal instead. Ground
/// so broken gains little from a second level, and its tables would grow with the square.
const MAX_ENTRIES_PER_SLOT: usize = 8;

/// A district's position in its region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DistrictIndex(pub u8);

impl DistrictIndex {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..DISTRICTS as u8).map(Self)
    }

    /// The district of an inner stack, and the stack's position in it.
    #[inline]
    pub(crate) fn of(stack: StackIndex) -> (Self, usize) {
        let [x, z] = stack.coordinates();
        (Self((z / SIDE * PER_ROW + x / SIDE) as u8), (z % SIDE * SIDE + x % SIDE) as usize)
    }

    pub(super) fn stacks(self) -> impl Iterator<Item = StackIndex> {
        let (x, z) = (i32::from(self.0) % PER_ROW * SIDE, i32::from(self.0) / PER_ROW * SIDE);
        (0..SIDE * SIDE).map(move |i| StackIndex::at([x + i % SIDE, z + i / SIDE]))
    }

    /// Some districts and those of their region that touch them, each once.
    pub(super) fn around(districts: &[Self]) -> impl Iterator<Item = Self> + use<> {
        let mut set = 0_u64;
        for &Self(index) in districts {
            let (x, z) = (i32::from(index) % PER_ROW, i32::from(index) / PER_ROW);
            let all = (0..9).map(|i| [x + i % 3 - 1, z + i / 3 - 1]);
            let inside = all.filter(|at| at.iter().all(|v| (0..PER_ROW).contains(v)));
            set = inside.fold(set, |set, [x, z]| set | 1 << (z * PER_ROW + x));
        }
        Self::all().filter(move |index| set >> index.0 & 1 == 1)
    }

    #[inline]
    pub(crate) fn get(self) -> usize {
        self.0.into()
    }
}

/// A portal of one of the district's clusters.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vertex {
    pub stack: StackIndex,
    pub slot: u16,
    /// The plane of its cluster that holds its tree.
    pub plane: u16,
    /// The terminals that it may have a way to or from.
    pub group: Group,
    row: u32,
    terminal: u16,
}

#[derive(Clone, Debug)]
pub(crate) struct Terminal {
    pub place: Place,
    pub vertex: u16,
    pub group: Group,
    row: u32,
    /// Its part of [`District::gates`].
    pub gates: Range<u32>,
}

/// A cost in cells, in 16 bits: the low five of an `f32`'s exponent and the top eleven of its fraction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rough(u16);

impl Rough {
    /// The least cost that it tells from 0. The greatest is 2³² times this.
    const LEAST: u32 = (1.0_f32 / 128.0).to_bits();

    #[inline]
    fn new(cells: f32) -> Self {
        let code = (cells.to_bits().saturating_sub(Self::LEAST) + (1 << 11)) >> 12;
        Self(code.min(u32::from(u16::MAX) - u32::from(cells.is_finite())) as u16)
    }

    #[inline]
    pub(crate) fn get(self) -> f32 {
        if self.0 == u16::MAX {
            f32::INFINITY
        } else {
            f32::from_bits((u32::from(self.0) << 12) + Self::LEAST)
        }
    }
}

/// Rows of one entry for each terminal of a vertex's group.
#[derive(Debug, Default)]
struct Ways {
    costs: Box<[Rough]>,
    /// The neighbouring vertex on the terminal's side.
    hops: Box<[u16]>,
}

#[derive(Debug, Default)]
pub(crate) struct District {
    /// Each cluster's first vertex.
    firsts: [u16; CLUSTERS],
    pub vertices: Box<[Vertex]>,
    pub terminals: Box<[Terminal]>,
    pub gates: Box<[Gate]>,
    to: Ways,
    /// `None` if it would equal `to`.
    from: Option<Ways>,
    /// With their costs.
    pub edges: Digraph<f32>,
}

impl District {
    #[inline]
    pub(crate) fn vertex(&self, stack: StackIndex, portal: usize) -> usize {
        usize::from(self.firsts[DistrictIndex::of(stack).1]) + portal
    }

    pub(crate) fn terminal_of(&self, vertex: usize) -> Option<u16> {
        Some(self.vertices[vertex].terminal).filter(|&terminal| terminal != NO_TERMINAL)
    }

    /// The costs from a vertex to its group's terminals (`outward`), or from them to it.
    #[inline]
    pub(crate) fn costs(&self, vertex: usize, outward: bool) -> &[Rough] {
        let Vertex { row, group, .. } = self.vertices[vertex];
        &self.ways(outward).costs[row as usize..][..group.len.into()]
    }

    /// [`costs`](Self::costs) for a terminal's vertex.
    #[inline]
    pub(crate) fn terminal_costs(&self, terminal: &Terminal, outward: bool) -> &[Rough] {
        &self.ways(outward).costs[terminal.row as usize..][..terminal.group.len.into()]
    }

    /// The vertex after this one on its way to a terminal (`outward`), or before it on the way from.
    #[inline]
    pub(crate) fn hop(&self, vertex: usize, terminal: u16, outward: bool) -> usize {
        let Vertex { row, group, .. } = self.vertices[vertex];
        self.ways(outward).hops[row as usize + usize::from(terminal - group.first)].into()
    }

    /// Whether every way inside can be taken back at the same cost.
    pub(crate) fn is_symmetric(&self) -> bool {
        self.from.is_none()
    }

    #[inline]
    fn ways(&self, outward: bool) -> &Ways {
        self.from.as_ref().filter(|_| !outward).unwrap_or(&self.to)
    }

    pub(crate) fn bytes(&self) -> usize {
        let ways = [&self.to].into_iter().chain(&self.from);
        size_of::<Self>()
            + ways.map(|ways| size_of_val(&*ways.costs) + size_of_val(&*ways.hops)).sum::<usize>()
            + size_of_val(&*self.vertices)
            + size_of_val(&*self.terminals)
            + size_of_val(&*self.gates)
            + self.edges.bytes()
    }
}

/// Buffers for building districts.
#[derive(Default)]
pub(super) struct DistrictBuilder {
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
    pub(super) fn build(
        &mut self,
        clusters: Clusters<'_>,
        index: DistrictIndex,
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
