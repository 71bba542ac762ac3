//! A walker's polygons as a [`Surface`].

use super::ends::{End, Stranded};
use super::goals::node_under;
use super::scene::{Anchor, Scene};
use crate::Result;
use crate::base::space::Location;
use crate::navigation::polygons::{BusyTiles, PolygonId, squared_distance, unpack};
use crate::navigation::search::surface::{Footing, Side, Surface};
use crate::navigation::search::walk::{Cursor, Walk};
use crate::navigation::tables::Lookup;

pub(crate) struct PolygonSurface<'a> {
    scene: &'a Scene<'a>,
    /// The origin of the start's tile, in units from the world's origin.
    origin: [i64; 2],
    cells_per_unit: f64,
}

impl PolygonSurface<'_> {
    /// Runs `work` from a location's polygon. Returns `Found(None)` if the location has a node but
    /// no polygon, as inside an obstacle.
    #[inline]
    pub(in crate::navigation::search) fn with<T>(
        walk: &Walk<'_>,
        from: Location,
        work: impl FnOnce(&PolygonSurface<'_>, Footing<PolygonId>) -> T,
    ) -> Result<Lookup<Option<T>>> {
        Scene::with(walk.view, walk.walker, BusyTiles::Live, |scene, _| {
            let mut start = End::default();
            Ok(match start.find(scene, from, true)? {
                Ok(()) => {
                    let Anchor { id, at, .. } = start.anchor;
                    let cells_per_unit = 1.0 / scene.tiles.frame().units_per_cell;
                    let surface = PolygonSurface {
                        scene,
                        origin: scene.tiles.get(id.tile).origin,
                        cells_per_unit,
                    };
                    Lookup::Found(Some(work(
                        &surface,
                        Footing { area: id, at: at.map(|v| v * cells_per_unit) },
                    )))
                }
                Err(Stranded::Sealed | Stranded::OffPolygons) => Lookup::Found(None),
                Err(Stranded::Unloaded(key)) => Lookup::Unloaded(key),
                Err(Stranded::NoNode) => Lookup::Nothing,
            })
        })
    }

    /// In cells from the world's origin.
    pub(crate) fn origin(&self) -> [f64; 2] {
        self.scene.in_cells(self.origin, [0.0; 2])
    }

    pub(in crate::navigation::search) fn node_under<'w>(
        &self,
        walk: &Walk<'w>,
        Footing { area, at }: Footing<PolygonId>,
    ) -> Option<Cursor<'w>> {
        let offset = self.scene.tiles.get(area.tile).seen_from(self.origin, [0.0; 2]);
        let at = [0, 1].map(|axis| at[axis] / self.cells_per_unit - offset[axis]);
        node_under(self.scene, walk, &Anchor { id: area, at, floor: 0 })
    }
}

impl Surface for PolygonSurface<'_> {
    type Area = PolygonId;

    #[inline]
    fn each_side(&self, id: PolygonId, mut visit: impl FnMut(Side, Option<PolygonId>)) {
        let (scene, tile) = (self.scene, self.scene.tiles.get(id.tile));
        let (edges, polygon) = (tile.edges_of(id.polygon), tile.polygon(id.polygon));
        let in_cells =
            |end| tile.seen_from(self.origin, unpack(end)).map(|v| v * self.cells_per_unit);
        let mut before = &edges[edges.len() - 1];
        for edge in edges {
            let (side, portal) = ([before.from, edge.from].map(in_cells), before.portal);
            before = edge;
            let Some(portal) = tile.portals.get(portal as usize) else {
                visit(side, None);
                continue;
            };
            // On a tile's border, only some stretches of a portal may lead on.
            let (mut stretches, mut is_whole) = (Vec::new(), false);
            scene.tiles.each_beyond(id.tile, tile, portal, |passage| {
                let beyond = passage.tile.polygon(passage.to.polygon);
                if scene.toll_between(tile, polygon, passage.tile, beyond).is_some() {
                    let ends = passage.ends.map(in_cells);
                    visit(ends, Some(passage.to));
                    is_whole |= ends == side;
                    stretches.extend((ends != side).then_some(ends));
                }
            });
            if !is_whole {
                each_gap(side, stretches, |wall| visit(wall, None));
            }
        }
    }
}

/// Visits the parts of a side that none of some stretches of it covers.
#[cold]
fn each_gap(side: Side, mut stretches: Vec<Side>, mut visit: impl FnMut(Side)) {
    let along = |point: [f64; 2]| squared_distance(side[0], point);
    stretches.sort_unstable_by(|a, b| along(a[0]).total_cmp(&along(b[0])));
    let mut covered = side[0];
    for [start, end] in stretches.into_iter().chain([[side[1]; 2]]) {
        if along(start) > along(covered) {
            visit([covered, start]);
        }
        covered = if along(end) > along(covered) { end } else { covered };
    }
}
