//! The one form of saves, recordings and messages: a header, then JSON compressed with LZ4.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::navigation::pack::{seal, unpack, unseal};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub(in crate::world) struct Kind {
    pub name: &'static str,
    pub magic: &'static [u8; 8],
    /// The most bytes of JSON.
    pub limit: usize,
}

impl Kind {
    pub(in crate::world) fn write(self, contents: &impl Serialize) -> Result<Vec<u8>> {
        let json =
            serde_json::to_vec(contents).map_err(|error| Error::invalid(error.to_string()))?;
        self.check_size(json.len())?;
        let body = [&(json.len() as u32).to_le_bytes()[..], &lz4_flex::compress(&json)].concat();
        Ok(seal(self.magic, &body))
    }

    pub(in crate::world) fn read<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T> {
        let body = unseal(self.magic, format_args!("Wayworld {}", self.name), bytes)?;
        let damaged = |cause: &dyn std::fmt::Display| {
            Error::damaged(format!("the {} is damaged: {cause}", self.name))
        };
        let (size, packed) = body.split_first_chunk().ok_or_else(|| damaged(&"it is empty"))?;
        let size = u32::from_le_bytes(*size) as usize;
        self.check_size(size)?;
        let json = unpack(packed, size);
        let json = json.map_err(|error| error.within(format_args!("the {}", self.name)))?;
        serde_json::from_slice(&json).map_err(|error| damaged(&error))
    }

    fn check_size(self, size: usize) -> Result<()> {
        if size > self.limit {
            return Err(Error::limit(format!(
                "a {} holds at most {} MiB",
                self.name,
                self.limit >> 20
            )));
        }
        Ok(())
    }
}

/// Writes a file so that it holds the old contents or the new, whatever happens.
#[cfg(feature = "folder")]
pub(super) fn write_file(path: &std::path::Path, bytes: &[u8]) -> Result<()> {
    crate::level::store::replace_file(path, bytes).map_err(|error| error.within(path.display()))
}

#[cfg(feature = "folder")]
pub(super) fn read_file<T>(
    path: &std::path::Path,
    kind: Kind,
    parse: fn(&[u8]) -> Result<T>,
) -> Result<T> {
    use std::io::Read;
    let read = || {
        let (file, mut bytes) = (std::fs::File::open(path)?, Vec::new());
        let length = file.metadata()?.len().try_into().unwrap_or(usize::MAX);
        kind.check_size(length)?;
        bytes.try_reserve_exact(length).map_err(|_| Error::limit("it does not fit in memory"))?;
        file.take(kind.limit as u64).read_to_end(&mut bytes)?;
        parse(&bytes)
    };
    read().map_err(|error| error.within(path.display()))
}
