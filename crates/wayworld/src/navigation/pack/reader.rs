//! An open pack.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Mutex};

use super::islands::{Island, IslandFinder, Islands};
use super::narrow_gaps::{self, NarrowGap};
use super::nav_file::decode_region;
use super::outline_file::decode_outlines;
use super::terrain_file::TerrainFile;
use super::{FileRef, MANIFEST, Manifest, PackHeader, TILE_SIDE, TileEntry};
use crate::base::job::{Meter, UNMETERED, at_once};
use crate::base::parallel::{self, lock};
use crate::base::space::{Grid, RegionKey};
use crate::level::store::{FileLock, Store};
use crate::level::terrain::{Extent, PATCH_SIDE, Patch, PatchKey, Terrain, TerrainInfo};
use crate::navigation::bake::{BakeSettings, Baker, BodyId, Layout, Width};
use crate::navigation::graph::Region;
use crate::navigation::trip::Outline;
use crate::stream::Fetched;
use crate::{Error, ErrorKind, Result};

/// Terrain files kept in memory: enough for a row of patches across a world 8,192 voxels wide.
const CACHED_TILES: usize = 17;

struct OpenPack {
    store: Box<dyn Store>,
    manifest: Manifest,
    /// Tells bakes into the store that the files of this manifest are in use.
    _manifest_lock: FileLock,
    layout: Arc<Layout>,
    /// Whether its nodes follow the rules of version 1 for radii or hexagons. They would not fit
    /// the chunks that edits bake, so its regions are baked again from its voxels as they load.
    has_old_nodes: bool,
    /// Terrain files by their `[x, z]`, the most recently used first.
    tiles: Mutex<VecDeque<([i32; 2], Arc<TerrainFile>)>>,
}

/// A baked world in a [`Store`]. Opening it reads only the manifest, and clones share it.
///
/// It is also the [`Terrain`] that it was baked from. It stays the world that was opened, however
/// often a new one is baked into the store.
#[derive(Clone)]
pub struct Pack(Arc<OpenPack>);

impl Pack {
    /// Opens the pack in a store.
    ///
    /// # Errors
    /// The manifest is missing, damaged or of a later release.
    pub fn open(store: impl Store + 'static) -> Result<Self> {
        let (mut manifest, version, _manifest_lock) = Manifest::read_locked(&store)?;
        let PackHeader { settings, terrain } = &mut manifest.header;
        if terrain.is_mesh() {
            // In version 1, a mesh's default cell was its voxel.
            settings.cell.get_or_insert(terrain.voxel_size());
        }
        let damaged =
            |error: Error| Error::damaged(error.to_string()).within(store.describe(MANIFEST));
        let layout = Arc::new(validate(&manifest).map_err(damaged)?);
        let (store, tiles) = (Box::new(store), Mutex::default());
        let has_radius = layout.fits.iter().any(|fit| fit.width != Width::Point);
        let has_old_nodes = version == 1 && (has_radius || layout.has_overlay());
        Ok(Self(Arc::new(OpenPack {
            store,
            manifest,
            _manifest_lock,
            layout,
            has_old_nodes,
            tiles,
        })))
    }

    /// The settings that it was baked with.
    pub fn settings(&self) -> &BakeSettings {
        &self.0.layout.settings
    }

    /// The world's lattice and scale.
    pub fn grid(&self) -> Grid {
        self.0.layout.grid
    }

    /// Every region that has a node.
    pub fn regions(&self) -> impl Iterator<Item = RegionKey> {
        self.0.manifest.regions().map(|(key, _)| key)
    }

    /// The number of places where a body can stand.
    pub fn node_count(&self, body: BodyId) -> u64 {
        let counts =
            self.0.manifest.regions().filter_map(|(_, region)| region.nodes.get(body.index()));
        counts.fold(0, |sum, &count| sum.saturating_add(count))
    }

    /// The size of its files, the manifest aside.
    pub fn stored_bytes(&self) -> u64 {
        self.0.manifest.files().fold(0, |sum, file| sum.saturating_add(file.bytes))
    }

