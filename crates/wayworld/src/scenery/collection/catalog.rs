//! The data behind a [`Library`](super::Library), which its pickers and rules share.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::pool::WeightedPool;
use super::{Collection, Pick, Picked, Types};
use crate::{Error, Result};

/// What picking an entry leads to.
#[derive(Clone, Debug)]
pub(super) enum CompiledEntry {
    Asset,
    /// An asset, and a second pick among its variants.
    Variants(Box<WeightedPool>),
    Collection(u16),
    Gap,
}

impl CompiledEntry {
    /// The index of the subcollection that the entry leads to, if any.
    pub(super) fn child(&self) -> Option<u16> {
        if let Self::Collection(child) = *self { Some(child) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct CompiledCollection {
    /// All the entries that can be picked.
    pub pool: WeightedPool,
    pub categories: BTreeMap<String, WeightedPool>,
    /// One for each authored entry, in the same order.
    pub entries: Vec<CompiledEntry>,
    /// How many different chains of entries end on an asset. It saturates at `u64::MAX`.
    pub leaf_count: u64,
    /// Whether the pool holds only assets without variants, which batches pick faster.
    pub is_flat: bool,
    /// The length of the longest chain of collections from this one, or 0 until it is compiled.
    pub depth: usize,
}

/// Checked collections and their tables for picking. A collection's index is its position here.
pub(super) struct Catalog {
    pub types: Types,
    /// Sorted by name.
    pub collections: Vec<Collection>,
    pub compiled: Vec<CompiledCollection>,
    pub hash: u64,
    pub warnings: Vec<String>,
}

impl Catalog {
    pub(super) fn find(&self, name: &str) -> Option<u16> {
        self.collections.binary_search_by_key(&name, Collection::name).ok().map(|at| at as u16)
    }

    /// As [`find`](Self::find), with an error that lists the first few names.
    pub(super) fn index_of(&self, name: &str) -> Result<u16> {
        const SHOWN: usize = 12;
        self.find(name).ok_or_else(|| {
            let shown = self.collections.iter().take(SHOWN).map(Collection::name);
            let known = Vec::from_iter(shown.chain(self.collections.get(SHOWN).map(|_| "…")));
            let known = if known.is_empty() { "none".into() } else { known.join(", ") };
            Error::invalid(format!("there is no collection `{name}`; there are: {known}"))
        })
    }

    /// As [`index_of`](Self::index_of), but refuses a collection that has nothing to pick.
    pub(super) fn index_of_pickable(&self, name: &str) -> Result<u16> {
        let index = self.index_of(name)?;
        if self.compiled(index).pool.total_weight == 0 {
            let cause = "it has nothing to pick: no entry with a weight above 0 leads to an asset";
            return Err(Error::invalid(cause).within(self.collection(index).describe()));
        }
        Ok(index)
    }

    pub(super) fn collection(&self, index: u16) -> &Collection {
        &self.collections[usize::from(index)]
    }

    #[inline]
    pub(super) fn compiled(&self, index: u16) -> &CompiledCollection {
        &self.compiled[usize::from(index)]
    }

    /// `None` if the pick is from another library.
    pub(super) fn get(&self, pick: Pick) -> Option<Picked<'_>> {
        let host = self.collections.get(usize::from(pick.collection()))?;
        let entry = host.entries.get(pick.entry_index())?;
        let variant = match pick.variant_index() {
            Some(index) => Some(entry.variants.get(index)?),
            None => None,
        };
        pick.is_from(self.hash).then_some(Picked { types: &self.types, host, entry, variant })
    }

    /// An entry, by indices that must be in range.
    pub(super) fn picked(&self, collection: u16, entry: u16) -> Picked<'_> {
        let host = self.collection(collection);
        Picked { types: &self.types, host, entry: &host.entries[usize::from(entry)], variant: None }
    }

    /// Every asset that a pick from a collection, or from one of its categories, can end on, once
    /// each.
    pub(super) fn pickable_assets(&self, root: u16, category: Option<&str>) -> Vec<Picked<'_>> {
        let (mut assets, mut seen, mut open) = (Vec::new(), BTreeSet::new(), vec![root]);
        while let Some(index) = open.pop() {
            let compiled = self.compiled(index);
            let category =
                category.filter(|_| index == root).and_then(|it| compiled.categories.get(it));
            for entry in category.unwrap_or(&compiled.pool).indices() {
                match compiled.entries[usize::from(entry)] {
                    CompiledEntry::Gap => {}
                    CompiledEntry::Collection(child) if seen.insert(child) => open.push(child),
                    CompiledEntry::Collection(_) => {}
                    _ => assets.push(self.picked(index, entry)),
                }
            }
        }
        assets
    }

    /// A collection and all its subcollections, whatever their weights, once each.
    pub(super) fn with_subcollections(&self, root: u16) -> Vec<&Collection> {
        let (mut seen, mut open) = (BTreeSet::from([root]), vec![root]);
        while let Some(index) = open.pop() {
            let children = self.compiled(index).entries.iter().filter_map(CompiledEntry::child);
            open.extend(children.filter(|&child| seen.insert(child)));
        }
        seen.into_iter().map(|index| self.collection(index)).collect()
    }
}

impl fmt::Debug for Catalog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.collections.iter().map(Collection::name)).finish()
    }
}
