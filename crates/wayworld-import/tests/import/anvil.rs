//! Minecraft regions, written here with another NBT library.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use fastnbt::{LongArray, Value, nbt};
use wayworld::ErrorKind;
use wayworld::terrain::{Material, Patch, PatchKey};
use wayworld_import::{ImportOptions, MaterialRules, open};

use crate::{assert_refused, bit_flips, each_span, voxels};

/// Seventeen blocks need five bits each, which don't fill a word.
const BLOCKS: [&str; 17] = [
    "air", "stone", "dirt", "sand", "gravel", "clay", "granite", "diorite", "andesite", "tuff",
    "calcite", "mud", "podzol", "bedrock", "water", "lava", "ice",
];

fn block_at(index: usize) -> usize {
    index * 7 % 31 % BLOCKS.len()
}

/// From `name key=value key=value`.
pub(crate) fn state(text: &str) -> Value {
    let (name, rest) = text.split_once(' ').unwrap_or((text, ""));
    let properties = BTreeMap::from_iter(rest.split(' ').filter_map(|pair| pair.split_once('=')));
    nbt!({"Name": name, "Properties": properties})
}

/// A chunk with one section at `y`, as the game of that data version saves it.
fn chunk(version: i32, [x, y, z]: [i32; 3], status: &str) -> Vec<u8> {
    let mut words = vec![0_i64; if version < 2529 { 320 } else { 342 }];
    for (index, bit) in (0..4096).flat_map(|index| (0..5).map(move |bit| (index, bit))) {
        let at = bit + if version < 2529 { index * 5 } else { index / 12 * 64 + index % 12 * 5 };
        words[at / 64] |= (block_at(index) as i64 >> bit & 1) << (at % 64);
    }
    let (data, y) = (LongArray::new(words), y as i8);
    let palette = BLOCKS.map(|name| state(&format!("minecraft:{name}"))).to_vec();
    let root = if version < 2844 {
        nbt!({"DataVersion": version, "Level": {"xPos": x, "zPos": z, "Status": status,
            "Sections": [{"Y": -1_i8}, {"Y": y, "Palette": palette, "BlockStates": data}]}})
    } else {
        nbt!({"DataVersion": version, "xPos": x, "zPos": z, "Status": status,
            "sections": [{"Y": y, "block_states": {"palette": palette, "data": data}}]})
    };
    fastnbt::to_bytes(&root).unwrap()
}

fn expected([x, y, z]: [i32; 3]) -> BTreeMap<[i32; 3], String> {
    let filled = (0..4096).filter(|&i| block_at(i as usize) != 0);
    let at = |i: i32| [x * 16 + i % 16, y * 16 + i / 256, z * 16 + i / 16 % 16];
    filled.map(|i| (at(i), BLOCKS[block_at(i as usize)].into())).collect()
}

pub(crate) fn write_region(path: &Path, [x, z]: [i32; 2], scheme: u8, packed: &[u8]) {
    let mut file = vec![0; 8192];
    let entry = 4 * (z.rem_euclid(32) * 32 + x.rem_euclid(32)) as usize;
    file[entry..entry + 4].copy_from_slice(&[0, 0, 2, (packed.len() / 4096 + 1) as u8]);
    file.extend([&(packed.len() as u32 + 1).to_be_bytes()[..], &[scheme], packed].concat());
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, file).unwrap();
}

fn zlib(bytes: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec_zlib(bytes, 1)
}

fn names(path: &Path) -> BTreeMap<[i32; 3], String> {
    voxels(&*open(path, &ImportOptions::default()).unwrap(), |material| material.name().into())
}

#[test]
fn every_layout_keeps_its_coordinates() {
    let folder = tempfile::tempdir().unwrap();
    let versions =
        [(1519, "postprocessed"), (2230, "full"), (2586, "full"), (3955, "minecraft:full")];
    for (version, status) in versions {
        for name in ["r.-1.2.mca", "Renamed.MCA"] {
            let path = folder.path().join(name);
            write_region(&path, [-3, 70], 2, &zlib(&chunk(version, [-3, 2, 70], status)));
            assert!(names(&path) == expected([-3, 2, 70]), "{version} {name}");
        }
    }
}

