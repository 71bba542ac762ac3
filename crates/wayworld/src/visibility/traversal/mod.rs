//! The traversal: follows a camera's rays from chunk to chunk, through the chunks' openings.
//!
//! This is portal culling, with chunks as the cells and their faces as the portals. Rays travel in
//! bundles. Each opening narrows a bundle to the rays that pass its bounding rectangle, much as in
//! Luebke and Georges, "Portals and Mirrors" (1995), and a branch ends when its bundle is empty.
//! Bundles that meet in a chunk merge, so a sweep visits each chunk once.
//!
//! Every step may keep too many rays, but never too few. So the result holds each chunk that a real
//! ray reaches.

mod bundle;
mod clip;
mod octant;
mod query;
mod results;
mod sweep;
mod wavefront;

use self::bundle::{Diverging, Parallel};
use self::octant::Octant;
pub(super) use self::query::{TraversalKind, TraversalQuery};
use self::results::TraversalResults;
use self::sweep::Sweep;
use self::wavefront::Wavefront;
use super::ChunkMap;
use super::frustum::{Frustum, chunk_at};
use super::map::MapVersion;
use super::range::HeightRange;
use crate::level::terrain::{ChunkBox, PatchKey, VoxelChunkKey};

/// The result of the last traversal, and the working memory for the next.
#[derive(Debug, Default)]
pub(super) struct Traversal {
    /// What the results are for.
    last: Option<(TraversalQuery, MapVersion)>,
    results: TraversalResults,
    wavefront: Wavefront,
}

impl Traversal {
    /// The chunks that were found, from front to back.
    pub(super) fn chunks(&self) -> &[VoxelChunkKey] {
        &self.results.chunks
    }

    pub(super) fn retain(&mut self, keep: impl FnMut(&VoxelChunkKey) -> bool) {
        self.results.chunks.retain(keep);
    }

    /// What the results are for.
    pub(super) fn query(&self) -> Option<&TraversalQuery> {
        self.last.as_ref().map(|(query, _)| query)
    }

    /// The chunks of a patch that rays may reach within the range: those under the height limits,
    /// between them and over them. Rays are not followed past the limits, so they may go anywhere.
    pub(super) fn reached_heights(&self, patch: PatchKey) -> [HeightRange; 3] {
        let results = &self.results;
        let heights = [results.open_below, results.reached.get(patch), results.open_above];
        heights.map(|heights| heights.intersection(results.in_range(patch)))
    }

    /// Whether rays may reach any chunk of a box within the range.
    pub(super) fn reaches(&self, chunks: ChunkBox) -> bool {
        let mut reached =
            self.results.reached.patches_in(chunks).flat_map(|at| self.reached_heights(at));
        reached.any(|heights| !heights.intersection(HeightRange::of(chunks)).is_empty())
    }

    pub(super) fn invalidate(&mut self) {
        self.last = None;
    }

    /// Traverses, unless the last result still holds. Returns whether it traversed.
    pub(super) fn refresh(&mut self, map: &ChunkMap, query: &TraversalQuery) -> bool {
        if let Some((last, version)) = &mut self.last
            && last == query
            && map.is_unchanged_since(version, |key| self.results.reached.contains(key))
        {
            *version = map.version();
            return false;
        }
        self.last = Some((*query, map.version()));
        self.results.begin(query);
        if !query.height_limits.is_empty() {
            self.sweep_from_eye(map, query);
            if let Some(eye) = query.fallback_eye {
                let frustum = Frustum { eye, ..query.frustum };
                let from_fallback = TraversalQuery { frustum, is_eye_in_solid: false, ..*query };
                self.sweep_from_eye(map, &from_fallback);
            }
        }
        self.results.finish(&query.frustum);
        true
    }

    /// Sweeps all eight octants around the eye, or the one octant of an orthographic camera.
    fn sweep_from_eye(&mut self, map: &ChunkMap, query: &TraversalQuery) {
        let (Self { results, wavefront, .. }, bounds) = (self, query.bounds());
        let (eye, stacks, kind) = (chunk_at(query.frustum.eye), &map.stacks, query.kind);
        if let Some(direction) = query.frustum.direction {
            let [x, y, z] = direction.map(|v| v.abs() as f32);
            let rays = Parallel { direction: [x, y, z, 0.0] };
            let step = direction.map(|v| if v < 0.0 { -1 } else { 1 });
            if let Some(octant) = &Octant::new(query, eye, step, bounds) {
                Sweep { stacks, kind, octant, rays, eye_openings: None, results }.run(wavefront);
            }
            return;
        }
        let eye_openings = query.eye_openings(map);
        for signs in 0..8 {
            let step = [1, 2, 4].map(|bit| if signs & bit == 0 { -1 } else { 1 });
            if let Some(octant) = &Octant::new(query, eye, step, bounds) {
                let (rays, eye_openings) = (Diverging, eye_openings.as_ref());
                Sweep { stacks, kind, octant, rays, eye_openings, results }.run(wavefront);
            }
        }
    }
}
