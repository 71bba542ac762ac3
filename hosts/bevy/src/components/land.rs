//! Changes to the land.

use bevy_ecs::prelude::*;
use bevy_math::Vec3;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;
use serde::{Deserialize, Serialize};
use wayworld::graph::{Block, Door, DoorState, Link, LinkKind, Obstacle, Volume};

use super::departures::{Departed, depart};

/// A door. If the entity has a `Transform`, the door's points are relative to that and follow it.
/// Places stay where they are. Put a leaf that swings on a child.
///
/// It keeps its id until it covers other cells, and follows a state that is set by that id.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_remove = depart(Departed::Door))]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(opaque, no_auto_register, Component, Clone, Debug, PartialEq, Serialize, Deserialize)
)]
pub struct NavDoor(pub Door);

impl NavDoor {
    /// An open door that fills a box, which stands on the entity's origin.
    pub fn cuboid(width: f64, height: f64, depth: f64) -> Self {
        Self(Door::at([[-width / 2.0, 0.0, -depth / 2.0], [width / 2.0, height, depth / 2.0]]))
    }

    /// Sets the state that it starts in.
    #[must_use]
    pub fn with_state(self, state: DoorState) -> Self {
        Self(self.0.with_state(state))
    }

    /// Whether it is open, closed or locked.
    pub fn state(&self) -> DoorState {
        self.0.state()
    }

    /// Opens, closes or locks it.
    pub fn set_state(&mut self, state: DoorState) {
        self.0 = self.0.clone().with_state(state);
    }
}

/// A ladder, a jump, a lift or the like. If the entity has a `Transform`, ends that are points are
/// relative to that and follow it. They snap to a floor again whenever the land changes.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_remove = depart(Departed::Link))]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(opaque, no_auto_register, Component, Clone, Debug, PartialEq, Serialize, Deserialize)
)]
pub struct NavLink(pub Link);

impl NavLink {
    /// A two-way link between two points, which are relative to the entity.
    pub fn between(kind: LinkKind, from: Vec3, to: Vec3) -> Self {
        Self(Link::new(kind, from.as_dvec3().to_array(), to.as_dvec3().to_array()))
    }
}

/// A node or an exit that is closed to everyone. It ignores any `Transform`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(on_remove = depart(Departed::Block))]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(opaque, no_auto_register, Component, Clone, Debug, PartialEq, Serialize, Deserialize)
)]
pub struct NavBlock(pub Block);

/// A shape that agents keep their radius from. It moves, turns and scales with the entity, and the
/// obstacle's own transform places it relative to the entity.
///
/// So `Obstacle::cuboid([1.0; 3]).at([0.0, 0.5, 0.0])` stands on the entity's origin.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[require(Transform)]
#[component(on_remove = depart(Departed::Obstacle))]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(opaque, no_auto_register, Component, Clone, Debug, PartialEq, Serialize, Deserialize)
)]
pub struct NavObstacle(pub Obstacle);

/// A box of nodes that cost more to cross, for fire or mud. It ignores any `Transform`.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_remove = depart(Departed::Paint))]
#[non_exhaustive]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq)
)]
pub struct NavPaint {
    /// The nodes.
    #[cfg_attr(feature = "reflect", reflect(remote = super::opaque::RemoteVolume))]
    pub places: Volume,
    /// What their cost is multiplied by: from 1 to 250.
    pub factor: f64,
}

impl NavPaint {
    /// Multiplies the cost of the nodes in a box.
    pub fn new(places: impl Into<Volume>, factor: f64) -> Self {
        Self { places: places.into(), factor }
    }
}
