//! Keeps a wide body's radius from obstacles, blocks and shut doors between nodes.
//!
//! Each of those closes the nodes on which the body would touch it. So the body is known to be
//! clear between open nodes, but not in the part of a cell that lies towards a closed node.

use super::walk::{Cursor, Walk};
use crate::base::space::{Direction, Lattice, Place};
use crate::navigation::bake::Width;
use crate::navigation::graph::Room;
use crate::navigation::tables::Lookup;

/// An offset of up to this many cells towards a closed node is ignored as rounding.
const TOLERANCE: f64 = 0.02;

/// Whether the body is clear at a point in cells, which lies in a node's cell. A body that is
/// caught on a closed node may move anywhere in that cell.
#[inline]
pub(crate) fn is_clear_at<'a>(walk: &Walk<'a>, at: &Cursor<'a>, point: [f64; 2]) -> bool {
    !(is_near_closed_node(walk, at) && lies_towards_closed_node(walk, at, point))
}

/// Whether the body may not be clear in all of a node's cell.
#[inline]
pub(crate) fn is_near_closed_node(walk: &Walk<'_>, at: &Cursor<'_>) -> bool {
    let flags = walk.word(at);
    (flags.blocked() != 0 || flags.is_near_door())
        && !flags.is_sealed()
        && walk.view.layout.fits[walk.rules.body].width == Width::Wide
}

/// The offset nearest to `offset` at which the body fits. Both are `[x, z]` from the node's centre,
/// in 1/128 of a cell.
#[inline]
pub(crate) fn fitted_offset(walk: &Walk<'_>, place: Place, offset: [i8; 2]) -> [i8; 2] {
    let layout = &walk.view.layout;
    let has_radius = layout.fits[walk.rules.body].width != Width::Point;
    let Some(at) = has_radius.then(|| walk.locate(place).found()).flatten() else { return offset };
    let (samples, center) = (layout.samples(), walk.lattice().center(place.column()));
    let wanted = [0, 1].map(|axis| center[axis] + f64::from(offset[axis]) / 128.0);
    let point = match at.room() {
        room if !is_clear_at(walk, &at, wanted) => samples.stance(place.column(), room),
        Room::ALL => return offset,
        room => samples.fit(place.column(), room, wanted),
    };
    [0, 1].map(|axis| ((point[axis] - center[axis]) * 128.0).round() as i8)
}

fn lies_towards_closed_node<'a>(walk: &Walk<'a>, at: &Cursor<'a>, point: [f64; 2]) -> bool {
    let (lattice, column) = (walk.lattice(), at.column());
    let stance = walk.view.layout.samples().stance(column, at.room());
    let offset = [point[0] - stance[0], point[1] - stance[1]];
    let along = |direction: Direction| {
        let [x, z] = lattice.displacement(column, lattice.neighbor(column, direction));
        x * offset[0] + z * offset[1]
    };
    // Whether the square or triangle of nodes that holds the point has that neighbour as a corner.
    let lies_towards = |&direction: &Direction| match (lattice, direction.is_long()) {
        (Lattice::Square, false) => along(direction) > TOLERANCE,
        (Lattice::Square, true) => {
            lattice.flanks(direction).iter().all(|&it| along(it) > TOLERANCE)
        }
        (Lattice::Hex, false) => {
            along(direction) > TOLERANCE + (offset[0].powi(2) + offset[1].powi(2)).sqrt() / 2.0
        }
        (Lattice::Hex, true) => false,
    };
    let mut exits = Direction::each(at.slot.exits()).filter(lies_towards);
    exits.any(|direction| matches!(walk.step(at, direction), Lookup::Nothing))
}
