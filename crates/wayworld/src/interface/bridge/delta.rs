//! Encodes and decodes deltas: the bytes that bring a remote reader up to date.
//!
//! Numbers are little-endian, with no padding.
//!
//! | Offset | Size | Holds |
//! |---|---|---|
//! | 0 | 3 | `WWD` |
//! | 3 | 1 | The format's version: 1 |
//! | 4 | 4 | The 32-bit FNV-1a hash of all bytes from offset 8 |
//! | 8 | 8 | The tick |
//! | 16 | 8 | The *version*, which the receiver confirms |
//! | 24 | 8 | The *base*. The delta has the slots that changed after this version. 0 marks a snapshot |
//! | 32 | 4 | The number of entries, which follow in order of id |
//!
//! An entry is a 2-byte id, a type byte and a value. A snapshot has an entry for every slot, each
//! followed by the slot's path as a text, so a receiver needs no schema in advance.
//!
//! | Type byte | Value |
//! |---|---|
//! | 0, bool | A byte: 0 or 1 |
//! | 1, int | 8 bytes, signed |
//! | 2, float | An IEEE 754 double |
//! | 3, vector | Three doubles |
//! | 4, text | A byte of length, then UTF-8 |
//!
//! A receiver ignores a delta whose version is not above its own. It refuses one whose base is
//! above its version, and confirms that version again. `web/src/slots.ts` in the viewer's crate is
//! a decoder in TypeScript.

use super::{SlotInfo, SlotType, Text, Value};
use crate::{Error, ErrorKind, Result};

const MAGIC: &[u8; 3] = b"WWD";
const FORMAT: u8 = 1;
/// Where the checksum is, and where the bytes that it covers start.
const CHECKSUM_AT: usize = 4;
const BODY_AT: usize = 8;

/// A delta holds the slots that changed after `base`, as they were at `version`.
#[derive(Clone, Copy, Debug)]
pub(super) struct DeltaHeader {
    pub tick: u64,
    pub version: u64,
    pub base: u64,
}

impl DeltaHeader {
    pub(super) fn is_snapshot(self) -> bool {
        self.base == 0
    }
}

/// FNV-1a, 32 bits: a line of code in any language, and no change of one byte gets past it.
fn checksum(bytes: &[u8]) -> [u8; 4] {
    let step = |hash: u32, &byte: &u8| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    bytes.iter().fold(0x811c_9dc5, step).to_le_bytes()
}

/// Replaces `out` with a delta, and returns how many slots it holds.
pub(super) fn encode<'a>(
    header: DeltaHeader,
    slots: impl Iterator<Item = (&'a SlotInfo, Value)>,
    out: &mut Vec<u8>,
) -> usize {
    out.clear();
    out.extend(MAGIC);
    out.extend([FORMAT, 0, 0, 0, 0]);
    out.extend([header.tick, header.version, header.base].map(u64::to_le_bytes).as_flattened());
    let count_at = out.len();
    out.extend([0; 4]);
    let mut count = 0_u32;
    for (slot, value) in slots {
        out.extend((slot.id() as u16).to_le_bytes());
        put_value(out, value);
        if header.is_snapshot() {
            put_text(out, slot.path());
        }
        count += 1;
    }
    out[count_at..][..4].copy_from_slice(&count.to_le_bytes());
    let sum = checksum(&out[BODY_AT..]);
    out[CHECKSUM_AT..BODY_AT].copy_from_slice(&sum);
    count as usize
}

fn put_value(out: &mut Vec<u8>, value: Value) {
    out.push(value.slot_type() as u8);
    match value {
        Value::Bool(value) => out.push(value.into()),
        Value::Int(value) => out.extend(value.to_le_bytes()),
        Value::Float(value) => out.extend(value.to_le_bytes()),
        Value::Vector(value) => out.extend(value.map(f64::to_le_bytes).as_flattened()),
        Value::Text(value) => put_text(out, value.as_str()),
    }
}

