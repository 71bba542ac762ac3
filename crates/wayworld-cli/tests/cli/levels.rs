//! Meshes, Tiled maps and heightmaps, their options, and what `info` says of them.

use serde_json::json;

use crate::Desk;

/// Two rooms of 4×3 m with a locked door between them, and a shelf at height 3, with Z up.
fn rooms(unit: f64) -> String {
    let quad = |name: &str, corners: [[f64; 3]; 4]| {
        let vertices = corners
            .map(|corner| corner.map(|v| v * unit))
            .map(|[x, y, z]| format!("v {x} {} {y}\n", -z));
        format!("o {name}\n{}f -4 -3 -2 -1\n", vertices.concat())
    };
    let floor = |name, x, y| quad(name, [[0.0, y, 0.0], [0.0, y, 3.0], [x, y, 3.0], [x, y, 0.0]]);
    let door =
        quad("Door_key_red", [[4.0, 0.0, 0.0], [4.0, 0.0, 3.0], [4.0, 2.0, 3.0], [4.0, 2.0, 0.0]]);
    floor("Floor", 8.0, 0.0) + &floor("Shelf", 1.0, 3.0) + &door
}

#[test]
fn parts_join_a_level_with_their_doors() {
    let desk = Desk::new();
    desk.write("yard.txt", "....\n....\n....\n");
    desk.write("rooms.obj", rooms(100.0));
    desk.write("town.toml", "up = 'z'\npart = ['rooms.obj@12,0,3,180,0.01']");
    desk.run("bake yard.txt --config town.toml -o pack", 0);
    assert_eq!(desk.json("info pack", 0)["cell"], 0.2);
    desk.run("route pack --from 1,0,1 --to 7,0,1", 0);
    desk.run("route pack --from 1,0,1 --to 10,0,1", 1);
    desk.run("route pack --from 1,0,1 --to 10,0,1 --key red", 0);
    desk.run("route yard.txt --part yard.txt@4,0,0,0,2 --from 1,0,1 --to 11,0,5", 0);
    desk.assert_refused("info yard.txt --part yard.txt@1,2", "FILE@X,Y,Z");
    desk.assert_refused("info yard.txt --part rooms.obj --scale 2", "would ignore");
}

#[test]
fn a_mesh_in_other_units_is_noticed_and_then_baked_for_a_human() {
    let desk = Desk::new();
    desk.write("rooms.obj", rooms(1.0));
    desk.write("huge.obj", rooms(1000.0));
    let warnings = |line| desk.json(line, 0)["warnings"].to_string();
    assert!(warnings("info rooms.obj").contains("up axis"));
    assert!(warnings("info rooms.obj --up z --rule *=blocked").contains("no nodes"));
    assert!(warnings("info huge.obj --up z").contains("centimetres"));
    desk.assert_refused("bake huge.obj --up z -o pack", "centimetres");

    desk.write("huge.toml", "scale = 0.001\nup_axis = 'Z'\nrule = ['floor = cost 2']");
    desk.run("bake huge.obj --config huge.toml -o pack", 0);
    let info = desk.json("info pack", 0);
    assert_eq!(
        json!([info["cell"], info["bodies"][0]["height"], info["warnings"]]),
        json!([0.2, 1.8, []])
    );
    // The body keeps a cell back from every edge: 38×13 nodes, and 3×13 on the shelf.
    assert_eq!(json!([info["islands"][0]["nodes"], info["islands"][1]["nodes"]]), json!([494, 39]));
    assert_eq!(
        json!([info["island_count"], info["doors"], info["keys"]]),
        json!([2, ["Door_key_red"], ["red"]])
    );
    assert_eq!(
        desk.json("route pack --from 2,2 --to 2,3", 0)["nodes"],
        json!([[2, 3, 2], [2, 3, 3]])
    );

    let nodes =
        |flags| desk.json(&format!("info rooms.obj --one-sided {flags}"), 0)["nodes"].clone();
    assert_eq!([nodes("--up z"), nodes("--up z --rule shelf=ignore")], [533, 494]);

    let across = "route pack --from 1.5,0,1.5 --to 7.5,0,1.5";
    assert_eq!(desk.json(across, 1)["status"], "unreachable");
    assert_eq!(desk.json(&format!("{across} --key red"), 0)["cost"], 60.0);
    desk.assert_refused(&format!("{across} --key blue"), "no door of the level needs a key `blue`");
    desk.assert_refused(&format!("{across} --scale 2"), "leave the scale out");
    desk.assert_refused("info rooms.obj --rule floor=soft", "--rule \"floor=soft\"");
    desk.assert_refused("info rooms.obj --climb -1", "--climb");
    desk.assert_refused("bake --join 2 -o pack --scale 2", "cannot be used");
}

