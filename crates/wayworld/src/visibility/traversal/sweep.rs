//! Carries bundles of rays through one octant.
//!
//! The sweep goes row by row (`k`), column by column (`i`) and cell by cell (`j`). Rays only travel
//! towards greater indices, so a cell comes after the three cells that feed it. Cells without rays
//! are skipped.
//!
//! This is the hot loop of culling, and is written to have few branches. A set of axes is a number
//! with the bits `X`, `Y` and `Z`.

use std::ops::Range;

use super::bundle::{LaneBox, Lanes, RayBundle, RayKind};
use super::octant::Octant;
use super::query::TraversalKind;
use super::results::TraversalResults;
use super::wavefront::{ActiveCells, ColumnRays, Wavefront};
use crate::visibility::Openings;
use crate::visibility::openings::LocalBox;
use crate::visibility::stack::{ChunkStack, ChunkStacks, ChunkSummary};

const X: usize = 1;
const Y: usize = 2;
const Z: usize = 4;
/// The box around a chunk's voxels is tested against the rays as if it were a fourth exit.
const CONTENT: usize = 8;

/// The cells of a column that pass rays on along X, and along Z.
struct Onward {
    x: ActiveCells,
    z: ActiveCells,
}

pub(super) struct Sweep<'a, R> {
    pub(super) stacks: &'a ChunkStacks,
    pub(super) kind: TraversalKind,
    /// How rays can leave the eye's chunk, unless that chunk hides nothing.
    pub(super) eye_openings: Option<&'a Openings>,
    pub(super) octant: &'a Octant,
    pub(super) rays: R,
    pub(super) results: &'a mut TraversalResults,
}

