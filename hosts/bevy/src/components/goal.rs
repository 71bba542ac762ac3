//! What an agent is to do.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use wayworld::crowd::GroupOrder;
use wayworld::search::Goal;
use wayworld::space::Place;

use super::agent::NavAgent;
use super::departures::{Departed, depart};

/// What an agent is to do. Removing it stops the agent, and inserting the same again costs no
/// search.
///
/// The plugin removes it when the agent has arrived (but not from a follower), when the world
/// refuses it, and when the entity's character is defeated or is commanded to move.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(NavAgent)]
#[component(on_remove = depart(Departed::Goal))]
#[non_exhaustive]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq)
)]
pub enum NavGoal {
    /// Walk as near to a point as it can get, as for a click.
    Closest(Vec3),
    /// Walk to a goal. The agent is stuck for as long as there is no route.
    Go(#[cfg_attr(feature = "reflect", reflect(remote = super::opaque::RemoteGoal))] Goal),
    /// Keep within this many world units of a [`NavAgent`] or a
    /// [`NavOccupant`](crate::NavOccupant).
    Follow(#[entities] Entity, f32),
    /// Walk through the places of a route, the first of which is the agent's own.
    Walk(
        #[cfg_attr(feature = "reflect", reflect(remote = super::opaque::RemotePlaces))] Vec<Place>,
    ),
    /// Walk through points of loaded land in turn, and come to rest on the last.
    WalkThrough(Vec<Vec3>),
    /// Stand, and move for nobody.
    Hold,
    /// Keep this horizontal velocity, as a player does: along walls, and never off a ledge. A
    /// stepping agent refuses it.
    Move(Vec3),
    /// Walk in formation with all who are given an equal order in the same tick. Its point is
    /// [of the world](crate::Wayworld::to_world).
    Group(
        #[cfg_attr(feature = "reflect", reflect(remote = super::opaque::RemoteGroupOrder))]
        GroupOrder,
    ),
}

impl NavGoal {
    /// Walk to a place or a point [of the world](crate::Wayworld::to_world), or to any other
    /// [`Goal`].
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self::Go(goal.into())
    }
}
