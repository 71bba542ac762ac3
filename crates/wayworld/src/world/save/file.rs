//! A save as the game holds it, and its bytes.

use serde::{Deserialize, Serialize};

use super::contents::SaveContents;
use super::version_1::SaveV1;
use crate::Result;
use crate::world::document::DocumentKind;
use crate::world::level_hash::LevelHasher;

const SAVE: DocumentKind = DocumentKind { name: "save", magic: b"WAYW-SAV", limit: 2000 << 20 };

/// All that differs between a world and its level, at the end of some tick. It opens on any
/// version of that level.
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Save(pub(super) SaveContents);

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

    /// Its bytes.
    ///
    /// # Errors
    /// It is over 2,000 MiB before compression.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        SAVE.write(self)
    }

    /// Reads those bytes, or those of any earlier release.
    ///
    /// # Errors
    /// They are no save, are damaged or cut short, or come from a later release.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match SAVE.read_header(bytes)? {
            (1, block) => Self::from_version_1(SAVE.read_block(block)?),
            (_, block) => SAVE.read_block(block),
        }
    }

    /// Writes it to a file, which then holds the old save or the new, whatever happens.
    ///
    /// # Errors
    /// The file can't be written.
    #[cfg(feature = "folder")]
    pub fn write(&self, path: impl AsRef<std::path::Path>) -> Result<()> {
        crate::world::document::write_file(path.as_ref(), &self.to_bytes()?)
    }

    /// Reads it from a file.
    ///
    /// # Errors
    /// As [`from_bytes`](Self::from_bytes), or the file can't be read.
    #[cfg(feature = "folder")]
    pub fn read(path: impl AsRef<std::path::Path>) -> Result<Self> {
        SAVE.read_file(path.as_ref(), Self::from_bytes)
    }

    pub(in crate::world) fn from_version_1(old: SaveV1) -> Result<Self> {
        old.migrate().map(Self)
    }

    /// Whether it is known to be of another version of the level, or of other bake settings.
    pub(in crate::world) fn has_level_changed(&self, hasher: &LevelHasher) -> Result<bool> {
        self.0.level.as_ref().map_or(Ok(false), |level| Ok(!hasher.matches(&level.hash)?))
    }
}
