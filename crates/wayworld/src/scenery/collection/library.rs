//! Collections that have been checked and compiled.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::compile::{Compiled, Next, compile, unknown};
use super::validate::{MAX_COUNT, check_collection};
use super::{Collection, Entry, Pick, Types};
use crate::base::space::hash::{checksum, mix};
use crate::{Error, Result};

#[derive(Serialize, Deserialize)]
struct Source {
    types: Types,
    /// In order of name.
    collections: Vec<Collection>,
}

struct Inner {
    source: Source,
    names: BTreeMap<String, u16>,
    compiled: Vec<Compiled>,
    hash: u64,
    warnings: Vec<String>,
}

/// An immutable set of collections. A clone shares it.
#[derive(Clone)]
pub struct Library(Arc<Inner>);

impl Library {
    /// Compiles collections of the built-in types.
    ///
    /// # Errors
    /// As [`with_types`](Self::with_types).
    pub fn new(collections: impl IntoIterator<Item = Collection>) -> Result<Self> {
        Self::with_types(collections, Types::default())
    }

    /// Compiles collections, whose order makes no difference.
    ///
    /// # Errors
    /// A name is unknown or used twice; collections form a cycle or nest over 32 deep; there are
    /// over 65,535 collections, entries in one, or variants in an entry; a property has the wrong
    /// type; or a number or range makes no sense.
    pub fn with_types(
        collections: impl IntoIterator<Item = Collection>,
        types: Types,
    ) -> Result<Self> {
        let mut collections = Vec::from_iter(collections.into_iter().take(MAX_COUNT + 1));
        if collections.len() > MAX_COUNT {
            return Err(Error::limit(format!("there are over {MAX_COUNT} collections")));
        }
        collections.iter_mut().try_for_each(|collection| check_collection(collection, &types))?;
        collections.sort_by(|a, b| a.name.cmp(&b.name));
        if let Some([_, twin]) = collections.array_windows().find(|[a, b]| a.name == b.name) {
            return Err(Error::invalid("another has the same name").within(twin.subject()));
        }
        let names = collections
            .iter()
            .map(|collection| collection.name.clone())
            .zip(0..=u16::MAX)
            .collect();
        let (compiled, warnings) = compile(&collections, &names)?;
        let hashes = collections.iter().map(content_hash);
        let hash = hashes.fold(content_hash(&types), |sum, hash| mix(sum ^ hash));
        let source = Source { types, collections };
        Ok(Self(Arc::new(Inner { source, names, compiled, hash, warnings })))
    }

    /// A hash of everything in it.
    pub fn content_hash(&self) -> u64 {
        self.0.hash
    }

    /// The branches that were left out because they have nothing to pick.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The registry of types.
    pub fn types(&self) -> &Types {
        &self.0.source.types
    }

    /// The collections, in order of name.
    pub fn collections(&self) -> &[Collection] {
        &self.0.source.collections
    }

    /// The collection of this name.
    ///
    /// # Errors
    /// There is none, as with every call that names one.
    pub fn collection(&self, name: &str) -> Result<&Collection> {
        Ok(self.source(self.index(name)?))
    }

    /// The categories that a pick from a collection can ask for, in order.
    ///
    /// # Errors
    /// There is no such collection.
    pub fn categories(&self, collection: &str) -> Result<impl Iterator<Item = &str>> {
        Ok(self.compiled(self.index(collection)?).categories.keys().map(String::as_str))
    }

    /// An entry by its raw index, whatever its weight, and without entering a subcollection.
    ///
    /// # Errors
    /// There is no such collection, entry or variant.
    pub fn raw(&self, collection: &str, entry: usize, variant: Option<usize>) -> Result<Pick> {
        let index = self.index(collection)?;
        let found = self.source(index).entries.get(entry).ok_or_else(|| {
            Error::invalid(format!("collection `{collection}` has no entry at index {entry}"))
        })?;
        if let Some(variant) = variant.filter(|&variant| variant >= found.variants.len()) {
            return Err(Error::invalid(format!("`{}` has no variant {variant}", found.name())));
        }
        Ok(Pick::new(self, index, entry as u16).with_variant(variant.map(|v| v as u16)))
    }

