//! Carries values from a simulation to its UI, and commands back.
//!
//! A *slot* is one named, typed value. [`Provider`]s declare slots, and together make a [`Schema`].
//! The simulation writes slots to a [`Bridge`] and publishes them once a tick. Each [`Reader`] sees
//! whole ticks at its own rate, and can write the deltas that keep a [`Replica`] on another machine
//! up to date. [`Command`]s go the other way, through a [`CommandQueue`].

mod command;
mod delta;
mod figures;
mod frame;
mod publisher;
mod queue;
mod reader;
mod replica;
mod schema;
mod table;
mod triple_buffer;
mod value;

pub use command::{Command, Source, Stamped};
pub use figures::{WorldFigures, WorldSlots};
pub use publisher::Bridge;
pub use queue::{CommandQueue, CommandSender};
pub use reader::{Reader, Subscription};
pub use replica::Replica;
pub use schema::{BLOCK_SLOTS, FIRST_GAME_SLOT, Provider, Schema, Slot, SlotInfo};
pub use value::{SlotType, SlotValue, Text, Value};
