//! Bakes a whole level into a pack: at once, again after a change, or in shards.

mod jobs;
mod join;
mod run;

pub use join::join_shards;
pub use run::{Bake, BakeReport};
