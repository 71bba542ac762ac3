//! Wayworld's C interface. `include/wayworld.h` is generated from it, and the C# and JavaScript
//! packages from that, so the comments on exports are written for all three.
//!
//! # Safety
//! Every export has the contract at the top of the header: a pointer is null, or aligned and valid
//! for what its type and count say, and outputs overlap no input. An export's only unsafe act is
//! to hand its own pointers to the `memory` module.

#![allow(unsafe_code, unsafe_op_in_unsafe_fn, unreachable_pub, clippy::missing_safety_doc)]

mod agents;
mod boundary;
mod bridge;
mod characters;
mod collections;
mod events;
#[cfg(not(target_family = "wasm"))]
mod jobs;
mod land;
mod net;
mod props;
mod routes;
mod setup;
mod sight;
mod space;
#[cfg(test)]
mod tests;
mod world;
