//! Entities that the crowd moves, and those that it walks around.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use serde::{Deserialize, Serialize};
use wayworld::crowd::{Crowd, Pose, Status};
use wayworld::graph::Keys;
use wayworld::search::Walker;
use wayworld::space::Place;

use super::departures::{Departed, depart, depart_with};

/// An agent of the crowd. It starts as near as there is room to its `Transform`, which is the
/// plugin's to write from then on; see [`Wayworld::teleport`](crate::Wayworld::teleport). The
/// translation is at its feet.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[require(Transform, AgentState)]
#[component(on_remove = depart_with::<AgentState>(Departed::Agent))]
#[non_exhaustive]
pub struct NavAgent {
    /// In world units a second, or `None` for the level's
    /// [default](wayworld::crowd::Crowd::default_speed).
    pub speed: Option<f64>,
    /// Its profile, its keys and whether it forces doors.
    pub walker: Walker,
    /// Whether its forward axis, −Z, is turned the way that it walks. It is by default.
    pub turns: bool,
}

impl Default for NavAgent {
    fn default() -> Self {
        Self { speed: None, walker: Walker::default(), turns: true }
    }
}

impl NavAgent {
    /// Sets its speed in world units a second.
    #[must_use]
    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed: Some(speed), ..self }
    }

    pub(crate) fn speed_in(&self, crowd: &Crowd) -> f64 {
        self.speed.unwrap_or(crowd.default_speed())
    }

    /// Sets its profile, its keys and whether it forces doors.
    #[must_use]
    pub fn with_walker(self, walker: Walker) -> Self {
        Self { walker, ..self }
    }

    /// Sets the keys that it holds.
    #[must_use]
    pub fn with_keys(self, keys: Keys) -> Self {
        self.with_walker(self.walker.with_keys(keys))
    }

    /// Sets whether the plugin writes its rotation.
    #[must_use]
    pub fn with_turning(self, turns: bool) -> Self {
        Self { turns, ..self }
    }
}

/// An agent as of the last tick. It counts as changed only when one of its answers has.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct AgentState {
    pub(crate) shown: Option<(Status, Place)>,
    pub(crate) is_moving: bool,
    /// Where the last tick left it.
    pub(crate) pose: Option<Pose>,
    /// Whether frames since then have drawn it short of there.
    pub(crate) is_interpolated: bool,
    /// Until it has, it keeps the rotation that it was spawned with.
    pub(crate) has_walked: bool,
}

impl AgentState {
    /// What it is doing.
    pub fn status(&self) -> Status {
        self.shown.map_or(Status::Idle, |shown| shown.0)
    }

    /// The node that it holds, from its first tick.
    pub fn place(&self) -> Option<Place> {
        self.shown.map(|shown| shown.1)
    }

    /// Whether it is between two nodes, as for a walking animation.
    pub fn is_moving(&self) -> bool {
        self.is_moving
    }
}

/// An entity that the game moves, such as the player. It occupies the node under its `Transform`,
/// so that agents walk around it and can [follow](crate::NavGoal::Follow) it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform)]
#[component(on_remove = depart(Departed::Occupant))]
pub struct NavOccupant;
