//! Converts between world units and a level's voxel columns.

use crate::base::space::{Column, Grid, Lattice};
use crate::level::terrain::{Area, TerrainInfo};
use crate::scenery::collection::Footprint;

/// Where a level's columns lie in the world. Positions and columns are `[x, z]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    /// Square, except for a tile map that is baked on hexagons.
    lattice: Lattice,
    /// World units from one column to the next.
    pub spacing: f64,
    /// World units in a height step.
    pub step: f64,
    steps_per_voxel: i32,
}

impl Frame {
    /// A tile map's columns are the cells of `grid`, if there is one. Other levels ignore it.
    pub(super) fn new(info: &TerrainInfo, grid: Option<Grid>) -> Self {
        let tiles = grid.filter(|_| info.is_tiled());
        let (lattice, spacing) =
            tiles.map_or((Lattice::Square, info.voxel_size()), |grid| (grid.lattice, grid.cell));
        let steps_per_voxel = info.steps_per_voxel().into();
        Self { lattice, spacing, step: info.height_step(), steps_per_voxel }
    }

    pub(super) fn is_square(&self) -> bool {
        self.lattice == Lattice::Square
    }

    #[inline]
    pub(super) fn column_at(&self, at: [f64; 2]) -> [i32; 2] {
        let Column { x, z } = self.lattice.column_at(at.map(|v| v / self.spacing));
        [x, z]
    }

    pub(super) fn center(&self, column: [i32; 2]) -> [f64; 2] {
        self.lattice.center(column.into()).map(|v| v * self.spacing)
    }

    /// The voxel under a floor whose height is in height steps.
    pub(super) fn voxel_under(&self, [x, z]: [i32; 2], floor: i32) -> [i32; 3] {
        [x, floor.saturating_sub(1).div_euclid(self.steps_per_voxel), z]
    }

    /// The least and greatest corners of a rectangle that holds an area's columns.
    pub(super) fn rectangle_around(&self, area: Area) -> [[f64; 2]; 2] {
        let margin = if self.is_square() { 0.51 } else { 1.01 } * self.spacing;
        [self.center(area.min).map(|v| v - margin), self.center(area.max).map(|v| v + margin)]
    }

    /// Shrinks a footprint so that it reaches about `reach` columns from `column` at most.
    pub(super) fn confine(&self, footprint: Footprint, column: [i32; 2], reach: i32) -> Footprint {
        let (center, limit) = (self.center(column), f64::from(reach + 1) * self.spacing);
        let radius = footprint.radius().min(limit);
        let [from, to] = footprint.ends.map(|end| {
            [0, 1].map(|i| end[i].clamp(center[i] - (limit - radius), center[i] + (limit - radius)))
        });
        Footprint::line(from, to, radius)
    }

    /// The most columns that two points this far apart can differ by.
    pub(super) fn columns_in(&self, distance: f64) -> i32 {
        let columns = (distance / (self.spacing * self.lattice.row_spacing())) as i32;
        columns.saturating_add(if self.is_square() { 1 } else { 2 })
    }
}

/// An area with this many more columns on each side.
pub(crate) fn grown(area: Area, columns: i32) -> Area {
    Area {
        min: area.min.map(|v| v.saturating_sub(columns)),
        max: area.max.map(|v| v.saturating_add(columns)),
    }
}
