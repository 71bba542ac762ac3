//! Detects formats by file names, folder layouts and magic numbers.

use std::path::{Path, PathBuf};

use wayworld::Result;

/// Whether a folder is a level for [`open`](crate::open()): a Minecraft world, or its `region`
/// folder.
pub fn is_level_folder(path: impl AsRef<Path>) -> bool {
    region_files(path.as_ref()).is_ok_and(|files| !files.is_empty())
}

/// The Minecraft region files in a folder or in the world that it holds, in order of name.
pub(crate) fn region_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let places = ["", "region", "dimensions/minecraft/overworld/region"].map(|p| folder.join(p));
    for place in places.iter().filter(|place| place.is_dir()) {
        let paths = place.read_dir()?.map(|entry| Ok(entry?.path()));
        let mut files = paths.collect::<Result<Vec<_>>>()?;
        files.retain(|file| matches!(&*extension(file), "mca" | "mcr"));
        if !files.is_empty() {
            files.sort();
            return Ok(files);
        }
    }
    Ok(Vec::new())
}

pub(crate) fn is_tiff(bytes: &[u8]) -> bool {
    // The second number is 42, or 43 in a BigTIFF.
    matches!(bytes, [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..])
}

pub(crate) fn is_exr(bytes: &[u8]) -> bool {
    bytes.starts_with(b"v/1\x01")
}

/// A file's extension in lower case.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
