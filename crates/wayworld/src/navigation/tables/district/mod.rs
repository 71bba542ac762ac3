//! The second level of the hierarchy: 4×4 clusters, as a graph whose vertices are their portals.
//!
//! A district stores the cost and the first hop between every vertex and each terminal. So a search
//! crosses it with one look-up, and lists the portals on the way only for the final route. No path
//! in the tables leaves the district or passes a door.

mod builder;

pub(super) use builder::DistrictBuilder;

use std::ops::Range;

use super::bellman_ford::{LANES, SinkGroup};
use super::cluster::Gate;
use super::digraph::Digraph;
use crate::base::space::{Column, Place, REGION_CHUNKS};
use crate::navigation::graph::StackIndex;

const SIDE: i32 = 4;
pub(super) const CLUSTERS: usize = (SIDE * SIDE) as usize;
const PER_ROW: i32 = REGION_CHUNKS / SIDE;
pub(crate) const DISTRICTS: usize = (PER_ROW * PER_ROW) as usize;
pub(super) const NO_TERMINAL: u16 = u16::MAX;

/// A district's position in its region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DistrictIndex(pub u8);

impl DistrictIndex {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        (0..DISTRICTS as u8).map(Self)
    }

    /// The district of one of the region's own stacks.
    #[inline]
    pub(crate) fn of(stack: StackIndex) -> Self {
        let [x, z] = stack.coordinates();
        Self((z / SIDE * PER_ROW + x / SIDE) as u8)
    }

    /// A stack's position among the 16 of its district.
    #[inline]
    pub(super) fn position_of(stack: StackIndex) -> usize {
        let [x, z] = stack.coordinates();
        (z % SIDE * SIDE + x % SIDE) as usize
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
pub(crate) struct DistrictVertex {
    pub stack: StackIndex,
    pub slot: u16,
    pub cell: u8,
    /// The plane of its cluster that holds its tree.
    pub plane: u16,
    /// The terminals that it may have a path to or from.
    pub group: SinkGroup,
    /// Where its entries start in a [`PathTable`].
    row: u32,
    terminal: u16,
}

/// A portal with a gate that leaves the district, passes a door or is a link to a blocked node.
#[derive(Clone, Debug)]
pub(crate) struct Terminal {
    pub place: Place,
    pub vertex: u16,
    pub group: SinkGroup,
    row: u32,
    /// Its range of [`District::gates`].
    pub gates: Range<u32>,
}

/// A cost in cells as a 16-bit float: five bits of exponent and eleven of fraction.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PackedCost(u16);

impl PackedCost {
    /// The bits of the least cost that it can hold. The greatest is 2³² times that.
    const LEAST: u32 = (1.0_f32 / 128.0).to_bits();

    #[inline]
    fn new(cells: f32) -> Self {
        let code = (cells.to_bits().saturating_sub(Self::LEAST) + (1 << 11)) >> 12;
        Self(code.min(u32::from(u16::MAX) - u32::from(cells.is_finite())) as u16)
    }

    #[inline(always)]
    pub(crate) fn get(self) -> f32 {
        if self.0 == u16::MAX {
            f32::INFINITY
        } else {
            f32::from_bits((u32::from(self.0) << 12) + Self::LEAST)
        }
    }
}

/// The shortest paths in one direction: for each vertex, a row with an entry for each terminal of
/// its group.
#[derive(Debug, Default)]
pub(super) struct PathTable {
    costs: Box<[PackedCost]>,
    /// The next vertex in the direction of the terminal.
    hops: Box<[u16]>,
}

/// The axial coordinates of eight terminals, relative to [`District::origin`].
#[derive(Debug, Default)]
pub(crate) struct TerminalOffsets {
    pub q: [i8; LANES],
    pub z: [i8; LANES],
}

#[derive(Debug, Default)]
pub(crate) struct District {
    /// Each cluster's first vertex.
    firsts: [u16; CLUSTERS],
    pub vertices: Box<[DistrictVertex]>,
    pub terminals: Box<[Terminal]>,
    /// The terminals' positions, laid out for a SIMD heuristic.
    pub offsets: Box<[TerminalOffsets]>,
    pub origin: Column,
    pub gates: Box<[Gate]>,
    /// The paths to the terminals.
    to: PathTable,
    /// The paths from the terminals, or `None` if they mirror `to`.
    from: Option<PathTable>,
    /// The edges between vertices, with their costs in cells. `None` if every vertex is a terminal,
    /// since the tables then hold every path.
    pub edges: Option<Digraph<f32>>,
    /// The edges whose cheapest way is a link, as `[from, to]`. Sorted.
    links: Box<[[u16; 2]]>,
}

impl District {
    #[inline]
    pub(crate) fn vertex(&self, stack: StackIndex, portal: usize) -> usize {
        usize::from(self.firsts[DistrictIndex::position_of(stack)]) + portal
    }

    pub(crate) fn terminal_of(&self, vertex: usize) -> Option<u16> {
        Some(self.vertices[vertex].terminal).filter(|&terminal| terminal != NO_TERMINAL)
    }

    /// The costs from a vertex to its group's terminals (`outward`), or from them to it.
    #[inline]
    pub(crate) fn costs(&self, vertex: usize, outward: bool) -> &[PackedCost] {
        let DistrictVertex { row, group, .. } = self.vertices[vertex];
        &self.table(outward).costs[row as usize..][..group.len.into()]
    }

    /// [`costs`](Self::costs) for a terminal's vertex.
    #[inline]
    pub(crate) fn terminal_costs(&self, terminal: &Terminal, outward: bool) -> &[PackedCost] {
        &self.table(outward).costs[terminal.row as usize..][..terminal.group.len.into()]
    }

    /// The vertex after this one on its path to a terminal (`outward`), or before it on the path
    /// from one.
    #[inline]
    pub(crate) fn hop(&self, vertex: usize, terminal: u16, outward: bool) -> usize {
        let DistrictVertex { row, group, .. } = self.vertices[vertex];
        self.table(outward).hops[row as usize + usize::from(terminal - group.first)].into()
    }

    /// Whether the edge between two vertices is a link.
    #[inline]
    pub(crate) fn is_link(&self, ends: [u16; 2]) -> bool {
        self.links.binary_search(&ends).is_ok()
    }

    /// Whether every path inside can be taken back at the same cost.
    pub(crate) fn is_symmetric(&self) -> bool {
        self.from.is_none()
    }

    #[inline]
    fn table(&self, outward: bool) -> &PathTable {
        self.from.as_ref().filter(|_| !outward).unwrap_or(&self.to)
    }

    pub(crate) fn bytes(&self) -> usize {
        let bytes_of = |table: &PathTable| size_of_val(&*table.costs) + size_of_val(&*table.hops);
        size_of::<Self>()
            + bytes_of(&self.to)
            + self.from.as_ref().map_or(0, bytes_of)
            + size_of_val(&*self.vertices)
            + size_of_val(&*self.terminals)
            + size_of_val(&*self.offsets)
            + size_of_val(&*self.gates)
            + size_of_val(&*self.links)
            + self.edges.as_ref().map_or(0, Digraph::bytes)
    }
}
