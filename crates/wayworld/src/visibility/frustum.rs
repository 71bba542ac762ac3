//! Checks a camera, and turns it into an eye and clipping planes, measured in voxels.
//!
//! The planes of a matrix are sums and differences of its rows: Gribb and Hartmann, "Fast
//! Extraction of Viewing Frustum Planes from the World-View-Projection Matrix" (2001).

use std::array::from_fn;

use super::camera::Projection;
use super::range::ChunkSphere;
use super::{Camera, DepthRange, Occlusion};
use crate::base::space::MAX_COORDINATE;
use crate::base::space::vector::{cross, dot, sub};
use crate::level::terrain::{PATCH_SIDE, VoxelChunkKey};
use crate::{Error, Result};

pub(super) type Vector = [f64; 3];

/// How far boxes are grown, in voxels, so that rounding loses no ray.
pub(super) const PADDING: f64 = 1.0 / 128.0;

/// The index of the near plane, which is the last of [`Frustum::planes`].
pub(super) const NEAR_PLANE: usize = 5;

/// A clipping plane. A point `p`, relative to the eye, is inside if `normal · p + offset >= 0`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plane {
    pub(super) normal: Vector,
    pub(super) offset: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frustum {
    /// Where rays start. For an orthographic camera, the middle of its near plane.
    pub(super) eye: Vector,
    /// The direction of all rays, if the camera is orthographic.
    pub(super) direction: Option<Vector>,
    /// The four sides, the far plane, and at [`NEAR_PLANE`] the plane through the eye.
    pub(super) planes: [Option<Plane>; 6],
    pub(super) range: ChunkSphere,
    pub(super) occlusion: Occlusion,
    /// The direction in which the light travels, as a unit vector.
    pub(super) light: Option<Vector>,
}

/// A frustum in world units, relative to the camera's origin.
struct LocalFrustum {
    eye: Vector,
    direction: Option<Vector>,
    planes: [Option<Plane>; 6],
    focus: Vector,
}

impl Frustum {
    pub(super) fn new(camera: &Camera, voxel_size: f64) -> Result<Self> {
        let Camera { shape, origin, up, radius, focus, occlusion, light } = *camera;
        if !(1..=Camera::MAX_RADIUS).contains(&radius) {
            let most = Camera::MAX_RADIUS;
            return Err(Error::limit(format!("the radius is {radius}; it must be 1 to {most}")));
        }
        if !up.iter().all(|v| v.is_finite()) {
            return Err(Error::invalid("the camera's up is not finite"));
        }
        let no_direction = || Error::invalid("the light's direction must be finite and not zero");
        let light = light.map(|way| unit(way).ok_or_else(no_direction)).transpose()?;
        let local = LocalFrustum::new(shape, up)?;
        let in_voxels =
            |point: Vector, name| check_position(scale(add(point, origin), 1.0 / voxel_size), name);
        let eye = in_voxels(local.eye, "eye")?;
        let center = chunk_at(in_voxels(focus.unwrap_or(local.focus), "focus")?);
        let shrink = |plane: Plane| Plane { offset: plane.offset / voxel_size, ..plane };
        let planes = local.planes.map(|plane| plane.map(shrink));
        let range = ChunkSphere { center, radius: radius as i32 };
        Ok(Self { eye, direction: local.direction, planes, range, occlusion, light })
    }

    /// Whether a chunk is inside every plane, at least in part.
    pub(super) fn touches(&self, key: VoxelChunkKey) -> bool {
        let min = sub(key.origin().map(f64::from), self.eye);
        self.touches_box(min, min.map(|v| v + 16.0))
    }

    /// As `touches`, for a box whose corners are relative to the eye.
    pub(super) fn touches_box(&self, min: Vector, max: Vector) -> bool {
        self.planes.iter().flatten().all(|&Plane { normal, offset }| {
            let innermost = from_fn(|a| if normal[a] > 0.0 { max[a] } else { min[a] });
            dot(normal, innermost) + offset + PADDING >= 0.0
        })
    }
}

