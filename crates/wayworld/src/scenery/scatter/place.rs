//! A recipe on one level, with one seed.

use std::fmt;
use std::sync::Arc;

use super::bound::{Bound, Source};
use super::frame::{Frame, grown};
use super::ground::Ground;
use super::runs::border_area;
use super::sites::{Site, Siting, keep_from, point};
use super::{Instance, InstanceId, Recipe, ScatterLayer};
use crate::base::space::{CHUNK_SIDE, Grid, REGION_CHUNKS};
use crate::level::terrain::{Area, Terrain, TerrainInfo};
use crate::scenery::collection::Trace;
use crate::scenery::collection::draw::Draw;
use crate::{Error, Result};

/// Columns along a side of what one thread places at a time.
const TILE: i32 = 256;
const MAX_SIDE: u32 = 1 << 16;
/// Squared spacings in one call, over all layers: about 70 million instances.
const MAX_CELLS: f64 = (1u64 << 27) as f64;
/// Squared spacings that one chunk's props or one region's footprints may take to find.
const MAX_CELLS_A_LOAD: f64 = (1u64 << 21) as f64;

struct Inner {
    recipe: Recipe,
    seed: u64,
    info: TerrainInfo,
    frame: Frame,
    layers: Vec<Bound>,
}

/// Places a recipe's instances. They depend only on it, the seed and the ground nearby, so areas
/// can be placed in any order and on any thread. A clone shares it.
#[derive(Clone)]
pub struct Scatter(Arc<Inner>);

impl Scatter {
    /// Fits a recipe to a level's materials and scale.
    ///
    /// # Errors
    /// A layer names a material that the level lacks, has a line too short for its rule, has a
    /// spacing under a sixteenth of a voxel, has rules or footprints that reach over 256 voxels, or
    /// keeps far from one that is very dense.
    pub fn new(recipe: &Recipe, level: &TerrainInfo, seed: u64) -> Result<Self> {
        Self::bind(recipe, level, None, seed)
    }

