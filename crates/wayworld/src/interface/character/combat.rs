//! Attacks, cooldowns and automation.

use serde::{Deserialize, Serialize};

use super::{Character, CharacterEvent, CharacterId, Characters, Controller, Refusal, Vital};
use crate::{Error, Result};

/// What an attack does and costs. By default: 10 damage, for nothing, every 20 ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Attack {
    pub(super) damage: u32,
    pub(super) cooldown_ticks: u32,
    pub(super) stamina_cost: u32,
    pub(super) mana_cost: u32,
}

impl Default for Attack {
    fn default() -> Self {
        Self { damage: 10, cooldown_ticks: 20, stamina_cost: 0, mana_cost: 0 }
    }
}

impl Attack {
    /// Sets the health that it takes.
    #[must_use]
    pub fn with_damage(self, damage: u32) -> Self {
        Self { damage, ..self }
    }

    /// Sets the ticks from one attack to the next: at least 1.
    #[must_use]
    pub fn with_cooldown_ticks(self, cooldown_ticks: u32) -> Self {
        Self { cooldown_ticks, ..self }
    }

    /// Sets the stamina that it costs.
    #[must_use]
    pub fn with_stamina_cost(self, stamina_cost: u32) -> Self {
        Self { stamina_cost, ..self }
    }

    /// Sets the mana that it costs.
    #[must_use]
    pub fn with_mana_cost(self, mana_cost: u32) -> Self {
        Self { mana_cost, ..self }
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.cooldown_ticks {
            0 => Err(Error::invalid("an attack's cooldown must be at least 1 tick")),
            _ => Ok(()),
        }
    }
}

/// What a character is doing. The numbers are those of the `action_code` slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Activity {
    /// It is dead.
    None = 0,
    /// It has a living target, and no cooldown.
    Ready = 1,
    /// It has no target.
    Idle = 2,
    /// It has a living target, and its cooldown is running.
    Attack = 3,
    /// Its target is dead.
    TargetDefeated = 4,
}

impl Characters {
    /// Lets automated characters attack, one after another, then counts down cooldowns and lets
    /// vitals recover. Call it once a tick, after commands. A game with its own combat need not.
    pub fn act(&mut self, events: &mut Vec<CharacterEvent>) {
        if self.paused {
            return;
        }
        for index in 0..self.entries.len() {
            if let Some((id, character)) = self.at(index)
                && character.controller() == Controller::Ai
                && let Ok(target) = self.check_attack(id, character, character.target)
            {
                self.strike(id, target, events);
            }
        }
        let characters = self.entries.iter_mut().filter_map(|entry| entry.character.as_mut());
        characters.for_each(Character::rest);
    }

    /// What a character is doing.
    pub fn activity(&self, id: CharacterId) -> Result<Activity> {
        let character = self.get(id)?;
        Ok(match self.find_target(character.target) {
            _ if !character.is_alive() => Activity::None,
            None => Activity::Idle,
            Some(target) if !target.is_alive() => Activity::TargetDefeated,
            Some(_) if character.cooldown > 0 => Activity::Attack,
            Some(_) => Activity::Ready,
        })
    }

    /// The rules for any attack, whoever asks for it. Gives the target.
    pub(super) fn check_attack(
        &self,
        id: CharacterId,
        character: &Character,
        target: Option<CharacterId>,
    ) -> Result<CharacterId, Refusal> {
        character.check_able()?;
        let is_foe =
            |&foe: &CharacterId| foe != id && self.find(foe).is_some_and(Character::is_alive);
        match target.filter(is_foe) {
            _ if self.paused => Err(Refusal::Paused),
            None => Err(Refusal::NoTarget),
            _ if character.cooldown > 0 => Err(Refusal::Cooldown),
            _ if character.stamina.current < character.attack.stamina_cost => Err(Refusal::Stamina),
            _ if character.mana.current < character.attack.mana_cost => Err(Refusal::Mana),
            Some(target) => Ok(target),
        }
    }

    /// Carries out an attack that has passed [`Self::check_attack`].
    pub(super) fn strike(
        &mut self,
        attacker: CharacterId,
        target: CharacterId,
        events: &mut Vec<CharacterEvent>,
    ) {
        let Some(character) = self.find_mut(attacker) else { return };
        let attack = character.attack;
        character.stamina.current -= attack.stamina_cost;
        character.mana.current -= attack.mana_cost;
        (character.cooldown, character.cooldown_total) =
            (attack.cooldown_ticks, attack.cooldown_ticks);
        (character.target, character.acted) = (Some(target), true);

        let Some(victim) = self.find_mut(target) else { return };
        let damage = attack.damage.min(victim.health.current);
        victim.health.current -= damage;
        events.push(CharacterEvent::Attacked { attacker, target, damage });
        if !victim.is_alive() {
            events.push(CharacterEvent::Defeated { character: target, by: attacker });
        }
    }
}

impl Character {
    pub(super) fn check_able(&self) -> Result<(), Refusal> {
        match (self.is_alive(), self.blocked) {
            (false, _) => Err(Refusal::Dead),
            (_, true) => Err(Refusal::Blocked),
            _ => Ok(()),
        }
    }

    fn rest(&mut self) {
        self.cooldown = self.cooldown.saturating_sub(1);
        self.lock_ticks = self.lock_ticks.saturating_sub(1);
        if self.is_alive() {
            Vital::ALL.into_iter().for_each(|vital| self.vital_mut(vital).recover());
        }
    }
}
