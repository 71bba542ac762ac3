//! A camera that has been checked, in voxels.

use std::array::from_fn;

use super::camera::Shape;
use super::zone::Zone;
use super::{Camera, DepthRange};
use crate::base::space::MAX_COORDINATE;
use crate::level::terrain::VoxelChunkKey;
use crate::{Error, Result};

pub(super) type Vector = [f64; 3];

/// A point `p` from the eye is inside if `normal · p + offset` is not negative.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Plane {
    pub(super) normal: Vector,
    pub(super) offset: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Frustum {
    /// For parallel rays, the middle of the near plane.
    pub(super) eye: Vector,
    /// The way that every ray goes, if they are parallel.
    pub(super) direction: Option<Vector>,
    /// Four sides, then the far plane, and the one through the eye that faces forward.
    pub(super) planes: [Option<Plane>; 6],
    pub(super) zone: Zone,
}

/// A frustum in the camera's own coordinates.
struct Volume {
    eye: Vector,
    direction: Option<Vector>,
    planes: [Option<Plane>; 6],
    focus: Vector,
}

impl Frustum {
    pub(super) fn new(camera: &Camera, voxel_size: f64) -> Result<Self> {
        let Camera { shape, origin, up, radius, focus } = *camera;
        if !(1..=Camera::MAX_RADIUS).contains(&radius) {
            let most = Camera::MAX_RADIUS;
            return Err(Error::limit(format!("the radius is {radius}; it must be 1 to {most}")));
        }
        if !up.iter().all(|v| v.is_finite()) {
            return Err(Error::invalid("the camera's up is not finite"));
        }
        let volume = Volume::new(shape, up)?;
        let in_voxels =
            |point: Vector, name| checked(scale(add(point, origin), 1.0 / voxel_size), name);
        let eye = in_voxels(volume.eye, "eye")?;
        let center = chunk_at(in_voxels(focus.unwrap_or(volume.focus), "focus")?);
        let shrink = |plane: Plane| Plane { offset: plane.offset / voxel_size, ..plane };
        let planes = volume.planes.map(|plane| plane.map(shrink));
        let zone = Zone { center, radius: radius as i32 };
        Ok(Self { eye, direction: volume.direction, planes, zone })
    }

    /// Whether a chunk is inside every plane, at least in part.
    pub(super) fn touches(&self, key: VoxelChunkKey) -> bool {
        let middle = sub(key.origin().map(|v| f64::from(v) + 8.0), self.eye);
        self.planes.iter().flatten().all(|&Plane { normal, offset }| {
            dot(normal, middle) + offset + dot(normal.map(f64::abs), [8.0; 3]) >= 0.0
        })
    }
}

impl Volume {
    fn new(shape: Shape, up: Vector) -> Result<Self> {
        match shape {
            Shape::AllRound { eye } => {
                Ok(Self { eye, direction: None, planes: [None; 6], focus: eye })
            }
            Shape::Perspective { eye, target, degrees, aspect } => {
                if !(degrees > 0.0 && degrees < 180.0) {
                    let cause = format!("the field of view is {degrees}; it must be between 0 and");
                    return Err(Error::invalid(cause + " 180 degrees"));
                }
                let half_height = libm::tan(degrees.to_radians() / 2.0);
                let (forward, sides) = pose(eye, target, up, half_height, aspect)?;
                let [a, b, c, d] =
                    sides.map(|(inward, half)| Plane::new(add(inward, scale(forward, half)), 0.0));
                let planes = [a, b, c, d, None, Plane::new(forward, 0.0)];
                Ok(Self { eye, direction: None, planes, focus: eye })
            }
            Shape::Orthographic { eye, target, height, aspect } => {
                let half_height = positive(height, "height", 1e12)? / 2.0;
                let (forward, sides) = pose(eye, target, up, half_height, aspect)?;
                let [a, b, c, d] = sides.map(|(inward, half)| Plane::new(inward, half));
                let planes = [a, b, c, d, None, Plane::new(forward, 0.0)];
                Ok(Self { eye, direction: Some(forward), planes, focus: target })
            }
            Shape::Matrix { columns, depth } => Self::of_matrix(columns, depth).ok_or_else(|| {
                Error::invalid("the view-projection matrix is not finite, or is not of a camera")
            }),
        }
    }

