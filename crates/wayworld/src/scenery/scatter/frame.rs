//! Between world units and a level's voxel columns.

use crate::base::space::{Column, Grid, Lattice};
use crate::level::terrain::{Area, TerrainInfo};
use crate::scenery::collection::Footprint;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frame {
    /// Square, but for a tile map that is baked on hexagons.
    lattice: Lattice,
    /// World units from one column to the next.
    pub unit: f64,
    /// World units in a height step.
    pub step: f64,
    steps_per_voxel: i32,
}

impl Frame {
    pub(super) fn new(info: &TerrainInfo, grid: Option<Grid>) -> Self {
        let tiles = grid.filter(|_| info.is_tiled());
        let (lattice, unit) =
            tiles.map_or((Lattice::Square, info.voxel_size()), |grid| (grid.lattice, grid.cell));
        Self {
            lattice,
            unit,
            step: info.height_step(),
            steps_per_voxel: info.steps_per_voxel().into(),
        }
    }

    pub(super) fn is_square(&self) -> bool {
        self.lattice == Lattice::Square
    }

    #[inline]
    pub(super) fn column_at(&self, at: [f64; 2]) -> [i32; 2] {
        let Column { x, z } = self.lattice.column_at(at.map(|v| v / self.unit));
        [x, z]
    }

    pub(super) fn center(&self, column: [i32; 2]) -> [f64; 2] {
        self.lattice.center(column.into()).map(|v| v * self.unit)
    }

    /// The voxel under a floor.
    pub(super) fn voxel_under(&self, [x, z]: [i32; 2], floor: i32) -> [i32; 3] {
        [x, floor.saturating_sub(1).div_euclid(self.steps_per_voxel), z]
    }

    /// The least and greatest corners of a rectangle that holds an area's columns.
    pub(super) fn around(&self, area: Area) -> [[f64; 2]; 2] {
        let slack = if self.is_square() { 0.51 } else { 1.01 } * self.unit;
        [self.center(area.min).map(|v| v - slack), self.center(area.max).map(|v| v + slack)]
    }

    /// A footprint, cut short where it goes more than `reach` columns from one.
    pub(super) fn confine(&self, footprint: Footprint, column: [i32; 2], reach: i32) -> Footprint {
        let (center, most) = (self.center(column), f64::from(reach + 1) * self.unit);
        let radius = footprint.radius().min(most);
        let [from, to] = footprint.ends().map(|end| {
            [0, 1].map(|i| end[i].clamp(center[i] - (most - radius), center[i] + (most - radius)))
        });
        Footprint::line(from, to, radius)
    }

    /// The most columns that two points this far apart can differ by.
    pub(super) fn columns_in(&self, distance: f64) -> i32 {
        let columns = (distance / (self.unit * self.lattice.row_spacing())) as i32;
        columns.saturating_add(if self.is_square() { 1 } else { 2 })
    }
}

pub(crate) fn grown(area: Area, columns: i32) -> Area {
    Area {
        min: area.min.map(|v| v.saturating_sub(columns)),
        max: area.max.map(|v| v.saturating_add(columns)),
    }
}
