//! Blocks, painted costs and edits of voxels.

use wayworld::Edit;
use wayworld::graph::Block;
use wayworld::space::{Lattice, Location};
use wayworld::terrain::MaterialId;

use crate::boundary::*;
use crate::space::{WwPlace, WwVector, WwVolume, corners, direction};
use crate::world::WwWorld;

/// What a block closes.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwBlockKind {
    /// Nobody enters the node. Whoever is on it can still leave.
    Node,
    /// Nobody leaves the node in the direction.
    Exit,
    /// Nobody crosses that side of the node, either way.
    Edge,
}

/// Exits to close.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwBlock {
    /// What it closes.
    pub kind: MaybeUninit<WwBlockKind>,
    /// The node that it is on.
    pub place: WwPlace,
    /// Of an exit or an edge, numbered from +X towards +Z.
    pub direction: i32,
}

/// What an edit does.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwEditKind {
    /// It sets the voxels of a box to the material.
    Fill,
    /// It empties them.
    Dig,
    /// It replaces the tile in the column of the box's first corner, on a tile map.
    Tile,
    /// It puts the level's own voxels back.
    Revert,
}
codes!(WwBlockKind::Edge, WwEditKind::Revert);

/// A change to the voxels of a world.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwEdit {
    /// What it does.
    pub kind: MaybeUninit<WwEditKind>,
    /// A side is at most 4,096.
    pub voxels: WwVolume,
    /// What is put there.
    pub material: u16,
}

/// Closes exits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_block(
    world: WwWorld,
    block: WwBlock,
    id: *mut WwBlockId,
) -> WwStatus {
    add_block(world, id, |lattice| {
        block_on(block.place.into(), block.kind, lattice, block.direction)
    })
}

/// Closes the node of a point, which must be loaded, or one of its exits or edges.
/// Optional: `kind`, `direction`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_block_at(
    world: WwWorld,
    position: WwVector,
    kind: MaybeUninit<WwBlockKind>,
    direction: i32,
    id: *mut WwBlockId,
) -> WwStatus {
    add_block(world, id, |lattice| block_on(position.into(), kind, lattice, direction))
}

/// Closes the nodes in the box between two points. Whoever is inside can still move, and leave.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_block_box(
    world: WwWorld,
    corner: WwVector,
    other: WwVector,
    id: *mut WwBlockId,
) -> WwStatus {
    add_block(world, id, |_| Ok(Block::nodes(corners(corner, other))))
}

fn block_on(
    at: Location,
    kind: MaybeUninit<WwBlockKind>,
    lattice: Lattice,
    side: i32,
) -> Result<Block> {
    Ok(match code(kind)? {
        WwBlockKind::Node => Block::node(at),
        WwBlockKind::Exit => Block::exit(at, direction(lattice, side)?),
        WwBlockKind::Edge => Block::edge(at, direction(lattice, side)?),
    })
}

unsafe fn add_block(
    world: WwWorld,
    id: *mut WwBlockId,
    block: impl FnOnce(Lattice) -> Result<Block>,
) -> WwStatus {
    world.change(|world, stamp| {
        let added = world.block(block(world.grid().lattice())?)?;
        put(id, stamp.give_new(added, |id| world.unblock(id))?)
    })
}

/// Lifts a block.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_unblock(world: WwWorld, block: WwBlockId) -> WwStatus {
    world.change(|world, stamp| Ok(world.unblock(stamp.take(block)?)?))
}

/// Multiplies the cost of the nodes in a box by 1 to 250.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_paint(
    world: WwWorld,
    places: WwVolume,
    factor: f64,
    id: *mut WwPaintId,
) -> WwStatus {
    world.change(|world, stamp| {
        put(id, stamp.give_new(world.paint(places, factor)?, |id| world.remove_paint(id))?)
    })
}

/// Multiplies the cost of the nodes in the box between two points by 1 to 250.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_paint_box(
    world: WwWorld,
    corner: WwVector,
    other: WwVector,
    factor: f64,
    id: *mut WwPaintId,
) -> WwStatus {
    world.change(|world, stamp| {
        let added = world.paint(corners(corner, other), factor)?;
        put(id, stamp.give_new(added, |id| world.remove_paint(id))?)
    })
}

/// Takes a painted cost away.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_remove_paint(world: WwWorld, paint: WwPaintId) -> WwStatus {
    world.change(|world, stamp| Ok(world.remove_paint(stamp.take(paint)?)?))
}

/// Changes voxels. Routes, agents, draw sets and props all follow in one tick.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_edit(world: WwWorld, edit: WwEdit) -> WwStatus {
    world.change(|world, _| {
        let (WwVolume { min, max }, material) =
            (edit.voxels, MaterialId::from_index(edit.material));
        Ok(world.edit(match code(edit.kind)? {
            WwEditKind::Fill => Edit::fill(min.into(), max.into(), material),
            WwEditKind::Dig => Edit::dig(min.into(), max.into()),
            WwEditKind::Tile => Edit::tile([min.x, min.z], material),
            WwEditKind::Revert => Edit::revert(min.into(), max.into()),
        })?)
    })
}
