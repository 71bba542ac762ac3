//! No output replaces an input, or another output.

use std::fs;

use crate::Desk;

const PROPS: &str = "[collections.rocks]\nentries = [{ asset = 'rock.glb' }]\n\
                     [[layers]]\nname = 'rocks'\ncollection = 'rocks'\nspacing = 2";
const WALK: &str = "world = 'yard.txt'\nconfig = 'options.toml'\nscatter = 'props.toml'\nticks = 2";

fn desk() -> Desk {
    let desk = Desk::new();
    desk.run("bake yard.txt -o pack", 0);
    desk.run("info yard.txt --glb rock.glb", 0);
    desk.write("options.toml", "cell = 1");
    desk.write("props.toml", PROPS);
    desk.write("walk.toml", WALK);
    desk
}

/// `OUT` in the line stands for the output.
#[track_caller]
fn assert_protected(desk: &Desk, line: &str, output: &str) {
    let before = fs::read(desk.path(output)).unwrap();
    desk.assert_refused(&line.replace("OUT", output), "would overwrite the input");
    assert!(fs::read(desk.path(output)).unwrap() == before, "{line}: {output}");
}

#[test]
fn every_output_of_every_command_spares_the_world_and_its_options() {
    let desk = desk();
    let pack_files =
        Vec::from_iter(desk.files("pack").into_keys().map(|name| format!("pack/{name}")));
    let level_files = ["yard.txt", "options.toml"].map(String::from).to_vec();
    for (world, files) in [("yard.txt", level_files), ("pack", pack_files)] {
        desk.write("walk.toml", WALK.replace("yard.txt", world));
        for line in [
            "route WORLD --from 0,0 --to 1,0 --png OUT",
            "visible WORLD --eye 0,2,0 --look 1,0,1 --png OUT",
            "info WORLD --glb OUT",
            "run walk.toml --trace OUT",
            "run walk.toml --record OUT",
            "run walk.toml --save OUT",
        ] {
            let line = line.replace("WORLD", &format!("{world} --config options.toml"));
            files.iter().for_each(|file| assert_protected(&desk, &line, file));
        }
    }
    for file in ["walk.toml", "props.toml", "rock.glb"] {
        assert_protected(&desk, "run walk.toml --save OUT", file);
    }
    assert_protected(&desk, "scatter pack props.toml -o OUT", "pack/manifest.json");
    assert_protected(&desk, "scatter pack props.toml -o OUT", "rock.glb");
    assert_protected(&desk, "scatter rock.glb preset:countryside -o OUT", "rock.glb");
    assert_protected(&desk, "bake yard.txt -o OUT", "yard.txt");
    desk.write("rocks.csv", "asset;weight\nrock.glb;1\n");
    for file in ["rocks.csv", "rock.glb"] {
        assert_protected(&desk, "scatter pack rocks.csv -o OUT", file);
    }
    for _ in 0..2 {
        desk.run("scatter pack props.toml -o pack/props.json", 0);
    }
}

#[test]
fn the_files_that_a_level_or_an_option_names_are_spared() {
    let desk = desk();
    fs::create_dir_all(desk.path("sets")).unwrap();
    fs::create_dir_all(desk.path("save/region")).unwrap();
    desk.write(
        "keep.gltf",
        r#"{"buffers": [{"uri": "keep%2Bdata.bin"}], "images": [{"uri": "wall.png"}]}"#,
    );
    desk.write(
        "map.tmx",
        "<map><tileset source='sets/a&amp;b.tsx'/><object template='door.tx'></object></map>",
    );
    desk.write(
        "sets/a&b.tsx",
        "<tileset><image source='tiles.png'/><tileset source='../map.tmx'/></tileset>",
    );
    desk.write("map.tmj", r#"{"tilesets": [{"source" : "sets\/a&b.tsx"}]}"#);
    desk.write("hills.toml", "rules = 'mud.rules'\nsurface_image = 'costs.png'");
    for (level, files) in [
        ("keep.gltf", &["keep+data.bin", "wall.png"][..]),
        ("map.tmx", &["door.tx", "sets/tiles.png", "sets/a&b.tsx"]),
        ("map.tmj", &["sets/tiles.png", "game.tiled-project"]),
        ("save", &["save/region/r.0.0.mca", "save/region/c.1.1.mcc", "save/level.dat"]),
        ("save/region/r.0.0.mca", &["save/region/c.1.1.mcc"]),
        ("hills.png --config hills.toml", &["mud.rules", "costs.png"]),
        ("hills.png --rules mud.rules --surface-image costs.png", &["mud.rules", "costs.png"]),
    ] {
        for file in files.iter().filter(|file| !desk.path(file).exists()) {
            desk.write(file, "mud = cost 2");
        }
        files
            .iter()
            .for_each(|file| assert_protected(&desk, &format!("info {level} --glb OUT"), file));
    }
}

#[cfg(unix)]
#[test]
fn links_and_other_spellings_are_seen_through() {
    use std::os::unix::fs::symlink;
    let desk = desk();
    symlink("yard.txt", desk.path("soft")).unwrap();
    symlink("pack", desk.path("alias")).unwrap();
    symlink("new", desk.path("dangling")).unwrap();
    fs::hard_link(desk.path("yard.txt"), desk.path("hard")).unwrap();
    fs::hard_link(desk.path("pack/manifest.json"), desk.path("copy")).unwrap();
    for output in ["./yard.txt", "pack/../yard.txt", "soft", "hard"] {
        assert_protected(&desk, "info yard.txt --glb OUT", output);
        assert_protected(&desk, "info soft --glb OUT", output);
    }
    for output in ["alias/manifest.json", "copy"] {
        assert_protected(&desk, "info pack/manifest.json --glb OUT", output);
    }
    for line in [
        "run walk.toml --trace new --save ./new",
        "run walk.toml --trace dangling --record new",
        "run walk.toml --record pack/new --save alias/new",
        "demo --png new --record new",
    ] {
        desk.assert_refused(line, "would both write");
    }
    assert!(!desk.path("new").exists() && !desk.path("pack/new").exists());
    desk.run("run walk.toml --trace /dev/null --save /dev/null", 0);
}

#[test]
fn only_a_save_may_replace_the_save_that_is_resumed() {
    let desk = desk();
    desk.run("run walk.toml --ticks 1 --save game.wsav", 0);
    assert_protected(&desk, "run walk.toml --resume game.wsav --trace OUT", "game.wsav");
    assert_protected(&desk, "run walk.toml --resume game.wsav --record OUT", "game.wsav");
    desk.run("run walk.toml --resume game.wsav --save game.wsav", 0);
    assert_eq!(wayworld::world::Save::read(desk.path("game.wsav")).unwrap().tick(), 2);
}
