//! Fitting an asset to a point's box.

use std::array::from_fn;

use super::{Bounds, Transform};
use crate::Result;

/// How an asset is scaled to a box. An axis on which either has no size is left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FitMode {
    /// It keeps its size.
    #[default]
    None,
    /// Each axis is stretched to the box.
    Fill,
    /// Evenly, by the least of the axes' ratios, so that it fits inside.
    Min,
    /// Evenly, by the greatest, so that it covers the box.
    Max,
    /// Evenly, by their mean.
    Average,
}

/// A point on one axis of a box.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchor {
    /// Its low end.
    Min,
    /// Its middle.
    Center,
    /// Its high end.
    Max,
    /// The origin, wherever the box is.
    Pivot,
}

impl Anchor {
    fn on(self, bounds: &Bounds, axis: usize) -> f64 {
        match self {
            Self::Min => bounds.min[axis],
            Self::Center => bounds.center()[axis],
            Self::Max => bounds.max[axis],
            Self::Pivot => 0.0,
        }
    }
}

/// Scales an asset to a box and then justifies it. The default does neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Fitting {
    mode: FitMode,
    anchors: Option<[[Anchor; 3]; 2]>,
}

impl Fitting {
    /// Sets how it is scaled.
    #[must_use]
    pub fn with_mode(self, mode: FitMode) -> Self {
        Self { mode, ..self }
    }

    /// On each axis, moves an anchor of the asset onto an anchor of the box.
    #[must_use]
    pub fn with_anchors(self, asset: [Anchor; 3], target: [Anchor; 3]) -> Self {
        Self { anchors: Some([asset, target]), ..self }
    }

    /// The asset's transform within the point whose box is `target`.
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
        let evenly = |ratio: Option<f64>| [ratio.unwrap_or(1.0); 3];
        let scale = match self.mode {
            FitMode::None => [1.0; 3],
            FitMode::Fill => ratios.map(|ratio| ratio.unwrap_or(1.0)),
            FitMode::Min => evenly(known().reduce(f64::min)),
            FitMode::Max => evenly(known().reduce(f64::max)),
            FitMode::Average => {
                evenly(known().reduce(|a, b| a + b).map(|sum| sum / known().count() as f64))
            }
        };
        let [from, to] = self.anchors.unwrap_or([[Anchor::Pivot; 3]; 2]);
        let shift = from_fn(|i| to[i].on(target, i) - from[i].on(asset, i) * scale[i]);
        Ok(Transform::at(shift).with_scale(scale))
    }
}
