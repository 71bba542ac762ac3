//! The `[[layers]]` tables of the TOML file, and the scatter layers that they describe. The
//! comments on their fields are the descriptions of the JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use wayworld::Result;
use wayworld::scatter::{self, ScatterLayer};

use super::masks::Mask;
use super::picking::{Fit, Index, Picking};
use super::source::SourceFile;
use super::values::{At, Exactly, Name, Pair};
use crate::input::invalid;

/// The headroom of `caves = true`, in world units.
const HEADROOM: f64 = 2.0;

/// Has `spacing`, a `rule` with `lines` or `border`, or `on`. Lengths are in world units.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Layer {
    /// Its points and ids depend on this.
    name: Name,
    collection: Name,
    /// The least distance between its points.
    spacing: Option<f64>,
    /// A pattern of the collection's modules, such as `Post,[Rail,Post]*`.
    rule: Option<String>,
    /// Polylines of [x, z] for the rule to follow.
    lines: Option<Vec<Vec<Pair>>>,
    /// Whether the rule follows the straight edges of `materials`.
    #[serde(default)]
    border: bool,
    /// An earlier layer, on whose instances' sockets this one is placed.
    on: Option<Name>,
    /// The names or tags of those sockets, where `lamp*` is all that start so. The default is all.
    #[serde(default)]
    sockets: Vec<String>,
    pick: Option<Picking>,
    /// In place of `pick`.
    index: Option<At<Index>>,
    /// How variants are picked.
    variant_pick: Option<Picking>,
    /// In place of `variant_pick`.
    variant_index: Option<At<Index>>,
    fit: Option<At<Fit>>,
    /// The category to pick within.
    category: Option<Name>,
    /// The part of the points to keep, from 0 to 1.
    density: Option<f64>,
    /// The least and greatest slope, in degrees.
    slope: Option<Pair>,
    /// The least and greatest height.
    height: Option<Pair>,
    /// Materials or terrain kinds. The default is all that are walkable and not water.
    #[serde(default)]
    materials: Vec<String>,
    /// How far it stays from other ground than that.
    clearance: Option<f64>,
    #[serde(default)]
    masks: Vec<At<Mask>>,
    /// Areas to leave bare.
    #[serde(default)]
    exclude: Vec<At<Exclusion>>,
    /// How far instances lean with the ground, from 0 to 1.
    align: Option<Switch>,
    /// Whether floors under a roof count, or the headroom that they need (true is 2).
    caves: Option<Switch>,
    /// How far it stays from each of some earlier layers.
    #[serde(default)]
    keep_from: BTreeMap<Name, f64>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false or a number")]
enum Switch {
    On(bool),
    Amount(f64),
}

impl Switch {
    fn amount(self, when_on: f64) -> Option<f64> {
        match self {
            Self::On(is_on) => is_on.then_some(when_on),
            Self::Amount(amount) => Some(amount),
        }
    }
}

/// Has `center` and `radius`, or `min` and `max`, or `polygon`; all in [x, z].
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Exclusion {
    center: Option<Pair>,
    radius: Option<f64>,
    min: Option<Pair>,
    max: Option<Pair>,
    polygon: Option<Vec<Pair>>,
}

fn points(pairs: &[Pair]) -> Vec<[f64; 2]> {
    pairs.iter().map(|pair| pair.0).collect()
}

