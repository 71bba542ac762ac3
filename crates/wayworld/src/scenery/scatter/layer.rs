//! A layer, as it is authored.

use serde::{Deserialize, Serialize};

use super::{Exclusion, InstanceId, Mask};
use crate::base::setters::setters;
use crate::scenery::collection::{Distribution, Point, check_name, check_numbers};
use crate::{Error, Result};

/// How a layer finds its points.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Placement {
    Spacing(f64),
    Lines { rule: String, lines: Vec<Vec<[f64; 2]>> },
    Border { rule: String },
}

/// Where the entries of one collection go. Lengths are in world units.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ScatterLayer {
    pub(super) name: String,
    pub(super) collection: String,
    pub(super) placement: Placement,
    pub(super) distribution: Distribution,
    pub(super) category: Option<String>,
    pub(super) density: f64,
    /// The least and the greatest, as for `height`.
    pub(super) slope: Option<[f64; 2]>,
    pub(super) height: Option<[f64; 2]>,
    pub(super) materials: Vec<String>,
    pub(super) clearance: f64,
    pub(super) masks: Vec<Mask>,
    pub(super) exclusions: Vec<Exclusion>,
    pub(super) align: f64,
    /// The headroom that floors under a roof need, if they count.
    pub(super) caves: Option<f64>,
    /// The names of earlier layers, with the distance to keep from each.
    pub(super) keep_from: Vec<(String, f64)>,
    #[serde(skip)]
    source: Option<String>,
}

impl ScatterLayer {
    /// Blue noise, with no two points nearer than `spacing`: at least a sixteenth of a voxel.
    ///
    /// A layer's points and ids depend on its name, and not on the other layers.
    pub fn new(name: impl Into<String>, collection: impl Into<String>, spacing: f64) -> Self {
        Self {
            name: name.into(),
            collection: collection.into(),
            placement: Placement::Spacing(spacing),
            distribution: Distribution::Weighted,
            category: None,
            density: 1.0,
            slope: None,
            height: None,
            materials: Vec::new(),
            clearance: 0.0,
            masks: Vec::new(),
            exclusions: Vec::new(),
            align: 0.0,
            caves: None,
            keep_from: Vec::new(),
            source: None,
        }
    }

    /// Modules that a [rule](crate::collection::Rule) lays along polylines of `[x, z]`.
    pub fn along(
        name: impl Into<String>,
        collection: impl Into<String>,
        rule: impl Into<String>,
        lines: Vec<Vec<[f64; 2]>>,
    ) -> Self {
        let placement = Placement::Lines { rule: rule.into(), lines };
        Self { placement, ..Self::new(name, collection, 1.0) }
    }

    /// Modules that a rule lays just inside the straight edges of the layer's
    /// [materials](Self::with_material). An edge is cut at every 32nd column, and a part that is
    /// too short for the rule gets nothing.
    pub fn border(
        name: impl Into<String>,
        collection: impl Into<String>,
        rule: impl Into<String>,
    ) -> Self {
        let placement = Placement::Border { rule: rule.into() };
        Self { placement, ..Self::new(name, collection, 1.0) }
    }

    setters! {
        /// Sets how blue noise picks its entries: by weight, uniformly or stably.
        with_distribution(distribution: Distribution);
        /// Makes blue noise pick within a category.
        with_category(category: impl Into<String>) => category = Some(category.into());
        /// Keeps only this fraction of the points, from 0 to 1.
        with_density(density: f64);
        /// Keeps ground whose slope is in this range of degrees.
        with_slope(min: f64, max: f64) => slope = Some([min, max]);
        /// Keeps ground whose height is in this range.
        with_height(min: f64, max: f64) => height = Some([min, max]);
        /// Keeps a point only if the ground this far from it, in eight directions, is allowed too.
        with_clearance(clearance: f64);
        /// Sets how far instances lean with the ground, from 0 (upright) to 1.
        with_align(align: f64);
        /// Makes blue noise use floors under a roof too, where they have this much headroom.
        with_caves(headroom: f64) => caves = Some(headroom);
        /// Says where the layer was authored, for error messages.
        with_source(source: impl Into<String>) => source = Some(source.into());
    }

    /// Allows ground of a material, or of a terrain kind. With none named, all ground is allowed
    /// that is walkable and not water.
    #[must_use]
    pub fn with_material(mut self, name: impl Into<String>) -> Self {
        self.materials.push(name.into());
        self
    }

    /// Adds a mask. A point must pass them all.
    #[must_use]
    pub fn with_mask(mut self, mask: Mask) -> Self {
        self.masks.push(mask);
        self
    }

    /// Adds an area to leave bare.
    #[must_use]
    pub fn with_exclusion(mut self, exclusion: Exclusion) -> Self {
        self.exclusions.push(exclusion);
        self
    }

    /// Keeps this far from the instances of an earlier layer, whether or not they are removed.
    #[must_use]
    pub fn with_distance_from(mut self, layer: impl Into<String>, distance: f64) -> Self {
        self.keep_from.push((layer.into(), distance));
        self
    }

    /// The layer's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The point that picks the asset of an instance of blue noise.
    pub(super) fn point(&self, id: InstanceId) -> Point<'_> {
        let point = Point::new(id.point_id());
        self.category.as_ref().map_or(point, |category| point.with_category(category))
    }

    /// Names the layer in a message.
    pub(super) fn describe(&self) -> String {
        let source = self.source.as_ref().map(|source| format!("{source}: ")).unwrap_or_default();
        format!("{source}layer `{}`", self.name)
    }

    pub(super) fn validate(&self) -> Result<()> {
        check_name("a layer", &self.name)?;
        check_range("density", self.density, 1.0)?;
        check_range("align", self.align, 1.0)?;
        check_range("clearance", self.clearance, 1e9)?;
        check_range("headroom", self.caves.unwrap_or(0.0), 1e9)?;
        self.keep_from.iter().try_for_each(|&(_, far)| check_range("distance", far, 1e9))?;
        self.slope.iter().flatten().try_for_each(|&degrees| check_range("slope", degrees, 90.0))?;
        for (what, range) in [("slope", self.slope), ("height", self.height)] {
            let Some([min, max]) = range else { continue };
            check_numbers(what, &[min, max])?;
            if min > max {
                return Err(Error::invalid(format!("{what}: min {min} is above max {max}")));
            }
        }
        self.masks.iter().try_for_each(Mask::validate)?;
        self.exclusions.iter().try_for_each(Exclusion::validate)?;
        self.validate_placement()
    }

    fn validate_placement(&self) -> Result<()> {
        let is_weighted = matches!(self.distribution, Distribution::Weighted);
        let has_noise_settings = !is_weighted || self.category.is_some() || self.caves.is_some();
        let cause = match &self.placement {
            _ if matches!(self.distribution, Distribution::Index(_)) => {
                "a layer's points have no index to pick by"
            }
            Placement::Spacing(_) => return Ok(()),
            _ if has_noise_settings => "a rule takes no category, distribution or caves",
            Placement::Border { .. } if self.materials.is_empty() => {
                "a border needs materials to run around"
            }
            Placement::Lines { lines, .. } if lines.iter().any(|line| line.len() < 2) => {
                "a line needs two points"
            }
            _ => return Ok(()),
        };
        Err(Error::invalid(cause))
    }
}

fn check_range(what: &str, value: f64, max: f64) -> Result<()> {
    if !(0.0..=max).contains(&value) {
        return Err(Error::invalid(format!("{what} {value} is not 0 to {max}")));
    }
    Ok(())
}
