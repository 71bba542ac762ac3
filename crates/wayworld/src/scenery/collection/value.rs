//! The values of properties and descriptors.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::check_numbers;
use crate::Result;

/// Values by name.
pub type Values = BTreeMap<String, Value>;

/// A typed value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A finite number.
    Float(f64),
    /// Text.
    Text(String),
    /// A vector, colour or rotation. Its length is part of its type.
    Vector(Vec<f64>),
}

impl Value {
    /// This value with the type of `other`, if it can have it. Only `Int` converts, to `Float`.
    pub(super) fn to_type_of(&self, other: &Self) -> Option<Self> {
        match (self, other) {
            (Self::Int(whole), Self::Float(_)) => Some(Self::Float(*whole as f64)),
            _ => (self.type_name() == other.type_name()).then(|| self.clone()),
        }
    }

    /// Names the type in a message.
    pub(super) fn type_name(&self) -> String {
        match self {
            Self::Bool(_) => "true or false".into(),
            Self::Int(_) => "a whole number".into(),
            Self::Float(_) => "a number".into(),
            Self::Text(_) => "text".into(),
            Self::Vector(numbers) => format!("a vector of {}", numbers.len()),
        }
    }

    pub(super) fn validate(&self, name: &str) -> Result<()> {
        let what = format!("`{name}`");
        match self {
            Self::Float(number) => check_numbers(&what, &[*number]),
            Self::Vector(numbers) => check_numbers(&what, numbers),
            _ => Ok(()),
        }
    }
}

macro_rules! value_from {
    ($($kind:ty => $variant:ident),*) => {$(
        impl From<$kind> for Value {
            fn from(value: $kind) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, i64 => Int, f64 => Float, &str => Text);

impl<const N: usize> From<[f64; N]> for Value {
    fn from(value: [f64; N]) -> Self {
        Self::Vector(value.into())
    }
}

/// How the game draws a mesh: in a batch of instances, or as an object of its own. Each way has
/// its own descriptor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum DescriptorKind {
    Instanced,
    Single,
}
