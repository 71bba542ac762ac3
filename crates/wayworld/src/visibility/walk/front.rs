//! The rays on their way to the next column and the next row.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::bundle::Bundle;

/// Between sweeps it holds no ray.
#[derive(Clone, Debug, Default)]
pub(super) struct Front {
    pub(super) along_x: Vec<Bundle>,
    /// Column by column.
    pub(super) along_z: Vec<Bundle>,
    /// For each column, the cells of `along_z` that may have rays.
    pub(super) live_z: Vec<Live>,
    /// For each height, its share of the rays through a cell.
    pub(super) levels: Vec<Bundle>,
}

impl Front {
    pub(super) fn prepare(&mut self, width: usize, levels: impl Iterator<Item = Bundle>) {
        let grow = |rays: &mut Vec<_>, len: usize| rays.resize(rays.len().max(len), Bundle::NONE);
        self.levels.clear();
        self.levels.extend(levels);
        grow(&mut self.along_x, self.levels.len());
        grow(&mut self.along_z, width * self.levels.len());
        self.live_z.resize(width, Live::NONE);
    }

    #[inline(always)]
    pub(super) fn column(&mut self, i: usize, k: usize, live: Live) -> Column<'_> {
        let height = self.levels.len();
        let (along_x, along_z) =
            (&mut self.along_x[..height], &mut self.along_z[i * height..][..height]);
        Column {
            i,
            k,
            along_x,
            along_y: Bundle::NONE,
            along_z,
            levels: &self.levels,
            live,
            starts: 0..0,
        }
    }

    /// Drops the rays that have left by the last row.
    pub(super) fn clear(&mut self) {
        for (i, live) in self.live_z.drain(..).enumerate() {
            self.along_z[i * self.levels.len()..][live.range()].fill(Bundle::NONE);
        }
    }
}

/// One column's share of the front.
pub(super) struct Column<'a> {
    pub(super) i: usize,
    pub(super) k: usize,
    pub(super) along_x: &'a mut [Bundle],
    /// What enters the first live cell.
    pub(super) along_y: Bundle,
    pub(super) along_z: &'a mut [Bundle],
    pub(super) levels: &'a [Bundle],
    pub(super) live: Live,
    /// The cells in which rays start.
    pub(super) starts: Range<usize>,
}

impl Column<'_> {
    /// Drops the rays that enter any but these cells.
    #[inline(always)]
    pub(super) fn drop_outside(&mut self, cells: Range<usize>) {
        let Live { start, end } = self.live;
        for outside in [start..cells.start.min(end), cells.end.min(end)..end] {
            for j in outside {
                (self.along_x[j], self.along_z[j]) = (Bundle::NONE, Bundle::NONE);
            }
        }
    }
}

/// The cells from the first that has rays to the last.
#[derive(Clone, Copy, Debug)]
pub(super) struct Live {
    pub(super) start: usize,
    pub(super) end: usize,
}

impl Live {
    pub(super) const NONE: Self = Self { start: usize::MAX, end: 0 };

    pub(super) fn of(cells: &Range<usize>) -> Self {
        if cells.is_empty() { Self::NONE } else { Self { start: cells.start, end: cells.end } }
    }

    #[inline(always)]
    pub(super) fn is_any(self) -> bool {
        self.end > 0
    }

    /// `at` is past every cell so far.
    #[inline(always)]
    pub(super) fn add_if(&mut self, is_live: bool, at: usize) {
        self.start = self.start.min(select_unpredictable(is_live, at, usize::MAX));
        self.end = select_unpredictable(is_live, at + 1, self.end);
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub(super) fn range(self) -> Range<usize> {
        self.start.min(self.end)..self.end
    }
}
