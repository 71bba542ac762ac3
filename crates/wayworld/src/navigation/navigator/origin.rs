//! The registry: which regions exist, and where each comes from.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::declared::Declared;
use crate::Result;
use crate::base::space::{Column, MAX_COORDINATE, RegionKey};
use crate::level::terrain::{Extent, Terrain};
use crate::navigation::bake::{BakeSettings, Baker, Layout, Window};
use crate::navigation::edited_terrain::EditedTerrain;
use crate::navigation::graph::{Catalog, Region, Volume};
use crate::navigation::pack::Pack;

/// With more edited chunks than this, baking a region whole is quicker than patching it.
const MAX_PATCHED_CHUNKS: usize = 400;

#[derive(Clone)]
pub(super) struct Origin {
    pub layout: Arc<Layout>,
    pub terrain: Arc<dyn Terrain>,
    pub catalog: Arc<Catalog>,
    pub pack: Option<Pack>,
    pub declared: Arc<Declared>,
    /// For a level with an edge, the part of each column of regions that it covers.
    windows: Arc<BTreeMap<[i32; 2], Window>>,
}

impl Origin {
    pub(super) fn packed(pack: Pack) -> Self {
        let mut catalog = Catalog::default();
        pack.regions().for_each(|key| catalog.insert(key));
        let (layout, terrain) = (Arc::clone(pack.layout()), Arc::new(pack.clone()));
        Self {
            layout,
            terrain,
            catalog: Arc::new(catalog),
            pack: Some(pack),
            declared: Arc::default(),
            windows: Arc::default(),
        }
    }

    pub(super) fn generated(terrain: Arc<dyn Terrain>, settings: &BakeSettings) -> Result<Self> {
        let layout = Arc::new(Layout::new(settings, terrain.info())?);
        let baker = Baker { terrain: &*terrain, layout: &layout };
        let (mut catalog, mut windows) = (Catalog::default(), BTreeMap::new());
        match terrain.extent() {
            Extent::Areas(areas) => {
                windows = baker.plan(&areas)?;
                let columns: Vec<_> = windows.iter().collect();
                for keys in crate::base::parallel::map(&columns, |&(&key, &window)| {
                    baker.possible_regions(key, window)
                }) {
                    keys?.into_iter().for_each(|key| catalog.insert(key));
                }
            }
            Extent::Endless(floors) => {
                let layer = |y: i32| {
                    Ok::<_, crate::Error>(
                        layout.grid.region_of(Column::default().at(y).checked()?).y,
                    )
                };
                let [first, last] = [-MAX_COORDINATE, MAX_COORDINATE]
                    .map(|v| layout.grid.region_of(Column::new(v, v).at(0)).x);
                catalog = Catalog::endless(
                    layer(*floors.start())?..=layer(*floors.end())?,
                    first..=last,
                )?;
            }
        }
        Ok(Self {
            layout,
            terrain,
            catalog: Arc::new(catalog),
            pack: None,
            declared: Arc::default(),
            windows: Arc::new(windows),
        })
    }

    /// The file that holds a region, if one does.
    pub(super) fn file(&self, key: RegionKey) -> Option<String> {
        Some(self.pack.as_ref()?.manifest().region(key)?.nav.name.clone())
    }

    /// How many nodes a region has, if that is known without loading it.
    pub(super) fn node_counts(&self, key: RegionKey) -> Option<&[u64]> {
        Some(&self.pack.as_ref()?.manifest().region(key)?.nodes)
    }

    /// A region with the edits of `terrain` in it. `fetched` is its file, if the host has read it.
    pub(super) fn region(
        &self,
        key: RegionKey,
        terrain: &EditedTerrain,
        fetched: Option<Vec<u8>>,
    ) -> Result<Region> {
        let baker = Baker { terrain, layout: &self.layout };
        let edited = terrain.edited_chunks(key, &self.layout)?;
        let pack = self.pack.as_ref().filter(|pack| {
            pack.manifest().region(key).is_some() && edited.len() <= MAX_PATCHED_CHUNKS
        });
        let Some(pack) = pack else {
            return baker.bake_region(
                key,
                self.windows.get(&[key.x, key.z]).copied().filter(|_| edited.is_empty()),
            );
        };
        let mut region = pack.region(key, fetched)?;
        edited.iter().try_for_each(|&chunk| baker.rebake(&mut region, chunk).map(drop))?;
        let fits =
            |&chunk: &Volume| region.bodies.iter().all(|body| body.validate_seams(chunk).is_ok());
        // If the file's nodes don't match the voxels, the voxels are right.
        if edited.iter().all(fits) { Ok(region) } else { baker.bake_region(key, None) }
    }
}
