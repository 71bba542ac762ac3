//! Snapping and straight lines, which need no search.

use wayworld::search::Ray;
use wayworld::space::Column;

use super::profile::WwWalker;
use crate::boundary::*;
use crate::space::{WwPlace, WwRegionKey, WwVector};
use crate::world::WwWorld;

/// How a straight walk ended.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum WwRayKind {
    /// It got all the way.
    Clear,
    /// Something stopped it.
    Stopped,
    /// It came to a region that is not loaded.
    NotLoaded,
}

/// How far a walker gets in a straight line.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwRay {
    /// How it ended.
    pub kind: WwRayKind,
    /// The last node.
    pub place: WwPlace,
    /// The region that is not loaded.
    pub region: WwRegionKey,
    /// The last point of the line that the walker gets to.
    pub point: WwVector,
}

impl From<Ray> for WwRay {
    fn from(ray: Ray) -> Self {
        let (place, region, point) = Default::default();
        let none = Self { kind: WwRayKind::Stopped, place, region, point };
        match ray {
            Ray::Clear { place, point } => {
                Self { kind: WwRayKind::Clear, place: place.into(), point: point.into(), ..none }
            }
            Ray::Stopped { place, point } => {
                Self { place: place.into(), point: point.into(), ..none }
            }
            Ray::NotLoaded(key) => Self { kind: WwRayKind::NotLoaded, region: key.into(), ..none },
            _ => none,
        }
    }
}

/// The node nearest to a point, on the point's own side of floors and walls, if there is one.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_snap(
    world: WwWorld,
    position: WwVector,
    walker: WwWalker,
    place: *mut WwPlace,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, _| {
        put_found(place, found, world.view().snap(walker.into(), position.into())?.map(Into::into))
    })
}

/// The node nearest to a point that may be in a wall, if there is one within `range` world units.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_snap_within(
    world: WwWorld,
    position: WwVector,
    range: f64,
    walker: WwWalker,
    place: *mut WwPlace,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, _| {
        let nearest = world.view().snap_within(walker.into(), position.into(), range)?;
        put_found(place, found, nearest.map(Into::into))
    })
}

/// The highest floor in column `x` of row `z`, if it has one.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_top_floor(
    world: WwWorld,
    x: i32,
    z: i32,
    walker: WwWalker,
    place: *mut WwPlace,
    found: *mut bool,
) -> WwStatus {
    world.query(|world, _| {
        put_found(place, found, world.view().top_floor(walker.into(), [x, z])?.map(Into::into))
    })
}

/// Whether two nodes see each other along the ground. Blocks and shut doors stop sight.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_line_of_sight(
    world: WwWorld,
    from: WwPlace,
    to: WwPlace,
    walker: WwWalker,
    is_clear: *mut bool,
) -> WwStatus {
    world.query(|world, _| put(is_clear, world.view().line_of_sight(walker.into(), from, to)?))
}

/// Whether two points see each other along the ground. Blocks and shut doors stop sight.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_line_of_sight_between(
    world: WwWorld,
    from: WwVector,
    to: WwVector,
    walker: WwWalker,
    is_clear: *mut bool,
) -> WwStatus {
    world.query(|world, _| put(is_clear, world.view().line_of_sight(walker.into(), from, to)?))
}

/// Walks in a straight line from a node towards column `x` of row `z`.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_cast_ray(
    world: WwWorld,
    from: WwPlace,
    x: i32,
    z: i32,
    walker: WwWalker,
    ray: *mut WwRay,
    size: usize,
) -> WwStatus {
    world.query(|world, _| {
        let mut end = WwRay::from(world.view().cast_ray(walker.into(), from, Column::new(x, z))?);
        if let WwRayKind::NotLoaded = end.kind {
            end.place = from;
        }
        put_sized(ray, size, end)
    })
}

/// Walks in a straight line from one point towards another, until the body would touch something.
/// Optional: `walker`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_cast_ray_between(
    world: WwWorld,
    from: WwVector,
    to: WwVector,
    walker: WwWalker,
    ray: *mut WwRay,
    size: usize,
) -> WwStatus {
    world.query(|world, _| put_sized(ray, size, world.cast_ray(walker.into(), from, to)?.into()))
}
