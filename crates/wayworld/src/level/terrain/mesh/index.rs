//! Finds the triangles near a patch, in memory that does not depend on their sizes.

use std::collections::BTreeMap;

use crate::base::space::hash::FastMap;
use crate::level::terrain::{Area, PATCH_SIDE};

/// Triangles are gathered into one area of the extent for each square of 2⁹ columns.
const AREA_BITS: u32 = 9;

/// Grids whose squares double in size from a patch up. A triangle is in the finest one where it
/// touches at most 4×4 squares.
#[derive(Clone, Debug, Default)]
pub(super) struct Index {
    /// By the power of two of a square's side.
    grids: BTreeMap<u32, FastMap<[i32; 2], Vec<u32>>>,
    areas: BTreeMap<[i32; 2], Area>,
}

impl Index {
    pub(super) fn insert(&mut self, triangle: u32, area: Area) {
        let Area { min, max } = area;
        let fits = |&bits: &u32| (0..2).all(|axis| (max[axis] >> bits) - (min[axis] >> bits) < 4);
        let bits = (PATCH_SIDE.ilog2()..31).find(fits).unwrap_or(31);
        let grid = self.grids.entry(bits).or_default();
        for z in min[1] >> bits..=max[1] >> bits {
            for x in min[0] >> bits..=max[0] >> bits {
                grid.entry([x, z]).or_default().push(triangle);
            }
        }
        let all = self.areas.entry(min.map(|v| v >> AREA_BITS)).or_insert(area);
        *all = all.union(area);
    }

    /// Once each, every triangle that may touch the patch of a column.
    pub(super) fn near(&self, column: [i32; 2]) -> impl Iterator<Item = u32> {
        let grids = self.grids.iter();
        grids
            .filter_map(move |(bits, grid)| grid.get(&column.map(|v| v >> bits)))
            .flatten()
            .copied()
    }

    pub(super) fn areas(&self) -> Vec<Area> {
        self.areas.values().copied().collect()
    }
}
