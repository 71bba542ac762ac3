//! String pulling: reduces a route to a few straight legs at any angle.
//!
//! As in Ramer–Douglas–Peucker simplification, a stretch that can't be one leg is split at the
//! corner farthest from its line. Neighbouring pieces are then merged again wherever one leg will
//! do for both. A leg is accepted only if its line is clear, enters no door and costs no more than
//! the steps that it replaces. For a body with a radius, the line runs between the points where the
//! body stands, and the body must fit at every sample along it. A four-way body keeps every turn.

use std::ops::Range;

use super::margins::is_clear_at;
use super::route::Route;
use super::uniform_run::follow_uniform;
use super::view::not_loaded;
use super::walk::{Cursor, Walk};
use crate::Result;
use crate::base::space::{Line, Place};
use crate::navigation::bake::Width;
use crate::navigation::graph::Room;
use crate::navigation::tables::{Cluster, Cost, Lookup, Node, cell_of};

/// How many steps are split at a time. This limit and the next keep the work linear in the route's
/// length.
const STRETCH: usize = 512;
/// The most steps that merged pieces may span.
const LONGEST_MERGE: usize = 4096;

/// What a straight leg has to do, beside staying on nodes.
#[derive(Clone, Copy, Default)]
pub(super) struct LegRules {
    /// The body must fit all along the leg.
    pub checks_room: bool,
    /// The leg may not go over a ledge, or from one cost to another: a slanting line could cover
    /// more of a costly cell than the steps do.
    pub is_level: bool,
}

/// Positions here are indices in `places`.
struct StringPuller<'a, 'b> {
    walk: &'b Walk<'a>,
    places: &'b [Place],
    /// The cost up to each place.
    spent: &'b [Cost],
    /// The last leg, which the next piece may still be merged into.
    leg: Range<usize>,
    rules: LegRules,
    keep: &'b mut dyn FnMut(usize),
}

/// Calls `keep` with the position of each node of a route at which a leg starts or ends. Each of
/// the `fixed` stretches, which are in order, is a leg of its own. With `is_level`, any other leg
/// of several steps is [level](LegRules::is_level).
pub(super) fn pull_route(
    walk: &Walk<'_>,
    route: &Route,
    fixed: impl Iterator<Item = Range<usize>>,
    is_level: bool,
    keep: &mut dyn FnMut(usize),
) -> Result<()> {
    let Some(last) = route.places.len().checked_sub(1) else { return Ok(()) };
    let (has_radius, mut from) = (walk.view.layout.fits[walk.rules.body].width != Width::Point, 0);
    keep(0);
    for Range { start, end } in fixed.chain(std::iter::once(last..last)) {
        if from < start {
            let (places, spent) = (&route.places[from..=start], &route.spent[from..=start]);
            string_pull(
                walk,
                places,
                spent,
                LegRules { checks_room: has_radius, is_level },
                &mut |at| keep(from + at),
            )?;
        }
        if from.max(start) < end {
            keep(end);
        }
        from = end;
    }
    Ok(())
}

/// Calls `keep` with the position of the end of each straight leg that replaces some steps.
/// `spent` is the cost up to each place.
pub(super) fn string_pull(
    walk: &Walk<'_>,
    places: &[Place],
    spent: &[Cost],
    rules: LegRules,
    keep: &mut dyn FnMut(usize),
) -> Result<()> {
    if walk.rules.is_four_way {
        let way =
            |at: usize| walk.lattice().direction(places[at - 1].column(), places[at].column());
        let is_end = |&at: &usize| at + 1 == places.len() || way(at) != way(at + 1);
        (1..places.len()).filter(is_end).for_each(keep);
        return Ok(());
    }
    let (mut puller, last) =
        (StringPuller { walk, places, spent, leg: 0..0, rules, keep }, places.len() - 1);
    let (mut from, mut buffer) = (0, [0; STRETCH]);
    while from < last {
        let mut to = last.min(from + STRETCH);
        let mut corners = find_corners(walk, places, from + 1..to, rules.checks_room, &mut buffer);
        // Ending at a corner keeps the end of a stretch from becoming a needless bend.
        let late = corners.partition_point(|&corner| corner < from + STRETCH / 2);
        if let Some(cut) = puller.farthest(from, to, &corners[late..]).filter(|_| to < last) {
            (to, corners) = (corners[late + cut], &corners[..late + cut]);
        }
        puller.split(from, to, corners, None)?;
        from = to;
    }
    (puller.keep)(last);
    Ok(())
}

