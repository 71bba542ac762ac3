//! Places all of a recipe's layers on a level.
//!
//! An area is placed without any state from other areas. Where one layer keeps its distance from
//! an earlier one, the earlier layer is placed again in a margin around the area. So instances are
//! the same however the world is cut into areas, and in whatever order those are placed.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::border::area_of_piece;
use super::fitted::{FittedLayer, PointSource, Separation};
use super::floors::FloorReader;
use super::frame::{Frame, grown};
use super::placer::{LayerPlacer, Placed, drop_near};
use super::sockets::TagTable;
use super::{Instance, InstanceId, Recipe, ScatterLayer};
use crate::base::parallel;
use crate::base::space::{CHUNK_SIDE, Grid, REGION_CHUNKS};
use crate::level::terrain::{Area, Terrain, TerrainInfo};
use crate::scenery::collection::random::RandomBits;
use crate::scenery::collection::{TagSources, Trace};
use crate::{Error, Result};

/// Columns along a side of the tile that one thread places at a time.
const TILE_SIDE: i32 = 256;
/// The most columns along a side of the area of one call.
const MAX_SIDE: u32 = 1 << 16;
/// The most cells of blue noise in one call, over all layers: about 70 million instances.
const MAX_CELLS: f64 = (1u64 << 27) as f64;
/// The most cells of one layer's blue noise that loading a chunk or a region may have to make.
const MAX_CELLS_PER_LOAD: f64 = (1u64 << 21) as f64;

struct ScatterData {
    recipe: Recipe,
    seed: u64,
    info: TerrainInfo,
    frame: Frame,
    layers: Vec<FittedLayer>,
    tags: TagTable,
}

/// A recipe fitted to a level and a seed. An instance depends only on those and on the ground
/// nearby, so areas can be placed in any order and on any thread. Clones share the data.
#[derive(Clone)]
pub struct Scatter(Arc<ScatterData>);

impl Scatter {
    /// Fits a recipe to a level's materials and scale. The result works on any level that has the
    /// same ones, whatever its id, doors and links.
    ///
    /// # Errors
    /// A layer names a material that the level lacks, has a line too short for its rule, has a
    /// spacing under a sixteenth of a voxel, has rules or footprints that reach over 256 voxels, or
    /// keeps a distance from another layer that is over about 700 times that layer's spacing. Or
    /// there are over 4,096 layers, where each chain of socket names counts as one.
    pub fn new(recipe: &Recipe, level: &TerrainInfo, seed: u64) -> Result<Self> {
        Self::fit(recipe, level, None, seed)
    }

    /// As [`new`](Self::new), for a level that is baked on `grid`. That makes a difference only
    /// to a tile map, whose tiles lie wherever the grid's cells do.
    pub fn on_grid(recipe: &Recipe, level: &TerrainInfo, grid: Grid, seed: u64) -> Result<Self> {
        Self::fit(recipe, level, Some(grid), seed)
    }

