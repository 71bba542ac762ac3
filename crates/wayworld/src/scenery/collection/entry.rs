//! An entry of a collection, as it is authored.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Bounds, DescriptorKind, Footprint, Module, Socket, Value, Values, Variations};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Target {
    Asset(String),
    Collection(String),
    #[default]
    Empty,
}

/// A second pick within an entry: a set of materials for a mesh, or one point of a data asset.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    pub(super) weight: u64,
    pub(super) materials: BTreeMap<u32, String>,
}

impl Variant {
    /// A variant that overrides no material.
    pub fn new(weight: u64) -> Self {
        Self { weight, materials: BTreeMap::new() }
    }

    /// Overrides the material of one more slot.
    #[must_use]
    pub fn with_material(mut self, slot: u32, path: impl Into<String>) -> Self {
        self.materials.insert(slot, path.into());
        self
    }

    /// Its share of the entry's picks; 0 is never.
    pub fn weight(&self) -> u64 {
        self.weight
    }

    /// Each slot that it overrides, with the material's path.
    pub fn materials(&self) -> impl Iterator<Item = (u32, &str)> {
        self.materials.iter().map(|(&slot, path)| (slot, path.as_str()))
    }
}

/// An asset, another collection or a gap, with its weight.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    pub(super) target: Target,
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
    /// The type of a flattened entry, which takes nothing from the collection that now holds it.
    pub(super) own_type: Option<String>,
    #[serde(skip)]
    pub(super) source: Option<String>,
}

impl Entry {
    /// An asset, by the path that the host loads it from.
    pub fn asset(path: impl Into<String>) -> Self {
        Self { target: Target::Asset(path.into()), ..Self::empty() }
    }

    /// Another collection of the library, from which the pick goes on.
    pub fn collection(name: impl Into<String>) -> Self {
        Self { target: Target::Collection(name.into()), ..Self::empty() }
    }

    /// A gap: a point that picks it gets nothing.
    pub fn empty() -> Self {
        Self {
            target: Target::Empty,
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
            own_type: None,
            source: None,
        }
    }

    /// Sets its share of the picks. The default is 1, and 0 is never.
    #[must_use]
    pub fn with_weight(self, weight: u64) -> Self {
        Self { weight, ..self }
    }

    /// Sets the name that [stable picks](super::Distribution::Stable) go by, so that the asset
    /// can be swapped without moving any.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Puts it in a category, as well as in the main pool.
    #[must_use]
    pub fn with_category(self, category: impl Into<String>) -> Self {
        Self { category: Some(category.into()), ..self }
    }

    /// Adds a tag.
    #[must_use]
    pub fn with_tag(mut self, tag: impl Into<String>) -> Self {
        self.tags.insert(tag.into());
        self
    }

    /// Overrides a property that its collection declares.
    #[must_use]
    pub fn with_property(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        self.properties.insert(name.into(), value.into());
        self
    }

    /// Gives it variations of its own, in place of its collection's.
    #[must_use]
    pub fn with_variations(self, variations: Variations) -> Self {
        Self { variations: Some(variations), ..self }
    }

    /// Gives a mesh a descriptor of its own, in place of its collection's.
    #[must_use]
    pub fn with_descriptor(mut self, kind: DescriptorKind, descriptor: Values) -> Self {
        self.descriptors.insert(kind, descriptor);
        self
    }

    /// Adds a variant: materials for a mesh, or the weight of a data asset's next point.
    #[must_use]
    pub fn with_variant(mut self, variant: Variant) -> Self {
        self.variants.push(variant);
        self
    }

    /// Makes it a module, which [rules](super::Rule) name by its symbol.
    #[must_use]
    pub fn with_module(self, module: Module) -> Self {
        Self { module: Some(module), ..self }
    }

    /// Sets the asset's bounds.
    #[must_use]
    pub fn with_bounds(self, bounds: Bounds) -> Self {
        Self { bounds: Some(bounds), ..self }
    }

    /// Adds a socket.
    #[must_use]
    pub fn with_socket(mut self, socket: Socket) -> Self {
        self.sockets.push(socket);
        self
    }

    /// Makes its instances close this much ground to routes.
    #[must_use]
    pub fn with_footprint(self, footprint: Footprint) -> Self {
        Self { footprint: Some(footprint), ..self }
    }

    /// Sets whether only an actor's collision nodes count for its bounds. The default is no.
    #[must_use]
    pub fn with_only_colliding(self, only_colliding: bool) -> Self {
        Self { only_colliding, ..self }
    }

    /// Sets whether an actor's children count for its bounds. The default is yes.
    #[must_use]
    pub fn with_include_children(self, include_children: bool) -> Self {
        Self { include_children, ..self }
    }

    /// Says where it was authored, such as `forest.toml: line 12`, for messages alone.
    #[must_use]
    pub fn with_source(self, source: impl Into<String>) -> Self {
        Self { source: Some(source.into()), ..self }
    }

    /// The asset's path, if it is an asset.
    pub fn asset_path(&self) -> Option<&str> {
        if let Target::Asset(path) = &self.target { Some(path) } else { None }
    }

    /// The collection that it leads to, if it does.
    pub fn subcollection(&self) -> Option<&str> {
        if let Target::Collection(name) = &self.target { Some(name) } else { None }
    }

    /// Its name: by default the asset's path or the collection's name.
    pub fn name(&self) -> &str {
        self.name.as_deref().or(self.asset_path()).or(self.subcollection()).unwrap_or_default()
    }

    /// Its share of the picks.
    pub fn weight(&self) -> u64 {
        self.weight
    }

    /// Its category.
    pub fn category(&self) -> Option<&str> {
        self.category.as_deref()
    }

    /// Its own tags, in order.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().map(String::as_str)
    }

    /// Its variants, with those of weight 0.
    pub fn variants(&self) -> &[Variant] {
        &self.variants
    }

    /// The asset's bounds, if they are known.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bounds
    }

    /// The asset's sockets.
    pub fn sockets(&self) -> &[Socket] {
        &self.sockets
    }

    /// The ground that it closes to routes.
    pub fn footprint(&self) -> Option<Footprint> {
        self.footprint
    }

    /// Whether only an actor's collision nodes count for its bounds.
    pub fn is_only_colliding(&self) -> bool {
        self.only_colliding
    }

    /// Whether an actor's children count for its bounds.
    pub fn includes_children(&self) -> bool {
        self.include_children
    }
}
