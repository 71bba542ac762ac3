//! Ids of what is in a world: 3 bits of kind, 8 of the world's stamp, and a number.

use std::sync::atomic::{AtomicUsize, Ordering};

use wayworld::character::CharacterId;
use wayworld::crowd::AgentId;
use wayworld::graph::{BlockId, DoorId, LinkId, ObstacleId, PaintId};
use wayworld::terrain::PartId;
use wayworld::world::WatcherId;

use super::memory::name_of;
use super::{Failure, Result, WwStatus};

const INDEX_BITS: u32 = 21;
const NUMBER_BITS: u32 = INDEX_BITS + 32;
const NUMBER_MASK: u64 = (1 << NUMBER_BITS) - 1;
/// Parts share their kind with obstacles, and have this bit of the number set.
const PART_BIT: u64 = 1 << (NUMBER_BITS - 1);

/// An agent of a world. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwAgentId {
    pub bits: u64,
}

/// A door of a world. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwDoorId {
    pub bits: u64,
}

/// A link of a world. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwLinkId {
    pub bits: u64,
}

/// A block that is in force. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwBlockId {
    pub bits: u64,
}

/// A cost that has been painted on. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwPaintId {
    pub bits: u64,
}

/// An obstacle of a world. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwObstacleId {
    pub bits: u64,
}

/// A part of a world. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwPartId {
    pub bits: u64,
}

/// A camera or a point of focus in a world. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwWatcherId {
    pub bits: u64,
}

/// A character of a world. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct WwCharacterId {
    pub bits: u64,
}

pub(crate) trait Id: Copy {
    type Raw: RawId<Id = Self>;

    /// `None` if there are too many of its kind.
    fn number(self) -> Option<u64>;
    fn from_number(number: u64) -> Option<Self>;
}

pub(crate) trait RawId: Copy + Default {
    type Id: Id<Raw = Self>;
    const KIND: u64;

    fn bits(self) -> u64;
    fn from_bits(bits: u64) -> Self;
}

macro_rules! id {
    ($kind:literal, $raw:ident, $id:ident, $number:expr, $from_number:expr) => {
        impl Id for $id {
            type Raw = $raw;

            fn number(self) -> Option<u64> {
                ($number)(self)
            }

            fn from_number(number: u64) -> Option<Self> {
                ($from_number)(number)
            }
        }

        impl RawId for $raw {
            type Id = $id;
            const KIND: u64 = $kind;

            fn bits(self) -> u64 {
                self.bits
            }

            fn from_bits(bits: u64) -> Self {
                Self { bits }
            }
        }
    };
}

id!(1, WwAgentId, AgentId, |id: Self| squeezed(id.to_bits()), |n| Some(Self::from_bits(widened(
    n
))));
id!(2, WwDoorId, DoorId, |id: Self| squeezed(id.to_bits()), |n| Some(Self::from_bits(widened(n))));
id!(7, WwLinkId, LinkId, |id: Self| squeezed(id.to_bits()), |n| Some(Self::from_bits(widened(n))));
id!(4, WwBlockId, BlockId, |id: Self| squeezed(id.to_bits()), |n| Some(Self::from_bits(widened(
    n
))));
id!(5, WwPaintId, PaintId, |id: Self| squeezed(id.to_bits()), |n| Some(Self::from_bits(widened(
    n
))));
// No world has the stamp 0, so this kind's ids are not zero either.
id!(0, WwObstacleId, ObstacleId, |id: Self| squeezed(id.to_bits()), |n| Some(Self::from_bits(
    widened(n)
)));
id!(
    0,
    WwPartId,
    PartId,
    |id: Self| squeezed(id.to_bits()).filter(|&n| n < PART_BIT).map(|n| n | PART_BIT),
    |n: u64| n.checked_sub(PART_BIT).map(|n| Self::from_bits(widened(n)))
);
id!(6, WwWatcherId, WatcherId, |id: Self| Some(id.to_bits()), |n| Some(Self::from_bits(n)));
// Its top bit is clear, so that it fits in the int payload of an attack.
id!(3, WwCharacterId, CharacterId, |id: Self| Some(id.into()), |n: u64| n.try_into().ok());

/// The number for a generation and an index of 32 bits each.
fn squeezed(bits: u64) -> Option<u64> {
    let index = u64::from(bits as u32);
    (index < 1 << INDEX_BITS).then_some(bits >> 32 << INDEX_BITS | index)
}

fn widened(number: u64) -> u64 {
    (number >> INDEX_BITS << 32) | (number % (1 << INDEX_BITS))
}

/// Tells a world's ids from those of the 254 worlds that were built before it or after it.
#[derive(Clone, Copy)]
pub(crate) struct Stamp(pub u8);

impl Stamp {
    /// Of a server's agents, as its client sees them. No world has it.
    pub(crate) const REMOTE: Self = Self(0);

    pub(crate) fn fresh() -> Self {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        Self((MADE.fetch_add(1, Ordering::Relaxed) % 255) as u8 + 1)
    }

    fn prefix<R: RawId>(self) -> u64 {
        (R::KIND << 8 | u64::from(self.0)) << NUMBER_BITS
    }

    pub(crate) fn give<I: Id>(self, id: I) -> I::Raw {
        RawId::from_bits(id.number().map_or(0, |number| self.prefix::<I::Raw>() | number))
    }

    pub(crate) fn give_maybe<I: Id>(self, id: Option<I>) -> I::Raw {
        id.map(|id| self.give(id)).unwrap_or_default()
    }

    /// For what has just been added, which `undo` takes away if no id can name it.
    pub(crate) fn give_new<I: Id>(
        self,
        id: I,
        undo: impl FnOnce(I) -> wayworld::Result<()>,
    ) -> Result<I::Raw> {
        if id.number().is_none() {
            undo(id)?;
            let message = format!("a world has at most {} of each kind of thing", 1 << INDEX_BITS);
            return Err(Failure(WwStatus::Limit, message));
        }
        Ok(self.give(id))
    }

    pub(crate) fn take<R: RawId>(self, raw: R) -> Result<R::Id> {
        let is_own = raw.bits() & !NUMBER_MASK == self.prefix::<R>();
        is_own.then(|| Id::from_number(raw.bits() & NUMBER_MASK)).flatten().ok_or_else(|| {
            let name = name_of::<R>();
            Failure(WwStatus::Stale, format!("that is no {name}, or it is of another world"))
        })
    }

    pub(crate) fn take_maybe<R: RawId>(self, raw: R) -> Result<Option<R::Id>> {
        (raw.bits() != 0).then(|| self.take(raw)).transpose()
    }
}
