//! Obstacles: shapes in world units that bodies keep their radius from.

use std::f64::consts::PI;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::solid::{Edges, Solid};
use crate::base::error::check_numbers;
use crate::base::id::{Id, kind};
use crate::base::setters::{getters, setters};
use crate::base::space::{Grid, Transform, Volume};
use crate::{Error, Result};

/// A cylinder is approximated by the enclosing prism with this many sides, which is under 1% wider.
const CYLINDER_SIDES: u32 = 24;
const MAX_CONVEX_POINTS: usize = 256;
const MAX_TRIANGLES: usize = 1 << 16;
/// The most columns that the boxes around a mesh's triangles may cover, added up.
const MAX_COLUMNS: u64 = 1 << 26;

/// An obstacle that has been added.
pub type ObstacleId = Id<kind::Obstacle>;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Shape {
    Cuboid { size: [f64; 3] },
    Cylinder { radius: f64, height: f64 },
    Convex { points: Vec<[f64; 3]> },
    Mesh { vertices: Vec<[f64; 3]>, triangles: Vec<[u32; 3]> },
}

/// A shape that characters walk around, such as a crate or a building. It can be moved every frame,
/// and removing it leaves the level as it was. Sizes are in world units, and a clone shares the
/// shape.
///
/// On each floor, only the part between a body's climb and its height counts. So a plank is stepped
/// over, and a beam overhead closes nothing. That part closes every node whose cell it overlaps,
/// however thin it is, and every node on which the body would touch it.
///
/// Gaps are measured at nodes, so one beside an obstacle may have to be a cell or two wider than
/// the body. Paths, rays and agents keep the radius between nodes too, but may come up to half a
/// cell nearer where a wall is also within a cell. A character that an obstacle is moved onto can
/// walk out of it, away from its middle.
///
/// ```
/// use wayworld::search::{Reach, Request, Search};
/// use wayworld::{Navigator, bake::BakeSettings, graph::Obstacle, terrain::TileMap};
///
/// let mut world = Navigator::bake(TileMap::from_rows(&["..."])?, &BakeSettings::default())?;
/// let barrel = world.add_obstacle(Obstacle::cylinder(0.4, 2.0).at([1.5, 1.0, 0.5]))?;
/// let across = Request::new([0, 0, 0], [2, 0, 0]);
/// assert_ne!(world.reach(&across, &mut Search::default())?, Reach::Reachable);
/// world.remove_obstacle(barrel)?;
/// assert_eq!(world.reach(&across, &mut Search::default())?, Reach::Reachable);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Obstacle {
    #[serde(serialize_with = "write_shape", deserialize_with = "read_shape")]
    pub(super) shape: Arc<Shape>,
    transform: Transform,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_walkable: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    is_climbable: bool,
}

impl Obstacle {
    /// A box of this width, height and depth, centred on its position.
    pub fn cuboid(size: [f64; 3]) -> Self {
        Self::of(Shape::Cuboid { size })
    }

    /// An upright cylinder with 24 sides, centred on its position.
    pub fn cylinder(radius: f64, height: f64) -> Self {
        Self::of(Shape::Cylinder { radius, height })
    }

    /// The convex hull of up to 256 points.
    pub fn convex(points: impl IntoIterator<Item = [f64; 3]>) -> Self {
        Self::of(Shape::Convex { points: Vec::from_iter(points) })
    }

