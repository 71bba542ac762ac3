//! A layer that has been fitted to a level and a seed.
//!
//! Fitting also works out how far the layer's effects reach. That lets an area be placed alone,
//! and lets an edit of the ground update only the props near it.

use std::collections::BTreeSet;

use super::border::{self, MAX_RUN};
use super::floors::MAX_SLOPE_RUN;
use super::frame::{Frame, grown};
use super::layer::Placement;
use super::lines::LaidLines;
use super::materials::MaterialFilter;
use super::sockets::{TagTable, used_sockets};
use super::{BlueNoise, InstanceId, Recipe, ScatterLayer};
use crate::level::terrain::{Area, Palette};
use crate::scenery::collection::random::RandomBits;
use crate::scenery::collection::{Library, Picked, Picker, Rule, Transform};
use crate::{Error, Result};

/// The most columns that a footprint, or a layer's clearance and distances, may reach over.
pub(super) const MAX_REACH: i32 = 256;
/// The most points along a voxel's side. It keeps the cells of blue noise in the range of an id.
const MAX_POINTS_PER_VOXEL: f64 = 16.0;

/// Where a layer's candidate points come from.
pub(super) enum PointSource {
    Noise {
        noise: BlueNoise,
        picker: Picker,
    },
    Lines(LaidLines),
    Border(Rule),
    /// `parent` is an earlier layer's index in the recipe.
    Sockets {
        parent: usize,
        patterns: Vec<String>,
        picker: Picker,
    },
}

/// A distance that a layer keeps from the instances of an earlier one.
#[derive(Clone, Copy)]
pub(super) struct Separation {
    /// The earlier layer's index in the recipe.
    pub layer: usize,
    pub distance: f64,
}

pub(super) struct FittedLayer {
    /// The hash of the layer's name. It starts each of its instances' ids, unless they are on
    /// sockets.
    pub tag: u32,
    pub random: RandomBits,
    pub source: PointSource,
    pub materials: MaterialFilter,
    pub separations: Vec<Separation>,
    /// The most points in a squared world unit of one floor. It is 0 for layers that a rule lays.
    pub points_per_area: f64,
    /// How many columns away a change of the ground can affect an instance, other than by moving
    /// the ends of a border's run.
    ground_reach: i32,
    /// How many columns from its point an instance can block routes, if any instance does.
    pub blocking_reach: Option<i32>,
}

impl FittedLayer {
    /// Fits the recipe's next layer after `earlier`, and adds the tags of its ids to `tags`.
    pub(super) fn new(
        recipe: &Recipe,
        earlier: &[Self],
        tags: &mut TagTable,
        palette: &Palette,
        frame: &Frame,
        seed: u64,
    ) -> Result<Self> {
        let (layer, library) = (&recipe.layers()[earlier.len()], recipe.library());
        let seed = RandomBits::new(seed).for_name(&layer.name).0;
        let source = PointSource::new(layer, recipe, frame, seed)?;
        let tag = InstanceId::tag_of(&layer.name);
        let points_per_area = match &source {
            &PointSource::Sockets { parent, ref patterns, .. } => {
                let assets = assets_of(&recipe.layers()[parent], library)?;
                let sockets = || assets.iter().map(|asset| used_sockets(asset, patterns));
                let names = BTreeSet::from_iter(sockets().flatten().map(|socket| socket.name()));
                tags.add_sockets(earlier.len(), tag, parent, &names)?;
                earlier[parent].points_per_area
                    * sockets().map(Iterator::count).max().unwrap_or(0) as f64
            }
            other => {
                tags.add_layer(earlier.len(), tag)?;
                other.noise().map_or(0.0, |noise| 1.0 / (noise.spacing() * noise.spacing()))
            }
        };
        let separations =
            Vec::from_iter(layer.keep_from.iter().map(|&(ref name, distance)| Separation {
                layer: index_of(name, recipe),
                distance,
            }));
        let through_others = separations.iter().map(|&Separation { layer, distance }| {
            frame.columns_in(distance).saturating_add(earlier[layer].ground_reach_with_runs())
        });
        let own_reach = match source.parent() {
            Some(parent) => earlier[parent].ground_reach_with_runs(),
            None => MAX_SLOPE_RUN.max(frame.columns_in(layer.clearance)),
        };
        let ground_reach = through_others.fold(own_reach, i32::max);
        let footprint = |asset: &Picked| Some(asset.entry().footprint()?.reach([0.0; 2]));
        let blocking_reach = source.reach(layer, recipe, earlier, frame, &footprint)?;
        let blocking_reach = blocking_reach.map(|reach| frame.columns_in(reach));
        if ground_reach.max(blocking_reach.unwrap_or(0)) > MAX_REACH {
            let cause =
                format!("its clearance, distances or footprints reach over {MAX_REACH} voxels");
            return Err(Error::limit(cause));
        }
        let random = RandomBits::new(seed);
        let materials = MaterialFilter::new(&layer.materials, palette)?;
        Ok(Self {
            tag,
            random,
            source,
            materials,
            separations,
            points_per_area,
            ground_reach,
            blocking_reach,
        })
    }

