//! Checks on public files, in the folder that `WAYWORLD_DATA` names. Run them with `--ignored`.

mod meshes;
mod routes;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use fastnbt::Value;
use wayworld_import::{ImportOptions, moving_ai, open};

use crate::{each_span, vox, voxels};

fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let data = std::env::var_os("WAYWORLD_DATA").expect("WAYWORLD_DATA is not set");
    let paths = Path::new(&data).join(folder).read_dir().unwrap().map(|e| e.unwrap().path());
    let found: Vec<_> = paths.filter(|p| p.extension().is_some_and(|e| e == extension)).collect();
    assert!(!found.is_empty(), "no .{extension} files in {folder}");
    found
}

#[test]
#[ignore = "needs WAYWORLD_DATA"]
fn published_queries_start_and_end_on_open_tiles() {
    for path in files("grid", "map") {
        let mut floors = HashSet::new();
        each_span(&*open(&path, &ImportOptions::default()).unwrap(), |column, _, _, material| {
            floors.extend(material.is_walkable().then_some(column));
        });
        let text = std::fs::read_to_string(&path).unwrap();
        let symbols = text.split_once("map").unwrap().1;
        assert_eq!(floors.len(), symbols.matches(['.', 'G', 'S']).count(), "{path:?}");

        let path = path.with_extension("map.scen");
        let queries = moving_ai::open_scenario(&path).unwrap();
        let rows = std::fs::read_to_string(&path).unwrap().trim().lines().count();
        assert_eq!(queries.len(), rows - 1, "{path:?}");
        for end in queries.iter().flat_map(|query| [query.start, query.goal]) {
            assert!(floors.contains(&[end.x, end.z]), "{path:?}: {end:?}");
        }
    }
}

#[test]
#[ignore = "needs WAYWORLD_DATA"]
fn scenes_match_matrix_arithmetic() {
    for path in files("vox", "vox") {
        let ours = voxels(&*open(&path, &ImportOptions::default()).unwrap(), vox::looks);
        assert!(ours == vox::reference(&std::fs::read(&path).unwrap()), "{path:?}");
    }
}

/// A grey picture's width, and its pixels from 0 to 255.
fn greys(path: &Path) -> (usize, Vec<f64>) {
    let bytes = std::io::Cursor::new(std::fs::read(path).unwrap());
    let mut reader = png::Decoder::new(bytes).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut pixels).unwrap();
    let wide = |&pair: &[u8; 2]| f64::from(u16::from_be_bytes(pair)) / 257.0;
    let greys = match frame.bit_depth {
        png::BitDepth::Eight => pixels.into_iter().map(f64::from).collect(),
        _ => pixels.as_chunks().0.iter().map(wide).collect(),
    };
    (frame.width as usize, greys)
}

#[test]
#[ignore = "needs WAYWORLD_DATA"]
fn heights_match_the_pixels() {
    for path in files("heightmap", "png") {
        let (width, greys) = greys(&path);
        let level = open(&path, &ImportOptions::default()).unwrap();
        let mut columns = 0;
        each_span(&*level, |[x, z], _, top, _| {
            let grey = greys[z as usize * width + x as usize];
            assert!((f64::from(top) * level.info().height_step() - grey).abs() < 0.002, "{path:?}");
            columns += 1;
        });
        assert_eq!(columns, greys.len());
    }
}

/// The game keeps the height of the highest block of each column, apart from the blocks.
#[test]
#[ignore = "needs WAYWORLD_DATA"]
fn regions_match_their_own_height_maps() {
    for (version, finished) in [("1.19.4", 144), ("1.21.1", 16)] {
        for path in files(&format!("anvil/{version}"), "mca") {
            let mut tops = HashMap::new();
            let level = open(path.parent().unwrap(), &ImportOptions::default()).unwrap();
            each_span(&*level, |column, bottom, top, material| {
                // A fence reaches half way into the block above.
                let is_fence = material.name().ends_with("_fence") && (top - bottom) % 16 == 8;
                tops.insert(column, (top + if is_fence { 0 } else { 15 }).div_euclid(16));
            });
            assert_eq!(tops.len(), finished * 256);
            let file = std::fs::read(&path).unwrap();
            let mut maps = HashMap::new();
            for ([x, z], top) in tops {
                let chunk = (z / 16 * 32 + x / 16) as usize;
                let words = maps.entry(chunk).or_insert_with(|| surface_heights(&file, chunk));
                let at = (z % 16 * 16 + x % 16) as usize;
                assert_eq!(i64::from(top), (words[at / 7] >> (at % 7 * 9) & 511) - 64, "{x}, {z}");
            }
        }
    }
}

fn chunk_nbt(region: &[u8], chunk: usize) -> Vec<u8> {
    let sector = u32::from_be_bytes(region.as_chunks().0[chunk]) as usize >> 8;
    miniz_oxide::inflate::decompress_to_vec_zlib(&region[sector * 4096 + 5..]).unwrap()
}

fn surface_heights(region: &[u8], chunk: usize) -> Vec<i64> {
    let nbt = chunk_nbt(region, chunk);
    let member = |value: Value, name: &str| match value {
        Value::Compound(mut members) => members.remove(name).unwrap(),
        _ => panic!("no {name}"),
    };
    match member(member(fastnbt::from_bytes(&nbt).unwrap(), "Heightmaps"), "WORLD_SURFACE") {
        Value::LongArray(words) => words.into_inner(),
        _ => panic!("no heights"),
    }
}
