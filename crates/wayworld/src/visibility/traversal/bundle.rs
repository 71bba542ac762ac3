//! Bundles of rays.
//!
//! A ray is described by three numbers that stay the same along it, such as its slopes. A bundle is
//! a range of each. Coordinates are mirrored so that no ray has a negative direction on any axis.
//! Then a box lets through one range of each number, and a ray passes the box exactly when all
//! three of its numbers are in range. So clipping and merging bundles are a few SIMD minima and
//! maxima.

use std::array::from_fn;

/// Three numbers and one of padding, which the compiler keeps in one vector register.
pub(super) type Lanes = [f32; 4];

/// A box in an octant's mirrored coordinates, in voxels.
#[derive(Clone, Copy)]
pub(super) struct LaneBox {
    pub(super) min: Lanes,
    pub(super) max: Lanes,
}

#[inline(always)]
fn zip(a: Lanes, b: Lanes, each: impl Fn(f32, f32) -> f32) -> Lanes {
    [each(a[0], b[0]), each(a[1], b[1]), each(a[2], b[2]), each(a[3], b[3])]
}

#[inline(always)]
pub(super) fn add(a: Lanes, b: Lanes) -> Lanes {
    zip(a, b, |a, b| a + b)
}

#[inline(always)]
pub(super) fn mul(a: Lanes, b: Lanes) -> Lanes {
    zip(a, b, |a, b| a * b)
}

/// `f32::min` is slower, because it handles NaN.
#[inline(always)]
pub(super) fn lane_min(a: Lanes, b: Lanes) -> Lanes {
    zip(a, b, |a, b| if a < b { a } else { b })
}

#[inline(always)]
pub(super) fn lane_max(a: Lanes, b: Lanes) -> Lanes {
    zip(a, b, |a, b| if a > b { a } else { b })
}

#[inline(always)]
fn rotated([x, y, z, spare]: Lanes) -> Lanes {
    [y, z, x, spare]
}

#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub(super) struct RayBundle {
    low: Lanes,
    high: Lanes,
}

impl RayBundle {
    /// The only empty bundle that is safe to merge: any other would widen the result.
    pub(super) const NONE: Self = Self { low: [f32::MAX; 4], high: [f32::MIN; 4] };

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        let crossed: [bool; 4] = from_fn(|lane| self.high[lane] < self.low[lane]);
        crossed[0] | crossed[1] | crossed[2] | crossed[3]
    }

    /// This bundle if `is_kept`, and else [`NONE`](Self::NONE), without a branch.
    #[inline(always)]
    pub(super) fn kept_if(self, is_kept: bool) -> Self {
        static MASKS: [RayBundle; 2] = [RayBundle::NONE, Parallel::ALL];
        self.clipped(MASKS[usize::from(is_kept)])
    }

    #[inline(always)]
    pub(super) fn merged(self, other: Self) -> Self {
        Self { low: lane_min(self.low, other.low), high: lane_max(self.high, other.high) }
    }

    #[inline(always)]
    pub(super) fn clipped(self, other: Self) -> Self {
        Self { low: lane_max(self.low, other.low), high: lane_min(self.high, other.high) }
    }
}

/// The three numbers that describe the rays of one kind of camera.
pub(super) trait RayKind: Copy {
    const ALL: RayBundle;

    /// The rays that pass through a box.
    fn through(self, bounds: LaneBox) -> RayBundle;

    /// A coordinate that leaves its axis out of [`through`](Self::through).
    const NEUTRAL: f32;

    /// The rays through a box, from the results of `through` for its Y axis and for its other two.
    fn combine(a: RayBundle, b: RayBundle) -> RayBundle;
}

/// A perspective camera's rays, from the origin. Their numbers are the slopes x/y, y/z and z/x.
#[derive(Clone, Copy)]
pub(super) struct Diverging;

impl RayKind for Diverging {
    const ALL: RayBundle = RayBundle { low: [0.0; 4], high: [f32::MAX; 4] };
    const NEUTRAL: f32 = 1.0;

    #[inline(always)]
    fn combine(a: RayBundle, b: RayBundle) -> RayBundle {
        RayBundle { low: mul(a.low, b.low), high: mul(a.high, b.high) }
    }

    #[inline(always)]
    fn through(self, LaneBox { min, max }: LaneBox) -> RayBundle {
        // Only the part in front of the eye counts, and nothing is divided by zero.
        let min = lane_max(min, [1e-12; 4]);
        RayBundle {
            low: zip(min, rotated(max), |a, b| a / b),
            high: zip(max, rotated(min), |a, b| a / b),
        }
    }
}

/// An orthographic camera's rays. A ray's numbers are the cross product of any of its points with
/// the direction.
#[derive(Clone, Copy)]
pub(super) struct Parallel {
    pub(super) direction: Lanes,
}

impl RayKind for Parallel {
    const ALL: RayBundle = RayBundle { low: [f32::MIN; 4], high: [f32::MAX; 4] };
    const NEUTRAL: f32 = 0.0;

    #[inline(always)]
    fn combine(a: RayBundle, b: RayBundle) -> RayBundle {
        RayBundle { low: add(a.low, b.low), high: add(a.high, b.high) }
    }

    #[inline(always)]
    fn through(self, LaneBox { min, max }: LaneBox) -> RayBundle {
        let cross = |a, b| {
            zip(mul(a, rotated(self.direction)), mul(rotated(b), self.direction), |a, b| a - b)
        };
        RayBundle { low: cross(min, max), high: cross(max, min) }
    }
}
