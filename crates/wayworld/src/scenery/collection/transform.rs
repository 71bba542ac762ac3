//! Transforms and boxes.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::check_numbers;
use crate::{Error, Result};

/// Scales, then rotates, then moves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Transform {
    /// In world units.
    pub position: [f64; 3],
    /// A unit quaternion, `[x, y, z, w]`.
    pub rotation: [f64; 4],
    /// Along the asset's own axes.
    pub scale: [f64; 3],
}

impl Default for Transform {
    fn default() -> Self {
        Self::at([0.0; 3])
    }
}

impl Transform {
    /// A move alone.
    pub const fn at(position: [f64; 3]) -> Self {
        Self { position, rotation: [0.0, 0.0, 0.0, 1.0], scale: [1.0; 3] }
    }

    /// Sets the rotation from degrees about X, Y and Z, which apply in the order Z, X, Y.
    #[must_use]
    pub fn with_degrees(self, degrees: [f64; 3]) -> Self {
        let about =
            |axis: usize| turn(from_fn(|i| f64::from(i == axis)), degrees[axis].to_radians());
        Self { rotation: product(about(1), product(about(0), about(2))), ..self }
    }

    /// Sets the scale.
    #[must_use]
    pub fn with_scale(self, scale: [f64; 3]) -> Self {
        Self { scale, ..self }
    }

    /// Where a point of the asset ends up.
    pub fn apply(&self, point: [f64; 3]) -> [f64; 3] {
        let [x, y, z, w] = self.rotation;
        let scaled = from_fn(|i| point[i] * self.scale[i]);
        let twice = cross([x, y, z], scaled).map(|v| 2.0 * v);
        let rest = cross([x, y, z], twice);
        from_fn(|i| self.position[i] + (scaled[i] + w * twice[i] + rest[i]))
    }

    /// The transform of a child. As in game engines, scales multiply by axis and nothing shears.
    #[must_use]
    pub fn of_child(&self, child: &Self) -> Self {
        Self {
            position: self.apply(child.position),
            rotation: product(self.rotation, child.rotation),
            scale: from_fn(|i| self.scale[i] * child.scale[i]),
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        check_numbers("the position", &self.position)?;
        check_numbers("the scale", &self.scale)?;
        let squared: f64 = self.rotation.iter().map(|v| v * v).sum();
        match (squared - 1.0).abs() < 1e-3 {
            true => Ok(()),
            false => Err(Error::invalid(format!("{:?} is not a unit quaternion", self.rotation))),
        }
    }
}

/// The rotation by an angle about a unit axis.
pub(crate) fn turn([x, y, z]: [f64; 3], radians: f64) -> [f64; 4] {
    let (sin, cos) = libm::sincos(radians / 2.0);
    [x * sin, y * sin, z * sin, cos]
}

/// The rotation `b`, then `a`.
pub(crate) fn product([ax, ay, az, aw]: [f64; 4], [bx, by, bz, bw]: [f64; 4]) -> [f64; 4] {
    [
        aw * bx + ax * bw + ay * bz - az * by,
        aw * by - ax * bz + ay * bw + az * bx,
        aw * bz + ax * by - ay * bx + az * bw,
        aw * bw - ax * bx - ay * by - az * bz,
    ]
}

fn cross(a: [f64; 3], b: [f64; 3]) -> [f64; 3] {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: [f64; 3],
    /// The corner with the greatest coordinates.
    pub max: [f64; 3],
}

impl Bounds {
    /// Its length along each axis.
    pub fn size(&self) -> [f64; 3] {
        from_fn(|i| self.max[i] - self.min[i])
    }

    /// Its middle.
    pub fn center(&self) -> [f64; 3] {
        from_fn(|i| (self.min[i] + self.max[i]) / 2.0)
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            min: from_fn(|i| self.min[i].min(other.min[i])),
            max: from_fn(|i| self.max[i].max(other.max[i])),
        }
    }

    pub(crate) fn validate(&self, what: &str) -> Result<()> {
        let Self { min, max } = self;
        check_numbers(what, [*min, *max].as_flattened())?;
        match (0..3).all(|i| min[i] <= max[i]) {
            true => Ok(()),
            false => Err(Error::invalid(format!("{what}: min {min:?} is above max {max:?}"))),
        }
    }
}
