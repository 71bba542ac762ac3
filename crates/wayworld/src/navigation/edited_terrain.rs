//! A level with its edits and added parts, and the nodes that each change affects.
//!
//! Edits change the level's own voxels, and parts lie over the result. So neither depends on the
//! other, nor on the order in which they came.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::base::space::hash::FastMap;
use crate::base::space::{CHUNK_SIDE, REGION_SIDE, RegionKey, Volume};
use crate::level::edit::{Edit, EditSet, Splice, difference, splice};
use crate::level::terrain::{Area, Extent, Patch, PatchKey, Terrain, TerrainInfo};
use crate::level::terrain::{Frame, Part, PartKey, PartSet, PlacedPart};
use crate::navigation::bake::{Layout, Window};
use crate::navigation::graph::APRON;
use crate::navigation::graph::Catalog;
use crate::{Error, Result};

/// Patches that stay cached after a commit, since the next edit is likely to be nearby.
const PATCHES_KEPT: usize = 256;
/// Patches read ahead for one commit. Those of a larger edit are read again as it is baked.
const MAX_PATCHES_CACHED: usize = 4096;
/// The limits of a part that is added to a running world, in voxel columns and in height steps.
const MAX_PART_SIDE: u32 = 8192;
const MAX_PART_HEIGHT: u32 = 1 << 22;

/// What is affected by adding, moving or removing a part.
#[derive(Default)]
pub(crate) struct PartChange {
    /// The places whose nodes or exits may change.
    pub volumes: Vec<Volume>,
    /// Boxes around the voxels that may change, each as `[min, max]`.
    pub voxels: Vec<[[i32; 3]; 2]>,
    /// The regions that may have gained nodes.
    pub regions: Vec<RegionKey>,
}

#[derive(Clone)]
struct CachedPatch {
    level: Arc<Patch>,
    edited: Arc<Patch>,
}

/// A level with its edits and parts. A clone is a snapshot.
#[derive(Clone)]
pub(crate) struct EditedTerrain {
    level: Arc<dyn Terrain>,
    edits: EditSet,
    parts: Arc<PartSet>,
    /// The patches in and around recent edits, read ahead so that baking them again can't fail.
    cache: Arc<FastMap<PatchKey, CachedPatch>>,
}

impl EditedTerrain {
    pub(crate) fn new(level: Arc<dyn Terrain>, layout: &Layout) -> Self {
        let parts = Arc::new(PartSet::new(Frame::on_grid(&layout.terrain, &layout.grid)));
        Self { level, edits: EditSet::default(), parts, cache: Arc::default() }
    }

    pub(crate) fn edits(&self) -> &EditSet {
        &self.edits
    }

    /// The level without any change.
    pub(crate) fn level(&self) -> &dyn Terrain {
        &*self.level
    }

    /// Whether an edit or a part may change a patch of the level.
    pub(crate) fn has_changes_in(&self, key: PatchKey) -> bool {
        let mut has_changes = self.edits.edits_in(key).next().is_some();
        self.parts.each_near(Area::of_patch(key), |_| has_changes = true);
        has_changes
    }

    pub(crate) fn part(&self, key: PartKey) -> Option<&Part> {
        self.parts.get(key).map(|placed| &placed.part)
    }

    /// Applies edits in order. Returns for each the places whose nodes or exits may change, and the
    /// regions with floors where an edit reaches past `catalog`. After an error nothing has
    /// changed.
    pub(crate) fn apply(
        &mut self,
        edits: &[Edit],
        layout: &Layout,
        catalog: &Catalog,
    ) -> Result<(Vec<Volume>, Vec<RegionKey>)> {
        let (mut volumes, mut splices) = (Vec::new(), BTreeMap::<PatchKey, Vec<Splice>>::new());
        for edit in edits {
            let splice = edit.splice(self.info())?;
            volumes.push(self.prepare_change(splice.area, [splice.bottom, splice.top], layout)?);
            splice.area.patches().for_each(|key| splices.entry(key).or_default().push(splice));
        }
        let (mut differences, mut to_cache) = (Vec::new(), Vec::new());
        for (key, splices) in splices {
            let CachedPatch { level, edited } = self.patch(key)?;
            let edited = Arc::new(splice(key, &edited, &level, &splices));
            edited.validate(key, self.info())?;
            let boxes = difference(&level, &edited);
            // A save holds each box as an edit, so each must be within an edit's limits.
            for filled in &boxes {
                Volume::new([0, filled.bottom, 0], [0, filled.top, 0]).checked()?;
            }
            differences.push((key, boxes));
            if self.cache.contains_key(&key) {
                to_cache.push((key, CachedPatch { level, edited }));
            }
        }
        let is_past_catalog =
            |volume: &&Volume| !volume.regions(&layout.grid).all(|key| catalog.contains(key));
        let past_catalog = Vec::from_iter(volumes.iter().filter(is_past_catalog).copied());
        // Floors are looked for after the edits. With a full cache, that needs reads that may fail.
        let may_fail = !past_catalog.is_empty() && self.cache.len() >= MAX_PATCHES_CACHED;
        let before = may_fail.then(|| self.clone());
        Arc::make_mut(&mut self.cache).extend(to_cache);
        differences.into_iter().for_each(|(key, boxes)| self.edits.replace(key, boxes));
        let regions = past_catalog.iter().map(|&volume| self.regions_with_floors(volume, layout));
        let regions = regions.collect::<Result<Vec<_>>>();
        if let (Err(_), Some(before)) = (&regions, before) {
            *self = before;
        }
        Ok((volumes, regions?.concat()))
    }

