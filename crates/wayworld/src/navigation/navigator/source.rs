//! Which regions a level has, and where each comes from: a pack's file, or a bake on the spot.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::settings::NavigatorSettings;
use crate::base::job::Meter;
use crate::base::parallel;
use crate::base::space::{CHUNK_SIDE, Column, MAX_COORDINATE, RegionKey, Volume};
use crate::level::terrain::{Extent, Terrain};
use crate::navigation::bake::{BakeSettings, Baker, Layout, Window, stored_columns};
use crate::navigation::edited_terrain::EditedTerrain;
use crate::navigation::graph::{Catalog, Region};
use crate::navigation::pack::{Pack, RegionEntry};
use crate::stream::Fetched;
use crate::{Error, Result};

/// With more edited chunks than this, baking a region whole is quicker than patching it.
const MAX_PATCHED_CHUNKS: usize = 400;
/// The work of baking one of those chunks, and of checking its seams.
const REBAKE_WORK: usize = 8000;
const SEAM_WORK: usize = 256;

#[derive(Clone)]
pub(super) struct RegionSource {
    pub layout: Arc<Layout>,
    /// The level without edits.
    pub terrain: Arc<dyn Terrain>,
    pub catalog: Arc<Catalog>,
    pub pack: Option<Pack>,
    /// Whether the level was baked and loaded whole, so that the regions which changes create must
    /// be loaded without being asked for.
    pub is_loaded_whole: bool,
    /// For a level with an edge, the columns that it covers in the regions at each `[x, z]`.
    windows: Arc<BTreeMap<[i32; 2], Window>>,
    /// Regions that were baked in advance. The first load of each takes it out.
    baked: Arc<Mutex<BTreeMap<RegionKey, Region>>>,
}

impl RegionSource {
    pub(super) fn packed(pack: Pack) -> Self {
        let mut catalog = Catalog::default();
        pack.regions().for_each(|key| catalog.insert(key));
        Self {
            layout: Arc::clone(pack.layout()),
            terrain: Arc::new(pack.clone()),
            catalog: Arc::new(catalog),
            pack: Some(pack),
            is_loaded_whole: false,
            windows: Arc::default(),
            baked: Arc::default(),
        }
    }

    /// Bakes a whole level now. Each column of regions is read once, where loading its regions one
    /// by one would read it for each.
    pub(super) fn baked(terrain: Arc<dyn Terrain>, settings: &BakeSettings) -> Result<Self> {
        let Extent::Areas(areas) = terrain.extent() else {
            return Self::generated(terrain, settings);
        };
        let layout = Arc::new(Layout::new(settings, terrain.info())?);
        let baker = Baker { terrain: &*terrain, layout: &layout };
        let (windows, baked) = (baker.plan(&areas)?, Mutex::new(BTreeMap::new()));
        let stays_open = NavigatorSettings::default().has_tables_ahead(&layout);
        let keep = |mut region: Region| {
            region.bodies.iter_mut().filter(|_| !stays_open).for_each(|body| body.stacks.close());
            parallel::lock(&baked).insert(region.key, region);
            Ok(())
        };
        let bake = |&(&xz, &window): &(_, _)| baker.bake_column(xz, window, keep);
        parallel::map(&Vec::from_iter(&windows), bake).into_iter().collect::<Result<()>>()?;
        let mut catalog = Catalog::default();
        parallel::lock(&baked).keys().for_each(|&key| catalog.insert(key));
        let (catalog, windows, baked) = (catalog.into(), windows.into(), baked.into());
        Ok(Self { layout, terrain, catalog, pack: None, is_loaded_whole: true, windows, baked })
    }