#[test]
fn a_tiled_map_is_routed_in_its_own_coordinates() {
    let desk = Desk::new();
    desk.write(
        "hex.tmx",
        r#"<map orientation="hexagonal" staggeraxis="x" staggerindex="even" hexsidelength="8"
             width="3" height="2" tilewidth="16" tileheight="16"><tileset firstgid="1"/>
           <layer name="Walls" width="3" height="2"><data encoding="csv">0,0,0, 0,1,0</data></layer></map>"#,
    );
    desk.run("bake hex.tmx -o pack", 0);
    for world in ["hex.tmx", "pack"] {
        let route = desk.json(&format!("route {world} --from 0,1 --to 2,1 --png route.png"), 0);
        assert_eq!(route["nodes"], json!([[0, 0, 1], [0, 0, 0], [1, 0, 0], [2, 0, 0], [2, 0, 1]]));
        assert_eq!(route["waypoint_tiles"][0], json!([0, 1]));
        assert_eq!(
            desk.json(&format!("route {world} --from 0,1 --to 1,1"), 1)["status"],
            "goal_blocked"
        );
    }
    desk.assert_refused(
        "info hex.tmx --lattice square",
        "--lattice: this map's tiles need the hex lattice",
    );
}

#[test]
fn a_heightmap_takes_a_sea_and_costs() {
    let desk = Desk::new();
    desk.write("ridge.r16", [0_u16, 257, 514, 514, 514].map(u16::to_be_bytes).concat());
    std::fs::create_dir(desk.path("more")).unwrap();
    desk.write_heights("more/costs.png", &[1, 1, 1, 5, 1]);
    desk.write("more/ridge.toml", "raw_width = 5\nbig_endian = true\nsurface_image = 'costs.png'");
    let route = "route ridge.r16 --config more/ridge.toml --from 4,0 --to 0,0";
    assert_eq!(desk.json(route, 0)["cost"], 8.0);
    assert_eq!(desk.json(&format!("{route} --sea-level 0.5"), 1)["status"], "goal_blocked");
    assert_eq!(desk.json(&format!("{route} --base-height -9"), 0)["nodes"][0], json!([4, -7, 0]));
}

#[test]
fn a_doorway_that_is_a_little_too_narrow_is_named() {
    let desk = Desk::new();
    let wall = |from: f64, to: f64| {
        format!("v 4 0 {from}\nv 4 0 {to}\nv 4 3 {to}\nv 4 3 {from}\nf -4 -3 -2 -1\n")
    };
    let floor = "v 0 0 0\nv 0 0 3\nv 7 0 3\nv 7 0 0\nf 1 2 3 4\n";
    desk.write("door.obj", [floor, &wall(0.0, 1.0), &wall(1.5, 3.0)].concat());
    let info = desk.json("info door.obj", 0);
    let [gap] = &info["narrow_gaps"].as_array().unwrap()[..] else { panic!("{info}") };
    let [x, _, z] = [0, 1, 2].map(|axis| gap["position"][axis].as_f64().unwrap());
    assert!((x - 4.0).abs() < 0.2 && (1.0..1.5).contains(&z), "{gap}");
    assert_eq!(gap["nodes"], info["islands"][1]["nodes"]);
    assert_eq!(desk.json("info door.obj --radius 0.2", 0)["narrow_gaps"], json!([]));
}

#[test]
fn the_walkable_surface_read_as_a_level_has_the_same_nodes() {
    let desk = Desk::new();
    desk.write("rooms.obj", rooms(1.0));
    let sizes = |line: &str| {
        let islands = desk.json(line, 0)["islands"].clone();
        Vec::from_iter(islands.as_array().unwrap().iter().map(|island| island["nodes"].clone()))
    };
    assert_eq!(sizes("info rooms.obj --up z --glb square.glb"), [494, 39]);
    assert_eq!(sizes("info square.glb --one-sided --radius 0"), [494, 39]);
    desk.run("info rooms.obj --up z --lattice hex --glb hex.glb", 0);
    assert_eq!(sizes("info hex.glb --one-sided --radius 0").len(), 2);
    desk.assert_refused("info rooms.obj --glb none/surface.glb", "surface.glb");
}
