//! Cameras and points of focus: what the world is loaded around, besides its agents.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::save::Op;
use super::{Event, World};
use crate::base::space::Mark;
use crate::level::terrain::VoxelChunkKey;
use crate::stream::{self, ObserverKind};
use crate::visibility::{self, Camera};
use crate::{Error, Result};

/// A camera or a point of focus in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WatcherId(u64, #[serde(skip)] Mark);

impl WatcherId {
    /// The id as a number, for other languages.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The inverse of [`to_bits`](Self::to_bits). It is checked when used, but not for its world.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits, Mark::NONE)
    }
}

/// What a watcher is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Watch {
    /// It has a draw set. Voxel chunks, props, map tiles and regions are loaded around it.
    Camera(Camera),
    /// A camera that is yet to be placed. The ground at this voxel column `[x, z]` is loaded
    /// before all else, and [`Event::GroundFound`] says where it is.
    Ground([i32; 2]),
    /// Only regions are loaded: those within this many cells of a point in world units.
    Focus([f64; 3], u32),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Watcher {
    pub watch: Watch,
    sight: Option<visibility::Observer>,
    interest: Option<stream::Observer>,
}

#[derive(Debug, Default)]
pub(super) struct Watchers {
    pub all: BTreeMap<WatcherId, Watcher>,
    /// How many have been made. No id is used twice.
    pub made: u64,
}

impl World {
    /// Adds a watcher, from the next tick.
    ///
    /// # Errors
    /// The camera makes no sense, or a position is out of range.
    pub fn watch(&mut self, watch: Watch) -> Result<WatcherId> {
        let id = WatcherId(self.watchers.made, self.navigator.mark);
        self.place_watcher(id, watch)?;
        self.watchers.made += 1;
        self.log(|| Op::Watch(watch));
        Ok(id)
    }

    /// Moves a watcher, or makes it another kind.
    ///
    /// # Errors
    /// As [`watch`](Self::watch), or it has been removed.
    pub fn set_watch(&mut self, id: WatcherId, watch: Watch) -> Result<()> {
        if self.watcher(id)?.watch != watch {
            self.place_watcher(id, watch)?;
            self.log(|| Op::SetWatch(id, watch));
        }
        Ok(())
    }

    /// Removes a watcher. All that it saw is reported as hidden.
    ///
    /// # Errors
    /// It has been removed already.
    pub fn unwatch(&mut self, id: WatcherId) -> Result<()> {
        let watcher = self.watcher(id)?;
        self.watchers.all.remove(&id);
        self.log(|| Op::Unwatch(id));
        if let (Some(observer), Some((interest, _))) = (watcher.interest, &mut self.interest) {
            interest.remove(observer)?;
        }
        watcher.sight.map_or(Ok(()), |observer| self.sight.streamer.remove_observer(observer))
    }

    /// The chunks that a watcher is to draw as of the last tick, from front to back.
    ///
    /// # Errors
    /// It has been removed.
    pub fn visible(&self, id: WatcherId) -> Result<&[VoxelChunkKey]> {
        self.watcher(id)?.sight.map_or(Ok(&[]), |observer| self.sight.streamer.visible(observer))
    }

    /// Every watcher, oldest first.
    pub fn watchers(&self) -> impl Iterator<Item = (WatcherId, Watch)> {
        self.watchers.all.iter().map(|(&id, watcher)| (id, watcher.watch))
    }

    fn watcher(&self, id: WatcherId) -> Result<Watcher> {
        let found =
            self.watchers.all.get(&id).copied().filter(|_| self.navigator.mark.admits(id.1));
        found.ok_or_else(|| Error::stale("that watcher has been removed, or is of another world"))
    }

    pub(super) fn place_watcher(&mut self, id: WatcherId, watch: Watch) -> Result<()> {
        let id = WatcherId(id.0, self.navigator.mark);
        let mut watcher =
            self.watcher(id).unwrap_or(Watcher { watch, sight: None, interest: None });
        let center = self.center_of(watch)?;
        let old = watcher.sight;
        let streamer = &mut self.sight.streamer;
        watcher.sight = match (watch, old) {
            (Watch::Camera(camera), Some(old)) => {
                streamer.set_camera(old, &camera).map(|()| Some(old))?
            }
            (Watch::Camera(camera), None) => Some(streamer.add_observer(&camera)?),
            (Watch::Ground(column), _) => Some(streamer.find_ground(column)?),
            (Watch::Focus(..), _) => None,
        };
        if let Some(old) = old.filter(|_| watcher.sight != old) {
            streamer.remove_observer(old)?;
        }
        self.sight.names.extend(watcher.sight.map(|observer| (observer, id)));
        self.watchers.all.insert(id, Watcher { watch, ..watcher });
        self.follow_watcher(id, center)?;
        watcher.sight.map_or(Ok(()), |_| self.sight.start())
    }

    /// Gives every watcher to an interest that has just been made.
    pub(super) fn follow_watchers(&mut self) -> Result<()> {
        self.watchers.all.values_mut().for_each(|watcher| watcher.interest = None);
        Vec::from_iter(self.watchers())
            .into_iter()
            .try_for_each(|(id, watch)| self.follow_watcher(id, self.center_of(watch)?))
    }

    /// Loads regions at the height of the ground that a watcher has found.
    pub(super) fn note_spawns(&mut self) {
        for at in 0..self.pending.len() {
            if let Event::GroundFound(id, Some(ground)) = self.pending[at] {
                let followed = self.follow_watcher(id, ground);
                self.report(followed);
            }
        }
    }

    fn center_of(&self, watch: Watch) -> Result<[f64; 3]> {
        let size = self.navigator.terrain().info().voxel_size();
        let center = match watch {
            Watch::Camera(camera) => camera.center(size)?,
            Watch::Ground([x, z]) => [f64::from(x) * size, 0.0, f64::from(z) * size],
            Watch::Focus(center, _) => center,
        };
        self.navigator.grid().place_at(center).map(|_| center)
    }

    fn follow_watcher(&mut self, id: WatcherId, center: [f64; 3]) -> Result<()> {
        let (Some((interest, _)), Some(watcher)) =
            (&mut self.interest, self.watchers.all.get_mut(&id))
        else {
            return Ok(());
        };
        let observer = match watcher.interest {
            Some(observer) => interest.move_to(observer, center).map(|()| observer)?,
            None => *watcher.interest.insert(interest.add(ObserverKind::Camera, center)?),
        };
        interest.set_radius_cells(
            observer,
            if let Watch::Focus(_, cells) = watcher.watch { Some(cells) } else { None },
        )
    }
}
