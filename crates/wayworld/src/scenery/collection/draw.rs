//! Randomness as hashes of what a draw is for. Players' worlds depend on these exact values.

use crate::base::space::hash::{checksum, mix};

/// SplitMix64's increment, so that consecutive ids give its published sequence.
const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// What a draw decides. No two purposes share a value.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Child = 1,
    Variant = 2,
    Offset = 3,
    Rotation = 4,
    Scale = 5,
    Choice = 6,
    Piece = 7,
    Segment = 8,
    Mask = 9,
    Round = 10,
}

/// 64 random bits, from which more can be derived.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Draw(pub u64);

impl Draw {
    pub(crate) fn seed(seed: u64) -> Self {
        Self(mix(seed))
    }

    /// The draw of one point of this stream.
    #[inline]
    pub(crate) fn at(self, id: u64) -> Self {
        Self(mix(self.0.wrapping_add(id.wrapping_mul(GAMMA))))
    }

    #[inline]
    pub(crate) fn of(self, purpose: Purpose, number: u64) -> Self {
        Self(mix(self.0 ^ mix((purpose as u64) << 56 ^ number)))
    }

    pub(crate) fn named(self, name: &str) -> Self {
        Self(mix(self.0 ^ checksum(name.as_bytes())))
    }

    /// Between 0 and 1, and neither.
    #[inline]
    pub(crate) fn unit(self) -> f64 {
        ((self.0 >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// A number below `count`, and the bits that it has left unused.
    #[inline]
    pub(crate) fn below(self, count: u64) -> (u64, u64) {
        let wide = u128::from(self.0) * u128::from(count);
        ((wide >> 64) as u64, wide as u64)
    }
}
