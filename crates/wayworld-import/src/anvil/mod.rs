//! The region files of Minecraft Java Edition, 1.13 and later.
//!
//! Chunks may have the layouts of 1.13, 1.16, 1.18 and 26.3, in gzip, zlib, LZ4 or no compression,
//! and be in `.mcc` files. One may unpack to 64 MiB, and its tags may be 512 deep. Those that the
//! game has not finished are left out. Upgraded chunks and those of 26.3 are tested only on files
//! written from descriptions of the format.
//!
//! | Blocks | Are |
//! |---|---|
//! | Whole cubes | Solid, and opaque unless they are glass, leaves or the like |
//! | Slabs, snow, beds, carpets, lily pads, fences, shut trapdoors | Solid and clear, between their own heights. A fence is 1.5 high |
//! | Stairs | Solid and clear, in [quarters](wayworld::terrain::Material::with_quarters). At cell 1 a stair has one node, on its top, and is walked up from a side that is low all along. At a finer cell, and in a scene, each tread is a floor |
//! | Iron doors, open trapdoors | A panel on one side, which stops only those who cross it. At a cell other than 1 it fills the cells that it touches, and in a scene it is a thin wall |
//! | Other doors, gates, plants, torches, rails | Passable and clear |
//! | Ladders, vines, scaffolding | Climbed. The top of scaffolding is a floor |
//! | Fire, lava, magma, lit campfires, cactus, berry bushes, powder snow | Solid, and not stood on |
//! | Water, and the rest of a waterlogged block other than a stair | Of kind `water`, and clear |
//! | A block of a mod or a later version | Like the oak, cobblestone or white one whose name ends alike, such as `_stairs`, or else a whole cube |
//!
//! Rules may leave out `minecraft:`, and may name one state, as in `oak_trapdoor[open=true]`. They
//! change only the traits that they set, so `oak_* = cost 2` leaves a door open and a fence high.
//! `solid` makes a whole cube of what has a panel or no shape. A material has the name of the rule
//! that fits its blocks most closely.

mod blocks;
mod chunk;
mod materials;
mod nbt;
mod region;
mod shapes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wayworld::terrain::{Area, Extent, PATCH_SIDE, Palette, Patch, PatchKey, Terrain, TerrainInfo};
use wayworld::{Error, Result};

use self::blocks::Blocks;
use self::chunk::{Chunk, TOO_OLD};
use crate::ImportOptions;
use crate::format::{extension, region_files};
use crate::input::invalid;

/// Region files as a level. A chunk is read from disk each time that it is asked for, so memory
/// does not grow with the world. Blocks keep their coordinates, and heights are in sixteenths.
#[derive(Debug)]
pub struct AnvilLevel {
    info: TerrainInfo,
    blocks: Blocks,
    /// By position in regions.
    files: BTreeMap<[i32; 2], RegionFile>,
}

#[derive(Debug)]
struct RegionFile {
    path: PathBuf,
    /// The bounds of the file's chunks, in voxel columns.
    area: Area,
}

/// Opens one `.mca` file, a folder of them, or a world's folder.
///
/// The [rules](ImportOptions::with_rules) extend the built-in table of blocks.
///
/// # Errors
/// There is no region, or one is damaged or older than 1.13. Only the first chunk is looked at
/// here; another that is damaged or too old is an error when it is read.
pub fn open(path: impl AsRef<Path>, options: &ImportOptions) -> Result<AnvilLevel> {
    let path = path.as_ref();
    let mut palette = Palette::default();
    let blocks = Blocks::new(options.rules(), &mut palette)?;
    let info = TerrainInfo::new(palette).with_steps_per_voxel(shapes::STEPS_PER_BLOCK as u16);
    let mut level = AnvilLevel { info: info.with_blocky(true), blocks, files: BTreeMap::new() };
    let files = if path.is_dir() { region_files(path) } else { Ok(vec![path.into()]) };
    let mut files = files.map_err(|error| error.within(path.display()))?;
    // A converted world keeps its old files, and a folder may hold copies such as `r.0.0 (1).mca`.
    for is_better in [|f: &PathBuf| extension(f) != "mcr", |f: &PathBuf| position(f).is_some()] {
        if files.iter().any(is_better) {
            files.retain(is_better);
        }
    }
    for file in &files {
        level.add(file).map_err(|error| error.within(file.display()))?;
    }
    let Some(RegionFile { path: file, .. }) = level.files.values().next() else {
        return Err(invalid("there is no Minecraft chunk in it").within(path.display()));
    };
    let id = match options.declared_id() {
        None if path.is_dir() || position(file).is_some() => world_name(&file.canonicalize()?),
        _ => options.id_for(path),
    };
    Ok(AnvilLevel { info: level.info.with_id(id), ..level })
}

