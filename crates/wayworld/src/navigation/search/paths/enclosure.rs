//! Shows that a goal can't be reached by flooding back from it, which is quick for a shut room.

use super::scene::Scene;
use crate::base::space::hash::FastSet;
use crate::navigation::polygons::{PolygonId, slice};

#[derive(Debug, Default)]
pub(super) struct Enclosure {
    reached: FastSet<PolygonId>,
    to_visit: Vec<PolygonId>,
}

impl Enclosure {
    /// Whether `start` is shown not to lead to `goal`, whatever else is loaded. It gives up and
    /// returns false if more than `limit` polygons lead to `goal`.
    pub(super) fn excludes(
        &mut self,
        scene: &Scene<'_>,
        goal: PolygonId,
        start: PolygonId,
        limit: usize,
    ) -> bool {
        let Self { reached, to_visit } = self;
        reached.clear();
        reached.insert(goal);
        to_visit.clear();
        to_visit.push(goal);
        while let Some(id) = to_visit.pop() {
            let tile = scene.tiles.get(id.tile);
            if id == start || tile.is_beside_unloaded || reached.len() > limit {
                return false;
            }
            let mut reach = |id: PolygonId| to_visit.extend(reached.insert(id).then_some(id));
            let polygon = tile.polygon(id.polygon);
            for portal in slice(&tile.portals, &polygon.portals) {
                scene.tiles.each_beyond(id.tile, tile, portal, |passage| {
                    if scene
                        .toll_between(
                            passage.tile,
                            passage.tile.polygon(passage.to.polygon),
                            tile,
                            polygon,
                        )
                        .is_some()
                    {
                        reach(passage.to);
                    }
                });
            }
            for landing in tile.landings.iter().filter(|landing| landing.polygon == id.polygon) {
                if landing.is_from_outside {
                    return false;
                }
                let hops = tile.hops.iter().filter(|hop| hop.to == landing.place);
                hops.for_each(|hop| reach(PolygonId { polygon: hop.polygon, ..id }));
            }
        }
        true
    }
}
