//! Scales and aligns an asset so that it fits a box.

use std::array::from_fn;

use super::{Bounds, Transform, check_numbers};
use crate::Result;

/// How an asset is scaled to a box. An axis on which the asset or the box is flat is ignored.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Fitting {
    /// The asset keeps its size.
    None,
    /// Each axis is stretched to the box.
    Fill,
    /// Uniformly, by the least of the axes' ratios, so that the asset fits inside the box.
    Min,
    /// Uniformly, by the greatest ratio, so that the asset covers the box.
    Max,
    /// Uniformly, by the mean ratio.
    Average,
}

impl Fitting {
    /// The transform that scales an asset of these bounds to `target`, and then moves the asset's
    /// point `anchor` onto the point `onto`. To centre the asset, give the centres of the two boxes.
    ///
    /// # Errors
    /// A number is not finite, or a box is inside out.
    pub fn apply(
        self,
        asset: &Bounds,
        target: &Bounds,
        anchor: [f64; 3],
        onto: [f64; 3],
    ) -> Result<Transform> {
        asset.validate("the asset's bounds")?;
        target.validate("the box")?;
        check_numbers("the anchors", [anchor, onto].as_flattened())?;
        let ratios: [_; 3] = from_fn(|axis| {
            Some(target.size()[axis] / asset.size()[axis]).filter(|ratio| ratio.is_normal())
        });
        let known = || ratios.into_iter().flatten();
        let uniform = |ratio: Option<f64>| [ratio.unwrap_or(1.0); 3];
        let scale = match self {
            Self::None => [1.0; 3],
            Self::Fill => ratios.map(|ratio| ratio.unwrap_or(1.0)),
            Self::Min => uniform(known().reduce(f64::min)),
            Self::Max => uniform(known().reduce(f64::max)),
            Self::Average => {
                uniform(known().reduce(|a, b| a + b).map(|sum| sum / known().count() as f64))
            }
        };
        Ok(Transform::at(from_fn(|axis| onto[axis] - anchor[axis] * scale[axis])).with_scale(scale))
    }
}
