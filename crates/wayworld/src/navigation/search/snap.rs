//! Converts points, columns and voxel boxes of the world to places.

use super::request::Walker;
use super::targets::ball;
use super::unloaded::not_loaded;
use super::view::View;
use crate::Result;
use crate::base::space::{Column, Place, REGION_SIDE, RegionKey};
use crate::level::terrain::Area;
use crate::navigation::graph::Volume;
use crate::navigation::tables::Lookup;

/// See [`View::places_of`].
pub(super) fn places_of(view: &View, corner: [i32; 3], other: [i32; 3]) -> Result<Volume> {
    let voxels = Volume::new(corner, other).checked()?;
    let (min, max) = (voxels.min(), voxels.max());
    let columns = view.layout.columns_over(Area { min: [min.x, min.z], max: [max.x, max.z] })?;
    let steps = |y: i32| y.saturating_mul(view.layout.terrain.steps_per_voxel().into());
    Volume::new(columns.min.at(steps(min.y)), columns.max.at(steps(max.y + 1).saturating_sub(1)))
        .checked()
}

/// See [`View::regions_of_column`].
pub(super) fn regions_of_column(view: &View, column: Column) -> impl Iterator<Item = RegionKey> {
    view.catalog().column(column.x.div_euclid(REGION_SIDE), column.z.div_euclid(REGION_SIDE))
}

/// See [`View::top_floor`].
pub(super) fn top_floor(
    view: &View,
    walker: Walker,
    column: impl Into<Column>,
) -> Result<Option<Place>> {
    let column = column.into().checked()?;
    for key in regions_of_column(view, column) {
        let mut top = None;
        floors_in(view, walker, key, column, |place| top = top.max(Some(place)))?;
        if top.is_some() {
            return Ok(top);
        }
    }
    Ok(None)
}

/// See [`View::snap`].
pub(super) fn snap(view: &View, walker: Walker, position: [f64; 3]) -> Result<Option<Place>> {
    let grid = view.grid();
    let column = grid.place_at(position)?.column();
    let gap = |floor: i32| (f64::from(floor) * grid.height_step - position[1]).abs();
    let (mut best, mut unloaded) = (None::<Place>, None::<(f64, RegionKey)>);
    for key in regions_of_column(view, column) {
        if view.is_loaded(key) {
            floors_in(view, walker, key, column, |place| {
                best = best.filter(|best| gap(best.y) < gap(place.y)).or(Some(place));
            })?;
            continue;
        }
        let floors = grid.region_floors(key.y);
        let least =
            gap(((position[1] / grid.height_step) as i32).clamp(floors.start, floors.end - 1));
        unloaded = unloaded.filter(|&(nearest, _)| nearest <= least).or(Some((least, key)));
    }
    match unloaded {
        Some((least, key)) if best.is_none_or(|best| least <= gap(best.y)) => Err(not_loaded(key)),
        _ => Ok(best),
    }
}

/// See [`View::snap_within`].
pub(super) fn snap_within(
    view: &View,
    walker: Walker,
    position: [f64; 3],
    range: f64,
) -> Result<Option<Place>> {
    let (walk, grid) = (view.walk(walker)?, view.grid());
    let (mut best, mut unloaded) = (None, None);
    walk.each_in(ball(&grid, grid.place_at(position)?, range)?.grown(1, 1), |found| match found {
        Lookup::Found(at) => {
            let node = grid.position(at.place());
            let squared: f64 = (0..3)
                .map(|axis| (node[axis] - position[axis]) * (node[axis] - position[axis]))
                .sum();
            let candidate =
                Some((squared.to_bits(), at.place())).filter(|_| squared <= range * range);
            best = [best, candidate].into_iter().flatten().min();
        }
        Lookup::Unloaded(key) => unloaded = Some(key),
        Lookup::Nothing => {}
    });
    unloaded.map_or(Ok(best.map(|(_, place)| place)), |key| Err(not_loaded(key)))
}

/// Calls `visit` with the floors of a column in one region, from the top down.
fn floors_in(
    view: &View,
    walker: Walker,
    key: RegionKey,
    column: Column,
    mut visit: impl FnMut(Place),
) -> Result<()> {
    if !view.is_loaded(key) {
        return Err(not_loaded(key));
    }
    let floors = view.layout.grid.region_floors(key.y);
    let volume = Volume::new(column.at(floors.start), column.at(floors.end - 1));
    view.walk(walker)?
        .each_in(volume, |found| found.found().into_iter().for_each(|at| visit(at.place())));
    Ok(())
}
