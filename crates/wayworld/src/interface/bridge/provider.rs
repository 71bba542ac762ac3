//! One system's share of a schema: a namespace and its slots.

use std::ops::Range;

use super::SlotType;
use crate::{Error, Result};

/// How many ids a block has.
pub const BLOCK_SLOTS: u32 = 256;
/// The first id for games. Later releases add slots only below it.
pub const FIRST_GAME_SLOT: u32 = 1024;
/// The largest id.
pub(super) const MAX_SLOT_ID: u32 = u16::MAX as u32;

/// The slots of one namespace, in blocks of ids that no other provider may use.
///
/// [`Schema::build`](super::Schema::build) checks it.
#[derive(Clone, Debug)]
pub struct Provider {
    pub(super) namespace: String,
    first_id: u32,
    blocks: u32,
    pub(super) slots: Vec<DeclaredSlot>,
}

#[derive(Clone, Debug)]
pub(super) struct DeclaredSlot {
    pub id: u32,
    pub name: String,
    pub slot_type: SlotType,
}

impl Provider {
    /// Claims the block that starts at `first_id`, a multiple of [`BLOCK_SLOTS`].
    pub fn new(namespace: impl Into<String>, first_id: u32) -> Self {
        Self { namespace: namespace.into(), first_id, blocks: 1, slots: Vec::new() }
    }

    /// Sets how many blocks in a row it claims; 1 by default.
    #[must_use]
    pub fn with_blocks(self, blocks: u32) -> Self {
        Self { blocks, ..self }
    }

    /// Adds the slot `namespace.name`. A name is made of ASCII letters, digits and `_`.
    #[must_use]
    pub fn with_slot(mut self, id: u32, name: impl Into<String>, slot_type: SlotType) -> Self {
        self.slots.push(DeclaredSlot { id, name: name.into(), slot_type });
        self
    }

    /// The ids of its blocks.
    pub(super) fn ids(&self) -> Result<Range<u32>> {
        let Self { namespace, first_id, blocks, .. } = self;
        let end = u64::from(*first_id) + u64::from(*blocks) * u64::from(BLOCK_SLOTS);
        if !first_id.is_multiple_of(BLOCK_SLOTS) {
            let cause = format!("its first id, {first_id}, is not a multiple of {BLOCK_SLOTS}");
            return Err(Error::invalid(cause).within(namespace));
        }
        if end > u64::from(MAX_SLOT_ID) + 1 {
            let cause = format!("its blocks go past the largest id, {MAX_SLOT_ID}");
            return Err(Error::limit(cause).within(namespace));
        }
        Ok(*first_id..end as u32)
    }
}
