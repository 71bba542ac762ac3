//! What an attack does and costs.

use serde::{Deserialize, Serialize};

use crate::base::setters::setters;
use crate::{Error, Result};

/// A character's attack. The default does 10 damage every 20 ticks, and costs nothing.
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
    setters! {
        /// Sets the health that the target loses.
        with_damage(damage: u32);
        /// Sets the ticks from one attack to the next: at least 1.
        with_cooldown_ticks(cooldown_ticks: u32);
        /// Sets the stamina that each attack costs.
        with_stamina_cost(stamina_cost: u32);
        /// Sets the mana that each attack costs.
        with_mana_cost(mana_cost: u32);
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.cooldown_ticks {
            0 => Err(Error::invalid("an attack's cooldown must be at least 1 tick")),
            _ => Ok(()),
        }
    }
}
