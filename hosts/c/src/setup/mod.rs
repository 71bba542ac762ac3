//! What a world is made from.

mod body;
pub(crate) mod builder;
pub(crate) mod files;
pub(crate) mod level;
pub(crate) mod packs;
mod palette;
pub(crate) mod part;
mod recipe;
pub(crate) mod settings;
mod shapes;
