//! Modules along lines, and along the edges of materials.

use std::array::from_fn;
use std::collections::BTreeMap;

use super::InstanceId;
use super::bound::Bound;
use super::frame::{Frame, grown};
use super::ground::Ground;
use super::sites::{Candidate, Kind};
use crate::base::space::MAX_COORDINATE;
use crate::level::terrain::{Area, PatchKey};
use crate::scenery::collection::draw::Draw;
use crate::scenery::collection::{Piece, Rule, Transform};
use crate::{Error, ErrorKind, Result};

/// Borders are cut at multiples of this many columns, so that a part depends on little ground.
pub(super) const STRETCH: i32 = 32;
const MAX_PIECES: usize = 1 << 20;
/// Each side of a column, by the way out over it.
const SIDES: [[i32; 2]; 4] = [[0, -1], [0, 1], [-1, 0], [1, 0]];

fn candidate(id: InstanceId, piece: &Piece, frame: &Frame) -> Option<Candidate> {
    let at = [piece.middle[0], piece.middle[2]];
    let position = from_fn(|axis| piece.transform.position[axis] - piece.middle[axis]);
    let kind = Kind::Piece(piece.pick?, Transform { position, ..piece.transform });
    Some(Candidate { id, at, column: frame.column_at(at), kind })
}

/// The pieces of a layer's polylines, which don't depend on the ground.
pub(super) struct Lines {
    /// By line.
    pieces: Vec<Vec<Piece>>,
    /// The line and position of each piece, by its patch.
    index: BTreeMap<PatchKey, Vec<[u32; 2]>>,
    pub longest: f64,
}

impl Lines {
    pub(super) fn new(
        rule: &Rule,
        lines: &[Vec<[f64; 2]>],
        frame: &Frame,
        seed: u64,
    ) -> Result<Self> {
        let mut all = Self { pieces: Vec::new(), index: BTreeMap::new(), longest: 0.0 };
        let mut count = 0;
        for (number, line) in (0..).zip(lines) {
            let subject = || format!("line {}", number + 1);
            if line.iter().flatten().any(|v| v.abs() / frame.unit > MAX_COORDINATE.into()) {
                return Err(Error::limit("it is beyond the edge of any world").within(subject()));
            }
            let points = Vec::from_iter(line.iter().map(|&[x, z]| [x, 0.0, z]));
            let pieces = rule.fill_polyline(&points, Draw::seed(seed).at(number.into()).0);
            let pieces = pieces.map_err(|error| error.within(subject()))?;
            count += pieces.len();
            if count > MAX_PIECES {
                return Err(Error::limit(format!("its lines take over {MAX_PIECES} modules")));
            }
            for (position, piece) in (0..).zip(&pieces) {
                let [x, z] = frame.column_at([piece.middle[0], piece.middle[2]]);
                all.index.entry(PatchKey::containing(x, z)).or_default().push([number, position]);
                all.longest = all.longest.max(piece.length);
            }
            all.pieces.push(pieces);
        }
        Ok(all)
    }

    pub(super) fn get(&self, id: InstanceId, frame: &Frame) -> Option<Candidate> {
        let [position, line] = id.coordinates().map(|v| usize::try_from(v).ok());
        candidate(id, self.pieces.get(line?)?.get(position?)?, frame)
    }

    /// Those in the patches of an area.
    pub(super) fn near(
        &self,
        tag: u32,
        area: Area,
        frame: &Frame,
    ) -> impl Iterator<Item = Candidate> {
        let places = area.patches().filter_map(|key| self.index.get(&key)).flatten();
        places.filter_map(move |&[line, position]| {
            self.get(InstanceId::new(tag, [position.into(), line.into()], 0), frame)
        })
    }
}

/// The columns that the run of a border piece can lie in.
pub(super) fn border_area(id: InstanceId) -> Option<Area> {
    let [x, z] = id.coordinates().map(|v| i32::try_from(v).ok());
    let (min, axis) = ([x?, z?], along(id.detail() as usize % SIDES.len()));
    let mut max = min;
    max[axis] |= STRETCH - 1;
    Some(grown(Area { min, max }, 1))
}

/// The longest that a piece of a border can be.
pub(super) fn longest_on_border(rule: &Rule, frame: &Frame) -> f64 {
    if rule.has_choices() || !frame.is_square() {
        return f64::from(STRETCH) * frame.unit;
    }
    let lengths = (1..=2 * STRETCH).map(|halves| f64::from(halves) / 2.0 * frame.unit);
    let pieces = lengths.flat_map(|length| rule.fill(length, 0)).flatten();
    pieces.map(|piece| piece.length).fold(0.0, f64::max)
}

/// The axis that a side runs along.
fn along(side: usize) -> usize {
    side / 2
}

/// Finds the straight edges of a layer's materials.
pub(super) struct Border<'a, 'b> {
    pub bound: &'a Bound,
    pub rule: &'a Rule,
    pub frame: &'a Frame,
    pub ground: &'a mut Ground<'b>,
}

impl Border<'_, '_> {
    /// The pieces of every run that comes near an area.
    pub(super) fn near(&mut self, area: Area, found: &mut Vec<Candidate>) -> Result<()> {
        let (area, mut runs) = (grown(area, 1), BTreeMap::new());
        for key in area.patches() {
            if !self.ground.patch(key)?.spans().iter().any(|span| self.bound.allows(span.material))
            {
                continue;
            }
            for column in key.columns().filter(|&column| area.contains(column)) {
                for side in 0..if self.is_inside(column)? { SIDES.len() } else { 0 } {
                    if self.is_edge(column, side)? {
                        runs.insert((self.end(column, side, -1)?, side), column);
                    }
                }
            }
        }
        for (((first, runs_on), side), within) in runs {
            let (last, goes_on) = self.end(within, side, 1)?;
            let [from, to] =
                [(first, runs_on, -0.5), (last, goes_on, 0.5)].map(|(column, is_cut, out)| {
                    let mut at = self.frame.center(column);
                    at[along(side)] += if is_cut { out * self.frame.unit } else { 0.0 };
                    [at[0], 0.0, at[1]]
                });
            let id = |piece: u32| {
                InstanceId::new(self.bound.tag, first.map(i64::from), piece << 2 | side as u32)
            };
            match self.rule.fill_segment([from, to], self.bound.draw.at(id(0).point_id())) {
                Ok(pieces) => found.extend(
                    (0..).zip(&pieces).filter_map(|(n, piece)| candidate(id(n), piece, self.frame)),
                ),
                Err(too_short) if too_short.kind() == ErrorKind::Invalid => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// The last column of a run in one sense, and whether the edge goes on past a cut there.
    fn end(&mut self, mut column: [i32; 2], side: usize, sense: i32) -> Result<([i32; 2], bool)> {
        let axis = along(side);
        loop {
            let mut next = column;
            next[axis] = next[axis].wrapping_add(sense);
            let goes_on = self.is_edge(next, side)?;
            if !goes_on || next[axis].div_euclid(STRETCH) != column[axis].div_euclid(STRETCH) {
                return Ok((column, goes_on));
            }
            column = next;
        }
    }

    fn is_edge(&mut self, column: [i32; 2], side: usize) -> Result<bool> {
        let outside = [0, 1].map(|axis| column[axis].saturating_add(SIDES[side][axis]));
        Ok(!self.is_inside(outside)? && self.is_inside(column)?)
    }

    fn is_inside(&mut self, column: [i32; 2]) -> Result<bool> {
        Ok(self
            .ground
            .floors(column)?
            .next()
            .is_some_and(|floor| self.bound.allows(floor.material)))
    }
}
