//! The limits and errors that all formats share.
// Each format uses a part of this, and any of them may be turned off.
#![cfg_attr(not(feature = "default"), allow(dead_code))]

use std::fs::File;
use std::io::Read;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use wayworld::terrain::MemoryGuard;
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

/// Runs third-party code on a user's data, and turns any panic into an error.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|_| damaged("its data could not be decoded"))
}

/// Resolves `name` relative to the folder of `file`. It must be a regular file, since a device or a
/// pipe may never end.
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

/// Reads a decompressor to its end. More than `max_bytes` of output is an error.
pub(crate) fn unpack(packed: impl Read, max_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut memory = MemoryGuard::default();
    unpack_in_pieces(packed, max_bytes, |piece| {
        memory.reserve(&mut bytes, piece.len()).map(|()| bytes.extend_from_slice(piece))
    })?;
    Ok(bytes)
}

/// As [`unpack`], but hands over the bytes as they come. Every piece but the last has 64 KiB.
pub(crate) fn unpack_in_pieces(
    mut packed: impl Read,
    max_bytes: usize,
    mut take: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    const PIECE_BYTES: usize = 1 << 16;
    let (mut piece, mut total) = (Vec::with_capacity(PIECE_BYTES.min(max_bytes)), 0);
    loop {
        piece.clear();
        let read = guarded(|| packed.by_ref().take(PIECE_BYTES as u64).read_to_end(&mut piece))?;
        total +=
            read.map_err(|error| damaged(format!("its compressed data is damaged: {error}")))?;
        if total > max_bytes {
            return Err(limit(format!("it unpacks to more than {max_bytes} bytes")));
        }
        take(&piece)?;
        if piece.len() < PIECE_BYTES {
            return Ok(());
        }
    }
}

/// Hands a file's bytes to `parse`, and puts the file's name in front of any error.
pub(crate) fn parse_file<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
    parse(&read_file(path, MAX_FILE_BYTES)?).map_err(|error| error.within(path.display()))
}

/// Reads a file of at most `max_bytes`. An error names the file.
pub(crate) fn read_file(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    read(path, max_bytes).map_err(|error| error.within(path.display()))
}

/// An empty list with room for `count` items, or an error if the system won't give that much.
pub(crate) fn room_for<T>(count: usize) -> Result<Vec<T>> {
    let mut list = Vec::new();
    MemoryGuard::default().reserve(&mut list, count)?;
    Ok(list)
}

/// Refuses work that needs more memory than the system will give. Call it before code that would
/// abort instead, such as another crate's parser.
pub(crate) fn check_memory(bytes: usize) -> Result<()> {
    MemoryGuard::default().claim(bytes)
}

pub(crate) fn check_file_length(length: u64, max_bytes: u64) -> Result<()> {
    if length > max_bytes {
        return Err(limit(format!("the file is over the limit of {max_bytes} bytes")));
    }
    Ok(())
}

fn read(path: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    check_file_length(length, max_bytes)?;
    // A pipe has no length, so the limit applies to what is read as well.
    let mut bytes = room_for(length as usize)?;
    file.take(max_bytes + 1).read_to_end(&mut bytes)?;
    check_file_length(bytes.len() as u64, max_bytes).map(|()| bytes)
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
