//! The limits and errors that all formats share.
// Each format uses a part of this, and any of them may be turned off.
#![cfg_attr(not(feature = "default"), allow(dead_code))]

use std::fs::File;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use wayworld::{Error, ErrorKind, Result};

const MAX_FILE_BYTES: u64 = 1 << 30;

pub(crate) fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, message)
}

pub(crate) fn limit(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Limit, message)
}

pub(crate) fn damaged(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::Damaged, message)
}

/// Runs another project's code on a user's data, and makes an error of any panic in it.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| damaged("its data could not be decoded"))
}

/// The file that another names. It must be a plain one, since a device or a pipe may never end.
pub(crate) fn beside(file: &Path, name: &str) -> Result<PathBuf> {
    if name.contains("://") {
        return Err(invalid(format!("`{name:.80}` is a URL; only local files are read")));
    }
    let path = file.parent().unwrap_or(file).join(name.replace('\\', "/"));
    match path.is_file() {
        true => Ok(path),
        false => {
            Err(Error::new(ErrorKind::Missing, format!("there is no file {}", path.display())))
        }
    }
}

/// Reads a decompressor to its end, unless that is more than `max_bytes` away.
pub(crate) fn unpack(packed: impl Read, max_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = guarded(|| packed.take(max_bytes as u64 + 1).read_to_end(&mut bytes))?;
    read.map_err(|error| damaged(format!("its compressed data is damaged: {error}")))?;
    if bytes.len() > max_bytes {
        return Err(limit(format!("it unpacks to more than {max_bytes} bytes")));
    }
    Ok(bytes)
}

/// Hands a file's bytes to `parse`, and puts the file's name in front of any error.
pub(crate) fn parse_file<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    read(path).and_then(|bytes| parse(&bytes)).map_err(|error| error.within(path.display()))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let too_large = || limit(format!("the file is over the limit of {MAX_FILE_BYTES} bytes"));
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > MAX_FILE_BYTES {
        return Err(too_large());
    }
    // A pipe has no length, so the limit applies to what is read as well.
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES { Err(too_large()) } else { Ok(bytes) }
}

/// Refuses a map or picture that is empty or too large.
pub(crate) fn check_size(width: u64, height: u64) -> Result<()> {
    const MAX_SIDE: u64 = 65_536;
    /// Terrain tools make sides of a power of two plus one.
    const MAX_SQUARE: u64 = 16_385;
    if width == 0 || height == 0 {
        return Err(invalid("the level is empty"));
    }
    if width.max(height) > MAX_SIDE || width * height > MAX_SQUARE * MAX_SQUARE {
        return Err(limit(format!(
            "{width}×{height} is over the limit of {MAX_SIDE} a side and \
             {MAX_SQUARE}×{MAX_SQUARE} in all"
        )));
    }
    Ok(())
}
