//! A grid of whole numbers that takes only as many bits as its values need.
//!
//! The grid is cut into blocks of 16×16. A block stores each value as a code of a fixed number of
//! bits: either its distance above the block's least value (frame-of-reference coding), or its
//! position in a small table of the block's values, whichever is smaller. A flat block has codes
//! of no bits. Any value can be read without unpacking its neighbours.

use super::MemoryGuard;
use crate::Result;

const BLOCK_SIDE: usize = 16;
const BLOCK_VALUES: usize = BLOCK_SIDE * BLOCK_SIDE;
/// A longer table would be slow to search and would seldom be smaller.
const MAX_TABLE_VALUES: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct PackedGrid {
    /// One for each 16 rows.
    strips: Vec<Strip>,
    len: usize,
}

#[derive(Clone, Debug, Default)]
struct Strip {
    blocks: Vec<Block>,
    /// Each block's table and then its codes, with one spare word at the end for [`Block::get`].
    words: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Block {
    /// The index of the block's first word in its strip.
    start: usize,
    least: i32,
    code_bits: u8,
    /// 0 if its codes are distances above `least`.
    table_len: u8,
}

impl PackedGrid {
    /// Packs values that are listed row by row, holding only 16 rows unpacked at a time.
    /// The caller checks by [`len`](Self::len) that they filled whole rows.
    pub(super) fn new(width: u32, mut values: impl Iterator<Item = Result<i32>>) -> Result<Self> {
        let (width, expected) = ((width as usize).max(1), values.size_hint().1.unwrap_or(0));
        let (mut grid, mut memory) = (Self::default(), MemoryGuard::default());
        let mut rows = Vec::new();
        loop {
            rows.clear();
            let mut next_rows = values.by_ref().take(width.saturating_mul(BLOCK_SIDE));
            next_rows.try_for_each(|value| value.map(|value| rows.push(value)))?;
            grid.len += rows.len();
            memory.set_progress(grid.len, expected);
            if rows.len() >= width {
                grid.strips.push(Strip::new(&rows, width, &mut memory)?);
            }
            if rows.len() / BLOCK_SIDE < width {
                return Ok(grid);
            }
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The least value, or 0 if there is none.
    pub(super) fn least(&self) -> i32 {
        self.strips.iter().flat_map(|it| &it.blocks).map(|block| block.least).min().unwrap_or(0)
    }

    /// The value in column `x` of row `z`, which must be in the grid.
    #[inline]
    pub(super) fn get(&self, x: usize, z: usize) -> i32 {
        let strip = &self.strips[z / BLOCK_SIDE];
        strip.blocks[x / BLOCK_SIDE].get(&strip.words, z % BLOCK_SIDE * BLOCK_SIDE + x % BLOCK_SIDE)
    }
}

impl Strip {
    fn new(rows: &[i32], width: usize, memory: &mut MemoryGuard) -> Result<Self> {
        let (mut strip, last_row) = (Self::default(), rows.len() / width - 1);
        for left in (0..width).step_by(BLOCK_SIDE) {
            // A block that reaches past the grid repeats the values at the edge.
            let mut values = [[0; BLOCK_SIDE]; BLOCK_SIDE];
            for (z, line) in values.iter_mut().enumerate() {
                let inside = &rows[z.min(last_row) * width..][left..width.min(left + BLOCK_SIDE)];
                line.fill(inside[0]);
                line[..inside.len()].copy_from_slice(inside);
            }
            strip.blocks.push(Block::pack(values.as_flattened(), &mut strip.words));
        }
        strip.words.push(0);
        memory.claim(size_of_val(&*strip.blocks) + size_of_val(&*strip.words))?;
        // A clone has no spare capacity.
        Ok(strip.clone())
    }
}

impl Block {
    /// Appends the table and the codes of `values` to `words`.
    fn pack(values: &[i32], words: &mut Vec<u32>) -> Self {
        let bits_for = |greatest_code: u32| (u32::BITS - greatest_code.leading_zeros()) as usize;
        let (least, greatest) =
            values.iter().fold((i32::MAX, i32::MIN), |(min, max), &v| (min.min(v), max.max(v)));
        let (start, distance_bits) = (words.len(), bits_for(greatest.abs_diff(least)));
        let index_bits = |table: &[i32]| bits_for(table.len() as u32 - 1);
        let table = (distance_bits > 1).then(|| few_distinct(values)).flatten().filter(|table| {
            table.len() * 32 + index_bits(table) * BLOCK_VALUES < distance_bits * BLOCK_VALUES
        });
        let code_bits = table.as_deref().map_or(distance_bits, index_bits);
        let table = table.unwrap_or_default();
        words.extend(table.iter().map(|value| value.cast_unsigned()));

        // 256 codes of any width fill a whole number of words.
        let (mut pending, mut pending_bits) = (0, 0);
        for &value in if code_bits == 0 { &[] } else { values } {
            let index = table.iter().position(|&entry| entry == value);
            pending |= index.map_or(value.abs_diff(least).into(), |i| i as u64) << pending_bits;
            pending_bits += code_bits;
            if pending_bits >= 32 {
                words.push(pending as u32);
                (pending, pending_bits) = (pending >> 32, pending_bits - 32);
            }
        }
        Self { start, least, code_bits: code_bits as u8, table_len: table.len() as u8 }
    }

    #[inline]
    fn get(self, words: &[u32], index: usize) -> i32 {
        if self.code_bits == 0 {
            return self.least;
        }
        let bit = index * usize::from(self.code_bits);
        let word = self.start + usize::from(self.table_len) + bit / 32;
        let two_words = u64::from(words[word + 1]) << 32 | u64::from(words[word]);
        let code = (two_words >> (bit % 32) & ((1 << self.code_bits) - 1)) as u32;
        match self.table_len {
            0 => self.least.wrapping_add_unsigned(code),
            _ => words[self.start + code as usize].cast_signed(),
        }
    }
}

/// The distinct values, unless there are too many for a table.
fn few_distinct(values: &[i32]) -> Option<Vec<i32>> {
    let mut table = Vec::with_capacity(MAX_TABLE_VALUES);
    for value in values {
        if !table.iter().any(|entry| entry == value) {
            if table.len() == MAX_TABLE_VALUES {
                return None;
            }
            table.push(*value);
        }
    }
    Some(table)
}

#[cfg(test)]
mod tests {
    use super::PackedGrid;
    use crate::base::space::hash::mix;

    #[test]
    fn every_value_comes_back_at_any_range_and_variety() {
        for seed in 0..400 {
            let pick = |salt: u64, count: u64| mix(mix(seed) ^ salt) % count;
            let (width, rows) = (1 + pick(0, 50) as usize, 1 + pick(1, 50) as usize);
            let (variety, shift) = (1 + pick(2, 10).pow(3), pick(3, 32));
            let value = |i: usize| mix(seed ^ pick(9 + i as u64, variety)) as i32 >> shift;
            let values = Vec::from_iter((0..width * rows).map(value));
            let grid = PackedGrid::new(width as u32, values.iter().copied().map(Ok)).unwrap();
            assert_eq!(
                (grid.len(), Some(grid.least())),
                (values.len(), values.iter().copied().min())
            );
            let unpacked = (0..values.len()).map(|i| grid.get(i % width, i / width));
            assert!(unpacked.eq(values), "{seed}");
        }
    }
}