    /// How many files it has, the manifest aside.
    pub fn file_count(&self) -> usize {
        self.0.manifest.files().count()
    }

    /// Reads and decodes every file, calling `progress` after each from any thread. Returns an
    /// error for each file that is missing or damaged.
    pub fn check(&self, progress: impl Fn() + Send + Sync) -> Vec<Error> {
        let regions: Vec<_> = self.regions().collect();
        let done = |result: Result<()>| {
            progress();
            result.err()
        };
        let regions = parallel::map(&regions, |&key| {
            [
                done(at_once(self.region(key, None, &UNMETERED)).map(drop)),
                done(self.outlines(key, None).map(drop)),
            ]
        });
        let tiles = parallel::map(&self.0.manifest.tiles, |entry| done(self.check_tile(entry)));
        regions.into_iter().flatten().chain(tiles).flatten().collect()
    }

    /// Checks the contents of one of its files, which the host has fetched, against the manifest.
    ///
    /// # Errors
    /// The pack has no such file, or the contents are not that file's.
    pub fn check_file(&self, name: &str, contents: &[u8]) -> Result<()> {
        let file = self.0.manifest.files().find(|file| file.name == name);
        let file = file.ok_or_else(|| Error::new(ErrorKind::Missing, "the pack has no such file"));
        file.and_then(|file| file.verify(contents))
            .map_err(|error| error.within(self.0.store.describe(name)))
    }

    /// A body's islands, the largest first. It reads every region, one at a time.
    ///
    /// # Errors
    /// A file can't be read, the body is of another world, or the list does not fit in memory.
    pub fn islands(&self, body: BodyId) -> Result<Vec<Island>> {
        self.find_islands(body, false).map(Islands::into_list)
    }

    /// The gaps that separate two of a body's islands, and that a body of half its width could
    /// pass. It holds every region in memory, and bakes the level again for that slimmer body.
    ///
    /// # Errors
    /// As [`islands`](Self::islands).
    pub fn narrow_gaps(&self, body: BodyId) -> Result<Vec<NarrowGap>> {
        let layout = &self.0.layout;
        if layout.fits.get(body.index()).ok_or_else(foreign_body)?.width != Width::Wide {
            return Ok(Vec::new());
        }
        let islands = self.find_islands(body, true)?;
        narrow_gaps::find(self, layout, &self.settings().bodies()[body.index()], &islands)
    }

    fn find_islands(&self, body: BodyId, keeps_regions: bool) -> Result<Islands> {
        let mut links = Vec::new();
        for declared in self.info().links() {
            let link = self.0.layout.link(declared)?;
            links.extend(link.is_two_way().then(|| [link.from(), link.to()]));
        }
        let mut finder = IslandFinder::new(links, keeps_regions);
        for key in self.regions() {
            let region = at_once(self.region(key, None, &UNMETERED))?;
            let graph = region.bodies.get(body.index()).ok_or_else(foreign_body)?;
            finder.add_region(graph, self.info().palette())?;
        }
        finder.finish()
    }

    pub(crate) fn layout(&self) -> &Arc<Layout> {
        &self.0.layout
    }

    pub(crate) fn manifest(&self) -> &Manifest {
        &self.0.manifest
    }

    /// Decodes a region from `fetched`, or else from the store.
    pub(crate) async fn region(
        &self,
        key: RegionKey,
        fetched: Fetched,
        meter: &Meter,
    ) -> Result<Region> {
        let missing = || Error::new(ErrorKind::Missing, format!("the pack has no {key}"));
        let (file, layout) =
            (&self.0.manifest.region(key).ok_or_else(missing)?.nav, &self.0.layout);
        let stored = decode_region(&self.decode(file, fetched, Ok)?, key, layout, meter).await;
        let stored = stored.map_err(|error| error.within(self.0.store.describe(&file.name)))?;
        if self.0.has_old_nodes {
            Baker { terrain: self, layout }.bake_region(key, None, meter).await
        } else {
            Ok(stored)
        }
    }

