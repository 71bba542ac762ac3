//! Scales and aligns an asset so that it fits a box.

use std::array::from_fn;

use super::{Bounds, Transform};
use crate::Result;

/// How an asset is scaled to a box. An axis on which the asset or the box is flat is ignored.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum FitMode {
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

/// A point on one axis of a box.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Anchor {
    /// The low end.
    Min,
    /// The middle.
    Center,
    /// The high end.
    Max,
    /// The origin, wherever the box is.
    Pivot,
}

impl Anchor {
    fn coordinate(self, bounds: &Bounds, axis: usize) -> f64 {
        match self {
            Self::Min => bounds.min[axis],
            Self::Center => bounds.center()[axis],
            Self::Max => bounds.max[axis],
            Self::Pivot => 0.0,
        }
    }
}

/// Scales an asset to a box and then aligns it. The default does neither.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Fitting {
    mode: FitMode,
    asset_anchors: [Anchor; 3],
    target_anchors: [Anchor; 3],
}

impl Default for Fitting {
    fn default() -> Self {
        let pivots = [Anchor::Pivot; 3];
        Self { mode: FitMode::None, asset_anchors: pivots, target_anchors: pivots }
    }
}

impl Fitting {
    /// Sets how the asset is scaled.
    pub fn with_mode(self, mode: FitMode) -> Self {
        Self { mode, ..self }
    }

    /// On each axis, moves an anchor of the asset onto an anchor of the box.
    pub fn with_anchors(self, asset: [Anchor; 3], target: [Anchor; 3]) -> Self {
        Self { asset_anchors: asset, target_anchors: target, ..self }
    }

    /// The transform that fits an asset of these bounds to `target`, in the space of `target`.
    ///
    /// # Errors
    /// A box is not finite, or is inside out.
    pub fn apply(&self, asset: &Bounds, target: &Bounds) -> Result<Transform> {
        asset.validate("the asset's bounds")?;
        target.validate("the point's box")?;
        let ratios: [_; 3] = from_fn(|axis| {
            Some(target.size()[axis] / asset.size()[axis]).filter(|ratio| ratio.is_normal())
        });
        let known = || ratios.into_iter().flatten();
        let uniform = |ratio: Option<f64>| [ratio.unwrap_or(1.0); 3];
        let scale = match self.mode {
            FitMode::None => [1.0; 3],
            FitMode::Fill => ratios.map(|ratio| ratio.unwrap_or(1.0)),
            FitMode::Min => uniform(known().reduce(f64::min)),
            FitMode::Max => uniform(known().reduce(f64::max)),
            FitMode::Average => {
                uniform(known().reduce(|a, b| a + b).map(|sum| sum / known().count() as f64))
            }
        };
        let shift = from_fn(|axis| {
            let from = self.asset_anchors[axis].coordinate(asset, axis) * scale[axis];
            self.target_anchors[axis].coordinate(target, axis) - from
        });
        Ok(Transform::at(shift).with_scale(scale))
    }
}
