//! Horizontal vectors. They use no trigonometry and no fused operations, so every platform agrees.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[f32; 2]", into = "[f32; 2]")]
pub(crate) struct Vector {
    pub x: f32,
    pub z: f32,
}

impl Vector {
    pub(crate) const ZERO: Self = Self { x: 0.0, z: 0.0 };

    /// From one point to another, as seen from above.
    #[inline(always)]
    pub(crate) fn between(from: [f64; 3], to: [f64; 3]) -> Self {
        Self { x: (to[0] - from[0]) as f32, z: (to[2] - from[2]) as f32 }
    }

    /// The unit vector of a [heading](crate::crowd::Pose::heading).
    pub(crate) fn of_heading(heading: f32) -> Self {
        Self { x: libm::sinf(heading), z: libm::cosf(heading) }
    }

    /// A point that has been moved by this much.
    #[inline(always)]
    pub(crate) fn added_to(self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        [x + f64::from(self.x), y, z + f64::from(self.z)]
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> f32 {
        self.x * other.x + self.z * other.z
    }

    #[inline(always)]
    pub(crate) fn length(self) -> f32 {
        self.dot(self).sqrt()
    }

    /// Normalizes the vector. Zero stays zero.
    #[inline(always)]
    pub(crate) fn unit(self) -> Self {
        self * (1.0 / self.length().max(1e-20))
    }

    #[inline(always)]
    pub(crate) fn at_most(self, length: f32) -> Self {
        if self.dot(self) > length * length { self * (length / self.length()) } else { self }
    }

    /// Turned a quarter from +X towards +Z: to the right, as seen from above with +Y up.
    #[inline(always)]
    pub(crate) fn right(self) -> Self {
        Self { x: -self.z, z: self.x }
    }

    /// Turned to the right by the angle with this cosine and sine.
    #[inline(always)]
    pub(crate) fn turned(self, cosine: f32, sine: f32) -> Self {
        self * cosine + self.right() * sine
    }
}

impl From<[f32; 2]> for Vector {
    fn from([x, z]: [f32; 2]) -> Self {
        Self { x, z }
    }
}

impl From<[f64; 2]> for Vector {
    #[inline(always)]
    fn from([x, z]: [f64; 2]) -> Self {
        Self { x: x as f32, z: z as f32 }
    }
}

impl From<Vector> for [f32; 2] {
    fn from(Vector { x, z }: Vector) -> Self {
        [x, z]
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, z: self.z + other.z }
    }
}

impl AddAssign for Vector {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, z: self.z - other.z }
    }
}

impl Neg for Vector {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self { x: -self.x, z: -self.z }
    }
}

impl Mul<f32> for Vector {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32) -> Self {
        Self { x: self.x * factor, z: self.z * factor }
    }
}
