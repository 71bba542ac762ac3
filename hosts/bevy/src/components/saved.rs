//! What decides whether an entity outlasts its world.

use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;

/// Names an entity across saves. When a save is restored, the entity that has the key takes the
/// saved one's place and keeps its other components. No two saved entities may share a key.
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq)
)]
pub struct SaveKey(pub String);

impl SaveKey {
    /// Makes a key from a string.
    pub fn new(key: impl Into<String>) -> Self {
        Self(key.into())
    }
}

/// Marks an entity that has had a saved part in some world.
#[derive(Component)]
pub(crate) struct Joined;

/// Marks an entity that came with a level, and is despawned with it.
#[derive(Component)]
pub(crate) struct OfLevel;

/// Marks an entity that the plugin has spawned for a level or a save, and so may despawn.
#[derive(Component)]
pub(crate) struct Spawned;
