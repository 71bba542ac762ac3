//! Loading and unloading: states, requests, tickets and events.
//!
//! Requests may be made at any time. Reading and decoding happen on loader threads, or wherever
//! the host answers a [`Ticket`]. What is in memory changes only in the commit step.

mod event;
#[cfg(test)]
mod fake;
mod loader;
mod pin;
mod residency;
mod settings;
mod ticket;

pub use event::{DeferReason, RegionState, StreamEvent};
pub(crate) use pin::Pin;
pub(crate) use residency::{Owner, Residency};
pub use settings::StreamSettings;
pub(crate) use ticket::Job;
pub use ticket::Ticket;

/// The wait after the given number of failures in a row: `first`, doubled each time up to `most`.
fn back_off(first: u32, most: u32, failures: u32) -> u32 {
    first.saturating_mul(2u32.saturating_pow(failures.saturating_sub(1))).min(most)
}
