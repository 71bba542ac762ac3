//! Loads and unloads regions.
//!
//! Requests may be made at any time, by the game or by an [`Interest`] that follows players,
//! cameras and agents. Duplicates are merged, the later of two opposite requests wins, and loads
//! start in the order requested.
//!
//! Reading and decoding happen on loader threads, in slices under a [load
//! budget](StreamSettings::with_load_budget), or wherever the game answers a [`Ticket`]. What is in
//! memory changes only in a commit. That installs the regions that have arrived, then unloads, then
//! starts new loads, and reports each as a [`StreamEvent`].
//!
//! A failed load is retried after a back-off. After the last attempt the region is not loaded, and
//! a new request starts afresh.

mod event;
#[cfg(test)]
mod fake;
mod interest;
mod loader;
mod pin;
mod residency;
mod settings;
mod ticket;

pub use event::{DeferReason, RegionState, StreamEvent};
pub use interest::{Interest, InterestEvent, InterestSettings, ObserverId, ObserverKind, Regions};
pub(crate) use pin::Pin;
pub(crate) use residency::{Owner, Residency};
pub use settings::StreamSettings;
pub use ticket::Ticket;
pub(crate) use ticket::{Fetched, LoadJob};
