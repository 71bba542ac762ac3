//! Picks an entry for each point, following subcollections down to an asset and its variant.

use std::sync::Arc;

use super::catalog::Catalog;
use super::compile::CompiledEntry;
use super::pool::WeightedPool;
use super::random::{Purpose, RandomBits};
use super::trace::Choice;
use super::{Distribution, OnUnknown, Pick, PickSettings, Trace};
use crate::{Error, Result};

/// Something to pick an entry for, such as a spot on the ground or a socket.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Point<'a> {
    id: u64,
    index: Option<f64>,
    variant_index: Option<f64>,
    category: Option<&'a str>,
    collection: Option<&'a str>,
}

impl<'a> Point<'a> {
    /// A point whose random choices depend on `id`. The id is also its index, unless one is set.
    pub fn new(id: u64) -> Self {
        Self { id, index: None, variant_index: None, category: None, collection: None }
    }

    /// Sets the index by which [`Distribution::Index`] picks the entry. NaN picks nothing.
    pub fn with_index(self, index: f64) -> Self {
        Self { index: Some(index), ..self }
    }

    /// Sets the index by which [`Distribution::Index`] picks the variant.
    pub fn with_variant_index(self, index: f64) -> Self {
        Self { variant_index: Some(index), ..self }
    }

    /// Limits the first choice to the entries of one category.
    pub fn with_category(self, category: &'a str) -> Self {
        Self { category: Some(category), ..self }
    }

    /// Picks from another collection than the picker's.
    pub fn with_collection(self, collection: &'a str) -> Self {
        Self { collection: Some(collection), ..self }
    }
}

/// How many points of a batch named something that does not exist.
#[derive(Debug)]
#[non_exhaustive]
pub struct Misses {
    /// Points with an unknown category.
    pub categories: usize,
    /// Points with an unknown collection.
    pub collections: usize,
}

impl Misses {
    fn none() -> Self {
        Self { categories: 0, collections: 0 }
    }
}

/// Picks from a collection, on any number of threads at once. A gap is picked as `None`.
#[derive(Clone, Debug)]
pub struct Picker {
    catalog: Arc<Catalog>,
    root: u16,
    settings: PickSettings,
    random: RandomBits,
}

impl Picker {
    pub(super) fn new(catalog: Arc<Catalog>, name: &str, settings: &PickSettings) -> Result<Self> {
        settings.entries.validate()?;
        settings.variants.validate()?;
        let root = catalog.index_of_pickable(name)?;
        Ok(Self { catalog, root, settings: *settings, random: RandomBits::new(settings.seed) })
    }

    /// Replaces `picks` with the pick of [`Point::new`] for each id. It is the fastest way.
    pub fn pick_ids(&self, ids: impl IntoIterator<Item = u64>, picks: &mut Vec<Option<Pick>>) {
        let (root, random, ids) = (self.catalog.compiled(self.root), self.random, ids.into_iter());
        picks.clear();
        if root.is_flat && matches!(self.settings.entries, Distribution::Weighted) {
            let (first, sample) = (Pick::new(self.catalog.hash, self.root, 0), root.pool.sampler());
            picks.extend(ids.map(move |id| Some(first.with_entry(sample(random.for_id(id))))));
        } else {
            picks
                .extend(ids.map(|id| self.pick_in(self.root, &root.pool, &Point::new(id), |_| {})));
        }
    }

    /// The pick of a point.
    ///
    /// # Errors
    /// The point's category or collection is unknown, and the settings say [`OnUnknown::Error`].
    pub fn pick(&self, point: &Point) -> Result<Option<Pick>> {
        self.pick_point(point, &mut Misses::none(), |_| {})
    }

