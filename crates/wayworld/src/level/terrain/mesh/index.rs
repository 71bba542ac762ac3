//! Finds the triangles near a patch, with a hierarchical hash grid.
//!
//! The squares of the finest grid are patches, and each further grid has squares twice as wide. A
//! triangle is listed in the finest grid where it touches at most 4×4 squares, so a huge triangle
//! takes no more memory than a small one.

use std::collections::BTreeMap;

use crate::Result;
use crate::base::space::hash::FastMap;
use crate::level::terrain::{Area, MemoryGuard, PATCH_SIDE};

/// The level's extent has one area for each square of 2⁹ columns in which a triangle starts.
const AREA_BITS: u32 = 9;
const MAX_SQUARES_PER_TRIANGLE: usize = 16;
/// What a square's first triangle takes: the smallest list, and a share of an entry in `areas`.
const NEW_SQUARE_BYTES: usize = 64;
/// What each further triangle takes, in a list that doubles as it grows.
const ENTRY_BYTES: usize = 2 * size_of::<u32>();

#[derive(Clone, Debug, Default)]
pub(super) struct TriangleIndex {
    /// By the power of two of a square's side.
    grids: BTreeMap<u32, FastMap<[i32; 2], Vec<u32>>>,
    areas: BTreeMap<[i32; 2], Area>,
}

impl TriangleIndex {
    pub(super) fn insert(
        &mut self,
        triangle: u32,
        area: Area,
        memory: &mut MemoryGuard,
    ) -> Result<()> {
        let Area { min, max } = area;
        let fits = |&bits: &u32| (0..2).all(|axis| (max[axis] >> bits) - (min[axis] >> bits) < 4);
        let bits = (PATCH_SIDE.ilog2()..31).find(fits).unwrap_or(31);
        let grid = self.grids.entry(bits).or_default();
        if grid.capacity() - grid.len() < MAX_SQUARES_PER_TRIANGLE {
            // The table doubles, and has spare buckets and a control byte for each.
            memory.claim(grid.capacity() * 5 / 2 * size_of::<([i32; 2], Vec<u32>)>())?;
            grid.reserve(MAX_SQUARES_PER_TRIANGLE);
        }
        for z in min[1] >> bits..=max[1] >> bits {
            for x in min[0] >> bits..=max[0] >> bits {
                let list = grid.entry([x, z]).or_default();
                memory.claim(if list.is_empty() { NEW_SQUARE_BYTES } else { ENTRY_BYTES })?;
                list.push(triangle);
            }
        }
        let all = self.areas.entry(min.map(|v| v >> AREA_BITS)).or_insert(area);
        *all = all.union(area);
        Ok(())
    }

    /// Once each, every triangle that may touch the patch of a column.
    pub(super) fn near(&self, column: [i32; 2]) -> impl Iterator<Item = u32> {
        let lists = self.grids.iter().map(move |(bits, grid)| grid.get(&column.map(|v| v >> bits)));
        lists.flatten().flatten().copied()
    }

    pub(super) fn areas(&self) -> Vec<Area> {
        self.areas.values().copied().collect()
    }
}
