//! Carries bundles of rays through an octant: row by row, column by column and cell by cell, so
//! that a chunk comes after the three that feed it.
//!
//! A set of axes is a number with a bit for each.

use std::ops::Range;

use super::bundle::{Bundle, Lanes, Rays};
use super::front::{Column, Front, Live};
use super::octant::Octant;
use super::{Found, Goal};
use crate::visibility::Openings;
use crate::visibility::openings::Bounds;
use crate::visibility::stack::{Cell, Stack, Stacks};

const X: usize = 1;
const Y: usize = 2;
const Z: usize = 4;
/// What there is to draw in a chunk is tested like a fourth exit.
const CONTENT: usize = 8;

pub(super) struct Sweep<'a, R> {
    pub(super) stacks: &'a Stacks,
    pub(super) goal: Goal,
    /// Those of the eye's chunk, if it hides anything.
    pub(super) ways_out: Option<&'a Openings>,
    pub(super) octant: &'a Octant,
    pub(super) rays: R,
    pub(super) found: &'a mut Found,
}

impl<R: Rays> Sweep<'_, R> {
    #[inline(never)]
    pub(super) fn run(&mut self, front: &mut Front) {
        let [width, height, depth] = self.octant.size;
        front.prepare(width, (0..height).map(|j| self.slab([0, j, 0], Y)));
        let has_inflow = self.octant.inflow.contains(&true);
        let mut columns = Live::of(&(0..1));
        for k in 0..depth {
            let fed = if has_inflow { Live::of(&(0..width)) } else { columns };
            let mut live_x = Live::NONE;
            columns = Live::NONE;
            for i in fed.start..width {
                let live = live_x.union(front.live_z[i]);
                if live.is_any() || has_inflow || i + k == 0 {
                    [live_x, front.live_z[i]] = self.column(front.column(i, k, live), has_inflow);
                    columns.add_if(front.live_z[i].is_any(), i);
                } else if i >= fed.end {
                    break;
                }
            }
            front.along_x[live_x.range()].fill(Bundle::NONE);
            if !columns.is_any() && !has_inflow {
                return;
            }
        }
        front.clear();
    }

    /// Gives the cells that pass rays on along X and along Z.
    #[inline(always)]
    fn column(&mut self, mut column: Column<'_>, has_inflow: bool) -> [Live; 2] {
        let (octant, i, k) = (self.octant, column.i, column.k);
        let patch = octant.key([i, 0, k]).patch();
        let (stack, in_zone) = (self.stacks.get(patch), self.found.in_zone(patch));
        let mut open = octant.in_view.cells(i, k);
        if octant.is_centered {
            open.end = open.end.min(octant.cells(in_zone).end);
        }
        if has_inflow {
            self.let_in(&mut column, &open);
        } else if i + k == 0 {
            (column.starts, column.live) = (0..1, Live::of(&(0..1)));
        }
        let busy =
            if self.goal == Goal::Draw { stack.held } else { stack.held.union(stack.filled) };
        let mut cells = column.live.start.max(open.start)..open.end.min(column.levels.len());
        let passed =
            self.climb(&mut column, &mut cells, &stack, octant.cells(busy.overlap(in_zone)));
        if !cells.is_empty() {
            self.found.reach([octant.key([i, cells.start, k]), octant.key([i, cells.end - 1, k])]);
        }
        column.drop_outside(cells);
        passed
    }

    /// Goes through `cells`, and cuts them short where the rays end. All but `busy` ones are air.
    #[inline(always)]
    fn climb(
        &mut self,
        column: &mut Column<'_>,
        cells: &mut Range<usize>,
        stack: &Stack<'_>,
        busy: Range<usize>,
    ) -> [Live; 2] {
        let (i, k, end, mut along_y) = (column.i, column.k, cells.end, column.along_y);
        let (along_x, along_z) = (&mut column.along_x[..end], &mut column.along_z[..end]);
        let (across, levels) = (self.slab([i, 0, k], X | Z), &column.levels[..end]);
        let [mut live_x, mut live_z] = [Live::NONE; 2];
        let mut j = cells.start;
        while j < end {
            let is_start = column.starts.contains(&j);
            let entering = if is_start { [R::ALL; 3] } else { [along_x[j], along_y, along_z[j]] };
            let whole = R::join(across, levels[j]);
            let rays = entering[0].merged(entering[2]).merged(entering[1]).clipped(whole);
            let is_live = !rays.is_empty();
            let mut exits = if is_live { X | Y | Z } else { 0 };
            let mut leaving = [rays.kept_if(is_live); 4];
            if is_live & busy.contains(&j) {
                let enters = |a: usize| usize::from(!entering[a].clipped(whole).is_empty()) << a;
                let entries = if is_start { 0 } else { enters(0) | enters(1) | enters(2) };
                exits = self.visit(stack, [i, j, k], entries, &mut leaving);
            }
            [along_x[j], along_y, along_z[j], _] = leaving;
            live_x.add_if(exits & X != 0, j);
            live_z.add_if(exits & Z != 0, j);
            j += 1;
            if (j >= column.live.end) & (exits & Y == 0) {
                break;
            }
        }
        cells.end = j;
        [live_x, live_z]
    }

    /// Lists a chunk if it is sought, narrows the rays in it to those that leave on each axis, and
    /// gives the axes on which any do. With no `entries`, the rays start inside it.
    #[inline(always)]
    fn visit(
        &mut self,
        stack: &Stack<'_>,
        at: [usize; 3],
        entries: usize,
        leaving: &mut [Bundle; 4],
    ) -> usize {
        let (octant, rays) = (self.octant, leaving[0]);
        let (key, corners) = (octant.key(at), octant.corners(at));
        let Some(cell) = stack.cell(key.y).filter(|cell| cell.is_drawable) else {
            self.found.add_if(self.goal == Goal::Load && !stack.knows(key.y), key);
            return X | Y | Z;
        };
        let (rectangles, mut open) = self.ways_through(cell, entries);
        let rectangle = |axis: usize| &rectangles[octant.exits[axis] as usize];
        let boxes = [rectangle(0), rectangle(1), rectangle(2), &cell.content];
        open |= if self.goal == Goal::Draw { CONTENT } else { 0 };
        let mut exits = 0;
        *leaving = [Bundle::NONE; 4];
        while open != 0 {
            let axis = open.trailing_zeros() as usize % 4;
            open &= open - 1;
            let [min, max] = octant.place(corners, boxes[axis]);
            let rays = rays.clipped(self.rays.through(min, max));
            exits |= usize::from(!rays.is_empty()) << axis;
            leaving[axis] = rays.kept_if(!rays.is_empty());
        }
        self.found.add_if(exits & CONTENT != 0, key);
        exits
    }

    /// The opening of each face, and the axes whose exits are joined to an entry.
    #[inline(always)]
    fn ways_through<'a>(&'a self, cell: &'a Cell, entries: usize) -> (&'a [Bounds; 6], usize) {
        let joined = |a: usize| usize::from(self.octant.pairs[entries][a] & cell.pairs != 0) << a;
        match self.ways_out {
            _ if entries != 0 => (&cell.rectangles, joined(0) | joined(1) | joined(2)),
            Some(ways) => {
                let open = |a: usize| usize::from(ways.is_open(self.octant.exits[a])) << a;
                (&ways.rectangles, open(0) | open(1) | open(2))
            }
            None => (&[Bounds::WHOLE; 6], X | Y | Z),
        }
    }

    /// The rays through a cell as far as some axes go, for [`Rays::join`].
    #[inline(always)]
    fn slab(&self, cell: [usize; 3], axes: usize) -> Bundle {
        let [min, max] = self.octant.place(self.octant.corners(cell), &Bounds::WHOLE);
        let only = |at: Lanes| {
            let lane = |a: usize| if axes >> a & 1 == 1 { at[a] } else { R::NEUTRAL };
            [lane(0), lane(1), lane(2), R::NEUTRAL]
        };
        self.rays.through(only(min), only(max))
    }

    /// Adds the rays that come from outside the octant's box, or start on the near plane.
    #[inline(always)]
    fn let_in(&self, column: &mut Column<'_>, open: &Range<usize>) {
        if open.is_empty() {
            return;
        }
        let [from_x, from_y, from_z] = self.octant.inflow;
        let sides = [
            (from_x && column.i == 0, &mut *column.along_x),
            (from_z && column.k == 0, column.along_z),
        ];
        for (_, rays) in sides.into_iter().filter(|&(is_outermost, _)| is_outermost) {
            rays[open.clone()].fill(R::ALL);
            column.live = column.live.union(Live::of(open));
        }
        if from_y && open.start == 0 {
            column.along_y = R::ALL;
            column.live = column.live.union(Live::of(&(0..1)));
        }
        if let Some(starts) = &self.octant.starts {
            let starts = starts.cells(column.i, column.k);
            column.starts = starts.start.max(open.start)..starts.end.min(open.end);
            column.live = column.live.union(Live::of(&column.starts));
        }
    }
}
