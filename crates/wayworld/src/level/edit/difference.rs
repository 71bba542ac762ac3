//! Describes an edited patch as boxes to fill in the level's own patch.
//!
//! Each column gives the runs of height steps in which the two patches differ. Runs are then merged
//! into boxes along x and along z, as greedy meshing merges faces. A box may reach past a run over
//! unchanged steps of its own material, so that a pit on a hillside is one box rather than one for
//! each column.
//!
//! The boxes depend only on the two patches, never on the edits that led there. A box never covers
//! another box's run, so each can be reverted alone.

use std::ops::Range;

use crate::level::terrain::{MaterialId, PATCH_SIDE, Patch, Span};

const SIDE: usize = PATCH_SIDE as usize;

/// A box of one material within a patch. It fills the height steps `bottom..top`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FilledBox {
    /// The least and the greatest `[x, z]` inside, from the patch's corner.
    pub min: [u8; 2],
    pub max: [u8; 2],
    pub bottom: i32,
    pub top: i32,
    pub material: MaterialId,
}

/// Changed height steps of one material, in one column or in several.
#[derive(Clone)]
struct Run {
    steps: Range<i32>,
    material: MaterialId,
    /// The steps that a box may cover here without changing anything more.
    room: Range<i32>,
}

impl Run {
    /// Merges two runs of one material, if they share their bottom or their top and the result fits
    /// in the `room` of both.
    fn merged(&self, other: &Self) -> Option<Self> {
        let (own, theirs) = (&self.steps, &other.steps);
        let steps = own.start.min(theirs.start)..own.end.max(theirs.end);
        let room = self.room.start.max(other.room.start)..self.room.end.min(other.room.end);
        let is_aligned = own.start == theirs.start || own.end == theirs.end;
        let fits = room.start <= steps.start && steps.end <= room.end;
        let material = self.material;
        (is_aligned && fits && material == other.material).then_some(Self { steps, material, room })
    }
}

/// The boxes that turn `level` into `edited`, in sorted order.
pub(crate) fn difference(level: &Patch, edited: &Patch) -> Vec<FilledBox> {
    let runs = |index| changed_runs(level.nth_column(index), edited.nth_column(index));
    let mut columns = Vec::from_iter((0..SIDE * SIDE).map(runs));
    let mut boxes = Vec::new();
    for first in 0..SIDE * SIDE {
        let (x, z) = (first % SIDE, first / SIDE);
        while let Some(mut run) = columns[first].pop() {
            let mut absorbs =
                |start: usize, width| absorb(&mut run, &mut columns[start..][..width]);
            let width = 1 + (1..SIDE - x).take_while(|&more| absorbs(first + more, 1)).count();
            let rows =
                (1..SIDE - z).take_while(|&more| absorbs(first + more * SIDE, width)).count();
            boxes.push(FilledBox {
                min: [x as u8, z as u8],
                max: [(x + width - 1) as u8, (z + rows) as u8],
                bottom: run.steps.start,
                top: run.steps.end,
                material: run.material,
            });
        }
    }
    boxes.sort_unstable();
    boxes
}

/// Moves one matching run from each column into `run`. If any column has no match, changes nothing
/// and returns `false`.
fn absorb(run: &mut Run, columns: &mut [Vec<Run>]) -> bool {
    let (mut grown, mut taken) = (run.clone(), [0; SIDE]);
    for (column, taken) in columns.iter().zip(&mut taken) {
        let found = column.iter().enumerate().find_map(|(at, run)| Some((at, grown.merged(run)?)));
        let Some(found) = found else { return false };
        (*taken, grown) = found;
    }
    for (column, at) in columns.iter_mut().zip(taken) {
        column.remove(at);
    }
    *run = grown;
    true
}

/// The uniform range of steps around `height`, as a span that may be air. The top step of a sloped
/// span is a range of its own, since filling it would flatten it.
fn stretch_at(spans: &[Span], height: i32) -> Span {
    let next = spans.partition_point(|span| span.top <= height);
    let floor = next.checked_sub(1).map_or(i32::MIN, |below| spans[below].top);
    match spans.get(next) {
        None => Span::new(floor, i32::MAX, MaterialId::AIR),
        Some(span) if height < span.bottom => Span::new(floor, span.bottom, MaterialId::AIR),
        Some(&span) if span.slope == 0 => span,
        Some(&span) if height == span.top - 1 => Span { bottom: height, ..span },
        Some(span) => Span::new(span.bottom, span.top - 1, span.material),
    }
}

/// The runs in which one column of `edited` differs from `level`, from the bottom up.
fn changed_runs(level: &[Span], edited: &[Span]) -> Vec<Run> {
    let (mut runs, mut height) = (Vec::<Run>::new(), i32::MIN);
    while level != edited && height < i32::MAX {
        let (old, new) = (stretch_at(level, height), stretch_at(edited, height));
        let steps = height..old.top.min(new.top);
        height = steps.end;
        match runs.last_mut() {
            _ if (old.material, old.slope) == (new.material, new.slope) => {}
            Some(last) if last.steps.end == steps.start && last.material == new.material => {
                last.steps.end = steps.end;
            }
            last => {
                let mut room = new.bottom..new.top;
                if let Some(last) = last {
                    last.room.end = last.room.end.min(steps.start);
                    room.start = room.start.max(last.steps.end);
                }
                runs.push(Run { steps, material: new.material, room });
            }
        }
    }
    runs
}
