//! The coverage buffer of one sector: a bit for each pixel through which sight still passes.

use super::outline::{Pixels, Rows};
use super::sector::{Sector, ViewBox};

/// A box is tested against the occluders in strips of this many columns.
const STRIP_COLUMNS: usize = 16;

#[derive(Debug, Default)]
pub(super) struct CoverageBuffer {
    /// For each column, the rows that are in view.
    in_view: Vec<Rows>,
    /// For each column, the rows in view that no occluder fills.
    open: Vec<Rows>,
    /// The occluders that have been drawn, chunk by chunk from front to back.
    occluders: Vec<Pixels>,
}

impl CoverageBuffer {
    pub(super) fn clear(&mut self, sector: &Sector) {
        let in_view = (0..sector.columns).map(|column| sector.rows_in_view(column));
        self.in_view.clear();
        self.in_view.extend(in_view.map(|[low, high]| Rows::between(low - 0.51, high + 0.51)));
        self.open.clone_from(&self.in_view);
        self.occluders.clear();
    }

    /// Whether a box touches an open pixel. The box must be behind all that has been drawn.
    #[inline(always)]
    pub(super) fn shows(&self, sector: &Sector, bounds: &ViewBox) -> bool {
        sector.project(bounds).is_some_and(|outline| {
            let pixels = outline.touched(self.open.len());
            pixels.columns.clone().any(|column| self.open[column].meets(pixels.rows(column)))
        })
    }

    /// Closes the pixels that an opaque box fills.
    #[inline(always)]
    pub(super) fn draw(&mut self, sector: &Sector, bounds: &ViewBox) {
        let Some(outline) = sector.project(bounds) else { return };
        let pixels = outline.filled(self.open.len());
        let columns = pixels.columns.clone();
        if columns.is_empty() {
            return;
        }
        for (column, open) in columns.clone().zip(&mut self.open[columns.clone()]) {
            *open = open.without(pixels.rows(column));
        }
        self.occluders.push(pixels);
    }

    /// Whether a box at any depth touches a pixel that no nearer occluder fills.
    pub(super) fn sees(&self, sector: &Sector, bounds: &ViewBox) -> bool {
        let Some(outline) = sector.project(bounds) else { return false };
        let pixels = outline.touched(self.open.len());
        let columns = pixels.columns.clone();
        if columns.clone().any(|column| self.open[column].meets(pixels.rows(column))) {
            return true;
        }
        let mut starts = columns.clone().step_by(STRIP_COLUMNS);
        starts
            .any(|start| self.sees_in_strip(&pixels, start, columns.end.min(start + STRIP_COLUMNS)))
    }

    fn sees_in_strip(&self, pixels: &Pixels, start: usize, end: usize) -> bool {
        let (mut uncovered, mut columns_left) = ([Rows::NONE; STRIP_COLUMNS], 0);
        for (column, rows) in (start..end).zip(&mut uncovered) {
            *rows = pixels.rows(column).within(self.in_view[column]);
            columns_left += usize::from(!rows.is_empty());
        }
        let overlaps = |it: &&Pixels| (it.columns.start < end) & (start < it.columns.end);
        for occluder in self.occluders.iter().filter(overlaps) {
            for column in start.max(occluder.columns.start)..end.min(occluder.columns.end) {
                let (rows, filled) = (&mut uncovered[column - start], occluder.rows(column));
                if rows.meets(filled) && occluder.is_in_front_of(pixels, column) {
                    *rows = rows.without(filled);
                    columns_left -= usize::from(rows.is_empty());
                }
            }
            if columns_left == 0 {
                break;
            }
        }
        columns_left > 0
    }
}
