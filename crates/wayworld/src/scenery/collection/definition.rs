//! A collection, as it is authored.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::value::DescriptorKind;
use super::{Entry, Value, Values, Variations};
use crate::base::setters::setters;

/// A named list of entries, and the defaults that they share.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Collection {
    pub(super) name: String,
    pub(super) type_name: String,
    pub(super) entries: Vec<Entry>,
    pub(super) tags: BTreeSet<String>,
    pub(super) properties: Values,
    pub(super) variations: Variations,
    pub(super) overrule_variations: bool,
    pub(super) descriptors: BTreeMap<DescriptorKind, Values>,
    pub(super) overrule_descriptors: bool,
    #[serde(skip)]
    pub(super) source: Option<String>,
}

impl Collection {
    /// A collection of meshes with no entries yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            type_name: "mesh".into(),
            entries: Vec::new(),
            tags: BTreeSet::new(),
            properties: Values::new(),
            variations: Variations::default(),
            overrule_variations: false,
            descriptors: BTreeMap::new(),
            overrule_descriptors: false,
            source: None,
        }
    }

    setters! {
        /// Sets the collection's [type](super::Types).
        with_type(name: impl Into<String>) => type_name = name.into();
        /// Sets the variations of entries that have none of their own.
        with_variations(variations: Variations);
        /// Makes the collection's variations apply even to entries that have their own.
        with_overrule_variations(overrule_variations: bool);
        /// Makes the collection's descriptors apply even to entries that have their own.
        with_overrule_descriptors(overrule_descriptors: bool);
        /// Says where the collection was authored, for error messages.
        with_source(source: impl Into<String>) => source = Some(source.into());
    }

    /// Adds an entry.
    #[must_use]
    pub fn with_entry(self, entry: Entry) -> Self {
        self.with_entries([entry])
    }

    /// Adds entries.
    #[must_use]
    pub fn with_entries(mut self, entries: impl IntoIterator<Item = Entry>) -> Self {
        self.entries.extend(entries);
        self
    }

    /// Adds a tag.
    #[must_use]
    pub fn with_tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.insert(tag.into());
        self
    }

    /// Declares a property, which entries may override with a value of the default's type.
    #[must_use]
    pub fn with_property(mut self, name: impl Into<String>, default: impl Into<Value>) -> Self {
        self.properties.insert(name.into(), default.into());
        self
    }

    /// Sets how meshes with no descriptor of their own are drawn in batches. A descriptor is a
    /// table of render settings, such as shadows and cull distances, which Wayworld passes on
    /// unread.
    #[must_use]
    pub fn with_instanced_descriptor(mut self, descriptor: Values) -> Self {
        self.descriptors.insert(DescriptorKind::Instanced, descriptor);
        self
    }

    /// Sets the default [descriptor](Self::with_instanced_descriptor) for meshes that are drawn
    /// singly rather than in batches.
    #[must_use]
    pub fn with_single_descriptor(mut self, descriptor: Values) -> Self {
        self.descriptors.insert(DescriptorKind::Single, descriptor);
        self
    }

    /// The collection's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The entries as they were listed, including those of weight 0.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// The collection's own tags, sorted.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().map(String::as_str)
    }

    /// Names the collection in a message.
    pub(super) fn describe(&self) -> String {
        self.describe_at(self.source.as_deref(), "")
    }

    /// Names one of the entries in a message.
    pub(super) fn describe_entry(&self, index: usize) -> String {
        let source = self.entries[index].source.as_deref().or(self.source.as_deref());
        self.describe_at(source, &format!("entry {} of ", index + 1))
    }

    fn describe_at(&self, source: Option<&str>, part: &str) -> String {
        let source = source.map(|source| format!("{source}: ")).unwrap_or_default();
        format!("{source}{part}collection `{}`", self.name)
    }
}
