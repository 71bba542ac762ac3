//! The shape of the TOML file. Its comments are the descriptions of the JSON Schema.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Deref;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;

use super::layers::Layer;

/// A value, and where the file has it.
#[derive(Deserialize)]
#[serde(transparent)]
pub(super) struct At<T>(Spanned<T>);

impl<T> At<T> {
    pub(super) fn offset(&self) -> usize {
        self.0.span().start
    }
}

impl<T> Deref for At<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        format!("At<{}>", T::schema_id()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(inline)]
pub(super) struct Name(String);

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self(super::cells::name(&text))
    }
}

impl From<&Name> for String {
    fn from(name: &Name) -> Self {
        name.0.clone()
    }
}

/// A share of the picks: a whole number, where 0 is never. The default is 1.
#[derive(Clone, Copy, JsonSchema)]
pub(super) struct Weight(pub u64);

impl Default for Weight {
    fn default() -> Self {
        Self(1)
    }
}

impl<'de> Deserialize<'de> for Weight {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl Visitor<'_> for Weight {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a weight, which is a whole number from 0 up")
    }

    fn visit_i64<E: de::Error>(self, weight: i64) -> Result<Self, E> {
        u64::try_from(weight).map(Self).or_else(|_| self.visit_f64(weight as f64))
    }

    fn visit_f64<E: de::Error>(self, weight: f64) -> Result<Self, E> {
        super::cells::whole_weight(weight).map(Self).map_err(E::custom)
    }
}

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

/// A list of one length. A plain array would ignore what comes after its last item.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "Vec<T>")]
pub(super) struct Exactly<T, const N: usize>(pub [T; N]);

impl<T, const N: usize> TryFrom<Vec<T>> for Exactly<T, N> {
    type Error = String;

    fn try_from(list: Vec<T>) -> Result<Self, String> {
        list.try_into()
            .map(Self)
            .map_err(|list: Vec<T>| format!("expected {N} numbers, not {}", list.len()))
    }
}

impl<T: JsonSchema, const N: usize> JsonSchema for Exactly<T, N> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        format!("{N}_of_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let items = generator.subschema_for::<T>();
        schemars::json_schema!({ "type": "array", "items": items, "minItems": N, "maxItems": N })
    }
}

pub(super) type Pair = Exactly<f64, 2>;
pub(super) type Triple = Exactly<f64, 3>;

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
