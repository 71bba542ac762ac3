//! `run` and `replay`.

use serde_json::{Value, json};

use crate::Desk;

const GATE: &str = r#"
map = """
    .......
    .#####.
    .......
"""
ticks = 100

[[agents]]
from = [0, 0]
to = [6, 0]
keys = ["red"]

[[agents]]
from = [0, 2]

[[doors]]
name = "gate"
at = [3, 0]
state = "locked"
key = "red"

[[events]]
tick = 8
door = "gate"
state = "closed"
"#;

const SIEGE: &str = r#"
world = "../yard.txt"
lattice = "HEX"
ticks = 160
agents = [
    { name = "hero", from = [0, 0] },
    { name = "dog", from = [1, 1], follow = "hero", speed = 6 },
    { from = [0, 2], to = [7, 0] },
    { name = "guard", from = [4, 0], hold = true },
]
links = [{ name = "vault", from = [1, 0], to = [3, 0], cost = 3 }]
characters = [
    { name = "hero", agent = "hero", damage = 30, cooldown_ticks = 10 },
    { name = "troll", health = 70, boss = true },
]
events = [
    { tick = 2, command = "move_to", to = [5, 1] },
    { tick = 30, command = "manual_attack", target = "troll" },
    { tick = 35, command = "manual_attack" },
    { tick = 60, remove_link = "vault" },
    { tick = 70, open = [7, 1] },
    { tick = 90, agent = "guard", to = [0, 1] },
]
"#;