    /// Adds or replaces the part with this key, or removes it if `part` is `None`. After an error
    /// nothing has changed.
    pub(crate) fn set_part(
        &mut self,
        key: PartKey,
        part: Option<&Part>,
        layout: &Layout,
    ) -> Result<PartChange> {
        let placed = part.map(|part| place(part, layout)).transpose()?;
        let bounds = self.parts.get(key).into_iter().chain(&placed).map(|it| it.bounds);
        let mut bounds = Vec::from_iter(bounds);
        // A short move is baked in one piece.
        if let [old, new] = bounds[..]
            && old.intersects(new)
        {
            bounds = vec![old.union(new)];
        }
        let (mut change, steps) = (PartChange::default(), self.info().steps_per_voxel().into());
        for [min, max] in bounds.into_iter().map(|bounds| [bounds.min(), bounds.max()]) {
            let area = Area { min: [min.x, min.z], max: [max.x, max.z] };
            change.volumes.push(self.prepare_change(area, [min.y, max.y], layout)?);
            change.voxels.push([min, max].map(|at| [at.x, at.y.div_euclid(steps), at.z]));
        }
        if let (Some(placed), Some(&volume)) = (&placed, change.volumes.last()) {
            // The level's own floors count too: a part may widen one until a body fits on it.
            change.regions = self.regions_with_floors(volume, layout)?;
            change.regions.extend(regions_with_floors_of(placed, volume, layout));
        }
        Arc::make_mut(&mut self.parts).replace(key, placed);
        Ok(change)
    }

    /// Reads all that adding or removing a part will need.
    pub(crate) fn read_ahead_for(&mut self, part: &Part, layout: &Layout) -> Result<()> {
        self.prepare_change(place(part, layout)?.area(), [0; 2], layout).map(drop)
    }

    /// Empties the cache of patches if it holds more than `PATCHES_KEPT`.
    pub(crate) fn trim(&mut self) {
        if self.cache.len() > PATCHES_KEPT {
            self.cache = Arc::default();
        }
    }

    /// The first column of each chunk that edits or parts affect, in or around a region.
    pub(crate) fn edited_chunks(&self, key: RegionKey, layout: &Layout) -> Result<Vec<Volume>> {
        let ring = Window::square(key.origin(), REGION_SIDE).grown(CHUNK_SIDE);
        let mut chunks = BTreeSet::new();
        let near = layout.voxels_under(ring.grown(layout.margin() + APRON));
        let mut areas = Vec::from_iter(self.edits.areas_near(near));
        self.parts.each_near(near, |part| areas.push(part.area()));
        for area in areas {
            if let Some(window) = affected_columns(area, layout)?.clipped(ring) {
                chunks.extend(window.volume().chunk_columns());
            }
        }
        let first_column = |[x, z]: [i32; 2]| Volume::from([x * CHUNK_SIDE, 0, z * CHUNK_SIDE]);
        Ok(chunks.into_iter().map(first_column).collect())
    }

    /// The regions that have a walkable top in `volume`, parts aside.
    fn regions_with_floors(&self, volume: Volume, layout: &Layout) -> Result<Vec<RegionKey>> {
        let (grid, heights) = (&layout.grid, volume.min().y..=volume.max().y);
        let (min, max) = (grid.region_of(volume.min()), grid.region_of(volume.max()));
        let mut found = Vec::new();
        for (x, z) in (min.x..=max.x).flat_map(|x| (min.z..=max.z).map(move |z| (x, z))) {
            let part = volume.clipped(Volume::of_region(grid, RegionKey { x, y: min.y, z }));
            let area = layout.voxels_under(part.unwrap_or(volume).grown(layout.spill(), 0).into());
            let mut layers = BTreeSet::new();
            for key in area.patches() {
                let patch = self.patch(key)?.edited;
                let columns = key.columns().filter(|&at| area.contains(at));
                let spans = columns.flat_map(|[x, z]| patch.column(x, z));
                let floors = spans.flat_map(|span| layout.floors_on(span));
                layers.extend(grid.layers_of(floors.filter(|floor| heights.contains(floor))));
            }
            found.extend(layers.into_iter().map(|y| RegionKey { x, y, z }));
        }
        Ok(found)
    }

