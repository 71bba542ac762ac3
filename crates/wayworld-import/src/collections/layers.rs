//! From the file's layers to the library's.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use wayworld::collection::Distribution;
use wayworld::{Result, scatter};

use super::document::{At, Exactly, Name, Pair};
use super::reader::Reader;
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

impl Reader<'_> {
    pub(super) fn layer(&self, table: &At<Layer>) -> Result<scatter::ScatterLayer> {
        let place = self.place(table.offset());
        let mut layer = table.placement().map_err(|error| error.within(&place))?.with_source(place);
        for mask in &table.masks {
            layer = layer.with_mask(
                self.mask(mask).map_err(|error| error.within(self.place(mask.offset())))?,
            );
        }
        for shape in &table.exclude {
            layer = layer.with_exclusion(
                shape.read().map_err(|error| error.within(self.place(shape.offset())))?,
            );
        }
        Ok(table.rules(layer))
    }

    fn mask(&self, table: &Mask) -> Result<scatter::Mask> {
        let mask = match *table {
            Mask { noise: Some(scale), channel, image: None, min: None, max: None, .. } => {
                scatter::Mask::noise(scale, channel.unwrap_or(0))
            }
            Mask {
                image: Some(ref name),
                min: Some(min),
                max: Some(max),
                noise: None,
                channel: None,
                ..
            } => {
                let (width, greys) = parse_file(&beside(self.path, name)?, mask_greys)?;
                scatter::Mask::image(min.0, max.0, width, greys.into_iter().step_by(2).collect())
            }
            _ => return Err(invalid("a mask has `noise`, or `image` with `min` and `max`")),
        };
        Ok(table
            .ramp
            .into_iter()
            .fold(mask, |mask, Exactly([none, all])| mask.with_ramp(none, all)))
    }
}

impl Layer {
    fn placement(&self) -> Result<scatter::ScatterLayer> {
        let Self { name, collection, .. } = self;
        Ok(match (self.spacing, &self.rule, &self.lines, self.border) {
            (Some(spacing), None, None, false) => {
                scatter::ScatterLayer::new(name, collection, spacing)
            }
            (None, Some(rule), None, true) => scatter::ScatterLayer::border(name, collection, rule),
            (None, Some(rule), Some(lines), false) => scatter::ScatterLayer::along(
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

    fn rules(&self, layer: scatter::ScatterLayer) -> scatter::ScatterLayer {
        use scatter::ScatterLayer as Made;
        let mut layer = layer
            .with_distribution(match self.pick {
                None | Some(Picking::Weighted) => Distribution::Weighted,
                Some(Picking::Uniform) => Distribution::Uniform,
                Some(Picking::Stable) => Distribution::Stable,
            })
            .with_density(self.density.unwrap_or(1.0))
            .with_clearance(self.clearance.unwrap_or(0.0))
            .with_align(self.align.and_then(|align| align.amount(1.0)).unwrap_or(0.0));
        layer = self.category.iter().fold(layer, Made::with_category);
        layer = self.materials.iter().fold(layer, Made::with_material);
        layer = self
            .caves
            .and_then(|caves| caves.amount(HEADROOM))
            .into_iter()
            .fold(layer, Made::with_caves);
        layer = self
            .slope
            .into_iter()
            .fold(layer, |layer, Exactly([min, max])| layer.with_slope(min, max));
        layer = self
            .height
            .into_iter()
            .fold(layer, |layer, Exactly([min, max])| layer.with_height(min, max));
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
