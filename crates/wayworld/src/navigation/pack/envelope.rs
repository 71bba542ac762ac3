//! The header of every binary file: 8 bytes of kind (`WAYW-NAV`, `WAYW-OUT` or `WAYW-VOX`), a
//! 32-bit version, and a 64-bit checksum of the rest. Both numbers are little-endian.

use super::bytes::ByteReader;
use crate::base::space::hash::checksum;
use crate::{Error, ErrorKind, Result};

const VERSION: u32 = 2;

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
        let sum = checksum(payload).to_le_bytes();
        [self.magic(), &VERSION.to_le_bytes()[..], &sum, payload].concat()
    }

    /// The version of a file that [`open`](Self::open) has accepted.
    pub(super) fn version(bytes: &[u8]) -> u8 {
        bytes[8]
    }

    /// Checks a file's header, and gives its payload.
    pub(super) fn open(self, bytes: &[u8]) -> Result<ByteReader<'_>> {
        let parts = bytes.strip_prefix(self.magic()).and_then(<[u8]>::split_first_chunk::<12>);
        let Some((&[v0, v1, v2, v3, ref stored_sum @ ..], payload)) = parts else {
            return Err(Error::damaged(format!("it is not a .{} file", self.extension())));
        };
        check_version(u32::from_le_bytes([v0, v1, v2, v3]).into(), VERSION)?;
        if *stored_sum != checksum(payload).to_le_bytes() {
            return Err(Error::damaged("it is damaged or cut short: its checksum does not match"));
        }
        Ok(ByteReader(payload))
    }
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
