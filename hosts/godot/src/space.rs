//! Between a scene's global coordinates and the level's.
//!
//! A 3D level is in metres, relative to its world node. A 2D level is in tiles, on the plane Y = 0.

use godot::prelude::*;
use wayworld::Result;
use wayworld::space::Transform;

use crate::convert::invalid;

pub(crate) type Point = [f64; 3];

/// Axes whose cosine is under this count as square to each other.
const MAX_SHEAR: f32 = 1e-4;

pub(crate) fn point_of(vector: Vector3) -> Point {
    vector.to_array().map(f64::from)
}

pub(crate) fn vector_of(point: Point) -> Vector3 {
    Vector3::from_array(point.map(|axis| axis as f32))
}

pub(crate) fn lift(vector: Vector2) -> Vector3 {
    Vector3::new(vector.x, 0.0, vector.y)
}

pub(crate) fn flatten(vector: Vector3) -> Vector2 {
    Vector2::new(vector.x, vector.z)
}

pub(crate) fn lift_transform(transform: Transform2D) -> Transform3D {
    let up = Vector3::UP * transform.a.length();
    Transform3D::from_cols(lift(transform.a), up, lift(transform.b), lift(transform.origin))
}

/// The same transform as a position, a rotation and a scale, unless it shears or mirrors.
pub(crate) fn decompose(transform: Transform3D) -> Option<Transform> {
    let basis = transform.basis;
    let axes = [basis.col_a(), basis.col_b(), basis.col_c()];
    let [x, y, z] = axes.map(Vector3::normalized_or_zero);
    let is_square = [x.dot(y), y.dot(z), z.dot(x)].iter().all(|cosine| cosine.abs() < MAX_SHEAR);
    (is_square && x.cross(y).dot(z) > 0.5).then(|| {
        let turn = Basis::from_cols(x, y, z).get_quaternion();
        Transform {
            position: point_of(transform.origin),
            rotation: [turn.x, turn.y, turn.z, turn.w].map(f64::from),
            scale: axes.map(|axis| axis.length().into()),
        }
    })
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Space {
    pub(crate) is_2d: bool,
    pub(crate) to_global: Transform3D,
    pub(crate) to_level: Transform3D,
}

impl Space {
    /// The space of a level that a `Transform2D` or a `Transform3D` puts into the scene.
    pub(crate) fn new(to_global: &Variant) -> Result<Self> {
        let is_2d = to_global.get_type() == VariantType::TRANSFORM2D;
        let to_global = Self::any_transform(to_global)?;
        if !to_global.is_finite() || to_global.basis.determinant() == 0.0 {
            return Err(invalid("the world's transform must be finite, with no scale of 0"));
        }
        Ok(Self { is_2d, to_global, to_level: to_global.affine_inverse() })
    }

    fn any_transform(transform: &Variant) -> Result<Transform3D> {
        match transform.get_type() {
            VariantType::TRANSFORM2D => Ok(lift_transform(transform.to())),
            VariantType::TRANSFORM3D => Ok(transform.to()),
            _ => Err(invalid(format!("{transform} is not a transform"))),
        }
    }

    /// A `Vector3`, or a `Vector2` on the plane Y = 0.
    pub(crate) fn any_vector(vector: &Variant) -> Result<Vector3> {
        match vector.get_type() {
            VariantType::VECTOR2 => Ok(lift(vector.to())),
            VariantType::VECTOR3 => Ok(vector.to()),
            _ => Err(invalid(format!("{vector} is not a vector"))),
        }
    }

    pub(crate) fn any_vectors(vectors: &Variant) -> Result<Vec<Vector3>> {
        match vectors.get_type() {
            VariantType::PACKED_VECTOR2_ARRAY => {
                let flat = vectors.to::<PackedVector2Array>();
                Ok(flat.as_slice().iter().copied().map(lift).collect())
            }
            VariantType::PACKED_VECTOR3_ARRAY => Ok(vectors.to::<PackedVector3Array>().to_vec()),
            _ => Err(invalid("a packed array of vectors is needed")),
        }
    }

    pub(crate) fn level_point(&self, global: Vector3) -> Point {
        point_of(self.to_level * global)
    }

    pub(crate) fn point(&self, global: &Variant) -> Result<Point> {
        let vector = Self::any_vector(global)?;
        if !vector.is_finite() {
            return Err(invalid(format!("the point {global} is not finite")));
        }
        Ok(self.level_point(vector))
    }

    pub(crate) fn points(&self, global: &Variant) -> Result<Vec<Point>> {
        Ok(Self::any_vectors(global)?.into_iter().map(|it| self.level_point(it)).collect())
    }

    pub(crate) fn direction(&self, global: &Variant) -> Result<Point> {
        Ok(point_of(self.to_level.basis * Self::any_vector(global)?))
    }

    /// A node's global transform, as the level sees it.
    pub(crate) fn placement(&self, global: &Variant) -> Result<Transform3D> {
        Ok(self.to_level * Self::any_transform(global)?)
    }

    /// The global units in one of the level's: 1 in 3D, and a tile's width in 2D.
    pub(crate) fn unit(&self) -> f64 {
        self.to_global.basis.col_a().length().into()
    }

    pub(crate) fn global(&self, point: Point) -> Vector3 {
        self.to_global * vector_of(point)
    }

    /// A `Vector2` in 2D, and a `Vector3` in 3D.
    pub(crate) fn variant(&self, global: Vector3) -> Variant {
        if self.is_2d { flatten(global).to_variant() } else { global.to_variant() }
    }

    pub(crate) fn global_point(&self, point: Point) -> Variant {
        self.variant(self.global(point))
    }

    pub(crate) fn global_direction(&self, direction: Point) -> Variant {
        self.variant(self.to_global.basis * vector_of(direction))
    }

    pub(crate) fn global_points(&self, points: &[Point]) -> Variant {
        let global = points.iter().map(|&point| self.global(point));
        if self.is_2d {
            PackedVector2Array::from_iter(global.map(flatten)).to_variant()
        } else {
            PackedVector3Array::from_iter(global).to_variant()
        }
    }
}
