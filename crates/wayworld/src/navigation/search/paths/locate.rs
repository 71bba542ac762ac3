//! Finds a point's polygon from its tile, without a snap on the lattice.
//!
//! The point must be just above a floor and outside all doors. If it is too near a wall for the
//! body, it moves to the nearest polygon within the body's radius. No wall can lie between the two,
//! since the body fits there.

use super::scene::{Anchor, Scene};
use crate::base::space::{Column, Location};
use crate::navigation::bake::Width;
use crate::navigation::polygons::{
    NONE, PolygonId, Tile, floor, nearest_on_segment, squared_distance, unpack,
};

/// A location's anchor, and where that is in world units.
#[inline(always)]
pub(super) fn locate_in_tile(scene: &Scene<'_>, location: Location) -> Option<(Anchor, [f64; 3])> {
    if scene.tiles.frame().may_stand_outside {
        return None;
    }
    let grid = scene.grid();
    let ([x, _, z], floors) = match location {
        Location::Point(point) => {
            let (steps, rises) = (point[1] / grid.height_step, scene.sure_rises);
            (point, [-floor(-steps - rises[0]) as i32, floor(steps + rises[1]) as i32])
        }
        Location::Place(place) => (grid.position(place), [place.y; 2]),
    };
    let cells = [x / grid.cell, z / grid.cell];
    let (index, tile) = scene.tile_at(cells)?;
    let (at, column) = (scene.in_units(tile.origin, cells), scene.tiles.frame().column_at(cells));
    let finder = FloorFinder { scene, tile, floors, is_exact: location.point().is_none() };
    for (polygon, found) in tile.polygons_near(at, 0) {
        if finder.may_hold(found.layer, column)
            && tile.contains(polygon, at)
            && let Some(floor) = finder.floor(found.layer, column)
        {
            let anchor = Anchor { id: PolygonId { tile: index, polygon }, at, floor };
            return (found.zone == 0)
                .then_some((anchor, [x, f64::from(floor) * grid.height_step, z]));
        }
    }
    location.point()?;
    let (polygon, at, floor) = finder.beside_wall(at)?;
    let anchor = Anchor { id: PolygonId { tile: index, polygon }, at, floor };
    Some((anchor, scene.position(scene.in_cells(tile.origin, at), floor)))
}

struct FloorFinder<'a> {
    scene: &'a Scene<'a>,
    tile: &'a Tile,
    /// The lowest and the highest floor that can be the point's.
    floors: [i32; 2],
    /// The location is a place. That names a node by its exact floor, which a tile's planes lack.
    is_exact: bool,
}

impl FloorFinder<'_> {
    #[inline(always)]
    fn smooth_floor(&self, layer: u16, column: Column) -> Option<i32> {
        if self.is_exact { None } else { self.tile.smooth_floor(layer, column) }
    }

    /// Whether a layer's floor in a column may be the point's.
    #[inline(always)]
    fn may_hold(&self, layer: u16, column: Column) -> bool {
        self.smooth_floor(layer, column)
            .is_none_or(|floor| (self.floors[0]..=self.floors[1]).contains(&floor))
    }

    /// The floor of a layer in a column, if it is the point's.
    #[inline(always)]
    fn floor(&self, layer: u16, column: Column) -> Option<i32> {
        if let Some(floor) = self.smooth_floor(layer, column) {
            return (self.floors[0]..=self.floors[1]).contains(&floor).then_some(floor);
        }
        let (floor, _) = self.scene.tiles.node_in(column, self.floors)?;
        (self.tile.layer_of(column.at(floor)) == layer).then_some(floor)
    }

    /// The polygon, point and floor that are nearest to a point outside the polygons. `None` if the
    /// body fits at the point itself, and that is over a pixel away.
    #[inline(never)]
    fn beside_wall(&self, point: [f64; 2]) -> Option<(u32, [f64; 2], i32)> {
        let (scene, tile, frame) = (self.scene, self.tile, self.scene.tiles.frame());
        let fit = &scene.view.layout.fits[scene.tiles.world.rules.body];
        if fit.width != Width::Wide || tile.is_beside_unloaded {
            return None;
        }
        let pixel_at = |at| frame.pixel_at(scene.in_cells(tile.origin, at));
        let radius = fit.radius * frame.units_per_cell;
        let (mut least, mut best) = (radius * radius, None);
        for (index, polygon) in tile.polygons_near(point, radius as i32) {
            let (edges, mut nearest) = (tile.edges_of(index), (least, point));
            let mut before = &edges[edges.len() - 1];
            for edge in edges {
                let at = nearest_on_segment([unpack(before.from), unpack(edge.from)], point);
                let is_nearer = (before.portal == NONE) & (squared_distance(at, point) < nearest.0);
                (before, nearest) =
                    (edge, if is_nearer { (squared_distance(at, point), at) } else { nearest });
            }
            if nearest.0 < least
                && let Some(floor) = self.floor(polygon.layer, frame.owner(pixel_at(nearest.1)))
            {
                (least, best) =
                    (nearest.0, (polygon.zone == 0).then_some((index, nearest.1, floor)));
            }
        }
        let fits_at_point = || {
            let (pixel, column) = (pixel_at(point), frame.owner(pixel_at(point)));
            scene
                .tiles
                .node_in(column, self.floors)
                .is_some_and(|(_, room)| frame.is_free(column, room, pixel))
        };
        best.filter(|_| {
            least.sqrt() <= frame.pixel_width() * frame.units_per_cell || !fits_at_point()
        })
    }
}
