//! Components that put something in the world, and the system that takes them there.

mod agent;
mod character;
mod goal;
mod land;
mod watcher;

use std::hash::Hash;

use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_ecs::system::SystemParam;
use bevy_ecs::world::DeferredWorld;
use bevy_transform::prelude::*;
use wayworld::{Error, ErrorKind, Result};

pub use agent::{NavAgent, NavOccupant};
pub(crate) use character::publish_vitals;
pub use character::{CharacterSheet, Controlled, Fights, Vitals};
pub use goal::NavGoal;
pub use land::{NavBlock, NavDoor, NavLink, NavPaint};
pub use watcher::{Lens, Watcher};

use crate::bindings::{Bindings, Table};
use crate::{Failure, Wayworld};

/// A component that stands for something in the world.
pub(crate) trait Part: Component + Clone + PartialEq {
    type Id: Copy + Eq + Hash;
    /// The entities to look at.
    type Changes: QueryFilter + 'static;

    const NAME: &str;
    /// Whether the world may need it again although its value is the same.
    const IS_REAPPLIED: bool = false;
    /// Whether it is taken off its entity if the world refuses it.
    const IS_DROPPED_IF_REFUSED: bool = false;
    /// Whether a restored save brings it back, and so replaces the entity.
    const IS_SAVED: bool = true;

    fn table(bindings: &mut Bindings) -> &mut Table<Self::Id, Self>;

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<Self::Id>;

    fn remove(wayworld: &mut Wayworld, id: Self::Id) -> Result<()>;

    /// After an error, the world is as it was.
    fn update(
        &self,
        wayworld: &mut Wayworld,
        site: Site,
        old: (Self::Id, Self),
    ) -> Result<Self::Id> {
        replace(self, wayworld, site, old.0)
    }
}

fn replace<P: Part>(part: &P, wayworld: &mut Wayworld, site: Site, old: P::Id) -> Result<P::Id> {
    // Removing fails only if the game has already done it by id.
    part.add(wayworld, site).inspect(|_| _ = P::remove(wayworld, old))
}

/// Marks an entity that has had a saved part in some world.
#[derive(Component)]
pub(crate) struct Joined;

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
    touch::<CharacterSheet>(ecs);
    touch::<Watcher>(ecs);
}

type Leave = fn(&mut Wayworld, Entity) -> Result<()>;

/// The components that have been removed since the last tick. `RemovedComponents` would forget
/// them in the frames between.
#[derive(Resource, Default)]
pub(crate) struct Departures(pub Vec<(Entity, Leave)>);

impl Departures {
    pub(crate) fn push(ecs: &mut DeferredWorld, entity: Entity, leave: Leave) {
        if let Some(mut departures) = ecs.get_resource_mut::<Self>() {
            departures.0.push((entity, leave));
        }
    }
}

fn depart<P: Part>(mut ecs: DeferredWorld, context: HookContext) {
    Departures::push(&mut ecs, context.entity, leave::<P>);
}

/// The same for a part that brought along an `S` to show its state.
fn depart_with<P: Part, S: Component>(mut ecs: DeferredWorld, context: HookContext) {
    ecs.commands().entity(context.entity).try_remove::<S>();
    depart::<P>(ecs, context);
}

pub(crate) fn leave<P: Part>(wayworld: &mut Wayworld, entity: Entity) -> Result<()> {
    let bound = P::table(&mut wayworld.bindings).unbind(entity);
    bound.map_or(Ok(()), |(id, _)| P::remove(wayworld, id))
}

/// The entity that a part is on.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    entity: Entity,
    /// Worked out from the hierarchy, since a new entity's `GlobalTransform` is not yet right.
    transform: &'a dyn Fn() -> Result<GlobalTransform>,
    lens: &'a dyn Fn() -> Lens,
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
    land: (Changes<NavDoor>, Changes<NavLink>, Changes<NavBlock>, Changes<NavPaint>),
    agents: (Changes<NavOccupant>, Changes<NavAgent>, Changes<NavGoal>),
    characters: (Changes<CharacterSheet>, Changes<Fights>, Changes<Controlled>),
    watchers: Changes<Watcher>,
) {
    let wayworld = wayworld.into_inner();
    for (entity, leave) in departures.0.drain(..) {
        // What the game has already removed by id is stale, and gone as it should be.
        if let Some(error) = leave(wayworld, entity).err().filter(|e| e.kind() != ErrorKind::Stale)
        {
            applier.failures.write(Failure::logged(Some(entity), error));
        }
    }
    applier.apply::<NavDoor>(wayworld, land.0);
    applier.apply::<NavLink>(wayworld, land.1);
    applier.apply::<NavBlock>(wayworld, land.2);
    applier.apply::<NavPaint>(wayworld, land.3);
    applier.apply::<NavOccupant>(wayworld, agents.0);
    applier.apply::<NavAgent>(wayworld, agents.1);
    applier.apply::<NavGoal>(wayworld, agents.2);
    applier.apply::<CharacterSheet>(wayworld, characters.0);
    applier.apply::<Fights>(wayworld, characters.1);
    applier.apply::<Controlled>(wayworld, characters.2);
    applier.apply::<Watcher>(wayworld, watchers);
}
