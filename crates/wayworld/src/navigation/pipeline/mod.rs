//! Bakes a whole level into a pack: at once, again after a change, or in shards.
//!
//! A bake is split into jobs that each read one part of the level and write files named after
//! their contents. So jobs can run in any order and on any machine, and no file of the old pack
//! changes. Replacing the manifest then switches to the new pack in one step.

mod bake;
mod jobs;
mod lock;
mod names;
mod publish;
mod shards;

pub use bake::{Bake, BakeReport};
pub use shards::join_shards;
