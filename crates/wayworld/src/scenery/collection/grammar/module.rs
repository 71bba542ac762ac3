//! The part of an entry that lets rules lay it along a line.

use serde::{Deserialize, Serialize};

use crate::base::setters::setters;
use crate::scenery::collection::{Bounds, check_numbers};
use crate::{Error, Result};

const MIN_LENGTH: f64 = 1e-6;

/// Where a module's length comes from.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ModuleSize {
    /// The size of the asset's bounds along X.
    X,
    /// The size along Y. The asset is turned so that its Y axis lies along the line.
    Y,
    /// The size along Z. The asset is turned so that its Z axis lies along the line.
    Z,
    /// The shortest side of the bounds.
    Min,
    /// The longest side of the bounds.
    Max,
    /// The mean of the three sides.
    Average,
    /// A length in world units.
    Length(f64),
}

/// Makes an entry a building block, such as a fence post, that a [`Rule`](super::Rule) can lay.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Module {
    pub(super) symbol: String,
    pub(super) size: ModuleSize,
    pub(super) flexible: bool,
    pub(super) color: [u8; 3],
}

impl Module {
    /// A fixed module as long as its bounds along X. Entries that share a symbol are chosen
    /// among by weight.
    pub fn new(symbol: impl Into<String>) -> Self {
        Self { symbol: symbol.into(), size: ModuleSize::X, flexible: false, color: [255; 3] }
    }

    setters! {
        /// Sets where the length comes from.
        with_size(size: ModuleSize);
        /// Lets the module stretch to take up the length that is left over.
        with_flexible(flexible: bool);
        /// Sets the colour that tools draw the module in.
        with_color(color: [u8; 3]);
    }

    pub(in crate::scenery::collection) fn validate(&self) -> Result<()> {
        if self.symbol.is_empty() || !self.symbol.chars().all(is_symbol_char) {
            let cause = format!("symbol {:?} is not letters, digits, _ and -", self.symbol);
            return Err(Error::invalid(cause));
        }
        let ModuleSize::Length(length) = self.size else { return Ok(()) };
        check_numbers("the module's length", &[length])
    }

    pub(super) fn length(&self, bounds: Option<Bounds>) -> Result<f64> {
        let length = match (self.size, bounds.map(|bounds| bounds.size())) {
            (ModuleSize::Length(length), _) => length,
            (_, None) => return Err(Error::invalid("a module needs bounds or a length")),
            (ModuleSize::X, Some([x, _, _])) => x,
            (ModuleSize::Y, Some([_, y, _])) => y,
            (ModuleSize::Z, Some([_, _, z])) => z,
            (ModuleSize::Min, Some([x, y, z])) => x.min(y).min(z),
            (ModuleSize::Max, Some([x, y, z])) => x.max(y).max(z),
            (ModuleSize::Average, Some([x, y, z])) => (x + y + z) / 3.0,
        };
        if length < MIN_LENGTH {
            return Err(Error::invalid(format!("the module's length is {length}, not above 0")));
        }
        Ok(length)
    }
}

pub(super) fn is_symbol_char(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}
