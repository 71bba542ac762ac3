//! Slots for a UI to read, and commands for it to send.

pub(crate) mod commands;
mod reader;
mod subscription;
pub(crate) mod value;
