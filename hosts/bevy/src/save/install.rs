//! Notices that the world has come, gone or been replaced, and brings entities into line.

use std::collections::BTreeMap;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{Fixed, Time};
use bevy_transform::prelude::*;

use super::capture::parent_of;
use super::returning::readmit;
use crate::components::{Departures, Joined, OfLevel};
use crate::parts::{self, Part};
use crate::resource::{Clock, Manifest, Record};
use crate::{CharacterSheet, Controlled, Fights, SaveKey, Slots, Wayworld, poses, scenery};
use crate::{NavAgent, NavBlock, NavDoor, NavGoal, NavLink, NavObstacle, NavOccupant, NavPaint};

type HasParts = Or<(
    With<NavAgent>,
    With<NavOccupant>,
    With<CharacterSheet>,
    With<NavDoor>,
    With<NavLink>,
    With<NavBlock>,
    With<NavPaint>,
    With<NavObstacle>,
)>;

/// Counts the times that a world has come or gone.
#[derive(Resource, Default)]
struct Installations(u64);

pub(crate) fn install(ecs: &mut World) {
    let count = ecs.get_resource_or_init::<Installations>().0;
    let Some(wayworld) = ecs.get_resource::<Wayworld>() else { return uninstall(ecs) };
    if wayworld.manifest.is_none() && wayworld.installation == count {
        return;
    }
    ecs.insert_resource(Installations(count + 1));
    let manifest = ecs.resource_scope(|ecs, mut wayworld: Mut<Wayworld>| {
        let mut time = ecs.get_resource_mut::<Time<Fixed>>();
        wayworld.clock = Clock::new(&wayworld, time.as_deref_mut());
        wayworld.installation = count + 1;
        wayworld.manifest.take().unwrap_or_else(|| readmit(ecs, &mut wayworld))
    });
    if let Some(reader) = ecs.get_resource_mut::<Wayworld>().map(|mut it| it.reader()) {
        ecs.insert_resource(Slots(reader));
    }
    // An entity that takes a saved one's place must not lose that for what it had before.
    ecs.insert_resource(Departures::default());
    adopt(ecs, &manifest);
    parts::touch_all(ecs);
    scenery::renew(ecs);
    poses::redraw(ecs);
    _ = ecs.run_system_cached(parts::publish_vitals);
}

fn uninstall(ecs: &mut World) {
    if ecs.remove_resource::<Slots>().is_some() {
        ecs.resource_mut::<Installations>().0 += 1;
        adopt(ecs, &Manifest::default());
        scenery::renew(ecs);
    }
    if let Some(mut departures) = ecs.get_resource_mut::<Departures>() {
        departures.0.clear();
    }
}

/// Gives each record an entity, and despawns those that the manifest replaces.
fn adopt(ecs: &mut World, manifest: &Manifest) {
    let mut old = Vec::from_iter(ecs.query_filtered::<Entity, With<OfLevel>>().iter(ecs));
    if manifest.is_restored {
        old.extend(ecs.query_filtered::<Entity, (With<Joined>, HasParts)>().iter(ecs));
    }
    let mut keys = ecs.query::<(&SaveKey, Entity)>();
    let mut keyed =
        BTreeMap::from_iter(keys.iter(ecs).map(|(key, entity)| (key.0.clone(), entity)));
    let found = Vec::from_iter(manifest.records.iter().map(|it| keyed.remove(it.key.as_ref()?)));
    let kept = EntityHashSet::from_iter(found.iter().flatten().copied());
    for entity in old.into_iter().filter(|entity| !kept.contains(entity)) {
        _ = ecs.try_despawn(entity);
    }
    // One that was found may just have gone with its parent.
    let entities = Vec::from_iter(found.into_iter().map(|found| {
        found.filter(|&it| ecs.get_entity(it).is_ok()).unwrap_or_else(|| ecs.spawn_empty().id())
    }));
    // All are bound before any has its components, so that goals and observers find the others.
    let Some(mut wayworld) = ecs.get_resource_mut::<Wayworld>() else { return };
    let pairs = || entities.iter().copied().zip(&manifest.records);
    pairs().for_each(|(entity, record)| bind(&mut wayworld, entity, record));
    pairs().for_each(|(entity, record)| bind_intents(&mut wayworld, entity, record));
    pairs().for_each(|(entity, record)| furnish(ecs, entity, record));
}

