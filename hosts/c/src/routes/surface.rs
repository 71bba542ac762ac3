//! The walkable surface, for drawing.

use super::profile::WwWalker;
use crate::boundary::*;
use crate::world::WwWorld;

/// The loaded ground on which the centre of a walker's body can be, as nine numbers in world units
/// for each triangle. It leaves out obstacles and blocks, and runs through doors. Each call works
/// it out anew, so don't make one every frame.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_surface(
    world: WwWorld,
    walker: WwWalker,
    positions: *mut f32,
    capacity: usize,
    count: *mut usize,
) -> WwStatus {
    world.query(|world, _| {
        let mut triangles = Vec::new();
        world.surface(walker.into(), &mut triangles)?;
        let numbers = triangles.as_flattened().as_flattened().iter();
        put_list((positions, capacity, count), numbers.map(|&number| number as f32))
    })
}
