//! 2D grids of values, and their conversion to pictures.

use std::ops::{Index, IndexMut};

use tiny_skia::{IntSize, Pixmap};

use super::color::{BACKDROP, Rgb};

/// Values row by row, indexed by `[x, y]`. It is never empty.
#[derive(Clone)]
pub(super) struct Raster<T> {
    pub(super) size: [usize; 2],
    pub(super) values: Vec<T>,
}

/// Every `[x, y]` of a rectangle, row by row.
pub(super) fn positions([width, height]: [usize; 2]) -> impl Iterator<Item = [usize; 2]> {
    (0..height).flat_map(move |y| (0..width).map(move |x| [x, y]))
}

impl<T: Copy> Raster<T> {
    pub(super) fn new(size: [usize; 2], mut value: impl FnMut([usize; 2]) -> T) -> Self {
        let mut values = Vec::with_capacity(size[0] * size[1]);
        positions(size).for_each(|at| values.push(value(at)));
        Self { size, values }
    }

    /// The value at `at + offset`, clamped to the raster's edges.
    pub(super) fn beside(&self, at: [usize; 2], offset: [isize; 2]) -> T {
        self[[0, 1].map(|i| at[i].saturating_add_signed(offset[i]).min(self.size[i] - 1))]
    }
}

impl Raster<f32> {
    /// Samples with bilinear filtering. Each value lies in the middle of its unit square.
    pub(super) fn between(&self, point: [f64; 2]) -> f32 {
        let point = point.map(|v| (v - 0.5).max(0.0));
        let [u, v] = point.map(|v| v.fract() as f32);
        let at = |dx, dy| self.beside(point.map(|v| v as usize), [dx, dy]);
        (at(0, 0) * (1.0 - u) + at(1, 0) * u) * (1.0 - v)
            + (at(0, 1) * (1.0 - u) + at(1, 1) * u) * v
    }

    /// Two box blurs on each axis.
    pub(super) fn blurred(&self, radius: usize) -> Self {
        let once = |from: &Self| from.blur_rows_and_transpose(radius as isize);
        once(&once(&once(&once(self))))
    }

    fn blur_rows_and_transpose(&self, radius: isize) -> Self {
        let [width, height] = self.size;
        let mut result = Self { size: [height, width], values: vec![0.0; self.values.len()] };
        for y in 0..height {
            let value = |x, dx| f64::from(self.beside([x, y], [dx, 0]));
            let mut sum: f64 = (-radius..=radius).map(|dx| value(0, dx)).sum();
            for x in 0..width {
                result[[y, x]] = (sum / (2 * radius + 1) as f64) as f32;
                sum += value(x, radius + 1) - value(x, -radius);
            }
        }
        result
    }
}

impl<T> Index<[usize; 2]> for Raster<T> {
    type Output = T;

    fn index(&self, [x, y]: [usize; 2]) -> &T {
        &self.values[y * self.size[0] + x]
    }
}

impl<T> IndexMut<[usize; 2]> for Raster<T> {
    fn index_mut(&mut self, [x, y]: [usize; 2]) -> &mut T {
        &mut self.values[y * self.size[0] + x]
    }
}

/// An opaque picture with 2×2 supersampling: each pixel is the mean of `color(pixel, quarter)`.
pub(super) fn paint(size: [usize; 2], color: impl Fn([usize; 2], [usize; 2]) -> Rgb) -> Pixmap {
    let pixel = |at| {
        let quarters = [[0, 0], [1, 0], [0, 1], [1, 1]].map(|quarter| color(at, quarter));
        let channel = |i: usize| (quarters.iter().map(|rgb| rgb[i]).sum::<f32>() / 4.0 + 0.5) as u8;
        [channel(0), channel(1), channel(2), u8::MAX]
    };
    pixmap(Raster::new(size, pixel))
}

/// A picture with `margin` pixels of backdrop on every side.
pub(super) fn framed(inner: &Pixmap, margin: usize) -> Pixmap {
    let size = [inner.width(), inner.height()].map(|side| side as usize);
    let [red, green, blue] = BACKDROP.map(|v| v as u8);
    pixmap(Raster::new(size.map(|side| side + 2 * margin), |at| {
        let [x, y] = at.map(|v| v.wrapping_sub(margin));
        let is_inside = x < size[0] && y < size[1];
        if is_inside {
            inner.data().as_chunks().0[y * size[0] + x]
        } else {
            [red, green, blue, u8::MAX]
        }
    }))
}

fn pixmap(pixels: Raster<[u8; 4]>) -> Pixmap {
    IntSize::from_wh(pixels.size[0] as u32, pixels.size[1] as u32)
        .and_then(|size| Pixmap::from_vec(pixels.values.into_flattened(), size))
        .expect("views are at least a pixel each way, and of bounded size")
}
