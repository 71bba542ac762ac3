//! The floors of a window of columns that have headroom for one body, and the short steps between
//! them. The body's radius plays no part here.
//!
//! This is Recast's compact heightfield. An *open span* is the space over a walkable solid that is
//! tall enough for the body. A step from an open span leads to at most one in the next column,
//! because a body climbs less than its own height.

use std::ops::Range;

use super::Window;
use super::body::{Fit, Width};
use super::panels::Panels;
use super::solids::Solids;
use super::stairs::Stairs;
use crate::Result;
use crate::base::space::hash::FastMap;
use crate::base::space::{Column, Direction, Lattice, SHORT_DIRECTIONS};
use crate::level::terrain::{MemoryGuard, TerrainKind};

const NONE: u32 = u32::MAX;
/// Set in a step that falls by more than the body climbs, and in [`NONE`].
const NOT_LEVEL: u32 = 1 << 31;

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
    steps: Vec<u32>,
    steps_per_span: usize,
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
        if lattice == Lattice::Square {
            if fit.width != Width::Wide {
                open.step_over(&solids.stairs);
            }
            open.stop_at(&solids.panels);
        }
        Ok(open)
    }

    /// Adds the steps that only a stair's tread puts within the body's reach, on the base grid.
    fn step_over(&mut self, stairs: &Stairs) {
        let (fit, ways) = (self.fit, Vec::from_iter(self.short_directions()));
        let tops = stairs.columns().flat_map(|own| self.column(own).map(move |span| (own, span)));
        for (column, high) in Vec::from_iter(tops) {
            for &way in &ways {
                let (beside, top) = (self.lattice.neighbor(column, way), self.spans[high].floor);
                let tread = stairs.tread(column, top, beside);
                let Some(tread) = tread.filter(|tread| top - tread <= fit.stair) else { continue };
                let foot = self.column(beside).find(|&low| {
                    (tread - fit.climb..top).contains(&self.spans[low].floor)
                        && self.spans[low].ceiling >= top + fit.height
                });
                let Some(low) = foot else { continue };
                self.set_step(low, self.lattice.opposite(way), Some(high));
                if (top - tread).max(tread - self.spans[low].floor) <= fit.drop {
                    self.set_step(high, way, Some(low));
                }
            }
        }
    }

    /// For each open span on top of a stair, the short directions in which the body walks between
    /// it and a lower floor, with no jump. `base` maps a column of this lattice to the base grid.
    pub(super) fn ways_down(
        &self,
        stairs: &Stairs,
        base: impl Fn(Column) -> Column,
    ) -> FastMap<usize, u16> {
        let mut found = FastMap::default();
        if stairs.columns().next().is_none() {
            return found;
        }
        self.each(|column, high| {
            let (own, top) = (base(column), self.spans[high].floor);
            let is_walked = |&way: &Direction| {
                let beside = self.lattice.neighbor(column, way);
                let Some(tread) = stairs.tread(own, top, base(beside)) else { return false };
                self.column(beside).any(|low| {
                    self.short_step(low, self.lattice.opposite(way)) == Some(high)
                        && (top - tread).max(tread - self.spans[low].floor) <= self.fit.step_up
                })
            };
            if stairs.has_column(own) {
                let ways: u16 = self.short_directions().filter(is_walked).map(Direction::bit).sum();
                found.extend((ways != 0).then_some((high, ways)));
            }
        });
        found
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
        starts.reserve(window.len());
        for z in window.min.z..=window.max.z {
            for x in window.min.x..window.max.x + 1 {
                fill(Column::new(x, z), &mut spans, memory)?;
                starts.push(spans.len() as u32);
            }
        }
        let steps_per_span = usize::from(lattice.direction_count() / 2);
        memory.reserve(&mut steps, spans.len() * steps_per_span)?;
        steps.resize(spans.len() * steps_per_span, NONE);
        Ok(Self { lattice, fit, window, starts, spans, steps, steps_per_span })
    }

    /// The open spans of a column; none outside the window.
    #[inline]
    pub(super) fn column(&self, column: Column) -> Range<usize> {
        let Some(index) = self.window.index(column) else { return 0..0 };
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    /// Calls `visit` with every open span and its column, in order.
    #[inline]
    pub(super) fn each(&self, mut visit: impl FnMut(Column, usize)) {
        let (Window { min, max }, mut ends) = (self.window, self.starts.windows(2));
        for z in min.z..=max.z {
            for (x, ends) in (min.x..max.x + 1).zip(&mut ends) {
                (ends[0]..ends[1]).for_each(|span| visit(Column::new(x, z), span as usize));
            }
        }
    }

    pub(super) fn short_directions(&self) -> impl Iterator<Item = Direction> + use<> {
        Direction::each(self.lattice.all_exits() & SHORT_DIRECTIONS)
    }

    #[inline]
    fn steps_of(&self, from: usize) -> &[u32] {
        &self.steps[from * self.steps_per_span..][..self.steps_per_span]
    }

    #[inline]
    pub(super) fn short_step(&self, from: usize, direction: Direction) -> Option<usize> {
        let to = self.steps[from * self.steps_per_span + direction.index() / 2];
        (to != NONE).then_some((to & !NOT_LEVEL) as usize)
    }

    #[inline]
    pub(super) fn set_step(&mut self, from: usize, direction: Direction, to: Option<usize>) {
        let falls = |to: usize| self.spans[to].floor < self.spans[from].floor - self.fit.climb;
        let to = to.map_or(NONE, |to| to as u32 | if falls(to) { NOT_LEVEL } else { 0 });
        self.steps[from * self.steps_per_span + direction.index() / 2] = to;
    }

    /// The end of a short step, unless it falls by more than the body climbs.
    #[inline]
    pub(super) fn level_step(&self, from: usize, direction: Direction) -> Option<usize> {
        let to = self.steps[from * self.steps_per_span + direction.index() / 2];
        (to < NOT_LEVEL).then_some(to as usize)
    }

    /// Whether an open span has a level step in every short direction, each to a span that
    /// `passes`.
    #[inline]
    pub(super) fn is_surrounded(&self, from: usize, passes: impl Fn(usize) -> bool) -> bool {
        self.steps_of(from).iter().all(|&to| to < NOT_LEVEL && passes(to as usize))
    }

    /// Calls `found` with each direction in which there is a [`step`](Self::step), and its end.
    #[inline]
    pub(super) fn each_step(&self, from: usize, mut found: impl FnMut(Direction, usize)) {
        let own = self.steps_of(from);
        let onward = |to: u32, way: usize| self.steps[(to & !NOT_LEVEL) as usize * own.len() + way];
        for (left, &to) in own.iter().enumerate().filter(|&(_, &to)| to != NONE) {
            found(Direction(2 * left as u8), (to & !NOT_LEVEL) as usize);
            let right = if left + 1 == own.len() { 0 } else { left + 1 };
            let end = onward(to, right);
            if end != NONE
                && own[right] != NONE
                && (end ^ onward(own[right], left)) & !NOT_LEVEL == 0
            {
                found(Direction(2 * left as u8 + 1), (end & !NOT_LEVEL) as usize);
            }
        }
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

    /// Sets every short step by calling `between` for each pair of neighbouring columns. It gets
    /// all open spans and, for each column, its index in the window and the range of its spans.
    #[inline]
    pub(super) fn join_columns(
        &mut self,
        between: impl Fn(&[OpenSpan], [(usize, Range<usize>); 2], &mut StepWriter<'_>),
    ) {
        let Self { lattice, fit, window, ref starts, ref spans, ref mut steps, steps_per_span } =
            *self;
        let width = (window.max.x - window.min.x + 1) as usize;
        for z in window.min.z..=window.max.z {
            for direction in Direction::each(lattice.all_exits() & SHORT_DIRECTIONS) {
                let [dx, dz] = lattice.offset(z, direction);
                let (x, count) =
                    (window.min.x + i32::from(dx < 0), width - dx.unsigned_abs() as usize);
                let ends =
                    window.index(Column::new(x, z)).zip(window.index(Column::new(x + dx, z + dz)));
                let Some((first, first_beside)) = ends else { continue };
                let Some(steps) = steps.get_mut(direction.index() / 2..) else { return };
                let mut writer = StepWriter { spans, steps, steps_per_span, climb: fit.climb };
                let row = starts[first..=first + count].windows(2);
                for (at, (own, next)) in row.zip(starts[first_beside..].windows(2)).enumerate() {
                    if own[0] < own[1] && next[0] < next[1] {
                        let here = (first + at, own[0] as usize..own[1] as usize);
                        let beside = (first_beside + at, next[0] as usize..next[1] as usize);
                        between(spans, [here, beside], &mut writer);
                    }
                }
            }
        }
    }

    /// Removes the short steps, into and out of the columns of panels, that pass through one.
    fn stop_at(&mut self, panels: &Panels) {
        let (lattice, ways) = (self.lattice, Vec::from_iter(self.short_directions()));
        let sides = panels.columns().flat_map(|own| ways.iter().map(move |&way| (own, way)));
        let both_ways = sides.flat_map(|(own, way)| {
            [(own, way), (lattice.neighbor(own, way), lattice.opposite(way))]
        });
        for (column, way) in both_ways {
            let ends = [column, lattice.neighbor(column, way)].map(|it| lattice.center(it));
            for from in self.column(column) {
                let Some(to) = self.short_step(from, way) else { continue };
                // The body crosses the side at the higher of the two floors.
                let floor = self.spans[from].floor.max(self.spans[to].floor);
                if panels.stop(ends, [floor, floor + self.fit.height]) {
                    self.set_step(from, way, None);
                }
            }
        }
    }

    fn find_short_steps(&mut self) {
        let fit = self.fit;
        self.join_columns(|spans, [(_, here), (_, mut beside)], steps| {
            for from in here {
                // Climb is less than height, so only the highest floor within reach can qualify.
                let highest = spans[from].floor + fit.climb;
                while !beside.is_empty() && spans[beside.start].floor > highest {
                    beside.start += 1;
                }
                if !beside.is_empty() && fits_through(spans[from], spans[beside.start], &fit) {
                    steps.set(from, beside.start);
                }
            }
        });
    }
}

/// Writes the short steps of one direction.
pub(super) struct StepWriter<'a> {
    spans: &'a [OpenSpan],
    /// The step table, offset so that it starts at this direction's entry for the first open span.
    steps: &'a mut [u32],
    steps_per_span: usize,
    climb: i32,
}

impl StepWriter<'_> {
    #[inline]
    pub(super) fn set(&mut self, from: usize, to: usize) {
        let falls = self.spans[to].floor < self.spans[from].floor - self.climb;
        self.steps[from * self.steps_per_span] = to as u32 | if falls { NOT_LEVEL } else { 0 };
    }
}

/// Whether a step is within the body's climb and drop, with headroom over the start for a rise and
/// a clear shaft for a fall.
#[inline]
pub(super) fn fits_through(from: OpenSpan, to: OpenSpan, fit: &Fit) -> bool {
    (from.floor - fit.drop..=from.floor + fit.climb).contains(&to.floor)
        && from.ceiling.min(to.ceiling) >= from.floor.max(to.floor) + fit.height
}
