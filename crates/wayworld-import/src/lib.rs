//! Reads level files into Wayworld [terrain](wayworld::terrain).
//!
//! [`open()`] reads any level file. Each format also has a module, behind a cargo feature, that
//! reads it from memory.
//!
//! ```no_run
//! use wayworld_import::{ImportOptions, open};
//!
//! let level = open("valley.png", &ImportOptions::default().with_vertical_scale(80.0))?;
//! println!("{:?}", level.extent());
//! # Ok::<(), wayworld::Error>(())
//! ```

#[cfg(feature = "anvil")]
pub mod anvil;
#[cfg(feature = "collections")]
pub mod collections;
mod format;
#[cfg(feature = "heightmap")]
pub mod heightmap;
mod input;
#[cfg(feature = "ldtk")]
pub mod ldtk;
#[cfg(feature = "mesh")]
pub mod mesh;
#[cfg(feature = "moving-ai")]
pub mod moving_ai;
mod open;
mod options;
mod rules;
pub mod text;
#[cfg(feature = "text-map")]
pub mod text_map;
#[cfg(feature = "tiled")]
pub mod tiled;
#[cfg(feature = "vox")]
pub mod vox;

pub use format::is_level_folder;
pub use open::{open, parse};
pub use options::{ImportOptions, UpAxis};
pub use rules::MaterialRules;
