//! Characters, whom they fight, and which of them the player controls.

use bevy_ecs::prelude::*;
#[cfg(feature = "reflect")]
use bevy_reflect::prelude::*;
use serde::{Deserialize, Serialize};
use wayworld::character::{Character, Escalation, Vital};

use super::departures::{Departed, depart, depart_with};

/// A character as it starts out; another sheet makes a new character. If the entity is a
/// [`NavAgent`](crate::NavAgent) too, that is its body.
///
/// [`Vitals`] and [`Wayworld::character`](crate::Wayworld::character) show it as it is now, and
/// [`change_characters`](wayworld::World::change_characters) changes it.
#[derive(Component, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[require(Vitals)]
#[component(on_remove = depart_with::<Vitals>(Departed::Character))]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(
        opaque,
        no_auto_register,
        Component,
        Clone,
        Debug,
        PartialEq,
        Serialize,
        Deserialize,
        Default
    )
)]
pub struct CharacterSheet(pub Character);

/// Sets whom a character fights. Removing it leaves the character with no target.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[require(CharacterSheet)]
#[component(on_remove = depart(Departed::Fights))]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq)
)]
pub struct Fights(#[entities] pub Entity);

/// The character that the bridge shows, and that takes commands with no subject. If several have
/// this component, the last to get it wins.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[require(CharacterSheet)]
#[component(on_remove = depart(Departed::Controlled))]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(no_auto_register, Component, Clone, Debug, PartialEq, Default)
)]
pub struct Controlled;

/// A character's health, stamina, mana and alerts as of the last tick; all 0 before its first. It
/// counts as changed only when one of them has.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(
    feature = "reflect",
    derive(Reflect),
    reflect(
        opaque,
        no_auto_register,
        Component,
        Clone,
        Debug,
        PartialEq,
        Serialize,
        Deserialize,
        Default
    )
)]
pub struct Vitals {
    /// `[current, max]` for each of [`VITALS`].
    pools: [[u32; 2]; 3],
    escalation: Escalation,
}

const VITALS: [Vital; 3] = [Vital::Health, Vital::Stamina, Vital::Mana];

impl Vitals {
    pub(crate) fn of(character: &Character) -> Self {
        let pools = VITALS.map(|vital| character.vital(vital)).map(|it| [it.current(), it.max()]);
        Self { pools, escalation: character.escalation() }
    }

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
