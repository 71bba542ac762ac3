//! Where one body can stand in a window of columns, and the short steps that it can take.
//!
//! This is Recast's compact heightfield. An *open span* is the space over a walkable solid that is
//! tall and wide enough for the body. A step from an open span leads to at most one in the next
//! column, because a body climbs less than its own height.

use std::ops::Range;

use super::Window;
use super::body::Fit;
use super::clearance::Clearance;
use super::solids::Solids;
use crate::Result;
use crate::base::space::{Column, Direction, Lattice, MAX_DIRECTIONS, SHORT_DIRECTIONS};
use crate::level::terrain::{MemoryGuard, TerrainKind};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct OpenSpan {
    pub floor: i32,
    /// The lowest solid over any column that the body touches.
    ceiling: i32,
    pub kind: TerrainKind,
}

pub(super) struct OpenSpans {
    lattice: Lattice,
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
        let mut clearance = Clearance::new(lattice, fit);
        let (mut starts, mut spans) = (vec![0], Vec::new());
        for column in window.volume().columns() {
            let (own_solids, mut above) = (solids.column(column), i32::MAX);
            memory.reserve(&mut spans, own_solids.len())?;
            for solid in own_solids.iter().rev() {
                let (floor, mut ceiling) = (solid.top, std::mem::replace(&mut above, solid.bottom));
                if solid.slope > fit.slope || ceiling < floor + fit.height {
                    continue;
                }
                ceiling = ceiling.min(clearance.ceiling(solids, column, floor));
                if ceiling >= floor + fit.height {
                    spans.push(OpenSpan { floor, ceiling, kind: solid.kind });
                }
            }
            starts.push(spans.len() as u32);
        }
        let mut steps = Vec::new();
        memory.reserve(&mut steps, spans.len())?;
        steps.resize(spans.len(), [NONE; MAX_DIRECTIONS / 2]);
        let mut open = Self { lattice, fit, window, starts, spans, steps };
        open.find_short_steps();
        Ok(open)
    }

    /// The open spans of a column; none outside the window.
    #[inline]
    pub(super) fn column(&self, column: Column) -> Range<usize> {
        let Some(index) = self.window.index(column) else { return 0..0 };
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    /// The open span that a step reaches. Both ways round a long step must end on the same one.
    #[inline]
    pub(super) fn step(&self, from: usize, direction: Direction) -> Option<usize> {
        let short = |from: usize, direction: Direction| {
            let to = self.steps[from][direction.index() / 2];
            (to != NONE).then_some(to as usize)
        };
        if !direction.is_long() {
            return short(from, direction);
        }
        let [left, right] = self.lattice.flanks(direction);
        let end = short(short(from, left)?, right)?;
        (short(short(from, right)?, left)? == end).then_some(end)
    }

    fn find_short_steps(&mut self) {
        let fit = self.fit;
        for column in self.window.volume().columns() {
            let here = self.column(column);
            if here.is_empty() {
                continue;
            }
            for direction in Direction::each(self.lattice.all_exits() & SHORT_DIRECTIONS) {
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
                        self.steps[index][direction.index() / 2] = beside.start as u32;
                    }
                }
            }
        }
    }
}

/// Whether the body has headroom over the start for a rise, and a clear shaft for a fall.
#[inline]
fn fits_through(from: OpenSpan, to: OpenSpan, fit: &Fit) -> bool {
    to.floor >= from.floor - fit.drop
        && from.ceiling.min(to.ceiling) >= from.floor.max(to.floor) + fit.height
}
