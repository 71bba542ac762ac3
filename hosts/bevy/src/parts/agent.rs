//! How agents and occupants reach the crowd.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use wayworld::crowd::{Agent, AgentId, Occupant, Order};
use wayworld::{Error, ErrorKind, Result};

use super::part::{ChangedOrMoved, Part, Site};
use crate::resource::{Bindings, Table};
use crate::{NavAgent, NavGoal, NavOccupant, Wayworld};

/// The ids of [`NavOccupant`]s count up from here, clear of those that a game sets by hand.
const FIRST_OCCUPANT: u64 = 1 << 63;

/// An agent has a floor if one is this near to its feet. On a mesh that is 1.2 m, under a storey.
const FLOOR_REACH_CELLS: f64 = 6.0;

impl NavAgent {
    fn check_base_offset(&self) -> Result<()> {
        let refusal = || Error::new(ErrorKind::Invalid, "its base offset is not finite");
        self.base_offset.is_finite().then_some(()).ok_or_else(refusal)
    }

    fn spawn(&self, wayworld: &mut Wayworld, entity: Entity, point: [f64; 3]) -> Result<AgentId> {
        let speed = self.speed_in(wayworld.crowd());
        let mut agent = Agent::at(point).with_walker(self.walker).with_speed(speed);
        agent = self.acceleration.map_or(agent, |it| agent.with_acceleration(it));
        agent = self.turn_rate.map_or(agent, |it| agent.with_turn_rate(it));
        let id = wayworld.spawn(agent.with_movement(self.movement))?;
        wayworld.order(id, Order::SetPriority(self.priority))?;
        if let Some(character) = wayworld.id_of(entity) {
            // It fails only for a character that the game has removed by id.
            _ = wayworld.set_agent(character, Some(id));
        }
        Ok(id)
    }

    /// Replaces the agent, because movement, acceleration and turn rate are fixed at spawn.
    fn respawn(&self, wayworld: &mut Wayworld, entity: Entity, old: AgentId) -> Result<AgentId> {
        let point = wayworld.crowd().agent(old)?.pose(1.0).position;
        let id = self.spawn(wayworld, entity, point)?;
        Self::remove(wayworld, old)?;
        // The old agent still occupied the spot when the new one was spawned.
        wayworld.order(id, Order::TeleportTo(point))?;
        let goals = &wayworld.bindings.goals;
        let followers = goals.entities().filter_map(|follower| match *goals.get(follower)? {
            (follower, NavGoal::Follow(target, range)) if target == entity => {
                Some((follower, range))
            }
            _ => None,
        });
        for (follower, range) in BTreeMap::from_iter(followers) {
            // It fails only for a follower that the game has removed by id.
            _ = wayworld.order(follower, Order::Follow(Occupant::Agent(id), range.into()));
        }
        Ok(id)
    }

    /// Whether there is no floor near the entity's feet. Any error is left for the spawn to report.
    pub(super) fn lacks_floor(&self, wayworld: &Wayworld, site: Site) -> bool {
        let Ok(transform) = (site.transform)() else { return false };
        let feet = wayworld.to_world(self.feet(transform));
        let reach = FLOOR_REACH_CELLS * wayworld.grid().cell();
        wayworld
            .floor_height(self.walker, feet)
            .is_ok_and(|floor| floor.is_none_or(|y| (y - feet[1]).abs() > reach))
    }

    /// Tells the crowd where the game has put a driven agent.
    pub(super) fn drive(&self, wayworld: &mut Wayworld, site: Site, id: AgentId) -> Result<()> {
        let point = wayworld.to_world(self.feet((site.transform)()?));
        wayworld.order(id, Order::SetPosition(point))
    }
}

impl Part for NavAgent {
    type Id = AgentId;
    type Changes = Changed<Self>;
    const NAME: &str = "NavAgent";

    fn table(bindings: &mut Bindings) -> &mut Table<AgentId, Self> {
        &mut bindings.agents
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<AgentId> {
        let point = wayworld.to_world(self.feet((site.transform)()?));
        self.spawn(wayworld, site.entity, point)
    }

    fn remove(wayworld: &mut Wayworld, id: AgentId) -> Result<()> {
        wayworld.bindings.goals.unbind_id(id);
        wayworld.despawn(id)
    }

    fn update(
        &self,
        wayworld: &mut Wayworld,
        site: Site,
        (id, old): (AgentId, Self),
    ) -> Result<AgentId> {
        self.check_base_offset()?;
        let handling = |agent: &Self| (agent.movement, agent.acceleration, agent.turn_rate);
        if handling(self) != handling(&old) {
            return self.respawn(wayworld, site.entity, id);
        }
        let [speed, old_speed] = [self, &old].map(|agent| agent.speed_in(wayworld.crowd()));
        wayworld.order(id, Order::SetSpeed(speed))?;
        if self.walker != old.walker
            && let Err(error) = wayworld.order(id, Order::SetWalker(self.walker))
        {
            return wayworld.order(id, Order::SetSpeed(old_speed)).and(Err(error));
        }
        wayworld.order(id, Order::SetPriority(self.priority)).map(|()| id)
    }
}

impl Part for NavOccupant {
    type Id = Occupant;
    type Changes = ChangedOrMoved<Self>;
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
