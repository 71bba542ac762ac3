//! The chunks inside a MagicaVoxel file's `MAIN`, or a whole file.

use wayworld::Result;

use crate::{Example, level};

fn ints(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn chunk(id: &str, parts: &[Vec<u8>]) -> Vec<u8> {
    let content = parts.concat();
    [id.into(), ints(&[content.len() as i32, 0]), content].concat()
}

fn dictionary(pairs: &[[&str; 2]]) -> Vec<u8> {
    let texts = pairs.as_flattened().iter().flat_map(|&s| [ints(&[s.len() as i32]), s.into()]);
    [ints(&[pairs.len() as i32])].into_iter().chain(texts).flatten().collect()
}

fn file(chunks: &[u8]) -> Vec<u8> {
    [&b"VOX "[..], &ints(&[200]), b"MAIN", &ints(&[0, chunks.len() as i32]), chunks].concat()
}

pub fn examples() -> Vec<Example> {
    let voxels = (0..6).flat_map(|at| [at % 3, at / 3, at / 5, at + 1]).collect();
    let model = [chunk("SIZE", &[ints(&[3, 2, 2])]), chunk("XYZI", &[ints(&[6]), voxels])].concat();
    let node = |id, number, rest| chunk(id, &[ints(&[number]), dictionary(&[]), rest]);
    let moved = |number, child, layer, by| {
        let frame = dictionary(&[["_r", "17"], ["_t", by]]);
        node("nTRN", number, [ints(&[child, -1, layer, 1]), frame].concat())
    };
    let scene = [
        model.clone(),
        moved(0, 1, -1, "0000000000 0 0"),
        node("nGRP", 1, ints(&[3, 2, 3, 4])),
        moved(2, 5, 0, "2147483640 0 0"),
        moved(3, 5, 0, "2147483640 3 -1"),
        moved(4, 5, 1, "-2147483640 0 0"),
        node("nSHP", 5, ints(&[1, 0, 0])),
        chunk("LAYR", &[ints(&[1]), dictionary(&[["_hidden", "1"]]), ints(&[-1])]),
        chunk("MATL", &[ints(&[2]), dictionary(&[["_type", "_glass"]])]),
    ];
    let old = [chunk("PACK", &[ints(&[1])]), model.clone(), chunk("MATT", &[ints(&[1, 2])])];
    let colored = [model, chunk("RGBA", &[vec![200; 1024]])];
    vec![(0, scene.concat()), (0, colored.concat()), (1, file(&old.concat()))]
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let bytes = if variant.is_multiple_of(2) { &file(body) } else { body };
    level::exercise(&wayworld_import::vox::parse(bytes)?)
}
