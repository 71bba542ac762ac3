//! What happened in a tick.

use serde::{Deserialize, Serialize};

use super::{CharacterId, Escalation};
use crate::interface::bridge::Stamped;

/// Something that a phase of the tick did, or that the game should do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CharacterEvent {
    /// An attack landed.
    #[non_exhaustive]
    Attacked {
        /// Who struck.
        attacker: CharacterId,
        /// Who was hit.
        target: CharacterId,
        /// The health that it lost.
        damage: u32,
    },
    /// An attack took the last of a character's health. It stays until it is despawned.
    #[non_exhaustive]
    Defeated {
        /// Who fell.
        character: CharacterId,
        /// Who struck.
        by: CharacterId,
    },
    /// A character accepted an order to move. The game does the moving.
    #[non_exhaustive]
    MoveOrdered {
        /// Who should move.
        character: CharacterId,
        /// Where to, in world units.
        to: [f64; 3],
    },
    /// A command set a character's automation.
    #[non_exhaustive]
    AutomationSet {
        /// Whose it is.
        character: CharacterId,
        /// Whether it is now on.
        enabled: bool,
    },
    /// A command paused or resumed all characters.
    #[non_exhaustive]
    PauseSet {
        /// Whether they are now paused.
        paused: bool,
    },
    /// A character's alerts or their severity changed, in either direction.
    #[non_exhaustive]
    Escalated {
        /// Whose they are.
        character: CharacterId,
        /// What they are now.
        escalation: Escalation,
    },
    /// A command was refused, and changed nothing.
    #[non_exhaustive]
    Refused {
        /// The command.
        command: Stamped,
        /// Why.
        reason: Refusal,
    },
    /// A command's action is none of [ours](super::action), so it is the game's to carry out.
    #[non_exhaustive]
    Unknown {
        /// The command.
        command: Stamped,
    },
}

/// Why a character won't carry out a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// Its cooldown is running.
    Cooldown,
    /// It has too little stamina.
    Stamina,
    /// It has too little mana.
    Mana,
    /// Its health is 0.
    Dead,
    /// The game has blocked it.
    Blocked,
    /// Characters are paused.
    Paused,
    /// Automation is on, and the soft override is off.
    Automated,
    /// A script controls it.
    Scripted,
    /// It has no living target other than itself.
    NoTarget,
    /// The subject doesn't exist, or none was named and no character is controlled.
    NoSubject,
    /// The payload is missing, of the wrong type or out of range.
    Payload,
}

impl Refusal {
    /// Its number in the `block_reason_code` slot, where 0 is none.
    pub(super) fn code(self) -> u32 {
        match self {
            Self::Cooldown => 1,
            Self::Stamina => 2,
            Self::Mana => 3,
            _ => 4,
        }
    }
}
