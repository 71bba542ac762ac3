//! The files of a baked world. `docs/pack.md` describes them byte by byte.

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
