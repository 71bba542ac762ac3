//! Packs a stack into a stream of bits, and unpacks it. The bits live only in memory.
//!
//! - Each top floor's height is stored as its difference from the plane through three neighbours,
//!   so a slope costs no more than its rounding.
//! - All else about a node is its *traits*. Slots are stored as runs of equal traits, and each
//!   distinct set of traits is spelled out once.
//! - A wall comes in short pieces, so each end is stored as its difference from the best of a few
//!   guesses that the pieces before it give.
//! - Numbers are exponential Golomb codes: 1 bit for 0, 3 bits for 1 and 2, and so on.
//!
//! Rolling ground comes to about three bits a node. Equal stacks give equal bytes. Flags and counts
//! are not stored.

use super::baked_link::BakedLink;
use super::room::{Room, Wall};
use super::stack::{CELLS, Sheets, Slot, Stack, StairTop};
use crate::level::terrain::TerrainKind;

const ROW: usize = 16;
/// How many of the preceding wall pieces are used to predict the next one.
const WALLS_GUESSED_FROM: usize = 8;
const PEEKED_BITS: u32 = 57;
const ROOM_BITS: u32 = Room::ALL.0.count_ones();

/// A node without its position.
#[derive(Clone, Copy, PartialEq)]
struct Traits {
    bits: u16,
    kind: TerrainKind,
    sheet_row: u16,
    room: Room,
}

impl Traits {
    fn of(stack: &Stack, at: usize) -> Self {
        let (Slot { bits, kind, .. }, room) = (stack.slots[at], stack.room(at as u16));
        Self { bits, kind, sheet_row: stack.sheet_rows.get(at).copied().unwrap_or(0), room }
    }

    fn write(self, out: &mut BitWriter) {
        out.bits(self.bits.into(), u16::BITS);
        out.unsigned(self.kind.0.into());
        out.unsigned(self.sheet_row.into());
        out.bits((self.room != Room::ALL).into(), 1);
        if self.room != Room::ALL {
            out.bits(self.room.0.into(), ROOM_BITS);
        }
    }

    fn read(input: &mut BitReader<'_>) -> Self {
        let (bits, kind) = (input.bits(u16::BITS) as u16, TerrainKind(input.unsigned() as u8));
        let sheet_row = input.unsigned() as u16;
        let room = if input.bits(1) == 1 { Room(input.bits(ROOM_BITS) as u32) } else { Room::ALL };
        Self { bits, kind, sheet_row, room }
    }
}

pub(super) fn pack(stack: &Stack) -> Vec<u8> {
    let (mut out, slots) = (BitWriter::default(), &*stack.slots);
    for count in [slots.len() - CELLS, stack.sheets.len(), stack.rooms.len(), stack.walls.len()] {
        out.unsigned(count as u32);
    }
    stack.sheets.as_flattened().iter().for_each(|&sheet| out.unsigned(sheet.into()));

    let (mut known, mut start) = (Vec::new(), 0);
    while start < slots.len() {
        let traits = Traits::of(stack, start);
        let run = (start..slots.len()).take_while(|&at| Traits::of(stack, at) == traits).count();
        out.unsigned(run as u32 - 1);
        let position = known.iter().position(|&other| other == traits);
        out.unsigned(position.map_or(0, |position| position as u32 + 1));
        if position.is_none() {
            traits.write(&mut out);
            known.push(traits);
        }
        start += run;
    }

    let mut heights = [0; CELLS];
    for (cell, slot) in slots[..CELLS].iter().enumerate() {
        heights[cell] = predicted(&heights, cell);
        if slot.is_present() {
            out.signed(slot.floor, std::mem::replace(&mut heights[cell], slot.floor));
        }
    }
    let (mut cell, mut floor) = (0, heights[0]);
    for slot in &slots[CELLS..] {
        out.unsigned((slot.cell - std::mem::replace(&mut cell, slot.cell)).into());
        out.signed(slot.floor, std::mem::replace(&mut floor, slot.floor));
    }
    for (at, wall) in stack.walls.iter().enumerate() {
        out.signed(wall.floor, std::mem::replace(&mut floor, wall.floor));
        let [from, to] = wall.ends.map(|end| end.map(i32::from));
        for (end, start) in [(from, None), (to, Some(from))] {
            let miss = |guess: [i32; 2]| guess[0].abs_diff(end[0]) + guess[1].abs_diff(end[1]);
            let guesses = (0..).map_while(|it| Some((it, guess(&stack.walls[..at], start, it)?)));
            let (choice, guess) = guesses.min_by_key(|&(_, guess)| miss(guess)).unwrap_or_default();
            out.unsigned(choice);
            (0..2).for_each(|axis| out.signed(end[axis], guess[axis]));
        }
    }
    out.unsigned(stack.links.len() as u32);
    stack.links.iter().flat_map(|link| link.to_numbers()).for_each(|value| out.signed(value, 0));
    out.unsigned(stack.stairs.len() as u32);
    stack.stairs.iter().flat_map(|top| top.to_numbers()).for_each(|value| out.signed(value, 0));
    out.finish()
}

