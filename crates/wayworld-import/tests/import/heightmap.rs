use tiff::encoder::colortype::{self, ColorType};
use tiff::encoder::{Compression, TiffEncoder, TiffValue};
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

fn tiff_of<C: ColorType>(channels: &[C::Inner]) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let mut file = std::io::Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap().with_compression(Compression::Lzw);
    encoder.write_image::<C>(3, 2, channels).unwrap();
    file.into_inner()
}

fn exr_of(channels: &[(&str, [f32; 6])]) -> Vec<u8> {
    use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
    let list =
        channels.iter().map(|(name, all)| AnyChannel::new(*name, FlatSamples::F32(all.into())));
    let mut file = std::io::Cursor::new(Vec::new());
    Image::from_channels((3, 2), AnyChannels::sort(list.collect()))
        .write()
        .to_buffered(&mut file)
        .unwrap();
    file.into_inner()
}

/// With the default scales.
fn opened(name: &str, bytes: &[u8]) -> Result<Vec<f64>> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    let options = ImportOptions::default().with_raw_width(3);
    let (level, mut heights) = (wayworld_import::open(folder.path().join(name), &options)?, vec![]);
    each_span(&level, |_, _, top, _| heights.push(f64::from(top) * level.info().height_step()));
    Ok(heights)
}

#[test]
fn tiff_exr_and_raw_floats_give_the_heights_of_a_png() {
    let (shares, metres) = (LEVELS.map(|v| f32::from(v) / 255.0), LEVELS.map(f32::from));
    for (name, file) in [
        ("a.tif", tiff_of::<colortype::Gray8>(&LEVELS)),
        ("a.TIFF", tiff_of::<colortype::Gray16>(&LEVELS.map(|v| u16::from(v) * 257))),
        ("rgb.bin", tiff_of::<colortype::RGB8>(LEVELS.map(|v| [v; 3]).as_flattened())),
        ("shares.tif", tiff_of::<colortype::Gray32Float>(&shares)),
        ("metres.tif", tiff_of::<colortype::Gray32Float>(&metres)),
        ("signed.tif", tiff_of::<colortype::GrayI16>(&LEVELS.map(i16::from))),
        ("a.exr", exr_of(&[("A", [1.0; 6]), ("Y", shares)])),
        ("red.exr", exr_of(&[("B", [0.0; 6]), ("G", [0.0; 6]), ("R", metres)])),
        ("a.R32", shares.map(f32::to_le_bytes).concat()),
    ] {
        assert_eq!(opened(name, &file).unwrap(), LEVELS.map(f64::from), "{name}");
        assert!(
            (1..file.len() / 2).all(|end| end == 12 || opened(name, &file[..end]).is_err()),
            "{name}"
        );
    }
    assert_eq!(
        heights(&exr_of(&[("Y", metres)]), 2.0).unwrap(),
        LEVELS.map(|v| 2.0 * f64::from(v))
    );
    let coloured = tiff_of::<colortype::RGB8>(LEVELS.map(|v| [v, v, v.min(254)]).as_flattened());
    assert_refused(opened("a.tif", &coloured), Invalid, "pixel (2, 1) is not grey");
    let gap = [0.0, 0.0, 0.0, 0.0, f32::NAN, 0.0].map(f32::to_le_bytes).concat();
    assert_refused(opened("a.r32", &gap), Invalid, "pixel (1, 1) has no height");
    assert_refused(opened("a.r32", &[0; 14]), Invalid, "32-bit heights");
}

/// An engine's terrain has its heights at the corners of squares, and a level in their middles.
#[test]
fn a_terrain_that_is_moved_by_half_a_pixel_lies_on_its_level() {
    let ramp = Vec::from_iter((0..25_u16).flat_map(|at| (at % 5 * 257).to_le_bytes()));
    let level = heightmap::parse_raw(&ramp, &ImportOptions::default().with_scale(2.0)).unwrap();
    let world = wayworld::Navigator::bake(level, &Default::default()).unwrap();
    for pixel in [1.0, 2.0, 3.0] {
        let in_terrain = [2.0 * pixel + 1.0, pixel, 2.0 * 2.0 + 1.0];
        let place = world.snap(Default::default(), in_terrain).unwrap().unwrap();
        assert_eq!(world.grid().position(place), in_terrain);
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
