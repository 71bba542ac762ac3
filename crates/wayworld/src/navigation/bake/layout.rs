//! Settings fitted to one level, in its own units.

use super::BakeSettings;
use super::settings::MAX_CHUNK_HEIGHT;
use crate::base::space::Grid;
use crate::level::terrain::TerrainInfo;
use crate::{Error, Result};

const DEFAULT_CHUNK_CELLS: f64 = 64.0;
/// The most that a cell and a voxel may differ in size, either way.
const MAX_CELL_RATIO: f64 = 64.0;

/// A body in height steps, but for its radius in cells.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fit {
    pub height: i32,
    pub climb: i32,
    pub drop: i32,
    pub slope: u8,
    pub radius: f64,
    /// Whether the level has slopes, rather than whole voxels.
    pub is_smooth: bool,
}

impl Fit {
    /// The most that one long step can change the floor.
    pub(crate) fn reach(&self) -> i32 {
        2 * self.climb.max(self.drop)
    }

    /// How many columns from a node a solid can get in its way.
    pub(crate) fn margin(&self) -> i32 {
        if self.radius <= 0.5 { 0 } else { (self.radius * 1.16).ceil() as i32 + 1 }
    }
}

/// Settings that have been checked against a level.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub settings: BakeSettings,
    pub terrain: TerrainInfo,
    pub grid: Grid,
    pub fits: Vec<Fit>,
}

impl Layout {
    pub(crate) fn new(settings: &BakeSettings, terrain: &TerrainInfo) -> Result<Self> {
        terrain.validate()?;
        let (voxel, step) = (terrain.voxel_size(), terrain.height_step());
        let cell = settings.cell.unwrap_or(voxel);
        within("cell", cell, voxel / MAX_CELL_RATIO, voxel * MAX_CELL_RATIO)?;
        let fits = settings.fits(cell, terrain)?;
        if let Some(own) = terrain.tile_layout().lattice().filter(|&own| own != settings.lattice) {
            return Err(Error::invalid(format!("this map's tiles need the {own} lattice")));
        }
        let lowest = f64::from(fits.iter().map(Fit::reach).max().unwrap_or(0).max(1));
        let chunk_height = match settings.chunk_height {
            None => (DEFAULT_CHUNK_CELLS * cell / step).round().max(lowest),
            Some(cells) => {
                within(
                    "chunk height",
                    cells,
                    lowest * step / cell,
                    MAX_CHUNK_HEIGHT * step / cell,
                )?;
                (cells * cell / step).round()
            }
        } as i32;
        let grid = Grid { lattice: settings.lattice, cell, height_step: step, chunk_height };
        let layout = Self { settings: settings.clone(), terrain: terrain.clone(), grid, fits };
        layout.check_declared().map(|()| layout)
    }

    /// The greatest [`Fit::reach`].
    pub(crate) fn reach(&self) -> i32 {
        self.fits.iter().map(Fit::reach).max().unwrap_or(0)
    }

    /// The greatest [`Fit::margin`].
    pub(crate) fn margin(&self) -> i32 {
        self.fits.iter().map(Fit::margin).max().unwrap_or(0)
    }
}

pub(super) fn within(name: &str, value: f64, min: f64, max: f64) -> Result<()> {
    if (min..=max).contains(&value) {
        return Ok(());
    }
    Err(Error::invalid(format!("{name} is {value}; here it must be from {min} to {max}")))
}
