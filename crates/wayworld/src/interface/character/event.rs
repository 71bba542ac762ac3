//! What characters did in a tick, and why they refused commands.

use super::{CharacterId, Escalation};
use crate::interface::bridge::Stamped;

/// Something that a phase of the tick did, or that the game should do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum CharacterEvent {
    /// An attack landed.
    #[non_exhaustive]
    Attacked {
        /// Who struck.
        attacker: CharacterId,
        /// Who was hit.
        target: CharacterId,
        /// The health that the target lost.
        damage: u32,
    },
    /// An attack took the last of a character's health. The body stays until despawned.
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
        /// The character.
        character: CharacterId,
        /// Whether automation is now on.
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
        /// The character.
        character: CharacterId,
        /// Its alerts from now on.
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
    /// A command's action is not [built in](super::action), so the game should carry it out.
    #[non_exhaustive]
    Unknown {
        /// The command.
        command: Stamped,
    },
}

/// Why a character won't carry out a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// It came from another machine, and only the local player and scripts may pause everyone.
    Remote,
}
