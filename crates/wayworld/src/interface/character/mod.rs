//! Characters' vitals, attacks and alerts, and the commands that a UI sends them.
//!
//! Each tick, call [`Characters::obey`] for each command, [`Characters::act`],
//! [`Characters::escalate`], and then [`CharacterSlots::write`] before the bridge publishes.
//! Between ticks, the game changes characters with [`Characters::apply`].

pub mod action;
mod alert;
mod attack;
mod change;
mod characters;
mod event;
mod id;
mod settings;
mod sheet;
mod slots;
mod stored;
mod vital;

pub use alert::{Alert, Escalation, Severity};
pub use attack::Attack;
pub use change::CharacterChange;
pub use characters::Characters;
pub use event::{CharacterEvent, Refusal};
pub use id::CharacterId;
pub use settings::CharacterSettings;
pub use sheet::Character;
pub use slots::CharacterSlots;
pub use vital::{Pool, Vital};
