//! The manifest: what a world is, and which files hold it.
//!
//! ```json
//! {"kind": "wayworld-pack", "version": 2, "checksum": "HEX", "contents": {
//!   "header": {"settings": {}, "terrain": {}},
//!   "columns": [{"x": 0, "z": 0, "input": "HEX", "regions": [{"y": 0, "nodes": [1], "nav": {}, "outline": {}}]}],
//!   "tiles": [{"x": 0, "z": 0, "area": {}, "voxels": "HEX", "file": {"name": "", "bytes": 0, "checksum": "HEX"}}]}}
//! ```
//!
//! The checksum covers the text of `contents` without its white space. `terrain` has the palette
//! and the scale, and where the level has them `tile_layout`, `mesh_grid` and `declared`. That last
//! key holds the level's `id`, `doors`, `keys`, `links` and `warnings`, which no column's `input`
//! hash covers.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::FileKind;
use super::envelope::check_version;
use crate::base::space::RegionKey;
use crate::base::space::hash::checksum;
use crate::level::store::{FileLock, Store};
use crate::level::terrain::{Area, TerrainInfo};
use crate::navigation::bake::BakeSettings;
use crate::{Error, Result};

pub(crate) const MANIFEST: &str = "manifest.json";
const VERSION: u32 = 2;
const MAX_DOCUMENT: u64 = 1 << 30;
const MAX_FILE: u64 = 1 << 30;

/// A 64-bit hash, written in hexadecimal since JSON numbers lose bits in JavaScript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Digest(pub u64);

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        format!("{:016x}", digest.0)
    }
}

impl TryFrom<String> for Digest {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&text, 16).map(Self)
    }
}

/// One of a pack's files. Its name holds its checksum, so no name ever stands for two contents.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileRef {
    pub name: String,
    pub bytes: u64,
    checksum: Digest,
}

impl FileRef {
    pub(crate) fn new(kind: FileKind, coordinates: &[i32], contents: &[u8]) -> Self {
        let checksum = Digest(checksum(contents));
        let name = file_name(kind, coordinates, checksum);
        Self { name, bytes: contents.len() as u64, checksum }
    }

    /// Whether a bake could have given a file this name.
    pub(crate) fn is_name(name: &str) -> bool {
        checksum_in_name(name).is_some()
    }

    /// Whether a file's name holds the checksum of its contents, as only a pack's files do.
    pub(crate) fn is_named_after_contents(store: &dyn Store, name: &str) -> Result<bool> {
        let Some(named) = checksum_in_name(name) else { return Ok(false) };
        Ok(checksum(&store.read(name, MAX_FILE)?) == named.0)
    }

    pub(crate) fn verify(&self, contents: &[u8]) -> Result<()> {
        let (found, bytes) = (contents.len() as u64, self.bytes);
        if found != bytes {
            return Err(Error::damaged(format!(
                "it is damaged: it has {found} bytes, not {bytes}"
            )));
        }
        if checksum(contents) != self.checksum.0 {
            return Err(Error::damaged("it is damaged: its checksum does not match the manifest"));
        }
        Ok(())
    }

    pub(crate) fn fetch(&self, store: &dyn Store) -> Result<Vec<u8>> {
        // The slack lets a file that has grown a little be reported as damaged, not as too large.
        store.read(&self.name, self.bytes.saturating_add(1 << 16).min(MAX_FILE))
    }

    /// A file that can't be read counts as damaged, since writing it again is the cure for both.
    pub(crate) fn is_intact_in(&self, store: &dyn Store) -> bool {
        self.fetch(store).is_ok_and(|contents| self.verify(&contents).is_ok())
    }
}

fn file_name(kind: FileKind, coordinates: &[i32], checksum: Digest) -> String {
    let coordinates: Vec<_> = coordinates.iter().map(i32::to_string).collect();
    format!("r{}.{}.{}", coordinates.join("_"), String::from(checksum), kind.extension())
}

/// The inverse of [`file_name`].
fn checksum_in_name(name: &str) -> Option<Digest> {
    let mut parts = name.strip_prefix('r')?.split('.');
    let coordinates = parts.next()?.split('_').map(|number| number.parse().ok());
    let coordinates: Vec<i32> = coordinates.collect::<Option<_>>()?;
    let checksum = Digest::try_from(parts.next()?.to_owned()).ok()?;
    let matches = |kind| file_name(kind, &coordinates, checksum) == name;
    FileKind::ALL.into_iter().any(matches).then_some(checksum)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RegionEntry {
    pub y: i32,
    /// The number of nodes that each body has.
    pub nodes: Vec<u64>,
    pub nav: FileRef,
    pub outline: Option<FileRef>,
}

/// The regions that are stacked at one `x` and `z`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ColumnEntry {
    pub x: i32,
    pub z: i32,
    /// A hash of everything that the column was baked from.
    pub input: Digest,
    pub regions: Vec<RegionEntry>,
}

