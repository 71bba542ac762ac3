//! Detects that the `Wayworld` resource was inserted, removed or replaced, and updates entities.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_time::{Fixed, Time};
use bevy_transform::prelude::*;
use wayworld::world::Role;

use super::capture::{ancestors, parent_of, saved_transform};
use super::matching::{self, HasParts, Match};
use super::returning::readmit;
use crate::components::{Departures, Joined, OfLevel, Spawned};
use crate::parts::{self, Part};
use crate::resource::{Clock, Manifest, Record};
use crate::{CharacterSheet, Controlled, Fights, NotInSave, SaveKey, Slots, Watcher};
use crate::{NavAgent, NavBlock, NavDoor, NavGoal, NavLink, NavObstacle, NavOccupant, NavPaint};
use crate::{Wayworld, client, poses, scenery};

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
        // A client may have had deltas already.
        wayworld.bindings.has_lost_entities = wayworld.role() == Role::Client;
        wayworld.manifest.take().unwrap_or_else(|| readmit(ecs, &mut wayworld))
    });
    if let Some(reader) = ecs.get_resource_mut::<Wayworld>().map(|mut it| it.reader()) {
        ecs.insert_resource(Slots(reader));
    }
    // Forget pending removals, or they would delete the restored parts of the same entities.
    ecs.insert_resource(Departures::default());
    adopt(ecs, &manifest);
    parts::touch_all(ecs);
    scenery::renew(ecs);
    client::renew(ecs);
    poses::redraw(ecs);
    _ = ecs.run_system_cached(parts::publish_vitals);
}

fn uninstall(ecs: &mut World) {
    if ecs.remove_resource::<Slots>().is_some() {
        ecs.resource_mut::<Installations>().0 += 1;
        adopt(ecs, &Manifest::default());
        scenery::renew(ecs);
        client::renew(ecs);
    }
    if let Some(mut departures) = ecs.get_resource_mut::<Departures>() {
        departures.0.clear();
    }
}

/// Gives each record an entity, and despawns those of the plugin's own that the manifest replaces.
fn adopt(ecs: &mut World, manifest: &Manifest) {
    let mut old = Vec::from_iter(ecs.query_filtered::<Entity, With<OfLevel>>().iter(ecs));
    let mut found = vec![None; manifest.records.len()];
    if manifest.is_restored {
        old.extend(ecs.query_filtered::<Entity, (With<Spawned>, HasParts)>().iter(ecs));
        found = matching::find(ecs, manifest);
    }
    let kept = EntityHashSet::from_iter(found.iter().flatten().map(|found| found.entity));
    old.retain(|entity| !kept.contains(entity));
    despawn_own(ecs, old);
    let mut joined = ecs.query_filtered::<Entity, (With<Joined>, HasParts)>();
    let lacking = joined.iter(ecs).filter(|entity| manifest.is_restored && !kept.contains(entity));
    for entity in Vec::from_iter(lacking) {
        // An observer may have despawned it with its parent.
        if ecs.get_entity(entity).is_ok() {
            ecs.trigger(NotInSave { entity });
            ecs.flush();
        }
    }
    let matches = Vec::from_iter(found.into_iter().map(|found| {
        let alive = found.filter(|found| ecs.get_entity(found.entity).is_ok());
        alive.unwrap_or_else(|| Match { entity: ecs.spawn(Spawned).id(), keeps_transform: false })
    }));
    // Bind every entity before inserting components, so that goals and observers find the others.
    let Some(mut wayworld) = ecs.get_resource_mut::<Wayworld>() else { return };
    let pairs = || matches.iter().zip(&manifest.records);
    pairs().for_each(|(found, record)| bind(&mut wayworld, found.entity, record));
    pairs().for_each(|(found, record)| bind_intents(&mut wayworld, found.entity, record));
    // Parents go first, since a child's transform is worked out from theirs.
    let mut pairs = Vec::from_iter(pairs());
    pairs.sort_by_cached_key(|(found, _)| ancestors(ecs, found.entity).count());
    pairs.into_iter().for_each(|(&found, record)| insert_components(ecs, found, record));
}