    /// A region's outline for each body; none if the pack has none that can be used.
    pub(crate) fn outlines(&self, key: RegionKey, fetched: Fetched) -> Result<Vec<Outline>> {
        let Some(file) = self.outline_file(key) else { return Ok(Vec::new()) };
        self.decode(file, fetched, |bytes| decode_outlines(&bytes, key, self.0.layout.fits.len()))
    }

    pub(crate) fn outline_file(&self, key: RegionKey) -> Option<&FileRef> {
        self.0.manifest.region(key)?.outline.as_ref()
    }

    /// Checks a file against the manifest and decodes it.
    fn decode<T>(
        &self,
        file: &FileRef,
        fetched: Fetched,
        decode: impl FnOnce(Vec<u8>) -> Result<T>,
    ) -> Result<T> {
        let store = &*self.0.store;
        let was_fetched = fetched.is_some();
        let mut bytes = fetched.map_or_else(|| file.fetch(store), Ok)?;
        let mut verified = file.verify(&bytes);
        if verified.is_err() && !was_fetched {
            // A network can damage a file, so fetch it once more before reporting a bad checksum.
            bytes = file.fetch(store)?;
            verified = file.verify(&bytes);
        }
        let decoded = verified.and_then(|()| decode(bytes));
        decoded.map_err(|error| error.within(store.describe(&file.name)))
    }

    fn check_tile(&self, entry: &TileEntry) -> Result<()> {
        self.decode(&entry.file, None, |bytes| {
            let (tile, mut patch) = (TerrainFile::new(bytes)?, Patch::default());
            entry.area.patches().try_for_each(|key| {
                patch.clear();
                tile.read(key, self.info(), &mut patch)
            })
        })
    }

    fn tile(&self, entry: &TileEntry) -> Result<Arc<TerrainFile>> {
        let key = [entry.x, entry.z];
        let cached = lock(&self.0.tiles).iter().find(|(held, _)| *held == key).cloned();
        let tile = match cached {
            Some((_, tile)) => tile,
            None => Arc::new(self.decode(&entry.file, None, TerrainFile::new)?),
        };
        let mut cache = lock(&self.0.tiles);
        cache.retain(|cached| cached.0 != key);
        cache.truncate(CACHED_TILES - 1);
        cache.push_front((key, Arc::clone(&tile)));
        Ok(tile)
    }
}

fn foreign_body() -> Error {
    Error::stale("that body is of another world")
}

fn validate(manifest: &Manifest) -> Result<Layout> {
    let layout = Layout::new(&manifest.header.settings, &manifest.header.terrain)?;
    let in_tile = |tile: &TileEntry| {
        let corners =
            [tile.area.min, tile.area.max].map(|corner| corner.map(|v| v.div_euclid(TILE_SIDE)));
        tile.area.checked().is_ok() && corners == [[tile.x, tile.z]; 2]
    };
    let sound = manifest.columns.is_sorted_by(|a, b| [a.x, a.z] < [b.x, b.z])
        && manifest.tiles.is_sorted_by(|a, b| [a.x, a.z] < [b.x, b.z])
        && manifest.regions().all(|(key, _)| layout.grid.is_in_range(key))
        && manifest.tiles.iter().all(in_tile);
    if !sound {
        return Err(Error::damaged("its lists are out of order or out of range"));
    }
    Ok(layout)
}

impl Terrain for Pack {
    fn info(&self) -> &TerrainInfo {
        &self.0.layout.terrain
    }

    fn extent(&self) -> Extent {
        Extent::Areas(self.0.manifest.tiles.iter().map(|tile| tile.area).collect())
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        let (tiles, at) =
            (&self.0.manifest.tiles, [key.x, key.z].map(|v| v.div_euclid(TILE_SIDE / PATCH_SIDE)));
        let Ok(index) = tiles.binary_search_by_key(&at, |tile| [tile.x, tile.z]) else {
            return Ok(());
        };
        let read = self.tile(&tiles[index])?.read(key, self.info(), patch);
        read.map_err(|error| error.within(self.0.store.describe(&tiles[index].file.name)))
    }
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pack").field(&self.0.store.describe(MANIFEST)).finish()
    }
}
