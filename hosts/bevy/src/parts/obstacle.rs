//! How obstacles reach the land, and follow their entities.

use wayworld::graph::ObstacleId;
use wayworld::{Result, space};

use super::part::{ChangedOrMoved, Part, Site, replace};
use crate::resource::{Bindings, Table};
use crate::{NavObstacle, Wayworld};

impl NavObstacle {
    /// Where the shape is in the world.
    fn placement(&self, wayworld: &Wayworld, site: Site) -> Result<space::Transform> {
        Ok(site.placement(wayworld)?.of_child(&self.0.transform()))
    }
}

impl Part for NavObstacle {
    type Id = ObstacleId;
    type Changes = ChangedOrMoved<Self>;
    const NAME: &str = "NavObstacle";
    const IS_REAPPLIED: bool = true;

    fn table(bindings: &mut Bindings) -> &mut Table<ObstacleId, Self> {
        &mut bindings.obstacles
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<ObstacleId> {
        let placement = self.placement(wayworld, site)?;
        wayworld.add_obstacle(self.0.clone().with_transform(placement))
    }

    fn remove(wayworld: &mut Wayworld, id: ObstacleId) -> Result<()> {
        wayworld.remove_obstacle(id)
    }

    fn update(
        &self,
        wayworld: &mut Wayworld,
        site: Site,
        (id, old): (ObstacleId, Self),
    ) -> Result<ObstacleId> {
        if old.0.with_transform(self.0.transform()) != self.0 {
            return replace(self, wayworld, site, id);
        }
        let placement = self.placement(wayworld, site)?;
        wayworld.move_obstacle(id, placement).map(|()| id)
    }
}
