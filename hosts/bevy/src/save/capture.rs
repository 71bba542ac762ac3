//! Lists the entities that go into a save.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::iter::successors;

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use wayworld::{Error, ErrorKind, Result};

use crate::components::{Joined, OfLevel};
use crate::resource::{Manifest, Record, no_world};
use crate::{SaveKey, Wayworld};

/// A random number for this run of the app.
#[derive(Resource)]
pub(crate) struct Run(pub u64);

impl Default for Run {
    fn default() -> Self {
        Self(RandomState::new().hash_one(()))
    }
}

pub(super) fn manifest(ecs: &mut World) -> Result<Manifest> {
    let entities = Vec::from_iter(ecs.query_filtered::<Entity, With<Joined>>().iter(ecs));
    let wayworld = ecs.get_resource::<Wayworld>().ok_or_else(no_world)?;
    let records = entities.into_iter().map(|entity| record(ecs, wayworld, entity));
    let records = Vec::from_iter(records.filter(Record::has_parts));
    check_keys(&records)?;
    let mut watchers = Vec::from_iter(wayworld.bindings.watchers.ids());
    watchers.retain(|&id| wayworld.visible(id).is_ok());
    watchers.sort_unstable();
    Ok(Manifest {
        records,
        origin: wayworld.origin.into(),
        occupants_made: wayworld.bindings.occupants_made,
        watchers,
        scene_parts: wayworld.bindings.scene_parts(),
        run: ecs.resource::<Run>().0,
        is_restored: false,
        version: Manifest::VERSION,
    })
}

fn check_keys(records: &[Record]) -> Result<()> {
    let mut seen = BTreeSet::new();
    let mut keys = records.iter().filter_map(|record| record.key.as_ref());
    keys.find(|&key| !seen.insert(key)).map_or(Ok(()), |key| {
        Err(Error::new(ErrorKind::Invalid, format!("two entities have the SaveKey {key:?}")))
    })
}

fn record(ecs: &World, wayworld: &Wayworld, entity: Entity) -> Record {
    let bindings = &wayworld.bindings;
    Record {
        entity: Some(entity.to_bits()),
        key: ecs.get::<SaveKey>(entity).map(|key| key.0.clone()),
        name: ecs.get::<Name>(entity).map(|name| name.as_str().into()),
        is_of_level: ecs.get::<OfLevel>(entity).is_some(),
        transform: saved_transform(ecs, entity),
        agent: bindings.agents.get(entity).copied(),
        order: bindings.goals.get(entity).and_then(|(id, it)| it.to_order(wayworld, *id).ok()),
        occupant: bindings.occupants.id(entity),
        character: bindings.characters.get(entity).cloned(),
        door: bindings.doors.id(entity),
        door_of_points: bindings
            .doors
            .get(entity)
            .map(|it| it.1.clone())
            .filter(|it| it.0.has_points()),
        link: bindings.links.get(entity).copied(),
        block: bindings.blocks.get(entity).copied(),
        paint: bindings.paints.get(entity).copied(),
        obstacle: bindings.obstacles.get(entity).map(|(id, it)| (*id, it.0.transform())),
    }
}

/// The global translation, rotation and scale.
pub(super) fn saved_transform(
    ecs: &World,
    entity: Entity,
) -> Option<([f32; 3], [f32; 4], [f32; 3])> {
    let local = *ecs.get::<Transform>(entity)?;
    let global = parent_of(ecs, entity).map_or(local, |it| (it * local).compute_transform());
    // JSON can't hold NaN or infinity.
    global
        .is_finite()
        .then(|| (global.translation.into(), global.rotation.into(), global.scale.into()))
}

/// The parent's global transform. It is worked out from the hierarchy, since a new entity's
/// `GlobalTransform` is not yet right.
pub(super) fn parent_of(ecs: &World, entity: Entity) -> Option<GlobalTransform> {
    let locals = ancestors(ecs, entity).map_while(|it| ecs.get::<Transform>(it));
    locals.map(|&it| GlobalTransform::from(it)).reduce(|inner, outer| outer * inner)
}

pub(super) fn ancestors(ecs: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    successors(Some(entity), |&entity| ecs.get::<ChildOf>(entity).map(ChildOf::parent)).skip(1)
}
