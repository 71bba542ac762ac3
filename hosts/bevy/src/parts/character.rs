//! Characters, whom they fight, and which of them the player controls.

use bevy_ecs::prelude::*;
use serde::{Deserialize, Serialize};
use wayworld::Result;
use wayworld::character::{Character, CharacterChange, CharacterId, Escalation, Vital};

use super::{Part, Site, depart, depart_with};
use crate::Wayworld;
use crate::bindings::{Bindings, Table};

/// A character as it starts out; another sheet makes a new character. If the entity is a
/// [`NavAgent`](crate::NavAgent) too, that is its body.
///
/// [`Vitals`] and [`Wayworld::character`] show it as it is now, and
/// [`change_characters`](wayworld::World::change_characters) changes it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[require(Vitals)]
#[component(on_remove = depart_with::<CharacterSheet, Vitals>)]
pub struct CharacterSheet(pub Character);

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

/// Sets whom a character fights. Removing it leaves the character with no target.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(CharacterSheet)]
#[component(on_remove = depart::<Fights>)]
pub struct Fights(#[entities] pub Entity);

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

/// The character that the bridge shows, and that takes commands with no subject. Of several, it is
/// the last to get this.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(CharacterSheet)]
#[component(on_remove = depart::<Controlled>)]
pub struct Controlled;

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

/// A character's health, stamina, mana and alerts as of the last tick; all 0 before its first. It
/// counts as changed only when one of them has.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Vitals {
    /// What is left and the most, for each of [`VITALS`].
    pools: [[u32; 2]; 3],
    escalation: Escalation,
}

const VITALS: [Vital; 3] = [Vital::Health, Vital::Stamina, Vital::Mana];

impl Vitals {
    /// How much it has of a vital.
    pub fn current(&self, vital: Vital) -> u32 {
        self.pool(vital)[0]
    }

    /// The most that it can have.
    pub fn max(&self, vital: Vital) -> u32 {
        self.pool(vital)[1]
    }

    /// Its alerts, and their severity.
    pub fn escalation(&self) -> Escalation {
        self.escalation
    }

    fn pool(&self, vital: Vital) -> [u32; 2] {
        VITALS.iter().position(|&it| it == vital).map_or([0; 2], |at| self.pools[at])
    }
}

pub(crate) fn publish_vitals(
    If(wayworld): If<Res<Wayworld>>,
    mut all: Query<(Entity, &mut Vitals)>,
) {
    for (entity, mut vitals) in &mut all {
        let Some(character) = wayworld.character(entity) else { continue };
        let pools = VITALS.map(|vital| character.vital(vital)).map(|it| [it.current(), it.max()]);
        vitals.set_if_neq(Vitals { pools, escalation: character.escalation() });
    }
}
