//! Picks an entry for each point, following subcollections down to an asset and its variant.

use std::sync::Arc;

use super::catalog::{Catalog, CompiledCollection, CompiledEntry};
use super::pool::WeightedPool;
use super::random::{Purpose, RandomBits};
use super::trace::Choice;
use super::{Distribution, Fit, OnUnknown, Pick, PickSettings, Trace, Transform};
use crate::base::setters::setters;
use crate::base::space::hash::checksum;
use crate::{Error, Result};

/// Something to pick an entry for, such as a spot on the ground or a socket.
#[derive(Clone, Copy, Debug)]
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

    /// A point whose id is a hash of its name.
    pub fn named(name: &str) -> Self {
        Self::new(checksum(name.as_bytes()))
    }

    /// The id that its random choices depend on.
    pub fn id(&self) -> u64 {
        self.id
    }

    setters! {
        /// Sets the index by which [`Distribution::Index`] picks the entry. NaN picks nothing.
        with_index(index: f64) => index = Some(index);
        /// Sets the index by which [`Distribution::Index`] picks the variant.
        with_variant_index(index: f64) => variant_index = Some(index);
        /// Limits the first choice to the entries of one category.
        with_category(category: &'a str) => category = Some(category);
        /// Picks from another collection than the picker's.
        with_collection(collection: &'a str) => collection = Some(collection);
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

    /// Replaces `picks` with the pick of [`Point::new`] for each id. This is the fastest way to
    /// pick for many points.
    pub fn pick_ids(&self, ids: impl IntoIterator<Item = u64>, picks: &mut Vec<Option<Pick>>) {
        let (root, random, ids) = (self.catalog.compiled(self.root), self.random, ids.into_iter());
        picks.clear();
        if root.is_flat && matches!(self.settings.entries, Distribution::Weighted) {
            let (first, sample) = (Pick::new(self.catalog.hash, self.root, 0), root.pool.sampler());
            picks.extend(ids.map(move |id| Some(first.with_entry(sample(random.for_id(id))))));
        } else {
            let pick = |id| self.pick_in(self.root, &root.pool, &Point::new(id), |_| {});
            picks.extend(ids.map(pick));
        }
    }

    /// The pick of a point.
    ///
    /// # Errors
    /// The point's category or collection is unknown, and the settings say [`OnUnknown::Error`].
    pub fn pick(&self, point: &Point) -> Result<Option<Pick>> {
        self.pick_point(point, &mut 0, |_| {})
    }

    /// Replaces `picks` with the pick of each point, and counts the points whose category or
    /// collection is unknown. It fails as [`pick`](Self::pick) does.
    pub fn pick_all<'a>(
        &self,
        points: impl IntoIterator<Item = Point<'a>>,
        picks: &mut Vec<Option<Pick>>,
    ) -> Result<usize> {
        let mut misses = 0;
        picks.clear();
        for point in points {
            picks.push(self.pick_point(&point, &mut misses, |_| {})?);
        }
        Ok(misses)
    }

    /// As [`pick`](Self::pick), with the choices that led to the pick, for its tags and weights.
    pub fn trace(&self, point: &Point) -> Result<Option<Trace<'_>>> {
        let mut choices = Vec::new();
        let pick = self.pick_point(point, &mut 0, |choice| choices.push(choice))?;
        Ok(pick.map(|pick| Trace { catalog: &self.catalog, pick, choices }))
    }

    /// The transform of a point's pick, where the point's own is `at`. The asset is fitted to the
    /// box, if there is one, and then given its entry's random variations.
    ///
    /// # Errors
    /// The pick is from another library, a transform is out of range, or there is a box and the
    /// entry has no bounds, or the box or its anchor makes no sense.
    pub fn place(
        &self,
        pick: Pick,
        point: &Point,
        at: &Transform,
        fit: Option<&Fit>,
    ) -> Result<Transform> {
        let picked = self
            .catalog
            .get(pick)
            .ok_or_else(|| Error::stale("that pick is from another library"))?;
        at.validate()?;
        let varied = at.of_child(&picked.variations().sample_with(self.random.for_id(point.id)));
        let Some(fit) = fit else { return Ok(varied) };
        let fitted = varied.of_child(&picked.fitted(fit)?);
        fitted.validate().map(|()| fitted)
    }

    /// A point's pick, and the entry that it chose in the first collection.
    pub(crate) fn pick_with_root_entry(&self, point: &Point) -> Result<Option<(Pick, u16)>> {
        let mut root_entry = None;
        let pick =
            self.pick_point(point, &mut 0, |choice| _ = root_entry.get_or_insert(choice.entry))?;
        Ok(pick.zip(root_entry))
    }

    /// The trace of what [`pick_with_root_entry`](Self::pick_with_root_entry) gave. The point needs
    /// no indices, but must not name another collection.
    pub(crate) fn retrace(&self, point: &Point, pick: Pick, root_entry: u16) -> Option<Trace<'_>> {
        let (catalog, root) = (&*self.catalog, self.catalog.compiled(self.root));
        let pool = point.category.map_or(Some(&root.pool), |name| root.categories.get(name))?;
        root.entries.get(usize::from(root_entry))?;
        let mut choices = vec![Choice::new(self.root, root_entry, pool, &self.settings.entries)];
        let (random, note) = (self.random.for_id(point.id), |choice| choices.push(choice));
        descend(catalog, self.root, root_entry, &self.settings, random, 0.0, note)?;
        Some(Trace { catalog, pick, choices })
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
        misses: &mut usize,
        on_choice: impl FnMut(Choice),
    ) -> Result<Option<Pick>> {
        let root = point
            .collection
            .map_or(Ok(self.root), |name| self.catalog.find(name).ok_or(("collection", name)));
        let collection = root.unwrap_or(self.root);
        let CompiledCollection { pool: whole, categories, .. } = self.catalog.compiled(collection);
        let pool =
            point.category.map_or(Ok(whole), |name| categories.get(name).ok_or(("category", name)));
        if let Err((what, name)) = root.and(pool) {
            *misses += 1;
            match self.settings.on_unknown {
                OnUnknown::Skip => return Ok(None),
                OnUnknown::Main => {}
                OnUnknown::Error => {
                    let cause = format!("point {}: there is no {what} `{name}`", point.id);
                    return Err(Error::invalid(cause));
                }
            }
        }
        Ok(self.pick_in(collection, pool.unwrap_or(whole), point, on_choice))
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
