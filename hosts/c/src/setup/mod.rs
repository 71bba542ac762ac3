//! What a world is made from.

mod builder;
pub(crate) mod files;
mod level;
mod palette;
mod recipe;
pub(crate) mod settings;
