//! Turns a route into a lane to walk: straight legs, moved aside where traffic is heavy.

mod band;

use super::trail::{Stride, Trail};
use super::walk::{Cursor, Walk};
use crate::base::space::{Column, Direction, Lattice, Place};
use crate::navigation::tables::{Cost, Node};
use band::Station;

/// The farthest that a walker is drawn from its node's centre, in cells.
const MAX_OFFSET: f32 = 0.49;
/// A run that strays farther than this from its line has slid round something.
const MAX_STRAY: f32 = 0.85;

/// A node of a lane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Waypoint {
    pub place: Place,
    /// From the node's centre to the straight line that is being walked, in 1/128 of a cell.
    pub offset: [i8; 2],
    /// The node's weight when the lane was laid, or 0 for a node that was put in later.
    pub weight: u16,
}

impl From<Place> for Waypoint {
    fn from(place: Place) -> Self {
        Self { place, ..Self::default() }
    }
}

/// The memory that lanes are laid in.
#[derive(Debug, Default)]
pub(crate) struct Lane {
    route: Trail,
    /// The cost up to each node of the route.
    spent: Vec<Cost>,
    bends: Vec<usize>,
    stations: Vec<Station>,
    run: Trail,
}

impl Lane {
    /// Writes all but the first of `places` to `lane`, the last first. False if a step is illegal.
    ///
    /// `width` gives the cells that the traffic at a place needs, both ways together. The lane
    /// keeps to the right half of that, `side` of the way from its middle (0) to its edge (1).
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
            band::survey(walk, &self.route[from..stop], &width, side, &mut self.stations);
            self.lay_stretch(walk, &places[..stop], from, lane);
            if stop < places.len() {
                write_run(walk, places[stop - 1].column(), &self.route[stop..=stop], lane);
            }
            from = stop;
        }
        lane.reverse();
        true
    }

    /// Writes a straight walk to `lane`, the last first, if there is one over no dearer ground than
    /// `weight`.
    pub(crate) fn lay_straight<'a>(
        &mut self,
        walk: &Walk<'a>,
        from: &Cursor<'a>,
        to: &Cursor<'a>,
        weight: u16,
        lane: &mut Vec<Waypoint>,
    ) -> bool {
        let rules = walk.rules;
        let least = rules.bound(from.column(), to.column());
        let below = least / u64::from(rules.lightest()) * u64::from(weight) + rules.least(true);
        self.run.clear();
        lane.clear();
        let is_laid = walk.run_straight(&mut self.run, [from.node, to.node], below);
        write_run(walk, from.column(), &self.run, lane);
        lane.reverse();
        is_laid
    }

    fn retrace(&mut self, walk: &Walk<'_>, places: &[Place]) -> Option<()> {
        let mut at = walk.locate(*places.first()?).found()?;
        self.route.clear();
        self.route.push(Stride::new(&at, None, 0));
        for &place in &places[1..] {
            let direction = walk.lattice().direction(at.column(), place.column());
            match direction.and_then(|direction| walk.step(&at, direction).found()) {
                Some((to, cost)) if to.place() == place => {
                    self.route.push(Stride::new(&to, direction, cost));
                    at = to;
                }
                _ => drop(walk.extend_by_link(&mut self.route, &mut at, place)?),
            }
        }
        self.spent.clear();
        self.spent.extend(self.route.iter().scan(0, |spent: &mut Cost, stride| {
            *spent = spent.saturating_add(stride.cost);
            Some(*spent)
        }));
        Some(())
    }

    /// Lays the steps from `first` to the end of `places`, by way of the stations that are moved.
    fn lay_stretch(
        &mut self,
        walk: &Walk<'_>,
        places: &[Place],
        first: usize,
        lane: &mut Vec<Waypoint>,
    ) {
        // The lane has got as far as `done`, and is `aside` cells off the route there.
        let (mut done, mut at, mut aside) = (first, self.route[first].node, 0);
        for next in 1..self.stations.len() {
            let (station, before) = (self.stations[next], first + self.stations[next - 1].index);
            if station.shift == 0 && aside == 0 {
                continue;
            }
            if aside == 0 {
                self.lay_taut(walk, &places[..=before], done, lane);
                at = self.route[before].node;
            }
            let (start, index) = (walk.column(at), first + station.index);
            let after = self.stations.get(next + 1).map(|after| first + after.index);
            let moved = after.and_then(|after| {
                self.run_aside(walk, (at, aside), [before, index, after], station)
            });
            if moved.is_none() {
                // From a moved station this was tried before that was taken.
                self.run_to(walk, at, [before, index], aside);
            }
            write_run(walk, start, &self.run, lane);
            at = self.run.last().map_or(at, |last| last.node);
            (done, aside) = (index, moved.unwrap_or(0));
        }
        self.lay_taut(walk, places, done, lane);
    }

    /// Lays the steps from `from` to the end of `places` in as few straight legs as can be.
    fn lay_taut(
        &mut self,
        walk: &Walk<'_>,
        places: &[Place],
        first: usize,
        lane: &mut Vec<Waypoint>,
    ) {
        if first + 1 >= places.len() {
            return;
        }
        let (mut bends, spent) =
            (std::mem::take(&mut self.bends), &self.spent[first..places.len()]);
        bends.clear();
        // The route has just been walked, so all of it is loaded.
        _ = walk.pull_taut(&places[first..], spent, &mut |at| bends.push(first + at));
        let mut from = first;
        for &to in &bends {
            self.run_to(walk, self.route[from].node, [from, to], 0);
            write_run(walk, places[from].column(), &self.run, lane);
            from = to;
        }
        self.bends = bends;
    }

    /// Makes the run a straight walk to the end of some steps of the route, or else those steps.
    fn run_to(&mut self, walk: &Walk<'_>, at: Node, steps: [usize; 2], aside: u8) {
        if !self.run_straight(walk, [at, self.route[steps[1]].node], steps, aside) {
            self.run.extend(&self.route[steps[0] + 1..=steps[1]]);
        }
    }

    /// Makes the run a straight walk that costs no more than some steps of the route, but for
    /// being `aside` cells off it.
    fn run_straight(
        &mut self,
        walk: &Walk<'_>,
        ends: [Node; 2],
        [from, to]: [usize; 2],
        aside: u8,
    ) -> bool {
        let spare = walk.rules.least(true) * u64::from(aside) + 1;
        self.run.clear();
        walk.run_straight(
            &mut self.run,
            ends,
            (self.spent[to] - self.spent[from]).saturating_add(spare),
        )
    }

    /// Runs to a node beside a station, from which the next can be walked to straight. Gives the
    /// cells between the node and the station.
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
                && self.run_straight(walk, [moved, next], [index, after], cells)
                && self.run_straight(walk, [at, moved], [before, index], aside + cells)
            {
                return Some(cells);
            }
            shift = shift.signum() * (i32::from(cells) * 2 / 3);
        }
        None
    }
}

