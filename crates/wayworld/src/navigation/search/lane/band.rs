//! How far to one side of its route a walker keeps.
//!
//! Shortest routes all touch the same corners, and a crowd jams there. So the traffic is given a
//! band as wide as it needs, centred on the route and slid clear of walls, and each walker takes
//! its own place in the right half of that.

use crate::base::space::{Column, Place};
use crate::navigation::search::line::Line;
use crate::navigation::search::trail::Stride;
use crate::navigation::search::walk::{Cursor, Walk};
use crate::navigation::tables::Node;

/// Steps between stations in the open, and beside a wall.
const SPACING: [usize; 2] = [8, 4];
/// Steps before and after a station that give the route's heading there.
const SIGHT: usize = 8;
/// The cells that a lane may move sideways for each cell forward.
const SLOPE: f64 = 0.8;

/// A node of a route at which the room on either side is measured.
#[derive(Clone, Copy, Debug)]
pub(super) struct Station {
    pub index: usize,
    /// In cells to the right.
    pub shift: i32,
    width: u8,
    /// The cells that are free on the left and on the right, as far as that matters.
    room: [f64; 2],
    /// A vector to the right, of length 1.
    right: [f64; 2],
    /// The cells walked to get here.
    along: f64,
}

impl Station {
    /// Walks up to `shift` cells to the right, and gives the node reached and the cells gone.
    pub(super) fn step_out(&self, walk: &Walk<'_>, mut node: Node, shift: i32) -> (Node, u8) {
        let (lattice, start) = (walk.lattice(), walk.column(node));
        let [x, z] = lattice.center(start);
        let far: Column = lattice.column_at([
            x + self.right[0] * f64::from(shift),
            z + self.right[1] * f64::from(shift),
        ]);
        let weight = walk.cluster(node).weight_at(node.spot.slot, walk.rules);
        let mut line = Line::new(lattice, start, far, true);
        loop {
            let glide = walk.glide(node, &mut line);
            node = glide.node;
            let Some(direction) = line.next() else { return (node, shift.unsigned_abs() as u8) };
            let is_plain =
                |at: &Cursor<'_>| walk.weight(at) <= weight && !walk.word(at).is_near_door();
            let step = (!glide.is_barred).then(|| walk.step(&walk.at(node), direction).found());
            match step.flatten().filter(|(next, _)| is_plain(next)) {
                Some((next, _)) => node = next.node,
                None => return (node, lattice.distance(start, walk.column(node)) as u8),
            }
        }
    }
}

/// Replaces `stations` with those of a route that has no link, from its first node to its last.
pub(super) fn survey(
    walk: &Walk<'_>,
    route: &[Stride],
    width: impl Fn(Place) -> u8,
    side: f64,
    stations: &mut Vec<Station>,
) {
    let (lattice, last) = (walk.lattice(), route.len() - 1);
    let end = |index, along| Station {
        index,
        shift: 0,
        width: 0,
        room: [0.0; 2],
        right: [0.0; 2],
        along,
    };
    stations.clear();
    stations.push(end(0, 0.0));
    let (mut along, mut latest) = (0.0, 0);
    for (index, stride) in route.iter().enumerate().take(last).skip(1) {
        along += stride.direction.map_or(1.0, |direction| lattice.step_length(direction));
        if index - latest < SPACING[1] {
            continue;
        }
        let at = walk.at(stride.node);
        if index - latest < SPACING[0] && at.slot.exits() == lattice.all_exits() {
            continue;
        }
        let [from, to] = [index.saturating_sub(SIGHT), last.min(index + SIGHT)]
            .map(|at| walk.column(route[at].node));
        let [x, z] = lattice.displacement(from, to);
        let length = (x * x + z * z).sqrt().max(0.5);
        let mut station = Station {
            width: width(at.place()),
            right: [-z / length, x / length],
            ..end(index, along)
        };
        let cells = i32::from(station.width);
        station.room = [-cells, cells].map(|shift| match station.width {
            0 | 1 => 1.0,
            _ => station.step_out(walk, at.node, shift).1.into(),
        });
        stations.push(station);
        latest = index;
    }
    stations.push(end(last, along + 1.0));
    narrow_towards_walls(stations);
    for station in stations {
        let ([left, right], width) = (station.room, f64::from(station.width));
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
        station.room = [0, 1].map(|side| station.room[side].min(known.room[side] + gain));
    }
}
