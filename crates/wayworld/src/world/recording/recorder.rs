//! Adds each tick of a run to a recording, in memory or in a file.

use std::sync::Arc;
#[cfg(feature = "folder")]
use std::{fs::File, io::Write, path::PathBuf};

use super::{Recording, RunHeader, TickLog};
use crate::visibility::SightSettings;
use crate::world::save::RELEASE;
use crate::{Result, World};

/// Begins to record a world. It is a closure so that a program that records nothing links neither
/// the capture of a world nor its serializers.
pub(crate) type StartRecorder =
    Arc<dyn Fn(&mut World, &SightSettings) -> Result<Recorder> + Send + Sync>;

pub(crate) struct Recorder {
    sink: Box<dyn Sink>,
    /// A recording with a tick missing could not be played, so it ends at its first failure.
    has_failed: bool,
}

impl Recorder {
    pub(crate) fn to_memory(label: String) -> StartRecorder {
        Self::starter(label, |run| Ok(Recording::new(run)))
    }

    #[cfg(feature = "folder")]
    pub(crate) fn to_file(label: String, path: PathBuf) -> StartRecorder {
        Self::starter(label, move |run| FileSink::create(&run, path.clone()))
    }

    fn starter<S: Sink + 'static>(
        label: String,
        open: impl Fn(RunHeader) -> Result<S> + Send + Sync + 'static,
    ) -> StartRecorder {
        Arc::new(move |world, sight| {
            let run = RunHeader {
                release: RELEASE.into(),
                label: label.clone(),
                sight: sight.clone(),
                start: world.capture()?,
            };
            Ok(Self { sink: Box::new(open(run)?), has_failed: false })
        })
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
