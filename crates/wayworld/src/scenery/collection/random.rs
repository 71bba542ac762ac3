//! Random numbers that depend on what they are for, never on the order in which they are asked for.
//!
//! Each is a hash of the seed, a point's id and a purpose, mixed as in SplitMix64 (Steele, Lea and
//! Flood, 2014). Players' worlds depend on these exact values, so none may change.

use crate::base::space::hash::{checksum, mix};

/// SplitMix64's increment, so that consecutive ids give its published sequence.
const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// Keeps apart the random numbers that one point uses for different decisions.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Subcollection = 1,
    Variant = 2,
    Offset = 3,
    Rotation = 4,
    Scale = 5,
    RuleChoice = 6,
    Piece = 7,
    Segment = 8,
    Mask = 9,
    NoiseRound = 10,
}

/// 64 random bits, which also serve as the seed of further random values.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RandomBits(pub u64);

impl RandomBits {
    pub(crate) fn new(seed: u64) -> Self {
        Self(mix(seed))
    }

    #[inline]
    pub(crate) fn for_id(self, id: u64) -> Self {
        Self(mix(self.0.wrapping_add(id.wrapping_mul(GAMMA))))
    }

    /// `number` tells apart several uses for one purpose, such as the three axes of an offset.
    #[inline]
    pub(crate) fn for_purpose(self, purpose: Purpose, number: u64) -> Self {
        Self(mix(self.0 ^ mix((purpose as u64) << 56 ^ number)))
    }

    pub(crate) fn for_name(self, name: &str) -> Self {
        Self(mix(self.0 ^ checksum(name.as_bytes())))
    }

    /// A number strictly between 0 and 1.
    #[inline]
    pub(crate) fn fraction(self) -> f64 {
        ((self.0 >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    /// A whole number below `count`.
    #[inline]
    pub(crate) fn below(self, count: u64) -> u64 {
        ((u128::from(self.0) * u128::from(count)) >> 64) as u64
    }
}
