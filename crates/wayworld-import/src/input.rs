//! The limits and errors that all formats share.
// Each format uses a part of this, and any of them may be turned off.
#![cfg_attr(not(feature = "default"), allow(dead_code))]

use std::fs::File;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use wayworld::{Error, ErrorKind, Result};

pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;
const MAX_SIDE: u64 = 65_536;
/// Terrain tools make sides of a power of two plus one.
const MAX_SQUARE: u64 = 16_385;
pub(crate) const MAX_RAW_BYTES: u64 = 2 * MAX_SQUARE * MAX_SQUARE;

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
    read.map_err(|error| match error.kind() {
        std::io::ErrorKind::OutOfMemory => limit("it does not fit in memory"),
        _ => damaged(format!("its compressed data is damaged: {error}")),
    })?;
    if bytes.len() > max_bytes {
        return Err(limit(format!("it unpacks to more than {max_bytes} bytes")));
    }
    Ok(bytes)
}

/// Hands a file's bytes to `parse`, and puts the file's name in front of any error.
pub(crate) fn parse_file<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    parse(&read_file(path, MAX_FILE_BYTES)?).map_err(|error| error.within(path.display()))
}

/// The bytes of a file that has `max_bytes` at most. An error names it.
pub(crate) fn read_file(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    read(path, max_bytes).map_err(|error| error.within(path.display()))
}

/// An empty list with room for `count` items, or an error if the system won't give that much.
pub(crate) fn room_for<T>(count: usize) -> Result<Vec<T>> {
    let mut list = Vec::new();
    list.try_reserve_exact(count).map_err(|_| limit("it does not fit in memory"))?;
    Ok(list)
}

fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let too_large = || limit(format!("the file is over the limit of {max_bytes} bytes"));
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > max_bytes {
        return Err(too_large());
    }
    // A pipe has no length, so the limit applies to what is read as well.
    let mut bytes = room_for(length as usize)?;
    file.take(max_bytes + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes { Err(too_large()) } else { Ok(bytes) }
}

/// Refuses a map or picture that is empty or too large.
pub(crate) fn check_size(width: u64, height: u64) -> Result<()> {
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
