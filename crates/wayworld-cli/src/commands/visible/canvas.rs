//! Pixels, and the file that they go to.

use std::path::Path;

use wayworld::Result;

/// sRGB channels from 0 to 255.
pub(super) type Rgb = [f64; 3];

const GUTTER: usize = 4;
const GUTTER_COLOR: [u8; 3] = [255; 3];

pub(super) fn mix(from: Rgb, to: Rgb, share: f64) -> Rgb {
    [0, 1, 2].map(|i| from[i] + (to[i] - from[i]) * share)
}

pub(super) struct Canvas {
    rows: Vec<Vec<[u8; 3]>>,
}

impl Canvas {
    /// Each pixel is the mean of four samples, which are counted from the top left.
    pub(super) fn paint([width, height]: [usize; 2], sample: impl Fn([usize; 2]) -> Rgb) -> Self {
        let pixel = |x: usize, y: usize| {
            let samples = [0, 1, 2, 3].map(|at| sample([2 * x + at % 2, 2 * y + at / 2]));
            [0, 1, 2].map(|i| (samples.iter().map(|rgb| rgb[i]).sum::<f64>() / 4.0 + 0.5) as u8)
        };
        Self { rows: (0..height).map(|y| (0..width).map(|x| pixel(x, y)).collect()).collect() }
    }

    /// Puts one canvas above another of the same width.
    pub(super) fn stacked(top: &Self, bottom: &Self) -> Self {
        let gutter = vec![vec![GUTTER_COLOR; top.rows[0].len()]; GUTTER];
        Self { rows: [&top.rows[..], &gutter, &bottom.rows].concat() }
    }

    /// Puts one canvas beside another of the same height.
    pub(super) fn side_by_side(left: &Self, right: &Self) -> Self {
        let join = |(a, b): (&Vec<_>, &Vec<_>)| [&a[..], &[GUTTER_COLOR; GUTTER], b].concat();
        Self { rows: left.rows.iter().zip(&right.rows).map(join).collect() }
    }

    pub(super) fn height(&self) -> usize {
        self.rows.len()
    }

    /// Writes a PNG. A failure leaves any earlier file as it was.
    pub(super) fn save(&self, path: &Path) -> Result<()> {
        let size = [self.rows[0].len(), self.height()].map(|pixels| pixels as u32);
        crate::files::output::write_png(path, size, self.rows.concat().as_flattened())
    }
}
