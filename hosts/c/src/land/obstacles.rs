//! Obstacles.

use wayworld::graph::Obstacle;

use crate::boundary::*;
use crate::space::{WwRotation, WwTransform, WwVector, triples_of};
use crate::world::WwWorld;

/// The shape of an obstacle.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwShape {
    /// A box of `box_size`, centred on its position.
    Box,
    /// An upright cylinder of `radius` and `height`, centred on its position.
    Cylinder,
    /// The convex hull of up to 256 vertices.
    Convex,
    /// Up to 65,536 triangles. Only their surface is in the way.
    Mesh,
}
codes!(WwShape::Mesh);

/// A shape that every body keeps its radius from. Sizes are in world units.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwObstacle {
    pub size: u32,
    /// A box by default.
    pub shape: MaybeUninit<WwShape>,
    /// Where the shape's origin is.
    pub position: WwVector,
    /// About the position: none by default.
    pub rotation: WwRotation,
    /// Along the shape's own axes: 1 by default.
    pub scale: WwVector,
    /// The width, height and depth of a box: 1 by default.
    pub box_size: WwVector,
    /// Of a cylinder: 0.5 by default.
    pub radius: f64,
    /// Of a cylinder: 2 by default.
    pub height: f64,
    /// Whether bodies can stand on it, as on a bridge. It is then baked in by the next tick.
    pub walkable: bool,
    /// Whether it is a ladder for bodies that climb those, from the next tick. It is then in
    /// nobody's way, unless it is walkable too.
    pub climbable: bool,
}

impl Default for WwObstacle {
    fn default() -> Self {
        Self {
            size: size_of::<Self>() as u32,
            shape: MaybeUninit::new(WwShape::Box),
            position: WwVector::default(),
            rotation: WwRotation { w: 1.0, ..WwRotation::default() },
            scale: [1.0; 3].into(),
            box_size: [1.0; 3].into(),
            radius: 0.5,
            height: 2.0,
            walkable: false,
            climbable: false,
        }
    }
}

impl WwObstacle {
    pub(crate) fn to_obstacle(self, positions: &[f32], indices: &[u32]) -> Result<Obstacle> {
        let Self { shape, position, rotation, scale, box_size, radius, height, .. } = self;
        let vertices = triples_of(positions, "vertex")?.iter().map(|vertex| vertex.map(f64::from));
        let obstacle = match code(shape)? {
            WwShape::Box | WwShape::Cylinder if !positions.is_empty() => {
                return Err(invalid("an obstacle with vertices must have a convex or mesh shape"));
            }
            WwShape::Box => Obstacle::cuboid(box_size.into()),
            WwShape::Cylinder => Obstacle::cylinder(radius, height),
            WwShape::Convex => Obstacle::convex(vertices),
            WwShape::Mesh => {
                Obstacle::mesh(vertices, triples_of(indices, "triangle")?.iter().copied())
            }
        };
        let obstacle = obstacle.with_walkable(self.walkable).with_climbable(self.climbable);
        Ok(obstacle.with_transform(WwTransform { position, rotation, scale }.into()))
    }
}

/// Gives a `WwObstacle` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_obstacle_init(defaults: *mut WwObstacle, size: usize) {
    init(defaults, size);
}

/// Adds an obstacle, which holds at once. A convex shape and a mesh have three `positions` for each
/// vertex, and a mesh has three `indices` for each triangle.
/// Optional: `positions`, `indices`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_add_obstacle(
    world: WwWorld,
    obstacle: *const WwObstacle,
    positions: *const f32,
    positions_count: usize,
    indices: *const u32,
    indices_count: usize,
    id: *mut WwObstacleId,
) -> WwStatus {
    world.change(|world, stamp| {
        let (positions, indices) =
            (slice(positions, positions_count)?, slice(indices, indices_count)?);
        let added = world.add_obstacle(sized(obstacle)?.to_obstacle(positions, indices)?)?;
        put(id, stamp.give_new(added, |id| world.remove_obstacle(id))?)
    })
}

/// Moves an obstacle, at once. It keeps its rotation or its scale if that is given as all zeros.
/// Optional: `rotation`, `scale`.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_move_obstacle(
    world: WwWorld,
    obstacle: WwObstacleId,
    position: WwVector,
    rotation: WwRotation,
    scale: WwVector,
) -> WwStatus {
    world.change(|world, stamp| {
        let id = stamp.take(obstacle)?;
        let old = world.obstacle(id)?.transform();
        Ok(world.move_obstacle(id, WwTransform { position, rotation, scale }.or(old))?)
    })
}

/// Takes an obstacle away, which leaves the level as it was.
#[unsafe(no_mangle)]
pub extern "C" fn ww_world_remove_obstacle(world: WwWorld, obstacle: WwObstacleId) -> WwStatus {
    world.change(|world, stamp| Ok(world.remove_obstacle(stamp.take(obstacle)?)?))
}

/// Where an obstacle is now.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_world_obstacle_transform(
    world: WwWorld,
    obstacle: WwObstacleId,
    transform: *mut WwTransform,
) -> WwStatus {
    world.query(|world, stamp| {
        put(transform, (&world.obstacle(stamp.take(obstacle)?)?.transform()).into())
    })
}
