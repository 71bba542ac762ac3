//! The byte form that saves, recordings and network messages share: a header that names the kind
//! and version, then blocks of JSON that are compressed with LZ4 and checksummed.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::space::hash::checksum;
use crate::navigation::pack::{check_version, unpack};
use crate::{Error, Result};

/// The version that is written. Every earlier one is read too.
pub(super) const VERSION: u32 = 2;
/// Parsed JSON takes up to about this many times the bytes of its text.
const PARSED_SIZE_RATIO: usize = 3;

#[derive(Clone, Copy, Debug)]
pub(super) struct DocumentKind {
    pub name: &'static str,
    pub magic: &'static [u8; 8],
    /// The most bytes of JSON in a block, and the most bytes in a file.
    pub limit: usize,
}

impl DocumentKind {
    /// A document of one block.
    pub(super) fn write(self, contents: &impl Serialize) -> Result<Vec<u8>> {
        Ok([self.header(), self.write_block(contents)?].concat())
    }

    pub(super) fn header(self) -> Vec<u8> {
        [&self.magic[..], &VERSION.to_le_bytes()].concat()
    }

    /// The version of a document, and the bytes after its header.
    pub(super) fn read_header(self, bytes: &[u8]) -> Result<(u32, &[u8])> {
        let rest = bytes.strip_prefix(self.magic).and_then(<[u8]>::split_first_chunk);
        let foreign = || Error::damaged(format!("it is not a Wayworld {}", self.name));
        let (version, rest) = rest.ok_or_else(foreign)?;
        let version = u32::from_le_bytes(*version);
        check_version(version.into(), VERSION).map(|()| (version, rest))
    }

    pub(super) fn write_block(self, contents: &impl Serialize) -> Result<Vec<u8>> {
        let json =
            serde_json::to_vec(contents).map_err(|error| Error::invalid(error.to_string()))?;
        self.check_size(json.len())?;
        let body = [&(json.len() as u32).to_le_bytes()[..], &lz4_flex::compress(&json)].concat();
        Ok([&checksum(&body).to_le_bytes()[..], &body].concat())
    }

    /// The part of a block after its checksum, if that matches.
    pub(super) fn check_block(self, block: &[u8]) -> Result<&[u8]> {
        match block.split_first_chunk() {
            Some((sum, body)) if *sum == checksum(body).to_le_bytes() => Ok(body),
            _ => Err(self.damaged("it is cut short, or its checksum does not match")),
        }
    }

    pub(super) fn read_block<T: DeserializeOwned>(self, block: &[u8]) -> Result<T> {
        let body = self.check_block(block)?.split_first_chunk();
        let (size, packed) = body.ok_or_else(|| self.damaged("it is empty"))?;
        let size = u32::from_le_bytes(*size) as usize;
        self.check_size(size)?;
        let json = unpack(packed, size);
        let json = json.map_err(|error| error.within(format_args!("the {}", self.name)))?;
        // Parsing aborts the process if memory runs out, so a trial allocation comes first.
        self.reserve(size.saturating_mul(PARSED_SIZE_RATIO))?;
        // Other stored parts are parsed from `str`. Parsing bytes here would compile each parser
        // twice.
        let json = str::from_utf8(&json).map_err(|error| self.damaged(error))?;
        serde_json::from_str(json).map_err(|error| self.damaged(error))
    }

    pub(super) fn damaged(self, cause: impl std::fmt::Display) -> Error {
        Error::damaged(format!("the {} is damaged: {cause}", self.name))
    }

    pub(super) fn check_size(self, size: usize) -> Result<()> {
        let Self { name, limit, .. } = self;
        let refusal = || Error::limit(format!("a {name} holds at most {} MiB", limit >> 20));
        (size <= limit).then_some(()).ok_or_else(refusal)
    }

    /// An empty buffer with room for `size` bytes.
    pub(super) fn reserve(self, size: usize) -> Result<Vec<u8>> {
        let (mut buffer, needed) = (Vec::new(), size.div_ceil(1 << 20));
        let refusal = |_| Error::limit(format!("the {} needs {needed} MiB of memory", self.name));
        buffer.try_reserve_exact(size).map_err(refusal).map(|()| buffer)
    }

    #[cfg(feature = "folder")]
    pub(super) fn read_file<T>(
        self,
        path: &std::path::Path,
        parse: fn(&[u8]) -> Result<T>,
    ) -> Result<T> {
        use std::io::Read;
        let read = || {
            let file = std::fs::File::open(path)?;
            let length = file.metadata()?.len().try_into().unwrap_or(usize::MAX);
            self.check_size(length)?;
            let mut bytes = self.reserve(length)?;
            file.take(self.limit as u64).read_to_end(&mut bytes)?;
            parse(&bytes)
        };
        read().map_err(|error| error.within(path.display()))
    }
}

/// Replaces a file atomically, so that it holds either the old contents or the new.
#[cfg(feature = "folder")]
pub(super) fn write_file(path: &std::path::Path, bytes: &[u8]) -> Result<()> {
    crate::level::store::replace_file(path, bytes).map_err(|error| error.within(path.display()))
}
