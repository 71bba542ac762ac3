//! A layer that has been fitted to a level and a seed.

use super::frame::{Frame, grown};
use super::ground::{SLOPE_REACH, is_water};
use super::layer::Placement;
use super::runs::{Lines, STRETCH, longest_on_border};
use super::{BlueNoise, InstanceId, Recipe, ScatterLayer};
use crate::level::terrain::{Area, Material, MaterialId, Palette};
use crate::scenery::collection::draw::Draw;
use crate::scenery::collection::{Library, PickSettings, Picker, Rule};
use crate::{Error, Result};

/// The most columns that a footprint or a layer's rules may reach over.
pub(super) const MAX_REACH: i32 = 256;
/// Points along a voxel's side, at most. It keeps cells within the range of an id.
const MAX_POINTS_PER_VOXEL: f64 = 16.0;

pub(super) enum Source {
    Noise(BlueNoise, Picker),
    Lines(Lines),
    Border(Rule),
}

pub(super) struct Bound {
    pub tag: u32,
    /// The stream of the layer's draws.
    pub draw: Draw,
    pub source: Source,
    /// By material.
    allowed: Vec<bool>,
    /// The earlier layers to keep from, and how far.
    pub keep_from: Vec<(usize, f64)>,
    /// How many columns away the ground can bear on an instance, the runs of a border aside.
    influence: i32,
    /// How many columns away an instance can block, if any does.
    pub blocking: Option<i32>,
}

impl Bound {
    pub(super) fn new(
        recipe: &Recipe,
        earlier: &[Self],
        palette: &Palette,
        frame: &Frame,
        seed: u64,
    ) -> Result<Self> {
        let (layer, library) = (&recipe.layers()[earlier.len()], recipe.library());
        let (tag, seed) = (InstanceId::tag_of(&layer.name), Draw::seed(seed).named(&layer.name).0);
        let source = source(layer, library, frame, seed)?;
        let position = |name: &str| recipe.layers().iter().position(|other| other.name == name);
        let keep_from =
            layer.keep_from.iter().filter_map(|(name, far)| Some((position(name)?, *far)));
        let keep_from = Vec::from_iter(keep_from);
        let inherited = keep_from.iter().map(|&(at, far)| {
            frame.columns_in(far).saturating_add(earlier[at].farthest_influence())
        });
        let influence =
            inherited.fold(SLOPE_REACH.max(frame.columns_in(layer.clearance)), i32::max);
        let blocking = blocking(layer, library, &source, frame)?;
        if influence.max(blocking.unwrap_or(0)) > MAX_REACH {
            return Err(Error::limit(format!(
                "its clearance, distances or footprints reach over {MAX_REACH} voxels"
            )));
        }
        let allowed = allowed(layer, palette)?;
        Ok(Self { tag, draw: Draw::seed(seed), source, allowed, keep_from, influence, blocking })
    }

    /// The columns whose instances can change with the ground of an area.
    pub(super) fn affected_by(&self, area: Area) -> Area {
        let near = grown(area, self.influence);
        let Source::Border(_) = self.source else { return near };
        let Area { min, max } = grown(area, 1);
        let stretches =
            Area { min: min.map(|v| v & -STRETCH), max: max.map(|v| v | (STRETCH - 1)) };
        near.union(grown(stretches, 1))
    }

    fn farthest_influence(&self) -> i32 {
        let is_border = matches!(self.source, Source::Border(_));
        self.influence.max(if is_border { STRETCH + 2 } else { 0 })
    }

    pub(super) fn allows(&self, material: MaterialId) -> bool {
        self.allowed.get(material.index()) == Some(&true)
    }
}

fn source(layer: &ScatterLayer, library: &Library, frame: &Frame, seed: u64) -> Result<Source> {
    Ok(match &layer.placement {
        Placement::Spacing(spacing) if spacing * MAX_POINTS_PER_VOXEL < frame.unit => {
            return Err(Error::limit(format!(
                "a spacing of {spacing} is under a sixteenth of a voxel"
            )));
        }
        Placement::Spacing(spacing) => {
            let settings =
                PickSettings::default().with_seed(seed).with_distribution(layer.distribution);
            Source::Noise(
                BlueNoise::new(seed, *spacing)?,
                library.picker(&layer.collection, &settings)?,
            )
        }
        Placement::Lines { rule, lines } => {
            Source::Lines(Lines::new(&library.rule(&layer.collection, rule)?, lines, frame, seed)?)
        }
        Placement::Border { rule } => Source::Border(library.rule(&layer.collection, rule)?),
    })
}

fn blocking(
    layer: &ScatterLayer,
    library: &Library,
    source: &Source,
    frame: &Frame,
) -> Result<Option<i32>> {
    let reaches = library.assets_under(&layer.collection)?.into_iter().filter_map(|pick| {
        let picked = library.own(pick);
        Some(picked.variations().reach(picked.entry().footprint()?.reach([0.0; 2])))
    });
    // A module's origin may be at its end, and it may be stretched.
    let longest = match source {
        Source::Noise(..) => 0.0,
        Source::Lines(lines) => lines.longest,
        Source::Border(rule) => longest_on_border(rule, frame),
    };
    Ok(reaches.reduce(f64::max).map(|reach| frame.columns_in(reach + longest / 2.0)))
}

fn allowed(layer: &ScatterLayer, palette: &Palette) -> Result<Vec<bool>> {
    let goes_by = |material: &Material, name: &str| {
        material.name() == name || palette.kind_name(material.kind()) == Some(name)
    };
    let materials = || palette.materials().map(|(_, material)| material);
    if let Some(name) = layer.materials.iter().find(|name| !materials().any(|m| goes_by(m, name))) {
        let known = Vec::from_iter(materials().skip(1).take(40).map(Material::name)).join(", ");
        return Err(Error::invalid(format!("the level has no material `{name}`; it has {known}")));
    }
    let is_allowed = |material: &Material| match layer.materials.is_empty() {
        true => material.is_walkable() && !is_water(material, palette),
        // Walls share the kind of plain ground.
        false => layer.materials.iter().any(|name| {
            material.name() == name
                || (material.is_walkable() || !material.is_solid()) && goes_by(material, name)
        }),
    };
    Ok(materials().map(is_allowed).collect())
}
