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

use std::collections::VecDeque;

pub use event::{DeferReason, RegionState, StreamEvent};
pub use interest::{Interest, InterestEvent, InterestSettings, InterestStats};
pub use interest::{Observer, ObserverKind, Regions};
pub(crate) use pin::Pin;
pub(crate) use residency::{Owner, Residency};
pub use settings::StreamSettings;
pub(crate) use ticket::Job;
pub use ticket::Ticket;

/// The wait after the given number of failures in a row: `first`, doubled each time up to `most`.
fn back_off(first: u32, most: u32, failures: u32) -> u32 {
    first.saturating_mul(2u32.saturating_pow(failures.saturating_sub(1))).min(most)
}

/// Appends an item, and drops the oldest if the queue is full.
fn push_bounded<T>(queue: &mut VecDeque<T>, limit: usize, item: T) {
    if queue.len() == limit {
        queue.pop_front();
    }
    queue.push_back(item);
}
