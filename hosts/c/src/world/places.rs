//! Between a world's places, points and regions.

use super::WwWorld;
use crate::boundary::*;
use crate::space::{WwPlace, WwRegionKey, WwVector, WwVolume};

/// The middle of a place's floor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_position(
    world: WwWorld,
    place: WwPlace,
    position: *mut WwVector,
) -> WwStatus {
    world.query(|world, _| put(position, world.view().grid().position(place.into()).into()))
}

/// The column and nearest height step of a point, whether or not a floor is there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_place_at(
    world: WwWorld,
    position: WwVector,
    place: *mut WwPlace,
) -> WwStatus {
    world.query(|world, _| put(place, world.view().grid().place_at(position.into())?.into()))
}

/// The places of the box between two points, for a door or for paint.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_volume_of(
    world: WwWorld,
    corner: WwVector,
    other: WwVector,
    volume: *mut WwVolume,
) -> WwStatus {
    world.query(|world, _| put(volume, world.grid().volume(corner.into(), other.into())?.into()))
}

/// The region that holds a place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_region_of(
    world: WwWorld,
    place: WwPlace,
    region: *mut WwRegionKey,
) -> WwStatus {
    world.query(|world, _| put(region, world.view().grid().region_of(place.into()).into()))
}

/// A box of places that covers a box of voxels.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_places_of(
    world: WwWorld,
    voxels: WwVolume,
    places: *mut WwVolume,
) -> WwStatus {
    world.query(|world, _| {
        put(places, world.places_of(voxels.min.into(), voxels.max.into())?.into())
    })
}
