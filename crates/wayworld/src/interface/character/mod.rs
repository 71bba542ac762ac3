//! Vitals, escalation and actions.
//!
//! A tick of [`Characters`] is [`obey`](Characters::obey) for each command,
//! [`act`](Characters::act), [`escalate`](Characters::escalate), and then
//! [`CharacterSlots::write`] before the bridge publishes. The game changes characters between
//! ticks with [`apply`](Characters::apply).

pub mod action;
mod change;
mod combat;
mod escalation;
mod event;
mod hash;
mod id;
mod orders;
mod roster;
mod settings;
mod sheet;
mod slots;
mod vital;

pub use change::CharacterChange;
pub use combat::{Activity, Attack};
pub use escalation::{Alert, Escalation, Severity};
pub use event::{CharacterEvent, Refusal};
pub use id::{CharacterId, MAX_CHARACTERS};
pub use roster::Characters;
pub use settings::CharacterSettings;
pub use sheet::{Character, Controller};
pub use slots::CharacterSlots;
pub use vital::{Pool, Vital};
