//! What every other part builds on: errors, coordinates, handles and parallel loops.

pub(crate) mod arena;
pub(crate) mod backoff;
pub(crate) mod best_first;
pub(crate) mod disjoint_sets;
pub(crate) mod error;
pub(crate) mod id;
pub(crate) mod job;
pub(crate) mod link_id;
pub(crate) mod parallel;
pub(crate) mod queue;
pub(crate) mod setters;
pub mod space;
