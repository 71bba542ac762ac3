//! Where one body can stand in a window, and the short steps that it can take.

use std::ops::Range;

use super::clearance::Clearance;
use super::solids::Solids;
use super::{Fit, Window};
use crate::base::space::{Column, Direction, Lattice, MAX_DIRECTIONS, SHORT_DIRECTIONS};
use crate::level::terrain::TerrainKind;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Stand {
    pub floor: i32,
    /// The lowest solid over any column that the body touches.
    ceiling: i32,
    pub kind: TerrainKind,
}

pub(super) struct Field {
    lattice: Lattice,
    window: Window,
    /// Where each column's stands start, and one more for the end.
    starts: Vec<u32>,
    /// Each column's from the top down.
    pub stands: Vec<Stand>,
    /// For each stand, the stand that each short step reaches.
    steps: Vec<[u32; MAX_DIRECTIONS / 2]>,
}

impl Field {
    pub(super) fn new(solids: &Solids, lattice: Lattice, fit: &Fit, window: Window) -> Self {
        let mut clearance = Clearance::new(lattice, fit);
        let (mut starts, mut stands) = (vec![0], Vec::new());
        for column in window.volume().columns() {
            let mut above = i32::MAX;
            for solid in solids.column(column).iter().rev() {
                let (floor, mut ceiling) = (solid.top, std::mem::replace(&mut above, solid.bottom));
                if solid.slope > fit.slope || ceiling < floor + fit.height {
                    continue;
                }
                ceiling = ceiling.min(clearance.ceiling(solids, column, floor, fit));
                if ceiling >= floor + fit.height {
                    stands.push(Stand { floor, ceiling, kind: solid.kind });
                }
            }
            starts.push(stands.len() as u32);
        }
        let mut field = Self { lattice, window, starts, stands, steps: Vec::new() };
        field.steps = field.short_steps(fit);
        field
    }

    /// The stands of a column; none outside the window.
    #[inline]
    pub(super) fn column(&self, column: Column) -> Range<usize> {
        let Some(index) = self.window.index(column) else { return 0..0 };
        self.starts[index] as usize..self.starts[index + 1] as usize
    }

    /// The stand that a step reaches. A long one needs both ways round it to end on the same stand.
    #[inline]
    pub(super) fn step(&self, from: usize, direction: Direction) -> Option<usize> {
        let short = |from: usize, direction: Direction| {
            Some(self.steps[from][direction.index() / 2])
                .filter(|&to| to != NONE)
                .map(|to| to as usize)
        };
        if !direction.is_long() {
            return short(from, direction);
        }
        let [left, right] = self.lattice.flanks(direction);
        let end = short(short(from, left)?, right)?;
        (short(short(from, right)?, left)? == end).then_some(end)
    }

    fn short_steps(&self, fit: &Fit) -> Vec<[u32; MAX_DIRECTIONS / 2]> {
        let mut steps = vec![[NONE; MAX_DIRECTIONS / 2]; self.stands.len()];
        for column in self.window.volume().columns() {
            let here = self.column(column);
            if here.is_empty() {
                continue;
            }
            for direction in Direction::each(self.lattice.all_exits() & SHORT_DIRECTIONS) {
                let [dx, dz] = self.lattice.offset(column.z, direction);
                let mut beside = self.column(Column::new(column.x + dx, column.z + dz));
                for index in here.clone() {
                    let from = self.stands[index];
                    // As climb is less than height, only the highest floor in reach can be the one.
                    while !beside.is_empty()
                        && self.stands[beside.start].floor > from.floor + fit.climb
                    {
                        beside.start += 1;
                    }
                    if !beside.is_empty() && fits_through(from, self.stands[beside.start], fit) {
                        steps[index][direction.index() / 2] = beside.start as u32;
                    }
                }
            }
        }
        steps
    }
}

/// Whether the body has headroom over the start for a rise, and a clear shaft for a fall.
#[inline]
fn fits_through(from: Stand, to: Stand, fit: &Fit) -> bool {
    to.floor >= from.floor - fit.drop
        && from.ceiling.min(to.ceiling) >= from.floor.max(to.floor) + fit.height
}
