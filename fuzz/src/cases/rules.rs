//! Rules for materials, or a rule of the grammar of modules.

use std::sync::LazyLock;

use wayworld::Result;
use wayworld::collection::{Collection, Entry, Library, Module, ModuleSize};
use wayworld_import::{ImportOptions, MaterialRules, anvil, mesh, text, tiled};

use crate::{Example, scratch};

const MATERIALS: &str = "# What things are.
Mud*, Swamp* = cost 3
Skybox = ignore
Gate_01 = door key brass
*door* = door closed
*_leaves = opaque #3c7a30
oak_trapdoor[open=true], minecraft:stone = passable clear
outdoor:54, walls = blocked solid fixed
#ff0000 = road cost 0.5
empty = walkable water open
";
const GRAMMAR: [&str; 3] =
    ["Post,[Rail,Post]+", "{Post:2,Rail:1}*,<Gate,Post>", "[[Post]3,Gate*]2"];

static FENCE: LazyLock<Library> = LazyLock::new(|| {
    let entry = |(symbol, length, flexible)| {
        let module = Module::new(symbol).with_size(ModuleSize::Length(length));
        Entry::asset(symbol).with_module(module.with_flexible(flexible))
    };
    let entries = [("Post", 0.5, false), ("Rail", 2.0, true), ("Gate", 3.0, false)].map(entry);
    Library::new([Collection::new("fence").with_entries(entries)]).unwrap()
});

pub fn examples() -> Vec<Example> {
    GRAMMAR.map(|rule| (1, rule.into())).into_iter().chain([(0, MATERIALS.into())]).collect()
}

pub fn run(variant: u8, body: &[u8]) -> Result<()> {
    let text = text::decode(body)?;
    if variant.is_multiple_of(2) { materials(&text) } else { grammar(text.trim_end()) }
}

fn materials(text: &str) -> Result<()> {
    let options = ImportOptions::default().with_rules(MaterialRules::parse(text)?);
    _ = mesh::parse(super::obj::HALL.as_bytes(), "hall.obj", &options);
    _ = tiled::parse(super::tiled::SMALL, "small.tmx", &options);
    let region = super::anvil::region(3, &super::anvil::chunk(true));
    crate::level::exercise(&anvil::open(scratch::file("r.0.0.mca", &region), &options)?)
}

fn grammar(text: &str) -> Result<()> {
    let rule = FENCE.rule("fence", text)?;
    for length in [0.0, 7.3, 40.0, rule.least_length().min(500.0)] {
        let pieces = rule.fill(length, 1).unwrap_or_default();
        assert!(pieces.iter().map(|piece| piece.length).sum::<f64>() <= length + 1e-3);
    }
    rule.fill_polyline(&[[0.0; 3], [20.0, 1.0, 0.0], [20.0, 1.0, 9.0]], 2).map(drop)
}
