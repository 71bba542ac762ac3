//! Calls that change who is in the world.

use super::World;
use super::save::Op;
use crate::Result;
use crate::base::space::Place;
use crate::crowd::{Agent, AgentId, Occupant, Order};
use crate::navigation::search::Goal;

/// Each of these is like the method of its name on a [`Crowd`](crate::crowd::Crowd) or its
/// [`Occupancy`](crate::crowd::Occupancy).
impl World {
    /// Adds an agent, which idles. The land around it is loaded and kept.
    pub fn spawn(&mut self, agent: Agent) -> Result<AgentId> {
        self.crowd.spawn(&self.navigator, agent).inspect(|_| self.log(|| Op::Spawn(agent)))
    }

    /// Takes an agent out of the world.
    pub fn despawn(&mut self, id: AgentId) -> Result<()> {
        self.crowd.despawn(id).map(|()| self.log(|| Op::Despawn(id)))
    }

    /// Sends an agent to a goal.
    pub fn go(&mut self, id: AgentId, goal: impl Into<Goal>) -> Result<()> {
        self.order(id, Order::Go(goal.into()))
    }

    /// Gives an agent an order.
    pub fn order(&mut self, id: AgentId, order: Order) -> Result<()> {
        let op = self.recording.is_some().then(|| Op::Order(id, order.clone()));
        self.crowd.order(&self.navigator, id, order)?;
        self.inputs.ops.extend(op);
        Ok(())
    }

    /// Puts an entity or a static of the game's own on a place, or with `None` takes it away.
    pub fn set_occupant(&mut self, occupant: Occupant, place: Option<Place>) -> Result<()> {
        let occupancy = self.crowd.occupancy_mut();
        match place {
            Some(place) => occupancy.set(occupant, place)?,
            None => occupancy.remove(occupant)?,
        }
        self.log(|| Op::SetOccupant(occupant, place));
        Ok(())
    }

    /// Takes every entity of the game's own away.
    pub fn clear_entities(&mut self) {
        self.crowd.occupancy_mut().clear_entities();
        self.log(|| Op::ClearEntities);
    }
}
