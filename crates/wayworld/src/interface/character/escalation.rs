//! What about a character needs the player's attention.

use serde::{Deserialize, Serialize};

use super::{Character, CharacterEvent, CharacterSettings, Characters};
use crate::{Error, Result};

/// A reason to look at a character. The numbers are the bits of the `escalation_flags` slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Alert {
    /// It has taken no action for a long time.
    Idle = 1,
    /// Its health is low or critical.
    LowHealth = 2,
    /// Its health is critical.
    CriticalHealth = 4,
    /// It has had a living target for a long time.
    LongCombat = 8,
    /// Its target is a living boss.
    Boss = 16,
    /// It has run out of stamina or mana.
    ResourceDepleted = 32,
}

impl Alert {
    pub(super) const ALL: [Self; 6] = [
        Self::Idle,
        Self::LowHealth,
        Self::CriticalHealth,
        Self::LongCombat,
        Self::Boss,
        Self::ResourceDepleted,
    ];
}

/// How urgent an alert is. The numbers are those of the `escalation_severity` slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Severity {
    /// It can wait.
    Low = 0,
    /// It is worth a look.
    Medium = 1,
    /// It needs the player soon.
    High = 2,
    /// It needs the player now.
    Critical = 3,
}

/// A character's alerts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Escalation {
    flags: u32,
    severity: Option<Severity>,
}

impl Escalation {
    /// Whether this alert is raised.
    pub fn has(&self, alert: Alert) -> bool {
        self.flags & alert as u32 != 0
    }

    /// The sum of the raised alerts' bits.
    pub fn flags(&self) -> u32 {
        self.flags
    }

    /// The highest severity of a raised alert, or `None` if there is none.
    pub fn severity(&self) -> Option<Severity> {
        self.severity
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.flags >> Alert::ALL.len() != 0 || (self.flags == 0) != self.severity.is_none() {
            return Err(Error::invalid("its escalation flags are unknown, or lack their severity"));
        }
        Ok(())
    }

    fn of(character: &Character, fights_boss: bool, settings: &CharacterSettings) -> Self {
        let Character { health, stamina, mana, .. } = character;
        let is_critical = health.is_at_most(settings.critical_health_percent);
        let is_raised = |alert: &Alert| match alert {
            Alert::Idle => character.idle_ticks >= settings.idle_ticks,
            Alert::LowHealth => is_critical || health.is_at_most(settings.low_health_percent),
            Alert::CriticalHealth => is_critical,
            Alert::LongCombat => character.combat_ticks > settings.long_combat_ticks,
            Alert::Boss => fights_boss,
            Alert::ResourceDepleted => stamina.is_at_most(0) || mana.is_at_most(0),
        };
        Alert::ALL.into_iter().filter(is_raised).fold(Self::default(), |sum, alert| Self {
            flags: sum.flags | alert as u32,
            severity: sum.severity.max(Some(settings.severities.of(alert))),
        })
    }
}

impl Characters {
    /// Counts a tick of idleness and combat, and finds every character's alerts. Call it once a
    /// tick, after actions and before writing slots.
    pub fn escalate(&mut self, events: &mut Vec<CharacterEvent>) {
        for index in 0..self.entries.len() {
            let Some((id, character)) = self.at(index) else { continue };
            let foe = self.find_target(character.target);
            let foe = foe.filter(|foe| foe.is_alive() && character.is_alive());
            let (fights, fights_boss) = (foe.is_some(), foe.is_some_and(Character::is_boss));
            let Some(character) = &mut self.entries[index].character else { continue };
            character.count_tick(fights, u32::from(!self.paused));
            let escalation = Escalation::of(character, fights_boss, &self.settings);
            if std::mem::replace(&mut character.escalation, escalation) != escalation {
                events.push(CharacterEvent::Escalated { character: id, escalation });
            }
        }
    }
}

impl Character {
    fn count_tick(&mut self, fights: bool, step: u32) {
        let idles = !std::mem::take(&mut self.acted) && self.is_alive();
        self.idle_ticks = if idles { self.idle_ticks.saturating_add(step) } else { 0 };
        self.combat_ticks = if fights { self.combat_ticks.saturating_add(step) } else { 0 };
    }
}
