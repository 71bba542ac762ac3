//! Finds paths for the agents that have asked for one.

mod bypass;
mod following;
mod planner;
mod rechecks;
mod trips;
mod worker;

pub(crate) use following::track_targets;
pub(crate) use planner::{Planner, PlannerState};
pub(crate) use trips::Leg;
