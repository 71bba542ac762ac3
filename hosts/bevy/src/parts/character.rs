//! How characters, their targets and the player's control reach the world.

use bevy_ecs::prelude::*;
use wayworld::Result;
use wayworld::character::{CharacterChange, CharacterId};

use super::part::{Part, Site};
use crate::resource::{Bindings, Table};
use crate::{CharacterSheet, Controlled, Fights, Vitals, Wayworld};

impl Part for CharacterSheet {
    type Id = CharacterId;
    type Changes = Changed<Self>;
    const NAME: &str = "CharacterSheet";

    fn table(bindings: &mut Bindings) -> &mut Table<CharacterId, Self> {
        &mut bindings.characters
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<CharacterId> {
        let body = wayworld.id_of(site.entity);
        wayworld.spawn_character(self.0.clone(), body)
    }

    fn remove(wayworld: &mut Wayworld, id: CharacterId) -> Result<()> {
        wayworld.bindings.fights.unbind_id(id);
        wayworld.bindings.controlled.unbind_id(id);
        change(wayworld, CharacterChange::Despawn(id))
    }
}

impl Part for Fights {
    type Id = CharacterId;
    type Changes = Or<(Changed<Self>, Changed<CharacterSheet>)>;
    const NAME: &str = "Fights";
    // A command may have set another target since.
    const IS_REAPPLIED: bool = true;
    const IS_DROPPED_IF_REFUSED: bool = true;
    const IS_SAVED: bool = false;

    fn table(bindings: &mut Bindings) -> &mut Table<CharacterId, Self> {
        &mut bindings.fights
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<CharacterId> {
        let (id, target) = (wayworld.character_id(site.entity)?, wayworld.character_id(self.0)?);
        change(wayworld, CharacterChange::SetTarget(id, Some(target))).map(|()| id)
    }

    fn remove(wayworld: &mut Wayworld, id: CharacterId) -> Result<()> {
        change(wayworld, CharacterChange::SetTarget(id, None))
    }

    fn update(&self, wayworld: &mut Wayworld, site: Site, _: (Self::Id, Self)) -> Result<Self::Id> {
        self.add(wayworld, site)
    }
}

impl Part for Controlled {
    type Id = CharacterId;
    type Changes = Or<(Changed<Self>, Changed<CharacterSheet>)>;
    const NAME: &str = "Controlled";
    const IS_REAPPLIED: bool = true;
    const IS_SAVED: bool = false;

    fn table(bindings: &mut Bindings) -> &mut Table<CharacterId, Self> {
        &mut bindings.controlled
    }

    fn add(&self, wayworld: &mut Wayworld, site: Site) -> Result<CharacterId> {
        let id = wayworld.character_id(site.entity)?;
        change(wayworld, CharacterChange::SetControlled(Some(id))).map(|()| id)
    }

    fn remove(wayworld: &mut Wayworld, id: CharacterId) -> Result<()> {
        if wayworld.characters().controlled() != Some(id) {
            return Ok(());
        }
        change(wayworld, CharacterChange::SetControlled(None))
    }

    fn update(&self, wayworld: &mut Wayworld, site: Site, _: (Self::Id, Self)) -> Result<Self::Id> {
        self.add(wayworld, site)
    }
}

fn change(wayworld: &mut Wayworld, change: CharacterChange) -> Result<()> {
    wayworld.change_characters(change).map(drop)
}

pub(crate) fn publish_vitals(
    If(wayworld): If<Res<Wayworld>>,
    mut all: Query<(Entity, &mut Vitals)>,
) {
    for (entity, mut vitals) in &mut all {
        let Some(character) = wayworld.character(entity) else { continue };
        vitals.set_if_neq(Vitals::of(character));
    }
}
