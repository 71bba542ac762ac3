//! The walk from a camera through the openings of chunks.

mod bundle;
mod found;
mod octant;
mod sweep;

use self::bundle::{Diverging, Parallel};
use self::found::Found;
use self::octant::Octant;
use self::sweep::{Front, Sweep};
use super::ChunkMap;
use super::frustum::{Frustum, Vector, chunk_at};
use super::map::Stamp;
use super::stack::Heights;
use crate::terrain::VoxelChunkKey;

/// What a walk lists, of the chunks that rays reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Goal {
    /// Those that have something in the rays' way.
    Draw,
    /// Those that are not known.
    Load,
}

/// All that decides a walk's result, but for the chunks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plan {
    pub(super) goal: Goal,
    pub(super) frustum: Frustum,
    /// Rays may start this far from the eye on each axis, within its chunk.
    pub(super) spread: f64,
    /// Whether the eye is in an opaque voxel. Its chunk then hides nothing.
    pub(super) is_buried: bool,
    /// A second eye, whose view is added.
    pub(super) refuge: Option<Vector>,
    /// Nothing matters outside these.
    pub(super) band: Heights,
}

impl Plan {
    /// If so, a ray that leaves the zone never comes back.
    #[inline(always)]
    fn is_centered(&self) -> bool {
        self.frustum.direction.is_none() && chunk_at(self.frustum.eye) == self.frustum.zone.center
    }

    /// The least and greatest chunks to walk through.
    fn bounds(&self) -> [[i32; 3]; 2] {
        let zone = self.frustum.zone;
        let [mut min, mut max] =
            [-zone.radius, zone.radius].map(|by| <[i32; 3]>::from(zone.center).map(|v| v + by));
        min[1] = min[1].max(self.band.bottom);
        max[1] = max[1].min(self.band.top);
        [min, max]
    }
}

/// The last walk's result, and the memory for the next.
#[derive(Clone, Debug, Default)]
pub(super) struct Walk {
    last: Option<(Plan, Stamp)>,
    found: Found,
    front: Front,
}

impl Walk {
    /// From front to back.
    pub(super) fn chunks(&self) -> &[VoxelChunkKey] {
        &self.found.chunks
    }

    pub(super) fn retain(&mut self, keep: impl FnMut(&VoxelChunkKey) -> bool) {
        self.found.chunks.retain(keep);
    }

    pub(super) fn invalidate(&mut self) {
        self.last = None;
    }

    /// Walks unless the last result still holds, and says whether it did.
    pub(super) fn refresh(&mut self, map: &ChunkMap, plan: &Plan) -> bool {
        if let Some((last, stamp)) = &mut self.last
            && last == plan
            && map.renew(stamp, |key| self.found.has_reached(key))
        {
            return false;
        }
        self.last = Some((*plan, map.stamp()));
        self.found.begin(plan.frustum.zone);
        if plan.band.bottom <= plan.band.top {
            self.look(map, plan);
            if let Some(eye) = plan.refuge {
                let frustum = Frustum { eye, ..plan.frustum };
                self.look(map, &Plan { frustum, is_buried: false, ..*plan });
            }
        }
        self.found.finish(&plan.frustum);
        true
    }

    fn look(&mut self, map: &ChunkMap, plan: &Plan) {
        let (Self { found, front, .. }, bounds) = (self, plan.bounds());
        if let Some(direction) = plan.frustum.direction {
            let [x, y, z] = direction.map(|v| v.abs() as f32);
            let step = direction.map(|v| if v < 0.0 { -1 } else { 1 });
            if let Some(octant) = &Octant::new(plan, step, bounds) {
                Sweep { map, plan, octant, rays: Parallel([x, y, z, 0.0]), found }.run(front);
            }
            return;
        }
        for signs in 0..8 {
            let step = [1, 2, 4].map(|bit| if signs & bit == 0 { -1 } else { 1 });
            if let Some(octant) = &Octant::new(plan, step, bounds) {
                Sweep { map, plan, octant, rays: Diverging, found }.run(front);
            }
        }
    }
}