#[test]
fn a_world_is_read_in_every_compression() {
    let world = tempfile::tempdir().unwrap();
    let (mut all, folder) = (BTreeMap::new(), world.path().join("region"));
    for (x, scheme) in [(-2, 1), (-1, 2), (0, 3), (1, 4), (2, 130)] {
        let (nbt, mut packed) = (chunk(3337, [x * 32, -4, 1], "full"), Vec::new());
        match scheme {
            1 => flate2::write::GzEncoder::new(&mut packed, Default::default()).write_all(&nbt),
            2 => packed.write_all(&zlib(&nbt)),
            3 => packed.write_all(&nbt),
            4 => {
                let mut blocks = lz4_java_wrc::Lz4BlockOutput::new(&mut packed);
                blocks.write_all(&nbt).and_then(|()| blocks.flush())
            }
            _ => std::fs::write(folder.join("c.64.1.mcc"), zlib(&nbt)),
        }
        .unwrap();
        write_region(&folder.join(format!("r.{x}.0.mca")), [0, 1], scheme, &packed);
        all.extend(expected([x * 32, -4, 1]));
    }
    write_region(&folder.join("r.0.1.mca"), [0, 0], 3, &chunk(3337, [0, 0, 32], "features"));
    std::fs::write(folder.join("r.9.9.mca"), "").unwrap();
    std::fs::copy(folder.join("r.0.0.mca"), folder.join("r.0.0 (1).mca")).unwrap();
    assert!(names(world.path()) == all && names(&folder) == all);
}

#[test]
fn upgraded_chunks_and_the_palettes_of_26_3_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("r.0.0.mca");
    let top = |status: &str, former: &str, block: Value| {
        let chunk = nbt!({"DataVersion": 5023, "xPos": 0, "zPos": 0, "Status": status,
            "below_zero_retrogen": {"target_status": former},
            "sections": [{"Y": 0_i8, "block_states": {"palette": [block]}}]});
        write_region(&path, [0, 0], 3, &fastnbt::to_bytes(&chunk).unwrap());
        let mut highest = None;
        each_span(&*open(&path, &ImportOptions::default()).unwrap(), |_, _, top, _| {
            highest = Some(top)
        });
        highest
    };
    for (status, former, expected) in [
        ("empty", "heightmaps", Some(256)),
        ("minecraft:biomes", "minecraft:spawn", Some(256)),
        ("spawn", "", Some(256)),
        ("empty", "noise", None),
    ] {
        assert_eq!(top(status, former, state("stone")), expected, "{status} {former}");
    }
    // A slab is the lower half of its block by default.
    for (block, expected) in [
        (nbt!("minecraft:oak_slab"), 248),
        (nbt!({"": "minecraft:oak_slab"}), 248),
        (nbt!({"id": "minecraft:oak_slab", "properties": {"type": "top"}}), 256),
    ] {
        assert_eq!(top("full", "", block), Some(expected));
    }
}

#[test]
fn the_id_is_the_name_of_the_world() {
    let saves = tempfile::tempdir().unwrap();
    for (file, opened, id) in [
        ("A/region/r.0.0.mca", "A", "A"),
        ("A/region/r.0.0.mca", "A/region", "A"),
        ("A/region/r.0.0.mca", "A/region/..", "A"),
        ("A/region/r.0.0.mca", "A/region/r.0.0.mca", "A"),
        ("A/DIM-1/region/r.0.0.mca", "A/DIM-1", "A/the_nether"),
        ("B/dimensions/minecraft/overworld/region/r.0.0.mca", "B", "B"),
        ("B/dimensions/mod/moon/region/r.0.0.mca", "B/dimensions/mod/moon", "B/moon"),
        ("C/r.0.0.mca", "C", "C"),
        ("D/island.mca", "D/island.mca", "island"),
    ] {
        write_region(&saves.path().join(file), [0, 0], 3, &chunk(3337, [0; 3], "full"));
        let (path, options) = (saves.path().join(opened), ImportOptions::default());
        assert_eq!(open(&path, &options).unwrap().info().id(), Some(id));
        assert_eq!(open(&path, &options.with_id("mine")).unwrap().info().id(), Some("mine"));
    }
}

