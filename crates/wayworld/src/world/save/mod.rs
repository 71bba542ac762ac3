//! Saves, and carrying one over to another version of its level.
//!
//! A save has two parts. The *lasting* part holds what a game can see: who is where with what
//! order, and what has been changed. The *exact* part holds the algorithms' state, for an exact
//! resume. It is used only by the release that wrote it, on an identical level.

mod adjustment;
mod agents;
mod capture;
mod contents;
mod floors;
mod level;
mod records;
mod relocation;
mod restore;
mod translation;
mod version_1;

pub use adjustment::{Adjusted, Adjustment};
pub(super) use contents::{RELEASE, SaveContents};
pub(super) use restore::restore_world;
pub(super) use version_1::{ObjectV1, migrate_version_1};

use super::document::DocumentKind;
use crate::Result;

const SAVE: DocumentKind = DocumentKind { name: "save", magic: b"WAYW-SAV", limit: 2000 << 20 };

/// All that differs between a world and its level, at the end of some tick. It opens on any
/// version of that level.
///
/// # Format
///
/// Saves, recordings and network messages share one format. Numbers are little-endian.
///
/// | Part | Bytes |
/// |---|---|
/// | Header | 8 for the kind: `WAYW-SAV`, `WAYW-REC`, `WAYW-DLT` (a delta) or `WAYW-PRO` (a proposal). Then 4 for the version, which is 2 |
/// | Block | 8 for the XXH3-64 of the rest of the block, 4 for the length of the JSON, and then the JSON as one LZ4 block |
/// | Frame | 4 for a block's length, the same 4 with every bit inverted, and then the block |
///
/// A save or a message is a header and one block. A recording is a header, a frame with its first
/// state, and a frame for each tick. In version 1, a recording too was one block.
///
/// # Example
///
/// ```
/// use wayworld::{World, bake::BakeSettings, crowd::Agent, terrain::TileMap, world::Save};
///
/// let builder = World::builder_for(TileMap::from_rows(&["...."])?, &BakeSettings::default());
/// let mut world = builder.clone().build()?;
/// let hero = world.spawn(Agent::at([2, 0, 0]))?;
/// let bytes = world.save()?.to_bytes()?;
///
/// let restored = builder.restore(&Save::from_bytes(&bytes)?)?;
/// assert_eq!(restored.crowd().agent(hero)?.place().x, 2);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Save(SaveContents);

impl Save {
    /// The tick that it was made after.
    pub fn tick(&self) -> u64 {
        self.0.tick
    }

    /// Adds text of the game's own, such as its own state.
    #[must_use]
    pub fn with_note(mut self, note: impl Into<String>) -> Self {
        self.0.note = note.into();
        self
    }

    /// The text that the game added.
    pub fn note(&self) -> &str {
        &self.0.note
    }

    /// Adds text under a name, so that an engine's plugin can leave the note to the game.
    #[must_use]
    pub fn with_attachment(mut self, name: impl Into<String>, text: impl Into<String>) -> Self {
        self.0.attachments.insert(name.into(), text.into());
        self
    }

    /// The text of that name.
    pub fn attachment(&self, name: &str) -> Option<&str> {
        self.0.attachments.get(name).map(String::as_str)
    }

    /// Encodes the save.
    ///
    /// # Errors
    /// It is over 2,000 MiB before compression.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        SAVE.write(&self.0)
    }

    /// Decodes the result of [`to_bytes`](Self::to_bytes), from this release or any earlier one.
    ///
    /// # Errors
    /// The bytes are not a save, are damaged or cut short, or come from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match SAVE.read_header(bytes)? {
            (1, block) => migrate_version_1(SAVE.read_block(block)?).map(Self),
            (_, block) => SAVE.read_block(block).map(Self),
        }
    }

    /// Writes it to a file atomically, so the file holds either the old save or the new.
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
        SAVE.read_file(path.as_ref(), Self::from_bytes)
    }
}
