//! A streamer's observers: what each of them draws, and what each still lacks.

use std::collections::BTreeMap;

use super::SightSettings;
use super::event::{ChunkEvent, ChunkEvents, Observer};
use super::requests::{Missing, Urgency};
use crate::base::space::hash::FastSet;
use crate::base::space::{Column, Mark};
use crate::level::terrain::{ChunkBox, PatchKey, TerrainInfo, VoxelChunkKey, column_index};
use crate::visibility::frustum::Frustum;
use crate::visibility::range::ChunkSphere;
use crate::visibility::traversal::Traversal;
use crate::visibility::{ChunkMap, DrawSet, Subject};
use crate::{Error, Result};

/// Where an observer is.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::large_enum_variant, reason = "nearly every observer is a camera")]
pub(super) enum Viewpoint {
    Camera(Frustum),
    /// It has no camera yet, and waits to learn where the ground of this voxel column is.
    Ground(Column),
}

#[derive(Debug)]
struct ObserverState {
    viewpoint: Viewpoint,
    has_found_ground: bool,
    draw: DrawSet,
    /// The draw set, as events have reported it.
    shown: Vec<VoxelChunkKey>,
    /// Finds the chunks that are not loaded, and that the observer would see by turning.
    load: Traversal,
    /// The tiles in range that are not loaded. `None` when the list must be made again.
    missing_tiles: Option<Vec<PatchKey>>,
}

