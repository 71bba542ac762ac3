//! `bake`: at once, again, in shards and interrupted.

use std::time::Duration;

use wayworld::pack::Pack;
use wayworld::store::Folder;

use crate::Desk;

#[test]
fn baking_again_redoes_only_what_changed() {
    let desk = Desk::new();
    let bake = |row: &str| {
        desk.write("road.txt", row);
        let report = desk.json("bake road.txt -o pack", 0);
        ["baked", "reused", "nodes"].map(|key| report[key].as_u64().unwrap())
    };
    assert_eq!(bake(&".".repeat(1100)), [3, 0, 1100]);
    assert_eq!(bake(&".".repeat(1100)), [0, 3, 1100]);
    assert_eq!(bake(&format!("#{}", ".".repeat(1099))), [1, 2, 1099]);
    assert!(desk.run("bake road.txt -o pack", 0)[0].contains("0 regions, and reused 3"));
}

#[test]
fn shards_and_threads_give_the_same_bytes() {
    let desk = Desk::new();
    let level = "generated:560:3 --lattice hex";
    let whole = desk.json(&format!("bake {level} -o whole --threads 1"), 0);
    let mut baked = 0;
    for shard in [2, 0, 1] {
        desk.assert_refused("bake --join 3 -o parts", "has not finished");
        let report = desk.json(&format!("bake {level} -o parts --shard {shard}/3 --threads 3"), 0);
        baked += report["baked"].as_u64().unwrap();
    }
    assert_eq!(baked, whole["baked"]);
    assert_eq!(desk.json("bake --join 3 -o parts", 0)["nodes"], whole["nodes"]);
    assert!(desk.files("parts") == desk.files("whole"));
}

#[test]
fn a_killed_bake_leaves_the_old_world_and_resumes() {
    let desk = Desk::new();
    desk.run("bake yard.txt -o pack", 0);
    let old = desk.json("info pack", 0);

    // Far too large to finish first. Its first column is that of the smaller level below.
    let mut bake = desk.command("bake generated:8192 --threads 1 -o pack").spawn().unwrap();
    let names = || desk.path("pack").read_dir().unwrap().map(|entry| entry.unwrap().path());
    while !names().any(|name| name.extension().is_some_and(|extension| extension == "wjob")) {
        assert!(bake.try_wait().unwrap().is_none(), "it ended before it could be killed");
        std::thread::sleep(Duration::from_millis(1));
    }
    for line in
        ["bake yard.txt -o pack", "bake yard.txt -o pack --shard 0/2", "bake --join 2 -o pack"]
    {
        desk.assert_refused(line, "locked by another bake");
    }
    bake.kill().unwrap();
    assert!(!bake.wait().unwrap().success());
    // What a kill in the middle of a write leaves.
    desk.write("pack/column0_0.wjob.wayworld-x7Qa2b.partial", "half");

    desk.run("check pack", 0);
    assert_eq!(desk.json("info pack", 0), old);
    assert!(
        desk.json("bake generated:600 -o pack --grace-hours 0", 0)["reused"].as_u64().unwrap() > 0
    );
    desk.run("bake generated:600 -o fresh", 0);
    let [resumed, fresh] = ["pack", "fresh"].map(|folder| desk.files(folder));
    assert_eq!(Vec::from_iter(resumed.keys()), Vec::from_iter(fresh.keys()));
    assert!(resumed == fresh);
}

#[test]
fn a_bad_bake_is_refused_and_changes_nothing() {
    let desk = Desk::new();
    desk.run("bake yard.txt -o pack", 0);
    desk.write("pack/notes.txt", "mine");
    let before = desk.files("pack");
    for (line, words) in [
        ("bake -o pack", "<LEVEL>"),
        ("bake yard.txt", "--output"),
        ("bake nowhere.vox -o pack", "nowhere.vox: "),
        ("bake yard.txt -o pack --cell 0", "--cell: "),
        ("bake yard.txt -o pack --shard 2/2", "from 0 to N - 1"),
        ("bake yard.txt -o pack --join 2", "cannot be used with"),
        ("bake -o pack --join 2 --lattice hex", "cannot be used with"),
        ("bake -o pack --join 0", "--join"),
        ("bake yard.txt -o yard.txt", "yard.txt"),
        ("bake yard.txt -o http://127.0.0.1/world", "bake into a folder"),
    ] {
        desk.assert_refused(line, words);
    }
    assert!(desk.files("pack") == before);

    desk.run("bake yard.txt -o pack --shard 0/2", 0);
    desk.run("bake yard.txt -o pack --shard 1/2 --lattice hex", 0);
    desk.assert_refused("bake --join 2 -o pack", "different levels or settings");
    desk.run("bake generated:20:1 -o pack --shard 0/2", 0);
    desk.run("bake generated:21:1 -o pack --shard 1/2", 0);
    desk.assert_refused("bake --join 2 -o pack", "different levels or settings");
    desk.run("bake yard.txt -o pack", 0);
    assert!(desk.files("pack") == before);
}

#[test]
fn a_pack_that_another_process_has_open_keeps_its_files() {
    let desk = Desk::new();
    desk.run("bake yard.txt -o pack", 0);
    let running = Pack::open(Folder::new(desk.path("pack"))).unwrap();
    for row in ["..", "...", "...."] {
        desk.write("yard.txt", row);
        desk.run("bake yard.txt -o pack --grace-hours 0", 0);
        assert_eq!(running.check(|| {}), []);
    }
    drop(running);
    desk.run("bake yard.txt -o pack", 0);
    // The two packs share their outline.
    assert_eq!(desk.files("pack").len(), 7);
    desk.run("bake yard.txt -o pack --grace-hours 0", 0);
    assert_eq!(desk.files("pack").len(), 4);
}

#[test]
fn a_bake_without_a_node_is_refused_but_an_empty_shard_is_not() {
    let desk = Desk::new();
    desk.write("walls.txt", "##\n##\n");
    desk.assert_refused("bake walls.txt -o pack", "no nodes");
    assert!(!desk.path("pack").exists());

    for shard in 0..3 {
        let report = desk.json(&format!("bake yard.txt -o pack --shard {shard}/3"), 0);
        assert_eq!(report["baked"], u32::from(shard == 0));
    }
    let world = desk.json("bake --join 3 -o pack", 0);
    desk.assert_refused("bake walls.txt -o pack", "no nodes");
    desk.run("bake walls.txt -o pack --shard 0/1", 0);
    desk.assert_refused("bake --join 1 -o pack", "no nodes");
    assert_eq!(desk.json("check pack", 0)["files"], world["files"]);
    assert_eq!(desk.json("info pack", 0)["nodes"], world["nodes"]);
}

#[test]
fn a_level_has_the_id_that_it_is_given_or_else_its_name() {
    let desk = Desk::new();
    desk.write("id.toml", "level_id = 'garden'");
    for (level, id) in [
        ("yard.txt", "yard"),
        ("yard.txt --config id.toml", "garden"),
        ("yard.txt --config id.toml --level-id park", "park"),
        ("generated:16", "generator-1"),
        ("generated:20:7", "generator-7"),
    ] {
        assert_eq!(desk.json(&format!("info {level}"), 0)["level_id"], id);
    }
    desk.run("bake yard.txt -o pack", 0);
    assert_eq!(desk.json("bake yard.txt -o pack --level-id park", 0)["baked"], 0);
    assert_eq!(desk.json("info pack --level-id park", 0)["level_id"], "park");
    desk.assert_refused("info pack --level-id yard", "baked with level id `park`");
    desk.assert_refused("info yard.txt --level-id=", "--level-id: a level's id can't be blank");
}
