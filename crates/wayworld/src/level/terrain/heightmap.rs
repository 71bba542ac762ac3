//! Levels of one height for each column.

use super::packed_grid::PackedGrid;
use super::{Area, Extent, Material, MaterialId, PATCH_SIDE, Palette, Patch, PatchKey, Span};
use super::{Geometry, MemoryGuard, Part, Surface, Terrain, TerrainInfo};
use crate::base::setters::setters;
use crate::base::space::rounding::round;
use crate::base::space::{Layers, MAX_COORDINATE};
use crate::{Error, Result};

const STEPS_PER_VOXEL: u16 = 256;
/// How far the ground reaches below its lowest point, in voxels.
const DEPTH: i32 = 16;
/// The greatest height in voxels, above or below 0.
const MAX_HEIGHT: i32 = MAX_COORDINATE / STEPS_PER_VOXEL as i32 - DEPTH;
/// A patch with one more column on every side, from which its slopes are found.
const BORDERED_SIDE: usize = PATCH_SIDE as usize + 2;

/// Ground with one height for each voxel column, kept to 1/256 of a voxel.
///
/// Heights are packed, so flat or terraced land takes little memory.
#[derive(Clone, Debug)]
pub struct Heightmap {
    info: TerrainInfo,
    area: Area,
    /// The underside of the ground, in height steps.
    bottom: i32,
    /// The top of each column, in height steps.
    tops: PackedGrid,
    /// The index of each column's material; `None` if all are plain ground.
    materials: Option<PackedGrid>,
    sea: Option<Sea>,
}

#[derive(Clone, Copy, Debug)]
struct Sea {
    top: i32,
    material: MaterialId,
}

impl Heightmap {
    /// Ground of `heights` in voxels, listed row by row from column 0 of row 0.
    ///
    /// # Errors
    /// The heights do not fill whole rows of `width`, one is not finite or is out of range, or
    /// they do not fit in memory.
    pub fn new(width: u32, heights: impl IntoIterator<Item = f64>) -> Result<Self> {
        let top = |(index, height)| {
            in_steps(height).ok_or_else(|| out_of_range(&format!("height {index}"), height))
        };
        let tops = PackedGrid::new(width, heights.into_iter().enumerate().map(top))?;
        let voxel = i32::from(STEPS_PER_VOXEL);
        Ok(Self {
            info: TerrainInfo::default().with_steps_per_voxel(STEPS_PER_VOXEL),
            area: Area::of_rows(width, tops.len(), "heights")?,
            bottom: (tops.least().div_euclid(voxel) - DEPTH) * voxel,
            tops,
            materials: None,
            sea: None,
        })
    }

    setters! {
        /// Gives the level the id by which saves know it, as [`TerrainInfo::with_id`] does.
        with_id(id: impl Into<String>) => info.declared.id = Some(id.into());
        /// Sets the world units in a voxel, which scales the whole level. The default is 1.
        with_voxel_size(voxel_size: f64) => info.voxel_size = voxel_size;
    }

    /// Gives each column a material, in the order of the heights. Air is a hole.
    ///
    /// # Errors
    /// There is not one for each column, one is not in the palette, or they do not fit in memory.
    pub fn with_materials(
        mut self,
        palette: Palette,
        materials: impl IntoIterator<Item = MaterialId>,
    ) -> Result<Self> {
        let index = |id: MaterialId| palette.check_material(id).map(|_| i32::from(id.0));
        let width = self.area.max[0].unsigned_abs() + 1;
        let materials = PackedGrid::new(width, materials.into_iter().map(index))?;
        let (count, columns) = (materials.len(), self.tops.len());
        if count != columns {
            return Err(Error::invalid(format!("{count} materials for {columns} columns")));
        }
        (self.info.palette, self.materials) = (palette, Some(materials));
        match self.sea {
            Some(sea) => self.flooded(sea.top),
            None => Ok(self),
        }
    }

    /// Covers all ground below a height in voxels with `water`, on [`Layers::WATER`].
    ///
    /// # Errors
    /// The height is not finite or is out of range, or the palette is full.
    pub fn with_sea_level(self, height: f64) -> Result<Self> {
        self.flooded(in_steps(height).ok_or_else(|| out_of_range("the sea level", height))?)
    }

    /// Notes something that looks wrong with the level, as [`TerrainInfo::with_warning`] does.
    #[must_use]
    pub fn with_warning(self, warning: impl Into<String>) -> Self {
        Self { info: self.info.with_warning(warning), ..self }
    }

