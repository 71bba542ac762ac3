//! From points in the world to nodes.

use super::ray::not_loaded;
use super::targets::ball;
use super::{View, Walker};
use crate::Result;
use crate::base::space::{Column, Place, REGION_SIDE, RegionKey};
use crate::level::terrain::Area;
use crate::navigation::graph::Volume;
use crate::navigation::tables::Lookup;

impl View {
    /// The places of the box between two voxels, for a door or paint there at any scale. Where cells
    /// don't line up with voxels, as on hex, it holds all that touch the box and some beside them.
    ///
    /// # Errors
    /// The box is out of range, or over 4,096 voxels wide.
    pub fn places_of(&self, corner: [i32; 3], other: [i32; 3]) -> Result<Volume> {
        let voxels = Volume::new(corner, other).checked()?;
        let (min, max) = (voxels.min(), voxels.max());
        let columns =
            self.layout.columns_over(Area { min: [min.x, min.z], max: [max.x, max.z] })?;
        let steps = |y: i32| y.saturating_mul(self.layout.terrain.steps_per_voxel().into());
        Volume::new(
            columns.min.at(steps(min.y)),
            columns.max.at(steps(max.y + 1).saturating_sub(1)),
        )
        .checked()
    }

    /// The regions that may hold floors of a column, from the top down, loaded or not.
    pub fn regions_of_column(&self, column: Column) -> impl Iterator<Item = RegionKey> {
        self.catalog().column(column.x.div_euclid(REGION_SIDE), column.z.div_euclid(REGION_SIDE))
    }

    /// The highest floor of a column that the walker can stand on.
    ///
    /// # Errors
    /// A region that could hold it is not loaded, or the column is out of range.
    pub fn top_floor(&self, walker: Walker, column: impl Into<Column>) -> Result<Option<Place>> {
        let column = column.into().checked()?;
        for key in self.regions_of_column(column) {
            let mut top = None;
            self.floors_in(walker, key, column, |place| top = top.max(Some(place)))?;
            if top.is_some() {
                return Ok(top);
            }
        }
        Ok(None)
    }

    /// The floor nearest to a point in world units, in the column that holds the point. Of two
    /// that are equally near, it is the lower.
    ///
    /// # Errors
    /// A region that could hold it is not loaded, or the point is out of range.
    pub fn snap(&self, walker: Walker, position: [f64; 3]) -> Result<Option<Place>> {
        let grid = self.grid();
        let column = grid.place_at(position)?.column();
        let gap = |floor: i32| (f64::from(floor) * grid.height_step - position[1]).abs();
        let (mut best, mut unloaded) = (None::<Place>, None::<(f64, RegionKey)>);
        for key in self.regions_of_column(column) {
            if self.is_loaded(key) {
                self.floors_in(walker, key, column, |place| {
                    best = best.filter(|best| gap(best.y) < gap(place.y)).or(Some(place));
                })?;
                continue;
            }
            let floors = grid.region_floors(key.y);
            let least =
                gap(((position[1] / grid.height_step) as i32).clamp(floors.start, floors.end - 1));
            unloaded = unloaded.filter(|nearest| nearest.0 <= least).or(Some((least, key)));
        }
        match unloaded {
            Some((least, key)) if best.is_none_or(|best| least <= gap(best.y)) => {
                Err(not_loaded(key))
            }
            _ => Ok(best),
        }
    }

    /// The node nearest to a point and at most `range` world units (512 cells) from it, for a
    /// point that may be in a wall or off the edge. Walls between the two don't count.
    ///
    /// # Errors
    /// A region within range is not loaded, or the point or the range is out of bounds.
    pub fn snap_within(
        &self,
        walker: Walker,
        position: [f64; 3],
        range: f64,
    ) -> Result<Option<Place>> {
        let (walk, grid) = (self.walk(walker)?, self.grid());
        let (mut best, mut unloaded) = (None, None);
        walk.each_in(
            ball(&grid, grid.place_at(position)?, range)?.grown(1, 1),
            |found| match found {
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
            },
        );
        unloaded.map_or(Ok(best.map(|best| best.1)), |key| Err(not_loaded(key)))
    }

    /// Calls `visit` with the floors of a column in one region, from the top down.
    fn floors_in(
        &self,
        walker: Walker,
        key: RegionKey,
        column: Column,
        mut visit: impl FnMut(Place),
    ) -> Result<()> {
        if !self.is_loaded(key) {
            return Err(not_loaded(key));
        }
        let floors = self.layout.grid.region_floors(key.y);
        let volume = Volume::new(column.at(floors.start), column.at(floors.end - 1));
        self.walk(walker)?
            .each_in(volume, |found| found.found().into_iter().for_each(|at| visit(at.place())));
        Ok(())
    }
}
