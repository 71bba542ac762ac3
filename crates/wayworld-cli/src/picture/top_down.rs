//! The view from above, with north at the top.

use tiny_skia::Pixmap;
use wayworld::Result;
use wayworld::space::Lattice;
use wayworld::terrain::{Area, Patch, PatchKey, Span, Terrain};

use super::color::{self, BACKDROP, Rgb};
use super::light::{Light, gradient};
use super::marks::{LONG_SIDE, Projection};
use super::raster::{Raster, framed, paint, positions};
use super::relief::Relief;
use crate::areas::sides;

const SHORTEST_LONG_SIDE: f64 = 1000.0;
/// Pixels around the level, which leave room for a marker on its edge.
const MARGIN: usize = 20;
/// Tiles of at least this many pixels are outlined.
const OUTLINED_TILE: f64 = 7.0;
/// About how many contour lines plain ground gets.
const CONTOURS: f32 = 24.0;
/// From the middle of a hex to a corner, in cells.
const HEX_RADIUS: f64 = 0.577_350_269_189_625_8;

/// Coordinates here are in columns: voxels, or a tile map's cells.
pub(super) struct TopDown<'a> {
    terrain: &'a dyn Terrain,
    area: Area,
    is_hex: bool,
    /// World units in a column.
    unit: f64,
    /// The point at the picture's top left corner.
    corner: [f64; 2],
    /// Pixels in a column.
    scale: f64,
    /// Columns along the side of one sample of the relief.
    stride: usize,
    size: [usize; 2],
    /// A cache of the patch that `hides` read last.
    patch: Patch,
    patch_key: Option<PatchKey>,
}

impl<'a> TopDown<'a> {
    pub(super) fn new(terrain: &'a dyn Terrain, area: Area, lattice: Lattice, cell: f64) -> Self {
        let is_tiled = terrain.info().is_tiled();
        let is_hex = is_tiled && lattice == Lattice::Hex;
        let (mut corner, mut span) = (area.min.map(f64::from), sides(area).map(|v| v as f64));
        let stride = sides(area)[0].max(sides(area)[1]).div_ceil(LONG_SIDE);
        if is_hex {
            corner[1] = (corner[1] + 0.5) * lattice.row_spacing() - HEX_RADIUS;
            span = [span[0] + 0.5, (span[1] - 1.0) * lattice.row_spacing() + 2.0 * HEX_RADIUS];
        }
        // A whole number of pixels for each sample keeps edges crisp.
        let samples = span[0].max(span[1]) / stride as f64;
        let whole = (LONG_SIDE as f64 / samples).floor();
        let pixels = if whole * samples < SHORTEST_LONG_SIDE { 1400.0 / samples } else { whole };
        let scale = pixels / stride as f64;
        let size = span.map(|side| ((side * scale).round() as usize).max(1));
        let unit = if is_tiled { cell } else { terrain.info().voxel_size() };
        Self {
            terrain,
            area,
            is_hex,
            unit,
            corner,
            scale,
            stride,
            size,
            patch: Patch::default(),
            patch_key: None,
        }
    }

    pub(super) fn draw(&self) -> Result<Pixmap> {
        let relief = Relief::read(self.terrain, self.area, self.stride)?;
        let is_tiled = self.terrain.info().is_tiled();
        Ok(framed(&if is_tiled { self.tiles(&relief) } else { self.land(&relief) }, MARGIN))
    }

    fn tiles(&self, relief: &Relief) -> Pixmap {
        let sample = |point| {
            let (tile, margin) = self.tile_at(point);
            let at = [0, 1].map(|i| tile[i].abs_diff(self.area.min[i]) as usize / self.stride);
            let sample = self.area.contains(tile).then(|| relief.samples[at]);
            sample.filter(|sample| sample.columns > 0).map(|sample| (sample, margin))
        };
        // Walls are drawn low, so that their shadows leave corridors readable.
        let wall = (self.scale as f32 * 0.25).clamp(5.0, 14.0);
        let highest = relief.range()[1].max(1.0);
        let heights = Raster::new(self.size, |pixel| {
            sample(self.point(pixel, [0.5; 2])).map_or(0.0, |(s, _)| s.height / highest * wall)
        });
        let light = Light::on_steps(&heights, wall);
        paint(self.size, |pixel, quarter| {
            let Some((sample, margin)) = sample(self.quarter(pixel, quarter)) else {
                return BACKDROP;
            };
            let line = (1.1 - margin * self.scale).clamp(0.0, 1.0) as f32;
            let shade = if self.scale >= OUTLINED_TILE { 1.0 - 0.14 * line } else { 1.0 };
            color::lit(sample.color.map(|v| v * shade), light.sky[pixel], light.sun[pixel])
        })
    }

