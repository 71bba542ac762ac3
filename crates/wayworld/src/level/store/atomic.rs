//! Replaces a file in one step, by writing a temporary file beside it and renaming that.

use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::Path;

use super::{PARTIAL_INFIX, PARTIAL_SUFFIX};

/// Creates or replaces the file at `path` with what `write` writes. Whatever happens, even a power
/// cut, the path holds the old contents or the whole of the new.
///
/// # Errors
/// `write` fails, or the file can't be written. Its folder must exist.
pub fn write_atomically<T, E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> Result<T, E>,
) -> Result<T, E> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let folder = folder.unwrap_or(Path::new("."));
    // Not the `tempfile` crate: it would leave a handle on the caller's thread, which must be able
    // to outlive this library. A long file name is truncated so that the suffix fits within the
    // system's limit.
    let (name, random) = (path.file_name().unwrap_or_default(), RandomState::new().hash_one(()));
    let partial =
        format!("{:.56}{PARTIAL_INFIX}{random:016x}{PARTIAL_SUFFIX}", name.to_string_lossy());
    let partial = folder.join(partial);
    let mut writer = BufWriter::new(File::create_new(&partial)?);
    let written = write(&mut writer).and_then(|value| {
        writer.into_inner().map_err(io::Error::from)?.sync_all()?;
        fs::rename(&partial, path)?;
        Ok(value)
    });
    // The first error is the one to report. A later bake removes any leftover temporary file.
    let value = written.inspect_err(|_| drop(fs::remove_file(&partial)))?;
    sync_folder(folder)?;
    Ok(value)
}

/// [`write_atomically`] for contents that are already in memory.
pub(crate) fn replace_file(path: &Path, bytes: &[u8]) -> crate::Result<()> {
    Ok(write_atomically(path, |file| file.write_all(bytes))?)
}

/// Makes a folder's entries survive a power cut, on systems that offer it.
pub(super) fn sync_folder(path: &Path) -> io::Result<()> {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    if !cfg!(unix) {
        return Ok(());
    }
    match File::open(path).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported | PermissionDenied) => {
            Ok(())
        }
        result => result,
    }
}
