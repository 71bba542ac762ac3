//! Saves picks as 64 bits each.
//!
//! A packed pick names its entry and variant by position, which an edit of the collection could
//! shift. So the map that is saved beside the picks holds a hash of each collection's contents,
//! and unpacking refuses a collection whose hash has changed.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::entry::EntryTarget;
use super::random::RandomBits;
use super::{Collection, Library, Pick};
use crate::base::space::hash::{FastMap, checksum, mix};
use crate::{Error, ErrorKind, Result};

const KIND: &str = "wayworld-collection-map";
const VERSION: u32 = 1;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename = "Row")]
struct MappedCollection {
    id: u32,
    name: String,
    /// In hexadecimal, which JavaScript reads without loss.
    hash: String,
}

/// The id, name and content hash of each collection that packed picks may name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CollectionMap {
    kind: String,
    version: u32,
    collections: Vec<MappedCollection>,
}

/// Hashes the entries' targets and their variants' materials, but not their weights. Saved maps
/// hold this hash, so it must never change.
fn layout_hash(collection: &Collection) -> String {
    let with_text = |hash: u64, text: &str| mix(hash ^ checksum(text.as_bytes()));
    let mut hash = 0;
    for entry in &collection.entries {
        hash = match &entry.target {
            EntryTarget::Asset(path) => with_text(mix(hash ^ 1), path),
            EntryTarget::Collection(name) => with_text(mix(hash ^ 2), name),
            EntryTarget::Empty => mix(hash ^ 3),
        };
        for variant in &entry.variants {
            let with_slot = |hash, (slot, path)| with_text(mix(hash ^ u64::from(slot)), path);
            hash = variant.materials().fold(mix(hash ^ 4), with_slot);
        }
    }
    format!("{hash:016x}")
}

/// Packs picks for saving, on any number of threads at once. From the top, a packed pick has 32
/// bits of collection id, 16 of entry index, and 16 of variant index plus one.
///
/// The [map](Self::map) holds a hash of each collection's entries and variants, so unpacking after
/// those have changed is an error. Weights may change.
///
/// ```
/// use wayworld::collection::{Collection, Entry, Library, Packer, Unpacker};
///
/// let library = Library::new([Collection::new("rocks").with_entry(Entry::asset("flint.glb"))])?;
/// let packer = Packer::new(&library, 0)?;
/// let packed: u64 = packer.pack(library.raw("rocks", 0, None)?)?;
/// let map = packer.map(); // Save it with serde, beside the packed picks.
///
/// let batches = Unpacker::new(&library, [&map])?.partition([packed, packed])?;
/// assert_eq!(batches[0].points, [0, 1]);
/// # Ok::<(), wayworld::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Packer {
    library: Library,
    /// One for each of the library's collections, in the same order.
    ids: Vec<u32>,
}

impl Packer {
    /// A collection's id is a hash of its name and `salt`, so packers with different salts can
    /// share an [`Unpacker`].
    ///
    /// # Errors
    /// Two collections get the same id; try another salt.
    pub fn new(library: &Library, salt: u64) -> Result<Self> {
        let (mut ids, mut taken) = (Vec::new(), FastMap::default());
        for name in library.collections().iter().map(Collection::name) {
            let id = (RandomBits::new(salt).for_name(name).0 >> 32) as u32;
            if let Some(other) = taken.insert(id, name) {
                return Err(Error::invalid(format!(
                    "collections `{other}` and `{name}` get the same id; use another salt"
                )));
            }
            ids.push(id);
        }
        Ok(Self { library: library.clone(), ids })
    }

    /// A pick as 64 bits.
    ///
    /// # Errors
    /// The pick is from another library.
    pub fn pack(&self, pick: Pick) -> Result<u64> {
        self.library.get(pick)?;
        let id = self.ids[usize::from(pick.collection())];
        Ok(u64::from(id) << 32 | u64::from(pick.entry_and_variant_bits()))
    }

    /// What to save beside the packed picks.
    pub fn map(&self) -> CollectionMap {
        let rows = self.ids.iter().zip(self.library.collections()).map(|(&id, collection)| {
            MappedCollection { id, name: collection.name.clone(), hash: layout_hash(collection) }
        });
        CollectionMap { kind: KIND.into(), version: VERSION, collections: rows.collect() }
    }
}

/// The points that share one pick, to be drawn as instances.
#[derive(Debug)]
#[non_exhaustive]
pub struct PickBatch {
    /// The pick.
    pub pick: Pick,
    /// The positions in the list of packed picks that have this pick, ascending.
    pub points: Vec<usize>,
}

/// Turns packed picks back into picks of a library.
#[derive(Clone, Debug)]
pub struct Unpacker {
    library: Library,
    ids: FastMap<u32, PackedCollection>,
}

#[derive(Clone, Debug, PartialEq)]
struct PackedCollection {
    name: String,
    /// Whether the library still has the collection, with the same entries and variants.
    is_unchanged: bool,
}

impl Unpacker {
    /// An unpacker for the picks of one or more packers.
    ///
    /// # Errors
    /// A map is of another kind or a later release, or two maps give one id different meanings.
    pub fn new<'a>(
        library: &Library,
        maps: impl IntoIterator<Item = &'a CollectionMap>,
    ) -> Result<Self> {
        let mut ids = FastMap::default();
        for map in maps {
            if map.kind != KIND {
                return Err(Error::invalid(format!("`{}` is not a collection map", map.kind)));
            }
            if map.version == 0 {
                return Err(Error::damaged("the map has format version 0"));
            }
            if map.version > VERSION {
                return Err(Error::new(ErrorKind::Newer, "the map is from a later release"));
            }
            for MappedCollection { id, name, hash } in &map.collections {
                let is_unchanged = library.collection(name).is_ok_and(|c| layout_hash(c) == *hash);
                let meaning = PackedCollection { name: name.clone(), is_unchanged };
                if ids.insert(*id, meaning.clone()).is_some_and(|other| other != meaning) {
                    return Err(Error::invalid(format!("the maps give id {id} two meanings")));
                }
            }
        }
        Ok(Self { library: library.clone(), ids })
    }

    /// The pick that was packed.
    ///
    /// # Errors
    /// The pick's collection is in no map, has been removed, or now has other entries or variants.
    pub fn unpack(&self, packed: u64) -> Result<Pick> {
        match self.ids.get(&((packed >> 32) as u32)) {
            None => Err(Error::invalid(format!("{packed:#018x} names no collection of the map"))),
            Some(PackedCollection { name, is_unchanged: false }) => Err(Error::stale(format!(
                "collection `{name}` has been edited or removed since its picks were packed"
            ))),
            Some(PackedCollection { name, .. }) => {
                let [entry, variant] = [packed >> 16, packed].map(|bits| usize::from(bits as u16));
                self.library.raw(name, entry, variant.checked_sub(1))
            }
        }
    }

    /// Groups equal packed picks, in ascending order. It fails as [`unpack`](Self::unpack) does.
    pub fn partition(&self, packed: impl IntoIterator<Item = u64>) -> Result<Vec<PickBatch>> {
        let mut groups = BTreeMap::<u64, Vec<usize>>::new();
        for (point, packed) in packed.into_iter().enumerate() {
            groups.entry(packed).or_default().push(point);
        }
        let batch = |(packed, points)| Ok(PickBatch { pick: self.unpack(packed)?, points });
        groups.into_iter().map(batch).collect()
    }
}
