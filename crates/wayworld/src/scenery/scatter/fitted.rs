//! A layer that has been fitted to a level and a seed.
//!
//! Fitting also works out how far the layer's effects reach. That lets an area be placed alone,
//! and lets an edit of the ground update only the props near it.

use super::border::{self, MAX_RUN};
use super::floors::MAX_SLOPE_RUN;
use super::frame::{Frame, grown};
use super::layer::Placement;
use super::lines::LaidLines;
use super::materials::MaterialFilter;
use super::{BlueNoise, InstanceId, Recipe, ScatterLayer};
use crate::level::terrain::{Area, Palette};
use crate::scenery::collection::random::RandomBits;
use crate::scenery::collection::{Library, PickSettings, Picker, Rule};
use crate::{Error, Result};

/// The most columns that a footprint, or a layer's clearance and distances, may reach over.
pub(super) const MAX_REACH: i32 = 256;
/// The most points along a voxel's side. It keeps the cells of blue noise in the range of an id.
const MAX_POINTS_PER_VOXEL: f64 = 16.0;

/// Where a layer's candidate points come from.
pub(super) enum PointSource {
    Noise { noise: BlueNoise, picker: Picker },
    Lines(LaidLines),
    Border(Rule),
}

/// A distance that a layer keeps from the instances of an earlier one.
#[derive(Clone, Copy)]
pub(super) struct Separation {
    /// The earlier layer's index in the recipe.
    pub layer: usize,
    pub distance: f64,
}

pub(super) struct FittedLayer {
    /// The hash of the layer's name that starts each of its instances' ids.
    pub tag: u32,
    pub random: RandomBits,
    pub source: PointSource,
    pub materials: MaterialFilter,
    pub separations: Vec<Separation>,
    /// How many columns away a change of the ground can affect an instance, other than by moving
    /// the ends of a border's run.
    ground_reach: i32,
    /// How many columns from its point an instance can block routes, if any instance does.
    pub blocking_reach: Option<i32>,
}

impl FittedLayer {
    /// Fits the recipe's next layer after `earlier`.
    pub(super) fn new(
        recipe: &Recipe,
        earlier: &[Self],
        palette: &Palette,
        frame: &Frame,
        seed: u64,
    ) -> Result<Self> {
        let (layer, library) = (&recipe.layers()[earlier.len()], recipe.library());
        let seed = RandomBits::new(seed).for_name(&layer.name).0;
        let source = PointSource::new(layer, library, frame, seed)?;
        let separations = Vec::from_iter(layer.keep_from.iter().map(|&(ref name, distance)| {
            let layer = recipe.layers().iter().position(|other| other.name == *name);
            Separation { layer: layer.expect("the recipe has checked the name"), distance }
        }));
        let through_others = separations.iter().map(|&Separation { layer, distance }| {
            frame.columns_in(distance).saturating_add(earlier[layer].ground_reach_with_runs())
        });
        let own_reach = MAX_SLOPE_RUN.max(frame.columns_in(layer.clearance));
        let ground_reach = through_others.fold(own_reach, i32::max);
        let blocking_reach = source.blocking_reach(layer, library, frame)?;
        if ground_reach.max(blocking_reach.unwrap_or(0)) > MAX_REACH {
            let cause =
                format!("its clearance, distances or footprints reach over {MAX_REACH} voxels");
            return Err(Error::limit(cause));
        }
        let (tag, random) = (InstanceId::tag_of(&layer.name), RandomBits::new(seed));
        let materials = MaterialFilter::new(&layer.materials, palette)?;
        Ok(Self { tag, random, source, materials, separations, ground_reach, blocking_reach })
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
    fn new(layer: &ScatterLayer, library: &Library, frame: &Frame, seed: u64) -> Result<Self> {
        Ok(match &layer.placement {
            Placement::Spacing(spacing) if spacing * MAX_POINTS_PER_VOXEL < frame.spacing => {
                let cause = format!("a spacing of {spacing} is under a sixteenth of a voxel");
                return Err(Error::limit(cause));
            }
            Placement::Spacing(spacing) => {
                let settings = PickSettings::default().with_distribution(layer.distribution);
                let picker = library.picker(&layer.collection, &settings.with_seed(seed))?;
                Self::Noise { noise: BlueNoise::new(seed, *spacing)?, picker }
            }
            Placement::Lines { rule, lines } => {
                let rule = library.rule(&layer.collection, rule)?;
                let tag = InstanceId::tag_of(&layer.name);
                Self::Lines(LaidLines::new(&rule, lines, frame, tag, RandomBits::new(seed))?)
            }
            Placement::Border { rule } => Self::Border(library.rule(&layer.collection, rule)?),
        })
    }

    fn blocking_reach(
        &self,
        layer: &ScatterLayer,
        library: &Library,
        frame: &Frame,
    ) -> Result<Option<i32>> {
        let reaches = library.pickable_assets(&layer.collection)?.into_iter().filter_map(|asset| {
            Some(asset.variations().reach(asset.entry().footprint()?.reach([0.0; 2])))
        });
        // A piece's point is at its middle, while its asset's origin may be at one end.
        let longest_piece = match self {
            Self::Noise { .. } => 0.0,
            Self::Lines(lines) => lines.longest_piece,
            Self::Border(rule) => border::longest_piece(rule, frame),
        };
        Ok(reaches.reduce(f64::max).map(|reach| frame.columns_in(reach + longest_piece / 2.0)))
    }
}
