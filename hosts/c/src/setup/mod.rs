//! What a world is made from.

mod builder;
pub(crate) mod files;
mod level;
mod packs;
mod palette;
mod recipe;
pub(crate) mod settings;
