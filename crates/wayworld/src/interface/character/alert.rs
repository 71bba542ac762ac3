//! Alerts: the reasons why a character needs the player's attention.

use serde::{Deserialize, Serialize};

use crate::base::setters::getters;
use crate::{Error, Result};

/// A reason to look at a character. The numbers are the bits of the `escalation_flags` slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Alert {
    /// The character has taken no action for a long time.
    Idle = 1,
    /// Health is low or critical.
    LowHealth = 2,
    /// Health is critical.
    CriticalHealth = 4,
    /// The character has had a living target for a long time.
    LongCombat = 8,
    /// The target is a living boss.
    Boss = 16,
    /// The character has run out of stamina or mana. A pool whose maximum is 0 doesn't count.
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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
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

/// The alerts that are raised for one character, and how severe the worst is.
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

    getters! {
        /// The sum of the raised alerts' bits.
        flags() -> u32;
        /// The highest severity of a raised alert, or `None` if there is none.
        severity() -> Option<Severity>;
    }

    pub(super) fn raise(&mut self, alert: Alert, severity: Severity) {
        self.flags |= alert as u32;
        self.severity = self.severity.max(Some(severity));
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.flags >> Alert::ALL.len() != 0 || (self.flags == 0) != self.severity.is_none() {
            return Err(Error::invalid("its escalation flags are unknown, or lack their severity"));
        }
        Ok(())
    }
}
