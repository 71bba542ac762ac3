//! Named Binary Tags, read in place.
//!
//! The parser is ours because `fastnbt` has no bound on depth, so a small chunk can overflow the
//! stack, and `simdnbt` needs a nightly compiler.

use wayworld::Result;

use crate::input::damaged;

/// The game's own limit.
const MAX_DEPTH: u32 = 512;

const END: u8 = 0;
const BYTE: u8 = 1;
const SHORT: u8 = 2;
const INT: u8 = 3;
const LONG: u8 = 4;
const FLOAT: u8 = 5;
const DOUBLE: u8 = 6;
const BYTES: u8 = 7;
const STRING: u8 = 8;
const LIST: u8 = 9;
const COMPOUND: u8 = 10;
const INTS: u8 = 11;
const LONGS: u8 = 12;

/// A tag's value, whose bytes have been checked to be complete.
#[derive(Clone, Copy)]
pub(super) struct Tag<'a> {
    kind: u8,
    bytes: &'a [u8],
}

impl<'a> Tag<'a> {
    pub(super) fn root(mut bytes: &'a [u8]) -> Result<Self> {
        let root = take_entry(&mut bytes, 0).flatten().map(|(_, tag)| tag);
        root.filter(|tag| tag.kind == COMPOUND).ok_or_else(|| {
            damaged(format!("its NBT data is malformed, or over {MAX_DEPTH} levels deep"))
        })
    }

    pub(super) fn bytes(self) -> &'a [u8] {
        self.bytes
    }

    /// A compound's member.
    pub(super) fn get(self, name: &str) -> Option<Self> {
        let mut rest = (self.kind == COMPOUND).then_some(self.bytes)?;
        let mut entries = std::iter::from_fn(|| take_entry(&mut rest, 0).flatten());
        entries.find(|entry| entry.0 == name.as_bytes()).map(|entry| entry.1)
    }

    /// A list's items. Any other tag has none.
    pub(super) fn items(self) -> impl Iterator<Item = Self> {
        let (kind, mut rest) = match self.kind {
            LIST => (self.bytes[0], &self.bytes[5..]),
            _ => (END, self.bytes),
        };
        std::iter::from_fn(move || take_value(&mut rest, kind, 0))
    }

    pub(super) fn integer(self) -> Option<i32> {
        match (self.kind, self.bytes) {
            (BYTE, &[byte]) => Some(byte.cast_signed().into()),
            (SHORT, &[high, low]) => Some(i16::from_be_bytes([high, low]).into()),
            (INT, bytes) => bytes.try_into().ok().map(i32::from_be_bytes),
            _ => None,
        }
    }

    pub(super) fn text(self) -> Option<&'a str> {
        (self.kind == STRING).then(|| str::from_utf8(&self.bytes[2..]).ok())?
    }

    /// A long array's elements, as big-endian bytes.
    pub(super) fn longs(self) -> Option<&'a [[u8; 8]]> {
        (self.kind == LONGS).then(|| self.bytes[4..].as_chunks().0)
    }
}

/// A compound's next name and value, or `Some(None)` at its end.
fn take_entry<'a>(rest: &mut &'a [u8], depth: u32) -> Option<Option<(&'a [u8], Tag<'a>)>> {
    match *rest.split_off_first()? {
        END => Some(None),
        kind => Some(Some((take_string(rest)?, take_value(rest, kind, depth)?))),
    }
}

fn take_value<'a>(rest: &mut &'a [u8], kind: u8, depth: u32) -> Option<Tag<'a>> {
    let start = *rest;
    let length = match kind {
        _ if depth > MAX_DEPTH => return None,
        BYTE => 1,
        SHORT => 2,
        INT | FLOAT => 4,
        LONG | DOUBLE => 8,
        BYTES => take_count(rest)?,
        INTS => take_count(rest)?.checked_mul(4)?,
        LONGS => take_count(rest)?.checked_mul(8)?,
        STRING => take_string(rest).map(|_| 0)?,
        LIST => {
            let kind = *rest.split_off_first()?;
            (0..take_count(rest)?)
                .try_fold(0, |_, _| take_value(rest, kind, depth + 1).map(|_| 0))?
        }
        COMPOUND => {
            while take_entry(rest, depth + 1)?.is_some() {}
            0
        }
        _ => return None,
    };
    rest.split_off(..length)?;
    Some(Tag { kind, bytes: &start[..start.len() - rest.len()] })
}

fn take_count(rest: &mut &[u8]) -> Option<usize> {
    Some(i32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?).max(0) as usize)
}

fn take_string<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u16::from_be_bytes(rest.split_off(..2)?.try_into().ok()?);
    rest.split_off(..usize::from(length))
}
