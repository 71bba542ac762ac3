//! Files that a command writes.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

/// It takes the place of any file at its path only when it is finished.
pub(crate) struct Output {
    writer: BufWriter<File>,
    /// Where it is written meanwhile, and where it goes. A pipe or a device is written directly.
    moves: Option<(TempPath, PathBuf)>,
}

impl Output {
    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        // `/dev/stdout` may lead to a regular file, which the shell has open.
        let is_stream =
            ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|name| path.starts_with(name));
        if is_stream || std::fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            let file = File::options().append(true).open(path)?;
            return Ok(Self { writer: BufWriter::new(file), moves: None });
        }
        // Through a link, it is the file linked to that is replaced.
        let path = path.canonicalize().unwrap_or_else(|_| path.into());
        let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
        // Opened by hand, since a temporary file's usual permissions would shut other users out.
        let create = |name: &Path| File::create_new(name);
        let (file, partial) =
            tempfile::Builder::new().make_in(folder.unwrap_or(".".as_ref()), create)?.into_parts();
        Ok(Self { writer: BufWriter::new(file), moves: Some((partial, path)) })
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.writer.flush()?;
        let Some((partial, path)) = self.moves else { return Ok(()) };
        self.writer.get_ref().sync_all()?;
        partial.persist(path).map_err(|failure| failure.error)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

pub(crate) fn write(path: &Path, bytes: &[u8]) -> wayworld::Result<()> {
    let mut output = Output::create(path)?;
    output.write_all(bytes)?;
    Ok(output.finish()?)
}

/// `rgb` has three bytes a pixel, row by row.
pub(crate) fn write_png(
    path: &Path,
    [width, height]: [u32; 2],
    rgb: &[u8],
) -> wayworld::Result<()> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(rgb).and_then(|()| writer.finish()));
    written.map_err(io::Error::from)?;
    write(path, &bytes)
}
