//! Slots and commands between a simulation and its UI.
//!
//! [`Provider`]s make a [`Schema`]. The simulation writes its slots to a [`Bridge`] and publishes
//! them once a tick. Each [`Reader`] sees whole ticks at its own rate, and makes the deltas that
//! keep a [`Replica`] up to date elsewhere. [`Command`]s go the other way, through a
//! [`CommandQueue`].

mod command;
mod delta;
mod figures;
mod frame;
mod provider;
mod publisher;
mod queue;
mod reader;
mod replica;
mod schema;
mod table;
mod triple;
mod value;

pub use command::{Command, Source, Stamped};
pub use figures::{WorldFigures, WorldSlots};
pub use provider::{BLOCK_SLOTS, FIRST_GAME_SLOT, MAX_SLOT_ID, Provider};
pub use publisher::Bridge;
pub use queue::{CommandQueue, CommandSender};
pub use reader::{Reader, Subscription};
pub use replica::Replica;
pub use schema::{Schema, Slot, SlotInfo};
pub use value::{SlotType, SlotValue, Text, Value};