/// `bytes` must start with what [`pack`] gave.
pub(super) fn unpack(bytes: &[u8]) -> Stack {
    let mut input = BitReader { bytes, position: 0 };
    let [lower_count, sheet_count, room_count, wall_count] =
        [(); 4].map(|()| input.unsigned() as usize);
    let row = |_| Sheets::default().map(|_| input.unsigned() as u8);
    let sheets: Box<[Sheets]> = (0..sheet_count).map(row).collect();

    let count = CELLS + lower_count;
    let (mut slots, mut known) = (Vec::with_capacity(count), Vec::new());
    let mut sheet_rows = vec![0; if sheets.is_empty() { 0 } else { count }];
    let mut rooms = vec![Room::ALL; room_count];
    while slots.len() < count {
        let run = slots.len()..slots.len() + input.unsigned() as usize + 1;
        let position = (input.unsigned() as usize).checked_sub(1).unwrap_or_else(|| {
            known.push(Traits::read(&mut input));
            known.len() - 1
        });
        let Traits { bits, kind, sheet_row, room } = known[position];
        if sheet_row != 0 {
            sheet_rows[run.clone()].fill(sheet_row);
        }
        if room != Room::ALL {
            rooms[run.clone()].fill(room);
        }
        slots.extend(run.map(|at| Slot { floor: 0, bits, kind, cell: at as u8 }));
    }

    let mut heights = [0; CELLS];
    for (cell, slot) in slots[..CELLS].iter_mut().enumerate() {
        heights[cell] = predicted(&heights, cell);
        if slot.is_present() {
            heights[cell] = input.signed(heights[cell]);
            slot.floor = heights[cell];
        }
    }
    let (mut cell, mut floor) = (0, heights[0]);
    for slot in &mut slots[CELLS..] {
        cell += input.unsigned() as u8;
        floor = input.signed(floor);
        (slot.cell, slot.floor) = (cell, floor);
    }
    let mut walls = Vec::with_capacity(wall_count);
    for _ in 0..wall_count {
        floor = input.signed(floor);
        let mut read_end = |start| {
            let [x, z] = guess(&walls, start, input.unsigned()).unwrap_or_default();
            [input.signed(x), input.signed(z)]
        };
        let from = read_end(None);
        let ends = [from, read_end(Some(from))].map(|end| end.map(|value| value as i16));
        walls.push(Wall { floor, ends });
    }
    let link_count = input.unsigned();
    let links = (0..link_count).map(|_| BakedLink::from_numbers([0; 8].map(|it| input.signed(it))));
    let (links, stair_count) = (links.collect(), input.unsigned());
    let stairs =
        (0..stair_count).map(|_| StairTop::from_numbers([0; 3].map(|it| input.signed(it))));
    Stack::new(
        &slots,
        sheet_rows.into(),
        sheets,
        rooms.into(),
        walls.into(),
        links,
        stairs.collect(),
    )
}

/// One guess at where the next piece of wall starts, or at where it ends if its `start` is given. It
/// is likely to join an earlier piece, and to run the same way. `None` past the last guess.
#[inline]
fn guess(earlier: &[Wall], start: Option<[i32; 2]>, choice: u32) -> Option<[i32; 2]> {
    let (choice, pieces) = (choice as usize, earlier.len().min(WALLS_GUESSED_FROM));
    if choice >= 2 * pieces {
        return start.filter(|_| choice == 2 * pieces);
    }
    let [from, to] =
        earlier[earlier.len() - 1 - choice / 2].ends.map(|[x, z]| [x.into(), z.into()]);
    let alongside = |[x, z]: [i32; 2]| [x + to[0] - from[0], z + to[1] - from[1]];
    Some(if choice.is_multiple_of(2) { start.map_or(to, alongside) } else { from })
}

/// Predicts a cell's height from the cells before it.
#[inline]
fn predicted(heights: &[i32; CELLS], cell: usize) -> i32 {
    match (cell % ROW, cell / ROW) {
        (0, 0) => 0,
        (_, 0) => heights[cell - 1],
        (0, _) => heights[cell - ROW],
        _ => heights[cell - 1]
            .wrapping_add(heights[cell - ROW].wrapping_sub(heights[cell - ROW - 1])),
    }
}

