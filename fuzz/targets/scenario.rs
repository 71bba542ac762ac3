#![no_main]

// The command is no library, so the modules that `wayworld run` needs are built in here.
#[path = "../../crates/wayworld-cli/src"]
#[allow(dead_code, unused_imports, reason = "the other subcommands use the rest")]
mod command {
    pub(crate) mod areas;
    pub(crate) mod commands {
        pub(crate) mod pick;
        pub(crate) mod run;
    }
    pub(crate) mod console;
    pub(crate) mod error;
    pub(crate) mod files;
    pub(crate) mod glb;
    pub(crate) mod instances;
    pub(crate) mod level;
    pub(crate) mod memory;
    pub(crate) mod options;
    pub(crate) mod origin;
    pub(crate) mod position;
    pub(crate) mod world;
}

use clap::Parser;
use command::{
    areas, commands, console, error, files, glb, instances, level, memory, options, origin,
    position, world,
};
use wayworld::Result;
use wayworld_fuzz::{Example, scratch};

const YARD: &str = r#"map = """
.........
.###.###.
.........
.#.......
"""
lattice = "square"
config = "options.toml"
ticks = 30
swapping = true
agents = [
    { name = "ann", from = [0, 0], to = [8, 3], speed = 9.5, keys = ["brass"] },
    { name = "bob", from = [8.5, 0, 0.5], follow = "ann", range = 2 },
    { from = [3, 3], hold = true },
]
doors = [{ name = "gate", at = [4, 1], to = [4, 2], state = "locked", key = "brass" }]
links = [{ name = "hop", from = [2, 0], to = [2, 2], kind = "jump", cost = 3, two_way = true }]
characters = [
    { name = "troll", health = 50, boss = true },
    { name = "hero", agent = "ann", target = "troll", damage = 7, cooldown_ticks = 2, mana_cost = 1 },
]
events = [
    { tick = 2, door = "gate", state = "open" },
    { tick = 3, agent = "bob", teleport = [0, 3] },
    { tick = 4, wall = [5, 2] },
    { tick = 5, open = [1, 1] },
    { tick = 6, remove_link = "hop" },
    { tick = 7, command = "manual_attack", character = "hero", target = "troll" },
    { tick = 8, command = "move_to", character = "hero", to = [0, 2] },
]
"#;
const OPTIONS: &str = r#"lattice = "square"
drop = 2
chunk_height = 16

[[bodies]]
name = "dwarf"

[[bodies]]
name = "ogre"
height = 4
radius = 1
climb = 2
slope = 50
"#;
const QUARRY: &str = r#"world = "quarry.obj"
config = "options.toml"
ticks = 30
memory = 64
scatter = "props.toml"
seed = 3
cell = 0.5
agents = [{ name = "ann", from = [1, 0, 1], to = [6, 0, 6] }]
events = [
    { tick = 2, fill = [[8, 0, 2], [9, 4, 3]] },
    { tick = 4, dig = [[8, 0, 2], [8, 4, 3]] },
]
"#;
const MESH_OPTIONS: &str = r#"rule = ["Floor = cost 2", "Sky* = ignore"]
scale = 1.0
up_axis = "y"
one_sided = false
radius = 0.25
"#;
const PROPS: &str = r#"[collections.rocks]
entries = [{ asset = "stone.glb" }]

[[layers]]
name = "rocks"
collection = "rocks"
spacing = 2.0
"#;
const FLOOR: &[u8] = b"o Floor\nv 0 0 0\nv 0 0 8\nv 8 0 8\nv 8 0 0\nf 1 2 3 4\n";

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    run: commands::run::RunCommand,
}

/// A scenario, and then its file of options.
fn examples() -> Vec<Example> {
    [[YARD, OPTIONS], [QUARRY, MESH_OPTIONS]].map(|files| (0, files.join("\x0c").into())).into()
}

fn run(_: u8, body: &[u8]) -> Result<()> {
    // With neither, an input can name no URL and no file of another folder.
    if body.contains(&b'/') || body.contains(&b'\\') {
        return Ok(());
    }
    let [scenario, options] = scratch::parts(body);
    scratch::file("quarry.obj", FLOOR);
    scratch::file("props.toml", PROPS.as_bytes());
    scratch::file("options.toml", options);
    let scenario = scratch::file("scenario.toml", scenario);
    let line = Line::parse_from(["run".as_ref(), "--ticks=12".as_ref(), scenario.as_os_str()]);
    line.run.run(console::Console::new(true)).map(drop)
}

wayworld_fuzz::target!(examples, run);
