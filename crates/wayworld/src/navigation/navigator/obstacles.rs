//! Obstacles: shapes that stand on the level and close the nodes under them, such as props.
//!
//! Navigation doesn't store the shapes. It asks an [`ObstacleSource`] for those of a region as the
//! region loads, and rasterizes them into an [`ObstacleMask`]. When the shapes or the ground under
//! them change, it rasterizes the affected chunks again.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::residents::Residents;
use crate::Result;
use crate::base::space::{Column, Grid, RegionKey};
use crate::level::terrain::{Area, Terrain};
use crate::navigation::bake::Layout;
use crate::navigation::graph::{ObstacleMask, Volume};

/// An obstacle's centre line is sampled at this spacing, so that a thin one leaves no gap.
const LINE_SAMPLE_CELLS: f64 = 0.25;
/// With more dirty parts than this, a region is rasterized again whole.
const MAX_DIRTY_PARTS: usize = 64;

/// A capsule on the ground: all within `radius` of a line from one `[x, z]` to another. All
/// lengths are in world units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Obstacle {
    pub from: [f64; 2],
    pub to: [f64; 2],
    pub radius: f64,
    /// The height of the ground that it stands on.
    pub base_y: f64,
}

/// An unchanging snapshot of a world's obstacles. Areas are in voxel columns.
pub(crate) trait ObstacleSource: Send + Sync {
    /// Every obstacle that may touch an area. An obstacle must be the same whatever the area.
    fn obstacles_in(&self, terrain: &dyn Terrain, area: Area) -> Result<Vec<Obstacle>>;
    /// Areas that together hold every obstacle, or `None` if they may be anywhere.
    fn extent(&self) -> Option<Vec<Area>>;
    /// Where obstacles may change when the voxels of an area are edited, if anywhere.
    fn affected_by_edit(&self, area: Area) -> Option<Area>;
}

/// The current source, and where the masks of regions are behind it.
#[derive(Default)]
pub(super) struct ObstacleTracker {
    pub source: Option<Arc<dyn ObstacleSource>>,
    /// For regions that are loaded or loading, the chunk columns to rasterize again.
    pub dirty: BTreeMap<RegionKey, Vec<Volume>>,
}

impl ObstacleTracker {
    pub(super) fn mark_dirty(&mut self, key: RegionKey, chunks: Volume) {
        self.dirty.entry(key).or_default().push(chunks.grown(0, i32::MAX));
    }

    /// Takes the dirty parts of loaded regions. Regions that are still loading stay dirty.
    pub(super) fn take_dirty(
        &mut self,
        residents: &Residents,
        is_loading: impl Fn(RegionKey) -> bool,
    ) -> Vec<(RegionKey, Volume)> {
        let mut work = Vec::new();
        self.dirty.retain(|&key, parts| {
            let Some(resident) = residents.get(key) else { return is_loading(key) };
            let stored = resident.graph.stored_columns();
            parts.sort_unstable();
            parts.dedup();
            let parts = if parts.len() > MAX_DIRTY_PARTS { &[stored][..] } else { parts };
            work.extend(parts.iter().filter_map(|part| Some((key, part.clipped(stored)?))));
            false
        });
        work
    }
}

/// The mask of a region's obstacles within the columns of `volume`.
pub(super) fn rasterize(
    source: Option<&dyn ObstacleSource>,
    terrain: &dyn Terrain,
    layout: &Layout,
    key: RegionKey,
    volume: Volume,
) -> Result<ObstacleMask> {
    let Some(source) = source else { return Ok(ObstacleMask::default()) };
    let obstacles = source.obstacles_in(terrain, layout.voxels_under(volume.into()))?;
    let bases = obstacles.into_iter().flat_map(|obstacle| {
        let floor = (obstacle.base_y / layout.grid.height_step).round() as i32;
        let columns = covered_columns(&layout.grid, obstacle);
        columns.filter(|column| volume.contains(column.at(0))).map(move |column| column.at(floor))
    });
    // The shortest body's height takes in sloping ground, and never another storey.
    let reach = layout.fits.iter().map(|fit| fit.height).min().unwrap_or(0);
    Ok(ObstacleMask::new(key, reach, bases))
}

/// The columns whose centres an obstacle holds, and those that its line runs through.
fn covered_columns(grid: &Grid, obstacle: Obstacle) -> impl Iterator<Item = Column> {
    let (lattice, radius) = (grid.lattice, obstacle.radius / grid.cell);
    let [from, to] = [obstacle.from, obstacle.to].map(|end| end.map(|v| v / grid.cell));
    let [dx, dz] = [to[0] - from[0], to[1] - from[1]];
    let length_squared = dx * dx + dz * dz;
    let point_at = move |t: f64| [from[0] + dx * t, from[1] + dz * t];
    let is_inside = move |column: &Column| {
        let [x, z] = lattice.center(*column);
        let t = ((x - from[0]) * dx + (z - from[1]) * dz) / length_squared.max(f64::MIN_POSITIVE);
        let [near_x, near_z] = point_at(t.clamp(0.0, 1.0));
        (x - near_x) * (x - near_x) + (z - near_z) * (z - near_z) <= radius * radius
    };
    let min = lattice.column_at([0, 1].map(|axis| from[axis].min(to[axis]) - radius));
    let max = lattice.column_at([0, 1].map(|axis| from[axis].max(to[axis]) + radius));
    let around = Volume::new(min.at(0), max.at(0)).grown(1, 0);
    let samples = (length_squared.sqrt() / LINE_SAMPLE_CELLS).ceil() as u32;
    let sample = move |i| lattice.column_at(point_at(f64::from(i) / f64::from(samples.max(1))));
    (0..=samples).map(sample).chain(around.columns().filter(is_inside))
}
