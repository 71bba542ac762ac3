//! The thresholds that all characters share.

use serde::{Deserialize, Serialize};

use super::{Alert, Severity};
use crate::base::setters::setters;
use crate::{Error, Result};

/// When alerts are raised, how severe they are, and how long an order suspends automation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CharacterSettings {
    pub(super) low_health_percent: u32,
    pub(super) critical_health_percent: u32,
    pub(super) idle_ticks: u32,
    pub(super) long_combat_ticks: u32,
    pub(super) override_ticks: u32,
    pub(super) severities: Severities,
}

/// Each alert's severity. They are stored by name, so that a later release can add alerts.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Severities {
    idle: Severity,
    low_health: Severity,
    critical_health: Severity,
    long_combat: Severity,
    boss: Severity,
    resource_depleted: Severity,
}

impl Default for Severities {
    fn default() -> Self {
        Self {
            idle: Severity::Low,
            low_health: Severity::High,
            critical_health: Severity::Critical,
            long_combat: Severity::Medium,
            boss: Severity::High,
            resource_depleted: Severity::Medium,
        }
    }
}

impl Severities {
    pub(super) fn of(mut self, alert: Alert) -> Severity {
        *self.of_mut(alert)
    }

    fn of_mut(&mut self, alert: Alert) -> &mut Severity {
        match alert {
            Alert::Idle => &mut self.idle,
            Alert::LowHealth => &mut self.low_health,
            Alert::CriticalHealth => &mut self.critical_health,
            Alert::LongCombat => &mut self.long_combat,
            Alert::Boss => &mut self.boss,
            Alert::ResourceDepleted => &mut self.resource_depleted,
        }
    }
}

impl Default for CharacterSettings {
    fn default() -> Self {
        Self {
            low_health_percent: 25,
            critical_health_percent: 10,
            idle_ticks: 600,
            long_combat_ticks: 3600,
            override_ticks: 60,
            severities: Severities::default(),
        }
    }
}

impl CharacterSettings {
    setters! {
        /// Sets the percentage at or below which health is low; 25 by default.
        with_low_health_percent(low_health_percent: u32);
        /// Sets the percentage at or below which health is critical, and low too; 10 by default.
        with_critical_health_percent(critical_health_percent: u32);
        /// Sets after how many ticks without an action a character is idle; 600 by default.
        with_idle_ticks(idle_ticks: u32);
        /// Sets the most ticks that a combat lasts before it counts as long; 3,600 by default.
        with_long_combat_ticks(long_combat_ticks: u32);
        /// Sets for how many ticks a manual order suspends automation; 60 by default.
        with_override_ticks(override_ticks: u32);
    }

    /// Sets an alert's severity. By default `Idle` is low, `LongCombat` and `ResourceDepleted` are
    /// medium, `LowHealth` and `Boss` are high, and `CriticalHealth` is critical.
    #[must_use]
    pub fn with_severity(mut self, alert: Alert, severity: Severity) -> Self {
        *self.severities.of_mut(alert) = severity;
        self
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.low_health_percent.max(self.critical_health_percent) {
            0..=100 => Ok(()),
            percent => {
                Err(Error::invalid(format!("a health threshold of {percent}% is above 100")))
            }
        }
    }
}
