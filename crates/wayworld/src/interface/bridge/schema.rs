//! Slots as providers declare them, the checked list of all slots, and typed handles to them.

use std::marker::PhantomData;
use std::ops::Range;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{SlotType, SlotValue};
use crate::base::setters::getters;
use crate::base::space::hash::{FastMap, checksum, mix};
use crate::{Error, Result};

/// How many ids a block has.
pub const BLOCK_SLOTS: u32 = 256;
/// The first id for games. Later releases add slots only below it.
pub const FIRST_GAME_SLOT: u32 = 1024;
const MAX_SLOT_ID: u32 = u16::MAX as u32;
/// A delta gives a path's length in one byte.
const MAX_PATH_BYTES: usize = u8::MAX as usize;

/// A slot's id, path and type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlotInfo {
    pub(super) id: u32,
    pub(super) path: String,
    #[serde(rename = "type")]
    pub(super) slot_type: SlotType,
}

impl SlotInfo {
    getters! {
        /// Its number, which never changes.
        id() -> u32;
        /// What it holds.
        slot_type() -> SlotType;
    }

    /// Its namespace and name, joined by a dot.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Its path up to the last dot.
    pub fn namespace(&self) -> &str {
        self.path.rsplit_once('.').map_or("", |(namespace, _)| namespace)
    }

    /// Whether the slot is in the namespace `prefix`, or in one below it.
    pub(super) fn is_under(&self, prefix: &str) -> bool {
        let rest = self.path.strip_prefix(prefix.strip_suffix('.').unwrap_or(prefix));
        rest.is_some_and(|rest| rest.starts_with('.'))
    }

    fn check(&self) -> Result<()> {
        let is_letter = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(is_letter);
        let error = if self.id > MAX_SLOT_ID {
            Error::limit(format!("the largest id is {MAX_SLOT_ID}"))
        } else if self.path.len() > MAX_PATH_BYTES {
            Error::limit(format!("its path is longer than {MAX_PATH_BYTES} bytes"))
        } else if !self.path.contains('.') || !self.path.split('.').all(is_word) {
            let path = &self.path;
            Error::invalid(format!("{path:?} is not words of letters, digits and _ joined by dots"))
        } else {
            return Ok(());
        };
        Err(error.within(format_args!("slot {}", self.id)))
    }
}

/// The slots of one namespace, in blocks of 256 ids that no other provider may use.
///
/// Ids go up to 65,535, and a game's start at [`FIRST_GAME_SLOT`]. A slot's path is up to 255
/// bytes: words of ASCII letters, digits and `_`, joined by dots. [`Schema::build`] checks all
/// this.
#[derive(Clone, Debug)]
pub struct Provider {
    namespace: String,
    first_id: u32,
    blocks: u32,
    slots: Vec<SlotInfo>,
}

impl Provider {
    /// Claims the block that starts at `first_id`, a multiple of [`BLOCK_SLOTS`].
    pub fn new(namespace: impl Into<String>, first_id: u32) -> Self {
        Self { namespace: namespace.into(), first_id, blocks: 1, slots: Vec::new() }
    }

    /// Sets how many blocks in a row it claims; 1 by default.
    #[must_use]
    pub fn with_blocks(self, blocks: u32) -> Self {
        Self { blocks, ..self }
    }

    /// Adds the slot `namespace.name`. A name is made of ASCII letters, digits and `_`.
    #[must_use]
    pub fn with_slot(mut self, id: u32, name: impl Into<String>, slot_type: SlotType) -> Self {
        let path = format!("{}.{}", self.namespace, name.into());
        self.slots.push(SlotInfo { id, path, slot_type });
        self
    }

    /// The ids of its blocks, if those are in range and hold all of its slots.
    fn checked_ids(&self) -> Result<Range<u32>> {
        let Self { namespace, first_id, blocks, slots } = self;
        let end = u64::from(*first_id) + u64::from(*blocks) * u64::from(BLOCK_SLOTS);
        if !first_id.is_multiple_of(BLOCK_SLOTS) {
            let cause = format!("its first id, {first_id}, is not a multiple of {BLOCK_SLOTS}");
            return Err(Error::invalid(cause).within(namespace));
        }
        if end > u64::from(MAX_SLOT_ID) + 1 {
            let cause = format!("its blocks go past the largest id, {MAX_SLOT_ID}");
            return Err(Error::limit(cause).within(namespace));
        }
        let ids = *first_id..end as u32;
        for slot @ SlotInfo { id, path, .. } in slots {
            if !ids.contains(id) {
                let cause = format!("id {id} is outside its provider's blocks, {ids:?}");
                return Err(Error::invalid(cause).within(path));
            }
            if slot.namespace() != namespace {
                return Err(Error::invalid("only a namespace may have dots").within(path));
            }
        }
        Ok(ids)
    }
}

/// A handle to a slot that holds a `T`. It works wherever the schema is the same.
#[derive(Clone, Copy, Debug)]
pub struct Slot<T> {
    schema_fingerprint: u64,
    index: u16,
    id: u16,
    holds: PhantomData<T>,
}

