//! Modules along the edges of materials, such as fences around fields.
//!
//! A column is on an edge if its top floor has one of the layer's materials and the column on one
//! side of it does not. A *run* is a straight row of columns with an edge on the same side, and
//! the layer's rule fills each run. Runs are cut at every 32nd column, so a piece depends only on
//! nearby ground, and comes out the same whichever area is being placed.
//!
//! A piece's id holds its run's first column, its position in the run, and the side.

use std::collections::BTreeMap;

use super::InstanceId;
use super::candidate::Candidate;
use super::floors::FloorReader;
use super::frame::{Frame, grown};
use super::materials::MaterialFilter;
use crate::Result;
use crate::level::terrain::Area;
use crate::scenery::collection::Rule;
use crate::scenery::collection::random::RandomBits;

/// Runs are cut at multiples of this many columns.
pub(super) const MAX_RUN: i32 = 32;
/// The `[x, z]` offset to the neighbour on each side of a column.
const SIDES: [[i32; 2]; 4] = [[0, -1], [0, 1], [-1, 0], [1, 0]];

/// The axis that an edge on this side runs along: 0 for X and 1 for Z.
fn axis_along(side: usize) -> usize {
    side / 2
}

/// The columns in which the piece of this id can lie.
pub(super) fn area_of_piece(id: InstanceId) -> Option<Area> {
    let [x, z] = id.coordinates().map(|v| i32::try_from(v).ok());
    let (min, side) = ([x?, z?], id.detail() as usize % SIDES.len());
    let mut max = min;
    max[axis_along(side)] |= MAX_RUN - 1;
    Some(grown(Area { min, max }, 1))
}

/// The greatest length that a piece can be stretched to.
pub(super) fn longest_piece(rule: &Rule, frame: &Frame) -> f64 {
    if rule.is_random() || !frame.is_square() {
        return f64::from(MAX_RUN) * frame.spacing;
    }
    // Try every length that a run can have. One that the rule can't fill never gets a piece.
    let lengths = (1..=2 * MAX_RUN).map(|halves| f64::from(halves) / 2.0 * frame.spacing);
    let pieces = lengths.filter_map(|length| rule.fill(length, 0).ok()).flatten();
    pieces.map(|piece| piece.length).fold(0.0, f64::max)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct RunEnd {
    column: [i32; 2],
    /// Whether the edge goes on in another run.
    is_cut: bool,
}

/// Finds a border layer's runs and fills them.
pub(super) struct BorderFinder<'a, 'b> {
    pub rule: &'a Rule,
    pub materials: &'a MaterialFilter,
    pub tag: u32,
    pub random: RandomBits,
    pub frame: &'a Frame,
    pub floors: &'a mut FloorReader<'b>,
}

impl BorderFinder<'_, '_> {
    /// Adds the pieces of every run that comes within a column of an area.
    pub(super) fn find(&mut self, area: Area, found: &mut Vec<Candidate>) -> Result<()> {
        // `runs` maps a run's first end and its side to any one of its columns.
        let (area, mut runs) = (grown(area, 1), BTreeMap::new());
        for key in area.patches() {
            let spans = self.floors.patch(key)?.spans();
            if !spans.iter().any(|span| self.materials.allows(span.material)) {
                continue;
            }
            for column in key.columns().filter(|&column| area.contains(column)) {
                if !self.is_inside(column)? {
                    continue;
                }
                for side in 0..SIDES.len() {
                    if self.is_edge(column, side)? {
                        runs.insert((self.run_end(column, side, -1)?, side), column);
                    }
                }
            }
        }
        for ((first, side), column) in runs {
            let last = self.run_end(column, side, 1)?;
            let (from, to) = (self.end_point(first, side, -0.5), self.end_point(last, side, 0.5));
            if !self.rule.fits(libm::hypot(to[0] - from[0], to[2] - from[2])) {
                continue;
            }
            let start = first.column.map(i64::from);
            let id = |piece: u32| InstanceId::new(self.tag, start, piece << 2 | side as u32);
            let pieces = self.rule.fill_segment(from, to, self.random.for_id(id(0).point_id()))?;
            let numbered = (0..).zip(&pieces);
            found.extend(numbered.filter_map(|(n, p)| Candidate::of_piece(id(n), p, self.frame)));
        }
        Ok(())
    }

    /// A run ends in the middle of its last column or, where it is cut, meets the next run at the
    /// column's border, `outward` columns from the middle.
    fn end_point(&self, end: RunEnd, side: usize, outward: f64) -> [f64; 3] {
        let mut point = self.frame.center(end.column);
        point[axis_along(side)] += if end.is_cut { outward * self.frame.spacing } else { 0.0 };
        [point[0], 0.0, point[1]]
    }

    /// Follows a run from one of its columns, in steps of -1 or 1.
    fn run_end(&mut self, mut column: [i32; 2], side: usize, step: i32) -> Result<RunEnd> {
        let axis = axis_along(side);
        loop {
            let mut next = column;
            next[axis] = next[axis].wrapping_add(step);
            let goes_on = self.is_edge(next, side)?;
            if !goes_on || next[axis].div_euclid(MAX_RUN) != column[axis].div_euclid(MAX_RUN) {
                return Ok(RunEnd { column, is_cut: goes_on });
            }
            column = next;
        }
    }

    fn is_edge(&mut self, column: [i32; 2], side: usize) -> Result<bool> {
        let neighbor = [0, 1].map(|axis| column[axis].saturating_add(SIDES[side][axis]));
        Ok(!self.is_inside(neighbor)? && self.is_inside(column)?)
    }

    fn is_inside(&mut self, column: [i32; 2]) -> Result<bool> {
        let top = self.floors.in_column(column)?.next();
        Ok(top.is_some_and(|floor| self.materials.allows(floor.material)))
    }
}
