//! The ids of instances. An id says where its instance came from, so none has to be stored.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::space::hash::{checksum, mix};
use crate::{Error, Result};

const COORDINATE_BITS: u32 = 36;
const DETAIL_BITS: u32 = 24;
/// Makes coordinates positive, so that ids sort as they do.
const BIAS: i64 = 1 << (COORDINATE_BITS - 1);

/// Identifies an instance. It is made from the layer's name, the point, and the floor counted from
/// the top. So it survives unloading, saving, other layers and entries, and digging or building
/// under the instance. Renaming the layer or changing its spacing gives new points and ids.
///
/// It is written as 32 hexadecimal digits, in files too.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceId(
    /// The high and low halves of 128 bits; a `u128` would pad each instance to 16-byte alignment.
    /// From the top: the layer's tag, two coordinates such as a cell of blue noise, and a detail
    /// that tells apart the instances with those coordinates.
    [u64; 2],
);

impl InstanceId {
    /// The tag of instances that the game has added, which belong to no layer.
    pub(crate) const ADDED: u32 = 0;

    /// A hash of a layer's name.
    pub(super) fn tag_of(layer: &str) -> u32 {
        ((checksum(layer.as_bytes()) >> 32) as u32).max(1)
    }

    pub(crate) fn new(tag: u32, coordinates: [i64; 2], detail: u32) -> Self {
        let [x, z] = coordinates.map(|v| (v + BIAS) as u128);
        let place = (u128::from(tag) << COORDINATE_BITS | z) << COORDINATE_BITS | x;
        Self::from_bits(place << DETAIL_BITS | u128::from(detail % (1 << DETAIL_BITS)))
    }

    /// The id that has these bits.
    pub const fn from_bits(bits: u128) -> Self {
        Self([(bits >> 64) as u64, bits as u64])
    }

    /// The id as a number.
    pub const fn to_bits(self) -> u128 {
        (self.0[0] as u128) << 64 | self.0[1] as u128
    }

    /// A 64-bit hash of the id, for a [`Point`](crate::collection::Point) or for
    /// [`Picked::sockets`](crate::collection::Picked::sockets).
    pub const fn point_id(self) -> u64 {
        mix(mix(self.0[0]) ^ self.0[1])
    }

    pub(crate) fn tag(self) -> u32 {
        (self.0[0] >> 32) as u32
    }

    pub(super) fn with_tag(self, tag: u32) -> Self {
        Self([u64::from(tag) << 32 | u64::from(self.0[0] as u32), self.0[1]])
    }

    pub(crate) fn coordinates(self) -> [i64; 2] {
        let field = |shift: u32| (self.to_bits() >> shift) as i64 & ((1 << COORDINATE_BITS) - 1);
        [DETAIL_BITS, DETAIL_BITS + COORDINATE_BITS].map(|shift| field(shift) - BIAS)
    }

    pub(super) fn detail(self) -> u32 {
        self.0[1] as u32 % (1 << DETAIL_BITS)
    }
}

impl fmt::Display for InstanceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.to_bits())
    }
}

impl fmt::Debug for InstanceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "InstanceId({self})")
    }
}

impl FromStr for InstanceId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let is_all_digits = text.len() == 32 && !text.starts_with('+');
        let bits = u128::from_str_radix(text, 16).ok().filter(|_| is_all_digits);
        bits.map(Self::from_bits)
            .ok_or_else(|| Error::invalid("an instance's id is 32 hexadecimal digits"))
    }
}

impl Serialize for InstanceId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for InstanceId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
