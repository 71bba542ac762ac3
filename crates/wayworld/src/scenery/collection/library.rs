//! The entry point to everything that collections can do.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use super::compile::compile;
use super::flatten::flatten;
use super::grammar::export_modules;
use super::types::TypeInfo;
use super::{Collection, Entry, ModuleInfo, Pick, PickSettings, Picked, Picker, Rule, Types};
use crate::{Error, Result};

/// An immutable set of checked collections. Clones share the data, and threads need no locks.
///
/// Each method that takes a collection's name fails if there is no such collection.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "StoredLibrary", into = "StoredLibrary")]
pub struct Library(Arc<Catalog>);

impl Library {
    /// As [`with_types`](Self::with_types), for collections of the built-in types.
    pub fn new(collections: impl IntoIterator<Item = Collection>) -> Result<Self> {
        Self::with_types(collections, Types::default())
    }

    /// Compiles collections, whose order makes no difference.
    ///
    /// # Errors
    /// A name is unknown or used twice; collections form a cycle or nest over 32 deep; there are
    /// over 65,535 collections, entries in one, or variants in an entry; a property has the wrong
    /// type; a collection's weights add up to over 2^63; a number or range makes no sense; or a
    /// type's hooks fail.
    pub fn with_types(
        collections: impl IntoIterator<Item = Collection>,
        types: Types,
    ) -> Result<Self> {
        Ok(Self(Arc::new(compile(collections.into_iter(), types)?)))
    }

    /// A hash of all the collections and types.
    pub fn content_hash(&self) -> u64 {
        self.0.hash
    }

    /// A message for each entry that is never picked, because it is a subcollection with nothing to
    /// pick or because its type has left it out.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The types that collections may have.
    pub fn types(&self) -> &Types {
        &self.0.types
    }

    /// The collections, sorted by name.
    pub fn collections(&self) -> &[Collection] {
        &self.0.collections
    }

    /// The collection of this name.
    pub fn collection(&self, name: &str) -> Result<&Collection> {
        Ok(self.0.collection(self.0.index_of(name)?))
    }

    /// A picker for a collection.
    ///
    /// # Errors
    /// The collection has nothing to pick, or the settings remap an empty range.
    pub fn picker(&self, collection: &str, settings: &PickSettings) -> Result<Picker> {
        Picker::new(self.0.clone(), collection, settings)
    }

    /// The entry and variant that a pick names.
    ///
    /// # Errors
    /// The pick is from another library.
    pub fn get(&self, pick: Pick) -> Result<Picked<'_>> {
        self.0.get(pick).ok_or_else(|| Error::stale("that pick is from another library"))
    }

    /// A pick of the entry and variant at these positions in their lists, whatever their weights.
    /// A subcollection is not entered.
    ///
    /// # Errors
    /// There is no such entry or variant.
    pub fn raw(&self, collection: &str, entry: usize, variant: Option<usize>) -> Result<Pick> {
        let index = self.0.index_of(collection)?;
        let found = self.0.collection(index).entries.get(entry).ok_or_else(|| {
            Error::invalid(format!("collection `{collection}` has no entry at index {entry}"))
        })?;
        if let Some(variant) = variant.filter(|&variant| variant >= found.variants.len()) {
            return Err(Error::invalid(format!("`{}` has no variant {variant}", found.name())));
        }
        Ok(Pick::new(self.0.hash, index, entry as u16).with_variant(variant.map(|v| v as u16)))
    }

    /// A copy of a collection without nesting: it lists every asset and gap that can be picked.
    ///
    /// Each keeps its probability, type, properties, variants, variations and descriptors, and
    /// gains the tags and the topmost category of the entries and subcollections that led to it.
    /// Probabilities are exact if weights that add up to 2^63 can hold them, and else within 2^-50.
    ///
    /// # Errors
    /// The collection has nothing to pick, or there would be over 65,535 entries.
    pub fn flatten(&self, collection: &str) -> Result<Collection> {
        flatten(&self.0, collection)
    }

    /// How many assets [flattening](Self::flatten) a collection gives.
    pub fn count(&self, collection: &str) -> Result<u64> {
        Ok(self.0.compiled(self.0.index_of(collection)?).leaf_count)
    }

    /// Whether a collection or one of its subcollections lists an asset, at any weight.
    pub fn contains(&self, collection: &str, asset: &str) -> Result<bool> {
        Ok(self.entries(collection, true)?.any(|entry| entry.asset_path() == Some(asset)))
    }

    /// The assets and materials that a collection lists, for the game to load. `recursive` adds
    /// those of its subcollections.
    pub fn asset_paths(&self, collection: &str, recursive: bool) -> Result<BTreeSet<&str>> {
        let paths = self.entries(collection, recursive)?.flat_map(|entry| {
            let materials = entry.variants.iter().flat_map(|variant| variant.materials());
            materials.map(|(_, path)| path).chain(entry.asset_path())
        });
        Ok(paths.collect())
    }

    /// The tags of a collection, of its subcollections, and of all their entries.
    pub fn all_tags(&self, collection: &str) -> Result<BTreeSet<&str>> {
        let all = self.0.with_subcollections(self.0.index_of(collection)?).into_iter();
        Ok(all.flat_map(|one| one.entries.iter().flat_map(Entry::tags).chain(one.tags())).collect())
    }

    /// The modules that a [`Rule`] can lay. A subcollection whose entry has a module counts as one
    /// module, with the bounds of all its assets together. Any other adds its own modules.
    ///
    /// # Errors
    /// The collection has nothing to pick, or a module has no length.
    pub fn modules(&self, collection: &str) -> Result<Vec<ModuleInfo>> {
        export_modules(&self.0, collection)
    }

    /// Parses a rule whose symbols are those of a collection's [modules](Self::modules).
    ///
    /// # Errors
    /// As [`modules`](Self::modules), the rule is over 4,096 characters, or it is wrong at the
    /// position that the message gives.
    pub fn rule(&self, collection: &str, rule: &str) -> Result<Rule> {
        Rule::new(self.0.clone(), self.modules(collection)?, rule)
    }

    /// As [`get`](Self::get), for a pick that is known to be from this library.
    pub(crate) fn own(&self, pick: Pick) -> Picked<'_> {
        self.0.get(pick).expect("the pick is from this library")
    }

    /// Every asset that a pick from a collection can end on, once each.
    pub(crate) fn pickable_assets(
        &self,
        collection: &str,
        category: Option<&str>,
    ) -> Result<Vec<Picked<'_>>> {
        Ok(self.0.pickable_assets(self.0.index_of(collection)?, category))
    }

    fn entries(&self, collection: &str, recursive: bool) -> Result<impl Iterator<Item = &Entry>> {
        let root = self.0.index_of(collection)?;
        let collections = match recursive {
            true => self.0.with_subcollections(root),
            false => vec![self.0.collection(root)],
        };
        Ok(collections.into_iter().flat_map(Collection::entries))
    }
}

/// The serde form, which is checked and compiled again when it is read.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Source")]
struct StoredLibrary {
    types: Vec<TypeInfo>,
    collections: Vec<Collection>,
}

impl TryFrom<StoredLibrary> for Library {
    type Error = Error;

    fn try_from(stored: StoredLibrary) -> Result<Self> {
        Self::with_types(stored.collections, Types::restore(&stored.types)?)
    }
}

impl From<Library> for StoredLibrary {
    fn from(library: Library) -> Self {
        Self {
            types: library.types().registered.clone(),
            collections: library.collections().to_vec(),
        }
    }
}