    pub(super) fn generated(terrain: Arc<dyn Terrain>, settings: &BakeSettings) -> Result<Self> {
        let layout = Arc::new(Layout::new(settings, terrain.info())?);
        let (mut catalog, mut windows) = (Catalog::default(), BTreeMap::new());
        match terrain.extent() {
            Extent::Areas(areas) => {
                let baker = Baker { terrain: &*terrain, layout: &layout };
                windows = baker.plan(&areas)?;
                let all = Vec::from_iter(&windows);
                let layers = parallel::map(&all, |&(&xz, &part)| baker.possible_layers(xz, part));
                for (&[x, z], layers) in windows.keys().zip(layers) {
                    layers?.into_iter().for_each(|y| catalog.insert(RegionKey { x, y, z }));
                }
            }
            Extent::Endless(floors) => {
                let region_of = |xz, y| -> Result<RegionKey> {
                    Ok(layout.grid.region_of(Column::new(xz, xz).at(y).checked()?))
                };
                let min = region_of(-MAX_COORDINATE, *floors.start())?;
                let max = region_of(MAX_COORDINATE, *floors.end())?;
                catalog = Catalog::endless(min.y..=max.y, min.x..=max.x)?;
            }
        }
        let (catalog, windows) = (catalog.into(), windows.into());
        Ok(Self {
            layout,
            terrain,
            catalog,
            pack: None,
            is_loaded_whole: false,
            windows,
            baked: Arc::default(),
        })
    }

    /// What the pack lists for a region, if it has the region.
    pub(super) fn entry(&self, key: RegionKey) -> Option<&RegionEntry> {
        self.pack.as_ref()?.manifest().region(key)
    }

    /// A region with the edits of `terrain` in it.
    ///
    /// If the file's nodes don't fit the chunks that are baked for edits, the voxels are taken to
    /// be right. The region is then baked whole, and the mismatch is returned with it.
    pub(super) async fn region(
        &self,
        key: RegionKey,
        terrain: &EditedTerrain,
        fetched: Fetched,
        meter: &Meter,
    ) -> Result<(Region, Option<Error>)> {
        if let Some(region) = parallel::lock(&self.baked).remove(&key) {
            return Ok((region, None));
        }
        let baker = Baker { terrain, layout: &self.layout };
        let edited = terrain.edited_chunks(key, &self.layout)?;
        let pack = self.pack.as_ref().filter(|_| self.entry(key).is_some());
        let Some(pack) = pack.filter(|_| edited.len() <= MAX_PATCHED_CHUNKS) else {
            return Ok((baker.bake_region(key, self.window(key, &edited)?, meter).await?, None));
        };
        let mut region = pack.region(key, fetched, meter).await?;
        for &chunk in &edited {
            baker.rebake(&mut region, chunk)?;
            meter.spend(REBAKE_WORK).await;
        }
        for &chunk in &edited {
            if let Err(mismatch) = region.validate_seams(&[chunk]) {
                return Ok((baker.bake_region(key, None, meter).await?, Some(mismatch)));
            }
            meter.spend(SEAM_WORK).await;
        }
        Ok((region, None))
    }

    /// A window around all the geometry in and beside a region, if that is known. Edits and parts
    /// may have added some beyond the level's edge, in the `edited` chunks.
    fn window(&self, key: RegionKey, edited: &[Volume]) -> Result<Option<Window>> {
        if edited.is_empty() || self.catalog.is_endless() {
            return Ok(self.windows.get(&[key.x, key.z]).copied());
        }
        let around = (-1..=1).flat_map(|x| (-1..=1).map(move |z| [key.x + x, key.z + z]));
        let mut windows = Vec::from_iter(around.filter_map(|xz| self.windows.get(&xz).copied()));
        windows
            .extend(edited.iter().map(|&chunk| Window::square(chunk.min().column(), CHUNK_SIDE)));
        for tile in self.pack.iter().flat_map(|pack| &pack.manifest().tiles) {
            windows.push(self.layout.columns_over(tile.area)?.grown(self.layout.spill()));
        }
        let stored = windows.into_iter().filter_map(|window| window.clipped(stored_columns(key)));
        Ok(stored.reduce(Window::union))
    }
}
