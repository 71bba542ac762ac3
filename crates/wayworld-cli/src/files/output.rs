//! Writes a command's output files.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use wayworld::store::write_atomically;
use wayworld::{Error, Result};

/// Why an output was not written.
pub(crate) enum OutputError {
    /// The file can't be written. [`write`] adds its name to the message.
    Write(io::Error),
    /// Producing the file's contents failed.
    Work(Error),
}

impl From<io::Error> for OutputError {
    fn from(error: io::Error) -> Self {
        Self::Write(error)
    }
}

impl From<Error> for OutputError {
    fn from(error: Error) -> Self {
        Self::Work(error)
    }
}

/// Writes a file, which replaces any earlier one only once `contents` has succeeded. A pipe or a
/// device is written directly.
pub(crate) fn write<T>(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> Result<T, OutputError>,
) -> Result<T> {
    let written = match is_stream(path) {
        true => append(path, contents),
        false => write_atomically(&destination(path), contents),
    };
    written.map_err(|error| match error {
        OutputError::Write(error) => Error::from(error).within(path.display()),
        OutputError::Work(error) => error,
    })
}

fn append<T>(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> Result<T, OutputError>,
) -> Result<T, OutputError> {
    let mut stream = BufWriter::new(File::options().append(true).open(path)?);
    let value = contents(&mut stream)?;
    stream.flush()?;
    Ok(value)
}

/// Writes a PNG. `rgb` has three bytes a pixel, row by row.
pub(crate) fn write_png(path: &Path, [width, height]: [u32; 2], rgb: &[u8]) -> Result<()> {
    write(path, |file| {
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(rgb).and_then(|()| writer.finish()));
        Ok(written.map_err(io::Error::from)?)
    })
}

/// Whether an output is appended to rather than replaced.
pub(crate) fn is_stream(path: &Path) -> bool {
    // `/dev/stdout` may lead to a regular file, which the shell has open.
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name))
        || path.metadata().is_ok_and(|found| !found.is_file())
}

/// The file that an output replaces or creates, with every symbolic link followed. If its folder
/// is missing the path stays as it is, and writing it will fail.
pub(crate) fn destination(path: &Path) -> PathBuf {
    /// Linux's own limit on chains of symbolic links.
    const MAX_LINKS: usize = 40;
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(target) = path.read_link() else { break };
        path = folder_of(&path).join(target);
    }
    match (folder_of(&path).canonicalize(), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => path,
    }
}

/// The folder that holds a file, which for a bare name is the working folder.
pub(crate) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
