//! One character.

use serde::{Deserialize, Serialize};

use super::{Attack, CharacterId, Escalation, Pool, Vital};
use crate::{Error, Result};

/// Who decides what a character does. The numbers are those of the `controller_owner` slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Controller {
    /// Automation.
    Ai = 0,
    /// Commands from any source.
    Player = 1,
    /// Commands from [`Source::Script`](crate::bridge::Source::Script) alone.
    Script = 2,
}

/// A character's whole state. Set one up with the `with_` methods, then spawn it.
///
/// By default it has 100 health, no stamina or mana, the default [`Attack`] and no automation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Character {
    pub(super) health: Pool,
    pub(super) stamina: Pool,
    pub(super) mana: Pool,
    pub(super) attack: Attack,
    pub(super) target: Option<CharacterId>,
    pub(super) boss: bool,
    pub(super) automation: bool,
    pub(super) soft_override: bool,
    pub(super) scripted: bool,
    pub(super) blocked: bool,
    /// It has acted since escalation last ran.
    pub(super) acted: bool,
    pub(super) cooldown: u32,
    pub(super) cooldown_total: u32,
    pub(super) lock_ticks: u32,
    pub(super) idle_ticks: u32,
    pub(super) combat_ticks: u32,
    pub(super) escalation: Escalation,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            health: Pool::full(100),
            stamina: Pool::default(),
            mana: Pool::default(),
            attack: Attack::default(),
            target: None,
            boss: false,
            automation: false,
            soft_override: false,
            scripted: false,
            blocked: false,
            acted: false,
            cooldown: 0,
            cooldown_total: 0,
            lock_ticks: 0,
            idle_ticks: 0,
            combat_ticks: 0,
            escalation: Escalation::default(),
        }
    }
}

impl Character {
    /// Sets its health, stamina or mana.
    #[must_use]
    pub fn with_vital(mut self, vital: Vital, pool: Pool) -> Self {
        *self.vital_mut(vital) = pool;
        self
    }

    /// Sets its attack.
    #[must_use]
    pub fn with_attack(self, attack: Attack) -> Self {
        Self { attack, ..self }
    }

    /// Sets whom it fights.
    #[must_use]
    pub fn with_target(self, target: CharacterId) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Sets whether fighting it raises [`Alert::Boss`](super::Alert::Boss).
    #[must_use]
    pub fn with_boss(self, boss: bool) -> Self {
        Self { boss, ..self }
    }

    /// Sets whether it attacks its target by itself.
    #[must_use]
    pub fn with_automation(self, automation: bool) -> Self {
        Self { automation, ..self }
    }

    /// Sets whether it takes orders while automated. Each one holds automation off for a while.
    #[must_use]
    pub fn with_soft_override(self, soft_override: bool) -> Self {
        Self { soft_override, ..self }
    }

    /// Its health, stamina or mana.
    pub fn vital(&self, vital: Vital) -> Pool {
        match vital {
            Vital::Health => self.health,
            Vital::Stamina => self.stamina,
            Vital::Mana => self.mana,
        }
    }

    /// Its attack.
    pub fn attack(&self) -> Attack {
        self.attack
    }

    /// Whom it fights, or last fought. That character may have been despawned since.
    pub fn target(&self) -> Option<CharacterId> {
        self.target
    }

    /// Whether its health is above 0.
    pub fn is_alive(&self) -> bool {
        self.health.current > 0
    }

    /// Whether it is a boss.
    pub fn is_boss(&self) -> bool {
        self.boss
    }

    /// Whether automation is on.
    pub fn is_automated(&self) -> bool {
        self.automation
    }

    /// Whether it takes orders while automated.
    pub fn has_soft_override(&self) -> bool {
        self.soft_override
    }

    /// Whether the game keeps it from attacking and moving.
    pub fn is_blocked(&self) -> bool {
        self.blocked
    }

    /// Who decides what it does now.
    pub fn controller(&self) -> Controller {
        if self.scripted {
            Controller::Script
        } else if self.automation && self.lock_ticks == 0 {
            Controller::Ai
        } else {
            Controller::Player
        }
    }

    /// Ticks until it can attack again.
    pub fn cooldown_ticks(&self) -> u32 {
        self.cooldown
    }

    /// The whole length of the running cooldown, or else of its attack's.
    pub fn cooldown_total_ticks(&self) -> u32 {
        if self.cooldown > 0 { self.cooldown_total } else { self.attack.cooldown_ticks }
    }

    /// Ticks until automation takes over again after an order.
    pub fn lock_ticks(&self) -> u32 {
        self.lock_ticks
    }

    /// Its alerts, as escalation last found them.
    pub fn escalation(&self) -> Escalation {
        self.escalation
    }

    pub(super) fn vital_mut(&mut self, vital: Vital) -> &mut Pool {
        match vital {
            Vital::Health => &mut self.health,
            Vital::Stamina => &mut self.stamina,
            Vital::Mana => &mut self.mana,
        }
    }

    pub(super) fn check(&self, id: CharacterId) -> Result<()> {
        for vital in Vital::ALL {
            self.vital(vital).check().map_err(|error| error.within(vital))?;
        }
        self.attack.check()?;
        self.escalation.check()?;
        if self.cooldown > self.cooldown_total {
            return Err(Error::invalid("more of its cooldown remains than its whole length"));
        }
        if self.target == Some(id) {
            return Err(Error::invalid("it can't be its own target"));
        }
        Ok(())
    }
}
