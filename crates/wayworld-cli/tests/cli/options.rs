//! Bake options, from flags and from a file.

use serde_json::json;

use crate::{Desk, archway};

const BODIES: &str = r#"
lattice = "square"
drop = 2

[[bodies]]
name = "dwarf"

[[bodies]]
name = "ogre"
height = 3
drop = 4.5
"#;

fn desk() -> Desk {
    let desk = Desk::new();
    desk.write("bodies.toml", BODIES);
    desk.write_voxels("arch.vox", &archway());
    desk
}

#[test]
fn each_body_has_its_own_routes() {
    let desk = desk();
    let info = desk.json("bake arch.vox --config bodies.toml -o pack", 0);
    assert_eq!([&info["nodes"], &info["bodies"][1]["nodes"]], [30, 27]);
    for world in ["pack", "arch.vox --config bodies.toml"] {
        let line = format!("route {world} --from 0,1 --to 8,1");
        assert_eq!(desk.json(&line, 0)["cost"], 8.0);
        assert_eq!(desk.json(&format!("{line} --body ogre"), 1)["status"], "unreachable");
        desk.assert_refused(&format!("{line} --body elf"), "no body `elf`, only `dwarf`, `ogre`");
    }
}

#[test]
fn flags_win_over_a_body_which_wins_over_the_top_of_the_file() {
    let desk = desk();
    let drops = |flags: &str| {
        let info = desk.json(&format!("info arch.vox --config bodies.toml {flags}"), 0);
        json!([info["lattice"], info["bodies"][0]["drop"], info["bodies"][1]["drop"]])
    };
    assert_eq!(drops(""), json!(["square", 2, 4.5]));
    assert_eq!(drops("--drop 7 --lattice HEX"), json!(["hex", 7, 4.5]));
    assert_eq!(drops("--drop 7 --body ogre"), json!(["square", 2, 7]));
}

#[test]
fn every_flag_means_what_its_key_does() {
    let desk = desk();
    desk.write_heights("ramp.png", &[10, 10, 10, 11, 12, 13]);
    desk.run("bake ramp.png -o plain", 0);
    let keys =
        ["cell", "chunk-height", "vertical-scale", "height", "radius", "climb", "drop", "slope"];
    for (key, value) in keys.into_iter().zip([0.5, 8.0, 100.0, 3.0, 0.4, 0.25, 1.0, 30.0]) {
        desk.write("one.toml", format!("{} = {value}", key.replace('-', "_")));
        desk.run("bake ramp.png -o file --grace-hours 0 --config one.toml", 0);
        desk.run(&format!("bake ramp.png -o flag --grace-hours 0 --{key} {value}"), 0);
        assert!(desk.files("file") == desk.files("flag"), "{key}");
        assert!(desk.files("file") != desk.files("plain"), "{key}");
        if key != "vertical-scale" {
            desk.run("info flag --config one.toml", 0);
        }
        desk.assert_refused(&format!("info plain --{key} {value}"), &format!("--{key}: "));
    }
}

#[test]
fn ways_to_move_are_flags_and_keys_that_a_baked_world_reports() {
    let desk = desk();
    desk.write(
        "ways.toml",
        "jump = 2\njump_height = 1.5\nwade = 1\nswim = true\nladders = true\nfour-way = true",
    );
    desk.run("bake arch.vox -o file --config ways.toml", 0);
    desk.run(
        "bake arch.vox -o flag --jump 2 --jump-height 1.5 --wade 1 --swim --ladders --four-way",
        0,
    );
    assert!(desk.files("file") == desk.files("flag"));
    let body = &desk.json("info flag --config ways.toml", 0)["bodies"][0];
    assert_eq!((&body["jump_height"], &body["four_way"]), (&1.5.into(), &true.into()));
    desk.assert_refused("info flag --swim=false", "--swim: the world was baked with swim true");
    desk.write("ways.toml", "swim = 1");
    desk.assert_refused("info arch.vox --config ways.toml", "line 1: expected true or false");
}

#[test]
fn options_must_agree_with_a_baked_world() {
    let desk = desk();
    desk.run("bake arch.vox --config bodies.toml --drop 1 -o pack", 0);
    desk.run("info pack --config bodies.toml --drop 1 --cell 1 --chunk-height 64 --height 2", 0);
    desk.run("info pack --body ogre --height 3", 0);
    desk.assert_refused(
        "info pack --lattice hex",
        "--lattice: the world was baked with lattice square",
    );
    desk.assert_refused(
        "info pack --config bodies.toml",
        "bodies.toml: line 3: the world was baked with drop 1",
    );
    desk.write("elf.toml", "[[bodies]]\nname = 'elf'");
    desk.assert_refused(
        "info pack --config elf.toml",
        "line 2: the world was baked without a body `elf`",
    );
}

#[test]
fn a_file_may_be_saved_in_any_usual_way() {
    let desk = desk();
    let expected = desk.json("info arch.vox --config bodies.toml", 0);
    let windows = format!("\u{feff}{}", BODIES.replace('\n', "\r\n").replace("height", "Height"));
    for bytes in [windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()]
    {
        desk.write("saved.toml", bytes);
        assert_eq!(desk.json("info arch.vox --config saved.toml", 0), expected);
    }
}

