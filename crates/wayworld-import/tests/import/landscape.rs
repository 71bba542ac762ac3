//! Raw heightmaps, the sea, and pictures of materials and costs.

use wayworld::ErrorKind;
use wayworld::terrain::Terrain;
use wayworld_import::heightmap::parse_raw;
use wayworld_import::{ImportOptions, MaterialRules};

use crate::{assert_refused, each_span};

const GREYS: [u16; 4] = [0, 0x4000, 0x8000, 0xffff];

/// The top of each column in world units, and what it is like.
fn tops(level: &dyn Terrain) -> Vec<String> {
    let (mut tops, info) = (std::collections::BTreeMap::new(), level.info());
    each_span(level, |[x, z], _, top, material| {
        let kind = info.palette().kind_name(material.kind()).filter(|_| material.is_walkable());
        let height = f64::from(top) * info.height_step();
        tops.insert([z, x], format!("{height:.0} {}", kind.unwrap_or("blocked")));
    });
    tops.into_values().collect()
}

#[test]
fn raw_heights_are_scaled_moved_and_flooded() {
    let unreal = || ImportOptions::default().with_vertical_scale(512.0).with_base_height(-256.0);
    let [little, big] = [u16::to_le_bytes, u16::to_be_bytes].map(|order| GREYS.map(order).concat());
    let dry = ["-256 ground", "-128 ground", "0 ground", "256 ground"];
    assert_eq!(tops(&parse_raw(&little, &unreal()).unwrap()), dry);
    assert_eq!(
        tops(&parse_raw(&big, &unreal().with_big_endian(true).with_raw_width(4)).unwrap()),
        dry
    );
    let flooded = parse_raw(&little, &unreal().with_scale(4.0).with_sea_level(-100.0)).unwrap();
    assert_eq!(tops(&flooded), ["-100 water", "-100 water", "0 ground", "256 ground"]);
    assert_eq!(flooded.info().voxel_size(), 4.0);

    assert_refused(
        parse_raw(&little[..6], &unreal()),
        ErrorKind::Invalid,
        "6 bytes are not a square",
    );
    for width in [0, 3] {
        assert_refused(
            parse_raw(&little, &unreal().with_raw_width(width)),
            ErrorKind::Invalid,
            "rows of",
        );
    }
    for bad in [unreal().with_sea_level(f64::NAN), unreal().with_base_height(f64::INFINITY)] {
        assert_refused(parse_raw(&little, &bad), ErrorKind::Limit, "must be within");
    }
}

#[test]
fn the_wrong_byte_order_gets_a_warning() {
    let warnings = |order: fn(u16) -> [u8; 2]| {
        let slope = Vec::from_iter((0..400).flat_map(|at| order(at * 77)));
        parse_raw(&slope, &ImportOptions::default()).unwrap().info().warnings().len()
    };
    assert_eq!([warnings(u16::to_le_bytes), warnings(u16::to_be_bytes)], [0, 1]);
}

#[test]
fn a_picture_gives_costs_or_materials() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("surface.png");
    let with = |width: u32, pixels: &[[u8; 3]], rules: &str| {
        let file = std::fs::File::create(&path).unwrap();
        let mut encoder = png::Encoder::new(file, width, pixels.len() as u32 / width);
        encoder.set_color(png::ColorType::Rgb);
        encoder.write_header().unwrap().write_image_data(pixels.as_flattened()).unwrap();
        let options = ImportOptions::default().with_rules(MaterialRules::parse(rules).unwrap());
        parse_raw(&[0; 8], &options.with_surface_image(&path)).map(|level| tops(&level))
    };
    let greys = [0, 1, 7, 255].map(|grey| [grey; 3]);
    assert_eq!(with(2, &greys, "").unwrap(), ["0 ground", "0 ground", "0 cost7", "0 blocked"]);
    let (colors, rules) = ([[250, 9, 0], [0, 40, 200]], "#FF0000 = road cost 0.5\n#0000ff = water");
    assert_eq!(with(2, &colors, rules).unwrap(), ["0 road cost0.5", "0 water"].repeat(2));
    assert_refused(
        with(1, &colors, ""),
        ErrorKind::Invalid,
        "surface.png: pixel (0, 0) is not grey",
    );
}
