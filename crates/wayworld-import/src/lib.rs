//! Reads level files into Wayworld [terrain](wayworld::terrain).
//!
//! [`open()`] reads any level file. Each format also has a module, behind a cargo feature, that
//! reads it from memory and describes it in full.
//!
//! ```no_run
//! use wayworld_import::{ImportOptions, open};
//!
//! let level = open("valley.png", &ImportOptions::default().with_vertical_scale(80.0))?;
//! println!("{:?}", level.extent());
//! # Ok::<(), wayworld::Error>(())
//! ```
//!
//! # Files
//!
//! Extensions may be in any letter case. A file may have up to 1 GiB, and a text map or a picture
//! up to 65,536 columns a side and 16,385² in all. Files that a level names, such as buffers and
//! tilesets, must be local; textures are never opened.
//!
//! Text may be UTF-8 with or without a byte order mark, or UTF-16 with one, with LF, CRLF or CR
//! line ends. Blank lines and blanks around a line are ignored. Decimals have a point.
//!
//! # Memory
//!
//! | Level | Takes |
//! |---|---|
//! | Heightmap | Up to 4 bytes a pixel, and far less where it is flat. A PNG or a raw 16-bit file is read a row at a time, and the others whole, with 4 more bytes a pixel |
//! | Text or Moving AI map | 2 bytes a tile, and its file while that is read |
//! | Tiled map | 2 bytes a tile. While it is read, about 900 for each object and up to 64 for each tile of a JSON list |
//! | MagicaVoxel scene | From 100 bytes for a chunk of 16³ with one voxel, to 8 KiB for a thoroughly mixed one |
//! | Mesh | About 40 bytes for each triangle of each instance, and up to 100 if they share no corners |
//! | Minecraft regions | One chunk for each thread |
//!
//! If the system won't give the memory that reading or baking a level needs, with 96 MiB to spare,
//! the result is an [`ErrorKind::Limit`](wayworld::ErrorKind::Limit) that states the size. An
//! importer of your own can do the same with [`MemoryGuard`](wayworld::terrain::MemoryGuard).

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
