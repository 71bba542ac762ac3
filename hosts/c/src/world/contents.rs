//! Lists of what has been put into a world, by its level or by the game.

use wayworld::LiveState;

use super::WwWorld;
use crate::boundary::*;
use crate::setup::palette::WwPalette;
use crate::space::WwPlace;

/// An end of a link at which no body has a node, so that no route can use the link.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwDanglingLink {
    /// The link.
    pub link: WwLinkId,
    /// The end.
    pub place: WwPlace,
}

unsafe fn list<I: Id>(
    world: WwWorld,
    to: (*mut I::Raw, usize, *mut usize),
    ids: fn(&LiveState) -> Vec<I>,
) -> WwStatus {
    world.query(|world, stamp| {
        put_list(to, ids(&world.live_state()).into_iter().map(|id| stamp.give(id)))
    })
}

/// Every door.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_doors(
    world: WwWorld,
    doors: *mut WwDoorId,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    list(world, (doors, capacity, count), |state| state.doors().map(|(id, ..)| id).collect())
}

/// Every link that was declared or added.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_links(
    world: WwWorld,
    links: *mut WwLinkId,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    list(world, (links, capacity, count), |state| state.links().map(|(id, ..)| id).collect())
}

/// Every block.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_blocks(
    world: WwWorld,
    blocks: *mut WwBlockId,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    list(world, (blocks, capacity, count), |state| state.blocks().map(|(id, ..)| id).collect())
}

/// Every painted cost.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_paints(
    world: WwWorld,
    paints: *mut WwPaintId,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    list(world, (paints, capacity, count), |state| state.paints().map(|(id, ..)| id).collect())
}

/// Every obstacle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_obstacles(
    world: WwWorld,
    obstacles: *mut WwObstacleId,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    list(world, (obstacles, capacity, count), |state| {
        state.obstacles().map(|(id, ..)| id).collect()
    })
}

/// Every part that was added as it ran.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_parts(
    world: WwWorld,
    parts: *mut WwPartId,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    list(world, (parts, capacity, count), |state| state.parts().map(|(id, ..)| id).collect())
}

/// The doors that its level declares.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_declared_doors(
    world: WwWorld,
    doors: *mut WwDoorId,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, stamp| {
        put_list(
            (doors, capacity, count),
            Vec::from_iter(world.declared_doors().map(|(_, id)| stamp.give(id))),
        )
    })
}

/// The names of `ww_world_declared_doors`, in the same order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_declared_door_names(
    world: WwWorld,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, _| {
        put_texts((texts, capacity, count), world.declared_doors().map(|(name, _)| name))
    })
}

/// The links that its level declares.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_declared_links(
    world: WwWorld,
    links: *mut WwLinkId,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, stamp| {
        put_list(
            (links, capacity, count),
            Vec::from_iter(world.declared_links().map(|(_, id)| stamp.give(id))),
        )
    })
}

/// The names of `ww_world_declared_links`, in the same order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_declared_link_names(
    world: WwWorld,
    texts: *mut c_char,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, _| {
        put_texts((texts, capacity, count), world.declared_links().map(|(name, _)| name))
    })
}

/// The ends of links that have been reported as dangling, and are not mended yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_dangling_links(
    world: WwWorld,
    ends: *mut WwDanglingLink,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, stamp| {
        let end =
            |(link, place)| WwDanglingLink { link: stamp.give(link), place: WwPlace::from(place) };
        put_sized_list((ends, item_size, capacity, count), world.dangling_links().map(end))
    })
}

/// A copy of its palette, with the kinds `wading` and `swimming` if a body goes into water.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_palette(world: WwWorld, palette: *mut WwPalette) -> WwStatus {
    WwPalette::create(palette, || {
        world.object()?.read(|running| Ok(running.world.palette().clone()))
    })
}

/// The material of a voxel, with all edits. It reads the level, so it needs no camera.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_level_voxel(
    world: WwWorld,
    voxel: WwPlace,
    material: *mut u16,
) -> WwStatus {
    world.query(|world, _| put(material, world.terrain().voxel(voxel.into())?.index() as u16))
}
