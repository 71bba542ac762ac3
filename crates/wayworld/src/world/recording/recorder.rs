//! Adds each tick of a run to a recording, in memory or in a file.

#[cfg(feature = "folder")]
use std::{fs::File, io::Write, path::PathBuf};

use super::{Recording, RunHeader, TickLog};
use crate::Result;

#[derive(Clone, Debug)]
pub(crate) enum Destination {
    Memory,
    #[cfg(feature = "folder")]
    File(PathBuf),
}

pub(crate) struct Recorder {
    sink: Sink,
    /// A recording with a tick missing could not be played, so it ends at its first failure.
    has_failed: bool,
}

enum Sink {
    Memory(Box<Recording>),
    #[cfg(feature = "folder")]
    File {
        file: File,
        path: PathBuf,
        length: usize,
    },
}

impl Recorder {
    pub(crate) fn new(run: RunHeader, destination: Destination) -> Result<Self> {
        let sink = match destination {
            Destination::Memory => Sink::Memory(Box::new(Recording::new(run))),
            #[cfg(feature = "folder")]
            Destination::File(path) => {
                let header = run.to_bytes(None)?;
                crate::world::document::write_file(&path, &header)?;
                let file = File::options().append(true).open(&path);
                let file =
                    file.map_err(|error| crate::Error::from(error).within(path.display()))?;
                Sink::File { file, path, length: header.len() }
            }
        };
        Ok(Self { sink, has_failed: false })
    }

    pub(crate) fn in_memory(&self) -> Option<&Recording> {
        match &self.sink {
            Sink::Memory(recording) => Some(recording),
            #[cfg(feature = "folder")]
            Sink::File { .. } => None,
        }
    }

    pub(crate) fn add(&mut self, tick: &TickLog) -> Result<()> {
        let added = match &mut self.sink {
            _ if self.has_failed => Ok(()),
            Sink::Memory(recording) => recording.add(tick),
            #[cfg(feature = "folder")]
            Sink::File { file, path, length } => super::frame(tick)
                .and_then(|frame| {
                    *length += frame.len();
                    // A longer file could not be read again.
                    super::RECORDING.check_size(*length)?;
                    Ok(file.write_all(&frame)?)
                })
                .map_err(|error| error.within(path.display())),
        };
        self.has_failed |= added.is_err();
        added.map_err(|error| error.within("the recording ends here"))
    }
}
