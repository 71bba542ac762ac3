//! What an agent is to do.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use wayworld::search::Goal;
use wayworld::space::Place;

use super::agent::NavAgent;
use super::departures::{Departed, depart};

/// What an agent is to do. Removing it stops the agent, and inserting the same again costs no search.
///
/// The plugin removes it when the agent has arrived (but not from a follower), when the world
/// refuses it, and when the entity's character is defeated or is commanded to move.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(NavAgent)]
#[component(on_remove = depart(Departed::Goal))]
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
    /// Walk through points of loaded land in turn, and come to rest on the last.
    WalkThrough(Vec<Vec3>),
    /// Stand, and move for nobody.
    Hold,
}

impl NavGoal {
    /// Walk to a place or a point [of the world](crate::Wayworld::to_world), or to any other [`Goal`].
    pub fn to(goal: impl Into<Goal>) -> Self {
        Self::Go(goal.into())
    }
}
