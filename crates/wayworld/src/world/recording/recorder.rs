//! Adds each tick of a run to a recording, in memory or in a file.

#[cfg(feature = "folder")]
use std::{fs::File, io::Write, path::PathBuf};

use super::{Recording, RunHeader, TickLog};
use crate::Result;

pub(crate) struct Recorder {
    sink: Box<dyn Sink>,
    /// A recording with a tick missing could not be played, so it ends at its first failure.
    has_failed: bool,
}

impl Recorder {
    pub(crate) fn to_memory(run: RunHeader) -> Self {
        Self { sink: Box::new(Recording::new(run)), has_failed: false }
    }

    #[cfg(feature = "folder")]
    pub(crate) fn to_file(run: &RunHeader, path: PathBuf) -> Result<Self> {
        Ok(Self { sink: Box::new(FileSink::create(run, path)?), has_failed: false })
    }

    pub(crate) fn in_memory(&self) -> Option<&Recording> {
        self.sink.in_memory()
    }

    pub(crate) fn add(&mut self, tick: &TickLog) -> Result<()> {
        let added = if self.has_failed { Ok(()) } else { self.sink.append(tick) };
        self.has_failed |= added.is_err();
        added.map_err(|error| error.within("the recording ends here"))
    }
}

trait Sink: Send + Sync {
    fn append(&mut self, tick: &TickLog) -> Result<()>;

    fn in_memory(&self) -> Option<&Recording> {
        None
    }
}

impl Sink for Recording {
    fn append(&mut self, tick: &TickLog) -> Result<()> {
        self.add(tick)
    }

    fn in_memory(&self) -> Option<&Recording> {
        Some(self)
    }
}

#[cfg(feature = "folder")]
struct FileSink {
    file: File,
    path: PathBuf,
    length: usize,
}

#[cfg(feature = "folder")]
impl FileSink {
    fn create(run: &RunHeader, path: PathBuf) -> Result<Self> {
        let header = run.to_bytes(None)?;
        crate::world::document::write_file(&path, &header)?;
        let file = File::options().append(true).open(&path);
        let file = file.map_err(|error| crate::Error::from(error).within(path.display()))?;
        Ok(Self { file, path, length: header.len() })
    }
}

#[cfg(feature = "folder")]
impl Sink for FileSink {
    fn append(&mut self, tick: &TickLog) -> Result<()> {
        let written = super::frame(tick).and_then(|frame| {
            self.length += frame.len();
            // A longer file could not be read again.
            super::RECORDING.check_size(self.length)?;
            Ok(self.file.write_all(&frame)?)
        });
        written.map_err(|error| error.within(self.path.display()))
    }
}