/// Despawns the plugin's own entities with their children, such as models. A camera or an agent
/// that the game has attached is detached first.
fn despawn_own(ecs: &mut World, entities: Vec<Entity>) {
    let doomed = EntityHashSet::from_iter(entities.iter().copied());
    let mut attached = ecs
        .query_filtered::<Entity, (With<ChildOf>, Or<(HasParts, With<Watcher>, With<SaveKey>)>)>();
    let is_in_danger = |entity: &Entity| {
        !doomed.contains(entity) && ancestors(ecs, *entity).any(|it| doomed.contains(&it))
    };
    for entity in Vec::from_iter(attached.iter(ecs).filter(is_in_danger)) {
        ecs.entity_mut(entity).remove_parent_in_place();
    }
    entities.into_iter().for_each(|entity| _ = ecs.try_despawn(entity));
}

fn bind_part<P: Part>(wayworld: &mut Wayworld, entity: Entity, part: Option<(P::Id, P)>) {
    if let Some((id, part)) = part {
        P::table(&mut wayworld.bindings).bind(entity, id, part);
    }
}

/// As `bind_part`, but on a client it binds a mirror, since the level or the server owns the part.
fn bind_existing<P: Part>(wayworld: &mut Wayworld, entity: Entity, part: Option<(P::Id, P)>) {
    match part {
        Some((id, part)) if wayworld.role() == Role::Client => {
            P::table(&mut wayworld.bindings).bind_mirror(entity, id, part);
        }
        part => bind_part(wayworld, entity, part),
    }
}

fn bind(wayworld: &mut Wayworld, entity: Entity, record: &Record) {
    let door = record.door.and_then(|id| {
        let door = wayworld.door(id).ok()?;
        let local = record.door_of_points.clone();
        let local = local.map(|it| it.0.needs(door.keys()).with_state(door.state()));
        Some((id, NavDoor(local.unwrap_or(door))))
    });
    bind_existing(wayworld, entity, door);
    bind_existing(wayworld, entity, record.link);
    bind_existing(wayworld, entity, record.block);
    bind_existing(wayworld, entity, record.paint);
    let obstacle = record.obstacle.and_then(|(id, offset)| {
        Some((id, NavObstacle(wayworld.obstacle(id).ok()?.clone().with_transform(offset))))
    });
    bind_part(wayworld, entity, obstacle);
    match record.agent {
        Some((id, _)) if wayworld.own_agent() == Some(id) => {
            bind_existing(wayworld, entity, record.agent)
        }
        agent => bind_part(wayworld, entity, agent),
    }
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

/// Inserts a record's components. The key and the name go first, so that observers of the rest can
/// identify the entity.
fn insert_components(ecs: &mut World, Match { entity, keeps_transform }: Match, record: &Record) {
    insert(ecs, entity, record.key.clone().map(SaveKey));
    insert(ecs, entity, record.name.clone().map(Name::new));
    insert(ecs, entity, local_transform(ecs, entity, record).filter(|_| !keeps_transform));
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

/// The saved transform relative to the entity's current parent, or `None` if it is there already.
fn local_transform(ecs: &World, entity: Entity, record: &Record) -> Option<Transform> {
    let (translation, rotation, scale) =
        record.transform.filter(|&saved| Some(saved) != saved_transform(ecs, entity))?;
    let global = Transform {
        translation: Vec3::from(translation),
        rotation: Quat::from_array(rotation),
        scale: Vec3::from(scale),
    };
    let parent = parent_of(ecs, entity);
    Some(parent.map_or(global, |parent| GlobalTransform::from(global).reparented_to(&parent)))
}

/// Inserts a component, unless an observer has despawned the entity.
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
