//! Light on a field of heights seen from above, with the sun in the north-west.

use super::raster::{Raster, positions};

/// The sun's rise over run.
const SUN_SLOPE: f32 = 0.8;

/// How much sky and sun each pixel gets; see [`lit`](super::color::lit).
pub(super) struct Light {
    pub(super) sky: Raster<f32>,
    pub(super) sun: Raster<f32>,
}

impl Light {
    /// Shading for hills. Heights are in pixels, and `detail` is the pixels per column.
    pub(super) fn on_slopes(heights: &Raster<f32>, detail: f32) -> Self {
        let mut light = Self::on_steps(heights, detail.max(2.0) * 2.0);
        for at in positions(heights.size) {
            let [dx, dy] = gradient(heights, at);
            let length = (1.0 + dx * dx + dy * dy).sqrt();
            let facing = (1.0 + (dx + dy) * 0.5_f32.sqrt() / SUN_SLOPE) / length;
            light.sun[at] *= facing.max(0.0);
            light.sky[at] *= 0.8 + 0.2 / length + 0.1 * facing.min(0.0);
        }
        light
    }

    /// Only cast shadows, and ambient occlusion for hollows about `reach` pixels wide.
    pub(super) fn on_steps(heights: &Raster<f32>, reach: f32) -> Self {
        let around = heights.blurred(reach as usize);
        let sky = |at| 1.0 - 0.4 * ((around[at] - heights[at]) / reach).clamp(-0.1, 0.7);
        Self { sky: Raster::new(heights.size, sky), sun: sunshine(heights, reach) }
    }
}

/// The rise over one pixel east, and one south.
pub(super) fn gradient(heights: &Raster<f32>, at: [usize; 2]) -> [f32; 2] {
    [[1, 0], [0, 1]].map(|[x, y]| (heights.beside(at, [x, y]) - heights.beside(at, [-x, -y])) / 2.0)
}

/// How much sun each pixel gets. Shadow heights are swept along each diagonal, and a shadow fades
/// in over `softness` pixels of depth.
fn sunshine(heights: &Raster<f32>, softness: f32) -> Raster<f32> {
    let mut shadow = heights.clone();
    for [x, y] in positions(heights.size).filter(|&[x, y]| x > 0 && y > 0) {
        let sides = shadow[[x, y - 1]].min(shadow[[x - 1, y]]);
        let cast = 0.8 * shadow[[x - 1, y - 1]] + 0.2 * sides - SUN_SLOPE * 2.0_f32.sqrt();
        shadow[[x, y]] = shadow[[x, y]].max(cast);
    }
    let open = |at| 1.0 - 0.8 * ((shadow[at] - heights[at]) / softness).min(1.0);
    Raster::new(heights.size, open).blurred(1)
}
