//! Carries bundles of rays through an octant: row by row, column by column and cell by cell, so
//! that a chunk comes after the three that feed it.

use std::ops::Range;

use super::bundle::{Bundle, Lanes, Rays};
use super::octant::Octant;
use super::{Found, Goal, Plan};
use crate::visibility::ChunkMap;
use crate::visibility::openings::Bounds;
use crate::visibility::stack::{Cell, Heights, Stack};

static NO_STACK: Stack = Stack::new();

/// The rays on their way to the next column and the next row. Between sweeps there are none.
#[derive(Clone, Debug, Default)]
pub(super) struct Front {
    along_x: Vec<Bundle>,
    along_z: Vec<Bundle>,
    /// For each column, the cells of `along_z` that may have rays.
    live_z: Vec<Live>,
}

#[derive(Clone, Copy, Debug)]
struct Live {
    start: usize,
    end: usize,
}

impl Live {
    const NONE: Self = Self { start: usize::MAX, end: 0 };

    #[inline(always)]
    fn add(&mut self, at: usize) {
        *self = Self { start: self.start.min(at), end: at + 1 };
    }

    #[inline(always)]
    fn union(self, other: Self) -> Self {
        Self { start: self.start.min(other.start), end: self.end.max(other.end) }
    }

    fn range(self) -> Range<usize> {
        self.start.min(self.end)..self.end
    }
}

pub(super) struct Sweep<'a, R> {
    pub(super) map: &'a ChunkMap,
    pub(super) plan: &'a Plan,
    pub(super) octant: &'a Octant,
    pub(super) rays: R,
    pub(super) found: &'a mut Found,
}

/// One column's share of the front.
struct Column<'a> {
    i: usize,
    k: usize,
    along_x: &'a mut [Bundle],
    along_z: &'a mut [Bundle],
}

