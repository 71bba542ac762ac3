//! Random offsets, rotations and scales.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::draw::{Draw, Purpose};
use super::{Bounds, Transform, check_numbers};
use crate::{Error, Result};

/// Forgives the rounding of a quotient such as 0.3 / 0.1.
const SNAP_SLACK: f64 = 1e-9;

/// A range for each of three axes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    min: [f64; 3],
    max: [f64; 3],
    snap: [f64; 3],
    uniform: bool,
}

impl Spread {
    /// Each axis is drawn by itself.
    pub const fn new(min: [f64; 3], max: [f64; 3]) -> Self {
        Self { min, max, snap: [0.0; 3], uniform: false }
    }

    /// One value is drawn for all three axes.
    pub const fn uniform(min: f64, max: f64) -> Self {
        Self { uniform: true, ..Self::new([min; 3], [max; 3]) }
    }

    /// Draws only multiples of these steps, each equally often. A step of 0 leaves its axis free.
    #[must_use]
    pub const fn with_snap(self, snap: [f64; 3]) -> Self {
        Self { snap, ..self }
    }

    fn sample(&self, draw: Draw, purpose: Purpose) -> [f64; 3] {
        from_fn(|axis| {
            let (min, max) = (self.min[axis], self.max[axis]);
            if min == max {
                return min;
            }
            let unit = draw.of(purpose, if self.uniform { 0 } else { axis as u64 }).unit();
            self.multiples(axis).map_or(min + (max - min) * unit, |[first, last]| {
                (first + ((last - first + 1.0) * unit).floor()) * self.snap[axis]
            })
        })
    }

    /// The first and last multiple of the step in an axis's range, if it snaps.
    fn multiples(&self, axis: usize) -> Option<[f64; 2]> {
        let (min, max, step) = (self.min[axis], self.max[axis], self.snap[axis]);
        (step > 0.0 && min < max)
            .then(|| [(min / step - SNAP_SLACK).ceil(), (max / step + SNAP_SLACK).floor()])
    }

    fn validate(&self, what: &str) -> Result<()> {
        Bounds { min: self.min, max: self.max }.validate(what)?;
        check_numbers(what, &self.snap)?;
        let is_sound = |axis: usize| {
            (self.snap[axis] == 0.0 || self.snap[axis] >= 1e-6)
                && self.multiples(axis).is_none_or(|[first, last]| first <= last)
        };
        match (0..3).all(is_sound) {
            true => Ok(()),
            false => Err(Error::invalid(format!(
                "{what}: a snap must be 0, or at least 0.000001 with a multiple in its range"
            ))),
        }
    }

    fn largest(&self) -> [f64; 3] {
        from_fn(|axis| self.min[axis].abs().max(self.max[axis].abs()))
    }
}

/// How instances of an entry differ. The default changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variations {
    offset: Spread,
    rotation: Spread,
    scale: Spread,
}

impl Default for Variations {
    fn default() -> Self {
        let none = Spread::uniform(0.0, 0.0);
        Self { offset: none, rotation: none, scale: Spread::uniform(1.0, 1.0) }
    }
}

impl Variations {
    /// Sets the offset, in world units along the point's axes.
    #[must_use]
    pub fn with_offset(self, offset: Spread) -> Self {
        Self { offset, ..self }
    }

    /// Sets the rotation, in [degrees about each axis](Transform::with_degrees).
    #[must_use]
    pub fn with_rotation(self, rotation: Spread) -> Self {
        Self { rotation, ..self }
    }

    /// Sets the scale.
    #[must_use]
    pub fn with_scale(self, scale: Spread) -> Self {
        Self { scale, ..self }
    }

    /// The variation of one point, to be made a [child](Transform::of_child) of the point's own
    /// transform. It is independent of the picks made with the same seed and id.
    pub fn sample(&self, seed: u64, id: u64) -> Transform {
        self.drawn(Draw::seed(seed).at(id))
    }

    pub(crate) fn drawn(&self, draw: Draw) -> Transform {
        Transform::at(self.offset.sample(draw, Purpose::Offset))
            .with_degrees(self.rotation.sample(draw, Purpose::Rotation))
            .with_scale(self.scale.sample(draw, Purpose::Scale))
    }

    /// The farthest from the origin that a point this far from it can end up.
    pub(crate) fn reach(&self, distance: f64) -> f64 {
        let scale = self.scale.largest().into_iter().fold(0.0, f64::max);
        distance * scale + self.offset.largest().iter().map(|v| v * v).sum::<f64>().sqrt()
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.offset.validate("the offset")?;
        self.rotation.validate("the rotation")?;
        self.scale.validate("the scale")
    }
}
