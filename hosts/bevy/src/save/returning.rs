//! Handles a world that is inserted again after it was removed from the app.

use bevy_ecs::prelude::*;

use crate::parts::{Part, leave};
use crate::resource::Manifest;
use crate::{CharacterSheet, Controlled, Fights, Watcher, Wayworld};
use crate::{NavAgent, NavBlock, NavDoor, NavGoal, NavLink, NavObstacle, NavOccupant, NavPaint};

/// Keeps the bindings of entities that still exist. Returns records for parts that need a new one.
pub(super) fn readmit(ecs: &World, wayworld: &mut Wayworld) -> Manifest {
    release::<NavGoal>(ecs, wayworld);
    release::<NavOccupant>(ecs, wayworld);
    release::<NavObstacle>(ecs, wayworld);
    #[cfg(feature = "mesh")]
    release::<crate::components::Shape>(ecs, wayworld);
    release::<Fights>(ecs, wayworld);
    release::<Controlled>(ecs, wayworld);
    release::<Watcher>(ecs, wayworld);
    forget::<NavAgent>(ecs, wayworld);
    forget::<CharacterSheet>(ecs, wayworld);
    forget::<NavDoor>(ecs, wayworld);
    forget::<NavLink>(ecs, wayworld);
    forget::<NavBlock>(ecs, wayworld);
    forget::<NavPaint>(ecs, wayworld);
    wayworld.bindings.remote_agents = Default::default();
    (wayworld.bindings.chunks, wayworld.bindings.props, wayworld.culling) = Default::default();

    let mut manifest = Manifest::of_level(wayworld);
    manifest.records.retain_mut(|record| {
        record.agent.take_if(|part| wayworld.entity_of(part.0).is_some());
        record.character.take_if(|part| wayworld.entity_of(part.0).is_some());
        record.door.take_if(|id| wayworld.entity_of(*id).is_some());
        record.link.take_if(|part| wayworld.entity_of(part.0).is_some());
        record.block.take_if(|part| wayworld.entity_of(part.0).is_some());
        record.paint.take_if(|part| wayworld.entity_of(part.0).is_some());
        record.has_parts()
    });
    manifest
}

/// The entities that are bound to a `P` but no longer have one.
fn lost<P: Part>(ecs: &World, wayworld: &mut Wayworld) -> Vec<Entity> {
    let bound = P::table(&mut wayworld.bindings).entities();
    let mut lost = Vec::from_iter(bound.filter(|&entity| ecs.get::<P>(entity).is_none()));
    lost.sort_unstable();
    lost
}

fn release<P: Part>(ecs: &World, wayworld: &mut Wayworld) {
    for entity in lost::<P>(ecs, wayworld) {
        // This fails only if the part has already been removed.
        _ = leave::<P>(wayworld, entity);
    }
}

fn forget<P: Part>(ecs: &World, wayworld: &mut Wayworld) {
    for entity in lost::<P>(ecs, wayworld) {
        P::table(&mut wayworld.bindings).unbind(entity);
    }
}
