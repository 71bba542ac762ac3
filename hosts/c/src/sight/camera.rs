//! Cameras.

use wayworld::visibility::{Camera, DepthRange, Occlusion};

use crate::boundary::*;
use crate::space::WwVector;

/// Which of a camera's fields say what it sees.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwCameraKind {
    /// The eye, target, up, field of view and aspect.
    Perspective,
    /// The eye, target, up, height and aspect.
    Orthographic,
    /// The eye alone: it sees every way.
    AllRound,
    /// The matrix and its depth range.
    Matrix,
}

/// The depths that a projection gives to its near and far planes.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwDepthRange {
    /// As in Direct3D, Metal, Vulkan and WebGPU.
    ZeroToOne,
    /// As in OpenGL and WebGL.
    MinusOneToOne,
    /// Reversed depth.
    OneToZero,
}

/// How hard a camera looks for chunks that are hidden. No choice leaves holes.
#[repr(C)]
#[derive(Clone, Copy)]
#[allow(dead_code, reason = "callers make these")]
pub enum WwOcclusion {
    /// It drops those behind the voxels that loom large, too.
    Coarse,
    /// It drops those behind smaller ones as well.
    Fine,
    /// It drops only those that sight can't reach through the openings of chunks.
    Off,
}
codes!(WwCameraKind::Matrix, WwDepthRange::OneToZero, WwOcclusion::Off);

/// Where sight starts, which way it goes and how far.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct WwCamera {
    pub size: u32,
    /// Perspective by default.
    pub kind: MaybeUninit<WwCameraKind>,
    /// Where it is.
    pub eye: WwVector,
    /// A point that it looks at.
    pub target: WwVector,
    /// +Y by default.
    pub up: WwVector,
    /// Vertical: 70 by default.
    pub fov_degrees: f64,
    /// Of an orthographic picture, in world units.
    pub height: f64,
    /// Width over height: 16:9 by default.
    pub aspect: f64,
    /// The view-projection, column by column.
    pub matrix: [f64; 16],
    /// That of the matrix.
    pub depth: MaybeUninit<WwDepthRange>,
    /// How many chunks far it sees: from 1 to 128, and 8 by default.
    pub radius_chunks: u32,
    /// The world position that its own coordinates are measured from.
    pub origin: WwVector,
    /// Where the radius is measured from, with `has_focus`.
    pub focus: WwVector,
    /// Whether it watches `focus` from afar.
    pub has_focus: bool,
    /// The way that the sun or moon shines, for shadow casters. With all zeros there is no light.
    pub light: WwVector,
    /// Coarse by default.
    pub occlusion: MaybeUninit<WwOcclusion>,
}

impl Default for WwCamera {
    fn default() -> Self {
        let zero = WwVector::default();
        Self {
            size: size_of::<Self>() as u32,
            kind: MaybeUninit::new(WwCameraKind::Perspective),
            eye: zero,
            target: zero,
            up: [0.0, 1.0, 0.0].into(),
            fov_degrees: 70.0,
            height: 0.0,
            aspect: 16.0 / 9.0,
            matrix: [0.0; 16],
            depth: MaybeUninit::new(WwDepthRange::ZeroToOne),
            radius_chunks: Camera::DEFAULT_RADIUS,
            origin: zero,
            focus: zero,
            has_focus: false,
            light: zero,
            occlusion: MaybeUninit::new(WwOcclusion::Coarse),
        }
    }
}

/// Gives a `WwCamera` of `size` bytes its defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ww_camera_init(defaults: *mut WwCamera, size: usize) {
    init(defaults, size);
}

pub(super) fn camera_of(raw: WwCamera) -> Result<Camera> {
    let (eye, target) = (raw.eye.into(), raw.target.into());
    let depth = match code(raw.depth)? {
        WwDepthRange::ZeroToOne => DepthRange::ZeroToOne,
        WwDepthRange::MinusOneToOne => DepthRange::MinusOneToOne,
        WwDepthRange::OneToZero => DepthRange::OneToZero,
    };
    let camera = match code(raw.kind)? {
        WwCameraKind::Perspective => Camera::perspective(eye, target, raw.fov_degrees, raw.aspect),
        WwCameraKind::Orthographic => Camera::orthographic(eye, target, raw.height, raw.aspect),
        WwCameraKind::AllRound => Camera::all_round(eye),
        WwCameraKind::Matrix => Camera::from_matrix(raw.matrix, depth),
    };
    let camera =
        camera.with_up(raw.up.into()).with_radius(raw.radius_chunks).with_origin(raw.origin.into());
    let occlusion = match code(raw.occlusion)? {
        WwOcclusion::Coarse => Occlusion::Coarse,
        WwOcclusion::Fine => Occlusion::Fine,
        WwOcclusion::Off => Occlusion::Off,
    };
    Ok(camera
        .with_occlusion(occlusion)
        .when(raw.has_focus, |camera| camera.with_focus(raw.focus.into()))
        .unless_zero(raw.light.into(), Camera::with_light))
}
