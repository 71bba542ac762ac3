//! The systems that apply added, changed and removed components to the world.

use std::collections::BTreeMap;

use bevy_ecs::component::Mutable;
use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_transform::prelude::*;
use wayworld::{Error, ErrorKind, Result};

use super::goal::order_groups;
use super::part::{Part, Site, leave};
#[cfg(feature = "mesh")]
use super::shape;
#[cfg(feature = "mesh")]
use crate::components::Shape;
use crate::components::{Departed, Departures, Joined};
use crate::resource::Bindings;
use crate::{CharacterSheet, Controlled, Failure, Fights, Lens, Watcher, Wayworld};
use crate::{NavAgent, NavBlock, NavDoor, NavGoal, NavLink, NavObstacle, NavOccupant, NavPaint};

/// How long new agents wait for a scene's floor. A scene that fails to load, or stays empty, must
/// not delay them for ever.
const MAX_WAIT_SECONDS: u32 = 60;

/// Marks every `P` as changed, so that the next [`apply`] processes it.
fn touch<P: Component<Mutability = Mutable>>(ecs: &mut World) {
    ecs.query::<&mut P>().iter_mut(ecs).for_each(|mut part| part.set_changed());
}

/// Marks as changed the parts whose position comes from their entity's transform.
pub(crate) fn touch_placed(ecs: &mut World) {
    touch::<NavOccupant>(ecs);
    touch::<NavDoor>(ecs);
    touch::<NavLink>(ecs);
    touch::<NavObstacle>(ecs);
    touch::<Watcher>(ecs);
    #[cfg(feature = "mesh")]
    touch::<Shape>(ecs);
}

pub(crate) fn touch_all(ecs: &mut World) {
    touch_placed(ecs);
    // Goals, targets and control are applied again along with their agents and characters.
    touch::<NavAgent>(ecs);
    touch::<NavBlock>(ecs);
    touch::<NavPaint>(ecs);
    touch::<CharacterSheet>(ecs);
}

#[derive(SystemParam)]
struct Sites<'w, 's> {
    hierarchy: TransformHelper<'w, 's>,
    transforms: Query<'w, 's, Ref<'static, Transform>>,
    lenses: Query<'w, 's, &'static Lens>,
}

impl Sites<'_, '_> {
    fn visit<T>(&self, entity: Entity, visitor: impl FnOnce(Site) -> T) -> T {
        let transform = || {
            let found = self.hierarchy.compute_global_transform(entity);
            found.map_err(|error| Error::new(ErrorKind::Invalid, error.to_string()))
        };
        let lens = || self.lenses.get(entity).copied().unwrap_or_default();
        let has_transform = self.transforms.contains(entity);
        visitor(Site { entity, transform: &transform, has_transform, lens: &lens })
    }
}

#[derive(SystemParam)]
struct Applier<'w, 's> {
    sites: Sites<'w, 's>,
    failures: MessageWriter<'w, Failure>,
    commands: Commands<'w, 's>,
    ticks_loading: Local<'s, u32>,
    #[cfg(feature = "mesh")]
    loading: Res<'w, crate::surface::Loading>,
}