    fn land(&self, relief: &Relief) -> Pixmap {
        let [lowest, highest] = relief.range();
        let samples = &relief.samples;
        let height = |at| if samples[at].columns > 0 { samples[at].height - lowest } else { 0.0 };
        let passes = if relief.is_plain || self.stride > 1 { 1 } else { 5 };
        let ground = without_terraces(Raster::new(samples.size, height), passes);
        let in_samples =
            |point: [f64; 2]| [0, 1].map(|i| (point[i] - self.corner[i]) / self.stride as f64);
        let lift = self.scale as f32 * exaggeration(&ground, self.stride, relief.is_plain);
        let heights = Raster::new(self.size, |pixel| {
            ground.between(in_samples(self.point(pixel, [0.5; 2]))) * lift
        });
        let light = Light::on_slopes(&heights, (self.scale as f32).min(12.0));
        let is_tinted = relief.is_plain && highest > lowest;
        let tints = is_tinted.then(|| tints(&heights, (highest - lowest) * lift));
        paint(self.size, |pixel, quarter| {
            let at = in_samples(self.quarter(pixel, quarter)).map(|v| v as usize);
            let sample = samples.beside(at, [0, 0]);
            if sample.columns == 0 {
                return BACKDROP;
            }
            let color = tints.as_ref().map_or(sample.color, |tints| tints[pixel]);
            color::lit(color, light.sky[pixel], light.sun[pixel])
        })
    }

    fn point(&self, pixel: [usize; 2], within: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|i| self.corner[i] + (pixel[i] as f64 + within[i]) / self.scale)
    }

    fn quarter(&self, pixel: [usize; 2], quarter: [usize; 2]) -> [f64; 2] {
        self.point(pixel, quarter.map(|half| 0.25 + 0.5 * half as f64))
    }

    /// The tile at a point, and how far inside its edge the point is.
    fn tile_at(&self, [x, z]: [f64; 2]) -> ([i32; 2], f64) {
        if !self.is_hex {
            let [left, top] = [x.floor(), z.floor()];
            let off = (x - left - 0.5).abs().max((z - top - 0.5).abs());
            return ([left as i32, top as i32], 0.5 - off);
        }
        let spacing = Lattice::Hex.row_spacing();
        let north = (z / spacing - 0.5).floor() as i32;
        let [a, b] = [north, north.saturating_add(1)].map(|row| {
            let x = x - 0.5 * f64::from(row & 1);
            let dx = (x - x.floor() - 0.5).abs();
            let dz = (z - (f64::from(row) + 0.5) * spacing).abs();
            ([x.floor() as i32, row], 0.5 - dx.max(0.5 * dx + spacing * dz))
        });
        if a.1 > b.1 { a } else { b }
    }
}

impl Projection for TopDown<'_> {
    fn project(&self, [x, _, z]: [f64; 3]) -> [f32; 2] {
        [(x, 0), (z, 1)]
            .map(|(v, i)| ((v / self.unit - self.corner[i]) * self.scale) as f32 + MARGIN as f32)
    }

    /// Whether there is a roof: a solid above the position, with a gap under it.
    fn hides(&mut self, [x, y, z]: [f64; 3]) -> Result<bool> {
        let info = self.terrain.info();
        let [x, z] = [x, z].map(|v| (v / self.unit).floor() as i32);
        if info.is_tiled() || !self.area.contains([x, z]) {
            return Ok(false);
        }
        let (key, patch) = (PatchKey::containing(x, z), &mut self.patch);
        if self.patch_key.replace(key) != Some(key) {
            patch.clear();
            self.terrain.read(key, patch)?;
        }
        let is_solid =
            |span: &&Span| info.palette().material(span.material()).is_some_and(|m| m.is_solid());
        let solids = || patch.column(x, z).iter().filter(is_solid);
        Ok(solids().zip(solids().skip(1)).any(|(below, span)| {
            span.bottom() > below.top() && f64::from(span.bottom()) * info.height_step() > y
        }))
    }
}

/// Smooths the steps of whole voxels or grey levels into slopes, and keeps walls and cliffs.
fn without_terraces(heights: Raster<f32>, passes: u8) -> Raster<f32> {
    let pass = |from: &Raster<f32>, step: [isize; 2]| {
        Raster::new(from.size, |at| {
            let rise = |by: isize| from.beside(at, step.map(|v| v * by)) - from[at];
            // Smooth only the curvature, so that a constant slope stays as it is.
            let bend = |by| Some(rise(by) + rise(-by)).filter(|v| v.abs() < 2.5).unwrap_or(0.0);
            from[at] + 0.24 * bend(1) + 0.12 * bend(2)
        })
    };
    (0..passes).fold(heights, |smooth, _| pass(&pass(&smooth, [1, 0]), [0, 1]))
}

/// The vertical exaggeration that keeps both plains and mountains readable in the shading.
fn exaggeration(heights: &Raster<f32>, stride: usize, is_plain: bool) -> f32 {
    let slope = |at| gradient(heights, at).iter().map(|v| f64::from(v * v)).sum::<f64>().sqrt();
    let mean = positions(heights.size).map(slope).sum::<f64>() / heights.values.len() as f64;
    let wanted = 0.5 * stride as f32 / (mean as f32).max(1e-6);
    if is_plain { wanted.min(8.0 * stride as f32) } else { wanted.clamp(0.5, stride as f32) }
}

/// Colours by height, with contour lines that fade where they would crowd.
fn tints(heights: &Raster<f32>, range: f32) -> Raster<Rgb> {
    let interval = range / CONTOURS;
    Raster::new(heights.size, |at| {
        let [dx, dy] = gradient(heights, at);
        let pixels_apart = interval / dx.hypot(dy).max(1e-4);
        let off_line = ((heights[at] / interval).fract() - 0.5).abs() * pixels_apart;
        let line = (1.0 - off_line).max(0.0) * ((pixels_apart - 2.5) / 6.0).clamp(0.0, 1.0);
        color::mix(color::height_tint(heights[at] / range), [84.0, 66.0, 44.0], 0.24 * line)
    })
}
