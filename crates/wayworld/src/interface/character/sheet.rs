//! One character's state, and the rules that involve no other character.

use serde::{Deserialize, Serialize};

use super::{Alert, Attack, CharacterId, CharacterSettings, Escalation, Pool, Refusal, Vital};
use crate::base::setters::{getters, setters};
use crate::interface::bridge::Source;
use crate::{Error, Result};

/// Who decides what a character does. The numbers are those of the `controller_owner` slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Controller {
    /// Automation.
    Ai = 0,
    /// Commands from any source.
    Player = 1,
    /// Commands from [`Source::Script`] alone.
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
    /// Whether the character has acted since its alerts were last updated.
    pub(super) acted: bool,
    /// The ticks that remain of the cooldown, and its whole length.
    pub(super) cooldown: u32,
    pub(super) cooldown_total: u32,
    /// The ticks until automation resumes after a manual order.
    pub(super) lock_ticks: u32,
    /// The ticks in a row without an action.
    pub(super) idle_ticks: u32,
    /// The ticks in a row with a living target.
    pub(super) combat_ticks: u32,
    pub(super) escalation: Escalation,
}

impl Default for Character {
    fn default() -> Self {
        Self {
            health: Pool::full(100),
            stamina: Pool::full(0),
            mana: Pool::full(0),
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

    setters! {
        /// Sets its attack.
        with_attack(attack: Attack);
        /// Sets whom it fights.
        with_target(target: CharacterId) => target = Some(target);
        /// Sets whether fighting it raises [`Alert::Boss`].
        with_boss(boss: bool);
        /// Sets whether it attacks its target by itself.
        with_automation(automation: bool);
        /// Sets whether it takes orders while automated. Each order suspends automation for a
        /// while.
        with_soft_override(soft_override: bool);
    }

    /// Its health, stamina or mana.
    pub fn vital(&self, vital: Vital) -> Pool {
        match vital {
            Vital::Health => self.health,
            Vital::Stamina => self.stamina,
            Vital::Mana => self.mana,
        }
    }

    getters! {
        /// Whom it fights, or last fought. That character may have been despawned since.
        target() -> Option<CharacterId>;
        /// Its alerts, as of the last [`Characters::escalate`](super::Characters::escalate).
        escalation() -> Escalation;
    }

    /// Whether its health is above 0.
    pub fn is_alive(&self) -> bool {
        self.health.current > 0
    }

    /// Whether automation is on.
    pub fn is_automated(&self) -> bool {
        self.automation
    }

    /// Who decides what it does now.
    pub(super) fn controller(&self) -> Controller {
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

    pub(super) fn vital_mut(&mut self, vital: Vital) -> &mut Pool {
        match vital {
            Vital::Health => &mut self.health,
            Vital::Stamina => &mut self.stamina,
            Vital::Mana => &mut self.mana,
        }
    }

    pub(super) fn set_automation(&mut self, enabled: bool) {
        if self.automation != enabled {
            (self.automation, self.lock_ticks) = (enabled, 0);
        }
    }

    pub(super) fn check_takes_orders(&self, source: Source) -> Result<(), Refusal> {
        match source {
            _ if !self.is_alive() => Err(Refusal::Dead),
            _ if self.blocked => Err(Refusal::Blocked),
            Source::Script => Ok(()),
            _ if self.scripted => Err(Refusal::Scripted),
            _ if self.automation && !self.soft_override => Err(Refusal::Automated),
            _ => Ok(()),
        }
    }

    /// Pays for an attack that the character can afford, and starts the cooldown. Returns the
    /// damage.
    pub(super) fn start_attack(&mut self, target: CharacterId) -> u32 {
        let Attack { damage, cooldown_ticks, stamina_cost, mana_cost } = self.attack;
        self.stamina.current -= stamina_cost;
        self.mana.current -= mana_cost;
        (self.cooldown, self.cooldown_total) = (cooldown_ticks, cooldown_ticks);
        (self.target, self.acted) = (Some(target), true);
        damage
    }

    /// Counts the timers down by a tick, and lets vitals recover.
    pub(super) fn recover(&mut self) {
        self.cooldown = self.cooldown.saturating_sub(1);
        self.lock_ticks = self.lock_ticks.saturating_sub(1);
        if self.is_alive() {
            Vital::ALL.into_iter().for_each(|vital| self.vital_mut(vital).recover());
        }
    }

    /// Adds `ticks` to the time spent idle or in combat. Either count restarts when it is broken.
    pub(super) fn count_ticks(&mut self, ticks: u32, is_in_combat: bool) {
        let is_idle = !std::mem::take(&mut self.acted) && self.is_alive();
        self.idle_ticks = if is_idle { self.idle_ticks.saturating_add(ticks) } else { 0 };
        self.combat_ticks = if is_in_combat { self.combat_ticks.saturating_add(ticks) } else { 0 };
    }

    pub(super) fn find_alerts(
        &self,
        fights_boss: bool,
        settings: &CharacterSettings,
    ) -> Escalation {
        let Self { health, stamina, mana, .. } = self;
        let is_critical = health.is_at_most_percent(settings.critical_health_percent);
        let is_low = is_critical || health.is_at_most_percent(settings.low_health_percent);
        let is_raised = |alert: &Alert| match alert {
            Alert::Idle => self.idle_ticks >= settings.idle_ticks,
            Alert::LowHealth => is_low,
            Alert::CriticalHealth => is_critical,
            Alert::LongCombat => self.combat_ticks > settings.long_combat_ticks,
            Alert::Boss => fights_boss,
            Alert::ResourceDepleted => stamina.is_at_most_percent(0) || mana.is_at_most_percent(0),
        };
        let mut escalation = Escalation::default();
        for alert in Alert::ALL.into_iter().filter(is_raised) {
            escalation.raise(alert, settings.severities.of(alert));
        }
        escalation
    }

    pub(super) fn check(&self, id: CharacterId) -> Result<()> {
        for vital in Vital::ALL {
            self.vital(vital).check().map_err(|error| error.within(vital.name()))?;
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
