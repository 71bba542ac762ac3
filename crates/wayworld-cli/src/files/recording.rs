//! The output of `--record`. Each tick goes to a partial file, so a long run takes no memory, and
//! an earlier recording is replaced only by a run that has ended.

use std::fs::File;
use std::path::Path;

use tempfile::TempPath;
use wayworld::world::WorldBuilder;
use wayworld::{Error, Result};

use super::output::{self, destination, folder_of, is_stream};

/// How much of the output's name goes into the partial file's, which must fit the system's limit.
const NAME_CHARACTERS: usize = 40;

pub(crate) struct RecordingFile<'a> {
    path: &'a Path,
    /// Deleted on drop.
    partial: TempPath,
}

impl<'a> RecordingFile<'a> {
    pub(crate) fn create(path: &'a Path) -> Result<Self> {
        let folder = match is_stream(path) {
            true => std::env::temp_dir(),
            false => folder_of(&destination(path)).into(),
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let prefix = String::from_iter(name.chars().take(NAME_CHARACTERS).chain(['.']));
        let file = tempfile::Builder::new().prefix(&prefix).suffix(".partial").tempfile_in(folder);
        let file = file.map_err(|error| Error::from(error).within(path.display()))?;
        Ok(Self { path, partial: file.into_temp_path() })
    }

    /// Makes the builder's world record to the partial file.
    pub(crate) fn attach(&self, builder: WorldBuilder, label: String) -> WorldBuilder {
        builder.with_recording_to(label, &*self.partial)
    }

    pub(crate) fn finish(self) -> Result<()> {
        output::write(self.path, |file| Ok(std::io::copy(&mut File::open(&self.partial)?, file)?))
            .map(drop)
    }

    pub(crate) fn path(&self) -> &Path {
        self.path
    }
}
