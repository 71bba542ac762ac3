//! Handles to characters.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::arena::Handle;
use crate::base::space::Mark;
use crate::{Error, Result};

const INDEX_BITS: u32 = 20;
/// The most characters that can exist at once.
const MAX_CHARACTERS: usize = 1 << INDEX_BITS;

/// Names a character until it is despawned, and nothing after that.
///
/// It converts to and is stored as a number from 1 to 2⁵², which JavaScript holds exactly.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub struct CharacterId {
    /// The generation, counted from 1, in the bits above the index.
    number: u64,
    pub(super) mark: Mark,
}

impl CharacterId {
    /// An arena counts generations from 0. Ids count them from 1, so that no id is 0.
    pub(super) fn new(handle: Handle, mark: Mark) -> Self {
        let generation = u64::from(handle.generation) + 1;
        Self { number: generation << INDEX_BITS | u64::from(handle.index), mark }
    }

    pub(super) fn from_number(number: u64) -> Option<Self> {
        let is_valid = (1..=u32::MAX.into()).contains(&(number >> INDEX_BITS));
        is_valid.then_some(Self { number, mark: Mark::NONE })
    }

    pub(super) fn handle(self) -> Handle {
        let index = self.number as u32 % MAX_CHARACTERS as u32;
        Handle { index, generation: self.generation() - 1, mark: Mark::NONE }
    }

    pub(super) fn generation(self) -> u32 {
        (self.number >> INDEX_BITS) as u32
    }
}

impl From<CharacterId> for u64 {
    fn from(id: CharacterId) -> Self {
        id.number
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
        write!(f, "character {}", self.number)
    }
}

pub(super) fn check_count(entries: usize) -> Result<()> {
    if entries > MAX_CHARACTERS {
        return Err(Error::limit(format!("there may be at most {MAX_CHARACTERS} characters")));
    }
    Ok(())
}
