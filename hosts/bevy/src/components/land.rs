//! Changes to the land. Only an obstacle follows its entity's `Transform`. The rest lie where their
//! places say, so a door's model is free to swing.

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use serde::{Deserialize, Serialize};
use wayworld::graph::{Block, Door, DoorState, Link, Obstacle, Volume};

use super::departures::{Departed, depart};

/// A door. It keeps its id when only its state changes, and follows a state that is set by that id.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_remove = depart(Departed::Door))]
pub struct NavDoor(pub Door);

impl NavDoor {
    /// Whom it lets in.
    pub fn state(&self) -> DoorState {
        self.0.state()
    }

    /// Opens, closes or locks it.
    pub fn set_state(&mut self, state: DoorState) {
        self.0 = self.0.clone().with_state(state);
    }
}

/// A ladder, a jump, a lift or the like.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_remove = depart(Departed::Link))]
pub struct NavLink(pub Link);

/// A node or an exit that is closed to everyone.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[component(on_remove = depart(Departed::Block))]
pub struct NavBlock(pub Block);

/// A shape that agents keep their radius from. It moves, turns and scales with the entity, and the
/// obstacle's own transform places it relative to the entity.
#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
#[require(Transform)]
#[component(on_remove = depart(Departed::Obstacle))]
pub struct NavObstacle(pub Obstacle);

/// A box of nodes that cost more to cross, for fire or mud.
#[derive(Component, Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[component(on_remove = depart(Departed::Paint))]
#[non_exhaustive]
pub struct NavPaint {
    /// The nodes.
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
