//! What the viewer hands to every tab in a tick, and a tab to each of its parts.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::runtime::Handle;
use wayworld::bake::Body;
use wayworld::bridge::Reader;
use wayworld::search::Walker;
use wayworld::space::RegionKey;
use wayworld::stream::RegionState;
use wayworld::{LiveChange, World};

use crate::level::Survey;
use crate::request::Look;
use crate::space::PageSpace;
use crate::timing::TickTimes;
use crate::workbench::Workbench;

pub(crate) struct TickContext<'a> {
    pub(crate) title: &'a str,
    /// Whether the game has said where cameras start.
    pub(crate) has_start: bool,
    pub(crate) reader: &'a Reader,
    pub(crate) space: PageSpace,
    pub(crate) survey: &'a Survey,
    pub(crate) editions: &'a mut Editions,
    pub(crate) workbench: &'a mut Workbench,
    pub(crate) threads: &'a Handle,
    pub(crate) timing: &'a TickTimes,
    /// Each tab's time for meshes and map tiles.
    pub(crate) budget: Duration,
    /// A tab sets this when it unpauses the world for one tick, and the viewer pauses it again.
    pub(crate) is_stepping: &'a mut bool,
}

/// Version counters, by which a tab knows that what it has drawn is out of date.
#[derive(Default)]
pub(crate) struct Editions {
    /// Counts changes to the level's solid geometry.
    pub(crate) shape: u64,
    /// Counts changes to where a body can walk, except for doors opening and closing.
    pub(crate) ways: u64,
}

impl Editions {
    /// Counts the changes of the last tick.
    pub(crate) fn update(&mut self, world: &World) {
        use LiveChange::*;
        for change in world.land_changes() {
            let changes_shape = match *change {
                DoorSet(..) => continue,
                ObstacleAdded(id, _) | ObstacleMoved(id, _) => {
                    world.obstacle(id).is_ok_and(|obstacle| obstacle.is_walkable())
                }
                Edited(_) | ObstacleRemoved(_) => true,
                PartAdded(..) | PartInstanced(..) | PartMoved(..) | PartRemoved(_) => true,
                _ => false,
            };
            self.shape += u64::from(changes_shape);
            self.ways += 1;
        }
    }
}

/// A tab's camera, and the walker that its overlays are for.
pub(super) struct Viewpoint<'a> {
    pub(super) space: &'a PageSpace,
    pub(super) look: &'a Look,
    pub(super) walker: Walker,
    pub(super) body: &'a Body,
}

/// A caption for each overlay, by name, such as why it is empty or where it ends.
pub(super) type Notes = BTreeMap<&'static str, String>;

/// The body of a walker of this world.
pub(super) fn body_of(world: &World, walker: Walker) -> &Body {
    let found = world.view().inspect_walkers().nth(walker.profile().index());
    &world.bake_settings().bodies()[found.map_or(0, |(_, body)| body.index())]
}

/// The regions that can be pinned.
pub(super) fn settled_regions(world: &World) -> impl Iterator<Item = RegionKey> {
    world.loaded_regions().filter(|&key| world.region_state(key) == RegionState::Loaded)
}
