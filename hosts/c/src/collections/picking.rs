//! How entries are chosen, and how their assets are fitted.

use wayworld::collection::{Bounds, Distribution, Fit, Fitting, IndexMode, IndexSafety, Rounding};

use crate::boundary::*;
use crate::space::{WwBounds, WwVector};

/// How one of a collection's entries, or one of an entry's variants, is chosen.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwDistribution {
    /// By weight, in constant time.
    Weighted,
    /// Equally, at each level.
    Uniform,
    /// By weight, such that adding an entry changes only the picks that it wins.
    Stable,
    /// By the point's index, and by weight in subcollections.
    Index,
}

/// What an index before the first entry or past the last picks.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwIndexSafety {
    /// Nothing.
    Ignore,
    /// The nearer end.
    Clamp,
    /// The count starts again: 0 1 2 0 1 2.
    Tile,
    /// The count turns back: 0 1 2 1 0 1.
    Wrap,
}

/// How an index in a range becomes a whole number.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwRounding {
    /// Each entry gets an equal part of the range.
    Buckets,
    /// Down. The ends of the range fall on the first and last entries, as with the next two.
    Floor,
    /// To the nearest.
    Round,
    /// Up.
    Ceil,
}

/// How an asset is scaled to a box. An axis on which either is flat is left out.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwFitting {
    /// Evenly, to fit inside the box.
    Min,
    /// Evenly, to cover it.
    Max,
    /// Evenly, by the mean of the axes.
    Average,
    /// Each axis to the box.
    Fill,
    /// Not at all.
    None,
}
codes!(WwDistribution::Index, WwIndexSafety::Wrap, WwRounding::Ceil, WwFitting::None);

/// How entries or variants are chosen. All but the distribution is for picks by an index.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwPicking {
    pub size: u32,
    /// By weight by default.
    pub distribution: MaybeUninit<WwDistribution>,
    /// The least of the indices to spread over all entries. With 0 to 0, an index counts entries.
    pub min_index: f64,
    /// The greatest.
    pub max_index: f64,
    /// How that range is cut up: into equal buckets by default.
    pub rounding: MaybeUninit<WwRounding>,
    /// What an index beyond the entries picks: nothing by default.
    pub safety: MaybeUninit<WwIndexSafety>,
    /// Whether the lightest entry is counted first.
    pub by_weight: bool,
    /// Whether they are counted from the other end.
    pub reversed: bool,
}
zero_by_default!(WwPicking);

impl WwPicking {
    pub(super) fn index_mode(self) -> Result<IndexMode> {
        let safety = match code(self.safety)? {
            WwIndexSafety::Ignore => IndexSafety::Ignore,
            WwIndexSafety::Clamp => IndexSafety::Clamp,
            WwIndexSafety::Tile => IndexSafety::Tile,
            WwIndexSafety::Wrap => IndexSafety::Wrap,
        };
        let rounding = match code(self.rounding)? {
            WwRounding::Buckets => Rounding::Buckets,
            WwRounding::Floor => Rounding::Floor,
            WwRounding::Round => Rounding::Round,
            WwRounding::Ceil => Rounding::Ceil,
        };
        Ok(IndexMode::default()
            .with_by_weight(self.by_weight)
            .with_reversed(self.reversed)
            .with_safety(safety)
            .unless_zero([self.min_index, self.max_index], |mode, [min, max]| {
                mode.with_remap(min, max, rounding)
            }))
    }

    pub(super) fn to_distribution(self) -> Result<Distribution> {
        Ok(match code(self.distribution)? {
            WwDistribution::Weighted => Distribution::Weighted,
            WwDistribution::Uniform => Distribution::Uniform,
            WwDistribution::Stable => Distribution::Stable,
            WwDistribution::Index => Distribution::Index(self.index_mode()?),
        })
    }
}

/// A box in a point's own space, and how an asset's bounds are fitted to it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwFit {
    pub size: u32,
    /// Inside the box by default.
    pub fitting: MaybeUninit<WwFitting>,
    /// The box.
    pub bounds: WwBounds,
    /// Where the two meet, from 0 to 1 across both: by default the middle of the floor.
    pub anchor: WwVector,
}

impl Default for WwFit {
    fn default() -> Self {
        let (fitting, anchor) = (MaybeUninit::new(WwFitting::Min), [0.5, 0.0, 0.5].into());
        Self { size: size_of::<Self>() as u32, fitting, bounds: WwBounds::default(), anchor }
    }
}

impl WwFit {
    pub(super) fn to_fit(self) -> Result<Fit> {
        let fitting = match code(self.fitting)? {
            WwFitting::Min => Fitting::Min,
            WwFitting::Max => Fitting::Max,
            WwFitting::Average => Fitting::Average,
            WwFitting::Fill => Fitting::Fill,
            WwFitting::None => Fitting::None,
        };
        let target = Bounds { min: self.bounds.min.into(), max: self.bounds.max.into() };
        Ok(Fit::new(fitting, target).with_anchor(self.anchor.into()))
    }
}

/// Gives a `WwPicking` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_picking_init(defaults: *mut WwPicking, size: usize) {
    init(defaults, size);
}

/// Gives a `WwFit` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_fit_init(defaults: *mut WwFit, size: usize) {
    init(defaults, size);
}
