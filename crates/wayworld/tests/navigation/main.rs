//! Holds the baker, the pack and every query against a slow oracle that shares no code with them.
//!
//! `WAYWORLD_SEEDS=20` runs twenty times as many random worlds, and `WAYWORLD_SEED=7` only that one.

mod harness;
mod oracle;

mod baking;
mod bodies;
mod changes;
mod crowds;
mod forgeries;
mod landmark_blocks;
mod moves;
mod obstacles;
mod on_demand;
mod packs;
mod paths;
mod questions;
mod route_bound;
mod routes;
mod scenarios;
mod sliced_loads;
mod steering;
mod streaming;
mod threads;
mod trips;
