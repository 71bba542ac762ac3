//! Levels of one height for each column.

use super::{
    Area, Extent, Material, MaterialId, Palette, Patch, PatchKey, Span, Terrain, TerrainInfo,
};
use crate::base::space::{Layers, MAX_COORDINATE};
use crate::{Error, Result};

const STEPS_PER_VOXEL: u16 = 256;
/// How far the ground reaches below its lowest point, in voxels.
const DEPTH: i32 = 16;

/// Ground with one height for each voxel column, kept to 1/256 of a voxel.
#[derive(Clone, Debug)]
pub struct Heightmap {
    info: TerrainInfo,
    area: Area,
    bottom: i32,
    tops: Vec<i32>,
    /// Each column's material; none if all are plain ground.
    materials: Vec<MaterialId>,
    /// The top of the water, and its material.
    sea: Option<(i32, MaterialId)>,
}

impl Heightmap {
    /// Ground of `heights` in voxels, listed row by row from column 0 of row 0.
    ///
    /// # Errors
    /// The heights do not fill whole rows of `width`, or one is not finite or is out of range.
    pub fn new(width: u32, heights: impl IntoIterator<Item = f64>) -> Result<Self> {
        let top = |(index, height)| in_steps(height, format_args!("height {index}"));
        let (heights, mut tops) = (heights.into_iter().enumerate(), Vec::new());
        let reserved = tops.try_reserve_exact(heights.size_hint().0);
        reserved.map_err(|_| Error::limit("the heights do not fit in memory"))?;
        heights.map(top).try_for_each(|top| top.map(|top| tops.push(top)))?;
        let count = tops.len();
        let Some(lowest) = tops.iter().min().filter(|_| count.is_multiple_of(width as usize))
        else {
            return Err(Error::invalid(format!("{count} heights do not fill rows of {width}")));
        };
        let rows = u32::try_from(count / width as usize).unwrap_or(u32::MAX);
        let voxel = i32::from(STEPS_PER_VOXEL);
        Ok(Self {
            info: TerrainInfo::default().with_steps_per_voxel(STEPS_PER_VOXEL),
            area: Area::new([0, 0], [width, rows])?,
            bottom: (lowest.div_euclid(voxel) - DEPTH) * voxel,
            tops,
            materials: Vec::new(),
            sea: None,
        })
    }

    /// Gives the level the id by which saves know it, as [`TerrainInfo::with_id`] does.
    #[must_use]
    pub fn with_id(self, id: impl Into<String>) -> Self {
        Self { info: self.info.with_id(id), ..self }
    }

    /// Sets the world units in a voxel, which scales the whole level. The default is 1.
    #[must_use]
    pub fn with_voxel_size(self, voxel_size: f64) -> Self {
        Self { info: self.info.with_voxel_size(voxel_size), ..self }
    }

    /// Gives each column a material, in the order of the heights. Air is a hole.
    ///
    /// # Errors
    /// There is not one for each column, or one is not in the palette.
    pub fn with_materials(mut self, palette: Palette, materials: Vec<MaterialId>) -> Result<Self> {
        let (count, columns) = (materials.len(), self.tops.len());
        if count != columns {
            return Err(Error::invalid(format!("{count} materials for {columns} columns")));
        }
        materials.iter().try_for_each(|&material| palette.check_material(material).map(drop))?;
        (self.info.palette, self.materials) = (palette, materials);
        match self.sea {
            Some((top, _)) => self.flooded(top),
            None => Ok(self),
        }
    }

    /// Covers all ground below a height in voxels with `water`, on [`Layers::WATER`].
    ///
    /// # Errors
    /// The height is not finite or is out of range, or the palette is full.
    pub fn with_sea_level(self, height: f64) -> Result<Self> {
        self.flooded(in_steps(height, "the sea level")?)
    }

    /// Notes something that looks wrong with the level, as [`TerrainInfo::with_warning`] does.
    #[must_use]
    pub fn with_warning(self, warning: impl Into<String>) -> Self {
        Self { info: self.info.with_warning(warning), ..self }
    }

    fn flooded(mut self, top: i32) -> Result<Self> {
        let palette = &mut self.info.palette;
        let known = palette.kind_named("water");
        let kind = known.map_or_else(|| palette.add_kind("water", Layers::WATER, 1.0), Ok)?;
        let water = Material::new("water", [72, 128, 200]).with_kind(kind).with_opaque(false);
        self.sea = Some((top, palette.add(water)?));
        Ok(self)
    }

    fn top(&self, column: [i32; 2]) -> Option<i32> {
        self.area.index_of(column).map(|index| self.tops[index])
    }

    /// The rise over run along one axis, from the columns on either side.
    fn gradient(&self, column: [i32; 2], top: i32, axis: usize) -> f64 {
        let [before, after] = [-1, 1].map(|side| {
            let mut beside = column;
            beside[axis] += side;
            self.top(beside)
        });
        let run = if before.is_some() && after.is_some() { 2.0 } else { 1.0 };
        let rise = f64::from(after.unwrap_or(top)) - f64::from(before.unwrap_or(top));
        rise / (run * f64::from(STEPS_PER_VOXEL))
    }
}

fn in_steps(height: f64, what: impl std::fmt::Display) -> Result<i32> {
    let steps = f64::from(STEPS_PER_VOXEL);
    let limit = (f64::from(MAX_COORDINATE) / steps) as i32 - DEPTH;
    if height.abs() <= f64::from(limit) {
        Ok((height * steps).round() as i32)
    } else {
        Err(Error::limit(format!("{what} is {height}; it must be within ±{limit}")))
    }
}

/// The nearest whole angle with this tangent. It avoids `atan`, which differs between platforms.
fn degrees(tangent: f64) -> u8 {
    let x = if tangent > 1.0 { 1.0 / tangent } else { tangent };
    // Rajan et al., "Efficient approximations for the arctangent function": within 0.09°.
    let angle = 45.0 * x + x * (1.0 - x) * (14.02 + 3.80 * x);
    (if tangent > 1.0 { 90.0 - angle } else { angle } + 0.5) as u8
}

impl Terrain for Heightmap {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        Extent::Areas(vec![self.area])
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        for column in key.columns() {
            if let Some(index) = self.area.index_of(column) {
                let top = self.tops[index];
                let material = self.materials.get(index).copied().unwrap_or(MaterialId::GROUND);
                let [dx, dz] = [0, 1].map(|axis| self.gradient(column, top, axis));
                let slope = degrees((dx * dx + dz * dz).sqrt());
                patch.push(Span::new(self.bottom, top, material).with_slope(slope));
                if let Some((sea, water)) = self.sea.filter(|_| material != MaterialId::AIR) {
                    patch.push(Span::new(top, sea, water));
                }
            }
            patch.end_column();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn whole_angles_come_back_from_their_tangents() {
        for angle in 0..90u8 {
            assert_eq!(super::degrees(f64::from(angle).to_radians().tan()), angle);
        }
    }
}
