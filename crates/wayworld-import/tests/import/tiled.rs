//! Tiled maps.

use std::collections::BTreeMap;
use std::io::Write;

use base64::Engine;
use wayworld::bake::{BakeSettings, BodyId};
use wayworld::graph::{DoorState, LinkKind};
use wayworld::search::{Outcome, Request, Route, Search, Walker};
use wayworld::space::Column;
use wayworld::terrain::Terrain;
use wayworld::{ErrorKind, Navigator, Result};
use wayworld_import::tiled::{self, TiledMap};
use wayworld_import::{ImportOptions, MaterialRules};

use crate::{assert_refused, bit_flips, each_span};

pub(crate) const FLAT: &str = r#"orientation="orthogonal" tilewidth="16" tileheight="16""#;
/// Ground, wall, mud, a bridge, water, a fence along a tile's top, and a tree two tiles square
/// with its trunk at the bottom left.
const TILESET: &str = r#"name="set" tilewidth="16" tileheight="16">
  <tile id="1"><properties><property name="Collides" type="bool" value="true"/></properties></tile>
  <tile id="2"><properties><property name="cost" type="float" value="3"/></properties></tile>
  <tile id="3"><properties><property name="walkable" type="bool" value="true"/></properties></tile>
  <tile id="4" type="Water"/>
  <tile id="5"><objectgroup><object x="0" y="0" width="16" height="2"/></objectgroup></tile>
  <tile id="6"><image width="32" height="32"/>
    <objectgroup><object x="1.5" y="15" width="16" height="17"/></objectgroup></tile>
</tileset>"#;

pub(crate) fn map(attributes: &str, [width, height]: [usize; 2], body: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><map {attributes} width="{width}" height="{height}">
<tileset firstgid="1" {TILESET}{body}</map>"#
    )
}

pub(crate) fn layer(name: &str, [width, height]: [usize; 2], ids: &str) -> String {
    format!(
        r#"<layer name="{name}" width="{width}" height="{height}"><data encoding="csv">{ids}</data></layer>"#
    )
}

pub(crate) fn read(text: &str, rules: &str) -> Result<TiledMap> {
    let options = ImportOptions::default().with_rules(MaterialRules::parse(rules).unwrap());
    tiled::parse(text, "a.tmx", &options)
}

/// By the map's own coordinates: `#` for a wall, `~` for water, `.` for cost 1, or the cost.
pub(crate) fn tiles(level: &dyn Terrain) -> BTreeMap<[i32; 2], char> {
    let (mut tiles, palette) = (BTreeMap::new(), level.info().palette());
    each_span(level, |[x, z], _, _, material| {
        let symbol = match palette.kind_name(material.kind()).unwrap() {
            _ if !material.is_walkable() => '#',
            "ground" => '.',
            "water" => '~',
            cost => cost.chars().last().unwrap(),
        };
        tiles.insert(level.info().tile_layout().tile(Column::new(x, z)), symbol);
    });
    tiles
}

/// Rows are joined by `/`, and a hole is a space.
pub(crate) fn drawn(size: [usize; 2], body: &str, rules: &str) -> String {
    rows(&read(&map(FLAT, size, body), rules).unwrap(), size)
}

pub(crate) fn rows(level: &dyn Terrain, size: [usize; 2]) -> String {
    let tiles = tiles(level);
    let row =
        |y| String::from_iter((0..size[0] as i32).map(|x| tiles.get(&[x, y]).unwrap_or(&' ')));
    Vec::from_iter((0..size[1] as i32).map(row)).join("/")
}

