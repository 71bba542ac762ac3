//! The units of a bake. Each reads its own part of the level and writes its own files.

use std::collections::BTreeMap;
use std::hash::Hasher;

use twox_hash::XxHash3_64;

use super::names::WorkFile;
use crate::base::job::{UNMETERED, at_once};
use crate::base::parallel;
use crate::base::space::CHUNK_SIDE;
use crate::base::space::hash::checksum;
use crate::level::store::WritableStore;
use crate::level::terrain::{Area, Extent, Patch, Terrain};
use crate::navigation::bake::{BakeSettings, Baker, BodyId, Layout, Window};
use crate::navigation::graph::{APRON, Fixtures, Region};
use crate::navigation::pack::{ColumnEntry, Digest, FileKind, FileRef, Manifest, PackHeader};
use crate::navigation::pack::{RegionEntry, TILE_SIDE, TileEntry, read_document, write_document};
use crate::navigation::pack::{encode_outlines, encode_patch, encode_region, encode_tile};
use crate::navigation::tables::{Profile, RegionTables, Repair, Rules, Workshop};
use crate::navigation::trip::Outline;
use crate::{Error, ErrorKind, Result};

/// Raised whenever the same input would bake to other files, so that old ones are not reused.
const BAKER_VERSION: u64 = 4;
const CHECKPOINT_KIND: &str = "wayworld-receipt";

#[derive(Clone, Copy)]
pub(super) enum BakeJob {
    /// Bakes the regions that are stacked at `[x, z]`, of which the level covers `window`.
    Column { key: [i32; 2], window: Window },
    /// Stores the voxels of the terrain tile at `[x, z]`, of which the level covers `area`.
    Tile { key: [i32; 2], area: Area },
}

impl BakeJob {
    /// The number of whole chunks that the job bakes, as an estimate of its time. Tile jobs are
    /// quick, and count as 0.
    pub(super) fn chunk_count(self) -> i32 {
        match self {
            Self::Column { window: Window { min, max }, .. } => {
                (max.x - min.x + 1) / CHUNK_SIDE * ((max.z - min.z + 1) / CHUNK_SIDE)
            }
            Self::Tile { .. } => 0,
        }
    }
}

pub(super) enum JobOutput {
    Column {
        entry: ColumnEntry,
        is_reused: bool,
    },
    /// `None` if the tile has no voxel.
    Tile(Option<TileEntry>),
}

pub(super) struct JobRunner<'a> {
    terrain: &'a dyn Terrain,
    layout: Layout,
    store: &'a dyn WritableStore,
    /// Seeds every hash of voxels with the rest of what a bake depends on: the settings, the
    /// palette and the baker's version.
    hash_seed: u64,
}

impl<'a> JobRunner<'a> {
    pub(super) fn new(
        terrain: &'a dyn Terrain,
        settings: &BakeSettings,
        store: &'a dyn WritableStore,
    ) -> Result<Self> {
        let layout = Layout::new(settings, terrain.info())?;
        // Moving a door or changing the level's id changes the manifest alone.
        let mut header =
            PackHeader { settings: layout.settings.clone(), terrain: layout.terrain.clone() };
        header.terrain.declared = Default::default();
        let hash_seed = checksum(&write_document(Manifest::KIND, &header)?) ^ BAKER_VERSION;
        Ok(Self { terrain, layout, store, hash_seed })
    }

