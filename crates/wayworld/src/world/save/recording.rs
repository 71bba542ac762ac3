//! Recording a run, and playing it again.

use serde::{Deserialize, Serialize};

use super::{Kind, Op, Save};
use crate::interface::bridge::Stamped;
use crate::navigation::navigator::Arrival;
use crate::visibility::SightSettings;
use crate::world::WorldBuilder;
use crate::world::sight::Answered;
use crate::{Result, World};

const RECORDING: Kind = Kind { name: "recording", magic: b"WAYW-REC", limit: 2000 << 20 };
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// All that came from outside in one tick, and since the one before.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::world) struct Inputs {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ops: Vec<Op>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<Stamped>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub arrivals: Vec<Arrival>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replies: Vec<Answered>,
}

impl Inputs {
    pub(in crate::world) fn clear(&mut self) {
        self.ops.clear();
        self.commands.clear();
        self.arrivals.clear();
        self.replies.clear();
    }
}

/// A run: its first state, and each tick's calls, commands, arrivals, failures, unloads and hash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recording {
    release: String,
    label: String,
    sight: SightSettings,
    start: Save,
    ticks: Vec<(Inputs, u64)>,
}

impl Recording {
    pub(in crate::world) fn new(label: String, start: Save, sight: SightSettings) -> Self {
        Self { release: RELEASE.into(), label, sight, start, ticks: Vec::new() }
    }

    pub(in crate::world) fn push(&mut self, inputs: Inputs, hash: u64) {
        self.ticks.push((inputs, hash));
    }

    /// The [label](WorldBuilder::with_recording) that the game gave it.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// The release that made it, unless that is this one. Another's hashes need not match.
    pub fn other_release(&self) -> Option<&str> {
        (self.release != RELEASE).then_some(&self.release)
    }

    /// How many ticks it holds.
    pub fn ticks(&self) -> u64 {
        self.ticks.len() as u64
    }

    /// Its bytes.
    ///
    /// # Errors
    /// It is over 2,000 MiB before compression.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        RECORDING.write(self)
    }

    /// Reads those bytes.
    ///
    /// # Errors
    /// They are no recording, are damaged or cut short, or have a later format.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        RECORDING.read(bytes)
    }

    /// Writes it to a file, which then holds the old contents or the new, whatever happens.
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
        super::document::read_file(path.as_ref(), RECORDING, Self::from_bytes)
    }
}

/// A recorded run that is being played again.
#[derive(Debug)]
pub struct Replay {
    world: World,
    ticks: std::vec::IntoIter<(Inputs, u64)>,
}

/// How a tick of a [`Replay`] went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Replayed {
    /// The world's hash is the recorded one.
    Same,
    /// It is not: the recording has this one.
    Differs(u64),
    /// There was no tick left.
    Ended,
}

impl Replay {
    /// Plays the next tick. It waits for whatever arrived in that tick, however long it takes now.
    ///
    /// # Errors
    /// A recorded call fails, or a region that arrived can't be read.
    pub fn tick(&mut self) -> Result<Replayed> {
        let Some((mut inputs, hash)) = self.ticks.next() else { return Ok(Replayed::Ended) };
        let tick = self.world.ticks() + 1;
        let at_tick = |error: crate::Error| error.within(format_args!("tick {tick}"));
        inputs.ops.drain(..).try_for_each(|op| op.repeat(&mut self.world)).map_err(at_tick)?;
        self.world.tick_with(Some(&inputs));
        if self.world.state_hash() == hash {
            return Ok(Replayed::Same);
        }
        let failure = self.world.events().iter().find_map(|event| match event {
            crate::world::Event::Failed(error) => Some(at_tick(error.clone())),
            _ => None,
        });
        failure.map_or(Ok(Replayed::Differs(hash)), Err)
    }

    /// The world as it now is.
    pub fn world(&self) -> &World {
        &self.world
    }
}

impl World {
    /// The run so far, if it is [being recorded](WorldBuilder::with_recording).
    pub fn recording(&self) -> Option<&Recording> {
        self.recording.as_ref()
    }
}

impl WorldBuilder {
    /// Sets up a recorded run to be played again, on the same level.
    ///
    /// # Errors
    /// As [`restore`](Self::restore).
    pub fn replay(self, recording: Recording) -> Result<Replay> {
        let builder = self.with_sight(recording.sight);
        let mut world = builder.assemble(recording.start.rules.clone())?;
        world.take_up(&recording.start)?;
        Ok(Replay { world, ticks: recording.ticks.into_iter() })
    }
}
