//! Finds the triangles near a patch, with a hierarchy of sparse grids.
//!
//! The squares of the finest grid are patches, and each further grid has squares twice as wide. A
//! triangle is listed in the finest grid where it touches at most 4×4 squares, so a huge triangle
//! takes no more memory than a small one.

use crate::Result;
use crate::level::terrain::{Area, MemoryGuard, PATCH_SIDE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Square {
    /// The base-2 logarithm of the square's side in columns.
    bits: u32,
    at: [i32; 2],
}

#[derive(Clone, Debug)]
pub(super) struct TriangleIndex {
    /// The `bits` of the grids that have a triangle.
    grids: Vec<u32>,
    /// The squares that have a triangle, sorted.
    squares: Box<[Square]>,
    /// Where each square's list starts in `triangles`, and one more for the end.
    starts: Box<[u32]>,
    triangles: Box<[u32]>,
}

impl TriangleIndex {
    /// `areas` has the columns under each triangle.
    pub(super) fn new(areas: impl Iterator<Item = Area>) -> Result<Self> {
        let (mut entries, mut memory) = (Vec::new(), MemoryGuard::default());
        for (triangle, Area { min, max }) in (0_u32..).zip(areas) {
            let fits =
                |&bits: &u32| (0..2).all(|axis| (max[axis] >> bits) - (min[axis] >> bits) < 4);
            let bits = (PATCH_SIDE.ilog2()..31).find(fits).unwrap_or(31);
            memory.reserve(&mut entries, 4 * 4)?;
            for z in min[1] >> bits..=max[1] >> bits {
                let row = min[0] >> bits..=max[0] >> bits;
                entries.extend(row.map(|x| (Square { bits, at: [x, z] }, triangle)));
            }
        }
        entries.sort_unstable();
        memory.claim(size_of_val(&*entries))?;
        let lists = || entries.chunk_by(|a, b| a.0 == b.0);
        let ends = lists().scan(0, |end, list| {
            *end += list.len() as u32;
            Some(*end)
        });
        let squares: Box<[Square]> = lists().map(|list| list[0].0).collect();
        Ok(Self {
            grids: squares.chunk_by(|a, b| a.bits == b.bits).map(|grid| grid[0].bits).collect(),
            squares,
            starts: [0].into_iter().chain(ends).collect(),
            triangles: entries.iter().map(|&(_, triangle)| triangle).collect(),
        })
    }

    /// Once each, every triangle that may touch the patch of a column.
    pub(super) fn near(&self, column: [i32; 2]) -> impl Iterator<Item = u32> {
        let find = move |&bits: &u32| {
            let at = self.squares.binary_search(&Square { bits, at: column.map(|v| v >> bits) });
            at.ok()
                .map(|at| &self.triangles[self.starts[at] as usize..self.starts[at + 1] as usize])
        };
        self.grids.iter().filter_map(find).flatten().copied()
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&*self.squares) + size_of_val(&*self.starts) + size_of_val(&*self.triangles)
    }
}
