//! The height of the floor within a node's cell.
//!
//! On a smooth level the floor is taken as a plane through the node, tilted by the floors beside
//! it.

use crate::base::space::{Direction, SHORT_DIRECTIONS};
use crate::navigation::search::walk::{Cursor, Walk};

/// The floor's height in world units, at a point that is given in cells.
pub(crate) fn floor_height<'a>(walk: &Walk<'a>, at: &Cursor<'a>, point: [f64; 2]) -> f64 {
    let (layout, lattice, floor) = (&walk.view.layout, walk.lattice(), f64::from(at.slot.floor));
    if !layout.terrain.is_smooth() {
        return floor * layout.grid.height_step;
    }
    let (is_mesh, climb) = (layout.terrain.is_mesh(), layout.fits[walk.rules.body].climb);
    let rise_towards = |direction: Direction| {
        let has_exit = at.slot.exits() & direction.bit() != 0;
        let rise = has_exit.then(|| walk.follow(at, direction).slot.floor - at.slot.floor);
        rise.filter(|rise| rise.abs() <= climb).map(f64::from)
    };
    let (mut slope, half_turn) = ([0.0; 2], lattice.direction_count() / 2);
    for direction in Direction::each(SHORT_DIRECTIONS & ((1 << half_turn) - 1)) {
        let behind = rise_towards(lattice.opposite(direction)).map(|rise| -rise);
        let rise = match (rise_towards(direction), behind) {
            // Taking the gentler side keeps the tread of a stair level.
            (Some(ahead), Some(behind)) if is_mesh => ahead.clamp(behind.min(0.0), behind.max(0.0)),
            (Some(ahead), Some(behind)) => ahead.midpoint(behind),
            (ahead, behind) => ahead.or(behind).filter(|_| !is_mesh).unwrap_or(0.0),
        };
        // The least-squares fit to the rises along two or three axes.
        let axis = lattice.displacement(at.column(), lattice.neighbor(at.column(), direction));
        slope = [0, 1].map(|i| slope[i] + axis[i] * rise * 4.0 / f64::from(half_turn));
    }
    let center = lattice.center(at.column());
    let tilt = slope[0] * (point[0] - center[0]) + slope[1] * (point[1] - center[1]);
    // A mesh's node has the highest floor of its cell.
    let to_center = if is_mesh { (slope[0].abs() + slope[1].abs()) / 2.0 } else { 0.0 };
    (floor - to_center + tilt) * layout.grid.height_step
}
