//! Trips across land that is not loaded: the top level of the hierarchy.
//!
//! Each region has an *outline*: its *ports*, which are the nodes where it can be entered or left
//! and those at doors, and a sparse graph of costs between them. A [`Trip`] is planned on outlines,
//! and then refined a leg at a time as the regions on its way load.

mod candidates;
mod outline;
mod planner;
mod ports;
mod progress;

pub(crate) use candidates::{ClosestNodes, NearestGroups, PlannedGoal, Stage};
pub(crate) use outline::{Outline, Port, Way};
pub(crate) use planner::{Planner, Step};
pub use progress::Trip;