    fn baker(&self) -> Baker<'_> {
        Baker { terrain: self.terrain, layout: &self.layout }
    }

    /// Every job of the level, in a fixed order.
    pub(super) fn plan(&self) -> Result<Vec<BakeJob>> {
        let Extent::Areas(areas) = self.terrain.extent() else {
            return Err(Error::invalid("a level without an edge can't be baked into a pack"));
        };
        let columns = self.baker().plan(&areas)?;
        let mut tiles = BTreeMap::<[i32; 2], Area>::new();
        for area in areas {
            let [min, max] = [area.min, area.max].map(|at| at.map(|v| v.div_euclid(TILE_SIDE)));
            for key in (min[0]..=max[0]).flat_map(|x| (min[1]..=max[1]).map(move |z| [x, z])) {
                let corner = key.map(|v| v * TILE_SIDE);
                let part = Area {
                    min: [0, 1].map(|axis| area.min[axis].max(corner[axis])),
                    max: [0, 1].map(|axis| area.max[axis].min(corner[axis] + TILE_SIDE - 1)),
                };
                tiles.entry(key).and_modify(|all| *all = all.union(part)).or_insert(part);
            }
        }
        let columns = columns.into_iter().map(|(key, window)| BakeJob::Column { key, window });
        let tiles = tiles.into_iter().map(|(key, area)| BakeJob::Tile { key, area });
        Ok(columns.chain(tiles).collect())
    }

    /// A hash of every voxel of the level, given its whole [plan](Self::plan).
    pub(super) fn hash_level(&self, plan: &[BakeJob]) -> Result<Digest> {
        let mut hasher = XxHash3_64::new();
        for hash in parallel::map(plan, |job| match *job {
            BakeJob::Tile { area, .. } => self.hash_voxels(area),
            BakeJob::Column { .. } => Ok(Digest(0)),
        }) {
            hasher.write(&hash?.0.to_le_bytes());
        }
        Ok(Digest(hasher.finish()))
    }

    /// `previous` is the pack that is being replaced, whose columns may be reused.
    pub(super) fn run(&self, job: BakeJob, previous: Option<&Manifest>) -> Result<JobOutput> {
        match job {
            BakeJob::Column { key, window } => self.column(key, window, previous),
            BakeJob::Tile { key, area } => self.tile(key, area).map(JobOutput::Tile),
        }
    }

    fn tile(&self, [x, z]: [i32; 2], area: Area) -> Result<Option<TileEntry>> {
        let Some(tile) = encode_tile(self.terrain, area)? else { return Ok(None) };
        let file = self.store_file(FileKind::Terrain, &[x, z], &tile.bytes)?;
        Ok(Some(TileEntry { x, z, area: tile.filled, voxels: tile.voxels, file }))
    }

    fn column(&self, key: [i32; 2], window: Window, old: Option<&Manifest>) -> Result<JobOutput> {
        let ([x, z], layout) = (key, &self.layout);
        // These are all the voxels that the baker could read for the window.
        let input = self.hash_voxels(layout.voxels_under(window.grown(APRON + layout.margin())))?;
        let checkpoint = WorkFile::Checkpoint { x, z }.to_string();
        let resumed = match read_document(self.store, &checkpoint, CHECKPOINT_KIND) {
            Err(error) if matches!(error.kind(), ErrorKind::Missing | ErrorKind::Damaged) => None,
            entry => Some(entry?),
        };
        let is_reusable = |entry: &ColumnEntry| {
            (entry.x, entry.z, entry.input) == (x, z, input)
                && entry.files().all(|file| file.is_intact_in(self.store))
        };
        let previous = old.and_then(|manifest| manifest.column(key));
        if let Some(entry) = previous.cloned().into_iter().chain(resumed).find(is_reusable) {
            return Ok(JobOutput::Column { entry, is_reused: true });
        }
        let mut entry = ColumnEntry { x, z, input, regions: Vec::new() };
        self.baker().bake_column(key, window, |region| {
            entry.regions.push(self.store_region(&region)?);
            Ok(())
        })?;
        self.store.write(&checkpoint, &write_document(CHECKPOINT_KIND, &entry)?)?;
        Ok(JobOutput::Column { entry, is_reused: false })
    }

    fn store_region(&self, region: &Region) -> Result<RegionEntry> {
        let at = [region.key.x, region.key.y, region.key.z];
        let (mut outlines, mut workshop) = (Vec::new(), Workshop::default());
        // A pack's outlines are of the bare level, without doors, links or blocks.
        let (fixtures, changes) = (Fixtures::default(), Repair::default());
        for (graph, body) in region.bodies.iter().zip(0..) {
            let rules = Rules::new(&Profile::new(BodyId(body)), &self.layout)?;
            let tables = at_once(RegionTables::build(
                graph,
                &rules,
                &fixtures,
                &changes,
                &mut workshop,
                &UNMETERED,
            ));
            outlines.push(at_once(Outline::new(&tables?, &UNMETERED)));
        }
        let nodes = region.bodies.iter().map(|body| body.nodes().count() as u64).collect();
        let nav = self.store_file(FileKind::Nav, &at, &encode_region(region))?;
        let outlines = encode_outlines(region.key, &outlines);
        let outline = Some(self.store_file(FileKind::Outline, &at, &outlines)?);
        Ok(RegionEntry { y: region.key.y, nodes, nav, outline })
    }

    fn hash_voxels(&self, area: Area) -> Result<Digest> {
        let mut hasher = XxHash3_64::with_seed(self.hash_seed);
        let (mut patch, mut bytes) = (Patch::default(), Vec::new());
        for key in area.patches() {
            patch.clear();
            self.terrain.read(key, &mut patch)?;
            if !patch.is_empty() {
                bytes.clear();
                bytes.extend([key.x, key.z].map(i32::to_le_bytes).as_flattened());
                encode_patch(&mut bytes, key, &patch);
                hasher.write(&bytes);
            }
        }
        Ok(Digest(hasher.finish()))
    }

    fn store_file(&self, kind: FileKind, at: &[i32], bytes: &[u8]) -> Result<FileRef> {
        let file = FileRef::new(kind, at, bytes);
        if !file.is_intact_in(self.store) {
            self.store.write(&file.name, bytes)?;
        }
        Ok(file)
    }
}
