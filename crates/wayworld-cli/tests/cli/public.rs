//! Checks on public files, in the folder that `WAYWORLD_DATA` names. They take minutes,
//! so they run only with `--ignored`.

use std::path::Path;

use wayworld::Navigator;
use wayworld::bake::{BakeSettings, BodyId};
use wayworld::search::{Outcome, Request, Route, Search, Walker};
use wayworld::space::Place;
use wayworld_import::ImportOptions;

use crate::Desk;

/// Copies a folder's files to a desk, and lists those with this extension.
fn copies(folder: &str, extension: &str) -> (Desk, Vec<String>) {
    let (desk, mut names) = (Desk::new(), Vec::new());
    let data = std::env::var_os("WAYWORLD_DATA").expect("set WAYWORLD_DATA to the public files");
    for entry in Path::new(&data).join(folder).read_dir().unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        desk.write(&name, std::fs::read(entry.path()).unwrap());
        names.extend(name.ends_with(extension).then_some(name));
    }
    assert!(!names.is_empty(), "no {extension} files in {folder}");
    names.sort();
    (desk, names)
}

#[test]
#[ignore = "slow, and needs WAYWORLD_DATA"]
fn exact_search_matches_every_published_length() {
    let (desk, maps) = copies("grid", ".map");
    for map in maps {
        let report = desk.json(&format!("scen {map} {map}.scen --exact"), 0);
        let text = std::fs::read_to_string(desk.path(&format!("{map}.scen"))).unwrap();
        let rows = Vec::from_iter(text.trim().lines().skip(1));
        assert_eq!(report["solved"], rows.len(), "{map}");
        for (row, length) in rows.iter().zip(report["lengths"].as_array().unwrap()) {
            let published: f64 = row.split_whitespace().last().unwrap().parse().unwrap();
            let error = (length.as_f64().unwrap() - published).abs();
            assert!(error <= 0.011 + 1e-5 * published, "{map}: {length} for {row}");
        }
    }
}

#[test]
#[ignore = "slow, and needs WAYWORLD_DATA"]
fn fast_search_solves_every_query_near_the_optimum() {
    let (desk, mut maps) = copies("grid", ".map");
    maps.retain(|map| {
        let report = desk.json(&format!("scen {map} {map}.scen"), 0);
        assert_eq!(report["solved"], report["queries"], "{map}");
        let [mean, worst] = ["mean_ratio", "worst_ratio"].map(|key| report[key].as_f64().unwrap());
        println!("{map}: {mean:.4} on average, {worst:.4} at worst");
        !(0.999..=1.025).contains(&mean) || worst > 1.25
    });
    assert!(maps.is_empty(), "routes are too long on {maps:?}");
}

#[test]
#[ignore = "slow, and needs WAYWORLD_DATA"]
fn every_scene_and_heightmap_bakes_and_routes() {
    for (desk, levels) in [copies("vox", ".vox"), copies("heightmap", ".png")] {
        for level in levels {
            desk.run(&format!("bake {level} -o pack"), 0);
            desk.run("check pack", 0);
            let terrain = wayworld_import::open(desk.path(&level), &ImportOptions::default());
            let world = Navigator::bake(terrain.unwrap(), &BakeSettings::default()).unwrap();
            let ends = far_apart(&world);
            let [from, to] = ends.map(|place| {
                let [x, y, z] = world.grid().position(place);
                format!("{x},{y},{z}")
            });
            let cost = |flags: &str| {
                let route = desk.json(&format!("route pack --from {from} --to {to} {flags}"), 0);
                let nodes: Vec<[f64; 3]> = serde_json::from_value(route["nodes"].clone()).unwrap();
                let floor = |y: f64| (y / world.grid().height_step()).round() as i32;
                let places =
                    nodes.iter().map(|&[x, y, z]| Place::new(x as i32, floor(y), z as i32));
                let places = Vec::from_iter(places);
                assert_eq!([places[0], places[places.len() - 1]], ends, "{level}");
                let walked = world.check_route(Walker::default(), &places).unwrap().unwrap();
                assert_eq!(route["cost"], walked, "{level}");
                walked
            };
            let (fast, exact) = (cost("--png route.png"), cost("--exact"));
            println!("{level}: from {from} to {to} costs {fast:.1}, or {exact:.1} at best");
            assert!(exact > 4.0 && (exact..=exact * 1.25).contains(&fast), "{level}");
        }
    }
}

/// Of some nodes from all over a world, the two with the dearest route between them.
fn far_apart(world: &Navigator) -> [Place; 2] {
    let ids = world.regions().flat_map(|key| world.nodes(BodyId::default(), key).unwrap());
    let all = Vec::from_iter(ids.map(|id| world.node(id).unwrap().place));
    let some = Vec::from_iter(all.iter().copied().step_by(all.len().div_ceil(48)));
    let (mut search, mut route) = (Search::default(), Route::default());
    let pairs = some.iter().flat_map(|&from| some.iter().map(move |&to| [from, to]));
    let cost = |&[from, to]: &[Place; 2]| {
        let outcome = world.find_route(&Request::new(from, to), &mut search, &mut route).unwrap();
        (outcome == Outcome::Found).then_some(route.cost() as u64)
    };
    pairs.max_by_key(cost).unwrap()
}
