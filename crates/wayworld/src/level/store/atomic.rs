//! Replaces a file in one step, by writing a temporary file beside it and renaming that.

use std::fs::{self, File};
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
    // A long name is cut short, to leave room for the rest within the system's limit.
    let prefix =
        format!("{:.56}{PARTIAL_INFIX}", path.file_name().unwrap_or_default().to_string_lossy());
    // A temporary file's usual permissions would shut other users out.
    let (file, mut partial) = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(PARTIAL_SUFFIX)
        .make_in(folder, |name| File::create_new(name))?
        .into_parts();
    let mut writer = BufWriter::new(file);
    let value = write(&mut writer)?;
    writer.into_inner().map_err(io::Error::from)?.sync_all()?;
    // Unlike `TempPath::persist`, this replaces a file that a reader has open on Windows.
    fs::rename(&partial, path)?;
    partial.disable_cleanup(true);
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
