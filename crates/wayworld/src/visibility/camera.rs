//! Cameras, as the host describes them.

use serde::{Deserialize, Serialize};

use crate::base::setters::setters;

/// The depths that a projection gives to its near and far planes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum DepthRange {
    /// As in Direct3D, Metal, Vulkan and WebGPU.
    ZeroToOne,
    /// As in OpenGL and WebGL.
    MinusOneToOne,
    /// Reversed depth.
    OneToZero,
}

/// How hard culling tries to drop chunks that nearer ones hide. No setting leaves holes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Occlusion {
    /// Drops only the chunks that no line of sight can reach through other chunks' openings.
    Off,
    /// Also drops the chunks behind opaque voxels that fill a large part of the view. The default.
    #[default]
    Coarse,
    /// Also drops the chunks behind smaller occluders, using a coverage buffer four times as wide.
    Fine,
}

impl Occlusion {
    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// A viewpoint to cull and stream for. Positions and sizes are in world units.
///
/// Everything within the [radius](Self::with_radius) of any point of the eye's chunk is in range.
/// Nothing beyond it is drawn or casts a shadow.
///
/// An eye inside an opaque voxel sees out of its chunk as if that chunk were air. It also sees from
/// its last position in the open, if that is within 32 voxels, and meanwhile culls as with
/// [`Occlusion::Off`].
///
/// The constructors accept any numbers. The call that uses the camera checks them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    pub(super) shape: Projection,
    /// The world position that the shape's coordinates are measured from.
    pub(super) origin: [f64; 3],
    pub(super) up: [f64; 3],
    pub(super) radius: u32,
    pub(super) focus: Option<[f64; 3]>,
    #[serde(default, skip_serializing_if = "Occlusion::is_default")]
    pub(super) occlusion: Occlusion,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) light: Option<[f64; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Projection {
    AllRound { eye: [f64; 3] },
    Perspective { eye: [f64; 3], target: [f64; 3], degrees: f64, aspect: f64 },
    Orthographic { eye: [f64; 3], target: [f64; 3], height: f64, aspect: f64 },
    Matrix { columns: [f64; 16], depth: DepthRange },
}

impl Camera {
    /// The radius of a camera that is given none.
    pub const DEFAULT_RADIUS: u32 = 8;
    /// The greatest radius.
    pub const MAX_RADIUS: u32 = 128;

    /// Looks from `eye` at the point `target`. The field of view is vertical and under 180°, and
    /// `aspect` is width over height.
    pub fn perspective(eye: [f64; 3], target: [f64; 3], fov_degrees: f64, aspect: f64) -> Self {
        Self::new(Projection::Perspective { eye, target, degrees: fov_degrees, aspect })
    }

    /// Looks towards `target` from a rectangle around `eye`. The radius is measured from `target`.
    pub fn orthographic(eye: [f64; 3], target: [f64; 3], height: f64, aspect: f64) -> Self {
        Self::new(Projection::Orthographic { eye, target, height, aspect })
    }

    /// Sees in every direction, as a server does on behalf of a player.
    pub fn all_round(eye: [f64; 3]) -> Self {
        Self::new(Projection::AllRound { eye })
    }

    /// A perspective or orthographic view-projection matrix, column by column, which takes the
    /// column vector `(x, y, z, 1)` to clip space. The far plane may be at infinity.
    ///
    /// A perspective matrix's near plane is ignored, so rays start at the eye. With an orthographic
    /// matrix, the radius is measured from the middle of the near plane.
    pub fn from_matrix(view_projection: [impl Into<f64>; 16], depth: DepthRange) -> Self {
        Self::new(Projection::Matrix { columns: view_projection.map(Into::into), depth })
    }

    setters! {
        /// Sets the view distance in chunks: from 1 to 128, and 8 by default.
        with_radius(chunks: u32) => radius = chunks;
        /// Sets which way is up in the picture: +Y by default. No effect on a matrix.
        with_up(up: [f64; 3]);
        /// Measures the radius from a point instead of the eye, for a camera that watches from
        /// afar.
        with_focus(point: [f64; 3]) => focus = Some(point);
        /// Sets the world position that the camera's own coordinates are measured from, for a host
        /// that moves its origin to keep its `f32` matrices precise.
        with_origin(origin: [f64; 3]);
        /// Trades the time that culling takes against the size of the draw set.
        with_occlusion(occlusion: Occlusion);
        /// Sets the direction in which a directional light shines, such as `[0.0, -1.0, 0.0]` at
        /// noon. Culling then finds its [shadow casters](super::DrawSet::shadow_casters), and
        /// streaming loads them.
        with_light(direction: [f64; 3]) => light = Some(direction);
    }

    /// The view distance in chunks.
    pub fn radius(&self) -> u32 {
        self.radius
    }

    fn new(shape: Projection) -> Self {
        let (origin, up, occlusion) = ([0.0; 3], [0.0, 1.0, 0.0], Occlusion::default());
        Self {
            shape,
            origin,
            up,
            radius: Self::DEFAULT_RADIUS,
            focus: None,
            occlusion,
            light: None,
        }
    }
}
