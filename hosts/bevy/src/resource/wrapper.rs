//! The world as a resource.

use std::fmt;
use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_math::DVec3;
use wayworld::bake::BakeSettings;
use wayworld::character::{Character, CharacterId};
use wayworld::crowd::{AgentId, AgentView, Occupant, Order};
use wayworld::graph::{BlockId, DoorId, LinkId, ObstacleId, PaintId};
use wayworld::scatter::InstanceId;
use wayworld::terrain::{MeshSettings, Palette, Scene, VoxelChunkKey};
use wayworld::world::{Proposal, WatcherId, WorldBuilder};
use wayworld::{Error, ErrorKind, Result};

use super::bindings::Bindings;
use super::clock::Clock;
use super::drawing::{Culling, Mover};
use super::manifest::Manifest;

/// A [`wayworld::World`], which it dereferences to, and the entities that stand for its parts.
///
/// It may be inserted, replaced or removed at any time, and built on any thread. The plugin ticks
/// it. Change whatever has an entity through that entity's components.
///
/// The game's entities wait for a world, and join the next one. A `ProfileId` of an earlier world
/// is refused.
///
/// On a client, the server's doors, links, blocks, paint and obstacles get entities, which come
/// back if the game despawns them. A [`NavDoor`](crate::NavDoor) of the client's own scene stands
/// for the server's door on the same cells. A door or link that moves to other cells gets a new id,
/// and so a new entity on clients.
#[derive(Resource)]
pub struct Wayworld {
    pub(crate) world: wayworld::World,
    /// The entities to spawn or match when the world is installed. `None` after that.
    pub(crate) manifest: Option<Manifest>,
    /// The installation count when this was installed. A mismatch means that it was removed since.
    pub(crate) installation: u64,
    pub(crate) bindings: Bindings,
    pub(crate) clock: Clock,
    pub(crate) culling: Culling,
    /// The agents that moved in the last tick.
    pub(crate) movers: Vec<Mover>,
    /// The agents that the game moves.
    pub(crate) driven: Vec<(Entity, AgentId)>,
    /// The routes that a client has predicted, until they are written as messages.
    pub(crate) proposals: Vec<Proposal>,
    /// Floors may have come or gone since links were last snapped.
    pub(crate) has_new_floors: bool,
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

    /// Starts to set up a world that has nothing but what the game's scene brings, and keeps all of
    /// that loaded. [`Wayworld::default`] is this with the default settings: a human, in metres.
    ///
    /// # Errors
    /// A setting is out of range.
    pub fn scene_builder(settings: &BakeSettings) -> Result<WorldBuilder> {
        let grid = MeshSettings::default().with_lattice(settings.lattice());
        let level = Scene::new(Palette::default(), &grid)?;
        Ok(wayworld::World::builder_for(level, settings).with_all_loaded())
    }

    pub(crate) fn with_manifest(world: wayworld::World, manifest: Manifest) -> Self {
        let mut bindings =
            Bindings { occupants_made: manifest.occupants_made, ..Bindings::default() };
        for &id in &manifest.scene_parts {
            let Ok(part) = world.part(id) else { continue };
            let position = part.transform().position.map(f64::to_bits);
            bindings.unclaimed_parts.entry(position).or_default().push(id);
        }
        Self {
            world,
            installation: 0,
            bindings,
            clock: Clock::default(),
            culling: Culling::default(),
            movers: Vec::new(),
            driven: Vec::new(),
            proposals: Vec::new(),
            has_new_floors: false,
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

    /// On a client, the entity of one of the server's agents, by its id there.
    pub fn remote_entity(&self, id: AgentId) -> Option<Entity> {
        self.bindings.remote_agents.entity(id)
    }

    /// Ends an agent's crossing of a link that
    /// [waits for the game](wayworld::graph::Link::with_finish_by_game).
    ///
    /// # Errors
    /// The entity has no agent.
    pub fn finish_link(&mut self, entity: Entity) -> Result<()> {
        self.world.order(self.agent_id(entity)?, Order::FinishLink)
    }

    /// An entity's character as it is now.
    pub fn character(&self, entity: Entity) -> Option<&Character> {
        self.characters().get(self.id_of(entity)?).ok()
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

impl Default for Wayworld {
    fn default() -> Self {
        let world = Self::scene_builder(&BakeSettings::default()).and_then(WorldBuilder::build);
        Self::new(world.expect("the default settings suit an empty scene"))
    }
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

/// An id of the world that an entity may stand for. See [`Wayworld::id_of`].
pub trait BoundId: sealed::Lookup {}

mod sealed {
    use bevy_ecs::entity::Entity;

    pub trait Lookup: Sized {
        fn find(wayworld: &super::Wayworld, entity: Entity) -> Option<Self>;
        fn entity(self, wayworld: &super::Wayworld) -> Option<Entity>;
    }
}

macro_rules! bound_ids {
    ($($id:ty => $table:ident),*) => {$(
        impl BoundId for $id {}

        impl sealed::Lookup for $id {
            fn find(wayworld: &Wayworld, entity: Entity) -> Option<Self> {
                wayworld.bindings.$table.id(entity)
            }

            fn entity(self, wayworld: &Wayworld) -> Option<Entity> {
                wayworld.bindings.$table.entity(self)
            }
        }
    )*};
}

bound_ids!(
    AgentId => agents, DoorId => doors, LinkId => links, BlockId => blocks, PaintId => paints,
    ObstacleId => obstacles, CharacterId => characters, WatcherId => watchers,
    VoxelChunkKey => chunks, InstanceId => props
);

#[cfg(feature = "mesh")]
bound_ids!(wayworld::terrain::PartId => shapes);

impl BoundId for Occupant {}

impl sealed::Lookup for Occupant {
    fn find(wayworld: &Wayworld, entity: Entity) -> Option<Self> {
        let Bindings { agents, occupants, .. } = &wayworld.bindings;
        agents.id(entity).map(Self::Agent).or_else(|| occupants.id(entity))
    }

    fn entity(self, wayworld: &Wayworld) -> Option<Entity> {
        match self {
            Self::Agent(id) => wayworld.bindings.agents.entity(id),
            _ => wayworld.bindings.occupants.entity(self),
        }
    }
}
