//! Tells whether two worlds have the very same level.
//!
//! Voxels are hashed in tiles of 512×512 columns, just as a pack's manifest lists them, so a level
//! has one hash whether it is packed or not. Every tile of a finite level is hashed. For an endless
//! level, the caller names the regions that matter.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::base::space::hash::checksum;
use crate::base::space::{Lattice, MAX_COORDINATE, REGION_SIDE, RegionKey};
use crate::level::terrain::{Area, Extent, Terrain};
use crate::navigation::bake::{BakeSettings, Layout, Window};
use crate::navigation::graph::APRON;
use crate::navigation::pack::{Pack, TILE_SIDE, encode_tile};

/// As `[x, z]`, in tiles.
type Tile = [i32; 2];

/// Stored in saves and recordings, and sent to clients.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct LevelHash {
    /// A hash of everything but the voxels that decides where nodes are and what ids mean.
    settings: u64,
    /// Each tile with the hash of its voxels, which is 0 if it has none.
    tiles: Vec<(Tile, u64)>,
}

/// A level without its edits.
#[derive(Clone)]
pub(super) enum LevelSource {
    Packed(Pack),
    Unpacked(Arc<dyn Terrain>, BakeSettings),
}

pub(super) struct LevelHasher {
    source: LevelSource,
    pub layout: Arc<Layout>,
    /// Tiles are hashed once, when a save or a client first needs them.
    cache: Mutex<BTreeMap<Tile, u64>>,
}

impl LevelHasher {
    pub(super) fn new(source: &LevelSource) -> Result<Self> {
        let layout = match source {
            LevelSource::Packed(pack) => Arc::clone(pack.layout()),
            LevelSource::Unpacked(level, bake) => Arc::new(Layout::new(bake, level.info())?),
        };
        Ok(Self { source: source.clone(), layout, cache: Mutex::default() })
    }

    /// The hash of the whole level or, if it is endless, of the voxels under these regions.
    pub(super) fn hash(&self, regions: &BTreeSet<RegionKey>) -> Result<LevelHash> {
        let under = |key: &RegionKey| {
            let columns = Window::square(key.origin(), REGION_SIDE);
            self.layout.voxels_under(columns.grown(APRON + self.layout.margin()))
        };
        self.hash_with(regions.iter().map(under).flat_map(tiles_of))
    }

    /// Whether this level is the one that was hashed.
    pub(super) fn matches(&self, other: &LevelHash) -> Result<bool> {
        let is_in_range = |v: i32| v.unsigned_abs() <= (MAX_COORDINATE / TILE_SIDE) as u32 + 1;
        let tiles = other.tiles.iter().map(|&(tile, _)| tile);
        Ok(other.settings == hash_settings(&self.layout)
            && tiles.clone().flatten().all(is_in_range)
            && self.hash_with(tiles)? == *other)
    }

    fn hash_with(&self, endless_tiles: impl Iterator<Item = Tile>) -> Result<LevelHash> {
        let tiles = match &self.source {
            LevelSource::Packed(pack) => {
                pack.manifest().tiles.iter().map(|tile| ([tile.x, tile.z], tile.voxels.0)).collect()
            }
            LevelSource::Unpacked(level, _) => match level.extent() {
                Extent::Areas(areas) => {
                    let all = areas.into_iter().flat_map(tiles_of).collect();
                    self.hash_tiles(&**level, all)?
                        .into_iter()
                        .filter(|&(_, hash)| hash != 0)
                        .collect()
                }
                Extent::Endless(_) => self.hash_tiles(&**level, endless_tiles.collect())?,
            },
        };
        Ok(LevelHash { settings: hash_settings(&self.layout), tiles })
    }

    fn hash_tiles(&self, level: &dyn Terrain, tiles: BTreeSet<Tile>) -> Result<Vec<(Tile, u64)>> {
        // The lock is not held while hashing, since a waiting thread may be one of the pool's.
        let cache = || self.cache.lock().unwrap_or_else(PoisonError::into_inner);
        let hashes = crate::base::parallel::map(&Vec::from_iter(tiles), |&tile| {
            if let Some(&hash) = cache().get(&tile) {
                return Ok((tile, hash));
            }
            let min = tile.map(|v| v * TILE_SIDE);
            let encoded = encode_tile(level, Area { min, max: min.map(|v| v + TILE_SIDE - 1) })?;
            Ok((tile, *cache().entry(tile).or_insert(encoded.map_or(0, |it| it.voxels.0))))
        });
        hashes.into_iter().collect()
    }
}

fn tiles_of(area: Area) -> impl Iterator<Item = Tile> {
    let [min, max] = [area.min, area.max].map(|corner| corner.map(|v| v.div_euclid(TILE_SIDE)));
    (min[0]..=max[0]).flat_map(move |x| (min[1]..=max[1]).map(move |z| [x, z]))
}

/// Names and colours are left out, except the names of doors, links and keys, which the game looks
/// up.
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
    // These add nothing where they are not used, so the hashes in older saves still hold.
    for (index, fit) in fits.iter().enumerate().filter(|(_, it)| it.has_links() || it.is_four_way) {
        let flags = [fit.climbs_ladders, fit.swims, fit.is_four_way].map(f64::from);
        let sizes = [index as f64, fit.jump, fit.jump_height.into(), fit.wade.into()];
        bytes.extend(sizes.into_iter().chain(flags).flat_map(f64::to_le_bytes));
    }
    let has_climbers = fits.iter().any(|fit| fit.climbs_ladders);
    let climbable = palette.materials().filter(|(_, it)| has_climbers && it.is_climbable());
    bytes.extend(climbable.flat_map(|(id, _)| id.index().to_le_bytes().into_iter().take(2)));
    for (id, material) in palette.materials().filter(|(_, it)| it.panels().contains(&true)) {
        bytes.extend((id.index() as u16).to_le_bytes());
        bytes.extend(material.panels().map(u8::from));
    }
    for (id, material) in palette.materials().filter(|(_, it)| !it.fills_column()) {
        bytes.extend((id.index() as u16).to_le_bytes());
        bytes.extend(material.quarters().map(u8::from));
    }
    let jumpers = fits.iter().filter(|fit| fit.step_up < fit.climb);
    bytes.extend(jumpers.flat_map(|fit| fit.step_up.to_le_bytes()));
    checksum(&bytes)
}
