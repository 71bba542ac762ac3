//! A node's exits in 64 bits.

use super::Direction;

/// The first bit of the levels, and of the flags for a change of sheet.
const LEVELS: usize = 12;
const SHEET_FLAGS: usize = 36;

/// Which chunk an exit leads to, vertically.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Level {
    /// A chunk at the same height.
    Same = 0,
    /// The chunk above.
    Up = 1,
    /// The chunk below.
    Down = 2,
}

/// The exits of a node. Bits 0 to 11 say which directions have one, bits 12 to 35 hold a
/// [`Level`] for each, and bits 36 to 47 flag those that lead to another sheet. A sheet
/// is the position of a floor in its column, counted from the top.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WalkMask(u64);

impl WalkMask {
    /// The mask as a number.
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// The directions that have an exit.
    pub fn directions(self) -> impl Iterator<Item = Direction> {
        Direction::each(self.0 as u16 & 0xfff)
    }

    /// Where the exit in a direction leads, or `None` if there is none.
    pub fn exit(self, direction: Direction) -> Option<Level> {
        let level = match self.0 >> (LEVELS + 2 * direction.index()) & 3 {
            0 => Level::Same,
            1 => Level::Up,
            _ => Level::Down,
        };
        (self.0 >> direction.index() & 1 == 1).then_some(level)
    }

    /// Whether the exit leads to another sheet, as one that passes under a bridge does.
    pub const fn changes_sheet(self, direction: Direction) -> bool {
        self.0 >> (SHEET_FLAGS + direction.index()) & 1 == 1
    }

    pub(crate) fn with_exit(self, direction: Direction, level: Level, changes_sheet: bool) -> Self {
        let index = direction.index();
        let level = (level as u64) << (LEVELS + 2 * index);
        Self(self.0 | 1 << index | level | u64::from(changes_sheet) << (SHEET_FLAGS + index))
    }
}
