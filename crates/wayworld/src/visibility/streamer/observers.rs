//! Observers, and what each of them sees.

use super::{ChunkEvent, Streamer};
use crate::base::space::{Mark, Place};
use crate::level::terrain::{PatchKey, VoxelChunkKey};
use crate::visibility::frustum::{Frustum, Plane, Vector};
use crate::visibility::stack::Heights;
use crate::visibility::walk::{EYE_CUBE, Goal, Plan, Walk};
use crate::visibility::zone::Zone;
use crate::visibility::{Camera, DrawSet};
use crate::{Error, Result};

/// Someone for whom a [`Streamer`] loads and culls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Observer(u64, Mark);

#[derive(Debug, Default)]
pub(super) struct Watcher {
    pub(super) view: Option<(Camera, Frustum)>,
    /// Until there is a camera: the voxel column, and whether its surface has come.
    pub(super) spawn: Option<([i32; 2], bool)>,
    draw: DrawSet,
    /// The draw set as it was last reported.
    pub(super) shown: Vec<VoxelChunkKey>,
    /// Lists the chunks that can be seen, by turning if need be, and are not known.
    pub(super) load: Walk,
    /// The map tiles that are missing from a zone.
    pub(super) tiles: Option<(Zone, Vec<PatchKey>)>,
}

impl Watcher {
    pub(super) fn zone(&self) -> Option<Zone> {
        self.view.as_ref().map(|(_, frustum)| frustum.zone)
    }

    pub(super) fn spawn_patch(&self) -> Option<PatchKey> {
        self.spawn.map(|([x, z], _)| PatchKey::containing(x, z))
    }
}

impl Streamer {
    /// Adds an observer, which loads and sees from the next update.
    ///
    /// # Errors
    /// The camera makes no sense or is out of range.
    pub fn add_observer(&mut self, camera: &Camera) -> Result<Observer> {
        let view = Some((*camera, Frustum::new(camera, self.info.voxel_size())?));
        Ok(self.enrol(Watcher { view, ..Watcher::default() }))
    }

    /// Adds an observer that has no camera yet, and asks for the surface of the voxel column
    /// `[x, z]` before all else. [`ChunkEvent::GroundFound`] then says where the ground is.
    ///
    /// # Errors
    /// The column is out of range.
    pub fn find_ground(&mut self, column: [i32; 2]) -> Result<Observer> {
        Place::new(column[0], 0, column[1]).checked()?;
        Ok(self.enrol(Watcher { spawn: Some((column, false)), ..Watcher::default() }))
    }

    /// Moves an observer, from the next update. This ends a `find_ground` that has not been answered.
    ///
    /// # Errors
    /// The observer has been removed, or the camera makes no sense or is out of range.
    pub fn set_camera(&mut self, observer: Observer, camera: &Camera) -> Result<()> {
        let watcher = self.watchers.get_mut(&self.own(observer)?).ok_or_else(stale)?;
        let frustum = Frustum::new(camera, self.info.voxel_size())?;
        self.has_moved |= watcher.zone() != Some(frustum.zone);
        (watcher.view, watcher.spawn) = (Some((*camera, frustum)), None);
        Ok(())
    }

    /// Removes an observer, and reports all that it saw as hidden.
    ///
    /// # Errors
    /// It has been removed already.
    pub fn remove_observer(&mut self, observer: Observer) -> Result<()> {
        let watcher = self.watchers.remove(&self.own(observer)?).ok_or_else(stale)?;
        self.events.extend(watcher.shown.iter().map(|&key| ChunkEvent::Hidden(observer, key)));
        self.has_moved = true;
        Ok(())
    }

    /// Every observer with its camera, oldest first.
    pub fn observers(&self) -> impl Iterator<Item = (Observer, Option<&Camera>)> {
        self.watchers.iter().map(|(&id, watcher)| (id, watcher.view.as_ref().map(|view| &view.0)))
    }

    /// The chunks that an observer is to draw as of the last update, from front to back.
    ///
    /// # Errors
    /// It has been removed.
    pub fn visible(&self, observer: Observer) -> Result<&[VoxelChunkKey]> {
        Ok(&self.watchers.get(&self.own(observer)?).ok_or_else(stale)?.shown)
    }

    pub(super) fn look(&mut self) {
        let Self { map, events, scratch, counts, .. } = self;
        for (&observer, watcher) in &mut self.watchers {
            let Some((_, frustum)) = watcher.view else { continue };
            let plan = watcher.draw.plan(map, frustum);
            if watcher.draw.refresh(map, &plan) {
                counts.walks += 1;
                let (before, now) = (&watcher.shown[..], watcher.draw.chunks());
                let mut report = |from: &[_], without: &[_], event: fn(_, _) -> _| {
                    scratch.clear();
                    scratch.extend(without);
                    let keys = from.iter().filter(|&key| !scratch.contains(key));
                    events.extend(keys.map(|&key| event(observer, key)));
                };
                if before != now {
                    report(before, now, ChunkEvent::Hidden);
                    report(now, before, ChunkEvent::Shown);
                    now.clone_into(&mut watcher.shown);
                }
            }
            let plan = for_loading(plan, self.settings.near_shell);
            counts.walks += u64::from(watcher.load.refresh(map, &plan));
            watcher.load.retain(|&key| !map.knows(key));
        }
    }

    fn own(&self, observer: Observer) -> Result<Observer> {
        self.mark.admits(observer.1).then_some(observer).ok_or_else(stale)
    }

    fn enrol(&mut self, watcher: Watcher) -> Observer {
        let observer = Observer(self.observers_made, self.mark);
        self.observers_made += 1;
        self.watchers.insert(observer, watcher);
        observer
    }
}

/// The same walk all round. Parallel rays can't turn, so their view is widened by the shell.
fn for_loading(draw: Plan, shell: u32) -> Plan {
    let mut plan = Plan { goal: Goal::Load, band: Heights::ALL, ..draw };
    if plan.frustum.direction.is_some() {
        let margin = f64::from(shell) * 16.0;
        let widen = |plane: &mut Plane| plane.offset += margin;
        plan.frustum.planes[..5].iter_mut().flatten().for_each(widen);
    } else {
        let side = EYE_CUBE as f64;
        let middle = |eye: Vector| eye.map(|v| ((v / side).floor() + 0.5) * side);
        plan.frustum = Frustum { eye: middle(draw.frustum.eye), planes: [None; 6], ..draw.frustum };
        plan.refuge = draw.refuge.map(middle);
    }
    plan
}

fn stale() -> Error {
    Error::stale("that observer has been removed, or is of another streamer")
}
