//! A patch as it looks from above.

use std::array::from_fn;

use crate::level::terrain::{MaterialId, Patch, TerrainInfo, column_index};

/// The top of 16×16 voxel columns, for a minimap. Every `x` and `z` is taken modulo 16.
///
/// A streamer loads the tiles of its cameras' whole radius, whether or not they are seen.
#[derive(Clone, Debug, PartialEq)]
pub struct MapTile {
    pub(super) tops: Box<[ColumnTop; 256]>,
    height_step: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct ColumnTop {
    /// The height, in height steps.
    steps: i32,
    material: MaterialId,
    color: [u8; 3],
}

impl MapTile {
    /// The height of a column's top in world units, unless it is empty.
    pub fn height(&self, x: i32, z: i32) -> Option<f64> {
        self.top(x, z).map(|top| f64::from(top.steps) * self.height_step)
    }

    /// The material on top of a column, unless it is empty.
    pub fn material(&self, x: i32, z: i32) -> Option<MaterialId> {
        self.top(x, z).map(|top| top.material)
    }

    /// The sRGB colour of the material on top of a column, unless the column is empty.
    pub fn color(&self, x: i32, z: i32) -> Option<[u8; 3]> {
        self.top(x, z).map(|top| top.color)
    }

    pub(super) fn new(patch: &Patch, info: &TerrainInfo) -> Self {
        let top = |at| {
            let span = patch.nth_column(at).last()?;
            let color = info.palette().material(span.material)?.color();
            Some(ColumnTop { steps: span.top, material: span.material, color })
        };
        let tops = Box::new(from_fn(|at| top(at).unwrap_or_default()));
        Self { tops, height_step: info.height_step() }
    }

    fn top(&self, x: i32, z: i32) -> Option<&ColumnTop> {
        Some(&self.tops[column_index(x, z)]).filter(|top| top.material != MaterialId::AIR)
    }
}