    /// Replaces `picks` with the pick of each point. It fails as [`pick`](Self::pick) does.
    pub fn pick_all<'a>(
        &self,
        points: impl IntoIterator<Item = Point<'a>>,
        picks: &mut Vec<Option<Pick>>,
    ) -> Result<Misses> {
        let mut misses = Misses::none();
        picks.clear();
        for point in points {
            picks.push(self.pick_point(&point, &mut misses, |_| {})?);
        }
        Ok(misses)
    }

    /// As [`pick`](Self::pick), with the choices that led to the pick, for its tags and weights.
    pub fn trace(&self, point: &Point) -> Result<Option<Trace<'_>>> {
        let mut choices = Vec::new();
        let pick = self.pick_point(point, &mut Misses::none(), |choice| choices.push(choice))?;
        Ok(pick.map(|pick| Trace { catalog: &self.catalog, pick, choices }))
    }

    /// Whether any entry of the picker's collection that can be picked is in this category.
    pub(crate) fn has_category(&self, category: &str) -> bool {
        self.catalog.compiled(self.root).categories.contains_key(category)
    }

    /// Finds the collection and category that a point names, and picks there.
    #[inline]
    fn pick_point(
        &self,
        point: &Point,
        misses: &mut Misses,
        on_choice: impl FnMut(Choice),
    ) -> Result<Option<Pick>> {
        let skips_unknown = |what: &str, name: &str, count: &mut usize| {
            *count += 1;
            match self.settings.on_unknown {
                OnUnknown::Skip => Ok(true),
                OnUnknown::Main => Ok(false),
                OnUnknown::Error => {
                    Err(Error::invalid(format!("point {}: there is no {what} `{name}`", point.id)))
                }
            }
        };
        let root = match point.collection.map(|name| (name, self.catalog.find(name))) {
            Some((_, Some(root))) => root,
            Some((name, None)) if skips_unknown("collection", name, &mut misses.collections)? => {
                return Ok(None);
            }
            _ => self.root,
        };
        let compiled = self.catalog.compiled(root);
        let pool = match point.category.map(|name| (name, compiled.categories.get(name))) {
            Some((_, Some(pool))) => pool,
            Some((name, None)) if skips_unknown("category", name, &mut misses.categories)? => {
                return Ok(None);
            }
            _ => &compiled.pool,
        };
        Ok(self.pick_in(root, pool, point, on_choice))
    }

    #[inline]
    fn pick_in(
        &self,
        collection: u16,
        pool: &WeightedPool,
        point: &Point,
        mut on_choice: impl FnMut(Choice),
    ) -> Option<Pick> {
        let (random, how) = (self.random.for_id(point.id), &self.settings.entries);
        let entry = pool.pick(how, random, point.index.unwrap_or(point.id as f64))?;
        on_choice(Choice::new(collection, entry, pool, how));
        let variant_index = point.variant_index.unwrap_or(point.id as f64);
        descend(&self.catalog, collection, entry, &self.settings, random, variant_index, on_choice)
    }
}

/// Goes on from a chosen entry, through any subcollections, to an asset and its variant.
#[inline]
pub(super) fn descend(
    catalog: &Catalog,
    mut collection: u16,
    mut entry: u16,
    settings: &PickSettings,
    random: RandomBits,
    variant_index: f64,
    mut on_choice: impl FnMut(Choice),
) -> Option<Pick> {
    let mut depth = 0;
    let variant = loop {
        match &catalog.compiled(collection).entries[usize::from(entry)] {
            CompiledEntry::Gap => return None,
            CompiledEntry::Asset => break None,
            CompiledEntry::Variants(pool) => {
                let random = random.for_purpose(Purpose::Variant, 0);
                break pool.pick(&settings.variants, random, variant_index);
            }
            &CompiledEntry::Collection(child) => {
                let (pool, how) = (&catalog.compiled(child).pool, settings.entries.when_nested());
                depth += 1;
                collection = child;
                entry = pool.pick(how, random.for_purpose(Purpose::Subcollection, depth), 0.0)?;
                on_choice(Choice::new(collection, entry, pool, how));
            }
        }
    };
    Some(Pick::new(catalog.hash, collection, entry).with_variant(variant))
}
