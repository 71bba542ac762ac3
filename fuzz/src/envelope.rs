//! The checksums and compression around stored files and messages.

use serde::de::DeserializeOwned;
use twox_hash::XxHash3_64;
use wayworld::{Error, ErrorKind, Result};

/// The bytes of a file's kind, version and checksum.
pub const HEADER: usize = 20;

pub fn seal(kind: &[u8; 8], version: u32, payload: &[u8]) -> Vec<u8> {
    [kind, &version.to_le_bytes()[..], &checksummed(payload)].concat()
}

/// A file of the same kind and version as another.
pub fn seal_like(file: &[u8], payload: &[u8]) -> Vec<u8> {
    [&file[..HEADER - size_of::<u64>()], &checksummed(payload)].concat()
}

fn checksummed(payload: &[u8]) -> Vec<u8> {
    [&XxHash3_64::oneshot(payload).to_le_bytes(), payload].concat()
}

/// A save or message of this JSON.
pub fn document(kind: &[u8; 8], json: &[u8]) -> Vec<u8> {
    seal(kind, 2, &lz4_flex::compress_prepend_size(json))
}

/// A save or recording of this JSON, in version 1.
pub fn old_document(kind: &[u8; 8], json: &[u8]) -> Vec<u8> {
    seal(kind, 1, &lz4_flex::compress_prepend_size(json))
}

/// A recording whose frames are the items of a JSON list.
pub fn recording(json: &[u8]) -> Result<Vec<u8>> {
    let mut bytes = [&b"WAYW-REC"[..], &2_u32.to_le_bytes()].concat();
    for frame in parse::<Vec<serde_json::Value>>(json)? {
        let block = checksummed(&lz4_flex::compress_prepend_size(frame.to_string().as_bytes()));
        let length = block.len() as u32;
        bytes.extend([&length.to_le_bytes()[..], &(!length).to_le_bytes(), &block].concat());
    }
    Ok(bytes)
}

/// The inverse of [`recording`].
pub fn json_of_recording(recording: &[u8]) -> Vec<u8> {
    let (mut frames, mut rest) = (Vec::new(), &recording[12..]);
    while let Some(&length) = rest.first_chunk() {
        let frame = rest.split_off(..8 + u32::from_le_bytes(length) as usize).unwrap();
        frames.push(lz4_flex::decompress_size_prepended(&frame[16..]).unwrap());
    }
    [&b"["[..], &frames.join(&b','), b"]"].concat()
}

pub fn json_of(document: Result<Vec<u8>>) -> Vec<u8> {
    lz4_flex::decompress_size_prepended(&document.unwrap()[HEADER..]).unwrap()
}

pub fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    serde_json::from_slice(json).map_err(|error| Error::new(ErrorKind::Damaged, error.to_string()))
}

pub fn put_number(out: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// A pack's block of these bytes.
pub fn block(raw: &[u8]) -> Vec<u8> {
    let (packed, mut block) = (lz4_flex::compress(raw), Vec::new());
    put_number(&mut block, raw.len() as u64);
    put_number(&mut block, packed.len() as u64);
    [block, packed].concat()
}

/// Unpacks the block at the start of `bytes`, and moves past it.
pub fn take_block(bytes: &mut &[u8]) -> Vec<u8> {
    let [raw, packed] = [0; 2].map(|_| {
        let end = bytes.iter().position(|&byte| byte < 0x80).unwrap();
        let number = bytes.split_off(..=end).unwrap();
        number.iter().rev().fold(0, |value, byte| value << 7 | usize::from(byte & 0x7f))
    });
    lz4_flex::decompress(bytes.split_off(..packed).unwrap(), raw).unwrap()
}
