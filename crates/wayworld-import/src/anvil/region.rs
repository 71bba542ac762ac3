//! A region file: a table of 32×32 chunks, each compressed alone.
//!
//! It is read here because `fastanvil` unpacks a chunk without a bound, and its LZ4 reader,
//! `lz4-java-wrc`, allocates up to 2 GiB if a block's header says so.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use flate2::read::{GzDecoder, ZlibDecoder};
use wayworld::Result;
use wayworld::terrain::MemoryGuard;

use crate::input::{damaged, invalid, limit, parse_file, room_for, unpack};

/// Chunks along a side.
pub(super) const SIDE: i32 = 32;
const SECTOR: u64 = 4096;
const MAX_CHUNK_BYTES: usize = 64 << 20;
/// Added to the compression scheme when a chunk has a file of its own.
const EXTERNAL: u8 = 128;

/// The chunks that a file has, counted from its corner.
pub(super) fn present(path: &Path) -> Result<Vec<[i32; 2]>> {
    let mut file = File::open(path)?;
    // The game leaves empty files behind.
    if file.metadata()?.len() == 0 {
        return Ok(Vec::new());
    }
    let table = read_at(&mut file, 0, SECTOR as usize)?;
    let used = (0..).zip(table.as_chunks::<4>().0).filter(|(_, entry)| **entry != [0; 4]);
    Ok(used.map(|(at, _)| [at % SIDE, at / SIDE]).collect())
}

/// The NBT data of a chunk, if the file has it.
pub(super) fn chunk(path: &Path, [x, z]: [i32; 2]) -> Result<Option<Vec<u8>>> {
    let mut file = File::open(path)?;
    let index = z.rem_euclid(SIDE) * SIDE + x.rem_euclid(SIDE);
    let entry = big_endian(&read_at(&mut file, index as u64 * 4, 4)?);
    if entry == 0 {
        return Ok(None);
    }
    let start = (entry >> 8) * SECTOR;
    let head = read_at(&mut file, start, 5)?;
    let (length, scheme) = (big_endian(&head[..4]), head[4]);
    if start < 2 * SECTOR || !(1..=MAX_CHUNK_BYTES as u64).contains(&length) {
        return Err(damaged("its place or length in the file is wrong"));
    }
    match scheme.checked_sub(EXTERNAL) {
        Some(scheme) => {
            let own_file = path.with_file_name(format!("c.{x}.{z}.mcc"));
            parse_file(&own_file, |packed| decompress(scheme, packed))
        }
        None => decompress(scheme, &read_at(&mut file, start + 5, length as usize - 1)?),
    }
    .map(Some)
}

fn read_at(file: &mut File, start: u64, length: usize) -> Result<Vec<u8>> {
    if start + length as u64 > file.metadata()?.len() {
        return Err(damaged("the file is cut short, or is not a region"));
    }
    let mut bytes = room_for(length)?;
    bytes.resize(length, 0);
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes)?;
    Ok(bytes)
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

fn decompress(scheme: u8, packed: &[u8]) -> Result<Vec<u8>> {
    match scheme {
        1 => unpack(GzDecoder::new(packed), MAX_CHUNK_BYTES),
        2 => unpack(ZlibDecoder::new(packed), MAX_CHUNK_BYTES),
        3 => unpack(packed, MAX_CHUNK_BYTES),
        4 => lz4_blocks(packed),
        _ => Err(invalid(format!("compression scheme {scheme} is not gzip, zlib, LZ4 or none"))),
    }
}

/// The block stream of lz4-java, which is not the LZ4 frame format.
fn lz4_blocks(mut packed: &[u8]) -> Result<Vec<u8>> {
    const STORED: u8 = 0x10;
    const CHECKSUM_SEED: u32 = 0x9747_b28c;
    let wrong = || damaged("its LZ4 data is damaged");
    let (mut bytes, mut memory) = (Vec::new(), MemoryGuard::default());
    while !packed.is_empty() {
        let head = packed.split_off(..21).and_then(|head| head.strip_prefix(b"LZ4Block"));
        let (method, words) = head.and_then(<[u8]>::split_first).ok_or_else(wrong)?;
        let [length, size, checksum] =
            [0, 1, 2].map(|i| u32::from_le_bytes(words.as_chunks().0[i]));
        let (block, start) = (packed.split_off(..length as usize).ok_or_else(wrong)?, bytes.len());
        if size == 0 {
            break;
        }
        if size as usize > MAX_CHUNK_BYTES - start {
            return Err(limit(format!("it unpacks to more than {MAX_CHUNK_BYTES} bytes")));
        }
        memory.reserve(&mut bytes, block.len().max(size as usize))?;
        if method & 0xf0 == STORED {
            bytes.extend(block);
        } else {
            bytes.resize(start + size as usize, 0);
            lz4_flex::block::decompress_into(block, &mut bytes[start..]).map_err(|_| wrong())?;
        }
        let hash = twox_hash::XxHash32::oneshot(CHECKSUM_SEED, &bytes[start..]);
        if bytes.len() - start != size as usize || hash & 0x0fff_ffff != checksum {
            return Err(wrong());
        }
    }
    Ok(bytes)
}
