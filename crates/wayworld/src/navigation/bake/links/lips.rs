//! Measures a gap on a mesh from its triangles, since a floor fills each cell that it only touches.
//!
//! Points and lengths are in cells of the base grid.

use super::site::{End, Site};
use crate::base::space::{Column, Lattice};
use crate::level::terrain::PATCH_SIDE;
use crate::navigation::bake::Window;
use crate::navigation::bake::shapes::{Bounds, Shape, Shapes, edges_of};
use crate::navigation::bake::solids::patch_of;

/// The cosine of the greatest angle between any line and the nearest of a lattice's directions.
pub(super) fn least_cosine(lattice: Lattice) -> f64 {
    match lattice {
        Lattice::Square => 0.923_879,
        Lattice::Hex => 0.965_925,
    }
}

/// Where a line leaves a floor.
#[derive(Clone, Copy)]
struct Exit {
    /// The distance from the line's start.
    distance: f64,
    /// The cosine of the angle between the line and the edge's normal.
    cosine: f64,
}

/// The width from edge to edge of the gap that a jump between two nodes crosses, in cells of the
/// lattice. `lips` has the last open span of each node's floor.
pub(super) fn width(site: &Site<'_>, shapes: &Shapes<'_>, nodes: [End; 2], lips: [End; 2]) -> f64 {
    let [from, to] = nodes.map(|node| site.stance(node));
    let [x, z] = [to[0] - from[0], to[1] - from[1]];
    let length = (x * x + z * z).sqrt();
    let near = exit(site, shapes, from, [x / length, z / length], lips[0]);
    let far = exit(site, shapes, to, [-x / length, -z / length], lips[1]);
    // Allow for an angled crossing only up to the angle that the lattice's directions force.
    let cosine = near.cosine.max(far.cosine).max(least_cosine(site.open.lattice));
    (length - near.distance - far.distance) * cosine * site.layout.base_cells()
}

/// Where a line leaves the lip's floor. If no triangle gives the answer, as on edited land, the
/// floor ends with the lip's cell.
fn exit(site: &Site<'_>, shapes: &Shapes<'_>, from: [f64; 2], along: [f64; 2], lip: End) -> Exit {
    let center = site.open.lattice.center(lip.column).map(|v| v / site.layout.base_cells());
    let to_center = (center[0] - from[0]) * along[0] + (center[1] - from[1]) * along[1];
    let by_cell = Exit { distance: to_center + site.support(along), cosine: 1.0 };
    let column = site.base(lip.column);
    if site.solids.faces(column).is_none_or(|faces| faces.is_edited([column.x, column.z])) {
        return by_cell;
    }
    let (floor, climb) = (f64::from(site.floor(lip.span)), f64::from(site.fit.climb + 1));
    // The line misses the cells' centres, so it may stay on the floor for up to one more cell.
    let farthest = by_cell.distance + 1.0;
    let ends = [-1.0, farthest].map(|distance| [0, 1].map(|i| from[i] + distance * along[i]));
    let [min, max] = [f64::min, f64::max].map(|pick| [0, 1].map(|i| pick(ends[0][i], ends[1][i])));
    let bounds =
        Bounds { min: [min[0], floor - climb, min[1]], max: [max[0], floor + climb, max[1]] };
    let [min, max] = [min, max].map(|corner| patch_of(Lattice::Square.column_at(corner)));
    let mut last = None::<Exit>;
    for Column { x, z } in (Window { min, max }).volume().columns() {
        let Some(patch) = shapes.around(Column::new(x * PATCH_SIDE, z * PATCH_SIDE)) else {
            continue;
        };
        patch.shapes.each_near(&bounds, |shape| {
            if shape.is_floor
                && shape.bounds.overlaps(&bounds)
                && let Some(exit) = leave(shape, from, along, farthest)
                && last.is_none_or(|last| exit.distance > last.distance)
            {
                last = Some(exit);
            }
        });
    }
    // A floor that goes on past the cell has been dug away there.
    last.filter(|exit| exit.distance < farthest).unwrap_or(by_cell)
}

/// Where a line leaves a triangle, seen from above, if it enters the triangle within `farthest`.
fn leave(shape: &Shape, from: [f64; 2], along: [f64; 2], farthest: f64) -> Option<Exit> {
    let (mut entry, mut exit) = (f64::NEG_INFINITY, Exit { distance: f64::INFINITY, cosine: 1.0 });
    for [start, end] in edges_of(&shape.corners) {
        let outward = [end[2] - start[2], start[0] - end[0]];
        let speed = outward[0] * along[0] + outward[1] * along[1];
        let depth = outward[0] * (start[0] - from[0]) + outward[1] * (start[2] - from[1]);
        if speed > 0.0 && depth / speed < exit.distance {
            let length = (outward[0] * outward[0] + outward[1] * outward[1]).sqrt();
            exit = Exit { distance: depth / speed, cosine: speed / length };
        } else if speed < 0.0 {
            entry = entry.max(depth / speed);
        } else if speed == 0.0 && depth < 0.0 {
            return None;
        }
    }
    (entry <= exit.distance.min(farthest - 1.0)).then_some(exit)
}
