//! What a UI asks of the simulation.

use serde::{Deserialize, Serialize};

use super::Value;
use crate::base::setters::{getters, setters};
use crate::{Error, Result};

/// The limit on floats in a payload. Past it, an `f64` can't tell eighths of a unit apart.
const MAX_MAGNITUDE: f64 = 1e15;

/// An action, who should take it, and a value to go with it.
///
/// In JSON: `{"action": 12003, "subject": 1048576, "payload": {"vector": [4, 0, 9]}}`, of which
/// only `action` is needed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Command {
    action: u32,
    subject: Option<u64>,
    payload: Option<Value>,
}

impl Command {
    /// The action with this id, with no subject or payload.
    pub fn new(action: u32) -> Self {
        Self { action, subject: None, payload: None }
    }

    setters! {
        /// Sets who should act, such as a character's id.
        with_subject(subject: impl Into<u64>) => subject = Some(subject.into());
        /// Sets the payload, such as a position. Floats in it must be within 10¹⁵ of 0.
        with_payload(payload: impl Into<Value>) => payload = Some(payload.into());
    }

    getters! {
        /// The action's id.
        action() -> u32;
        /// Who should act.
        subject() -> Option<u64>;
        /// The value that goes with the action.
        payload() -> Option<Value>;
    }

    pub(crate) fn check(&self) -> Result<()> {
        let mut floats = self.payload.iter().flat_map(Value::floats);
        match floats.find(|number| number.is_nan() || number.abs() > MAX_MAGNITUDE) {
            Some(number) => Err(Error::invalid(format!(
                "action {}: its payload holds {number:e}, which is not within {MAX_MAGNITUDE:e} of 0",
                self.action
            ))),
            None => Ok(()),
        }
    }
}

/// Where a command comes from. Within a tick, sources are drained in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Source {
    /// The local player.
    Ui = 0,
    /// The game's own code.
    Script = 1,
    /// Another machine.
    Network = 2,
}

impl Source {
    pub(super) const ALL: [Self; 3] = [Self::Ui, Self::Script, Self::Network];
}

/// A command that has been drained from its queue, and stamped with a tick and a sequence number.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamped {
    pub(super) tick: u64,
    pub(super) sequence: u64,
    pub(super) source: Source,
    pub(super) command: Command,
}

impl Stamped {
    getters! {
        /// The tick at which it was drained.
        tick() -> u64;
        /// How many commands were drained before it, in all ticks.
        sequence() -> u64;
        /// Where it came from.
        source() -> Source;
    }

    /// What it asks for.
    pub fn command(&self) -> &Command {
        &self.command
    }
}