/// The positions in `range` of the places that have an obstacle beside them.
fn find_corners<'b>(
    walk: &Walk<'_>,
    places: &[Place],
    range: Range<usize>,
    checks_room: bool,
    buffer: &'b mut [usize; STRETCH],
) -> &'b [usize] {
    let (mut count, mut chunk, mut cluster) = (0, None, None);
    for (at, place) in (range.start..).zip(&places[range]) {
        if chunk.replace([place.x >> 4, place.z >> 4]) != chunk {
            cluster = walk.tables.locate(*place).found().map(|node| walk.cluster(node));
        }
        let cell = cell_of(place.column());
        buffer[count] = at;
        let is_tight =
            |cluster: &Cluster| checks_room && cluster.stack.room(cell.into()) != Room::ALL;
        count += usize::from(!cluster.is_some_and(|it| it.uniform.is_open(cell) && !is_tight(it)));
    }
    &buffer[..count]
}

/// The cost of a line's steps and their number, if they lead to `end` and enter no door.
fn follow_line(
    walk: &Walk<'_>,
    mut node: Node,
    line: &mut Line,
    end: Place,
    rules: LegRules,
) -> Option<(Cost, u64)> {
    let (mut cost, mut steps): (Cost, _) = (0, 0);
    loop {
        // A uniform step may be a drop.
        if !rules.is_level {
            let run = Some(follow_uniform(walk, node, line)).filter(|run| !run.is_barred)?;
            let weight = walk.cluster(node).weight_at(node.spot.slot, walk.rules);
            cost =
                cost.saturating_add(run.steps.saturating_mul(walk.rules.flat_costs(weight).short));
            (node, steps) = (run.node, steps + run.steps);
        }
        let Some(direction) = line.next() else {
            return (walk.place(node) == end).then_some((cost, steps));
        };
        let at = walk.at(node);
        let (to, more) = walk.step(&at, direction).found()?;
        if enters_door(walk, &at, &to) || rules.is_level && !is_level(walk, &at, &to) {
            return None;
        }
        (node, cost, steps) = (to.node, cost.saturating_add(more), steps + 1);
    }
}

/// As [`follow_line`], between where a body stands on two nodes, and only if it fits all the way.
/// A long step counts by its length.
fn follow_samples(
    walk: &Walk<'_>,
    start: Node,
    end: Place,
    rules: LegRules,
) -> Option<(Cost, f64)> {
    let (samples, lattice) = (walk.view.layout.samples(), walk.lattice());
    let (mut at, last) = (walk.at(start), walk.locate(end).found()?);
    let [from, to] = [at, last].map(|at| samples.stance(at.column(), at.room()));
    let apart = [to[0] - from[0], to[1] - from[1]];
    let count = (apart[0].abs().max(apart[1].abs()) / samples.spacing).ceil();
    let (mut cost, mut length, mut column): (Cost, _, _) = (0, 0.0, at.column());
    for index in 1..=count as u32 {
        let part = f64::from(index) / count;
        let point = [from[0] + apart[0] * part, from[1] + apart[1] * part];
        let sample = samples.nearest(point);
        if samples.owner(sample) != column {
            let direction = lattice.direction(column, samples.owner(sample))?;
            let (next, more) = walk.step(&at, direction).found()?;
            if enters_door(walk, &at, &next) || rules.is_level && !is_level(walk, &at, &next) {
                return None;
            }
            (at, column) = (next, next.column());
            (cost, length) = (cost.saturating_add(more), length + lattice.step_length(direction));
        }
        if at.room() != Room::ALL && !samples.placed(column, at.room()).has(sample)
            || !is_clear_at(walk, &at, point)
        {
            return None;
        }
    }
    (at.node == last.node).then_some((cost, length))
}

fn is_level<'a>(walk: &Walk<'a>, from: &Cursor<'a>, to: &Cursor<'a>) -> bool {
    // A line that takes a long step may clip either cell beside it.
    let is_dearer = |beside: Cursor<'_>| walk.weight(&beside) > walk.weight(from);
    walk.weight(from) == walk.weight(to)
        && !is_drop(walk, from, to)
        && !flanks(walk, from, to).any(is_dearer)
}

