//! Wayworld's C interface. `include/wayworld.h` is generated from it, and the C# and JavaScript
//! packages from that, so the comments on exports are written for all three.
//!
//! # Changing the interface
//! After a change here, run `hosts/generate`. `.ci/c`, `.ci/csharp` and `.ci/js` check each
//! language, and compare one run in it with the same run in Rust. `.ci/c` also fails when a Rust
//! event, or a name that the manual shows, has neither a binding in all three languages nor an
//! entry in `hosts/exceptions.toml`.
//!
//! Add values at the end of an enum, and fields at the end of a struct that has a size. A new field
//! must start at or past the old `sizeof`, never in its padding, which older programs leave unset.
//! Only a result may use its padding, for a field that only a new kind sets.
//!
//! # Cargo features
//! `formats`, on by default, gives `ww_level_open` every level format. Without it there are meshes,
//! and PNG and raw heightmaps. `viewer` adds `ww_world_attach_viewer`, and needs npm.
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
