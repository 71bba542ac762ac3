//! The parts of a running world.

use crate::boundary::*;
use crate::setup::part::WwPart;
use crate::space::{WwRotation, WwTransform, WwVector};
use crate::world::WwWorld;

/// Adds an instance of a part to the level. The next tick bakes the chunks that it touches. A
/// rotation or a scale of all zeros is none.
/// Optional: `rotation`, `scale`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_add_part(
    world: WwWorld,
    part: WwPart,
    position: WwVector,
    rotation: WwRotation,
    scale: WwVector,
    id: *mut WwPartId,
) -> WwStatus {
    world.change(|world, stamp| {
        let added = world.add_part(part.instance(WwTransform { position, rotation, scale })?)?;
        put(id, stamp.give_new(added, |id| world.remove_part(id))?)
    })
}

/// Moves a part. It keeps its rotation or its scale if that is given as all zeros.
/// Optional: `rotation`, `scale`.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_move_part(
    world: WwWorld,
    part: WwPartId,
    position: WwVector,
    rotation: WwRotation,
    scale: WwVector,
) -> WwStatus {
    world.change(|world, stamp| {
        let id = stamp.take(part)?;
        let moved = WwTransform { position, rotation, scale }.or(world.part(id)?.transform());
        Ok(world.move_part(id, moved)?)
    })
}

/// Takes a part away, which leaves the level as it was.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_remove_part(world: WwWorld, part: WwPartId) -> WwStatus {
    world.change(|world, stamp| Ok(world.remove_part(stamp.take(part)?)?))
}
