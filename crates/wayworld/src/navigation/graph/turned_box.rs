//! Boxes and directions that have been turned by any angle, on the lattice.

use std::array::from_fn;

use super::Volume;
use crate::Result;
use crate::base::space::{Column, Direction, Grid, Place, Transform};

/// The cells under a transformed box, as one volume for each run of equal rows.
pub(super) fn volumes(
    corners: [[f64; 3]; 2],
    transform: &Transform,
    grid: &Grid,
) -> Result<Vec<Volume>> {
    let corners: [[f64; 3]; 8] =
        from_fn(|bits| transform.apply(from_fn(|axis| corners[bits >> axis & 1][axis])));
    corners.iter().try_for_each(|&corner| grid.place_at(corner).map(drop))?;
    let [xs, ys, zs] = [0, 1, 2].map(|axis| range(corners.iter().map(|corner| corner[axis])));
    let whole = grid.volume([xs[0], ys[0], zs[0]], [xs[1], ys[1], zs[1]])?;

    let row_depth = grid.cell() * grid.lattice().row_spacing();
    let mut volumes = Vec::<Volume>::new();
    for row in whole.min().z..=whole.max().z {
        let [near, middle, far] = [0.0, 0.5, 1.0].map(|it| (f64::from(row) + it) * row_depth);
        // The outer rows also take the slivers that rounding has put beyond them.
        let near = if row == whole.min().z { f64::MIN } else { near };
        let far = if row == whole.max().z { f64::MAX } else { far };
        let [left, right] = width_between(&corners, [near, far]);
        let strip = grid.volume([left, ys[0], middle], [right, ys[1], middle])?;
        let is_alike =
            |&mut last: &mut Volume| [last.min().x, last.max().x] == [strip.min().x, strip.max().x];
        let first_row = volumes.pop_if(is_alike).map_or(row, |last| last.min().z);
        volumes.push(Volume::new(Place { z: first_row, ..strip.min() }, strip.max()));
    }
    Ok(volumes)
}

/// The least and greatest X of the points' convex hull between two values of Z.
fn width_between(points: &[[f64; 3]], [near, far]: [f64; 2]) -> [f64; 2] {
    let inside = points.iter().filter(|point| (near..=far).contains(&point[2])).map(|it| it[0]);
    let pairs = points.iter().flat_map(|a| points.iter().map(move |b| (a, b)));
    let crossings = pairs.flat_map(|(a, b)| {
        let crossed = [near, far].into_iter().filter(|&z| a[2] < z && z < b[2]);
        crossed.map(|z| a[0] + (b[0] - a[0]) * (z - a[2]) / (b[2] - a[2]))
    });
    range(inside.chain(crossings))
}

fn range(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::MAX, f64::MIN], |[min, max], value| [min.min(value), max.max(value)])
}

/// The lattice's direction that is nearest to a transformed one.
pub(super) fn direction(direction: Direction, transform: &Transform, grid: &Grid) -> Direction {
    let (lattice, origin) = (grid.lattice(), Column::new(0, 0));
    let unit = |direction| {
        let [from, to] = [origin, lattice.neighbor(origin, direction)].map(|it| lattice.center(it));
        [0, 1].map(|axis| (to[axis] - from[axis]) / lattice.step_length(direction))
    };
    let [x, z] = unit(direction);
    let [x, _, z] = Transform { position: [0.0; 3], ..*transform }.apply([x, 0.0, z]);
    let agreement = |other| unit(other)[0] * x + unit(other)[1] * z;
    lattice.directions().max_by(|&a, &b| agreement(a).total_cmp(&agreement(b))).unwrap_or(direction)
}
