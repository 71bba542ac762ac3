//! Trips across land that is not loaded.
//!
//! Each region has an *outline*: the places where it can be entered and left, its doors and links,
//! and a sparse graph of costs between them. A [`Trip`] is planned on outlines, and then refined a
//! leg at a time as the regions on its way arrive.

mod outline;
mod planner;
mod ports;
mod progress;

pub(crate) use outline::{Outline, Port, Way};
pub(crate) use planner::{Planner, Step};
pub use progress::Trip;
