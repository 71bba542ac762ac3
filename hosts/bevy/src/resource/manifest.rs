//! The list of a world's entities.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use wayworld::character::CharacterId;
use wayworld::crowd::{AgentId, Occupant, Order};
use wayworld::graph::{BlockId, DoorId, LinkId, ObstacleId, PaintId};
use wayworld::space::Transform;
use wayworld::terrain::PartId;
use wayworld::world::WatcherId;
use wayworld::{Error, ErrorKind, Result};

use super::drawing::rotation_of;
use crate::{CharacterSheet, NavAgent, NavBlock, NavDoor, NavLink, NavPaint};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    pub version: u32,
    pub records: Vec<Record>,
    pub origin: [f64; 3],
    pub occupants_made: u64,
    /// The watchers that belonged to entities. A restore removes them, and entities add their own.
    pub watchers: Vec<WatcherId>,
    /// The level parts from the scene's meshes and colliders, which the game must spawn again.
    pub scene_parts: Vec<PartId>,
    /// Identifies the run of the app that saved. `Record::entity` is valid only in that run.
    pub run: u64,
    #[serde(skip)]
    pub is_restored: bool,
}

/// One entity.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    /// From `Entity::to_bits`.
    pub entity: Option<u64>,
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
    /// The component, if the door was given by points. The world keeps only the resulting places.
    pub door_of_points: Option<NavDoor>,
    pub link: Option<(LinkId, NavLink)>,
    pub block: Option<(BlockId, NavBlock)>,
    pub paint: Option<(PaintId, NavPaint)>,
    /// The obstacle's id, and its transform relative to the entity. The world has its shape.
    pub obstacle: Option<(ObstacleId, Transform)>,
}

impl Manifest {
    pub(crate) const VERSION: u32 = 1;

    /// Records for the doors, links, blocks, paint, agents and characters that a world has.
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
            let settings = NavAgent::of(agent);
            let pose = agent.pose(1.0);
            let rotation = rotation_of(pose).to_array();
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

    pub(crate) fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged = |error| {
            Error::new(ErrorKind::Damaged, format!("the save's entities are damaged: {error}"))
        };
        if serde_json::from_str::<Versioned>(text).map_err(damaged)?.version > Self::VERSION {
            return Err(Error::new(ErrorKind::Newer, "the save is from a later Wayworld plugin"));
        }
        serde_json::from_str(text).map_err(damaged)
    }
}

impl Record {
    pub(crate) fn has_parts(&self) -> bool {
        self.moves_in_play()
            || self.door.is_some()
            || self.link.is_some()
            || self.block.is_some()
            || self.paint.is_some()
    }

    /// Whether its transform is game state, and not part of the level's design.
    pub(crate) fn moves_in_play(&self) -> bool {
        let is_someone =
            self.agent.is_some() || self.occupant.is_some() || self.character.is_some();
        is_someone || self.obstacle.is_some()
    }
}