fn put_text(out: &mut Vec<u8>, text: &str) {
    out.push(text.len() as u8);
    out.extend(text.as_bytes());
}

/// Calls `each` with every entry's id, value and, in a snapshot, path. Ids ascend.
pub(super) fn decode(
    bytes: &[u8],
    mut each: impl FnMut(u32, Value, Option<&str>),
) -> Result<DeltaHeader> {
    let mut body = check_envelope(bytes)?;
    let header =
        DeltaHeader { tick: body.number()?, version: body.number()?, base: body.number()? };
    if header.version < header.base.max(1) {
        return Err(Error::damaged("its version is 0 or before its base"));
    }
    let mut lowest_id = 0;
    for _ in 0..u32::from_le_bytes(body.array()?) {
        let id = u32::from(u16::from_le_bytes(body.array()?));
        if id < lowest_id {
            return Err(Error::damaged(format!("slot {id} is out of order")));
        }
        lowest_id = id + 1;
        let value = body.value().map_err(|error| error.within(format_args!("slot {id}")))?;
        each(id, value, header.is_snapshot().then(|| body.text()).transpose()?);
    }
    if body.0.is_empty() {
        Ok(header)
    } else {
        Err(Error::damaged("there are bytes after its end"))
    }
}

/// Checks the magic bytes, the format and the checksum, and returns what follows them.
fn check_envelope(bytes: &[u8]) -> Result<DeltaReader<'_>> {
    let mut reader = DeltaReader(bytes);
    let [magic @ .., format] = reader.array::<4>()?;
    if magic != *MAGIC || format == 0 {
        return Err(Error::damaged("it does not start as one"));
    }
    if format > FORMAT {
        let message = format!(
            "it has format version {format}, and this Wayworld reads up to {FORMAT}; upgrade Wayworld"
        );
        return Err(Error::new(ErrorKind::Newer, message));
    }
    if reader.array()? != checksum(reader.0) {
        return Err(Error::damaged("its checksum does not match"));
    }
    Ok(reader)
}

/// The bytes that are yet to be read.
struct DeltaReader<'a>(&'a [u8]);

impl<'a> DeltaReader<'a> {
    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (first, rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        self.0 = rest;
        Ok(*first)
    }

    fn number(&mut self) -> Result<u64> {
        self.array().map(u64::from_le_bytes)
    }

    fn float(&mut self) -> Result<f64> {
        let number = Some(f64::from_bits(self.number()?)).filter(|number| number.is_finite());
        number.ok_or_else(|| Error::damaged("a number is not finite"))
    }

    fn text(&mut self) -> Result<&'a str> {
        let [length] = self.array()?;
        let bytes = self.0.split_off(..usize::from(length)).ok_or_else(cut_short)?;
        str::from_utf8(bytes).map_err(|_| Error::damaged("a text is not UTF-8"))
    }

    fn value(&mut self) -> Result<Value> {
        use SlotType::{Bool, Float, Int, Vector};
        let [code] = self.array()?;
        let types = [Bool, Int, Float, Vector, SlotType::Text];
        Ok(match types.into_iter().find(|&slot_type| slot_type as u8 == code) {
            Some(Bool) => match self.array()? {
                [byte @ (0 | 1)] => Value::Bool(byte == 1),
                [byte] => return Err(Error::damaged(format!("{byte} is not a bool"))),
            },
            Some(Int) => Value::Int(self.number()? as i64),
            Some(Float) => Value::Float(self.float()?),
            Some(Vector) => Value::Vector([self.float()?, self.float()?, self.float()?]),
            Some(SlotType::Text) => Value::Text(Text::new(self.text()?).map_err(as_damage)?),
            None => return Err(Error::damaged(format!("{code} is not a type"))),
        })
    }
}

fn cut_short() -> Error {
    Error::damaged("it is cut short")
}

/// Turns any error that a delta causes into one of a damaged file.
pub(super) fn as_damage(error: Error) -> Error {
    Error::damaged(error.to_string())
}
