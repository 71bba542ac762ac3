//! Working data that stays in memory while it is small, and moves to a temporary file when it
//! grows. That file has no name, so nothing is left behind even if the command is killed.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::SpooledTempFile;
use wayworld::store::{Store, WritableStore};
use wayworld::{Error, ErrorKind, Result};

const MAX_BYTES_IN_MEMORY: usize = 32 << 20;

pub(crate) fn scratch_file() -> SpooledTempFile {
    SpooledTempFile::new(MAX_BYTES_IN_MEMORY)
}

pub(crate) fn scratch_error(error: io::Error) -> Error {
    Error::from(error)
        .within(format_args!("a temporary file in {}", std::env::temp_dir().display()))
}

/// Holds the pack of a level that is baked for one command.
pub(crate) struct ScratchStore(Mutex<Archive>);

struct Archive {
    /// The contents of all files, one after another.
    data: SpooledTempFile,
    index: BTreeMap<String, Slice>,
}

#[derive(Clone, Copy)]
struct Slice {
    start: u64,
    length: usize,
}

impl ScratchStore {
    pub(crate) fn new() -> Self {
        Self(Mutex::new(Archive { data: scratch_file(), index: BTreeMap::new() }))
    }

    fn archive(&self) -> MutexGuard<'_, Archive> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Store for ScratchStore {
    fn read(&self, name: &str, max_len: u64) -> Result<Vec<u8>> {
        let Archive { data, index } = &mut *self.archive();
        let refuse = |kind, cause| Error::new(kind, cause).within(self.describe(name));
        let slice = index.get(name).ok_or_else(|| refuse(ErrorKind::Missing, "no such file"))?;
        if slice.length as u64 > max_len {
            return Err(refuse(ErrorKind::Limit, "the file is too long"));
        }
        let mut bytes = vec![0; slice.length];
        let read =
            data.seek(SeekFrom::Start(slice.start)).and_then(|_| data.read_exact(&mut bytes));
        read.map(|()| bytes).map_err(scratch_error)
    }

    fn describe(&self, name: &str) -> String {
        format!("<temporary>/{name}")
    }
}

impl WritableStore for ScratchStore {
    fn write(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let Archive { data, index } = &mut *self.archive();
        let start = data.seek(SeekFrom::End(0)).map_err(scratch_error)?;
        data.write_all(bytes).map_err(scratch_error)?;
        index.insert(name.into(), Slice { start, length: bytes.len() });
        Ok(())
    }

    fn remove(&self, name: &str) -> Result<()> {
        self.archive().index.remove(name);
        Ok(())
    }

    fn list(&self) -> Result<Vec<String>> {
        Ok(self.archive().index.keys().cloned().collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_read_back_after_the_store_has_left_memory() {
        let (store, length) = (ScratchStore::new(), MAX_BYTES_IN_MEMORY / 2 - 1);
        for byte in 0..3 {
            store.write(&byte.to_string(), &vec![byte; length]).unwrap();
            assert_eq!(store.archive().data.is_rolled(), byte == 2);
            assert!(store.read("0", u64::MAX).unwrap() == vec![0; length]);
        }
        assert!(store.read("2", u64::MAX).unwrap() == vec![2; length]);
    }
}