impl<R: Rays> Sweep<'_, R> {
    pub(super) fn run(&mut self, front: &mut Front) {
        let [width, height, depth] = self.octant.size;
        let grow = |rays: &mut Vec<_>, len: usize| rays.resize(rays.len().max(len), Bundle::NONE);
        grow(&mut front.along_x, height);
        grow(&mut front.along_z, width * height);
        front.live_z.resize(width, Live::NONE);
        let has_inflow = self.octant.inflow.contains(&true);
        let mut columns = Live { start: 0, end: 1 };
        for k in 0..depth {
            let fed = if has_inflow { Live { start: 0, end: width } } else { columns };
            let mut live_x = Live::NONE;
            columns = Live::NONE;
            for i in fed.start..width {
                let live = live_x.union(front.live_z[i]);
                if live.end > 0 || has_inflow || i + k == 0 {
                    let along_z = &mut front.along_z[i * height..][..height];
                    let column = Column { i, k, along_x: &mut front.along_x[..height], along_z };
                    [live_x, front.live_z[i]] = self.column(column, live, has_inflow);
                    if front.live_z[i].end > 0 {
                        columns.add(i);
                    }
                } else if i >= fed.end {
                    break;
                }
            }
            front.along_x[live_x.range()].fill(Bundle::NONE);
            if columns.end == 0 && !has_inflow {
                return;
            }
        }
        for (i, live) in front.live_z.drain(..).enumerate() {
            front.along_z[i * height..][live.range()].fill(Bundle::NONE);
        }
    }

    /// Gives the cells that pass rays on along X and along Z.
    #[inline(always)]
    fn column(&mut self, mut column: Column<'_>, mut live: Live, has_inflow: bool) -> [Live; 2] {
        let (octant, plan, Column { i, k, .. }) = (self.octant, self.plan, &column);
        let (i, k) = (*i, *k);
        let patch = octant.key([i, 0, k]).patch();
        let in_zone = plan.frustum.zone.heights(patch);
        let mut open = octant.in_view(i, k);
        if plan.is_centered() {
            open.end = open.end.min(octant.cells(in_zone).end);
        }
        let (mut along_y, mut starts) = (Bundle::NONE, 0..0);
        if has_inflow {
            starts = self.let_in(&mut column, &open, &mut along_y, &mut live);
        } else if i + k == 0 {
            (starts, live) = (0..1, Live { start: 0, end: 1 });
        }
        let stack = self.map.stack(patch).unwrap_or(&NO_STACK);
        let held = octant.cells(stack.held().overlap(in_zone));
        let wanted = match plan.goal {
            Goal::Draw => 0..0,
            Goal::Load => octant.cells(stack.filled.unwrap_or(Heights::ALL).overlap(in_zone)),
        };
        let [mut reached, mut live_x, mut live_z] = [Live::NONE; 3];
        let mut is_rising = false;
        for j in live.start..column.along_x.len() {
            if j >= live.end && !is_rising {
                break;
            }
            let corners = octant.corners([i, j, k]);
            let entering = [column.along_x[j], along_y, column.along_z[j]];
            let is_start = starts.contains(&j);
            let all = entering[0].merged(entering[2]).merged(entering[1]);
            let [min, max] = octant.whole(corners);
            let all = if is_start { R::ALL } else { all }.clipped(self.rays.through(min, max));
            if all.is_empty() | (j < open.start) | (j >= open.end) {
                [column.along_x[j], along_y, column.along_z[j]] = [Bundle::NONE; 3];
                is_rising = false;
                continue;
            }
            reached.add(j);
            let key = octant.key([i, j, k]);
            let cell = if held.contains(&j) { stack.cell(key.y) } else { None };
            if cell.is_none() && wanted.contains(&j) {
                self.found.add(key);
            }
            let mut leaving = [Some(all); 3];
            if let Some(cell) = cell
                && let Some(content) = cell.content()
            {
                if plan.goal == Goal::Draw && self.clip(all, corners, content).is_some() {
                    self.found.add(key);
                }
                if !is_start {
                    leaving = self.pass(cell, corners, entering);
                } else if !plan.is_buried {
                    leaving = self.leave(cell, corners, all);
                }
            }
            [column.along_x[j], along_y, column.along_z[j]] =
                leaving.map(|rays| rays.unwrap_or(Bundle::NONE));
            is_rising = leaving[1].is_some();
            if leaving[0].is_some() {
                live_x.add(j);
            }
            if leaving[2].is_some() {
                live_z.add(j);
            }
        }
        if reached.end > 0 {
            self.found.reach([reached.start, reached.end - 1].map(|j| octant.key([i, j, k])));
        }
        [live_x, live_z]
    }

    /// Adds the rays that come from outside the octant's box, and gives the cells where more start.
    fn let_in(
        &self,
        column: &mut Column<'_>,
        open: &Range<usize>,
        along_y: &mut Bundle,
        live: &mut Live,
    ) -> Range<usize> {
        if open.is_empty() {
            return 0..0;
        }
        let [from_x, from_y, from_z] = self.octant.inflow;
        let mut wake = |cells: &Range<usize>| {
            if !cells.is_empty() {
                *live = live.union(Live { start: cells.start, end: cells.end });
            }
        };
        if from_x && column.i == 0 {
            column.along_x[open.clone()].fill(R::ALL);
            wake(open);
        }
        if from_z && column.k == 0 {
            column.along_z[open.clone()].fill(R::ALL);
            wake(open);
        }
        if from_y && open.start == 0 {
            *along_y = R::ALL;
            wake(&(0..1));
        }
        let starts = self.octant.starts(column.i, column.k);
        let starts = starts.start.max(open.start)..starts.end.min(open.end);
        wake(&starts);
        starts
    }

    /// The rays that leave on each axis, of those that enter on each.
    #[inline(always)]
    fn pass(&self, cell: &Cell, corners: [Lanes; 2], entering: [Bundle; 3]) -> [Option<Bundle>; 3] {
        let (openings, octant) = (&cell.openings, self.octant);
        let mut joined = [Bundle::NONE; 3];
        for (axis, rays) in entering.into_iter().enumerate() {
            let pairs = octant.pairs[axis].map(|pair| openings.pairs & pair != 0);
            if pairs.contains(&true)
                && !rays.is_empty()
                && let Some(rays) =
                    self.clip(rays, corners, &openings.rectangles[octant.entries[axis] as usize])
            {
                for exit in (0..3).filter(|&exit| pairs[exit]) {
                    joined[exit] = joined[exit].merged(rays);
                }
            }
        }
        let leave = |axis: usize| {
            let rectangle = &openings.rectangles[octant.exits[axis] as usize];
            if joined[axis].is_empty() { None } else { self.clip(joined[axis], corners, rectangle) }
        };
        [leave(0), leave(1), leave(2)]
    }

    /// The same for rays that start inside the chunk.
    fn leave(&self, cell: &Cell, corners: [Lanes; 2], rays: Bundle) -> [Option<Bundle>; 3] {
        self.octant.exits.map(|exit| {
            let rectangle = &cell.openings.rectangles[exit as usize];
            self.clip(rays, corners, rectangle).filter(|_| cell.openings.is_open(exit))
        })
    }

    #[inline(always)]
    fn clip(&self, rays: Bundle, corners: [Lanes; 2], bounds: &Bounds) -> Option<Bundle> {
        let [min, max] = self.octant.place(corners, bounds);
        let rays = rays.clipped(self.rays.through(min, max));
        (!rays.is_empty()).then_some(rays)
    }
}
