//! What a slot can hold.

use std::{array, fmt};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Error, Result};

/// A value of any type, as the bridge stores it. All zeros means false, 0 or empty.
pub(super) type Words = [u64; 4];
/// The words after the first, which only vectors and texts use. They are stored apart, so that
/// other slots take less of the cache.
pub(super) type Tail = [u64; 3];

/// The type of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SlotType {
    /// `bool`.
    Bool = 0,
    /// `i64`.
    Int = 1,
    /// A finite `f64`.
    Float = 2,
    /// A finite `[f64; 3]`.
    Vector = 3,
    /// [`Text`].
    Text = 4,
}

impl SlotType {
    #[inline]
    pub(super) fn has_tail(self) -> bool {
        matches!(self, Self::Vector | Self::Text)
    }
}

impl fmt::Display for SlotType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["bool", "int", "float", "vector", "text"][*self as usize])
    }
}

/// The value of a slot of any type, or the payload of a command.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Value {
    /// Yes or no.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A number.
    Float(f64),
    /// A position or direction.
    Vector([f64; 3]),
    /// A short text.
    Text(Text),
}

impl Value {
    /// The type of slot that holds such a value.
    #[inline]
    pub fn slot_type(&self) -> SlotType {
        match self {
            Self::Bool(_) => SlotType::Bool,
            Self::Int(_) => SlotType::Int,
            Self::Float(_) => SlotType::Float,
            Self::Vector(_) => SlotType::Vector,
            Self::Text(_) => SlotType::Text,
        }
    }

    #[inline]
    pub(super) fn floats(&self) -> &[f64] {
        match self {
            Self::Float(number) => std::slice::from_ref(number),
            Self::Vector(numbers) => numbers,
            _ => &[],
        }
    }

    #[inline]
    pub(super) fn words(self) -> Words {
        match self {
            Self::Bool(value) => [value.into(), 0, 0, 0],
            Self::Int(value) => [value as u64, 0, 0, 0],
            Self::Float(value) => [value.to_bits(), 0, 0, 0],
            Self::Vector([x, y, z]) => [x.to_bits(), y.to_bits(), z.to_bits(), 0],
            Self::Text(text) => array::from_fn(|at| u64::from_le_bytes(text.0.as_chunks().0[at])),
        }
    }

    pub(super) fn from_words(slot_type: SlotType, words: Words) -> Self {
        match slot_type {
            SlotType::Bool => Self::Bool(FromWords::from_words(words)),
            SlotType::Int => Self::Int(FromWords::from_words(words)),
            SlotType::Float => Self::Float(FromWords::from_words(words)),
            SlotType::Vector => Self::Vector(FromWords::from_words(words)),
            SlotType::Text => Self::Text(FromWords::from_words(words)),
        }
    }
}

/// A Rust type that a slot can hold: `bool`, `i64`, `f64`, `[f64; 3]` or [`Text`].
#[expect(private_bounds, reason = "the private bound seals the trait")]
pub trait SlotValue: Copy + Into<Value> + FromWords {}

pub(super) trait FromWords {
    /// The type of the slots that hold this Rust type.
    const TYPE: SlotType;

    fn from_words(words: Words) -> Self;
}

macro_rules! slot_value {
    ($rust:ty, $variant:ident, |$words:ident| $read:expr) => {
        impl SlotValue for $rust {}

        impl FromWords for $rust {
            const TYPE: SlotType = SlotType::$variant;

            #[inline]
            fn from_words($words: Words) -> Self {
                $read
            }
        }

        impl From<$rust> for Value {
            #[inline]
            fn from(value: $rust) -> Self {
                Self::$variant(value)
            }
        }
    };
}

slot_value!(bool, Bool, |words| words[0] != 0);
slot_value!(i64, Int, |words| words[0] as i64);
slot_value!(f64, Float, |words| f64::from_bits(words[0]));
slot_value!([f64; 3], Vector, |words| array::from_fn(|axis| f64::from_bits(words[axis])));
slot_value!(Text, Text, |words| Text(array::from_fn(|at| words[at / 8].to_le_bytes()[at % 8])));

/// Up to 31 bytes of UTF-8, held without an allocation.
#[derive(Clone, Copy, PartialEq)]
pub struct Text([u8; 32]);

impl Text {
    /// The longest text. The last byte of the array holds the length.
    const MAX_BYTES: usize = 31;

    /// The whole of `text`, or an error if it is too long.
    pub fn new(text: &str) -> Result<Self> {
        if text.len() > Self::MAX_BYTES {
            let (length, most) = (text.len(), Self::MAX_BYTES);
            return Err(Error::limit(format!("a text of {length} bytes is longer than {most}")));
        }
        Ok(Self::truncated(text))
    }

    /// As many whole characters of `text` as fit.
    pub fn truncated(text: &str) -> Self {
        let length = text.floor_char_boundary(Self::MAX_BYTES);
        let mut bytes = [0; 32];
        bytes[..length].copy_from_slice(&text.as_bytes()[..length]);
        bytes[Self::MAX_BYTES] = length as u8;
        Self(bytes)
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        let length = self.0[Self::MAX_BYTES].into();
        str::from_utf8(&self.0[..length]).expect("a text is copied from whole characters")
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self.as_str(), f)
    }
}
