//! Loading and unloading: states, tickets, events and interest.
//!
//! Requests may be made at any time. Reading and decoding happen on loader threads, or wherever
//! the host answers a [`Ticket`]. What is in memory changes only in the commit step.
//! An [`Interest`] can make the requests, from where players, cameras and agents are.

mod event;
#[cfg(test)]
mod fake;
mod interest;
mod loader;
mod pin;
mod residency;
mod settings;
mod ticket;

pub(crate) use ObserverId as Observer;
pub use event::{DeferReason, RegionState, StreamEvent};
pub use interest::{Interest, InterestEvent, InterestSettings, ObserverId, ObserverKind, Regions};
pub(crate) use pin::Pin;
pub(crate) use residency::{Owner, Residency};
pub use settings::StreamSettings;
pub use ticket::Ticket;
pub(crate) use ticket::{Fetched, LoadJob};
