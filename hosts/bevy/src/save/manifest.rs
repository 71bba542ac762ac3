//! The list of a world's entities.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::prelude::*;
use serde::{Deserialize, Serialize};
use wayworld::character::CharacterId;
use wayworld::crowd::{AgentId, Occupant, Order};
use wayworld::graph::{BlockId, DoorId, LinkId, PaintId};
use wayworld::world::WatcherId;
use wayworld::{Error, ErrorKind, Result};

use super::install::OfLevel;
use crate::parts::Joined;
use crate::resource::no_world;
use crate::{CharacterSheet, NavAgent, NavBlock, NavLink, NavPaint, SaveKey, Wayworld, poses};

const VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    pub(super) version: u32,
    pub(super) records: Vec<Record>,
    pub origin: [f64; 3],
    pub occupants_made: u64,
    /// Those of entities, which are not restored: the entities that are there add their own.
    pub(super) watchers: Vec<WatcherId>,
    #[serde(skip)]
    pub(super) is_restored: bool,
}

/// One entity.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    pub key: Option<String>,
    pub name: Option<String>,
    pub is_of_level: bool,
    /// The global translation, rotation and scale.
    pub transform: Option<([f32; 3], [f32; 4], [f32; 3])>,
    pub agent: Option<(AgentId, NavAgent)>,
    pub order: Option<Order>,
    pub occupant: Option<Occupant>,
    pub character: Option<(CharacterId, CharacterSheet)>,
    pub door: Option<DoorId>,
    pub link: Option<(LinkId, NavLink)>,
    pub block: Option<(BlockId, NavBlock)>,
    pub paint: Option<(PaintId, NavPaint)>,
}

impl Manifest {
    /// An entity for everything that a world has.
    pub(crate) fn of_level(world: &wayworld::World) -> Self {
        let (live, new) =
            (world.live_state(), || Record { is_of_level: true, ..Record::default() });
        let doors = BTreeMap::from_iter(world.declared_doors().map(|(name, id)| (id, name)));
        let links = BTreeMap::from_iter(world.declared_links().map(|(name, id)| (id, name)));
        let mut records = Vec::from_iter(live.doors().map(|(id, _)| Record {
            door: Some(id),
            name: doors.get(&id).map(|&name| name.into()),
            ..new()
        }));
        records.extend(live.links().map(|(id, link)| Record {
            link: Some((id, NavLink(link))),
            name: links.get(&id).map(|&name| name.into()),
            ..new()
        }));
        records.extend(
            live.blocks().map(|(id, it)| Record { block: Some((id, NavBlock(it))), ..new() }),
        );
        records.extend(live.paints().map(|(id, places, factor)| Record {
            paint: Some((id, NavPaint::new(places, factor))),
            ..new()
        }));
        let mut bodies = BTreeMap::new();
        for agent in world.crowd().agents() {
            let settings =
                NavAgent::default().with_speed(agent.speed()).with_walker(agent.walker());
            let pose = agent.pose(1.0);
            let rotation = poses::rotation_of(pose).to_array();
            let transform = Some((pose.position.map(|v| v as f32), rotation, [1.0; 3]));
            bodies.insert(agent.id(), records.len());
            records.push(Record { agent: Some((agent.id(), settings)), transform, ..new() });
        }
        for (id, character) in world.characters().iter() {
            let character = Some((id, CharacterSheet(character.clone())));
            match world.agent_of(id).and_then(|body| bodies.remove(&body)) {
                Some(at) => records[at].character = character,
                None => records.push(Record { character, ..new() }),
            }
        }
        Self { records, ..Self::default() }
    }

    pub(super) fn of_entities(ecs: &mut World) -> Result<Self> {
        let entities = Vec::from_iter(ecs.query_filtered::<Entity, With<Joined>>().iter(ecs));
        let wayworld = ecs.get_resource::<Wayworld>().ok_or_else(no_world)?;
        let records = entities.into_iter().map(|entity| Record::of(ecs, wayworld, entity));
        let mut watchers = Vec::from_iter(wayworld.bindings.watchers.ids());
        watchers.retain(|&id| wayworld.visible(id).is_ok());
        watchers.sort_unstable();
        let manifest = Self {
            records: records.filter(Record::has_parts).collect(),
            origin: wayworld.origin.into(),
            occupants_made: wayworld.bindings.occupants_made,
            watchers,
            is_restored: false,
            version: VERSION,
        };
        manifest.check_keys().map(|()| manifest)
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged = |error| {
            Error::new(ErrorKind::Damaged, format!("the save's entities are damaged: {error}"))
        };
        if serde_json::from_str::<Versioned>(text).map_err(damaged)?.version > VERSION {
            return Err(Error::new(ErrorKind::Newer, "the save is from a later Wayworld plugin"));
        }
        serde_json::from_str(text).map_err(damaged)
    }

    fn check_keys(&self) -> Result<()> {
        let mut seen = BTreeSet::new();
        let mut keys = self.records.iter().filter_map(|record| record.key.as_ref());
        keys.find(|&key| !seen.insert(key)).map_or(Ok(()), |key| {
            Err(Error::new(ErrorKind::Invalid, format!("two entities have the SaveKey {key:?}")))
        })
    }
}

impl Record {
    fn of(ecs: &World, wayworld: &Wayworld, entity: Entity) -> Self {
        let bindings = &wayworld.bindings;
        let transform = ecs.get::<Transform>(entity).map(|&local| match parent_of(ecs, entity) {
            Some(parent) => (parent * local).compute_transform(),
            None => local,
        });
        Self {
            key: ecs.get::<SaveKey>(entity).map(|key| key.0.clone()),
            name: ecs.get::<Name>(entity).map(|name| name.as_str().into()),
            is_of_level: ecs.get::<OfLevel>(entity).is_some(),
            // JSON has no other numbers.
            transform: transform
                .filter(Transform::is_finite)
                .map(|it| (it.translation.into(), it.rotation.into(), it.scale.into())),
            agent: bindings.agents.get(entity).copied(),
            order: bindings.goals.get(entity).and_then(|(id, it)| it.to_order(wayworld, *id).ok()),
            occupant: bindings.occupants.id(entity),
            character: bindings.characters.get(entity).cloned(),
            door: bindings.doors.id(entity),
            link: bindings.links.get(entity).copied(),
            block: bindings.blocks.get(entity).copied(),
            paint: bindings.paints.get(entity).copied(),
        }
    }

    pub(super) fn has_parts(&self) -> bool {
        let is_someone =
            self.agent.is_some() || self.occupant.is_some() || self.character.is_some();
        let is_land = self.door.is_some() || self.link.is_some() || self.block.is_some();
        is_someone || is_land || self.paint.is_some()
    }

    /// The saved transform, from the parent that an entity has now.
    pub(super) fn local_transform(&self, ecs: &World, entity: Entity) -> Option<Transform> {
        let (translation, rotation, scale) = self.transform?;
        let global = Transform {
            translation: Vec3::from(translation),
            rotation: Quat::from_array(rotation),
            scale: Vec3::from(scale),
        };
        let parent = parent_of(ecs, entity);
        Some(parent.map_or(global, |parent| GlobalTransform::from(global).reparented_to(&parent)))
    }
}

fn parent_of(ecs: &World, entity: Entity) -> Option<GlobalTransform> {
    ecs.get::<GlobalTransform>(ecs.get::<ChildOf>(entity)?.parent()).copied()
}
