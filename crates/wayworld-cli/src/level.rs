//! Opens levels by name, and bakes them with a progress bar.

use std::path::Path;
use std::sync::Arc;

use wayworld::bake::BakeSettings;
use wayworld::pack::Pack;
use wayworld::pipeline::Bake;
use wayworld::terrain::{Area, Extent, Generator, Patch, PatchKey, Terrain, TerrainInfo};
use wayworld::terrain::{Palette, Scene};
use wayworld::{Error, ErrorKind, Result};

use crate::areas::{self, sides};
use crate::console::Console;
use crate::error::invalid;
use crate::files::scratch::ScratchStore;
use crate::options::{LevelFormat, Options};

pub(crate) const DEFAULT_SEED: u64 = 1;
const MAX_GENERATED_SIDE: u32 = 65_536;
/// The most lattice columns in a temporary bake: as many as the largest map file has.
const MAX_TEMPORARY_COLUMNS: f64 = 16_385.0 * 16_385.0;
/// A mesh whose scale looks wrong is still baked if it has at most this many voxel columns.
const MAX_SUSPECT_COLUMNS: f64 = 4096.0 * 4096.0;
/// A mesh beyond `MAX_SUSPECT_COLUMNS` is previewed with about this many columns.
const PREVIEW_COLUMNS: f64 = 1024.0 * 1024.0;

/// A level with the settings to bake it.
pub(crate) struct Level {
    pub(crate) terrain: Arc<dyn Terrain>,
    pub(crate) settings: BakeSettings,
}

impl Level {
    /// Reads a level file, or makes `generated:SIZE[:SEED]`.
    pub(crate) fn open(name: &Path, options: &Options) -> Result<Self> {
        let level = Self::read(name, options, None)?;
        match level.suspect_columns(options) {
            Some(_) => {
                Err(invalid(level.terrain.info().warnings().join("; ")).within(name.display()))
            }
            None => Ok(level),
        }
    }

    /// As `open`, but a huge mesh whose scale looks wrong is read with a coarse cell instead of
    /// being refused. That cell is returned too.
    pub(crate) fn preview(name: &Path, options: &Options) -> Result<(Self, Option<f64>)> {
        let level = Self::read(name, options, None)?;
        let Some(columns) = level.suspect_columns(options) else { return Ok((level, None)) };
        let cell = (level.terrain.info().voxel_size() * (columns / PREVIEW_COLUMNS).sqrt()).ceil();
        Ok((Self::read(name, options, Some(cell))?, Some(cell)))
    }

    /// A text map that is written out in a scenario, and so has no file to take an id from.
    pub(crate) fn from_rows(
        rows: &str,
        default_id: Option<&str>,
        options: &Options,
    ) -> Result<Self> {
        let rows = Vec::from_iter(rows.lines().map(str::trim)).join("\n");
        let terrain = Arc::new(wayworld_import::text_map::parse(&rows)?);
        Self::new(terrain, LevelFormat::TextMap, default_id, options, None)
    }

    fn read(name: &Path, options: &Options, mesh_cell: Option<f64>) -> Result<Self> {
        if let Some(recipe) = generator_recipe(name) {
            let generator = generated(recipe).map_err(|e| e.within(name.display()))?;
            return Self::new(Arc::new(generator), LevelFormat::Generated, None, options, None);
        }
        let terrain = wayworld_import::open(name, &options.import(mesh_cell)?.0)?;
        let format = LevelFormat::of_file(name, terrain.info());
        Self::new(terrain, format, None, options, mesh_cell)
    }

    fn new(
        mut terrain: Arc<dyn Terrain>,
        format: LevelFormat,
        default_id: Option<&str>,
        options: &Options,
        mesh_cell: Option<f64>,
    ) -> Result<Self> {
        let mut part_formats = Vec::new();
        if options.parts().next().is_some() {
            let (import, grid) = options.import(mesh_cell)?;
            let mut scene = Scene::new(Palette::default(), &grid)?;
            scene.add_level(&terrain, [0.0; 3])?;
            for part in options.parts() {
                part_formats.push(part.add_to(&mut scene, &import)?);
            }
            terrain = Arc::new(terrain.info().id().into_iter().fold(scene, Scene::with_id));
        }
        options.check_format(format, &part_formats)?;
        if let Some(id) = options.level_id().or(default_id) {
            terrain = Arc::new(Renamed { info: terrain.info().clone().with_id(id), terrain });
        }
        Ok(Self { settings: options.settings(terrain.info())?, terrain })
    }

