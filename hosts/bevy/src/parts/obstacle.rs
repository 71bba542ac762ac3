//! How obstacles reach the land, and follow their entities.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use wayworld::graph::ObstacleId;
use wayworld::{Result, space};

use super::part::{Part, Site, replace};
use crate::resource::{Bindings, Table};
use crate::{NavObstacle, Wayworld};

impl NavObstacle {
    /// Where the shape is in the world.
    fn placement(&self, wayworld: &Wayworld, site: Site) -> Result<space::Transform> {
        let (scale, rotation, translation) = (site.transform)()?.to_scale_rotation_translation();
        let mut entity = space::Transform::at(wayworld.to_world(translation));
        entity.rotation = rotation.as_dquat().normalize().to_array();
        Ok(entity.with_scale(scale.as_dvec3().into()).of_child(&self.0.transform()))
    }
}

impl Part for NavObstacle {
    type Id = ObstacleId;
    type Changes = Or<(Changed<Self>, Changed<Transform>, Changed<GlobalTransform>)>;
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
