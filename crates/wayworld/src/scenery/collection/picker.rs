//! Picks for points.

use super::compile::Next;
use super::draw::{Draw, Purpose};
use super::pool::Pool;
use super::trace::Step;
use super::{Distribution, Library, OnUnknown, Pick, PickSettings, Trace};
use crate::{Error, Result};

/// What a pick is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point<'a> {
    id: u64,
    index: Option<f64>,
    variant_index: Option<f64>,
    category: Option<&'a str>,
    collection: Option<&'a str>,
}

impl<'a> Point<'a> {
    /// A point whose random draws depend on `id`, which is also its index unless one is set.
    pub fn new(id: u64) -> Self {
        Self { id, index: None, variant_index: None, category: None, collection: None }
    }

    /// Sets the index that picks its entry. One that is not finite picks nothing.
    #[must_use]
    pub fn with_index(self, index: f64) -> Self {
        Self { index: Some(index), ..self }
    }

    /// Sets the index that picks its variant.
    #[must_use]
    pub fn with_variant_index(self, index: f64) -> Self {
        Self { variant_index: Some(index), ..self }
    }

    /// Makes it pick within a category of the top collection.
    #[must_use]
    pub fn with_category(self, category: &'a str) -> Self {
        Self { category: Some(category), ..self }
    }

    /// Makes it pick from another collection than the picker's.
    #[must_use]
    pub fn with_collection(self, collection: &'a str) -> Self {
        Self { collection: Some(collection), ..self }
    }
}

/// How many points of a batch named something that does not exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Misses {
    /// Those with an unknown category.
    pub categories: usize,
    /// Those with an unknown collection.
    pub collections: usize,
}

/// Picks from a collection, on any number of threads at once. A gap picks `None`.
#[derive(Clone, Debug)]
pub struct Picker {
    library: Library,
    root: u16,
    settings: PickSettings,
    stream: Draw,
}

impl Library {
    /// A picker for a collection.
    ///
    /// # Errors
    /// There is no such collection, it has nothing to pick, or a range to remap is empty.
    pub fn picker(&self, collection: &str, settings: &PickSettings) -> Result<Picker> {
        settings.entries.validate()?;
        settings.variants.validate()?;
        let (root, stream) = (self.root(collection)?, Draw::seed(settings.seed));
        Ok(Picker { library: self.clone(), root, settings: *settings, stream })
    }

    /// Goes on by weight from an entry that has been chosen, down to an asset and its variant.
    pub(super) fn descend(&self, collection: u16, raw: u16, draw: Draw) -> Option<Pick> {
        let settings = PickSettings::default();
        self.follow((collection, raw), &settings, draw, 0.0, &mut |_| {})
    }

    #[inline]
    fn follow(
        &self,
        (mut collection, mut raw): (u16, u16),
        settings: &PickSettings,
        draw: Draw,
        variant_index: f64,
        visit: &mut impl FnMut(Step),
    ) -> Option<Pick> {
        let mut depth = 0;
        let variant = loop {
            match &self.compiled(collection).next[usize::from(raw)] {
                Next::Gap => return None,
                Next::Asset => break None,
                Next::Variants(pool) => {
                    break pool.pick(
                        &settings.variants,
                        draw.of(Purpose::Variant, 0),
                        variant_index,
                    );
                }
                &Next::Collection(child) => {
                    let (pool, how) = (&self.compiled(child).main, settings.entries.beneath());
                    depth += 1;
                    (collection, raw) =
                        (child, pool.pick(how, draw.of(Purpose::Child, depth), 0.0)?);
                    visit(Step::new(collection, raw, pool, how));
                }
            }
        };
        Some(Pick::new(self, collection, raw).with_variant(variant))
    }
}

impl Picker {
    /// The library that it picks from.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// The pick of the point that has only this id.
    pub fn pick_id(&self, id: u64) -> Option<Pick> {
        let pool = &self.library.compiled(self.root).main;
        self.walk(self.root, pool, &Point::new(id), |_| {})
    }

