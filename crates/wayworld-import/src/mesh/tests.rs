use std::collections::BTreeSet;

use base64::Engine;
use serde_json::{Value, json};
use wayworld::{ErrorKind, Result};

use super::Scene;

/// A unit square on the ground as a strip, under a moved and turned parent, and a socket.
fn document() -> (Value, Vec<u8>) {
    let numbers = [0_f32, 0., 0., 1., 0., 0., 0., 0., 1., 1., 0., 1.];
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [
            {"name": "root", "translation": [10, 0, 0], "rotation": [0, 1, 0, 1], "children": [1, 2]},
            {"name": "slab", "mesh": 0, "scale": [2, 1, 3]},
            {"name": "socket", "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1, 5, 0, 1]},
            {"name": "in no scene", "mesh": 0},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3",
            "min": [0, 0, 0], "max": [1, 0, 1]}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}],
        "buffers": [{"byteLength": 48}],
    });
    (document, numbers.map(f32::to_le_bytes).concat())
}

fn glb(document: &Value, binary: &[u8]) -> Vec<u8> {
    let mut json = document.to_string().into_bytes();
    // The specification asks for spaces, but some writers pad with zeros.
    json.resize(json.len().next_multiple_of(4) + 4, 0);
    let word = |value: usize| (value as u32).to_le_bytes();
    let head =
        [*b"glTF", word(2), word(28 + json.len() + binary.len()), word(json.len()), *b"JSON"];
    [head.as_flattened(), &json, &word(binary.len()), b"BIN\0", binary].concat()
}

fn changed(change: impl FnOnce(&mut Value)) -> Result<Scene> {
    let (mut document, binary) = document();
    change(&mut document);
    Scene::parse(&glb(&document, &binary), "a.glb".as_ref())
}

const SLAB: Option<[[f64; 3]; 2]> = Some([[10.0, 0.0, -2.0], [13.0, 0.0, 0.0]]);

#[test]
fn nodes_have_names_parents_places_and_bounds() {
    let folder = tempfile::tempdir().unwrap();
    let (mut document, binary) = document();
    std::fs::write(folder.path().join("a b.bin"), &binary).unwrap();
    let data = format!("data:x;base64,{}", base64::prelude::BASE64_STANDARD.encode(&binary));
    let mut files = vec![glb(&document, &binary)];
    for uri in ["a%20b.bin", &data] {
        document["buffers"][0]["uri"] = uri.into();
        files.push(format!("\u{feff}{document:#}").into());
    }
    let windows = format!("\u{feff}{document:#}").replace('\n', "\r\n");
    files.push(windows.encode_utf16().flat_map(u16::to_le_bytes).collect());
    for file in files {
        std::fs::write(folder.path().join("a.GLTF"), file).unwrap();
        let scene = Scene::open(&folder.path().join("a.GLTF")).unwrap();
        let nodes = Vec::from_iter(scene.nodes.iter().map(|n| (&*n.name, n.parent, n.bounds())));
        assert_eq!(
            nodes,
            [("root", None, None), ("slab", Some(0), SLAB), ("socket", Some(0), None)]
        );
        assert_eq!(scene.nodes[2].world.apply([0.0; 3]), [10.0, 5.0, -1.0]);
    }
}

#[test]
fn instances_sparse_values_and_whole_numbers_are_read() {
    let scene = changed(|d| {
        d["nodes"][1]["extensions"] =
            json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    });
    let nodes = scene.unwrap().nodes;
    assert_eq!((nodes.len(), nodes[1].bounds(), nodes[2].bounds()), (7, None, SLAB));
    assert_eq!(nodes[5].bounds(), Some([[13.0, 0.0, -4.0], [16.0, 0.0, -2.0]]));

    let sparse = changed(|d| {
        d["accessors"][0].as_object_mut().unwrap().remove("bufferView");
        d["accessors"][0]["sparse"] = json!({"count": 1, "values": {"bufferView": 0, "byteOffset": 36},
            "indices": {"bufferView": 0, "componentType": 5121}});
    });
    assert_eq!(sparse.unwrap().nodes[1].bounds(), SLAB);

    // The third byte of the float 1 is 128.
    let bytes = changed(|d| {
        d["accessors"][0] = json!({"bufferView": 0, "byteOffset": 12, "componentType": 5120,
            "normalized": true, "count": 3, "type": "VEC3"});
        d["bufferViews"][0]["byteStride"] = 12.into();
    });
    assert_eq!(bytes.unwrap().nodes[1].bounds(), Some([[7.0, 0.0, 0.0], [10.0, 0.0, 0.0]]));
}

