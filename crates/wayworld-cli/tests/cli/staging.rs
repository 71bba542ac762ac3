//! `pick --points`, and what both it and `scatter` write of a pick.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use wayworld::collection::{CollectionMap, PickSettings, Point, Unpacker};

use crate::Desk;

const STREET: &str = r#"
[collections.street]
tags = ["town"]
properties = { mass = 1.5 }
descriptors.instanced = { shadows = true }

[[collections.street.entries]]
asset = "post"
weight = 3
category = "tall"
tags = ["=iron"]
bounds = { min = [-1, 0, -1], max = [1, 4, 1] }
sockets = [{ name = "hook", tag = "lamp", position = [1, 4, 0] }]
variants = [{ material = "rust" }, { materials = ["", "paint"] }]

[[collections.street.entries]]
asset = "bin"
category = "café"
bounds = { min = [0, 0, 0], max = [1, 1, 1] }

[collections.lamps]
entries = [{ asset = "lamp", descriptors.single = { lod = 2 } }]

[[layers]]
name = "posts"
collection = "street"
spacing = 0.5
index = { mask = { noise = 2 } }
variant_index = { by = "height", range = [-9, 1], order = "reversed" }
fit = { size = [0, 2, 0] }

[[layers]]
name = "lamps"
collection = "lamps"
on = "posts"
sockets = ["lamp"]
"#;
const PICK: &str = "pick street.toml --collection street --points spots.csv";
const SPOTS: &str = "id,x,y,z,yaw,size_y,category,Note
gate,1.250,0,-2,90,2,tall,=SUM(A1)
7,3,10.5,4,0,8,café,-3.5
-well,0,0,0,0,1,pond,
";

fn street() -> Desk {
    let desk = Desk::new();
    desk.write("street.toml", STREET);
    desk.write("spots.csv", SPOTS);
    desk
}

fn rows(desk: &Desk, name: &str) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_path(desk.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
}

fn instances(desk: &Desk, name: &str) -> Vec<Value> {
    let mut file: Value = serde_json::from_slice(&fs::read(desk.path(name)).unwrap()).unwrap();
    serde_json::from_value(file["instances"].take()).unwrap()
}

#[test]
fn a_table_gets_the_librarys_own_picks() {
    let desk = street();
    let spots = (0..200).map(|at| {
        format!("{},{at},0\n", if at < 100 { format!("{at}") } else { format!("p{at}") })
    });
    desk.write("spots.csv", format!("id,x,z\n{}", String::from_iter(spots)));
    desk.run(&format!("{PICK} --seed 5 -o out.csv --map map.json --weight normalized"), 0);
    let recipe = wayworld_import::collections::open(desk.path("street.toml")).unwrap().recipe;
    let picker = recipe.library().picker("street", &PickSettings::default().with_seed(5)).unwrap();
    let map: CollectionMap =
        serde_json::from_slice(&fs::read(desk.path("map.json")).unwrap()).unwrap();
    let (unpacker, rows) =
        (Unpacker::new(recipe.library(), [&map]).unwrap(), rows(&desk, "out.csv"));
    assert_eq!(rows.len(), 200);
    for (at, row) in (0..).zip(rows) {
        let point = if at < 100 { Point::new(at) } else { Point::named(&format!("p{at}")) };
        let pick = picker.pick(&point).unwrap().unwrap();
        assert_eq!(unpacker.unpack(u64::from_str_radix(&row["pick"][2..], 16).unwrap()), Ok(pick));
        let wanted = match pick.variant_index() {
            Some(0) => ["post", "0=rust", "0.75"],
            Some(_) => ["post", "1=paint", "0.75"],
            None => ["bin", "", "0.25"],
        };
        assert_eq!([&row["asset"], &row["materials"], &row["weight"]], wanted);
        assert_eq!(row["x"], format!("{at}.0"));
    }
}

