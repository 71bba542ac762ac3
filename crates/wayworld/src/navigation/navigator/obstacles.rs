//! The game's obstacles and the footprints of props, and which regions' masks are out of date.
//!
//! Obstacles are stored here. Props are too many for that, so a [`PropSource`] is asked for those of
//! a region as the region loads. Both are rasterized against the region's nodes, and again wherever
//! they or the nodes change.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::residents::Residents;
use crate::Result;
use crate::base::arena::Arena;
use crate::base::space::RegionKey;
use crate::level::terrain::Terrain;
use crate::navigation::bake::Layout;
use crate::navigation::graph::{BodyShape, ClosedNodes, MaskOwner, Obstacle, ObstacleId};
use crate::navigation::graph::{Region, Solid, Volume, nodes_near};
use crate::navigation::occluders::{PropFootprint, PropSource};

/// With more dirty parts than this, a region is rasterized again whole.
const MAX_DIRTY_PARTS: usize = 64;

#[derive(Clone)]
pub(super) struct PlacedObstacle {
    pub obstacle: Obstacle,
    /// Bounds every node that the obstacle affects, for any body.
    pub bounds: Volume,
    /// Bounds the obstacle itself.
    pub own_bounds: Volume,
}

impl PlacedObstacle {
    pub(super) fn new(obstacle: Obstacle, layout: &Layout, bodies: &[BodyShape]) -> Result<Self> {
        let own = obstacle.validate(&layout.grid)?;
        Ok(Self { obstacle, bounds: nodes_near_any(own, bodies), own_bounds: own })
    }
}

/// A box that holds every node, of any body, that a shape within `volume` can close, and the ends
/// of the jumps and ladders that it can obstruct.
pub(super) fn nodes_near_any(volume: Volume, bodies: &[BodyShape]) -> Volume {
    bodies
        .iter()
        .map(|body| body.around_links(nodes_near(volume, body)))
        .fold(volume, Volume::union)
}

/// The obstacles and props. A clone is a snapshot for a load.
#[derive(Clone, Default)]
pub(super) struct Shapes {
    pub obstacles: Arc<Arena<PlacedObstacle>>,
    pub props: Option<Arc<dyn PropSource>>,
}

impl Shapes {
    pub(super) fn is_empty(&self) -> bool {
        self.obstacles.len() == 0 && self.props.is_none()
    }

    /// The nodes and ghosts of a region that are closed within the columns of `volume`.
    pub(super) fn rasterize(
        &self,
        terrain: &dyn Terrain,
        layout: &Layout,
        bodies: &[BodyShape],
        region: &Region,
        volume: Volume,
    ) -> Result<ClosedNodes> {
        let (grid, mut closed) = (&layout.grid, ClosedNodes::default());
        let near = self.obstacles.iter().filter(|it| it.1.bounds.intersects(volume));
        for (handle, placed) in near.filter(|it| !it.1.obstacle.is_baked()) {
            let owner = ObstacleId::new(handle).into();
            closed.add(region, bodies, volume, owner, &placed.obstacle.solids(grid));
        }
        let Some(props) = &self.props else { return Ok(closed) };
        // A prop closes floors within the shortest body's height of its base. That covers sloping
        // ground, but never another storey.
        let storey = f64::from(layout.fits.iter().map(|fit| fit.height).min().unwrap_or(0));
        let solid = |PropFootprint { ends, radius, base_y, height }| {
            let floor = (base_y / grid.height_step).round();
            let ends = ends.map(|end| end.map(|v| v / grid.cell));
            let top = floor + height.map_or(storey, |height| height / grid.height_step);
            Solid::footprint(
                ends,
                radius / grid.cell,
                [floor - storey, floor + storey],
                [floor, top],
            )
        };
        let area = layout.voxels_under(nodes_near_any(volume, bodies).into());
        let solids = Vec::from_iter(props.footprints_in(terrain, area)?.into_iter().map(solid));
        closed.add(region, bodies, volume, MaskOwner::PROPS, &solids);
        Ok(closed)
    }
}

/// The current shapes, and where the regions' obstacle masks are out of date.
#[derive(Default)]
pub(super) struct ObstacleTracker {
    pub shapes: Shapes,
    /// For regions that are loaded or loading, the chunk columns to rasterize again.
    pub dirty: BTreeMap<RegionKey, Vec<Volume>>,
}

impl ObstacleTracker {
    pub(super) fn mark_dirty(&mut self, key: RegionKey, volume: Volume) {
        let parts = self.dirty.entry(key).or_default();
        let chunks = volume.whole_chunks().grown(0, i32::MAX);
        if parts.len() <= MAX_DIRTY_PARTS && !parts.contains(&chunks) {
            parts.push(chunks);
        }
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
            let parts = if parts.len() > MAX_DIRTY_PARTS { &[stored][..] } else { parts };
            work.extend(parts.iter().filter_map(|part| Some((key, part.clipped(stored)?))));
            false
        });
        work
    }
}
