//! Lists the entities that go into a save.

use std::collections::BTreeSet;

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use wayworld::{Error, ErrorKind, Result};

use crate::components::{Joined, OfLevel};
use crate::resource::{Manifest, Record, no_world};
use crate::{SaveKey, Wayworld};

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
    let transform = ecs.get::<Transform>(entity).map(|&local| match parent_of(ecs, entity) {
        Some(parent) => (parent * local).compute_transform(),
        None => local,
    });
    Record {
        key: ecs.get::<SaveKey>(entity).map(|key| key.0.clone()),
        name: ecs.get::<Name>(entity).map(|name| name.as_str().into()),
        is_of_level: ecs.get::<OfLevel>(entity).is_some(),
        // JSON has no other numbers.
        transform: transform
            .filter(Transform::is_finite)
            .map(|it| (it.translation.into(), it.rotation.into(), it.scale.into())),
        agent: bindings.agents.get(entity).copied(),
        order: bindings.goals.get(entity).and_then(|(_, it)| it.to_order(wayworld).ok()),
        occupant: bindings.occupants.id(entity),
        character: bindings.characters.get(entity).cloned(),
        door: bindings.doors.id(entity),
        link: bindings.links.get(entity).copied(),
        block: bindings.blocks.get(entity).copied(),
        paint: bindings.paints.get(entity).copied(),
        obstacle: bindings.obstacles.get(entity).map(|(id, it)| (*id, it.0.transform())),
    }
}

pub(super) fn parent_of(ecs: &World, entity: Entity) -> Option<GlobalTransform> {
    ecs.get::<GlobalTransform>(ecs.get::<ChildOf>(entity)?.parent()).copied()
}
