//! Finds the node that a point in world units stands for, and where on that node a body stands.

use super::walk::Walk;
use crate::Result;
use crate::base::space::{Column, Place, REGION_SIDE, RegionKey};
use crate::navigation::graph::Volume;
use crate::navigation::tables::Lookup;

/// The node for a point, or the unloaded region that could hold it. Everything that takes a point
/// comes here; [`View::snap`](super::View::snap) states the contract.
pub(crate) fn snap(walk: &Walk<'_>, point: [f64; 3]) -> Result<Lookup<Place>> {
    let (view, grid) = (walk.view, walk.view.grid());
    let column = grid.place_at(point)?.column();
    let gap = |floor: i32| (f64::from(floor) * grid.height_step - point[1]).abs();
    let (mut best, mut unloaded) = (None::<Place>, None::<(f64, RegionKey)>);
    let [x, z] = [column.x, column.z].map(|v| v.div_euclid(REGION_SIDE));
    for key in view.catalog().column(x, z) {
        if view.is_loaded(key) {
            floors_in(walk, key, column, |place| {
                best = best.filter(|best| gap(best.y) < gap(place.y)).or(Some(place));
            });
            continue;
        }
        let floors = grid.region_floors(key.y);
        let least = gap(((point[1] / grid.height_step) as i32).clamp(floors.start, floors.end - 1));
        unloaded = unloaded.filter(|&(nearest, _)| nearest <= least).or(Some((least, key)));
    }
    let nearer = unloaded.filter(|&(least, _)| best.is_none_or(|best| least <= gap(best.y)));
    Ok(match (nearer, best) {
        (Some((_, key)), _) => Lookup::Unloaded(key),
        (None, Some(place)) => Lookup::Found(place),
        (None, None) => Lookup::Nothing,
    })
}

/// Where the walker stands on a node to be nearest to a point: in the node's cell, on its floor.
pub(crate) fn fit_point(walk: &Walk<'_>, place: Place, point: [f64; 3]) -> [f64; 3] {
    let grid = walk.view.grid();
    let [x, y, z] = grid.position(place);
    if grid.lattice.column_at([point[0] / grid.cell, point[2] / grid.cell]) == place.column() {
        return [point[0], y, point[2]];
    }
    let (wanted, corners) = ([point[0] - x, point[2] - z], grid.lattice.corners());
    let on_side = |side: usize| {
        let [a, b] =
            [side, (side + 1) % corners.len()].map(|at| corners[at].map(|v| v * grid.cell));
        let along = [b[0] - a[0], b[1] - a[1]];
        let part = ((wanted[0] - a[0]) * along[0] + (wanted[1] - a[1]) * along[1])
            / (along[0] * along[0] + along[1] * along[1]);
        [0, 1].map(|axis| a[axis] + along[axis] * part.clamp(0.0, 1.0))
    };
    let gap = |at: &[f64; 2]| libm::hypot(at[0] - wanted[0], at[1] - wanted[1]);
    let nearest = (0..corners.len()).map(on_side).min_by(|a, b| gap(a).total_cmp(&gap(b)));
    // Just short of the side, so that the result lies in this cell and not the next.
    let [dx, dz] = nearest.unwrap_or_default().map(|v| v * 0.999);
    [x + dx, y, z + dz]
}

/// Calls `visit` with the floors of a column in one loaded region, from the top down.
pub(super) fn floors_in(
    walk: &Walk<'_>,
    key: RegionKey,
    column: Column,
    mut visit: impl FnMut(Place),
) {
    let floors = walk.view.grid().region_floors(key.y);
    let volume = Volume::new(column.at(floors.start), column.at(floors.end - 1));
    walk.each_in(volume, |found| found.found().into_iter().for_each(|at| visit(at.place())));
}
