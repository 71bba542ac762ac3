//! `scen`.

use serde_json::json;

use crate::Desk;

const MAP: &str = "type octile\nheight 3\nwidth 8\nmap\n..@...T.\n..@...TT\n........\n";

/// Each query is `start x, start y, goal x, goal y, length`.
fn desk_with(queries: &[&str]) -> Desk {
    let desk = Desk::new();
    let rows = String::from_iter(queries.iter().map(|query| format!("0 yard.map 8 3 {query}\n")));
    desk.write("yard.map", MAP);
    desk.write("yard.scen", format!("version 1.0\n{rows}"));
    desk
}

#[test]
fn lengths_come_in_the_order_of_the_file() {
    let desk = desk_with(&["1 0 3 0 6", "0 0 0 0 0", "0 2 7 2 7.01", "0 0 1 0 1", "3 0 5 0 2"]);
    for flags in ["--threads 1", "--threads 3 --exact", "--threads 8"] {
        let report = desk.json(&format!("scen yard.map yard.scen {flags}"), 0);
        assert_eq!(report["lengths"], json!([6.0, 0.0, 7.0, 1.0, 2.0]));
        assert_eq!([&report["queries"], &report["solved"]], [5, 5]);
        assert_eq!(report["worst_ratio"], 1.0);
        assert!((report["mean_ratio"].as_f64().unwrap() - (4.0 + 7.0 / 7.01) / 5.0).abs() < 1e-12);
        assert!(report["mean_us"].as_f64().unwrap() > 0.0);
    }
}

#[test]
fn only_exact_search_must_match() {
    let desk = desk_with(&["0 0 1 0 1", "1 0 3 0 5.98"]);
    assert_eq!(desk.json("scen yard.map yard.scen", 0)["worst_ratio"], 6.0 / 5.98);
    let [report, _] = desk.run("scen yard.map yard.scen --exact", 1);
    assert!(report.contains("line 3: length 6.0000, published 5.98"), "{report}");
}

#[test]
fn a_missing_route_is_null() {
    let desk = desk_with(&["0 0 7 0 9", "0 0 1 0 1", "2 0 0 0 2"]);
    let report = desk.json("scen yard.map yard.scen", 1);
    assert_eq!((&report["lengths"], &report["solved"]), (&json!([null, 1.0, null]), &json!(1)));
    assert_eq!(desk_with(&[]).json("scen yard.map yard.scen", 0)["mean_ratio"], json!(null));
}

#[test]
fn a_scenario_for_another_map_is_refused() {
    let desk = desk_with(&["0 0 1 0 1"]);
    desk.run("bake yard.map -o pack", 0);
    desk.run("scen pack yard.scen --exact", 0);
    desk.write("other.scen", "version 1\n0 a.map 3 8 0 0 1 0 1\n");
    let cause = "other.scen: line 2: the query is for a 3×8 map, but the world is 8×3";
    desk.assert_refused("scen pack other.scen", cause);
    desk.assert_refused("scen pack yard.map", "yard.map: line 1");
}