    /// Replaces `picks` with the pick of each id. This is the fastest way to make many.
    pub fn pick_ids(&self, ids: impl IntoIterator<Item = u64>, picks: &mut Vec<Option<Pick>>) {
        let (compiled, stream) = (self.library.compiled(self.root), self.stream);
        picks.clear();
        if compiled.is_flat && self.settings.entries == Distribution::Weighted {
            let first = Pick::new(&self.library, self.root, 0);
            let weighted = compiled.main.sampler();
            picks.extend(
                ids.into_iter().map(move |id| Some(first.in_entry(weighted(stream.at(id))))),
            );
        } else {
            picks.extend(ids.into_iter().map(|id| self.pick_id(id)));
        }
    }

    /// The pick of a point.
    ///
    /// # Errors
    /// Its category or collection is unknown, and the settings make that an error.
    pub fn pick(&self, point: &Point) -> Result<Option<Pick>> {
        let start = self.start(point, &mut Misses::default())?;
        Ok(start.and_then(|(root, pool)| self.walk(root, pool, point, |_| {})))
    }

    /// Replaces `picks` with the pick of each point.
    ///
    /// # Errors
    /// As [`pick`](Self::pick).
    pub fn pick_all<'a>(
        &self,
        points: impl IntoIterator<Item = Point<'a>>,
        picks: &mut Vec<Option<Pick>>,
    ) -> Result<Misses> {
        let mut misses = Misses::default();
        picks.clear();
        for point in points {
            let start = self.start(&point, &mut misses)?;
            picks.push(start.and_then(|(root, pool)| self.walk(root, pool, &point, |_| {})));
        }
        Ok(misses)
    }

    /// The pick of a point with the way down to it, which tags and weights depend on.
    ///
    /// # Errors
    /// As [`pick`](Self::pick).
    pub fn trace(&self, point: &Point) -> Result<Option<Trace<'_>>> {
        let (start, mut steps) = (self.start(point, &mut Misses::default())?, Vec::new());
        let pick =
            start.and_then(|(root, pool)| self.walk(root, pool, point, |step| steps.push(step)));
        Ok(pick.map(|pick| Trace { library: &self.library, pick, steps }))
    }

    fn start(&self, point: &Point, misses: &mut Misses) -> Result<Option<(u16, &Pool)>> {
        let falls_back = |what: &str, name: &str, count: &mut usize| {
            *count += 1;
            match self.settings.on_unknown {
                OnUnknown::Error => {
                    Err(Error::invalid(format!("point {}: there is no {what} `{name}`", point.id)))
                }
                other => Ok(other == OnUnknown::Main),
            }
        };
        let root = match point.collection.map(|name| (name, self.library.find(name))) {
            Some((_, Some(root))) => root,
            Some((name, None)) if !falls_back("collection", name, &mut misses.collections)? => {
                return Ok(None);
            }
            _ => self.root,
        };
        let compiled = self.library.compiled(root);
        Ok(match point.category.map(|name| (name, compiled.categories.get(name))) {
            Some((_, Some(pool))) => Some((root, pool)),
            Some((name, None)) if !falls_back("category", name, &mut misses.categories)? => None,
            _ => Some((root, &compiled.main)),
        })
    }

    #[inline]
    fn walk(
        &self,
        root: u16,
        pool: &Pool,
        point: &Point,
        mut visit: impl FnMut(Step),
    ) -> Option<Pick> {
        let (draw, how) = (self.stream.at(point.id), &self.settings.entries);
        let [index, variant] =
            [point.index, point.variant_index].map(|i| i.unwrap_or(point.id as f64));
        let raw = pool.pick(how, draw, index)?;
        visit(Step::new(root, raw, pool, how));
        self.library.follow((root, raw), &self.settings, draw, variant, &mut visit)
    }
}