    fn fit(recipe: &Recipe, info: &TerrainInfo, grid: Option<Grid>, seed: u64) -> Result<Self> {
        info.validate()?;
        let (frame, mut layers, mut tags) =
            (Frame::new(info, grid), Vec::new(), TagTable::default());
        for layer in recipe.layers() {
            let fitted = FittedLayer::new(recipe, &layers, &mut tags, info.palette(), &frame, seed);
            layers.push(fitted.map_err(|error| error.within(layer.describe()))?);
        }
        let data =
            ScatterData { recipe: recipe.clone(), seed, info: info.clone(), frame, layers, tags };
        let scatter = Self(Arc::new(data));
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
    /// The terrain has other materials or scale than the scatter's level, or can't be read; or the
    /// area is out of range, over 65,536 columns wide, or over 2^27 squared spacings.
    pub fn place(&self, terrain: &dyn Terrain, area: Area) -> Result<Vec<Instance>> {
        self.check_level(terrain.info())?;
        let area = area.checked()?;
        let [width, depth] = [0, 1].map(|axis| area.max[axis].abs_diff(area.min[axis]) + 1);
        let spacing = self.0.frame.spacing;
        let surface = f64::from(width) * f64::from(depth) * spacing * spacing;
        let cells = self.0.layers.iter().map(|layer| surface * layer.points_per_area);
        if width.max(depth) > MAX_SIDE || cells.sum::<f64>() > MAX_CELLS {
            let cause = format!("{width}×{depth} columns are too many to place at once");
            return Err(Error::limit(cause + "; place them in parts"));
        }
        let starts = |axis: usize| (area.min[axis]..=area.max[axis]).step_by(TILE_SIDE as usize);
        let end = |start: i32, axis: usize| area.max[axis].min(start + TILE_SIDE - 1);
        let tile = |x, z| Area { min: [x, z], max: [end(x, 0), end(z, 1)] };
        let tiles = Vec::from_iter(starts(1).flat_map(|z| starts(0).map(move |x| tile(x, z))));
        let placed = parallel::map(&tiles, |&tile| self.place_some(terrain, tile, |_| Some(0)));
        let mut instances = placed.into_iter().collect::<Result<Vec<_>>>()?.concat();
        instances.sort_by_cached_key(Instance::id);
        Ok(instances)
    }

    /// The instance of this id, if there is one. It fails as [`place`](Self::place) does.
    pub fn find(&self, terrain: &dyn Terrain, id: InstanceId) -> Result<Option<Instance>> {
        self.check_level(terrain.info())?;
        let Some(area) = self.area_of(id) else { return Ok(None) };
        let tag = self.fitted_layer_of(id).map(|(_, layer)| layer.tag);
        let placed =
            self.place_some(terrain, area, |layer| (Some(layer.tag) == tag).then_some(0))?;
        Ok(placed.into_iter().find(|instance| instance.id == id))
    }

    /// The layer that an id belongs to. An instance that the game added has none.
    pub fn layer_of(&self, id: InstanceId) -> Option<&ScatterLayer> {
        self.fitted_layer_of(id).map(|(layer, _)| layer)
    }

    /// The instance on whose socket this one is, if it is on one.
    pub fn parent_of(&self, id: InstanceId) -> Option<InstanceId> {
        self.0.tags.parent_of(id)
    }

    /// The choices behind an instance's pick, for its tags and weights. A module that a rule has
    /// laid has none, and nor has an instance that the game added.
    pub fn trace(&self, instance: &Instance) -> Option<Trace<'_>> {
        let (layer, fitted) = self.fitted_layer_of(instance.id)?;
        self.0.recipe.library().get(instance.pick).ok()?;
        fitted.source.picker()?.retrace(
            &layer.point(instance.id),
            instance.pick,
            instance.root_entry,
        )
    }

    /// An instance's tags from every source. Without a [trace](Self::trace), those are its entry's
    /// and its collection's.
    ///
    /// # Errors
    /// The instance is of another library.
    pub fn tags(&self, instance: &Instance) -> Result<BTreeSet<&str>> {
        let picked = self.0.recipe.library().get(instance.pick)?;
        Ok(match self.trace(instance) {
            Some(trace) => trace.tags(TagSources::ALL),
            None => picked.entry().tags().chain(picked.host().tags()).collect(),
        })
    }

    /// Places the layers for which `margin` gives a number, that many columns around `area`.
    pub(super) fn place_some(
        &self,
        terrain: &dyn Terrain,
        area: Area,
        margin: impl Fn(&FittedLayer) -> Option<i32>,
    ) -> Result<Vec<Instance>> {
        let ScatterData { recipe, frame, layers, seed, .. } = &*self.0;
        let (library, mask_random) = (recipe.library(), RandomBits::new(*seed));
        let floors = &mut FloorReader::new(terrain);
        let (mut by_layer, mut instances) = (Vec::<Vec<Placed>>::new(), Vec::new());
        for (index, needed) in self.needed_margins(&margin).into_iter().enumerate() {
            let (layer, fitted) = (&recipe.layers()[index], &layers[index]);
            let mut placer = LayerPlacer { layer, fitted, library, frame, mask_random, floors };
            let mut placed =
                needed.map_or(Ok(Vec::new()), |far| placer.place(grown(area, far), &by_layer))?;
            for separation in &fitted.separations {
                drop_near(&mut placed, &by_layer[separation.layer], separation.distance);
            }
            if let Some(wanted) = margin(fitted).map(|margin| grown(area, margin)) {
                let all = placed.iter().map(|one| one.instance);
                instances.extend(all.filter(|instance| wanted.contains(instance.column())));
            }
            by_layer.push(placed);
        }
        Ok(instances)
    }

    /// How many columns around an area each layer must be placed, if at all: the margin that is
    /// wanted of it, or more if a later layer keeps its distance from it or uses its sockets.
    fn needed_margins(&self, wanted: impl Fn(&FittedLayer) -> Option<i32>) -> Vec<Option<i32>> {
        let mut margins = Vec::from_iter(self.0.layers.iter().map(wanted));
        for (index, fitted) in self.0.layers.iter().enumerate().rev() {
            if let Some(parent) = fitted.source.parent() {
                margins[parent] = margins[parent].max(margins[index]);
            }
            for &Separation { layer, distance } in &fitted.separations {
                let needed = margins[index].map(|own| own + self.0.frame.columns_in(distance));
                margins[layer] = margins[layer].max(needed);
            }
        }
        margins
    }