fn trace(desk: &Desk, name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(desk.path(name)).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_scenario_sets_the_pace_of_terrain_and_links() {
    let desk = Desk::new();
    for (agent, link, ticks) in [
        ("", "seconds = 1", 41),
        ("speed_by_cost = true", "seconds = 1", 61),
        ("terrain_speeds = { cost2 = 2 }", "capacity = 1", 31),
    ] {
        let agents = format!("[[agents]]\nfrom = [0, 0]\nto = [6, 0]\n{agent}");
        let links = format!("[[links]]\nfrom = [4, 0]\nto = [6, 0]\n{link}");
        for (ticks, arrivals) in [(ticks - 2, 0), (ticks, 1)] {
            desk.write("pace.toml", format!("map = '22222#.'\nticks = {ticks}\n{agents}\n{links}"));
            assert_eq!(desk.json("run pace.toml", 0)["arrivals"], arrivals, "{agent}");
        }
    }
}

#[test]
fn a_scenario_gives_its_body_ways_to_move() {
    let desk = Desk::new();
    let pit = "events = [{ tick = 1, dig = [[2, -1, 0], [3, -1, 0]] }]";
    let tower = "events = [{ tick = 1, fill = [[4, 0, 0], [5, 3, 0]] }]";
    let ladder = format!(
        "{tower}\nobstacles = [{{ center = [3.5, 2, 0.5], size = [0.8, 4, 0.8], climbable = true }}]"
    );
    let cliff = "events = [{ tick = 1, fill = [[0, 0, 0], [0, 0, 0]] }, { tick = 1, fill = [[1, 0, 0], [2, 1, 0]] }]";
    // With the first of its two settings the agent gets there, and with the second it doesn't.
    for (map, level, top, [works, fails]) in [
        ("......", pit, 0, ["jump = 2", "jump = 1"]),
        ("......", tower, 4, ["jump_height = 4", "jump_height = 3"]),
        ("......", &ladder, 4, ["ladders = true", "ladders = false"]),
        ("..~~..", "", 0, ["wade = 1", ""]),
        ("..~~..", "", 0, ["swim = true", "four_way = true"]),
        ("......", cliff, 0, ["", "way_back = true"]),
    ] {
        for (setting, arrivals) in [(works, 1), (fails, 0)] {
            let agent = format!("[[agents]]\nfrom = [0, 0]\nto = [5.5, {top}, 0.5]");
            let keys = if setting.starts_with("way") {
                [agent.as_str(), setting]
            } else {
                [setting, &agent]
            };
            desk.write(
                "ways.toml",
                format!("map = '{map}'\nticks = 150\n{level}\n{}", keys.join("\n")),
            );
            let whole = desk.json("run ways.toml", 0);
            assert_eq!(whole["arrivals"], arrivals, "{setting}");
            // By then it is in the air, on the ladder or in the water.
            desk.json("run ways.toml --ticks 18 --save ways.wsav", 0);
            assert_eq!(
                desk.json("run ways.toml --resume ways.wsav", 0)["hash"],
                whole["hash"],
                "{setting}"
            );
        }
    }
}

#[test]
fn an_agent_is_sent_around_a_place_or_flees_or_hides() {
    let desk = Desk::new();
    let agents = "agents = [{ name = 'deer', from = [2, 0] }, { name = 'wolf', from = [0, 0] }]";
    for (order, end) in [
        ("to = [7, 1], goal = 'beside'", Some([7, 0, 0])),
        ("to = [7.5, 40, 0.5], goal = 'column'", Some([7, 0, 0])),
        ("to = [7.5, 2.5, 1.5], goal = 'reach', range = 1", Some([7, 0, 0])),
        ("to = [8, 0], goal = 'sight', range = 4", Some([4, 0, 0])),
        ("flee = 'wolf', range = 5", Some([7, 0, 0])),
        ("hide = 'wolf', range = 5", Some([5, 0, 1])),
        ("to = [8, 0], goal = 'sight'", None),
        ("hide = 'wolf', flee = 'wolf', range = 5", None),
    ] {
        let event = format!("events = [{{ tick = 1, agent = 'deer', {order} }}]");
        desk.write(
            "deer.toml",
            format!("map = \".........\\n...##.##.\"\nticks = 60\n{agents}\n{event}"),
        );
        let Some(end) = end else {
            desk.run("run deer.toml", 2);
            continue;
        };
        // The goal has to outlast a save.
        desk.json("run deer.toml --ticks 3 --save deer.wsav", 0);
        desk.json("run deer.toml --resume deer.wsav --trace deer.jsonl", 0);
        assert_eq!(trace(&desk, "deer.jsonl").last().unwrap()["agents"][0], json!(end), "{order}");
    }
}

#[test]
fn a_group_of_either_movement_forms_a_line_across_its_way() {
    let (desk, map) = (Desk::new(), vec![".".repeat(24); 9].join("\\n"));
    let event = "{ tick = 1, group = ['a', 'b', 'c'], to = [20, 4], formation = 'line', yaw = 90 }";
    for movement in ["stepping", "steering"] {
        let agents = [("a", 3), ("b", 4), ("c", 5)].map(|(name, row)| {
            format!("{{ name = '{name}', from = [1, {row}], movement = '{movement}' }}")
        });
        let agents = agents.join(", ");
        let text = format!("map = \"{map}\"\nticks = 160\nagents = [{agents}]\nevents = [{event}]");
        desk.write("line.toml", text);
        assert_eq!(desk.json("run line.toml --trace line.jsonl", 0)["arrivals"], 3);
        let ends = trace(&desk, "line.jsonl").pop().unwrap()["agents"].take();
        assert_eq!(ends, json!([[20, 0, 3], [20, 0, 4], [20, 0, 5]]), "{movement}");
    }
}

#[test]
fn the_trace_shows_a_walker_turn_from_a_door_that_shuts() {
    let desk = Desk::new();
    desk.write("gate.toml", format!("\u{feff}{}", GATE.replace('\n', "\r\n")));
    let report = desk.json("run gate.toml --trace gate.jsonl", 0);
    assert_eq!(["ticks", "agents", "arrivals"].map(|key| report[key].clone()), [100, 2, 1]);
    let lines = trace(&desk, "gate.jsonl");
    let poses = json!([[0.5, 0, 0.5], [0.5, 0, 2.5]]);
    assert_eq!(
        (lines.len(), &lines[0]),
        (101, &json!({"tick": 0, "agents": [[0, 0, 0], [0, 0, 2]], "poses": poses}))
    );
    let mut nodes = Vec::from_iter(lines.iter().map(|line| line["agents"][0].clone()));
    nodes.dedup();
    assert_eq!(
        (&nodes[2], &nodes[3], nodes.last()),
        (&json!([2, 0, 0]), &json!([1, 0, 0]), Some(&json!([6, 0, 0])))
    );
    assert!(!nodes.contains(&json!([3, 0, 0])));
}

#[test]
fn agents_have_their_own_bodies_and_speeds_in_world_units() {
    let desk = Desk::new();
    desk.write("bodies.toml", "[[bodies]]\nname = 'cat'\n[[bodies]]\nname = 'ogre'\nradius = 1.5");
    let scenario = r#"
        map = """
.........
....#....
....#....
....#....
....#....
"""
        config = "bodies.toml"
        cell = 2
        ticks = 100
        agents = [
            { from = [0, 0], to = [8, 0], speed = 5 },
            { from = [1, 2], to = [7, 2], body = "ogre" },
        ]
    "#;
    desk.write("gap.toml", scenario);
    let report = desk.json("run gap.toml --trace gap.jsonl", 0);
    assert_eq!([&report["arrivals"], &report["stuck_agents"][0]["agent"]], [1, 1]);
    let lines = trace(&desk, "gap.jsonl");
    let x = |tick: usize| lines[tick]["poses"][0][0].as_f64().unwrap();
    assert!((x(30) - x(10) - 5.0).abs() < 0.01, "{} to {}", x(10), x(30));

    desk.write("gap.toml", scenario.replace("ogre", "troll"));
    desk.assert_refused("run gap.toml", "there is no body `troll`, only `cat`, `ogre`");
}

#[test]
fn agents_and_routes_start_and_end_on_their_points() {
    let desk = Desk::new();
    desk.write("yard.txt", "......\n......\n");
    let agents = "agents = [{ from = [0.25, 0, 0.75], to = [5.75, 0, 1.25] }]";
    desk.write("yard.toml", format!("world = 'yard.txt'\nticks = 40\n{agents}"));
    desk.json("run yard.toml --trace yard.jsonl", 0);
    let (lines, ends) = (trace(&desk, "yard.jsonl"), json!([[0.25, 0, 0.75], [5.75, 0, 1.25]]));
    assert_eq!(json!([lines[0]["poses"][0], lines[40]["poses"][0]]), ends);
    let route = desk.json("route yard.txt --from 0.25,0,0.75 --to 5.75,0,1.25", 0);
    assert_eq!(route["waypoints"], json!([[0.25, 0.0, 0.75], [5.75, 0.0, 1.25]]));
}

#[test]
fn a_run_that_is_saved_resumed_or_replayed_ends_on_the_same_hash() {
    let desk = Desk::new();
    std::fs::create_dir(desk.path("plays")).unwrap();
    desk.write("plays/siege.toml", SIEGE);
    let whole =
        desk.outcome("run plays/siege.toml --record all.wrec --trace all.jsonl --threads 1");
    assert_eq!((&whole["health"]["troll"], &whole["stuck_agents"]), (&json!(40), &json!([])));
    assert_eq!(trace(&desk, "all.jsonl")[160]["agents"][2], json!([7, 0, 0]));
    for tick in [0, 7, 33, 70] {
        let early = desk.json(&format!("run plays/siege.toml --ticks {tick} --save half.wsav"), 0);
        assert_ne!(early["hash"], whole["hash"]);
        let mut rest = desk.outcome(
            "run plays/siege.toml --resume half.wsav --record rest.wrec --trace rest.jsonl",
        );
        assert_eq!(rest.as_object_mut().unwrap().remove("adjusted"), Some(json!([])));
        assert_eq!(rest, whole);
        assert_eq!(trace(&desk, "rest.jsonl"), trace(&desk, "all.jsonl")[tick..]);
        assert_eq!(desk.json("replay rest.wrec", 0)["hash"], whole["hash"]);
    }
    let replayed = desk.json("replay all.wrec --threads 8", 0);
    assert_eq!(replayed, json!({"ticks": 160, "hash": whole["hash"]}));

    desk.write("gate.toml", GATE);
    desk.assert_refused("run gate.toml --resume half.wsav", "half.wsav: it is of another level");
    desk.assert_refused("replay half.wsav", "half.wsav: it is not a Wayworld recording");
    let bytes = std::fs::read(desk.path("half.wsav")).unwrap();
    desk.write("half.wsav", &bytes[..bytes.len() - 9]);
    desk.assert_refused("run plays/siege.toml --resume half.wsav", "cut short");
    std::fs::rename(desk.path("yard.txt"), desk.path("moved.txt")).unwrap();
    desk.assert_refused("replay all.wrec", "yard.txt");
    desk.run("replay all.wrec --world moved.txt", 0);
}

#[test]
fn a_run_resumes_on_a_patched_level_and_says_what_had_to_change() {
    let desk = Desk::new();
    desk.write("cellar.txt", "........\n........\n");
    let agents = "agents = [{ from = [3, 0], to = [7, 0] }, { from = [0, 1] }]";
    desk.write("cellar.toml", format!("world = 'cellar.txt'\nticks = 100\n{agents}"));
    desk.run("run cellar.toml --ticks 0 --save start.wsav", 0);
    desk.write("cellar.txt", "...#....\n........\n");
    let report = desk.json("run cellar.toml --resume start.wsav --trace rest.jsonl", 0);
    let adjusted = report["adjusted"].as_array().unwrap();
    assert!(adjusted.len() == 1 && adjusted[0].as_str().unwrap().contains("gent 0"), "{report}");
    assert_eq!(trace(&desk, "rest.jsonl")[100]["agents"], json!([[7, 0, 0], [0, 0, 1]]));
}

#[test]
fn a_link_that_has_lost_its_footing_is_a_warning() {
    let desk = Desk::new();
    let scenario = r#"
        map = "..#.."
        ticks = 9
        links = [{ from = [1, 0], to = [3, 0] }]
        events = [{ tick = 5, wall = [3, 0] }]"#;
    desk.write("vault.toml", scenario);
    assert_eq!(desk.json("run vault.toml --ticks 4", 0)["warnings"], json!([]));
    let warning = "no route can use the link that ends in cell 3,0: no body can stand there";
    assert_eq!(desk.json("run vault.toml", 0)["warnings"], json!([warning]));
}

#[test]
fn a_replay_names_the_first_tick_that_differs_and_an_earlier_release() {
    let desk = Desk::new();
    desk.write("gate.toml", GATE);
    desk.run("run gate.toml --record gate.wrec", 0);
    // After its 12 bytes of header come the run's frame and one for each tick. Ticks 8 and 9 swap.
    let bytes = std::fs::read(desk.path("gate.wrec")).unwrap();
    let (mut frames, mut rest) = (vec![&bytes[..12]], &bytes[12..]);
    while let Some(&length) = rest.first_chunk() {
        frames.push(rest.split_off(..8 + u32::from_le_bytes(length) as usize).unwrap());
    }
    frames.swap(9, 10);
    desk.write("gate.wrec", frames.concat());
    assert_eq!(desk.json("replay gate.wrec", 1)["differs_at"], 8);

    let frozen = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../../api/frozen/1");
    desk.write("old.wrec", std::fs::read(frozen.join("run.wrec")).unwrap());
    std::fs::create_dir(desk.path("square")).unwrap();
    for file in frozen.join("square").read_dir().unwrap().map(Result::unwrap) {
        let name = format!("square/{}", file.file_name().display());
        desk.write(&name, std::fs::read(file.path()).unwrap());
    }
    assert_eq!(desk.json("replay old.wrec --world square", 1)["release"], "0.1.0");
}

#[test]
fn a_bad_scenario_is_refused_by_its_line() {
    let desk = Desk::new();
    for (good, bad, words) in [
        ("ticks = 100", "ticks = -1", "line 7"),
        ("ticks = 100", "ticks = 1000000000", "at most 100000000 ticks"),
        ("ticks = 100", "tick = 100", "line 7: unknown field `tick`"),
        ("ticks = 100", "ticks = 1\nlattice = \"round\"", "line 8: \"round\" is none of"),
        ("ticks = 100", "ticks = 1\nworld = \"yard.txt\"", "not both"),
        ("from = [0, 2]", "from = [3, 1]", "line 15: there is no floor at [3, 1]"),
        ("from = [0, 2]", "from = [0.5, 2]", "line 15: write [column, row]"),
        ("from = [0, 2]", "from = [0, 2]\nspeed = nan", "line 14: a speed of NaN"),
        ("door = \"gate\"", "door = \"gat\"", "line 25: no door is named \"gat\""),
        ("door = \"gate\"", "dig = [[0, 0, 0], [1, 1, 1]]", "`state` does not go with `dig`"),
        ("state = \"closed\"", "state = \"ajar\"", "line 26"),
    ] {
        desk.write("bad.toml", GATE.replace(good, bad));
        desk.assert_refused("run bad.toml --trace bad.jsonl", words);
        assert!(!desk.path("bad.jsonl").exists());
    }
}

#[cfg(unix)]
#[test]
fn a_trace_to_standard_output_joins_the_file_that_it_is_sent_to() {
    let desk = Desk::new();
    desk.write("gate.toml", GATE);
    let file = std::fs::File::options().create(true).append(true).open(desk.path("out.jsonl"));
    let mut command = desk.command("run gate.toml --ticks 1 --trace /dev/stdout --json");
    assert!(command.stdout(file.unwrap()).status().unwrap().success());
    let lines = trace(&desk, "out.jsonl");
    assert_eq!((lines.len(), &lines[1]["tick"], &lines[2]["ticks"]), (3, &json!(1), &json!(1)));
}

#[test]
fn a_recording_plays_from_anywhere_after_its_folder_has_moved() {
    let desk = Desk::new();
    for folder in ["game/plays", "game/levels", "game/out"] {
        std::fs::create_dir_all(desk.path(folder)).unwrap();
    }
    desk.write("game/levels/yard.txt", crate::YARD);
    desk.write("game/levels/hex.toml", "lattice = 'hex'");
    let scenario = "world = '../levels/yard.txt'\nconfig = '../levels/hex.toml'\nticks = 20\n\
                    agents = [{ from = [0, 0], to = [5, 0] }]";
    desk.write("game/plays/walk.toml", scenario);
    let mut run = desk.command("run --record game/out/walk.wrec");
    assert!(run.arg(desk.path("game/plays/walk.toml")).output().unwrap().status.success());
    let hash = &desk.json("run game/plays/walk.toml", 0)["hash"];

    let recording = wayworld::world::Recording::read(desk.path("game/out/walk.wrec")).unwrap();
    let root = desk.path("").file_name().unwrap().to_str().unwrap().to_owned();
    assert!(!recording.label().contains(&root), "{}", recording.label());
    std::fs::rename(desk.path("game"), desk.path("moved")).unwrap();
    assert_eq!(&desk.json("replay moved/out/walk.wrec", 0)["hash"], hash);
    let mut replay = desk.command("replay ../out/walk.wrec");
    assert!(replay.current_dir(desk.path("moved/plays")).output().unwrap().status.success());
}

#[test]
fn a_label_of_the_first_release_plays_with_its_absolute_paths_and_ignored_options() {
    let desk = Desk::new();
    desk.write("old.toml", "scale = 2");
    desk.run("bake yard.txt -o pack", 0);
    let flag = format!("--config={}", desk.path("old.toml").display());
    let label = json!({ "source": { "world": desk.path("yard.txt") }, "flags": [flag] });
    let pack = wayworld::pack::Pack::open(desk.store("pack")).unwrap();
    let mut world =
        wayworld::World::builder(pack).with_recording(label.to_string()).build().unwrap();
    world.tick();
    world.recording().unwrap().write(desk.path("pack/old.wrec")).unwrap();
    assert_eq!(desk.json("replay pack/old.wrec", 0)["ticks"], 1);
}

/// A floor between two walls that are 4 m apart.
const YARD: &str = "\
v 0 0 0\nv 0 0 4\nv 10 0 4\nv 10 0 0\nv 0 3 0\nv 0 3 4\nv 10 3 4\nv 10 3 0
f 1 2 3 4\nf 1 4 8 5\nf 3 2 6 7
";
const CROSSING: &str = r#"
world = "yard.obj"
cell = 0.2
ticks = 400
agents = [{ from = [1.0, 0.0, 2.1], to = [9.0, 0.0, 2.1] }]
"#;

#[test]
fn a_person_passes_only_gaps_that_are_wide_enough() {
    let desk = Desk::new();
    desk.write("yard.obj", YARD);
    let doors = r#"doors = [
        { at = [24, 2], to = [26, 9], state = "closed" },
        { at = [24, 11], to = [26, 17], state = "closed" },
    ]"#;
    let crates = |gap: f64| {
        let half = |z: f64| format!("{{ center = [5, 0.5, {z}], size = [1, 1, 4] }}");
        format!("obstacles = [{}, {}]", half(0.1 - gap / 2.0), half(4.1 + gap / 2.0))
    };
    for (barrier, arrivals) in [(doors.into(), 0), (crates(0.55), 0), (crates(0.7), 1)] {
        desk.write("gap.toml", format!("{CROSSING}{barrier}"));
        assert_eq!(desk.json("run gap.toml", 0)["arrivals"], arrivals, "{barrier}");
    }
}