impl Camera {
    /// The middle of the chunk that its radius is measured from, in world units.
    pub(crate) fn center(&self, voxel_size: f64) -> Result<[f64; 3]> {
        let key = Frustum::new(self, voxel_size)?.range.center;
        Ok([key.x, key.y, key.z].map(|v| (f64::from(v) + 0.5) * f64::from(PATCH_SIDE) * voxel_size))
    }
}

impl LocalFrustum {
    fn new(shape: Projection, up: Vector) -> Result<Self> {
        match shape {
            Projection::AllRound { eye } => {
                Ok(Self { eye, direction: None, planes: [None; 6], focus: eye })
            }
            Projection::Perspective { eye, target, degrees, aspect } => {
                if !(degrees > 0.0 && degrees < 180.0) {
                    let cause = format!("the field of view is {degrees}; it must be between 0 and");
                    return Err(Error::invalid(cause + " 180 degrees"));
                }
                let half_height = libm::tan(degrees.to_radians() / 2.0);
                let (forward, sides) = view_axes(eye, target, up, half_height, aspect)?;
                // Each side passes through the eye, and leans outwards by its slope.
                let lean = |side: Plane| add(side.normal, scale(forward, side.offset));
                let [a, b, c, d] = sides.map(|side| Plane::new(lean(side), 0.0));
                let planes = [a, b, c, d, None, Plane::new(forward, 0.0)];
                Ok(Self { eye, direction: None, planes, focus: eye })
            }
            Projection::Orthographic { eye, target, height, aspect } => {
                let half_height = check_positive(height, "height", 1e12)? / 2.0;
                let (forward, sides) = view_axes(eye, target, up, half_height, aspect)?;
                let [a, b, c, d] = sides.map(|side| Plane::new(side.normal, side.offset));
                let planes = [a, b, c, d, None, Plane::new(forward, 0.0)];
                Ok(Self { eye, direction: Some(forward), planes, focus: target })
            }
            Projection::Matrix { columns, depth } => {
                let cause = "the view-projection matrix is not finite, or is not of a camera";
                Self::from_matrix(columns, depth).ok_or_else(|| Error::invalid(cause))
            }
        }
    }

    fn from_matrix(columns: [f64; 16], depth: DepthRange) -> Option<Self> {
        columns.iter().all(|v| v.is_finite()).then_some(())?;
        let [x, y, z, w]: [[f64; 4]; 4] = from_fn(|row| from_fn(|at| columns[4 * at + row]));
        let from_w = |row: [f64; 4], sign: f64| from_fn(|at| w[at] + sign * row[at]);
        let (near, far) = match depth {
            DepthRange::ZeroToOne => (z, from_w(z, -1.0)),
            DepthRange::MinusOneToOne => (from_w(z, 1.0), from_w(z, -1.0)),
            DepthRange::OneToZero => (from_w(z, -1.0), z),
        };
        // An inverted matrix leaves rounding errors where zeros belong.
        let is_parallel = length(normal_of(w)) <= 1e-9 * w[3].abs()
            && length(normal_of(w)) <= 1e-6 * length(normal_of(x));
        let eye = intersect_planes(x, y, if is_parallel { near } else { w })?;
        let plane = |row: [f64; 4]| Plane::new(normal_of(row), dot(normal_of(row), eye) + row[3]);
        let sides = [(x, 1.0), (x, -1.0), (y, 1.0), (y, -1.0)];
        let [a, b, c, d] = sides.map(|(row, sign)| plane(from_w(row, sign)));
        if is_parallel {
            let along = unit(cross(normal_of(x), normal_of(y)))?;
            let direction = Some(scale(along, dot(along, normal_of(near)).signum()));
            let planes = [a, b, c, d, plane(far), plane(near)];
            return (w[3] > 0.0).then_some(Self { eye, direction, planes, focus: eye });
        }
        // An `f32` matrix places a distant far plane only roughly: push it out, or ignore it.
        let is_precise = |_: &Plane| length(normal_of(far)) > 1e-5 * length(normal_of(w));
        let far = plane(far).filter(is_precise).filter(|far| far.offset > 0.0);
        let far = far.map(|far| Plane { offset: far.offset * 1.05, ..far });
        let [a, b, c, d, ahead] =
            [a, b, c, d, plane(w)].map(|plane| plane.map(|plane| Plane { offset: 0.0, ..plane }));
        Some(Self { eye, direction: None, planes: [a, b, c, d, far, ahead], focus: eye })
    }
}

