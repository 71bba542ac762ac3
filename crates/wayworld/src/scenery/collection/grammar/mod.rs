//! A small grammar that fills a length with modules, for fences and walls.

mod export;
mod fill;
mod module;
mod parse;
mod rule;

pub use export::ModuleInfo;
pub(super) use export::export_modules;
pub use module::{Module, ModuleSize};
pub use rule::{Piece, Rule};