    /// The columns whose instances can change with the ground of an area.
    pub(super) fn affected_by(&self, area: Area) -> Area {
        let near = grown(area, self.ground_reach);
        let PointSource::Border(_) = self.source else { return near };
        let Area { min, max } = grown(area, 1);
        let runs = Area { min: min.map(|v| v & -MAX_RUN), max: max.map(|v| v | (MAX_RUN - 1)) };
        near.union(grown(runs, 1))
    }

    fn ground_reach_with_runs(&self) -> i32 {
        let is_border = matches!(self.source, PointSource::Border(_));
        self.ground_reach.max(if is_border { MAX_RUN + 2 } else { 0 })
    }
}

impl PointSource {
    fn new(layer: &ScatterLayer, recipe: &Recipe, frame: &Frame, seed: u64) -> Result<Self> {
        let library = recipe.library();
        let picker = || library.picker(&layer.collection, &layer.pick_settings()?.with_seed(seed));
        Ok(match &layer.placement {
            Placement::Spacing(spacing) if spacing * MAX_POINTS_PER_VOXEL < frame.spacing => {
                let cause = format!("a spacing of {spacing} is under a sixteenth of a voxel");
                return Err(Error::limit(cause));
            }
            Placement::Spacing(spacing) => {
                Self::Noise { noise: BlueNoise::new(seed, *spacing)?, picker: picker()? }
            }
            Placement::Sockets { layer: name, patterns } => Self::Sockets {
                parent: index_of(name, recipe),
                patterns: patterns.clone(),
                picker: picker()?,
            },
            Placement::Lines { rule, lines } => {
                let rule = library.rule(&layer.collection, rule)?;
                let tag = InstanceId::tag_of(&layer.name);
                Self::Lines(LaidLines::new(&rule, lines, frame, tag, RandomBits::new(seed))?)
            }
            Placement::Border { rule } => Self::Border(library.rule(&layer.collection, rule)?),
        })
    }

    fn noise(&self) -> Option<&BlueNoise> {
        if let Self::Noise { noise, .. } = self { Some(noise) } else { None }
    }

    /// `None` for layers that a rule lays.
    pub(super) fn picker(&self) -> Option<&Picker> {
        match self {
            Self::Noise { picker, .. } | Self::Sockets { picker, .. } => Some(picker),
            Self::Lines(_) | Self::Border(_) => None,
        }
    }

    /// The index of the layer whose sockets these are.
    pub(super) fn parent(&self) -> Option<usize> {
        if let Self::Sockets { parent, .. } = *self { Some(parent) } else { None }
    }

    /// How far a feature such as a footprint can be from its instance's point on the ground, or
    /// `None` if no asset has that feature. `part` gives the feature's distance from an asset's
    /// origin.
    fn reach(
        &self,
        layer: &ScatterLayer,
        recipe: &Recipe,
        earlier: &[FittedLayer],
        frame: &Frame,
        part: &dyn Fn(&Picked) -> Option<f64>,
    ) -> Result<Option<f64>> {
        let from_point = |asset: Picked| {
            let fitted = layer.fit.and_then(|fit| asset.fitted(&fit).ok());
            let distance = part(&asset)?;
            Some(
                asset
                    .variations()
                    .reach(fitted.map_or(distance, |it| reach_through(&it, distance))),
            )
        };
        let reaches = assets_of(layer, recipe.library())?.into_iter().filter_map(from_point);
        let Some(reach) = reaches.reduce(f64::max) else { return Ok(None) };
        match self {
            Self::Noise { .. } => Ok(Some(reach)),
            // A piece's point is at its middle, while its asset's origin may be at one end.
            Self::Lines(lines) => Ok(Some(reach + lines.longest_piece / 2.0)),
            Self::Border(rule) => Ok(Some(reach + border::longest_piece(rule, frame) / 2.0)),
            &Self::Sockets { parent, ref patterns, .. } => {
                let through_sockets = |asset: &Picked| {
                    let sockets = used_sockets(asset, patterns);
                    sockets.map(|socket| reach_through(socket.transform(), reach)).reduce(f64::max)
                };
                earlier[parent].source.reach(
                    &recipe.layers()[parent],
                    recipe,
                    earlier,
                    frame,
                    &through_sockets,
                )
            }
        }
    }
}

fn index_of(layer: &str, recipe: &Recipe) -> usize {
    let index = recipe.layers().iter().position(|other| other.name == layer);
    index.expect("the recipe has checked the name")
}

fn assets_of<'a>(layer: &ScatterLayer, library: &'a Library) -> Result<Vec<Picked<'a>>> {
    library.pickable_assets(&layer.collection, layer.category.as_deref())
}

/// The farthest that a point can be from the parent's origin, if it is `distance` from the origin
/// of `child`.
fn reach_through(child: &Transform, distance: f64) -> f64 {
    let offset = child.position.iter().map(|v| v * v).sum::<f64>().sqrt();
    offset + distance * child.scale.iter().fold(0.0, |most, v| v.abs().max(most))
}