#[test]
fn walls_and_costs_come_from_tiles_layers_and_rules() {
    let row = |name, ids| layer(name, [6, 1], ids);
    let ground = row("Ground", "1,2,3,5,0,2147483650");
    for (above, rules, expected) in [
        (String::new(), "", ".#3~ #"),
        (row("Flowers", "1,1,1,1,1,0"), "", ".#3~.#"),
        (row("Bridges", "0,4,4,4,0,0"), "", ".... #"),
        (row("Collision_Layer", "1,0,0,4,0,0") + &row("Bridges", "4,0,0,0,0,0"), "", "##3# #"),
        (
            format!(r#"<group name="Walls" visible="0">{}</group>"#, row("a", "1,0,0,0,0,0")),
            "",
            "##3~ #",
        ),
        (row("No collision", "1,0,0,0,0,0"), "", ".#3~ #"),
        (row("Trees", "1,0,0,0,0,0"), "tree* = blocked\nempty = cost 9", "##3~9#"),
        (row("Walls", "1,0,0,0,0,0"), "walls = ignore\nset:0 = cost 2\nwater = blocked", "2#3# #"),
    ] {
        assert_eq!(drawn([6, 1], &(ground.clone() + &above), rules), expected, "{above}");
    }
    assert_eq!(drawn([6, 1], &row("Walls", "0,1,0,0,1,0"), ""), ".#..#.");
}

#[test]
fn collision_shapes_follow_their_tile_as_it_is_flipped() {
    let with = |id: u32| drawn([3, 3], &layer("a", [3, 3], &format!("0,0,0,0,{id},0,0,0,0")), "");
    let [across, down, diagonal] = [1 << 31, 1 << 30, 1 << 29];
    for flips in [0, down, diagonal, diagonal | across] {
        assert_eq!(with(6 | flips), ".../.#./...");
    }
    assert_eq!(with(7), ".../.#./...");
    assert_eq!(with(7 | across), ".../..#/...");
    assert_eq!(with(7 | down), ".#./.../...");
    assert_eq!(with(7 | diagonal), "..#/.../...");
    assert_eq!(with(7 | diagonal | across), ".#./.../...");
    let object = |more| {
        drawn([3, 3], &format!(r#"<objectgroup><object x="16" y="32" {more}/></objectgroup>"#), "")
    };
    assert_eq!(object(r#"gid="7""#), ".../.#./...");
    assert_eq!(object(r#"gid="7" rotation="90""#), ".../.../.#.");
    assert_eq!(object(r#"gid="7" width="64" height="64""#), ".##/.##/...");
}

type Middle = Box<dyn Fn([i32; 2]) -> [f64; 2]>;

/// Each orientation's attributes for tiles of 32×24, with the middle of a tile in object pixels.
fn orientations() -> Vec<(String, Middle)> {
    let sized = |rest: &str| format!(r#"tilewidth="32" tileheight="24" orientation={rest}"#);
    let square = |size: [f64; 2]| {
        Box::new(move |t: [i32; 2]| [0, 1].map(|i| (f64::from(t[i]) + 0.5) * size[i]))
    };
    let mut all: Vec<(_, Middle)> = vec![
        (sized("'orthogonal'"), square([32.0, 24.0])),
        (sized("'oblique' skewx='9' skewy='-4'"), square([32.0, 24.0])),
        (sized("'isometric'"), square([24.0; 2])),
    ];
    for (kind, side) in [("staggered", 0.0), ("hexagonal", 12.0)] {
        for (axis, index) in [("x", "odd"), ("x", "even"), ("y", "odd"), ("y", "even")] {
            let middle = move |[x, y]: [i32; 2]| {
                let shift = |line: i32| f64::from((line + i32::from(index == "even")) & 1) / 2.0;
                match axis {
                    "x" => [
                        f64::from(x) * (32.0 + side) / 2.0 + 16.0,
                        (f64::from(y) + shift(x)) * 24.0 + 12.0,
                    ],
                    _ => [
                        (f64::from(x) + shift(y)) * 32.0 + 16.0,
                        f64::from(y) * (24.0 + side) / 2.0 + 12.0,
                    ],
                }
            };
            let rest =
                format!("'{kind}' hexsidelength='12' staggeraxis='{axis}' staggerindex='{index}'");
            all.push((sized(&rest), Box::new(middle)));
        }
    }
    all
}

/// Every short step of a level, by the map's own coordinates.
fn steps(level: TiledMap) -> Vec<[[i32; 2]; 2]> {
    let (layout, settings) = (level.info().tile_layout(), BakeSettings::for_level(level.info()));
    let (world, mut steps) = (Navigator::bake(level, &settings).unwrap(), Vec::new());
    for id in world.regions().flat_map(|key| world.nodes(BodyId::default(), key).unwrap()) {
        let short = settings.lattice().directions().filter(|direction| !direction.is_long());
        let (from, ends) =
            (world.node(id).unwrap().place, short.filter_map(|d| world.neighbor(id, d).unwrap()));
        steps.extend(ends.map(|to| [from, to].map(|place| layout.tile(place.column()))));
    }
    steps
}

#[test]
fn tiles_that_share_an_edge_are_neighbours_in_every_orientation() {
    let chunk = format!(r#"<chunk x="-3" y="-3" width="6" height="6">{}</chunk>"#, "1,".repeat(36));
    let body = format!(r#"<layer><data encoding="csv">{chunk}</data></layer>"#);
    for (attributes, middle) in orientations() {
        let level = read(&map(&format!("{attributes} infinite='1'"), [9, 9], &body), "").unwrap();
        let all = Vec::from_iter(tiles(&level).into_keys());
        assert!(all.iter().copied().eq((-3..3).flat_map(|x| (-3..3).map(move |y| [x, y]))));
        let touch = |&[a, b]: &[[i32; 2]; 2]| {
            let [dx, dy] = [0, 1].map(|i| (middle(a)[i] - middle(b)[i]).abs());
            match () {
                _ if attributes.contains("staggered") => [dx, dy] == [16.0, 12.0],
                _ if attributes.contains("hexagonal") => a != b && dx.hypot(dy) < 33.0,
                _ => (a[0] - b[0]).abs() + (a[1] - b[1]).abs() == 1,
            }
        };
        let expected = all.iter().flat_map(|&a| all.iter().map(move |&b| [a, b])).filter(touch);
        let mut found = steps(level);
        found.sort();
        assert!(expected.eq(found), "{attributes}");
    }
}

fn crosses([a, b]: [[f64; 2]; 2], [c, d]: [[f64; 2]; 2]) -> bool {
    let side = |p: [f64; 2], q: [f64; 2], r: [f64; 2]| {
        (q[0] - p[0]) * (r[1] - p[1]) > (q[1] - p[1]) * (r[0] - p[0])
    };
    side(a, b, c) != side(a, b, d) && side(c, d, a) != side(c, d, b)
}

#[test]
fn no_step_crosses_a_shape_and_no_wall_is_far_from_one() {
    let mut state = 7_u64;
    let mut roll = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 40) as f64 / 16_777_216.0 * 130.0 + 20.0
    };
    for (attributes, middle) in orientations() {
        for shape in ["polygon", "polyline"].repeat(5) {
            let points = [(); 4].map(|()| [roll(), roll()]);
            let listed = points.map(|[x, y]| format!("{},{}", x - 8.0, y - 8.0)).join(" ");
            let body = format!(
                r#"<objectgroup name="walls"><object x="8" y="8"><{shape} points="{listed}"/></object></objectgroup>"#
            );
            let level = read(&map(&attributes, [14, 16], &body), "").unwrap();
            let edges = Vec::from_iter(
                (0..3 + usize::from(shape == "polygon")).map(|i| [points[i], points[(i + 1) % 4]]),
            );
            let crossings =
                |from, to| edges.iter().filter(|&&edge| crosses(edge, [from, to])).count();
            for (tile, symbol) in tiles(&level) {
                let at = middle(tile);
                let is_inside = shape == "polygon" && crossings(at, [-999.0, -777.0]) % 2 == 1;
                let along = |[a, b]: [[f64; 2]; 2], t: f64| {
                    (a[0] + (b[0] - a[0]) * t - at[0]).hypot(a[1] + (b[1] - a[1]) * t - at[1])
                };
                let is_near = edges
                    .iter()
                    .any(|&edge| (0..=99).any(|t| along(edge, f64::from(t) / 99.0) < 17.0));
                assert!(
                    if symbol == '#' { is_inside || is_near } else { !is_inside },
                    "{attributes}"
                );
            }
            assert!(
                steps(level).iter().all(|&[a, b]| crossings(middle(a), middle(b)) == 0),
                "{attributes}"
            );
        }
    }
}

#[test]
fn every_encoding_gives_the_same_map() {
    let bytes = [1_u32, 2 | 1 << 30, 0, 3].map(u32::to_le_bytes).concat();
    let mut gzip = Vec::new();
    flate2::write::GzEncoder::new(&mut gzip, Default::default()).write_all(&bytes).unwrap();
    let zlib = miniz_oxide::deflate::compress_to_vec_zlib(&bytes, 6);
    let zstd =
        ruzstd::encoding::compress_to_vec(&bytes[..], ruzstd::encoding::CompressionLevel::Fastest);
    let whole = |data: &str| format!(r#"<layer width="2" height="2"><data {data}</data></layer>"#);
    let packed = |compression, bytes: &[u8]| {
        let text = base64::prelude::BASE64_STANDARD.encode(bytes);
        whole(&format!(
            "encoding='base64' compression='{compression}'>\r\n {}\n{}",
            &text[..4],
            &text[4..]
        ))
    };
    for (compression, bytes) in [("", bytes), ("gzip", gzip), ("zlib", zlib), ("zstd", zstd)] {
        assert_eq!(drawn([2, 2], &packed(compression, &bytes), ""), ".#/ 3");
        let is_refused =
            |bytes: &[u8]| read(&map(FLAT, [2, 2], &packed(compression, bytes)), "").is_err();
        assert!(is_refused(&bytes[..bytes.len() / 2]));
        assert!(
            bit_flips(&bytes).filter(|bytes| is_refused(bytes)).count() > 8
                || compression.is_empty()
        );
    }
    assert_eq!(
        drawn([2, 2], &whole("><tile gid='1'/><tile gid='2'/><tile/><tile gid='3'/>"), ""),
        ".#/ 3"
    );
    let bomb = packed("zlib", &miniz_oxide::deflate::compress_to_vec_zlib(&[0; 99_999], 6));
    assert_refused(read(&map(FLAT, [2, 2], &bomb), ""), ErrorKind::Limit, "more than 16 bytes");
}

#[test]
fn objects_and_templates_declare_doors_and_links() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("set.tsx", &format!("\u{feff}<tileset {TILESET}"));
    write(
        "gate.tx",
        r#"<template><object class="Door" width="16" height="16"><properties>
        <property name="key" value="red"/></properties></object></template>"#,
    );
    let objects = r#"<objectgroup offsetx="16">
        <object id="1" name="gate" template="gate.tx" x="16" y="0"/>
        <object id="2" name="up" type="ladder" x="56" y="8"><polyline points="0,0 3,9 32,0"/>
          <properties><property name="cost" value="0"/><property name="one_way" value="true"/></properties></object>
        <object id="3" name="back" type="teleport" x="88" y="8"><point/>
          <properties><property name="target" type="object" value="4"/><property name="cost" value="900"/></properties></object>
        <object id="4" type="teleport" x="48" y="0" width="16" height="16"/>
        <object id="5" name="away" type="teleport" x="0" y="0"/></objectgroup>"#;
    let tiles = layer("a", [7, 1], "9,9,10,9,9,10,9");
    write(
        "a.tmx",
        &format!(
            r#"<map {FLAT} width="7" height="1"><tileset firstgid="9" source=".\set.tsx"/>{tiles}{objects}</map>"#
        ),
    );
    let level =
        wayworld_import::open(folder.path().join("a.tmx"), &ImportOptions::default()).unwrap();
    assert_eq!(level.info().warnings(), ["link `away` has no `target` on this map"]);
    let world = Navigator::bake(level, &BakeSettings::default()).unwrap();
    let cost = |from, to, walker| {
        let (request, mut route) = (Request::new([from, 0, 0], [to, 0, 0]), Route::default());
        let outcome =
            world.find_route(&request.with_walker(walker), &mut Search::default(), &mut route);
        (outcome.unwrap() == Outcome::Found).then(|| route.cost())
    };
    let guard = Walker::default().with_keys(world.key_named("red").unwrap());
    assert_eq!(
        [cost(0, 6, Walker::default()), cost(0, 6, guard), cost(6, 0, guard)],
        [None, Some(4.0), Some(904.0)]
    );
    assert_eq!(world.door(world.door_named("gate").unwrap()).unwrap().state(), DoorState::Locked);
    assert_eq!(world.link(world.link_named("up").unwrap()).unwrap().kind(), LinkKind::Ladder);
}

#[test]
fn a_bad_map_is_an_error_with_its_line() {
    let small = |body: &str| map(FLAT, [2, 1], body);
    let object = |inside: &str| {
        small(&format!("<objectgroup name='walls'><object {inside}/></objectgroup>"))
    };
    let far = "<chunk x='0' y='0' width='1' height='1'>2</chunk><chunk x='9999999' y='0' width='1' height='1'>2</chunk>";
    for (text, kind, words) in [
        (
            small(&layer("a", [2, 1], "1")),
            ErrorKind::Invalid,
            "line 10: there are 1 tiles, not 2×1",
        ),
        (small(&layer("a", [2, 1], "1;1")), ErrorKind::Invalid, "`1;1` is not a tile id"),
        (map(FLAT, [60_000; 2], ""), ErrorKind::Limit, "line 1: 60000×60000 tiles is over"),
        (small(&layer("a", [8192; 2], "").repeat(5)), ErrorKind::Limit, "tiles in all"),
        (small(&"<group>".repeat(99_999)), ErrorKind::Invalid, "not sound XML"),
        (small(&("<group>".repeat(99_999) + &"</group>".repeat(99_999))), ErrorKind::Limit, "deep"),
        (small("<tileset firstgid='99' source='lost.tsx'/>"), ErrorKind::Missing, "lost.tsx"),
        (object("x='nan'"), ErrorKind::Invalid, "`nan` is not a number"),
        (object("x='1e300'"), ErrorKind::Invalid, "a billion tiles"),
        (
            small("").replace("\"orthogonal\"", "'oblique' skewx='16' skewy='16'"),
            ErrorKind::Invalid,
            "flattens",
        ),
        (small("").replace("orthogonal", "round"), ErrorKind::Invalid, "`round`"),
        (small("").replace("\"16\"", "\"0\""), ErrorKind::Invalid, "above 0"),
        (
            map(
                &format!("{FLAT} infinite='1'"),
                [1, 1],
                &format!("<layer><data encoding='csv'>{far}</data></layer>"),
            ),
            ErrorKind::Limit,
            "a side",
        ),
        (format!("<tileset {TILESET}"), ErrorKind::Invalid, "expected a Tiled <map>"),
    ] {
        assert_refused(read(&text, ""), kind, words);
    }
    assert_eq!(
        tiles(&read(&object("x='-1e9' y='-1e9' width='2e9' height='2e9'"), "").unwrap()).len(),
        2
    );
}

#[test]
fn objects_and_markup_past_their_limits_are_refused() {
    let large = |layer: &str, objects: &str| {
        map(FLAT, [8192; 2], &format!("<objectgroup name='{layer}'>{objects}</objectgroup>"))
    };
    let zigzag = format!("<object><polyline points='{}'/></object>", "0,0 0,131072 ".repeat(129));
    let endless = |body: &str| map(&format!("{FLAT} infinite='1'"), [1, 1], body);
    let strips = |width: u32, columns: &[u32]| {
        let chunk = |x| format!("<chunk x='{x}' y='0' width='{width}' height='65536'/>");
        format!("<layer><data>{}</data></layer>", String::from_iter(columns.iter().map(chunk)))
    };
    let wall = "<objectgroup name='walls'><object width='200000' height='200000'/></objectgroup>";
    for (text, words) in [
        (endless(&strips(1024, &[0, 2000, 4000])), "squares of 16×16"),
        (endless(&(strips(1, &[0, 20_000]) + wall)), "squares of 16×16"),
        (large("walls", &"<object width='131072' height='131072'/>".repeat(5)), "tiles in all"),
        (large("walls", &zigzag), "rows and columns"),
        (large("doors", "<object width='16400' height='16384'/>"), "doors cover at most"),
        (map(FLAT, [2, 1], &"<".repeat(1 << 23)), "tags or attributes"),
    ] {
        assert_refused(read(&text, ""), ErrorKind::Limit, words);
    }
}

#[test]
fn copies_of_a_shape_count_against_the_limit_of_corners() {
    let shape = format!("<object><polygon points='{}'/></object>", "0,0 1,1 ".repeat(1 << 13));
    let body = format!(
        "<tileset firstgid='99' tilewidth='16' tileheight='16'>\
         <tile id='0'><objectgroup>{shape}</objectgroup></tile></tileset>\
         <objectgroup>{}</objectgroup>",
        "<object gid='99'/>".repeat(513)
    );
    assert_refused(read(&map(FLAT, [2, 1], &body), ""), ErrorKind::Limit, "8388608 corners");
}