/// The two nodes that a step passes between, if it is long.
fn flanks<'a>(
    walk: &Walk<'a>,
    from: &Cursor<'a>,
    to: &Cursor<'a>,
) -> impl Iterator<Item = Cursor<'a>> {
    let lattice = walk.lattice();
    let long = lattice.direction(from.column(), to.column()).filter(|way| way.is_long());
    let ways = long.into_iter().flat_map(move |way| lattice.flanks(way));
    ways.filter(|way| from.slot.exits() & way.bit() != 0).map(|way| walk.follow(from, way))
}

/// Whether a step goes over a ledge. A long step passes two other cells, whose floors count too.
pub(super) fn is_drop<'a>(walk: &Walk<'a>, from: &Cursor<'a>, to: &Cursor<'a>) -> bool {
    let climb = walk.view.layout.fits[walk.rules.body].climb;
    let falls = |from: &Cursor<'_>, to: &Cursor<'_>| {
        to.slot.is_passing()
            || from.slot.floor - to.slot.floor > climb && !walk.is_down_stair(from, to)
    };
    falls(from, to)
        || flanks(walk, from, to).any(|middle| falls(from, &middle) || falls(&middle, to))
}

fn enters_door(walk: &Walk<'_>, from: &Cursor<'_>, to: &Cursor<'_>) -> bool {
    walk.word(from).is_near_door()
        && (walk.view.fixtures.doors_entered(from.place(), to.place()).next().is_some()
            || walk.toll(from.place(), to.place(), false).is_err())
}

impl StringPuller<'_, '_> {
    /// Turns the steps between two positions into legs. `corners` are those between the two.
    /// `barred` is a position from which no leg leads to `to`, if one is known.
    fn split(
        &mut self,
        from: usize,
        to: usize,
        corners: &[usize],
        barred: Option<usize>,
    ) -> Result<()> {
        if to - from > 1 && !self.is_leg(from, to)? {
            let (cut, before, after) = match self.farthest(from, to, corners) {
                Some(at) => (corners[at], &corners[..at], &corners[at + 1..]),
                None => (from.midpoint(to), corners, corners),
            };
            self.split(from, cut, before, None)?;
            return self.split(cut, to, after, Some(from));
        }
        let Range { start, end: bend } = self.leg;
        if start == bend
            || barred != Some(start) && to - start <= LONGEST_MERGE && self.is_leg(start, to)?
        {
            self.leg = start..to;
        } else {
            (self.keep)(bend);
            self.leg = bend..to;
        }
        Ok(())
    }

    /// Which of `corners` is farthest from the line through two positions.
    fn farthest(&self, from: usize, to: usize, corners: &[usize]) -> Option<usize> {
        let (lattice, start) = (self.walk.lattice(), self.places[from].column());
        let [dq, dz] = lattice.between(start, self.places[to].column());
        let rank = |(at, &corner): (usize, &usize)| {
            let [q, z] = lattice.between(start, self.places[corner].column());
            // Among equals the middle one wins, which keeps the recursion shallow.
            let nearness = STRETCH - (2 * at).abs_diff(corners.len());
            (dq * z - dz * q).unsigned_abs() << 32 | (nearness << 16 | at) as u64
        };
        corners.iter().enumerate().map(rank).max().map(|best| usize::from(best as u16))
    }

    /// Whether one straight leg can replace the steps between two positions.
    fn is_leg(&self, from: usize, to: usize) -> Result<bool> {
        let (walk, lattice) = (self.walk, self.walk.lattice());
        let (start, end) = (self.places[from], self.places[to]);
        let node = match walk.locate(start) {
            Lookup::Found(at) => at.node,
            Lookup::Unloaded(key) => return Err(not_loaded(key)),
            Lookup::Nothing => return Ok(false),
        };
        // The leg's cost is its length times the mean cost of the steps along it.
        let [x, z] = lattice.displacement(start.column(), end.column());
        let is_no_dearer = |(cost, cells): (Cost, f64)| {
            let cost = cost as f64 / cells.max(1.0) * (x * x + z * z).sqrt();
            cost <= (self.spent[to] - self.spent[from]) as f64 * (1.0 + 1e-6)
        };
        if self.rules.checks_room {
            return Ok(follow_samples(walk, node, end, self.rules).is_some_and(is_no_dearer));
        }
        let line = |lean_left| Line::new(lattice, start.column(), end.column(), lean_left);
        let mut left = line(true);
        let Some((cost, steps)) = follow_line(walk, node, &mut left, end, self.rules) else {
            return Ok(false);
        };
        Ok(is_no_dearer((cost, steps as f64))
            && (!left.met_corner
                || follow_line(walk, node, &mut line(false), end, self.rules).is_some()))
    }
}
