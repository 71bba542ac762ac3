//! Picks as 64 bits that can be saved, and the map that reads them back.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::draw::Draw;
use super::entry::Target;
use super::{Library, Pick};
use crate::base::space::hash::{FastMap, checksum, mix};
use crate::{Error, ErrorKind, Result};

const KIND: &str = "wayworld-collection-map";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Row {
    id: u32,
    name: String,
    /// In hexadecimal, which JavaScript reads without loss.
    hash: String,
}

/// The id, name and content hash of each collection that packed picks may name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CollectionMap {
    kind: String,
    version: u32,
    collections: Vec<Row>,
}

/// Of what each index means: the entries' targets, and their variants' materials. Maps hold it, so
/// what goes into it must never change.
fn hash_text(library: &Library, index: u16) -> String {
    let with_text = |hash: u64, text: &str| mix(hash ^ checksum(text.as_bytes()));
    let mut hash = 0;
    for entry in &library.source(index).entries {
        hash = match &entry.target {
            Target::Asset(path) => with_text(mix(hash ^ 1), path),
            Target::Collection(name) => with_text(mix(hash ^ 2), name),
            Target::Empty => mix(hash ^ 3),
        };
        for variant in &entry.variants {
            let with_slot = |hash, (slot, path)| with_text(mix(hash ^ u64::from(slot)), path);
            hash = variant.materials().fold(mix(hash ^ 4), with_slot);
        }
    }
    format!("{hash:016x}")
}

/// Packs picks, on any number of threads at once: from the top, 32 bits of collection id, 16 of
/// raw entry index, and 16 of the variant plus one.
#[derive(Clone, Debug)]
pub struct Packer {
    library: Library,
    ids: Vec<u32>,
}

impl Packer {
    /// A collection's id is a hash of its name and `salt`, which keeps packers apart.
    ///
    /// # Errors
    /// Two collections get the same id; another salt will part them.
    pub fn new(library: &Library, salt: u64) -> Result<Self> {
        let (mut ids, mut taken) = (Vec::new(), FastMap::default());
        for name in library.collections().iter().map(|collection| collection.name()) {
            let id = (Draw::seed(salt).named(name).0 >> 32) as u32;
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
    /// It is from another library.
    pub fn pack(&self, pick: Pick) -> Result<u64> {
        self.library.get(pick)?;
        Ok(u64::from(self.ids[usize::from(pick.collection())]) << 32 | u64::from(pick.low_bits()))
    }

    /// What to save beside the packed picks.
    pub fn map(&self) -> CollectionMap {
        let rows = self.ids.iter().zip(0..=u16::MAX).map(|(&id, index)| Row {
            id,
            name: self.library.source(index).name.clone(),
            hash: hash_text(&self.library, index),
        });
        CollectionMap { kind: KIND.into(), version: VERSION, collections: rows.collect() }
    }
}

/// The points that share one pick, to be drawn as instances.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PickBatch {
    /// The pick.
    pub pick: Pick,
    /// The pick as it was packed.
    pub packed: u64,
    /// The positions of its points in the list, in order.
    pub points: Vec<usize>,
}

/// Reads packed picks. It needs no picker.
#[derive(Clone, Debug)]
pub struct Unpacker {
    library: Library,
    /// Each id's name, and whether the library's collection is as it was.
    ids: FastMap<u32, (String, bool)>,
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
            for Row { id, name, hash } in &map.collections {
                let is_same = library.find(name).is_some_and(|at| hash_text(library, at) == *hash);
                let meaning = (name.clone(), is_same);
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
    /// Its collection is in no map, or has been removed or given other entries or variants since.
    pub fn unpack(&self, packed: u64) -> Result<Pick> {
        match self.ids.get(&((packed >> 32) as u32)) {
            None => Err(Error::invalid(format!("{packed:#018x} names no collection of the map"))),
            Some((name, false)) => Err(Error::stale(format!(
                "collection `{name}` has been edited or removed since its picks were packed"
            ))),
            Some((name, true)) => {
                let [entry, variant] = [packed >> 16, packed].map(|bits| usize::from(bits as u16));
                self.library.raw(name, entry, variant.checked_sub(1))
            }
        }
    }

    /// Sorts points into batches by their packed picks, in order of those.
    ///
    /// # Errors
    /// As [`unpack`](Self::unpack).
    pub fn partition(&self, packed: impl IntoIterator<Item = u64>) -> Result<Vec<PickBatch>> {
        let mut groups = BTreeMap::<u64, Vec<usize>>::new();
        for (point, packed) in packed.into_iter().enumerate() {
            groups.entry(packed).or_default().push(point);
        }
        let batch = |(packed, points)| Ok(PickBatch { pick: self.unpack(packed)?, packed, points });
        groups.into_iter().map(batch).collect()
    }
}
