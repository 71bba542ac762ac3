//! The game's changes to characters, as values that can be logged.

use serde::{Deserialize, Serialize};

use super::{Attack, Character, CharacterId, CharacterSettings, Pool, Vital};

/// A change between ticks, to be made with [`Characters::apply`](super::Characters::apply).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CharacterChange {
    /// Adds a character.
    Spawn(Character),
    /// Removes a character.
    Despawn(CharacterId),
    /// Replaces a character's health, stamina or mana.
    SetVital(CharacterId, Vital, Pool),
    /// Adds to a vital, or takes from it. The result is clamped between 0 and the maximum.
    AddVital(CharacterId, Vital, i64),
    /// Replaces a character's attack.
    SetAttack(CharacterId, Attack),
    /// Sets the ticks that remain of a character's cooldown, then the cooldown's whole length.
    SetCooldown(CharacterId, u32, u32),
    /// Sets whom a character fights.
    SetTarget(CharacterId, Option<CharacterId>),
    /// Sets whether a character is a boss.
    SetBoss(CharacterId, bool),
    /// Sets whether a character attacks by itself.
    SetAutomation(CharacterId, bool),
    /// Sets whether a character takes orders while automated.
    SetSoftOverride(CharacterId, bool),
    /// Sets whether only scripts command a character, as in a cutscene.
    SetScripted(CharacterId, bool),
    /// Sets whether a character is kept from attacking and moving, as when stunned.
    SetBlocked(CharacterId, bool),
    /// Counts an action of the game's own, so that the character is not idle.
    NoteAction(CharacterId),
    /// Sets the player's character, which takes the commands that name no subject.
    SetControlled(Option<CharacterId>),
    /// Pauses or resumes all characters.
    SetPaused(bool),
    /// Replaces the settings.
    SetSettings(CharacterSettings),
}
