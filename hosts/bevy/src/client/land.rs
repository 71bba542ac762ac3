//! Spawns and removes entities for doors, links, blocks, paint and obstacles that were changed
//! through the world's API or by a server's deltas, and not through components.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use wayworld::LiveChange::{self, *};
use wayworld::graph::{DoorId, ObstacleId};
use wayworld::stream::StreamEvent;
use wayworld::world::{Event as WorldEvent, Role};
use wayworld::{LiveState, space};

use super::mirror::{drop_part, spawn_mirror};
use crate::components::OfLevel;
use crate::parts::Part;
use crate::{NavBlock, NavDoor, NavLink, NavObstacle, NavPaint, Wayworld};

pub(super) fn publish(ecs: &mut World) -> Option<()> {
    let wayworld = ecs.get_resource_mut::<Wayworld>()?.into_inner();
    let has_missed = wayworld.clock.has_missed(wayworld.ticks());
    wayworld.has_new_floors |= has_missed || has_new_floors(wayworld);
    let changes = wayworld.land_changes();
    let moved = Vec::from_iter(changes.iter().filter_map(|change| match *change {
        ObstacleMoved(id, _) => Some(id),
        _ => None,
    }));
    let has_news = changes.iter().any(|change| affects_entities(wayworld, change));
    if has_missed || has_news || wayworld.bindings.has_lost_entities {
        let live = wayworld.live_state();
        follow_all(ecs, &live);
    }
    moved.into_iter().for_each(|id| _ = place_obstacle(ecs, id));
    Some(())
}

fn has_new_floors(wayworld: &Wayworld) -> bool {
    let is_baked = |change: &LiveChange| match *change {
        ObstacleAdded(id, _) | ObstacleMoved(id, _) => {
            wayworld.obstacle(id).is_ok_and(|obstacle| obstacle.is_walkable())
        }
        Edited(_) | PartAdded(..) | PartInstanced(..) | PartMoved(..) | PartRemoved(_) => true,
        _ => false,
    };
    let is_load = |event: &_| matches!(event, WorldEvent::Region(StreamEvent::Loaded { .. }));
    wayworld.land_changes().iter().any(is_baked) || wayworld.events().iter().any(is_load)
}

/// Whether a change may require an entity to be spawned or to lose its component.
fn affects_entities(wayworld: &Wayworld, change: &LiveChange) -> bool {
    match *change {
        DoorRemoved(id) => wayworld.entity_of(id).is_some(),
        LinkRemoved(id) => wayworld.entity_of(id).is_some(),
        Unblocked(id) => wayworld.entity_of(id).is_some(),
        PaintRemoved(id) => wayworld.entity_of(id).is_some(),
        ObstacleRemoved(id) => wayworld.entity_of(id).is_some(),
        DoorAdded(..) | LinkAdded(..) | Blocked(..) | Painted(..) | ObstacleAdded(..) => {
            wayworld.role() == Role::Client
        }
        _ => false,
    }
}

fn follow_all(ecs: &mut World, live: &LiveState) -> Option<()> {
    let wayworld = ecs.get_resource::<Wayworld>()?;
    let named = |name: &str| Name::new(name.to_owned());
    let door_names = BTreeMap::from_iter(wayworld.declared_doors().map(|it| (it.1, named(it.0))));
    let link_names = BTreeMap::from_iter(wayworld.declared_links().map(|it| (it.1, named(it.0))));

    let twins = pair_doors(ecs, live).unwrap_or_default();
    let doors = live.doors().filter(|(id, _)| !twins.contains(id));
    for (id, door) in follow(ecs, doors.map(|(id, door)| (id, NavDoor(door.clone())))) {
        spawn_mirror(ecs, id, door, (), door_names.get(&id).cloned());
    }
    for (id, link) in follow(ecs, live.links().map(|(id, link)| (id, NavLink(link)))) {
        spawn_mirror(ecs, id, link, (), link_names.get(&id).cloned());
    }
    for (id, block) in follow(ecs, live.blocks().map(|(id, block)| (id, NavBlock(block)))) {
        spawn_mirror(ecs, id, block, (), None);
    }
    for (id, paint) in follow(ecs, live.paints().map(|it| (it.0, NavPaint::new(it.1, it.2)))) {
        spawn_mirror(ecs, id, paint, (), None);
    }
    for (id, obstacle) in follow(ecs, live.obstacles().map(|it| (it.0, NavObstacle(it.1.clone()))))
    {
        let transform = ecs.get_resource::<Wayworld>()?.transform_of(&obstacle.0.transform());
        let shape = obstacle.0.with_transform(space::Transform::at([0.0; 3]));
        spawn_mirror(ecs, id, NavObstacle(shape), transform, None);
    }
    Some(())
}

