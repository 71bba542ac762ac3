//! Recording a run, and playing it again.
//!
//! A recording's bytes are a frame that describes the run, then a frame for each tick. Frames stay
//! compressed in memory, and a replay decodes one at a time.

mod log;
mod recorder;
mod replay;
mod version_1;

pub(super) use log::{Call, TickLog};
pub(super) use recorder::Recorder;
pub use replay::{Replay, Replayed};
use serde::{Deserialize, Serialize};
use version_1::RecordingV1;

use super::document::DocumentKind;
use super::save::{RELEASE, SaveContents, migrate_version_1};
use crate::Result;
use crate::visibility::SightSettings;

const RECORDING: DocumentKind =
    DocumentKind { name: "recording", magic: b"WAYW-REC", limit: 2000 << 20 };

/// A run: its first state, and each tick's calls, commands, arrivals, failures, unloads and hash.
///
/// It holds up to 2,000 MiB. A tick in which nothing comes from outside takes at most 51 bytes.
#[derive(Clone, Debug)]
pub struct Recording {
    run: RunHeader,
    /// One for each tick, end to end.
    frames: Vec<u8>,
    ticks: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct RunHeader {
    pub release: String,
    pub label: String,
    pub sight: SightSettings,
    pub start: SaveContents,
}

#[derive(Serialize, Deserialize)]
struct FirstFrame<Run> {
    run: Run,
    /// `None` in a file that was written as the run went, which may end anywhere.
    ticks: Option<u64>,
}

impl RunHeader {
    /// The bytes that come before the first tick's frame.
    fn to_bytes(&self, ticks: Option<u64>) -> Result<Vec<u8>> {
        Ok([RECORDING.header(), frame(&FirstFrame { run: self, ticks })?].concat())
    }
}

/// A block after its length. The length is written twice, the second time with its bits inverted,
/// to tell a damaged length from a file that has been cut short.
fn frame(contents: &impl Serialize) -> Result<Vec<u8>> {
    let block = RECORDING.write_block(contents)?;
    let length = block.len() as u32;
    Ok([&length.to_le_bytes()[..], &(!length).to_le_bytes(), &block].concat())
}

/// Takes the first frame off `bytes` and gives its block, unless they hold no whole frame.
fn take_block<'a>(bytes: &mut &'a [u8]) -> Result<Option<&'a [u8]>> {
    let Some(&[length, inverted]) = bytes.as_chunks::<4>().0.first_chunk() else { return Ok(None) };
    let length = u32::from_le_bytes(length);
    if length != !u32::from_le_bytes(inverted) {
        return Err(RECORDING.damaged("a frame's length is wrong"));
    }
    let Some((block, rest)) = bytes[8..].split_at_checked(length as usize) else { return Ok(None) };
    *bytes = rest;
    Ok(Some(block))
}

impl Recording {
    fn new(run: RunHeader) -> Self {
        Self { run, frames: Vec::new(), ticks: 0 }
    }

    fn add(&mut self, tick: &TickLog) -> Result<()> {
        self.frames.extend(frame(tick)?);
        self.ticks += 1;
        Ok(())
    }

    /// The [label](crate::world::WorldBuilder::with_recording) that the game gave it.
    pub fn label(&self) -> &str {
        &self.run.label
    }

    /// The release that made the recording, or `None` if this one did. A replay in another release
    /// need not give the recorded hashes.
    pub fn other_release(&self) -> Option<&str> {
        (self.run.release != RELEASE).then_some(&self.run.release)
    }

    /// How many ticks it holds.
    pub fn ticks(&self) -> u64 {
        self.ticks
    }

    /// Encodes the recording.
    ///
    /// # Errors
    /// The result would be over 2,000 MiB.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = self.run.to_bytes(Some(self.ticks))?;
        RECORDING.check_size(bytes.len() + self.frames.len())?;
        bytes.extend(&self.frames);
        Ok(bytes)
    }

    /// Decodes the result of [`to_bytes`](Self::to_bytes), or a file that a run was
    /// [recorded to](crate::world::WorldBuilder::with_recording_to), up to its last whole tick.
    ///
    /// # Errors
    /// The bytes are not a recording, are damaged or cut short, or have a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (version, mut rest) = RECORDING.read_header(bytes)?;
        if version == 1 {
            return Self::from_version_1(RECORDING.read_block(rest)?);
        }
        let cut_short = || RECORDING.damaged("it is cut short");
        let first = take_block(&mut rest)?.ok_or_else(cut_short)?;
        let first: FirstFrame<RunHeader> = RECORDING.read_block(first)?;
        let (all_frames, mut ticks) = (rest, 0);
        while let Some(block) = take_block(&mut rest)? {
            RECORDING.check_block(block)?;
            ticks += 1;
        }
        if first.ticks.is_some_and(|expected| ticks != expected || !rest.is_empty()) {
            return Err(cut_short());
        }
        let mut frames = RECORDING.reserve(all_frames.len())?;
        frames.extend(&all_frames[..all_frames.len() - rest.len()]);
        Ok(Self { run: first.run, frames, ticks })
    }

    fn from_version_1(old: RecordingV1) -> Result<Self> {
        let RecordingV1 { release, label, sight, start, ticks } = old;
        let start = migrate_version_1(start)?;
        let mut recording = Self::new(RunHeader { release, label, sight, start });
        for tick in ticks {
            recording.add(&tick.migrate().map_err(|error| RECORDING.damaged(error))?)?;
        }
        Ok(recording)
    }

    /// Writes it to a file atomically, so the file holds either the old contents or the new.
    ///
    /// # Errors
    /// The file can't be written.
    #[cfg(feature = "folder")]
    pub fn write(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        super::document::write_file(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads it from a file.
    ///
    /// # Errors
    /// As [`from_bytes`](Self::from_bytes), or the file can't be read.
    #[cfg(feature = "folder")]
    pub fn read(path: impl AsRef<std::path::Path>) -> Result<Self> {
        RECORDING.read_file(path.as_ref(), Self::from_bytes)
    }
}
