//! Watchers, and what they see.

mod camera;
mod chunk;
mod culling;
mod mesh;
mod replies;
pub(crate) mod requests;
pub(crate) mod settings;
mod streamer;
mod tiles;

use wayworld::terrain::PatchKey;
use wayworld::world::Watch;

use self::camera::{WwCamera, camera_of};
use self::tiles::{WwMapColumn, columns_of};
use crate::boundary::*;
use crate::space::{WwBounds, WwChunkKey, WwPlace, WwVector};
use crate::world::WwWorld;

impl WwWorld {
    unsafe fn watch(self, id: *mut WwWatcherId, watch: impl FnOnce() -> Result<Watch>) -> WwStatus {
        self.change(|world, stamp| put(id, stamp.give(world.watch(watch()?)?)))
    }

    fn set_watch(self, id: WwWatcherId, watch: impl FnOnce() -> Result<Watch>) -> WwStatus {
        self.change(|world, stamp| Ok(world.set_watch(stamp.take(id)?, watch()?)?))
    }
}

/// Adds a camera. Regions, voxel chunks, props and map tiles are loaded around it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_watch_camera(
    world: WwWorld,
    camera: *const WwCamera,
    id: *mut WwWatcherId,
) -> WwStatus {
    world.watch(id, || Ok(Watch::Camera(camera_of(sized(camera)?)?)))
}

/// Adds a camera that is yet to be placed. The ground at a voxel column is loaded before all else,
/// and `WW_EVENT_KIND_GROUND_FOUND` says where it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_watch_ground(
    world: WwWorld,
    x: i32,
    z: i32,
    id: *mut WwWatcherId,
) -> WwStatus {
    world.watch(id, || Ok(Watch::Ground([x, z])))
}

/// Adds a watcher that only loads the regions within a radius in world units.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_watch_focus(
    world: WwWorld,
    center: WwVector,
    radius: u32,
    id: *mut WwWatcherId,
) -> WwStatus {
    world.watch(id, || Ok(Watch::Focus(center.into(), radius)))
}

/// Adds a watcher that only loads the regions within the `player_radius`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_watch_player(
    world: WwWorld,
    position: WwVector,
    id: *mut WwWatcherId,
) -> WwStatus {
    world.watch(id, || Ok(Watch::Player(position.into())))
}

/// Moves a player, or makes a watcher one.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_player(
    world: WwWorld,
    watcher: WwWatcherId,
    position: WwVector,
) -> WwStatus {
    world.set_watch(watcher, || Ok(Watch::Player(position.into())))
}

/// Moves a camera, or makes a watcher one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_set_camera(
    world: WwWorld,
    watcher: WwWatcherId,
    camera: *const WwCamera,
) -> WwStatus {
    world.set_watch(watcher, || Ok(Watch::Camera(camera_of(sized(camera)?)?)))
}

/// Moves a point of focus, or makes a watcher one.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_set_focus(
    world: WwWorld,
    watcher: WwWatcherId,
    center: WwVector,
    radius: u32,
) -> WwStatus {
    world.set_watch(watcher, || Ok(Watch::Focus(center.into(), radius)))
}

/// Removes a watcher. All that it saw is reported as hidden.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_unwatch(world: WwWorld, watcher: WwWatcherId) -> WwStatus {
    world.change(|world, stamp| Ok(world.unwatch(stamp.take(watcher)?)?))
}

/// The chunks that a camera is to draw as of the last tick, from front to back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_visible(
    world: WwWorld,
    watcher: WwWatcherId,
    chunks: *mut WwChunkKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, stamp| {
        put_list((chunks, capacity, count), world.visible(stamp.take(watcher)?)?.iter().copied())
    })
}

/// The chunks for the shadow map of a camera's `light`, as of the last tick.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_shadow_casters(
    world: WwWorld,
    watcher: WwWatcherId,
    chunks: *mut WwChunkKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, stamp| {
        put_list(
            (chunks, capacity, count),
            world.draw_set(stamp.take(watcher)?)?.shadow_casters().iter().copied(),
        )
    })
}

/// Whether a camera may see any part of a box in world units, such as an agent's. It errs only towards yes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_sees(
    world: WwWorld,
    watcher: WwWatcherId,
    bounds: WwBounds,
    is_seen: *mut bool,
) -> WwStatus {
    world.query(|world, stamp| {
        put(
            is_seen,
            world.draw_set(stamp.take(watcher)?)?.sees(bounds.min.into(), bounds.max.into()),
        )
    })
}

/// Whether a camera may see the shadow that a box in world units casts from its `light`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_sees_shadow_of(
    world: WwWorld,
    watcher: WwWatcherId,
    bounds: WwBounds,
    is_seen: *mut bool,
) -> WwStatus {
    world.query(|world, stamp| {
        put(
            is_seen,
            world
                .draw_set(stamp.take(watcher)?)?
                .sees_shadow_of(bounds.min.into(), bounds.max.into()),
        )
    })
}

/// The material of a voxel, if its chunk is in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_voxel(
    world: WwWorld,
    voxel: WwPlace,
    material: *mut u16,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, _| {
        put_found(
            material,
            found,
            world.chunks().map().voxel(voxel.into()).map(|id| id.index() as u16),
        )
    })
}

/// The 16 by 16 columns of a map tile, row by row, or none if it is not in memory. `x` and `z` are
/// those of its chunks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_map_tile(
    world: WwWorld,
    x: i32,
    z: i32,
    columns: *mut WwMapColumn,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, _| {
        put_sized_list(
            (columns, item_size, capacity, count),
            columns_of(world.chunks(), PatchKey { x, z }),
        )
    })
}
