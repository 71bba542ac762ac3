//! Gradient noise (Perlin, 1985) and seeded choices, in arithmetic that is the same on every
//! platform.

use crate::base::space::hash::{mix, mix_at};

/// Sixteen unit vectors, none along an axis.
const GRADIENTS: [[f32; 2]; 16] = {
    let quadrant = [[0.981, 0.195], [0.831, 0.556], [0.556, 0.831], [0.195, 0.981]];
    let mut all = [[0.0; 2]; 16];
    let mut i = 0;
    while i < 16 {
        let [x, z] = quadrant[i % 4];
        all[i] = [if i & 4 == 0 { x } else { -x }, if i & 8 == 0 { z } else { -z }];
        i += 1;
    }
    all
};

/// One layer of smooth noise, within ±0.71 and mostly within ±0.4.
#[derive(Clone, Copy, Debug)]
pub(super) struct Noise {
    seed: u64,
    /// Turns and scales the plane, so that no two layers share a grid.
    axis: [f64; 2],
    offset: [f64; 2],
}

impl Noise {
    /// A layer whose features are about `wavelength` voxels across.
    pub(super) fn new(seed: u64, wavelength: f64) -> Self {
        let axis = GRADIENTS[(seed & 15) as usize].map(|v| f64::from(v) / wavelength);
        Self { seed, axis, offset: [8, 16].map(|shift| f64::from((seed >> shift) as u8) / 256.0) }
    }

    #[inline]
    pub(super) fn at(&self, [x, z]: [f64; 2]) -> f32 {
        let [cos, sin] = self.axis;
        let (i, u) = split(x * cos - z * sin + self.offset[0]);
        let (j, v) = split(x * sin + z * cos + self.offset[1]);
        let cell = self.seed.wrapping_add(((i << 32) + j) as u64);
        let corner = |step: u64, u: f32, v: f32| {
            let [du, dv] = GRADIENTS[(mix(cell.wrapping_add(step)) >> 60) as usize];
            du * u + dv * v
        };
        let near = lerp(corner(0, u, v), corner(1 << 32, u - 1.0, v), ease(u));
        let far = lerp(corner(1, u, v - 1.0), corner(1 << 32 | 1, u - 1.0, v - 1.0), ease(u));
        lerp(near, far, ease(v))
    }
}

/// A salt for each kind of random decision, so that no two kinds share a hash.
#[derive(Clone, Copy)]
pub(super) enum Choice {
    Junction,
    Road,
    Plot,
    Speckle,
}

/// The random choices of one seed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choices(pub u64);

impl Choices {
    #[inline]
    pub(super) fn hash(self, choice: Choice, [x, z]: [i32; 2]) -> u64 {
        mix_at(self.0 ^ choice as u64, x, z)
    }
}

#[inline]
pub(super) fn length([x, z]: [f32; 2]) -> f32 {
    (x * x + z * z).sqrt()
}

/// The floor and the fraction. A cast is faster than `floor` on baseline x86-64.
#[inline]
pub(super) fn split(value: f64) -> (i64, f32) {
    let whole = value as i64;
    let whole = whole - i64::from(value < whole as f64);
    (whole, (value - whole as f64) as f32)
}

#[inline]
pub(super) fn lerp(from: f32, to: f32, t: f32) -> f32 {
    from + (to - from) * t
}

/// Smoothstep: goes from 0 at `from` to 1 at `to`.
#[inline]
pub(super) fn ramp(from: f32, to: f32, value: f32) -> f32 {
    ease(((value - from) * (1.0 / (to - from))).clamp(0.0, 1.0))
}

#[inline]
fn ease(t: f32) -> f32 {
    t * t * (3.0 - 2.0 * t)
}
