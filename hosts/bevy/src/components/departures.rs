//! Notes each component that is removed, so that the next tick takes its part out of the world.

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::world::DeferredWorld;

/// The kind of component that has been removed.
#[derive(Clone, Copy)]
pub(crate) enum Departed {
    Agent,
    Occupant,
    Goal,
    Door,
    Link,
    Block,
    Paint,
    Obstacle,
    #[cfg(feature = "mesh")]
    Shape,
    Character,
    Fights,
    Controlled,
    Watcher,
    Chunk,
    Prop,
}

/// The components that have been removed since the last tick. `RemovedComponents` would forget
/// them in the frames between.
#[derive(Resource, Default)]
pub(crate) struct Departures(pub Vec<(Entity, Departed)>);

/// The hook for a component's removal.
pub(crate) fn depart(departed: Departed) -> impl Fn(DeferredWorld, HookContext) {
    move |mut ecs, context| {
        if let Some(mut departures) = ecs.get_resource_mut::<Departures>() {
            departures.0.push((context.entity, departed));
        }
    }
}

/// As `depart`, but also removes `S`, the state components that the removed one required.
pub(super) fn depart_with<S: Bundle>(departed: Departed) -> impl Fn(DeferredWorld, HookContext) {
    move |mut ecs, context| {
        ecs.commands().entity(context.entity).try_remove::<S>();
        depart(departed)(ecs, context);
    }
}
