//! The shape of the TOML file. Its comments are the descriptions of the JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use wayworld::Result;

use super::layers::Layer;
use super::source::SourceFile;
use super::values::{At, Exactly, Name, Pair, Triple, Weight};
use crate::input::invalid;

/// Wayworld's collections of assets, and the layers that scatter them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "Wayworld collections")]
pub(super) struct Document {
    /// Types of your own, parents first.
    #[serde(default)]
    pub types: Vec<At<Type>>,
    /// The collections, by name.
    #[serde(default)]
    pub collections: BTreeMap<Name, At<Collection>>,
    /// What is placed on the terrain.
    #[serde(default)]
    pub layers: Vec<At<Layer>>,
}

impl Document {
    pub(super) fn parse(file: &SourceFile) -> Result<Self> {
        let document: Self = toml::from_str(file.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            let cause = format!("{:.400}, in `{}`", error.message(), file.excerpt(offset));
            invalid(cause).within(file.location(offset))
        })?;
        if document.collections.is_empty() {
            return Err(invalid("it has no [collections.NAME] table").within(file.path.display()));
        }
        Ok(document)
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Type {
    pub name: String,
    /// What a tool shows.
    pub label: Option<String>,
    /// `base` (the default), `mesh`, `actor`, `data` or an earlier type.
    pub parent: Option<String>,
}

pub(super) type Values = BTreeMap<String, Value>;

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false, a number, text or a list of numbers")]
pub(super) enum Value {
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Vector(Vec<f64>),
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Collection {
    /// `mesh` (the default), `actor`, `data` or a type of your own.
    pub r#type: Option<String>,
    pub entries: Vec<At<Entry>>,
    /// A CSV file with more entries, relative to this file.
    pub sheet: Option<String>,
    pub tags: Vec<Name>,
    /// The properties that entries may override, with defaults that give them their types.
    pub properties: Values,
    /// For entries that have none of their own.
    pub variations: Option<Variations>,
    /// Whether the collection's variations hold for every entry.
    pub overrule_variations: bool,
    /// For meshes that have none of their own.
    pub descriptors: Descriptors,
    /// Whether the collection's descriptors hold for every entry.
    pub overrule_descriptors: bool,
}

/// Settings that are passed on to the host.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Descriptors {
    /// For a mesh that is drawn in a batch.
    pub instanced: Option<Values>,
    /// For a mesh that is an object of its own.
    pub single: Option<Values>,
}

/// Has one of `asset`, `collection` and `empty`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Entry {
    /// The asset's path, relative to this file.
    pub asset: Option<String>,
    /// Another collection, from which the pick goes on.
    pub collection: Option<Name>,
    /// A gap: a point that picks it gets nothing.
    pub empty: bool,
    pub weight: Weight,
    /// What stable picks go by. The default is the path.
    pub name: Option<Name>,
    pub category: Option<Name>,
    pub tags: Vec<Name>,
    /// Overrides of the collection's properties.
    pub properties: Values,
    pub variations: Option<Variations>,
    pub descriptors: Descriptors,
    /// A mesh's sets of materials.
    pub variants: Vec<Variant>,
    /// A data asset's weight for each of its points.
    pub point_weights: Vec<Weight>,
    pub module: Option<Module>,
    /// The default is read from the asset.
    pub bounds: Option<Bounds>,
    /// The default is the asset's named empty nodes.
    pub sockets: Option<Vec<Socket>>,
    /// The ground that it closes to routes.
    pub blocks: Option<Blocks>,
    /// Whether only an actor's collision nodes count for its bounds.
    pub only_colliding: bool,
    /// Whether an actor's child nodes count for its bounds. The default is true.
    pub include_children: Option<bool>,
}

/// Has `material` for one slot, or `materials` for several.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Variant {
    pub weight: Weight,
    pub material: Option<String>,
    /// The slot of `material`, or of the first of `materials`.
    pub slot: u16,
    /// One for each slot in turn. An empty path leaves its slot as it is.
    pub materials: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Variations {
    /// In world units.
    pub offset: Option<Spread>,
    /// In degrees about X, Y and Z. Single numbers turn about Y.
    pub rotation: Option<Spread>,
    /// Single numbers scale evenly.
    pub scale: Option<Spread>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Spread {
    pub min: Axes,
    pub max: Axes,
    /// Only multiples of this are drawn.
    pub snap: Option<Axes>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a number or [x, y, z]")]
pub(super) enum Axes {
    One(f64),
    Each([f64; 3]),
}

/// How an entry takes part in rules.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Module {
    pub symbol: String,
    /// A length, or the part of its bounds that gives one. The default is `x`.
    pub size: Option<Size>,
    /// Whether it stretches to take up what is left over.
    #[serde(default)]
    pub flexible: bool,
    /// Red, green and blue, for tools.
    pub color: Option<Exactly<u8, 3>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(super) enum Side {
    X,
    Y,
    Z,
    Min,
    Max,
    Average,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a length, or x, y, z, min, max or average in quotes")]
pub(super) enum Size {
    Length(f64),
    Of(Side),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Bounds {
    pub min: Triple,
    pub max: Triple,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Socket {
    pub name: String,
    #[serde(default)]
    pub tag: String,
    pub position: Option<Triple>,
    /// In degrees about X, Y and Z.
    pub rotation: Option<Triple>,
    pub scale: Option<Triple>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected true, a radius, or { from = [x, z], to = [x, z], radius = r }")]
pub(super) enum Blocks {
    /// The ground within its bounds or, if it has none, the node that it stands on.
    Bounds(bool),
    /// A disc of this radius.
    Round(f64),
    /// All within a radius of a line.
    Line { from: Pair, to: Pair, radius: f64 },
}
