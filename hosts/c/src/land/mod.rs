//! Changes to the land. Each is in force by the end of the next tick.

pub(crate) mod doors;
mod edits;
pub(crate) mod links;
pub(crate) mod obstacles;
mod parts;
