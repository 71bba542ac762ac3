//! The system that takes added, changed and removed components to the world.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::prelude::*;
use wayworld::{Error, ErrorKind, Result};

use super::part::{Part, Site, leave};
use crate::components::{Departed, Departures, Joined};
use crate::{CharacterSheet, Controlled, Failure, Fights, Lens, Watcher, Wayworld};
use crate::{NavAgent, NavBlock, NavDoor, NavGoal, NavLink, NavObstacle, NavOccupant, NavPaint};

/// Has every `P` looked at again by the next [`apply`].
pub(crate) fn touch<P: Component<Mutability = bevy_ecs::component::Mutable>>(ecs: &mut World) {
    ecs.query::<&mut P>().iter_mut(ecs).for_each(|mut part| part.set_changed());
}

pub(crate) fn touch_all(ecs: &mut World) {
    // Goals, targets and control follow their agents and characters.
    touch::<NavAgent>(ecs);
    touch::<NavOccupant>(ecs);
    touch::<NavDoor>(ecs);
    touch::<NavLink>(ecs);
    touch::<NavBlock>(ecs);
    touch::<NavPaint>(ecs);
    touch::<NavObstacle>(ecs);
    touch::<CharacterSheet>(ecs);
    touch::<Watcher>(ecs);
}

#[derive(SystemParam)]
struct Applier<'w, 's> {
    transforms: TransformHelper<'w, 's>,
    lenses: Query<'w, 's, &'static Lens>,
    failures: MessageWriter<'w, Failure>,
    commands: Commands<'w, 's>,
}

type Changes<'w, 's, P> = Query<'w, 's, (Entity, &'static P), <P as Part>::Changes>;

impl Applier<'_, '_> {
    fn apply<P: Part>(&mut self, wayworld: &mut Wayworld, changes: Changes<P>) {
        for (entity, part) in &changes {
            let old = P::table(&mut wayworld.bindings).get(entity);
            if !P::IS_REAPPLIED && old.is_some_and(|old| old.1 == *part) {
                continue;
            }
            let transform = || {
                let found = self.transforms.compute_global_transform(entity);
                found.map_err(|error| Error::new(ErrorKind::Invalid, error.to_string()))
            };
            let lens = || self.lenses.get(entity).copied().unwrap_or_default();
            let site = Site { entity, transform: &transform, lens: &lens };
            let applied = match old.cloned() {
                Some(old) => part.update(wayworld, site, old),
                None => part.add(wayworld, site).inspect(|_| {
                    if P::IS_SAVED {
                        self.commands.entity(entity).try_insert(Joined);
                    }
                }),
            };
            match applied {
                Ok(id) => P::table(&mut wayworld.bindings).bind(entity, id, part.clone()),
                Err(error) => {
                    self.failures.write(Failure::logged(Some(entity), error.within(P::NAME)));
                    if P::IS_DROPPED_IF_REFUSED {
                        _ = leave::<P>(wayworld, entity);
                        self.commands.entity(entity).try_remove::<P>();
                    }
                }
            }
        }
    }
}

/// A save calls this too. The system is cached so that both see each change once.
pub(crate) fn apply(ecs: &mut World) {
    _ = ecs.run_system_cached(apply_changes);
}

fn apply_changes(
    If(wayworld): If<ResMut<Wayworld>>,
    mut departures: ResMut<Departures>,
    mut applier: Applier,
    land: (
        Changes<NavDoor>,
        Changes<NavLink>,
        Changes<NavBlock>,
        Changes<NavPaint>,
        Changes<NavObstacle>,
    ),
    agents: (Changes<NavOccupant>, Changes<NavAgent>, Changes<NavGoal>),
    characters: (Changes<CharacterSheet>, Changes<Fights>, Changes<Controlled>),
    watchers: Changes<Watcher>,
) {
    let wayworld = wayworld.into_inner();
    for (entity, departed) in departures.0.drain(..) {
        let error = take_out(wayworld, entity, departed).err();
        // What the game has already removed by id is stale, and gone as it should be.
        if let Some(error) = error.filter(|e| e.kind() != ErrorKind::Stale) {
            applier.failures.write(Failure::logged(Some(entity), error));
        }
    }
    applier.apply::<NavDoor>(wayworld, land.0);
    applier.apply::<NavLink>(wayworld, land.1);
    applier.apply::<NavBlock>(wayworld, land.2);
    applier.apply::<NavPaint>(wayworld, land.3);
    applier.apply::<NavObstacle>(wayworld, land.4);
    applier.apply::<NavOccupant>(wayworld, agents.0);
    applier.apply::<NavAgent>(wayworld, agents.1);
    applier.apply::<NavGoal>(wayworld, agents.2);
    applier.apply::<CharacterSheet>(wayworld, characters.0);
    applier.apply::<Fights>(wayworld, characters.1);
    applier.apply::<Controlled>(wayworld, characters.2);
    applier.apply::<Watcher>(wayworld, watchers);
}

fn take_out(wayworld: &mut Wayworld, entity: Entity, departed: Departed) -> Result<()> {
    match departed {
        Departed::Agent => leave::<NavAgent>(wayworld, entity),
        Departed::Occupant => leave::<NavOccupant>(wayworld, entity),
        Departed::Goal => leave::<NavGoal>(wayworld, entity),
        Departed::Door => leave::<NavDoor>(wayworld, entity),
        Departed::Link => leave::<NavLink>(wayworld, entity),
        Departed::Block => leave::<NavBlock>(wayworld, entity),
        Departed::Paint => leave::<NavPaint>(wayworld, entity),
        Departed::Obstacle => leave::<NavObstacle>(wayworld, entity),
        Departed::Character => leave::<CharacterSheet>(wayworld, entity),
        Departed::Fights => leave::<Fights>(wayworld, entity),
        Departed::Controlled => leave::<Controlled>(wayworld, entity),
        Departed::Watcher => leave::<Watcher>(wayworld, entity),
        Departed::Chunk => {
            wayworld.bindings.chunks.unbind(entity);
            Ok(())
        }
        // The plugin unbinds a prop before it despawns one, so this acts only for the game.
        Departed::Prop => {
            let bound = wayworld.bindings.props.unbind(entity);
            bound.map_or(Ok(()), |(id, ())| wayworld.remove_prop(id))
        }
    }
}
