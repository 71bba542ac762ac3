use wayworld::ErrorKind::{Invalid, Io, Limit};
use wayworld::space::{Column, Layers};
use wayworld::terrain::Terrain;
use wayworld_import::moving_ai::{self, parse_scenario};
use wayworld_import::{ImportOptions, open, text, text_map};

use crate::{assert_refused, bit_flips, voxels};

const DRAWN: &str = ".#~\n29.\n";
const MAP: &str = "type octile\nheight 2\nwidth 4\nmap\n.GS.\n@OTW\n";
const SCENARIO: &str = "version 1\n0\tmy map.map\t4\t2\t0\t0\t3\t1\t3.41421\n0 a 4 2 1 0 1 0 0\n";

fn as_people_save(text: &str) -> Vec<Vec<u8>> {
    let crlf = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{crlf}");
    let mut saved = vec![];
    saved.push(marked.encode_utf16().flat_map(u16::to_le_bytes).collect());
    saved.push(marked.encode_utf16().flat_map(u16::to_be_bytes).collect());
    saved.extend(
        ["\r", "\r\r\n", " \t\n", "\n\n", "\n  "].map(|end| text.replace('\n', end).into()),
    );
    let others = [format!("\n{text}\n\n\u{1a}"), text.trim().into(), text.to_uppercase()];
    saved.extend(others.into_iter().chain([crlf, marked]).map(String::into_bytes));
    saved
}

#[test]
fn decoding_keeps_lines_and_refuses_other_encodings() {
    assert_eq!(text::decode("\u{feff}é \r\n\rb\n \n".as_bytes()).unwrap(), "é \n\nb\n");
    assert_refused(text::decode(b"a\r\nb\r\n\xe9"), Invalid, "line 3");
    assert_refused(text::decode(b"ab\n\0c"), Invalid, "line 2");
    assert_refused(text::decode(b"a\0b\0"), Invalid, "save the file as UTF-8");
    assert_refused(text::decode(b"\xff\xfea\0b"), Invalid, "UTF-16");
    assert_refused(text::decode(b"\xff\xfe\0\0a\0\0\0"), Invalid, "save the file as UTF-8");
}

#[test]
fn files_read_alike_however_they_were_saved_or_named() {
    let folder = tempfile::tempdir().unwrap();
    let names = [(DRAWN, "a.txt"), (DRAWN, "a.MAP"), (MAP, "a.map"), (MAP, "a.Txt"), (MAP, "a")];
    for (text, name) in names {
        let clean = if text == MAP { moving_ai::parse(text) } else { text_map::parse(text) };
        let clean = voxels(&clean.unwrap(), Clone::clone);
        for bytes in as_people_save(text) {
            let path = folder.path().join(name);
            std::fs::write(&path, &bytes).unwrap();
            let level = open(path, &ImportOptions::default()).unwrap();
            assert_eq!(voxels(&*level, Clone::clone), clean, "{}", bytes.escape_ascii());
        }
    }
    for bytes in as_people_save(SCENARIO) {
        let path = folder.path().join("a.scen");
        std::fs::write(&path, bytes).unwrap();
        let lengths = moving_ai::open_scenario(path).unwrap().into_iter().map(|q| q.length);
        assert_eq!(lengths.collect::<Vec<_>>(), [3.41421, 0.0]);
    }
}

#[test]
fn a_level_has_the_id_of_its_file_unless_one_is_declared() {
    let folder = tempfile::tempdir().unwrap();
    let tiled =
        r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8"/>"#;
    let obj = "v 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 3\n";
    let files = [("txt", DRAWN), ("map", MAP), ("raw", "12345678"), ("obj", obj), ("tmx", tiled)];
    for (extension, content) in files {
        let path = folder.path().join(format!("keep.v2.{extension}"));
        std::fs::write(&path, content).unwrap();
        let options = ImportOptions::default();
        assert_eq!(open(&path, &options).unwrap().info().id(), Some("keep.v2"));
        assert_eq!(open(&path, &options.with_id("castle")).unwrap().info().id(), Some("castle"));
    }
}

