//! Files whose checksums are right and whose contents are not.

use super::bytes::{ByteReader, MAX_BLOCK, put_block, put_unsigned};
use super::nav_file::{self, expect_key, put_key};
use super::outline_file::decode_outlines;
use super::terrain_file::TerrainFile;
use super::{FileKind, encode_region, encode_tile};
use crate::base::job::{UNMETERED, at_once};
use crate::base::space::{Lattice, RegionKey};
use crate::level::terrain::{Area, MaterialId, Patch, PatchKey, Terrain, Voxels};
use crate::navigation::bake::{BakeSettings, Baker, Layout};
use crate::{ErrorKind, Result};

const KEY: RegionKey = RegionKey::new(0, 0, 0);

/// Two floors with a step between them.
fn level() -> Voxels {
    let mut level = Voxels::default();
    level.fill([2, 0, 2], [6, 0, 5], MaterialId::GROUND).unwrap();
    level.fill([2, 3, 2], [4, 3, 4], MaterialId::GROUND).unwrap();
    level.set([5, 1, 4], MaterialId::GROUND).unwrap();
    level
}

fn nav_file() -> (Vec<u8>, Layout) {
    let terrain = level();
    let layout =
        Layout::new(&BakeSettings::default().with_lattice(Lattice::Hex), terrain.info()).unwrap();
    let baker = Baker { terrain: &terrain, layout: &layout };
    let window = layout.columns_over(Area::new([0, 0], [9, 9]).unwrap()).unwrap();
    (encode_region(&at_once(baker.bake_region(KEY, Some(window), &UNMETERED)).unwrap()), layout)
}

fn terrain_file() -> Vec<u8> {
    encode_tile(&level(), Area::new([0, 0], [16, 16]).unwrap()).unwrap().unwrap().bytes
}

fn read_terrain(file: Vec<u8>) -> Result<()> {
    TerrainFile::new(file)?.read(
        PatchKey { x: 0, z: 0 },
        &Default::default(),
        &mut Patch::default(),
    )
}

/// Every truncation but the empty one must be refused. Other changes may also decode to something.
fn assert_survives_changes(bytes: &[u8], decode: impl Fn(&[u8]) -> Result<()>) {
    decode(bytes).unwrap();
    for end in 1..bytes.len() {
        assert_eq!(decode(&bytes[..end]).unwrap_err().kind(), ErrorKind::Damaged, "cut at {end}");
    }
    let mut refused = 0;
    for at in 0..bytes.len() {
        let flips = (0..8).map(|bit| vec![bytes[at] ^ 1 << bit]);
        let numbers = [vec![0xfe, 0xff, 0xff, 0xff, 0x0f], vec![0xff; 11], Vec::new()];
        for replacement in flips.chain(numbers) {
            if let Err(error) = decode(&[&bytes[..at], &replacement, &bytes[at + 1..]].concat()) {
                assert_eq!(error.kind(), ErrorKind::Damaged, "{error}");
                refused += 1;
            }
        }
    }
    assert!(refused > bytes.len());
}

fn decode_region(
    bytes: &[u8],
    key: RegionKey,
    layout: &Layout,
) -> crate::Result<crate::navigation::graph::Region> {
    at_once(nav_file::decode_region(bytes, key, layout, &UNMETERED))
}

#[test]
fn a_nav_file_with_wrong_contents_never_panics() {
    let (file, layout) = nav_file();
    let decode =
        |payload: &[u8]| decode_region(&FileKind::Nav.with_header(payload), KEY, &layout).map(drop);
    let mut reader = FileKind::Nav.open(&file).unwrap();
    assert_survives_changes(reader.0, decode);

    expect_key(&mut reader, KEY).unwrap();
    assert_survives_changes(&reader.block(MAX_BLOCK).unwrap(), |raw| {
        let mut payload = Vec::new();
        put_key(&mut payload, KEY);
        put_block(&mut payload, raw);
        decode(&payload)
    });
}

#[test]
fn a_terrain_file_with_wrong_contents_never_panics() {
    let (file, decode) =
        (terrain_file(), |payload: &[u8]| read_terrain(FileKind::Terrain.with_header(payload)));
    let ByteReader(payload) = FileKind::Terrain.open(&file).unwrap();
    assert_survives_changes(payload, decode);

    assert_survives_changes(&ByteReader(&payload[1..]).block(MAX_BLOCK).unwrap(), |raw| {
        let mut payload = Vec::new();
        put_unsigned(&mut payload, 0);
        put_block(&mut payload, raw);
        decode(&payload)
    });
}

#[test]
fn a_later_version_is_newer_and_another_region_is_damage() {
    let ((mut nav, layout), mut terrain) = (nav_file(), terrain_file());
    let elsewhere = decode_region(&nav, RegionKey::new(1, 0, 0), &layout);
    assert_eq!(elsewhere.unwrap_err().kind(), ErrorKind::Damaged);
    assert_eq!(read_terrain(nav.clone()).unwrap_err().kind(), ErrorKind::Damaged);
    (nav[8], terrain[8]) = (nav[8] + 1, terrain[8] + 1);
    assert_eq!(decode_region(&nav, KEY, &layout).unwrap_err().kind(), ErrorKind::Newer);
    assert_eq!(read_terrain(terrain).unwrap_err().kind(), ErrorKind::Newer);
}

/// A block that claims a length, with enough bytes that LZ4 might unpack to it.
fn claim(payload: &mut Vec<u8>, length: u64) {
    [length, length / 200].into_iter().for_each(|number| put_unsigned(payload, number));
    payload.resize(payload.len() + length as usize / 200, 0);
}

#[test]
fn a_block_past_its_limit_is_not_unpacked() {
    let (mut terrain, mut nav) = (vec![0], Vec::new());
    put_key(&mut nav, KEY);
    let mut outline = [&nav[..], &[2]].concat();
    claim(&mut terrain, (32 << 20) + 1);
    claim(&mut nav, (1 << 30) + 1);
    for result in [
        read_terrain(FileKind::Terrain.with_header(&terrain)),
        decode_region(&FileKind::Nav.with_header(&nav), KEY, &nav_file().1).map(drop),
    ] {
        assert!(result.unwrap_err().to_string().contains("larger than it can be"));
    }
    claim(&mut outline, 16 << 20);
    claim(&mut outline, (16 << 20) + 1);
    assert!(decode_outlines(&FileKind::Outline.with_header(&outline), KEY, 2).unwrap().is_empty());
}

#[test]
fn a_region_lists_each_stack_once() {
    let (file, layout) = nav_file();
    let mut reader = FileKind::Nav.open(&file).unwrap();
    expect_key(&mut reader, KEY).unwrap();
    let mut payload = Vec::new();
    put_key(&mut payload, KEY);
    put_block(&mut payload, &reader.block(MAX_BLOCK).unwrap().repeat(2));
    let twice = decode_region(&FileKind::Nav.with_header(&payload), KEY, &layout);
    assert_eq!(twice.unwrap_err().kind(), ErrorKind::Damaged);
}
