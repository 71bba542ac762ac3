//! The packed id of a loaded node.

/// A loaded node in 64 bits: its region's slot, its chunk's Morton code, its cell in the chunk,
/// its sheet (which of the column's floors it is), its body and a generation.
///
/// An id goes stale when its region unloads or a bake changes its chunk, and is then refused.
/// Keep a [`Place`](super::Place) to name a node for longer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u64);

/// Where one part of an id lies among its bits.
#[derive(Clone, Copy)]
struct BitField {
    shift: u32,
    width: u32,
}

const CELL: BitField = BitField { shift: 0, width: 8 };
const SHEET: BitField = BitField { shift: 8, width: 8 };
const MORTON: BitField = BitField { shift: 16, width: 12 };
const BODY: BitField = BitField { shift: 28, width: 3 };
const SLOT: BitField = BitField { shift: 31, width: 14 };
const GENERATION: BitField = BitField { shift: 45, width: 19 };

impl NodeId {
    /// How many regions can be in memory at once.
    pub(crate) const SLOTS: usize = 1 << SLOT.width;

    /// The id as a number, for hosts in other languages.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that [`to_bits`](Self::to_bits) gave. It is checked when used.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    pub(crate) fn new(slot: usize, morton: u16, cell: u8, sheet: u8) -> Self {
        Self(0)
            .with(SLOT, slot as u64)
            .with(MORTON, morton.into())
            .with(CELL, cell.into())
            .with(SHEET, sheet.into())
    }

    /// Sets the body and the generation, of which only the low bits are kept.
    pub(crate) fn stamped(self, body: usize, generation: u32) -> Self {
        self.with(BODY, body as u64).with(GENERATION, generation.into())
    }

    pub(crate) fn slot(self) -> usize {
        self.field(SLOT) as usize
    }

    pub(crate) fn morton(self) -> u16 {
        self.field(MORTON) as u16
    }

    pub(crate) fn cell(self) -> u8 {
        self.field(CELL) as u8
    }

    pub(crate) fn sheet(self) -> u8 {
        self.field(SHEET) as u8
    }

    pub(crate) fn body(self) -> usize {
        self.field(BODY) as usize
    }

    fn with(self, BitField { shift, width }: BitField, value: u64) -> Self {
        let mask = ((1 << width) - 1) << shift;
        Self(self.0 & !mask | value << shift & mask)
    }

    fn field(self, BitField { shift, width }: BitField) -> u64 {
        self.0 >> shift & ((1 << width) - 1)
    }
}