fn bind_part<P: Part>(wayworld: &mut Wayworld, entity: Entity, part: Option<(P::Id, P)>) {
    if let Some((id, part)) = part {
        P::table(&mut wayworld.bindings).bind(entity, id, part);
    }
}

fn bind(wayworld: &mut Wayworld, entity: Entity, record: &Record) {
    let door = record.door.and_then(|id| Some((id, NavDoor(wayworld.door(id).ok()?))));
    bind_part(wayworld, entity, door);
    bind_part(wayworld, entity, record.link);
    bind_part(wayworld, entity, record.block);
    bind_part(wayworld, entity, record.paint);
    let obstacle = record.obstacle.and_then(|(id, offset)| {
        Some((id, NavObstacle(wayworld.obstacle(id).ok()?.clone().with_transform(offset))))
    });
    bind_part(wayworld, entity, obstacle);
    bind_part(wayworld, entity, record.agent);
    bind_part(wayworld, entity, record.occupant.map(|id| (id, NavOccupant)));
    bind_part(wayworld, entity, record.character.clone());
}

fn bind_intents(wayworld: &mut Wayworld, entity: Entity, record: &Record) {
    let goal = record.order.clone().and_then(|order| NavGoal::from_order(order, wayworld));
    bind_part(wayworld, entity, wayworld.id_of(entity).zip(goal));
    let target = wayworld.character(entity).and_then(|it| wayworld.entity_of(it.target()?));
    bind_part(wayworld, entity, wayworld.id_of(entity).zip(target.map(Fights)));
    let controlled = wayworld.characters().controlled();
    let controlled = controlled.filter(|&id| wayworld.id_of(entity) == Some(id));
    bind_part(wayworld, entity, controlled.zip(Some(Controlled)));
}

/// The key and the name go first, so that observers of the rest can tell who has come.
fn furnish(ecs: &mut World, entity: Entity, record: &Record) {
    insert(ecs, entity, record.key.clone().map(SaveKey));
    insert(ecs, entity, record.name.clone().map(Name::new));
    insert(ecs, entity, local_transform(ecs, entity, record));
    insert(ecs, entity, record.is_of_level.then_some(OfLevel));
    insert(ecs, entity, Some(Joined));
    show::<NavDoor>(ecs, entity);
    show::<NavLink>(ecs, entity);
    show::<NavBlock>(ecs, entity);
    show::<NavPaint>(ecs, entity);
    show::<NavObstacle>(ecs, entity);
    show::<NavOccupant>(ecs, entity);
    show::<NavAgent>(ecs, entity);
    show::<NavGoal>(ecs, entity);
    show::<CharacterSheet>(ecs, entity);
    show::<Fights>(ecs, entity);
    show::<Controlled>(ecs, entity);
}

/// The saved transform, from the parent that the entity has now.
fn local_transform(ecs: &World, entity: Entity, record: &Record) -> Option<Transform> {
    let (translation, rotation, scale) = record.transform?;
    let global = Transform {
        translation: Vec3::from(translation),
        rotation: Quat::from_array(rotation),
        scale: Vec3::from(scale),
    };
    let parent = parent_of(ecs, entity);
    Some(parent.map_or(global, |parent| GlobalTransform::from(global).reparented_to(&parent)))
}

/// An observer may have despawned the entity.
fn insert(ecs: &mut World, entity: Entity, component: Option<impl Component>) {
    if let (Some(component), Ok(mut entity)) = (component, ecs.get_entity_mut(entity)) {
        entity.insert(component);
    }
}

/// Gives an entity the part that is bound to it, or takes away one that is not.
fn show<P: Part>(ecs: &mut World, entity: Entity) {
    let Some(mut wayworld) = ecs.get_resource_mut::<Wayworld>() else { return };
    let part = P::table(&mut wayworld.bindings).get(entity).map(|bound| bound.1.clone());
    if part.is_none() && ecs.get::<P>(entity).is_some() {
        ecs.entity_mut(entity).remove::<P>();
    }
    insert(ecs, entity, part);
}
