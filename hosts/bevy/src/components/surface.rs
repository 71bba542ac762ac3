//! Marks the meshes and colliders that are baked.

use bevy_ecs::prelude::*;
use bevy_reflect::prelude::*;
use bevy_transform::prelude::*;
use wayworld::terrain::Part;

use super::departures::{Departed, depart};

/// Bakes the meshes or colliders of an entity and of its descendants into the world, as floors and
/// walls. Each is baked again when it moves or changes, and goes with its entity.
///
/// Below it, agents, occupants, doors, obstacles and whatever has [`NavIgnore`] are left out, with
/// their descendants. So are sensors and disabled colliders. A nearer `NavSurface` takes over.
///
/// Each move costs a bake in that tick, so use a [`NavObstacle`](crate::NavObstacle) for anything
/// that moves often. Skins and morph targets are ignored, and a half-space collider is refused.
///
/// An agent starts on the floors that exist, so spawn it with its scene or later. For a glTF scene,
/// that is on `WorldInstanceReady`.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Reflect)]
#[require(Transform)]
#[reflect(no_auto_register, Component, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NavSurface {
    /// Whether it takes meshes, colliders or both.
    pub source: SurfaceSource,
    /// A material of the level's palette, such as `wall`, which nobody stands on. The default is
    /// plain ground.
    pub material: Option<String>,
}

impl NavSurface {
    /// Sets whether it takes meshes, colliders or both.
    #[must_use]
    pub fn with_source(self, source: SurfaceSource) -> Self {
        Self { source, ..self }
    }

    /// Sets the material of all of it.
    #[must_use]
    pub fn with_material(self, name: impl Into<String>) -> Self {
        Self { material: Some(name.into()), ..self }
    }
}

/// What a [`NavSurface`] takes from each entity. Colliders need the `avian` feature.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(no_auto_register, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum SurfaceSource {
    /// Its `Collider`, or if it has none its `Mesh3d`.
    #[default]
    ColliderOrMesh,
    /// Only its `Mesh3d`.
    Mesh,
    /// Only its `Collider`.
    #[cfg(feature = "avian")]
    Collider,
}

/// Leaves an entity and its descendants out of the [`NavSurface`] that it is in.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(no_auto_register, Component, Clone, Debug, Default, PartialEq)]
pub struct NavIgnore;

/// The triangles that a [`NavSurface`] has found on this entity.
#[derive(Component, Clone, PartialEq)]
#[component(on_remove = depart(Departed::Shape), clone_behavior = Ignore)]
pub(crate) struct Shape {
    pub part: Part,
    /// A part's transform can't shear, so the entity's rotation and scale are baked into the
    /// vertices.
    pub is_sheared: bool,
}
