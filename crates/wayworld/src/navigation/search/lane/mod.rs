//! Turns a route into a *lane*: the nodes that an agent of a crowd actually walks.
//!
//! The route is string-pulled into straight legs, and moved aside where traffic is heavy (see
//! `band`). Every step of a lane is legal, and a leg costs no more than the steps that it replaces,
//! plus the cost of moving aside.

mod band;

use std::ops::Range;

use self::band::{Station, place_stations};
use super::path::{NodePath, PathStep, push_link, with_clusters};
use super::straight::run_straight;
use super::walk::{Cursor, Walk};
use super::waypoints::{LegRules, string_pull};
use crate::Result;
use crate::base::space::{Column, Direction, Lattice, Place};
use crate::navigation::tables::{Cost, Node, ShortLong};

/// The farthest that a walker is drawn from its node's centre, in cells.
const MAX_OFFSET: f32 = 0.49;
/// A run that strays more cells than this from its line has slid round an obstacle, and gets no
/// offsets.
const MAX_STRAY: f32 = 0.85;

/// A node of a lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Waypoint {
    pub place: Place,
    /// The vector `[x, z]` from the node's centre to the straight line being walked, in 1/128 of a
    /// cell.
    pub offset: [i8; 2],
    /// The node's weight when the lane was laid, or 0 for a node that was put in later.
    pub weight: u16,
}

impl From<Place> for Waypoint {
    fn from(place: Place) -> Self {
        Self { place, ..Self::default() }
    }
}

/// Buffers for laying lanes.
#[derive(Debug, Default)]
pub(crate) struct Lane {
    route: NodePath,
    /// The cost up to each node of the route.
    spent: Vec<Cost>,
    /// The positions in the route at which straight legs end.
    bends: Vec<usize>,
    stations: Vec<Station>,
    /// The straight run being tried.
    run: NodePath,
}

impl Lane {
    /// Writes the lane for `places` to `lane`, in reverse order and without the first place. False
    /// if a step is illegal or not loaded.
    ///
    /// `width` gives the cells that the traffic at a place needs, both directions together. The
    /// lane keeps to the right half of that, at a fraction `side` from its middle (0) to its edge
    /// (1).
    pub(crate) fn lay(
        &mut self,
        walk: &Walk<'_>,
        places: &[Place],
        (width, side): (impl Fn(Place) -> u8, f64),
        lane: &mut Vec<Waypoint>,
    ) -> bool {
        lane.clear();
        if self.retrace(walk, places).is_none() {
            return false;
        }
        let mut from = 0;
        while from < places.len() {
            let is_link = |&at: &usize| self.route[at].direction.is_none();
            let stop = (from + 1..places.len()).find(is_link).unwrap_or(places.len());
            place_stations(walk, &self.route[from..stop], &width, side, &mut self.stations);
            if self.lay_stretch(walk, &places[..stop], from, lane).is_err() {
                return false;
            }
            if stop < places.len() {
                write_run(walk, places[stop - 1].column(), &self.route[stop..=stop], lane);
            }
            from = stop;
        }
        lane.reverse();
        true
    }

