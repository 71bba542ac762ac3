//! One placed asset, as the outputs show it.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::{Value as Json, json};
use wayworld::collection::{Bounds, Library, Pick, Picked, Transform, Value, Values};

/// What all rows of an output share.
pub(crate) struct Layout<'a> {
    pub library: &'a Library,
    pub seed: u64,
    pub has_layers: bool,
    /// The titles of the command's own columns, which come last.
    pub own_titles: Vec<String>,
}

pub(crate) struct Row<'a> {
    pub id: String,
    pub pick: Pick,
    pub transform: Transform,
    pub layer: Option<&'a str>,
    pub tags: BTreeSet<&'a str>,
    /// One cell for each of the layout's `own_titles`.
    pub own_cells: Vec<Json>,
}

/// What every instance of one entry and variant has.
#[derive(Serialize)]
pub(super) struct Details<'a> {
    pub asset: &'a str,
    pub variant: Option<usize>,
    pub collection: &'a str,
    /// The variant's materials, by slot.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub materials: BTreeMap<u32, &'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub properties: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub descriptors: Option<Json>,
    /// In the asset's own space.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Bounds>,
}

impl<'a> Details<'a> {
    pub(super) fn new(pick: Pick, picked: Picked<'a>) -> Self {
        let descriptors =
            [("instanced", picked.instanced_descriptor()), ("single", picked.single_descriptor())];
        let descriptors =
            descriptors.into_iter().filter_map(|(kind, values)| Some((kind, plain(values?))));
        let unless_empty = |table: Json| Some(table).filter(|table| *table != json!({}));
        Self {
            asset: picked.asset(),
            variant: pick.variant_index(),
            collection: picked.host().name(),
            materials: picked
                .variant()
                .into_iter()
                .flat_map(|variant| variant.materials())
                .collect(),
            properties: unless_empty(plain(&picked.properties())),
            descriptors: unless_empty(descriptors.collect()),
            bounds: picked.entry().bounds(),
        }
    }
}

/// Values as the TOML file has them, without the names of their types.
fn plain(values: &Values) -> Json {
    let plain = |value: &Value| match value {
        Value::Bool(value) => json!(value),
        Value::Int(value) => json!(value),
        Value::Float(value) => json!(value),
        Value::Text(value) => json!(value),
        Value::Vector(value) => json!(value),
        other => json!(other),
    };
    values.iter().map(|(name, value)| (name.as_str(), plain(value))).collect()
}