#[test]
fn errors_point_at_the_line_or_the_flag() {
    let desk = desk();
    for (text, words) in [
        (" \n", "the file is empty"),
        ("cell = 1\nheight 2", "line 2: "),
        ("[[bodies]]\nname = ''", "line 1: the body needs a `name`"),
        ("\n\nhieght = 2", "line 3: `hieght` is not an option"),
        ("cell = 1\nlattice = 'round'", "line 2: the lattice is `square` or `hex`"),
        ("cell = '1,5'", "line 1: expected a number"),
        ("cell = 1\nCell = 2", "line 2: `cell` is set twice"),
        ("drop = 1\ncell = nan\nclimb = 0", "line 2: cell is NaN"),
        ("drop = 1\nheight = 1\ncell = 1", "line 2: body `default`: climb (1) must be less"),
        ("slope = 91\nradius = -1", "line 2: body `default`: radius is -1"),
        ("cell = 1\n[[bodies]]\nheight = 3", "line 2: the body needs a `name`"),
        ("[bodies.elf]\nheight = 3", "line 1: start each body with a [[bodies]] line"),
        ("[[bodies]]\nname = 'a'\ncell = 2", "line 3: `cell` is not an option here"),
        ("[[bodies]]\nname = 'a'\n[[bodies]]\nname = 'a'", "line 4: two bodies are named `a`"),
        (&"[[bodies]]\nname = 'a'\n".repeat(9), "line 17: a world has at most 8 bodies"),
        (&format!("cell = {}", "[".repeat(100_000)), "line 1: "),
    ] {
        desk.write("bad.toml", text);
        desk.assert_refused("info arch.vox --config bad.toml", &format!("bad.toml: {words}"));
    }
    desk.assert_refused("info arch.vox --config bodies.toml --radius -1", "--radius: body `dwarf`");
    desk.write("pasted.toml", "cell = 1\ndrop =\u{a0}2");
    desk.assert_refused("info arch.vox --config pasted.toml", r#"in "drop =\u{a0}2""#);
    desk.assert_refused("info arch.vox --config nowhere.toml", "nowhere.toml: ");
}

#[test]
fn an_option_that_the_format_would_ignore_is_refused() {
    let desk = desk();
    desk.write_heights("ramp.png", &[1, 2]);
    desk.write_heights("ramp.bin", &[1, 2]);
    desk.write("ramp.r16", [0; 8]);
    desk.write("floor.obj", "v 0 0 0\nv 0 0 3\nv 3 0 0\nf 1 2 3\n");
    let tiled = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
        <tileset firstgid="1"/><layer width="1" height="1"><data encoding="csv">1</data></layer></map>"#;
    desk.write("room.tmx", tiled);
    desk.write("room.xml", tiled);
    desk.write("arena", "type octile\nheight 1\nwidth 1\nmap\n.\n");
    desk.write("mud.rules", "mud = cost 2");
    let (mesh, raw) = (&["floor.obj"][..], &["ramp.r16"][..]);
    let (heightmaps, named) =
        (&["ramp.png", "ramp.bin", "ramp.r16"][..], &["floor.obj", "room.tmx", "room.xml"][..]);
    let levels = [heightmaps, named, &["yard.txt", "arena", "arch.vox", "generated:8"]].concat();
    for (flag, taken_by) in [
        ("--rule mud=blocked", named),
        ("--rules mud.rules", named),
        ("--scale 1", &[mesh, heightmaps].concat()[..]),
        ("--up-axis y", mesh),
        ("--one-sided", mesh),
        ("--vertical-scale 9", heightmaps),
        ("--base-height 1", heightmaps),
        ("--sea-level 1", heightmaps),
        ("--surface-image ramp.png", heightmaps),
        ("--raw-width 2", raw),
        ("--big-endian", raw),
    ] {
        let name = flag.split(' ').next().unwrap();
        for level in &levels {
            let is_taken = taken_by.contains(level);
            let [_, said] = desk.run(&format!("info {level} {flag}"), if is_taken { 0 } else { 2 });
            assert!(
                is_taken || said.contains(&format!("{name}: a ")) && said.contains("would ignore")
            );
        }
    }
    desk.run("info ramp.png --surface-image ramp.png --rule #010101=road", 0);

    desk.write("sea.toml", "cell = 1\nsea_level = 3");
    desk.write("world.toml", "world = 'yard.txt'\nconfig = 'sea.toml'\nticks = 1");
    desk.write("map.toml", "map = '..'\nconfig = 'sea.toml'\nticks = 1");
    desk.write("yard.scen", "version 1\n0 yard 8 3 0 0 1 0 1\n");
    for line in [
        "bake yard.txt -o pack --config sea.toml",
        "bake yard.txt -o pack --shard 0/2 --config sea.toml",
        "check yard.txt --config sea.toml",
        "route yard.txt --from 0,0 --to 1,0 --config sea.toml",
        "scen yard.txt yard.scen --config sea.toml",
        "visible yard.txt --eye 0,2,0 --look 1,0,1 --config sea.toml",
        "scatter yard.txt preset:countryside -o props.csv --config sea.toml",
        "run world.toml",
        "run map.toml",
    ] {
        desk.assert_refused(
            line,
            "sea.toml: line 2: a text or Moving AI map would ignore `sea_level`",
        );
    }
    desk.assert_refused("view --scale 2", "<WORLD>");
}
