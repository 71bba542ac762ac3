//! Positions with a rotation and a scale.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::vector::cross;
use crate::base::error::check_numbers;
use crate::{Error, Result};

/// Places an asset or an obstacle: scales it, then rotates it, then moves it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// In world units.
    pub position: [f64; 3],
    /// A unit quaternion, `[x, y, z, w]`.
    pub rotation: [f64; 4],
    /// The scale factors along the local axes.
    pub scale: [f64; 3],
}

impl Transform {
    /// A translation, with no rotation or scaling.
    pub const fn at(position: [f64; 3]) -> Self {
        Self { position, rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }
    }

    /// Sets the rotation from degrees about X, Y and Z, which apply in the order Z, X, Y.
    #[must_use]
    pub fn with_degrees(self, degrees: [f64; 3]) -> Self {
        let about =
            |axis: usize| axis_angle(from_fn(|i| f64::from(i == axis)), degrees[axis].to_radians());
        let rotation = quaternion_product(about(1), quaternion_product(about(0), about(2)));
        Self { rotation, ..self }
    }

    /// Sets the scale.
    #[must_use]
    pub fn with_scale(self, scale: [f64; 3]) -> Self {
        Self { scale, ..self }
    }

    /// Where a point of the placed shape ends up.
    pub fn apply(&self, point: [f64; 3]) -> [f64; 3] {
        let [x, y, z, w] = self.rotation;
        let scaled = from_fn(|i| point[i] * self.scale[i]);
        let twice = cross([x, y, z], scaled).map(|v| 2.0 * v);
        let rest = cross([x, y, z], twice);
        from_fn(|i| self.position[i] + (scaled[i] + w * twice[i] + rest[i]))
    }

    /// The world transform of a child with this local transform. Scales multiply by axis, so
    /// nothing shears.
    #[must_use]
    pub fn of_child(&self, child: &Self) -> Self {
        Self {
            position: self.apply(child.position),
            rotation: quaternion_product(self.rotation, child.rotation),
            scale: from_fn(|i| self.scale[i] * child.scale[i]),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_numbers("the position", &self.position)?;
        check_numbers("the scale", &self.scale)?;
        let squared: f64 = self.rotation.iter().map(|v| v * v).sum();
        if squared.is_nan() || (squared - 1.0).abs() >= 1e-3 {
            return Err(Error::invalid(format!("{:?} is not a unit quaternion", self.rotation)));
        }
        Ok(())
    }
}

impl From<[f64; 3]> for Transform {
    fn from(position: [f64; 3]) -> Self {
        Self::at(position)
    }
}

/// Where something is moved to: a whole [`Transform`], or a position alone.
pub trait Placement {
    /// The new transform. What is not given stays as it is in `old`.
    fn replacing(self, old: Transform) -> Transform;
}

impl Placement for Transform {
    fn replacing(self, _: Transform) -> Transform {
        self
    }
}

impl Placement for [f64; 3] {
    fn replacing(self, old: Transform) -> Transform {
        Transform { position: self, ..old }
    }
}

/// The quaternion of a rotation about a unit axis.
pub(crate) fn axis_angle([x, y, z]: [f64; 3], radians: f64) -> [f64; 4] {
    let (sin, cos) = libm::sincos(radians / 2.0);
    [x * sin, y * sin, z * sin, cos]
}

/// The rotation `b`, then `a`.
pub(crate) fn quaternion_product(a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
    let ([ax, ay, az, aw], [bx, by, bz, bw]) = (a, b);
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}
