//! A layer, as it is authored.

use serde::{Deserialize, Serialize};

use super::{Exclusion, IndexSource, InstanceId, Mask};
use crate::base::setters::setters;
use crate::scenery::collection::{Distribution, Fit, IndexMode, PickSettings, Point};
use crate::scenery::collection::{check_name, check_numbers};
use crate::{Error, Result};

/// How a layer finds its points.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Placement {
    Spacing(f64),
    Lines { rule: String, lines: Vec<Vec<[f64; 2]>> },
    Border { rule: String },
    Sockets { layer: String, patterns: Vec<String> },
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
    /// `[min, max]`, like `height`.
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
    // Saves hold a hash of a layer's stored form, so settings that are not used must add nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) index: Option<IndexSource>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    variant_distribution: Option<Distribution>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) variant_index: Option<IndexSource>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) fit: Option<Fit>,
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
            index: None,
            variant_distribution: None,
            variant_index: None,
            fit: None,
            source: None,
        }
    }

    /// Modules that a [rule](crate::collection::Rule) lays along polylines of `[x, z]`, up to
    /// 1,048,576. Each stands on the ground under its middle.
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

    /// A pick on each socket of the instances of an earlier layer. It comes and goes with its
    /// [parent](super::Scatter::parent_of).
    ///
    /// `sockets` are names or tags, and one that ends in `*` stands for all that start like it.
    /// With none, every socket is used.
    ///
    /// An attached instance takes its socket's position, rotation and scale, and belongs to its
    /// parent's chunk. The layer may have a density, masks, exclusions and a range of heights, but
    /// no setting that needs ground. Instances that the game adds get nothing attached.
    pub fn on_sockets(
        name: impl Into<String>,
        collection: impl Into<String>,
        layer: impl Into<String>,
        sockets: &[&str],
    ) -> Self {
        let patterns = sockets.iter().map(|&pattern| pattern.into()).collect();
        let placement = Placement::Sockets { layer: layer.into(), patterns };
        Self { placement, ..Self::new(name, collection, 1.0) }
    }

    /// Picks entries by an index that is measured at each point. Unless `mode` has a remap, the
    /// source's usual range is cut into equal buckets, and an index beyond it takes the nearer end.
    #[must_use]
    pub fn with_index(self, source: IndexSource, mode: IndexMode) -> Self {
        Self { distribution: Distribution::Index(mode), index: Some(source), ..self }
    }

    /// Picks variants by an index, as [`with_index`](Self::with_index) does entries.
    #[must_use]
    pub fn with_variant_index(self, source: IndexSource, mode: IndexMode) -> Self {
        let variant_distribution = Some(Distribution::Index(mode));
        Self { variant_distribution, variant_index: Some(source), ..self }
    }

    setters! {
        /// Sets how entries are picked: by weight, uniformly or stably.
        with_distribution(distribution: Distribution);
        /// Sets how variants are picked: by weight, uniformly or stably.
        with_variant_distribution(how: Distribution) => variant_distribution = Some(how);
        /// Fits each asset to a box around its point, before its variations. Every asset must have
        /// bounds.
        with_fit(fit: Fit) => fit = Some(fit);
        /// Picks within a category.
        with_category(category: impl Into<String>) => category = Some(category.into());
        /// Keeps only this fraction of the points, from 0 to 1.
        with_density(density: f64);
        /// Keeps ground whose slope is in this range of degrees. A wall or a ledge on one side of
        /// a point doesn't count as a slope.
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

    /// How the layer picks, unless it follows a rule.
    pub(super) fn pick_settings(&self) -> Result<PickSettings> {
        let variants = self.variant_distribution.unwrap_or_default();
        Ok(PickSettings::default()
            .with_distribution(self.with_range(self.distribution, self.index.as_ref())?)
            .with_variant_distribution(self.with_range(variants, self.variant_index.as_ref())?))
    }

    /// Gives a distribution by index the usual range of its source, unless it has its own.
    fn with_range(&self, how: Distribution, source: Option<&IndexSource>) -> Result<Distribution> {
        let Distribution::Index(mode) = how else { return Ok(how) };
        let usual = match source {
            None => {
                return Err(Error::invalid(
                    "its points have no index to pick by; use `with_index`",
                ));
            }
            Some(IndexSource::Height) => self.height,
            Some(IndexSource::Slope) => self.slope.or(Some([0.0, 90.0])),
            Some(IndexSource::Mask(mask)) => mask.validate().map(|()| Some(mask.usual_range()))?,
        };
        let no_range =
            || Error::invalid("an index by height needs a range of its own, or the layer's");
        mode.or_buckets(usual).map(Distribution::Index).ok_or_else(no_range)
    }

    /// Whether anything depends on the slope of the ground, which is slow to measure.
    pub(super) fn needs_slope(&self) -> bool {
        let is_slope = |source: &Option<_>| matches!(source, Some(IndexSource::Slope));
        self.slope.is_some()
            || self.align > 0.0
            || is_slope(&self.index)
            || is_slope(&self.variant_index)
    }

    /// The point that picks the asset of an instance, as yet without indices.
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
        self.fit.iter().try_for_each(Fit::validate)?;
        self.validate_placement()
    }

    fn validate_placement(&self) -> Result<()> {
        let is_weighted = matches!(self.distribution, Distribution::Weighted);
        let has_pick_settings = !is_weighted
            || self.category.is_some()
            || self.variant_distribution.is_some()
            || self.fit.is_some();
        let has_ground_settings = self.needs_slope()
            || !self.materials.is_empty()
            || self.clearance > 0.0
            || self.caves.is_some()
            || !self.keep_from.is_empty();
        let cause = match &self.placement {
            Placement::Sockets { .. } if has_ground_settings => {
                "a socket has no ground, and so no slope, materials, clearance, align, caves or keep_from"
            }
            Placement::Spacing(_) | Placement::Sockets { .. } => return Ok(()),
            _ if has_pick_settings || self.caves.is_some() => {
                "a rule takes no category, distribution or caves, and fits its modules itself"
            }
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
