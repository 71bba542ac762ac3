//! The wavefront of a sweep: the rays that have left one cell, and wait to enter the next.

use std::hint::select_unpredictable;
use std::ops::Range;

use super::bundle::RayBundle;

/// Between sweeps, every bundle in `along_x` and `along_z` is [`RayBundle::NONE`].
#[derive(Debug, Default)]
pub(super) struct Wavefront {
    /// For each height, the rays that enter the next column of this row.
    pub(super) along_x: Vec<RayBundle>,
    /// For each column and height, the rays that enter the next row.
    pub(super) along_z: Vec<RayBundle>,
    /// For each column, the cells of `along_z` that may have rays.
    pub(super) active_z: Vec<ActiveCells>,
    /// For each height, the rays through the horizontal slab of the cells at that height.
    pub(super) height_rays: Vec<RayBundle>,
}

impl Wavefront {
    pub(super) fn prepare(&mut self, width: usize, height_rays: impl Iterator<Item = RayBundle>) {
        let grow =
            |rays: &mut Vec<_>, len: usize| rays.resize(rays.len().max(len), RayBundle::NONE);
        self.height_rays.clear();
        self.height_rays.extend(height_rays);
        grow(&mut self.along_x, self.height_rays.len());
        grow(&mut self.along_z, width * self.height_rays.len());
        self.active_z.resize(width, ActiveCells::NONE);
    }

    #[inline(always)]
    pub(super) fn column(&mut self, i: usize, k: usize, active: ActiveCells) -> ColumnRays<'_> {
        let height = self.height_rays.len();
        ColumnRays {
            i,
            k,
            along_x: &mut self.along_x[..height],
            along_y: RayBundle::NONE,
            along_z: &mut self.along_z[i * height..][..height],
            height_rays: &self.height_rays,
            active,
            starts: 0..0,
        }
    }

    /// Drops the rays that have left by the last row.
    pub(super) fn clear(&mut self) {
        for (i, active) in self.active_z.drain(..).enumerate() {
            self.along_z[i * self.height_rays.len()..][active.range()].fill(RayBundle::NONE);
        }
    }
}

/// The rays that enter one column.
pub(super) struct ColumnRays<'a> {
    pub(super) i: usize,
    pub(super) k: usize,
    pub(super) along_x: &'a mut [RayBundle],
    /// The rays that enter the first active cell from the cell before it.
    pub(super) along_y: RayBundle,
    pub(super) along_z: &'a mut [RayBundle],
    pub(super) height_rays: &'a [RayBundle],
    pub(super) active: ActiveCells,
    /// The cells in which rays start.
    pub(super) starts: Range<usize>,
}

impl ColumnRays<'_> {
    /// Drops the rays that enter any but these cells.
    #[inline(always)]
    pub(super) fn drop_outside(&mut self, cells: Range<usize>) {
        let ActiveCells { start, end } = self.active;
        for outside in [start..cells.start.min(end), cells.end.min(end)..end] {
            for j in outside {
                (self.along_x[j], self.along_z[j]) = (RayBundle::NONE, RayBundle::NONE);
            }
        }
    }
}

/// The range of cells from the first that has rays to the last. It grows without branches.
#[derive(Clone, Copy, Debug)]
pub(super) struct ActiveCells {
    pub(super) start: usize,
    pub(super) end: usize,
}

impl ActiveCells {
    pub(super) const NONE: Self = Self { start: usize::MAX, end: 0 };

    pub(super) fn of(cells: &Range<usize>) -> Self {
        if cells.is_empty() { Self::NONE } else { Self { start: cells.start, end: cells.end } }
    }

    #[inline(always)]
    pub(super) fn has_any(self) -> bool {
        self.end > 0
    }

    /// `at` must be past every cell that has been added.
    #[inline(always)]
    pub(super) fn add_if(&mut self, is_active: bool, at: usize) {
        self.start = self.start.min(select_unpredictable(is_active, at, usize::MAX));
        self.end = select_unpredictable(is_active, at + 1, self.end);
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    pub(super) fn range(self) -> Range<usize> {
        self.start.min(self.end)..self.end
    }
}
