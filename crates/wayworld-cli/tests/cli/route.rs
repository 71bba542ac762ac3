//! `route`.

use serde_json::json;
use wayworld::bake::BakeSettings;
use wayworld::pipeline::Bake;
use wayworld::store::Folder;
use wayworld::terrain::TileMap;

use crate::{Desk, archway};

#[test]
fn a_route_lists_its_nodes_and_waypoints() {
    let desk = Desk::new();
    for search in ["", "--exact"] {
        let route = desk.json(&format!("route yard.txt --from 1,0 --to 3,0 {search}"), 0);
        let nodes =
            json!([[1, 0, 0], [1, 0, 1], [1, 0, 2], [2, 0, 2], [3, 0, 2], [3, 0, 1], [3, 0, 0]]);
        let waypoints = json!([[1.5, 0.0, 0.5], [1.5, 0.0, 2.5], [3.5, 0.0, 2.5], [3.5, 0.0, 0.5]]);
        let expected = json!({"status": "found", "cost": 6.0, "nodes": nodes, "warnings": [], "waypoints": waypoints});
        assert_eq!(route, expected);
    }
    assert_eq!(desk.json("route yard.txt --from 1,0 --to 1,0", 0)["nodes"], json!([[1, 0, 0]]));
    assert!(desk.run("route yard.txt --from 1,0 --to 3,0", 0)[0].contains("6.000 cells"));
}

#[test]
fn no_route_is_a_negative_answer() {
    let desk = Desk::new();
    for (ends, status) in [
        ("--from 0,0 --to 7,0", "unreachable"),
        ("--from 2,0 --to 0,0", "start_blocked"),
        ("--from 2,0 --to 2,1", "start_blocked"),
        ("--from -5,-7 --to 0,0", "start_blocked"),
        ("--from 0,0 --to 2.5,0,0.5", "goal_blocked"),
        ("--from 0,0 --to 2000000000,-2000000000", "goal_blocked"),
    ] {
        let expected =
            json!({"status": status, "cost": null, "nodes": [], "warnings": [], "waypoints": []});
        assert_eq!(desk.json(&format!("route yard.txt {ends}"), 1), expected);
    }
}

#[test]
fn bad_places_are_refused() {
    let desk = Desk::new();
    for (place, words) in [
        ("1", "write X,Z"),
        ("1,2,3,4", "write X,Z"),
        ("1,b", "`b` is not a number"),
        ("1,nan,2", "`nan` is not a number"),
        ("1.5,2", "whole numbers"),
        ("3000000000,0", "from the origin"),
        ("1e30,0,0", "--to: "),
    ] {
        desk.assert_refused(&format!("route yard.txt --from 0,0 --to {place}"), words);
    }
}

#[test]
fn places_may_be_negative() {
    let desk = Desk::new();
    let map = TileMap::from_rows(&["..."]).unwrap().with_origin([-5, -7]).unwrap();
    Bake::new(&map, &BakeSettings::default()).write(&Folder::new(desk.path("pack"))).unwrap();
    let route = desk.json("route pack --from -5,-7 --to -2.5,-1,-6.5", 0);
    assert_eq!(route["nodes"], json!([[-5, 0, -7], [-4, 0, -7], [-3, 0, -7]]));
}

#[test]
fn a_column_means_its_top_floor_and_a_point_its_nearest() {
    let desk = Desk::new();
    desk.write_voxels("arch.vox", &archway());
    for (place, floor) in [("4,1", 4), ("4.5,2.6,1.5", 1), ("4.5,3.1,1.5", 4), ("4,-90,1", 1)] {
        let route = desk.json(&format!("route arch.vox --from {place} --to 8,1"), 0);
        assert_eq!(route["nodes"][0], json!([4, floor, 1]), "{place}");
    }
    assert_eq!(desk.json("route arch.vox --from 8,1 --to 4,1", 1)["status"], "unreachable");
}

#[test]
fn floor_heights_are_in_world_units() {
    let desk = Desk::new();
    desk.write_heights("ramp.png", &[2, 3, 4]);
    let route = desk.json("route ramp.png --vertical-scale 127.5 --from 0,0 --to 2,0", 0);
    assert_eq!(route["nodes"], json!([[0, 1, 0], [1, 1.5, 0], [2, 2, 0]]));
}

