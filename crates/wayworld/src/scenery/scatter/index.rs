//! What a layer measures at a point, to pick by.

use serde::{Deserialize, Serialize};

use super::Mask;
use crate::scenery::collection::random::RandomBits;

/// What gives each point of a layer its index.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IndexSource {
    /// Its height in world units. The usual range is the layer's own.
    Height,
    /// The ground's slope in degrees. The usual range is the layer's own, or else 0 to 90.
    Slope,
    /// The value of a mask's field, whose ramp is not used. The usual range is 0 to 1 for an image,
    /// and 0.2 to 0.8 for noise, which seldom strays further.
    Mask(Mask),
}

impl IndexSource {
    /// The index of a point whose ground rises `steepness` for each unit across.
    pub(super) fn measure(
        &self,
        [x, y, z]: [f64; 3],
        steepness: f64,
        mask_random: RandomBits,
    ) -> f64 {
        match self {
            Self::Height => y,
            Self::Slope => libm::atan(steepness).to_degrees(),
            Self::Mask(mask) => mask.value(mask_random, [x, z]),
        }
    }
}
