//! Bundles of rays, as ranges of three numbers that stay the same along a ray.
//!
//! Coordinates are mirrored so that every ray goes up every axis. A box lets through a range of
//! each number, and a ray passes the box exactly when all three of its numbers are in range.

use std::array::from_fn;

/// Three numbers and a spare, which the compiler keeps in one vector register.
pub(super) type Lanes = [f32; 4];

#[inline(always)]
pub(super) fn zip(a: Lanes, b: Lanes, each: impl Fn(f32, f32) -> f32) -> Lanes {
    [each(a[0], b[0]), each(a[1], b[1]), each(a[2], b[2]), each(a[3], b[3])]
}

/// `f32::min` is slower, since it looks out for NaN.
#[inline(always)]
pub(super) fn least(a: Lanes, b: Lanes) -> Lanes {
    zip(a, b, |a, b| if a < b { a } else { b })
}

#[inline(always)]
pub(super) fn greatest(a: Lanes, b: Lanes) -> Lanes {
    zip(a, b, |a, b| if a > b { a } else { b })
}

#[inline(always)]
fn turned([x, y, z, spare]: Lanes) -> Lanes {
    [y, z, x, spare]
}

#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub(super) struct Bundle {
    low: Lanes,
    high: Lanes,
}

impl Bundle {
    /// No ray. Other empty bundles would widen what they are merged with.
    pub(super) const NONE: Self = Self { low: [f32::MAX; 4], high: [f32::MIN; 4] };

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        let crossed: [bool; 4] = from_fn(|lane| self.high[lane] < self.low[lane]);
        crossed[0] | crossed[1] | crossed[2] | crossed[3]
    }

    /// Itself if `is_kept`, else no ray, without a branch.
    #[inline(always)]
    pub(super) fn kept_if(self, is_kept: bool) -> Self {
        static SIEVES: [Bundle; 2] = [Bundle::NONE, Parallel::ALL];
        self.clipped(SIEVES[usize::from(is_kept)])
    }

    #[inline(always)]
    pub(super) fn merged(self, other: Self) -> Self {
        Self { low: least(self.low, other.low), high: greatest(self.high, other.high) }
    }

    #[inline(always)]
    pub(super) fn clipped(self, other: Self) -> Self {
        Self { low: greatest(self.low, other.low), high: least(self.high, other.high) }
    }
}

/// How a camera's rays are told apart.
pub(super) trait Rays: Copy {
    const ALL: Bundle;

    /// The rays that pass the box between two corners.
    fn through(self, min: Lanes, max: Lanes) -> Bundle;

    /// A coordinate that leaves its axis out of [`through`](Self::through).
    const NEUTRAL: f32;

    /// The rays through a box, from the results for its height alone and for the rest.
    fn join(a: Bundle, b: Bundle) -> Bundle;
}

/// Rays from the origin. Their numbers are x/y, y/z and z/x.
#[derive(Clone, Copy)]
pub(super) struct Diverging;

impl Rays for Diverging {
    const ALL: Bundle = Bundle { low: [0.0; 4], high: [f32::MAX; 4] };
    const NEUTRAL: f32 = 1.0;

    #[inline(always)]
    fn join(a: Bundle, b: Bundle) -> Bundle {
        Bundle { low: zip(a.low, b.low, |a, b| a * b), high: zip(a.high, b.high, |a, b| a * b) }
    }

    #[inline(always)]
    fn through(self, min: Lanes, max: Lanes) -> Bundle {
        // Only the part in front of the eye counts, and nothing is divided by zero.
        let min = greatest(min, [1e-12; 4]);
        Bundle {
            low: zip(min, turned(max), |a, b| a / b),
            high: zip(max, turned(min), |a, b| a / b),
        }
    }
}

/// Rays that all go one way. Their numbers are the cross product of a point with that way.
#[derive(Clone, Copy)]
pub(super) struct Parallel(pub(super) Lanes);

impl Rays for Parallel {
    const ALL: Bundle = Bundle { low: [f32::MIN; 4], high: [f32::MAX; 4] };
    const NEUTRAL: f32 = 0.0;

    #[inline(always)]
    fn join(a: Bundle, b: Bundle) -> Bundle {
        Bundle { low: zip(a.low, b.low, |a, b| a + b), high: zip(a.high, b.high, |a, b| a + b) }
    }

    #[inline(always)]
    fn through(self, min: Lanes, max: Lanes) -> Bundle {
        let times = |a, b| zip(a, b, |a, b| a * b);
        let cross = |a, b| zip(times(a, turned(self.0)), times(turned(b), self.0), |a, b| a - b);
        Bundle { low: cross(min, max), high: cross(max, min) }
    }
}
