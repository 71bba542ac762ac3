//! Levels by name, and baking them with a progress bar.

use std::path::Path;
use std::sync::Arc;

use wayworld::Result;
use wayworld::bake::BakeSettings;
use wayworld::pipeline::Bake;
use wayworld::terrain::{Area, Extent, Generator, Terrain};

use crate::console::Console;
use crate::invalid;
use crate::options::Options;

const MAX_GENERATED_SIDE: u32 = 65_536;
/// Voxel columns in a mesh that is baked although it looks wrong.
const MAX_DOUBTFUL_COLUMNS: f64 = 4096.0 * 4096.0;
/// About as many as a quick look at a larger one gets.
const PREVIEW_COLUMNS: f64 = 1024.0 * 1024.0;
pub(crate) const DEFAULT_SEED: u64 = 1;

/// A level with the settings to bake it.
pub(crate) struct Level {
    pub(crate) terrain: Arc<dyn Terrain>,
    pub(crate) settings: BakeSettings,
}

impl Level {
    /// Reads a level file, or makes `generated:SIZE[:SEED]`.
    pub(crate) fn open(name: &Path, options: &Options) -> Result<Self> {
        let level = Self::read(name, options, None)?;
        match level.doubtful_columns(options) {
            Some(_) => {
                Err(invalid(level.terrain.info().warnings().join("; ")).within(name.display()))
            }
            None => Ok(level),
        }
    }

    /// The same, but a large mesh that looks wrong gets a coarse cell, which is given too.
    pub(crate) fn preview(name: &Path, options: &Options) -> Result<(Self, Option<f64>)> {
        let level = Self::read(name, options, None)?;
        let Some(columns) = level.doubtful_columns(options) else { return Ok((level, None)) };
        let cell = (level.terrain.info().voxel_size() * (columns / PREVIEW_COLUMNS).sqrt()).ceil();
        Ok((Self::read(name, options, Some(cell))?, Some(cell)))
    }

    /// A mesh in centimetres has 10,000 times the columns that it should, and would bake for long.
    fn doubtful_columns(&self, options: &Options) -> Option<f64> {
        let info = self.terrain.info();
        if !info.is_mesh() || info.warnings().is_empty() || options.cell().is_some() {
            return None;
        }
        let [width, depth] = sides(areas(&*self.terrain).into_iter().reduce(Area::union)?);
        Some(width as f64 * depth as f64).filter(|&columns| columns > MAX_DOUBTFUL_COLUMNS)
    }

    fn read(name: &Path, options: &Options, cell: Option<f64>) -> Result<Self> {
        let terrain = match name.to_str().and_then(|name| name.strip_prefix("generated:")) {
            Some(recipe) => Arc::new(generated(recipe).map_err(|e| e.within(name.display()))?),
            None => wayworld_import::open(name, &options.import(cell)?)?,
        };
        Ok(Self { settings: options.settings(terrain.info())?, terrain })
    }

    /// Hands `write` a bake of the level that shows its progress.
    pub(crate) fn bake<T>(&self, console: Console, write: impl FnOnce(Bake<'_>) -> T) -> T {
        let bar = console.progress("Baking", 1);
        let progress = |done: usize, jobs: usize| {
            bar.set_length(jobs as u64);
            // Threads may report out of order.
            bar.inc(u64::from(done > 0));
        };
        write(Bake::new(&*self.terrain, &self.settings).with_progress(&progress))
    }
}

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

/// The areas in which a level has anything.
pub(crate) fn areas(terrain: &dyn Terrain) -> Vec<Area> {
    match terrain.extent() {
        Extent::Areas(areas) => areas,
        _ => Vec::new(),
    }
}

/// The columns along each side of an area.
pub(crate) fn sides(area: Area) -> [usize; 2] {
    [0, 1].map(|axis| area.max[axis].abs_diff(area.min[axis]) as usize + 1)
}
