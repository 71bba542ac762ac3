//! What an agent is to do.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use wayworld::Result;
use wayworld::crowd::{AgentId, Order};
use wayworld::search::Goal;
use wayworld::space::Place;

use super::{Part, Site, depart};
use crate::bindings::{Bindings, Table};
use crate::resource::lacks;
use crate::{NavAgent, Wayworld};

/// What an agent is to do. Removing it stops the agent, and inserting the same again costs no search.
///
/// The plugin removes it when the agent has arrived (but not from a follower), when the world
/// refuses it, and when the entity's character is defeated or is commanded to move.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(NavAgent)]
#[component(on_remove = depart::<NavGoal>)]
#[non_exhaustive]
pub enum NavGoal {
    /// Walk as near to a point as it can get, as for a click.
    Closest(Vec3),
    /// Walk to a goal, and be stuck for as long as there is no way.
    Go(Goal),
    /// Keep within this many world units of a [`NavAgent`] or a [`NavOccupant`](crate::NavOccupant).
    Follow(#[entities] Entity, f32),
    /// Walk through the places of a route, the first of which is the agent's own.
    Walk(Vec<Place>),
    /// Stand, and move for nobody.
    Hold,
}

impl NavGoal {
    /// Walk to a place, or to any other [`Goal`].
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self::Go(goal.into())
    }

    pub(crate) fn to_order(&self, wayworld: &Wayworld, id: AgentId) -> Result<Order> {
        Ok(match *self {
            Self::Closest(point) => {
                let walker = wayworld.crowd().agent(id)?.walker();
                Order::Go(Goal::closest(wayworld.place_near(walker, point)?))
            }
            Self::Go(ref goal) => Order::Go(goal.clone()),
            Self::Follow(target, range) => {
                let found = wayworld.id_of(target);
                Order::Follow(
                    found.ok_or_else(|| lacks(target, "agent or occupant"))?,
                    range.into(),
                )
            }
            Self::Walk(ref places) => Order::Walk(places.clone()),
            Self::Hold => Order::Hold,
        })
    }

    pub(crate) fn from_order(order: Order, wayworld: &Wayworld) -> Option<Self> {
        Some(match order {
            Order::Go(goal) => Self::Go(goal),
            Order::Follow(target, range) => Self::Follow(wayworld.entity_of(target)?, range as f32),
            Order::Walk(places) => Self::Walk(places),
            Order::Hold => Self::Hold,
            _ => return None,
        })
    }
}

impl Part for NavGoal {
    type Id = AgentId;
    type Changes = Or<(Changed<Self>, Changed<NavAgent>)>;
    const NAME: &str = "NavGoal";
    const IS_DROPPED_IF_REFUSED: bool = true;
    const IS_SAVED: bool = false;

    fn table(bindings: &mut Bindings) -> &mut Table<AgentId, Self> {
        &mut bindings.goals
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<AgentId> {
        let id = wayworld.agent_id(site.entity)?;
        let order = self.to_order(wayworld, id)?;
        wayworld.order(id, order).map(|()| id)
    }

    fn remove(wayworld: &mut Wayworld, id: AgentId) -> Result<()> {
        wayworld.order(id, Order::Stop)
    }

    fn update(&self, wayworld: &mut Wayworld, site: Site, _: (AgentId, Self)) -> Result<AgentId> {
        self.add(wayworld, site)
    }
}
