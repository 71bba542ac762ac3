//! Collections of assets, picks from them, and the layers that scatter those.

mod collection;
mod entry;
mod layers;
pub(crate) mod packing;
mod picked;
mod picker;
mod picking;
pub(crate) mod recipe;
mod rules;
pub(crate) mod values;
