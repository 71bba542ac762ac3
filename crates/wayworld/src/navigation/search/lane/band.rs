//! How far to the side of its route a walker keeps.
//!
//! Shortest routes all touch the same corners, and a crowd jams there. So traffic gets a *band* as
//! wide as it needs, centred on the route and slid clear of walls. Each walker takes its own
//! position in the right half of the band. The band is measured at *stations* every few steps.

use crate::base::space::Line;
use crate::base::space::Place;
use crate::navigation::search::path::PathStep;
use crate::navigation::search::uniform_run::follow_uniform;
use crate::navigation::search::{Cursor, Walk};
use crate::navigation::tables::Node;

/// The steps between stations on open ground.
const OPEN_SPACING: usize = 8;
/// The steps between stations beside a wall.
const WALL_SPACING: usize = 4;
/// The route's heading at a station is taken from this many steps before it to this many after.
const HEADING_STEPS: usize = 8;
/// The cells that a lane may move sideways for each cell forward.
const SLOPE: f64 = 0.8;

/// A node of a route at which the room on either side is measured.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Station {
    /// Its position in the route.
    pub index: usize,
    /// How many cells to the right of the route the walker keeps.
    pub shift: i32,
    /// The width in cells that the traffic needs.
    width: u8,
    /// The free cells on each side, up to `width`.
    room_left: f64,
    room_right: f64,
    /// The unit vector `[x, z]` that points to the right of the route.
    right: [f64; 2],
    /// The cells walked to get here.
    along: f64,
}

impl Station {
    /// Walks up to `shift` cells to the right, stopping at obstacles, doors and costlier terrain.
    /// Gives the node reached and its distance in cells.
    pub(super) fn step_out(&self, walk: &Walk<'_>, mut node: Node, shift: i32) -> (Node, u8) {
        let (lattice, start) = (walk.lattice(), walk.column(node));
        let [x, z] = lattice.center(start);
        let [dx, dz] = self.right.map(|part| part * f64::from(shift));
        let far = lattice.column_at([x + dx, z + dz]);
        let weight = walk.cluster(node).weight_at(node.spot.slot, walk.rules);
        let mut line = Line::new(lattice, start, far, true);
        loop {
            let run = follow_uniform(walk, node, &mut line);
            node = run.node;
            let Some(direction) = line.next() else { return (node, shift.unsigned_abs() as u8) };
            let is_free =
                |at: &Cursor<'_>| walk.weight(at) <= weight && !walk.word(at).is_near_door();
            let step = (!run.is_barred).then(|| walk.step(&walk.at(node), direction).found());
            match step.flatten().filter(|(next, _)| is_free(next)) {
                Some((next, _)) => node = next.node,
                None => return (node, lattice.distance(start, walk.column(node)) as u8),
            }
        }
    }
}

/// Replaces `stations` with those of a route that has no link. `width` and `side` are as for
/// [`Lane::lay`](super::Lane::lay).
pub(super) fn place_stations(
    walk: &Walk<'_>,
    route: &[PathStep],
    width: impl Fn(Place) -> u8,
    side: f64,
    stations: &mut Vec<Station>,
) {
    let (lattice, last) = (walk.lattice(), route.len() - 1);
    let end = |index, along| Station { index, along, ..Station::default() };
    stations.clear();
    stations.push(end(0, 0.0));
    let (mut along, mut latest) = (0.0, 0);
    for (index, entry) in route.iter().enumerate().take(last).skip(1) {
        along += entry.direction.map_or(1.0, |direction| lattice.step_length(direction));
        if index - latest < WALL_SPACING {
            continue;
        }
        let at = walk.at(entry.node);
        if index - latest < OPEN_SPACING && at.slot.exits() == lattice.all_exits() {
            continue;
        }
        let [from, to] = [index.saturating_sub(HEADING_STEPS), last.min(index + HEADING_STEPS)]
            .map(|at| walk.column(route[at].node));
        let [x, z] = lattice.displacement(from, to);
        let length = (x * x + z * z).sqrt().max(0.5);
        let (width, right) = (width(at.place()), [-z / length, x / length]);
        let mut station = Station { width, right, ..end(index, along) };
        let room =
            |shift| if width < 2 { 1.0 } else { station.step_out(walk, at.node, shift).1.into() };
        [station.room_left, station.room_right] = [-i32::from(width), width.into()].map(room);
        stations.push(station);
        latest = index;
    }
    stations.push(end(last, along + 1.0));
    narrow_towards_walls(stations);
    for station in stations {
        let (left, right, width) =
            (station.room_left, station.room_right, f64::from(station.width));
        let half = width.min(left + right) / 2.0;
        let middle = (half - left).max(0.0).min(right - half);
        station.shift = if station.width < 2 { 0 } else { (middle + side * half).round() as i32 };
    }
}

/// Makes the room shrink in good time before a corner or a gap, and grow gently after it.
fn narrow_towards_walls(stations: &mut [Station]) {
    let pairs = (1..stations.len()).map(|at| (at - 1, at));
    for (from, to) in pairs.clone().chain(pairs.rev().map(|(a, b)| (b, a))) {
        let (known, station) = (stations[from], &mut stations[to]);
        let gain = SLOPE * (station.along - known.along).abs();
        station.room_left = station.room_left.min(known.room_left + gain);
        station.room_right = station.room_right.min(known.room_right + gain);
    }
}