    /// As [`new`](Self::new), for a level that is baked on `grid`. That makes a difference only
    /// to a tile map, whose tiles lie wherever the grid's cells do.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn on_grid(recipe: &Recipe, level: &TerrainInfo, grid: Grid, seed: u64) -> Result<Self> {
        Self::bind(recipe, level, Some(grid), seed)
    }

    fn bind(recipe: &Recipe, info: &TerrainInfo, grid: Option<Grid>, seed: u64) -> Result<Self> {
        info.validate()?;
        let (frame, mut layers) = (Frame::new(info, grid), Vec::new());
        for layer in recipe.layers() {
            let bound = Bound::new(recipe, &layers, info.palette(), &frame, seed);
            layers.push(bound.map_err(|error| error.within(layer.subject()))?);
        }
        let inner = Inner { recipe: recipe.clone(), seed, info: info.clone(), frame, layers };
        let scatter = Self(Arc::new(inner));
        let advice = "its points are too dense for the distance that others keep from them";
        scatter.check_load(0.0, |_| Some(0), advice).map(|()| scatter)
    }

    /// The recipe.
    pub fn recipe(&self) -> &Recipe {
        &self.0.recipe
    }

    /// The seed.
    pub fn seed(&self) -> u64 {
        self.0.seed
    }

    /// The instances whose points are over an area, in order of id.
    ///
    /// # Errors
    /// The terrain is not of the level that it was fitted to, or can't be read; or the area is out
    /// of range, over 65,536 columns wide, or over 2^27 squared spacings.
    pub fn place(&self, terrain: &dyn Terrain, area: Area) -> Result<Vec<Instance>> {
        self.check_level(terrain.info())?;
        let area = area.checked()?;
        let [width, depth] = [0, 1].map(|axis| area.max[axis].abs_diff(area.min[axis]) + 1);
        let surface = f64::from(width) * f64::from(depth) * self.0.frame.unit * self.0.frame.unit;
        let cells = self.0.layers.iter().map(|layer| match &layer.source {
            Source::Noise(noise, _) => surface / (noise.spacing() * noise.spacing()),
            _ => 0.0,
        });
        if width.max(depth) > MAX_SIDE || cells.sum::<f64>() > MAX_CELLS {
            return Err(Error::limit(format!(
                "{width}×{depth} columns are too many to place at once; place them in parts"
            )));
        }
        let starts = |axis: usize| (area.min[axis]..=area.max[axis]).step_by(TILE as usize);
        let tile =
            |min: [i32; 2]| Area { min, max: [0, 1].map(|i| area.max[i].min(min[i] + TILE - 1)) };
        let tiles = Vec::from_iter(starts(1).flat_map(|z| starts(0).map(move |x| tile([x, z]))));
        let placed =
            crate::base::parallel::map(&tiles, |&tile| self.place_some(terrain, tile, |_| Some(0)));
        let mut instances = placed.into_iter().collect::<Result<Vec<_>>>()?.concat();
        instances.sort_by_cached_key(Instance::id);
        Ok(instances)
    }

    /// The instance of this id, if the ground has one.
    ///
    /// # Errors
    /// As [`place`](Self::place).
    pub fn find(&self, terrain: &dyn Terrain, id: InstanceId) -> Result<Option<Instance>> {
        self.check_level(terrain.info())?;
        let Some(area) = self.area_of(id) else { return Ok(None) };
        let placed =
            self.place_some(terrain, area, |layer| (layer.tag == id.tag()).then_some(0))?;
        Ok(placed.into_iter().find(|instance| instance.id == id))
    }

    /// The layer that an id belongs to. One that was added to the world has none.
    pub fn layer_of(&self, id: InstanceId) -> Option<&ScatterLayer> {
        self.bound_of(id).map(|(layer, _)| layer)
    }

    /// The way down to the pick of an instance of blue noise, for its tags and weights.
    pub fn trace(&self, id: InstanceId) -> Option<Trace<'_>> {
        let (layer, Bound { source: Source::Noise(_, picker), .. }) = self.bound_of(id)? else {
            return None;
        };
        picker.trace(&point(layer, id)).ok()?
    }

    /// The instances of the layers for which `margin` says how far around `area` they are wanted.
    pub(super) fn place_some(
        &self,
        terrain: &dyn Terrain,
        area: Area,
        margin: impl Fn(&Bound) -> Option<i32>,
    ) -> Result<Vec<Instance>> {
        let Inner { recipe, frame, layers, seed, .. } = &*self.0;
        let (ground, library, world) =
            (&mut Ground::new(terrain), recipe.library(), Draw::seed(*seed));
        let (mut sites, mut instances) = (Vec::<Vec<Site>>::new(), Vec::new());
        for ((layer, bound), needed) in
            recipe.layers().iter().zip(layers).zip(self.margins(&margin))
        {
            let mut siting = Siting { layer, bound, library, frame, world, ground };
            let mut found =
                needed.map_or(Ok(Vec::new()), |needed| siting.sites(grown(area, needed)))?;
            bound.keep_from.iter().for_each(|&(at, far)| keep_from(&mut found, &sites[at], far));
            if let Some(wanted) = margin(bound).map(|margin| grown(area, margin)) {
                let all = found.iter().map(|site| site.instance);
                instances.extend(all.filter(|instance| wanted.contains(instance.column())));
            }
            sites.push(found);
        }
        Ok(instances)
    }

    /// How far around an area each layer is needed, for itself or for those that keep from it.
    fn margins(&self, wanted: impl Fn(&Bound) -> Option<i32>) -> Vec<Option<i32>> {
        let mut margins = Vec::from_iter(self.0.layers.iter().map(wanted));
        for (index, layer) in self.0.layers.iter().enumerate().rev() {
            for &(earlier, far) in &layer.keep_from {
                let needed = margins[index].map(|own| own + self.0.frame.columns_in(far));
                margins[earlier] = margins[earlier].max(needed);
            }
        }
        margins
    }

    /// Columns that hold the point of an id, if it can have one.
    pub(crate) fn area_of(&self, id: InstanceId) -> Option<Area> {
        let frame = &self.0.frame;
        let column = match id.tag() {
            InstanceId::ADDED => id.coordinates().map(|v| v.try_into().unwrap_or(i32::MAX)),
            _ => match &self.bound_of(id)?.1.source {
                Source::Noise(noise, _) => {
                    frame.column_at(noise.proposal(id.coordinates(), id.detail()))
                }
                Source::Lines(lines) => lines.get(id, frame)?.column,
                Source::Border(_) => return border_area(id)?.checked().ok(),
            },
        };
        Area { min: column, max: column }.checked().ok()
    }

    /// The columns whose instances can change with the ground of an area.
    pub(crate) fn affected_by(&self, area: Area) -> Area {
        self.0.layers.iter().map(|layer| layer.affected_by(area)).fold(area, Area::union)
    }

    pub(crate) fn check_level(&self, info: &TerrainInfo) -> Result<()> {
        match *info == self.0.info {
            true => Ok(()),
            false => Err(Error::invalid(
                "the scatter was fitted to a level with other materials or scale",
            )),
        }
    }

    /// Checks that its footprints can block routes on a grid.
    pub(crate) fn check_grid(&self, grid: Grid) -> Result<()> {
        if Frame::new(&self.0.info, Some(grid)) != self.0.frame {
            return Err(Error::invalid("the tiles lie on another grid; use `Scatter::on_grid`"));
        }
        let advice =
            "its points are too dense to block routes; widen its spacing to a cell or more";
        let side = f64::from(REGION_CHUNKS * CHUNK_SIDE) * grid.cell;
        self.check_load(side, |layer| layer.blocking, advice)
    }

    /// Refuses a layer with too many points in a square of `side` world units and its margin.
    fn check_load(&self, side: f64, margin: fn(&Bound) -> Option<i32>, advice: &str) -> Result<()> {
        let layers = self.0.recipe.layers().iter().zip(&self.0.layers);
        for ((layer, bound), margin) in layers.zip(self.margins(margin)) {
            if let (Source::Noise(noise, _), Some(margin)) = (&bound.source, margin) {
                let across = (side + 2.0 * f64::from(margin) * self.0.frame.unit) / noise.spacing();
                if across * across > MAX_CELLS_A_LOAD {
                    return Err(Error::limit(advice).within(layer.subject()));
                }
            }
        }
        Ok(())
    }

    pub(super) fn frame(&self) -> &Frame {
        &self.0.frame
    }

    pub(super) fn bounds(&self) -> &[Bound] {
        &self.0.layers
    }

    pub(super) fn bound_of(&self, id: InstanceId) -> Option<(&ScatterLayer, &Bound)> {
        self.0.recipe.layers().iter().zip(&self.0.layers).find(|(_, bound)| bound.tag == id.tag())
    }
}

impl fmt::Debug for Scatter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layers = Vec::from_iter(self.0.recipe.layers().iter().map(ScatterLayer::name));
        f.debug_struct("Scatter").field("seed", &self.0.seed).field("layers", &layers).finish()
    }
}
