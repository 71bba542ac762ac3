//! The JSON of a GLB with a fixed buffer, a `.gltf` file, or a whole GLB.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use wayworld::Result;
use wayworld_import::{ImportOptions, collections, mesh};

use crate::{Example, level, scratch};

/// Four corners, six indices with padding, a rotation, and numbers that no accessor starts with.
fn buffer() -> Vec<u8> {
    let floats = |all: &[f32]| Vec::from_iter(all.iter().flat_map(|v| v.to_le_bytes()));
    let corners = floats(&[0., 0., 0., 0., 0., 3., 3., 0., 0., 3., 0.3, 3.]);
    let rest = floats(&[0., 0., 0., 1., 1e9, -1e30, f32::INFINITY, f32::NAN]);
    [corners, vec![0, 1, 2, 2, 1, 3, 0, 0], rest].concat()
}

fn glb(json: &[u8]) -> Vec<u8> {
    let json = [json, &b"   "[..json.len().next_multiple_of(4) - json.len()]].concat();
    let chunk = |kind, data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let chunks = [chunk(b"JSON", &json), chunk(b"BIN\0", &buffer())].concat();
    [&b"glTF\x02\0\0\0"[..], &(chunks.len() as u32 + 12).to_le_bytes(), &chunks].concat()
}

pub fn examples() -> Vec<Example> {
    let accessor = |view: u8, component: u32, count: u8, kind: &str| {
        json!({"bufferView": view, "byteOffset": 0, "componentType": component, "count": count,
            "type": kind, "normalized": false, "min": [0.0, 0.0, 0.0], "max": [3.0, 0.3, 3.0]})
    };
    let sparse = json!({"componentType": 5122, "count": 3, "type": "VEC3", "normalized": true,
        "sparse": {"count": 2, "indices": {"bufferView": 1, "byteOffset": 0, "componentType": 5121},
            "values": {"bufferView": 1, "byteOffset": 0}}});
    let instancing = json!({"attributes": {"TRANSLATION": 0, "ROTATION": 2, "SCALE": 3}});
    let mut document = json!({
        "asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0, 3]}],
        "extensionsRequired": [],
        "nodes": [
            {"name": "Hall", "mesh": 0, "children": [1, 2, 4], "translation": [0.5, 0.0, 0.5],
                "rotation": [0.0, 0.0, 0.0, 1.0], "scale": [1.0, 1.0, 1.0]},
            {"name": "Door_key_red", "mesh": 1,
                "matrix": [0.0, 0.5, 0.0, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.4, 0.0, 1.0, 0.0, 1.0, 1.0]},
            {"name": "socket"},
            {"mesh": 1, "extensions": {"EXT_mesh_gpu_instancing": instancing}},
            {"name": "UCX_Roof_NoWalk", "mesh": 0, "translation": [0.0, 3.0, 0.0]},
        ],
        "meshes": [
            {"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0, "mode": 4}]},
            {"primitives": [{"attributes": {"POSITION": 0}, "mode": 5},
                {"attributes": {"POSITION": 3}, "mode": 6, "material": 1}]},
        ],
        "materials": [{"name": "Mud_cost3"}, {"name": "M_Water"}],
        "accessors": [accessor(0, 5126, 4, "VEC3"), accessor(1, 5121, 6, "SCALAR"),
            accessor(2, 5126, 1, "VEC4"), sparse],
        "bufferViews": [{"buffer": 0, "byteLength": 48, "byteStride": 12},
            {"buffer": 0, "byteOffset": 48, "byteLength": 40},
            {"buffer": 0, "byteOffset": 56, "byteLength": 32}],
        "buffers": [{"byteLength": 88}],
    });
    let embedded = document.to_string().into_bytes();
    let mut examples = vec![(2, glb(&embedded)), (0, embedded.clone()), (3, embedded)];
    document["buffers"][0]["uri"] =
        format!("data:;base64,{}", BASE64_STANDARD.encode(buffer())).into();
    examples.push((1, document.to_string().into()));
    let compressed: [&[u8]; 3] = [
        include_bytes!("../../../crates/wayworld-import/tests/fixtures/draco.glb"),
        include_bytes!("../../../crates/wayworld-import/tests/fixtures/meshopt.glb"),
        include_bytes!("../../../crates/wayworld-import/tests/fixtures/meshopt-floats.glb"),
    ];
    examples.extend(compressed.map(|file| (2, file.into())));
    examples
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let bytes = if matches!(variant % 4, 0 | 3) { &glb(body) } else { body };
    if variant % 4 == 3 {
        // As an asset, it gives an entry bounds and sockets.
        let text = r#"collections.one.entries = [{ asset = "asset.glb", blocks = true }]"#;
        let path = scratch::file("asset.glb", bytes).with_file_name("one.toml");
        return super::collections::exercise(&collections::parse_toml(text, path)?.recipe);
    }
    level::exercise(&mesh::parse(bytes, "level.gltf", &ImportOptions::default())?)
}