#[test]
fn the_table_of_blocks_can_be_extended() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("r.0.0.mca");
    let material = |block: &str, rules: &str| {
        let chunk = nbt!({"DataVersion": 3337, "xPos": 0, "zPos": 0,
            "sections": [{"Y": 0_i8, "block_states": {"palette": [state(block)]}}]});
        write_region(&path, [0, 0], 3, &fastnbt::to_bytes(&chunk).unwrap());
        let options = ImportOptions::default().with_rules(MaterialRules::parse(rules).unwrap());
        voxels(&*open(&path, &options).unwrap(), Material::clone).pop_first().unwrap().1
    };
    for (block, rules, solid_opaque_walkable) in [
        ("stone", "", [true, true, true]),
        ("mod:machine", "", [true, true, true]),
        ("red_stained_glass", "", [true, false, true]),
        ("oak_slab type=top", "", [true, false, true]),
        ("oak_slab type=double", "", [true, true, true]),
        ("oak_fence", "", [true, false, true]),
        ("campfire", "", [true, false, false]),
        ("campfire lit=false", "", [true, false, true]),
        ("mod:maple_slab", "", [true, false, true]),
        ("mod:red_gas", "mod:* = clear\n*_gas = blocked", [true, false, false]),
        ("oak_door", "oak_* = cost 2", [false, false, false]),
        ("oak_leaves", "oak_leaves = clear\n*_leaves = opaque", [true, true, true]),
        ("poppy", "", [false, false, false]),
        ("iron_door open=false", "iron_door[open=false] = solid", [true, false, true]),
        ("iron_door open=true", "iron_door[open=false] = solid", [false, false, false]),
        ("mod:fog", "# Mine\r\nMod:* = passable, clear", [false, false, false]),
        ("oak_leaves", "minecraft:*_leaves = opaque", [true, true, true]),
        ("poppy", "* = cost 2", [false, false, false]),
        ("stone", "st*n* = clear\nstone = blocked", [true, false, false]),
    ] {
        let found = material(block, rules);
        let traits = [found.is_solid(), found.is_opaque(), found.is_walkable()];
        assert_eq!(traits, solid_opaque_walkable, "{block}");
    }
    assert_eq!(material("rail waterlogged=true", "").name(), "water");
    assert_eq!(material("stone", "stone = #0180ff").color(), [1, 128, 255]);
    for (rules, words) in [
        ("\nstone", "line 2: write a rule"),
        ("stone = soild", "`soild` is not a trait"),
        ("stone = cost nan", "the cost `nan`"),
        ("stone = cost 1,5", "`5` is not a trait"),
        ("stone =", "no trait"),
    ] {
        assert_refused(MaterialRules::parse(rules), ErrorKind::Invalid, words);
    }
}

#[test]
fn old_and_foreign_files_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let refused = |name: &str, scheme, packed: &[u8], kind, words| {
        write_region(&folder.path().join(name), [1, 0], scheme, packed);
        assert_refused(open(folder.path().join(name), &ImportOptions::default()), kind, words);
    };
    let old = "r.0.0.mca: chunk (1, 0): it was saved before Minecraft 1.13";
    let bytes = |value| fastnbt::to_bytes::<Value>(&value).unwrap();
    refused("r.0.0.mca", 3, &chunk(1343, [1, 0, 0], ""), ErrorKind::Invalid, old);
    refused("r.0.0.mca", 3, &bytes(nbt!({"Level": {"xPos": 1}})), ErrorKind::Invalid, old);
    refused("r.0.0.mcr", 3, &[], ErrorKind::Invalid, "before Minecraft 1.13");
    refused("r.0.0.mca", 3, &bytes(nbt!({"DataVersion": 3337})), ErrorKind::Invalid, "`region`");
    refused("r.0.0.mca", 3, &[10, 0, 0].repeat(100_000), ErrorKind::Damaged, "levels deep");
    refused("r.0.0.mca", 2, &zlib(&vec![0; 65 << 20]), ErrorKind::Limit, "unpacks to more");
    refused("r.4000000.0.mca", 3, &chunk(3337, [1, 0, 0], "full"), ErrorKind::Limit, "past");
}

#[test]
fn a_damaged_chunk_never_panics() {
    let folder = tempfile::tempdir().unwrap();
    let (path, whole) = (folder.path().join("r.0.0.mca"), chunk(3337, [0; 3], "full"));
    write_region(&path, [0, 0], 3, &whole);
    let level = open(&path, &ImportOptions::default()).unwrap();
    let is_refused = |bytes: &[u8]| {
        write_region(&path, [0, 0], 3, bytes);
        level.read(PatchKey { x: 0, z: 0 }, &mut Patch::default()).is_err()
    };
    assert!((0..whole.len()).step_by(13).all(|end| is_refused(&whole[..end])));
    assert!(bit_flips(&whole).step_by(37).filter(|bytes| is_refused(bytes)).count() > 20);
}