impl<T> Slot<T> {
    /// The slot's number.
    pub fn id(&self) -> u32 {
        self.id.into()
    }
}

/// Every slot of a bridge. It is stored as a list of `id`, `path` and `type`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Schema {
    slots: Vec<SlotInfo>,
    by_path: FastMap<String, usize>,
    /// A hash of all slots. A handle carries it, and is valid in any schema with the same hash.
    fingerprint: u64,
}

impl Schema {
    /// Joins providers, in any order. Blocks must not overlap, nor ids or paths repeat.
    pub fn build(providers: impl IntoIterator<Item = Provider>) -> Result<Self> {
        let (mut claims, mut slots) = (Vec::new(), Vec::new());
        for provider in providers {
            claims.push((provider.checked_ids()?, provider.namespace));
            slots.extend(provider.slots);
        }
        claims.sort_by_key(|(ids, _)| (ids.start, ids.end));
        for [(first, one), (second, other)] in claims.array_windows() {
            if second.start < first.end {
                let id = second.start;
                return Err(Error::invalid(format!("{one} and {other} both claim block {id}")));
            }
        }
        Self::from_slots(slots)
    }

    /// The slots, in order of id.
    pub fn slots(&self) -> &[SlotInfo] {
        &self.slots
    }

    /// The slot at `path`.
    pub fn find(&self, path: &str) -> Option<&SlotInfo> {
        self.by_path.get(path).map(|&index| &self.slots[index])
    }

    /// A handle to the slot at `path`, which must hold a `T`.
    pub fn slot<T: SlotValue>(&self, path: &str) -> Result<Slot<T>> {
        let &index = self.by_path.get(path).ok_or_else(|| no_such_slot(path))?;
        self.check_type(index, T::TYPE)?;
        let (index, id) = (index as u16, self.slots[index].id as u16);
        Ok(Slot { schema_fingerprint: self.fingerprint, index, id, holds: PhantomData })
    }

    /// Checks that every slot of `earlier` is still here, with the same id, path and type.
    ///
    /// UIs outlive builds, so store each release's schema with serde, and call this on it in a
    /// test.
    pub fn check_extends(&self, earlier: &Schema) -> Result<()> {
        for old @ SlotInfo { id, path, slot_type } in &earlier.slots {
            let now = match self.index_of_id(*id).map(|index| &self.slots[index]) {
                Ok(new) if new == old => continue,
                Ok(new) => format!("{} ({})", new.path, new.slot_type),
                Err(_) => "gone".into(),
            };
            return Err(Error::invalid(format!(
                "slot {id} was {path} ({slot_type}) and is now {now}; slots may only be added"
            )));
        }
        Ok(())
    }

    #[inline]
    pub(super) fn index_of<T>(&self, slot: Slot<T>) -> Result<usize> {
        if slot.schema_fingerprint == self.fingerprint {
            Ok(slot.index.into())
        } else {
            Err(foreign(slot.id))
        }
    }

    pub(super) fn index_of_id(&self, id: u32) -> Result<usize> {
        self.slots.binary_search_by_key(&id, SlotInfo::id).map_err(|_| no_such_slot(id))
    }

    pub(super) fn check_type(&self, index: usize, wanted: SlotType) -> Result<()> {
        let SlotInfo { path, slot_type, .. } = &self.slots[index];
        if *slot_type == wanted {
            return Ok(());
        }
        Err(Error::invalid(format!("{path} has type {slot_type}, not {wanted}")))
    }

    pub(super) fn from_slots(mut slots: Vec<SlotInfo>) -> Result<Self> {
        slots.iter().try_for_each(SlotInfo::check)?;
        slots.sort_by_key(SlotInfo::id);
        if let Some([one, other]) = slots.array_windows().find(|[one, other]| one.id == other.id) {
            let message = format!("{} and {} both have id {}", one.path, other.path, one.id);
            return Err(Error::invalid(message));
        }
        let (mut by_path, mut fingerprint) = (FastMap::default(), 0);
        for (index, SlotInfo { id, path, slot_type }) in slots.iter().enumerate() {
            if let Some(earlier) = by_path.insert(path.clone(), index) {
                let earlier = slots[earlier].id;
                return Err(Error::invalid(format!("slots {earlier} and {id} are both {path}")));
            }
            fingerprint = mix(fingerprint ^ (u64::from(*id) << 8 | *slot_type as u64));
            fingerprint = mix(fingerprint ^ checksum(path.as_bytes()));
        }
        Ok(Self { slots, by_path, fingerprint })
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.slots.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_slots(Vec::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

pub(super) fn no_such_slot(name: impl std::fmt::Display) -> Error {
    Error::invalid(format!("there is no slot {name}"))
}

#[cold]
fn foreign(id: u16) -> Error {
    Error::stale(format!("that handle to slot {id} is of another schema"))
}