impl<R: RayKind> Sweep<'_, R> {
    #[inline(never)]
    pub(super) fn run(&mut self, wavefront: &mut Wavefront) {
        let [width, height, depth] = self.octant.size;
        wavefront.prepare(width, (0..height).map(|j| self.slab_rays([0, j, 0], Y)));
        let has_outside_rays = self.octant.enters_from_outside.contains(&true);
        let mut columns = ActiveCells::of(&(0..1));
        for k in 0..depth {
            let fed_columns = if has_outside_rays { ActiveCells::of(&(0..width)) } else { columns };
            let mut active_x = ActiveCells::NONE;
            columns = ActiveCells::NONE;
            for i in fed_columns.start..width {
                let active = active_x.union(wavefront.active_z[i]);
                if active.has_any() || has_outside_rays || i + k == 0 {
                    Onward { x: active_x, z: wavefront.active_z[i] } =
                        self.sweep_column(wavefront.column(i, k, active), has_outside_rays);
                    columns.add_if(wavefront.active_z[i].has_any(), i);
                } else if i >= fed_columns.end {
                    break;
                }
            }
            wavefront.along_x[active_x.range()].fill(RayBundle::NONE);
            if !columns.has_any() && !has_outside_rays {
                return;
            }
        }
        wavefront.clear();
    }

    #[inline(always)]
    fn sweep_column(&mut self, mut column: ColumnRays<'_>, has_outside_rays: bool) -> Onward {
        let (octant, i, k) = (self.octant, column.i, column.k);
        let patch = octant.key([i, 0, k]).patch();
        let (stack, in_range) = (self.stacks.get(patch), self.results.in_range(patch));
        let mut open = octant.in_view.cells(i, k);
        if octant.is_centered {
            open.end = open.end.min(octant.cells(in_range).end);
        }
        if has_outside_rays {
            self.add_outside_rays(&mut column, &open);
        } else if i + k == 0 {
            (column.starts, column.active) = (0..1, ActiveCells::of(&(0..1)));
        }
        let occupied = match self.kind {
            TraversalKind::Draw => stack.resident,
            TraversalKind::Load => stack.resident.union(stack.non_air),
        };
        let occupied = octant.cells(occupied.intersection(in_range));
        let mut cells = column.active.start.max(open.start)..open.end.min(column.height_rays.len());
        let passed = self.sweep_cells(&mut column, &mut cells, &stack, occupied);
        if !cells.is_empty() {
            self.results
                .note_reached(octant.key([i, cells.start, k]), octant.key([i, cells.end - 1, k]));
        }
        column.drop_outside(cells);
        passed
    }

    /// Carries the rays through `cells`, and shortens that range to where the rays end. Cells
    /// outside `occupied` are air, and need no look-up.
    #[inline(always)]
    fn sweep_cells(
        &mut self,
        column: &mut ColumnRays<'_>,
        cells: &mut Range<usize>,
        stack: &ChunkStack<'_>,
        occupied: Range<usize>,
    ) -> Onward {
        let (i, k, end, mut along_y) = (column.i, column.k, cells.end, column.along_y);
        let (along_x, along_z) = (&mut column.along_x[..end], &mut column.along_z[..end]);
        let (across, height_rays) = (self.slab_rays([i, 0, k], X | Z), &column.height_rays[..end]);
        let [mut active_x, mut active_z] = [ActiveCells::NONE; 2];
        let mut j = cells.start;
        while j < end {
            let is_start = column.starts.contains(&j);
            let entering = if is_start { [R::ALL; 3] } else { [along_x[j], along_y, along_z[j]] };
            let whole = R::combine(across, height_rays[j]);
            let rays = entering[0].merged(entering[2]).merged(entering[1]).clipped(whole);
            let is_active = !rays.is_empty();
            let mut exits = if is_active { X | Y | Z } else { 0 };
            let mut leaving = [rays.kept_if(is_active); 4];
            if is_active & occupied.contains(&j) {
                let enters = |a: usize| usize::from(!entering[a].clipped(whole).is_empty()) << a;
                let entries = if is_start { 0 } else { enters(0) | enters(1) | enters(2) };
                exits = self.visit(stack, [i, j, k], entries, &mut leaving);
            }
            [along_x[j], along_y, along_z[j], _] = leaving;
            active_x.add_if(exits & X != 0, j);
            active_z.add_if(exits & Z != 0, j);
            j += 1;
            if (j >= column.active.end) & (exits & Y == 0) {
                break;
            }
        }
        cells.end = j;
        if j == column.height_rays.len() && !along_y.is_empty() {
            self.results.note_escape(self.octant.exits[1]);
        }
        Onward { x: active_x, z: active_z }
    }

    /// Lists a chunk if the traversal seeks it, and returns the axes on which rays leave it.
    ///
    /// `entries` has the axes on which rays enter, or none if they start inside. Each of `leaving`
    /// comes in as all rays in the chunk, and is narrowed to those that leave by X, Y, Z or
    /// `CONTENT`.
    #[inline(always)]
    fn visit(
        &mut self,
        stack: &ChunkStack<'_>,
        at: [usize; 3],
        entries: usize,
        leaving: &mut [RayBundle; 4],
    ) -> usize {
        let (octant, rays) = (self.octant, leaving[0]);
        let (key, origin) = (octant.key(at), octant.origin_of(at));
        let Some(chunk) = stack.get(key.y).filter(|chunk| chunk.is_drawable) else {
            self.results.add_if(self.kind == TraversalKind::Load && !stack.is_known(key.y), key);
            return X | Y | Z;
        };
        let (rectangles, mut open) = self.connected_exits(chunk, entries);
        let rectangle = |axis: usize| &rectangles[octant.exits[axis] as usize];
        let boxes = [rectangle(0), rectangle(1), rectangle(2), &chunk.content];
        open |= if self.kind == TraversalKind::Draw { CONTENT } else { 0 };
        let mut exits = 0;
        *leaving = [RayBundle::NONE; 4];
        while open != 0 {
            let axis = open.trailing_zeros() as usize % 4;
            open &= open - 1;
            let rays = rays.clipped(self.rays.through(octant.place(origin, boxes[axis])));
            exits |= usize::from(!rays.is_empty()) << axis;
            leaving[axis] = rays.kept_if(!rays.is_empty());
        }
        self.results.add_if(exits & CONTENT != 0, key);
        exits
    }

    /// The opening of each face, and the axes whose exit face is connected to an entry face.
    #[inline(always)]
    fn connected_exits<'a>(
        &'a self,
        chunk: &'a ChunkSummary,
        entries: usize,
    ) -> (&'a [LocalBox; 6], usize) {
        let joined = |a: usize| usize::from(self.octant.pairs[entries][a] & chunk.pairs != 0) << a;
        match self.eye_openings {
            _ if entries != 0 => (&chunk.rectangles, joined(0) | joined(1) | joined(2)),
            Some(openings) => {
                let open = |a: usize| usize::from(openings.is_open(self.octant.exits[a])) << a;
                (&openings.rectangles, open(0) | open(1) | open(2))
            }
            None => (&[LocalBox::WHOLE; 6], X | Y | Z),
        }
    }

    /// The rays through a cell's slabs on `axes` alone, for [`RayKind::combine`].
    #[inline(always)]
    fn slab_rays(&self, cell: [usize; 3], axes: usize) -> RayBundle {
        let LaneBox { min, max } = self.octant.place(self.octant.origin_of(cell), &LocalBox::WHOLE);
        let only = |at: Lanes| {
            let lane = |a: usize| if axes >> a & 1 == 1 { at[a] } else { R::NEUTRAL };
            [lane(0), lane(1), lane(2), R::NEUTRAL]
        };
        self.rays.through(LaneBox { min: only(min), max: only(max) })
    }

    /// Adds the rays that come from outside the octant's box, or start on the near plane.
    #[inline(always)]
    fn add_outside_rays(&self, column: &mut ColumnRays<'_>, open: &Range<usize>) {
        if open.is_empty() {
            return;
        }
        let [from_x, from_y, from_z] = self.octant.enters_from_outside;
        let sides = [
            (from_x && column.i == 0, &mut *column.along_x),
            (from_z && column.k == 0, column.along_z),
        ];
        for (_, rays) in sides.into_iter().filter(|&(is_outermost, _)| is_outermost) {
            rays[open.clone()].fill(R::ALL);
            column.active = column.active.union(ActiveCells::of(open));
        }
        if from_y && open.start == 0 {
            column.along_y = R::ALL;
            column.active = column.active.union(ActiveCells::of(&(0..1)));
        }
        if let Some(starts) = &self.octant.near_plane {
            let starts = starts.cells(column.i, column.k);
            column.starts = starts.start.max(open.start)..starts.end.min(open.end);
            column.active = column.active.union(ActiveCells::of(&column.starts));
        }
    }
}