    /// How many entries [flattening](Self::flatten) a collection gives, gaps aside.
    ///
    /// # Errors
    /// There is no such collection.
    pub fn count(&self, collection: &str) -> Result<u64> {
        Ok(self.compiled(self.index(collection)?).leaves)
    }

    /// Whether a collection, or one beneath it, lists an asset at any weight.
    ///
    /// # Errors
    /// There is no such collection.
    pub fn contains(&self, collection: &str, asset: &str) -> Result<bool> {
        Ok(self.entries_under(collection, true)?.any(|entry| entry.asset_path() == Some(asset)))
    }

    /// The assets and materials that a collection lists, for the host to load.
    ///
    /// # Errors
    /// There is no such collection.
    pub fn asset_paths(&self, collection: &str, recursive: bool) -> Result<BTreeSet<&str>> {
        let paths = self.entries_under(collection, recursive)?.flat_map(|entry| {
            let materials = entry.variants.iter().flat_map(|variant| variant.materials());
            materials.map(|(_, path)| path).chain(entry.asset_path())
        });
        Ok(paths.collect())
    }

    /// The tags of a collection, and of every entry and collection beneath it.
    ///
    /// # Errors
    /// There is no such collection.
    pub fn all_tags(&self, collection: &str) -> Result<BTreeSet<&str>> {
        let under = self.under(self.index(collection)?).into_iter().map(|at| self.source(at));
        Ok(under
            .flat_map(|set| set.entries.iter().flat_map(Entry::tags).chain(set.tags()))
            .collect())
    }

    /// Every asset that a pick from a collection can end on, once each.
    pub(crate) fn assets_under(&self, collection: &str) -> Result<Vec<Pick>> {
        Ok(self.assets_from(self.index(collection)?))
    }

    pub(super) fn assets_from(&self, root: u16) -> Vec<Pick> {
        let (mut assets, mut seen, mut open) = (Vec::new(), BTreeSet::new(), vec![root]);
        while let Some(index) = open.pop() {
            let compiled = self.compiled(index);
            for raw in compiled.main.members() {
                match compiled.next[usize::from(raw)] {
                    Next::Collection(child) => open.extend(seen.insert(child).then_some(child)),
                    Next::Asset | Next::Variants(_) => assets.push(Pick::new(self, index, raw)),
                    Next::Gap => {}
                }
            }
        }
        assets
    }

    fn entries_under(&self, name: &str, recursive: bool) -> Result<impl Iterator<Item = &Entry>> {
        let root = self.index(name)?;
        let collections = if recursive { self.under(root) } else { [root].into() };
        Ok(collections.into_iter().flat_map(|index| &self.source(index).entries))
    }

    /// A collection and all beneath it.
    fn under(&self, root: u16) -> BTreeSet<u16> {
        let (mut seen, mut open) = (BTreeSet::from([root]), vec![root]);
        while let Some(index) = open.pop() {
            for next in &self.compiled(index).next {
                if let Next::Collection(child) = *next {
                    open.extend(seen.insert(child).then_some(child));
                }
            }
        }
        seen
    }

    pub(super) fn find(&self, name: &str) -> Option<u16> {
        self.0.names.get(name).copied()
    }

    pub(super) fn index(&self, name: &str) -> Result<u16> {
        self.find(name).ok_or_else(|| unknown(name, &self.0.names))
    }

    /// A collection that has something to pick.
    pub(super) fn root(&self, name: &str) -> Result<u16> {
        let index = self.index(name)?;
        if self.compiled(index).main.total == 0 {
            let cause = "it has nothing to pick: no entry with a weight above 0 leads to an asset";
            return Err(Error::invalid(cause).within(self.source(index).subject()));
        }
        Ok(index)
    }

    pub(super) fn source(&self, index: u16) -> &Collection {
        &self.0.source.collections[usize::from(index)]
    }

    #[inline]
    pub(super) fn compiled(&self, index: u16) -> &Compiled {
        &self.0.compiled[usize::from(index)]
    }
}

pub(crate) fn content_hash(value: &impl Serialize) -> u64 {
    checksum(&serde_json::to_vec(value).expect("every key is text or a number"))
}

impl Serialize for Library {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.source.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Library {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Source { types, collections } = Source::deserialize(deserializer)?;
        Self::with_types(collections, types).map_err(serde::de::Error::custom)
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Library").field(&self.0.names.keys()).finish()
    }
}
