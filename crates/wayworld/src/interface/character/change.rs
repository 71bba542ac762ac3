//! The game's changes to characters, as values that can be logged.

use serde::{Deserialize, Serialize};

use super::roster::stale;
use super::{Attack, Character, CharacterId, CharacterSettings, Characters, Pool, Vital};
use crate::Result;

/// Anything that the game can do to [`Characters`] outside the phases of a tick.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CharacterChange {
    /// Adds a character.
    Spawn(Character),
    /// Removes one.
    Despawn(CharacterId),
    /// Replaces its health, stamina or mana.
    SetVital(CharacterId, Vital, Pool),
    /// Adds to one of those, or takes from it, stopping at 0 and at the maximum.
    AddVital(CharacterId, Vital, i64),
    /// Replaces its attack.
    SetAttack(CharacterId, Attack),
    /// Sets the ticks that remain of its cooldown, and that cooldown's whole length.
    SetCooldown(CharacterId, u32, u32),
    /// Sets whom it fights.
    SetTarget(CharacterId, Option<CharacterId>),
    /// Sets whether it is a boss.
    SetBoss(CharacterId, bool),
    /// Sets whether it attacks by itself.
    SetAutomation(CharacterId, bool),
    /// Sets whether it takes orders while automated.
    SetSoftOverride(CharacterId, bool),
    /// Sets whether only scripts command it, as in a cutscene.
    SetScripted(CharacterId, bool),
    /// Sets whether it is kept from attacking and moving, as when stunned.
    SetBlocked(CharacterId, bool),
    /// Says that it did something of the game's own, and so is not idle.
    NoteAction(CharacterId),
    /// Sets the subject of commands that name none.
    SetControlled(Option<CharacterId>),
    /// Pauses or resumes all characters.
    SetPaused(bool),
    /// Replaces the settings.
    SetSettings(CharacterSettings),
}

impl Characters {
    /// Makes a change, or after an error none. A spawn gives the new id.
    pub fn apply(&mut self, change: &CharacterChange) -> Result<Option<CharacterId>> {
        use CharacterChange as Change;
        match *change {
            Change::Spawn(ref character) => return self.spawn(character.clone()).map(Some),
            Change::Despawn(id) => self.despawn(id)?,
            Change::SetVital(id, vital, pool) => self.edit(id, |it| *it.vital_mut(vital) = pool)?,
            Change::AddVital(id, vital, by) => self.edit(id, |it| it.vital_mut(vital).add(by))?,
            Change::SetAttack(id, attack) => self.edit(id, |it| it.attack = attack)?,
            Change::SetCooldown(id, remaining, total) => {
                self.edit(id, |it| (it.cooldown, it.cooldown_total) = (remaining, total))?;
            }
            Change::SetTarget(id, target) => {
                target.map(|target| self.get(target)).transpose()?;
                self.edit(id, |it| it.target = target)?;
            }
            Change::SetBoss(id, on) => self.edit(id, |it| it.boss = on)?,
            Change::SetAutomation(id, on) => self.edit(id, |it| it.set_automation(on))?,
            Change::SetSoftOverride(id, on) => self.edit(id, |it| it.soft_override = on)?,
            Change::SetScripted(id, on) => self.edit(id, |it| it.scripted = on)?,
            Change::SetBlocked(id, on) => self.edit(id, |it| it.blocked = on)?,
            Change::NoteAction(id) => self.edit(id, |it| it.acted = true)?,
            Change::SetControlled(id) => {
                id.map(|id| self.get(id)).transpose()?;
                self.controlled = id;
            }
            Change::SetPaused(paused) => self.paused = paused,
            Change::SetSettings(ref settings) => {
                settings.check()?;
                self.settings = settings.clone();
            }
        }
        Ok(None)
    }

    fn edit(&mut self, id: CharacterId, edit: impl FnOnce(&mut Character)) -> Result<()> {
        let character = self.find_mut(id).ok_or_else(|| stale(id))?;
        let mut edited = character.clone();
        edit(&mut edited);
        edited.check(id).map_err(|error| error.within(id))?;
        *character = edited;
        Ok(())
    }
}
