//! Makes a route's waypoints start and end on the points that it was asked for.
//!
//! The first leg was checked from the start's node, and from another spot in that cell it might cut
//! a corner. So the point is put in front of the node, and the node is dropped only if the line
//! past it is clear. The last leg is treated alike.

use super::margins::is_clear_at;
use super::route::Route;
use super::snap::fit_point;
use super::walk::{Cursor, Walk};
use crate::base::space::{Direction, Place, SHORT_DIRECTIONS};
use crate::navigation::graph::Room;

/// Puts the request's own points at both ends of `waypoints`, which run from the route's first node
/// to its last. The nodes of a step that `is_fixed` stay. Gives how far the indices of the later
/// waypoints have shifted: 0 or 1.
pub(super) fn add_given_ends(
    walk: &Walk<'_>,
    route: &Route,
    is_fixed: impl Fn(usize) -> bool,
    waypoints: &mut Vec<[f64; 3]>,
) -> usize {
    let (Some(&first), Some(&last)) = (route.places.first(), route.places.last()) else { return 0 };
    let start = route.start_point.map(|point| fit_point(walk, first, point));
    let end = route.end_point.map(|point| fit_point(walk, last, point));
    let start = start.filter(|start| waypoints.first() != Some(start));
    let end = end.filter(|end| waypoints.last() != Some(end));
    if start.is_none() && end.is_none() {
        return 0;
    }
    waypoints.splice(..0, start);
    waypoints.extend(end);
    if route.places.len() == 1 {
        if waypoints.len() == 3 {
            waypoints.remove(1);
        }
        waypoints.dedup();
        return 0;
    }
    let drop_node = |waypoints: &mut Vec<[f64; 3]>, at: usize| {
        let is_needless =
            !walk.rules.is_four_way && is_clear(walk, route, waypoints[at - 1], waypoints[at + 1]);
        is_needless.then(|| waypoints.remove(at)).is_some()
    };
    let first_node_stays = start.is_some() && !is_fixed(1) && !drop_node(waypoints, 1);
    let last_node = waypoints.len() - 2;
    if end.is_some() && !is_fixed(route.places.len() - 1) && drop_node(waypoints, last_node) {
        // On a route of one leg, the line from the start has now changed too.
        if first_node_stays && waypoints.len() == 3 {
            drop_node(waypoints, 1);
        }
    }
    usize::from(first_node_stays || start.is_some() && is_fixed(1))
}

/// Whether the walker can go straight between two points on a route's nodes: through every cell on
/// the line, with room for its body, into no door, and over no ground that costs more than at both
/// ends.
fn is_clear(walk: &Walk<'_>, route: &Route, from: [f64; 3], to: [f64; 3]) -> bool {
    let (grid, lattice) = (&walk.rules.grid, walk.lattice());
    let node_under = |point: [f64; 3]| {
        let cell = grid.place_at(point).ok()?;
        let in_column = route.places.iter().filter(|place| place.column() == cell.column());
        let place: &Place = in_column.min_by_key(|place| place.y.abs_diff(cell.y))?;
        walk.locate(*place).found()
    };
    let (Some(mut at), Some(end)) = (node_under(from), node_under(to)) else { return false };
    let (origin, center) = (at.column(), grid.position(at.place()));
    let max_weight = walk.weight(&at).max(walk.weight(&end));
    // In cells, from the middle of the first one. A point on the side of its cell moves just
    // inside.
    let [from, to] = [(from, at), (to, end)].map(|(point, node)| {
        let middle = grid.position(node.place());
        [0, 2].map(|i| (point[i] + (middle[i] - point[i]) * 1e-3 - center[i]) / grid.cell)
    });
    let along = [to[0] - from[0], to[1] - from[1]];
    let (samples, first_center) = (walk.view.layout.samples(), lattice.center(origin));
    let samples_on_line = along[0].abs().max(along[1].abs()) / samples.spacing;
    // Whether the body fits between two fractions of the line, which both lie in a node's cell.
    let fits = |at: &Cursor<'_>, enters: f64, leaves: f64| {
        let room = samples.placed(at.column(), at.room());
        let mut indices =
            (enters * samples_on_line).ceil() as u32..=(leaves * samples_on_line) as u32;
        indices.all(|index| {
            let part = f64::from(index) / samples_on_line.max(1.0);
            let point = [0, 1].map(|i| first_center[i] + from[i] + along[i] * part);
            let sample = samples.nearest(point);
            (at.room() == Room::ALL || room.has(sample) || samples.owner(sample) != at.column())
                && is_clear_at(walk, at, point)
        })
    };
    let mut entered = 0.0;
    while at.column() != end.column() {
        // The line leaves a cell by the side that it meets first. Each side is half a cell from the
        // centre.
        let middle = lattice.displacement(origin, at.column());
        let crossing = |direction: Direction| {
            let [x, z] =
                lattice.displacement(at.column(), lattice.neighbor(at.column(), direction));
            let (speed, gap) = (
                x * along[0] + z * along[1],
                x * (middle[0] - from[0]) + z * (middle[1] - from[1]),
            );
            (speed > 0.0).then(|| ((0.5 + gap) / speed, direction))
        };
        let sides = Direction::each(lattice.all_exits() & SHORT_DIRECTIONS).filter_map(crossing);
        let exit = sides.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|&(part, _)| part <= 1.0);
        let Some((left, side)) = exit.filter(|&(left, _)| fits(&at, entered, left)) else {
            return false;
        };
        let Some((next, _)) = walk.step(&at, side).found() else { return false };
        let enters_door = walk.word(&at).is_near_door()
            && walk.view.fixtures.doors_entered(at.place(), next.place()).next().is_some();
        if enters_door || walk.weight(&next) > max_weight {
            return false;
        }
        (at, entered) = (next, left);
    }
    at.node == end.node && fits(&at, entered, 1.0)
}
