//! The native half of the Godot addon: baking, the world's tick, and the loops that run for every
//! agent. The nodes that a game uses are GDScript, in `project/addons/wayworld`.
//!
//! The `godot` crate catches a panic at each entry point, and [`job::Job`] catches those of threads.

mod bake;
mod convert;
mod entry;
mod job;
mod scatter;
mod server;
mod space;
mod survey;
