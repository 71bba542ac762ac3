//! The data behind a [`Library`](super::Library), which its pickers and rules share.

use std::collections::BTreeSet;
use std::fmt;

use serde::Serialize;

use super::compile::{CompiledCollection, CompiledEntry, compile, find, index_of};
use super::validate::{MAX_COUNT, check_collection};
use super::{Collection, Pick, Picked, Types};
use crate::base::space::hash::{checksum, mix};
use crate::{Error, Result};

/// Checked collections and their tables for picking. A collection's index is its position here.
pub(super) struct Catalog {
    pub types: Types,
    /// Sorted by name.
    pub collections: Vec<Collection>,
    compiled: Vec<CompiledCollection>,
    pub hash: u64,
    pub warnings: Vec<String>,
}

impl Catalog {
    pub(super) fn new(collections: impl Iterator<Item = Collection>, types: Types) -> Result<Self> {
        let mut collections = Vec::from_iter(collections.take(MAX_COUNT + 1));
        if collections.len() > MAX_COUNT {
            return Err(Error::limit(format!("there are over {MAX_COUNT} collections")));
        }
        collections.iter_mut().try_for_each(|collection| check_collection(collection, &types))?;
        collections.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some([_, second]) = collections.array_windows().find(|[a, b]| a.name == b.name) {
            return Err(Error::invalid("another has the same name").within(second.describe()));
        }
        let mut warnings = Vec::new();
        let compiled = compile(&collections, &mut warnings)?;
        let hashes = collections.iter().map(content_hash);
        let hash = hashes.fold(content_hash(&types), |sum, hash| mix(sum ^ hash));
        Ok(Self { types, collections, compiled, hash, warnings })
    }

    pub(super) fn find(&self, name: &str) -> Option<u16> {
        find(&self.collections, name)
    }

    pub(super) fn index_of(&self, name: &str) -> Result<u16> {
        index_of(&self.collections, name)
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

    /// Every asset that a pick from a collection can end on, once each.
    pub(super) fn pickable_assets(&self, root: u16) -> Vec<Picked<'_>> {
        let (mut assets, mut seen, mut open) = (Vec::new(), BTreeSet::new(), vec![root]);
        while let Some(index) = open.pop() {
            let compiled = self.compiled(index);
            for entry in compiled.pool.indices() {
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

/// A hash of a value's JSON. Saves hold such hashes, so fields must keep their names and order.
pub(crate) fn content_hash(value: &impl Serialize) -> u64 {
    checksum(&serde_json::to_vec(value).expect("every key is text or a number"))
}
