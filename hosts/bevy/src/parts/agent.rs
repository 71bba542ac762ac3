//! How agents and occupants reach the crowd.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use wayworld::Result;
use wayworld::crowd::{Agent, AgentId, Occupant, Order};

use super::part::{Part, Site};
use crate::resource::{Bindings, Table};
use crate::{NavAgent, NavOccupant, Wayworld};

/// The ids of [`NavOccupant`]s count up from here, clear of those that a game sets by hand.
const FIRST_OCCUPANT: u64 = 1 << 63;

impl Part for NavAgent {
    type Id = AgentId;
    type Changes = Changed<Self>;
    const NAME: &str = "NavAgent";

    fn table(bindings: &mut Bindings) -> &mut Table<AgentId, Self> {
        &mut bindings.agents
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<AgentId> {
        let point = wayworld.to_world((site.transform)()?.translation());
        let speed = self.speed_in(wayworld.crowd());
        let id = wayworld.spawn(Agent::at(point).with_walker(self.walker).with_speed(speed))?;
        if let Some(character) = wayworld.id_of(site.entity) {
            // It fails only for a character that the game has removed by id.
            _ = wayworld.set_agent(character, Some(id));
        }
        Ok(id)
    }

    fn remove(wayworld: &mut Wayworld, id: AgentId) -> Result<()> {
        wayworld.bindings.goals.unbind_id(id);
        wayworld.despawn(id)
    }

    fn update(
        &self,
        wayworld: &mut Wayworld,
        _: Site,
        (id, old): (AgentId, Self),
    ) -> Result<AgentId> {
        let [speed, old_speed] = [self, &old].map(|agent| agent.speed_in(wayworld.crowd()));
        wayworld.order(id, Order::SetSpeed(speed))?;
        if self.walker != old.walker
            && let Err(error) = wayworld.order(id, Order::SetWalker(self.walker))
        {
            return wayworld.order(id, Order::SetSpeed(old_speed)).and(Err(error));
        }
        Ok(id)
    }
}

impl Part for NavOccupant {
    type Id = Occupant;
    type Changes = Or<(Changed<Self>, Changed<Transform>, Changed<GlobalTransform>)>;
    const NAME: &str = "NavOccupant";
    const IS_REAPPLIED: bool = true;

    fn table(bindings: &mut Bindings) -> &mut Table<Occupant, Self> {
        &mut bindings.occupants
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<Occupant> {
        let id = Occupant::Entity(FIRST_OCCUPANT | wayworld.bindings.occupants_made);
        wayworld.bindings.occupants_made = wayworld.bindings.occupants_made.wrapping_add(1);
        self.update(wayworld, site, (id, Self))
    }

    fn remove(wayworld: &mut Wayworld, id: Occupant) -> Result<()> {
        wayworld.set_occupant(id, None)
    }

    fn update(
        &self,
        wayworld: &mut Wayworld,
        site: Site,
        old: (Occupant, Self),
    ) -> Result<Occupant> {
        let point = wayworld.to_world((site.transform)()?.translation());
        wayworld.set_occupant_at(old.0, point).map(|()| old.0)
    }
}
