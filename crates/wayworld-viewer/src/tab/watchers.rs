//! The watchers by which a tab has the world load what its camera sees.

use wayworld::world::{Watch, WatcherId};
use wayworld::{Result, World};

use crate::request::Look;
use crate::space::{LevelKind, PageSpace};

/// However far a page sees, regions are loaded only within this many cells of its focus.
const MAX_REGION_REACH: f64 = 768.0;

#[derive(Default)]
pub(super) struct Watchers {
    /// Loads voxel chunks and props. `None` for a level that has neither.
    pub(super) camera: Option<WatcherId>,
    regions: Option<WatcherId>,
}

impl Watchers {
    pub(super) fn follow(
        &mut self,
        world: &mut World,
        space: &PageSpace,
        look: &Look,
    ) -> Result<()> {
        let reach = space.reach_cells(look).min(MAX_REGION_REACH) * space.grid.cell();
        set(
            world,
            &mut self.regions,
            Watch::Focus(space.position(look.focus), reach.ceil() as u32),
        )?;
        if space.kind == LevelKind::Voxels || world.props().is_some() {
            set(world, &mut self.camera, Watch::Camera(space.camera(look)))?;
        }
        Ok(())
    }

    pub(super) fn release(&mut self, world: &mut World) {
        for watcher in [self.camera.take(), self.regions.take()].into_iter().flatten() {
            // This fails only if the game has already removed the watcher.
            let _ = world.unwatch(watcher);
        }
    }
}

fn set(world: &mut World, watcher: &mut Option<WatcherId>, watch: Watch) -> Result<()> {
    match *watcher {
        Some(watcher) => world.set_watch(watcher, watch),
        None => world.watch(watch).map(|new| *watcher = Some(new)),
    }
}