/// The fixtures hold the hill below. gltfpack 1.3 packed two, with `-cc` and with
/// `-cz -ce khr -vpf`, and Google's own encoder the third, through glTF Transform.
#[test]
fn compressed_files_unpack_to_their_triangles() {
    let corner = |x: i32, z: i32| [4 * x, x * z % 5, 4 * z];
    let squares = (0..36).map(|at| [at % 6, at / 6]);
    let hill = squares.flat_map(|[x, z]| {
        let [across, down] = [corner(x + 1, z), corner(x, z + 1)];
        [[corner(x, z), down, across], [across, down, corner(x + 1, z + 1)]]
    });
    // A packer may start a triangle at any corner, and list the triangles in any order.
    let canonical = |triangles: &mut dyn Iterator<Item = [[i32; 3]; 3]>| {
        BTreeSet::from_iter(triangles.map(|[a, b, c]| [a, b, c].min([b, c, a]).min([c, a, b])))
    };
    let hill = canonical(&mut { hill });
    for name in ["meshopt", "meshopt-floats", "draco"] {
        let bytes = std::fs::read(format!("tests/fixtures/{name}.glb")).unwrap();
        let scene = Scene::parse(&bytes, "a.glb".as_ref()).unwrap();
        let node = scene.nodes.iter().find(|node| !node.shapes.is_empty()).unwrap();
        let in_quarters = |v: f64| {
            assert!((4.0 * v - (4.0 * v).round()).abs() < 0.01, "{name}: {v}");
            (4.0 * v).round() as i32
        };
        let found = node.triangles(&node.shapes[0]).map(|it| it.map(|p| p.map(in_quarters)));
        assert_eq!(canonical(&mut { found }), hill, "{name}");
        let damaged = (bytes.len() - 200..bytes.len()).filter(|&at| {
            let changed = [&bytes[..at], &[!bytes[at]], &bytes[at + 1..]].concat();
            Scene::parse(&changed, "a.glb".as_ref()).is_err()
        });
        assert!(damaged.count() > 0, "{name}");
    }
}

#[test]
fn a_walls_parent_does_not_make_it_a_door_and_a_collider_may_be_its_child() {
    let notes = |root: &str, slab: &str, is_root_drawn: bool| {
        let scene = changed(|d| {
            (d["nodes"][0]["name"], d["nodes"][1]["name"]) = (root.into(), slab.into());
            d["nodes"][if is_root_drawn { 0 } else { 2 }]["mesh"] = 0.into();
        });
        let level = super::level::build(scene.unwrap(), &Default::default()).unwrap();
        wayworld::terrain::Terrain::info(&level).notes().join("; ")
    };
    assert_eq!(notes("Door", "Wall", false), "`socket`: door");
    assert_eq!(notes("Rock", "UBX_Rock_00", true), "`Rock`: left out for its collider");
}

#[test]
fn buffers_past_their_limit_are_refused_unread() {
    let (folder, (mut document, _)) = (tempfile::tempdir().unwrap(), document());
    std::fs::write(folder.path().join("a.bin"), vec![0; 1 << 20]).unwrap();
    let mut read = |count: usize| {
        document["buffers"] = vec![json!({"uri": "a.bin", "byteLength": 48}); count].into();
        Scene::parse(document.to_string().as_bytes(), &folder.path().join("a.gltf")).err()
    };
    assert_eq!([2048, 2049].map(|count| Some(read(count)?.kind())), [None, Some(ErrorKind::Limit)]);
}

#[test]
fn a_bad_gltf_is_an_error() {
    for (pointer, value, kind, words) in [
        ("/accessors/0/count", json!(5), ErrorKind::Damaged, "node 1: accessor 0: not a sound"),
        ("/accessors/0/count", json!(1_u64 << 40), ErrorKind::Limit, "more than"),
        ("/nodes/0/children", json!([0]), ErrorKind::Damaged, "is its own"),
        ("/nodes/1/mesh", json!(9), ErrorKind::Damaged, "`meshes` has no item 9"),
        ("/nodes/1/scale", json!([1e308, 1, 1]), ErrorKind::Invalid, ""),
        ("/asset/version", json!("1.0"), ErrorKind::Invalid, "export glTF 2.0"),
        ("/buffers/0", json!({"uri": "https://example.invalid/a"}), ErrorKind::Invalid, "a URL"),
    ] {
        let scene = changed(|d| {
            *d.pointer_mut(pointer).unwrap() = value;
            d["nodes"][0]["scale"] = json!([9, 9, 9]);
        });
        let error = scene.err().unwrap();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
    }
    let (document, binary) = document();
    let whole = glb(&document, &binary);
    let is_refused = |bytes: &[u8]| Scene::parse(bytes, "a.glb".as_ref()).is_err();
    assert!((0..whole.len()).all(|end| is_refused(&whole[..end])));
    let flipped = (0..whole.len() * 8).filter(|bit| {
        let mut bytes = whole.clone();
        bytes[bit / 8] ^= 1 << (bit % 8);
        is_refused(&bytes)
    });
    assert!(flipped.count() > whole.len());
}