/// Drops the parts that the world no longer has. On a client, returns those that need an entity.
fn follow<P: Part>(
    ecs: &mut World,
    present: impl Iterator<Item = (P::Id, P)>,
) -> BTreeMap<P::Id, P> {
    let Some(mut wayworld) = ecs.get_resource_mut::<Wayworld>() else { return BTreeMap::new() };
    let (mut present, is_client) = (BTreeMap::from_iter(present), wayworld.role() == Role::Client);
    let bound = P::table(&mut wayworld.bindings).ids();
    let mut gone = Vec::from_iter(bound.filter(|id| present.remove(id).is_none()));
    gone.sort_unstable();
    gone.into_iter().for_each(|id| _ = drop_part::<P>(ecs, id));
    present.retain(|_, _| is_client);
    present
}

/// A client that spawns the same scene as its server has each door twice. This binds the game's
/// entity to the server's door, and removes the client's copy. Returns the removed doors.
fn pair_doors(ecs: &mut World, live: &LiveState) -> Option<BTreeSet<DoorId>> {
    let wayworld = ecs.get_resource::<Wayworld>().filter(|it| it.role() == Role::Client)?;
    let doors = &wayworld.bindings.doors;
    let mut own = BTreeMap::from_iter(live.doors().filter_map(|(id, door)| {
        Some((door.volumes(), doors.entity(id).filter(|&entity| !doors.is_mirror(entity))?))
    }));
    let is_free = |id| {
        doors.entity(id).is_none_or(|it| doors.is_mirror(it) && ecs.get::<OfLevel>(it).is_some())
    };
    let pairs = live.doors().filter(|&(id, _)| is_free(id));
    let pairs = Vec::from_iter(
        pairs.filter_map(|(id, door)| Some((id, door, own.remove(door.volumes())?))),
    );

    let mut removed = BTreeSet::new();
    for (id, door, entity) in pairs {
        drop_part::<NavDoor>(ecs, id);
        let wayworld = ecs.get_resource_mut::<Wayworld>()?.into_inner();
        let Some((twin, applied)) = wayworld.bindings.doors.unbind(entity) else { continue };
        removed.extend(wayworld.remove_door(twin).ok().map(|()| twin));
        wayworld.bindings.doors.bind_mirror(entity, id, applied.with_state(door.state()));
        if let Some(mut component) = ecs.get_mut::<NavDoor>(entity) {
            component.set_state(door.state());
        }
    }
    Some(removed)
}

/// Repositions the entities of the server's obstacles after the origin has moved.
pub(crate) fn place_obstacles(ecs: &mut World) {
    let ids = ecs.get_resource::<Wayworld>().map(|it| Vec::from_iter(it.bindings.obstacles.ids()));
    ids.into_iter().flatten().for_each(|id| _ = place_obstacle(ecs, id));
}

fn place_obstacle(ecs: &mut World, id: ObstacleId) -> Option<()> {
    let wayworld = ecs.get_resource::<Wayworld>()?;
    let entity = wayworld.entity_of(id).filter(|&it| wayworld.bindings.obstacles.is_mirror(it))?;
    let transform = wayworld.transform_of(&wayworld.obstacle(id).ok()?.transform());
    ecs.get_mut::<Transform>(entity)?.set_if_neq(transform);
    Some(())
}