/// Fills each byte from its lowest bit.
#[derive(Default)]
struct BitWriter {
    bytes: Vec<u8>,
    pending: u128,
    pending_bits: u32,
}

impl BitWriter {
    #[inline]
    fn bits(&mut self, value: u64, count: u32) {
        self.pending |= u128::from(value) << self.pending_bits;
        self.pending_bits += count;
        if self.pending_bits >= u64::BITS {
            self.bytes.extend((self.pending as u64).to_le_bytes());
            (self.pending, self.pending_bits) =
                (self.pending >> u64::BITS, self.pending_bits - u64::BITS);
        }
    }

    #[inline]
    fn unsigned(&mut self, value: u32) {
        let code = u64::from(value) + 1;
        let width = code.ilog2();
        self.bits(1 << width, width + 1);
        self.bits(code - (1 << width), width);
    }

    /// Writes a value as its difference from `base`.
    #[inline]
    fn signed(&mut self, value: i32, base: i32) {
        let difference = value.wrapping_sub(base);
        self.unsigned((difference << 1 ^ difference >> 31) as u32);
    }

    fn finish(mut self) -> Vec<u8> {
        self.bytes.extend(&self.pending.to_le_bytes()[..self.pending_bits.div_ceil(8) as usize]);
        self.bytes
    }
}

struct BitReader<'a> {
    bytes: &'a [u8],
    /// In bits.
    position: usize,
}

impl BitReader<'_> {
    /// At least the next [`PEEKED_BITS`], with zeros past the end.
    #[inline]
    fn peek(&self) -> u64 {
        let rest = &self.bytes[self.position / 8..];
        let last = || rest.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte));
        rest.first_chunk().map_or_else(last, |&word| u64::from_le_bytes(word))
            >> (self.position % 8)
    }

    #[inline]
    fn bits(&mut self, count: u32) -> u64 {
        let value = self.peek() & ((1 << count) - 1);
        self.position += count as usize;
        value
    }

    #[inline(always)]
    fn unsigned(&mut self) -> u32 {
        let (word, width) = (self.peek(), self.peek().trailing_zeros());
        if 2 * width < PEEKED_BITS {
            self.position += 2 * width as usize + 1;
            return ((word >> (width + 1) & ((1 << width) - 1)) + (1 << width) - 1) as u32;
        }
        self.position += width as usize + 1;
        ((1 << width) + self.bits(width) - 1) as u32
    }

    #[inline(always)]
    fn signed(&mut self, base: i32) -> i32 {
        let code = self.unsigned();
        base.wrapping_add((code >> 1) as i32 ^ -((code & 1) as i32))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::space::hash::mix;
    use crate::navigation::graph::stack::StackBuilder;

    #[test]
    fn random_stacks_come_back_as_they_were() {
        for seed in 0..300_u64 {
            let mut state = seed;
            let mut next = || {
                state = mix(state);
                state as u32
            };
            // From smooth ground with few traits to noise over the whole range of each field.
            let (spread, rarity, floors) = (seed % 32, 1 + seed as u32 % 40, 2 + seed as u32 % 3);
            let mut builder = StackBuilder::default();
            for cell in 0..=u8::MAX {
                for _ in 0..next() % floors {
                    let [bits, sheets, room] =
                        [(); 3].map(|()| if next() % rarity == 0 { next() } else { 0 });
                    let (floor, kind) = (next() as i32 >> spread, TerrainKind((bits >> 16) as u8));
                    let slot = Slot::new(cell, floor, kind, bits as u16, bits >> 30 == 1);
                    let sheets = std::array::from_fn(|at| (sheets >> (2 * at)) as u8);
                    let room = Room(Room::ALL.0 & !room);
                    builder.push(slot.with_passing(bits >> 30 == 2), sheets, room);
                }
            }
            for _ in 0..seed % 23 {
                let ends = [[(); 2]; 2].map(|end| end.map(|()| next() as i16));
                builder.walls.push(Wall { floor: next() as i32, ends });
            }
            for _ in 0..seed % 5 {
                builder.links.push(BakedLink::from_numbers([(); 8].map(|()| next() as i32)));
            }
            for _ in 0..seed % 3 {
                builder.stairs.push(StairTop::from_numbers([(); 3].map(|()| next() as i32)));
            }
            let stack = builder.finish().unwrap().unwrap();
            assert!(unpack(&pack(&stack)).same_nodes(&stack), "seed {seed}");
        }
    }
}
