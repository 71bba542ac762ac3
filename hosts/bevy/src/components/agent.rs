//! Entities that the crowd moves, and those that it walks around.

use bevy_ecs::prelude::*;
use bevy_math::{Dir3, Vec3};
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;
use serde::{Deserialize, Serialize};
use wayworld::crowd::{AgentId, AgentView, Crowd, Movement, Pose, Status};
use wayworld::graph::Keys;
use wayworld::search::{Used, Walker};
use wayworld::space::Place;

use super::departures::{Departed, depart, depart_with};

/// An agent of the crowd. It starts as near as there is room to its `Transform`, which is the
/// plugin's to write from then on; see [`Wayworld::teleport`](crate::Wayworld::teleport).
///
/// A [`Driven`](Movement::Driven) agent's `Transform` stays the game's, and is read before each
/// tick. The plugin writes it only while the agent [crosses](AgentState::crossing) a link.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[require(Transform, AgentState, AgentMotion)]
#[component(on_remove = depart_with::<(AgentState, AgentMotion)>(Departed::Agent))]
#[serde(default)]
#[non_exhaustive]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq, Default)
)]
pub struct NavAgent {
    /// In world units a second, or `None` for the level's
    /// [default](wayworld::crowd::Crowd::default_speed).
    pub speed: Option<f64>,
    /// Its profile, its keys and whether it forces doors.
    #[cfg_attr(feature = "reflect", reflect(remote = super::opaque::RemoteWalker))]
    pub walker: Walker,
    /// Whether its forward axis, −Z, is turned the way that it walks. It is by default.
    pub turns: bool,
    /// Whether it steps, steers or is driven by the game. A change of this, of `acceleration` or of
    /// `turn_rate` makes a new agent on the same spot, at rest and with the same goal.
    #[cfg_attr(feature = "reflect", reflect(remote = super::opaque::RemoteMovement))]
    pub movement: Movement,
    /// See [`Agent::with_acceleration`](wayworld::crowd::Agent::with_acceleration).
    pub acceleration: Option<f64>,
    /// See [`Agent::with_turn_rate`](wayworld::crowd::Agent::with_turn_rate).
    pub turn_rate: Option<f64>,
    /// An agent with a higher priority searches first, and gives way less. The default is 0.
    pub priority: u8,
    /// How far the entity's origin is above its feet, such as half the height of a capsule.
    pub base_offset: f32,
}

impl Default for NavAgent {
    fn default() -> Self {
        Self {
            speed: None,
            walker: Walker::default(),
            turns: true,
            movement: Movement::Auto,
            acceleration: None,
            turn_rate: None,
            priority: 0,
            base_offset: 0.0,
        }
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

    /// Sets whether it steps, steers or is driven by the game.
    #[must_use]
    pub fn with_movement(self, movement: Movement) -> Self {
        Self { movement, ..self }
    }

    /// Sets how quickly it changes its velocity, in world units a second squared.
    #[must_use]
    pub fn with_acceleration(self, acceleration: f64) -> Self {
        Self { acceleration: Some(acceleration), ..self }
    }

    /// Sets how quickly it turns, in radians a second.
    #[must_use]
    pub fn with_turn_rate(self, turn_rate: f64) -> Self {
        Self { turn_rate: Some(turn_rate), ..self }
    }

    /// Sets its priority.
    #[must_use]
    pub fn with_priority(self, priority: u8) -> Self {
        Self { priority, ..self }
    }

    /// Sets how far the entity's origin is above its feet.
    #[must_use]
    pub fn with_base_offset(self, base_offset: f32) -> Self {
        Self { base_offset, ..self }
    }

    /// The settings of an agent that a world already has.
    pub(crate) fn of(agent: AgentView) -> Self {
        let settings = Self::default().with_speed(agent.speed()).with_walker(agent.walker());
        settings.with_movement(agent.movement()).with_priority(agent.priority())
    }

    pub(crate) fn feet(&self, transform: GlobalTransform) -> Vec3 {
        transform.translation() - Vec3::Y * self.base_offset
    }
}

/// An agent's state as of the last tick. It counts as changed only when one of its values has.
#[derive(Component, Clone, Copy, Debug, Default)]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, Default)
)]
pub struct AgentState {
    #[cfg_attr(feature = "reflect", reflect(skip_serializing))]
    pub(crate) answers: Answers,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) drawn: Drawn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(opaque, no_auto_register, Clone, Debug, Default)
)]
pub(crate) struct Answers {
    pub status: Option<Status>,
    pub place: Option<Place>,
    pub crossing: Option<Used>,
    pub is_moving: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Drawn {
    /// The agent's pose after the last tick.
    pub pose: Option<Pose>,
    /// Whether frames since that tick have drawn an interpolated pose, short of `pose`.
    pub is_interpolated: bool,
    /// Until the agent has walked, it keeps the rotation that it was spawned with.
    pub has_walked: bool,
}

impl AgentState {
    /// What it is doing.
    pub fn status(&self) -> Status {
        self.answers.status.unwrap_or(Status::Idle)
    }

    /// The node that it holds, from its first tick.
    pub fn place(&self) -> Option<Place> {
        self.answers.place
    }

    /// Whether it is on the move, as for a walking animation.
    pub fn is_moving(&self) -> bool {
        self.answers.is_moving
    }

    /// The link, the jump or the ladder that it is on.
    pub fn crossing(&self) -> Option<Used> {
        self.answers.crossing
    }
}

/// How an agent moved in the last tick, for animation and physics. The plugin writes it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq, Default)
)]
pub struct AgentMotion {
    /// Horizontal, in world units a second. For a [driven](Movement::Driven) agent, it is the
    /// desired velocity until the next tick.
    pub velocity: Vec3,
    /// The horizontal direction that it faces.
    pub facing: Dir3,
}

impl Default for AgentMotion {
    fn default() -> Self {
        Self { velocity: Vec3::ZERO, facing: Dir3::NEG_Z }
    }
}

/// On a client, one of the server's agents that are in range. The plugin spawns, moves and despawns
/// it. Give it a model in an observer of `Add`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform, AgentState, AgentMotion)]
#[component(immutable)]
pub struct RemoteAgent(pub(crate) AgentId);

impl RemoteAgent {
    /// Its id on the server, by which the game's own messages can say who it is.
    pub fn id(&self) -> AgentId {
        self.0
    }
}

/// On a client, marks the [`NavAgent`] that the plugin spawns for the client's own agent. Its
/// settings are the server's. Its [`NavGoal`](crate::NavGoal) is predicted, and written as a
/// [`ProposalMessage`](crate::ProposalMessage).
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq, Default)
)]
pub struct OwnAgent;

/// An entity that the game moves, such as the player. It occupies the node under its `Transform`,
/// so that agents walk around it and can [follow](crate::NavGoal::Follow) it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform)]
#[component(on_remove = depart(Departed::Occupant))]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq, Default)
)]
pub struct NavOccupant;
