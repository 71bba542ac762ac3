//! Tells whether two worlds have the very same level.
//!
//! Voxels are hashed in tiles of 512×512 columns, just as a pack's manifest lists them, so a level
//! has one hash whether it is packed or not. Every tile of a level with an edge is hashed. Of an
//! endless level, the caller names the parts that matter.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::space::hash::checksum;
use crate::base::space::{Lattice, MAX_COORDINATE, REGION_SIDE, RegionKey};
use crate::level::terrain::{Area, Extent, Terrain};
use crate::navigation::bake::{Layout, Window};
use crate::navigation::graph::APRON;
use crate::navigation::pack::{Pack, TILE_SIDE, encode_tile};

/// Stored in saves and recordings, and sent to clients.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct LevelHash {
    /// Of all but the voxels that decides where nodes are and what ids mean.
    settings: u64,
    tiles: Vec<TileHash>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct TileHash {
    /// As `[x, z]`, in tiles.
    tile: [i32; 2],
    /// 0 for an empty tile.
    voxels: u64,
}

pub(super) struct LevelHasher {
    /// Without edits.
    level: Arc<dyn Terrain>,
    layout: Arc<Layout>,
    pack: Option<Pack>,
    /// Tiles are hashed once, when a save or a client first needs them.
    cache: Mutex<BTreeMap<[i32; 2], u64>>,
}

impl LevelHasher {
    pub(super) fn new(level: Arc<dyn Terrain>, layout: Arc<Layout>, pack: Option<Pack>) -> Self {
        Self { level, layout, pack, cache: Mutex::default() }
    }

    /// The hash of the whole level or, if it is endless, of the voxels under these regions.
    pub(super) fn hash(&self, regions: impl Iterator<Item = RegionKey>) -> Result<LevelHash> {
        self.hash_with(|| {
            let under = |key: RegionKey| {
                let columns = Window::square(key.origin(), REGION_SIDE);
                self.layout.voxels_under(columns.grown(APRON + self.layout.margin()))
            };
            BTreeSet::from_iter(regions).into_iter().map(under).flat_map(tiles_of).collect()
        })
    }

    /// Whether this level is the one that was hashed.
    pub(super) fn matches(&self, other: &LevelHash) -> Result<bool> {
        let is_in_range = |v: &i32| v.unsigned_abs() <= (MAX_COORDINATE / TILE_SIDE) as u32 + 1;
        let tiles = || other.tiles.iter().map(|hash| hash.tile);
        Ok(other.settings == hash_settings(&self.layout)
            && tiles().all(|tile| tile.iter().all(is_in_range))
            && self.hash_with(|| tiles().collect())? == *other)
    }

    fn hash_with(&self, endless_tiles: impl FnOnce() -> BTreeSet<[i32; 2]>) -> Result<LevelHash> {
        let tiles = match (&self.pack, self.level.extent()) {
            (Some(pack), _) => Vec::from_iter(
                (pack.manifest().tiles.iter())
                    .map(|entry| TileHash { tile: [entry.x, entry.z], voxels: entry.voxels.0 }),
            ),
            (None, Extent::Areas(areas)) => {
                let mut tiles = self.hash_tiles(areas.into_iter().flat_map(tiles_of).collect())?;
                tiles.retain(|tile| tile.voxels != 0);
                tiles
            }
            (None, Extent::Endless(_)) => self.hash_tiles(endless_tiles())?,
        };
        Ok(LevelHash { settings: hash_settings(&self.layout), tiles })
    }

    fn hash_tiles(&self, tiles: BTreeSet<[i32; 2]>) -> Result<Vec<TileHash>> {
        let mut cache = self.cache.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let unknown = Vec::from_iter(tiles.iter().filter(|tile| !cache.contains_key(*tile)));
        let encoded = crate::base::parallel::map(&unknown, |&&tile| {
            let min = tile.map(|v| v * TILE_SIDE);
            let encoded =
                encode_tile(&*self.level, Area { min, max: min.map(|v| v + TILE_SIDE - 1) });
            encoded.map(|encoded| encoded.map_or(0, |tile| tile.voxels.0))
        });
        for (&tile, voxels) in unknown.into_iter().zip(encoded) {
            cache.insert(tile, voxels?);
        }
        let hashes = tiles.iter().map(|&tile| TileHash { tile, voxels: cache[&tile] }).collect();
        // The lock is not held while hashing, since a waiting thread may be one of the pool's.
        self.cache.lock().unwrap_or_else(PoisonError::into_inner).append(&mut cache);
        Ok(hashes)
    }
}

fn tiles_of(area: Area) -> impl Iterator<Item = [i32; 2]> {
    let [min, max] = [area.min, area.max].map(|corner| corner.map(|v| v.div_euclid(TILE_SIDE)));
    (min[0]..=max[0]).flat_map(move |x| (min[1]..=max[1]).map(move |z| [x, z]))
}

/// Names and colours are left out, but for those of doors, links and keys, which the game looks up.
fn hash_settings(Layout { terrain, grid, fits, .. }: &Layout) -> u64 {
    let palette = terrain.palette();
    let scale = [grid.cell, grid.height_step, terrain.voxel_size(), grid.chunk_height.into()];
    let flags = [grid.lattice == Lattice::Hex, terrain.is_tiled()].map(f64::from);
    let counts = [fits.len(), palette.kinds().len()].map(|count| count as f64);
    let bodies = fits.iter().flat_map(|fit| {
        [fit.height.into(), fit.climb.into(), fit.drop.into(), fit.slope.into(), fit.radius]
    });
    let kinds = palette.kinds().flat_map(|kind| {
        [palette.kind_layers(kind).map(|layers| layers.bits().into()), palette.kind_cost(kind)]
    });
    let materials = palette.materials().flat_map(|(_, material)| {
        [material.is_solid().into(), material.is_walkable().into(), material.kind().index() as f64]
    });
    let numbers = scale.into_iter().chain(flags).chain(counts).chain(bodies);
    let mut bytes =
        Vec::from_iter(numbers.chain(kinds.flatten()).chain(materials).flat_map(f64::to_le_bytes));
    serde_json::to_writer(&mut bytes, &(terrain.doors(), terrain.links()))
        .expect("doors and links have no map, so they are valid JSON");
    checksum(&bytes)
}
