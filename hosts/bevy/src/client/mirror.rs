//! Spawns and removes entities for things that the world gained or lost without a component.

use bevy_ecs::prelude::*;

use crate::Wayworld;
use crate::components::{Joined, OfLevel, Spawned};
use crate::parts::Part;

/// Spawns a mirror: an entity that shows something the server owns. `extras` are inserted together
/// with the part, so that its observers see them.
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

/// Removes the component of a part that the world has lost. If the entity came with the level or
/// from the server, despawns it instead.
pub(super) fn drop_part<P: Part>(ecs: &mut World, id: P::Id) -> Option<()> {
    let mut wayworld = ecs.get_resource_mut::<Wayworld>()?;
    let (entity, applied) = P::table(&mut wayworld.bindings).unbind_id(id)?;
    let mut entity = ecs.get_entity_mut(entity).ok()?;
    if entity.contains::<OfLevel>() {
        entity.despawn();
    } else if entity.get::<P>() == Some(&applied) {
        // A different value means that the game has replaced it since, and the next tick adds that.
        entity.remove::<P>();
    }
    Some(())
}
