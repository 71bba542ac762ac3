//! The settings of a picker: its seed, and how it chooses among entries.

use serde::{Deserialize, Serialize};

use super::check_numbers;
use crate::base::setters::setters;
use crate::{Error, Result};

/// How one of a collection's entries, or one of an entry's variants, is chosen.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Distribution {
    /// With a probability of weight / total, in constant time. Adding an entry changes most picks.
    #[default]
    Weighted,
    /// Equally among those whose weight is not 0, at every level.
    Uniform,
    /// By weight, such that adding an entry changes only the picks that it wins. It goes by
    /// entries' names, and takes time in proportion to their number.
    Stable,
    /// By the [point's index](super::Point::with_index), and by weight in subcollections.
    Index(IndexMode),
}

/// What an index before the first entry or past the last picks.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum IndexSafety {
    /// Nothing.
    #[default]
    Ignore,
    /// The nearer end.
    Clamp,
    /// The index wraps around: 0 1 2 0 1 2.
    Tile,
    /// The index bounces back, as in ping-pong: 0 1 2 1 0 1.
    Wrap,
}

/// How a remapped index becomes a whole number.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Rounding {
    /// Down. The ends of the range fall on the first and last entries, as with `Round` and `Ceil`.
    Floor,
    /// To the nearest.
    Round,
    /// Up.
    Ceil,
    /// Each entry gets an equal part of the range.
    Buckets,
}

/// How a point's index selects an entry. By default it counts the entries as they are listed.
/// Those that are never picked don't count.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct IndexMode {
    pub(super) by_weight: bool,
    reversed: bool,
    safety: IndexSafety,
    remap: Option<Remap>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct Remap {
    min: f64,
    max: f64,
    rounding: Rounding,
}

impl IndexMode {
    setters! {
        /// Counts the lightest entry first, and equal weights as they are listed.
        with_by_weight(by_weight: bool);
        /// Counts from the other end: from the last entry, or from the heaviest.
        with_reversed(reversed: bool);
        /// Sets what an index before the first entry or past the last picks.
        with_safety(safety: IndexSafety);
        /// Spreads the indices from `min` to `max` over all the entries. Without this, an index is
        /// rounded down and used as it is.
        with_remap(min: f64, max: f64, rounding: Rounding)
            => remap = Some(Remap { min, max, rounding });
    }

    /// Unless the mode has a remap, cuts a range into equal buckets. The range is only a guess, so
    /// an index beyond it takes the nearer end rather than nothing. `None` if there is no range.
    pub(crate) fn or_buckets(self, range: Option<[f64; 2]>) -> Option<Self> {
        let safety =
            if let IndexSafety::Ignore = self.safety { IndexSafety::Clamp } else { self.safety };
        match self.remap {
            Some(_) => Some(self),
            None => range
                .map(|[min, max]| self.with_safety(safety).with_remap(min, max, Rounding::Buckets)),
        }
    }

    /// The position that an index selects among `count` entries, if any.
    pub(super) fn position(&self, index: f64, count: usize) -> Option<usize> {
        let last = count.checked_sub(1)? as i64;
        let whole = match self.remap {
            None => index.floor(),
            Some(Remap { min, max, rounding }) => {
                let scaled_to = |steps: i64| (index - min) * steps as f64 / (max - min);
                match rounding {
                    Rounding::Floor => scaled_to(last).floor(),
                    Rounding::Round => scaled_to(last).round(),
                    Rounding::Ceil => scaled_to(last).ceil(),
                    Rounding::Buckets if index == max => last as f64,
                    Rounding::Buckets => scaled_to(last + 1).floor(),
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
        Some(if self.reversed { last - position } else { position } as usize)
    }
}

impl Distribution {
    pub(crate) fn validate(&self) -> Result<()> {
        let Self::Index(IndexMode { remap: Some(Remap { min, max, .. }), .. }) = *self else {
            return Ok(());
        };
        check_numbers("the range to remap", &[min, max])?;
        if min >= max {
            return Err(Error::invalid(format!("the range to remap, {min} to {max}, is empty")));
        }
        Ok(())
    }

    /// The distribution that applies in subcollections.
    pub(super) fn when_nested(&self) -> &Self {
        if let Self::Index(_) = self { &Self::Weighted } else { self }
    }
}

/// What a point gets if its category or collection does not exist.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum OnUnknown {
    /// Nothing. This is the default.
    #[default]
    Skip,
    /// The pick that the point would get without the unknown name.
    Main,
    /// An error.
    Error,
}

/// The settings of a [`Picker`](super::Picker).
#[derive(Clone, Copy, Debug, Default)]
pub struct PickSettings {
    pub(super) seed: u64,
    pub(super) entries: Distribution,
    pub(super) variants: Distribution,
    pub(super) on_unknown: OnUnknown,
}

impl PickSettings {
    setters! {
        /// Sets the seed.
        with_seed(seed: u64);
        /// Sets how entries are picked.
        with_distribution(entries: Distribution);
        /// Sets how an entry's variants are picked.
        with_variant_distribution(variants: Distribution);
        /// Sets what a point gets if its category or collection does not exist.
        with_on_unknown(on_unknown: OnUnknown);
    }
}
