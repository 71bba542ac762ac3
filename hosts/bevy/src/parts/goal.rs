//! Goals as the crowd's orders, and back.

use bevy_ecs::prelude::*;
use bevy_math::DVec3;
use wayworld::crowd::{AgentId, GroupOrder, Order};
use wayworld::search::Goal;
use wayworld::{Error, ErrorKind, Result};

use super::part::{Part, Site};
use crate::resource::{Bindings, Table, lacks};
use crate::{NavAgent, NavGoal, Wayworld};

impl NavGoal {
    /// The order for this goal. For `Group`, that is the agent's current goal: its formation slot.
    pub(crate) fn to_order(&self, wayworld: &Wayworld, id: AgentId) -> Result<Order> {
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
            Self::Move(velocity) => Order::Move(velocity.as_dvec3().into()),
            Self::Group(_) => {
                wayworld.crowd().agent(id)?.goal().cloned().map_or(Order::Stop, Order::Go)
            }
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
            Order::Move(velocity) => Self::Move(DVec3::from(velocity).as_vec3()),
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
        match self {
            _ if wayworld.own_agent() == Some(id) => predict(wayworld, self)?,
            // `order_groups` has already given the order.
            Self::Group(_) => {}
            _ => {
                let order = self.to_order(wayworld, id)?;
                wayworld.order(id, order)?;
            }
        }
        Ok(id)
    }

    fn remove(wayworld: &mut Wayworld, id: AgentId) -> Result<()> {
        wayworld.order(id, Order::Stop)
    }

    fn update(&self, wayworld: &mut Wayworld, site: Site, _: (AgentId, Self)) -> Result<AgentId> {
        self.add(wayworld, site)
    }
}

/// Sets a client's own agent walking, and keeps the route for the server.
fn predict(wayworld: &mut Wayworld, goal: &NavGoal) -> Result<()> {
    let refusal = |cause: String| Error::new(ErrorKind::Invalid, cause);
    let goal = match *goal {
        NavGoal::Closest(point) => Goal::closest(wayworld.to_world(point)),
        NavGoal::Go(ref goal) => goal.clone(),
        _ => return Err(refusal("a client's own agent takes only `Closest` and `Go`".into())),
    };
    let proposal = wayworld.predict(goal)?;
    let proposal =
        proposal.map_err(|outcome| refusal(format!("there is no route: {outcome:?}")))?;
    wayworld.proposals.push(proposal);
    Ok(())
}

/// Orders agents that have equal, new group orders as one group, and binds their goals. Returns the
/// members of the groups that the world refuses.
pub(super) fn order_groups<'a>(
    wayworld: &mut Wayworld,
    goals: impl Iterator<Item = (Entity, &'a NavGoal)>,
) -> Vec<(Entity, Error)> {
    let mut groups = Vec::<(GroupOrder, Vec<(Entity, AgentId)>)>::new();
    for (entity, goal) in goals {
        let is_new = wayworld.bindings.goals.get(entity).is_none_or(|old| old.1 != *goal);
        let id = wayworld.id_of(entity).filter(|&id| is_new && wayworld.own_agent() != Some(id));
        let (&NavGoal::Group(order), Some(id)) = (goal, id) else { continue };
        match groups.iter_mut().rfind(|group| group.0 == order) {
            Some((_, members)) => members.push((entity, id)),
            None => groups.push((order, vec![(entity, id)])),
        }
    }
    let mut refusals = Vec::new();
    for (order, members) in groups {
        let sent = wayworld.order_group(&Vec::from_iter(members.iter().map(|it| it.1)), order);
        for (entity, id) in members {
            wayworld.bindings.goals.bind(entity, id, NavGoal::Group(order));
            refusals.extend(sent.clone().err().map(|error| (entity, error)));
        }
    }
    refusals
}
