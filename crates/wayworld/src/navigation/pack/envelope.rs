//! The start of every binary file: its kind, its version and a checksum of the rest.

use super::bytes::ByteReader;
use crate::base::space::hash::checksum;
use crate::{Error, ErrorKind, Result};

const VERSION: u32 = 1;
const HEADER_BYTES: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    /// A region's nodes and exits.
    Nav,
    /// The voxels of a terrain tile.
    Terrain,
    /// A region's coarse graph, on which trips are planned.
    Outline,
}

impl FileKind {
    pub(super) const ALL: [Self; 3] = [Self::Nav, Self::Terrain, Self::Outline];

    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::Nav => "wnav",
            Self::Terrain => "wvox",
            Self::Outline => "wout",
        }
    }

    fn magic(self) -> &'static [u8; 8] {
        match self {
            Self::Nav => b"WAYW-NAV",
            Self::Terrain => b"WAYW-VOX",
            Self::Outline => b"WAYW-OUT",
        }
    }

    /// The whole file for a payload.
    pub(super) fn with_header(self, payload: &[u8]) -> Vec<u8> {
        seal(self.magic(), payload)
    }

    /// Checks a file's header, and gives its payload.
    pub(super) fn open(self, bytes: &[u8]) -> Result<ByteReader<'_>> {
        unseal(self.magic(), format_args!(".{} file", self.extension()), bytes).map(ByteReader)
    }
}

pub(crate) fn seal(magic: &[u8; 8], payload: &[u8]) -> Vec<u8> {
    [magic, &VERSION.to_le_bytes()[..], &checksum(payload).to_le_bytes(), payload].concat()
}

/// The payload of a file that should be a `what`.
pub(crate) fn unseal<'a>(
    magic: &[u8; 8],
    what: impl std::fmt::Display,
    bytes: &'a [u8],
) -> Result<&'a [u8]> {
    let Some((header, payload)) =
        bytes.split_first_chunk::<HEADER_BYTES>().filter(|_| bytes.starts_with(magic))
    else {
        return Err(Error::damaged(format!("it is not a {what}")));
    };
    check_version(
        u32::from_le_bytes([header[8], header[9], header[10], header[11]]).into(),
        VERSION,
    )?;
    if header[12..] != checksum(payload).to_le_bytes() {
        return Err(Error::damaged("it is damaged or cut short: its checksum does not match"));
    }
    Ok(payload)
}

pub(crate) fn check_version(found: u64, newest: u32) -> Result<()> {
    if found > newest.into() {
        let message = format!(
            "it has format version {found}, and this Wayworld reads up to {newest}; upgrade Wayworld"
        );
        return Err(Error::new(ErrorKind::Newer, message));
    }
    if found == 0 { Err(Error::damaged("it has format version 0")) } else { Ok(()) }
}
