//! Levels that once took memory out of all proportion, or aborted where there was too little.

use base64::Engine;
use wayworld::ErrorKind;
use wayworld::terrain::{MaterialId, Patch, PatchKey, Terrain, Voxels};
use wayworld_import::{ImportOptions, open};

use crate::heightmap::png;
use crate::{assert_refused, vox};

const MIB: u64 = 1 << 20;

/// The most heap memory that is in use while a file is opened.
fn peak_bytes(name: &str, content: &[u8], options: &ImportOptions) -> u64 {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, content).unwrap();
    allocation_counter::measure(|| drop(open(&path, options).unwrap())).bytes_max
}

#[track_caller]
fn assert_takes_under(max_bytes: u64, name: &str, content: &[u8]) {
    let peak = peak_bytes(name, content, &ImportOptions::default());
    assert!(peak < max_bytes, "{name} took {peak} bytes");
}

/// A 1-bit picture of 2048² whose every byte is `pattern`.
fn one_bit_picture(pattern: u8, is_interlaced: bool) -> Vec<u8> {
    // The bytes in a row of each pass, and its rows.
    let interlaced =
        [(32, 256), (32, 256), (64, 256), (64, 512), (128, 512), (128, 1024), (256, 1024)];
    let passes = if is_interlaced { &interlaced[..] } else { &[(256, 2048)] };
    let row = [pattern; 256];
    let rows = passes.iter().flat_map(|&(bytes, count)| std::iter::repeat_n(&row[..bytes], count));
    png([2048; 2], 1, 0, is_interlaced.into(), &Vec::from_iter(rows))
}

#[test]
fn a_simple_heightmap_takes_less_than_a_byte_a_pixel() {
    for (pattern, is_interlaced) in [(0, false), (0x55, false), (0x55, true)] {
        assert_takes_under(4 * MIB, "a.png", &one_bit_picture(pattern, is_interlaced));
    }
    assert_takes_under(4 * MIB, "a.r16", &vec![7; 2 * 2048 * 2048]);

    let surface = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&surface, one_bit_picture(0x55, false)).unwrap();
    let options = ImportOptions::default().with_surface_image(surface.path());
    assert!(peak_bytes("a.png", &one_bit_picture(0, false), &options) < 4 * MIB);
}

#[test]
fn a_text_map_takes_only_its_file_and_its_tiles() {
    let rows = (".".repeat(1025) + "\r\n").repeat(1025);
    assert_takes_under(3 * MIB + MIB / 4, "a.txt", rows.as_bytes());
    let map = format!("type octile\nheight 1025\nwidth 1025\nmap\n{rows}");
    assert_takes_under(3 * MIB + MIB / 4, "a.map", map.as_bytes());
}

fn tiled_map(side: u32, body: &str) -> String {
    format!(
        "<map orientation='orthogonal' width='{side}' height='{side}' tilewidth='8' tileheight='8'>\
         <tileset firstgid='1' tilewidth='8' tileheight='8'/>{body}</map>"
    )
}

/// A map of 1024² tiles with these ids.
fn tiled_layer(id: impl Fn(u32) -> u32) -> String {
    let bytes = Vec::from_iter((0..1 << 20).flat_map(|tile| id(tile).to_le_bytes()));
    let packed = miniz_oxide::deflate::compress_to_vec_zlib(&bytes, 1);
    let data = base64::prelude::BASE64_STANDARD.encode(packed);
    let data = format!("<data encoding='base64' compression='zlib'>{data}</data>");
    tiled_map(1024, &format!("<layer width='1024' height='1024'>{data}</layer>"))
}

#[test]
fn a_tiled_layer_is_painted_as_it_is_unpacked() {
    assert_takes_under(3 * MIB, "same.tmx", tiled_layer(|_| 1).as_bytes());
    assert_takes_under(128 * MIB, "distinct.tmx", tiled_layer(|tile| tile + 1).as_bytes());
}

#[test]
fn lone_voxels_do_not_take_whole_chunks() {
    let lone = Vec::from_iter((0..4096_u32).map(|i| [i, i >> 4, i >> 8].map(|v| (v << 4) as u8)));
    let voxels = Vec::from_iter(lone.into_iter().map(|[x, y, z]| [x, y, z, 1]));
    assert_takes_under(2 * MIB, "a.vox", &vox::file(&[vox::model([256; 3], &voxels)]));
}

#[test]
fn a_column_of_too_many_spans_is_refused_before_the_rest_of_its_patch_is_read() {
    let (mut level, mut patch) = (Voxels::default(), Patch::default());
    (0..4097).for_each(|y| level.set([0, 2 * y, 0], MaterialId::GROUND).unwrap());
    assert_refused(level.read(PatchKey { x: 0, z: 0 }, &mut patch), ErrorKind::Limit, "4096 spans");
}