/// The name of the world that a region file is in. Each dimension is a level of its own, so any but
/// the overworld is appended. Minecraft's older and newer folder layouts give the same name.
fn world_name(region_file: &Path) -> String {
    let folders = region_file.iter().rev().skip(1).map(|name| name.to_string_lossy());
    let folders = Vec::from_iter(folders);
    match Vec::from_iter(folders.iter().map(|name| &**name))[..] {
        ["region", "overworld", "minecraft", "dimensions", world, ..] => world.into(),
        ["region", dimension, _, "dimensions", world, ..] => format!("{world}/{dimension}"),
        ["region", "DIM-1", world, ..] => format!("{world}/the_nether"),
        ["region", "DIM1", world, ..] => format!("{world}/the_end"),
        ["region", world, ..] | [world, ..] => world.into(),
        [] => String::new(),
    }
}

impl AnvilLevel {
    fn add(&mut self, file: &Path) -> Result<()> {
        if extension(file) == "mcr" {
            return Err(invalid(TOO_OLD));
        }
        let chunks = region::present(file)?;
        let Some(&first) = chunks.first() else { return Ok(()) };
        let from_corner = |key: [i32; 2], chunk: [i32; 2]| {
            [0, 1].map(|axis| key[axis].saturating_mul(region::SIDE).saturating_add(chunk[axis]))
        };
        // The first file is always looked into, so that a world that is too old fails at once.
        // A file that has been renamed is placed by what its first chunk says.
        let key = match position(file) {
            Some(key) if !self.files.is_empty() => key,
            named => {
                let at = from_corner(named.unwrap_or_default(), first);
                let stated = with_chunk(file, at, |chunk| Ok(chunk.position()))?.flatten();
                named.unwrap_or(stated.unwrap_or(at).map(|v| v.div_euclid(region::SIDE)))
            }
        };
        let area_of = |chunk| {
            let min = from_corner(key, chunk).map(|v| v.saturating_mul(PATCH_SIDE));
            Area::new(min, [PATCH_SIDE as u32; 2])
        };
        let area = chunks
            .iter()
            .try_fold(area_of(first)?, |all, &chunk| Ok::<_, Error>(all.union(area_of(chunk)?)))?;
        match self.files.insert(key, RegionFile { path: file.into(), area }) {
            Some(RegionFile { path: other, .. }) => {
                Err(invalid(format!("{} is the same region", other.display())))
            }
            None => Ok(()),
        }
    }
}

impl Terrain for AnvilLevel {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        Extent::Areas(self.files.values().map(|file| file.area).collect())
    }

    fn read(&self, PatchKey { x, z }: PatchKey, patch: &mut Patch) -> Result<()> {
        let key = [x, z].map(|v| v.div_euclid(region::SIDE));
        let Some(RegionFile { path: file, .. }) = self.files.get(&key) else { return Ok(()) };
        let read = with_chunk(file, [x, z], |chunk| chunk.read(&self.blocks, patch));
        read.map(drop).map_err(|error| error.within(file.display()))
    }
}

/// Hands a chunk to `read`, if the file has it. An error names the chunk.
fn with_chunk<T>(
    file: &Path,
    [x, z]: [i32; 2],
    read: impl FnOnce(Chunk<'_>) -> Result<T>,
) -> Result<Option<T>> {
    region::chunk(file, [x, z])
        .and_then(|nbt| nbt.map(|nbt| Chunk::new(&nbt).and_then(read)).transpose())
        .map_err(|error| error.within(format_args!("chunk ({x}, {z})")))
}

/// The X and Z of `r.X.Z.mca`.
fn position(file: &Path) -> Option<[i32; 2]> {
    let (x, z) =
        file.file_stem()?.to_str()?.strip_prefix(['r', 'R'])?.strip_prefix('.')?.split_once('.')?;
    Some([x.parse().ok()?, z.parse().ok()?])
}
