//! Random offsets, rotations and scales.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::random::{Purpose, RandomBits};
use super::{Bounds, Transform, check_numbers};
use crate::base::setters::setters;
use crate::{Error, Result};

/// Absorbs the rounding error in a quotient such as 0.3 / 0.1.
const SNAP_TOLERANCE: f64 = 1e-9;

/// The range of a random offset, rotation or scale, on each of three axes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Spread {
    min: [f64; 3],
    max: [f64; 3],
    snap: [f64; 3],
    uniform: bool,
}

impl Spread {
    /// Each axis gets its own random value.
    pub const fn new(min: [f64; 3], max: [f64; 3]) -> Self {
        Self { min, max, snap: [0.0; 3], uniform: false }
    }

    /// All three axes get the same random value.
    pub const fn uniform(min: f64, max: f64) -> Self {
        Self { uniform: true, ..Self::new([min; 3], [max; 3]) }
    }

    /// Gives only multiples of these steps, each equally often. A step of 0 leaves its axis free.
    pub const fn with_snap(self, snap: [f64; 3]) -> Self {
        Self { snap, ..self }
    }

    fn sample(&self, random: RandomBits, purpose: Purpose) -> [f64; 3] {
        from_fn(|axis| {
            let (min, max) = (self.min[axis], self.max[axis]);
            if min == max {
                return min;
            }
            let stream = if self.uniform { 0 } else { axis as u64 };
            let fraction = random.for_purpose(purpose, stream).fraction();
            self.multiples(axis).map_or(min + (max - min) * fraction, |[first, last]| {
                (first + ((last - first + 1.0) * fraction).floor()) * self.snap[axis]
            })
        })
    }

    /// If an axis snaps, the first and last multiple in its range, counted in steps.
    fn multiples(&self, axis: usize) -> Option<[f64; 2]> {
        let (min, max, step) = (self.min[axis], self.max[axis], self.snap[axis]);
        (step > 0.0 && min < max)
            .then(|| [(min / step - SNAP_TOLERANCE).ceil(), (max / step + SNAP_TOLERANCE).floor()])
    }

    fn validate(&self, what: &str) -> Result<()> {
        Bounds { min: self.min, max: self.max }.validate(what)?;
        check_numbers(what, &self.snap)?;
        let can_snap = |axis: usize| {
            (self.snap[axis] == 0.0 || self.snap[axis] >= 1e-6)
                && self.multiples(axis).is_none_or(|[first, last]| first <= last)
        };
        if !(0..3).all(can_snap) {
            let cause = "a snap must be 0, or at least 0.000001 with a multiple in its range";
            return Err(Error::invalid(cause).within(what));
        }
        Ok(())
    }

    fn max_magnitude(&self) -> [f64; 3] {
        from_fn(|axis| self.min[axis].abs().max(self.max[axis].abs()))
    }
}

/// The random offset, rotation and scale of each instance. The default changes nothing.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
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
    setters! {
        /// Sets the offset, in world units along the point's axes.
        with_offset(offset: Spread);
        /// Sets the rotation, in [degrees about each axis](Transform::with_degrees).
        with_rotation(rotation: Spread);
        /// Sets the scale.
        with_scale(scale: Spread);
    }

    /// The variation of one point, to be made a [child](Transform::of_child) of the point's own
    /// transform. It is independent of the picks made with the same seed and id.
    pub fn sample(&self, seed: u64, id: u64) -> Transform {
        self.sample_with(RandomBits::new(seed).for_id(id))
    }

    pub(crate) fn sample_with(&self, random: RandomBits) -> Transform {
        Transform::at(self.offset.sample(random, Purpose::Offset))
            .with_degrees(self.rotation.sample(random, Purpose::Rotation))
            .with_scale(self.scale.sample(random, Purpose::Scale))
    }

    /// How far from the instance's point a part of the asset can end up, if the part is `distance`
    /// from the asset's origin.
    pub(crate) fn reach(&self, distance: f64) -> f64 {
        let scale = self.scale.max_magnitude().into_iter().fold(0.0, f64::max);
        distance * scale + self.offset.max_magnitude().iter().map(|v| v * v).sum::<f64>().sqrt()
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.offset.validate("the offset")?;
        self.rotation.validate("the rotation")?;
        self.scale.validate("the scale")
    }
}
