//! The way down to a pick: its inherited tags and its weights.

use std::collections::BTreeSet;
use std::ops::BitOr;

use super::pool::Pool;
use super::{Distribution, Entry, Library, Pick};

/// Where a pick's tags come from. Combine them with `|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TagSources(u8);

impl TagSources {
    /// Nowhere.
    pub const NONE: Self = Self(0);
    /// The entry that the pick ends on.
    pub const ASSET: Self = Self(1);
    /// Each entry that it passed through on the way.
    pub const HIERARCHY: Self = Self(2);
    /// Each subcollection that it entered.
    pub const COLLECTION: Self = Self(4);
    /// The collection that was asked.
    pub const ROOT_COLLECTION: Self = Self(8);
    /// The entry that was chosen in that collection.
    pub const ROOT_ASSET: Self = Self(16);
    /// All of these.
    pub const ALL: Self = Self(31);

    fn has(self, source: Self) -> bool {
        self.0 & source.0 != 0
    }
}

impl BitOr for TagSources {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// A way to state a pick's weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WeightOutput {
    /// As it was authored.
    Raw,
    /// Divided by the total of the pool that it was picked from.
    Normalized,
    /// One less that.
    NormalizedInverted,
    /// The chance of the whole way down, in which a step by index is certain.
    Probability,
}

/// One choice on the way down.
#[derive(Clone, Copy, Debug)]
pub(super) struct Step {
    collection: u16,
    raw: u16,
    total: u64,
    /// The chance, unless it goes by weight.
    chance: Option<f64>,
}

impl Step {
    #[inline]
    pub(super) fn new(collection: u16, raw: u16, pool: &Pool, how: &Distribution) -> Self {
        let chance = match how {
            Distribution::Weighted | Distribution::Stable => None,
            Distribution::Uniform => Some(1.0 / pool.len() as f64),
            Distribution::Index(_) => Some(1.0),
        };
        Self { collection, raw, total: pool.total, chance }
    }
}

/// A pick, and the choices that led to it.
#[derive(Clone, Debug)]
pub struct Trace<'a> {
    pub(super) library: &'a Library,
    pub(super) pick: Pick,
    /// From the top; never empty.
    pub(super) steps: Vec<Step>,
}

impl<'a> Trace<'a> {
    /// The pick.
    pub fn pick(&self) -> Pick {
        self.pick
    }

    /// The entries that were chosen, from the top down to the asset.
    pub fn entries(&self) -> impl Iterator<Item = &'a Entry> {
        self.steps.iter().map(|step| self.entry(step))
    }

    /// The tags from these sources.
    pub fn tags(&self, sources: TagSources) -> BTreeSet<&'a str> {
        let mut tags = BTreeSet::new();
        for (depth, step) in self.steps.iter().enumerate() {
            let (is_top, is_leaf) = (depth == 0, depth + 1 == self.steps.len());
            if sources.has(if is_top {
                TagSources::ROOT_COLLECTION
            } else {
                TagSources::COLLECTION
            }) {
                tags.extend(self.library.source(step.collection).tags());
            }
            if sources.has(if is_leaf { TagSources::ASSET } else { TagSources::HIERARCHY })
                || is_top && sources.has(TagSources::ROOT_ASSET)
            {
                tags.extend(self.entry(step).tags());
            }
        }
        tags
    }

    /// The weight of the entry that the pick ends on.
    pub fn weight(&self, output: WeightOutput) -> f64 {
        let share = |step: &Step| self.entry(step).weight as f64 / step.total as f64;
        let leaf = &self.steps[self.steps.len() - 1];
        match output {
            WeightOutput::Raw => self.entry(leaf).weight as f64,
            WeightOutput::Normalized => share(leaf),
            WeightOutput::NormalizedInverted => 1.0 - share(leaf),
            WeightOutput::Probability => {
                self.steps.iter().map(|step| step.chance.unwrap_or_else(|| share(step))).product()
            }
        }
    }

    fn entry(&self, step: &Step) -> &'a Entry {
        &self.library.source(step.collection).entries[usize::from(step.raw)]
    }
}
