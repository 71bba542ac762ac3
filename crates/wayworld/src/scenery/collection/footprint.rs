//! The ground that a blocking asset takes up.

use serde::{Deserialize, Serialize};

use super::{Bounds, Transform, check_numbers};
use crate::{Error, Result};

/// The ground that an asset blocks: a capsule, which is all within a radius of a line segment.
/// Coordinates are `[x, z]` in the asset's own space.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Footprint {
    pub(crate) ends: [[f64; 2]; 2],
    pub(crate) radius: f64,
}

impl Footprint {
    /// A disc around the asset's origin.
    pub const fn round(radius: f64) -> Self {
        Self::line([0.0; 2], [0.0; 2], radius)
    }

    /// A line with round ends, for a fence or a log.
    pub const fn line(from: [f64; 2], to: [f64; 2], radius: f64) -> Self {
        Self { ends: [from, to], radius }
    }

    /// The largest capsule that lies within a box, seen from above.
    pub fn within(bounds: &Bounds) -> Self {
        let ([width, _, depth], [x, _, z]) = (bounds.size(), bounds.center());
        let radius = width.min(depth) / 2.0;
        let [dx, dz] = [width, depth].map(|side| side / 2.0 - radius);
        Self::line([x - dx, z - dz], [x + dx, z + dz], radius)
    }

    /// The capsule's radius.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The footprint of an instance, in the world's `[x, z]`.
    pub(crate) fn placed(&self, transform: &Transform) -> Self {
        let ends = self.ends.map(|[x, z]| transform.apply([x, 0.0, z])).map(|[x, _, z]| [x, z]);
        let [scale_x, _, scale_z] = transform.scale.map(f64::abs);
        // A fence that is stretched grows no thicker.
        let [from, to] = self.ends;
        let across = match (from[0] != to[0], from[1] != to[1]) {
            (true, false) => scale_z,
            (false, true) => scale_x,
            _ => scale_x.max(scale_z),
        };
        Self { ends, radius: self.radius * across }
    }

    /// The distance from a point to the farthest part of the capsule.
    pub(crate) fn reach(&self, [x, z]: [f64; 2]) -> f64 {
        let [a, b] = self.ends.map(|end| libm::hypot(end[0] - x, end[1] - z));
        a.max(b) + self.radius
    }

    pub(super) fn validate(&self) -> Result<()> {
        check_numbers("the footprint", self.ends.as_flattened())?;
        check_numbers("the footprint", &[self.radius])?;
        if self.radius < 0.0 {
            return Err(Error::invalid("the footprint's radius is negative"));
        }
        Ok(())
    }
}
