//! Bounding boxes.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::{Transform, check_numbers};
use crate::{Error, Result};

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: [f64; 3],
    /// The corner with the greatest coordinates.
    pub max: [f64; 3],
}

impl Bounds {
    /// The length along each axis.
    pub fn size(&self) -> [f64; 3] {
        from_fn(|i| self.max[i] - self.min[i])
    }

    /// The middle.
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

    /// The smallest box that holds this one after a transform.
    #[must_use]
    pub fn placed(&self, transform: &Transform) -> Self {
        let corner = |at: usize| {
            let point = transform
                .apply(from_fn(|i| if at >> i & 1 == 0 { self.min[i] } else { self.max[i] }));
            Self { min: point, max: point }
        };
        (1..8).map(corner).fold(corner(0), Self::union)
    }

    pub(crate) fn validate(&self, what: &str) -> Result<()> {
        let Self { min, max } = self;
        check_numbers(what, [*min, *max].as_flattened())?;
        if (0..3).any(|i| min[i] > max[i]) {
            return Err(Error::invalid(format!("{what}: min {min:?} is above max {max:?}")));
        }
        Ok(())
    }
}
