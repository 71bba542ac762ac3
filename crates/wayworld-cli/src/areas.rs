//! The areas that a level occupies, in voxel columns.

use std::collections::BTreeMap;

use rayon::prelude::*;
use wayworld::Result;
use wayworld::terrain::{Area, Extent, Patch, Terrain};

/// The side of a pack's terrain tiles.
const TILE_SIDE: i32 = 512;

/// The areas that a level declares. They may overlap, and have empty margins.
pub(crate) fn declared(terrain: &dyn Terrain) -> Vec<Area> {
    match terrain.extent() {
        Extent::Areas(areas) => areas,
        _ => Vec::new(),
    }
}

/// The smallest area that holds all the declared ones, if there are any.
pub(crate) fn bounds(terrain: &dyn Terrain) -> Option<Area> {
    declared(terrain).into_iter().reduce(Area::union)
}

/// Splits the level into areas that don't overlap, cut and ordered like a pack's terrain tiles.
pub(crate) fn tiles(terrain: &dyn Terrain) -> Vec<Area> {
    let mut tiles = BTreeMap::<[i32; 2], Area>::new();
    for area in declared(terrain) {
        let [xs, zs] = [0, 1].map(|axis| {
            area.min[axis].div_euclid(TILE_SIDE)..=area.max[axis].div_euclid(TILE_SIDE)
        });
        for corner in xs.flat_map(|x| zs.clone().map(move |z| [x * TILE_SIDE, z * TILE_SIDE])) {
            let min = [0, 1].map(|axis| area.min[axis].max(corner[axis]));
            let max = [0, 1].map(|axis| area.max[axis].min(corner[axis] + TILE_SIDE - 1));
            let piece = Area { min, max };
            tiles.entry(corner).and_modify(|tile| *tile = tile.union(piece)).or_insert(piece);
        }
    }
    tiles.into_values().collect()
}

/// The smallest area that holds every voxel. It reads the whole level.
pub(crate) fn filled_bounds(terrain: &dyn Terrain) -> Result<Option<Area>> {
    let of_tile = |tile: Area| {
        let (mut patch, mut bounds) = (Patch::default(), None);
        for key in tile.patches() {
            patch.clear();
            terrain.read(key, &mut patch)?;
            let filled = key.columns().filter(|&[x, z]| !patch.column(x, z).is_empty());
            bounds = filled.map(|at| Area { min: at, max: at }).chain(bounds).reduce(Area::union);
        }
        Ok(bounds)
    };
    let bounds: Vec<_> = tiles(terrain).into_par_iter().map(of_tile).collect::<Result<_>>()?;
    Ok(bounds.into_iter().flatten().reduce(Area::union))
}

/// The number of columns along X and along Z.
pub(crate) fn sides(area: Area) -> [usize; 2] {
    [0, 1].map(|axis| area.max[axis].abs_diff(area.min[axis]) as usize + 1)
}
