//! Scales and aligns an asset so that it fits a box.

use std::array::from_fn;

use serde::{Deserialize, Serialize};

use super::{Bounds, Transform, check_numbers};
use crate::base::setters::setters;
use crate::{Error, Result};

/// How an asset is scaled to a box. An axis on which the asset or the box is flat is ignored.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// point `anchor` onto the point `onto`. To centre the asset, give the centres of the two
    /// boxes.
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

/// A box in a point's own space, and how an asset is fitted to it.
///
/// An entry's random variations are applied after the fit, so they can take the asset out of its
/// box.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fit {
    fitting: Fitting,
    target: Bounds,
    anchor: [f64; 3],
}

impl Fit {
    /// The asset stands in the middle of the box's floor.
    pub fn new(fitting: Fitting, target: Bounds) -> Self {
        Self { fitting, target, anchor: [0.5, 0.0, 0.5] }
    }

    /// Fits to a box of this size that has the point in the middle of its floor. A side of 0 is
    /// ignored, so `[0.0, 2.0, 0.0]` sets only the height.
    pub fn of_size(fitting: Fitting, [x, y, z]: [f64; 3]) -> Self {
        Self::new(fitting, Bounds { min: [-x / 2.0, 0.0, -z / 2.0], max: [x / 2.0, y, z / 2.0] })
    }

    setters! {
        /// Sets the point at which the asset's bounds meet the box, as a share of the way across
        /// both on each axis: 0 joins their least sides, 0.5 their middles and 1 their greatest.
        with_anchor(anchor: [f64; 3]);
    }

    /// The transform of an asset with these bounds, in the point's space.
    pub(super) fn apply(&self, asset: &Bounds) -> Result<Transform> {
        let anchor =
            |of: &Bounds| from_fn(|axis| of.min[axis] + of.size()[axis] * self.anchor[axis]);
        self.validate()?;
        self.fitting.apply(asset, &self.target, anchor(asset), anchor(&self.target))
    }

    pub(crate) fn validate(&self) -> Result<()> {
        self.target.validate("the box")?;
        match self.anchor.iter().all(|share| (0.0..=1.0).contains(share)) {
            true => Ok(()),
            false => Err(Error::invalid(format!("the anchor {:?} is not 0 to 1", self.anchor))),
        }
    }
}
