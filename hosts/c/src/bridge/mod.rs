//! Slots for a UI to read, and commands for it to send.

pub(crate) mod commands;
mod reader;
pub(crate) mod value;