    /// Writes a straight run to `lane` in reverse order, if there is one on terrain no costlier
    /// than `weight`.
    pub(crate) fn lay_straight<'a>(
        &mut self,
        walk: &Walk<'a>,
        from: &Cursor<'a>,
        to: &Cursor<'a>,
        weight: u16,
        lane: &mut Vec<Waypoint>,
    ) -> bool {
        let rules = walk.rules;
        let least = rules.min_cost(from.column(), to.column());
        let cost_limit =
            least / u64::from(rules.min_weight()) * u64::from(weight) + rules.least(true);
        self.run.clear();
        lane.clear();
        let is_laid = run_straight(walk, &mut self.run, from.node, to.node, cost_limit);
        write_run(walk, from.column(), &self.run, lane);
        lane.reverse();
        is_laid
    }

    /// Looks up the node and the cost of each step. `None` if one is illegal.
    fn retrace(&mut self, walk: &Walk<'_>, places: &[Place]) -> Option<()> {
        let mut at = walk.locate(*places.first()?).found()?;
        self.route.clear();
        self.route.push(PathStep::new(&at, None, 0));
        for &place in &places[1..] {
            let direction = walk.lattice().direction(at.column(), place.column());
            match direction.and_then(|direction| walk.step(&at, direction).found()) {
                Some((to, cost)) if to.place() == place => {
                    self.route.push(PathStep::new(&to, direction, cost));
                    at = to;
                }
                _ => drop(push_link(walk, &mut self.route, &mut at, place)?),
            }
        }
        self.spent.clear();
        self.spent.extend(self.route.iter().scan(0, |spent: &mut Cost, entry| {
            *spent = spent.saturating_add(entry.cost);
            Some(*spent)
        }));
        Some(())
    }

    /// Lays the steps from position `first` to the end of `places`, through the stations that are
    /// shifted aside.
    fn lay_stretch(
        &mut self,
        walk: &Walk<'_>,
        places: &[Place],
        first: usize,
        lane: &mut Vec<Waypoint>,
    ) -> Result<()> {
        // The lane has got as far as `done`, and is `aside` cells off the route there.
        let (mut done, mut at, mut aside) = (first, self.route[first].node, 0);
        for next in 1..self.stations.len() {
            let (station, before) = (self.stations[next], first + self.stations[next - 1].index);
            if station.shift == 0 && aside == 0 {
                continue;
            }
            if aside == 0 {
                self.lay_legs(walk, &places[..=before], done, lane)?;
                at = self.route[before].node;
            }
            let (start, index) = (walk.column(at), first + station.index);
            let after = self.stations.get(next + 1).map(|after| first + after.index);
            let moved = after.and_then(|after| {
                self.run_aside(walk, (at, aside), [before, index, after], station)
            });
            if moved.is_none() {
                // If the lane is aside here, `run_aside` has checked that a straight run leads
                // back.
                self.run_to(walk, at, before..index, aside);
            }
            write_run(walk, start, &self.run, lane);
            at = self.run.last().map_or(at, |last| last.node);
            (done, aside) = (index, moved.unwrap_or(0));
        }
        self.lay_legs(walk, places, done, lane)
    }

    /// Lays the steps from position `first` to the end of `places` in straight legs.
    fn lay_legs(
        &mut self,
        walk: &Walk<'_>,
        places: &[Place],
        first: usize,
        lane: &mut Vec<Waypoint>,
    ) -> Result<()> {
        if first + 1 >= places.len() {
            return Ok(());
        }
        let (mut bends, spent) =
            (std::mem::take(&mut self.bends), &self.spent[first..places.len()]);
        bends.clear();
        string_pull(walk, &places[first..], spent, LegRules::default(), &mut |at| {
            bends.push(first + at)
        })?;
        let mut from = first;
        for &to in &bends {
            self.run_to(walk, self.route[from].node, from..to, 0);
            write_run(walk, places[from].column(), &self.run, lane);
            from = to;
        }
        self.bends = bends;
        Ok(())
    }

    /// Sets `run` to a straight run from `at` to the end of `steps` of the route, or else to those
    /// steps.
    fn run_to(&mut self, walk: &Walk<'_>, at: Node, steps: Range<usize>, aside: u8) {
        if !self.try_straight(walk, at, self.route[steps.end].node, steps.clone(), aside) {
            self.run.extend(&self.route[steps.start + 1..=steps.end]);
        }
    }

    /// Sets `run` to a straight run, if there is one that costs no more than `steps` of the route
    /// plus a move of `aside` cells.
    fn try_straight(
        &mut self,
        walk: &Walk<'_>,
        from: Node,
        to: Node,
        steps: Range<usize>,
        aside: u8,
    ) -> bool {
        let spare = walk.rules.least(true) * u64::from(aside) + 1;
        let cost_limit = (self.spent[steps.end] - self.spent[steps.start]).saturating_add(spare);
        self.run.clear();
        run_straight(walk, &mut self.run, from, to, cost_limit)
    }

    /// Sets `run` to lead to a node beside `station`, from which the next station can be reached
    /// straight. Gives that node's distance from the route. `before`, `index` and `after` are the
    /// positions in the route of the previous station, this one and the next.
    fn run_aside(
        &mut self,
        walk: &Walk<'_>,
        (at, aside): (Node, u8),
        [before, index, after]: [usize; 3],
        station: Station,
    ) -> Option<u8> {
        let (mut shift, next) = (station.shift, self.route[after].node);
        while shift != 0 {
            let (moved, cells) = station.step_out(walk, self.route[index].node, shift);
            if cells > 0
                && self.try_straight(walk, moved, next, index..after, cells)
                && self.try_straight(walk, at, moved, before..index, aside + cells)
            {
                return Some(cells);
            }
            shift = shift.signum() * (i32::from(cells) * 2 / 3);
        }
        None
    }
}

/// Appends a run to `lane`. Each node's offset leads to the point that is equally far along the
/// run's straight line.
fn write_run(walk: &Walk<'_>, start: Column, run: &[PathStep], lane: &mut Vec<Waypoint>) {
    let (lattice, first) = (walk.lattice(), lane.len());
    let Some(end) = run.last() else { return };
    let is_long = |entry: &PathStep| entry.direction.is_some_and(|step| step.is_long());
    let lengths = ShortLong { short: 1.0, long: lattice.step_length(Direction(1)) as f32 };
    let longs = run.iter().filter(|entry| is_long(entry)).count();
    let whole = (run.len() - longs) as f32 + longs as f32 * lengths.long;
    let line = lattice.between(start, walk.column(end.node)).map(|apart| apart as f32 / whole);
    let (skew, rows) =
        (if lattice == Lattice::Hex { 0.5 } else { 0.0 }, lattice.row_spacing() as f32);
    let (mut gone, mut widest) = (0.0, 0.0_f32);
    lane.extend(with_clusters(walk, run).map(|(entry, cluster)| {
        let place = cluster.place_at(entry.node.spot.slot);
        gone += lengths.get(is_long(entry));
        let [q, z] = lattice.between(start, place.column());
        let [q, z] = [line[0] * gone - q as f32, line[1] * gone - z as f32];
        let [x, z] = [q + skew * z, z * rows];
        let gap = (x * x + z * z).sqrt();
        widest = widest.max(gap);
        let scale = 128.0 * MAX_OFFSET / gap.max(MAX_OFFSET);
        let weight = cluster.weight_at(entry.node.spot.slot, walk.rules);
        Waypoint { place, offset: [(x * scale) as i8, (z * scale) as i8], weight }
    }));
    if widest > MAX_STRAY || walk.rules.is_four_way {
        lane[first..].iter_mut().for_each(|waypoint| waypoint.offset = [0; 2]);
    }
}
