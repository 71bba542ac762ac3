//! What is in memory.

use wayworld::stream::RegionState;

use super::WwWorld;
use crate::boundary::*;
use crate::space::WwRegionKey;

/// Where a region is in its life.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwRegionState {
    /// The world has no such region.
    NeverExisted,
    /// It exists, but not in memory.
    NotLoaded,
    /// It waits for its turn to load, or for a retry.
    RequestedLoad,
    /// It is being read, or waits to be taken up.
    Loading,
    /// It is in memory.
    Loaded,
    /// It is still usable, but will go.
    RequestedUnload,
    /// It is closed to new readers.
    Unloading,
}

/// Every region of a world with an edge.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_regions(
    world: WwWorld,
    keys: *mut WwRegionKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, _| put_list((keys, capacity, count), Vec::from_iter(world.regions())))
}

/// Where a region is in its life.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_region_state(
    world: WwWorld,
    key: WwRegionKey,
    state: *mut WwRegionState,
) -> WwStatus {
    world.query(|world, _| {
        put(
            state,
            match world.region_state(key.into()) {
                RegionState::NeverExisted => WwRegionState::NeverExisted,
                RegionState::RequestedLoad => WwRegionState::RequestedLoad,
                RegionState::Loading => WwRegionState::Loading,
                RegionState::Loaded => WwRegionState::Loaded,
                RegionState::RequestedUnload => WwRegionState::RequestedUnload,
                RegionState::Unloading => WwRegionState::Unloading,
                _ => WwRegionState::NotLoaded,
            },
        )
    })
}

/// Loads regions now, as behind a loading screen. They go again if nothing comes to want them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_load(
    world: WwWorld,
    keys: *const WwRegionKey,
    keys_count: usize,
) -> WwStatus {
    world.change(|world, _| Ok(world.load(slice(keys, keys_count)?.iter().map(|&key| key.into()))?))
}

/// The regions that are in memory.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_loaded_regions(
    world: WwWorld,
    keys: *mut WwRegionKey,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world
        .query(|world, _| put_list((keys, capacity, count), Vec::from_iter(world.loaded_regions())))
}

/// Asks for a region without waiting, as for a trip. It goes again if nothing comes to want it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_request_load(world: WwWorld, key: WwRegionKey) -> WwStatus {
    world.change(|world, _| {
        world.request_load(key.into());
        Ok(())
    })
}

/// Asks for a region to be freed without the usual delay. It comes back if something needs it.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_request_unload(world: WwWorld, key: WwRegionKey) -> WwStatus {
    world.change(|world, _| {
        world.request_unload(key.into());
        Ok(())
    })
}

/// The memory that its navigation holds, with a mesh's triangles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_heap_bytes(world: WwWorld, bytes: *mut u64) -> WwStatus {
    world.query(|world, _| put(bytes, world.heap_bytes()))
}
