//! What the components that put something in the world have in common.

use std::hash::Hash;

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryFilter;
use bevy_transform::prelude::*;
use wayworld::{Result, space};

use crate::resource::{Bindings, Table};
use crate::{Lens, Wayworld};

/// A component that stands for something in the world.
pub(crate) trait Part: Component + Clone + PartialEq {
    type Id: Copy + Ord + Hash;
    /// The query filter for entities whose part may need to be applied.
    type Changes: QueryFilter + 'static;

    const NAME: &str;
    /// Whether it is applied again even if its value is unchanged, as when its entity has moved.
    const IS_REAPPLIED: bool = false;
    /// Whether it is taken off its entity if the world refuses it.
    const IS_DROPPED_IF_REFUSED: bool = false;
    /// Whether a restored save brings it back.
    const IS_SAVED: bool = true;

    fn table(bindings: &mut Bindings) -> &mut Table<Self::Id, Self>;

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<Self::Id>;

    fn remove(wayworld: &mut Wayworld, id: Self::Id) -> Result<()>;

    /// Applies a changed value, and returns the id, which may be new. An error leaves the world as
    /// it was.
    fn update(
        &self,
        wayworld: &mut Wayworld,
        site: Site,
        old: (Self::Id, Self),
    ) -> Result<Self::Id> {
        replace(self, wayworld, site, old.0)
    }

    /// As `update`, on a client, for something that the server owns. The server's next delta must
    /// find that as it was, under the same id.
    fn update_mirror(&self, _: &mut Wayworld, old: (Self::Id, Self)) -> Result<Self::Id> {
        Ok(old.0)
    }
}

pub(super) fn replace<P: Part>(
    part: &P,
    wayworld: &mut Wayworld,
    site: Site,
    old: P::Id,
) -> Result<P::Id> {
    // Removing fails only if the game has already done it by id.
    part.add(wayworld, site).inspect(|_| _ = P::remove(wayworld, old))
}

pub(crate) fn leave<P: Part>(wayworld: &mut Wayworld, entity: Entity) -> Result<()> {
    let table = P::table(&mut wayworld.bindings);
    let (is_mirror, bound) = (table.is_mirror(entity), table.unbind(entity));
    wayworld.bindings.has_lost_entities |= is_mirror;
    bound.filter(|_| !is_mirror).map_or(Ok(()), |(id, _)| P::remove(wayworld, id))
}

/// The entity that a part is on, with lazy access to its transform and lens.
#[derive(Clone, Copy)]
pub(crate) struct Site<'a> {
    pub entity: Entity,
    /// Worked out from the hierarchy, since a new entity's `GlobalTransform` is not yet right.
    pub transform: &'a dyn Fn() -> Result<GlobalTransform>,
    pub has_transform: bool,
    pub lens: &'a dyn Fn() -> Lens,
}

impl Site<'_> {
    /// What the part's points are relative to. With no `Transform`, that is the world.
    pub(super) fn placement(self, wayworld: &Wayworld) -> Result<space::Transform> {
        match self.has_transform {
            true => Ok(wayworld.placement((self.transform)()?)),
            false => Ok(space::Transform::at([0.0; 3])),
        }
    }
}

/// The changes to a part that follows its entity.
pub(super) type ChangedOrMoved<P> = Or<(Changed<P>, Changed<Transform>, Changed<GlobalTransform>)>;
