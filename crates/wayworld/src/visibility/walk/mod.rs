//! The walk from a camera through the openings of chunks.

mod bundle;
mod found;
mod front;
mod limits;
mod octant;
mod sweep;

use self::bundle::{Diverging, Parallel};
use self::found::Found;
use self::front::Front;
use self::octant::Octant;
use self::sweep::Sweep;
use super::frustum::{Frustum, Vector, chunk_at, voxel_at};
use super::map::Stamp;
use super::stack::Heights;
use super::{ChunkMap, Openings};
use crate::level::terrain::VoxelChunkKey;

/// How far boxes are grown, in voxels, so that rounding loses no ray.
const PADDING: f64 = 1.0 / 128.0;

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
    /// Whether the eye is in an opaque voxel. Its chunk then hides nothing.
    pub(super) is_buried: bool,
    /// A second eye, whose view is added.
    pub(super) refuge: Option<Vector>,
    /// Nothing matters outside these.
    pub(super) band: Heights,
}

/// Loading looks from the whole cube of this many voxels that holds the eye. That loads a little
/// ahead, and one walk serves until the eye leaves the cube.
pub(super) const EYE_CUBE: usize = 2;

impl Plan {
    /// How far from the eye, on each axis, rays may start.
    fn spread(&self) -> f64 {
        let is_cube = self.goal == Goal::Load && self.frustum.direction.is_none();
        if is_cube { EYE_CUBE as f64 / 2.0 } else { 0.0 }
    }

    /// The ways out of the eye's chunk, unless it hides nothing.
    fn ways_out(&self, map: &ChunkMap) -> Option<Openings> {
        let corner = voxel_at(self.frustum.eye.map(|v| v - self.spread()));
        let chunk = map.get(VoxelChunkKey::containing(corner)).filter(|_| !self.is_buried)?;
        let side = if self.goal == Goal::Load { EYE_CUBE } else { 1 };
        Some(Openings::from_within(chunk.opacity(), corner, side))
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
        let (eye, stacks, goal) = (chunk_at(plan.frustum.eye), &map.stacks, plan.goal);
        if let Some(direction) = plan.frustum.direction {
            let [x, y, z] = direction.map(|v| v.abs() as f32);
            let (rays, step) =
                (Parallel([x, y, z, 0.0]), direction.map(|v| if v < 0.0 { -1 } else { 1 }));
            if let Some(octant) = &Octant::new(plan, eye, step, bounds) {
                Sweep { stacks, goal, octant, rays, ways_out: None, found }.run(front);
            }
            return;
        }
        let ways_out = plan.ways_out(map);
        for signs in 0..8 {
            let step = [1, 2, 4].map(|bit| if signs & bit == 0 { -1 } else { 1 });
            if let Some(octant) = &Octant::new(plan, eye, step, bounds) {
                let ways_out = ways_out.as_ref();
                Sweep { stacks, goal, octant, rays: Diverging, ways_out, found }.run(front);
            }
        }
    }
}
