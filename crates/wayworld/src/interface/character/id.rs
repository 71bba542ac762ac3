//! Handles to characters.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::space::Mark;
use crate::{Error, Result};

const INDEX_BITS: u32 = 20;
/// The most characters that can exist at once.
pub const MAX_CHARACTERS: usize = 1 << INDEX_BITS;

/// Names a character until it is despawned, and nothing after that.
///
/// It converts to and is stored as a number from 1 to 2⁵², which JavaScript holds exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub struct CharacterId(u64, pub(super) Mark);

impl CharacterId {
    /// Generations start at 1.
    pub(super) fn new(index: usize, generation: u32, mark: Mark) -> Self {
        Self(u64::from(generation) << INDEX_BITS | index as u64, mark)
    }

    pub(super) fn from_number(number: u64) -> Option<Self> {
        (1..=u32::MAX.into()).contains(&(number >> INDEX_BITS)).then_some(Self(number, Mark::NONE))
    }

    pub(super) fn index(self) -> usize {
        self.0 as usize % MAX_CHARACTERS
    }

    pub(super) fn generation(self) -> u32 {
        (self.0 >> INDEX_BITS) as u32
    }
}

impl From<CharacterId> for u64 {
    fn from(id: CharacterId) -> Self {
        id.0
    }
}

impl TryFrom<u64> for CharacterId {
    type Error = Error;

    fn try_from(number: u64) -> Result<Self> {
        Self::from_number(number)
            .ok_or_else(|| Error::invalid(format!("{number} is not the id of a character")))
    }
}

impl fmt::Display for CharacterId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "character {}", self.0)
    }
}
