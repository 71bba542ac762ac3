//! `pick` and `scatter`.

use std::fs;

use serde_json::{Value, json};

use crate::Desk;

pub(crate) const FOREST: &str = r#"
[collections.forest]
entries = [{ asset = "=oak, old", weight = 9, tags = ["tall"] }, { collection = "shrubs" }]

[collections.shrubs]
entries = [{ asset = "fern" }, { empty = true }]

[[layers]]
name = "trees"
collection = "forest"
spacing = 0.5
"#;

fn forest() -> Desk {
    let desk = Desk::new();
    desk.write("forest.toml", FOREST);
    desk
}

#[test]
fn picks_are_tallied_the_same_on_any_threads() {
    let (desk, line) = (forest(), "pick forest.toml --collection forest --count 200000 --seed 3");
    let answer = desk.json(line, 0);
    let counts = [&answer["counts"]["=oak, old"], &answer["counts"]["fern"], &answer["gaps"]]
        .map(|n| n.as_u64().unwrap());
    assert!(
        counts.iter().sum::<u64>() == 200_000
            && counts[1].abs_diff(10_000) < 400
            && counts[2].abs_diff(10_000) < 400
    );
    assert_eq!(desk.json(&format!("{line} --threads 1"), 0), answer);
    assert_ne!(desk.json(&format!("{line} --seed 4"), 0), answer);
    desk.assert_refused("pick forest.toml", "--collection");
    desk.assert_refused(
        "pick forest.toml --collection wood",
        "forest.toml: there is no collection `wood`",
    );
}

#[test]
fn a_missing_asset_is_only_a_warning() {
    let desk = Desk::new();
    desk.write("rocks.csv", "asset,weight\nflint.glb,2\nchalk,0\n");
    let output =
        desk.command("pick rocks.csv --collection rocks --count 5 --json").output().unwrap();
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap()["counts"],
        json!({ "flint.glb": 5 })
    );
    assert!(output.status.success() && output.stderr.starts_with(b"warning: rocks.csv: line 2: "));
}

/// The translation of every instance.
fn instances_in(glb: &[u8]) -> Vec<[f32; 3]> {
    let length = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let document: Value = serde_json::from_slice(&glb[20..20 + length]).unwrap();
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    let of_node = |node: &Value| {
        let accessor =
            number(&node["extensions"]["EXT_mesh_gpu_instancing"]["attributes"]["TRANSLATION"]);
        let view = &document["bufferViews"][number(&document["accessors"][accessor]["bufferView"])];
        let bytes =
            &glb[28 + length + number(&view["byteOffset"])..][..number(&view["byteLength"])];
        bytes.as_chunks().0.as_chunks().0.iter().map(|at: &[_; 3]| at.map(f32::from_le_bytes))
    };
    document["nodes"].as_array().unwrap().iter().flat_map(of_node).collect()
}

#[test]
fn all_three_formats_hold_the_same_instances() {
    let desk = forest();
    let counts = ["csv", "json", "GLB"].map(|kind| {
        desk.json(&format!("scatter yard.txt forest.toml -o out.{kind}"), 0)["instances"].clone()
    });
    let listed: Value = serde_json::from_slice(&fs::read(desk.path("out.json")).unwrap()).unwrap();
    let (listed, drawn) = (
        listed["instances"].as_array().unwrap(),
        instances_in(&fs::read(desk.path("out.GLB")).unwrap()),
    );
    let mut sheet = csv::Reader::from_path(desk.path("out.csv")).unwrap();
    let rows = Vec::from_iter(sheet.records().map(Result::unwrap));
    assert!(sheet.headers().unwrap().iter().take(5).eq(["id", "asset", "x", "y", "z"]));
    assert!(rows.len() > 25 && counts == [rows.len(), listed.len(), drawn.len()].map(Value::from));
    for (row, item) in rows.iter().zip(listed) {
        let at @ [x, y, z] = [2, 3, 4].map(|cell| row[cell].parse::<f64>().unwrap());
        assert!(
            item["id"] == row[0]
                && item["position"] == json!(at)
                && drawn.contains(&at.map(|v| v as f32))
        );
        assert!(
            y == 0.0 && crate::YARD.lines().nth(z as usize).unwrap().as_bytes()[x as usize] == b'.'
        );
        assert_eq!(
            [&row[1], &row[14]],
            if item["asset"] == "fern" { ["fern", ""] } else { ["'=oak, old", "tall"] }
        );
    }
}

#[test]
fn a_baked_world_gets_what_its_level_does_and_a_failure_keeps_the_old_file() {
    let desk = forest();
    desk.run("bake yard.txt --lattice hex -o yard", 0);
    desk.run("scatter yard forest.toml -o a.csv", 0);
    desk.run("scatter yard.txt --lattice hex forest.toml -o b.csv", 0);
    desk.write("lava.toml", format!("{FOREST}materials = ['lava']"));
    desk.assert_refused(
        "scatter yard lava.toml -o a.csv",
        "lava.toml: line 8: layer `trees`: the level has no material `lava`",
    );
    desk.assert_refused("scatter yard forest.toml -o a.fbx", ".csv, .json or .glb");
    desk.assert_refused("scatter yard forest.toml -o nowhere/a.csv", "nowhere/a.csv");
    assert_eq!(fs::read(desk.path("a.csv")).unwrap(), fs::read(desk.path("b.csv")).unwrap());
}
