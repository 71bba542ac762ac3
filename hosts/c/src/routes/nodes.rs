//! The nodes themselves, for tools that draw them and for games that walk them.

use wayworld::bake::BodyId;
use wayworld::graph::Link;

use super::profile::WwWalker;
use crate::boundary::*;
use crate::land::links::WwLink;
use crate::space::{WwPlace, WwRegionKey, WwVector, WwVolume, direction};
use crate::world::WwWorld;

/// A node as one walker's searches see it.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwInspectedNode {
    /// Where it is.
    pub place: WwPlace,
    /// Nodes with the same number reach each other through no door. Any tick may renumber them.
    pub island: u32,
    /// A bit for each direction in which the walker's profile has an exit.
    pub exits: u16,
    /// Those that the walker can take now, past blocks and doors.
    pub open_exits: u16,
    /// Whether a block or a prop closes the node itself.
    pub is_blocked: bool,
}

/// Where a body stands on a node, which near a wall may be off its centre.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_stance(
    world: WwWorld,
    place: WwPlace,
    walker: WwWalker,
    position: *mut WwVector,
) -> WwStatus {
    world.query(|world, _| put(position, world.position(walker.into(), place)?.into()))
}

/// The loaded nodes in a box of up to 512 columns a side.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_inspect_nodes(
    world: WwWorld,
    places: WwVolume,
    walker: WwWalker,
    nodes: *mut WwInspectedNode,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, _| {
        let mut found = Vec::new();
        world.inspect_nodes(walker.into(), places.into(), &mut found)?;
        let all = found.iter().map(|node| WwInspectedNode {
            place: node.place.into(),
            island: node.island.unwrap_or_default(),
            exits: node.exits.directions(),
            open_exits: node.open_exits.directions(),
            is_blocked: node.is_blocked,
        });
        put_sized_list((nodes, item_size, capacity, count), all)
    })
}

/// The jumps and ladders that the bake has found, and that start in such a box.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_inspect_baked_links(
    world: WwWorld,
    places: WwVolume,
    walker: WwWalker,
    links: *mut WwLink,
    item_size: usize,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, _| {
        let mut found = Vec::<Link>::new();
        world.inspect_baked_links(walker.into(), places.into(), &mut found)?;
        put_sized_list(
            (links, item_size, capacity, count),
            found.into_iter().map(|link| WwLink { size: item_size as u32, ..link.into() }),
        )
    })
}

/// Every node of a loaded region.
/// Optional: `body`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_nodes(
    world: WwWorld,
    region: WwRegionKey,
    body: u8,
    places: *mut WwPlace,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, _| {
        let all = world
            .nodes(BodyId::from_index(body), region.into())?
            .map(|id| Ok(world.node(id)?.place));
        put_list((places, capacity, count), all.collect::<Result<Vec<_>>>()?)
    })
}

/// The kind of terrain of a loaded node, if there is one on the place.
/// Optional: `body`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_terrain_kind(
    world: WwWorld,
    place: WwPlace,
    body: u8,
    kind: *mut u8,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, _| {
        let node = world.node_id(BodyId::from_index(body), place.into())?.map(|id| world.node(id));
        put_found(kind, found, node.transpose()?.map(|node| node.kind.index() as u8))
    })
}

/// Where a loaded node's exit leads, if it has one on that `side`, numbered from +X towards +Z.
/// Optional: `body`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_neighbor(
    world: WwWorld,
    place: WwPlace,
    side: i32,
    body: u8,
    neighbor: *mut WwPlace,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, _| {
        let side = direction(world.grid().lattice(), side)?;
        let next = world
            .node_id(BodyId::from_index(body), place.into())?
            .map(|id| world.neighbor(id, side));
        put_found(neighbor, found, next.transpose()?.flatten().map(Into::into))
    })
}
