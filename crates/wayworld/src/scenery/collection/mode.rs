//! How picks are made.

use serde::{Deserialize, Serialize};

use super::check_numbers;
use crate::{Error, Result};

/// How one member of a pool is chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Distribution {
    /// With a probability of weight / total, in constant time.
    #[default]
    Weighted,
    /// Equally among those whose weight is not 0, at every level.
    Uniform,
    /// By weight, such that adding an entry changes only the picks that it wins. It goes by
    /// entries' names, and takes time in proportion to their number.
    Stable,
    /// By the point's index at the top level, and by weight below it.
    Index(IndexMode),
}

/// The order that an index counts in. Entries that are never picked don't count.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IndexOrder {
    /// As they are listed.
    #[default]
    Authored,
    /// From the last.
    Reversed,
    /// By weight, and equal weights as they are listed.
    LightestFirst,
    /// The exact reverse of that.
    HeaviestFirst,
}

/// What an index outside the pool picks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IndexSafety {
    /// Nothing.
    #[default]
    Ignore,
    /// The nearer end.
    Clamp,
    /// It starts again: 0 1 2 0 1 2.
    Tile,
    /// It turns back: 0 1 2 1 0 1.
    #[serde(alias = "yoyo")]
    Wrap,
}

/// How a remapped index becomes whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rounding {
    /// Down, with the range's ends on the first and last members.
    Floor,
    /// To the nearest, likewise.
    Round,
    /// Up, likewise.
    Ceil,
    /// Each member gets an equal part of the range.
    Buckets,
}

/// How a point's index names a member.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct IndexMode {
    pub(super) order: IndexOrder,
    safety: IndexSafety,
    remap: Option<([f64; 2], Rounding)>,
}

impl IndexMode {
    /// Sets the order.
    #[must_use]
    pub fn with_order(self, order: IndexOrder) -> Self {
        Self { order, ..self }
    }

    /// Sets what an index outside the pool picks.
    #[must_use]
    pub fn with_safety(self, safety: IndexSafety) -> Self {
        Self { safety, ..self }
    }

    /// Spreads indices from `min` to `max` over the pool. Otherwise they are rounded down.
    #[must_use]
    pub fn with_remap(self, min: f64, max: f64, rounding: Rounding) -> Self {
        Self { remap: Some(([min, max], rounding)), ..self }
    }

    pub(super) fn position(&self, index: f64, count: usize) -> Option<usize> {
        let last = count.checked_sub(1)? as i64;
        let whole = match self.remap {
            None => index.floor(),
            Some(([min, max], rounding)) => {
                let over = |steps: i64| (index - min) * steps as f64 / (max - min);
                match rounding {
                    Rounding::Floor => over(last).floor(),
                    Rounding::Round => over(last).round(),
                    Rounding::Ceil => over(last).ceil(),
                    Rounding::Buckets if index == max => last as f64,
                    Rounding::Buckets => over(last + 1).floor(),
                }
            }
        };
        let index = whole.is_finite().then_some(whole as i64)?;
        let position = match self.safety {
            IndexSafety::Ignore => (0..=last).contains(&index).then_some(index)?,
            IndexSafety::Clamp => index.clamp(0, last),
            IndexSafety::Tile => index.rem_euclid(last + 1),
            IndexSafety::Wrap => last - (index.rem_euclid((2 * last).max(1)) - last).abs(),
        };
        Some(position as usize)
    }
}

impl Distribution {
    pub(crate) fn validate(&self) -> Result<()> {
        let Self::Index(IndexMode { remap: Some(([min, max], _)), .. }) = *self else {
            return Ok(());
        };
        check_numbers("the range to remap", &[min, max])?;
        match min < max {
            true => Ok(()),
            false => Err(Error::invalid(format!("the range to remap, {min} to {max}, is empty"))),
        }
    }

    /// How the pick goes on in a subcollection.
    pub(super) fn beneath(&self) -> &Self {
        if let Self::Index(_) = self { &Self::Weighted } else { self }
    }
}

/// What a point gets whose category or collection does not exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnUnknown {
    /// Nothing.
    #[default]
    Skip,
    /// A pick from the main pool, or from the picker's own collection.
    Main,
    /// An error.
    Error,
}

/// The settings of a [`Picker`](super::Picker).
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PickSettings {
    pub(super) seed: u64,
    pub(super) entries: Distribution,
    pub(super) variants: Distribution,
    pub(super) on_unknown: OnUnknown,
}

impl PickSettings {
    /// Sets the seed.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Sets how entries are picked.
    #[must_use]
    pub fn with_distribution(self, entries: Distribution) -> Self {
        Self { entries, ..self }
    }

    /// Sets how an entry's variants are picked.
    #[must_use]
    pub fn with_variant_distribution(self, variants: Distribution) -> Self {
        Self { variants, ..self }
    }

    /// Sets what a point gets whose category or collection does not exist.
    #[must_use]
    pub fn with_on_unknown(self, on_unknown: OnUnknown) -> Self {
        Self { on_unknown, ..self }
    }
}