    /// Up to 65,536 triangles, each as three indices of `vertices`. Only their surface is in the
    /// way, so a hut can be entered by its doorway.
    pub fn mesh(
        vertices: impl IntoIterator<Item = [f64; 3]>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Self {
        let (vertices, triangles) = (Vec::from_iter(vertices), Vec::from_iter(triangles));
        Self::of(Shape::Mesh { vertices, triangles })
    }

    setters! {
        /// Sets its position, and keeps its rotation and scale.
        at(position: [f64; 3]) => transform.position = position;
        /// Sets its position, rotation and scale.
        with_transform(transform: Transform);
        /// Sets whether bodies can stand on it, as on a bridge or a built floor. It is then baked
        /// into the level as [a part](crate::Navigator::add_part) is, at the next commit.
        with_walkable(is_walkable: bool);
        /// Sets whether it is a ladder, for bodies that [climb those](crate::bake::Body::with_ladders),
        /// from the next commit. It is then in nobody's way, unless it is walkable too.
        with_climbable(is_climbable: bool);
    }

    getters! {
        /// Its position, rotation and scale.
        transform() -> Transform;
        /// Whether bodies can stand on it.
        is_walkable() -> bool;
        /// Whether it is a ladder.
        is_climbable() -> bool;
    }

    /// Whether it is baked into the level as a part, rather than closing nodes.
    pub(crate) fn is_baked(&self) -> bool {
        self.is_walkable || self.is_climbable
    }

    fn of(shape: Shape) -> Self {
        let (shape, transform) = (Arc::new(shape), Transform::at([0.0; 3]));
        Self { shape, transform, is_walkable: false, is_climbable: false }
    }

    /// Validates the obstacle, and returns its bounding box in places.
    pub(crate) fn validate(&self, grid: &Grid) -> Result<Volume> {
        let check = || {
            self.shape.validate().and(self.transform.validate())?;
            let (mut bounds, mut columns) = (None, 0);
            for solid in self.solids(grid) {
                let own = solid.bounds(grid).checked()?;
                let [x, z] = [own.max().x - own.min().x, own.max().z - own.min().z];
                columns += (x as u64 + 1) * (z as u64 + 1);
                bounds = Some(own.union(bounds.unwrap_or(own)));
            }
            if columns > MAX_COLUMNS {
                return Err(Error::limit(format!("its triangles span over {MAX_COLUMNS} columns")));
            }
            bounds.ok_or_else(|| Error::invalid("it has no triangles"))?.checked()
        };
        let [x, y, z] = self.transform.position;
        check().map_err(|error| error.within(format_args!("the obstacle at ({x}, {y}, {z})")))
    }

    /// Its convex parts, where its transform puts them. The shape must be valid.
    pub(crate) fn solids(&self, grid: &Grid) -> Vec<Solid> {
        let units = [grid.cell, grid.height_step, grid.cell];
        let placed = |point| {
            let point = self.transform.apply(point);
            [0, 1, 2].map(|axis| point[axis] / units[axis])
        };
        let prism = |corners: Vec<[f64; 3]>| {
            vec![Solid::new(corners.into_iter().map(placed).collect(), Edges::Prism)]
        };
        match *self.shape {
            Shape::Cuboid { size } => prism(cuboid_corners(size)),
            Shape::Cylinder { radius, height } => prism(cylinder_corners(radius, height)),
            Shape::Convex { ref points } => {
                vec![Solid::new(points.iter().copied().map(placed).collect(), Edges::AllPairs)]
            }
            Shape::Mesh { ref vertices, ref triangles } => {
                let corners =
                    |triangle: &[u32; 3]| triangle.map(|at| placed(vertices[at as usize]));
                triangles.iter().map(corners).map(Solid::triangle).collect()
            }
        }
    }
}

impl Shape {
    pub(super) fn validate(&self) -> Result<()> {
        let check_size = |size: &[f64]| match size.iter().find(|&&length| length < 0.0) {
            Some(length) => Err(Error::invalid(format!("its size of {length} is negative"))),
            None => check_numbers("its size", size),
        };
        match self {
            Self::Cuboid { size } => check_size(size),
            Self::Cylinder { radius, height } => check_size(&[*radius, *height]),
            Self::Convex { points } if points.is_empty() => Err(Error::invalid("it has no points")),
            Self::Convex { points } if points.len() > MAX_CONVEX_POINTS => {
                Err(Error::limit(format!("it has over {MAX_CONVEX_POINTS} points")))
            }
            Self::Convex { points } => check_numbers("a point", points.as_flattened()),
            Self::Mesh { triangles, .. } if triangles.len() > MAX_TRIANGLES => {
                Err(Error::limit(format!("it has over {MAX_TRIANGLES} triangles")))
            }
            Self::Mesh { vertices, triangles } => {
                match triangles.as_flattened().iter().find(|&&at| at as usize >= vertices.len()) {
                    Some(at) => Err(Error::invalid(format!("it has no vertex {at}"))),
                    None => check_numbers("a vertex", vertices.as_flattened()),
                }
            }
        }
    }
}

pub(super) fn cuboid_corners([width, height, depth]: [f64; 3]) -> Vec<[f64; 3]> {
    let [x, z] = [width / 2.0, depth / 2.0];
    prism_corners(&[[x, z], [-x, z], [-x, -z], [x, -z]], height)
}

/// The corners of a prism around the cylinder. Its sides face the axes, so it is exactly as wide as
/// the cylinder along those.
pub(super) fn cylinder_corners(radius: f64, height: f64) -> Vec<[f64; 3]> {
    let half_turn = PI / f64::from(CYLINDER_SIDES);
    let corner = |side: u32| {
        let (sin, cos) = libm::sincos(f64::from(2 * side + 1) * half_turn);
        [cos, sin].map(|v| v * radius / libm::cos(half_turn))
    };
    prism_corners(&Vec::from_iter((0..CYLINDER_SIDES).map(corner)), height)
}

/// The bottom ring, and then the top one.
fn prism_corners(outline: &[[f64; 2]], height: f64) -> Vec<[f64; 3]> {
    let ring = |y: f64| outline.iter().map(move |&[x, z]| [x, y, z]);
    ring(-height / 2.0).chain(ring(height / 2.0)).collect()
}

fn write_shape<S: Serializer>(shape: &Arc<Shape>, serializer: S) -> Result<S::Ok, S::Error> {
    Shape::serialize(shape, serializer)
}

fn read_shape<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Shape>, D::Error> {
    Shape::deserialize(deserializer).map(Arc::new)
}
