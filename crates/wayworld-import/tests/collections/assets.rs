//! What is read from the files that a collection names.

use std::fs;

use serde_json::json;
use wayworld::collection::{Bounds, Transform};
use wayworld::scatter::Scatter;
use wayworld::terrain::{Terrain, TileMap};
use wayworld_import::collections::{Loaded, open};

use crate::entry;

fn load(toml: &str, files: &[(&str, &[u8])]) -> Loaded {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files.iter().chain(&[("all.toml", toml.as_bytes())]) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    open(folder.path().join("all.toml")).unwrap()
}

/// A cart of one triangle, with a collision mesh, a lamp, and sockets that are turned these ways.
fn cart(turns: &[Transform]) -> Vec<u8> {
    let mut nodes = vec![
        json!({ "name": "cart", "mesh": 0, "children": Vec::from_iter(1..3 + turns.len()) }),
        json!({ "name": "UCX_cart", "mesh": 0, "scale": [0.5, 0.5, 0.5] }),
        json!({ "name": "lamp", "mesh": 0, "translation": [0, 4, 0] }),
    ];
    nodes.extend(turns.iter().enumerate().map(|(n, at)| {
        json!({ "name": format!("hook{n}"), "translation": at.position, "rotation": at.rotation, "scale": at.scale })
    }));
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": nodes,
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 36 }],
        "buffers": [{ "uri": "cart.bin", "byteLength": 36 }],
    });
    document.to_string().into()
}

#[test]
fn bounds_and_sockets_come_from_assets_unless_they_are_stated() {
    let toml = "[collections.all]\ntype = 'actor'\nentries = [
        { asset = 'cart.gltf' },
        { asset = 'cart.gltf', include_children = false },
        { asset = 'cart.gltf', only_colliding = true, include_children = false },
        { asset = 'cart.gltf', bounds = { min = [0, 0, 0], max = [9, 9, 9] }, sockets = [] },
        { asset = 'rock.OBJ' },
        { asset = 'gone.glb' }, { asset = 'gone.glb' }, { asset = 'junk.glb' }, { asset = '/Game/Oak' },
    ]";
    let degrees = [[0.0; 3], [170.0, 5.0, 9.0], [3.0, 180.0, 0.0], [20.0, -30.0, 160.0]];
    let turns = degrees.map(|by| {
        Transform::at([1.0, 2.0, 3.0]).with_degrees(by).with_scale([by[1].signum(), 2.0, 3.0])
    });
    let corners = [0f32, 0.0, 0.0, 2.0, 0.0, 0.0, 0.0, 2.0, 2.0].map(f32::to_le_bytes);
    let rock = b"v 0 0 0\nv 3 0 0\nv 0 1 2\nf 1 2 3\n";
    let read = load(
        toml,
        &[
            ("cart.gltf", &cart(&turns)),
            ("cart.bin", corners.as_flattened()),
            ("rock.OBJ", rock),
            ("junk.glb", b"?"),
        ],
    );
    for (raw, max) in
        [[2.0, 6.0, 2.0], [2.0; 3], [1.0; 3], [9.0; 3], [3.0, 1.0, 2.0]].into_iter().enumerate()
    {
        assert_eq!(entry(&read, "all", raw).entry().bounds(), Some(Bounds { min: [0.0; 3], max }));
    }
    assert_eq!([0, 3].map(|raw| entry(&read, "all", raw).entry().sockets().len()), [4, 0]);
    for (socket, turn) in entry(&read, "all", 0).entry().sockets().iter().zip(turns) {
        let [got, wanted] = [socket.transform(), &turn].map(|at| at.apply([1.0, 0.7, -0.3]));
        assert!((0..3).all(|i| (got[i] - wanted[i]).abs() < 1e-9), "{}", socket.name());
    }
    let [gone, junk] = &read.warnings[..] else { panic!("{:?}", read.warnings) };
    assert!(
        gone.contains("line 9: there is no file") && junk.contains("junk.glb"),
        "{gone} {junk}"
    );
}

#[test]
fn an_image_masks_a_layer() {
    let mut image = Vec::new();
    png::Encoder::new(&mut image, 2, 2)
        .write_header()
        .unwrap()
        .write_image_data(&[0, 255, 0, 0])
        .unwrap();
    let toml = "collections.all.entries = [{ asset = 'a' }]
        [[layers]]
        name = 'trees'\ncollection = 'all'\nspacing = 1
        masks = [{ image = 'mask.png', min = [0, 0], max = [12, 12] }]";
    let (read, land) =
        (load(toml, &[("mask.png", &image)]), TileMap::from_rows(&["............"; 12]).unwrap());
    let placed =
        Scatter::new(&read.recipe, land.info(), 0).unwrap().place(&land, land.area()).unwrap();
    assert!(
        placed.len() > 12 && placed.iter().all(|tree| tree.voxel()[0] >= 6 && tree.voxel()[2] < 6)
    );
}

#[test]
fn a_mask_and_a_file_are_refused_by_their_stated_sizes() {
    let (folder, mut image) = (tempfile::tempdir().unwrap(), Vec::new());
    let mut encoder = png::Encoder::new(&mut image, 8193, 8192);
    encoder.set_depth(png::BitDepth::One);
    encoder.write_header().unwrap().write_chunk(png::chunk::IDAT, &[0; 9000]).unwrap();
    let toml = "collections.all.entries = [{ asset = 'a' }]
        [[layers]]
        name = 'trees'\ncollection = 'all'\nspacing = 1
        masks = [{ image = 'mask.png', min = [0, 0], max = [12, 12] }]";
    let path = folder.path().join("all.toml");
    fs::write(folder.path().join("mask.png"), image).unwrap();
    fs::write(&path, toml).unwrap();
    crate::assert_refused(open(&path), &["mask.png", "over 67108864 pixels"]);
    fs::File::create(&path).unwrap().set_len(65 << 20).unwrap();
    crate::assert_refused(open(&path), &["all.toml", "over the limit"]);
}