    /// Gribb and Hartmann's planes: sums and differences of the matrix's rows.
    fn of_matrix(columns: [f64; 16], depth: DepthRange) -> Option<Self> {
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
        let eye = meet(x, y, if is_parallel { near } else { w })?;
        let plane = |row: [f64; 4]| Plane::new(normal_of(row), dot(normal_of(row), eye) + row[3]);
        let sides = [(x, 1.0), (x, -1.0), (y, 1.0), (y, -1.0)];
        let [a, b, c, d] = sides.map(|(row, sign)| plane(from_w(row, sign)));
        if is_parallel {
            let along = unit(cross(normal_of(x), normal_of(y)))?;
            let direction = scale(along, dot(along, normal_of(near)).signum());
            let planes = [a, b, c, d, plane(far), plane(near)];
            return (w[3] > 0.0).then_some(Self {
                eye,
                direction: Some(direction),
                planes,
                focus: eye,
            });
        }
        // `f32` places a distant far plane only roughly.
        let is_sound = |_: &Plane| length(normal_of(far)) > 1e-5 * length(normal_of(w));
        let far = plane(far).filter(is_sound).filter(|far| far.offset > 0.0);
        let far = far.map(|far| Plane { offset: far.offset * 1.05, ..far });
        let [a, b, c, d, ahead] =
            [a, b, c, d, plane(w)].map(|plane| plane.map(|plane| Plane { offset: 0.0, ..plane }));
        Some(Self { eye, direction: None, planes: [a, b, c, d, far, ahead], focus: eye })
    }
}

impl Plane {
    fn new(normal: Vector, offset: f64) -> Option<Self> {
        let offset = offset / length(normal);
        Some(Self { normal: unit(normal)?, offset }).filter(|_| offset.is_finite())
    }
}

/// The way forward, and for each side of the picture the way inwards and how far out the side is.
fn pose(
    eye: Vector,
    target: Vector,
    up: Vector,
    half_height: f64,
    aspect: f64,
) -> Result<(Vector, [(Vector, f64); 4])> {
    let mut half = [half_height * positive(aspect, "aspect ratio", 1e6)?, half_height];
    let forward = unit(sub(target, eye)).ok_or_else(|| {
        Error::invalid("the eye and the point that it looks at must be finite and apart")
    })?;
    let up = unit(up).ok_or_else(|| Error::invalid("the way up must be finite and not zero"))?;
    let mut across = cross(forward, up);
    if length(across) < 1e-9 {
        // Looking along `up` leaves the roll open, so the view covers both ways of holding it.
        let spare = if forward[2].abs() < 0.9 { [0.0, 0.0, -1.0] } else { [0.0, 1.0, 0.0] };
        across = cross(forward, spare);
        half = [half[0].max(half[1]); 2];
    }
    let right = scale(across, 1.0 / length(across));
    let axes = [right, cross(right, forward)];
    Ok((forward, from_fn(|side| (scale(axes[side / 2], [1.0, -1.0][side % 2]), half[side / 2]))))
}

fn positive(value: f64, name: &str, most: f64) -> Result<f64> {
    let bad = || format!("the {name} is {value}; it must be above 0 and at most {most}");
    (value > 0.0 && value <= most).then_some(value).ok_or_else(|| Error::invalid(bad()))
}

fn checked(point: Vector, name: &str) -> Result<Vector> {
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
fn meet(a: [f64; 4], b: [f64; 4], c: [f64; 4]) -> Option<Vector> {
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

pub(super) fn sub(a: Vector, b: Vector) -> Vector {
    from_fn(|axis| a[axis] - b[axis])
}

fn scale(a: Vector, factor: f64) -> Vector {
    a.map(|v| v * factor)
}

pub(super) fn dot(a: Vector, b: Vector) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Vector, b: Vector) -> Vector {
    [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
}

pub(super) fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

fn unit(a: Vector) -> Option<Vector> {
    length(a).is_normal().then(|| scale(a, 1.0 / length(a)))
}