pub(super) fn read_layer(table: &At<Layer>, file: &SourceFile) -> Result<ScatterLayer> {
    let location = file.location(table.offset());
    let mut layer = table.placement().map_err(|error| error.within(&location))?;
    for mask in &table.masks {
        let read = mask.read(file).map_err(|error| error.within(file.location(mask.offset())));
        layer = layer.with_mask(read?);
    }
    for shape in &table.exclude {
        let read = shape.read().map_err(|error| error.within(file.location(shape.offset())));
        layer = layer.with_exclusion(read?);
    }
    if table.pick.is_some() && table.index.is_some()
        || table.variant_pick.is_some() && table.variant_index.is_some()
    {
        return Err(invalid("a layer picks by `pick` or by `index`, not both").within(location));
    }
    let read_index = |index: &At<Index>| {
        index.read(file).map_err(|error| error.within(file.location(index.offset())))
    };
    if let Some((source, mode)) = table.index.as_ref().map(read_index).transpose()? {
        layer = layer.with_index(source, mode);
    }
    if let Some((source, mode)) = table.variant_index.as_ref().map(read_index).transpose()? {
        layer = layer.with_variant_index(source, mode);
    }
    if let Some(fit) = &table.fit {
        layer =
            layer.with_fit(fit.read().map_err(|error| error.within(file.location(fit.offset())))?);
    }
    Ok(table.apply_settings(layer).with_source(location))
}

impl Layer {
    /// A layer with only its placement set: by spacing, along lines, along a border or on sockets.
    fn placement(&self) -> Result<ScatterLayer> {
        let Self { name, collection, .. } = self;
        let sockets = Vec::from_iter(self.sockets.iter().map(String::as_str));
        if let (Some(parent), None, None, None, false) =
            (&self.on, self.spacing, &self.rule, &self.lines, self.border)
        {
            return Ok(ScatterLayer::on_sockets(name, collection, parent, &sockets));
        }
        Ok(match (self.spacing, &self.rule, &self.lines, self.border) {
            _ if self.on.is_some() || !sockets.is_empty() => {
                return Err(invalid("a layer on sockets has `on`, and no `spacing` or `rule`"));
            }
            (Some(spacing), None, None, false) => ScatterLayer::new(name, collection, spacing),
            (None, Some(rule), None, true) => ScatterLayer::border(name, collection, rule),
            (None, Some(rule), Some(lines), false) => ScatterLayer::along(
                name,
                collection,
                rule,
                lines.iter().map(|line| points(line)).collect(),
            ),
            _ => {
                return Err(invalid(
                    "a layer has `spacing`, or a `rule` with either `lines` or `border`, or `on`",
                ));
            }
        })
    }

    fn apply_settings(&self, layer: ScatterLayer) -> ScatterLayer {
        let mut layer = layer
            .with_density(self.density.unwrap_or(1.0))
            .with_clearance(self.clearance.unwrap_or(0.0))
            .with_align(self.align.and_then(|align| align.amount(1.0)).unwrap_or(0.0));
        layer = self.pick.map(Into::into).into_iter().fold(layer, ScatterLayer::with_distribution);
        layer = self
            .variant_pick
            .map(Into::into)
            .into_iter()
            .fold(layer, ScatterLayer::with_variant_distribution);
        layer = self.category.iter().fold(layer, ScatterLayer::with_category);
        layer = self.materials.iter().fold(layer, ScatterLayer::with_material);
        if let Some(headroom) = self.caves.and_then(|caves| caves.amount(HEADROOM)) {
            layer = layer.with_caves(headroom);
        }
        if let Some(Exactly([min, max])) = self.slope {
            layer = layer.with_slope(min, max);
        }
        if let Some(Exactly([min, max])) = self.height {
            layer = layer.with_height(min, max);
        }
        self.keep_from.iter().fold(layer, |layer, (name, &far)| layer.with_distance_from(name, far))
    }
}

impl Exclusion {
    fn read(&self) -> Result<scatter::Exclusion> {
        Ok(match (self.center, self.radius, self.min, self.max, &self.polygon) {
            (Some(center), Some(radius), None, None, None) => {
                scatter::Exclusion::Circle(center.0, radius)
            }
            (None, None, Some(min), Some(max), None) => scatter::Exclusion::Rectangle(min.0, max.0),
            (None, None, None, None, Some(corners)) => scatter::Exclusion::Polygon(points(corners)),
            _ => {
                return Err(invalid(
                    "an area has `center` and `radius`, `min` and `max`, or `polygon`",
                ));
            }
        })
    }
}