impl Plane {
    /// A plane with a unit normal, unless `normal` is zero or a number is not finite.
    fn new(normal: Vector, offset: f64) -> Option<Self> {
        let offset = offset / length(normal);
        Some(Self { normal: unit(normal)?, offset }).filter(|_| offset.is_finite())
    }
}

/// The forward direction, and four planes parallel to it through the edges of the picture.
fn view_axes(
    eye: Vector,
    target: Vector,
    up: Vector,
    half_height: f64,
    aspect: f64,
) -> Result<(Vector, [Plane; 4])> {
    let mut half = [half_height * check_positive(aspect, "aspect ratio", 1e6)?, half_height];
    let forward = unit(sub(target, eye)).ok_or_else(|| {
        Error::invalid("the eye and the point that it looks at must be finite and apart")
    })?;
    let up = unit(up).ok_or_else(|| Error::invalid("the way up must be finite and not zero"))?;
    let mut across = cross(forward, up);
    if length(across) < 1e-9 {
        // Looking along `up` leaves the roll undefined, so cover both landscape and portrait.
        let spare = if forward[2].abs() < 0.9 { [0.0, 0.0, -1.0] } else { [0.0, 1.0, 0.0] };
        across = cross(forward, spare);
        half = [half[0].max(half[1]); 2];
    }
    let right = scale(across, 1.0 / length(across));
    let axes = [right, cross(right, forward)];
    let normal = |side: usize| scale(axes[side / 2], [1.0, -1.0][side % 2]);
    Ok((forward, from_fn(|side| Plane { normal: normal(side), offset: half[side / 2] })))
}

fn check_positive(value: f64, name: &str, most: f64) -> Result<f64> {
    let bad = || format!("the {name} is {value}; it must be above 0 and at most {most}");
    (value > 0.0 && value <= most).then_some(value).ok_or_else(|| Error::invalid(bad()))
}

fn check_position(point: Vector, name: &str) -> Result<Vector> {
    if !point.iter().all(|v| v.is_finite()) {
        return Err(Error::invalid(format!("the camera's {name} is not a finite position")));
    }
    if point.iter().any(|v| v.abs() > f64::from(MAX_COORDINATE)) {
        let cause = format!("the camera's {name} is over {MAX_COORDINATE} voxels from the origin");
        return Err(Error::limit(cause));
    }
    Ok(point)
}

pub(super) fn voxel_at(point: Vector) -> [i32; 3] {
    point.map(|v| v.floor() as i32)
}

pub(super) fn chunk_at(point: Vector) -> VoxelChunkKey {
    VoxelChunkKey::containing(voxel_at(point))
}

/// The point that lies on three planes.
fn intersect_planes(a: [f64; 4], b: [f64; 4], c: [f64; 4]) -> Option<Vector> {
    let [p, q, r] = [a, b, c].map(normal_of);
    let volume = dot(p, cross(q, r));
    let sum =
        add(add(scale(cross(q, r), a[3]), scale(cross(r, p), b[3])), scale(cross(p, q), c[3]));
    (volume.abs() > 1e-12 * length(p) * length(q) * length(r)).then(|| scale(sum, -1.0 / volume))
}

fn normal_of([x, y, z, _]: [f64; 4]) -> Vector {
    [x, y, z]
}

fn add(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] + b[axis])
}

fn scale(a: Vector, factor: f64) -> Vector {
    a.map(|v| v * factor)
}

pub(super) fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

fn unit(a: Vector) -> Option<Vector> {
    length(a).is_normal().then(|| scale(a, 1.0 / length(a)))
}