/// Appends a run, with each node's offset to the point of the line that is as far along.
fn write_run(walk: &Walk<'_>, start: Column, run: &[Stride], lane: &mut Vec<Waypoint>) {
    let (lattice, first) = (walk.lattice(), lane.len());
    let Some(end) = run.last() else { return };
    let is_long = |stride: &Stride| stride.direction.is_some_and(|step| step.is_long());
    let lengths = [1.0, lattice.step_length(Direction(1)) as f32];
    let longs = run.iter().filter(|stride| is_long(stride)).count();
    let whole = (run.len() - longs) as f32 + longs as f32 * lengths[1];
    let line = lattice.between(start, walk.column(end.node)).map(|apart| apart as f32 / whole);
    let (skew, rows) =
        (if lattice == Lattice::Hex { 0.5 } else { 0.0 }, lattice.row_spacing() as f32);
    let (mut gone, mut widest) = (0.0, 0.0_f32);
    lane.extend(walk.with_clusters(run).map(|(stride, cluster)| {
        let place = cluster.place_at(stride.node.spot.slot);
        gone += lengths[usize::from(is_long(stride))];
        let [q, z] = lattice.between(start, place.column());
        let [q, z] = [line[0] * gone - q as f32, line[1] * gone - z as f32];
        let [x, z] = [q + skew * z, z * rows];
        let gap = (x * x + z * z).sqrt();
        widest = widest.max(gap);
        let scale = 128.0 * MAX_OFFSET / gap.max(MAX_OFFSET);
        let weight = cluster.weight_at(stride.node.spot.slot, walk.rules);
        Waypoint { place, offset: [(x * scale) as i8, (z * scale) as i8], weight }
    }));
    if widest > MAX_STRAY {
        lane[first..].iter_mut().for_each(|waypoint| waypoint.offset = [0; 2]);
    }
}
