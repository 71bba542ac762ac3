//! What a world is made from.

#[cfg(not(target_family = "wasm"))]
pub(crate) mod baking;
mod body;
pub(crate) mod builder;
pub(crate) mod custom;
mod declared;
pub(crate) mod files;
mod import;
pub(crate) mod level;
mod level_info;
pub(crate) mod packs;
pub(crate) mod palette;
pub(crate) mod part;
pub(crate) mod settings;
mod shapes;
