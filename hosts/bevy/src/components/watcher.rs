//! Cameras, and other entities that the world is loaded around.

use bevy_ecs::prelude::*;
use bevy_math::Mat4;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;
use wayworld::visibility::Camera;

use super::departures::{Departed, depart};

/// An entity that the world is loaded around.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(Transform, Lens)]
#[component(on_remove = depart(Departed::Watcher))]
#[non_exhaustive]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq, Default)
)]
pub enum Watcher {
    /// Loads regions, chunks and props within this many chunks, from 1 to 128. It sees those
    /// chunks that show through its [`Lens`].
    Camera(u32),
    /// Loads as `Camera` does, but sees in every direction, so that chunks off screen still cast
    /// shadows. Bevy's own frustum culling does the rest.
    AllRound(u32),
    /// Loads only regions, within this many world units, as around a player on a server.
    Focus(u32),
    /// Loads the ground of its column before all else, and says where that is in a
    /// [`GroundFound`](crate::GroundFound).
    Ground,
}

impl Default for Watcher {
    fn default() -> Self {
        Self::Camera(Camera::DEFAULT_RADIUS)
    }
}

/// A watcher's projection, as from Bevy's `Camera::clip_from_view`. With `None`, it sees in every
/// direction. The `render` feature copies it from the entity's `Camera`.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq, Default)
)]
pub struct Lens(pub Option<Mat4>);

/// Marks the light whose shadows matter, such as the sun's `DirectionalLight`. It shines along the
/// entity's forward axis. Chunks and props that may cast a shadow into a watcher's view are then
/// loaded and [`Seen`](crate::Seen). Mark only one.
///
/// If none is marked, the feature `render` takes a `DirectionalLight` that casts shadows.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(Transform)]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq, Default)
)]
pub struct ShadowLight;

/// Whether some [`Watcher`] sees a chunk or a prop in this frame, or the shadow that it casts from
/// the [`ShadowLight`].
///
/// A prop is judged by its own bounds, since a tree can show over the hill that hides its ground.
/// With no such light, any prop's shadow may be in view, so all count as seen.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq, Default)
)]
pub struct Seen(pub(crate) bool);

impl Seen {
    /// Whether it is to be drawn.
    pub fn get(self) -> bool {
        self.0
    }
}
