//! The world as a resource.

use std::fmt;
use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_math::{DVec3, Vec3};
use wayworld::character::{Character, CharacterId};
use wayworld::crowd::{AgentId, AgentView, Order};
use wayworld::{Error, ErrorKind, Result};

use crate::BoundId;
use crate::bindings::Bindings;
use crate::clock::Clock;
use crate::culling::Culling;
use crate::poses::Mover;
use crate::save::Manifest;

/// A [`wayworld::World`], which it dereferences to, and the entities that stand for its parts.
///
/// It may be inserted, replaced or removed at any time, and built on any thread. The plugin ticks
/// it. Change whatever has an entity through that entity's components.
#[derive(Resource)]
pub struct Wayworld {
    pub(crate) world: wayworld::World,
    /// The entities that it brings, until it has been installed.
    pub(crate) manifest: Option<Manifest>,
    /// Tells whether it has been out of the app since it was installed.
    pub(crate) installation: u64,
    pub(crate) bindings: Bindings,
    pub(crate) clock: Clock,
    pub(crate) culling: Culling,
    /// The agents that moved in the last tick.
    pub(crate) movers: Vec<Mover>,
    pub(crate) origin: DVec3,
    pub(crate) has_origin_moved: bool,
}

impl Wayworld {
    /// Wraps a world. The doors, links, blocks, paint, agents and characters that it already has
    /// get entities, with a `Name` if the level gives one.
    pub fn new(world: wayworld::World) -> Self {
        let manifest = Manifest::of_level(&world);
        Self::with_manifest(world, manifest)
    }

    pub(crate) fn with_manifest(world: wayworld::World, manifest: Manifest) -> Self {
        Self {
            world,
            installation: 0,
            bindings: Bindings { occupants_made: manifest.occupants_made, ..Bindings::default() },
            clock: Clock::default(),
            culling: Culling::default(),
            movers: Vec::new(),
            origin: manifest.origin.into(),
            has_origin_moved: false,
            manifest: Some(manifest),
        }
    }

    /// An entity's agent, door or the like. It has one from the first tick after the component
    /// was added.
    pub fn id_of<I: BoundId>(&self, entity: Entity) -> Option<I> {
        I::find(self, entity)
    }

    /// The entity of an agent, a door, a chunk or the like.
    pub fn entity_of(&self, id: impl BoundId) -> Option<Entity> {
        id.entity(self)
    }

    /// An entity's agent as it is now, with its path.
    pub fn agent(&self, entity: Entity) -> Option<AgentView<'_>> {
        self.crowd().agent(self.id_of(entity)?).ok()
    }

    /// An entity's character as it is now.
    pub fn character(&self, entity: Entity) -> Option<&Character> {
        self.characters().get(self.id_of(entity)?).ok()
    }

    /// Puts an entity's agent on the free node nearest to a point. It keeps its goal.
    ///
    /// # Errors
    /// The entity has no agent, or the point is out of range.
    pub fn teleport(&mut self, entity: Entity, point: Vec3) -> Result<()> {
        let id = self.agent_id(entity)?;
        let place = self.place_near(self.crowd().agent(id)?.walker(), point)?;
        self.order(id, Order::Teleport(place))
    }

    pub(crate) fn agent_id(&self, entity: Entity) -> Result<AgentId> {
        self.id_of(entity).ok_or_else(|| lacks(entity, "agent"))
    }

    pub(crate) fn character_id(&self, entity: Entity) -> Result<CharacterId> {
        self.id_of(entity).ok_or_else(|| lacks(entity, "character"))
    }
}

pub(crate) fn lacks(entity: Entity, what: &str) -> Error {
    Error::new(ErrorKind::Invalid, format!("entity {entity} has no {what} in the world"))
}

pub(crate) fn no_world() -> Error {
    Error::new(ErrorKind::NotLoaded, "there is no Wayworld resource")
}

impl Deref for Wayworld {
    type Target = wayworld::World;

    fn deref(&self) -> &Self::Target {
        &self.world
    }
}

impl DerefMut for Wayworld {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.world
    }
}

impl fmt::Debug for Wayworld {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut wayworld = f.debug_struct("Wayworld");
        wayworld.field("world", &self.world).field("origin", &self.origin).finish_non_exhaustive()
    }
}
