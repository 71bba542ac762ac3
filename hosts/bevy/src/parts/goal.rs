//! Goals as the crowd's orders, and back.

use bevy_ecs::prelude::*;
use wayworld::Result;
use wayworld::crowd::{AgentId, Order};
use wayworld::search::Goal;

use super::part::{Part, Site};
use crate::resource::{Bindings, Table, lacks};
use crate::{NavAgent, NavGoal, Wayworld};

impl NavGoal {
    pub(crate) fn to_order(&self, wayworld: &Wayworld) -> Result<Order> {
        Ok(match *self {
            Self::Closest(point) => Order::Go(Goal::closest(wayworld.to_world(point))),
            Self::Go(ref goal) => Order::Go(goal.clone()),
            Self::Follow(target, range) => {
                let found = wayworld.id_of(target);
                Order::Follow(
                    found.ok_or_else(|| lacks(target, "agent or occupant"))?,
                    range.into(),
                )
            }
            Self::Walk(ref places) => Order::Walk(places.clone()),
            Self::WalkThrough(ref points) => {
                Order::WalkThrough(points.iter().map(|&point| wayworld.to_world(point)).collect())
            }
            Self::Hold => Order::Hold,
        })
    }

    pub(crate) fn from_order(order: Order, wayworld: &Wayworld) -> Option<Self> {
        Some(match order {
            Order::Go(goal) => Self::Go(goal),
            Order::Follow(target, range) => Self::Follow(wayworld.entity_of(target)?, range as f32),
            Order::Walk(places) => Self::Walk(places),
            Order::WalkThrough(points) => {
                Self::WalkThrough(points.into_iter().map(|point| wayworld.to_bevy(point)).collect())
            }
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
        let order = self.to_order(wayworld)?;
        wayworld.order(id, order).map(|()| id)
    }

    fn remove(wayworld: &mut Wayworld, id: AgentId) -> Result<()> {
        wayworld.order(id, Order::Stop)
    }

    fn update(&self, wayworld: &mut Wayworld, site: Site, _: (AgentId, Self)) -> Result<AgentId> {
        self.add(wayworld, site)
    }
}