#[test]
fn obj_is_read_as_exporters_write_it() {
    let file = b"# \xa9 C:\\\r\nmtllib none.mtl\r\no Hall 1\r\nf 1/1 2//1 \\\r\n 3/1/1 # early\r\n\
        v 0 0 0 1 0 0\nV\t4 0 0\nv 4 0 1e0\nv 1 0 1\nv 1 0 4\nv 0 0 4\n\
        g corner\nusemtl Mud\nf -4 -3 -2 -1 1 2\no socket\n";
    let scene = Scene::parse(file, "a.obj".as_ref()).unwrap();
    let nodes = Vec::from_iter(scene.nodes.iter().map(|n| (&*n.name, n.parent, n.bounds())));
    let up_to = |max| Some([[0.0; 3], max]);
    let expected = [
        ("Hall 1", None, up_to([4.0, 0.0, 1.0])),
        ("corner", Some(0), up_to([4.0, 0.0, 4.0])),
        ("socket", None, None),
    ];
    assert_eq!(nodes, expected);
    let (node, shape) = (&scene.nodes[1], &scene.nodes[1].shapes[0]);
    let area = |[a, b, c]: [[f64; 3]; 3]| {
        ((b[0] - a[0]) * (c[2] - a[2]) - (b[2] - a[2]) * (c[0] - a[0])).abs() / 2.0
    };
    assert_eq!((&*shape.material, node.triangles(shape).map(area).sum()), ("Mud", 7.0));

    for (file, words) in [
        ("v 0 0 0\n\nf 1 1 2", "line 3: `2` is not one of the file's 1 vertices"),
        ("v 0 0 0\nf 1 1 0", "`0` is not one"),
        ("v 0 0 0\nf 1 1", "three corners"),
        ("v 0,5 0 0", "with a point"),
        ("v nan 0 0", "`nan` is not a number"),
        ("v 0 0", "X, Y and Z"),
        ("v,0,0,0", "not an OBJ statement"),
    ] {
        let error = Scene::parse(file.as_bytes(), "a.obj".as_ref()).err().unwrap();
        assert!(error.to_string().contains(words), "{error}");
    }
}

#[test]
fn triangles_keep_their_fronts() {
    let faces_up = |scene: Scene| {
        let node = scene.nodes.iter().find(|node| !node.shapes.is_empty()).unwrap();
        let is_up = |[a, b, c]: [[f64; 3]; 3]| {
            (b[2] - a[2]) * (c[0] - a[0]) > (b[0] - a[0]) * (c[2] - a[2])
        };
        Vec::from_iter(node.triangles(&node.shapes[0]).map(is_up))
    };
    assert_eq!(faces_up(changed(|_| {}).unwrap()), [false; 2]);
    assert_eq!(faces_up(changed(|d| d["nodes"][1]["scale"][0] = (-1).into()).unwrap()), [false; 2]);
    for (face, is_up) in [("1 2 3 4 5", true), ("5 4 3 2 1", false)] {
        let file = format!("v 0 0 0\nv 0 0 4\nv 2 0 1\nv 4 0 4\nv 4 0 0\nf {face}");
        assert_eq!(faces_up(Scene::parse(file.as_bytes(), "a.obj".as_ref()).unwrap()), [is_up; 3]);
    }
}

#[test]
fn a_gltf_is_refused_by_the_counts_that_it_states() {
    let empty = |count: u32| json!({"componentType": 5126, "count": count, "type": "VEC3"});
    let instanced = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": 2}}});
    let indices = json!({"bufferView": 0, "componentType": 5121, "count": 3, "type": "SCALAR"});
    for (counts, is_instanced, is_indexed, words) in [
        ([(1 << 24) + 3, 0], false, false, "16777216 triangles"),
        ([4098, 4097], true, false, "16777216 triangles"),
        ([3, 1 << 21], true, false, "2097152 nodes"),
        ([3 << 23, (3 << 23) + 1], false, true, "50331648 vertices"),
        ([4, (1 << 16) - 3], false, true, "65536 elements have no data"),
    ] {
        let scene = changed(|d| {
            d["accessors"] = json!([empty(counts[0]), indices, empty(counts[1])]);
            if is_instanced {
                d["nodes"][1]["extensions"] = instanced.clone();
            }
            if is_indexed {
                let shape = |at| json!({"attributes": {"POSITION": at}, "indices": 1});
                d["meshes"][0]["primitives"] = json!([shape(0), shape(2)]);
            }
        });
        let error = scene.err().unwrap();
        assert!(error.kind() == ErrorKind::Limit && error.to_string().contains(words), "{error:?}");
    }
}

#[test]
fn nodes_and_faces_are_counted_before_they_are_read() {
    // Each would be refused for another reason if it were read.
    let gltf = format!(r#"{{"asset":{{"version":"2.0"}},"nodes":[{}0]}}"#, "0,".repeat(1 << 21));
    for (name, file, words) in [
        ("a.gltf", gltf, "2097152 nodes"),
        ("a.obj", format!("?\n{}", "o a\n".repeat((1 << 21) + 1)), "2097152 nodes"),
        ("a.obj", format!("f{}", " 1".repeat((1 << 24) + 3)), "16777216 triangles"),
    ] {
        let error = Scene::parse(file.as_bytes(), name.as_ref()).err().unwrap();
        assert!(error.kind() == ErrorKind::Limit && error.to_string().contains(words), "{error:?}");
    }
}
