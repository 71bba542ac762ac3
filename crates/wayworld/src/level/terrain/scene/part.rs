//! A shape with a transform, which a scene or a running world takes in.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::geometry::{Geometry, Surface};
use super::tree::Tree;
use crate::Result;
use crate::base::id::{Id, kind};
use crate::base::setters::{getters, setters};
use crate::base::space::Transform;
use crate::base::space::hash::{checksum, mix};
use crate::level::terrain::{MaterialId, Palette, find_closed};

/// To find closed surfaces, vertices are welded by rounding to this fraction of the part's longest
/// side.
const WELD_SHARE: f64 = 1.0 / (1 << 22) as f64;

/// A part that has been added to a running world.
pub type PartId = Id<kind::Part>;

/// A piece of a level: a mesh, or a heightmap or voxels from
/// [`Terrain::to_part`](crate::terrain::Terrain::to_part). Sizes are in world units.
///
/// A clone is another instance. It shares the triangles, in memory and in saves, recordings and
/// deltas.
#[derive(Clone, Serialize, Deserialize)]
pub struct Part {
    #[serde(serialize_with = "write_shape", deserialize_with = "read_shape")]
    shape: Arc<Shape>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) material: Option<String>,
    transform: Transform,
    /// Only an obstacle's part sets these flags. They aren't stored, since that part is rebuilt
    /// from the obstacle.
    #[serde(skip)]
    pub(crate) is_climbable: bool,
    #[serde(skip)]
    pub(crate) is_passable: bool,
}

/// Validated geometry and the data derived from it, which instances share.
pub(super) struct Shape {
    pub geometry: Geometry,
    pub tree: Tree,
    /// For each item, whether its triangles are part of a closed surface.
    pub is_closed: Vec<bool>,
    hash: u64,
}

impl Part {
    /// Up to 2²⁴ triangles of plain ground, each as three indices of `vertices`. As in a
    /// [`Mesh`](crate::terrain::Mesh), the inside of a closed surface that faces outward is solid.
    ///
    /// # Errors
    /// There is no triangle or there are too many, an index is out of range, a vertex is not
    /// finite, or memory runs out.
    pub fn mesh<T: Into<f64>>(
        vertices: impl IntoIterator<Item = [T; 3]>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self> {
        let vertices = vertices.into_iter().map(|vertex| vertex.map(Into::into)).collect();
        let surface = Surface::Triangles { vertices, triangles: Vec::from_iter(triangles) };
        Self::of(Geometry::new(surface, &Palette::default(), [MaterialId::GROUND])?)
    }

    setters! {
        /// Sets its position, and keeps its rotation and scale.
        at(position: [f64; 3]) => transform.position = position;
        /// Sets its position, rotation and scale.
        with_transform(transform: Transform);
        /// Gives the whole part the level's material with this name, such as `wall`, which nobody
        /// stands on.
        with_material(name: impl Into<String>) => material = Some(name.into());
    }

    getters! {
        /// Its position, rotation and scale.
        transform() -> Transform;
    }

    pub(crate) fn of(geometry: Geometry) -> Result<Self> {
        let shape = Shape::new(geometry).map_err(|error| error.within("the part"))?;
        let (shape, transform) = (Arc::new(shape), Transform::at([0.0; 3]));
        Ok(Self { shape, material: None, transform, is_climbable: false, is_passable: false })
    }

    /// A hash of all but its transform. Parts with the same one are instances of each other.
    pub(crate) fn shape_hash(&self) -> u64 {
        self.shape.hash ^ self.material.as_ref().map_or(0, |name| mix(checksum(name.as_bytes())))
    }

    pub(super) fn shape(&self) -> &Arc<Shape> {
        &self.shape
    }
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        (self.shape_hash(), self.transform) == (other.shape_hash(), other.transform)
    }
}

impl fmt::Debug for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Part").field("transform", &self.transform).finish_non_exhaustive()
    }
}

impl Shape {
    fn new(geometry: Geometry) -> Result<Self> {
        geometry.validate()?;
        let count = geometry.item_count();
        let tree = Tree::new(count, |item| geometry.bounds_of(item))?;
        let is_closed = match &geometry.surface {
            Surface::Triangles { vertices, triangles } => {
                let unit = tree.bounds().side(tree.bounds().longest_axis()) * WELD_SHARE;
                let corner =
                    |index: u32| vertices[index as usize].map(|v| (v / unit).round() as i64);
                find_closed(triangles.iter().map(|triangle| triangle.map(corner)))?
            }
            Surface::Heights { .. } => vec![false; count],
            Surface::Boxes(_) => vec![true; count],
        };
        Ok(Self { hash: geometry.hash(), geometry, tree, is_closed })
    }
}

fn write_shape<S: Serializer>(shape: &Arc<Shape>, serializer: S) -> Result<S::Ok, S::Error> {
    shape.geometry.serialize(serializer)
}

fn read_shape<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Shape>, D::Error> {
    Shape::new(Geometry::deserialize(deserializer)?).map(Arc::new).map_err(serde::de::Error::custom)
}
