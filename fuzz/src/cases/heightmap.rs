//! A PNG's header and unpacked rows, as heights or as a surface image; a whole PNG, TIFF or
//! OpenEXR file; or raw heights.

use std::io::{Cursor, Write};

use flate2::write::ZlibEncoder;
use flate2::{Compression, Crc};
use wayworld::Result;
use wayworld_import::{ImportOptions, MaterialRules, heightmap};

use crate::{Example, level, scratch};

/// The bytes of a PNG's `IHDR`.
const HEADER: usize = 13;

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
}

pub fn png(body: &[u8]) -> Vec<u8> {
    let (header, rows) = body.split_at(body.len().min(HEADER));
    let mut file = b"\x89PNG\r\n\x1a\n".to_vec();
    let greys = [0, 0, 0, 2, 2, 2, 9, 9, 9, 255, 255, 255];
    let chunks = [(b"IHDR", header), (b"PLTE", &greys), (b"IDAT", &zlib(rows)), (b"IEND", &[])];
    for (name, data) in chunks {
        let (named, mut sum) = ([name, data].concat(), Crc::new());
        sum.update(&named);
        file.extend(
            [&(data.len() as u32).to_be_bytes(), &*named, &sum.sum().to_be_bytes()].concat(),
        );
    }
    file
}

/// Four pixels square. Each row has as many bytes as `rows` says, after its filter.
fn picture(depth: u8, color: u8, interlaced: u8, rows: &[usize]) -> Vec<u8> {
    let header = [0, 0, 0, 4, 0, 0, 0, 4, depth, color, 0, 0, interlaced];
    let rows = (0..).zip(rows).flat_map(|(grey, &bytes)| [vec![0], vec![grey; bytes]].concat());
    header.into_iter().chain(rows).collect()
}

pub fn grey() -> Vec<u8> {
    picture(8, 0, 0, &[4; 4])
}

pub fn examples() -> Vec<Example> {
    let pictures = [
        grey(),
        picture(16, 6, 0, &[32; 4]),
        picture(2, 3, 0, &[1; 4]),
        picture(8, 2, 1, &[3, 3, 6, 6, 6, 12, 12]),
    ];
    let framed = pictures.iter().flat_map(|body| [0, 1, 2].map(|variant| (variant, body.clone())));
    let whole = [png(&grey()), float_tiff(), float_exr()].map(|file| (3, file));
    framed.chain(whole).chain([(4, vec![7; 32]), (5, vec![1; 18]), (6, vec![1; 16])]).collect()
}

fn float_tiff() -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = tiff::encoder::TiffEncoder::new(&mut file).unwrap();
    encoder.write_image::<tiff::encoder::colortype::Gray32Float>(2, 2, &[0.5; 4]).unwrap();
    file.into_inner()
}

fn float_exr() -> Vec<u8> {
    use exr::prelude::{AnyChannel, AnyChannels, FlatSamples, Image, WritableImage};
    let channels = vec![AnyChannel::new("Y", FlatSamples::F32(vec![0.5; 16]))];
    let (image, mut file) =
        (Image::from_channels((4, 4), AnyChannels::sort(channels.into())), Cursor::new(Vec::new()));
    image.write().to_buffered(&mut file).unwrap();
    file.into_inner()
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let options = ImportOptions::default();
    let under = |options: ImportOptions| {
        let options = options.with_surface_image(scratch::file("surface.png", &png(body)));
        heightmap::parse_raw(&[0; 50], &options)
    };
    let rules = MaterialRules::parse("#ff0000 = road cost 0.5\n#000000 = blocked")?;
    level::exercise(&match variant % 7 {
        0 => heightmap::parse(&png(body), &options.with_sea_level(1.5)),
        1 => under(options),
        2 => under(options.with_rules(rules)),
        3 => heightmap::parse(body, &options),
        4 => heightmap::parse_raw(body, &options.with_vertical_scale(3000.0)),
        6 => heightmap::parse_raw_floats(body, &options),
        _ => heightmap::parse_raw(body, &options.with_raw_width(3).with_big_endian(true)),
    }?)
}
