//! Turns an obstacle that can be stood on or climbed into a part of the level.

use std::f64::consts::PI;

use super::obstacle::{CYLINDER_SIDES, Obstacle, Shape};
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
        let prism = |outline: &[[f64; 2]], height: f64| {
            let ring = |y: f64| outline.iter().map(move |&[x, z]| [x, y, z]);
            hull(&Vec::from_iter(ring(-height / 2.0).chain(ring(height / 2.0))))
        };
        let part = match *self.shape {
            Shape::Cuboid { size: [width, height, depth] } => {
                let [x, z] = [width / 2.0, depth / 2.0];
                prism(&[[x, z], [-x, z], [-x, -z], [x, -z]], height)
            }
            Shape::Cylinder { radius, height } => {
                let corner = |side: u32| {
                    let (sin, cos) =
                        libm::sincos(f64::from(2 * side) * PI / f64::from(CYLINDER_SIDES));
                    [cos * radius, sin * radius]
                };
                prism(&Vec::from_iter((0..CYLINDER_SIDES).map(corner)), height)
            }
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