impl ColumnEntry {
    pub(crate) fn files(&self) -> impl Iterator<Item = &FileRef> {
        self.regions.iter().flat_map(|region| [&region.nav].into_iter().chain(&region.outline))
    }
}

/// A terrain tile: the voxels of 512×512 columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct TileEntry {
    pub x: i32,
    pub z: i32,
    /// The smallest area that holds all of its voxels.
    pub area: Area,
    /// A hash of its spans before compression. Saves compare levels by it.
    pub voxels: Digest,
    pub file: FileRef,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct PackHeader {
    pub settings: BakeSettings,
    pub terrain: TerrainInfo,
}

/// Both lists are in order of `x`, then `z`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub header: PackHeader,
    pub columns: Vec<ColumnEntry>,
    pub tiles: Vec<TileEntry>,
}

impl Manifest {
    pub(crate) const KIND: &str = "wayworld-pack";

    /// Reads a store's manifest and its format's version, with the lock that keeps later bakes from
    /// removing its files.
    pub(super) fn read_locked(store: &impl Store) -> Result<(Self, u64, FileLock)> {
        let (bytes, lock) = store.read_locked(MANIFEST, MAX_DOCUMENT)?;
        let parsed = parse_document(&bytes, Self::KIND);
        let (manifest, version) = parsed.map_err(|error| error.within(store.describe(MANIFEST)))?;
        Ok((manifest, version, lock))
    }

    pub(crate) fn regions(&self) -> impl Iterator<Item = (RegionKey, &RegionEntry)> {
        let columns = self.columns.iter();
        columns.flat_map(|c| c.regions.iter().map(|r| (RegionKey::new(c.x, r.y, c.z), r)))
    }

    pub(crate) fn column(&self, [x, z]: [i32; 2]) -> Option<&ColumnEntry> {
        let found = self.columns.binary_search_by_key(&[x, z], |column| [column.x, column.z]);
        Some(&self.columns[found.ok()?])
    }

    pub(crate) fn region(&self, key: RegionKey) -> Option<&RegionEntry> {
        self.column([key.x, key.z])?.regions.iter().find(|region| region.y == key.y)
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &FileRef> {
        let tiles = self.tiles.iter().map(|tile| &tile.file);
        self.columns.iter().flat_map(ColumnEntry::files).chain(tiles)
    }
}

/// What every JSON file of a pack or a bake wraps its contents in.
#[derive(Serialize, Deserialize)]
struct JsonEnvelope<'a> {
    kind: String,
    version: u64,
    checksum: Option<Digest>,
    #[serde(borrow)]
    contents: Option<&'a RawValue>,
}

/// White space is left out, so that an editor's or git's line endings do no harm.
fn digest(json: &RawValue) -> Digest {
    let text = Vec::from_iter(json.get().bytes().filter(|byte| !byte.is_ascii_whitespace()));
    Digest(checksum(&text))
}

pub(crate) fn write_document(kind: &str, contents: &impl Serialize) -> Result<Vec<u8>> {
    let unwritable = |error: serde_json::Error| Error::invalid(error.to_string());
    let contents = serde_json::value::to_raw_value(contents).map_err(unwritable)?;
    let (checksum, contents) = (Some(digest(&contents)), Some(&*contents));
    let document = JsonEnvelope { kind: kind.into(), version: VERSION.into(), checksum, contents };
    serde_json::to_vec(&document).map_err(unwritable)
}

pub(crate) fn read_document<T: DeserializeOwned>(
    store: &dyn Store,
    name: &str,
    kind: &str,
) -> Result<T> {
    let bytes = store.read(name, MAX_DOCUMENT)?;
    let parsed = parse_document(&bytes, kind).map_err(|error| error.within(store.describe(name)));
    parsed.map(|(contents, _)| contents)
}

/// Gives the contents and the version.
fn parse_document<T: DeserializeOwned>(bytes: &[u8], kind: &str) -> Result<(T, u64)> {
    let malformed = |error: serde_json::Error| Error::damaged(format!("it is damaged: {error}"));
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let document: JsonEnvelope<'_> = serde_json::from_slice(text).map_err(malformed)?;
    if document.kind != kind {
        return Err(Error::damaged(format!("its kind is not `{kind}`")));
    }
    check_version(document.version, VERSION)?;
    let contents = document.contents.filter(|contents| Some(digest(contents)) == document.checksum);
    let contents =
        contents.ok_or_else(|| Error::damaged("it is damaged: its checksum does not match"))?;
    Ok((serde_json::from_str(contents.get()).map_err(malformed)?, document.version))
}
