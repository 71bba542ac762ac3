//! Changes to the land. Each is in force by the end of the next tick.

mod doors;
mod edits;
mod links;
