//! Props as navigation sees them: each footprint is an obstacle.

use crate::Result;
use crate::level::terrain::{Area, Terrain};
use crate::navigation::navigator::{Obstacle, ObstacleSource};
use crate::scenery::collection::Footprint;
use crate::scenery::scatter::PropSet;

impl ObstacleSource for PropSet {
    fn obstacles_in(&self, terrain: &dyn Terrain, area: Area) -> Result<Vec<Obstacle>> {
        self.map_footprints(terrain, area, |footprint: Footprint, instance| {
            let [from, to] = footprint.ends();
            Obstacle {
                from,
                to,
                radius: footprint.radius(),
                base_y: instance.transform().position[1],
            }
        })
    }

    fn extent(&self) -> Option<Vec<Area>> {
        let added = self.all_added().filter_map(|added| self.blocked_by(added.id()));
        (!self.has_blocking_layer()).then(|| added.collect())
    }

    fn affected_by_edit(&self, area: Area) -> Option<Area> {
        self.blocking_affected_by(area)
    }
}