#[cfg(target_os = "linux")]
mod capped {
    use std::path::Path;
    use std::process::Command;

    use wayworld::bake::BakeSettings;
    use wayworld::{Navigator, Result};

    use super::*;

    /// A quarter of the gibibyte that the manual speaks of, so that memory runs out sooner.
    const CAP_KIB: u32 = 256 << 10;
    const LEVEL_VARIABLE: &str = "WAYWORLD_CAPPED_LEVEL";

    fn bake(path: &Path) -> Result<Navigator> {
        let level = open(path, &ImportOptions::default())?;
        let settings = BakeSettings::for_level(level.info());
        Navigator::bake(level, &settings)
    }

    /// A glTF of `nodes`, whose mesh 0 has 4,096 triangles.
    fn gltf(nodes: &str) -> Vec<u8> {
        let triangle = [[0.0_f32, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0]];
        let bytes = Vec::from_iter(triangle.as_flattened().iter().flat_map(|v| v.to_le_bytes()));
        let data = base64::prelude::BASE64_STANDARD.encode(bytes.repeat(4096));
        format!(
            r#"{{"asset": {{"version": "2.0"}}, "nodes": [{nodes}{{}}],
            "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
            "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 12288, "type": "VEC3"}}],
            "bufferViews": [{{"buffer": 0, "byteLength": 147456}}],
            "buffers": [{{"byteLength": 147456, "uri": "data:;base64,{data}"}}]}}"#
        )
        .into()
    }

    /// Floors of 100 m square, one above another.
    fn storeys(count: u32) -> Vec<u8> {
        let floor = |y| format!("v 0 {y} 0\nv 0 {y} 99\nv 99 {y} 99\nv 99 {y} 0\nf -4 -3 -2 -1\n");
        String::from_iter((0..count).map(|storey| floor(3 * storey))).into()
    }

    /// Copies, side by side, of a model in which no voxel has the colour of the one below.
    fn mottled_voxels(copies: i32) -> Vec<u8> {
        let voxel = |i: u32| [i % 16, i / 16 % 16, i / 256, 1 + i / 256 % 2].map(|v| v as u8);
        let voxels = Vec::from_iter((0..4096).map(voxel).filter(|voxel| voxel[2] < 5));
        let mut chunks = vec![vox::model([16; 3], &voxels), vox::shape(1, 0)];
        chunks.push(vox::group(0, &Vec::from_iter(2..2 + copies)));
        for copy in 0..copies {
            let place = format!("{} 0 0", 16 * copy);
            chunks.push(vox::transform(2 + copy, 1, 0, &[], &[("_t", &place)]));
        }
        vox::file(&chunks)
    }

    /// The test runs itself under the cap for each level.
    #[test]
    fn what_does_not_fit_is_refused_with_the_size_that_it_needs() {
        if let Some(path) = std::env::var_os(LEVEL_VARIABLE) {
            return assert_refused(bake(path.as_ref()), ErrorKind::Limit, "MiB or more");
        }
        let objects = |text: &str| tiled_map(2, &format!("<objectgroup>{text}</objectgroup>"));
        let materials =
            "v 0 0 0\nv 0 0 1\nv 1 0 0\n".to_owned() + &"usemtl a\nf 1 2 3\n".repeat(1 << 21);
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in [
            ("instances.gltf", gltf(&r#"{"mesh": 0},"#.repeat(1024))),
            ("nodes.gltf", gltf(&"{},".repeat(1 << 20))),
            ("materials.obj", materials.into()),
            ("storeys.obj", storeys(80)),
            ("tags.tmx", objects(&"<a/> ".repeat(1 << 21)).into()),
            ("objects.tmx", objects(&"<object/>".repeat(1 << 19)).into()),
            ("mottled.vox", mottled_voxels(1 << 15)),
        ] {
            let path = folder.path().join(name);
            std::fs::write(&path, content).unwrap();
            let output = Command::new("sh")
                .args(["-c", &format!(r#"ulimit -v {CAP_KIB} && exec "$0" memory::capped::"#)])
                .arg(std::env::current_exe().unwrap())
                .env(LEVEL_VARIABLE, &path)
                // Each thread and each of glibc's arenas reserves address space.
                .envs([("RAYON_NUM_THREADS", "1"), ("MALLOC_ARENA_MAX", "1")])
                .output()
                .unwrap();
            let [out, errors] =
                [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
            assert!(out.contains("ok. 1 passed"), "{name}: {out}{errors}");
        }
    }
}
