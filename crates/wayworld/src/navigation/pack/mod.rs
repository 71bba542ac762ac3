//! Reads a baked world, or *pack*: a flat folder that any static host can serve.
//!
//! | File | Holds |
//! |---|---|
//! | `manifest.json` | The settings, the palette, the level's doors and links, and each other file's name, size and checksum |
//! | `rX_Y_Z.HASH.wnav` | A region's nodes and exits |
//! | `rX_Y_Z.HASH.wout` | A region's outlines, on which trips are planned. It is a cache, which a later release may ignore |
//! | `rX_Z.HASH.wvox` | The geometry of 512×512 voxel columns |
//!
//! `HASH` is the file's checksum, a 64-bit XXH3 with seed 0. A region is 32×4×32 chunks, and only
//! regions with a node exist. Search tables are not stored. Each file's layout is described at the
//! top of its decoder's source file.
//!
//! A file may be up to 1 GiB. A damaged one is [`Damaged`](crate::ErrorKind::Damaged), one of a
//! later format [`Newer`](crate::ErrorKind::Newer), and one that doesn't fit in memory
//! [`Limit`](crate::ErrorKind::Limit).
//!
//! A pack of version 1, from release 0.1, has no data on where in a cell a body fits. If it has a
//! body whose radius matters, or hexagons over voxels, its regions are baked again from its voxels
//! as they load. Its outlines are ignored, so trips load regions instead.

mod bytes;
mod envelope;
mod islands;
mod manifest;
mod narrow_gaps;
mod nav_file;
mod outline_file;
mod reader;
mod terrain_file;
#[cfg(test)]
mod tests;

pub(crate) use bytes::unpack;
pub(crate) use envelope::{FileKind, check_version};
pub use islands::Island;
pub(crate) use manifest::{ColumnEntry, Digest, FileRef, MANIFEST, Manifest, PackHeader};
pub(crate) use manifest::{RegionEntry, TileEntry, read_document, write_document};
pub use narrow_gaps::NarrowGap;
pub(crate) use nav_file::encode_region;
pub(crate) use outline_file::encode_outlines;
pub use reader::Pack;
pub(crate) use terrain_file::{TILE_SIDE, encode_patch, encode_tile};
