//! The chain of choices behind a pick, from which its inherited tags and its weights follow.

use std::collections::BTreeSet;
use std::ops::BitOr;

use super::catalog::Catalog;
use super::pool::WeightedPool;
use super::{Distribution, Entry, Pick};

/// Where a pick's tags come from. Combine sources with `|`.
#[derive(Clone, Copy, Debug)]
pub struct TagSources(u8);

impl TagSources {
    /// The entry that the pick ends on.
    pub const ASSET: Self = Self(1);
    /// Each entry that led the pick into a subcollection.
    pub const HIERARCHY: Self = Self(2);
    /// Each subcollection that the pick entered.
    pub const COLLECTION: Self = Self(4);
    /// The collection that the pick started in.
    pub const ROOT_COLLECTION: Self = Self(8);
    /// The entry that was chosen in that first collection.
    pub const ROOT_ASSET: Self = Self(16);
    /// All five sources.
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

/// The entry that a pick chose in one collection.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    collection: u16,
    pub(super) entry: u16,
    /// The total weight of the entries that it was chosen among.
    total_weight: u64,
    /// The chance of the choice, if that does not follow from the weights.
    chance: Option<f64>,
}

impl Choice {
    #[inline]
    pub(super) fn new(
        collection: u16,
        entry: u16,
        pool: &WeightedPool,
        how: &Distribution,
    ) -> Self {
        let chance = match how {
            Distribution::Weighted | Distribution::Stable => None,
            Distribution::Uniform => Some(1.0 / pool.len() as f64),
            Distribution::Index(_) => Some(1.0),
        };
        Self { collection, entry, total_weight: pool.total_weight, chance }
    }
}

/// A pick, and the choices that led to it.
#[derive(Debug)]
pub struct Trace<'a> {
    pub(super) catalog: &'a Catalog,
    pub(super) pick: Pick,
    /// From the first collection down to the asset; never empty.
    pub(super) choices: Vec<Choice>,
}

impl<'a> Trace<'a> {
    /// The pick.
    pub fn pick(&self) -> Pick {
        self.pick
    }

    /// The tags from these sources.
    pub fn tags(&self, sources: TagSources) -> BTreeSet<&'a str> {
        let mut tags = BTreeSet::new();
        for (depth, choice) in self.choices.iter().enumerate() {
            let (is_root, is_leaf) = (depth == 0, depth + 1 == self.choices.len());
            let source = if is_root { TagSources::ROOT_COLLECTION } else { TagSources::COLLECTION };
            if sources.has(source) {
                tags.extend(self.catalog.collection(choice.collection).tags());
            }
            let source = if is_leaf { TagSources::ASSET } else { TagSources::HIERARCHY };
            if sources.has(source) || is_root && sources.has(TagSources::ROOT_ASSET) {
                tags.extend(self.entry(choice).tags());
            }
        }
        tags
    }

    /// The authored weight of the entry that the pick ends on.
    pub fn weight(&self) -> u64 {
        self.entry(&self.choices[self.choices.len() - 1]).weight
    }

    /// The entry's weight, divided by the total of the entries that it was chosen among.
    pub fn normalized_weight(&self) -> f64 {
        self.share(&self.choices[self.choices.len() - 1])
    }

    /// 1 minus the normalized weight.
    pub fn inverted_weight(&self) -> f64 {
        1.0 - self.normalized_weight()
    }

    /// The chance of the whole chain of choices. A choice by index counts as certain.
    pub fn probability(&self) -> f64 {
        let chance = |choice: &Choice| choice.chance.unwrap_or_else(|| self.share(choice));
        self.choices.iter().map(chance).product()
    }

    fn share(&self, choice: &Choice) -> f64 {
        self.entry(choice).weight as f64 / choice.total_weight as f64
    }

    fn entry(&self, choice: &Choice) -> &'a Entry {
        self.catalog.picked(choice.collection, choice.entry).entry()
    }
}