#[test]
fn agents_cross_an_obstacle_only_if_it_is_walkable() {
    let desk = Desk::new();
    desk.write("yard.obj", YARD);
    let ditch = "events = [{ tick = 1, dig = [[20, -3, -9], [29, 3, 40]] }]";
    for (walkable, arrivals) in [(false, 0), (true, 1)] {
        let plank =
            format!("{{ center = [5, 0, 2], size = [4, 0.2, 1.5], walkable = {walkable} }}");
        desk.write("plank.toml", format!("{CROSSING}obstacles = [{plank}]\n{ditch}"));
        assert_eq!(desk.json("run plank.toml", 0)["arrivals"], arrivals);
    }
}

#[test]
fn events_move_turn_and_remove_obstacles_also_after_a_resume() {
    let desk = Desk::new();
    desk.write("yard.obj", YARD);
    let wall =
        r#"obstacles = [{ name = "wall", center = [5, 1, 2], size = [5, 2, 0.1], yaw = 90 }]"#;
    for (event, arrivals) in [
        (r#"obstacle = "wall", center = [6, 1, 2]"#, 0),
        (r#"obstacle = "wall", center = [5, 1, 5]"#, 1),
        (r#"obstacle = "wall", yaw = 0"#, 1),
        (r#"remove_obstacle = "wall""#, 1),
    ] {
        desk.write("wall.toml", format!("{CROSSING}{wall}\nevents = [{{ tick = 20, {event} }}]"));
        assert_eq!(desk.json("run wall.toml --ticks 10 --save wall.wsav", 0)["stuck"], 1);
        let report = desk.json("run wall.toml --resume wall.wsav --record wall.wrec", 0);
        assert_eq!(report["arrivals"], arrivals, "{event}");
        assert_eq!(desk.json("replay wall.wrec", 0)["hash"], report["hash"]);
    }
}