    /// The number of voxel columns, if this is a mesh that has warnings and would take long to
    /// bake. A mesh in centimetres has 10,000 times as many as it should.
    fn suspect_columns(&self, options: &Options) -> Option<f64> {
        let info = self.terrain.info();
        if !info.is_mesh() || info.warnings().is_empty() || options.cell().is_some() {
            return None;
        }
        let [width, depth] = sides(areas::bounds(&*self.terrain)?);
        Some(width as f64 * depth as f64).filter(|&columns| columns > MAX_SUSPECT_COLUMNS)
    }

    /// Calls `write` with a `Bake` of the level that has a progress bar attached.
    pub(crate) fn bake<T>(&self, console: Console, write: impl FnOnce(Bake<'_>) -> T) -> T {
        let bar = console.progress("Baking", 1);
        let progress = |done: usize, jobs: usize| {
            bar.set_length(jobs as u64);
            // Threads may report out of order.
            bar.inc(u64::from(done > 0));
        };
        write(Bake::new(&*self.terrain, &self.settings).with_progress(&progress))
    }

    /// Bakes a pack that lasts only as long as the command.
    pub(crate) fn bake_temporary(&self, console: Console) -> Result<Pack> {
        self.check_size()?;
        let store = ScratchStore::new();
        self.bake(console, |bake| bake.write(&store))?;
        Pack::open(store)
    }

    /// Refuses a level that would take too long to bake for one command.
    pub(crate) fn check_size(&self) -> Result<()> {
        let info = self.terrain.info();
        let cell = self.settings.grid_for(info)?.cell();
        let density = if info.is_tiled() { 1.0 } else { info.voxel_size() / cell };
        let columns = |area| sides(area).map(|side| side as f64 * density).iter().product::<f64>();
        // Areas may overlap or lie far apart, so either figure may be too high.
        let in_areas = areas::declared(&*self.terrain).into_iter().map(columns).sum::<f64>();
        let in_bounds = areas::bounds(&*self.terrain).map_or(0.0, columns);
        if in_areas.min(in_bounds) > MAX_TEMPORARY_COLUMNS {
            let advice = "over 16,385² cells is too large to bake in memory; use `wayworld bake`";
            return Err(Error::new(ErrorKind::Limit, advice));
        }
        Ok(())
    }
}

/// What follows `generated:`, if a level's name starts with that.
pub(crate) fn generator_recipe(name: &Path) -> Option<&str> {
    name.to_str()?.strip_prefix("generated:")
}

/// The generator for `SIZE[:SEED]`.
fn generated(recipe: &str) -> Result<Generator> {
    let (side, seed) = match recipe.split_once(':') {
        Some((side, seed)) => (side, seed.parse().ok()),
        None => (recipe, Some(DEFAULT_SEED)),
    };
    let (Ok(side @ 1..=MAX_GENERATED_SIDE), Some(seed)) = (side.parse(), seed) else {
        return Err(invalid(format!(
            "write generated:SIZE or generated:SIZE:SEED, with a size from 1 to \
             {MAX_GENERATED_SIDE} and a seed that is a whole number from 0"
        )));
    };
    Ok(Generator::new(seed).with_area(Area::new([0, 0], [side; 2])?))
}

/// A level with its id replaced.
struct Renamed {
    terrain: Arc<dyn Terrain>,
    info: TerrainInfo,
}

impl Terrain for Renamed {
    fn info(&self) -> &TerrainInfo {
        &self.info
    }

    fn extent(&self) -> Extent {
        self.terrain.extent()
    }

    fn read(&self, key: PatchKey, patch: &mut Patch) -> Result<()> {
        self.terrain.read(key, patch)
    }
}
