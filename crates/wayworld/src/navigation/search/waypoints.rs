//! Pulls a route taut, into a few straight legs at any angle.

use std::ops::Range;

use super::line::Line;
use super::ray::not_loaded;
use super::walk::Walk;
use super::{Route, View};
use crate::Result;
use crate::base::space::Place;
use crate::navigation::tables::{Cost, Lookup, Node};

/// The steps that are split at a time, and those that legs are joined up to. They keep the work in
/// proportion to the route's length.
const STRETCH: usize = 512;
const LONGEST_JOIN: usize = 4096;

impl View {
    /// Replaces `waypoints` with points in world units between which the route's walker can go in
    /// straight lines. A leg follows the ground, touches only cells that the walker may enter, and
    /// costs no more than the part of the route that it replaces. Both ends of every
    /// link and of every step into a door are kept.
    ///
    /// # Errors
    /// Part of the route is no longer loaded.
    pub fn waypoints(&self, route: &Route, waypoints: &mut Vec<[f64; 3]>) -> Result<()> {
        let (walk, places) = (self.walk(route.walker)?, route.places());
        waypoints.clear();
        waypoints.extend(places.first().map(|&start| self.layout.grid.position(start)));
        let fixed = route.usages.iter().flat_map(|usage| [usage.step - 1, usage.step]);
        let mut from = 0;
        for stop in fixed.chain(places.len().checked_sub(1)) {
            if from < stop {
                let places = &places[from..=stop];
                let mut keep = |at: usize| waypoints.push(self.layout.grid.position(places[at]));
                walk.pull_taut(places, &route.spent[from..=stop], &mut keep)?;
                from = stop;
            }
        }
        Ok(())
    }
}

/// Cuts a route at the corner that lies farthest from a line that is not clear, and joins the pieces again wherever one leg will do for two.
struct Puller<'a, 'b> {
    walk: &'b Walk<'a>,
    places: &'b [Place],
    spent: &'b [Cost],
    /// The ends of the leg that may yet grow.
    leg: [usize; 2],
    keep: &'b mut dyn FnMut(usize),
}

impl Walk<'_> {
    /// Calls `keep` with the position of the end of each straight leg that replaces some steps.
    /// `spent` is the cost up to each place.
    pub(super) fn pull_taut(
        &self,
        places: &[Place],
        spent: &[Cost],
        keep: &mut dyn FnMut(usize),
    ) -> Result<()> {
        let (mut puller, last) =
            (Puller { walk: self, places, spent, leg: [0; 2], keep }, places.len() - 1);
        let (mut from, mut buffer) = (0, [0; STRETCH]);
        while from < last {
            let mut to = last.min(from + STRETCH);
            let mut corners = self.corners(places, from + 1..to, &mut buffer);
            // Ending at a corner keeps the end of a stretch from becoming a needless bend.
            let late = corners.partition_point(|&corner| corner < from + STRETCH / 2);
            if let Some(cut) = puller.farthest([from, to], &corners[late..]).filter(|_| to < last) {
                (to, corners) = (corners[late + cut], &corners[..late + cut]);
            }
            puller.split([from, to], corners, None)?;
            from = to;
        }
        (puller.keep)(last);
        Ok(())
    }

    /// The positions in a range of the places that have something beside them.
    fn corners<'b>(
        &self,
        places: &[Place],
        range: Range<usize>,
        buffer: &'b mut [usize; STRETCH],
    ) -> &'b [usize] {
        let (mut count, mut chunk, mut cluster) = (0, None, None);
        for (at, place) in (range.start..).zip(&places[range]) {
            if chunk.replace([place.x >> 4, place.z >> 4]) != chunk {
                cluster = self.tables.locate(*place).found().map(|node| self.cluster(node));
            }
            let cell = ((place.z & 15) << 4 | place.x & 15) as u8;
            buffer[count] = at;
            count += usize::from(!cluster.is_some_and(|cluster| cluster.even.is_open(cell)));
        }
        &buffer[..count]
    }

    /// The cost of a line's steps and their number, if they lead to a place and enter no door.
    fn follow_line(&self, mut node: Node, line: &mut Line, end: Place) -> Option<(Cost, u64)> {
        let (mut cost, mut steps): (Cost, _) = (0, 0);
        loop {
            let glide = Some(self.glide(node, line)).filter(|glide| !glide.is_barred)?;
            let weight = self.cluster(node).weight_at(node.spot.slot, self.rules);
            cost = cost.saturating_add(glide.steps.saturating_mul(self.rules.flat(weight)[0]));
            (node, steps) = (glide.node, steps + glide.steps);
            let Some(direction) = line.next() else {
                return (self.place(node) == end).then_some((cost, steps));
            };
            let at = self.at(node);
            let (to, more) = self.step(&at, direction).found()?;
            if self.word(&at).is_near_door()
                && self.view.fixtures.doors_entered(at.place(), to.place()).next().is_some()
            {
                return None;
            }
            (node, cost, steps) = (to.node, cost.saturating_add(more), steps + 1);
        }
    }
}

impl Puller<'_, '_> {
    /// `corners` lie between the two ends. There is known to be no leg from `barred` to the last.
    fn split(
        &mut self,
        ends @ [from, to]: [usize; 2],
        corners: &[usize],
        barred: Option<usize>,
    ) -> Result<()> {
        if to - from > 1 && !self.is_leg(ends)? {
            let (cut, before, after) = match self.farthest(ends, corners) {
                Some(at) => (corners[at], &corners[..at], &corners[at + 1..]),
                None => (from.midpoint(to), corners, corners),
            };
            self.split([from, cut], before, None)?;
            return self.split([cut, to], after, Some(from));
        }
        let [start, bend] = self.leg;
        if start == bend
            || barred != Some(start) && to - start <= LONGEST_JOIN && self.is_leg([start, to])?
        {
            self.leg = [start, to];
        } else {
            (self.keep)(bend);
            self.leg = [bend, to];
        }
        Ok(())
    }

    /// Which of some corners is farthest from the line through two places.
    fn farthest(&self, [from, to]: [usize; 2], corners: &[usize]) -> Option<usize> {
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

    fn is_leg(&self, [from, to]: [usize; 2]) -> Result<bool> {
        let (walk, lattice) = (self.walk, self.walk.lattice());
        let (start, end) = (self.places[from], self.places[to]);
        let node = match walk.locate(start) {
            Lookup::Found(at) => at.node,
            Lookup::Unloaded(key) => return Err(not_loaded(key)),
            Lookup::Nothing => return Ok(false),
        };
        let line = |lean_left| Line::new(lattice, start.column(), end.column(), lean_left);
        let mut left = line(true);
        let Some((cost, steps)) = walk.follow_line(node, &mut left, end) else { return Ok(false) };
        let [x, z] = lattice.displacement(start.column(), end.column());
        let cost = cost as f64 / steps.max(1) as f64 * (x * x + z * z).sqrt();
        Ok(cost <= (self.spent[to] - self.spent[from]) as f64 * (1.0 + 1e-6)
            && (!left.met_corner || walk.follow_line(node, &mut line(false), end).is_some()))
    }
}
