//! Lets a wide body drop off ledges.
//!
//! The body's radius takes away the nodes along the lip of a ledge and at its foot. A *chute* gives
//! some of those floors back: a straight line of one-way steps from a node, over the lip and on to
//! the first node below. Its nodes are only passed through. A ledge gets a chute for about every
//! width of the body, and one at its end, so that even the shortest has one.

use super::clearance::{FreeSamples, SAMPLES_PER_SIDE};
use super::disc::Disc;
use super::hexagons::Overlay;
use super::open_spans::OpenSpans;
use super::samples::Samples;
use crate::base::space::hash::{FastMap, FastSet};
use crate::base::space::{Column, Direction};
use crate::navigation::graph::{Room, Sample, around};

/// How many steps ahead or behind the next chute along a slanting ledge may go over the lip.
const SLANT: i64 = 2;

pub(super) struct Chute {
    pub direction: Direction,
    /// Open spans, from the node where it starts to the node where it ends.
    pub spans: Vec<usize>,
    /// Where the chute crosses the lip: the number of its line of columns, the position along that
    /// line, and the lip's height.
    line: i64,
    along: i64,
    lip: i32,
}

/// The length limit of a chute: one radius on each side of a ledge that is met at 45°, plus slack.
fn max_steps(radius: f64) -> usize {
    (2.0 * std::f64::consts::SQRT_2 * radius) as usize + 4
}

/// The farthest, in cells, that a node can be from a chute's node and still affect whether the
/// chute exists.
pub(super) fn margin(radius: f64) -> f64 {
    (max_steps(radius) as i64 + SLANT) as f64
}

pub(super) struct ChuteFinder<'a> {
    pub open: &'a OpenSpans,
    pub samples: &'a Samples,
    pub overlay: Option<&'a Overlay>,
    /// For each open span.
    pub rooms: &'a [FreeSamples<Room>],
    /// The farthest that the body falls, in height steps.
    pub drop: i32,
}

impl ChuteFinder<'_> {
    pub(super) fn find(&self) -> Vec<Chute> {
        let (open, mut chutes) = (self.open, Vec::new());
        let mut shaft = Disc::new(open.lattice, open.fit.radius + 0.5);
        open.each(|column, start| {
            if !self.is_node(start) || open.is_surrounded(start, |next| self.is_node(next)) {
                return;
            }
            for direction in open.short_directions() {
                if open.level_step(start, direction).is_none_or(|next| !self.is_node(next)) {
                    chutes.extend(self.follow(column, start, direction, &mut shaft));
                }
            }
        });
        let mut lips = FastMap::<_, Vec<i32>>::default();
        for chute in &chutes {
            lips.entry((chute.direction, chute.line, chute.along)).or_default().push(chute.lip);
        }
        let spacing = (2.0 * open.fit.radius).ceil() as i64;
        chutes.retain(|&Chute { direction, ref spans, line, along, lip }| {
            let beside =
                (-SLANT..=SLANT).filter_map(|by| lips.get(&(direction, line + 1, along + by)));
            let ledge_goes_on = beside.flatten().any(|other| (other - lip).abs() <= open.fit.climb);
            spans.len() == 2 || line.rem_euclid(spacing) == 0 || !ledge_goes_on
        });
        chutes
    }

    fn is_node(&self, span: usize) -> bool {
        self.rooms[span].room != Room::NONE
    }

    /// Whether the body gets from the first of a line of spans to the very edge of the floor, on
    /// that line or beside it. A railing can stop it after it has entered the last cell.
    fn reaches_lip(&self, start: Column, direction: Direction, spans: &[usize]) -> bool {
        let (open, grid) = (self.open, self.samples.grid);
        if spans.iter().all(|&span| self.rooms[span].clear == Room::ALL) {
            return true;
        }
        let line =
            std::iter::successors(Some(start), |&at| Some(open.lattice.neighbor(at, direction)));
        let mut cells = Vec::from_iter(line.zip(spans.iter().copied()));
        for index in 1..spans.len() {
            let (column, span) = cells[index];
            cells.extend(open.short_directions().filter_map(|way| {
                Some((open.lattice.neighbor(column, way), open.level_step(span, way)?))
            }));
        }
        let (mut unreached, mut below) = (FastSet::default(), Vec::new());
        for (column, span) in cells {
            unreached.extend(grid.of_node(column, self.rooms[span].clear).samples());
            let falls = |&way: &Direction| open.short_step(span, way) != open.level_step(span, way);
            let ways = open.short_directions().filter(falls);
            below.extend(ways.map(|way| open.lattice.neighbor(column, way)));
        }
        // A hexagon has the floor of the square under its centre, which may begin outside it.
        let is_past_lip = |sample: Sample| {
            let [x, z] = sample.map(|v| v.div_euclid(SAMPLES_PER_SIDE) as i32);
            let is_over =
                |it: &Overlay| below.iter().any(|&at| it.square_under(at) == Column::new(x, z));
            below.contains(&grid.owner(sample)) || self.overlay.is_some_and(is_over)
        };
        let mut to_visit = Vec::from_iter(grid.of_node(start, self.rooms[spans[0]].room).samples());
        while let Some(sample) = to_visit.pop() {
            if unreached.remove(&sample) {
                if around(sample).into_iter().any(is_past_lip) {
                    return true;
                }
                to_visit.extend(around(sample));
            }
        }
        false
    }

    fn follow(
        &self,
        mut column: Column,
        start: usize,
        direction: Direction,
        shaft: &mut Disc,
    ) -> Option<Chute> {
        let (open, fit) = (self.open, &self.open.fit);
        let mut steps = 0..max_steps(fit.radius);
        let mut last = start;
        while let Some(next) = steps.next().and(open.level_step(last, direction)) {
            last = Some(next).filter(|&next| !self.is_node(next))?;
        }
        let lip = open.spans[last].floor;
        let falls =
            |&to: &usize| (lip - self.drop..lip - fit.climb).contains(&open.spans[to].floor);
        let mut below = open.short_step(last, direction).filter(falls)?;
        // Up to the lip, the body may hang over the ledge but must pass any railing.
        let (first, mut span, mut spans) = (column, start, vec![start]);
        while span != last {
            let (beside, next) =
                (open.lattice.neighbor(column, direction), open.level_step(span, direction)?);
            let ends = [(column, self.rooms[span].clear), (beside, self.rooms[next].clear)];
            if !self.samples.are_joined(ends) {
                return None;
            }
            spans.push(next);
            (column, span) = (beside, next);
        }
        if !self.reaches_lip(first, direction, &spans) {
            return None;
        }
        let [q, z] = open.lattice.between(Column::default(), column);
        let [dq, dz] = open.lattice.axial_offsets()[direction.index()].map(i64::from);
        let (line, along) = (q * dz - z * dq, if dq == 0 { z } else { q });

        // Past the lip, the body stays at the lip's height until all of it has room to fall.
        let (head, mut has_landed) = (lip + fit.height, false);
        loop {
            column = open.lattice.neighbor(column, direction);
            spans.extend((!has_landed).then_some(below));
            has_landed |= self.is_node(below);
            let mut is_clear = self.is_node(below);
            if is_clear {
                shaft.visit(open, (below, column.z), f32::MAX, |span, _| {
                    is_clear &= open.spans[span].ceiling >= head;
                });
            }
            if is_clear {
                return Some(Chute { direction, spans, line, along, lip });
            }
            let has_headroom = |&next: &usize| open.spans[next].ceiling >= head;
            below = steps.next().and(open.level_step(below, direction)).filter(has_headroom)?;
        }
    }
}
