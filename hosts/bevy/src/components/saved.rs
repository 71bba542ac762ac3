//! What decides whether an entity outlasts its world.

use bevy_ecs::prelude::*;

/// Names an entity across saves. When a save is restored, the entity that has the key takes the
/// saved one's place and keeps its other components. No two saved entities may share a key.
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
pub struct SaveKey(pub String);

impl SaveKey {
    /// A key of this text.
    pub fn new(key: impl Into<String>) -> Self {
        Self(key.into())
    }
}

/// Marks an entity that has had a saved part in some world.
#[derive(Component)]
pub(crate) struct Joined;

/// Marks an entity that came with a level, and goes with it.
#[derive(Component)]
pub(crate) struct OfLevel;
