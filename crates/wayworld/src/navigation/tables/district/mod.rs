//! The tables of 4×4 clusters: the cost and the first hop between every portal and each terminal.

mod builder;

use std::ops::Range;

pub(super) use builder::DistrictBuilder;

use super::spread::Group;
use super::{Digraph, Gate, LANES};
use crate::base::space::{Column, Place, REGION_CHUNKS};
use crate::navigation::graph::StackIndex;

const SIDE: i32 = 4;
pub(super) const CLUSTERS: usize = (SIDE * SIDE) as usize;
const PER_ROW: i32 = REGION_CHUNKS / SIDE;
pub(crate) const DISTRICTS: usize = (PER_ROW * PER_ROW) as usize;
const NO_TERMINAL: u16 = u16::MAX;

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
    pub cell: u8,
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

    #[inline(always)]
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
    /// For each eight terminals, the two axial coordinates of their offsets from `origin`.
    pub offsets: Box<[[[i8; LANES]; 2]]>,
    pub origin: Column,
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
            + size_of_val(&*self.offsets)
            + size_of_val(&*self.gates)
            + self.edges.bytes()
    }
}
