//! The outline of a box in a coverage buffer, and the pixels that it touches or fills.
//!
//! A column of the buffer is a mask with a bit for each row. An outline is convex, so it has one
//! run of rows in each column.

use std::array::from_fn;
use std::ops::Range;

const WORDS: usize = 2;
pub(super) const ROWS: usize = 64 * WORDS;

/// A set of the rows of one column.
#[derive(Clone, Copy, Debug)]
#[repr(align(16))]
pub(super) struct Rows([u64; WORDS]);

/// For each number, the rows below it. The length is a power of two, to spare bounds checks.
static BELOW: [Rows; 2 * ROWS] = {
    let (mut table, mut row) = ([Rows::NONE; 2 * ROWS], 0);
    while row < ROWS {
        table[row + 1] = table[row];
        table[row + 1].0[row / 64] |= 1 << (row % 64);
        row += 1;
    }
    table
};

impl Rows {
    pub(super) const NONE: Self = Self([0; WORDS]);

    /// The rows whose middles are between two heights.
    #[inline(always)]
    pub(super) fn between(low: f32, high: f32) -> Self {
        let below = |height: f32| {
            // Adding 2^23 leaves the rounded number in the low bits, more quickly than a cast.
            let rounded = (least(most(height, 0.0), ROWS as f32) + 8_388_608.0).to_bits();
            BELOW[rounded as usize % BELOW.len()]
        };
        below(high).without(below(low))
    }

    #[inline(always)]
    pub(super) fn without(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & !other.0[word]))
    }

    #[inline(always)]
    pub(super) fn within(self, other: Self) -> Self {
        Self(from_fn(|word| self.0[word] & other.0[word]))
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.0.into_iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub(super) fn meets(self, other: Self) -> bool {
        !self.within(other).is_empty()
    }
}

/// A linear function of the column, clamped to `limit`. Whether `limit` is a minimum or a maximum
/// depends on the use.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bound {
    pub(super) limit: f32,
    pub(super) offset: f32,
    pub(super) slope: f32,
}

impl Bound {
    #[inline(always)]
    pub(super) fn level(limit: f32) -> Self {
        Self { limit, offset: limit, slope: 0.0 }
    }

    #[inline(always)]
    fn line_at(self, column: f32) -> f32 {
        self.offset + self.slope * column
    }

    /// At each column, the greatest value that it has within that column, plus `margin`.
    #[inline(always)]
    fn raised(self, margin: f32) -> Self {
        let offset = self.offset + most(self.slope, 0.0) + margin;
        Self { limit: self.limit + margin, offset, ..self }
    }

    /// At each column, the least value that it has within that column, less `margin`.
    #[inline(always)]
    fn lowered(self, margin: f32) -> Self {
        let offset = self.offset + least(self.slope, 0.0) - margin;
        Self { limit: self.limit - margin, offset, ..self }
    }
}

/// The rays that meet a box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Outline {
    pub(super) left: f32,
    pub(super) right: f32,
    /// The lower and upper edges. The `limit` of `bottom` is a minimum, and that of `top` a
    /// maximum.
    pub(super) bottom: Bound,
    pub(super) top: Bound,
    /// The greatest nearness (see `sector`) at which a ray meets the box. Its `limit` is a maximum.
    pub(super) entry: Bound,
    /// The least nearness at which a ray meets the box. Its `limit` is a minimum.
    pub(super) exit: Bound,
}

impl Outline {
    /// The same outline, measured in columns and rows from a corner.
    #[inline(always)]
    pub(super) fn in_pixels(self, [u, v]: [f32; 2], [columns, rows]: [f32; 2]) -> Self {
        let column_width = 1.0 / columns;
        let by_column = |bound: Bound| Bound {
            offset: bound.line_at(u),
            slope: bound.slope * column_width,
            ..bound
        };
        let in_rows = |Bound { limit, offset, slope }| Bound {
            limit: (limit - v) * rows,
            offset: (offset - v) * rows,
            slope: slope * rows,
        };
        Self {
            left: (self.left - u) * columns,
            right: (self.right - u) * columns,
            bottom: in_rows(by_column(self.bottom)),
            top: in_rows(by_column(self.top)),
            entry: by_column(self.entry),
            exit: by_column(self.exit),
        }
    }

    /// The pixels that any of its rays pass, in a buffer of `width` columns.
    #[inline(always)]
    pub(super) fn touched(&self, width: usize) -> Pixels {
        Pixels {
            columns: floor(self.left, width)..ceil(self.right, width),
            bottom: self.bottom.lowered(0.5),
            top: self.top.raised(0.5),
            nearness: self.entry.raised(0.0),
        }
    }

    /// The pixels whose every ray meets the box.
    #[inline(always)]
    pub(super) fn filled(&self, width: usize) -> Pixels {
        Pixels {
            columns: ceil(self.left, width)..floor(self.right, width),
            bottom: self.bottom.raised(0.5),
            top: self.top.lowered(0.5),
            nearness: self.exit.lowered(0.0),
        }
    }
}

/// An outline that has been rounded to whole pixels.
#[derive(Clone, Debug)]
pub(super) struct Pixels {
    pub(super) columns: Range<usize>,
    bottom: Bound,
    top: Bound,
    nearness: Bound,
}

impl Pixels {
    #[inline(always)]
    pub(super) fn rows(&self, column: usize) -> Rows {
        let Self { bottom, top, .. } = self;
        let at = column as i32 as f32;
        Rows::between(most(bottom.line_at(at), bottom.limit), least(top.line_at(at), top.limit))
    }

    /// Whether, in one column, the occluder that fills these pixels is wholly in front of the box
    /// that touches `touched`.
    #[inline(always)]
    pub(super) fn is_in_front_of(&self, touched: &Self, column: usize) -> bool {
        let (exit, entry, at) = (self.nearness, touched.nearness, column as i32 as f32);
        most(exit.line_at(at), exit.limit) > least(entry.line_at(at), entry.limit)
    }
}

#[inline(always)]
fn floor(column: f32, width: usize) -> usize {
    least(most(column, 0.0), width as i32 as f32) as i32 as usize
}

/// `f32::ceil` is a call into the C library on some processors.
#[inline(always)]
fn ceil(column: f32, width: usize) -> usize {
    width - floor(width as i32 as f32 - column, width)
}

/// `f32::min` is slower, because it handles NaN.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}
