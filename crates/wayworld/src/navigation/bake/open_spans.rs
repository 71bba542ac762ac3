//! The floors of a window of columns that have headroom for one body, and the short steps between
//! them. The body's radius plays no part here.
//!
//! This is Recast's compact heightfield. An *open span* is the space over a walkable solid that is
//! tall enough for the body. A step from an open span leads to at most one in the next column,
//! because a body climbs less than its own height.

use std::ops::Range;

use super::Window;
use super::body::Fit;
use super::solids::Solids;
use crate::Result;
use crate::base::space::{Column, Direction, Lattice, MAX_DIRECTIONS, SHORT_DIRECTIONS};
use crate::level::terrain::{MemoryGuard, TerrainKind};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct OpenSpan {
    pub floor: i32,
    pub ceiling: i32,
    pub kind: TerrainKind,
}

pub(super) struct OpenSpans {
    pub lattice: Lattice,
    pub fit: Fit,
    pub window: Window,
    /// Where each column's open spans start, and one more for the end.
    starts: Vec<u32>,
    /// Column by column, and in each from the top down.
    pub spans: Vec<OpenSpan>,
    /// For each open span, the open span that each short step reaches.
    steps: Vec<[u32; MAX_DIRECTIONS / 2]>,
}

impl OpenSpans {
    pub(super) fn new(
        solids: &Solids,
        lattice: Lattice,
        fit: Fit,
        window: Window,
        memory: &mut MemoryGuard,
    ) -> Result<Self> {
        let mut open =
            Self::without_steps(lattice, fit, window, memory, |column, spans, memory| {
                let (solids, mut above) = (solids.column(column), i32::MAX);
                memory.reserve(spans, solids.len())?;
                for solid in solids.iter().rev() {
                    let (floor, ceiling) = (solid.top, std::mem::replace(&mut above, solid.bottom));
                    if solid.slope <= fit.slope && ceiling >= floor + fit.height {
                        spans.push(OpenSpan { floor, ceiling, kind: solid.kind });
                    }
                }
                Ok(())
            })?;
        open.find_short_steps();
        Ok(open)
    }

    /// `fill` appends the open spans of each column in turn, from the top down.
    pub(super) fn without_steps(
        lattice: Lattice,
        fit: Fit,
        window: Window,
        memory: &mut MemoryGuard,
        mut fill: impl FnMut(Column, &mut Vec<OpenSpan>, &mut MemoryGuard) -> Result<()>,
    ) -> Result<Self> {
        let (mut starts, mut spans, mut steps) = (vec![0], Vec::new(), Vec::new());
        for column in window.volume().columns() {
            fill(column, &mut spans, memory)?;
            starts.push(spans.len() as u32);
        }
        memory.reserve(&mut steps, spans.len())?;
        steps.resize(spans.len(), [NONE; MAX_DIRECTIONS / 2]);
        Ok(Self { lattice, fit, window, starts, spans, steps })
    }

    /// The open spans of a column; none outside the window.
    #[inline]
    pub(super) fn column(&self, column: Column) -> Range<usize> {
        let Some(index) = self.window.index(column) else { return 0..0 };
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    /// Every open span, with its column.
    pub(super) fn all(&self) -> impl Iterator<Item = (Column, usize)> {
        let ranges = self.starts.windows(2).map(|ends| ends[0] as usize..ends[1] as usize);
        let columns = self.window.volume().columns().zip(ranges);
        columns.flat_map(|(column, spans)| spans.map(move |span| (column, span)))
    }

    pub(super) fn short_directions(&self) -> impl Iterator<Item = Direction> + use<> {
        Direction::each(self.lattice.all_exits() & SHORT_DIRECTIONS)
    }

    #[inline]
    pub(super) fn short_step(&self, from: usize, direction: Direction) -> Option<usize> {
        let to = self.steps[from][direction.index() / 2];
        (to != NONE).then_some(to as usize)
    }

    #[inline]
    pub(super) fn set_step(&mut self, from: usize, direction: Direction, to: Option<usize>) {
        self.steps[from][direction.index() / 2] = to.map_or(NONE, |to| to as u32);
    }

    /// The end of a short step, unless it falls by more than the body climbs.
    #[inline]
    pub(super) fn level_step(&self, from: usize, direction: Direction) -> Option<usize> {
        let lowest = self.spans[from].floor - self.fit.climb;
        self.short_step(from, direction).filter(|&to| self.spans[to].floor >= lowest)
    }

    /// The open span that a step reaches. Both ways round a long step must end on the same one.
    #[inline]
    pub(super) fn step(&self, from: usize, direction: Direction) -> Option<usize> {
        if !direction.is_long() {
            return self.short_step(from, direction);
        }
        let [left, right] = self.lattice.flanks(direction);
        let end = self.short_step(self.short_step(from, left)?, right)?;
        (self.short_step(self.short_step(from, right)?, left)? == end).then_some(end)
    }

    /// As [`level_step`](Self::level_step), but a step may be long, and then one way round will do.
    #[inline]
    pub(super) fn level_neighbor(&self, from: usize, direction: Direction) -> Option<usize> {
        if !direction.is_long() {
            return self.level_step(from, direction);
        }
        let [left, right] = self.lattice.flanks(direction);
        let round = |first, second| self.level_step(self.level_step(from, first)?, second);
        round(left, right).or_else(|| round(right, left))
    }

    fn find_short_steps(&mut self) {
        let fit = self.fit;
        for column in self.window.volume().columns() {
            let here = self.column(column);
            if here.is_empty() {
                continue;
            }
            for direction in self.short_directions() {
                let [dx, dz] = self.lattice.offset(column.z, direction);
                let mut beside = self.column(Column::new(column.x + dx, column.z + dz));
                for index in here.clone() {
                    let from = self.spans[index];
                    // As climb is less than height, only the highest floor in reach can be the one.
                    let highest = from.floor + fit.climb;
                    while !beside.is_empty() && self.spans[beside.start].floor > highest {
                        beside.start += 1;
                    }
                    if !beside.is_empty() && fits_through(from, self.spans[beside.start], &fit) {
                        self.set_step(index, direction, Some(beside.start));
                    }
                }
            }
        }
    }
}

/// Whether a step is within the body's climb and drop, with headroom over the start for a rise and
/// a clear shaft for a fall.
#[inline]
pub(super) fn fits_through(from: OpenSpan, to: OpenSpan, fit: &Fit) -> bool {
    (from.floor - fit.drop..=from.floor + fit.climb).contains(&to.floor)
        && from.ceiling.min(to.ceiling) >= from.floor.max(to.floor) + fit.height
}
