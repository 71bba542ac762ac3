//! The heights of a picture that is read whole.

use wayworld::Result;

use crate::input::invalid;

/// Floats up to this magnitude are greys. Terrain tools write 0 to 1, but filters overshoot.
const MAX_SHARE: f32 = 2.0;

pub(super) struct Samples {
    pub width: usize,
    /// Row by row.
    pub values: Vec<f32>,
    /// The value that stands for white.
    pub white: f64,
    /// Whether they are heights in world units, as in an elevation model, rather than greys.
    pub are_units: bool,
}

impl Samples {
    pub(super) fn of_floats(width: usize, values: Vec<f32>) -> Result<Self> {
        // Elevation models mark a gap in their data with NaN, or with the least float.
        if let Some(at) = values.iter().position(|value| value.is_nan() || value.abs() > 1e30) {
            let (x, y) = (at % width, at / width);
            return Err(invalid(format!(
                "pixel ({x}, {y}) has no height; fill the gaps in the data"
            )));
        }
        let are_units = values.iter().any(|value| value.abs() > MAX_SHARE);
        Ok(Self { width, values, white: 1.0, are_units })
    }
}
