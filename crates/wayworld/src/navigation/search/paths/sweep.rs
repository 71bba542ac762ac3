//! Follows a straight line through polygons.

use super::scene::{Anchor, Scene};
use crate::navigation::polygons::{NONE, Passage, PolygonId, unpack};

/// Whether the line between two anchors stays on polygons that are outside all doors, as wet as the
/// first and no costlier than `multiplier`. Rounding may refuse a line that only just touches a
/// wall.
pub(super) fn is_clear(scene: &Scene<'_>, from: &Anchor, to: &Anchor, multiplier: f32) -> bool {
    let (tiles, mut id) = (&scene.tiles, from.id);
    let mut tile = tiles.get(id.tile);
    let (first_tile, end) = (tile, tiles.get(to.id.tile).seen_from(tile.origin, to.at));
    let along = [end[0] - from.at[0], end[1] - from.at[1]];
    // The line's start, from the origin of the current tile.
    let mut start = from.at;
    let wetness = tile.polygon(id.polygon).wetness;
    loop {
        let polygon = tile.polygon(id.polygon);
        if polygon.zone != 0 || polygon.multiplier > multiplier || polygon.wetness != wetness {
            return false;
        }
        if id == to.id {
            return true;
        }
        let left_of_line = |[x, z]: [i16; 2]| {
            along[0] * (f64::from(z) - start[1]) - along[1] * (f64::from(x) - start[0])
        };
        let edges = tile.edges_of(id.polygon);
        let mut before = &edges[edges.len() - 1];
        let (mut was_left, mut exit) = (left_of_line(before.from) > 0.0, NONE);
        for edge in edges {
            let is_left = left_of_line(edge.from) > 0.0;
            exit = if is_left & !was_left { before.portal } else { exit };
            (before, was_left) = (edge, is_left);
        }
        let Some(portal) = tile.portals.get(exit as usize) else { return false };
        let [right, left] = [unpack(portal.right), unpack(portal.left)];
        let end = [start[0] + along[0] - right[0], start[1] + along[1] - right[1]];
        if (left[0] - right[0]) * end[1] > (left[1] - right[1]) * end[0] {
            // The line ends here, on another floor than the anchor's.
            return false;
        }
        let mut next = None::<Passage<'_>>;
        tiles.each_beyond(id.tile, tile, portal, |passage| {
            let [right, left] = passage.ends;
            next = if left_of_line(right) <= 0.0 && left_of_line(left) > 0.0 {
                Some(passage)
            } else {
                next
            };
        });
        let Some(next) = next else { return false };
        (id, tile) = (next.to, next.tile);
        start = first_tile.seen_from(tile.origin, from.at);
    }
}

/// A point on a polygon's outline, moved just inside it. `at` is from its tile's origin.
pub(super) fn nudged(scene: &Scene<'_>, id: PolygonId, at: [f64; 2]) -> Anchor {
    const NUDGE_UNITS: f64 = 0.125;
    let edges = scene.tiles.get(id.tile).edges_of(id.polygon);
    let inward = [0, 1]
        .map(|axis| edges.iter().map(|edge| f64::from(edge.from[axis]) - at[axis]).sum::<f64>());
    let scale = NUDGE_UNITS / inward[0].abs().max(inward[1].abs()).max(edges.len() as f64);
    Anchor { id, at: [at[0] + inward[0] * scale, at[1] + inward[1] * scale], floor: 0 }
}
