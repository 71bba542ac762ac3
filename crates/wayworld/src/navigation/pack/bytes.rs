//! The encodings that the layouts of a pack's files are written in.
//!
//! | Name | Encoding |
//! |---|---|
//! | *unsigned* | LEB128 |
//! | *signed* | Zigzag, then LEB128 |
//! | *point* | Three signed numbers: X, Y and Z |
//! | *block* | The unsigned unpacked length, the unsigned packed length, and an LZ4 block |
//!
//! Numbers of a fixed width are little-endian. A block unpacks to at most 1 GiB, and to at most 255
//! times its packed length.

use crate::{Error, Result};

/// LZ4 can't shrink anything by more than this.
const MAX_RATIO: usize = 255;
pub(super) const MAX_BLOCK: usize = 1 << 30;

/// LEB128: seven bits to a byte, lowest first; the top bit says that more follow.
#[inline]
pub(super) fn put_unsigned(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Zigzag coding: the unsigned numbers stand for 0, -1, 1, -2 and so on.
#[inline]
pub(super) fn put_difference(out: &mut Vec<u8>, delta: i64) {
    put_unsigned(out, (delta << 1 ^ delta >> 63) as u64);
}

/// Writes `value - base`.
#[inline]
pub(super) fn put_signed(out: &mut Vec<u8>, value: i32, base: i32) {
    put_difference(out, i64::from(value) - i64::from(base));
}

/// Writes each coordinate as its difference from that of `base`.
pub(super) fn put_point(out: &mut Vec<u8>, point: [i32; 3], base: [i32; 3]) {
    (0..3).for_each(|axis| put_signed(out, point[axis], base[axis]));
}

/// Writes the length of `raw`, its length when compressed, and the LZ4 block.
pub(super) fn put_block(out: &mut Vec<u8>, raw: &[u8]) {
    let packed = lz4_flex::block::compress(raw);
    put_unsigned(out, raw.len() as u64);
    put_unsigned(out, packed.len() as u64);
    out.extend(packed);
}

/// Decompresses an LZ4 block, which must give exactly `length` bytes.
pub(crate) fn unpack(packed: &[u8], length: usize) -> Result<Vec<u8>> {
    if length > packed.len().saturating_mul(MAX_RATIO) {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length).map_err(|_| {
        Error::limit(format!("it unpacks to {length} bytes, which do not fit in memory"))
    })?;
    bytes.resize(length, 0);
    match lz4_flex::block::decompress_into(packed, &mut bytes) {
        Ok(written) if written == length => Ok(bytes),
        _ => Err(Error::damaged("a block can't be unpacked")),
    }
}

pub(super) struct PackedBlock<'a> {
    pub unpacked_len: usize,
    pub bytes: &'a [u8],
}

/// Reads from the front of its bytes what the `put_` functions wrote.
pub(super) struct ByteReader<'a>(pub &'a [u8]);

impl<'a> ByteReader<'a> {
    #[inline]
    pub(super) fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0.split_off(..count).ok_or_else(cut_short)
    }

    #[inline]
    pub(super) fn byte(&mut self) -> Result<u8> {
        self.0.split_off_first().copied().ok_or_else(cut_short)
    }

    #[inline]
    pub(super) fn unsigned<T: TryFrom<u64>>(&mut self) -> Result<T> {
        let mut value = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            value |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return T::try_from(value).map_err(|_| out_of_range());
            }
        }
        Err(out_of_range())
    }

    #[inline]
    pub(super) fn difference(&mut self) -> Result<i64> {
        self.unsigned().map(|value: u64| (value >> 1) as i64 ^ -((value & 1) as i64))
    }

    /// Reads a signed difference, and adds it to `base`.
    #[inline]
    pub(super) fn signed_from(&mut self, base: i32) -> Result<i32> {
        i32::try_from(self.difference()?.saturating_add(base.into())).map_err(|_| out_of_range())
    }

    pub(super) fn point_from(&mut self, [x, y, z]: [i32; 3]) -> Result<[i32; 3]> {
        Ok([self.signed_from(x)?, self.signed_from(y)?, self.signed_from(z)?])
    }

    /// A number that must be less than `count`.
    pub(super) fn index_below(&mut self, count: usize) -> Result<usize> {
        Some(self.unsigned()?).filter(|&index| index < count).ok_or_else(out_of_range)
    }

    /// A block, still packed.
    pub(super) fn packed_block(&mut self) -> Result<PackedBlock<'a>> {
        let (unpacked_len, packed_len): (usize, usize) = (self.unsigned()?, self.unsigned()?);
        if unpacked_len > packed_len.saturating_mul(MAX_RATIO).min(MAX_BLOCK) {
            return Err(too_large());
        }
        Ok(PackedBlock { unpacked_len, bytes: self.take(packed_len)? })
    }

    /// A block that unpacks to `max_len` bytes at most.
    pub(super) fn block(&mut self, max_len: usize) -> Result<Vec<u8>> {
        let PackedBlock { unpacked_len, bytes } = self.packed_block()?;
        if unpacked_len > max_len { Err(too_large()) } else { unpack(bytes, unpacked_len) }
    }

    pub(super) fn finish(self) -> Result<()> {
        if self.0.is_empty() { Ok(()) } else { Err(Error::damaged("it has bytes after its end")) }
    }
}

#[cold]
fn cut_short() -> Error {
    Error::damaged("it is cut short")
}

#[cold]
fn too_large() -> Error {
    Error::damaged("a block claims to be larger than it can be")
}

#[cold]
pub(super) fn out_of_range() -> Error {
    Error::damaged("a number in it is out of range")
}
