//! The `[[layers]]` tables of the TOML file, and the scatter layers that they describe. The
//! comments on their fields are the descriptions of the JSON Schema.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use wayworld::Result;
use wayworld::collection::Distribution;
use wayworld::scatter::{self, ScatterLayer};

use super::source::SourceFile;
use super::values::{At, Exactly, Name, Pair};
use crate::heightmap::png_file;
use crate::input::{beside, guarded, invalid, limit, parse_file};

/// The headroom of `caves = true`, in world units.
const HEADROOM: f64 = 2.0;
/// The library's own limit, which it can check only once the picture has been unpacked.
const MAX_MASK_PIXELS: u64 = 1 << 26;

/// Has `spacing`, or a `rule` with `lines` or `border`. Lengths are in world units.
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
    pick: Option<Picking>,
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
#[serde(rename_all = "lowercase")]
enum Picking {
    Weighted,
    Uniform,
    /// By weight, such that a new entry changes only the picks that it wins.
    Stable,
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

/// Has `noise`, or `image` with `min` and `max`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Mask {
    /// The size of the noise's patches.
    noise: Option<f64>,
    /// Noise of the same size and channel is the same in every layer.
    channel: Option<u64>,
    /// A greyscale PNG, relative to this file. White keeps every point.
    image: Option<String>,
    /// The [x, z] of its top left corner.
    min: Option<Pair>,
    /// The [x, z] of its bottom right corner.
    max: Option<Pair>,
    /// The values at which no point and every point is kept.
    ramp: Option<Pair>,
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

fn mask_greys(png: &[u8]) -> Result<(u32, Vec<u8>)> {
    guarded(|| match png_file::pixel_count(png)? {
        ..=MAX_MASK_PIXELS => png_file::greys(png),
        _ => Err(limit(format!("a mask has over {MAX_MASK_PIXELS} pixels"))),
    })?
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
    Ok(table.apply_settings(layer).with_source(location))
}

impl Mask {
    fn read(&self, file: &SourceFile) -> Result<scatter::Mask> {
        let mask = match (self.noise, self.channel, &self.image, self.min, self.max) {
            (Some(scale), channel, None, None, None) => {
                scatter::Mask::noise(scale, channel.unwrap_or(0))
            }
            (None, None, Some(name), Some(min), Some(max)) => {
                let (width, greys) = parse_file(&beside(file.path, name)?, mask_greys)?;
                // The greys have 16 bits, of which the first byte is the more significant.
                scatter::Mask::image(min.0, max.0, width, greys.into_iter().step_by(2).collect())
            }
            _ => return Err(invalid("a mask has `noise`, or `image` with `min` and `max`")),
        };
        Ok(match self.ramp {
            Some(Exactly([none, all])) => mask.with_ramp(none, all),
            None => mask,
        })
    }
}

impl Layer {
    /// The layer with its points, and with defaults for all else.
    fn placement(&self) -> Result<ScatterLayer> {
        let Self { name, collection, .. } = self;
        Ok(match (self.spacing, &self.rule, &self.lines, self.border) {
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
                    "a layer has `spacing`, or a `rule` with either `lines` or `border`",
                ));
            }
        })
    }

    fn apply_settings(&self, layer: ScatterLayer) -> ScatterLayer {
        let mut layer = layer
            .with_distribution(match self.pick {
                None | Some(Picking::Weighted) => Distribution::Weighted,
                Some(Picking::Uniform) => Distribution::Uniform,
                Some(Picking::Stable) => Distribution::Stable,
            })
            .with_density(self.density.unwrap_or(1.0))
            .with_clearance(self.clearance.unwrap_or(0.0))
            .with_align(self.align.and_then(|align| align.amount(1.0)).unwrap_or(0.0));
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
