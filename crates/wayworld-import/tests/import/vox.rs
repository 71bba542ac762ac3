use std::collections::BTreeMap;

use wayworld::ErrorKind::{Damaged, Invalid, Limit, Newer};
use wayworld::terrain::Material;
use wayworld_import::vox::parse;

use crate::{assert_refused, bit_flips, voxels};

type Bytes = Vec<u8>;
type Attributes<'a> = &'a [(&'a str, &'a str)];

fn ints(values: &[i32]) -> Bytes {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn dictionary(pairs: Attributes) -> Bytes {
    let string = |text: &str| [ints(&[text.len() as i32]), text.into()].concat();
    let strings = pairs.iter().flat_map(|(key, value)| [string(key), string(value)].concat());
    ints(&[pairs.len() as i32]).into_iter().chain(strings).collect()
}

fn chunk(id: &str, parts: &[Bytes]) -> Bytes {
    let content = parts.concat();
    [id.into(), ints(&[content.len() as i32, 0]), content].concat()
}

pub(crate) fn file(chunks: &[Bytes]) -> Bytes {
    let body = chunks.concat();
    ["VOX ".into(), ints(&[150]), "MAIN".into(), ints(&[0, body.len() as i32]), body].concat()
}

pub(crate) fn model(size: [i32; 3], voxels: &[[u8; 4]]) -> Bytes {
    let content = [ints(&[voxels.len() as i32]), voxels.concat()];
    [chunk("SIZE", &[ints(&size)]), chunk("XYZI", &content)].concat()
}

fn dot(color: u8) -> Bytes {
    model([1; 3], &[[0, 0, 0, color]])
}

pub(crate) fn transform(
    id: i32,
    child: i32,
    layer: i32,
    own: Attributes,
    frame: Attributes,
) -> Bytes {
    chunk("nTRN", &[ints(&[id]), dictionary(own), ints(&[child, -1, layer, 1]), dictionary(frame)])
}

pub(crate) fn group(id: i32, children: &[i32]) -> Bytes {
    chunk("nGRP", &[ints(&[id, 0, children.len() as i32]), ints(children)])
}

pub(crate) fn shape(id: i32, model: i32) -> Bytes {
    chunk("nSHP", &[ints(&[id, 0, 1, model, 0])])
}

/// Each filled voxel and its colour index.
fn placed(chunks: &[Bytes]) -> Vec<([i32; 3], u8)> {
    let index = |material: &Material| material.name()["color".len()..].parse().unwrap();
    voxels(&parse(&file(chunks)).unwrap(), index).into_iter().collect()
}

/// Places a file that `dot_vox` parsed, by moving each voxel's centre through each node's matrix.
pub(crate) fn reference(bytes: &[u8]) -> BTreeMap<[i32; 3], ([u8; 3], bool)> {
    use dot_vox::{DotVoxData, SceneNode};

    fn centres(data: &DotVoxData, model: u32) -> Vec<([f32; 3], u8)> {
        let dot_vox::Model { size, voxels } = &data.models[model as usize];
        let centre = |(at, side): (u8, u32)| f32::from(at) + 0.5 - (side / 2) as f32;
        let pairs = |v: &dot_vox::Voxel| [(v.x, size.x), (v.y, size.y), (v.z, size.z)];
        voxels.iter().map(|voxel| (pairs(voxel).map(centre), voxel.i)).collect()
    }

    fn below(data: &DotVoxData, node: u32) -> Vec<([f32; 3], u8)> {
        match &data.scenes[node as usize] {
            SceneNode::Shape { models, .. } => centres(data, models[0].model_id),
            SceneNode::Group { children, .. } => {
                children.iter().flat_map(|&child| below(data, child)).collect()
            }
            SceneNode::Transform { attributes, frames, child, layer_id } => {
                if attributes.get("_hidden").is_some_and(|hidden| hidden == "1")
                    || data.layers.get(*layer_id as usize).is_some_and(|layer| layer.hidden())
                {
                    return vec![];
                }
                let bits = frames[0].attributes.get("_r").map_or(4, |r| r.parse().unwrap());
                let columns = dot_vox::Rotation::from_byte(bits).to_cols_array_2d();
                let shift = frames[0].position().map_or([0; 3], |p| [p.x, p.y, p.z]);
                let turned =
                    |p: [f32; 3], i: usize| (0..3).map(|j| columns[j][i] * p[j]).sum::<f32>();
                let moved = |p| [0, 1, 2].map(|i| turned(p, i) + shift[i] as f32);
                below(data, *child).into_iter().map(|(p, color)| (moved(p), color)).collect()
            }
        }
    }

    let data = dot_vox::load_bytes(bytes).unwrap();
    let points = if data.scenes.is_empty() { centres(&data, 0) } else { below(&data, 0) };
    let cell = |&([x, y, z], color): &([f32; 3], u8)| ([x, z, -y].map(|v| v.floor() as i32), color);
    let least = [0, 1, 2].map(|i| points.iter().map(|point| cell(point).0[i]).min().unwrap());
    let is_glass = |index: u8| {
        let material = data.materials.iter().find(|m| m.id == u32::from(index) + 1);
        material.is_some_and(|material| material.material_type() == Some("_glass"))
    };
    let glass: Vec<_> = (0..255).map(is_glass).collect();
    let mut cells = BTreeMap::new();
    for (at, index) in points.iter().map(cell) {
        let dot_vox::Color { r, g, b, .. } = data.palette[usize::from(index)];
        cells.insert([0, 1, 2].map(|i| at[i] - least[i]), ([r, g, b], !glass[usize::from(index)]));
    }
    cells
}

pub(crate) fn looks(material: &Material) -> ([u8; 3], bool) {
    (material.color(), material.is_opaque())
}

/// An uneven model under two rotations, beside a voxel that stays still.
fn nested(outer: u8, inner: u8) -> Bytes {
    file(&[
        model([3, 4, 5], &[[0, 0, 0, 1], [2, 0, 0, 2], [0, 3, 0, 3], [0, 0, 4, 4]]),
        dot(5),
        transform(0, 1, -1, &[], &[]),
        group(1, &[2, 6]),
        transform(2, 3, 0, &[], &[("_r", &outer.to_string()), ("_t", "20 -7 3")]),
        group(3, &[4]),
        transform(4, 5, 0, &[], &[("_r", &inner.to_string()), ("_t", "1 2 -4")]),
        shape(5, 0),
        transform(6, 7, 0, &[], &[]),
        shape(7, 1),
        chunk("RGBA", &[(0..1024).map(|i| (i / 3) as u8).collect()]),
        chunk("MATL", &[ints(&[2]), dictionary(&[("_type", "_glass")])]),
    ])
}

#[test]
fn z_becomes_up_and_filled_voxels_start_at_zero() {
    let corner = model([9; 3], &[[2, 3, 4, 1], [3, 3, 4, 2], [2, 5, 4, 3], [2, 3, 7, 4], [0; 4]]);
    assert_eq!(placed(&[corner]), [([0, 0, 0], 3), ([0, 0, 2], 1), ([0, 3, 2], 4), ([1, 0, 2], 2)]);
}

#[test]
fn a_mirrored_model_turns_about_a_grid_corner() {
    let bar = model([3, 1, 1], &[[0, 0, 0, 1], [2, 0, 0, 2]]);
    let mirrored = transform(1, 2, 0, &[], &[("_r", "20"), ("_t", "10 0 0")]);
    let scene = [bar, dot(3), group(0, &[1, 3]), mirrored, shape(2, 0), shape(3, 1)];
    // The bar covers -1..2 about its pivot, so 8..11 once mirrored and moved.
    assert_eq!(placed(&scene), [([0, 0, 0], 3), ([8, 0, 0], 2), ([10, 0, 0], 1)]);
}

#[test]
fn all_pairs_of_rotations_match_matrix_arithmetic() {
    let rotations = || (0..8).flat_map(|signs| [1, 2, 4, 6, 8, 9].map(|axes| signs << 4 | axes));
    for (outer, inner) in rotations().flat_map(|a| rotations().map(move |b| (a, b))) {
        let file = nested(outer, inner);
        assert_eq!(voxels(&parse(&file).unwrap(), looks), reference(&file), "{outer}, {inner}");
    }
}

#[test]
fn a_file_without_a_palette_has_the_default_one() {
    let row: Vec<_> = (1..=255).map(|color| [color, 0, 0, color]).collect();
    let file = file(&[model([256, 1, 1], &row)]);
    assert_eq!(voxels(&parse(&file).unwrap(), looks), reference(&file));
}

#[test]
fn older_files_have_glass_and_show_their_first_frame() {
    let chunks = [chunk("PACK", &[ints(&[2])]), dot(7), dot(8), chunk("MATT", &[ints(&[7, 2])])];
    assert_eq!(placed(&chunks), [([0; 3], 7)]);
    assert!(!voxels(&parse(&file(&chunks)).unwrap(), Material::is_opaque)[&[0; 3]]);
}

#[test]
fn hidden_nodes_and_layers_are_left_out() {
    let hidden = &[("_hidden", "1")];
    let scene = |children: &[i32]| {
        [
            dot(1),
            group(0, children),
            transform(1, 4, 0, hidden, &[("_t", "-5 0 0")]),
            transform(2, 4, 3, &[], &[("_t", "5 0 0")]),
            transform(3, 4, 0, &[("_hidden", "0")], &[]),
            shape(4, 0),
            chunk("LAYR", &[ints(&[3]), dictionary(hidden), ints(&[-1])]),
        ]
    };
    assert_eq!(placed(&scene(&[1, 2, 3])), [([0; 3], 1)]);
    assert_refused(parse(&file(&scene(&[1, 2]))), Invalid, "no visible voxels");
}

#[test]
fn unsound_files_are_refused() {
    let refused = |chunks: &[Bytes], kind, words| assert_refused(parse(&file(chunks)), kind, words);
    refused(&[group(0, &[1]), group(1, &[0])], Damaged, "contains itself");
    refused(&[dot(1), chunk("nSHP", &[ints(&[0, 0, 1])])], Damaged, "`nSHP` is cut short");
    refused(&[file(&[dot(1)])[8..].to_vec()], Damaged, "at byte 20");
    refused(&[group(0, &[1])], Damaged, "no node 1");
    refused(&[shape(0, 3)], Damaged, "missing model");
    refused(&[shape(0, 0), shape(0, 0)], Damaged, "have one id");
    refused(&[transform(0, 1, 0, &[], &[("_r", "5")])], Damaged, "not a rotation");
    refused(&[transform(0, 1, 0, &[], &[("_t", "1 2")])], Damaged, "not a translation");
    refused(&[model([1; 3], &[[0, 1, 0, 1]])], Damaged, "outside its model");
    refused(&[chunk("SIZE", &[ints(&[1; 3])]), chunk("XYZI", &[ints(&[-1])])], Damaged, "short");
    refused(&[model([i32::MAX; 3], &[])], Limit, "2048 a side");
    assert_refused(parse(&["VOX ".into(), ints(&[201])].concat()), Newer, "version 201");
}

#[test]
fn scenes_that_blow_up_are_refused() {
    let refused = |model, levels: i32, level: &dyn Fn(i32) -> Bytes, words| {
        let graph = (0..levels).flat_map(level).collect();
        assert_refused(parse(&file(&[model, graph, shape(levels, 0)])), Limit, words);
    };
    let doubled = |id| group(id, &[id + 1; 2]);
    let spread = |id: i32, by: [i32; 3]| {
        let frame = [("_t", &*format!("{} {} {}", by[0], by[1], by[2]))];
        [group(id, &[id + 1, 100 + id]), transform(100 + id, id + 1, 0, &[], &frame)].concat()
    };
    let apart = |id: i32| spread(id, [0, 1, 2].map(|i| i32::from(id % 3 == i) * (256 << (id / 3))));
    let sparse: Vec<_> = (0..=255).map(|i| [i % 16 * 16, i / 16 * 16, 0, 1]).collect();
    refused(dot(1), 300, &|id| group(id, &[id + 1]), "nodes deep");
    refused(dot(1), 60, &doubled, "unfolds to more than");
    refused(model([1; 3], &[[0, 0, 0, 1]; 9000]), 15, &doubled, "places more than");
    refused(dot(1), 2, &|id| spread(id, [i32::MAX; 3]), "voxels across");
    refused(model([256; 3], &sparse), 11, &apart, "chunks of 16³");
}

#[test]
fn damage_is_refused_or_adds_no_voxels() {
    let file = nested(17, 98);
    for end in 0..file.len() {
        assert!(parse(&file[..end]).is_err(), "cut at {end}");
    }
    for level in bit_flips(&file).filter_map(|changed| parse(&changed).ok()) {
        assert!((1..=8).contains(&voxels(&level, |_| ()).len()));
    }
}
