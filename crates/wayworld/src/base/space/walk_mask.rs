//! A node's exits in 64 bits.

use super::Direction;

/// Where the mask's second and third fields start: chunk changes, and sheet-change flags.
const CHUNK_CHANGES: usize = 12;
const SHEET_FLAGS: usize = 36;

/// The exits of a node, packed into 64 bits. Bits 0 to 11 say which directions have one. Bits 12 to
/// 35 hold two bits for each direction: 1 if its exit leads to the chunk above, and 2 if to the
/// chunk below. Bits 36 to 47 flag those that lead to another sheet. A sheet is the number of a
/// floor in its column, from the top down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WalkMask(u64);

impl WalkMask {
    pub(crate) const EMPTY: Self = Self(0);

    /// The mask as a number.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// A bit for each [direction](Direction::index) that has an exit.
    pub const fn directions(self) -> u16 {
        (self.0 & ((1 << CHUNK_CHANGES) - 1)) as u16
    }

    /// How many chunks up the exit in a direction leads, from -1 to 1, or `None` if there is none.
    pub fn exit(self, direction: Direction) -> Option<i32> {
        let change = (self.0 >> (CHUNK_CHANGES + 2 * direction.index())) as i32;
        (self.0 >> direction.index() & 1 == 1).then_some((change & 1) - (change >> 1 & 1))
    }

    /// Keeps only the exits whose bits are set in `directions`.
    pub(crate) fn only(self, directions: u16) -> Self {
        let bits_of = |i: usize| 1 << i | 3 << (CHUNK_CHANGES + 2 * i) | 1 << (SHEET_FLAGS + i);
        let kept = Direction::each(self.directions() & directions);
        Self(self.0 & kept.fold(0, |bits: u64, direction| bits | bits_of(direction.index())))
    }

    pub(crate) fn with_exit(self, direction: Direction, chunks_up: i32, new_sheet: bool) -> Self {
        let index = direction.index();
        let change = u64::from(chunks_up > 0) | u64::from(chunks_up < 0) << 1;
        let sheet = u64::from(new_sheet) << (SHEET_FLAGS + index);
        Self(self.0 | 1 << index | change << (CHUNK_CHANGES + 2 * index) | sheet)
    }
}