impl ObserverState {
    fn range(&self) -> Option<ChunkSphere> {
        match &self.viewpoint {
            Viewpoint::Camera(frustum) => Some(frustum.range),
            Viewpoint::Ground(_) => None,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct ObserverSet {
    states: BTreeMap<Observer, ObserverState>,
    /// No serial number is used twice.
    next_serial: u64,
    mark: Mark,
    /// Copies of the `SightSettings` fields of the same names, in chunks.
    unload_buffer: i32,
    near_shell: i32,
    /// Whether an observer's range has changed, or an observer has been removed, since
    /// [`take_has_moved`](Self::take_has_moved).
    has_moved: bool,
    scratch: FastSet<VoxelChunkKey>,
}

impl ObserverSet {
    pub(super) fn new(settings: &SightSettings) -> Self {
        let unload_buffer = settings.unload_buffer as i32;
        let near_shell = settings.near_shell as i32;
        Self { mark: Mark::fresh(), unload_buffer, near_shell, ..Self::default() }
    }

    pub(super) fn add(&mut self, viewpoint: Viewpoint) -> Observer {
        let observer = Observer { serial: self.next_serial, mark: self.mark };
        self.next_serial += 1;
        let (has_found_ground, draw, shown, load, missing_tiles) = Default::default();
        let state = ObserverState { viewpoint, has_found_ground, draw, shown, load, missing_tiles };
        self.states.insert(observer, state);
        observer
    }

    pub(super) fn set_frustum(&mut self, observer: Observer, frustum: Frustum) -> Result<()> {
        let state = self.states.get_mut(&self.own(observer)?).ok_or_else(stale)?;
        if state.range() != Some(frustum.range) {
            (self.has_moved, state.missing_tiles) = (true, None);
        }
        state.viewpoint = Viewpoint::Camera(frustum);
        Ok(())
    }

    pub(super) fn remove(&mut self, observer: Observer, events: &mut ChunkEvents) -> Result<()> {
        let state = self.states.remove(&self.own(observer)?).ok_or_else(stale)?;
        events.extend(state.shown.iter().map(|&key| ChunkEvent::Hidden(observer, key)));
        self.has_moved = true;
        Ok(())
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Observer> {
        self.states.keys().copied()
    }

    pub(super) fn draw_set(&self, observer: Observer) -> Result<&DrawSet> {
        Ok(&self.states.get(&self.own(observer)?).ok_or_else(stale)?.draw)
    }

    pub(super) fn shown_count(&self) -> usize {
        self.states.values().map(|state| state.shown.len()).sum()
    }

    pub(super) fn ranges(&self) -> impl Iterator<Item = ChunkSphere> {
        self.states.values().filter_map(ObserverState::range)
    }

    pub(super) fn take_has_moved(&mut self) -> bool {
        std::mem::take(&mut self.has_moved)
    }

    /// Whether some observer keeps a chunk in memory.
    pub(super) fn keeps(&self, key: VoxelChunkKey) -> bool {
        self.states.values().any(|state| match &state.viewpoint {
            Viewpoint::Camera(frustum) => frustum.range.grown(self.unload_buffer).contains(key),
            Viewpoint::Ground(at) => PatchKey::containing(at.x, at.z) == key.patch(),
        })
    }

    /// Whether some observer keeps a patch's tile, and the knowledge of where the patch has air.
    pub(super) fn keeps_patch(&self, patch: PatchKey) -> bool {
        self.states.values().any(|state| match &state.viewpoint {
            Viewpoint::Camera(frustum) => frustum.range.grown(self.unload_buffer).covers(patch),
            Viewpoint::Ground(at) => PatchKey::containing(at.x, at.z) == patch,
        })
    }

    /// Updates every draw set and reports the differences. Also finds the chunks to load.
    pub(super) fn cull(&mut self, map: &ChunkMap, events: &mut ChunkEvents) {
        for (&observer, state) in &mut self.states {
            let Viewpoint::Camera(frustum) = state.viewpoint else { continue };
            let query = state.draw.query(map, frustum);
            if state.draw.refresh(map, &query) {
                let (before, now) = (&state.shown[..], state.draw.chunks());
                let mut report = |from: &[_], without: &[_], event: fn(_, _) -> _| {
                    self.scratch.clear();
                    self.scratch.extend(without);
                    let keys = from.iter().filter(|&key| !self.scratch.contains(key));
                    events.extend(keys.map(|&key| event(observer, key)));
                };
                if before != now {
                    report(before, now, ChunkEvent::Hidden);
                    report(now, before, ChunkEvent::Shown);
                    now.clone_into(&mut state.shown);
                }
            }
            state.load.refresh(map, &query.for_loading(self.near_shell));
            state.load.retain(|&key| !map.is_known(key));
        }
    }

    pub(super) fn list_missing_chunks(&self, map: &ChunkMap, mut add: impl FnMut(Missing)) {
        for state in self.states.values() {
            let frustum = match state.viewpoint {
                Viewpoint::Camera(ref frustum) => frustum,
                Viewpoint::Ground(_) if state.has_found_ground => continue,
                Viewpoint::Ground(Column { x, z }) => {
                    let subject = Subject::Column(PatchKey::containing(x, z));
                    add(Missing { urgency: Urgency::Ground, distance_squared: 0, subject });
                    continue;
                }
            };
            let range = frustum.range;
            let shell = ChunkBox::around(range.center, self.near_shell);
            let near = shell.chunks().filter(|&key| range.contains(key) && !map.is_known(key));
            let far = state.load.chunks().iter().copied().filter(|&key| !shell.contains(key));
            let mut nearest_gap = i64::MAX;
            for key in near.chain(far) {
                let urgency = match key {
                    _ if key == range.center => Urgency::Underfoot,
                    _ if frustum.touches(key) => Urgency::InView,
                    _ => Urgency::OutOfView,
                };
                let distance_squared = range.distance_squared(key);
                if urgency != Urgency::OutOfView {
                    nearest_gap = nearest_gap.min(distance_squared);
                }
                add(Missing { urgency, distance_squared, subject: Subject::Chunk(key) });
            }
            // Sight passes through a missing chunk, so most casters beyond the nearest one won't be
            // needed once it loads. Request only the nearer casters.
            for key in state.draw.shadow.missing(map) {
                let (distance_squared, subject) =
                    (range.distance_squared(key), Subject::Chunk(key));
                if distance_squared < nearest_gap {
                    add(Missing { urgency: Urgency::ShadowCaster, distance_squared, subject });
                }
            }
        }
    }

    pub(super) fn list_missing_tiles(
        &mut self,
        is_loaded: impl Fn(PatchKey) -> bool,
        mut add: impl FnMut(Missing),
    ) {
        for state in self.states.values_mut() {
            let Some(range) = state.range() else { continue };
            let missing = state.missing_tiles.get_or_insert_with(|| range.patches().collect());
            missing.retain(|&patch| !is_loaded(patch));
            for &patch in &*missing {
                let distance_squared = range.distance_squared(patch.at(range.center.y));
                let subject = Subject::Tile(patch);
                add(Missing { urgency: Urgency::Tile, distance_squared, subject });
            }
        }
    }

    /// Call it after an edit: a chunk that was known to be air may need loading now.
    pub(super) fn recheck_chunks(&mut self) {
        self.states.values_mut().for_each(|state| state.load.invalidate());
    }

    /// Call it when a tile in range has been dropped.
    pub(super) fn recheck_tiles(&mut self) {
        self.states.values_mut().for_each(|state| state.missing_tiles = None);
    }

    /// Answers the observers that wait for ground in a patch. `tops` has each column's top, in
    /// height steps.
    pub(super) fn report_ground(
        &mut self,
        patch: PatchKey,
        tops: &[Option<i32>],
        info: &TerrainInfo,
        events: &mut ChunkEvents,
    ) {
        for (&observer, state) in &mut self.states {
            if let Viewpoint::Ground(Column { x, z }) = state.viewpoint
                && PatchKey::containing(x, z) == patch
                && !std::mem::replace(&mut state.has_found_ground, true)
            {
                let middle = |at: i32| (f64::from(at) + 0.5) * info.voxel_size();
                let position = tops[column_index(x, z)]
                    .map(|top| [middle(x), f64::from(top) * info.height_step(), middle(z)]);
                events.push_back(ChunkEvent::GroundFound(observer, position));
            }
        }
    }

    fn own(&self, observer: Observer) -> Result<Observer> {
        self.mark.admits(observer.mark).then_some(observer).ok_or_else(stale)
    }
}

fn stale() -> Error {
    Error::stale("that observer has been removed, or is of another streamer")
}
