//! The top of a level, read a patch at a time into a raster of bounded size.

use wayworld::Result;
use wayworld::space::Layers;
use wayworld::terrain::TerrainInfo;
use wayworld::terrain::{Area, MaterialId, PATCH_SIDE, Patch, PatchKey, Span, Terrain};

use super::color::{self, Rgb};
use super::raster::Raster;
use crate::areas::sides;

/// A sample up to this many columns wide averages them. A wider one reads only one column.
const WIDEST_AVERAGE: usize = 8;

/// The mean of the columns in a square.
#[derive(Clone, Copy, Default)]
pub(super) struct Sample {
    pub(super) color: Rgb,
    /// In voxels.
    pub(super) height: f32,
    /// How many of the columns hold anything.
    pub(super) columns: u8,
}

pub(super) struct Relief {
    pub(super) samples: Raster<Sample>,
    /// Whether every top is plain ground, in which case the picture is coloured by height.
    pub(super) is_plain: bool,
}

impl Relief {
    /// Reads one sample for each square of `stride` columns a side.
    pub(super) fn read(terrain: &dyn Terrain, area: Area, stride: usize) -> Result<Self> {
        let size = sides(area).map(|side| side.div_ceil(stride));
        let mut relief = Self { samples: Raster::new(size, |_| Sample::default()), is_plain: true };
        let step = if stride > WIDEST_AVERAGE { stride } else { 1 };
        let [across, down] = [0, 1].map(|axis| {
            let columns = (area.min[axis]..=area.max[axis]).step_by(step);
            Vec::from_iter(columns.map(|v| (v, v.abs_diff(area.min[axis]) as usize / stride)))
        });
        let share_patch =
            |a: &(i32, _), b: &(i32, _)| a.0.div_euclid(PATCH_SIDE) == b.0.div_euclid(PATCH_SIDE);
        let mut patch = Patch::default();
        for rows in down.chunk_by(share_patch) {
            for columns in across.chunk_by(share_patch) {
                patch.clear();
                terrain.read(PatchKey::containing(columns[0].0, rows[0].0), &mut patch)?;
                for &(z, j) in rows {
                    for &(x, i) in columns {
                        relief.add([i, j], patch.column(x, z), terrain.info());
                    }
                }
            }
        }
        Ok(relief)
    }

    /// The least and greatest height.
    pub(super) fn range(&self) -> [f32; 2] {
        let heights = || self.samples.values.iter().filter(|s| s.columns > 0).map(|s| s.height);
        [f32::min, f32::max].map(|pick| heights().reduce(pick).unwrap_or(0.0))
    }

    fn add(&mut self, at: [usize; 2], column: &[Span], info: &TerrainInfo) {
        let Some(&top) = column.last() else { return };
        self.is_plain &= top.material() == MaterialId::GROUND;
        let sample = &mut self.samples[at];
        sample.columns += 1;
        let share = 1.0 / f32::from(sample.columns);
        let height = top.top() as f32 / f32::from(info.steps_per_voxel());
        sample.height += (height - sample.height) * share;
        sample.color = color::mix(sample.color, span_color(top, info), share);
    }
}

/// A span's colour from above: its material's, or for water one that shows the depth.
pub(super) fn span_color(span: Span, info: &TerrainInfo) -> Rgb {
    let Some(material) = info.palette().material(span.material()) else { return color::BACKDROP };
    let own = material.color().map(f32::from);
    let layers = info.palette().kind_layers(material.kind()).unwrap_or_default();
    if !layers.intersects(Layers::WATER) || info.is_tiled() {
        return own;
    }
    color::water(own, span.top().abs_diff(span.bottom()) as f32 / f32::from(info.steps_per_voxel()))
}