#[test]
fn errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let open = |name: &str, content: Option<&str>| {
        let path = folder.path().join(name);
        content.inspect(|content| std::fs::write(&path, content).unwrap());
        open(path, &ImportOptions::default())
    };
    assert_refused(open("gone.map", None), Io, "gone.map: ");
    assert_refused(open("a.map", Some("")), Invalid, "a.map: the file is empty");
    assert_refused(open("a.doc", Some("..")), Invalid, "a.doc: not a known kind");
    assert_refused(open("a.VOX", Some("..")), Invalid, "a.VOX: not a MagicaVoxel file");
    assert_refused(open("a.txt", Some("..\n\n .x")), Invalid, "a.txt: line 3, column 3: 'x'");
}

#[test]
fn drawn_symbols_have_their_costs_and_layers() {
    let map = text_map::parse(DRAWN).unwrap();
    let palette = map.info().palette();
    let floor = |column| {
        let material = palette.material(map.tile(column)).filter(|m| m.is_walkable())?;
        palette.kind_layers(material.kind()).zip(palette.kind_cost(material.kind()))
    };
    let ground = |cost| Some((Layers::GROUND, cost));
    assert_eq!(
        [[0, 0], [1, 0], [2, 0]].map(floor),
        [ground(1.0), None, Some((Layers::WATER, 1.0))]
    );
    assert_eq!([[0, 1], [1, 1], [2, 1]].map(floor), [2.0, 9.0, 1.0].map(ground));
    assert_refused(text_map::parse("...\n.."), Invalid, "line 2: the row has 2 tiles");
    assert_refused(text_map::parse(" \n"), Invalid, "empty");
    assert_refused(text_map::parse(&".".repeat(65_537)), Limit, "65536 a side");
}

#[test]
fn a_moving_ai_map_must_match_its_header() {
    let map = moving_ai::parse(MAP).unwrap();
    for (x, z) in (0..4).flat_map(|x| [(x, 0), (x, 1)]) {
        assert_eq!(map.info().palette().material(map.tile([x, z])).unwrap().is_walkable(), z == 0);
    }
    let changed = |from, to| moving_ai::parse(&MAP.replace(from, to));
    assert_refused(changed("height 2", "height 3"), Invalid, "ends after 2 rows");
    assert_refused(changed("height 2", "height 1"), Invalid, "line 6: more rows");
    assert_refused(changed("width 4", "width 5"), Invalid, "line 5: the row has 4");
    assert_refused(changed("width 4", "width -4"), Invalid, "line 3: `-4`");
    assert_refused(changed("width 4", "width 18446744073709551615"), Limit, "over the limit");
    assert_refused(changed("width 4\n", ""), Invalid, "must come before");
    assert_refused(changed("T", "?"), Invalid, "line 6, column 3");
}

#[test]
fn a_scenario_gives_its_queries_in_order() {
    let queries = parse_scenario(SCENARIO).unwrap();
    let found: Vec<_> = queries.iter().map(|q| (q.line, q.start, q.goal, q.map_size)).collect();
    let at = Column::new;
    assert_eq!(found, [(2, at(0, 0), at(3, 1), [4, 2]), (3, at(1, 0), at(1, 0), [4, 2])]);
    let changed = |from, to| parse_scenario(&SCENARIO.replace(from, to));
    assert_refused(changed("version 1", "version 2"), Invalid, "line 1");
    assert_refused(changed("3.41421", "NaN"), Invalid, "line 2: the length `NaN`");
    assert_refused(changed("\t3\t", "\t4\t"), Invalid, "line 2: the goal (4, 1) is off");
    assert_refused(changed("0 a ", ""), Invalid, "line 3: expected 9 fields");
}

#[test]
fn damaged_text_is_refused_or_keeps_its_shape() {
    for end in 0..MAP.len() - 1 {
        assert!(moving_ai::parse(&MAP[..end]).is_err());
    }
    for text in bit_flips(MAP.as_bytes()).filter_map(|bytes| text::decode(&bytes).ok()) {
        assert!(moving_ai::parse(&text).ok().is_none_or(|map| map.area().max == [3, 1]));
    }
    for text in bit_flips(SCENARIO.as_bytes()).filter_map(|bytes| text::decode(&bytes).ok()) {
        for query in parse_scenario(&text).unwrap_or_default() {
            assert!(query.length >= 0.0 && (query.goal.x as u32) < query.map_size[0]);
        }
    }
}
