//! The mapping between entities and the world's ids.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use bevy_ecs::entity::{Entity, EntityHashMap, EntityHashSet};
use rustc_hash::FxHashMap;
use wayworld::character::CharacterId;
use wayworld::crowd::{AgentId, Occupant};
use wayworld::graph::{BlockId, DoorId, LinkId, ObstacleId, PaintId};
use wayworld::scatter::InstanceId;
use wayworld::terrain::{PartId, VoxelChunkKey};
use wayworld::world::WatcherId;

use crate::{CharacterSheet, Controlled, Fights, Watcher};
use crate::{NavAgent, NavBlock, NavDoor, NavGoal, NavLink, NavObstacle, NavOccupant, NavPaint};

/// A one-to-one map of entities and ids, with the component value last applied for each.
pub(crate) struct Table<I, V = ()> {
    rows: EntityHashMap<(I, V)>,
    entities: FxHashMap<I, Entity>,
    /// On a client, the entities that show something the server owns, and can't change or remove
    /// it.
    mirrors: EntityHashSet,
}

impl<I, V> Default for Table<I, V> {
    fn default() -> Self {
        Self { rows: Default::default(), entities: Default::default(), mirrors: Default::default() }
    }
}

impl<I: Copy + Eq + Hash, V> Table<I, V> {
    pub(crate) fn get(&self, entity: Entity) -> Option<&(I, V)> {
        self.rows.get(&entity)
    }

    pub(crate) fn id(&self, entity: Entity) -> Option<I> {
        self.get(entity).map(|row| row.0)
    }

    pub(crate) fn entity(&self, id: I) -> Option<Entity> {
        self.entities.get(&id).copied()
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = I> {
        self.entities.keys().copied()
    }

    pub(crate) fn entities(&self) -> impl Iterator<Item = Entity> {
        self.rows.keys().copied()
    }

    pub(crate) fn bind(&mut self, entity: Entity, id: I, value: V) {
        if let Some((old, _)) = self.rows.insert(entity, (id, value)).filter(|old| old.0 != id) {
            self.entities.remove(&old);
        }
        self.entities.insert(id, entity);
    }

    pub(crate) fn bind_mirror(&mut self, entity: Entity, id: I, value: V) {
        self.bind(entity, id, value);
        self.mirrors.insert(entity);
    }

    pub(crate) fn is_mirror(&self, entity: Entity) -> bool {
        self.mirrors.contains(&entity)
    }

    pub(crate) fn unbind(&mut self, entity: Entity) -> Option<(I, V)> {
        self.mirrors.remove(&entity);
        self.rows.remove(&entity).inspect(|row| _ = self.entities.remove(&row.0))
    }

    pub(crate) fn unbind_id(&mut self, id: I) -> Option<(Entity, V)> {
        let entity = self.entity(id)?;
        self.unbind(entity).map(|row| (entity, row.1))
    }
}

#[derive(Default)]
pub(crate) struct Bindings {
    pub agents: Table<AgentId, NavAgent>,
    pub goals: Table<AgentId, NavGoal>,
    pub occupants: Table<Occupant, NavOccupant>,
    pub occupants_made: u64,
    pub doors: Table<DoorId, NavDoor>,
    pub links: Table<LinkId, NavLink>,
    pub blocks: Table<BlockId, NavBlock>,
    pub paints: Table<PaintId, NavPaint>,
    pub obstacles: Table<ObstacleId, NavObstacle>,
    #[cfg(feature = "mesh")]
    pub shapes: Table<PartId, crate::components::Shape>,
    /// The parts of a restored save that no scene entity has matched yet, by their position's bits.
    pub unclaimed_parts: BTreeMap<[u64; 3], Vec<PartId>>,
    pub remote_agents: Table<AgentId>,
    pub characters: Table<CharacterId, CharacterSheet>,
    pub fights: Table<CharacterId, Fights>,
    pub controlled: Table<CharacterId, Controlled>,
    pub watchers: Table<WatcherId, Watcher>,
    pub chunks: Table<VoxelChunkKey>,
    pub props: Table<InstanceId>,
    /// The game has despawned a chunk, a prop or a mirror, which must be spawned again.
    pub has_lost_entities: bool,
}

impl Bindings {
    /// The ids of the level parts that came from the scene, sorted.
    pub(crate) fn scene_parts(&self) -> Vec<PartId> {
        let parts = self.unclaimed_parts.values().flatten().copied();
        #[cfg(feature = "mesh")]
        let parts = parts.chain(self.shapes.ids());
        Vec::from_iter(BTreeSet::from_iter(parts))
    }
}
