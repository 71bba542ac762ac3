//! Health, stamina and mana.

use serde::{Deserialize, Serialize};

use crate::base::setters::getters;
use crate::{Error, Result};

/// One of a character's three pools.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Vital {
    /// The character is alive while this is above 0.
    Health,
    /// Spent on attacks.
    Stamina,
    /// Spent on attacks.
    Mana,
}

impl Vital {
    pub(super) const ALL: [Self; 3] = [Self::Health, Self::Stamina, Self::Mana];

    pub(super) fn name(self) -> &'static str {
        ["health", "stamina", "mana"][self as usize]
    }
}

/// How much of a vital there is. A maximum of 0 means that the character has no such vital.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pool {
    pub(super) current: u32,
    pub(super) max: u32,
    /// The amount that is regained every `recovery_ticks` ticks.
    #[serde(default)]
    pub(super) recovery: u32,
    #[serde(default)]
    pub(super) recovery_ticks: u32,
    /// Ticks spent below the maximum since the last recovery.
    #[serde(default)]
    pub(super) waited: u32,
}

impl Pool {
    /// A full pool that doesn't recover.
    pub fn full(max: u32) -> Self {
        Self { current: max, max, recovery: 0, recovery_ticks: 0, waited: 0 }
    }

    /// Sets the current amount, which may not be above the maximum.
    #[must_use]
    pub fn with_current(self, current: u32) -> Self {
        Self { current, ..self }
    }

    /// Makes the pool regain `amount` every `ticks` ticks while its owner lives.
    #[must_use]
    pub fn with_recovery(self, amount: u32, ticks: u32) -> Self {
        Self { recovery: amount, recovery_ticks: ticks, waited: 0, ..self }
    }

    getters! {
        /// The current amount.
        current() -> u32;
        /// The maximum.
        max() -> u32;
    }

    pub(super) fn check(&self) -> Result<()> {
        let Self { current, max, .. } = self;
        if current > max {
            Err(Error::invalid(format!("{current} is above its maximum of {max}")))
        } else if self.recovery > 0 && self.waited >= self.recovery_ticks {
            Err(Error::invalid("its recovery must be at least 1 tick away"))
        } else {
            Ok(())
        }
    }

    pub(super) fn add(&mut self, amount: i64) {
        self.current = amount.saturating_add(self.current.into()).clamp(0, self.max.into()) as u32;
    }

    /// Counts one tick towards the next recovery.
    pub(super) fn recover(&mut self) {
        if self.recovery == 0 || self.current == self.max {
            self.waited = 0;
        } else if self.waited + 1 < self.recovery_ticks {
            self.waited += 1;
        } else {
            self.waited = 0;
            self.add(self.recovery.into());
        }
    }

    /// Whether the pool is at most `percent` full. A vital that the character lacks never is.
    pub(super) fn is_at_most_percent(&self, percent: u32) -> bool {
        self.max > 0 && u64::from(self.current) * 100 <= u64::from(self.max) * u64::from(percent)
    }
}