#[test]
fn a_picture_frames_a_small_world_or_the_route_in_a_large_one() {
    let desk = Desk::new();
    let aspect = |columns: usize| {
        desk.write("road.txt", format!("{}\n", ".".repeat(columns)).repeat(100));
        desk.run("route road.txt --from 900,5 --to 988,9 --png road.png", 0);
        let (width, height) = desk.picture_size("road.png");
        // Less the picture's margins.
        (f64::from(width - 40) / f64::from(height - 40)).round()
    };
    assert_eq!([aspect(1200), aspect(3000)], [12.0, 6.0]);

    desk.run("route yard.txt --from 0,0 --to 7,0 --png none.png", 1);
    assert!(desk.picture_size("none.png").0 >= 1000);
    desk.assert_refused("route yard.txt --from 0,0 --to 1,0 --png no/such.png", "no/such.png: ");
}

#[test]
fn a_memory_budget_gives_nearly_the_cheapest_route_or_says_what_it_needs() {
    let desk = Desk::new();
    let row = |z: usize| (0..4000).map(move |x| if x % 37 == z * 5 % 37 { '#' } else { '.' });
    desk.write("road.txt", (0..24).flat_map(|z| row(z).chain(['\n'])).collect::<String>());
    let route = "route road.txt --from 1,0 --to 3999,23";
    let [exact, within] =
        ["--exact", "--memory 12"].map(|option| desk.json(&format!("{route} {option}"), 0));
    let ratio = within["cost"].as_f64().unwrap() / exact["cost"].as_f64().unwrap();
    assert!((0.9999..1.05).contains(&ratio), "{ratio}");
    let nodes: Vec<[i32; 3]> = serde_json::from_value(within["nodes"].clone()).unwrap();
    assert_eq!([nodes[0], nodes[nodes.len() - 1]], [[1, 0, 0], [3999, 0, 23]]);
    let gap = |pair: &[[i32; 3]]| (0..3).map(|axis| pair[0][axis].abs_diff(pair[1][axis])).max();
    assert!(nodes.windows(2).all(|pair| gap(pair) == Some(1)));
    desk.assert_refused(&format!("{route} --memory 1"), "--memory is too small");
}

#[test]
fn a_level_gives_the_routes_of_its_pack() {
    let desk = Desk::new();
    // Long walls with a gap in each, so that routes detour through regions off the straight line.
    let is_wall = |x: usize, z: usize| {
        x % 400 == 250 && z.abs_diff(x * 7 % 530) > 3 || (x * x + 3 * z * x + z).is_multiple_of(23)
    };
    let row = |z| (0..1100).map(move |x| if is_wall(x, z) { '#' } else { '.' }).chain(['\n']);
    desk.write("maze.txt", (0..530).flat_map(row).collect::<String>());
    desk.run("bake maze.txt -o pack", 0);
    for ends in [
        "--from 509,510 --to 514,515",
        "--from 640,20 --to 660,21 --exact",
        "--from 3,522 --to 1090,7",
        "--from 1090,525 --to 260,520",
    ] {
        let [level, pack] =
            ["maze.txt", "pack"].map(|world| desk.json(&format!("route {world} {ends}"), 0));
        assert!(level == pack, "{ends}: {} and {}", level["cost"], pack["cost"]);
    }
}

#[test]
fn a_command_bakes_no_more_of_a_level_than_it_needs() {
    let desk = Desk::new();
    // The last column has too many floors to bake, so whatever bakes it fails.
    let blocks =
        |x: u32, y: u32| format!("v {x} {y} 0\nv {x} {y} 2\nv {} {y} 0\nf -3 -2 -1\n", x + 2);
    desk.write("far.obj", blocks(0, 0) + &String::from_iter((0..260).map(|y| blocks(600, 2 * y))));
    let level = "far.obj --scale 1 --up y --chunk-height 1000";
    desk.assert_refused(&format!("info {level}"), "floors in one region");
    desk.run(&format!("route {level} --from 1,1 --to 4,1"), 0);
    desk.run(&format!("visible {level} --eye 0,2,0 --look 1,0,1"), 0);
    desk.write("forest.toml", crate::props::FOREST);
    desk.run(&format!("scatter {level} forest.toml -o props.csv"), 0);
}

#[test]
fn a_level_is_drawn_seen_and_scattered_on_as_its_pack_is() {
    let desk = Desk::new();
    desk.write_voxels("arch.vox", &archway());
    let outputs = |world: &str, line: &str, file: &str| {
        let report = desk.json(&line.replace("WORLD", world), 0);
        (report, std::fs::read(desk.path(file)).unwrap())
    };
    for (level, line, file) in [
        ("arch.vox", "route WORLD --from 0,1 --to 8,1 --png a.png", "a.png"),
        ("generated:40", "visible WORLD --eye 5,60,5 --look 30,20,30 --png a.png", "a.png"),
        ("generated:530", "scatter WORLD preset:countryside -o a.csv", "a.csv"),
    ] {
        desk.run(&format!("bake {level} -o pack"), 0);
        assert!(outputs(level, line, file) == outputs("pack", line, file), "{line}");
    }
}
