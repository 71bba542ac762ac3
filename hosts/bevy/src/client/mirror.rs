//! Entities for what the world has gained or lost without them.

use bevy_ecs::prelude::*;

use crate::Wayworld;
use crate::components::{Joined, OfLevel, Spawned};
use crate::parts::Part;

/// Spawns an entity for something of the server's. `extras` come with the part, for its observers.
pub(super) fn spawn_mirror<P: Part>(
    ecs: &mut World,
    id: P::Id,
    part: P,
    extras: impl Bundle,
    name: Option<Name>,
) {
    let entity = ecs.spawn((Spawned, OfLevel, Joined)).id();
    let Some(mut wayworld) = ecs.get_resource_mut::<Wayworld>() else { return };
    P::table(&mut wayworld.bindings).bind_mirror(entity, id, part.clone());
    match name {
        Some(name) => ecs.entity_mut(entity).insert((part, extras, name)),
        None => ecs.entity_mut(entity).insert((part, extras)),
    };
}

/// Takes a part that the world has lost off its entity, or despawns an entity that came with it.
pub(super) fn drop_part<P: Part>(ecs: &mut World, id: P::Id) -> Option<()> {
    let mut wayworld = ecs.get_resource_mut::<Wayworld>()?;
    let (entity, applied) = P::table(&mut wayworld.bindings).unbind_id(id)?;
    let mut entity = ecs.get_entity_mut(entity).ok()?;
    if entity.contains::<OfLevel>() {
        entity.despawn();
    } else if entity.get::<P>() == Some(&applied) {
        // Otherwise the game has given it another since, which the next tick adds.
        entity.remove::<P>();
    }
    Some(())
}
