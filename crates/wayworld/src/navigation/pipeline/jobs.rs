//! The units of a bake. Each reads its own part of the level and writes its own files.

use std::collections::BTreeMap;
use std::hash::Hasher;

use twox_hash::XxHash3_64;

use crate::Result;
use crate::base::space::CHUNK_SIDE;
use crate::level::store::WritableStore;
use crate::level::terrain::{Area, Patch};
use crate::navigation::bake::{Baker, BodyId, Window};
use crate::navigation::graph::{APRON, BodyGraph, Fixtures, Region};
use crate::navigation::pack::{
    ColumnEntry, Digest, FileKind, FileRef, RegionEntry, TILE_SIDE, TileEntry,
};
use crate::navigation::pack::{
    encode_outlines, encode_patch, encode_region, encode_tile, read_document, write_document,
};
use crate::navigation::tables::{Profile, RegionTables, Repair, Rules, Workshop};
use crate::navigation::trip::Outline;

/// Raised whenever the same input would bake to other files, so that old ones are not reused.
const BAKER_VERSION: u64 = 2;
const RECEIPT: &str = "wayworld-receipt";
pub(super) const WORK_EXTENSION: &str = "wjob";

#[derive(Clone, Copy, Debug)]
pub(super) enum Job {
    Column([i32; 2], Window),
    Tile([i32; 2], Area),
}

impl Job {
    /// The whole chunks that it bakes. Beside that, storing voxels takes little time.
    pub(super) fn size(self) -> i32 {
        match self {
            Self::Column(_, Window { min, max }) => {
                (max.x - min.x + 1) / CHUNK_SIDE * ((max.z - min.z + 1) / CHUNK_SIDE)
            }
            Self::Tile(..) => 0,
        }
    }
}

pub(super) enum Done {
    /// With whether it had to be baked.
    Column(ColumnEntry, bool),
    Tile(Option<TileEntry>),
}

/// Every job of a level, in a fixed order.
pub(super) fn plan(baker: &Baker<'_>, areas: &[Area]) -> Result<Vec<Job>> {
    let columns = baker.plan(areas)?;
    let mut tiles = BTreeMap::<[i32; 2], Area>::new();
    for area in areas {
        let [min, max] = [area.min, area.max].map(|corner| corner.map(|v| v.div_euclid(TILE_SIDE)));
        for key in (min[0]..=max[0]).flat_map(|x| (min[1]..=max[1]).map(move |z| [x, z])) {
            let part = Area {
                min: [0, 1].map(|axis| area.min[axis].max(key[axis] * TILE_SIDE)),
                max: [0, 1].map(|axis| area.max[axis].min(key[axis] * TILE_SIDE + TILE_SIDE - 1)),
            };
            tiles.entry(key).and_modify(|all| *all = all.union(part)).or_insert(part);
        }
    }
    let columns = columns.into_iter().map(|(key, window)| Job::Column(key, window));
    Ok(columns.chain(tiles.into_iter().map(|(key, area)| Job::Tile(key, area))).collect())
}

pub(super) struct Worker<'a> {
    pub baker: Baker<'a>,
    pub store: &'a dyn WritableStore,
    /// A hash of the settings and the palette.
    pub header: u64,
}

impl Worker<'_> {
    /// `previous` is the column as the pack that is being replaced has it.
    pub(super) fn run(&self, job: Job, previous: Option<&ColumnEntry>) -> Result<Done> {
        match job {
            Job::Column(key, window) => self.column(key, window, previous),
            Job::Tile([x, z], area) => {
                let Some((bytes, area, voxels)) = encode_tile(self.baker.terrain, area)? else {
                    return Ok(Done::Tile(None));
                };
                Ok(Done::Tile(Some(TileEntry {
                    x,
                    z,
                    area,
                    voxels,
                    file: self.put(FileKind::Terrain, &[x, z], &bytes)?,
                })))
            }
        }
    }

    /// A receipt is left for each column that is baked, so that an interrupted bake can resume.
    fn column(
        &self,
        [x, z]: [i32; 2],
        window: Window,
        previous: Option<&ColumnEntry>,
    ) -> Result<Done> {
        let (input, receipt) =
            (self.hash_input(window)?, format!("column{x}_{z}.{WORK_EXTENSION}"));
        let is_usable = |entry: &ColumnEntry| {
            (entry.x, entry.z, entry.input) == (x, z, input)
                && entry.files().all(|file| file.is_whole_in(self.store))
        };
        let resumed = || read_document(self.store, &receipt, RECEIPT).ok().filter(is_usable);
        if let Some(entry) = previous.cloned().filter(is_usable).or_else(resumed) {
            return Ok(Done::Column(entry, false));
        }
        let mut entry = ColumnEntry { x, z, input, regions: Vec::new() };
        self.baker.bake_column([x, z], window, |region| {
            entry.regions.push(self.region(&region)?);
            Ok(())
        })?;
        self.store.write(&receipt, &write_document(RECEIPT, &entry)?)?;
        Ok(Done::Column(entry, true))
    }

    fn region(&self, region: &Region) -> Result<RegionEntry> {
        let at = [region.key.x, region.key.y, region.key.z];
        let mut workshop = Workshop::default();
        let outline = |(graph, body): (&BodyGraph, u8)| {
            let rules = Rules::new(&Profile::new(BodyId(body)), self.baker.layout)?;
            let tables = RegionTables::build(
                graph,
                &rules,
                &Fixtures::default(),
                &Repair::default(),
                &mut workshop,
            );
            tables.map(|tables| Outline::new(&tables))
        };
        let outlines = region.bodies.iter().zip(0..).map(outline).collect::<Result<Vec<_>>>()?;
        Ok(RegionEntry {
            y: region.key.y,
            nodes: region.bodies.iter().map(|body| body.nodes().count() as u64).collect(),
            nav: self.put(FileKind::Nav, &at, &encode_region(region))?,
            outline: Some(self.put(
                FileKind::Outline,
                &at,
                &encode_outlines(region.key, &outlines),
            )?),
        })
    }

    /// Covers every patch that the baker could read for the window.
    fn hash_input(&self, window: Window) -> Result<Digest> {
        let Baker { terrain, layout } = self.baker;
        let (mut hasher, mut patch, mut raw) =
            (XxHash3_64::with_seed(self.header ^ BAKER_VERSION), Patch::default(), Vec::new());
        for key in layout.voxels_under(window.grown(APRON + layout.margin())).patches() {
            patch.clear();
            terrain.read(key, &mut patch)?;
            if !patch.is_empty() {
                raw.clear();
                raw.extend([key.x, key.z].map(i32::to_le_bytes).as_flattened());
                encode_patch(&mut raw, key, &patch);
                hasher.write(&raw);
            }
        }
        Ok(Digest(hasher.finish()))
    }

    fn put(&self, kind: FileKind, at: &[i32], bytes: &[u8]) -> Result<FileRef> {
        let file = FileRef::new(kind, at, bytes);
        if !file.is_whole_in(self.store) {
            self.store.write(&file.name, bytes)?;
        }
        Ok(file)
    }
}
