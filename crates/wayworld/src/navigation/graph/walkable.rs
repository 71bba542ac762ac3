//! Turns an obstacle that can be stood on or climbed into a part of the level.

use super::obstacle::{Obstacle, Shape, cuboid_corners, cylinder_corners};
use crate::Result;
use crate::level::terrain::{Part, convex_hull};

impl Obstacle {
    /// Its triangles, if it is [baked](Self::is_baked).
    pub(crate) fn walkable_part(&self) -> Result<Option<Part>> {
        if !self.is_baked() {
            return Ok(None);
        }
        self.shape.validate()?;
        let hull = |points: &[[f64; 3]]| Part::mesh(points.iter().copied(), convex_hull(points));
        let part = match *self.shape {
            Shape::Cuboid { size } => hull(&cuboid_corners(size)),
            Shape::Cylinder { radius, height } => hull(&cylinder_corners(radius, height)),
            Shape::Convex { ref points } => hull(points),
            Shape::Mesh { ref vertices, ref triangles } => {
                Part::mesh(vertices.iter().copied(), triangles.iter().copied())
            }
        };
        let what = if self.is_walkable() { "walkable" } else { "climbable" };
        let mut part = part.map_err(|error| error.within(format_args!("the {what} obstacle")))?;
        (part.is_climbable, part.is_passable) = (self.is_climbable(), !self.is_walkable());
        Ok(Some(part.with_transform(self.transform())))
    }
}