    /// Caches the patches needed to rebake a change to `area` between two heights. Returns the
    /// places whose nodes or exits may change.
    fn prepare_change(
        &mut self,
        area: Area,
        [bottom, top]: [i32; 2],
        layout: &Layout,
    ) -> Result<Volume> {
        let tallest = layout.fits.iter().map(|fit| fit.height).max().unwrap_or(0);
        // A wall keeps a wide body from floors that are higher or lower along a slope.
        let slope_rise = layout.margin().saturating_mul(layout.reach() / 2).min(1 << 28);
        let window = affected_columns(area, layout)?;
        let read_by_baker = window.volume().whole_chunks().grown(APRON + layout.margin(), 0);
        self.read_ahead(layout.voxels_under(read_by_baker.into()))?;
        let volume = Volume::new(window.min.at(bottom), window.max.at(top));
        // On a mesh, the surface of water decides what becomes of the bed far below.
        let has_deep_water = layout.wet_kinds.is_some() && layout.terrain.is_mesh();
        let depth = if has_deep_water { layout.region_height() } else { 0 };
        let by_links = 2 * layout.link_reach()[1];
        Ok(volume.grown(0, tallest + 2 * layout.reach() + slope_rise + by_links + depth))
    }

    fn read_ahead(&mut self, area: Area) -> Result<()> {
        for key in area.patches() {
            if self.cache.len() < MAX_PATCHES_CACHED && !self.cache.contains_key(&key) {
                let patch = self.patch(key)?;
                Arc::make_mut(&mut self.cache).insert(key, patch);
            }
        }
        Ok(())
    }

    fn patch(&self, key: PatchKey) -> Result<CachedPatch> {
        if let Some(cached) = self.cache.get(&key) {
            return Ok(cached.clone());
        }
        let mut level = Patch::default();
        self.level.read(key, &mut level)?;
        let (edited, level) = (self.with_edits(key, &level)?, Arc::new(level));
        Ok(CachedPatch { edited: edited.map_or_else(|| Arc::clone(&level), Arc::new), level })
    }

    /// A patch of the level with its edits, if it has any.
    fn with_edits(&self, key: PatchKey, level: &Patch) -> Result<Option<Patch>> {
        let splices = self.edits.edits_in(key).map(|edit| edit.splice(self.info()));
        let splices = splices.collect::<Result<Vec<_>>>()?;
        Ok((!splices.is_empty()).then(|| splice(key, level, level, &splices)))
    }
}

/// Places a part on the level's grid, and checks it against the limits of a running world.
pub(crate) fn place(part: &Part, layout: &Layout) -> Result<PlacedPart> {
    let frame = Frame::on_grid(&layout.terrain, &layout.grid);
    let placed = PlacedPart::new(part, frame, &layout.terrain)?;
    let height = placed.bounds.max().y.abs_diff(placed.bounds.min().y);
    if placed.area().longest_side() > MAX_PART_SIDE || height > MAX_PART_HEIGHT {
        let [x, y, z] = part.transform().position;
        return Err(Error::limit(format!(
            "the part at ({x}, {y}, {z}) is over {MAX_PART_SIDE} voxels wide or {MAX_PART_HEIGHT} \
             steps high"
        )));
    }
    layout.columns_over(placed.area()).map(|_| placed)
}

/// The regions in which a part that lies within `volume` may make a floor.
fn regions_with_floors_of(part: &PlacedPart, volume: Volume, layout: &Layout) -> Vec<RegionKey> {
    let (grid, mut found) = (&layout.grid, Vec::new());
    let max_slope = layout.fits.iter().map(|fit| fit.slope).max().unwrap_or(0);
    for key in Window::from(volume).volume().regions(grid) {
        let columns = Window::square(key.origin(), REGION_SIDE).grown(layout.spill());
        if let Some([bottom, top]) = part.floors_in(layout.voxels_under(columns), max_slope) {
            // A steep face that rises a little from a floor is stood on too.
            let ends = [bottom, top.saturating_add(layout.reach())];
            let [lowest, highest] = ends.map(|y| grid.region_of(key.origin().at(y)).y);
            found.extend((lowest..=highest).map(|y| RegionKey { y, ..key }));
        }
    }
    found
}

/// The columns whose nodes or exits depend on an area of voxels.
fn affected_columns(area: Area, layout: &Layout) -> Result<Window> {
    Ok(layout.columns_over(area)?.grown(layout.margin() + APRON))
}

impl std::fmt::Debug for EditedTerrain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("EditedTerrain").finish_non_exhaustive()
    }
}

impl Terrain for EditedTerrain {
    fn info(&self) -> &TerrainInfo {
        self.level.info()
    }

    fn heap_bytes(&self) -> u64 {
        self.level.heap_bytes()
    }

    fn extent(&self) -> Extent {
        let mut extent = self.level.extent();
        if let Extent::Areas(areas) = &mut extent {
            areas.extend(self.edits.areas_near(Area::ALL).chain(self.parts.areas_near(Area::ALL)));
        }
        extent
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        if let Some(cached) = self.cache.get(&key) {
            patch.copy_from(&cached.edited);
        } else {
            self.level.read(key, patch)?;
            if let Some(edited) = self.with_edits(key, patch)? {
                *patch = edited;
            }
        }
        self.parts.lay_over(key, self.info(), patch)
    }
}
