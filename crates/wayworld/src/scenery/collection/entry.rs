//! An entry of a collection, as it is authored.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::value::DescriptorKind;
use super::{Bounds, Footprint, Module, Socket, Value, Values, Variations};
use crate::base::setters::{getters, setters};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename = "Target", rename_all = "snake_case")]
pub(super) enum EntryTarget {
    Asset(String),
    Collection(String),
    Empty,
}

/// A second pick within an entry: a set of materials for a mesh, or one point of a data asset.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[must_use]
pub struct Variant {
    pub(super) weight: u64,
    pub(super) materials: BTreeMap<u32, String>,
}

impl Variant {
    /// A variant that overrides no material yet. With a weight of 0 it is never picked.
    pub fn new(weight: u64) -> Self {
        Self { weight, materials: BTreeMap::new() }
    }

    /// Overrides the material of one more slot.
    pub fn with_material(mut self, slot: u32, path: impl Into<String>) -> Self {
        self.materials.insert(slot, path.into());
        self
    }

    /// Each slot that the variant overrides, with the material's path.
    pub fn materials(&self) -> impl Iterator<Item = (u32, &str)> {
        self.materials.iter().map(|(&slot, path)| (slot, path.as_str()))
    }
}

/// An asset, another collection or a gap, with its weight.
///
/// An entry of weight 0 is never picked, and changes no other pick.
/// [`Library::raw`](super::Library::raw) still reaches it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub(super) target: EntryTarget,
    pub(super) weight: u64,
    pub(super) name: Option<String>,
    pub(super) category: Option<String>,
    pub(super) tags: BTreeSet<String>,
    pub(super) properties: Values,
    pub(super) variations: Option<Variations>,
    pub(super) descriptors: BTreeMap<DescriptorKind, Values>,
    pub(super) variants: Vec<Variant>,
    pub(super) module: Option<Module>,
    pub(super) bounds: Option<Bounds>,
    pub(super) sockets: Vec<Socket>,
    pub(super) footprint: Option<Footprint>,
    pub(super) only_colliding: bool,
    pub(super) include_children: bool,
    /// Set by flattening: the type of the collection that the entry came from. Such an entry takes
    /// neither type nor properties from the collection that now lists it.
    #[serde(rename = "own_type")]
    pub(super) flattened_type: Option<String>,
    #[serde(skip)]
    pub(super) source: Option<String>,
}

impl Entry {
    /// An asset, by the path that the game loads it from.
    pub fn asset(path: impl Into<String>) -> Self {
        Self { target: EntryTarget::Asset(path.into()), ..Self::empty() }
    }

    /// A subcollection: a point that picks this entry picks again in the named collection.
    pub fn collection(name: impl Into<String>) -> Self {
        Self { target: EntryTarget::Collection(name.into()), ..Self::empty() }
    }

    /// A gap: a point that picks it gets nothing.
    pub fn empty() -> Self {
        Self {
            target: EntryTarget::Empty,
            weight: 1,
            name: None,
            category: None,
            tags: BTreeSet::new(),
            properties: Values::new(),
            variations: None,
            descriptors: BTreeMap::new(),
            variants: Vec::new(),
            module: None,
            bounds: None,
            sockets: Vec::new(),
            footprint: None,
            only_colliding: false,
            include_children: true,
            flattened_type: None,
            source: None,
        }
    }

    setters! {
        /// Makes the entry an asset with this path, as a type may when it stages the entry.
        with_asset(path: impl Into<String>) => target = EntryTarget::Asset(path.into());
        /// Sets the entry's share of the picks. The default is 1. With 0 it is never picked.
        with_weight(weight: u64);
        /// Sets the name that [stable picks](super::Distribution::Stable) go by, so that the asset
        /// can be swapped without changing which points pick the entry.
        with_name(name: impl Into<String>) => name = Some(name.into());
        /// Puts the entry in a category. Points that name no category can still pick it.
        with_category(category: impl Into<String>) => category = Some(category.into());
        /// Gives the entry variations of its own, in place of its collection's.
        with_variations(variations: Variations) => variations = Some(variations);
        /// Makes the entry a module, which [rules](super::Rule) name by its symbol.
        with_module(module: Module) => module = Some(module);
        /// Sets the asset's bounds.
        with_bounds(bounds: Bounds) => bounds = Some(bounds);
        /// Makes the entry's instances obstacles, which routes go around.
        with_footprint(footprint: Footprint) => footprint = Some(footprint);
        /// Sets whether only an actor's collision nodes count when an importer measures its bounds.
        with_only_colliding(only_colliding: bool);
        /// Sets whether an actor's child nodes count when an importer measures its bounds.
        /// By default they do.
        with_include_children(include_children: bool);
        /// Says where the entry was authored, such as `forest.toml: line 12`, for error messages.
        with_source(source: impl Into<String>) => source = Some(source.into());
    }

    /// Adds a tag.
    #[must_use]
    pub fn with_tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.insert(tag.into());
        self
    }

    /// Overrides a property that the entry's collection declares.
    #[must_use]
    pub fn with_property(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.properties.insert(name.into(), value.into());
        self
    }

    /// Gives a mesh its own [descriptor](super::Collection::with_instanced_descriptor) for drawing
    /// in batches, in place of its collection's.
    #[must_use]
    pub fn with_instanced_descriptor(mut self, descriptor: Values) -> Self {
        self.descriptors.insert(DescriptorKind::Instanced, descriptor);
        self
    }

    /// Gives a mesh its own descriptor for being drawn singly, in place of its collection's.
    #[must_use]
    pub fn with_single_descriptor(mut self, descriptor: Values) -> Self {
        self.descriptors.insert(DescriptorKind::Single, descriptor);
        self
    }

    /// Adds a variant: materials for a mesh, or the weight of a data asset's next point.
    #[must_use]
    pub fn with_variant(mut self, variant: Variant) -> Self {
        self.variants.push(variant);
        self
    }

    /// Adds a socket.
    #[must_use]
    pub fn with_socket(mut self, socket: Socket) -> Self {
        self.sockets.push(socket);
        self
    }

    /// The asset's path, unless the entry is a subcollection or a gap.
    pub(crate) fn asset_path(&self) -> Option<&str> {
        if let EntryTarget::Asset(path) = &self.target { Some(path) } else { None }
    }

    /// The entry's name: by default the asset's path or the subcollection's name.
    pub fn name(&self) -> &str {
        match (&self.name, &self.target) {
            (Some(name), _) | (_, EntryTarget::Asset(name) | EntryTarget::Collection(name)) => name,
            (None, EntryTarget::Empty) => "",
        }
    }

    getters! {
        /// The entry's share of the picks.
        weight() -> u64;
        /// The asset's bounds, if they are known.
        bounds() -> Option<Bounds>;
        /// The ground that an instance blocks, if any.
        footprint() -> Option<Footprint>;
    }

    /// The entry's category.
    pub fn category(&self) -> Option<&str> {
        self.category.as_deref()
    }

    /// The entry's own tags, sorted. A [`Trace`](super::Trace) also has the inherited ones.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().map(String::as_str)
    }

    /// The entry's variants, including those of weight 0.
    pub fn variants(&self) -> &[Variant] {
        &self.variants
    }

    /// The asset's sockets.
    pub fn sockets(&self) -> &[Socket] {
        &self.sockets
    }
}
