//! A Minecraft chunk's NBT, the same in each compression, or a region file.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use twox_hash::XxHash32;
use wayworld::Result;
use wayworld_import::{ImportOptions, anvil};

use crate::{Example, level, scratch};

const SECTOR: usize = 4096;
const COMPOUND: u8 = 10;

fn string(text: &str) -> Vec<u8> {
    [&(text.len() as u16).to_be_bytes(), text.as_bytes()].concat()
}

fn tag(kind: u8, name: &str, value: &[u8]) -> Vec<u8> {
    [&[kind], &*string(name), value].concat()
}

fn members(tags: &[Vec<u8>]) -> Vec<u8> {
    [tags.concat(), vec![0]].concat()
}

fn list(name: &str, compounds: &[Vec<u8>]) -> Vec<u8> {
    tag(9, name, &[vec![COMPOUND, 0, 0, 0, compounds.len() as u8], compounds.concat()].concat())
}

/// In the layout of 1.18 with sections of one block each, or in that of 1.13 with a mixed one.
pub fn chunk(is_new: bool) -> Vec<u8> {
    let block = |name| {
        let state = members(&[tag(8, "waterlogged", &string("true"))]);
        members(&[tag(8, "Name", &string(name)), tag(COMPOUND, "Properties", &state)])
    };
    let blocks = ["minecraft:air", "minecraft:oak_stairs", "oak_trapdoor"].map(block);
    let filled = |y: usize| {
        let states = members(&[list("palette", &blocks[y..=y])]);
        members(&[tag(1, "Y", &[y as u8]), tag(COMPOUND, "block_states", &states)])
    };
    let words = [vec![0, 0, 1, 0], vec![0x11; 128], vec![0x20; 1920]].concat();
    let mixed =
        members(&[tag(3, "Y", &[0; 4]), list("Palette", &blocks), tag(12, "BlockStates", &words)]);
    let mut level =
        vec![tag(3, "xPos", &[0; 4]), tag(2, "zPos", &[0; 2]), tag(8, "Status", &string("full"))];
    if is_new {
        level.push(list("sections", &[0, 1, 2].map(filled)));
    } else {
        level.push(list("Sections", &[mixed]));
        level = vec![tag(COMPOUND, "Level", &members(&level))];
    }
    level.push(tag(3, "DataVersion", &3000_i32.to_be_bytes()));
    tag(COMPOUND, "", &members(&level))
}

/// A region of one chunk, which is compressed by `scheme` already.
pub fn region(scheme: u8, packed: &[u8]) -> Vec<u8> {
    let mut file = vec![0; 2 * SECTOR];
    file[2..4].copy_from_slice(&[2, 1]);
    [&file, &(packed.len() as u32 + 1).to_be_bytes()[..], &[scheme], packed].concat()
}

pub fn examples() -> Vec<Example> {
    let (nbt, mut gzip) = (chunk(true), GzEncoder::new(Vec::new(), Compression::fast()));
    gzip.write_all(&nbt).unwrap();
    let (packed, sum) = (lz4_flex::compress(&nbt), XxHash32::oneshot(0x9747_b28c, &nbt));
    let head = [packed.len() as u32, nbt.len() as u32, sum & 0x0fff_ffff].map(u32::to_le_bytes);
    vec![
        (0, region(3, &nbt)),
        (1, gzip.finish().unwrap()),
        (2, super::heightmap::zlib(&nbt)),
        (3, chunk(false)),
        (4, [b"LZ4Block\x20", head.as_flattened(), &packed].concat()),
        (3, nbt),
    ]
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let file = match variant % 5 {
        0 => body,
        scheme => &region(scheme, body),
    };
    // Under this name, the region is where its first chunk says.
    level::exercise(&anvil::open(scratch::file("world.mca", file), &ImportOptions::default())?)
}