#[test]
fn points_are_fitted_keep_their_columns_and_hand_their_sockets_on() {
    let desk = street();
    let report = desk.json(&format!("{PICK} --fit min -o out.csv --sockets hooks.csv"), 0);
    assert_eq!(
        [&report["counts"], &report["gaps"], &report["unknown"]],
        [&json!({ "post": 1, "bin": 1 }), &json!(1), &json!(1)]
    );
    let [post, bin] = &rows(&desk, "out.csv")[..] else { panic!() };
    let cells = |row: &BTreeMap<String, String>, keys: &str| {
        Vec::from_iter(keys.split(' ').map(|key| row[key].clone())).join(" ")
    };
    assert_eq!(cells(post, "id x z sx tags Note"), "gate 1.25 -2.0 0.5 '=iron;town '=SUM(A1)");
    assert_eq!(cells(bin, "x y z sy Note properties"), r#"-1.0 10.5 0.0 8.0 -3.5 {"mass":1.5}"#);
    assert_eq!(post["descriptors"], r#"{"instanced":{"shadows":true}}"#);

    desk.run("pick street.toml --collection lamps --points hooks.csv -o lamps.json", 0);
    let [lamp] = &instances(&desk, "lamps.json")[..] else { panic!() };
    let at = lamp["position"].as_array().unwrap().iter().map(|v| v.as_f64().unwrap());
    assert!(at.zip([1.25, 2.0, -2.5]).all(|(got, wanted)| (got - wanted).abs() < 1e-9), "{lamp}");
    assert_eq!(
        [&lamp["id"], &lamp["parent"], &lamp["descriptors"]],
        [&json!("gate/hook"), &json!("gate"), &json!({ "single": { "lod": 2 } })]
    );

    desk.run(&format!("{PICK} --unknown main --tags root-collection -o out.csv"), 0);
    assert_eq!(cells(&rows(&desk, "out.csv")[2], "id tags"), "'-well town");
    // An output is a table of points too.
    desk.run("pick street.toml --collection street --points out.csv -o again.csv", 0);
    assert_eq!(rows(&desk, "again.csv")[0]["point_asset"], "post");
}

#[test]
fn a_table_means_the_same_however_it_is_saved() {
    let desk = street();
    let staged = |bytes: Vec<u8>| {
        desk.write("spots.csv", bytes);
        desk.run(&format!("{PICK} --fit fill -o out.csv"), 0);
        fs::read_to_string(desk.path("out.csv")).unwrap()
    };
    let clean = staged(SPOTS.into());
    let german = SPOTS.replace(',', ";").replace("1.250", "1,250").replace("10.5", "10,5");
    let utf16 = format!("\u{feff}{}", SPOTS.replace(',', "\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for saved in [
        format!("\u{feff}{}", SPOTS.replace('\n', "\r\n")).into_bytes(),
        format!("sep=;\nSpots in town;;\n\n{german};;;\n").into_bytes(),
        SPOTS
            .replace("id,x,y,z,yaw", " ID , X,\"Y\",Z,Yaw")
            .replace(",-2,", ", \u{2212}2 ,")
            .into_bytes(),
        SPOTS.replace('é', "e\u{301}").replace("\n7", "\n# a note\n\n7").into_bytes(),
        utf16,
    ] {
        assert_eq!(staged(saved).replace("e\u{301}", "é"), clean);
    }
}

#[test]
fn an_index_comes_from_a_column_or_from_counting() {
    let desk = street();
    desk.write("spots.csv", "x,z,Level\n0,0,-5\n0,0,4\n0,0,6\n0,0,\n0,0,1\n");
    for (options, wanted) in [
        ("--index level", "bin"),
        ("--index level --outside tile", "bin post post bin"),
        ("--index level --range 0,10", "post post bin post"),
        (
            "--index level --range 0,10 --round ceil --order lightest --outside ignore",
            "bin post post post",
        ),
    ] {
        desk.run(&format!("{PICK} {options} -o out.csv"), 0);
        let assets =
            Vec::from_iter(rows(&desk, "out.csv").into_iter().map(|row| row["asset"].clone()));
        assert_eq!(assets.join(" "), wanted, "{options}");
    }
    let counted =
        desk.json("pick street.toml --collection street --pick index --outside wrap --count 9", 0);
    assert_eq!(counted["counts"], json!({ "post": 5, "bin": 4 }));
}

#[test]
fn wrong_tables_and_options_are_refused_and_write_nothing() {
    let desk = street();
    for (table, options, words) in [
        ("a,b\n1,2", "", "spots.csv: there is no header row"),
        ("x,y\n1,2", "", "line 1: a position needs"),
        ("x,z,X\n1,2,3", "", "two columns are named `x`"),
        ("x,z,qx\n1,2,0", "", "all of `qx`"),
        ("x,z\n1,2\n\n1,nan", "", "spots.csv: line 4: z: `nan` is not a plain number"),
        ("x,z\n1,2\n3", "", "line 3: the row has no `z`"),
        ("x,z\n1,2,3", "", "line 2: the row has more cells"),
        ("x,z\n\"1,250\",2", "", "decimals or thousands"),
        ("x;z\n1.250;2,5", "", "a decimal point and others a comma"),
        ("x,z,qx,qy,qz,qw\n0,0,0,0,0,0", "", "line 2: [0.0, 0.0, 0.0, 0.0] is not a unit"),
        ("x,z,size_y\n0,0,-1", "--fit min", "line 2: the box: "),
        ("x,z\n0,0", "--fit min", "--fit needs a column"),
        ("x,z\n0,0", "--index h", "there is no column `h`; there are: x, z"),
        ("x,z\n0,0", "--range 0,1", "go with --pick index"),
        ("x,z\n0,0", "--index x --range 1,1", "is empty"),
        (
            "x,z,category\n0,0,pond",
            "--unknown error",
            "line 2: point 0: there is no category `pond`",
        ),
        ("x,z\n0,0", "--sockets spots.csv", "spots.csv"),
        ("x,z\n0,0", "--map out.csv", "would both write"),
    ] {
        desk.write("spots.csv", table);
        desk.assert_refused(&format!("{PICK} {options} -o out.csv"), words);
        assert!(!desk.path("out.csv").exists());
    }
}

#[test]
fn scatter_writes_tags_variants_descriptors_and_parents_in_every_format() {
    let desk = street();
    for kind in ["csv", "json", "glb"] {
        desk.run(&format!("scatter yard.txt street.toml -o out.{kind}"), 0);
    }
    let (listed, rows) = (instances(&desk, "out.json"), rows(&desk, "out.csv"));
    let of = |asset: &'static str| listed.iter().filter(move |item| item["asset"] == asset);
    assert!(
        of("post").count() > 1 && of("bin").count() > 1 && of("lamp").count() == of("post").count()
    );
    for lamp in of("lamp") {
        let post = of("post").find(|post| post["id"] == lamp["parent"]).unwrap();
        assert_eq!([&post["scale"][1], &lamp["position"][1]], [0.5, 2.0]);
        assert_eq!(post["materials"], json!({ "0": "rust" }));
    }
    for (row, item) in rows.iter().zip(&listed) {
        assert_eq!(
            serde_json::from_str::<Value>(&row["descriptors"]).unwrap(),
            item["descriptors"]
        );
        assert_eq!(row["parent"], item["parent"].as_str().unwrap_or(""));
    }
    let glb = fs::read(desk.path("out.glb")).unwrap();
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let document: Value = serde_json::from_slice(&glb[20..20 + length]).unwrap();
    let nodes = document["nodes"].as_array().unwrap();
    assert_eq!(nodes.len(), 3);
    for node in nodes {
        let item = listed.iter().find(|item| item["asset"] == node["name"]).unwrap();
        for key in ["tags", "variant", "materials", "descriptors", "properties"] {
            assert_eq!(node["extras"][key], item[key], "{key}");
        }
    }
}
