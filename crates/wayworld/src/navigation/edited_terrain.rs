//! A level with its edits, and which nodes an edit bears on.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::Result;
use crate::base::space::hash::FastMap;
use crate::base::space::{CHUNK_SIDE, MAX_COORDINATE, REGION_SIDE, RegionKey, Volume};
use crate::level::edit::{Edit, EditSet, Splice, difference, splice};
use crate::level::terrain::{Area, Extent, Patch, PatchKey, Span, Terrain, TerrainInfo};
use crate::navigation::bake::{Layout, Window};
use crate::navigation::graph::APRON;

/// Patches that stay cached after a commit, since the next edit is likely to be nearby.
const PATCHES_KEPT: usize = 256;
/// Patches read ahead for one commit. Those of a larger edit are read again as it is baked.
const MAX_PATCHES_CACHED: usize = 4096;

#[derive(Clone)]
struct CachedPatch {
    level: Arc<Patch>,
    edited: Arc<Patch>,
}

/// A level with its edits. A clone is a snapshot.
#[derive(Clone)]
pub(crate) struct EditedTerrain {
    level: Arc<dyn Terrain>,
    edits: EditSet,
    /// The patches in and around recent edits, read ahead so that baking them again can't fail.
    cache: Arc<FastMap<PatchKey, CachedPatch>>,
}

impl EditedTerrain {
    pub(crate) fn new(level: Arc<dyn Terrain>) -> Self {
        Self { level, edits: EditSet::default(), cache: Arc::default() }
    }

    pub(crate) fn edits(&self) -> &EditSet {
        &self.edits
    }

    /// Applies edits in order, and gives for each the places whose nodes or exits may change.
    /// After an error nothing has changed.
    pub(crate) fn apply(&mut self, edits: &[Edit], layout: &Layout) -> Result<Vec<Volume>> {
        let tallest = layout.fits.iter().map(|fit| fit.height).max().unwrap_or(0);
        // A wall keeps a wide body from floors that are higher or lower along a slope.
        let slope_rise = layout.margin().saturating_mul(layout.reach() / 2).min(1 << 28);
        let (mut volumes, mut splices) = (Vec::new(), BTreeMap::<PatchKey, Vec<Splice>>::new());
        for edit in edits {
            let splice = edit.splice(self.info())?;
            let window = affected_columns(splice.area, layout)?;
            let read_by_baker = window.volume().whole_chunks().grown(APRON + layout.margin(), 0);
            self.read_ahead(layout.voxels_under(read_by_baker.into()))?;
            let volume = Volume::new(window.min.at(splice.bottom), window.max.at(splice.top));
            volumes.push(volume.grown(0, tallest + 2 * layout.reach() + slope_rise));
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
        Arc::make_mut(&mut self.cache).extend(to_cache);
        differences.into_iter().for_each(|(key, boxes)| self.edits.replace(key, boxes));
        Ok(volumes)
    }

    /// Frees what was read ahead, unless it is little.
    pub(crate) fn trim(&mut self) {
        if self.cache.len() > PATCHES_KEPT {
            self.cache = Arc::default();
        }
    }

    /// The first column of each chunk that edits bear on, in a region and in the ring around it.
    pub(crate) fn edited_chunks(&self, key: RegionKey, layout: &Layout) -> Result<Vec<Volume>> {
        let ring = Window::square(key.origin(), REGION_SIDE).grown(CHUNK_SIDE);
        let mut chunks = BTreeSet::new();
        let near = layout.voxels_under(ring.grown(layout.margin() + APRON));
        for area in self.edits.areas_near(near) {
            if let Some(window) = affected_columns(area, layout)?.clipped(ring) {
                chunks.extend(window.volume().chunk_columns());
            }
        }
        let first_column = |[x, z]: [i32; 2]| Volume::from([x * CHUNK_SIDE, 0, z * CHUNK_SIDE]);
        Ok(chunks.into_iter().map(first_column).collect())
    }

    /// The regions that have a walkable top in `volume`.
    pub(crate) fn regions_with_floors(
        &self,
        volume: Volume,
        layout: &Layout,
    ) -> Result<Vec<RegionKey>> {
        let (grid, heights) = (&layout.grid, volume.min().y..=volume.max().y);
        let (min, max) = (grid.region_of(volume.min()), grid.region_of(volume.max()));
        let is_floor = |span: &&Span| heights.contains(&span.top) && layout.is_walkable(span);
        let mut found = Vec::new();
        for (x, z) in (min.x..=max.x).flat_map(|x| (min.z..=max.z).map(move |z| (x, z))) {
            let part = volume.clipped(Volume::of_region(grid, RegionKey { x, y: min.y, z }));
            let area = layout.voxels_under(part.unwrap_or(volume).grown(layout.spill(), 0).into());
            let mut layers = BTreeSet::new();
            for key in area.patches() {
                let patch = self.patch(key)?.edited;
                let columns = key.columns().filter(|&at| area.contains(at));
                let floors = columns.flat_map(|[x, z]| patch.column(x, z)).filter(is_floor);
                layers.extend(grid.layers_of(floors.map(|span| span.top)));
            }
            found.extend(layers.into_iter().map(|y| RegionKey { x, y, z }));
        }
        Ok(found)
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

/// The columns whose nodes or exits depend on an area of voxels.
fn affected_columns(area: Area, layout: &Layout) -> Result<Window> {
    Ok(layout.columns_over(area)?.grown(layout.margin() + APRON))
}

impl Terrain for EditedTerrain {
    fn info(&self) -> &TerrainInfo {
        self.level.info()
    }

    fn extent(&self) -> Extent {
        let mut extent = self.level.extent();
        if let Extent::Areas(areas) = &mut extent {
            let everywhere = Area { min: [-MAX_COORDINATE; 2], max: [MAX_COORDINATE; 2] };
            areas.extend(self.edits.areas_near(everywhere));
        }
        extent
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        if let Some(cached) = self.cache.get(&key) {
            patch.copy_from(&cached.edited);
            return Ok(());
        }
        self.level.read(key, patch)?;
        if let Some(edited) = self.with_edits(key, patch)? {
            *patch = edited;
        }
        Ok(())
    }
}
