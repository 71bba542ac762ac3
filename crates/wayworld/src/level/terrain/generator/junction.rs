//! Where roads meet. The world is cut into squares, and each has one junction near its middle.

use super::noise::{Choice, Choices, length, ramp, split};

/// The side of a square, in columns.
const SQUARE: f64 = 256.0;
/// How far a junction strays from the middle of its square.
const JITTER: f64 = 68.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Junction {
    pub(super) square: [i32; 2],
    pub(super) at: [f64; 2],
}

impl Junction {
    /// The junction of the square that holds a point.
    #[inline]
    pub(super) fn near(choices: Choices, at: [f64; 2]) -> Self {
        Self::of(choices, at.map(|v| split(v / SQUARE).0 as i32))
    }

    #[inline]
    pub(super) fn of(choices: Choices, square: [i32; 2]) -> Self {
        let hash = choices.hash(Choice::Junction, square);
        let stray = |axis: usize| (f64::from((hash >> (8 * axis)) as u8) / 127.5 - 1.0) * JITTER;
        Self { square, at: [0, 1].map(|i| (f64::from(square[i]) + 0.5) * SQUARE + stray(i)) }
    }

    #[inline]
    pub(super) fn distance(&self, to: [f64; 2]) -> f32 {
        length([0, 1].map(|axis| (to[axis] - self.at[axis]) as f32))
    }

    /// From 1 near the junction, where hills give way to its village, to 0 at its square's edge.
    pub(super) fn levelling(&self, at: [f64; 2]) -> f32 {
        let inset =
            |i: usize| SQUARE / 2.0 - (at[i] - (f64::from(self.square[i]) + 0.5) * SQUARE).abs();
        ramp(112.0, 62.0, self.distance(at)) * ramp(0.0, 44.0, inset(0).min(inset(1)) as f32)
    }
}