type Changes<'w, 's, P> = Query<'w, 's, (Entity, &'static P), <P as Part>::Changes>;

impl Applier<'_, '_> {
    fn apply<P: Part>(&mut self, wayworld: &mut Wayworld, changes: Changes<P>) {
        changes.iter().for_each(|(entity, part)| self.apply_one(wayworld, entity, part));
    }

    fn apply_one<P: Part>(&mut self, wayworld: &mut Wayworld, entity: Entity, part: &P) {
        let table = P::table(&mut wayworld.bindings);
        let (old, is_mirror) = (table.get(entity), table.is_mirror(entity));
        if !P::IS_REAPPLIED && old.is_some_and(|old| old.1 == *part) {
            return;
        }
        let (old, is_new) = (old.cloned(), old.is_none());
        let applied = self.sites.visit(entity, |site| match old {
            Some(old) if is_mirror => part.update_mirror(wayworld, old),
            Some(old) => part.update(wayworld, site, old),
            None => part.add(wayworld, site),
        });
        match applied {
            Ok(id) => P::table(&mut wayworld.bindings).bind(entity, id, part.clone()),
            Err(error) => return self.refuse::<P>(wayworld, entity, error),
        }
        if is_new && P::IS_SAVED {
            self.commands.entity(entity).try_insert(Joined);
        }
    }

    fn refuse<P: Part>(&mut self, wayworld: &mut Wayworld, entity: Entity, error: Error) {
        self.failures.write(Failure::logged(Some(entity), error.within(P::NAME)));
        if P::IS_DROPPED_IF_REFUSED {
            _ = leave::<P>(wayworld, entity);
            self.commands.entity(entity).try_remove::<P>();
        }
    }

    fn snap_links_again(&mut self, wayworld: &mut Wayworld) {
        let links = &wayworld.bindings.links;
        let loose = links.entities().filter_map(|entity| {
            links
                .get(entity)
                .filter(|it| it.1.0.has_points())
                .map(|&(id, link)| (id, (entity, link)))
        });
        for (entity, link) in BTreeMap::from_iter(loose).into_values() {
            self.apply_one(wayworld, entity, &link);
        }
    }

    fn drive(&mut self, wayworld: &mut Wayworld) {
        for (entity, id) in wayworld.driven.clone() {
            let bound = wayworld.bindings.agents.get(entity).filter(|bound| bound.0 == id);
            let Some(&(_, agent)) = bound else { continue };
            let driven = self.sites.visit(entity, |site| agent.drive(wayworld, site, id));
            let has_moved = self.sites.transforms.get(entity).is_ok_and(|it| it.is_changed());
            if let Some(error) = driven.err().filter(|_| has_moved) {
                self.refuse::<NavAgent>(wayworld, entity, error);
            }
        }
    }

    /// Applies the agents, except new ones whose floor is still loading. Returns those that wait.
    fn apply_agents(
        &mut self,
        wayworld: &mut Wayworld,
        agents: Changes<NavAgent>,
    ) -> EntityHashSet {
        let mut waiting = EntityHashSet::default();
        *self.ticks_loading =
            if self.is_scene_loading() { self.ticks_loading.saturating_add(1) } else { 0 };
        let may_wait =
            (1..=MAX_WAIT_SECONDS * wayworld.ticks_per_second()).contains(&self.ticks_loading);
        for (entity, agent) in &agents {
            let is_new = wayworld.bindings.agents.id(entity).is_none();
            let lacks_floor = |site: Site| agent.lacks_floor(wayworld, site);
            if is_new && may_wait && self.sites.visit(entity, lacks_floor) {
                waiting.insert(entity);
                self.retry::<NavAgent>(entity);
            } else {
                self.apply_one(wayworld, entity, agent);
            }
        }
        waiting
    }

    fn is_scene_loading(&self) -> bool {
        #[cfg(feature = "mesh")]
        return self.loading.0;
        #[cfg(not(feature = "mesh"))]
        false
    }

    /// Marks a part as changed, so that the next tick processes it again.
    fn retry<P: Component<Mutability = Mutable>>(&mut self, entity: Entity) {
        self.commands.queue(move |ecs: &mut World| {
            ecs.get_mut::<P>(entity).into_iter().for_each(|mut part| part.set_changed());
        });
    }

    fn apply_goals(
        &mut self,
        wayworld: &mut Wayworld,
        goals: Changes<NavGoal>,
        waiting: &EntityHashSet,
    ) {
        let (later, now): (Vec<_>, Vec<_>) = goals.iter().partition(|(entity, goal)| {
            waiting.contains(entity)
                || matches!(goal, NavGoal::Follow(target, _) if waiting.contains(target))
        });
        later.into_iter().for_each(|(entity, _)| self.retry::<NavGoal>(entity));
        let refusals = order_groups(wayworld, now.iter().copied());
        now.into_iter().for_each(|(entity, goal)| self.apply_one(wayworld, entity, goal));
        for (entity, error) in refusals {
            self.refuse::<NavGoal>(wayworld, entity, error);
        }
    }
}

/// Applies all component changes. It runs before each tick and each save, with cached systems so
/// that each change is seen only once.
pub(crate) fn apply(ecs: &mut World) {
    #[cfg(feature = "mesh")]
    crate::surface::gather(ecs);
    _ = ecs.run_system_cached(apply_departures);
    #[cfg(feature = "mesh")]
    let _ = ecs.run_system_cached(apply_shapes);
    _ = ecs.run_system_cached(apply_changes);
}

fn apply_departures(
    If(mut wayworld): If<ResMut<Wayworld>>,
    mut departures: ResMut<Departures>,
    mut failures: MessageWriter<Failure>,
) {
    for (entity, departed) in departures.0.drain(..) {
        let error = take_out(&mut wayworld, entity, departed).err();
        // `Stale` means that the game has already removed it by id, which is no failure.
        if let Some(error) = error.filter(|e| e.kind() != ErrorKind::Stale) {
            failures.write(Failure::logged(Some(entity), error));
        }
    }
}

#[cfg(feature = "mesh")]
fn apply_shapes(
    If(wayworld): If<ResMut<Wayworld>>,
    mut applier: Applier,
    shapes: Changes<Shape>,
    standing: Query<Entity, Or<(Changed<NavAgent>, Changed<NavDoor>)>>,
) {
    let wayworld = wayworld.into_inner();
    let has_new = shapes.iter().any(|(entity, _)| wayworld.bindings.shapes.id(entity).is_none());
    applier.apply(wayworld, shapes);
    let mut result = shape::drop_unclaimed(wayworld);

    let Bindings { agents, doors, .. } = &wayworld.bindings;
    let newcomers = standing.iter().filter(|&it| agents.id(it).is_none() && doors.id(it).is_none());
    let transforms = newcomers.flat_map(|it| applier.sites.hierarchy.compute_global_transform(it));
    let points = Vec::from_iter(transforms.map(|it| wayworld.to_world(it.translation())));
    if has_new && !points.is_empty() {
        result = result.and(shape::bake_around(wayworld, &points));
    }
    if let Err(error) = result {
        applier.failures.write(Failure::logged(None, error.within(Shape::NAME)));
    }
}

fn apply_changes(
    If(wayworld): If<ResMut<Wayworld>>,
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
    applier.apply::<NavDoor>(wayworld, land.0);
    applier.apply::<NavLink>(wayworld, land.1);
    if std::mem::take(&mut wayworld.has_new_floors) {
        applier.snap_links_again(wayworld);
    }
    applier.apply::<NavBlock>(wayworld, land.2);
    applier.apply::<NavPaint>(wayworld, land.3);
    applier.apply::<NavObstacle>(wayworld, land.4);
    applier.apply::<NavOccupant>(wayworld, agents.0);
    let waiting = applier.apply_agents(wayworld, agents.1);
    applier.drive(wayworld);
    applier.apply_goals(wayworld, agents.2, &waiting);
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
        #[cfg(feature = "mesh")]
        Departed::Shape => leave::<Shape>(wayworld, entity),
        // The plugin unbinds scenery before despawning it, so anything still bound here was
        // despawned by the game.
        Departed::Chunk | Departed::Prop => {
            let Bindings { chunks, props, has_lost_entities, .. } = &mut wayworld.bindings;
            *has_lost_entities |= chunks.unbind(entity).is_some() | props.unbind(entity).is_some();
            Ok(())
        }
    }
}
