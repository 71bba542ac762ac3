use wayworld::ErrorKind::{Damaged, Invalid, Limit};
use wayworld::Result;
use wayworld::terrain::Terrain;
use wayworld_import::{ImportOptions, heightmap};

use crate::{assert_refused, bit_flips, each_span};

const GREY: u8 = 0;
const RGB: u8 = 2;
const INDEXED: u8 = 3;
const GREY_ALPHA: u8 = 4;
const RGBA: u8 = 6;
const LEVELS: [u8; 6] = [0, 1, 2, 100, 254, 255];

/// A PNG of unfiltered `rows`. Palette entry `i` is the grey `255 - i`.
pub(crate) fn png(size: [u32; 2], depth: u8, color: u8, interlace: u8, rows: &[&[u8]]) -> Vec<u8> {
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    let mut chunk = |name: &[u8], content: &[u8]| {
        let named = [name, content].concat();
        file.extend((content.len() as u32).to_be_bytes());
        file.extend(named.iter().copied().chain(crc32fast::hash(&named).to_be_bytes()));
    };
    let size = size.map(u32::to_be_bytes);
    chunk(b"IHDR", &[size.as_flattened(), &[depth, color, 0, 0, interlace]].concat());
    if color == INDEXED {
        chunk(b"PLTE", &(0..=255).rev().flat_map(|grey| [grey; 3]).collect::<Vec<_>>());
    }
    let filtered: Vec<_> = rows.iter().flat_map(|row| [&[0], *row].concat()).collect();
    chunk(b"IDAT", &miniz_oxide::deflate::compress_to_vec_zlib(&filtered, 6));
    chunk(b"IEND", &[]);
    file
}

/// [`LEVELS`] as a picture of 3×2.
fn picture(depth: u8, color: u8, pixel: fn(u8) -> Vec<u8>) -> Vec<u8> {
    let data: Vec<_> = LEVELS.into_iter().flat_map(pixel).collect();
    png([3, 2], depth, color, 0, &data.chunks(data.len() / 2).collect::<Vec<_>>())
}

fn heights(file: &[u8], scale: f64) -> Result<Vec<f64>> {
    let level = heightmap::parse(file, &ImportOptions::default().with_vertical_scale(scale))?;
    let mut heights = vec![];
    each_span(&level, |_, _, top, _| heights.push(f64::from(top) * level.info().height_step()));
    Ok(heights)
}

#[test]
fn every_kind_of_grey_picture_gives_the_same_heights() {
    let files = [
        picture(8, GREY, |v| vec![v]),
        picture(16, GREY, |v| vec![v; 2]),
        picture(8, GREY_ALPHA, |v| vec![v, 7]),
        picture(8, RGB, |v| vec![v; 3]),
        picture(16, RGBA, |v| vec![v, v, v, v, v, v, 1, 2]),
        picture(8, INDEXED, |v| vec![255 - v]),
        png([3, 2], 8, GREY, 1, &[&[0], &[2], &[1], &[100, 254, 255]]),
    ];
    for file in files {
        let heights = heights(&file, ImportOptions::default().vertical_scale());
        assert_eq!(heights.unwrap(), LEVELS.map(f64::from));
    }
}

#[test]
fn an_interlaced_picture_of_any_size_matches_a_plain_one() {
    for size @ [width, height] in (0..144).map(|i| [1 + i % 12, 1 + i / 12]) {
        let grey = |x: u32, y: u32| [(x * 17 + y) as u8, (y * 19 + x) as u8];
        let in_rows = |rows: Vec<Vec<u8>>, interlace| {
            let rows = Vec::from_iter(rows.iter().map(Vec::as_slice));
            heights(&png(size, 16, GREY, interlace, &rows), 255.0).unwrap()
        };
        let plain = (0..height).map(|y| (0..width).flat_map(|x| grey(x, y)).collect());
        // The table of the PNG specification, which numbers each pixel of 8×8 by its pass.
        let table = ["16462646", "77777777", "56565656", "77777777", "36463646"];
        let pass_of = |x: u32, y: u32| {
            table[[0, 1, 2, 3, 4, 1, 2, 3][y as usize % 8]].as_bytes()[x as usize % 8]
        };
        let row = |pass, y| {
            (0..width).filter(|&x| pass_of(x, y) == pass).flat_map(|x| grey(x, y)).collect()
        };
        let passes = (b'1'..=b'7').flat_map(|pass| (0..height).map(move |y| (pass, y)));
        let interlaced =
            passes.map(|(pass, y)| row(pass, y)).filter(|row: &Vec<u8>| !row.is_empty());
        assert_eq!(in_rows(interlaced.collect(), 1), in_rows(plain.collect(), 0), "{size:?}");
    }
}

#[test]
fn the_scale_is_the_height_of_white() {
    let fine = png([2, 1], 16, GREY, 0, &[&[1, 2, 255, 255]]);
    assert_eq!(heights(&fine, 65535.0).unwrap(), [258.0, 65535.0]);
    assert_eq!(heights(&png([2, 1], 1, GREY, 0, &[&[0x40]]), 9.0).unwrap(), [0.0, 9.0]);
    for scale in [0.0, -1.0, f64::NAN, 1e7] {
        assert_refused(heights(&fine, scale), Invalid, "vertical scale");
    }
}

#[test]
fn colour_and_false_sizes_are_refused() {
    let coloured = picture(8, RGB, |v| vec![v, v, v.min(254)]);
    assert_refused(heights(&coloured, 1.0), Invalid, "pixel (2, 1) is not grey");
    assert_refused(heights(&png([20_000; 2], 8, GREY, 0, &[]), 1.0), Limit, "20000×20000");
    assert_refused(heights(&png([16_384; 2], 8, GREY, 0, &[]), 1.0), Damaged, "too short");
    assert_refused(heights(&png([1, 2], 8, GREY, 0, &[&[1]]), 1.0), Damaged, "PNG");
}

#[test]
fn damage_never_changes_a_height() {
    let file = picture(16, GREY, |v| vec![v; 2]);
    for end in 0..file.len() {
        assert_refused(heights(&file[..end], 255.0), Damaged, "");
    }
    for changed in bit_flips(&file) {
        assert!(heights(&changed, 255.0).ok().is_none_or(|found| found == LEVELS.map(f64::from)));
    }
}

#[cfg(unix)]
#[test]
fn a_raw_file_past_the_limit_is_refused_by_its_length() {
    let file = tempfile::Builder::new().suffix(".r16").tempfile().unwrap();
    file.as_file().set_len(2 * 16_385 * 16_385 + 1).unwrap();
    let level = wayworld_import::open(file.path(), &ImportOptions::default());
    assert_refused(level, Limit, "over the limit of 536936450 bytes");
}