    #[inline]
    fn material_at(&self, x: usize, z: usize) -> MaterialId {
        self.materials.as_ref().map_or(MaterialId::GROUND, |all| MaterialId(all.get(x, z) as u16))
    }

    fn flooded(mut self, top: i32) -> Result<Self> {
        let palette = &mut self.info.palette;
        let known = palette.kind_named("water");
        let kind = known.map_or_else(|| palette.add_kind("water", Layers::WATER, 1.0), Ok)?;
        let water = Material::new("water", [72, 128, 200]).with_kind(kind).with_opaque(false);
        self.sea = Some(Sea { top, material: palette.add(water)? });
        Ok(self)
    }
}

/// A height in voxels as the nearest height step, if it is in range.
#[inline]
fn in_steps(height: f64) -> Option<i32> {
    (height.abs() <= f64::from(MAX_HEIGHT))
        .then(|| round(height * f64::from(STEPS_PER_VOXEL)) as i32)
}

fn out_of_range(what: &str, height: f64) -> Error {
    Error::limit(format!("{what} is {height}; it must be within ±{MAX_HEIGHT}"))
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
        let ([left, north], [last_x, last_z]) = (key.origin(), self.area.max);
        if !self.area.contains([left, north]) {
            return Ok(());
        }
        // Beyond the level's edge the last height repeats.
        let mut tops = [[0; BORDERED_SIDE]; BORDERED_SIDE];
        for (z, row) in (north - 1..).zip(&mut tops) {
            for (x, top) in (left - 1..).zip(row) {
                *top = self.tops.get(x.clamp(0, last_x) as usize, z.clamp(0, last_z) as usize);
            }
        }
        // The rise over the run between the columns on either side, or one side at an edge.
        let gradient = |before: i32, after: i32, is_inland: bool| {
            let per_run = if is_inland { 0.5 } else { 1.0 } / f64::from(STEPS_PER_VOXEL);
            (f64::from(after) - f64::from(before)) * per_run
        };
        for [x, z] in key.columns() {
            if x <= last_x && z <= last_z {
                let (i, j) = ((x - left + 1) as usize, (z - north + 1) as usize);
                let dx = gradient(tops[j][i - 1], tops[j][i + 1], 0 < x && x < last_x);
                let dz = gradient(tops[j - 1][i], tops[j + 1][i], 0 < z && z < last_z);
                let (top, slope) = (tops[j][i], degrees((dx * dx + dz * dz).sqrt()));
                let material = self.material_at(x as usize, z as usize);
                patch.push(Span::new(self.bottom, top, material).with_slope(slope));
                if let Some(sea) = self.sea.filter(|_| material != MaterialId::AIR) {
                    patch.push(Span::new(top, sea.top, sea.material));
                }
            }
            patch.end_column();
        }
        Ok(())
    }

    /// As in an engine's terrain, the heights are the corners of squares, with the first at the
    /// origin.
    fn to_part(&self) -> Result<Part> {
        self.info.validate()?;
        MemoryGuard::default()
            .claim(self.tops.len() * (size_of::<f32>() + 2 * size_of::<u16>()))?;
        let width = self.area.max[0] as usize + 1;
        let surface = (0..self.tops.len()).map(|index| {
            let (x, z) = (index % width, index / width);
            let (top, material) = (self.tops.get(x, z), self.material_at(x, z));
            let sea = self.sea.filter(|sea| sea.top > top && material != MaterialId::AIR);
            sea.map_or((top, material), |sea| (sea.top, sea.material))
        });
        let heights =
            surface.clone().map(|(top, _)| (f64::from(top) * self.info.height_step()) as f32);
        let heights =
            Surface::Heights { width, spacing: self.info.voxel_size, heights: heights.collect() };
        Part::of(Geometry::new(
            heights,
            self.info.palette(),
            surface.map(|(_, material)| material),
        )?)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn heights_round_to_the_nearest_step() {
        for half in (-2001..=2001).map(|halves| f64::from(halves) / 2.0) {
            for steps in [half.next_down(), half, half.next_up()] {
                let nearest = crate::base::space::rounding::round_slowly(steps) as i32;
                assert_eq!(super::in_steps(steps / 256.0), Some(nearest), "{steps}");
            }
        }
    }

    #[test]
    fn whole_angles_come_back_from_their_tangents() {
        for angle in 0..90u8 {
            assert_eq!(super::degrees(f64::from(angle).to_radians().tan()), angle);
        }
    }
}
