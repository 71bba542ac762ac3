//! How a layer of the TOML file picks and fits its assets. The comments on the fields are the
//! descriptions of the JSON Schema.

use schemars::JsonSchema;
use serde::Deserialize;
use wayworld::Result;
use wayworld::collection::{self, Bounds, Distribution, Fitting, IndexMode};
use wayworld::scatter::IndexSource;

use super::index_options::{Order, Outside, Round, index_mode};
use super::masks::Mask;
use super::source::SourceFile;
use super::values::{Pair, Triple};
use crate::input::invalid;

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Picking {
    Weighted,
    Uniform,
    /// By weight, such that a new entry changes only the picks that it wins.
    Stable,
}

impl From<Picking> for Distribution {
    fn from(picking: Picking) -> Self {
        match picking {
            Picking::Weighted => Self::Weighted,
            Picking::Uniform => Self::Uniform,
            Picking::Stable => Self::Stable,
        }
    }
}

/// Picks by a number that is measured at each point. Has `by` or `mask`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Index {
    by: Option<Measure>,
    /// A field whose value is the index.
    mask: Option<Mask>,
    /// The values that are spread over the entries. The default is the layer's `height` or `slope`,
    /// 0 to 90 degrees, 0 to 1 for an image, or 0.2 to 0.8 for noise.
    range: Option<Pair>,
    /// How `range` is cut up. The default is `buckets`, which are of equal size.
    round: Option<Round>,
    /// How the entries are counted. The default is `listed`.
    order: Option<Order>,
    /// What a value beyond `range` picks. The default is `clamp`.
    outside: Option<Outside>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Measure {
    Height,
    Slope,
}

impl Index {
    pub(super) fn read(&self, file: &SourceFile) -> Result<(IndexSource, IndexMode)> {
        let source = match (self.by, &self.mask) {
            (Some(Measure::Height), None) => IndexSource::Height,
            (Some(Measure::Slope), None) => IndexSource::Slope,
            (None, Some(mask)) if mask.ramp.is_none() => IndexSource::Mask(mask.read(file)?),
            (None, Some(_)) => {
                return Err(invalid("an index has a `range`, and its mask no `ramp`"));
            }
            _ => return Err(invalid("an index has just one of `by` and `mask`")),
        };
        if self.range.is_none() && (self.round.is_some() || self.outside.is_some()) {
            return Err(invalid("an index with `round` or `outside` needs a `range`"));
        }
        let range = self.range.map(|range| range.0);
        Ok((source, index_mode(range, self.round, self.order, self.outside)))
    }
}

/// A box at each point, which the asset is scaled to. Has `size`, or `min` and `max`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Fit {
    /// The point is in the middle of this box's floor. A side of 0 is left out of the scaling.
    size: Option<Triple>,
    /// The box's least corner, measured from the point.
    min: Option<Triple>,
    /// Its greatest corner.
    max: Option<Triple>,
    /// The default is `min`.
    mode: Option<FitMode>,
    /// Where the asset meets the box, from 0 to 1 across both. The default is [0.5, 0, 0.5].
    anchor: Option<Triple>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FitMode {
    /// Only moves the asset.
    None,
    /// Stretches each axis to the box.
    Fill,
    /// Scales evenly, to fit inside the box.
    Min,
    /// Scales evenly, to cover the box.
    Max,
    /// Scales evenly, by the mean of the axes.
    Average,
}

impl Fit {
    pub(super) fn read(&self) -> Result<collection::Fit> {
        let fitting = match self.mode {
            Some(FitMode::None) => Fitting::None,
            Some(FitMode::Fill) => Fitting::Fill,
            None | Some(FitMode::Min) => Fitting::Min,
            Some(FitMode::Max) => Fitting::Max,
            Some(FitMode::Average) => Fitting::Average,
        };
        let fit = match (self.size, self.min, self.max) {
            (Some(size), None, None) => collection::Fit::of_size(fitting, size.0),
            (None, Some(min), Some(max)) => {
                collection::Fit::new(fitting, Bounds { min: min.0, max: max.0 })
            }
            _ => return Err(invalid("a fit has `size`, or `min` and `max`")),
        };
        Ok(self.anchor.map_or(fit, |anchor| fit.with_anchor(anchor.0)))
    }
}