    /// The columns in which the instance of an id can be; `None` if no instance can have the id.
    pub(crate) fn area_of(&self, id: InstanceId) -> Option<Area> {
        let frame = &self.0.frame;
        let column = match id.tag() {
            InstanceId::ADDED => id.coordinates().map(|v| v.try_into().unwrap_or(i32::MAX)),
            _ => match &self.fitted_layer_of(id)?.1.source {
                PointSource::Noise { noise, .. } => {
                    frame.column_at(noise.proposal(id.coordinates(), id.detail()))
                }
                PointSource::Lines(lines) => *lines.columns.get(&id)?,
                PointSource::Border(_) => return area_of_piece(id)?.checked().ok(),
                PointSource::Sockets { .. } => return self.area_of(self.parent_of(id)?),
            },
        };
        Area { min: column, max: column }.checked().ok()
    }

    /// The columns whose instances can change with the ground of an area.
    pub(crate) fn affected_by(&self, area: Area) -> Area {
        self.0.layers.iter().map(|layer| layer.affected_by(area)).fold(area, Area::union)
    }

    /// Compares only what placing depends on, so a patched level with another id, or other doors
    /// or links, passes.
    pub(crate) fn check_level(&self, info: &TerrainInfo) -> Result<()> {
        let scale = |of: &TerrainInfo| (of.voxel_size(), of.steps_per_voxel(), of.is_tiled());
        if info.palette() != self.0.info.palette() || scale(info) != scale(&self.0.info) {
            let cause = "the scatter was fitted to a level with other materials or scale";
            return Err(Error::invalid(cause));
        }
        Ok(())
    }

    /// Checks that the footprints can block routes on a grid.
    pub(crate) fn check_grid(&self, grid: Grid) -> Result<()> {
        if Frame::new(&self.0.info, Some(grid)) != self.0.frame {
            return Err(Error::invalid("the tiles lie on another grid; use `Scatter::on_grid`"));
        }
        let advice =
            "its points are too dense to block routes; widen its spacing to a cell or more";
        let side = f64::from(REGION_CHUNKS * CHUNK_SIDE) * grid.cell;
        self.check_load(side, |layer| layer.blocking_reach, advice)
    }

    /// Refuses a layer with too many points in a square of `side` world units and its margin.
    fn check_load(
        &self,
        side: f64,
        margin: fn(&FittedLayer) -> Option<i32>,
        advice: &str,
    ) -> Result<()> {
        let layers = self.0.recipe.layers().iter().zip(&self.0.layers);
        for ((layer, fitted), margin) in layers.zip(self.needed_margins(margin)) {
            let across = margin.map_or(0.0, |it| side + 2.0 * f64::from(it) * self.0.frame.spacing);
            if across * across * fitted.points_per_area > MAX_CELLS_PER_LOAD {
                return Err(Error::limit(advice).within(layer.describe()));
            }
        }
        Ok(())
    }

    pub(super) fn frame(&self) -> &Frame {
        &self.0.frame
    }

    pub(super) fn fitted_layers(&self) -> &[FittedLayer] {
        &self.0.layers
    }

    pub(super) fn fitted_layer_of(&self, id: InstanceId) -> Option<(&ScatterLayer, &FittedLayer)> {
        self.0
            .tags
            .layer_of(id)
            .map(|index| (&self.0.recipe.layers()[index], &self.0.layers[index]))
    }

    /// The layer of an id, and those that are on its sockets, directly or not.
    pub(super) fn layers_on(&self, id: InstanceId) -> impl Iterator<Item = &FittedLayer> {
        let (layers, root) = (&self.0.layers, self.0.tags.layer_of(id));
        let is_on_root = move |&index: &usize| {
            std::iter::successors(Some(index), |&at| layers[at].source.parent())
                .any(|at| Some(at) == root)
        };
        (0..layers.len()).filter(is_on_root).map(|index| &layers[index])
    }
}

impl fmt::Debug for Scatter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layers = Vec::from_iter(self.0.recipe.layers().iter().map(ScatterLayer::name));
        f.debug_struct("Scatter").field("seed", &self.0.seed).field("layers", &layers).finish()
    }
}
